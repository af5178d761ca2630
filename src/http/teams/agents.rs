//! The routes of single agents.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Acting, Answer, Body, DONE, Done, present};
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::store::{self, Reader};
use crate::teams::deploy::{self, AgentChange};
use crate::teams::roster::{self, FILE_NAMES};
use crate::teams::runtimes::Runtime;
use crate::teams::{Member, Team, colours};
use crate::text::{say, shorten};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    id: String,
    name: String,
    emoji: String,
    role: String,
    #[schema(required)]
    team_id: Option<String>,
    is_universal: bool,
    runtime: String,
    #[schema(required)]
    model: Option<String>,
    #[schema(required)]
    temperature: Option<f64>,
    #[schema(required)]
    tint: Option<String>,
    /// By name. A list of agents leaves them out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<&'static str, String>,
}

impl Agent {
    /// `agents` has at least all of its team.
    pub fn of(member: &Member, team: Option<&Team>, agents: &[Member]) -> Self {
        let beside = Vec::from_iter(agents.iter().filter(|other| other.team == member.team));
        let place = beside.iter().position(|other| other.id == member.id);
        let Member { id, name, emoji, role, is_universal, runtime, model, temperature, .. } = member.clone();
        let tint = team.zip(place).map(|(team, place)| colours::tint(team, place, beside.len()));
        Self {
            id,
            name,
            emoji,
            role,
            team_id: team.map(|team| team.id.clone()),
            is_universal,
            runtime: runtime.name(),
            model,
            temperature,
            tint,
            files: BTreeMap::new(),
        }
    }

    fn with_files(reader: &impl Reader, origin: &Origin, member: &Member) -> Granted<Json<Self>> {
        let team = member.team.map_or(Ok(None), |key| roster::get(reader, origin.owner, key))?;
        let files = FILE_NAMES
            .into_iter()
            .map(|name| Ok((name, member.file(reader, origin.owner, name)?)))
            .collect::<store::Result<_>>()?;
        Ok(Json(Self { files, ..Self::of(member, team.as_ref(), &roster::agents(reader, origin.owner)?) }))
    }
}

fn find(reader: &impl Reader, origin: &Origin, id: &str) -> Granted<Member> {
    roster::agent(reader, origin.owner, id)?
        .ok_or_else(|| Denial::Missing(say!(origin.language, "team-no-agent", id = shorten(id, 64))))
}

/// Unlike a template's suggestion, OpenClaw must answer now.
pub async fn picked(acting: &Acting, name: Option<&str>) -> Granted<Option<Runtime>> {
    let Some(name) = name else { return Ok(None) };
    Runtime::picked(acting.services(), &acting.origin, name).await.map(Some)
}

/// Lists all of the caller's agents.
#[utoipa::path(get, path = "/api/agents", responses((status = OK, body = [Agent])))]
pub async fn list(acting: Acting) -> Answer<Vec<Agent>> {
    let owner = acting.origin.owner;
    let (teams, agents) = acting
        .services()
        .store
        .read(|reader| Ok((roster::teams(reader, owner)?, roster::agents(reader, owner)?)))
        .await?;
    Ok(Json(
        agents
            .iter()
            .map(|agent| Agent::of(agent, teams.iter().find(|team| Some(team.key) == agent.team), &agents))
            .collect(),
    ))
}

/// Shows an agent, with its files.
#[utoipa::path(get, path = "/api/agents/{id}", responses((status = OK, body = Agent)))]
pub async fn show(acting: Acting, Path(id): Path<String>) -> Answer<Agent> {
    let origin = &acting.origin;
    Ok(acting
        .services()
        .store
        .try_read(|reader| Agent::with_files(reader, origin, &find(reader, origin, &id)?))
        .await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AgentFields)]
pub struct Fields {
    /// An agent of the catalogue, which is then taken as it is.
    from: Option<String>,
    name: Option<String>,
    emoji: Option<String>,
    role: Option<String>,
    #[serde(default, deserialize_with = "present")]
    team_id: Option<Option<String>>,
    is_universal: Option<bool>,
    runtime: Option<String>,
    #[serde(default, deserialize_with = "present")]
    model: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(minimum = 0, maximum = 2)]
    temperature: Option<Option<f64>>,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

