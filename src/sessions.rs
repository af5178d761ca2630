//! Runs that are asked for outside any chat: a caller waits for one, or leaves a message to be answered later.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedMutexGuard, mpsc};

use crate::agent::history::{Exchange, History};
use crate::assistant::{self, OneAnswer};
use crate::models::routing::{self, Verdict};
use crate::models::{Listener, LiveText, Message, Request, Wish};
use crate::outbox::Letter;
use crate::runs::{Audience, Brief, Event, Journal, Launch, LiveRun, Outcome, Policy, Run, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Reader, Rider, Tx};
use crate::text::Language;
use crate::{openclaw, people};

pub const USUAL_SESSION: &str = "default";
pub const MOST_TRIGGERS: usize = 200;

const TRIGGERS: Queue<Trigger> = Queue::new("triggers");

#[derive(Clone, Serialize, Deserialize)]
struct Trigger {
    id: RunId,
    owner: OwnerId,
    session: String,
    text: String,
}

/// A run as it ended.
pub type Ended = (Run, Outcome);

pub fn history(owner: OwnerId, session: &str) -> History {
    History { owner, conversation: format!("api/{session}") }
}

/// Stops what is running in a session. Says whether anything was.
pub async fn cancel(services: &Services, history: &History) -> bool {
    let mut stopped = false;
    for run in services.engine.live(history.owner).iter().filter(|run| run.brief.conversation == history.conversation) {
        stopped |= run.cancel().await;
    }
    stopped
}

/// The brief and the id of a run that the owner starts in a session.
pub async fn prepare(services: &Services, history: &History) -> store::Result<(RunId, Brief)> {
    Ok((services.store.write(|tx| Ok(tx.next_id())).await?, brief(services, history).await?))
}

async fn brief(services: &Services, history: &History) -> store::Result<Brief> {
    let read = services.store.read(|reader| {
        let chosen = people::get(reader, history.owner)?
            .and_then(|party| party.language.or(party.route().map(|route| route.language)));
        assistant::brief(reader, services, history, history.owner, chosen.unwrap_or_else(Language::of_system))
    });
    read.await
}

/// Waits for a run that keeps nothing. Dropping the future stops it.
pub async fn attend(services: &Services, journal: Journal, policy: Arc<dyn Policy>) -> Option<Ended> {
    let (waiter, ended) = Waiter::new(Arc::new(LiveText::default()));
    wait(services, Launch { journal, policy, audience: Box::new(waiter) }, ended).await
}

/// One turn of the owner's assistant. With a `session`, the history is ours, and only what is new in `asked` counts.
pub async fn converse(
    services: &Services,
    owner: OwnerId,
    session: Option<&str>,
    asked: &Request,
    listener: Arc<dyn Listener>,
) -> store::Result<Option<Ended>> {
    let history = history(owner, session.unwrap_or(USUAL_SESSION));
    let (mut waiter, ended) = Waiter::new(listener);
    let id = services.store.write(|tx| Ok(tx.next_id())).await?;
    let (brief, request) = match session {
        Some(_) => waiter.join(services, id, history, asked).await?,
        None => {
            let (brief, class) = (brief(services, &history).await?, routing::classify_all(said(&asked.messages)).class);
            (Brief { wish: Wish { class, ..Wish::default() }, ..brief }, asked.clone())
        }
    };
    let policy = answering(services, &brief, request).await?;
    Ok(wait(services, Launch { journal: Journal::begin(owner, id, brief), policy, audience: Box::new(waiter) }, ended)
        .await)
}

/// What the user themselves wrote.
pub fn said(messages: &[Message]) -> impl DoubleEndedIterator<Item = &str> {
    messages
        .iter()
        .filter(|message| matches!(message, Message::User(_)))
        .map(Message::text)
        .filter_map(openclaw::own_words)
}

/// The caller's own system prompt follows ours, which so stays a stable prefix.
async fn answering(services: &Services, brief: &Brief, request: Request) -> store::Result<Arc<dyn Policy>> {
    let name = services
        .store
        .read(|reader| people::get(reader, brief.actor))
        .await?
        .map(|person| person.name)
        .unwrap_or_default();
    let system = format!("{}\n\n{}", assistant::system_prompt(services, brief, Some(&name)), request.system);
    Ok(Arc::new(OneAnswer(Request { system: system.trim_end().to_owned(), ..request })))
}

