//! A person's agent in one conversation, as a run of their own: they pay for it, and watch, steer or stop it.
//!
//! Its steps alternate. An exchange hands in the agent's last word and waits for its cue; then a model gives the next.

mod course;
mod exchange;
mod prompts;
mod report;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::course::{Course, Cue, Move};
use super::conversation::LONGEST_MESSAGE;
use super::refusal::{Code, Done, Faults, Trouble};
use super::requests::turns;
use super::requests::view::RequestView;
use super::{Actor, KIND, RequestId, visits};
use crate::agent::Agent;
use crate::cards::{self, Stage};
use crate::given::Given;
use crate::models::{Failure, Reply, Request, Usage, Wish};
use crate::people::Party;
use crate::runs::{Brief, Command, Journal, Next, Outcome, Playbook, Policy, Run, RunId, StepId, Voice};
use crate::services::Services;
use crate::store::{self, Log, OwnerId, Reader, Records, Rider, Tx};
use crate::text::{Language, plain, say, shorten};

/// For how long another gateway is tried before the run counts as failed.
pub(super) const LONGEST_OUTAGE: Duration = Duration::from_secs(3600);
const LONGEST_TITLE: usize = 100;
/// By run.
const ENGAGEMENTS: Log<Engagement> = Log::new("world engagements");
/// By visit and request.
const RUNS: Records<RunId> = Records::new("world runs");

#[derive(Serialize, Deserialize)]
struct Engagement {
    via: Option<u64>,
    /// As it was accepted, without its conversation.
    request: RequestView,
}

pub struct Speaker {
    services: Arc<Services>,
    person: OwnerId,
    engagement: Engagement,
}

/// What became of a conversation, for the side that asks.
#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ConversationReport)]
pub struct Report {
    run_id: RunId,
    /// Markdown. There is none while the caller's agent is at work.
    #[schema(required)]
    report: Option<String>,
}

fn name_of(via: Option<u64>, request: RequestId) -> String {
    format!("{}/{request}", via.unwrap_or_default())
}

pub(super) fn run_of(
    reader: &impl Reader,
    person: OwnerId,
    via: Option<u64>,
    request: RequestId,
) -> store::Result<Option<RunId>> {
    RUNS.get(reader, person, &name_of(via, request))
}

/// The brief has none of the person's rules, and the policy offers no tool, so a peer can ask for nothing of theirs.
pub(super) fn engage(
    tx: &mut Tx,
    services: &Arc<Services>,
    person: &Party,
    via: Option<u64>,
    mut request: RequestView,
) -> store::Result<()> {
    let Some(conversation) = request.conversation.take() else { return Ok(()) };
    let (id, route) = (tx.next_id(), person.route());
    let language = person.language.or(route.as_ref().map(|route| route.language)).unwrap_or_else(Language::of_system);
    let agent = |name: &str| Agent { id: KIND.to_owned(), name: name.to_owned(), persona: String::new() };
    let title = shorten(&request.title(), LONGEST_TITLE);
    let brief = Brief {
        kind: KIND.to_owned(),
        goal: title.clone(),
        title,
        rules: Vec::new(),
        cast: vec![agent(&plain(&say!(language, "world-your-agent"))), agent(&request.peer.display_name)],
        media: Vec::new(),
        wish: Wish::default(),
        actor: person.id,
        voice: Voice::Anyone,
        conversation: route.as_ref().map_or_else(|| KIND.to_owned(), |route| route.conversation()),
        language,
        started_at: Timestamp::now(),
    };
    RUNS.put(tx, person.id, &name_of(via, request.chat_request_id), &id)?;
    let speaker =
        Speaker { services: Arc::clone(services), person: person.id, engagement: Engagement { via, request } };
    ENGAGEMENTS.put(tx, person.id, "", id, &speaker.engagement)?;
    let mut journal = Journal::begin(person.id, id, brief);
    journal.advance(&speaker);
    journal.finish(0, Cue::after(0, conversation).encode());
    cards::open(tx, services, Stage::of(person.id, route), journal, Arc::new(speaker))
}

/// For a run of any kind that is being erased.
pub fn erase(tx: &mut Tx, person: OwnerId, run: RunId) -> store::Result<()> {
    let Some(Engagement { via, request }) = ENGAGEMENTS.get(tx, person, "", run)? else { return Ok(()) };
    RUNS.remove(tx, person, &name_of(via, request.chat_request_id))?;
    ENGAGEMENTS.remove(tx, person, "", run..=run)
}

