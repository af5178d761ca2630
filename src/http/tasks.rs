//! `/tasks`: a person's scheduled jobs.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::acting::User;
use super::auth::{self, Caller, Claims};
use super::routes::parse;
use super::{Api, ApiError};
use crate::people;
use crate::route::Work;
use crate::schedule::{self, Job, Problem, Wanted, phrases, zones};
use crate::sessions;
use crate::store::{self, Reader};
use crate::text::{Language, plain, tell};

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct Task {
    task_id: String,
    user_id: String,
    cron: String,
    text: String,
    mode: Work,
    /// RFC 3339, in the job's own zone.
    next_run: String,
}

impl Task {
    fn of(reader: &impl Reader, job: Job, named: Option<&str>) -> store::Result<Self> {
        let user_id = named.map_or_else(
            || people::known(reader, job.origin.owner).map(|owner| owner.name),
            |name| Ok(name.to_owned()),
        )?;
        let next_run = job.next_in_zone().strftime("%FT%T%:z").to_string();
        Ok(Self { task_id: job.id.to_string(), user_id, cron: job.phrase, text: job.text, mode: job.work, next_run })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = RemovedJob)]
pub struct Removed {
    status: &'static str,
}

impl From<Problem> for ApiError {
    fn from(problem: Problem) -> Self {
        let message = match problem {
            Problem::Unclear => tell!("api-cron"),
            problem => plain(&problem.explain(Language::of_system())),
        };
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }
}

/// The caller as whom they have named, with that name if it counts.
async fn identify(api: &Api, headers: &HeaderMap, user: Option<String>) -> Result<(Caller, Option<String>), ApiError> {
    let caller = api.doorman.identify(&api.services, auth::token(headers), &Claims::default()).await?;
    let (owner, user) =
        (caller.on_behalf_of(&api.services, user.as_deref()).await?, user.filter(|_| caller.is_trusted));
    Ok((Caller { owner, ..caller }, user))
}

fn user_in(query: Option<String>) -> Option<String> {
    url::form_urlencoded::parse(query?.as_bytes())
        .find(|(name, _)| name == "user_id")
        .map(|(_, user)| user.into_owned())
}

#[derive(Deserialize, ToSchema)]
#[schema(as = NewJob)]
struct New {
    user_id: Option<String>,
    /// Five fields, or words.
    cron: String,
    text: String,
    session_id: Option<String>,
    timezone: Option<String>,
    /// By default `turn`.
    mode: Option<Work>,
}

/// Makes a job.
#[utoipa::path(post, path = "/tasks", request_body = New, responses((status = OK, body = Task)))]
pub async fn create(State(api): State<Arc<Api>>, headers: HeaderMap, body: Body) -> Result<Json<Task>, ApiError> {
    let New { user_id, cron, text, session_id, timezone, mode } = parse(body).await?;
    let (Caller { owner, session, .. }, named) = identify(&api, &headers, user_id).await?;
    let (services, session_id) = (Arc::clone(&api.services), session.or(session_id));
    session_id.as_deref().map_or(Ok(()), auth::check_session)?;
    let (when, zone) = (
        phrases::parse_whole(&cron)?,
        timezone.map(|name| zones::find(&name).ok_or(Problem::UnknownZone(name))).transpose()?,
    );
    let add = move |tx: &mut _| {
        let zone = zone.clone().or(people::known(tx, owner)?.zone).or_else(|| Some(zones::of_system()));
        let (origin, work) = (sessions::origin(tx, owner, session_id.as_deref())?, mode.unwrap_or(Work::Turn));
        match schedule::add(tx, &services, &origin, Wanted { when: &when, phrase: &cron, zone, work, text: &text })? {
            Ok(job) => Task::of(tx, job, named.as_deref()).map(Ok),
            Err(problem) => Ok(Err(problem)),
        }
    };
    Ok(Json(api.services.store.write(add).await??))
}

/// Lists the jobs, soonest first.
#[utoipa::path(get, path = "/tasks", params(User), responses((status = OK, body = [Task])))]
pub async fn list(
    State(api): State<Arc<Api>>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Result<Json<Vec<Task>>, ApiError> {
    let (Caller { owner, .. }, named) = identify(&api, &headers, user_in(query)).await?;
    let read = api.services.store.read(|reader| {
        schedule::list(reader, owner)?.into_iter().map(|job| Task::of(reader, job, named.as_deref())).collect()
    });
    Ok(Json(read.await?))
}

/// Removes a job.
#[utoipa::path(delete, path = "/tasks/{id}", params(User), responses((status = OK, body = Removed)))]
pub async fn remove(
    State(api): State<Arc<Api>>,
    headers: HeaderMap,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Json<Removed>, ApiError> {
    let (services, (Caller { owner, .. }, _), id) =
        (Arc::clone(&api.services), identify(&api, &headers, user_in(query)).await?, id.parse().unwrap_or_default());
    match api.services.store.write(move |tx| schedule::remove(tx, &services, owner, id)).await? {
        true => Ok(Json(Removed { status: "deleted" })),
        false => Err(ApiError::new(StatusCode::NOT_FOUND, "task_not_found", tell!("api-no-task"))),
    }
}
