//! A goal: a run in which a team's members take turns. Its record says where each line of work stands, and changes in
//! the same commits as the run's log and the team's board.

mod commands;
mod delegation;
mod dispatch;
mod ending;
mod granting;
mod handover;
mod orders;
mod policy;
mod results;
mod start;
mod waiting;
mod work;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::commands::{answer, resume, stop_all};
pub use self::policy::Crew;
pub use self::start::{Aim, check_fit, open, open_for_job, sow, start};
use super::board::{Board, Change, Hand, Status, Task};
use super::git::Worktree;
use super::runtimes::Pass;
use super::{Team, is_same, roster};
use crate::cards::Stage;
use crate::denial::{Denial, Granted};
use crate::route::{Origin, Route};
use crate::runs::{Journal, Run, RunId, StepId};
use crate::store::{self, OwnerId, Queue, Reader, Tx};
use crate::text::{Language, say};

const GOALS: Queue<Goal> = Queue::new("goals");
/// By team: its goals that have not ended.
const OPEN: Queue<Vec<RunId>> = Queue::new("open goals");
const MOST_TASKS: usize = 200;
const MOST_LIVE_CHILDREN: usize = 24;

/// A place in [`Goal::threads`].
type ThreadId = usize;
/// The thread of whoever was given the goal.
const LEAD: ThreadId = 0;

#[derive(Clone, Serialize, Deserialize)]
struct Goal {
    run: RunId,
    team: u64,
    origin: Origin,
    is_shown: bool,
    /// In the order of the run's cast.
    cast: Vec<Player>,
    threads: Vec<Thread>,
    /// Tasks that the lead's own answer completes.
    own_tasks: Vec<String>,
    /// Tasks that programs have claimed by themselves, each with its holder.
    claimed: Vec<(String, String)>,
    /// Plans that a person has been asked about.
    plan_gates: Vec<(String, StepId)>,
    /// Where programs run that have no worktree. By default each has a folder of its own.
    folder: Option<PathBuf>,
    uses_worktrees: bool,
    enabled_tools: Option<Vec<String>>,
    worktrees: Vec<Worktree>,
    /// Of the owner's workspace, which native members have written.
    files: Vec<String>,
    report: String,
    /// Markdown, which follows the report.
    notes: Vec<String>,
    phase: ending::Phase,
    merges: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Player {
    /// The agent's.
    id: String,
    name: String,
    handle: String,
    is_process: bool,
    /// Of what the run has spent on it, what the team's costs have: cents, input and output.
    billed: (f64, u64, u64),
}

/// One agent's work on one task, over as many turns as that takes.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Thread {
    /// A place in the cast. With none, the first member who is free takes it.
    agent: Option<usize>,
    task: Option<String>,
    parent: Option<ThreadId>,
    /// Tells a task that is asked for again.
    fingerprint: u64,
    /// It starts once they are done, and is shown their results.
    needs: Vec<ThreadId>,
    /// Others whose results it is shown.
    reads: Vec<ThreadId>,
    state: State,
    is_risky: bool,
    last: Option<StepId>,
    turns: u32,
    /// What its next turn waits for, and is then told.
    slots: Vec<Slot>,
    steers: usize,
    deaths: u32,
    times_sent_back: u32,
    knows_of_rejection: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// For its slots, its task's blockers and its agent.
    #[default]
    Waiting,
    /// For a person's yes to its task.
    Asking(StepId),
    Working(StepId),
    Done,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
struct Slot {
    /// The tool call that it answers.
    call: Option<String>,
    fill: Fill,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fill {
    Child(ThreadId),
    Plan,
    Text(String),
}

impl Thread {
    fn children(&self) -> impl Iterator<Item = ThreadId> {
        self.slots.iter().filter_map(|slot| if let Fill::Child(child) = slot.fill { Some(child) } else { None })
    }

    /// The threads that must be over before its next turn.
    fn awaited(&self) -> impl Iterator<Item = ThreadId> {
        self.children().chain(self.needs.iter().chain(&self.reads).copied())
    }

    fn is_over(&self) -> bool {
        matches!(self.state, State::Done | State::Failed)
    }
}

impl Goal {
    fn load(reader: &impl Reader, owner: OwnerId, run: RunId) -> store::Result<Option<Self>> {
        GOALS.get(reader, owner, run)
    }

