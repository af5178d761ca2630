//! A team's tasks. Each change is checked whole and made in one commit, so of any number who claim a task one has it.

use std::collections::HashSet;

use clap::ValueEnum;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::roster::check_text;
use super::{Team, is_same, plans};
use crate::denial::{Denial, Granted};
use crate::runs::RunId;
use crate::store::{self, Log, Queue, Reader, Tx};
use crate::text::{Language, say, shorten};

/// Both by team, at the task's number.
const TASKS: Log<Task> = Log::new("tasks");
const RESULTS: Log<String> = Log::new("task results");
const TALLIES: Queue<Tally> = Queue::new("boards");
const MOST_TASKS: u32 = 200_000;
const LONGEST_SUBJECT: usize = 500;
const LONGEST_DESCRIPTION: usize = 100_000;
/// An id is its task's number, scrambled in a way that can be undone, so no index is needed.
const SCRAMBLE: u32 = 0x9e37_79b1;
const UNSCRAMBLE: u32 = 0x0e8b_2f51;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum, ToSchema)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[schema(as = TaskStatus)]
pub enum Status {
    #[default]
    Pending,
    InProgress,
    Completed,
    /// By other tasks, or with none left, by its own failure.
    Blocked,
    Cancelled,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TaskPriority)]
pub enum Priority {
    Low,
    #[default]
    Medium,
    High,
    Urgent,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = BoardTask)]
pub struct Task {
    pub id: String,
    pub subject: String,
    pub description: String,
    pub status: Status,
    pub priority: Priority,
    pub owner: String,
    pub locked_by: String,
    #[schema(required)]
    pub locked_at: Option<Timestamp>,
    pub blocks: Vec<String>,
    pub blocked_by: Vec<String>,
    #[schema(required)]
    pub started_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub metadata: Metadata,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = TaskMetadata)]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub duration_seconds: Option<f64>,
    /// The run in which its holder works.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<u64>)]
    pub run: Option<RunId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    made: u32,
    /// In the order of [`Status::ALL`].
    pub counts: [usize; 5],
    pub timed: usize,
    pub seconds: f64,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Pending, Self::InProgress, Self::Completed, Self::Blocked, Self::Cancelled];

    pub fn name(self) -> &'static str {
        ["pending", "in_progress", "completed", "blocked", "cancelled"][self as usize]
    }

    pub fn mark(self) -> &'static str {
        ["⏳", "✍️", "✅", "⛔", "✖️"][self as usize]
    }
}

impl Tally {
    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn is_done(&self) -> bool {
        self.counts[Status::Completed as usize] + self.counts[Status::Cancelled as usize] == self.total()
    }
}

impl Task {
    pub fn text(&self) -> String {
        match self.description.starts_with(self.subject.trim_end_matches('…')) {
            true => self.description.clone(),
            false => format!("{}\n{}", self.subject, self.description).trim().to_owned(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.status == Status::Cancelled || self.status == Status::Blocked && self.blocked_by.is_empty()
    }

    fn unlock(&mut self) {
        (self.locked_by, self.locked_at, self.metadata.run) = Default::default();
    }
}

/// What is left out stays as it was.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Change {
    pub subject: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub priority: Option<Priority>,
    pub status: Option<Status>,
    pub blocks: Vec<String>,
    pub blocked_by: Vec<String>,
}

/// Who makes a change.
pub struct Hand<'a> {
    pub name: &'a str,
    pub run: Option<RunId>,
    /// Whether a task may be taken from this holder.
    pub may_take: &'a dyn Fn(&Task) -> bool,
}

impl Hand<'_> {
    /// For tasks that a goal makes itself.
    pub const OURS: Hand<'static> = Hand { name: "", run: None, may_take: &|_| false };
}

pub fn check_seed(subject: &str, description: &str, language: Language) -> Granted<()> {
    check_text("subject", subject.trim(), 1..=LONGEST_SUBJECT, language)?;
    check_text("description", description, 0..=LONGEST_DESCRIPTION, language)
}

#[derive(Clone, Copy)]
pub struct Board<'a>(pub &'a Team, pub Language);

fn salt(team: &Team) -> u32 {
    (team.key as u32).wrapping_mul(SCRAMBLE).rotate_left(13)
}

fn number(team: &Team, id: &str) -> Option<u64> {
    let scrambled = u32::from_str_radix(id.trim(), 16).ok().filter(|_| id.trim().len() == 8)?;
    Some((scrambled ^ salt(team)).wrapping_mul(UNSCRAMBLE).into())
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    TASKS.remove(tx, team.owner, &team.rows(), 0..=u64::MAX)?;
    RESULTS.remove(tx, team.owner, &team.rows(), 0..=u64::MAX)?;
    TALLIES.remove(tx, team.owner, team.key)
}

