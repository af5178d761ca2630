//! The course that a run of a plan has taken: a fold of its log, from which the next steps follow. It does no I/O.
//!
//! Steps are planned in the order that the log gives rise to them, so the nth that is planned is the run's nth.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::forum::{self, Forum};
use super::graph::{Graph, Walk};
use super::plan::{Act, Agenda, MOST_FIXED_BYTES, MOST_STEPS_RUN, NodeId, Part, Shape};
use super::post::{self, Draft};
use crate::runs::{Deed, Mark, Next, Outcome, Run, Status, Step, StepId};
use crate::text::say;

/// A loop is left once this many steps have run one after another.
pub const MOST_WAVES: usize = 200;
/// In one pass, or as many as the plan has nodes and this many more if that is larger.
const MOST_VISITS: usize = 500;

/// A place in [`Course::visits`].
pub type VisitId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Node(NodeId),
    /// The whole pool, on a follow-up question.
    FollowUp,
    Verdict,
}

/// One run of an item.
pub struct Visit {
    pub item: Item,
    pub round: u32,
    pub steps: Range<StepId>,
    pub after: Vec<VisitId>,
    /// The posts that it works on, by id.
    pub inputs: Vec<usize>,
    /// How many posts there were when it started, and how many of them were no longer shown.
    pub seen: usize,
    pub hidden: usize,
    /// How many follow-up questions had been taken up.
    pub chapter: usize,
    open: usize,
    wave: usize,
    is_followed: bool,
}

/// One step of the run.
pub struct Turn {
    pub visit: VisitId,
    /// A place in the cast.
    pub agent: usize,
    /// The same expert's latest turn before it.
    pub previous: Option<StepId>,
    pub post: Option<usize>,
}

pub struct Course {
    pub agenda: Arc<Agenda>,
    pub forum: Forum,
    pub visits: Vec<Visit>,
    pub turns: Vec<Turn>,
    /// Of each item, in order.
    pub visits_of: HashMap<Item, Vec<VisitId>>,
    pub pass: u32,
    /// For each follow-up question that has been taken up, how many posts came before it.
    pub chapters: Vec<usize>,
    /// The visits of the latest pass that nothing followed.
    pub ends: Vec<VisitId>,
    pub was_loop_left: bool,
    pub stranded: Vec<NodeId>,
    graph: Graph,
    walk: Walk<VisitId>,
    first_of_pass: VisitId,
    /// By member.
    latest_turns: Vec<Option<StepId>>,
    marks_read: usize,
    steers: usize,
    fixed_bytes: usize,
    is_overrun: bool,
}

impl Course {
    pub fn new(agenda: Arc<Agenda>) -> Self {
        let graph = Graph::new(&agenda.plan.nodes);
        let mut course = Self {
            forum: Forum::default(),
            visits: Vec::new(),
            turns: Vec::new(),
            visits_of: HashMap::new(),
            pass: 1,
            chapters: Vec::new(),
            ends: Vec::new(),
            was_loop_left: false,
            stranded: Vec::new(),
            walk: Walk::new(&graph),
            graph,
            first_of_pass: 0,
            latest_turns: vec![None; agenda.plan.pool.len()],
            marks_read: 0,
            steers: 0,
            fixed_bytes: 0,
            is_overrun: false,
            agenda,
        };
        course.go_on();
        course
    }

    pub fn visit_of(&self, step: StepId) -> &Visit {
        &self.visits[self.turns[step].visit]
    }

    pub fn part(&self, step: StepId) -> Option<&Part> {
        let visit = self.visit_of(step);
        let Item::Node(node) = visit.item else { return None };
        self.agenda.plan.nodes[node].parts().get(step - visit.steps.start)
    }

    pub fn act(&self, visit: &Visit) -> Option<&Act> {
        if let Item::Node(node) = visit.item { Some(&self.agenda.plan.nodes[node].act) } else { None }
    }

    /// Where it is, and out of how many: passes if it repeats, otherwise nodes.
    pub fn progress(&self) -> (u32, u32) {
        let others = [Item::FollowUp, Item::Verdict].iter().filter(|item| self.visits_of.contains_key(item)).count();
        match self.agenda.plan.repeats {
            true => (self.pass, self.agenda.passes()),
            false => ((self.visits_of.len() - others) as u32, self.agenda.plan.nodes.len() as u32),
        }
    }

    /// Takes in what the log has gained.
    pub fn read(&mut self, run: &Run) {
        for (_, mark) in &run.marks()[std::mem::replace(&mut self.marks_read, run.marks().len())..] {
            match *mark {
                Mark::Steered(_) => self.steers += 1,
                Mark::Finished(step) | Mark::Skipped(step) if step < self.turns.len() => self.settle(run, step),
                _ => {}
            }
        }
    }

