//! The verbs that set a team to work. Each gives a [`Started`], whose goal can then be waited for.

use serde::{Deserialize, Serialize};

use super::Desk;
use crate::denial::{Denial, Granted};
use crate::models::raw;
use crate::runs::{Outcome, RunId};
use crate::store::Tx;
use crate::teams::board::Board;
use crate::teams::deploy::{self, AgentChange, Deployed, Wishes};
use crate::teams::git::Repo;
use crate::teams::goal::{self, Aim};
use crate::teams::runtimes::{Backend, Runtime};
use crate::teams::verbs::{Launch, Placing, Spawn};
use crate::teams::{Member, Team, roster};
use crate::text::{one_line, plain, say};
use crate::{cards, topics};

#[derive(Serialize, Deserialize)]
pub struct Started {
    pub status: String,
    pub team: String,
    pub agents: Vec<String>,
    pub notes: Vec<String>,
    pub run: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
}

/// `completed`, `waiting` or `failed`, and what there is to say.
pub type Ending = (String, String);

fn started(status: &str, team: &Team, members: &[Member], notes: &[String], run: Option<RunId>) -> String {
    let (agents, notes) =
        (members.iter().map(|member| member.name.clone()).collect(), notes.iter().map(|note| plain(note)).collect());
    raw(&Started { status: status.to_owned(), team: team.name.clone(), agents, notes, run, result: None }).to_string()
}

impl Desk {
    fn aim(&self, text: &str) -> Aim {
        Aim { most_at_once: usize::MAX, ..Aim::new(self.origin.clone(), text) }
    }

    /// Programs work where the command was given, unless they have worktrees.
    fn placed_aim(&self, text: &str, placing: &Placing) -> Aim {
        Aim { folder: self.folder(placing), uses_worktrees: !placing.no_workspace, ..self.aim(text) }
    }

    fn folder(&self, placing: &Placing) -> Option<std::path::PathBuf> {
        self.search.folder.as_ref().map(|folder| folder.join(placing.repo.as_deref().unwrap_or(folder)))
    }

    /// Unless worktrees are asked for, a folder that is no repository does without them.
    async fn repo(&self, placing: &Placing, team: &str) -> Granted<Option<Repo>> {
        let Some(folder) = self.folder(placing).filter(|_| !placing.no_workspace) else { return Ok(None) };
        match Repo::at(&folder, team).await {
            Err(error) if placing.workspace || placing.repo.is_some() || Repo::is_around(&folder).await => {
                Err(Denial::of_error(error))
            }
            found => Ok(found.ok()),
        }
    }

    async fn runtime(&self, command: &[String]) -> Granted<Option<Runtime>> {
        let line = match command {
            [] => return Ok(None),
            [line] if !self.search.folder.as_ref().is_some_and(|folder| folder.join(line).is_file()) => line.clone(),
            words => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
        };
        Runtime::picked(&self.services, &self.origin, &line).await.map(Some)
    }

    fn open(&self, tx: &mut Tx, team: &Team, aim: Option<&Aim>) -> Granted<Option<RunId>> {
        let run = tx.next_id();
        aim.map(|aim| goal::open(tx, &self.services, run, team, aim).map(|()| run)).transpose()
    }

    fn check(&self, aim: Option<&Aim>) -> Granted<()> {
        self.as_operator()?;
        aim.map_or(Ok(()), |aim| topics::check_question(&aim.text, &self.origin))
    }

    pub(super) async fn launch(
        &self,
        Launch { template, goal, backend, team_name, command, placing }: Launch,
    ) -> Granted<String> {
        self.as_operator()?;
        let template = self.services.teams.catalogue.find(&template, self.language())?;
        let aim = goal.map(|goal| Aim { seeds: Some(template.clone()), ..self.placed_aim(&goal, &placing) });
        self.check(aim.as_ref())?;
        let name = team_name.unwrap_or_else(|| format!("{}-{:06x}", template.name, fastrand::u32(..1 << 24)));
        let (runtime, repo, search) =
            (self.runtime(&command).await?, self.repo(&placing, &name).await?, self.search.clone());
        let (wishes, desk) = (
            Wishes {
                name: Some(name),
                runtime,
                backend,
                skips_permissions: placing.skip_permissions,
                repo,
                search,
                ..Wishes::default()
            },
            self.clone(),
        );
        let launch = self.services.store.try_write(move |tx| {
            let Deployed { team, members, mut notes } =
                deploy::team(tx, &desk.services, &desk.origin, &template, &wishes)?;
            if aim.is_none() {
                goal::sow(tx, Board(&team, desk.language()), &template)?;
                notes.push(say!(desk.language(), "cli-no-goal", name = team.name));
            }
            Ok(started("launched", &team, &members, &notes, desk.open(tx, &team, aim.as_ref())?))
        });
        launch.await
    }

