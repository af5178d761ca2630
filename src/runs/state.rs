//! A run's state: the fold of its log. It does no I/O.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::rounds::Progress;
use super::{Brief, Deed, Event, Outcome, Round, Step, StepId};
use crate::agent::Agent;
use crate::models::{Failure, Reply, Usage, Wish};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    Finished { heard: usize, reply: Reply },
    Failed(Failure),
    Skipped(Failure),
}

/// A moment that a policy or a timeline cares about.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Added(StepId),
    Posed(StepId),
    Finished(StepId),
    /// Also of an attempt that is followed by another.
    Failed(StepId, Failure),
    Skipped(StepId),
    /// A place among the steers.
    Steered(usize),
    Ended(Outcome),
    Resumed,
}

/// Why a step is being started once more, when it may already have had effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    Restart,
    /// A person has asked for it.
    Retry,
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    step: Step,
    status: Status,
    rounds: Vec<Round>,
    /// How many of `step.after` are open.
    blockers: usize,
    dependents: Vec<StepId>,
    failed_attempts: u32,
    is_posed: bool,
    cut: Option<Cut>,
    usage: Usage,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub brief: Brief,
    pub steers: Vec<String>,
    pub usage: Usage,
    pub(super) raises: u64,
    pub outcome: Option<Outcome>,
    /// When it started, or was last reopened.
    pub since: Timestamp,
    /// Crashes since the last step ended.
    pub(super) stalls: u32,
    pub calls_made: usize,
    nodes: Vec<Node>,
    ready: BTreeSet<StepId>,
    gates: BTreeSet<StepId>,
    failed: BTreeSet<StepId>,
    marks: Vec<(Timestamp, Mark)>,
    now: Timestamp,
    /// By an attempt whose failure is the next event.
    just_spent: Usage,
}

impl Run {
    pub(super) fn new(brief: Brief) -> Self {
        Self {
            since: brief.started_at,
            now: brief.started_at,
            brief,
            steers: Vec::new(),
            usage: Usage::default(),
            raises: 0,
            outcome: None,
            stalls: 0,
            calls_made: 0,
            nodes: Vec::new(),
            ready: BTreeSet::new(),
            gates: BTreeSet::new(),
            failed: BTreeSet::new(),
            marks: Vec::new(),
            just_spent: Usage::default(),
        }
    }

    /// The ids of all steps. Its end is the id that the next one will get.
    pub fn steps(&self) -> std::ops::Range<StepId> {
        0..self.nodes.len()
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.nodes[id].step
    }

    pub fn status(&self, id: StepId) -> &Status {
        &self.nodes[id].status
    }

    pub fn rounds(&self, id: StepId) -> &[Round] {
        &self.nodes[id].rounds
    }

    pub fn agent(&self, id: StepId) -> &Agent {
        &self.brief.cast[self.step(id).agent]
    }

    /// The run's wish, as the step's agent makes it.
    pub fn wish_of(&self, id: StepId) -> Wish {
        let agent = self.brief.cast.get(self.step(id).agent).map(|agent| agent.id.clone());
        Wish { agent: agent.or_else(|| self.brief.wish.agent.clone()), ..self.brief.wish.clone() }
    }

    pub fn reply(&self, id: StepId) -> Option<&Reply> {
        match self.status(id) {
            Status::Finished { reply, .. } => Some(reply),
            Status::Open | Status::Failed(_) | Status::Skipped(_) => None,
        }
    }

    /// It only grows.
    pub fn marks(&self) -> &[(Timestamp, Mark)] {
        &self.marks
    }

    /// Finished steps, in the order that they finished.
    pub fn replies(&self) -> impl Iterator<Item = (StepId, &Reply)> {
        self.marks
            .iter()
            .filter_map(|(_, mark)| if let Mark::Finished(id) = *mark { Some((id, self.reply(id)?)) } else { None })
    }

    /// Of skipped steps too.
    pub fn failures(&self) -> impl Iterator<Item = (StepId, &Failure)> {
        self.steps().filter_map(|id| match self.status(id) {
            Status::Failed(failure) | Status::Skipped(failure) => Some((id, failure)),
            Status::Open | Status::Finished { .. } => None,
        })
    }

    /// Steps that have failed, and that no later step has done without.
    pub fn obstacles(&self) -> impl Iterator<Item = StepId> {
        self.failed.iter().copied().filter(|&id| self.nodes[id].dependents.is_empty())
    }