async fn wait(services: &Services, launch: Launch, mut ended: mpsc::UnboundedReceiver<Ended>) -> Option<Ended> {
    struct StopOnDrop(Option<LiveRun>);
    impl Drop for StopOnDrop {
        fn drop(&mut self) {
            self.0.take().map(|run| tokio::spawn(async move { run.cancel().await }));
        }
    }
    let (owner, id) = (launch.journal.owner, launch.journal.id);
    services.engine.launch(launch);
    let _stop = StopOnDrop(services.engine.live(owner).into_iter().find(|run| run.id == id));
    ended.recv().await
}

/// Stores a message for a session, and answers it in the background. False if too many wait.
pub async fn trigger(services: &Arc<Services>, owner: OwnerId, session: String, text: String) -> store::Result<bool> {
    let shared = Arc::clone(services);
    let keep = move |tx: &mut Tx| {
        if TRIGGERS.count(tx, owner)? >= MOST_TRIGGERS {
            return Ok(false);
        }
        let (services, trigger) =
            (Arc::clone(&shared), Trigger { id: tx.next_id(), owner, session: session.clone(), text: text.clone() });
        TRIGGERS.put(tx, owner, trigger.id, &trigger)?;
        tx.after_commit(move || fire(&services, trigger, false));
        Ok(true)
    };
    services.store.write(keep).await
}

pub async fn recover(services: &Arc<Services>) -> store::Result<()> {
    let left = services.store.read(|reader| TRIGGERS.recover(reader)).await?;
    left.into_iter().for_each(|trigger| fire(services, trigger, services.store.crashed()));
    Ok(())
}

fn fire(services: &Arc<Services>, trigger: Trigger, was_cut_off: bool) {
    // Queued before the task starts, so that triggers are answered in order.
    let history = history(trigger.owner, &trigger.session);
    let turn = services.sessions.enter((history.owner, history.conversation.clone()));
    let services = Arc::clone(services);
    services.work.clone().spawn(async move {
        let (mut waiter, _) = Waiter::new(Arc::new(LiveText::default()));
        let asked = Request { messages: vec![Message::User(trigger.text.clone())], ..Request::default() };
        let (brief, request) = waiter.take_turn(&services, turn.await, trigger.id, history, &asked).await?;
        let policy = answering(&services, &brief, request).await?;
        let earlier = services.store.read(|reader| Journal::load(reader, trigger.owner, trigger.id)).await?;
        let mut journal = earlier.unwrap_or_else(|| Journal::begin(trigger.owner, trigger.id, brief));
        if was_cut_off {
            journal.record(Event::Interrupted);
        }
        waiter.trigger = Some((Arc::clone(&services), trigger));
        services.engine.launch(Launch { journal, policy, audience: Box::new(waiter) });
        store::Result::Ok(())
    });
}

struct Waiter {
    listener: Arc<Echo>,
    ended: mpsc::UnboundedSender<Ended>,
    place: Option<Place>,
    trigger: Option<(Arc<Services>, Trigger)>,
}

/// A turn's place in its session.
struct Place {
    _turn: OwnedMutexGuard<()>,
    history: History,
    /// So far without the answer.
    exchange: Exchange,
    replaces: Option<u64>,
}

/// Keeps what it passes on, for a turn that is stopped.
struct Echo {
    written: LiveText,
    onward: Arc<dyn Listener>,
}

impl Listener for Echo {
    fn hear(&self, text: &str) {
        self.written.hear(text);
        self.onward.hear(text);
    }

    fn take_back(&self) -> bool {
        self.onward.take_back() && self.written.take_back()
    }
}

impl Waiter {
    fn new(onward: Arc<dyn Listener>) -> (Self, mpsc::UnboundedReceiver<Ended>) {
        let (ended, received) = mpsc::unbounded_channel();
        (
            Self {
                listener: Arc::new(Echo { written: LiveText::default(), onward }),
                ended,
                place: None,
                trigger: None,
            },
            received,
        )
    }

    async fn join(
        &mut self,
        services: &Services,
        id: RunId,
        history: History,
        asked: &Request,
    ) -> store::Result<(Brief, Request)> {
        let turn = services.sessions.enter((history.owner, history.conversation.clone())).await;
        self.take_turn(services, turn, id, history, asked).await
    }

