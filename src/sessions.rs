//! Runs that a caller of the API waits for.

use std::sync::Arc;

use caravan_bots::Sender;
use tokio::sync::{OwnedMutexGuard, mpsc};

use crate::agent::history::{Exchange, History};
use crate::assistant::{self, Answering, Asking};
use crate::models::routing;
use crate::models::{Listener, LiveText, Message, Request, ToolNews, Wish};
use crate::oasis::topic;
use crate::route::Origin;
use crate::runs::{Audience, Brief, Journal, Launch, LiveRun, Outcome, Policy, Run, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Rider};
use crate::text::Language;
use crate::tools::Scope;
use crate::{openclaw, people};

pub const USUAL_SESSION: &str = "default";
pub const LONGEST_NAME: usize = 128;
const PREFIX: &str = "api/";

/// A run as it ended.
pub type Ended = (Run, Outcome);

pub fn is_name(session: &str) -> bool {
    (1..=LONGEST_NAME).contains(&session.len())
}

pub fn conversation(session: &str) -> String {
    format!("{PREFIX}{session}")
}

/// `None` for a chat.
pub fn name_in(conversation: &str) -> Option<&str> {
    conversation.strip_prefix(PREFIX)
}

pub fn origin(reader: &impl Reader, owner: OwnerId, session: Option<&str>) -> store::Result<Origin> {
    let party = people::known(reader, owner)?;
    let language = party.language.or(party.route().map(|route| route.language)).unwrap_or_else(Language::of_system);
    let (sender, conversation) =
        (Sender { name: party.name, ..Sender::default() }, conversation(session.unwrap_or(USUAL_SESSION)));
    Ok(Origin { owner: party.id, actor: party.id, sender, route: None, conversation, language })
}

/// Stops what is running in a session, but for topics, which go on by themselves. Says whether anything was.
pub async fn cancel(services: &Services, owner: OwnerId, session: &str) -> bool {
    let mut stopped = false;
    for run in services.engine.live(owner).iter().filter(|run| run.brief.conversation == conversation(session)) {
        let is_topic =
            services.store.read(|reader| topic::of_run(reader, owner, run.id)).await.is_ok_and(|topic| topic.is_some());
        stopped |= !is_topic && run.cancel().await;
    }
    stopped
}

/// The id and the brief of a run that the owner starts in a session.
pub async fn prepare(services: &Services, owner: OwnerId, session: Option<&str>) -> store::Result<(RunId, Brief)> {
    let brief =
        services.store.read(|reader| assistant::brief(reader, services, &origin(reader, owner, session)?)).await?;
    Ok((services.store.write(|tx| Ok(tx.next_id())).await?, brief))
}

/// Waits for a run that keeps nothing. Dropping the future stops it.
pub async fn attend(services: &Services, journal: Journal, policy: Arc<dyn Policy>) -> Option<Ended> {
    wait(services, journal, policy, Arc::new(LiveText::default()), None).await
}

/// One turn of the owner's assistant. With a `session`, the history is ours, and only what is new in `asked` counts.
pub async fn converse(
    services: &Arc<Services>,
    owner: OwnerId,
    session: Option<&str>,
    asked: &Request,
    enabled: Option<Vec<String>>,
    listener: Arc<dyn Listener>,
) -> store::Result<Option<Ended>> {
    let turn = match session {
        Some(session) => Some(services.sessions.enter((owner, conversation(session))).await),
        None => None,
    };
    let (id, brief) = prepare(services, owner, session).await?;
    let read = services.store.read(|reader| {
        let (origin, scope) =
            (origin(reader, owner, session)?, Scope { enabled: enabled.clone(), is_background: false });
        let mut asking = Asking {
            origin,
            scope,
            request: asked.clone(),
            remembers: session.is_some(),
            replaces: None,
            verdict: None,
        };
        let wish = match session {
            Some(_) => take_what_is_new(reader, &mut asking)?,
            None => Wish { class: routing::classify_all(said(&asked.messages)).class, ..Wish::default() },
        };
        let brief = Brief { wish, ..brief.clone() };
        Ok((Answering::new(reader, services, &brief, &asking)?, brief, asking.replaces.is_some()))
    });
    let (answering, brief, carries_on) = read.await?;
    let place = turn.map(|turn| Place { _turn: turn, answering: Arc::clone(&answering), run: id, carries_on });
    Ok(wait(services, Journal::begin(owner, id, brief), answering, listener, place).await)
}

