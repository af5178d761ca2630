//! Turns that nobody waits for: a message left for a session or sent from the canvas, or a subagent's task. Each is stored
//! until it has ended.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedMutexGuard;

use crate::agent::history::{Aside, Exchange};
use crate::assistant::{self, Answering, Asking};
use crate::models::{Listener, LiveText, Media, Message, Request};
use crate::outbox::{Letter, Place};
use crate::pauses;
use crate::route::Origin;
use crate::runs::{Audience, Brief, Event, Journal, Launch, MOST_RUNS_AT_ONCE, Outcome, Run, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Reader, Rider, Tx};
use crate::text::say;
use crate::tools::Scope;
use crate::typing::Typist;
use crate::{people, sessions};

pub const MOST_TRIGGERS: usize = 200;

const TRIGGERS: Queue<Trigger> = Queue::new("triggers");

#[derive(Clone, Serialize, Deserialize)]
struct Trigger {
    id: RunId,
    /// Who left it, and where the result goes.
    origin: Origin,
    /// With none it is a subagent's: it reads no history, and its result joins the origin's.
    session: Option<String>,
    text: String,
    enabled: Option<Vec<String>>,
    /// Its owner has written it in the canvas, and reads the answer there.
    #[serde(default)]
    is_own: bool,
    #[serde(default)]
    media: Vec<Arc<Media>>,
}

/// One from the canvas that has not been answered yet.
pub struct Waiting {
    pub id: RunId,
    pub session: String,
    pub text: String,
}

