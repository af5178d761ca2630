//! Turns that nobody waits for: a message left for a session, or a subagent's task. Each is stored until it has ended.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedMutexGuard;

use crate::assistant::{self, Answering, Asking};
use crate::chat::pauses;
use crate::models::{Message, Request};
use crate::outbox::{Letter, Place};
use crate::route::Origin;
use crate::runs::{Audience, Brief, Event, Journal, Launch, MOST_RUNS_AT_ONCE, Outcome, Run, RunId};
use crate::services::Services;
use crate::store::{self, Queue, Rider, Tx};
use crate::text::say;
use crate::tools::Scope;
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
    let (services, trigger) =
        (Arc::clone(services), Trigger { id: tx.next_id(), origin: origin.unprompted(), session, text, enabled });
    TRIGGERS.put(tx, origin.owner, trigger.id, &trigger)?;
    tx.after_commit(move || fire(&services, trigger, false));
    Ok(true)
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
            let asking = Asking {
                origin: origin.clone(),
                scope: Scope { enabled: trigger.enabled.clone(), is_background: true },
                request: Request { messages: vec![Message::User(trigger.text.clone())], ..Request::default() },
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
    trigger: Trigger,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Audience for Reporter {
    fn is_in_chat(&self) -> bool {
        self.trigger.origin.route.is_some()
    }

    /// The result goes to the chat that it came from, or else to its owner's, if they have one.
    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (services, Trigger { id, origin, session, .. }) = (Arc::clone(&self.services), self.trigger.clone());
        let cap = if let Outcome::Paused(cap) = *outcome { Some(cap) } else { None };
        let text = assistant::without_hint(run, outcome);
        let text =
            if session.is_none() { format!("{}\n\n{text}", say!(origin.language, "subagent-ended")) } else { text };
        let remember = match session {
            Some(_) => self.answering.remember(run, id, outcome, "", false),
            None => self.answering.remember_result(run, id, &text),
        };
        Arc::new(move |tx| {
            TRIGGERS.remove(tx, origin.owner, id)?;
            remember(tx)?;
            cap.map_or(Ok(()), |cap| pauses::ask_for_refused(tx, &services, origin.owner, cap))?;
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

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        false
    }
}