impl Board<'_> {
    pub fn tally(self, reader: &impl Reader) -> store::Result<Tally> {
        Ok(TALLIES.get(reader, self.0.owner, self.0.key)?.unwrap_or_default())
    }

    /// Oldest first.
    pub fn all(self, reader: &impl Reader) -> store::Result<Vec<Task>> {
        self.latest(reader, usize::MAX)
    }

    pub fn latest(self, reader: &impl Reader, most: usize) -> store::Result<Vec<Task>> {
        Ok(TASKS.last(reader, self.0.owner, &self.0.rows(), most)?.into_iter().map(|(_, task)| task).collect())
    }

    /// Adds to `json` an array of those in whose JSON all of `needles` stand. None is decoded.
    pub fn list(self, reader: &impl Reader, needles: &[String], json: &mut String) -> store::Result<()> {
        let (finders, mut separator) = (Vec::from_iter(needles.iter().map(memchr::memmem::Finder::new)), "");
        json.push('[');
        TASKS.scan(reader, self.0.owner, &self.0.rows(), |task| {
            if finders.iter().all(|finder| finder.find(task).is_some()) {
                json.extend([std::mem::replace(&mut separator, ","), str::from_utf8(task).unwrap_or("null")]);
            }
        })?;
        json.push(']');
        Ok(())
    }

    pub fn get(self, reader: &impl Reader, id: &str) -> store::Result<Option<Task>> {
        number(self.0, id).map_or(Ok(None), |number| TASKS.get(reader, self.0.owner, &self.0.rows(), number))
    }

    pub fn find(self, reader: &impl Reader, id: &str) -> Granted<Task> {
        self.get(reader, id)?
            .ok_or_else(|| Denial::Missing(say!(self.1, "task-unknown", id = shorten(id, 40), team = self.0.name)))
    }

    /// What came of it, or why it failed.
    pub fn result(self, reader: &impl Reader, id: &str) -> store::Result<Option<String>> {
        number(self.0, id).map_or(Ok(None), |number| RESULTS.get(reader, self.0.owner, &self.0.rows(), number))
    }

    pub fn set_result(self, tx: &mut Tx, id: &str, text: &str) -> store::Result<()> {
        number(self.0, id)
            .map_or(Ok(()), |number| RESULTS.put(tx, self.0.owner, &self.0.rows(), number, &text.to_owned()))
    }

    /// Keeps the tally true.
    pub(super) fn put(self, tx: &mut Tx, task: &Task) -> store::Result<()> {
        let (Self(team, _), mut tally, old) = (self, self.tally(tx)?, self.get(tx, &task.id)?);
        let number = number(team, &task.id).unwrap_or_default();
        for (task, sign) in old.iter().map(|old| (old, -1)).chain([(task, 1)]) {
            let count = &mut tally.counts[task.status as usize];
            *count = count.saturating_add_signed(sign);
            if let Some(seconds) = task.metadata.duration_seconds {
                (tally.timed, tally.seconds) =
                    (tally.timed.saturating_add_signed(sign), tally.seconds + seconds * sign as f64);
            }
        }
        tally.made = tally.made.max(number as u32);
        TALLIES.put(tx, team.owner, team.key, &tally)?;
        TASKS.put(tx, team.owner, &team.rows(), number, task)
    }

    fn touch(self, tx: &mut Tx, task: &mut Task) -> store::Result<()> {
        task.updated_at = Timestamp::now();
        self.put(tx, task)
    }

    pub fn create(self, tx: &mut Tx, change: &Change, hand: &Hand<'_>) -> Granted<Task> {
        let made = self.tally(tx)?.made;
        if made >= MOST_TASKS {
            return Err(Denial::Invalid(say!(self.1, "task-too-many", limit = MOST_TASKS as usize)));
        }
        let id = format!("{:08x}", (made + 1).wrapping_mul(SCRAMBLE) ^ salt(self.0));
        self.change(tx, Task { id, created_at: Timestamp::now(), ..Task::default() }, change, hand)
    }

    pub fn update(self, tx: &mut Tx, id: &str, change: &Change, hand: &Hand<'_>) -> Granted<Task> {
        let task = self.find(tx, id)?;
        self.change(tx, task, change, hand)
    }

    fn change(self, tx: &mut Tx, mut task: Task, change: &Change, hand: &Hand<'_>) -> Granted<Task> {
        let Change { subject, description, owner, priority, status, blocks, blocked_by } = change.clone();
        task.subject = subject.map_or(task.subject, |subject| subject.trim().to_owned());
        task.description = description.unwrap_or(task.description);
        if let Some(owner) = owner {
            let member = self.0.lineup(tx)?.into_iter().find(|member| member.goes_by(&owner));
            task.owner = member.map_or_else(|| owner.trim().to_owned(), |member| member.name);
        }
        task.priority = priority.unwrap_or(task.priority);
        check_seed(&task.subject, &task.description, self.1)?;
        check_text("owner", &task.owner, 0..=LONGEST_SUBJECT, self.1)?;
        let linked = |ids: Vec<String>| {
            let ids = std::collections::BTreeSet::from_iter(
                ids.iter().map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty()),
            );
            ids.iter().map(|id| self.find(tx, id)).collect::<Granted<Vec<Task>>>()
        };
        let (mut later, mut earlier) = (linked(blocks)?, linked(blocked_by)?);
        later.retain(|later| !task.blocks.contains(&later.id));
        earlier.retain(|earlier| !earlier.blocks.contains(&task.id));
        task.blocks.extend(later.iter().map(|later| later.id.clone()));
        task.blocked_by.extend(
            earlier.iter().filter(|earlier| earlier.status != Status::Completed).map(|earlier| earlier.id.clone()),
        );
        if !later.is_empty() || !earlier.is_empty() {
            self.check_no_cycle(tx, &task, &earlier)?;
        }
        status.map_or(Ok(()), |status| self.check_move(tx, &task, status, hand))?;
        for mut earlier in earlier {
            earlier.blocks.push(task.id.clone());
            self.touch(tx, &mut earlier)?;
        }
        for mut later in later.into_iter().filter(|_| task.status != Status::Completed) {
            later.blocked_by.push(task.id.clone());
            let status = later.status;
            self.settle(tx, &mut later, status)?;
        }
        match status {
            Some(Status::InProgress) => self.claim(tx, &mut task, hand.name, hand.run)?,
            status => {
                let status = status.unwrap_or(task.status);
                self.settle(tx, &mut task, status)?;
            }
        }
        Ok(task)
    }

    /// `task` has its new links, and `earlier` are the tasks that are about to lead to it.
    fn check_no_cycle(self, reader: &impl Reader, task: &Task, earlier: &[Task]) -> Granted<()> {
        let (mut left, mut seen) = (task.blocks.clone(), HashSet::new());
        let closes = |id: &String| *id == task.id || earlier.iter().any(|earlier| earlier.id == *id);
        left.extend(earlier.iter().map(|earlier| earlier.id.clone()).filter(|id| *id == task.id));
        while let Some(id) = left.pop() {
            if closes(&id) {
                return Err(Denial::Invalid(say!(
                    self.1,
                    "task-cycle",
                    id = task.id,
                    other = earlier.first().map_or(&id, |first| &first.id)
                )));
            }
            if seen.insert(id.clone()) {
                left.extend(self.get(reader, &id)?.map(|later| later.blocks).unwrap_or_default());
            }
        }
        Ok(())
    }

    fn check_move(self, reader: &impl Reader, task: &Task, status: Status, hand: &Hand<'_>) -> Granted<()> {
        let (Self(team, language), id) = (self, &task.id);
        let is_work = matches!(status, Status::InProgress | Status::Completed);
        Err(Denial::Conflict(match () {
            () if task.status == Status::InProgress
                && !is_same(&task.locked_by, hand.name)
                && !(hand.may_take)(task) =>
            {
                say!(language, "task-locked", id = id, name = task.locked_by)
            }
            () if is_work && !task.blocked_by.is_empty() => {
                say!(language, "task-blocked", id = id, others = task.blocked_by.join(", "))
            }
            () if status == Status::InProgress && task.status == Status::Completed => {
                say!(language, "task-completed", id = id)
            }
            () if is_work && let Some(plan) = plans::gate(reader, team, hand.name)? => {
                say!(language, "task-plan-first", name = hand.name, plan = plan.id)
            }
            () => return Ok(()),
        }))
    }

    pub(super) fn claim(self, tx: &mut Tx, task: &mut Task, name: &str, run: Option<RunId>) -> store::Result<()> {
        let now = Timestamp::now();
        (task.status, task.locked_by, task.locked_at, task.metadata.run) =
            (Status::InProgress, name.to_owned(), Some(now), run);
        task.started_at.get_or_insert(now);
        if task.owner.is_empty() {
            name.clone_into(&mut task.owner);
        }
        self.touch(tx, task)
    }

    /// Moves it to `status`, and frees what it blocked if that is its completion.
    pub(super) fn settle(self, tx: &mut Tx, task: &mut Task, status: Status) -> store::Result<()> {
        let is_completion = status == Status::Completed && task.status != Status::Completed;
        task.status = if status == Status::Pending && !task.blocked_by.is_empty() { Status::Blocked } else { status };
        if status != Status::InProgress {
            task.unlock();
        }
        if is_completion {
            task.metadata.duration_seconds =
                task.started_at.map(|start| Timestamp::now().duration_since(start).as_millis() as f64 / 1000.0);
            for id in &task.blocks {
                let Some(mut later) = self.get(tx, id)?.filter(|later| later.blocked_by.contains(&task.id)) else {
                    continue;
                };
                later.blocked_by.retain(|id| *id != task.id);
                if later.blocked_by.is_empty() && later.status == Status::Blocked {
                    later.status = Status::Pending;
                }
                self.touch(tx, &mut later)?;
            }
        }
        self.touch(tx, task)
    }

    /// Gives back a task that is still in this agent's hands. Says whether it was.
    pub fn release(self, tx: &mut Tx, id: &str, name: &str) -> store::Result<bool> {
        let held = self.get(tx, id)?.filter(|task| task.status == Status::InProgress && is_same(&task.locked_by, name));
        held.map_or(Ok(false), |mut task| self.settle(tx, &mut task, Status::Pending).map(|()| true))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_id_gives_its_number_back() {
        assert_eq!(super::SCRAMBLE.wrapping_mul(super::UNSCRAMBLE), 1);
    }
}
