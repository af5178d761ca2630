//! Takes a step that has ended to its thread and to the board.

use caravan_bots::markdown::escape;

use super::dispatch::{Dispatcher, Ended, MOST_FAILURES, MOST_TURNS};
use super::{Fill, LEAD, Slot, State, ThreadId, delegation};
use crate::agent::prompt;
use crate::denial::{Denial, Granted};
use crate::models::{FaultKind, Reply};
use crate::outbox::{Letter, Place};
use crate::runs::{Deed, Event, Outcome, StepId};
use crate::store;
use crate::teams::board::Status;
use crate::teams::mail::{self, Kind, Message};
use crate::teams::{is_same, plans};
use crate::text::{one_line, plain, say, shorten};

const LONGEST_REMARK: usize = 1500;

impl Dispatcher<'_> {
    /// It may have been taken in before.
    pub(super) fn take(&mut self, Ended { step, result, files }: &Ended) -> Granted<()> {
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
        let has = |kind| failure.0.iter().any(|fault| fault.kind == kind);
        if (has(FaultKind::Died) || has(FaultKind::Lost)) && (thread.deaths as usize) < MOST_FAILURES {
            (thread.state, thread.last) = (State::Waiting, Some(*step));
            thread.slots.push(Slot { call: None, fill: Fill::Text(prompt!(self.services.prompts, "team/again")) });
            let (task, name) = (thread.task.clone().unwrap_or_default(), self.name(id));
            if has(FaultKind::Lost) {
                let subject = self.task(id)?.map(|task| task.subject).unwrap_or_default();
                let question = say!(language, "team-ask-again", name = name, task = subject);
                self.goal.threads[id].state =
                    State::Asking(self.ask(format!("{question} {}", failure.explain(language))));
            }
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
    pub(super) fn close(&mut self, id: ThreadId, status: Status, text: &str) -> Granted<()> {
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
}