    fn save(&self, tx: &mut Tx) -> store::Result<()> {
        GOALS.put(tx, self.origin.owner, self.run, self)
    }

    /// Of the chat that has its card.
    fn route(&self) -> Option<Route> {
        self.origin.unprompted().route.filter(|_| self.is_shown)
    }

    fn player(&self, name: &str) -> Option<usize> {
        self.cast.iter().position(|player| is_same(&player.name, name) || is_same(&player.handle, name))
    }

    /// Work is never handed to oneself, or back up to the lead.
    fn assignee(&self, from: ThreadId, name: &str) -> Option<usize> {
        self.player(name).filter(|&agent| [from, LEAD].iter().all(|&thread| self.threads[thread].agent != Some(agent)))
    }

    fn at_work(&self) -> Vec<String> {
        let threads = self.threads.iter().filter(|thread| matches!(thread.state, State::Working(_)));
        threads.filter_map(|thread| Some(self.cast[thread.agent?].id.clone())).collect()
    }

    fn thread_of(&self, task: &str) -> Option<ThreadId> {
        self.threads.iter().position(|thread| thread.task.as_deref() == Some(task))
    }

    fn ancestors(&self, thread: ThreadId) -> usize {
        std::iter::successors(self.threads[thread].parent, |&parent| self.threads[parent].parent)
            .filter(|&parent| parent != LEAD)
            .count()
    }

    fn has_room_under(&self, parent: ThreadId) -> bool {
        let live = self.threads.iter().filter(|thread| thread.parent == Some(parent) && !thread.is_over());
        self.threads.len() <= MOST_TASKS && live.count() < MOST_LIVE_CHILDREN
    }

