//! The operator opens and closes the tunnel.

use axum::Json;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::acting::{Acting, Answer, Problem};
use crate::text::{plain, tell};
use crate::tunnel::{State, Tunnel};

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

impl Acting {
    fn tunnel(&self) -> Result<&Tunnel, Problem> {
        let refusal = || Problem { status: StatusCode::FORBIDDEN, detail: tell!("operator-only") };
        self.caller.is_operator.then_some(&self.services().canvas.tunnel).ok_or_else(refusal)
    }
}

fn shown(acting: &Acting, state: &State) -> Answer<TunnelStatus> {
    let (url, summary) = (state.url().map(ToString::to_string), plain(&state.describe(acting.origin.language)));
    Ok(Json(TunnelStatus { is_wanted: state.is_wanted(), url, summary }))
}

#[utoipa::path(get, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn status(acting: Acting) -> Answer<TunnelStatus> {
    shown(&acting, &acting.tunnel()?.state())
}

/// Opens the tunnel, and answers once it works or is known not to.
#[utoipa::path(post, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn start(acting: Acting) -> Answer<TunnelStatus> {
    shown(&acting, &acting.tunnel()?.start().await)
}

#[utoipa::path(delete, path = "/api/tunnel", responses((status = OK, body = TunnelStatus)))]
pub async fn stop(acting: Acting) -> Answer<TunnelStatus> {
    shown(&acting, &acting.tunnel()?.stop())
}
