//! The task behind one run. Nothing is shown and no step or tool starts until what it rests on is on disk.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::rounds::Progress;
use super::{
    Audience, Command, Engine, Event, Fed, Feed, Journal, Launch, Outcome, Output, Policy, Refusal, Seat, StepId,
    Toolbox, must_conclude,
};
use crate::models::spend::{Cap, Tab};
use crate::models::{Answer, Failure, Job, Listener, LiveText, NO_RESULT, Order, Reply, Setback, ToolNews, Usage};
use crate::store::{self, Rider};

const MOST_TASKS_AT_ONCE: usize = 128;
const MOST_CALLS_OF_A_STEP: usize = 16;
/// Times the attempts that have failed.
const WAIT_TO_RETRY: Duration = Duration::from_millis(500);

pub(super) struct Control {
    pub command: Command,
    pub rider: Rider,
    pub done: oneshot::Sender<Result<(), Refusal>>,
}

/// A step, and one of its tool calls unless it is the step's model.
type Task = (StepId, Option<usize>);

enum Done {
    Seated(store::Result<Arc<dyn Seat>>),
    Asked { heard: usize, result: Result<Answer, Setback>, usage: Usage },
    Prepared(BoxFuture<'static, Output>),
    Worked(Output),
}

pub(super) struct Driver<'a> {
    engine: &'a Arc<Engine>,
    journal: Journal,
    policy: Arc<dyn Policy>,
    audience: Box<dyn Audience>,
    controls: mpsc::Receiver<Box<Control>>,
    /// Recorded, and waiting for the commit.
    accepted: Option<Control>,
    /// They go with the next commit.
    riders: Vec<Rider>,
    seats: HashMap<StepId, Arc<dyn Seat>>,
    tasks: JoinSet<(Task, Done)>,
    busy: HashSet<Task>,
    /// Those of them that have not begun their work, and may be waiting for a person.
    preparing: HashSet<Task>,
    /// Makes a stop wait for the others.
    in_flight: Option<TaskTrackerToken>,
    /// Tools whose start is recorded, and waits for the commit.
    prepared: Vec<(Task, BoxFuture<'static, Output>)>,
    tab: Arc<Tab>,
    /// Nothing more starts, and the run pauses once what is paid for has ended.
    reached: Option<Cap>,
}

impl<'a> Driver<'a> {
    pub fn new(
        engine: &'a Arc<Engine>,
        Launch { journal, policy, audience }: Launch,
        controls: mpsc::Receiver<Box<Control>>,
    ) -> Self {
        let run = journal.run();
        let listed =
            (!run.brief.title.is_empty()).then(|| (journal.id, format!("/{} {}", run.brief.kind, run.brief.title)));
        Self {
            tab: Arc::new(Tab::new(listed, run.usage, run.raises)),
            engine,
            journal,
            policy,
            audience,
            controls,
            accepted: None,
            riders: Vec::new(),
            seats: HashMap::new(),
            tasks: JoinSet::new(),
            busy: HashSet::new(),
            preparing: HashSet::new(),
            in_flight: None,
            prepared: Vec::new(),
            reached: None,
        }
    }

    pub async fn drive(mut self) -> store::Result<()> {
        self.close_calls_that_were_cut_off();
        let (mut changes, mut outlook) = (self.policy.changes(), self.policy.outlook());
        let mut is_stale = changes.is_some();
        loop {
            self.journal.advance(&*self.policy);
            self.pose_gates();
            if self.reached.is_some() {
                // Another step may be waiting for the same seat.
                self.seats.retain(|seated, _| self.busy.iter().any(|(step, _)| step == seated));
            }
            if let Some(cap) = self.reached.filter(|_| self.busy.is_empty() && self.journal.run().outcome.is_none()) {
                self.journal.record(Event::Ended(Outcome::Paused(cap)));
            }
            if let Some(outcome) = self.journal.run().outcome.clone() {
                return self.end(&outcome).await;
            }
            if std::mem::take(&mut is_stale) || self.journal.must_save() {
                let feed = self.policy.feed(self.journal.run()).map(|feed| self.journal.feeding(feed));
                let save = self.journal.save();
                let fed = self.commit(vec![save], feed).await?;
                self.journal.take_in(fed);
                if changes.is_some() && self.has_more_to_record() {
                    continue;
                }
            }
            self.audience.progressed(self.journal.run());
            self.start_what_is_ready();
            tokio::select! {
                biased;
                Some(Ok((task, done))) = self.tasks.join_next() => {
                    self.record(task, done)?;
                    while let Some(Ok((task, done))) = self.tasks.try_join_next() {
                        self.record(task, done)?;
                    }
                }
                Some(control) = self.controls.recv() => self.accept(*control),
                Some(Ok(())) = OptionFuture::from(changes.as_mut().map(watch::Receiver::changed)) => is_stale = self.policy.is_behind(),
                Some(Ok(())) = OptionFuture::from(outlook.as_mut().map(watch::Receiver::changed)) => {}
            }
        }
    }