/// Oldest first.
pub fn waiting(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Waiting>> {
    let own = TRIGGERS.values(reader, owner)?.into_iter().filter(|trigger| trigger.is_own);
    Ok(own.filter_map(|Trigger { id, session, text, .. }| Some(Waiting { id, session: session?, text })).collect())
}

/// For someone who is being erased.
pub fn forget_member(tx: &mut Tx, group: OwnerId, member: &people::Party) -> store::Result<()> {
    TRIGGERS.retain(tx, group, |trigger| !member.has_id(trigger.origin.actor))
}

/// For a message from the canvas. It is answered once `tx` is committed, in the run whose id is returned.
pub fn send(
    tx: &mut Tx,
    services: &Arc<Services>,
    origin: &Origin,
    session: &str,
    text: String,
    media: Vec<Arc<Media>>,
) -> store::Result<RunId> {
    let (id, origin) = (tx.next_id(), Origin { conversation: sessions::conversation(session), ..origin.clone() });
    let trigger = Trigger { id, origin, session: Some(session.to_owned()), text, enabled: None, is_own: true, media };
    keep(tx, services, trigger).map(|()| id)
}

/// It is answered once `tx` is committed. False if too many wait.
pub fn leave(
    tx: &mut Tx,
    services: &Arc<Services>,
    origin: &Origin,
    session: Option<String>,
    text: String,
    enabled: Option<Vec<String>>,
) -> store::Result<bool> {
    let waiting = TRIGGERS.values(tx, origin.owner)?;
    let is_from_turn = |origin: &Origin, session: &Option<String>| {
        session.as_deref() != sessions::name_in(&origin.conversation) || origin.route.is_some()
    };
    let from_turns = waiting.iter().filter(|trigger| is_from_turn(&trigger.origin, &trigger.session)).count();
    if waiting.len() >= MOST_TRIGGERS || is_from_turn(origin, &session) && from_turns >= MOST_RUNS_AT_ONCE {
        return Ok(false);
    }
    let (id, origin) = (tx.next_id(), origin.unprompted());
    keep(tx, services, Trigger { id, origin, session, text, enabled, is_own: false, media: Vec::new() }).map(|()| true)
}

/// For one that could not be left, and whose sender is not there to be told: its session says so.
pub fn note_refusal(tx: &mut Tx, origin: &Origin, text: String) -> store::Result<()> {
    let why = say!(origin.language, "queue-full", limit = MOST_TRIGGERS);
    let (run, actor, messages) = (tx.next_id(), origin.actor, vec![Message::User(text), Message::assistant(&why)]);
    origin
        .history()
        .append(tx, &Exchange { run, actor, at: Timestamp::now(), messages, is_hidden: false, verdict: None })
}

fn keep(tx: &mut Tx, services: &Arc<Services>, trigger: Trigger) -> store::Result<()> {
    TRIGGERS.put(tx, trigger.origin.owner, trigger.id, &trigger)?;
    let services = Arc::clone(services);
    tx.after_commit(move || fire(&services, trigger, false));
    Ok(())
}

pub async fn recover(services: &Arc<Services>) -> store::Result<()> {
    let left = services.store.read(|reader| TRIGGERS.recover(reader)).await?;
    left.into_iter().for_each(|trigger| fire(services, trigger, services.store.crashed()));
    Ok(())
}

fn fire(services: &Arc<Services>, trigger: Trigger, was_cut_off: bool) {
    let conversation = trigger.session.as_deref().map(sessions::conversation);
    // Queued before the task starts, so that a session's triggers are answered in order.
    let turn = OptionFuture::from(
        conversation.clone().map(|conversation| services.sessions.enter((trigger.origin.owner, conversation))),
    );
    let origin = Origin {
        conversation: conversation.unwrap_or_else(|| trigger.origin.conversation.clone()),
        ..trigger.origin.clone()
    };
    let services = Arc::clone(services);
    services.work.clone().spawn(async move {
        let turn = turn.await;
        let parties =
            services.store.read(|reader| Ok([people::get(reader, origin.owner)?, people::get(reader, origin.actor)?]));
        let (parties, bots) = (parties.await?, services.latest().bots.clone());
        // They may have been removed while it waited. If only their bot is missing, it waits for a later start.
        if !parties.iter().flatten().any(|party| bots.serves(party)) {
            let is_dropped = parties.iter().any(|party| party.as_ref().is_none_or(|party| party.was_removed));
            let drop = move |tx: &mut Tx| TRIGGERS.remove(tx, origin.owner, trigger.id);
            return if is_dropped { services.store.write(drop).await } else { Ok(()) };
        }
        let read = services.store.read(|reader| {
            let (verdict, wish) = assistant::choose(reader, &origin.history(), &trigger.text)?;
            // It is stopped from where it was started.
            let brief = Brief {
                wish,
                conversation: trigger.origin.conversation.clone(),
                ..assistant::brief(reader, &services, &origin)?
            };
            let journal = Journal::load(reader, origin.owner, trigger.id)?
                .unwrap_or_else(|| Journal::begin(origin.owner, trigger.id, brief));
            let media = trigger.media.iter().cloned().map(Message::Media);
            let messages = [Message::User(trigger.text.clone())].into_iter().chain(media).collect();
            let asking = Asking {
                origin: origin.clone(),
                scope: Scope { enabled: trigger.enabled.clone(), is_background: !trigger.is_own },
                request: Request { messages, ..Request::default() },
                remembers: trigger.session.is_some(),
                replaces: None,
                verdict: Some(verdict),
            };
            Ok((Answering::new(reader, &services, &journal.run().brief, &asking)?, journal))
        });
        let (answering, mut journal) =
            read.await.inspect_err(|error| tracing::error!("A trigger waits for the next start: {error}."))?;
        if was_cut_off {
            journal.record(Event::Interrupted);
        }
        let audience = Box::new(Reporter {
            services: Arc::clone(&services),
            answering: Arc::clone(&answering),
            typist: trigger.is_own.then(|| Arc::new(Typist::new(&services.typing, origin.owner, trigger.id))),
            trigger,
            _turn: turn,
        });
        services.engine.launch(Launch { journal, policy: answering, audience });
        store::Result::Ok(())
    });
}

struct Reporter {
    services: Arc<Services>,
    answering: Arc<Answering>,
    typist: Option<Arc<Typist>>,
    trigger: Trigger,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Reporter {
    fn end_in_canvas(&self, run: &Run, outcome: &Outcome, written: &str) -> Rider {
        let (owner, id) = (self.trigger.origin.owner, self.trigger.id);
        let has_answer = run.replies().last().is_some_and(|(_, reply)| !reply.text.trim().is_empty());
        let note = match outcome {
            Outcome::Answered(_) if has_answer => assistant::caveats(run).into_iter().next(),
            _ => Some(assistant::without_hint(run, outcome)),
        };
        let remember = self.answering.remember(run, id, outcome, assistant::written(written), false);
        Arc::new(move |tx| {
            Aside { note: note.clone(), ..Aside::of(tx, owner, id)?.unwrap_or_default() }.save(tx, owner, id)?;
            remember(tx)
        })
    }

    /// The result goes to the chat that it came from, or else to its owner's, if they have one.
    fn end_in_chat(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (services, Trigger { id, origin, session, .. }) = (Arc::clone(&self.services), self.trigger.clone());
        let text = assistant::without_hint(run, outcome);
        let text =
            if session.is_none() { format!("{}\n\n{text}", say!(origin.language, "subagent-ended")) } else { text };
        let remember = match session {
            Some(_) => self.answering.remember(run, id, outcome, "", false),
            None => self.answering.remember_result(run, id, &text),
        };
        Arc::new(move |tx| {
            remember(tx)?;
            let own_chat = people::get(tx, origin.owner)?
                .filter(|party| services.bots.serves(party))
                .and_then(|party| party.route());
            origin
                .route
                .clone()
                .or(own_chat)
                .map_or(Ok(()), |route| services.outbox.put(tx, Letter::new(&route, text.clone()).at(Place::Interim)))
        })
    }
}

impl Audience for Reporter {
    fn listener(&self) -> Arc<dyn Listener> {
        self.typist.clone().map_or_else(|| Arc::new(LiveText::default()) as _, |typist| typist as _)
    }

    fn is_in_chat(&self) -> bool {
        self.trigger.origin.route.is_some()
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (services, owner, id) = (Arc::clone(&self.services), self.trigger.origin.owner, self.trigger.id);
        let cap = if let Outcome::Paused(cap) = *outcome { Some(cap) } else { None };
        let report = match &self.typist {
            Some(typist) => self.end_in_canvas(run, outcome, &typist.text.borrow()),
            None => self.end_in_chat(run, outcome),
        };
        Arc::new(move |tx| {
            TRIGGERS.remove(tx, owner, id)?;
            cap.map_or(Ok(()), |cap| pauses::ask_for_refused(tx, &services, owner, cap))?;
            report(tx)
        })
    }

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        false
    }
}
