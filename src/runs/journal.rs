//! A run together with its log: the events on disk, and those still to be written.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Brief, Deed, Event, Fed, Feed, Next, Outcome, Policy, Run, RunId, Step, StepId};
use crate::models::{Reply, Usage};
use crate::store::{self, Log, OwnerId, Reader, Rider, Tx};

pub const MOST_STEERS: usize = 20;
const EVENTS: Log<Event> = Log::new("run events");
const CRASHES_BEFORE_PARKING: u32 = 3;

/// What a person can ask of a run.
#[derive(Clone, Debug)]
pub enum Command {
    Stop,
    /// Steps that start from now on are given the text.
    Steer(String),
    /// A no stops the run, unless the gate is only a question.
    Decide {
        gate: StepId,
        is_approved: bool,
    },
    /// Goes on from where it broke off, and tries its failed steps again.
    Retry,
    /// Goes on without its failed steps.
    Skip,
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// No driver has it any more.
    Ended,
    /// It is in no state that the command fits.
    Unfit,
    TooManySteers,
}

pub struct Journal {
    pub owner: OwnerId,
    pub id: RunId,
    run: Run,
    unsaved: Vec<Event>,
    is_on_disk: bool,
    /// The position from which the stored log has not been read.
    unread: u64,
}

impl Journal {
    pub fn begin(owner: OwnerId, id: RunId, brief: Brief) -> Self {
        let unsaved = vec![Event::Started(Box::new(brief.clone()))];
        Self { owner, id, run: Run::new(brief), unsaved, is_on_disk: false, unread: 0 }
    }

    pub fn load(reader: &impl Reader, owner: OwnerId, id: RunId) -> store::Result<Option<Self>> {
        let first = EVENTS.page(reader, owner, &id.to_string(), 0, 1)?.pop();
        let Some((position, Event::Started(brief))) = first else { return Ok(None) };
        let (run, unread) = (Run::new(*brief), position + 1);
        let mut journal = Self { owner, id, run, unsaved: Vec::new(), is_on_disk: true, unread };
        journal.catch_up(journal.unread(reader)?);
        Ok(Some(journal))
    }

