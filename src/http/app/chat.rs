//! Chat with the assistant. A message is stored before it is acknowledged, and answered whether or not its sender stays.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::receipts;
use super::{Acting, Answer, Body, DONE, Done, Parameters, Problem};
use crate::agent::history::{self, Aside, Exchange, History};
use crate::chat::intake::{Intake, MOST_FILES};
use crate::denial::{Denial, Granted};
use crate::http::auth;
use crate::models::{Message, Order, ToolCall};
use crate::store::{self, OwnerId, Reader};
use crate::text::{digest, one_line, say, shorten};
use crate::triggers::{self, Waiting};
use crate::{senses, sessions, tools, topics};

const MOST_SESSIONS: usize = 200;
const PAGE: usize = 50;
const LONGEST_OPENING: usize = 100;
/// Each may hold its files.
const MOST_WAITING: usize = 10;

#[derive(Serialize, ToSchema)]
#[schema(as = ChatSession)]
pub struct Session {
    id: String,
    opening: String,
    last_at: Timestamp,
    is_busy: bool,
}

fn history_of(owner: OwnerId, session: &str) -> History {
    History { owner, conversation: sessions::conversation(session) }
}

/// Lists the latest 200 sessions, newest first.
#[utoipa::path(get, path = "/api/sessions", responses((status = OK, body = [Session])))]
pub async fn sessions(acting: Acting) -> Answer<Vec<Session>> {
    let owner = acting.origin.owner;
    let session = |id: &str, opening: &str, last_at| Session {
        id: id.to_owned(),
        opening: shorten(&one_line(opening), LONGEST_OPENING),
        last_at,
        is_busy: false,
    };
    let read = acting.services().store.read(|reader| {
        let mut all = BTreeMap::new();
        for id in history::conversations(reader, owner)?.iter().filter_map(|name| sessions::name_in(name)) {
            let found = history_of(owner, id).sessions(reader)?.into_iter().next();
            all.extend(found.map(|found| (id.to_owned(), session(id, &found.opening, found.last_at))));
        }
        for Waiting { session: id, text, .. } in triggers::waiting(reader, owner)? {
            let busy = all.entry(id).or_insert_with_key(|id| session(id, &text, Timestamp::now()));
            (busy.is_busy, busy.last_at) = (true, Timestamp::now());
        }
        Ok(Vec::from_iter(all.into_values()))
    });
    let mut all = read.await?;
    all.sort_by_key(|session| std::cmp::Reverse(session.last_at));
    all.truncate(MOST_SESSIONS);
    Ok(Json(all))
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ChatTurn)]
struct Turn {
    id: String,
    at: Timestamp,
    question: String,
    /// Markdown.
    #[schema(required)]
    answer: Option<String>,
    #[schema(required)]
    model: Option<String>,
    /// Markdown: why there is no answer, or what it lacks.
    #[schema(required)]
    note: Option<String>,
    /// The names of those that were used.
    tools: Vec<String>,
    /// Paths in the workspace.
    attached: Vec<String>,
    made: Vec<String>,
    is_pending: bool,
}

impl Turn {
    /// `text` is as the model is given it.
    fn asked(id: u64, at: Timestamp, text: &str, aside: Option<Aside>) -> Self {
        let Aside { typed, attached, note } = aside.unwrap_or(Aside { typed: text.len(), ..Aside::default() });
        let question = text.get(..typed).unwrap_or(text).to_owned();
        Self { id: id.to_string(), at, question, attached, note, ..Self::default() }
    }

    fn of(reader: &impl Reader, owner: OwnerId, position: u64, exchange: &Exchange) -> store::Result<Self> {
        let (aside, messages) = (Aside::of(reader, owner, exchange.run)?, &exchange.messages);
        // A workflow's steps share one run.
        let id = if aside.is_some() { exchange.run } else { position };
        let mut turn = Self::asked(id, exchange.at, messages.first().map_or("", Message::text), aside);
        for (place, message) in messages.iter().enumerate() {
            let Message::Assistant(reply) = message else { continue };
            turn.answer = reply.calls.is_empty().then(|| reply.text.clone());
            reply.calls.iter().for_each(|call| turn.note_call(call, &messages[place..]));
        }
        Ok(Self { model: exchange.model().map(str::to_owned), ..turn })
    }

