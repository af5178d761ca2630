//! What follows the report: files are handed over, and branches are merged once a person has said yes.

use std::collections::BTreeSet;
use std::sync::Arc;

use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};

use super::dispatch::Dispatcher;
use super::orders::Orders;
use super::{Goal, LEAD, set_open};
use crate::agent::prompt;
use crate::denial::Granted;
use crate::models::{Failure, Reply, raw};
use crate::runs::{Deed, Outcome, RunId, Step, StepId};
use crate::services::Services;
use crate::store::{self, OwnerId, Tx};
use crate::teams::board::{Board, Change, Hand};
use crate::teams::git::{Merge, Worktree};
use crate::teams::mail::{self, Kind, Message};
use crate::teams::roster;
use crate::text::{say, shorten};

const MOST_MERGES: u32 = 4;
const LONGEST_EXCERPT: usize = 2000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Working,
    Collecting(StepId),
    Asking(StepId),
    /// With its step, unless that is still to be added.
    Merging(Option<StepId>),
    Over,
}

/// What a step that collects or merges has found.
#[derive(Default, Serialize, Deserialize)]
pub struct Handover {
    /// Each with what it changes.
    pub unmerged: Vec<(Worktree, String)>,
    pub merges: Vec<(String, Merge)>,
    /// Markdown.
    pub notes: Vec<String>,
}