    /// Of all the owner's stored logs, oldest first.
    pub fn ids(reader: &impl Reader, owner: OwnerId) -> store::Result<BTreeSet<RunId>> {
        Ok(EVENTS.names(reader, owner, "")?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// For one who only watches: what the run's driver has stored since, for [`Self::catch_up`].
    pub fn unread(&self, reader: &impl Reader) -> store::Result<Vec<(u64, Event)>> {
        EVENTS.since(reader, self.owner, &self.id.to_string(), self.unread)
    }

    pub fn catch_up(&mut self, events: Vec<(u64, Event)>) {
        for (position, event) in events {
            self.run.apply(event);
            self.unread = position + 1;
        }
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn record(&mut self, event: Event) {
        // Events that are saved together took place together.
        let time = self.unsaved.is_empty().then(|| Event::At(Timestamp::now()));
        for event in time.into_iter().chain([event]) {
            self.run.apply(event.clone());
            self.unsaved.push(event);
        }
    }

    /// Ends a step with a result that costs nothing.
    pub fn finish(&mut self, step: StepId, text: String) {
        let (heard, reply) = (self.run.steers.len(), Reply { text, ..Reply::default() });
        self.record(Event::Finished { step, heard, reply, usage: Usage::default() });
    }

    /// Records whatever follows from the log so far.
    pub fn advance(&mut self, policy: &dyn Policy) {
        self.follow(|run| policy.next(run));
    }

    pub fn follow(&mut self, mut next: impl FnMut(&Run) -> Option<Next>) {
        if self.run.outcome.is_none() && self.run.stalls >= CRASHES_BEFORE_PARKING {
            self.record(Event::Ended(Outcome::Parked));
        }
        while self.run.outcome.is_none()
            && let Some(next) = next(&self.run)
        {
            match next {
                Next::Steps(steps) => steps.into_iter().for_each(|step| self.add(step)),
                Next::Skip(step) => self.record(Event::Skipped { step }),
                Next::End(outcome) => self.record(Event::Ended(outcome)),
            }
        }
    }

    /// It will be parked as soon as it is resumed, and so does nothing more until someone retries it.
    pub fn park(&mut self) {
        (0..CRASHES_BEFORE_PARKING).for_each(|_| self.record(Event::Interrupted));
    }

    fn add(&mut self, step: Step) {
        let (id, fixed) = (self.run.steps().end, (step.deed == Deed::Fixed).then(|| step.task.clone()));
        self.record(Event::Added(step));
        fixed.into_iter().for_each(|text| self.finish(id, text));
    }

    pub fn obey(&mut self, command: &Command) -> Result<(), Refusal> {
        let (run, obstacles) = (&self.run, Vec::from_iter(self.run.obstacles()));
        let broke_off = !matches!(run.outcome, None | Some(Outcome::Answered(_) | Outcome::Waiting));
        match *command {
            Command::Stop if matches!(run.outcome, None | Some(Outcome::Waiting)) => {
                self.record(Event::Ended(Outcome::Stopped));
            }
            Command::Steer(_) if run.steers.len() >= MOST_STEERS => return Err(Refusal::TooManySteers),
            Command::Steer(ref text) if matches!(run.outcome, None | Some(Outcome::Waiting)) => {
                self.record(Event::Steered(text.clone()))
            }
            Command::Decide { gate, is_approved } if run.gates().any(|open| open == gate) => {
                if is_approved || run.step(gate).deed == Deed::Question {
                    self.record(Event::Resumed);
                    self.finish(gate, if is_approved { "" } else { Deed::NO }.to_owned());
                } else {
                    self.record(Event::Ended(Outcome::Stopped));
                }
            }
            Command::Retry if broke_off || run.outcome.is_none() && !obstacles.is_empty() => {
                self.record(Event::Reopened { at: Timestamp::now() });
            }
            Command::Skip if (broke_off || run.outcome.is_none()) && !obstacles.is_empty() => {
                self.record(Event::Resumed);
                obstacles.into_iter().for_each(|step| self.record(Event::Skipped { step }));
            }
            _ => return Err(Refusal::Unfit),
        }
        Ok(())
    }

    /// Whether a crash now would lose something. The start and added steps would simply be worked out again, which
    /// is why a plain chat turn costs no commit before its answer.
    pub(super) fn must_save(&self) -> bool {
        self.unsaved.iter().any(|event| !matches!(event, Event::Started(_) | Event::At(_) | Event::Added(_)))
    }

    /// The change that writes the unsaved events.
    pub fn save(&mut self) -> Rider {
        let (owner, name, events) = (self.owner, self.id.to_string(), std::mem::take(&mut self.unsaved));
        self.is_on_disk = true;
        Arc::new(move |tx| events.iter().try_for_each(|event| EVENTS.append(tx, owner, &name, event).map(drop)))
    }

    /// Has what `feed` adds stored in the commit that it is part of.
    pub(super) fn feeding(&self, feed: Feed) -> Feed {
        let (owner, name) = (self.owner, self.id.to_string());
        Arc::new(move |tx| {
            let fed = feed(tx)?;
            fed.events.iter().try_for_each(|event| EVENTS.append(tx, owner, &name, event).map(drop)).map(|()| fed)
        })
    }

    /// For what [`Self::feeding`] has stored.
    pub(super) fn take_in(&mut self, Fed { events, end }: Fed) {
        events.into_iter().for_each(|event| self.run.apply(event));
        end.into_iter().for_each(|outcome| self.record(Event::Ended(outcome)));
    }

    /// The change that erases the log, if any of it was written.
    pub fn erase(&self) -> Option<Rider> {
        let (owner, id) = (self.owner, self.id);
        self.is_on_disk.then(|| Arc::new(move |tx: &mut Tx| Self::remove(tx, owner, id)) as Rider)
    }

    pub fn remove(tx: &mut Tx, owner: OwnerId, id: RunId) -> store::Result<()> {
        EVENTS.remove(tx, owner, &id.to_string(), 0..=u64::MAX)
    }
}
