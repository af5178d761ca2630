//! The task behind one run. Nothing is shown and no step starts until what it rests on is on disk.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::{Audience, Engine, Event, Journal, Launch, MOST_STEERS, Outcome, Policy, Refusal, StepId};
use crate::models::Completion;
use crate::store::{self, Rider};

const MOST_STEPS_AT_ONCE: usize = 16;

/// An event from outside the run.
pub(super) struct Control {
    pub event: Event,
    pub rider: Rider,
    pub done: oneshot::Sender<Result<(), Refusal>>,
}

pub(super) struct Driver<'a> {
    engine: &'a Engine,
    journal: Journal,
    policy: Arc<dyn Policy>,
    audience: Box<dyn Audience>,
    controls: mpsc::Receiver<Control>,
    /// Recorded, and waiting for the commit.
    accepted: Option<Control>,
    calls: JoinSet<(StepId, Event)>,
    calling: HashSet<StepId>,
}

impl<'a> Driver<'a> {
    pub fn new(
        engine: &'a Engine,
        Launch { journal, policy, audience }: Launch,
        controls: mpsc::Receiver<Control>,
    ) -> Self {
        Self {
            engine,
            journal,
            policy,
            audience,
            controls,
            accepted: None,
            calls: JoinSet::new(),
            calling: HashSet::new(),
        }
    }

    pub async fn drive(mut self) -> store::Result<()> {
        loop {
            self.journal.advance(&*self.policy);
            if let Some(outcome) = self.journal.run().outcome.clone() {
                return self.end(&outcome).await;
            }
            if self.journal.must_save() {
                let save = self.journal.save();
                self.commit(vec![save]).await?;
            }
            self.audience.progressed(self.journal.run());
            self.start_ready_steps();
            tokio::select! {
                biased;
                Some(Ok(first)) = self.calls.join_next() => {
                    let others = std::iter::from_fn(|| self.calls.try_join_next()).flatten();
                    for (step, event) in [first].into_iter().chain(others) {
                        self.calling.remove(&step);
                        self.journal.record(event);
                    }
                }
                Some(control) = self.controls.recv() => self.accept(control),
            }
        }
    }

    fn start_ready_steps(&mut self) {
        let run = self.journal.run();
        for &step in run.ready() {
            if self.calling.len() >= MOST_STEPS_AT_ONCE {
                break;
            }
            if !self.calling.insert(step) {
                continue;
            }
            let (models, payer, live) =
                (Arc::clone(&self.engine.models), self.journal.owner, self.audience.live_text());
            let (request, heard) = (self.policy.request(run, step), run.steers.len());
            self.calls.spawn(async move {
                let event = match models.complete(payer, &request, &live).await {
                    Ok(Completion { reply, usage }) => Event::Finished { step, heard, reply, usage },
                    Err(failure) => Event::Failed { step, failure },
                };
                (step, event)
            });
        }
    }

    fn accept(&mut self, control: Control) {
        if matches!(control.event, Event::Steered(_)) && self.journal.run().steers.len() >= MOST_STEERS {
            let _ = control.done.send(Err(Refusal::TooManySteers));
        } else {
            self.journal.record(control.event.clone());
            self.accepted = Some(control);
        }
    }

    async fn end(mut self, outcome: &Outcome) -> store::Result<()> {
        self.engine.retire(self.journal.id);
        self.calls.shutdown().await;
        let log = if self.audience.keeps_log() { Some(self.journal.save()) } else { self.journal.erase() };
        let ending = self.audience.ended(self.journal.run(), outcome);
        self.commit(log.into_iter().chain([ending]).collect()).await
    }

    async fn commit(&mut self, mut changes: Vec<Rider>) -> store::Result<()> {
        let control = self.accepted.take();
        changes.extend(control.as_ref().map(|control| Arc::clone(&control.rider)));
        self.engine.store.write(move |tx| changes.iter().try_for_each(|change| change(tx))).await?;
        if let Some(control) = control {
            let _ = control.done.send(Ok(()));
        }
        Ok(())
    }
}
