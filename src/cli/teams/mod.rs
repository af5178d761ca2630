//! The command line's share of the verbs of teams: what it reads and fills in before it asks, and what it waits for.

mod follow;
pub mod permissions;
pub mod settings;
mod templates;

use anyhow::{Context, Error, Result, bail, ensure};
use clap::ValueEnum;

use self::settings::Settings;
use super::Performer;
use crate::config::{self, Home};
use crate::gateway;
use crate::operations::Operation;
use crate::operations::teams::{Ending, Started};
use crate::teams::runtimes::{Backend, Search};
use crate::teams::verbs::{BoardVerb, InboxVerb, PlanVerb, Request, TaskVerb, TeamVerb, Verb};
use crate::text::tell;

struct Client<'a> {
    home: &'a Home,
    json: bool,
    agent: Option<String>,
}

pub async fn perform(home: &Home, mut verb: Verb, json: bool) -> Result<String> {
    let agent = std::env::var("CLAWTEAM_AGENT_NAME").ok().filter(|name| !name.trim().is_empty());
    let client = Client { home, json, agent };
    let waits = match &mut verb {
        Verb::Template(verb) => return templates::perform(home, verb, json),
        Verb::Config(verb) => return settings::perform(home, verb, json).await,
        Verb::Task(TaskVerb::Wait { team, agent, poll_interval, timeout }) => {
            return client.wait(team, agent, *poll_interval, *timeout).await;
        }
        Verb::Inbox(InboxVerb::Watch { whose, poll_interval, exec }) => {
            return client.watch(whose, *poll_interval, exec.as_deref()).await;
        }
        Verb::Board(BoardVerb::Live { team, interval }) => return client.live(team, *interval).await,
        Verb::Board(BoardVerb::Attach { team }) => return follow::attach(team),
        Verb::Board(BoardVerb::Serve { port, host, team, .. }) => {
            return follow::serve(home, (*host, *port).into(), team.take()).await;
        }
        Verb::Plan(PlanVerb::Submit { plan, .. }) if std::path::Path::new(plan).is_file() => {
            *plan = config::read_text(plan.as_ref())?.unwrap_or_default();
            None
        }
        Verb::Launch(launch) => Some(Settings::load(home)?.fill(&mut launch.placing, &mut launch.backend)),
        Verb::Spawn(spawn) => {
            spawn.backend = spawn.command.first().and_then(|word| Backend::from_str(word, true).ok());
            spawn.command.drain(..usize::from(spawn.backend.is_some()));
            Some(Settings::load(home)?.fill(&mut spawn.placing, &mut spawn.backend))
        }
        Verb::Team(TeamVerb::Run { .. } | TeamVerb::Answer { .. } | TeamVerb::Resume { .. }) => Some(true),
        _ => None,
    };
    match waits {
        Some(waits) => client.start(verb, waits).await,
        None => client.ask(verb, json).await,
    }
}

impl Client<'_> {
    fn operation(&self, verb: Verb, json: bool) -> Operation {
        let search = Search { path: std::env::var_os("PATH"), folder: std::env::current_dir().ok() };
        Operation::Team(Box::new(Request { verb, json, agent: self.agent.clone(), search }))
    }

    /// With no gateway, the store is held for this one verb, and for any goal that it has set going again.
    async fn ask(&self, verb: Verb, json: bool) -> Result<String> {
        let performer = Performer::find(self.home).await?;
        let output = performer.perform(self.operation(verb, json)).await;
        performer.see_work_through(self.home).await?;
        performer.leave(self.home).await;
        output
    }

    /// With no gateway, the work goes on in this process, which must then wait for it.
    async fn start(&self, verb: Verb, waits: bool) -> Result<String> {
        let (stop, performer) = (gateway::stop_signal()?, Performer::find(self.home).await?);
        performer.let_others_in(self.home).await?;
        let work = async {
            let mut started: Started = serde_json::from_str(&performer.perform(self.operation(verb, true)).await?)?;
            started.notes.iter().for_each(|note| eprintln!("{note}"));
            if let Some(run) = started.run.filter(|_| waits || matches!(performer, Performer::Us { .. })) {
                eprintln!("{}", tell!("cli-team-works", name = started.team));
                let ending = tokio::select! {
                    ending = performer.perform(self.operation(Verb::Result { run }, true)) => ending?,
                    () = stop => {
                        performer.perform(self.operation(Verb::Cancel { run }, true)).await?;
                        bail!(tell!("stopped"))
                    }
                };
                let (status, result): Ending = serde_json::from_str(&ending)?;
                (started.status, started.result) = (status, Some(result));
            }
            Ok::<_, Error>(started)
        };
        let started = work.await;
        performer.outlast_guests().await?;
        performer.leave(self.home).await;
        self.report(started?)
    }

    fn report(&self, started: Started) -> Result<String> {
        let name = shlex::try_quote(&started.team).context("the team's name")?;
        let text = match (&started.result, started.status.as_str()) {
            _ if self.json => serde_json::to_string(&started)?,
            (Some(result), "waiting") => format!("{result}\n\n{}", tell!("cli-team-decide", name = name)),
            (Some(result), "failed") => format!("{result}\n\n{}", tell!("cli-team-mend", name = name)),
            (Some(result), _) => result.clone(),
            (None, status) => format!("{status}  {}  {}", started.team, started.agents.join(", ")),
        };
        ensure!(started.status != "failed", text);
        Ok(text)
    }
}
