//! The routes that make, change and remove teams.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::agents::{self, Agent};
use super::{Acting, Answer, Body, DONE, Done, Parameters, present};
use crate::denial::{Denial, Granted};
use crate::store::{self, Reader, Tx};
use crate::teams::deploy::{self, Deployed, Pick, Wishes};
use crate::teams::templates::{Catalogue, Summary};
use crate::teams::{Team, roster};
use crate::text::{Language, one_line, plain, say, shorten};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Team)]
pub struct Shown {
    id: String,
    name: String,
    icon: String,
    color: String,
    #[schema(required)]
    color_collection_id: Option<String>,
    #[schema(required)]
    template_id: Option<String>,
    #[schema(required)]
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

#[derive(Serialize, ToSchema)]
#[schema(as = OneTeam)]
pub struct One {
    team: Shown,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TeamListing)]
pub struct Listing {
    teams: Vec<Shown>,
    assignments: Vec<Assignment>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Assignment {
    agent_id: String,
    team_id: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Archived {
    #[serde(default)]
    include_archived: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Removal {
    #[serde(default)]
    delete_agents: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Sought {
    /// A category, or words.
    #[serde(default)]
    q: String,
}

/// Lists the teams, and who is in which.
#[utoipa::path(get, path = "/api/teams", params(Archived), responses((status = OK, body = Listing)))]
pub async fn list(acting: Acting, Parameters(options): Parameters<Archived>) -> Answer<Listing> {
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

#[derive(Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TeamFields)]
pub struct Fields {
    id: Option<String>,
    name: Option<String>,
    icon: Option<String>,
    color: Option<String>,
    template_id: Option<String>,
    #[serde(default, deserialize_with = "present")]
    color_collection_id: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    leader_agent_id: Option<Option<String>>,
    is_archived: Option<Flag>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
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

/// Makes a team with no members. It needs a name, an icon and a color.
#[utoipa::path(post, path = "/api/teams", request_body = Fields, responses((status = OK, body = One)))]
pub async fn create(acting: Acting, Body(fields): Body<Fields>) -> Answer<One> {
    let create = acting.write(move |tx, _, origin| {
        let blank = Team { icon: String::new(), color: String::new(), ..Team::new(tx, origin.owner, "") };
        let id = fields.id.clone().filter(|id| uuid::Uuid::try_parse(id).is_ok()).unwrap_or(blank.id.clone());
        save(tx, origin.language, Team { id, template: fields.template_id.clone(), ..blank }, fields.clone())
    });
    Ok(create.await?)
}

/// Changes the fields that are given.
#[utoipa::path(patch, path = "/api/teams/{id}", request_body = Fields, responses((status = OK, body = One)))]
pub async fn update(acting: Acting, Path(id): Path<String>, Body(fields): Body<Fields>) -> Answer<One> {
    Ok(acting.change(id, move |tx, _, origin, team| save(tx, origin.language, team, fields.clone())).await?)
}

/// Stops a team's goals, and removes it if the caller has it.
#[utoipa::path(delete, path = "/api/teams/{id}", params(Removal), responses((status = OK, body = Done)))]
pub async fn remove(acting: Acting, Path(id): Path<String>, Parameters(options): Parameters<Removal>) -> Answer<Done> {
    match acting.team(&id).await {
        Err(Denial::Missing(_)) => {}
        team => drop(deploy::remove(acting.services(), team?, options.delete_agents, acting.origin.language).await?),
    }
    Ok(DONE)
}

/// Searches the catalogue.
#[utoipa::path(get, path = "/api/templates", params(Sought), responses((status = OK, body = [Summary])))]
pub async fn templates(acting: Acting, Parameters(options): Parameters<Sought>) -> Json<Vec<Summary>> {
    let (language, catalogue) = (acting.origin.language, &acting.services().teams.catalogue);
    Json(
        catalogue
            .search(&options.q, language)
            .iter()
            .map(|(template, is_own)| template.summary(language, *is_own))
            .collect(),
    )
}

#[derive(Serialize, ToSchema)]
pub struct TemplateCategory {
    id: &'static str,
    name: String,
}

/// Lists the catalogue's categories.
#[utoipa::path(get, path = "/api/template-categories", responses((status = OK, body = [TemplateCategory])))]
pub async fn categories(acting: Acting) -> Json<Vec<TemplateCategory>> {
    Json(Catalogue::categories(acting.origin.language).map(|(id, name)| TemplateCategory { id, name }).collect())
}

#[derive(Serialize, ToSchema)]
pub struct TemplatePreview {
    #[serde(flatten)]
    summary: Summary,
    deliverable: String,
    roster: Vec<TemplateRole>,
    tasks: Vec<TemplateTask>,
}

#[derive(Serialize, ToSchema)]
struct TemplateRole {
    name: String,
    #[schema(required)]
    emoji: Option<String>,
    role: String,
    /// The one that the template suggests.
    runtime: String,
    leads: bool,
}

#[derive(Serialize, ToSchema)]
struct TemplateTask {
    subject: String,
    owner: String,
}

/// Shows whom a template would deploy.
#[utoipa::path(get, path = "/api/templates/{name}", responses((status = OK, body = TemplatePreview)))]
pub async fn template(acting: Acting, Path(name): Path<String>) -> Answer<TemplatePreview> {
    let (language, catalogue) = (acting.origin.language, &acting.services().teams.catalogue);
    let template = catalogue.find(&name, language)?;
    let is_own = catalogue.all(language).iter().any(|(other, is_own)| *is_own && other.name == template.name);
    let roster = template.roles().into_iter().enumerate().map(|(place, role)| TemplateRole {
        name: role.name.clone(),
        emoji: role.emoji.clone(),
        role: role.role.clone(),
        runtime: template.runtime_of(role).name(),
        leads: deploy::lead_of(&template) == Some(place),
    });
    Ok(Json(TemplatePreview {
        summary: template.summary(language, is_own),
        roster: roster.collect(),
        tasks: template
            .tasks
            .into_iter()
            .map(|seed| TemplateTask { subject: seed.subject, owner: seed.owner })
            .collect(),
        deliverable: template.deliverable,
    }))
}

#[derive(Deserialize, ToSchema)]
#[schema(as = DeployPicks)]
pub struct Picks {
    name: Option<String>,
    runtime: Option<String>,
    /// By their names in the roster. They outrank `runtime`.
    #[serde(default)]
    members: BTreeMap<String, MemberPicks>,
}

#[derive(Deserialize, ToSchema)]
struct MemberPicks {
    runtime: Option<String>,
    model: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Deployment {
    team: Shown,
    agents: Vec<Agent>,
    notes: Vec<String>,
}

/// Makes a team from a template.
#[utoipa::path(post, path = "/api/templates/{name}/deploy", request_body = Picks, responses((status = OK, body = Deployment)))]
pub async fn deploy(acting: Acting, Path(name): Path<String>, Body(picks): Body<Picks>) -> Answer<Deployment> {
    let template = acting.services().teams.catalogue.find(&name, acting.origin.language)?;
    let (names, mut members) =
        (Vec::from_iter(template.roles().into_iter().map(|role| role.name.clone())), BTreeMap::new());
    for (name, MemberPicks { runtime, model }) in picks.members {
        if !names.contains(&name) {
            let (name, known) = (shorten(&name, 64), names.join(", "));
            return Err(Denial::Invalid(say!(acting.origin.language, "team-one-of", name = name, known = known)).into());
        }
        members.insert(name, Pick { runtime: agents::picked(&acting, runtime.as_deref()).await?, model });
    }
    let wishes = Wishes {
        members,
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
