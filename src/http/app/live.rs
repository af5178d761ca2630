//! Live updates, over a WebSocket or by long polling. An update says which areas have changed since the listener's
//! cursor, and the listener reads those again. So there is no queue of events that could overflow or be lost.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::{Extension, Json};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use utoipa::{IntoParams, ToSchema};

use super::{Answer, Api, Parameters, Problem};
use crate::denial::Denial;
use crate::http::auth;
use crate::http::guard::Visitor;
use crate::store::{self, Changes, OwnerId, Reader};
use crate::teams::{Speech, roster};
use crate::text::{digest, tell};
use crate::typing::Texts;

/// Each update holds all the text so far, so there must not be one for each word.
const REST: Duration = Duration::from_millis(100);
/// Proxies close what has been silent for longer.
const HEARTBEAT: Duration = Duration::from_secs(25);
/// For a socket's first message, for one of ours to be taken, and for a poller to come back.
const PATIENCE: Duration = Duration::from_secs(10);
const LARGEST_MESSAGE: usize = 4 << 10;
const MOST_LISTENERS: usize = 20;
/// A socket is closed with this, plus the status that a request would have been given.
const CLOSE_CODES: u16 = 4000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Area {
    Chat,
    Runs,
    Teams,
    Workflows,
    Jobs,
    Rules,
    Worlds,
    Spend,
}

/// Each with how the names of its tables start. A table's name is part of the store's format, so it stays.
const AREAS: [(Area, &[&str]); 8] = [
    (Area::Chat, &["history", "triggers"]),
    (Area::Runs, &["run events", "topics"]),
    (Area::Teams, &["team", "agents", "agent files", "task", "goals", "open goals"]),
    (Area::Workflows, &["workflow", "experts"]),
    (Area::Jobs, &["jobs"]),
    (Area::Rules, &["rules"]),
    (Area::Worlds, &["world"]),
    (Area::Spend, &["spend"]),
];

#[derive(Serialize, ToSchema)]
#[schema(as = LiveUpdate)]
pub struct Update {
    cursor: String,
    /// All of them, where the gateway cannot tell.
    changed: BTreeSet<Area>,
    /// All that is being written now.
    drafts: Vec<Draft>,
}

#[derive(Hash, Serialize, ToSchema)]
#[schema(as = LiveDraft)]
struct Draft {
    /// The id of a chat's turn, or of a team's goal.
    run: String,
    #[schema(required)]
    team: Option<String>,
    #[schema(required)]
    agent: Option<String>,
    text: String,
}

#[derive(Default)]
pub struct Seats(Mutex<HashMap<OwnerId, Arc<Semaphore>>>);

struct Listener {
    api: Arc<Api>,
    visitor: Visitor,
    token: Option<String>,
    /// A commit, a dot, and a digest of the drafts.
    cursor: Option<String>,
    commits: watch::Receiver<Changes>,
    typing: watch::Receiver<Texts>,
    speech: watch::Receiver<Speech>,
}

impl Listener {
    fn new(api: Arc<Api>, visitor: Visitor, token: Option<String>, cursor: Option<String>) -> Self {
        let services = &api.services;
        let (commits, typing, speech) =
            (services.store.commits(), services.typing.subscribe(), services.teams.speech.subscribe());
        Self { api, visitor, token, cursor, commits, typing, speech }
    }

    /// Asked before every look, so that whoever has been signed out hears no more.
    async fn owner(&self) -> Result<OwnerId, Problem> {
        Ok(self.visitor.identify(&self.api, self.token.as_deref()).await?.owner)
    }

    async fn take_seat(&self, seats: &Seats) -> Result<OwnedSemaphorePermit, Problem> {
        let owner = self.owner().await?;
        let own = Arc::clone(seats.0.lock().entry(owner).or_insert_with(|| Arc::new(Semaphore::new(MOST_LISTENERS))));
        own.try_acquire_owned()
            .map_err(|_| Denial::Busy(tell!("api-too-many-listeners", limit = MOST_LISTENERS)).into())
    }

    /// Waits so long for news, and then gives an update with none. It may be dropped at any point.
    async fn next(&mut self, patience: Duration) -> Result<Update, Problem> {
        let deadline = Instant::now() + patience;
        loop {
            let update = self.look().await?;
            let drafts_of = |cursor: &str| cursor.split_once('.').map(|(_, drafts)| drafts.to_owned());
            let has_news =
                !update.changed.is_empty() || self.cursor.as_deref().and_then(drafts_of) != drafts_of(&update.cursor);
            if has_news || Instant::now() >= deadline {
                self.cursor = Some(update.cursor.clone());
                return Ok(update);
            }
            sleep(REST).await;
            let stirring = async {
                tokio::select! {
                    _ = self.commits.changed() => {}
                    _ = self.typing.changed() => {}
                    _ = self.speech.changed() => {}
                }
            };
            let _ = timeout_at(deadline, stirring).await;
        }
    }

