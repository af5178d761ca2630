//! A run that goes on beside the conversation: one card, edited in place, then one result.

use std::sync::Arc;

use caravan_bots::Sender;
use caravan_bots::markdown::escape;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::Chats;
use super::action::Action;
use super::call::Call;
use super::pauses::{self, Pause};
use crate::agent::history::Exchange;
use crate::assistant::conclusion;
use crate::models::Message;
use crate::outbox::{Frame, Letter, Place};
use crate::route::Route;
use crate::runs::{Audience, Event, Journal, Launch, MOST_RUNS_AT_ONCE, Outcome, Playbook, Run, RunId, Status, StepId};
use crate::store::{self, OwnerId, Queue, Reader, Rider, Tx};
use crate::text::{one_line, say};
use crate::{oasis, people, teams};

const OPEN: Queue<OpenCard> = Queue::new("open cards");

#[derive(Clone, Serialize, Deserialize)]
struct OpenCard {
    run: RunId,
    route: Route,
}

pub fn is_open(reader: &impl Reader, owner: OwnerId, run: RunId) -> store::Result<bool> {
    Ok(OPEN.get(reader, owner, run)?.is_some())
}

pub fn playbook(chats: &Chats, run: &Run) -> Arc<dyn Playbook> {
    let prompts = Arc::clone(&chats.prompts);
    if run.brief.kind == oasis::KIND { Arc::new(oasis::Panel(prompts)) } else { Arc::new(teams::Team(prompts)) }
}

/// Starts a new or reopened run. The run, its card and the end of the entry are one commit.
pub async fn open(call: &Call, mut journal: Journal, also: Option<Rider>) -> store::Result<()> {
    let chats = &call.chats;
    if chats.engine.is_full(call.owner()) {
        return call.reply(say!(call.language(), "too-many-runs", limit = MOST_RUNS_AT_ONCE)).await;
    }
    let playbook = playbook(chats, journal.run());
    journal.advance(&*playbook);
    let (open, save) = (OpenCard { run: journal.id, route: call.route().clone() }, journal.save());
    let card = letter(&open, &frame(&*playbook, journal.run(), open.run)).at(Place::Card(open.run));
    let stored = open.clone();
    let start = move |tx: &mut Tx, call: &Call| {
        also.iter().chain([&save]).try_for_each(|change| change(tx))?;
        OPEN.put(tx, call.owner(), stored.run, &stored).map(|()| card.clone())
    };
    call.commit(start).await?;
    launch(chats, open, journal);
    Ok(())
}

pub async fn resume_all(chats: &Arc<Chats>) -> store::Result<()> {
    for OpenCard { run, route } in chats.store.read(|reader| OPEN.recover(reader)).await? {
        let Some(bot) = chats.bots.named(&route.bot) else { continue };
        let read = chats.store.read(|reader| {
            let route = route.clone().followed(reader)?;
            let Some(journal) = Journal::load(reader, route.owner, run)? else { return Ok(None) };
            let parties = [people::get(reader, route.owner)?, people::get(reader, journal.run().brief.actor)?];
            Ok(Some((route, journal, parties.iter().flatten().any(|party| bot.gate.admits(party)))))
        });
        let Some((route, mut journal, is_served)) = read.await? else { continue };
        if !is_served {
            journal.record(Event::Ended(Outcome::Stopped));
        } else if chats.store.crashed() {
            journal.record(Event::Interrupted);
        }
        launch(chats, OpenCard { run, route }, journal);
    }
    Ok(())
}

fn launch(chats: &Arc<Chats>, open: OpenCard, journal: Journal) {
    let playbook = playbook(chats, journal.run());
    let frames = watch::Sender::new(frame(&*playbook, journal.run(), open.run));
    chats.outbox.show_card(&open.route, open.run, frames.subscribe());
    let audience = Box::new(Card { chats: Arc::clone(chats), open, playbook: Arc::clone(&playbook), frames });
    chats.engine.launch(Launch { journal, policy: playbook, audience });
}

