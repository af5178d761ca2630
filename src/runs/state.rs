//! A run's state: the fold of its log. It does no I/O.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::rounds::Progress;
use super::{Brief, Event, Outcome, Round, Step, StepId};
use crate::agent::Agent;
use crate::models::{Failure, Reply, Usage, Wish};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    Finished { heard: usize, reply: Reply },
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    step: Step,
    status: Status,
    rounds: Vec<Round>,
    /// How many of `step.after` are open.
    blockers: usize,
    dependents: Vec<StepId>,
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
    finish_order: Vec<StepId>,
}

impl Run {
    pub(super) fn new(brief: Brief) -> Self {
        Self {
            since: brief.started_at,
            brief,
            steers: Vec::new(),
            usage: Usage::default(),
            raises: 0,
            outcome: None,
            stalls: 0,
            calls_made: 0,
            nodes: Vec::new(),
            ready: BTreeSet::new(),
            finish_order: Vec::new(),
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
            Status::Open | Status::Failed(_) => None,
        }
    }

    /// Finished steps, in the order that they finished.
    pub fn replies(&self) -> impl Iterator<Item = (StepId, &Reply)> {
        self.finish_order.iter().filter_map(|&id| Some((id, self.reply(id)?)))
    }

    pub fn failures(&self) -> impl Iterator<Item = (StepId, &Failure)> {
        self.steps()
            .filter_map(|id| if let Status::Failed(failure) = self.status(id) { Some((id, failure)) } else { None })
    }

    /// How many steers a step was given, or will be.
    pub fn heard_by(&self, id: StepId) -> usize {
        if let Status::Finished { heard, .. } = self.status(id) { *heard } else { self.steers.len() }
    }

    /// Open steps that wait for no other.
    pub fn ready(&self) -> &BTreeSet<StepId> {
        &self.ready
    }

    /// The steps of the latest round.
    pub fn current_round(&self) -> std::ops::Range<StepId> {
        let round = self.nodes.last().map(|last| last.step.round);
        self.nodes.iter().rposition(|node| Some(node.step.round) != round).map_or(0, |earlier| earlier + 1)
            ..self.nodes.len()
    }

    /// Steps depend only on earlier ones, so if any is open, the earliest is ready.
    pub fn is_busy(&self) -> bool {
        !self.ready.is_empty()
    }

    pub(super) fn apply(&mut self, event: Event) {
        match event {
            Event::Started(_) => {}
            Event::Added(step) => self.add(step),
            Event::Replied { step, reply, usage } => {
                let first_call = self.calls_made;
                (self.stalls, self.calls_made) = (0, first_call + reply.calls.len());
                self.usage += usage;
                self.nodes[step].rounds.push(Round {
                    first_call,
                    progress: vec![Progress::Waiting; reply.calls.len()],
                    reply,
                });
            }
            Event::ToolStarted { step, call } => self.advance(step, call, Progress::Started),
            Event::ToolEnded { step, call, output } => {
                self.usage += output.usage;
                self.advance(step, call, Progress::Ended(output));
            }
            Event::Finished { step, heard, reply, usage } => {
                self.usage += usage;
                self.settle(step, Status::Finished { heard, reply });
            }
            Event::Failed { step, failure } => self.settle(step, Status::Failed(failure)),
            Event::Spent(usage) => self.usage += usage,
            Event::Raised => self.raises += 1,
            Event::Steered(text) => self.steers.push(text),
            Event::Interrupted => self.stalls += 1,
            Event::Ended(outcome) => self.outcome = Some(outcome),
            Event::Reopened { at } => self.reopen(at),
        }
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
        if blockers == 0 {
            self.ready.insert(id);
        }
        self.nodes.push(Node { step, status: Status::Open, rounds: Vec::new(), blockers, dependents: Vec::new() });
    }

    /// A second result for a step changes nothing.
    fn settle(&mut self, id: StepId, status: Status) {
        if !self.ready.remove(&id) {
            return;
        }
        self.stalls = 0;
        if matches!(status, Status::Finished { .. }) {
            self.finish_order.push(id);
        }
        self.nodes[id].status = status;
        for dependent in self.nodes[id].dependents.clone() {
            self.nodes[dependent].blockers -= 1;
            if self.nodes[dependent].blockers == 0 {
                self.ready.insert(dependent);
            }
        }
    }

    /// Opens the failed steps again, except those that later work has already done without.
    fn reopen(&mut self, at: Timestamp) {
        (self.outcome, self.stalls, self.since) = (None, 0, at);
        for id in self.steps().rev() {
            let is_still_wanted = self.nodes[id].dependents.iter().all(|&later| *self.status(later) == Status::Open);
            if matches!(self.status(id), Status::Failed(_)) && is_still_wanted {
                self.nodes[id].status = Status::Open;
            }
        }
        for id in self.steps() {
            self.nodes[id].blockers =
                self.step(id).after.iter().filter(|&&id| *self.status(id) == Status::Open).count();
        }
        self.ready =
            self.steps().filter(|&id| *self.status(id) == Status::Open && self.nodes[id].blockers == 0).collect();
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
            moves in prop::collection::vec((0..8u8, any::<Index>(), prop::collection::vec(any::<Index>(), 0..4)), 0..80),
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
                        Event::Added(Step { after, ..Step::default() })
                    }
                    3..=5 => Event::Finished { step, heard: 0, reply: Reply::default(), usage: Usage::default() },
                    6 => Event::Failed { step, failure: Failure(Vec::new()) },
                    _ => Event::Reopened { at: Timestamp::UNIX_EPOCH },
                });
                let is_open = |id: &StepId| *run.status(*id) == Status::Open;
                let expected = run.steps().filter(|id| is_open(id) && !run.step(*id).after.iter().any(is_open));
                prop_assert_eq!(run.ready(), &expected.collect());
                prop_assert_eq!(run.is_busy(), run.steps().any(|id| is_open(&id)));
                prop_assert_eq!(&run.replies().map(|(id, _)| id).collect::<Vec<_>>(), &finished);
                prop_assert!(finished.iter().all(|&id| !run.step(id).after.iter().any(is_open)));
            }
        }
    }
}
