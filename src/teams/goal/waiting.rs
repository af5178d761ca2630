//! Decides of each thread that waits whether it starts, needs a yes first, or never can.

use caravan_bots::markdown::escape;

use super::dispatch::Dispatcher;
use super::orders::Orders;
use super::{Fill, Goal, LEAD, State, ThreadId, delegation};
use crate::denial::{Denial, Granted};
use crate::runs::{Event, Step};
use crate::store;
use crate::teams::board::{Status, Task};
use crate::teams::git::Worktree;
use crate::teams::{Member, plans};
use crate::text::{plain, say, shorten};

const LONGEST_QUESTION: usize = 6000;

impl Dispatcher<'_> {
    /// A person is asked about each plan that holds up this goal, until they or the leader answer.
    pub(super) fn ask_about_plans(&mut self) -> store::Result<()> {
        let mut open = plans::all(self.tx, self.team)?;
        open.retain(|plan| {
            plan.is_approved.is_none()
                && self.goal.threads.iter().any(|thread| {
                    !thread.is_over() && thread.agent.is_some() && thread.agent == self.goal.player(&plan.agent)
                })
        });
        let answered = self.goal.plan_gates.extract_if(.., |(id, _)| open.iter().all(|plan| plan.id != *id));
        self.fed.events.extend(answered.map(|(_, gate)| Event::withdrawing(gate)));
        for plan in
            Vec::from_iter(open.into_iter().filter(|plan| self.goal.plan_gates.iter().all(|(id, _)| *id != plan.id)))
        {
            let gate = self.ask(format!(
                "{}\n\n{}",
                say!(self.news.language, "team-ask-plan", name = plan.agent),
                shorten(&plan.text, LONGEST_QUESTION)
            ));
            self.goal.plan_gates.push((plan.id, gate));
        }
        Ok(())
    }

    /// Takes in what has been done to a waiting thread's task by other hands, or to what it needs. Says whether it ended.
    pub(super) fn follow_board(&mut self, id: ThreadId) -> Granted<bool> {
        let (thread, language) = (&self.goal.threads[id], self.news.language);
        let (State::Waiting | State::Asking(_), Some(task)) = (thread.state, self.task(id)?) else { return Ok(false) };
        let blockers = task
            .blocked_by
            .iter()
            .map(|blocker| self.board.get(self.tx, blocker))
            .collect::<store::Result<Vec<_>>>()?;
        let is_hopeless = blockers.iter().flatten().any(Task::has_failed)
            || thread.needs.iter().any(|&other| self.goal.threads[other].state == State::Failed);
        let is_gone =
            thread.agent.is_some_and(|agent| self.lineup.iter().all(|member| member.id != self.goal.cast[agent].id));
        let (state, (status, text)) = (
            thread.state,
            match task.status {
                Status::Completed if thread.slots.is_empty() => {
                    (Status::Completed, say!(language, "task-by-hand", name = task.owner))
                }
                _ if task.has_failed() => (task.status, say!(language, "task-declined")),
                _ if is_hopeless => (Status::Cancelled, say!(language, "task-needs-failed")),
                _ if is_gone => (Status::Blocked, say!(language, "task-owner-gone")),
                _ => return Ok(false),
            },
        );
        self.fed.events.extend(if let State::Asking(gate) = state { Some(Event::withdrawing(gate)) } else { None });
        self.close(id, status, &plain(&text)).map(|()| true)
    }

    /// The newest task that waits, by way of the board and of delegation, for itself.
    pub(super) fn deadlock(&self) -> store::Result<Option<(ThreadId, Task)>> {
        let threads = &self.goal.threads;
        if threads.iter().any(|thread| matches!(thread.state, State::Working(_) | State::Asking(_))) {
            return Ok(None);
        }
        let holder = |task: &String| self.goal.thread_of(task).or(self.goal.own_tasks.contains(task).then_some(LEAD));
        let tasks = (0..threads.len()).map(|id| self.task(id)).collect::<store::Result<Vec<_>>>()?;
        let awaited = |id: ThreadId| {
            let blockers = tasks[id].iter().flat_map(|task| &task.blocked_by).filter_map(holder);
            Vec::from_iter(threads[id].awaited().chain(blockers).filter(|&other| !threads[other].is_over()))
        };
        let waits_for_itself = |&start: &ThreadId| {
            let (mut left, mut seen) = (awaited(start), std::collections::HashSet::new());
            while let Some(id) = left.pop() {
                left.extend(if seen.insert(id) { awaited(id) } else { Vec::new() });
            }
            seen.contains(&start)
        };
        let is_blocked = |&id: &ThreadId| {
            !threads[id].is_over() && tasks[id].as_ref().is_some_and(|task| !task.blocked_by.is_empty())
        };
        Ok((0..threads.len()).filter(is_blocked).rfind(waits_for_itself).and_then(|id| Some((id, tasks[id].clone()?))))
    }

    /// An agent takes one turn at a time in a goal. A program does across goals, since it has one folder.
    fn free_member(&self, agent: usize, elsewhere: &[String]) -> store::Result<Option<Member>> {
        let player = &self.goal.cast[agent];
        let is_busy = self
            .goal
            .threads
            .iter()
            .any(|thread| thread.agent == Some(agent) && matches!(thread.state, State::Working(_)));
        let is_held = plans::gate(self.tx, self.team, &player.name)?.is_some_and(|plan| plan.is_approved.is_none());
        let is_free = !is_busy && !is_held && !(player.is_process && elsewhere.contains(&player.id));
        Ok(self.lineup.iter().find(|member| is_free && member.id == player.id).cloned())
    }

    pub(super) fn start_what_can(&mut self) -> Granted<()> {
        let (mut due, others) = (Vec::new(), super::open_goals(self.tx, self.team)?);
        let elsewhere = Vec::from_iter(
            others
                .iter()
                .filter(|other| other.run != self.goal.run && self.services.engine.find(other.run).is_some())
                .flat_map(Goal::at_work),
        );
        for (id, thread) in self.goal.threads.iter().enumerate().filter(|(_, thread)| thread.state == State::Waiting) {
            let is_ours = |task: &Task| {
                task.status == Status::Pending
                    || thread.turns > 0
                        && (task.status == Status::Completed || task.metadata.run == Some(self.goal.run))
            };
            if thread.awaited().all(|other| self.goal.threads[other].is_over())
                && let task = self.task(id)?
                && task.as_ref().is_none_or(is_ours)
            {
                due.push((id, task));
            }
        }
        due.sort_by_key(|(_, task)| std::cmp::Reverse(task.as_ref().map(|task| task.priority)));
        due.into_iter().try_for_each(|(id, task)| self.start(id, task, &elsewhere))?;
        let lead = self.goal.threads[LEAD].agent.map(|agent| &self.goal.cast[agent]);
        match lead
            .filter(|lead| !self.goal.threads[LEAD].is_over() && self.lineup.iter().all(|member| member.id != lead.id))
        {
            Some(_) => Err(Denial::Conflict(say!(self.news.language, "task-owner-gone"))),
            None => Ok(()),
        }
    }

    fn start(&mut self, id: ThreadId, task: Option<Task>, elsewhere: &[String]) -> Granted<()> {
        let (language, thread) = (self.news.language, &mut self.goal.threads[id]);
        // Its text may have been changed on the board since it was cleared.
        if let Some(text) = task.as_ref().map(Task::text).filter(|_| thread.turns == 0) {
            let before = std::mem::replace(&mut thread.fingerprint, crate::text::digest((thread.agent, &text)));
            thread.is_risky |= before != thread.fingerprint && delegation::is_risky(&text);
        }
        let thread = &self.goal.threads[id];
        if let Some(task) = task.as_ref().filter(|_| thread.is_risky) {
            let feedback = thread
                .slots
                .iter()
                .filter_map(|slot| if let Fill::Text(text) = &slot.fill { Some(text.clone()) } else { None });
            let text = escape(&shorten(&Vec::from_iter(feedback.chain([task.text()])).join("\n"), LONGEST_QUESTION));
            let gate = self.ask(format!("{}\n\n{text}", say!(language, "team-ask-risk", name = task.owner)));
            self.goal.threads[id].state = State::Asking(gate);
            return Ok(());
        }
        // The board may have given it to another since. Nobody's goes to any member before the lead.
        let owner =
            task.as_ref().filter(|_| thread.turns == 0).and_then(|task| self.goal.player(&task.owner)).or(thread.agent);
        let mut candidates =
            owner.map_or_else(|| Vec::from_iter((0..self.goal.cast.len()).rev()), |agent| vec![agent]).into_iter();
        let free = candidates.find_map(|agent| {
            self.free_member(agent, elsewhere).map(|free| free.map(|member| (agent, member))).transpose()
        });
        let Some((agent, member)) = free.transpose()? else { return Ok(()) };
        self.goal.threads[id].agent = Some(agent);
        // A plan that was rejected was for earlier work.
        if self.goal.threads[id].turns == 0 && plans::gate(self.tx, self.team, &member.name)?.is_some() {
            plans::set(self.tx, self.team, &member.name, None)?;
        }
        let turn = self.turn(id, &member)?;
        let is_new = |worktree: &Worktree| self.goal.worktrees.iter().all(|known| known.branch != worktree.branch);
        self.goal.worktrees.extend(turn.worktree.clone().filter(is_new));
        let (after, subject) =
            (Vec::from_iter(turn.previous), task.as_ref().map(|task| task.subject.clone()).unwrap_or_default());
        let own = self
            .goal
            .own_tasks
            .iter()
            .filter(|_| id == LEAD)
            .map(|own| self.board.get(self.tx, own))
            .collect::<store::Result<Vec<_>>>()?;
        for mut task in task.into_iter().chain(own.into_iter().flatten()).filter(|task| task.status == Status::Pending)
        {
            self.board.claim(self.tx, &mut task, &member.name, Some(self.goal.run))?;
        }
        let orders = crate::models::raw(&Orders::Turn(Box::new(turn))).get().to_owned();
        // The lead's turn closes a round, and the turns that it hands out open the next.
        let step = self.add(Step { agent, task: subject, after, orders, ..Step::default() });
        let thread = &mut self.goal.threads[id];
        (thread.state, thread.turns) = (State::Working(step), thread.turns + 1);
        Ok(())
    }
}