    /// `None` also where the run has come to its answer: then nothing is ready.
    pub fn next(&mut self, run: &Run) -> Option<Next> {
        self.read(run);
        let (added, language) = (run.steps().end, run.brief.language);
        if added < self.turns.len() {
            return Some(Next::Steps((added..self.turns.len()).map(|step| self.step(step)).collect()));
        }
        if added > self.turns.len() {
            return Some(Next::End(Outcome::Abandoned(say!(language, "oasis-unreadable"))));
        }
        if let Some(step) = run.obstacles().find(|&step| self.can_do_without(run, step)) {
            return Some(Next::Skip(step));
        }
        Some(Next::End(match run.obstacles().next().map(|step| run.status(step)) {
            _ if !run.ready().is_empty() => return None,
            Some(Status::Failed(failure)) => Outcome::Failed(failure.clone()),
            _ if self.is_overrun => Outcome::Abandoned(say!(language, "oasis-overrun", limit = MOST_VISITS)),
            _ if run.gates().next().is_some() => Outcome::Waiting,
            _ => return None,
        }))
    }

    /// A discussion goes on without an expert, if another has spoken beside it.
    fn can_do_without(&self, run: &Run, step: StepId) -> bool {
        let mut beside = self.visit_of(step).steps.clone();
        self.agenda.plan.is_discussion
            && beside.clone().all(|step| *run.status(step) != Status::Open)
            && beside.any(|step| run.reply(step).is_some())
    }

    fn step(&self, id: StepId) -> Step {
        let visit = self.visit_of(id);
        let (deed, task) = match self.act(visit) {
            Some(Act::Manual { content, .. }) => (Deed::Fixed, content.clone()),
            Some(Act::Approve(question)) => (Deed::Gate, question.clone()),
            _ => (Deed::Answer, String::new()),
        };
        let after = visit.after.iter().flat_map(|&earlier| self.visits[earlier].steps.clone()).collect();
        let retries = self.part(id).map_or(0, |part| part.retries);
        Step { deed, agent: self.turns[id].agent, round: visit.round, task, after, retries, ..Step::default() }
    }

    fn settle(&mut self, run: &Run, step: StepId) {
        let (agenda, id, agent) = (Arc::clone(&self.agenda), self.turns[step].visit, self.turns[step].agent);
        let text = run.reply(step).map(|reply| reply.text.as_str());
        let whole = |text: &str, reply_to| Draft { content: text.trim().to_owned(), reply_to, votes: Vec::new() };
        self.turns[step].post = match (self.act(&self.visits[id]), text) {
            (Some(&Act::Manual { reply_to, .. }), Some(text)) => {
                Some(self.forum.add(step, None, whole(text, reply_to)))
            }
            (_, Some(text)) if agent < agenda.plan.moderator() => {
                self.latest_turns[agent] = Some(step);
                Some(match agenda.plan.is_discussion {
                    true => self.forum.discuss(step, agent, self.visits[id].seen, post::parse(text)),
                    false => self.forum.add(step, Some(agent), whole(text, None)),
                })
            }
            _ => None,
        };
        self.visits[id].open -= 1;
        match self.visits[id].item {
            _ if self.visits[id].open > 0 => {}
            Item::Node(node) => self.leave(id, node, text.unwrap_or_default()),
            Item::FollowUp => self.begin(Item::Verdict, vec![id]),
            Item::Verdict if text.is_some() && run.heard_by(step) < self.steers => self.begin(Item::Verdict, vec![id]),
            Item::Verdict => self.follow_up(vec![id]),
        }
    }

    fn leave(&mut self, visit: VisitId, id: NodeId, text: &str) {
        let (plan, posts) = (&self.agenda.plan, &self.forum.posts);
        let (node, last_post) = (&plan.nodes[id], posts.last().map_or("", |post| &post.content));
        let forks = node
            .forks
            .iter()
            .map(|fork| if fork.condition.holds(posts.len(), last_post) { fork.then } else { fork.otherwise });
        let choice =
            node.choices.keys().next().and_then(|&lowest| *node.choices.get(&post::choice(text).unwrap_or(lowest))?);
        let chosen: Vec<NodeId> = forks.chain([choice]).flatten().collect();
        self.walk.end(&self.graph, id, visit, &node.next, &chosen);
        if plan.shape == Shape::Linear && !plan.repeats && id > 0 && self.agrees() {
            self.ends = vec![visit];
            return self.conclude();
        }
        self.go_on();
    }

    fn agrees(&self) -> bool {
        let Agenda { plan, stops_early, .. } = &*self.agenda;
        *stops_early && plan.is_discussion && forum::agrees(&self.forum.posts, plan.pool.len())
    }