    /// The gates that wait for an answer.
    pub fn gates(&self) -> impl Iterator<Item = StepId> {
        let is_going = matches!(self.outcome, None | Some(Outcome::Waiting | Outcome::Failed(_) | Outcome::Paused(_)));
        self.gates.iter().copied().filter(move |_| is_going)
    }

    pub fn usage_of(&self, id: StepId) -> Usage {
        self.nodes[id].usage
    }

    pub fn cut(&self, id: StepId) -> Option<Cut> {
        self.nodes[id].cut
    }

    pub(super) fn is_posed(&self, id: StepId) -> bool {
        self.nodes[id].is_posed
    }

    pub fn failed_attempts(&self, id: StepId) -> u32 {
        self.nodes[id].failed_attempts
    }

    /// How many steers a step was given, or will be.
    pub fn heard_by(&self, id: StepId) -> usize {
        if let Status::Finished { heard, .. } = self.status(id) { *heard } else { self.steers.len() }
    }

    /// Open steps that wait for no other, and for nobody.
    pub fn ready(&self) -> &BTreeSet<StepId> {
        &self.ready
    }

    /// The steps of the latest round, or the last `most` of them.
    pub fn current_round(&self, most: usize) -> std::ops::Range<StepId> {
        let round = self.nodes.last().map(|last| last.step.round);
        let count = self.nodes.iter().rev().take(most).take_while(|node| Some(node.step.round) == round).count();
        self.nodes.len() - count..self.nodes.len()
    }

    pub(super) fn apply(&mut self, event: Event) {
        match event {
            Event::Started(_) => {}
            Event::At(now) => self.now = now,
            Event::Added(step) => self.add(step),
            Event::Posed { step } => {
                self.nodes[step].is_posed = true;
                self.mark(Mark::Posed(step));
            }
            Event::Replied { step, reply, usage } => {
                let first_call = self.calls_made;
                (self.stalls, self.calls_made) = (0, first_call + reply.calls.len());
                self.spend(step, usage);
                self.nodes[step].rounds.push(Round {
                    first_call,
                    progress: vec![Progress::Waiting; reply.calls.len()],
                    reply,
                });
            }
            Event::ToolStarted { step, call } => self.advance(step, call, Progress::Started),
            Event::ToolEnded { step, call, output } => {
                self.spend(step, output.usage);
                self.advance(step, call, Progress::Ended(output));
            }
            Event::Finished { step, heard, reply, usage } => {
                self.spend(step, usage);
                self.settle(step, Status::Finished { heard, reply }, Mark::Finished(step));
            }
            Event::Failed { step, failure } => self.fail(step, failure),
            Event::Skipped { step } => {
                if let Status::Failed(failure) = self.status(step) {
                    self.nodes[step].status = Status::Skipped(failure.clone());
                    self.failed.remove(&step);
                    self.mark(Mark::Skipped(step));
                }
            }
            Event::Spent(usage) => {
                self.usage += usage;
                self.just_spent = usage;
            }
            Event::Raised => self.raises += 1,
            Event::Steered(text) => {
                self.mark(Mark::Steered(self.steers.len()));
                self.steers.push(text);
            }
            Event::Interrupted => {
                self.stalls += 1;
                self.cut_ready(Cut::Restart);
            }
            Event::Restarted => self.cut_ready(Cut::Restart),
            Event::Ended(outcome) => {
                self.mark(Mark::Ended(outcome.clone()));
                self.outcome = Some(outcome);
            }
            Event::Reopened { at } => {
                self.resume(at);
                self.reopen_failed();
                self.cut_ready(Cut::Retry);
            }
            Event::Resumed => self.resume(self.now),
        }
    }

    fn spend(&mut self, step: StepId, usage: Usage) {
        self.usage += usage;
        self.nodes.get_mut(step).into_iter().for_each(|node| node.usage += usage);
    }

