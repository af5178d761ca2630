//! Takes a goal's finished steps to the board, and its next steps from there, all in the commit that saves the former.

use std::sync::Arc;

use caravan_bots::markdown::escape;

use super::delegation::{self, Ask, MOST_ANCESTORS};
use super::orders::Orders;
use super::{Fill, Goal, LEAD, Slot, State, ThreadId, set_open};
use crate::agent::prompt;
use crate::denial::{Denial, Granted};
use crate::models::{Failure, FaultKind, Reply, Usage};
use crate::outbox::{Letter, Place};
use crate::runs::{Deed, Event, Fed, Outcome, RunId, Step, StepId};
use crate::services::Services;
use crate::store::{self, OwnerId, Tx};
use crate::teams::board::{Board, Change, Hand, Status, Task};
use crate::teams::costs::{self, Cost};
use crate::teams::git::Worktree;
use crate::teams::mail::{self, Kind, Message};
use crate::teams::{Member, Team, is_same, plans, roster};
use crate::text::{Language, one_line, plain, say, shorten};

/// In which a thread may delegate. The next must be its answer.
pub const MOST_TURNS: u32 = 8;
const MOST_PER_TURN: usize = 8;
const MOST_FAILURES: usize = 3;
const MOST_TIMES_SENT_BACK: u32 = 2;
const LONGEST_SUBJECT: usize = 120;
const LONGEST_REMARK: usize = 1500;
const LONGEST_QUESTION: usize = 6000;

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

    fn name(&self, id: ThreadId) -> String {
        self.goal.threads[id].agent.map(|agent| self.goal.cast[agent].name.clone()).unwrap_or_default()
    }

    fn task(&self, id: ThreadId) -> store::Result<Option<Task>> {
        self.goal.threads[id].task.as_ref().map_or(Ok(None), |task| self.board.get(self.tx, task))
    }

    fn refusal(&self, kind: &str) -> Fill {
        let all = prompt!(self.services.prompts, "team/refusals");
        Fill::Text(
            all.lines().find_map(|line| line.strip_prefix(kind)?.strip_prefix(':')).unwrap_or(kind).trim().to_owned(),
        )
    }

    /// It may have been taken in before.
    fn take(&mut self, Ended { step, result, files }: &Ended) -> Granted<()> {
        let (language, is_yes) = (self.news.language, result.as_ref().is_ok_and(Deed::is_yes));
        if let Some(place) = self.goal.plan_gates.iter().position(|(_, gate)| gate == step) {
            let (plan, _) = self.goal.plan_gates.remove(place);
            return match plans::decide(self.tx, self.team, language, mail::USER, &plan, is_yes, "") {
                Err(Denial::Missing(_)) => Ok(()),
                decided => decided.map(drop),
            };
        }
        let found = self
            .goal
            .threads
            .iter()
            .position(|thread| matches!(thread.state, State::Asking(own) | State::Working(own) if own == *step));
        let Some(id) = found else { return self.take_in_ending(*step, result) };
        if self.goal.threads[id].state == State::Asking(*step) {
            (self.goal.threads[id].state, self.goal.threads[id].is_risky) = (State::Waiting, false);
            return if is_yes {
                Ok(())
            } else {
                self.close(id, Status::Cancelled, &plain(&say!(language, "task-declined")))
            };
        }
        self.goal.files.extend(Vec::from_iter(files.iter().filter(|file| !self.goal.files.contains(file)).cloned()));
        self.take_back_claims(id)?;
        let failure = match result {
            Ok(reply) => return self.take_reply(id, *step, reply),
            Err(failure) => failure,
        };
        // The run ends, and trying it again tries this step again.
        if id == LEAD {
            self.fed.end = Some(Outcome::Failed(failure.clone()));
            return Ok(());
        }
        self.fed.events.push(Event::Skipped { step: *step });
        let thread = &mut self.goal.threads[id];
        thread.deaths += 1;
        if failure.0.iter().any(|fault| fault.kind == FaultKind::Died) && (thread.deaths as usize) < MOST_FAILURES {
            (thread.state, thread.last) = (State::Waiting, Some(*step));
            thread.slots.push(Slot { call: None, fill: Fill::Text(prompt!(self.services.prompts, "team/again")) });
            let (task, name) = (thread.task.clone().unwrap_or_default(), self.name(id));
            return self.give_back(&task, &name);
        }
        self.close(id, Status::Blocked, &plain(&failure.explain(language)))
    }

    fn give_back(&mut self, task: &str, name: &str) -> Granted<()> {
        if self.board.release(self.tx, task, name)?
            && let Some(leader) = self.lineup.first()
        {
            let message = Message::new(
                Kind::Message,
                name,
                &leader.name,
                &plain(&say!(self.news.language, "task-given-back", id = task, name = name)),
            );
            mail::note(self.tx, self.team, &message).and_then(|()| mail::put(self.tx, self.team, &message))?;
        }
        Ok(())
    }

    fn take_back_claims(&mut self, id: ThreadId) -> Granted<()> {
        let (name, own) = (self.name(id), self.goal.threads[id].task.clone());
        let claims = Vec::from_iter(self.goal.claimed.extract_if(.., |(_, holder)| is_same(holder, &name)));
        let is_other = |task: &String| Some(task) != own.as_ref() && !self.goal.own_tasks.contains(task);
        Vec::from_iter(claims.into_iter().map(|(task, _)| task).filter(is_other))
            .iter()
            .try_for_each(|task| self.give_back(task, &name))
    }

    fn take_reply(&mut self, id: ThreadId, step: StepId, reply: &Reply) -> Granted<()> {
        let (asks, name, language) = (delegation::read(reply), self.name(id), self.news.language);
        let thread = &mut self.goal.threads[id];
        (thread.state, thread.last) = (State::Waiting, Some(step));
        if thread.turns > MOST_TURNS && !asks.is_empty() {
            return match id {
                LEAD => self.finish(id, &self.work_so_far()?),
                _ => self.close(id, Status::Blocked, &plain(&say!(language, "task-endless"))),
            };
        }
        let mut made = Vec::new();
        for (call, ask) in asks {
            if let Some(fill) = self.grant(id, call.clone(), ask, &mut made)? {
                self.goal.threads[id].slots.push(Slot { call, fill });
            }
        }
        let (gate, thread) = (plans::gate(self.tx, self.team, &name)?, &mut self.goal.threads[id]);
        match gate {
            _ if !thread.slots.is_empty() => Ok(()),
            Some(plan) if plan.is_approved == Some(false) && thread.knows_of_rejection => {
                plans::set(self.tx, self.team, &name, None)?;
                if id == LEAD {
                    self.finish(id, &reply.text)
                } else {
                    self.close(id, Status::Blocked, &plain(&say!(language, "task-plan-rejected")))
                }
            }
            Some(_) if thread.turns <= MOST_TURNS => {
                thread.slots.push(Slot { call: None, fill: Fill::Plan });
                Ok(())
            }
            Some(_) if id != LEAD => self.close(id, Status::Blocked, &plain(&say!(language, "task-endless"))),
            _ if id == LEAD && thread.steers < self.news.steers.len() => Ok(()),
            _ => self.finish(id, &reply.text),
        }
    }

    /// A leader that will not stop delegating leaves no report, and the members' work stands in for it.
    fn work_so_far(&self) -> store::Result<String> {
        let mut parts = vec![say!(self.news.language, "team-no-report")];
        for thread in self.goal.threads.iter().filter(|thread| thread.state == State::Done) {
            parts.extend(thread.task.as_ref().map_or(Ok(None), |task| self.board.result(self.tx, task))?);
        }
        Ok(parts.join("\n\n"))
    }

    /// Returns what the asker is to be told, unless a new thread will tell it. `made` has this turn's tasks so far.
    fn grant(&mut self, id: ThreadId, call: Option<String>, ask: Ask, made: &mut Vec<Task>) -> Granted<Option<Fill>> {
        let (assignee, text, blocked_by) = match ask {
            Ask::Malformed => return Ok(Some(self.refusal("malformed"))),
            Ask::SendBack { task, feedback } => return self.send_back(id, task.trim(), &feedback).map(Some),
            Ask::Plan(text) => {
                return plans::submit(self.tx, self.team, self.news.language, &self.name(id), &text)
                    .map(|_| Some(Fill::Plan));
            }
            Ask::Step { assignee, task } => {
                (assignee, task, Vec::from_iter(made.last().map(|before| before.id.clone())))
            }
            Ask::Delegate { assignee, task, after } => {
                let is_named =
                    |task: &&Task| after.iter().any(|name| self.goal.player(name) == self.goal.player(&task.owner));
                (assignee, task, made.iter().filter(is_named).map(|task| task.id.clone()).collect())
            }
        };
        let (text, agent) = (text.trim(), self.goal.assignee(id, &assignee));
        let same = Vec::from_iter(
            self.goal.threads.iter().filter(|thread| thread.fingerprint == crate::text::digest((agent, text))),
        );
        let agent = match agent {
            Some(_) if id != LEAD && self.goal.ancestors(id) >= MOST_ANCESTORS => Err("too-deep"),
            Some(_) if same.iter().any(|thread| thread.state != State::Failed) => Err("repeated"),
            Some(_) if same.len() >= MOST_FAILURES => Err("looping"),
            Some(_) if made.len() >= MOST_PER_TURN || !self.goal.has_room_under(id) => Err("too-many"),
            agent => agent.filter(|_| !text.is_empty()).ok_or("malformed"),
        };
        let owner = match agent {
            Ok(agent) => self.goal.cast[agent].name.clone(),
            Err(kind) => return Ok(Some(self.refusal(kind))),
        };
        let subject = shorten(text.lines().next().unwrap_or_default(), LONGEST_SUBJECT);
        let change = Change {
            subject: Some(subject),
            description: Some(text.to_owned()),
            owner: Some(owner.clone()),
            blocked_by,
            ..Change::default()
        };
        let task = match self.board.create(self.tx, &change, &Hand::OURS) {
            Err(Denial::Invalid(why)) => return Ok(Some(Fill::Text(plain(&why)))),
            task => task?,
        };
        mail::note(self.tx, self.team, &Message::new(Kind::Message, &self.name(id), &owner, text))?;
        self.goal.add_thread(&task, Some(id), call).is_risky = delegation::is_risky(text);
        made.push(task);
        Ok(None)
    }

    fn send_back(&mut self, id: ThreadId, task: &str, feedback: &str) -> Granted<Fill> {
        let may = |child: &ThreadId| {
            let child = &self.goal.threads[*child];
            child.parent == Some(id)
                && child.state == State::Done
                && child.last.is_some()
                && child.times_sent_back < MOST_TIMES_SENT_BACK
        };
        let Some((child, mut task)) = self.goal.thread_of(task).filter(may).zip(self.board.get(self.tx, task)?) else {
            return Ok(self.refusal("not-yours"));
        };
        self.board.settle(self.tx, &mut task, Status::Pending)?;
        mail::note(self.tx, self.team, &Message::new(Kind::Message, &self.name(id), &self.name(child), feedback))?;
        let thread = &mut self.goal.threads[child];
        (thread.state, thread.times_sent_back, thread.is_risky) =
            (State::Waiting, thread.times_sent_back + 1, delegation::is_risky(feedback));
        thread.slots.push(Slot {
            call: None,
            fill: Fill::Text(prompt!(self.services.prompts, "team/sent-back", feedback = feedback)),
        });
        Ok(Fill::Child(child))
    }

    fn finish(&mut self, id: ThreadId, text: &str) -> Granted<()> {
        if id != LEAD {
            return self.close(id, Status::Completed, text);
        }
        (self.goal.threads[id].state, self.goal.report) = (State::Done, text.to_owned());
        for task in &self.goal.own_tasks {
            let mut task = self.board.find(self.tx, task)?;
            task.blocked_by.clear();
            self.board
                .set_result(self.tx, &task.id, text)
                .and_then(|()| self.board.settle(self.tx, &mut task, Status::Completed))?;
        }
        Ok(())
    }

    /// Ends a task's thread, and has its member say so under its own name.
    fn close(&mut self, id: ThreadId, status: Status, text: &str) -> Granted<()> {
        self.goal.threads[id].state = if status == Status::Completed { State::Done } else { State::Failed };
        let Some(mut task) = self.task(id)? else { return Ok(()) };
        self.board.set_result(self.tx, &task.id, text).and_then(|()| self.board.settle(self.tx, &mut task, status))?;
        let (name, to) = (self.name(id), self.name(self.goal.threads[id].parent.unwrap_or(LEAD)));
        mail::note(self.tx, self.team, &Message::new(Kind::Message, &name, &to, text))?;
        let route = self
            .goal
            .origin
            .route
            .as_ref()
            .filter(|_| self.goal.is_shown && !self.team.is_general() && status == Status::Completed);
        if let Some((route, member)) = route.zip(self.lineup.iter().find(|member| member.name == name)) {
            let remark = format!(
                "{} · {}\n{}",
                member.signature(),
                escape(&one_line(&task.subject)),
                shorten(text, LONGEST_REMARK)
            );
            self.services.outbox.put(self.tx, Letter::new(route, remark).at(Place::Aside))?;
        }
        Ok(())
    }

    /// A person is asked about each plan that holds up this goal, until they or the leader answer.
    fn ask_about_plans(&mut self) -> store::Result<()> {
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
    fn follow_board(&mut self, id: ThreadId) -> Granted<bool> {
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
    fn deadlock(&self) -> store::Result<Option<(ThreadId, Task)>> {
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

    fn start_what_can(&mut self) -> Granted<()> {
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
