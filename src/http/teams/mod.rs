//! Clawboo's routes and ClawTeam's board routes, with a bearer, and what the canvas adds to them.

mod agents;
mod board;
mod chat;
mod graph;
mod notes;
mod roster;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::Api;
use super::acting::{Acting, Answer, Body, Parameters, Problem};
use crate::denial::Granted;
use crate::route::Origin;
use crate::services::Services;
use crate::store::Tx;
use crate::teams::{self, Team};

super::openapi::routes! {
    roster: list, create, update, remove, templates, template, categories, deploy;
    agents: list, create, show, update, remove, assign, unassign;
    notes: onboarding, set_onboarding, rules, set_rules, brief, set_brief, remove_brief;
    chat: send, stop, answer, stream, messages;
    board: overview, whole, add_task, events, tasks, task, update_task;
    graph: show, positions, place;
}

pub fn routes() -> Router<Arc<Api>> {
    router().layer(middleware::map_response(async |response| in_their_shape(response)))
}

#[derive(Serialize, ToSchema)]
pub struct Refusal {
    error: String,
}

/// Both peers' clients read `error`, and know no status 422.
fn in_their_shape(mut response: Response) -> Response {
    match response.extensions_mut().remove() {
        Some(Problem { status, detail }) => {
            let status = if status == StatusCode::UNPROCESSABLE_ENTITY { StatusCode::BAD_REQUEST } else { status };
            (status, Json(Refusal { error: detail })).into_response()
        }
        None => response,
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = TeamDone)]
pub struct Done {
    ok: bool,
}

const DONE: Json<Done> = Json(Done { ok: true });

/// Tells a null from a field that is left out.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl Acting {
    async fn team(&self, id: &str) -> Granted<Team> {
        let Origin { owner, language, .. } = self.origin;
        self.services().store.try_read(|reader| teams::roster::find(reader, owner, language, id)).await
    }

    async fn write<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Tx, &Services, &Origin) -> Granted<T> + Send + 'static,
    ) -> Granted<T> {
        let (services, origin) = (Arc::clone(self.services()), self.origin.clone());
        self.services().store.try_write(move |tx| change(tx, &services, &origin)).await
    }

    /// The team is read in the commit that changes it.
    async fn change<T: Send + 'static>(
        &self,
        id: String,
        change: impl Fn(&mut Tx, &Services, &Origin, Team) -> Granted<T> + Send + 'static,
    ) -> Granted<T> {
        self.write(move |tx, services, origin| {
            let team = teams::roster::find(tx, origin.owner, origin.language, &id)?;
            team.announce(tx, services);
            change(tx, services, origin, team)
        })
        .await
    }
}