impl Fields {
    async fn change(self, acting: &Acting) -> Granted<AgentChange> {
        let Self { name, emoji, role, is_universal, model, temperature, .. } = self;
        let team = match self.team_id {
            Some(Some(id)) => Some(Some(acting.team(&id).await?.key)),
            unset => unset.map(|_| None),
        };
        let (runtime, files) = (picked(acting, self.runtime.as_deref()).await?, self.files.into_iter().collect());
        Ok(AgentChange {
            name,
            emoji,
            role,
            team,
            is_universal,
            runtime,
            model,
            temperature,
            files,
            ..AgentChange::default()
        })
    }
}

/// Makes an agent, by hand or from the catalogue.
#[utoipa::path(post, path = "/api/agents", request_body = Fields, responses((status = OK, body = Agent)))]
pub async fn create(acting: Acting, Body(fields): Body<Fields>) -> Answer<Agent> {
    let role = fields
        .from
        .as_deref()
        .map(|name| acting.services().teams.catalogue.agent(name, acting.origin.language))
        .transpose()?;
    let wanted = fields.change(&acting).await?;
    let create = acting.write(move |tx, services, origin| {
        let member = match &role {
            Some(role) => {
                let team = wanted
                    .team
                    .flatten()
                    .map(|key| roster::known(tx, origin.owner, origin.language, key))
                    .transpose()?;
                deploy::agent(tx, services, origin, team.as_ref(), role)?.0
            }
            None => {
                let blank = Member::new(tx, "");
                deploy::change_agent(tx, services, origin, blank, &wanted)?
            }
        };
        Agent::with_files(tx, origin, &member)
    });
    Ok(create.await?)
}

/// Changes the fields and files that are given.
#[utoipa::path(patch, path = "/api/agents/{id}", request_body = Fields, responses((status = OK, body = Agent)))]
pub async fn update(acting: Acting, Path(id): Path<String>, Body(fields): Body<Fields>) -> Answer<Agent> {
    let wanted = fields.change(&acting).await?;
    let update = acting.write(move |tx, services, origin| {
        let member =
            find(tx, origin, &id).and_then(|member| deploy::change_agent(tx, services, origin, member, &wanted))?;
        Agent::with_files(tx, origin, &member)
    });
    Ok(update.await?)
}

/// Removes an agent.
#[utoipa::path(delete, path = "/api/agents/{id}", responses((status = OK, body = Done)))]
pub async fn remove(acting: Acting, Path(id): Path<String>) -> Answer<Done> {
    acting.write(move |tx, _, origin| Ok(find(tx, origin, &id)?.remove(tx, origin.owner)?)).await?;
    Ok(DONE)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AgentAssignment)]
pub struct Joiner {
    agent_id: String,
    agent_name: Option<String>,
}

/// Puts an agent in a team, and makes it if need be.
#[utoipa::path(post, path = "/api/teams/{id}/agents", request_body = Joiner, responses((status = OK, body = Done)))]
pub async fn assign(
    acting: Acting,
    Path(id): Path<String>,
    Body(Joiner { agent_id, agent_name }): Body<Joiner>,
) -> Answer<Done> {
    let assign = acting.change(id, move |tx, services, origin, team| {
        let member = roster::agent(tx, origin.owner, &agent_id)?
            .unwrap_or_else(|| Member { id: agent_id.clone(), ..Member::new(tx, &agent_id) });
        let wanted = AgentChange { name: agent_name.clone(), team: Some(Some(team.key)), ..AgentChange::default() };
        deploy::change_agent(tx, services, origin, member, &wanted)
    });
    Ok(assign.await.map(|_| DONE)?)
}

/// Takes an agent out of a team.
#[utoipa::path(delete, path = "/api/teams/{id}/agents/{agent}", responses((status = OK, body = Done)))]
pub async fn unassign(acting: Acting, Path((id, agent)): Path<(String, String)>) -> Answer<Done> {
    let unassign = acting.change(id, move |tx, _, origin, team| {
        let member = roster::agent(tx, origin.owner, &agent)?.filter(|member| member.team == Some(team.key));
        Ok(member.map_or(Ok(()), |member| Member { team: None, ..member }.save(tx, origin.owner))?)
    });
    Ok(unassign.await.map(|()| DONE)?)
}