    fn cut_ready(&mut self, cut: Cut) {
        self.ready.iter().for_each(|&id| self.nodes[id].cut = Some(cut));
    }

    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.now, mark));
    }

    fn advance(&mut self, step: StepId, call: usize, progress: Progress) {
        if let Some(known) = self.nodes[step].rounds.last_mut().and_then(|round| round.progress.get_mut(call)) {
            *known = progress;
        }
    }

    fn add(&mut self, step: Step) {
        let id = self.nodes.len();
        let mut blockers = 0;
        for &earlier in &step.after {
            self.nodes[earlier].dependents.push(id);
            blockers += usize::from(self.nodes[earlier].status == Status::Open);
        }
        let (status, rounds, dependents) = (Status::Open, Vec::new(), Vec::new());
        self.nodes.push(Node {
            step,
            status,
            rounds,
            blockers,
            dependents,
            failed_attempts: 0,
            is_posed: false,
            cut: None,
            usage: Usage::default(),
        });
        self.mark(Mark::Added(id));
        self.release(id);
    }

    fn release(&mut self, id: StepId) {
        let Node { step, status, blockers, .. } = &self.nodes[id];
        if *status == Status::Open && *blockers == 0 {
            if matches!(step.deed, Deed::Gate | Deed::Question) { &mut self.gates } else { &mut self.ready }.insert(id);
        }
    }

    fn fail(&mut self, id: StepId, failure: Failure) {
        let (node, mark) = (&mut self.nodes[id], Mark::Failed(id, failure.clone()));
        node.usage += std::mem::take(&mut self.just_spent);
        node.failed_attempts += 1;
        if node.failed_attempts <= node.step.retries {
            self.mark(mark);
        } else {
            self.settle(id, Status::Failed(failure), mark);
        }
    }

    /// A second result for a step changes nothing.
    fn settle(&mut self, id: StepId, status: Status, mark: Mark) {
        if !self.ready.remove(&id) && !self.gates.remove(&id) {
            return;
        }
        self.stalls = 0;
        self.mark(mark);
        self.failed.extend(matches!(status, Status::Failed(_)).then_some(id));
        self.nodes[id].status = status;
        for dependent in self.nodes[id].dependents.clone() {
            self.nodes[dependent].blockers -= 1;
            self.release(dependent);
        }
    }

    fn resume(&mut self, at: Timestamp) {
        let Some(outcome) = self.outcome.take() else { return };
        (self.stalls, self.since) = (0, at);
        self.mark(Mark::Resumed);
        // A no has stopped it, or at least the question's buttons have been dead meanwhile.
        if matches!(outcome, Outcome::Stopped | Outcome::Parked) {
            self.gates.iter().for_each(|&gate| self.nodes[gate].is_posed = false);
        }
    }

    /// Opens the failed steps again, except those that later work has already done without.
    fn reopen_failed(&mut self) {
        for id in self.failed.clone().into_iter().rev() {
            if self.nodes[id].dependents.iter().all(|&later| *self.status(later) == Status::Open) {
                (self.nodes[id].status, self.nodes[id].failed_attempts) = (Status::Open, 0);
                self.failed.remove(&id);
                for dependent in self.nodes[id].dependents.clone() {
                    self.nodes[dependent].blockers += 1;
                    self.ready.remove(&dependent);
                    self.gates.remove(&dependent);
                }
                self.release(id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn empty_run() -> Run {
        let brief = r#"{"kind": "", "title": "", "goal": "", "rules": [], "cast": [], "wish": {}, "actor": 1, "conversation": "",
            "language": "en", "started_at": "2027-01-01T00:00:00Z"}"#;
        Run::new(serde_json::from_str(brief).unwrap())
    }

    proptest! {
            #![proptest_config(crate::seeded())]

            #[test]
            fn ready_means_open_with_no_open_dependency_and_nothing_finishes_twice(
                moves in prop::collection::vec((0..10u8, any::<Index>(), prop::collection::vec(any::<Index>(), 0..4)), 0..80),
            ) {
                let mut run = empty_run();
                let mut finished = Vec::new();
                for (kind, pick, after) in moves {
                    let count = run.steps().end;
                    let step = pick.index(count.max(1));
                    if matches!(kind, 3..=5) && run.ready().contains(&step) {
                        finished.push(step);
                    }
                    run.apply(match kind {
                        0..=2 => {
                            let after = after.iter().filter(|_| count > 0).map(|each| each.index(count)).collect();
                            Event::Added(Step { after, retries: u32::from(kind == 0), ..Step::default() })
                        }
                        3..=5 => Event::Finished { step, heard: 0, reply: Reply::default(), usage: Usage::default() },
                        6 | 7 if count > 0 => Event::Failed { step, failure: Failure(Vec::new()) },
    8 if count > 0 => Event::Skipped { step },
                        _ => Event::Reopened { at: Timestamp::UNIX_EPOCH },
                    });
                    let is_open = |id: &StepId| *run.status(*id) == Status::Open;
                    let expected = run.steps().filter(|id| is_open(id) && !run.step(*id).after.iter().any(is_open));
                    prop_assert_eq!(run.ready(), &expected.collect());
                    prop_assert_eq!(&run.replies().map(|(id, _)| id).collect::<Vec<_>>(), &finished);
                    prop_assert!(finished.iter().all(|&id| !run.step(id).after.iter().any(is_open)));
                }
            }
        }
}