    /// After a feed. A run that has nothing left but questions ends for now.
    fn has_more_to_record(&mut self) -> bool {
        let run = self.journal.run();
        if run.outcome.is_some() || run.gates().any(|gate| !run.is_posed(gate)) {
            return true;
        }
        let only_waits = run.ready().is_empty() && run.gates().next().is_some();
        if only_waits {
            self.journal.record(Event::Ended(Outcome::Waiting));
        }
        only_waits
    }

    /// They may have taken effect, so they are never run again.
    fn close_calls_that_were_cut_off(&mut self) {
        for step in self.journal.run().ready().clone() {
            let progress =
                self.journal.run().rounds(step).last().map(|round| round.progress.clone()).unwrap_or_default();
            for (call, _) in progress.iter().enumerate().filter(|(_, progress)| **progress == Progress::Started) {
                self.journal.record(Event::ToolEnded { step, call, output: NO_RESULT.trim_end().to_owned().into() });
            }
        }
    }

    fn pose_gates(&mut self) {
        let run = self.journal.run();
        for step in run.gates().filter(|&gate| !run.is_posed(gate)).collect::<Vec<_>>() {
            self.riders.extend(self.audience.pose(self.journal.run(), step));
            self.journal.record(Event::Posed { step });
        }
    }

    fn toolbox(&self, step: StepId) -> Option<Arc<dyn Toolbox>> {
        self.seats.get(&step).map(|seat| seat.toolbox()).or_else(|| self.policy.toolbox(self.journal.run(), step))
    }

    fn start_what_is_ready(&mut self) {
        let (in_flight, is_stopping) = (self.engine.in_flight.token(), self.engine.in_flight.is_closed());
        for (task, work) in self.prepared.drain(..) {
            self.tasks.spawn(async move { (task, Done::Worked(work.await)) });
        }
        let steps = self.journal.run().ready().iter().filter(|_| self.reached.is_none() && !is_stopping);
        let tasks = steps.flat_map(|&step| self.tasks_of(step)).filter(|task| !self.busy.contains(task));
        for task in tasks.take(MOST_TASKS_AT_ONCE.saturating_sub(self.busy.len())).collect::<Vec<_>>() {
            self.busy.insert(task);
            match task {
                (step, None) => self.ask(step),
                (step, Some(call)) => self.prepare(step, call),
            }
        }
        self.in_flight = (self.busy.len() > self.preparing.len()).then_some(in_flight);
    }

    /// The step's model, or else those of its latest calls that wait for no other.
    fn tasks_of(&self, step: StepId) -> Vec<Task> {
        let run = self.journal.run();
        let Some((round, toolbox)) = run.rounds(step).last().filter(|round| !round.is_over()).zip(self.toolbox(step))
        else {
            return vec![(step, None)];
        };
        let mut open = (0..round.progress.len()).filter(|&call| !matches!(round.progress[call], Progress::Ended(_)));
        let goes_alone = |call: &usize| toolbox.goes_alone(&round.reply.calls[*call]);
        let first = open.next();
        let others = open.take_while(|call| !goes_alone(call) && !first.as_ref().is_some_and(goes_alone));
        first.into_iter().chain(others).take(MOST_CALLS_OF_A_STEP).map(|call| (step, Some(call))).collect()
    }

    fn order(&self, step: StepId) -> Order {
        let run = self.journal.run();
        let agent = run.wish_of(step).agent.unwrap_or_else(|| run.brief.kind.clone());
        Order { payer: self.journal.owner, agent, tab: Arc::clone(&self.tab), is_watched: self.audience.is_in_chat() }
    }

    fn listener(&self, step: StepId) -> Arc<dyn Listener> {
        if let Some(own) = self.policy.listener(self.journal.run(), step) {
            own
        } else if self.policy.is_heard(self.journal.run(), step) {
            self.audience.listener()
        } else {
            Arc::new(LiveText::default())
        }
    }

    fn ask(&mut self, step: StepId) {
        let (run, seat) = (self.journal.run(), self.seats.get(&step));
        if let Some(work) = self.policy.work(run, step) {
            let heard = run.steers.len();
            self.tasks.spawn(async move {
                let (result, usage) = work.await;
                ((step, None), Done::Asked { heard, result: result.map(Answer::Read).map_err(Setback::Failure), usage })
            });
            return;
        }
        if seat.is_none()
            && let Some(seating) = self.policy.seat(run, step)
        {
            self.tasks.spawn(async move { ((step, None), Done::Seated(seating.await)) });
            return;
        }
        let (models, order, listener) = (self.engine.models.get(), self.order(step), self.listener(step));
        let (mut request, wish, heard) =
            (self.policy.request(run, step), self.policy.wish(run, step), run.steers.len());
        if let Some(seat) = seat {
            request = seat.request(request.messages, run.rounds(step));
        }
        let (wait, patience) = (WAIT_TO_RETRY * run.failed_attempts(step), self.policy.patience(run, step));
        self.tasks.spawn(async move {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            let asking = models.complete(&order, Job::Ask(&request), &wish, &*listener);
            let (result, usage) = match patience {
                None => asking.await,
                Some(patience) => (tokio::time::timeout(patience, Box::pin(asking)).await)
                    .unwrap_or_else(|_| (Err(Setback::Failure(Failure::late(patience))), Usage::default())),
            };
            ((step, None), Done::Asked { heard, result, usage })
        });
    }

