//! Teams as a picture: who leads whom, who is at work, and where the owner has put each.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::agents::Agent;
use super::{Acting, Answer, Body, Parameters};
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::store::{Reader, Records};
use crate::teams::board::{Board, Status};
use crate::teams::{Member, Team, goal, is_same, roster};
use crate::text::say;

/// By a team's id, or [`ATLAS`].
const POSITIONS: Records<Positions> = Records::new("graph positions");
const ATLAS: &str = "atlas";
const MOST_POSITIONS: usize = 5000;
const LONGEST_NODE_ID: usize = 200;

#[derive(Serialize, ToSchema)]
#[schema(as = TeamGraph)]
pub struct Graph {
    teams: Vec<GraphTeam>,
    agents: Vec<GraphAgent>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GraphTeam {
    id: String,
    name: String,
    icon: String,
    color: String,
    /// Its own lead, below any universal leader.
    #[schema(required)]
    leader_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GraphAgent {
    #[serde(flatten)]
    agent: Agent,
    is_working: bool,
    /// The subject of the task that it holds.
    #[schema(required)]
    task: Option<String>,
    /// The ids of the teammates that its `AGENTS.md` names with `@`.
    routes: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Only {
    /// By default all that are not archived.
    team: Option<String>,
}

/// Gives one team or all of them, with the universal leader if there is one.
#[utoipa::path(get, path = "/api/graph", params(Only), responses((status = OK, body = Graph)))]
pub async fn show(acting: Acting, Parameters(Only { team }): Parameters<Only>) -> Answer<Graph> {
    let origin @ Origin { owner, language, .. } = &acting.origin;
    let read = acting.services().store.try_read(|reader| match &team {
        Some(name) => draw(reader, origin, vec![roster::find(reader, *owner, *language, name)?]),
        None => {
            draw(reader, origin, roster::teams(reader, *owner)?.into_iter().filter(|team| !team.is_archived).collect())
        }
    });
    Ok(Json(read.await?))
}

fn draw(reader: &impl Reader, origin: &Origin, teams: Vec<Team>) -> Granted<Graph> {
    let (all, mut at_work) = (roster::agents(reader, origin.owner)?, Vec::new());
    let mut graph = Graph { teams: Vec::new(), agents: Vec::new() };
    let node = |member: &Member, team: Option<&Team>, beside: &[Member], at_work: &[String], task| {
        let file = member.file(reader, origin.owner, "AGENTS.md")?;
        let named = file.match_indices('@').filter_map(|(at, _)| roster::addressed(beside, &file[at..]));
        let routes = std::collections::BTreeSet::from_iter(named.map(|(other, _)| other.id.clone()));
        Granted::Ok(GraphAgent {
            agent: Agent::of(member, team, beside),
            is_working: at_work.contains(&member.id),
            task,
            routes: routes.into_iter().filter(|id| *id != member.id).collect(),
        })
    };
    for team in teams {
        let members = Vec::from_iter(all.iter().filter(|agent| agent.team == Some(team.key)).cloned());
        let tasks = Board(&team, origin.language).latest(reader, super::board::MOST_LISTED)?;
        at_work.extend(goal::at_work(reader, &team)?);
        for member in &members {
            let held =
                tasks.iter().rfind(|task| task.status == Status::InProgress && is_same(&task.owner, &member.name));
            graph.agents.push(node(member, Some(&team), &members, &at_work, held.map(|task| task.subject.clone()))?);
        }
        let lead = members.iter().find(|member| Some(&member.id) == team.lead.as_ref()).or(members.first());
        let Team { id, name, icon, color, .. } = team;
        graph.teams.push(GraphTeam { id, name, icon, color, leader_id: lead.map(|lead| lead.id.clone()) });
    }
    for leader in all.iter().filter(|agent| agent.is_universal) {
        graph.agents.push(node(leader, None, &[], &at_work, None)?);
    }
    Ok(graph)
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Positions {
    /// By the id of a node.
    positions: BTreeMap<String, Position>,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
struct Position {
    x: f64,
    y: f64,
}

async fn picture(acting: &Acting, name: &str) -> Granted<String> {
    Ok(if name == ATLAS { ATLAS.to_owned() } else { acting.team(name).await?.id })
}

/// Gives where the nodes of a team's graph, or of the `atlas`, have been put.
#[utoipa::path(get, path = "/api/positions/{name}", responses((status = OK, body = Positions)))]
pub async fn positions(acting: Acting, Path(name): Path<String>) -> Answer<Positions> {
    let name = picture(&acting, &name).await?;
    let kept = acting.services().store.read(|reader| POSITIONS.get(reader, acting.origin.owner, &name)).await?;
    Ok(Json(kept.unwrap_or_default()))
}

/// Keeps them, in the place of those before.
#[utoipa::path(put, path = "/api/positions/{name}", request_body = Positions, responses((status = OK, body = Positions)))]
pub async fn place(acting: Acting, Path(name): Path<String>, Body(new): Body<Positions>) -> Answer<Positions> {
    let name = picture(&acting, &name).await?;
    if new.positions.len() > MOST_POSITIONS || new.positions.keys().any(|id| id.len() > LONGEST_NODE_ID) {
        let language = acting.origin.language;
        return Err(Denial::Invalid(say!(
            language,
            "graph-too-large",
            limit = MOST_POSITIONS,
            length = LONGEST_NODE_ID
        ))
        .into());
    }
    Ok(Json(
        acting
            .write(move |tx, _, origin| Ok(POSITIONS.put(tx, origin.owner, &name, &new).map(|()| new.clone())?))
            .await?,
    ))
}
