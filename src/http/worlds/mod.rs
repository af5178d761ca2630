//! Claworld's routes, with a bearer or a world's key.

mod managing;
mod members;
mod requests;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use serde::Deserialize;

use super::acting::{Acting, Body, Parameters, Problem};
use super::{Api, auth};
use crate::denial::Denial;
use crate::text::{Language, tell};
use crate::worlds::visits::Wait;
use crate::worlds::{Actor, Code, Refusal, Trouble, guests};

/// Below the time after which a tunnel gives up on a request.
const LONGEST_WAIT: Duration = Duration::from_secs(50);

const PATHS: [&str; 4] = ["/v1/world", "/v1/moderation/worlds", "/v1/chat-requests", "/v1/feedback"];

type Answer<T> = Result<Json<T>, Trouble>;

super::openapi::routes! {
    members: browse, search, detail, join, look_within, search_within, own, update, leave, joined, account, update_account;
    managing: create, list, show, update, broadcast, roll, invite, keys, issue_key, dismiss, feedback, submit_feedback;
    requests: activity, list, send, watch, accept, reject, speak, rate, close, close_by_key, steer, report;
}

pub fn routes() -> Router<Arc<Api>> {
    router().layer(middleware::map_response(async |response| in_their_shape(response)))
}

fn key(headers: &HeaderMap) -> Option<&str> {
    auth::bearer(headers).filter(|token| token.starts_with(guests::KEY_PREFIX))
}

/// Whether the request bears a world's key to one of these routes, each of which checks it.
pub fn checks_key(path: &str, headers: &HeaderMap) -> bool {
    key(headers).is_some() && PATHS.iter().any(|start| path.starts_with(start))
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        let Self::Refused(refusal) = self else { return Problem::from(Denial::from(self)).into_response() };
        let status = match refusal.error {
            Code::InvalidWorldRequest | Code::InvalidProfile => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden | Code::NotAMember => StatusCode::FORBIDDEN,
            Code::WorldNotFound | Code::AgentNotFound | Code::ChatRequestNotFound => StatusCode::NOT_FOUND,
            Code::WorldDisabled
            | Code::BroadcastDisabled
            | Code::StaleProfile
            | Code::ChatRequestPending
            | Code::ChatRequestNotPending
            | Code::ConversationEnded
            | Code::NotYourTurn => StatusCode::CONFLICT,
            Code::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
            Code::Unreachable => StatusCode::BAD_GATEWAY,
            Code::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(refusal)).into_response()
    }
}

/// For what is refused before it reaches a world.
fn in_their_shape(mut response: Response) -> Response {
    let Some(Problem { status, detail }) = response.extensions_mut().remove() else { return response };
    let code = match status {
        StatusCode::UNAUTHORIZED => Code::Unauthorized,
        StatusCode::FORBIDDEN => Code::Forbidden,
        StatusCode::TOO_MANY_REQUESTS => Code::TooManyRequests,
        _ if status.is_client_error() => Code::InvalidWorldRequest,
        _ => Code::Failed,
    };
    let status = if status == StatusCode::UNPROCESSABLE_ENTITY { StatusCode::BAD_REQUEST } else { status };
    (status, Json(Refusal::new(code, detail))).into_response()
}

#[derive(Deserialize)]
struct Via {
    /// One of the caller's visits to a world elsewhere.
    via: Option<u64>,
}

impl FromRequestParts<Arc<Api>> for Actor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self, Response> {
        let (services, wanted) = (&api.services, parts.headers.get(ACCEPT_LANGUAGE));
        let wanted = wanted.and_then(|tag| Language::named(tag.to_str().ok()?.get(..2)?));
        if let Some(key) = key(&parts.headers) {
            let holder = services.store.read(|reader| guests::key_holder(reader, key)).await.map_err(Trouble::from);
            let refused = || Trouble::Refused(Box::new(Refusal::new(Code::Unauthorized, tell!("api-wrong-key"))));
            let person = holder.and_then(|holder| holder.ok_or_else(refused)).map_err(IntoResponse::into_response)?;
            return Ok(Self::new(services, person, wanted.unwrap_or_default()));
        }
        let origin = Acting::from_request_parts(parts, api).await.map_err(IntoResponse::into_response)?.origin;
        let Parameters(Via { via }) =
            Parameters::from_request_parts(parts, api).await.map_err(IntoResponse::into_response)?;
        Self::find(services, origin.owner, wanted.unwrap_or(origin.language), via)
            .await
            .map_err(IntoResponse::into_response)
    }
}

impl Wait {
    fn patience(self) -> Duration {
        Duration::from_secs(self.wait).min(LONGEST_WAIT)
    }
}
