//! `caravan task`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Desk;
use crate::denial::Granted;
use crate::models::raw;
use crate::runs::RunId;
use crate::store::{self, Reader, Tx};
use crate::teams::board::{Board, Change, Hand, Status, Task};
use crate::teams::mail::Message;
use crate::teams::verbs::{TaskFields, TaskVerb, Whose};
use crate::teams::{Team, goal, overview};

/// One look at a board that is being waited for.
#[derive(Serialize, Deserialize)]
pub struct Look {
    pub is_done: bool,
    pub counts: BTreeMap<String, usize>,
    pub messages: Vec<Message>,
}

#[derive(Serialize)]
struct Stats {
    #[serde(flatten)]
    counts: BTreeMap<&'static str, usize>,
    timed_completed: usize,
    avg_duration_seconds: f64,
}

impl From<TaskFields> for Change {
    fn from(TaskFields { description, owner, priority, blocks, blocked_by }: TaskFields) -> Self {
        Self { description, owner, priority, blocks, blocked_by, ..Self::default() }
    }
}

impl Desk {
    pub(super) async fn task(&self, verb: TaskVerb) -> Granted<String> {
        let language = self.language();
        match verb {
            TaskVerb::Create { team, subject, fields } => {
                let change = Change { subject: Some(subject), ..fields.into() };
                let create = self.write(team, move |tx, desk, team| {
                    let task = Board(team, language).create(tx, &change, &Hand::OURS)?;
                    Ok(goal::adopt(tx, team, &task, desk.pass.as_deref()).map(|()| task)?)
                });
                self.show(&create.await?, Task::line)
            }
            TaskVerb::Update { team, task_id, status, subject, force, fields } => {
                let (change, force) = (Change { subject, status, ..fields.into() }, force && self.as_leader().is_ok());
                self.show(
                    &self.write(team, move |tx, desk, team| desk.update(tx, team, &task_id, &change, force)).await?,
                    Task::line,
                )
            }
            TaskVerb::Get { team, task_id } => {
                #[derive(Serialize)]
                struct Whole {
                    #[serde(flatten)]
                    task: Task,
                    result: Option<String>,
                }
                let read = self.read(&team, |reader, team| {
                    Ok(Whole {
                        task: Board(team, language).find(reader, &task_id)?,
                        result: Board(team, language).result(reader, &task_id)?,
                    })
                });
                self.show(&read.await?, |Whole { task, result }| {
                    let blockers = String::from_iter(task.blocked_by.iter().map(|id| format!(" ← {id}")));
                    format!(
                        "{}{blockers}\n{}\n\n{}",
                        task.line(),
                        task.description,
                        result.as_deref().unwrap_or_default()
                    )
                    .trim()
                    .to_owned()
                })
            }
            TaskVerb::List { team, status, owner, priority, sort_priority } => {
                let members = self.read(&team, |reader, team| Ok(team.lineup(reader)?)).await?;
                let owner = owner.map(|owner| {
                    members.into_iter().find(|member| member.goes_by(&owner)).map_or(owner, |member| member.name)
                });
                let fields = [
                    ("status", status.map(|status| raw(&status))),
                    ("owner", owner.map(|owner| raw(&owner))),
                    ("priority", priority.map(|priority| raw(&priority))),
                ];
                let needles = Vec::from_iter(
                    fields.into_iter().filter_map(|(name, value)| Some(format!("\"{name}\":{}", value?))),
                );
                self.list_tasks(&team, &needles, sort_priority).await
            }
            TaskVerb::Stats { team } => {
                let tally = self.read(&team, |reader, team| Ok(Board(team, language).tally(reader)?)).await?;
                let stats = Stats {
                    counts: overview::counts(&tally),
                    timed_completed: tally.timed,
                    avg_duration_seconds: tally.seconds / tally.timed.max(1) as f64,
                };
                self.show(&stats, |stats| {
                    Vec::from_iter(stats.counts.iter().map(|(status, count)| format!("{status} {count}"))).join("\n")
                })
            }
            TaskVerb::Wait { team, agent, poll_interval, .. } => {
                Ok(raw(&self.look(team, agent, poll_interval).await?).to_string())
            }
        }
    }

    fn update(&self, tx: &mut Tx, team: &Team, id: &str, change: &Change, force: bool) -> Granted<Task> {
        let is_dead = |task: &Task| task.metadata.run.is_some_and(|run| self.services.engine.find(run).is_none());
        let hand = Hand {
            name: &self.speaker(None)?,
            run: self.pass.as_ref().map(|pass| pass.run),
            may_take: &|task| force || is_dead(task),
        };
        let task = goal::update_task(tx, Board(team, self.language()), id, change, &hand, self.pass.as_deref())?;
        if let Some(pass) = self.pass.as_ref().filter(|_| change.status == Some(Status::InProgress)) {
            goal::note_claim(tx, pass, &task)?;
        }
        Ok(task)
    }

    /// As JSON, stored tasks are passed on unread.
    async fn list_tasks(&self, team: &str, needles: &[String], by_priority: bool) -> Granted<String> {
        let read = self.read(team, |reader, team| {
            let mut list = String::new();
            Ok(Board(team, self.language()).list(reader, needles, &mut list).map(|()| list)?)
        });
        let list = read.await?;
        if self.json && !by_priority {
            return Ok(list);
        }
        let mut tasks: Vec<Task> =
            serde_json::from_str(&list).map_err(|error| crate::denial::Denial::of_error(error.into()))?;
        tasks.sort_by_key(|task| std::cmp::Reverse(by_priority.then_some(task.priority)));
        self.list(tasks, Task::line)
    }

    /// Goals count too, but not for a program, which would wait for its own.
    fn is_done(&self, reader: &impl Reader, team: &Team) -> store::Result<bool> {
        let is_going = |run: &RunId| self.pass.is_none() && self.services.engine.find(*run).is_some();
        Ok(Board(team, self.language()).tally(reader)?.is_done()
            && !goal::open_runs(reader, team)?.iter().any(is_going))
    }

    /// With `seconds`, it only waits so long for the board to be done. With none, it empties the inbox of whoever
    /// waits, by default the leader.
    async fn look(&self, name: String, agent: Option<String>, seconds: f64) -> Granted<Look> {
        let team = self.team(&name).await?;
        let mut changes = team.watch(&self.services);
        let done = async {
            while !self.services.store.read(|reader| self.is_done(reader, &team)).await.unwrap_or(true)
                && changes.changed().await.is_ok()
            {}
        };
        let _ = tokio::time::timeout(Duration::try_from_secs_f64(seconds).unwrap_or_default(), done).await;
        let (tally, is_done) = self
            .read(&name, |reader, team| Ok((Board(team, self.language()).tally(reader)?, self.is_done(reader, team)?)))
            .await?;
        let counts = overview::counts(&tally).into_iter().map(|(status, count)| (status.to_owned(), count)).collect();
        let messages =
            if seconds > 0.0 { Vec::new() } else { self.receive(Whose { team: name, agent }, usize::MAX).await? };
        Ok(Look { is_done, counts, messages })
    }
}
