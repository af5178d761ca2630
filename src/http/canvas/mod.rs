//! The way into the canvas: its page, signing in, and the tunnel.

pub mod shell;
pub mod sign_in;
mod tunnel;

use std::sync::Arc;

use axum::Router;

use super::Api;

super::openapi::routes! {
    sign_in: sign_in, link, list, end;
    tunnel: status, start, stop;
}

pub fn routes() -> Router<Arc<Api>> {
    router().merge(shell::routes())
}
