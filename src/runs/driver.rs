//! The task behind one run. Nothing is shown and no step starts until what it rests on is on disk.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::{Audience, Engine, Event, Journal, Launch, MOST_STEERS, Outcome, Policy, Refusal, StepId};
use crate::models::spend::{Cap, Tab};
use crate::models::{Answer, Job, Order, Reply, Setback, Usage};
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
    calls: JoinSet<Called>,
    calling: HashSet<StepId>,
    tab: Arc<Tab>,
    /// No more steps start, and the run pauses once those that are paid for have ended.
    reached: Option<Cap>,
}

struct Called {
    step: StepId,
    heard: usize,
    result: Result<Answer, Setback>,
    usage: Usage,
}

impl<'a> Driver<'a> {
    pub fn new(
        engine: &'a Engine,
        Launch { journal, policy, audience }: Launch,
        controls: mpsc::Receiver<Control>,
    ) -> Self {
        let run = journal.run();
        let listed =
            (!run.brief.title.is_empty()).then(|| (journal.id, format!("/{} {}", run.brief.kind, run.brief.title)));
        Self {
            tab: Arc::new(Tab::new(listed, run.usage, run.raises)),
            reached: None,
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
            if let Some(cap) = self.reached.filter(|_| self.calling.is_empty() && self.journal.run().outcome.is_none())
            {
                self.journal.record(Event::Ended(Outcome::Paused(cap)));
            }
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
                    self.record(first);
                    while let Some(Ok(other)) = self.calls.try_join_next() {
                        self.record(other);
                    }
                }
                Some(control) = self.controls.recv() => self.accept(control),
            }
        }
    }

    fn start_ready_steps(&mut self) {
        let run = self.journal.run();
        for &step in run.ready() {
            if self.calling.len() >= MOST_STEPS_AT_ONCE || self.reached.is_some() {
                break;
            }
            if !self.calling.insert(step) {
                continue;
            }
            let (models, listener) = (Arc::clone(&self.engine.models), self.audience.listener());
            let (request, wish, heard) =
                (self.policy.request(run, step), self.policy.wish(run, step), run.steers.len());
            let agent = wish.agent.clone().unwrap_or_else(|| run.brief.kind.clone());
            let order = Order {
                payer: self.journal.owner,
                agent,
                tab: Arc::clone(&self.tab),
                is_watched: self.audience.is_in_chat(),
            };
            self.calls.spawn(async move {
                let (result, usage) = models.complete(&order, Job::Ask(&request), &wish, &*listener).await;
                Called { step, heard, result, usage }
            });
        }
    }

    fn record(&mut self, Called { step, heard, result, usage }: Called) {
        self.calling.remove(&step);
        if result.is_err() && usage.calls > 0 {
            self.journal.record(Event::Spent(usage));
        }
        match result {
            Ok(answer) => {
                let reply = if let Answer::Read(reply) = answer { reply } else { Reply::default() };
                self.journal.record(Event::Finished { step, heard, reply, usage });
            }
            Err(Setback::Failure(failure)) => self.journal.record(Event::Failed { step, failure }),
            Err(Setback::Cap(cap)) => self.reached = Some(cap),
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
        let log = if self.audience.keeps_log(outcome) { Some(self.journal.save()) } else { self.journal.erase() };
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
