//! The routes that give a team a message, and follow what comes of it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::{IntoParams, ToSchema};

use super::{Acting, Answer, Body, DONE, Done, Parameters, Problem};
use crate::denial::Denial;
use crate::runs::RunId;
use crate::services::Services;
use crate::teams::board::Board;
use crate::teams::goal::{self, Aim};
use crate::teams::{Speech, Team, mail, overview, roster};
use crate::text::{Language, say};

const MOST_ENTRIES_AT_ONCE: usize = 200;
/// Each delta holds all the text so far, so there must not be one for each word.
const REST: Duration = Duration::from_millis(50);

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TeamGoal)]
pub struct Said {
    message: String,
    target_agent_id: Option<String>,
    /// A message that is sent again under the same one starts nothing.
    entry_id: Option<String>,
}

/// Gives a team a goal, and answers at once.
#[utoipa::path(post, path = "/api/teams/{id}/chat", request_body = Said, responses((status = ACCEPTED, body = Done)))]
pub async fn send(
    acting: Acting,
    Path(id): Path<String>,
    Body(said): Body<Said>,
) -> Result<(StatusCode, Json<Done>), Problem> {
    let aim =
        Aim { target: said.target_agent_id, key: said.entry_id, ..Aim::new(acting.origin.clone(), &said.message) };
    goal::start(acting.services(), acting.team(&id).await?, aim).await?;
    Ok((StatusCode::ACCEPTED, DONE))
}

/// Stops all of a team's goals.
#[utoipa::path(post, path = "/api/teams/{id}/chat/stop", responses((status = OK, body = Done)))]
pub async fn stop(acting: Acting, Path(id): Path<String>) -> Answer<Done> {
    Ok(goal::stop_all(acting.services(), &acting.team(&id).await?).await.map(|_| DONE)?)
}

#[derive(Deserialize, ToSchema)]
#[schema(as = TeamDecision)]
pub struct Decision {
    approve: bool,
}

/// Answers the team's oldest question.
#[utoipa::path(post, path = "/api/teams/{id}/chat/answer", request_body = Decision, responses((status = OK, body = Done)))]
pub async fn answer(
    acting: Acting,
    Path(id): Path<String>,
    Body(Decision { approve }): Body<Decision>,
) -> Answer<Done> {
    let answered = goal::answer(acting.services(), &acting.team(&id).await?, None, approve).await?;
    Ok(answered.map(|_| DONE).ok_or_else(|| Denial::Conflict(say!(acting.origin.language, "nothing-to-approve")))?)
}

#[derive(Serialize, ToSchema)]
pub struct TeamHistory {
    /// Oldest first.
    messages: Vec<mail::Message>,
    /// The ids of its goals that have not ended.
    runs: Vec<String>,
}

/// Gives the latest 200 messages of a team.
#[utoipa::path(get, path = "/api/teams/{id}/messages", responses((status = OK, body = TeamHistory)))]
pub async fn messages(acting: Acting, Path(id): Path<String>) -> Answer<TeamHistory> {
    let team = acting.team(&id).await?;
    let read = acting.services().store.read(|reader| {
        let runs = goal::open_runs(reader, &team)?.iter().map(ToString::to_string).collect();
        Ok(TeamHistory { messages: mail::latest(reader, &team, MOST_ENTRIES_AT_ONCE)?, runs })
    });
    Ok(Json(read.await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Since {
    since: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Delta<'a> {
    session_key: String,
    run_id: String,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    agent_id: &'a str,
    status: &'static str,
}

/// What one listener has been told.
struct Follower {
    services: Arc<Services>,
    team: Team,
    changes: watch::Receiver<()>,
    speech: watch::Receiver<Speech>,
    position: u64,
    counts: BTreeMap<&'static str, usize>,
    at_work: Vec<String>,
    heard: BTreeMap<String, (RunId, usize)>,
}

impl Follower {
    /// `None` once the team is gone.
    async fn news(&mut self) -> Option<Vec<Result<Event, axum::Error>>> {
        let team = &self.team;
        let read = self.services.store.read(|reader| {
            let (entries, tally) = (
                mail::after(reader, team, self.position, MOST_ENTRIES_AT_ONCE)?,
                Board(team, Language::default()).tally(reader)?,
            );
            Ok((
                roster::get(reader, team.owner, team.key)?,
                entries,
                overview::counts(&tally),
                goal::at_work(reader, team)?,
            ))
        });
        let (Some(_), entries, counts, at_work) = read.await.ok()? else { return None };
        if entries.len() == MOST_ENTRIES_AT_ONCE {
            self.changes.mark_changed();
        }
        self.position = entries.last().map_or(self.position, |(position, _)| *position);
        let mut events = Vec::from_iter(
            entries.iter().map(|(position, entry)| Event::default().id(position.to_string()).json_data(entry)),
        );
        events.extend((counts != self.counts).then(|| Event::default().event("board").json_data(&counts)));
        for (now, before, status) in [(&self.at_work, &at_work, "idle"), (&at_work, &self.at_work, "running")] {
            let moved = now.iter().filter(|agent| !before.contains(agent));
            events
                .extend(moved.map(|agent_id| Event::default().event("status").json_data(Status { agent_id, status })));
        }
        for ((_, agent), (run, text)) in self.speech.borrow_and_update().iter().filter(|((key, _), _)| *key == team.key)
        {
            if self.heard.insert(agent.clone(), (*run, text.len())) != Some((*run, text.len())) {
                let delta =
                    Delta { session_key: format!("agent:{agent}:team:{}", team.id), run_id: run.to_string(), text };
                events.push(Event::default().event("delta").json_data(delta));
            }
        }
        (self.counts, self.at_work) = (counts, at_work);
        Some(events)
    }
}

/// Streams a team's history, with the events `board`, `status` and `delta`.
#[utoipa::path(get, path = "/api/teams/{id}/chat/stream", params(Since), responses((status = OK, body = mail::Message, content_type = "text/event-stream")))]
pub async fn stream(
    acting: Acting,
    Path(id): Path<String>,
    Parameters(Since { since }): Parameters<Since>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    let known = crate::http::acting::last_event_id(&headers);
    let (services, team, (counts, at_work, heard)) =
        (Arc::clone(acting.services()), acting.team(&id).await?, Default::default());
    let (mut changes, speech) = (team.watch(&services), services.teams.speech.subscribe());
    changes.mark_changed();
    let follower =
        Follower { services, team, changes, speech, position: known.or(since).unwrap_or(0), counts, at_work, heard };
    let batches = stream::unfold(follower, async |mut follower| {
        tokio::select! {
            changed = follower.changes.changed() => changed.ok()?,
            _ = follower.speech.changed() => tokio::time::sleep(REST).await,
        }
        Some((stream::iter(follower.news().await?), follower))
    });
    Ok(Sse::new(batches.flatten()).keep_alive(KeepAlive::default()))
}
