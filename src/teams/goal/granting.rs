//! Makes tasks of what an agent asks of others, or refuses it by one of the guards.

use super::delegation::{self, Ask, MOST_ANCESTORS};
use super::dispatch::{Dispatcher, MOST_FAILURES};
use super::{Fill, LEAD, Slot, State, ThreadId};
use crate::agent::prompt;
use crate::denial::{Denial, Granted};
use crate::teams::board::{Change, Hand, Status, Task};
use crate::teams::mail::{self, Kind, Message};
use crate::teams::plans;
use crate::text::{plain, shorten};

const MOST_PER_TURN: usize = 8;
const MOST_TIMES_SENT_BACK: u32 = 2;
const LONGEST_SUBJECT: usize = 120;

impl Dispatcher<'_> {
    fn refusal(&self, kind: &str) -> Fill {
        let all = prompt!(self.services.prompts, "team/refusals");
        Fill::Text(
            all.lines().find_map(|line| line.strip_prefix(kind)?.strip_prefix(':')).unwrap_or(kind).trim().to_owned(),
        )
    }

    /// Returns what the asker is to be told, unless a new thread will tell it. `made` has this turn's tasks so far.
    pub(super) fn grant(
        &mut self,
        id: ThreadId,
        call: Option<String>,
        ask: Ask,
        made: &mut Vec<Task>,
    ) -> Granted<Option<Fill>> {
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
        let fingerprint = crate::text::digest((agent, text));
        let same = Vec::from_iter(self.goal.threads.iter().filter(|thread| thread.fingerprint == fingerprint));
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
}