/// What the user themselves wrote.
pub fn said(messages: &[Message]) -> impl DoubleEndedIterator<Item = &str> {
    messages
        .iter()
        .filter(|message| matches!(message, Message::User(_)))
        .map(Message::text)
        .filter_map(openclaw::own_words)
}

/// Results of the caller's own tools carry on the exchange that waits for them.
fn take_what_is_new(reader: &impl Reader, asking: &mut Asking) -> store::Result<Wish> {
    let (history, all): (History, _) = (asking.origin.history(), std::mem::take(&mut asking.request.messages));
    let mut new = all.rsplit(|message| matches!(message, Message::Assistant(_))).next().unwrap_or_default();
    if let Some(Message::ToolResult { call, .. }) = new.first() {
        if let Some((position, last)) = history.latest(reader)?.filter(|(_, last)| awaits(last, call)) {
            let (class, model) = (last.verdict.clone().unwrap_or_default().class, last.model().map(str::to_owned));
            (asking.replaces, asking.verdict, asking.request.messages) =
                (Some(position), last.verdict, [&last.messages, new].concat());
            return Ok(Wish { class, model, ..Wish::default() });
        }
        // Any others make sense only with the caller's own account of the turn.
        new = all
            .rsplit(|message| matches!(message, Message::Assistant(reply) if reply.calls.is_empty()))
            .next()
            .unwrap_or_default();
    }
    let (verdict, wish) = assistant::choose(reader, &history, said(new).next_back().unwrap_or_default())?;
    (asking.verdict, asking.request.messages) = (Some(verdict), new.to_vec());
    Ok(wish)
}

fn awaits(exchange: &Exchange, id: &str) -> bool {
    matches!(exchange.messages.last(), Some(Message::Assistant(reply)) if reply.calls.iter().any(|call| call.id == id))
}

/// For a run whose caller may hang up.
pub struct StopOnDrop(pub Option<LiveRun>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.take().map(|run| tokio::spawn(async move { run.cancel().await }));
    }
}

async fn wait(
    services: &Services,
    journal: Journal,
    policy: Arc<dyn Policy>,
    onward: Arc<dyn Listener>,
    place: Option<Place>,
) -> Option<Ended> {
    let ((ended, mut received), owner, id) = (mpsc::unbounded_channel(), journal.owner, journal.id);
    let audience = Box::new(Waiter { listener: Arc::new(Echo { written: LiveText::default(), onward }), ended, place });
    services.engine.launch(Launch { journal, policy, audience });
    let _stop = StopOnDrop(services.engine.live(owner).into_iter().find(|run| run.id == id));
    received.recv().await
}

struct Waiter {
    listener: Arc<Echo>,
    ended: mpsc::UnboundedSender<Ended>,
    place: Option<Place>,
}

/// A turn's place in its session.
struct Place {
    _turn: OwnedMutexGuard<()>,
    answering: Arc<Answering>,
    run: RunId,
    carries_on: bool,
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

    fn tools(&self, news: ToolNews<'_>) {
        self.written.tools(news);
        self.onward.tools(news);
    }
}

impl Audience for Waiter {
    fn listener(&self) -> Arc<dyn Listener> {
        Arc::clone(&self.listener) as _
    }

    fn is_in_chat(&self) -> bool {
        false
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        // A failed attempt to carry an exchange on leaves it as it was, for the caller to try again.
        let place = self.place.as_ref().filter(|place| !place.carries_on || matches!(outcome, Outcome::Answered(_)));
        let remember = place.map(|place| {
            place.answering.remember(run, place.run, outcome, assistant::written(&self.listener.written.borrow()), true)
        });
        let (sender, ended) = (self.ended.clone(), (run.clone(), outcome.clone()));
        Arc::new(move |tx| {
            let (sender, ended) = (sender.clone(), ended.clone());
            tx.after_commit(move || drop(sender.send(ended)));
            remember.as_ref().map_or(Ok(()), |remember| remember(tx))
        })
    }

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        false
    }
}
