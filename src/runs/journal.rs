//! A run together with its log: the events on disk, and those still to be written.

use std::sync::Arc;

use super::{Brief, Event, Next, Outcome, Policy, Run, RunId};
use crate::store::{self, Log, OwnerId, Reader, Rider};

const EVENTS: Log<Event> = Log::new("run events");
const CRASHES_BEFORE_PARKING: u32 = 3;

pub struct Journal {
    pub owner: OwnerId,
    pub id: RunId,
    run: Run,
    unsaved: Vec<Event>,
    is_on_disk: bool,
}

impl Journal {
    pub fn begin(owner: OwnerId, id: RunId, brief: Brief) -> Self {
        let unsaved = vec![Event::Started(Box::new(brief.clone()))];
        Self { owner, id, run: Run::new(brief), unsaved, is_on_disk: false }
    }

    pub fn load(reader: &impl Reader, owner: OwnerId, id: RunId) -> store::Result<Option<Self>> {
        let mut events = EVENTS.since(reader, owner, &id.to_string(), 0)?.into_iter().map(|(_, event)| event);
        let Some(Event::Started(brief)) = events.next() else { return Ok(None) };
        let mut run = Run::new(*brief);
        events.for_each(|event| run.apply(event));
        Ok(Some(Self { owner, id, run, unsaved: Vec::new(), is_on_disk: true }))
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn record(&mut self, event: Event) {
        self.run.apply(event.clone());
        self.unsaved.push(event);
    }

    /// Records whatever follows from the log so far.
    pub fn advance(&mut self, policy: &dyn Policy) {
        if self.run.outcome.is_some() {
            return;
        }
        if self.run.stalls >= CRASHES_BEFORE_PARKING {
            return self.record(Event::Ended(Outcome::Parked));
        }
        match policy.next(&self.run) {
            Some(Next::Steps(steps)) => steps.into_iter().for_each(|step| self.record(Event::Added(step))),
            Some(Next::End(outcome)) => self.record(Event::Ended(outcome)),
            None => {}
        }
    }

    /// Whether a crash now would lose something. The start and added steps would simply be worked out again, which
    /// is why a plain chat turn costs no commit before its answer.
    pub(super) fn must_save(&self) -> bool {
        self.unsaved.iter().any(|event| !matches!(event, Event::Started(_) | Event::Added(_)))
    }

    /// The change that writes the unsaved events.
    pub fn save(&mut self) -> Rider {
        let (owner, name, events) = (self.owner, self.id.to_string(), std::mem::take(&mut self.unsaved));
        self.is_on_disk = true;
        Arc::new(move |tx| events.iter().try_for_each(|event| EVENTS.append(tx, owner, &name, event).map(drop)))
    }

    /// The change that erases the log, if any of it was written.
    pub fn erase(&self) -> Option<Rider> {
        let (owner, name) = (self.owner, self.id.to_string());
        self.is_on_disk.then(|| Arc::new(move |tx: &mut _| EVENTS.remove(tx, owner, &name, 0..=u64::MAX)) as Rider)
    }
}