impl Dispatcher<'_> {
    fn hand_over(&mut self, orders: &Orders) -> StepId {
        self.add(Step { agent: self.goal.cast.len() + 1, orders: raw(orders).get().to_owned(), ..Step::default() })
    }

    /// Once every thread is over.
    pub(super) fn wind_up(&mut self) -> Granted<()> {
        let Goal { worktrees, files, phase, .. } = self.goal.clone();
        match phase {
            Phase::Working if !worktrees.is_empty() || !files.is_empty() => {
                self.goal.phase = Phase::Collecting(self.hand_over(&Orders::Collect { worktrees, files }));
            }
            Phase::Merging(None) => {
                self.goal.merges += 1;
                self.goal.phase = Phase::Merging(Some(self.hand_over(&Orders::Merge(worktrees))));
            }
            Phase::Working | Phase::Over => {
                let lead = self.goal.threads[LEAD]
                    .agent
                    .and_then(|agent| self.lineup.iter().find(|member| member.id == self.goal.cast[agent].id));
                let signature =
                    lead.filter(|_| self.goal.is_shown && !self.team.is_general()).map(|lead| lead.signature() + "\n");
                let parts = [signature.unwrap_or_default() + &self.goal.report]
                    .into_iter()
                    .chain(self.goal.notes.iter().cloned());
                self.fed.end = Some(Outcome::Answered(Vec::from_iter(parts).join("\n\n")));
            }
            Phase::Collecting(_) | Phase::Asking(_) | Phase::Merging(Some(_)) => {}
        }
        Ok(())
    }

    pub(super) fn take_in_ending(&mut self, step: StepId, result: &Result<Reply, Failure>) -> Granted<()> {
        let (language, phase) = (self.news.language, self.goal.phase);
        if ![Phase::Collecting(step), Phase::Asking(step), Phase::Merging(Some(step))].contains(&phase) {
            return Ok(());
        }
        let reply = match result {
            Ok(reply) => reply,
            Err(failure) => {
                self.fed.end = Some(Outcome::Failed(failure.clone()));
                return Ok(());
            }
        };
        let Handover { unmerged, merges, notes } = serde_json::from_str(&reply.text).unwrap_or_default();
        self.goal.notes.extend(notes);
        self.goal.phase = match phase {
            Phase::Asking(_) if Deed::is_yes(reply) => Phase::Merging(None),
            Phase::Asking(_) => self.leave_unmerged(),
            Phase::Collecting(_) if unmerged.is_empty() => Phase::Over,
            Phase::Collecting(_) => {
                self.goal.worktrees = unmerged.iter().map(|(worktree, _)| worktree.clone()).collect();
                let changes = unmerged.iter().map(|(worktree, summary)| {
                    format!("**{}**\n{}", escape(&worktree.branch), crate::approvals::verbatim(summary))
                });
                let parts = [say!(language, "team-ask-merge")]
                    .into_iter()
                    .chain(changes)
                    .chain([shorten(&self.goal.report, LONGEST_EXCERPT)]);
                Phase::Asking(self.ask(Vec::from_iter(parts).join("\n\n")))
            }
            _ => self.take_merges(merges)?,
        };
        Ok(())
    }

    fn leave_unmerged(&mut self) -> Phase {
        let branches = Vec::from_iter(self.goal.worktrees.iter().map(|worktree| worktree.branch.as_str())).join(", ");
        self.goal.notes.push(say!(self.news.language, "team-unmerged", branches = branches));
        Phase::Over
    }

    /// A conflict goes back to its agent as a task, and the merge is then tried again.
    fn take_merges(&mut self, merges: Vec<(String, Merge)>) -> Granted<Phase> {
        let (language, mut targets) = (self.news.language, BTreeSet::new());
        for (branch, merge) in merges {
            let Some(place) = self.goal.worktrees.iter().position(|worktree| worktree.branch == branch) else {
                continue;
            };
            match merge {
                Merge::Made(into) => drop(targets.insert((into, self.goal.worktrees.remove(place).repo.base))),
                Merge::Conflict(files) if self.goal.merges < MOST_MERGES => {
                    self.goal.worktrees[place].commit = None;
                    let description = prompt!(self.services.prompts, "team/conflict", files = files.join(", "));
                    let (subject, owner) = (say!(language, "team-resolve"), self.goal.worktrees[place].agent.clone());
                    let change = Change {
                        subject: Some(subject),
                        description: Some(description),
                        owner: Some(owner),
                        ..Change::default()
                    };
                    let task = self.board.create(self.tx, &change, &Hand::OURS)?;
                    self.goal.add_thread(&task, None, None);
                }
                Merge::Conflict(_) => {}
            }
        }
        for (into, base) in targets {
            let note = if into == base {
                say!(language, "team-merged", branch = into)
            } else {
                say!(language, "team-merged-aside", branch = into, base = base)
            };
            self.goal.notes.extend((!self.goal.notes.contains(&note)).then_some(note));
        }
        Ok(match self.goal.threads.iter().all(super::Thread::is_over) {
            false => Phase::Merging(None),
            true if self.goal.worktrees.is_empty() => Phase::Over,
            true => self.leave_unmerged(),
        })
    }
}

/// For a run that has ended, and does not merely wait. What it had in hand goes back on the board, and starts no more.
pub fn close(tx: &mut Tx, services: &Arc<Services>, owner: OwnerId, run: RunId, result: &str) -> store::Result<()> {
    let Some(goal) = Goal::load(tx, owner, run)? else { return Ok(()) };
    let Some(team) = roster::get(tx, owner, goal.team)? else { return Ok(()) };
    let name = |agent: Option<usize>| agent.map_or("", |agent| &goal.cast[agent].name);
    let (board, lead) = (Board(&team, goal.origin.language), name(goal.threads[LEAD].agent));
    let of_threads = goal
        .threads
        .iter()
        .filter(|thread| thread.turns > 0)
        .filter_map(|thread| Some((thread.task.as_ref()?, name(thread.agent))));
    let held = of_threads
        .chain(goal.own_tasks.iter().map(|task| (task, lead)))
        .chain(goal.claimed.iter().map(|(task, holder)| (task, holder.as_str())));
    held.into_iter().try_for_each(|(task, holder)| board.release(tx, task, holder).map(drop))?;
    mail::note(tx, &team, &Message::new(Kind::Message, lead, mail::USER, result))?;
    team.announce(tx, services);
    set_open(tx, &team, run, false)
}
