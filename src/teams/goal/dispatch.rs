//! Takes a goal's finished steps to the board, and its next steps from there, all in the commit that saves the former.

use std::sync::Arc;

use super::{Goal, LEAD, ThreadId, set_open};
use crate::denial::{Denial, Granted};
use crate::models::{Failure, Reply, Usage};
use crate::runs::{Deed, Event, Fed, Outcome, RunId, Step, StepId};
use crate::services::Services;
use crate::store::{self, OwnerId, Tx};
use crate::teams::board::{Board, Status, Task};
use crate::teams::costs::{self, Cost};
use crate::teams::{Member, Team, roster};
use crate::text::{Language, plain, say};

/// In which a thread may delegate. The next must be its answer.
pub const MOST_TURNS: u32 = 8;
pub const MOST_FAILURES: usize = 3;

/// Marked by each change to the team that a goal has neither read nor made itself.
pub type Unread = Arc<parking_lot::Mutex<tokio::sync::watch::Receiver<()>>>;

/// What the run's log has to tell.
pub struct News {
    pub goal: String,
    pub rules: Vec<String>,
    pub steers: Vec<String>,
    pub language: Language,
    pub ended: Vec<Ended>,
    /// By a place in the cast.
    pub usage: Vec<Usage>,
    pub next_step: StepId,
    /// The run has just been started, or taken up again.
    pub is_first: bool,
    pub unread: Unread,
}

pub struct Ended {
    pub step: StepId,
    pub result: Result<Reply, Failure>,
    /// That it has written in the owner's workspace.
    pub files: Vec<String>,
}

pub struct Dispatcher<'a> {
    pub tx: &'a mut Tx,
    pub services: &'a Arc<Services>,
    pub news: &'a News,
    pub team: &'a Team,
    pub board: Board<'a>,
    pub lineup: Vec<Member>,
    pub goal: Goal,
    pub fed: Fed,
    next_step: StepId,
}

pub fn feed(tx: &mut Tx, services: &Arc<Services>, owner: OwnerId, run: RunId, news: &News) -> store::Result<Fed> {
    news.unread.lock().mark_unchanged();
    let abandon = |why| Ok(Fed { events: Vec::new(), end: Some(Outcome::Abandoned(why)) });
    let Some(goal) = Goal::load(tx, owner, run)? else { return abandon(say!(news.language, "oasis-unreadable")) };
    let Some(team) = &roster::get(tx, owner, goal.team)? else { return abandon(say!(news.language, "team-gone")) };
    let (board, lineup, before) = (Board(team, news.language), team.lineup(tx)?, crate::models::raw(&goal));
    let mut dispatcher =
        Dispatcher { tx, services, news, team, board, lineup, goal, fed: Fed::default(), next_step: news.next_step };
    match dispatcher.go() {
        Ok(()) => {}
        Err(Denial::Store(error)) => return Err(error),
        Err(denial) => dispatcher.fed.end = Some(Outcome::Abandoned(denial.explain(news.language))),
    }
    let Dispatcher { tx, goal, fed, .. } = dispatcher;
    // An announcement feeds the other goals of the team, so one without a change would never end.
    if crate::models::raw(&goal).get() != before.get() {
        goal.save(tx)?;
        let (engine, key, unread) = (Arc::clone(&services.engine), team.key, Arc::clone(&news.unread));
        tx.after_commit(move || {
            let mut unread = unread.lock();
            let was_behind = unread.has_changed().unwrap_or(true);
            engine.announce(key);
            if !was_behind {
                unread.mark_unchanged();
            }
        });
    }
    Ok(fed)
}

impl Dispatcher<'_> {
    fn go(&mut self) -> Granted<()> {
        if self.news.is_first {
            self.take_up()?;
        }
        self.bill()?;
        self.news.ended.iter().try_for_each(|ended| self.take(ended))?;
        self.ask_about_plans()?;
        loop {
            while (0..self.goal.threads.len())
                .try_fold(false, |changed, id| self.follow_board(id).map(|now| changed | now))?
            {}
            let is_over = self.goal.threads.iter().all(super::Thread::is_over);
            if !is_over && costs::cents_left(self.tx, self.team)?.is_some_and(|left| left <= 0.0) {
                return Err(Denial::Conflict(say!(self.news.language, "team-budget-spent", name = self.team.name)));
            }
            if self.fed.end.is_some() {
                return Ok(());
            }
            if is_over {
                return self.wind_up();
            }
            self.start_what_can()?;
            let Some((id, task)) = self.deadlock()? else { return Ok(()) };
            let why = say!(self.news.language, "task-cycle", id = task.id, other = task.blocked_by.join(", "));
            self.close(id, Status::Cancelled, &plain(&why))?;
        }
    }

    /// A stop gave its tasks back.
    fn take_up(&mut self) -> store::Result<()> {
        for thread in self.goal.threads.iter().filter(|thread| thread.turns > 0 && !thread.is_over()) {
            let task = thread.task.as_ref().map_or(Ok(None), |id| self.board.get(self.tx, id))?;
            if let Some((mut task, agent)) = task.filter(|task| task.status == Status::Pending).zip(thread.agent) {
                self.board.claim(self.tx, &mut task, &self.goal.cast[agent].name, Some(self.goal.run))?;
            }
        }
        set_open(self.tx, self.team, self.goal.run, true)
    }

    fn bill(&mut self) -> store::Result<()> {
        for (player, usage) in self.goal.cast.iter_mut().zip(&self.news.usage) {
            let now = (f64::from(usage.cost) * 100.0, usage.input, usage.output);
            let (cents, input, output) = std::mem::replace(&mut player.billed, now);
            if (now.1, now.2) != (input, output) || now.0 - cents > 1e-9 {
                let cost = Cost {
                    cents: now.0 - cents,
                    input: now.1.saturating_sub(input),
                    output: now.2.saturating_sub(output),
                    events: 1,
                };
                costs::add(self.tx, self.team, &player.name, cost)?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, step: Step) -> StepId {
        self.fed.events.push(Event::Added(Step { round: self.goal.threads[LEAD].turns, ..step }));
        self.next_step += 1;
        self.next_step - 1
    }

    /// `question` is Markdown.
    pub fn ask(&mut self, question: String) -> StepId {
        self.add(Step { deed: Deed::Question, agent: self.goal.cast.len(), task: question, ..Step::default() })
    }

    pub(super) fn name(&self, id: ThreadId) -> String {
        self.goal.threads[id].agent.map(|agent| self.goal.cast[agent].name.clone()).unwrap_or_default()
    }

    pub(super) fn task(&self, id: ThreadId) -> store::Result<Option<Task>> {
        self.goal.threads[id].task.as_ref().map_or(Ok(None), |task| self.board.get(self.tx, task))
    }
}
