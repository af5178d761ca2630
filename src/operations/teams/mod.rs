//! The verbs of teams. They act as the operator, or as the member whose program has sent them.

mod costs;
mod goals;
mod mail;
mod roster;
mod tasks;
mod workspaces;

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::BoxFuture;
use serde::Serialize;

pub use self::goals::{Ending, Started};
pub use self::tasks::Look;
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::services::Services;
use crate::store::{Reader, Snapshot, Tx};
use crate::teams::runtimes::{Pass, Search};
use crate::teams::verbs::{BoardVerb, Request, Verb};
use crate::teams::{self, Team, is_same, overview};
use crate::text::{Language, say};
use crate::{operator, sessions};

const MOST_TASKS_SHOWN: usize = 50;

/// What a verb is done with.
#[derive(Clone)]
struct Desk {
    services: Arc<Services>,
    origin: Origin,
    pass: Option<Arc<Pass>>,
    json: bool,
    agent: Option<String>,
    search: Search,
}

pub async fn perform(
    services: &Arc<Services>,
    Request { verb, json, agent, search }: Request,
    pass: Option<Arc<Pass>>,
) -> Result<String> {
    let (origin, agent) = match &pass {
        Some(pass) => (pass.origin.clone(), Some(pass.agent.clone())),
        None => {
            let operator = operator::identity(services).await?;
            let origin = services.store.read(|reader| sessions::origin(reader, operator, None)).await?;
            (Origin { language: Language::of_system(), ..origin }, agent)
        }
    };
    let desk = Desk { services: Arc::clone(services), origin, pass, json, agent, search };
    Ok(match verb {
        Verb::Launch(launch) => desk.launch(launch).await,
        Verb::Spawn(spawn) => desk.spawn(spawn).await,
        Verb::Result { run } => desk.result(run).await,
        Verb::Cancel { run } => desk.cancel(run).await,
        Verb::Team(verb) => desk.team_verb(verb).await,
        Verb::Cost(verb) => desk.cost(verb).await,
        Verb::Task(verb) => desk.task(verb).await,
        Verb::Inbox(verb) => desk.inbox(verb).await,
        Verb::Plan(verb) => desk.plan(verb).await,
        Verb::Lifecycle(verb) => desk.lifecycle(verb).await,
        Verb::Workspace(verb) => desk.workspace(verb).await,
        Verb::Board(BoardVerb::Show { team }) => desk.board(&team).await,
        Verb::Board(BoardVerb::Overview) => desk.discover().await,
        Verb::Permission { action } if let Some(pass) = &desk.pass => {
            Ok(pass.is_allowed(services, action).await.to_string())
        }
        Verb::Board(_) | Verb::Template(_) | Verb::Config(_) | Verb::Permission { .. } => Err(desk.refusal()),
    }?)
}

/// For a program on a worker.
pub fn perform_under_pass(
    services: Arc<Services>,
    pass: Arc<Pass>,
    request: Request,
) -> BoxFuture<'static, Result<String>> {
    Box::pin(async move { perform(&services, request, Some(pass)).await })
}

impl Desk {
    fn language(&self) -> Language {
        self.origin.language
    }

    fn refusal(&self) -> Denial {
        Denial::Forbidden(say!(self.language(), "runtime-own-team"))
    }

    fn as_operator(&self) -> Granted<()> {
        self.pass.as_ref().map_or(Ok(()), |_| Err(self.refusal()))
    }

    fn as_leader(&self) -> Granted<()> {
        if self.pass.as_ref().is_none_or(|pass| pass.leads) { Ok(()) } else { Err(self.refusal()) }
    }

    /// A program speaks for itself alone.
    fn speaker(&self, claimed: Option<&str>) -> Granted<String> {
        match (&self.pass, claimed) {
            (Some(pass), Some(name)) if !is_same(name, &pass.agent) => Err(self.refusal()),
            (None, Some(name)) => teams::roster::check_name(name, self.language()).map(|()| name.trim().to_owned()),
            _ => Ok(self.agent.clone().unwrap_or_else(|| teams::mail::USER.to_owned())),
        }
    }

    fn find(&self, reader: &impl Reader, name: &str) -> Granted<Team> {
        match (teams::roster::find(reader, self.origin.owner, self.language(), name), &self.pass) {
            (Ok(team), Some(pass)) if team.key != pass.team => Err(self.refusal()),
            (Err(Denial::Missing(_)), Some(_)) => Err(self.refusal()),
            (found, _) => found,
        }
    }

    async fn team(&self, name: &str) -> Granted<Team> {
        self.read(name, |_, team| Ok(team.clone())).await
    }

    async fn read<T>(&self, name: &str, read: impl Fn(&Snapshot, &Team) -> Granted<T>) -> Granted<T> {
        self.services.store.try_read(|reader| read(reader, &self.find(reader, name)?)).await
    }

    async fn write<T: Send + 'static>(
        &self,
        name: String,
        change: impl Fn(&mut Tx, &Self, &Team) -> Granted<T> + Send + 'static,
    ) -> Granted<T> {
        let desk = self.clone();
        let write = self.services.store.try_write(move |tx| {
            let team = desk.find(tx, &name)?;
            change(tx, &desk, &team).inspect(|_| team.announce(tx, &desk.services))
        });
        write.await
    }

    fn show<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Granted<String> {
        Ok(if self.json { crate::models::raw(value).get().to_owned() } else { text(value) })
    }

    fn list<T: Serialize>(&self, items: Vec<T>, line: impl Fn(&T) -> String) -> Granted<String> {
        self.show(&items, |items| Vec::from_iter(items.iter().map(line)).join("\n"))
    }

    /// For a verb that has only a word to say, and the names of what it was about.
    fn done(&self, status: &str, fields: &[(&str, &str)]) -> Granted<String> {
        let all = std::collections::BTreeMap::from_iter(fields.iter().copied().chain([("status", status)]));
        self.show(&all, |_| {
            Vec::from_iter([status].into_iter().chain(fields.iter().map(|(_, value)| *value)))
                .join("  ")
                .trim()
                .to_owned()
        })
    }

    async fn board(&self, name: &str) -> Granted<String> {
        if self.json {
            return Ok(overview::whole(&self.services, &self.team(name).await?).await?);
        }
        self.read(name, |reader, team| {
            Ok(format!("{}\n{}", team.name, overview::lines(reader, team, MOST_TASKS_SHOWN)?.join("\n")))
        })
        .await
    }
}