    /// Starts what is due, and after a pass the next, or else the conclusion.
    fn go_on(&mut self) {
        let nodes = self.agenda.plan.nodes.len();
        let most_visits = if nodes > MOST_VISITS { nodes + MOST_VISITS } else { MOST_VISITS };
        for (node, after) in self.walk.start(&self.graph) {
            self.is_overrun |=
                self.visits.len() - self.first_of_pass >= most_visits || self.turns.len() > MOST_STEPS_RUN;
            self.fixed_bytes += self.agenda.plan.nodes[node].fixed_bytes();
            self.is_overrun |= self.fixed_bytes > MOST_FIXED_BYTES;
            self.was_loop_left |= self.walk.has_run(node) && self.wave_after(&after) > MOST_WAVES;
            if !self.is_overrun && !self.was_loop_left {
                self.begin(Item::Node(node), if after.is_empty() { self.ends.clone() } else { after });
            }
        }
        let mut of_pass = self.first_of_pass..self.visits.len();
        if self.is_overrun
            || !(self.walk.is_idle() || self.was_loop_left && of_pass.all(|id| self.visits[id].open == 0))
        {
            return;
        }
        self.ends = (self.first_of_pass..self.visits.len()).filter(|&id| !self.visits[id].is_followed).collect();
        self.stranded = self.walk.stranded().collect();
        if self.pass >= self.agenda.passes() || self.was_loop_left || self.pass > 1 && self.agrees() {
            return self.conclude();
        }
        (self.pass, self.first_of_pass, self.walk) = (self.pass + 1, self.visits.len(), Walk::new(&self.graph));
        self.go_on();
    }

    fn conclude(&mut self) {
        if self.agenda.plan.is_discussion && self.forum.posts.iter().any(|post| post.member.is_some()) {
            self.begin(Item::Verdict, self.ends.clone());
        } else {
            self.follow_up(self.ends.clone());
        }
    }

    fn follow_up(&mut self, after: Vec<VisitId>) {
        let plan = &self.agenda.plan;
        if self.chapters.len() < self.agenda.follow_ups.len() {
            self.chapters.push(self.forum.posts.len());
            self.begin(if plan.is_discussion && !plan.pool.is_empty() { Item::FollowUp } else { Item::Verdict }, after);
        }
    }

    fn wave_after(&self, after: &[VisitId]) -> usize {
        let of_pass = after.iter().filter(|&&id| id >= self.first_of_pass);
        1 + of_pass.map(|&id| self.visits[id].wave).max().unwrap_or(0)
    }

    /// Whether it only leads on, so that what it was given is what the next step needs.
    pub fn passes_on(&self, visit: &Visit) -> bool {
        let chooses = matches!(visit.item, Item::Node(node) if !self.agenda.plan.nodes[node].choices.is_empty());
        chooses || visit.steps.clone().all(|step| self.turns[step].post.is_none())
    }

    pub fn posts_of(&self, visit: &Visit) -> impl Iterator<Item = usize> {
        visit.steps.clone().filter_map(|step| self.turns[step].post)
    }

    fn begin(&mut self, item: Item, after: Vec<VisitId>) {
        let (plan, id, first) = (&self.agenda.plan, self.visits.len(), self.turns.len());
        let agents: Vec<usize> = match item {
            Item::FollowUp => (0..plan.pool.len()).collect(),
            Item::Verdict => vec![plan.moderator()],
            Item::Node(node) => match plan.nodes[node].act {
                Act::Manual { .. } => vec![plan.moderator() + 1],
                Act::Approve(_) => vec![plan.moderator() + 2],
                _ => plan.nodes[node].parts().iter().map(|part| part.member).collect(),
            },
        };
        let mut inputs = Vec::new();
        for earlier in after.iter().map(|&earlier| &self.visits[earlier]) {
            inputs.extend(
                self.posts_of(earlier)
                    .chain(self.passes_on(earlier).then_some(&earlier.inputs).into_iter().flatten().copied()),
            );
        }
        inputs.sort_unstable();
        inputs.dedup();
        let turn = |&agent: &usize| Turn {
            visit: id,
            agent,
            previous: self.latest_turns.get(agent).copied().flatten(),
            post: None,
        };
        self.turns.extend(agents.iter().map(turn));
        after.iter().for_each(|&earlier| self.visits[earlier].is_followed = true);
        self.visits_of.entry(item).or_default().push(id);
        self.visits.push(Visit {
            item,
            round: self.pass + self.chapters.len() as u32,
            steps: first..self.turns.len(),
            wave: self.wave_after(&after),
            after,
            inputs,
            seen: self.forum.posts.len(),
            hidden: self.forum.hidden,
            chapter: self.chapters.len(),
            open: agents.len(),
            is_followed: false,
        });
    }
}

#[cfg(test)]
mod tests;
