//! The operator opens and closes the tunnel.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::acting::{Acting, Answer};
use crate::http::app::Operator;
use crate::text::plain;
use crate::tunnel::State;

#[derive(Serialize, ToSchema)]
pub struct TunnelStatus {
    /// It is open, or being opened.
    is_wanted: bool,
    /// While it works.
    #[schema(required)]
    url: Option<String>,
    /// How it stands, or what is wrong and the cure.
    summary: String,
}

fn shown(acting: &Acting, state: &State) -> Answer<TunnelStatus> {
    let (url, summary) = (state.url().map(ToString::to_string), plain(&state.describe(acting.origin.language)));
    Ok(Json(TunnelStatus { is_wanted: state.is_wanted(), url, summary }))
}

#[utoipa::path(get, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn status(operator: Operator) -> Answer<TunnelStatus> {
    shown(&operator, &operator.services().canvas.tunnel.state())
}

/// Opens the tunnel, and answers once it works or is known not to.
#[utoipa::path(post, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn start(operator: Operator) -> Answer<TunnelStatus> {
    shown(&operator, &operator.services().canvas.tunnel.start().await)
}

#[utoipa::path(delete, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn stop(operator: Operator) -> Answer<TunnelStatus> {
    shown(&operator, &operator.services().canvas.tunnel.stop())
}
