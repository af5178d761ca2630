//! Errors, in OpenAI's shape.

use axum::Json;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::denial::Denial;
use crate::models::spend::{Cap, Scope};
use crate::models::{Failure, FaultKind};
use crate::store;
use crate::text::{Language, plain, tell};

#[derive(Serialize, ToSchema)]
pub struct ApiError {
    #[serde(skip)]
    pub status: StatusCode,
    error: Detail,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ApiErrorDetail)]
struct Detail {
    message: String,
    r#type: &'static str,
    #[schema(required)]
    param: Option<&'static str>,
    code: &'static str,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: String) -> Self {
        let kind = match status.as_u16() {
            401 => "authentication_error",
            403 => "permission_error",
            429 if code == "insufficient_quota" => code,
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        Self { status, error: Detail { message, r#type: kind, param: None, code } }
    }

    pub fn into_message(self) -> String {
        self.error.message
    }

    pub fn bad_request(problem: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", tell!("api-bad-request", problem = problem.to_string()))
    }
}

impl From<store::Error> for ApiError {
    fn from(error: store::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "store_failed", tell!("store-failed", cause = error.to_string()))
    }
}

impl From<Denial> for ApiError {
    fn from(denial: Denial) -> Self {
        let (status, code) = match denial {
            Denial::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid_request"),
            Denial::Missing(_) => (StatusCode::NOT_FOUND, "model_not_found"),
            Denial::Forbidden(_) => (StatusCode::FORBIDDEN, "not_granted"),
            Denial::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Denial::Busy(_) => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded"),
            Denial::Store(error) => return error.into(),
        };
        Self::new(status, code, denial.to_string())
    }
}

impl From<Cap> for ApiError {
    fn from(cap: Cap) -> Self {
        let cure = if cap.scope == Scope::Day { tell!("api-cap-day") } else { tell!("api-cap-run") };
        let message = format!("{} {cure}", plain(&cap.explain(Language::of_system())));
        Self::new(StatusCode::TOO_MANY_REQUESTS, "insufficient_quota", message)
    }
}

/// A vendor's refusal of our key is never passed on as a refusal of the caller's.
impl From<&Failure> for ApiError {
    fn from(failure: &Failure) -> Self {
        let (message, kinds) =
            (plain(&failure.explain(Language::of_system())), || failure.0.iter().map(|fault| fault.kind));
        let has = |kind| kinds().any(|other| other == kind);
        let (status, code) = match () {
            // OpenClaw compacts its history when it reads these words.
            () if has(FaultKind::TooLong) => {
                return Self::new(
                    StatusCode::BAD_REQUEST,
                    "context_length_exceeded",
                    format!("Context length exceeded. {message}"),
                );
            }
            () if has(FaultKind::Content) => (StatusCode::BAD_REQUEST, "content_filter"),
            () if has(FaultKind::Rejected) || kinds().all(|kind| kind == FaultKind::Unable) => {
                (StatusCode::BAD_REQUEST, "invalid_request")
            }
            () if kinds().all(|kind| kind == FaultKind::Throttled) => {
                (StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded")
            }
            () => (StatusCode::BAD_GATEWAY, "no_model_answered"),
        };
        Self::new(status, code, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        // OpenAI's clients try these again by themselves, and we have done all the trying that can help.
        if matches!(self.error.code, "insufficient_quota" | "no_model_answered" | "cancelled" | "too_many_attempts") {
            response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response
    }
}