fn own_run(reader: &impl Reader, actor: &Actor, request: RequestId) -> Done<Journal> {
    let run = run_of(reader, actor.id(), actor.visit.as_ref().map(|visit| visit.id), request)?;
    let journal = run.map_or(Ok(None), |run| Journal::load(reader, actor.id(), run))?;
    journal.ok_or_else(|| Code::ChatRequestNotFound.because(say!(actor.language, "world-no-conversation")))
}

pub fn report(reader: &impl Reader, actor: &Actor, request: RequestId) -> Done<Report> {
    let journal = own_run(reader, actor, request)?;
    let report = journal.run().outcome.as_ref().map(|outcome| crate::assistant::without_hint(journal.run(), outcome));
    Ok(Report { run_id: journal.id, report })
}

/// The peer never sees it.
pub async fn steer(actor: &Actor, request: RequestId, text: Given<String>) -> Done<()> {
    let mut faults = Faults::new(actor.language);
    let text = faults.text("text", text, None, LONGEST_MESSAGE);
    faults.finish(Code::InvalidWorldRequest)?;
    let journal = actor.read(|reader| own_run(reader, actor, request)).await?;
    let (stage, rider): (_, Rider) = (Stage::of(actor.id(), actor.person.route()), Arc::new(|_| Ok(())));
    let steered = cards::command(&actor.services, &journal, actor.language, Command::Steer(text), stage, rider).await;
    steered.map_err(|denial| Code::ConversationEnded.because(denial.explain(actor.language)))
}

/// Those of the actor's conversations that are at the gateway that they visit.
pub async fn stop_all(actor: &Actor, visit: u64) -> Done<()> {
    for run in actor.services.engine.live(actor.id()) {
        let engagement = actor.read(|reader| Ok(ENGAGEMENTS.get(reader, actor.id(), "", run.id)?)).await?;
        if engagement.is_some_and(|engagement| engagement.via == Some(visit)) {
            run.cancel().await;
        }
    }
    Ok(())
}

impl Speaker {
    pub fn load(reader: &impl Reader, services: &Arc<Services>, journal: &Journal) -> store::Result<Arc<Self>> {
        let engagement = ENGAGEMENTS.get(reader, journal.owner, "", journal.id)?;
        let engagement = engagement.ok_or(store::Error::Missing { table: "world engagements" })?;
        Ok(Arc::new(Self { services: Arc::clone(services), person: journal.owner, engagement }))
    }
}

impl Policy for Speaker {
    fn next(&self, run: &Run) -> Option<Next> {
        course::next(run, |course| Outcome::Answered(report::whole(run, course)))
    }

    fn request(&self, run: &Run, step: StepId) -> Request {
        prompts::request(&self.services.prompts, &self.engagement.request, run, Move::of(run.step(step)))
    }

    fn work(&self, run: &Run, step: StepId) -> Option<BoxFuture<'static, (Result<Reply, Failure>, Usage)>> {
        if Move::of(run.step(step)) != Move::Exchange {
            return None;
        }
        let (Engagement { via, request }, language) = (&self.engagement, run.brief.language);
        let (services, person, via) = (Arc::clone(&self.services), self.person, *via);
        let errand = exchange::Errand::of(run, step, request.chat_request_id);
        let exchange = async move { errand.perform(&Actor::find(&services, person, language, via).await?).await };
        Some(exchange.map(move |cue| (exchange::as_reply(cue, language), Usage::default())).boxed())
    }
}

impl Playbook for Speaker {
    fn emblem(&self) -> &'static str {
        "🌍"
    }

    fn phase(&self, run: &Run) -> String {
        report::phase(run, &Course::of(run))
    }

    fn posts(&self, run: &Run) -> Vec<String> {
        report::transcript(run, &Course::of(run))
    }

    /// It holds a stranger's words, which the assistant, with its tools, must not take for its own.
    fn is_remembered(&self) -> bool {
        false
    }

    /// The peer is not left waiting for an agent that will not come back.
    fn closing(&self, run: &Run) -> Option<Rider> {
        if !matches!(run.outcome, Some(Outcome::Stopped | Outcome::Parked | Outcome::Abandoned(_))) {
            return None;
        }
        let (Engagement { via, request }, language) = (&self.engagement, run.brief.language);
        let (services, person, via, id) = (Arc::clone(&self.services), self.person, *via, request.chat_request_id);
        Some(Arc::new(move |tx| {
            let closed = Actor::load(tx, &services, person, language, via).and_then(|actor| match via {
                None => turns::abandon(tx, &actor.services, id).map_err(Trouble::Store),
                Some(_) => {
                    tx.after_commit(move || drop(tokio::spawn(visits::close_in_time(actor, id))));
                    Ok(())
                }
            });
            if let Err(Trouble::Store(error)) = closed { Err(error) } else { Ok(()) }
        }))
    }
}