    /// With a parent, that one hears of the result as the answer to `call`.
    fn add_thread(&mut self, task: &Task, parent: Option<ThreadId>, call: Option<String>) -> &mut Thread {
        let (id, agent) = (self.threads.len(), self.player(&task.owner));
        let needs = task.blocked_by.iter().filter_map(|blocker| self.thread_of(blocker)).collect();
        let reads = (1..id)
            .filter(|&other| self.threads[other].state == State::Done && self.threads[other].parent == parent)
            .collect();
        parent
            .into_iter()
            .for_each(|parent| self.threads[parent].slots.push(Slot { call: call.clone(), fill: Fill::Child(id) }));
        let fingerprint = crate::text::digest((agent, task.text()));
        self.threads.push(Thread {
            agent,
            task: Some(task.id.clone()),
            parent,
            fingerprint,
            needs,
            reads,
            ..Thread::default()
        });
        &mut self.threads[id]
    }
}

/// Oldest first.
pub fn open_runs(reader: &impl Reader, team: &Team) -> store::Result<Vec<RunId>> {
    Ok(OPEN.get(reader, team.owner, team.key)?.unwrap_or_default())
}

fn set_open(tx: &mut Tx, team: &Team, run: RunId, is_open: bool) -> store::Result<()> {
    let runs =
        Vec::from_iter(open_runs(tx, team)?.into_iter().filter(|&other| other != run).chain(is_open.then_some(run)));
    if runs.is_empty() { OPEN.remove(tx, team.owner, team.key) } else { OPEN.put(tx, team.owner, team.key, &runs) }
}

fn open_goals(reader: &impl Reader, team: &Team) -> store::Result<Vec<Goal>> {
    open_runs(reader, team)?.into_iter().filter_map(|run| Goal::load(reader, team.owner, run).transpose()).collect()
}

pub fn check_idle(reader: &impl Reader, team: &Team, language: Language) -> Granted<()> {
    if open_runs(reader, team)?.is_empty() {
        Ok(())
    } else {
        Err(Denial::Conflict(say!(language, "team-at-work", name = team.name)))
    }
}

/// The ids of the agents that are taking a turn.
pub fn at_work(reader: &impl Reader, team: &Team) -> store::Result<Vec<String>> {
    Ok(open_goals(reader, team)?.iter().flat_map(Goal::at_work).collect())
}

/// The team and the agent's name that a run's goal was given to.
pub fn addressee(reader: &impl Reader, owner: OwnerId, run: RunId) -> store::Result<Option<(u64, String)>> {
    Ok(Goal::load(reader, owner, run)?
        .and_then(|goal| Some((goal.team, goal.cast[goal.threads[LEAD].agent?].name.clone()))))
}

pub fn erase(tx: &mut Tx, owner: OwnerId, run: RunId) -> store::Result<()> {
    let team = Goal::load(tx, owner, run)?.map_or(Ok(None), |goal| roster::get(tx, owner, goal.team))?;
    team.map_or(Ok(()), |team| set_open(tx, &team, run, false))?;
    GOALS.remove(tx, owner, run)
}

/// A task that is made by hand for a member of a goal that is going becomes part of that goal.
pub fn adopt(tx: &mut Tx, team: &Team, task: &Task, maker: Option<&Pass>) -> store::Result<()> {
    let fits = |goal: &Goal| {
        let is_wanted = goal
            .player(&task.owner)
            .is_some_and(|owner| maker.is_none_or(|pass| goal.player(&pass.agent) != Some(owner)));
        is_wanted && !goal.threads[LEAD].is_over() && maker.is_none_or(|pass| pass.run == goal.run)
    };
    let goals = open_goals(tx, team)?;
    let is_new = goals.iter().all(|goal| goal.thread_of(&task.id).is_none() && !goal.own_tasks.contains(&task.id));
    let Some(mut goal) = goals.into_iter().rfind(fits).filter(|_| is_new) else { return Ok(()) };
    let parent = maker
        .and_then(|pass| goal.threads.iter().position(|thread| thread.state == State::Working(pass.step)))
        .unwrap_or(LEAD);
    // One that waits for its maker's own task cannot also be waited for by it.
    let parent =
        if goal.threads[parent].task.as_ref().is_some_and(|own| task.blocked_by.contains(own)) { LEAD } else { parent };
    if goal.has_room_under(parent) && goal.ancestors(parent) < delegation::MOST_ANCESTORS {
        goal.add_thread(task, Some(parent), None).is_risky = maker.is_some() && delegation::is_risky(&task.text());
        goal.save(tx)?;
    }
    Ok(())
}

/// Changes a task by hand. One that waits, and has been given an owner, is adopted.
pub fn update_task(
    tx: &mut Tx,
    board: Board<'_>,
    id: &str,
    change: &Change,
    hand: &Hand<'_>,
    maker: Option<&Pass>,
) -> Granted<Task> {
    let task = board.update(tx, id, change, hand)?;
    if change.owner.is_some() && !task.has_failed() && matches!(task.status, Status::Pending | Status::Blocked) {
        adopt(tx, board.0, &task, maker)?;
    }
    Ok(task)
}

/// So that it is given back if the program ends with it unfinished.
pub fn note_claim(tx: &mut Tx, pass: &Pass, task: &Task) -> store::Result<()> {
    let Some(mut goal) = Goal::load(tx, pass.origin.owner, pass.run)? else { return Ok(()) };
    goal.claimed.retain(|(id, _)| *id != task.id);
    goal.claimed.push((task.id.clone(), pass.agent.clone()));
    goal.save(tx)
}

/// So that a program is called again with the answer to its plan, however soon that comes.
pub fn note_plan(tx: &mut Tx, pass: &Pass) -> store::Result<()> {
    let Some(mut goal) = Goal::load(tx, pass.origin.owner, pass.run)? else { return Ok(()) };
    let own = goal
        .threads
        .iter_mut()
        .find(|thread| thread.state == State::Working(pass.step) && thread.turns <= dispatch::MOST_TURNS);
    let own = own.filter(|thread| thread.slots.iter().all(|slot| !matches!(slot.fill, Fill::Plan)));
    own.into_iter().for_each(|thread| thread.slots.push(Slot { call: None, fill: Fill::Plan }));
    goal.save(tx)
}

/// Where a run is shown once it is taken up again.
pub fn stage(reader: &impl Reader, journal: &Journal) -> store::Result<Stage> {
    Ok(Stage::of(journal.owner, Goal::load(reader, journal.owner, journal.id)?.and_then(|goal| goal.route())))
}

/// What a goal has come to, as Markdown: its result, or the questions that it waits on.
pub fn standing(run: &Run) -> String {
    let result = run.outcome.iter().map(|outcome| crate::assistant::without_hint(run, outcome));
    Vec::from_iter(result.chain(run.gates().map(|gate| run.step(gate).task.clone()))).join("\n\n")
}