fn frame(playbook: &dyn Playbook, run: &Run, id: RunId) -> Frame {
    let language = run.brief.language;
    let phase = match &run.outcome {
        None => playbook.phase(run),
        Some(Outcome::Answered(_)) => say!(language, "card-done"),
        Some(Outcome::Paused(_)) => say!(language, "card-paused"),
        Some(Outcome::Stopped) => say!(language, "card-stopped"),
        Some(Outcome::Failed(_) | Outcome::Parked) => say!(language, "card-failed"),
    };
    let mark = |step: StepId| match run.status(step) {
        Status::Finished { .. } => "✅",
        Status::Failed(_) => "❌",
        Status::Open if run.outcome.is_some() => "⏹",
        Status::Open if run.ready().contains(&step) => "✍️",
        Status::Open => "⏳",
    };
    let marks: Vec<String> =
        run.current_round().map(|step| format!("{} {}", mark(step), escape(&run.agent(step).name))).collect();
    let stop = run.outcome.is_none().then(|| Action::Stop(id).button(&say!(language, "button-stop")));
    Frame {
        body: format!(
            "{} **{}** · {phase}\n{}",
            playbook.emblem(),
            escape(&one_line(&run.brief.title)),
            marks.join("  ")
        ),
        cost: run.usage.describe(language),
        since: run.since,
        buttons: vec![stop.into_iter().chain([Action::Posts(id).button(&say!(language, "button-posts"))]).collect()],
    }
}

fn letter(open: &OpenCard, frame: &Frame) -> Letter {
    Letter::new(&open.route, frame.markdown()).with_buttons(frame.buttons.clone())
}

struct Card {
    chats: Arc<Chats>,
    open: OpenCard,
    playbook: Arc<dyn Playbook>,
    frames: watch::Sender<Frame>,
}

impl Card {
    fn result(&self, run: &Run, outcome: &Outcome) -> Letter {
        let (language, id, mut text) = (run.brief.language, self.open.run, conclusion(run, outcome));
        let is_answered = matches!(outcome, Outcome::Answered(_));
        if let Some((_, failure)) = run.failures().last().filter(|_| is_answered) {
            let mut names: Vec<&str> = run.failures().map(|(step, _)| run.agent(step).name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            text += &format!(
                "\n\n{} {}",
                say!(language, "steps-failed", names = names.join(", ")),
                failure.explain(language)
            );
        }
        let may_resume = !is_answered && !matches!(outcome, Outcome::Paused(_));
        let resume = may_resume.then(|| Action::Retry(id).button(&say!(language, "button-resume")));
        let buttons = resume.into_iter().chain([Action::Posts(id).button(&say!(language, "button-posts"))]);
        Letter::new(&self.open.route, text).with_buttons(vec![buttons.collect()])
    }
}

impl Audience for Card {
    fn progressed(&self, run: &Run) {
        self.frames.send_replace(frame(&*self.playbook, run, self.open.run));
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (open, chats, result) = (self.open.clone(), Arc::clone(&self.chats), self.result(run, outcome));
        let pause = Pause::of(open.run, open.route.origin(run.brief.actor, Sender::default()), outcome);
        let card = letter(&open, &frame(&*self.playbook, run, open.run));
        // The answer leaves first. Where the card cannot be edited, the answer alone closes the run.
        let (result, card) = match self.chats.bots.abilities(&open.route).is_some_and(|abilities| abilities.edits) {
            true => (result, Some(card.at(Place::Closing(open.run)))),
            false => (result.at(Place::Closing(open.run)), None),
        };
        let answer = if let Outcome::Answered(text) = outcome { Some(Message::assistant(text)) } else { None };
        let asked = Message::User(format!("/{} {}", run.brief.kind, run.brief.goal));
        let is_hidden = answer.is_none();
        let exchange = Exchange {
            run: open.run,
            actor: run.brief.actor,
            at: Timestamp::now(),
            messages: [asked].into_iter().chain(answer).collect(),
            is_hidden,
            verdict: None,
        };
        Arc::new(move |tx| {
            OPEN.remove(tx, open.route.owner, open.run)?;
            open.route.history().append(tx, &exchange)?;
            let result = pauses::note(tx, &chats, pause.as_ref(), result.clone())?;
            [result].into_iter().chain(card.clone()).try_for_each(|letter| chats.outbox.put(tx, letter))
        })
    }

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        true
    }
}