    fn prepare(&mut self, step: StepId, call: usize) {
        self.preparing.insert((step, Some(call)));
        let (run, order) = (self.journal.run(), self.order(step));
        let Some((round, toolbox)) = run.rounds(step).last().zip(self.toolbox(step)) else { return };
        let id = (self.journal.id, round.first_call + call);
        let preparing = toolbox.prepare(round.reply.calls[call].clone(), id, order);
        self.tasks
            .spawn(async move { ((step, Some(call)), preparing.await.map_or_else(Done::Worked, Done::Prepared)) });
    }

    fn record(&mut self, task @ (step, call): Task, done: Done) -> store::Result<()> {
        let call = call.unwrap_or_default();
        self.preparing.remove(&task);
        match done {
            Done::Seated(seat) => drop(self.seats.insert(step, seat?)),
            Done::Prepared(work) => {
                self.journal.record(Event::ToolStarted { step, call });
                self.prepared.push((task, work));
                self.in_flight = Some(self.engine.in_flight.token());
                return Ok(());
            }
            Done::Worked(output) => self.record_output(step, call, output),
            Done::Asked { heard, result: Ok(answer), usage } => {
                self.record_reply(
                    step,
                    heard,
                    if let Answer::Read(reply) = answer { reply } else { Reply::default() },
                    usage,
                );
            }
            Done::Asked { result: Err(setback), usage, .. } => {
                if usage.calls > 0 {
                    self.journal.record(Event::Spent(usage));
                }
                match setback {
                    Setback::Failure(failure) => {
                        self.seats.remove(&step);
                        self.journal.record(Event::Failed { step, failure });
                    }
                    Setback::Cap(cap) => self.reached = Some(cap),
                }
            }
        }
        self.busy.remove(&task);
        Ok(())
    }

    fn record_reply(&mut self, step: StepId, heard: usize, mut reply: Reply, usage: Usage) {
        let run = self.journal.run();
        if let Some(toolbox) = self.toolbox(step).filter(|_| !reply.calls.is_empty()) {
            if reply.calls.iter().all(|call| toolbox.has(call)) && !must_conclude(run.rounds(step)) {
                self.listener(step).tools(ToolNews::Asked(&reply.calls));
                return self.journal.record(Event::Replied { step, reply, usage });
            }
            reply.calls.retain(|call| !toolbox.has(call));
        }
        self.journal.record(Event::Finished { step, heard, reply, usage });
        if let Some(seat) = self.seats.remove(&step) {
            let run = self.journal.run();
            self.riders.push(seat.leave(run, step, self.policy.request(run, step).messages));
        }
    }

    fn record_output(&mut self, step: StepId, call: usize, output: Output) {
        let (listener, result) = (self.listener(step), output.text.clone());
        self.journal.record(Event::ToolEnded { step, call, output });
        if let Some(round) = self.journal.run().rounds(step).last() {
            listener.tools(ToolNews::Ended { name: &round.reply.calls[call].name, result: &result });
            if round.is_over() {
                listener.tools(ToolNews::AllEnded);
            }
        }
    }

    fn accept(&mut self, control: Control) {
        match self.journal.obey(&control.command) {
            Ok(()) => self.accepted = Some(control),
            Err(refusal) => drop(control.done.send(Err(refusal))),
        }
    }

    async fn end(mut self, outcome: &Outcome) -> store::Result<()> {
        self.tasks.shutdown().await;
        let (engine, id) = (Arc::clone(self.engine), self.journal.id);
        // First, so that nobody who hears of the end finds the run still going.
        let retire: Rider = Arc::new(move |tx| {
            let engine = Arc::clone(&engine);
            tx.after_commit(move || engine.retire(id));
            Ok(())
        });
        let keeps_log = self.audience.keeps_log(self.journal.run(), outcome);
        let log = if keeps_log { Some(self.journal.save()) } else { self.journal.erase() };
        self.riders.push(self.audience.ended(self.journal.run(), outcome));
        self.commit([retire].into_iter().chain(log).collect(), None).await.map(drop)
    }

    async fn commit(&mut self, mut changes: Vec<Rider>, feed: Option<Feed>) -> store::Result<Fed> {
        let control = self.accepted.take();
        changes.extend(self.riders.drain(..).chain(control.as_ref().map(|control| Arc::clone(&control.rider))));
        let write = self.engine.store.write(move |tx| {
            changes.iter().try_for_each(|change| change(tx))?;
            feed.as_ref().map_or_else(|| Ok(Fed::default()), |feed| feed(tx))
        });
        let fed = write.await?;
        self.engine.announce(self.journal.id);
        if let Some(control) = control {
            let _ = control.done.send(Ok(()));
        }
        Ok(fed)
    }
}