    fn note_call(&mut self, call: &ToolCall, later: &[Message]) {
        self.tools.extend(tools::unwrap(call).map(|(name, _)| name.into_owned()));
        let has_worked = call.result_in(later).is_some_and(|result| !result.starts_with("Error"));
        if let Some((name, file)) = call.file().filter(|_| has_worked) {
            self.made.retain(|known| *known != file);
            self.made.extend(["write_file", "append_file", "edit_file", "send_file"].contains(&&*name).then_some(file));
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = ChatTurns)]
pub struct Turns {
    /// Oldest first.
    turns: Vec<Turn>,
    /// The `before` that gives more.
    #[schema(required)]
    earlier: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    #[param(value_type = Option<String>)]
    before: Option<u64>,
}

/// Gives a session's latest 50 turns, and those that are still to be answered.
#[utoipa::path(get, path = "/api/sessions/{id}", params(Page), responses((status = OK, body = Turns)))]
pub async fn turns(
    acting: Acting,
    Path(id): Path<String>,
    Parameters(Page { before }): Parameters<Page>,
) -> Answer<Turns> {
    let owner = acting.origin.owner;
    let read = acting.services().store.read(|reader| {
        let mut exchanges = history_of(owner, &id).before(reader, before.unwrap_or(u64::MAX), PAGE + 1)?;
        let earlier = (exchanges.len() > PAGE).then(|| (exchanges.remove(0).0 + 1).to_string());
        let answered = exchanges.iter().map(|(position, exchange)| Turn::of(reader, owner, *position, exchange));
        let mut turns = answered.collect::<store::Result<Vec<_>>>()?;
        for waiting in triggers::waiting(reader, owner)?.iter().filter(|each| before.is_none() && each.session == id) {
            let asked = Turn::asked(waiting.id, Timestamp::now(), &waiting.text, Aside::of(reader, owner, waiting.id)?);
            turns.push(Turn { is_pending: true, ..asked });
        }
        Ok(Turns { turns, earlier })
    });
    Ok(Json(read.await?))
}

#[derive(Deserialize, ToSchema)]
#[schema(as = ChatMessage)]
pub struct Said {
    text: String,
    /// Paths in the workspace, at most 10.
    #[serde(default)]
    files: Vec<String>,
    /// A message that is sent again under the same one starts nothing, and gets the first receipt.
    key: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ChatReceipt)]
pub struct Receipt {
    /// Of its turn.
    id: String,
}

async fn take_in(acting: &Acting, Said { text, files, .. }: &Said) -> Granted<Intake> {
    let (services, language) = (acting.services(), acting.origin.language);
    if files.len() > MOST_FILES {
        return Err(Denial::Invalid(say!(language, "media-too-many", limit = MOST_FILES)));
    }
    if files.is_empty() || !text.trim().is_empty() {
        topics::check_question(text, &acting.origin)?;
    }
    let (mut intake, order) =
        (Intake::from(text.trim().to_owned()), Order::alone(acting.origin.owner, "transcription"));
    for path in files {
        let bytes = acting.file(path.clone(), |workspace, path| workspace.read(path)).await?;
        let percept = senses::perceive(services, &order, language, path, &bytes).await.map_err(|error| {
            Denial::Invalid(say!(language, "media-failed", name = path, cause = format!("{error:#}")))
        })?;
        let told = intake.attach(&services.prompts, path, percept, files.len());
        intake.text.extend([if intake.text.is_empty() { "" } else { "\n" }, &told]);
    }
    Ok(intake)
}

/// Sends a message, which starts the session if it is the first.
#[utoipa::path(post, path = "/api/sessions/{id}/messages", request_body = Said, responses((status = ACCEPTED, body = Receipt)))]
pub async fn send(
    acting: Acting,
    Path(id): Path<String>,
    Body(said): Body<Said>,
) -> Result<(StatusCode, Json<Receipt>), Problem> {
    auth::check_session(&id)?;
    let (owner, language) = (acting.origin.owner, acting.origin.language);
    let accepted = |run: u64| (StatusCode::ACCEPTED, Json(Receipt { id: run.to_string() }));
    let digest = said.key.as_ref().map(|key| digest((key, &id, &said.text, &said.files)));
    // Before its files are taken in too, since a transcription is paid for.
    if let Some(run) = acting.services().store.read(|reader| receipts::find(reader, owner, digest)).await? {
        return Ok(accepted(run));
    }
    let Intake { text, media, .. } = take_in(&acting, &said).await?;
    let aside = Aside { typed: said.text.trim().len(), attached: said.files, note: None };
    let (services, origin) = (Arc::clone(acting.services()), acting.origin.clone());
    let send = acting.services().store.try_write(move |tx| {
        if let Some(run) = receipts::find(tx, owner, digest)? {
            return Ok(run);
        }
        if triggers::waiting(tx, owner)?.len() >= MOST_WAITING {
            return Err(Denial::Busy(say!(language, "queue-full", limit = MOST_WAITING)));
        }
        let run = triggers::send(tx, &services, &origin, &id, text.clone(), media.clone())?;
        digest.map_or(Ok(()), |digest| receipts::keep(tx, owner, digest, run))?;
        Ok(aside.save(tx, owner, run).map(|()| run)?)
    });
    Ok(accepted(send.await?))
}

/// Stops the answer that is being written. What it has written stays.
#[utoipa::path(post, path = "/api/sessions/{id}/stop", responses((status = NO_CONTENT)))]
pub async fn stop(acting: Acting, Path(id): Path<String>) -> Done {
    sessions::cancel(acting.services(), acting.origin.owner, &id).await;
    DONE
}

/// Erases a session's history, unless it is being answered.
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = NO_CONTENT)))]
pub async fn remove(acting: Acting, Path(id): Path<String>) -> Done {
    let (owner, language) = (acting.origin.owner, acting.origin.language);
    let remove = acting.services().store.try_write(move |tx| {
        if triggers::waiting(tx, owner)?.iter().any(|waiting| waiting.session == id) {
            return Err(Denial::Conflict(say!(language, "session-busy")));
        }
        Ok(history_of(owner, &id).clear(tx)?)
    });
    remove.await?;
    DONE
}
