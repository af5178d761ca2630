//! TeamClaw's OASIS routes, with a bearer, and the OpenAPI document that describes them.

mod catalogue;
mod progress;
mod topics;

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{IntoParams, OpenApi, ToSchema};

use super::auth::{self, Caller, Claims};
use super::{Api, ApiError};
use crate::denial::Denial;
use crate::route::Origin;
use crate::services::Services;
use crate::text::tell;
use crate::topics::Watch;
use crate::{people, sessions, store};

pub fn routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/topics", post(topics::create).get(topics::list).delete(topics::purge_all))
        .route("/topics/estimate", post(topics::estimate))
        .route("/topics/{id}", get(progress::detail).delete(topics::cancel))
        .route("/topics/{id}/conclusion", get(progress::conclusion))
        .route("/topics/{id}/stream", get(progress::stream))
        .route("/topics/{id}/transcript", get(progress::transcript))
        .route("/topics/{id}/purge", post(topics::purge))
        .route("/topics/{id}/steer", post(topics::steer))
        .route("/topics/{id}/approve", post(topics::approve))
        .route("/topics/{id}/retry", post(topics::retry))
        .route("/topics/{id}/skip", post(topics::skip))
        .route("/topics/{id}/rerun", post(topics::rerun))
        .route("/topics/{id}/followup", post(topics::follow_up))
        .route("/experts", get(catalogue::experts))
        .route("/experts/user", post(catalogue::add_expert))
        .route("/experts/user/{tag}", put(catalogue::update_expert).delete(catalogue::remove_expert))
        .route("/workflows", post(catalogue::save_workflow).get(catalogue::workflows))
        .route("/workflows/{name}", get(catalogue::workflow).delete(catalogue::remove_workflow))
        .route("/layouts/from-yaml", post(catalogue::layout))
        .route("/sessions/oasis", get(catalogue::expert_sessions))
        .route("/sessions/openclaw", get(catalogue::openclaw_sessions))
        .route("/openapi.json", get(async || Json(document())))
}

fn document() -> utoipa::openapi::OpenApi {
    #[derive(OpenApi)]
    #[openapi(
        info(title = "Caravan OASIS", description = "Expert panels and workflows."),
        security(("bearer" = [])),
        components(schemas(Problem)),
        paths(
            topics::create, topics::estimate, topics::list, topics::purge_all, topics::cancel, topics::purge,
            topics::steer, topics::approve, topics::retry, topics::skip, topics::rerun, topics::follow_up,
            progress::detail, progress::conclusion, progress::stream, progress::transcript,
            catalogue::experts, catalogue::add_expert, catalogue::update_expert, catalogue::remove_expert,
            catalogue::save_workflow, catalogue::workflows, catalogue::workflow, catalogue::remove_workflow,
            catalogue::layout, catalogue::expert_sessions, catalogue::openclaw_sessions,
        )
    )]
    struct Routes;
    let mut document = Routes::openapi();
    document.info.license = None;
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("bearer", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ResponseBuilder::new()
        .description("What went wrong")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for item in document.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    document
}

#[derive(Serialize, ToSchema)]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    detail: String,
}

type Answer<T> = Result<Json<T>, Problem>;

impl Problem {
    fn malformed(detail: impl ToString) -> Self {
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
        (self.status, Json(&self)).into_response()
    }
}

/// JSON, whatever type its sender has declared.
struct Body<T>(T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let body = super::read(request.into_body()).await?;
        let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        serde_json::from_slice(if json.is_empty() { b"{}" } else { json }).map(Self).map_err(Problem::malformed)
    }
}

struct Parameters<T>(T);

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
struct User {
    /// By default the bearer's own. Only the operator's key and the internal token may name another.
    user_id: Option<String>,
}

/// A caller, as whom they have named.
pub struct Acting {
    api: Arc<Api>,
    caller: Caller,
    origin: Origin,
    /// As the caller has put it.
    user: Option<String>,
}

impl FromRequestParts<Arc<Api>> for Acting {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self, Problem> {
        let caller = api.doorman.identify(&api.services, auth::token(&parts.headers), &Claims::default()).await?;
        let Parameters(User { user_id }) = Parameters::from_request_parts(parts, api).await?;
        let origin = api.services.store.read(|reader| sessions::origin(reader, caller.owner, None)).await?;
        Self { api: Arc::clone(api), caller, origin, user: None }.naming(user_id).await
    }
}

impl Acting {
    fn services(&self) -> &Arc<Services> {
        &self.api.services
    }

    async fn naming(self, user: Option<String>) -> Result<Self, Problem> {
        let Some(user) = user.filter(|user| !user.trim().is_empty()) else { return Ok(self) };
        let (store, owner) = (&self.services().store, self.caller.on_behalf_of(self.services(), Some(&user)).await?);
        let (party, origin) =
            store.read(|reader| Ok((people::known(reader, owner)?, sessions::origin(reader, owner, None)?))).await?;
        if !self.caller.is_trusted && !party.goes_by(user.trim()) && party.name != user {
            return Err(Problem { status: StatusCode::FORBIDDEN, detail: tell!("api-other-user") });
        }
        Ok(Self { origin, user: Some(user), ..self })
    }

    fn user(&self) -> String {
        self.user.clone().unwrap_or_else(|| self.origin.sender.name.clone())
    }

    async fn watch(&self, id: &str) -> Result<Watch, Problem> {
        Ok(Watch::open(self.services(), &self.origin, id).await?)
    }
}