    /// Results of the caller's own tools carry on the session's last exchange.
    async fn take_turn(
        &mut self,
        services: &Services,
        turn: OwnedMutexGuard<()>,
        id: RunId,
        history: History,
        asked: &Request,
    ) -> store::Result<(Brief, Request)> {
        let new = asked.messages.rsplit(|message| matches!(message, Message::Assistant(_))).next().unwrap_or_default();
        let answered = if let Some(Message::ToolResult { call, .. }) = new.first() { Some(call) } else { None };
        let read = services.store.read(|reader| {
            let last = history.latest(reader)?.filter(|(_, last)| answered.is_some_and(|call| awaits(last, call)));
            let choice = match &last {
                Some((_, last)) => carried_on(last),
                None => assistant::choose(reader, &history, said(new).next_back().unwrap_or_default())?,
            };
            Ok((history.window(reader, last.as_ref().map(|(position, _)| *position))?, last, choice))
        });
        let (earlier, last, (verdict, wish)) = read.await?;
        let (replaces, start) = last.map(|(position, last)| (position, last.messages)).unzip();
        // Results that the session is not waiting for make sense only with the caller's own account of the turn.
        let new = if answered.is_some() && start.is_none() { last_turn(&asked.messages) } else { new };
        let messages = [start.as_deref().unwrap_or_default(), new].concat();
        let kept = messages.iter().filter(|message| !matches!(message, Message::Media(_))).cloned().collect();
        let exchange =
            Exchange { run: id, actor: history.owner, messages: kept, is_hidden: false, verdict: Some(verdict) };
        let brief = Brief { wish, ..brief(services, &history).await? };
        self.place = Some(Place { _turn: turn, history, exchange, replaces });
        Ok((brief, Request { history: earlier, messages, ..asked.clone() }))
    }
}

fn awaits(exchange: &Exchange, id: &str) -> bool {
    matches!(exchange.messages.last(), Some(Message::Assistant(reply)) if reply.calls.iter().any(|call| call.id == id))
}

/// All that follows the last finished answer.
fn last_turn(messages: &[Message]) -> &[Message] {
    let is_answer = |message: &Message| matches!(message, Message::Assistant(reply) if reply.calls.is_empty());
    messages.rsplit(is_answer).next().unwrap_or_default()
}

fn carried_on(last: &Exchange) -> (Verdict, Wish) {
    let verdict = last.verdict.clone().unwrap_or_default();
    let wish = Wish { class: verdict.class, model: last.model().map(str::to_owned), agent: None };
    (verdict, wish)
}

impl Audience for Waiter {
    fn listener(&self) -> Arc<dyn Listener> {
        Arc::clone(&self.listener) as _
    }

    fn is_in_chat(&self) -> bool {
        false
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (answer, is_hidden) = assistant::remembered(run, outcome, self.listener.written.borrow().trim());
        // A caller who got no answer will ask again.
        let is_hidden = is_hidden || answer.is_none() && self.trigger.is_none();
        // A failed attempt to carry an exchange on leaves it as it was, for the caller to try again.
        let place = self.place.as_ref().filter(|place| answer.is_some() || place.replaces.is_none()).map(|place| {
            let messages = place.exchange.messages.iter().cloned().chain(answer).collect();
            (place.history.clone(), place.replaces, Exchange { messages, is_hidden, ..place.exchange.clone() })
        });
        let (sender, ended, trigger) = (self.ended.clone(), (run.clone(), outcome.clone()), self.trigger.clone());
        Arc::new(move |tx| {
            if let Some((history, replaces, exchange)) = &place {
                replaces.map_or(Ok(()), |position| history.remove(tx, position))?;
                history.append(tx, exchange)?;
            }
            if let Some((services, trigger)) = &trigger {
                report(tx, services, trigger, assistant::conclusion(&ended.0, &ended.1))?;
            }
            let (sender, ended) = (sender.clone(), ended.clone());
            tx.after_commit(move || drop(sender.send(ended)));
            Ok(())
        })
    }

    fn keeps_log(&self, _: &Outcome) -> bool {
        false
    }
}

/// Nobody waits for a trigger's answer, so it goes to its owner's chat, if they have one.
fn report(tx: &mut Tx, services: &Services, trigger: &Trigger, conclusion: String) -> store::Result<()> {
    TRIGGERS.remove(tx, trigger.owner, trigger.id)?;
    let route = people::get(tx, tx.heir(trigger.owner)?)?
        .filter(|party| services.bots.serves(party))
        .and_then(|party| party.route());
    route.map_or(Ok(()), |route| services.outbox.put(tx, Letter::new(&route, conclusion)))
}
