//! ClawTeam's board routes.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Sse};
use futures_util::stream;
use serde::{Deserialize, Serialize};

use super::{Acting, Answer, Body, Problem};
use crate::teams::board::{Board, Change, Hand};
use crate::teams::goal;
use crate::teams::overview::{self, Listed};

const INTERVAL: Duration = Duration::from_secs(2);

pub async fn overview(acting: Acting) -> Answer<Vec<Listed>> {
    Ok(Json(acting.services().store.read(|reader| overview::list(reader, acting.origin.owner)).await?))
}

async fn read(acting: &Acting, name: &str) -> Result<String, Problem> {
    Ok(overview::whole(acting.services(), &acting.team(name).await?).await?)
}

pub async fn whole(acting: Acting, Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    Ok(([(CONTENT_TYPE, "application/json")], read(&acting, &name).await?))
}

pub async fn events(acting: Acting, Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    let id = acting.team(&name).await?.id;
    Ok(Sse::new(stream::unfold((acting, id, Duration::ZERO), async |(acting, id, wait)| {
        tokio::time::sleep(wait).await;
        Some((Ok::<_, Infallible>(Event::default().data(read(&acting, &id).await.ok()?)), (acting, id, INTERVAL)))
    })))
}

#[derive(Deserialize)]
pub struct NewTask {
    subject: String,
    description: Option<String>,
    owner: Option<String>,
}

#[derive(Serialize)]
pub struct Added {
    status: &'static str,
    task_id: String,
}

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