    async fn look(&self) -> Result<Update, Problem> {
        let (owner, store) = (self.owner().await?, &self.api.services.store);
        // First, so that a draft never goes before the change that takes its place is reported.
        let drafts = store.read(|reader| self.drafts(reader, owner)).await?;
        let known = self.cursor.as_deref().and_then(|cursor| cursor.split_once('.')?.0.parse().ok());
        let store::Changed { commit, tables } = store.changed_since(owner, known);
        let has_changed = |starts: &[&str]| {
            let is_own = |table: &&str| starts.iter().any(|start| table.starts_with(start));
            tables.as_ref().is_none_or(|tables| tables.iter().any(is_own))
        };
        let changed = AREAS.into_iter().filter(|(_, starts)| has_changed(starts)).map(|(area, _)| area).collect();
        Ok(Update { cursor: format!("{commit}.{:x}", digest(&drafts)), changed, drafts })
    }

    fn drafts(&self, reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for (run, (_, text)) in self.typing.borrow().iter().filter(|(_, (asker, _))| *asker == owner) {
            drafts.push(Draft { run: run.to_string(), team: None, agent: None, text: text.borrow().clone() });
        }
        for ((team, agent), (run, text)) in self.speech.borrow().iter() {
            drafts.extend(roster::get(reader, owner, *team)?.map(|team| Draft {
                run: run.to_string(),
                team: Some(team.id),
                agent: Some(agent.clone()),
                text: text.clone(),
            }));
        }
        Ok(drafts)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Known {
    /// Of the last update.
    cursor: Option<String>,
}

/// Gives the next update. With no news it answers after 25 seconds.
#[utoipa::path(get, path = "/api/live/poll", params(Known), responses((status = OK, body = Update)))]
pub async fn poll(
    State(api): State<Arc<Api>>,
    Extension(seats): Extension<Arc<Seats>>,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Parameters(Known { cursor }): Parameters<Known>,
) -> Answer<Update> {
    let mut listener = Listener::new(api, visitor, auth::token(&headers).map(str::to_owned), cursor);
    let _seat = listener.take_seat(&seats).await?;
    let update = listener.next(HEARTBEAT).await?;
    // Members' words are kept only while someone listens, and none must fall between two polls.
    tokio::spawn(async move { (sleep(PATIENCE).await, listener.speech) });
    Ok(Json(update))
}

#[derive(Deserialize)]
struct Greeting {
    token: String,
    cursor: Option<String>,
}

/// A WebSocket of updates.
///
/// The client's one message is `{"token", "cursor"}`, with the cursor of its last update if it has had one. The socket
/// is closed with 4401 once the token is no longer good.
#[utoipa::path(get, path = "/api/live", security(()), responses((status = SWITCHING_PROTOCOLS, body = Update)))]
pub async fn socket(
    State(api): State<Arc<Api>>,
    Extension(seats): Extension<Arc<Seats>>,
    Extension(visitor): Extension<Visitor>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade = upgrade.read_buffer_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE);
    upgrade.max_message_size(LARGEST_MESSAGE).on_upgrade(async move |mut socket| {
        if let Err(Problem { status, .. }) = serve(&mut socket, api, visitor, &seats).await {
            let reason = status.canonical_reason().unwrap_or_default().into();
            let farewell = Message::Close(Some(CloseFrame { code: CLOSE_CODES + status.as_u16(), reason }));
            let _ = timeout(PATIENCE, socket.send(farewell)).await;
        }
    })
}

/// Until the client leaves, or stops reading.
async fn serve(socket: &mut WebSocket, api: Arc<Api>, visitor: Visitor, seats: &Seats) -> Result<(), Problem> {
    let Ok(Some(Ok(first))) = timeout(PATIENCE, socket.recv()).await else {
        return Err(Problem { status: StatusCode::REQUEST_TIMEOUT, detail: String::new() });
    };
    let Greeting { token, cursor } = serde_json::from_slice(&first.into_data()).map_err(Problem::malformed)?;
    let mut listener = Listener::new(api, visitor, Some(token), cursor);
    let (_seat, mut patience) = (listener.take_seat(seats).await?, Duration::ZERO);
    loop {
        let leaving = async { while let Some(Ok(_)) = socket.recv().await {} };
        let update = tokio::select! {
            update = listener.next(patience) => update?,
            () = leaving => return Ok(()),
        };
        if !matches!(timeout(PATIENCE, socket.send(Message::text(crate::models::raw(&update).get()))).await, Ok(Ok(())))
        {
            return Ok(());
        }
        patience = HEARTBEAT;
        sleep(REST).await;
    }
}
