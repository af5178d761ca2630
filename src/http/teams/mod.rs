//! Clawboo's routes and ClawTeam's board routes, with a bearer.

mod agents;
mod board;
mod chat;
mod notes;
mod roster;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, patch, post};
use axum::{Json, Router, middleware};
use serde::{Deserialize, Deserializer, Serialize};

use super::Api;
use super::acting::{Acting, Answer, Body, Parameters, Problem};
use crate::denial::Granted;
use crate::route::Origin;
use crate::services::Services;
use crate::store::Tx;
use crate::teams::{self, Team};

pub fn routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/api/teams", get(roster::list).post(roster::create))
        .route("/api/teams/{id}", patch(roster::update).delete(roster::remove))
        .route("/api/teams/{id}/agents", post(agents::assign))
        .route("/api/teams/{id}/agents/{agent}", delete(agents::unassign))
        .route("/api/teams/{id}/onboarding", get(notes::onboarding).patch(notes::set_onboarding))
        .route("/api/teams/{id}/chat", post(chat::send))
        .route("/api/teams/{id}/chat/stop", post(chat::stop))
        .route("/api/teams/{id}/chat/answer", post(chat::answer))
        .route("/api/teams/{id}/chat/stream", get(chat::stream))
        .route("/api/team-rules/{id}", get(notes::rules).put(notes::set_rules))
        .route("/api/boo-zero/team-briefs/{id}", get(notes::brief).put(notes::set_brief).delete(notes::remove_brief))
        .route("/api/agents", get(agents::list).post(agents::create))
        .route("/api/agents/{id}", get(agents::show).patch(agents::update).delete(agents::remove))
        .route("/api/templates", get(roster::templates))
        .route("/api/templates/{name}/deploy", post(roster::deploy))
        .route("/api/overview", get(board::overview))
        .route("/api/team/{name}", get(board::whole))
        .route("/api/team/{name}/task", post(board::add_task))
        .route("/api/events/{name}", get(board::events))
        .layer(middleware::map_response(async |response| in_their_shape(response)))
}

/// Both peers' clients read `error`, and know no status 422.
fn in_their_shape(mut response: Response) -> Response {
    #[derive(Serialize)]
    struct Refusal {
        error: String,
    }
    match response.extensions_mut().remove() {
        Some(Problem { status, detail }) => {
            let status = if status == StatusCode::UNPROCESSABLE_ENTITY { StatusCode::BAD_REQUEST } else { status };
            (status, Json(Refusal { error: detail })).into_response()
        }
        None => response,
    }
}

#[derive(Serialize)]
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
