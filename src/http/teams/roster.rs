//! The routes that make, change and remove teams.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};

use super::agents::{self, Agent};
use super::{Acting, Answer, Body, DONE, Done, Parameters, present};
use crate::denial::{Denial, Granted};
use crate::store::{self, Reader, Tx};
use crate::teams::deploy::{self, Deployed, Wishes};
use crate::teams::templates::Summary;
use crate::teams::{Team, roster};
use crate::text::{Language, one_line, plain};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    id: String,
    name: String,
    icon: String,
    color: String,
    color_collection_id: Option<String>,
    template_id: Option<String>,
    leader_agent_id: Option<String>,
    is_archived: u8,
    created_at: i64,
    updated_at: i64,
    agent_count: usize,
}

impl Shown {
    fn of(team: Team, agent_count: usize) -> Self {
        let Team { id, name, icon, color, collection, template, lead, .. } = team;
        Self {
            id,
            name,
            icon,
            color,
            color_collection_id: collection,
            template_id: template,
            leader_agent_id: lead,
            is_archived: team.is_archived.into(),
            created_at: team.created_at.as_millisecond(),
            updated_at: team.updated_at.as_millisecond(),
            agent_count,
        }
    }
}

#[derive(Serialize)]
pub struct One {
    team: Shown,
}

#[derive(Serialize)]
pub struct Listing {
    teams: Vec<Shown>,
    assignments: Vec<Assignment>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Assignment {
    agent_id: String,
    team_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    include_archived: bool,
    delete_agents: bool,
    q: String,
}

pub async fn list(acting: Acting, Parameters(options): Parameters<Options>) -> Answer<Listing> {
    fn read(reader: &impl Reader, acting: &Acting, with_archived: bool) -> store::Result<Listing> {
        let (agents, mut listing) =
            (roster::agents(reader, acting.origin.owner)?, Listing { teams: Vec::new(), assignments: Vec::new() });
        for team in
            roster::teams(reader, acting.origin.owner)?.into_iter().filter(|team| with_archived || !team.is_archived)
        {
            let members = Vec::from_iter(agents.iter().filter(|agent| agent.team == Some(team.key)));
            listing.assignments.extend(
                members.iter().map(|member| Assignment { agent_id: member.id.clone(), team_id: team.id.clone() }),
            );
            listing.teams.push(Shown::of(team, members.len()));
        }
        Ok(listing)
    }
    Ok(Json(acting.services().store.read(|reader| read(reader, &acting, options.include_archived)).await?))
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fields {
    id: Option<String>,
    name: Option<String>,
    icon: Option<String>,
    color: Option<String>,
    template_id: Option<String>,
    #[serde(deserialize_with = "present")]
    color_collection_id: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    leader_agent_id: Option<Option<String>>,
    is_archived: Option<Flag>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Flag {
    Word(bool),
    Number(u8),
}

fn save(tx: &mut Tx, language: Language, mut team: Team, fields: Fields) -> Granted<Json<One>> {
    team.name = fields.name.as_deref().map_or(team.name, one_line);
    team.icon = fields.icon.unwrap_or(team.icon);
    team.color = fields.color.unwrap_or(team.color);
    team.collection = fields.color_collection_id.unwrap_or(team.collection);
    team.lead = fields.leader_agent_id.unwrap_or(team.lead);
    team.is_archived =
        fields.is_archived.map_or(team.is_archived, |flag| matches!(flag, Flag::Word(true) | Flag::Number(1..)));
    team.check(tx, language).and_then(|()| Ok(team.save(tx)?))?;
    let count = team.members(tx)?.len();
    Ok(Json(One { team: Shown::of(team, count) }))
}

pub async fn create(acting: Acting, Body(fields): Body<Fields>) -> Answer<One> {
    let create = acting.write(move |tx, _, origin| {
        let blank = Team { icon: String::new(), color: String::new(), ..Team::new(tx, origin.owner, "") };
        let id = fields.id.clone().filter(|id| uuid::Uuid::try_parse(id).is_ok()).unwrap_or(blank.id.clone());
        save(tx, origin.language, Team { id, template: fields.template_id.clone(), ..blank }, fields.clone())
    });
    Ok(create.await?)
}

pub async fn update(acting: Acting, Path(id): Path<String>, Body(fields): Body<Fields>) -> Answer<One> {
    Ok(acting.change(id, move |tx, _, origin, team| save(tx, origin.language, team, fields.clone())).await?)
}

pub async fn remove(acting: Acting, Path(id): Path<String>, Parameters(options): Parameters<Options>) -> Answer<Done> {
    match acting.team(&id).await {
        Err(Denial::Missing(_)) => {}
        team => drop(deploy::remove(acting.services(), team?, options.delete_agents, acting.origin.language).await?),
    }
    Ok(DONE)
}

pub async fn templates(acting: Acting, Parameters(options): Parameters<Options>) -> Json<Vec<Summary>> {
    let (language, catalogue) = (acting.origin.language, &acting.services().teams.catalogue);
    Json(
        catalogue
            .search(&options.q, language)
            .iter()
            .map(|(template, is_own)| template.summary(language, *is_own))
            .collect(),
    )
}

#[derive(Deserialize)]
pub struct Picks {
    name: Option<String>,
    runtime: Option<String>,
}

#[derive(Serialize)]
pub struct Deployment {
    team: Shown,
    agents: Vec<Agent>,
    notes: Vec<String>,
}

pub async fn deploy(acting: Acting, Path(name): Path<String>, Body(picks): Body<Picks>) -> Answer<Deployment> {
    let template = acting.services().teams.catalogue.find(&name, acting.origin.language)?;
    let wishes = Wishes {
        name: picks.name,
        runtime: agents::picked(&acting, picks.runtime.as_deref()).await?,
        ..Wishes::default()
    };
    let deploy = acting.write(move |tx, services, origin| deploy::team(tx, services, origin, &template, &wishes));
    let Deployed { team, members, notes } = deploy.await?;
    let agents = Vec::from_iter(members.iter().map(|member| Agent::of(member, Some(&team), &members)));
    Ok(Json(Deployment {
        team: Shown::of(team, agents.len()),
        agents,
        notes: notes.iter().map(|note| plain(note)).collect(),
    }))
}