    /// The team is made if there is none of its name.
    pub(super) async fn spawn(&self, spawn: Spawn) -> Granted<String> {
        let name = spawn
            .agent_name
            .as_deref()
            .map(one_line)
            .unwrap_or_else(|| format!("agent-{:06x}", fastrand::u32(..1 << 24)));
        let aim =
            spawn.task.as_ref().map(|task| Aim { target: Some(name.clone()), ..self.placed_aim(task, &spawn.placing) });
        self.check(aim.as_ref())?;
        let mut runtime = self.runtime(&spawn.command).await?.or_else(|| Runtime::named("claude-code"));
        if let Some(Runtime::Process(program)) = &mut runtime {
            (program.backend, program.skips_permissions) =
                (spawn.backend.unwrap_or_else(|| Backend::Tmux.or_available()), spawn.placing.skip_permissions);
        }
        let (repo, desk) = (self.repo(&spawn.placing, &spawn.team).await?, self.clone());
        let write = self.services.store.try_write(move |tx| {
            let (owner, language) = (desk.origin.owner, desk.language());
            let mut team = match roster::find(tx, owner, language, &spawn.team) {
                Err(Denial::Missing(_)) => Team::new(tx, owner, &spawn.team),
                found => found?,
            };
            if let Some(own) = team
                .repo
                .as_ref()
                .filter(|own| aim.is_some() && repo.as_ref().is_some_and(|repo| repo.path != own.path))
            {
                return Err(Denial::Conflict(say!(
                    language,
                    "git-other-repo",
                    name = team.name,
                    path = own.path.display().to_string()
                )));
            }
            team.check(tx, language).and_then(|()| goal::check_fit(tx, &team, language))?;
            let member = team
                .members(tx)?
                .into_iter()
                .find(|member| member.goes_by(&name))
                .unwrap_or_else(|| Member::new(tx, &name));
            let (runtime, model, search) = (runtime.clone(), Some(spawn.model.clone()), desk.search.clone());
            let wanted = AgentChange {
                team: Some(Some(team.key)),
                runtime,
                on: Some(spawn.on.clone()),
                model,
                search,
                ..AgentChange::default()
            };
            let member = deploy::change_agent(
                tx,
                &desk.services,
                &desk.origin,
                Member { kind: spawn.agent_type.clone(), ..member },
                &wanted,
            )?;
            (team.repo, team.lead) =
                (team.repo.or(repo.clone()), spawn.leader.then(|| member.id.clone()).or(team.lead));
            team.save(tx)?;
            Ok(started("spawned", &team, &[member], &[], desk.open(tx, &team, aim.as_ref())?))
        });
        write.await
    }

    pub(super) async fn run(&self, name: String, goal: &str) -> Granted<String> {
        let origin = self.origin.clone();
        let team = self.services.store.try_write(move |tx| deploy::named(tx, &origin, &name)).await?;
        self.goes_on(&team, goal::start(&self.services, team.clone(), self.aim(goal)).await?)
    }

    pub(super) fn goes_on(&self, team: &Team, run: RunId) -> Granted<String> {
        Ok(started("running", team, &[], &[], Some(run)))
    }

    pub(super) async fn cancel(&self, run: RunId) -> Granted<String> {
        self.as_operator()?;
        if let Some(live) = self.services.engine.live(self.origin.owner).into_iter().find(|live| live.id == run) {
            live.cancel().await;
        }
        Ok(String::new())
    }

    pub(super) async fn result(&self, run: RunId) -> Granted<String> {
        self.as_operator()?;
        let journal = cards::rest(&self.services, self.origin.owner, run).await?;
        let journal = journal.ok_or_else(|| Denial::Missing(say!(self.language(), "topic-gone")))?;
        let status = match journal.run().outcome {
            Some(Outcome::Answered(_)) => "completed",
            Some(Outcome::Waiting) => "waiting",
            _ => "failed",
        };
        let ending: Ending = (status.to_owned(), plain(&goal::standing(journal.run())));
        Ok(raw(&ending).to_string())
    }
}
