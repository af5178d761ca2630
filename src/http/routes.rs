//! The small routes: the list of models, triggers, cancelling, and health.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::auth::{self, Claims};
use super::completions::{self, OWN_MODELS};
use super::{Api, ApiError};
use crate::oasis::library;
use crate::sessions::{self, USUAL_SESSION};
use crate::teams::roster;
use crate::text::{Language, tell};
use crate::triggers::{self, MOST_TRIGGERS};

#[derive(Serialize, ToSchema)]
#[schema(as = ModelListing)]
pub struct Listing {
    object: &'static str,
    data: Vec<Listed>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ListedModel)]
pub struct Listed {
    object: &'static str,
    id: String,
    created: u64,
    owned_by: &'static str,
}

impl Listed {
    fn new(id: &str) -> Self {
        Self { object: "model", id: id.to_owned(), created: 0, owned_by: "caravan" }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    status: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
}

/// Lists what `model` may be. TeamClaw's clients ask with no key, and are shown only what every Caravan has.
#[utoipa::path(get, path = "/v1/models", security((), ("bearer" = [])), responses((status = OK, body = Listing)))]
pub async fn models(State(api): State<Arc<Api>>, headers: HeaderMap) -> Result<Json<Listing>, ApiError> {
    let mut data: Vec<Listed> = OWN_MODELS.iter().map(|(name, _)| Listed::new(name)).collect();
    if let bearer @ Some(_) = auth::bearer(&headers) {
        let caller = api.doorman.identify(&api.services, bearer, &Claims::default()).await?;
        let saved = api.services.store.read(|reader| library::list(reader, caller.owner)).await?;
        data.extend(api.services.models.chains.shared_labels().into_iter().map(Listed::new));
        data.extend(saved.iter().map(|saved| Listed::new(&completions::model_of(saved))));
        let teams = api.services.store.read(|reader| roster::teams(reader, caller.owner)).await?;
        let own = teams.iter().filter(|team| !team.is_archived && !team.is_general());
        data.extend(own.map(|team| Listed::new(&format!("{}{}", completions::TEAMS, team.name))));
    }
    Ok(Json(Listing { object: "list", data }))
}

/// Says whether there is such a model.
#[utoipa::path(get, path = "/v1/models/{id}", responses((status = OK, body = Listed)))]
pub async fn model(
    State(api): State<Arc<Api>>,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Result<Json<Listed>, ApiError> {
    let caller = api.doorman.identify(&api.services, auth::bearer(&headers), &Claims::default()).await?;
    if let Some(name) = completions::team_in(&id).filter(|name| !name.eq_ignore_ascii_case(roster::GENERAL)) {
        api.services
            .store
            .try_read(|reader| roster::find(reader, caller.owner, crate::text::Language::of_system(), name))
            .await?;
    }
    if let Some(name) = completions::workflow_in(&id) {
        api.services.store.try_read(|reader| library::find(reader, caller.owner, Language::of_system(), name)).await?;
    }
    completions::find(&api.services, &id).map(|_| Json(Listed::new(&id)))
}

pub async fn parse<T: DeserializeOwned>(body: Body) -> Result<T, ApiError> {
    let body = super::read(body).await?;
    serde_json::from_slice(if body.is_empty() { b"{}" } else { &body }).map_err(ApiError::bad_request)
}

#[derive(Deserialize, ToSchema)]
struct Trigger {
    user_id: String,
    text: Option<String>,
    session_id: Option<String>,
}

/// Leaves a message for a session, with the internal token.
#[utoipa::path(post, path = "/system_trigger", request_body = Trigger, responses((status = OK, body = Receipt)))]
pub async fn trigger(State(api): State<Arc<Api>>, headers: HeaderMap, body: Body) -> Result<Json<Receipt>, ApiError> {
    if !api.doorman.is_trusted(&api.services, auth::token(&headers)).await {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "invalid_token", tell!("api-internal-token")));
    }
    let Trigger { user_id, text, session_id } = parse(body).await?;
    let session = session_id.unwrap_or_else(|| USUAL_SESSION.to_owned());
    auth::check_session(&session)?;
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "summary".to_owned());
    let (services, owner) = (Arc::clone(&api.services), auth::named(&api.services, &user_id).await?);
    let leave = move |tx: &mut _| {
        let origin = sessions::origin(tx, owner, Some(&session))?;
        triggers::leave(tx, &services, &origin, Some(session.clone()), text.clone(), None)
    };
    match api.services.store.write(leave).await? {
        true => Ok(Json(Receipt { status: "received", message: tell!("api-triggered") })),
        false => Err(ApiError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "rate_limit_exceeded",
            tell!("queue-full", limit = MOST_TRIGGERS),
        )),
    }
}

#[derive(Deserialize, ToSchema)]
struct Cancel {
    /// `user_id` and `password` may stand in for a bearer.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    claims: Claims,
    session_id: Option<String>,
}

/// Stops what is running in a session.
#[utoipa::path(post, path = "/cancel", request_body = Cancel, responses((status = OK, body = Receipt)))]
pub async fn cancel(State(api): State<Arc<Api>>, headers: HeaderMap, body: Body) -> Result<Json<Receipt>, ApiError> {
    let (services, Cancel { claims, session_id }) = (&api.services, parse(body).await?);
    let caller = api.doorman.identify(services, auth::bearer(&headers), &claims).await?;
    let owner = caller.on_behalf_of(services, claims.user.as_deref()).await?;
    let session = caller.session.or(session_id).unwrap_or_else(|| USUAL_SESSION.to_owned());
    let message =
        if sessions::cancel(services, owner, &session).await { tell!("stopped") } else { tell!("nothing-to-stop") };
    Ok(Json(Receipt { status: "success", message }))
}

/// Gives 503 while the store cannot be written. It needs no key, and so gives no cause.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = OK, body = Receipt)))]
pub async fn health(State(api): State<Arc<Api>>) -> (StatusCode, Json<Receipt>) {
    let is_well = api.services.store.trouble().borrow().is_none();
    let (code, status) = if is_well { (StatusCode::OK, "ok") } else { (StatusCode::SERVICE_UNAVAILABLE, "unwritable") };
    (code, Json(Receipt { status, message: String::new() }))
}
