//! What the routes of panels and teams take from a request: who acts, a body and parameters; and how they refuse one.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::auth::{self, Caller, Claims};
use super::{Api, ApiError};
use crate::denial::Denial;
use crate::route::Origin;
use crate::services::Services;
use crate::text::{Language, tell};
use crate::{people, sessions, store};

#[derive(Clone, Serialize, ToSchema)]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    pub detail: String,
}

pub type Answer<T> = Result<Json<T>, Problem>;

impl Problem {
    pub fn malformed(detail: impl ToString) -> Self {
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, detail: detail.to_string() }
    }
}

impl From<ApiError> for Problem {
    fn from(error: ApiError) -> Self {
        Self { status: error.status, detail: error.into_message() }
    }
}

impl From<Denial> for Problem {
    fn from(denial: Denial) -> Self {
        ApiError::from(denial).into()
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        ApiError::from(error).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self.clone()), Json(&self)).into_response()
    }
}

/// JSON, whatever type its sender has declared.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let body = super::read(request.into_body()).await?;
        let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        serde_json::from_slice(if json.is_empty() { b"{}" } else { json }).map(Self).map_err(Problem::malformed)
    }
}

pub struct Parameters<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(parameters)| Self(parameters))
            .map_err(|refusal| Problem::malformed(refusal.body_text()))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct User {
    /// By default the bearer's own. Only the operator's key and the internal token may name another.
    user_id: Option<String>,
}

/// A caller, as whom they have named.
pub struct Acting {
    pub(super) api: Arc<Api>,
    pub caller: Caller,
    pub origin: Origin,
    /// As the caller has put it.
    pub user: Option<String>,
}

impl FromRequestParts<Arc<Api>> for Acting {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self, Problem> {
        let caller = api.doorman.identify(&api.services, auth::token(&parts.headers), &Claims::default()).await?;
        let Parameters(User { user_id }) = Parameters::from_request_parts(parts, api).await?;
        let origin = api.services.store.read(|reader| sessions::origin(reader, caller.owner, None)).await?;
        let mut acting = Self { api: Arc::clone(api), caller, origin, user: None }.naming(user_id).await?;
        acting.origin.language = shown_language(&parts.headers).unwrap_or(acting.origin.language);
        Ok(acting)
    }
}

impl Acting {
    pub fn services(&self) -> &Arc<Services> {
        &self.api.services
    }

    pub async fn naming(self, user: Option<String>) -> Result<Self, Problem> {
        let Some(user) = user.filter(|user| !user.trim().is_empty()) else { return Ok(self) };
        let (store, owner) = (&self.services().store, self.caller.on_behalf_of(self.services(), Some(&user)).await?);
        let (party, origin) =
            store.read(|reader| Ok((people::known(reader, owner)?, sessions::origin(reader, owner, None)?))).await?;
        if !self.caller.is_trusted && !party.goes_by(user.trim()) && party.name != user {
            return Err(Problem { status: StatusCode::FORBIDDEN, detail: tell!("api-other-user") });
        }
        Ok(Self { origin, user: Some(user), ..self })
    }

    pub fn user(&self) -> String {
        self.user.clone().unwrap_or_else(|| self.origin.sender.name.clone())
    }
}

/// The canvas names its one language. A browser's own list of them changes nothing.
pub fn shown_language(headers: &HeaderMap) -> Option<Language> {
    Language::named(headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?)
}

/// Where a stream's client has left off.
pub fn last_event_id<N: std::str::FromStr>(headers: &HeaderMap) -> Option<N> {
    headers.get("last-event-id")?.to_str().ok()?.trim().parse().ok()
}
