//! Starts a run with an earlier run's results, so that only what is left out is paid for.

use std::collections::HashMap;

use super::Workflow;
use super::course::{Course, Item, VisitId};
use super::post::{self, Draft};
use crate::models::{Reply, Usage};
use crate::runs::{Deed, Event, Journal, Mark, Next, Run, Status, StepId};

/// An earlier run, and the step of it, by number, that is done again with all that follows.
pub struct Earlier<'a> {
    pub workflow: &'a Workflow,
    pub run: &'a Run,
    pub redone: Option<usize>,
}

impl Workflow {
    /// The number of the step that `name` means: the latest run of the node with that id, or a number itself.
    pub fn step_named(&self, run: &Run, name: &str) -> Option<usize> {
        let (course, name) = (self.course(run), name.trim());
        let node = self.agenda.plan.nodes.iter().position(|node| node.id.as_deref() == Some(name)).map(Item::Node);
        match node.or(name.eq_ignore_ascii_case("conclusion").then_some(Item::Verdict)) {
            Some(item) => course.visits_of.get(&item)?.last().map(|id| id + 1),
            None => crate::text::typed_number(name).filter(|number| (1..=course.visits.len()).contains(number)),
        }
    }

    /// How many calls a sequel need not make.
    pub fn calls_kept(&self, run: &Run, redone: Option<usize>) -> usize {
        let course = self.course(run);
        let is_void = voided(&course, redone.map(|number| number - 1));
        let kept = run.steps().zip(&course.turns).filter(|(_, turn)| !is_void[turn.visit]);
        kept.filter(|&(step, _)| {
            run.step(step).deed == Deed::Answer
                && matches!(run.status(step), Status::Finished { .. } | Status::Skipped(_))
        })
        .count()
    }

    pub fn carry_over(&self, journal: &mut Journal, earlier: &Earlier<'_>) {
        let mut course = self.course(journal.run());
        replay(
            &earlier.workflow.course(earlier.run),
            earlier.run,
            earlier.redone.map(|number| number - 1),
            &mut course,
            journal,
        );
    }
}

/// For each visit, whether it is the one that is redone, or follows from that.
fn voided(course: &Course, redone: Option<VisitId>) -> Vec<bool> {
    let mut is_void = Vec::new();
    for (id, visit) in course.visits.iter().enumerate() {
        is_void.push(Some(id) == redone || visit.after.iter().any(|&earlier| is_void[earlier]));
    }
    is_void
}

pub(super) fn replay(old: &Course, run: &Run, redone: Option<VisitId>, new: &mut Course, journal: &mut Journal) {
    let is_void = voided(old, redone);
    // Posts that are left out shift the ids of later ones.
    let mut post_ids = HashMap::new();
    let advance = |new: &mut Course, journal: &mut Journal| {
        journal.follow(|run| new.next(run).filter(|next| !matches!(next, Next::End(_))));
    };
    advance(new, journal);
    for (_, mark) in run.marks() {
        let step = match *mark {
            Mark::Steered(place) => {
                journal.record(Event::Steered(run.steers[place].clone()));
                continue;
            }
            Mark::Finished(step) | Mark::Skipped(step)
                if old.turns.get(step).is_some_and(|turn| !is_void[turn.visit]) =>
            {
                step
            }
            _ => continue,
        };
        let Some(twin) = twin(old, new, step) else { continue };
        match run.status(step) {
            Status::Finished { heard, reply } if *journal.run().status(twin) == Status::Open => {
                let is_post = old.agenda.plan.is_discussion && old.turns[step].post.is_some();
                let text = is_post.then(|| renumbered(&reply.text, &post_ids)).flatten();
                let reply = Reply { text: text.unwrap_or_else(|| reply.text.clone()), ..reply.clone() };
                journal.record(Event::Finished { step: twin, heard: *heard, reply, usage: Usage::default() });
            }
            Status::Skipped(failure) => {
                while *journal.run().status(twin) == Status::Open {
                    journal.record(Event::Failed { step: twin, failure: failure.clone() });
                }
                journal.record(Event::Skipped { step: twin });
            }
            _ => {}
        }
        advance(new, journal);
        post_ids.extend(old.turns[step].post.zip(new.turns[twin].post));
    }
}

/// The same expert's turn in the same run of the same node.
fn twin(old: &Course, new: &Course, step: StepId) -> Option<StepId> {
    let visit = old.visit_of(step);
    let ordinal = old.visits_of[&visit.item].binary_search(&old.turns[step].visit).ok()?;
    let twin = &new.visits[*new.visits_of.get(&visit.item)?.get(ordinal)?];
    Some(twin.steps.start + step - visit.steps.start)
}

/// `None` if it can stay as it was written.
fn renumbered(text: &str, ids: &HashMap<usize, usize>) -> Option<String> {
    let draft = post::parse(text);
    let moved = Draft {
        content: draft.content.clone(),
        reply_to: draft.reply_to.and_then(|id| ids.get(&id).copied()),
        votes: draft.votes.iter().filter_map(|(id, direction)| Some((*ids.get(id)?, *direction))).collect(),
    };
    (moved != draft && ids.iter().any(|(old, new)| old != new)).then(|| moved.to_json())
}
