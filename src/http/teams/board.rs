//! The routes of a team's board.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Sse};
use futures_util::stream;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Acting, Answer, Body, Problem};
use crate::teams::board::{Board, Change, Hand, Priority, Status, Task};
use crate::teams::overview::{self, Listed};
use crate::teams::{goal, mail};

pub const MOST_LISTED: usize = 500;
const INTERVAL: Duration = Duration::from_secs(2);

/// Lists the teams that are not archived, with their counts.
#[utoipa::path(get, path = "/api/overview", responses((status = OK, body = [Listed])))]
pub async fn overview(acting: Acting) -> Answer<Vec<Listed>> {
    Ok(Json(acting.services().store.read(|reader| overview::list(reader, acting.origin.owner)).await?))
}

async fn read(acting: &Acting, name: &str) -> Result<String, Problem> {
    Ok(overview::whole(acting.services(), &acting.team(name).await?).await?)
}

/// Gives all of a team, as ClawTeam's board shows it.
#[utoipa::path(get, path = "/api/team/{name}", responses((status = OK, body = Object)))]
pub async fn whole(acting: Acting, Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    Ok(([(CONTENT_TYPE, "application/json")], read(&acting, &name).await?))
}

/// Streams the same, every two seconds.
#[utoipa::path(get, path = "/api/events/{name}", responses((status = OK, body = Object, content_type = "text/event-stream")))]
pub async fn events(acting: Acting, Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    let id = acting.team(&name).await?.id;
    Ok(Sse::new(stream::unfold((acting, id, Duration::ZERO), async |(acting, id, wait)| {
        tokio::time::sleep(wait).await;
        Some((Ok::<_, Infallible>(Event::default().data(read(&acting, &id).await.ok()?)), (acting, id, INTERVAL)))
    })))
}

#[derive(Deserialize, ToSchema)]
#[schema(as = NewBoardTask)]
pub struct NewTask {
    subject: String,
    description: Option<String>,
    owner: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = AddedBoardTask)]
pub struct Added {
    status: &'static str,
    task_id: String,
}

/// Adds a task.
#[utoipa::path(post, path = "/api/team/{name}/task", request_body = NewTask, responses((status = OK, body = Added)))]
pub async fn add_task(
    acting: Acting,
    Path(name): Path<String>,
    Body(NewTask { subject, description, owner }): Body<NewTask>,
) -> Answer<Added> {
    let change = Change { subject: Some(subject), description, owner, ..Change::default() };
    let add = acting.change(name, move |tx, _, origin, team| {
        let task = Board(&team, origin.language).create(tx, &change, &Hand::OURS)?;
        Ok(goal::adopt(tx, &team, &task, None).map(|()| task.id)?)
    });
    Ok(Json(Added { status: "ok", task_id: add.await? }))
}

/// Lists a team's latest 500 tasks, oldest first.
#[utoipa::path(get, path = "/api/teams/{id}/tasks", responses((status = OK, body = [Task])))]
pub async fn tasks(acting: Acting, Path(id): Path<String>) -> Answer<Vec<Task>> {
    let (team, store) = (acting.team(&id).await?, &acting.services().store);
    Ok(Json(store.read(|reader| Board(&team, acting.origin.language).latest(reader, MOST_LISTED)).await?))
}

#[derive(Serialize, ToSchema)]
pub struct BoardTaskDetail {
    #[serde(flatten)]
    task: Task,
    /// What came of it, or why it failed.
    #[schema(required)]
    result: Option<String>,
}

/// Shows a task, with its result.
#[utoipa::path(get, path = "/api/teams/{id}/tasks/{task}", responses((status = OK, body = BoardTaskDetail)))]
pub async fn task(acting: Acting, Path((id, task)): Path<(String, String)>) -> Answer<BoardTaskDetail> {
    let team = acting.team(&id).await?;
    let board = Board(&team, acting.origin.language);
    let read = acting.services().store.try_read(|reader| {
        Ok(BoardTaskDetail { task: board.find(reader, &task)?, result: board.result(reader, &task)? })
    });
    Ok(Json(read.await?))
}

#[derive(Deserialize, ToSchema)]
pub struct BoardTaskChange {
    subject: Option<String>,
    description: Option<String>,
    owner: Option<String>,
    priority: Option<Priority>,
    status: Option<Status>,
}

/// Moves a task, or changes it. One that a member is working on cannot be moved.
#[utoipa::path(patch, path = "/api/teams/{id}/tasks/{task}", request_body = BoardTaskChange, responses((status = OK, body = Task)))]
pub async fn update_task(
    acting: Acting,
    Path((id, task)): Path<(String, String)>,
    Body(BoardTaskChange { subject, description, owner, priority, status }): Body<BoardTaskChange>,
) -> Answer<Task> {
    let change = Change { subject, description, owner, priority, status, ..Change::default() };
    let update = acting.change(id, move |tx, services, origin, team| {
        let is_idle = |task: &Task| task.metadata.run.is_none_or(|run| services.engine.find(run).is_none());
        let hand = Hand { name: mail::USER, run: None, may_take: &is_idle };
        goal::update_task(tx, Board(&team, origin.language), &task, &change, &hand, None)
    });
    Ok(Json(update.await?))
}
