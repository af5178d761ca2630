//! A team as ClawTeam's board shows it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::board::{Board, Status, Tally, Task};
use super::mail::{self, Message};
use super::{Team, costs, git, roster};
use crate::models::raw;
use crate::services::Services;
use crate::store::{self, OwnerId, Reader};
use crate::text::Language;

const MOST_MESSAGES: usize = 200;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TeamOverview)]
pub struct Listed {
    pub name: String,
    pub description: String,
    pub leader: String,
    pub members: usize,
    pub tasks: usize,
    pending_messages: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    pub name: String,
    pub description: String,
    lead_agent_id: String,
    pub leader_name: String,
    created_at: Timestamp,
    budget_cents: f64,
    pub members: Vec<Seat>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Seat {
    pub name: String,
    user: &'static str,
    agent_id: String,
    pub agent_type: String,
    joined_at: Timestamp,
    pub runtime: String,
    pub inbox_count: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Whole {
    team: Heading,
    members: Vec<Seat>,
    task_summary: BTreeMap<&'static str, usize>,
    messages: Vec<Message>,
    cost: costs::Summary,
    conflicts: Vec<git::Overlap>,
}

pub fn heading(reader: &impl Reader, team: &Team) -> store::Result<Heading> {
    let lineup = team.lineup(reader)?;
    let (lead_agent_id, leader_name) =
        lineup.first().map(|leader| (leader.id.clone(), leader.name.clone())).unwrap_or_default();
    let seat = |member: roster::Member| {
        let (inbox_count, runtime) = (mail::unread(reader, team, &member.name)?, member.runtime.name());
        Ok(Seat {
            name: member.name,
            user: "",
            agent_id: member.id,
            agent_type: member.kind,
            joined_at: member.joined_at,
            runtime,
            inbox_count,
        })
    };
    Ok(Heading {
        name: team.name.clone(),
        description: team.description.clone(),
        lead_agent_id,
        leader_name,
        created_at: team.created_at,
        budget_cents: team.budget_cents.unwrap_or(0.0),
        members: lineup.into_iter().map(seat).collect::<store::Result<_>>()?,
    })
}

/// But for those that are archived.
pub fn list(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Listed>> {
    let listed = |team: Team| {
        let (Heading { leader_name, members, .. }, tasks) =
            (heading(reader, &team)?, Board(&team, Language::default()).tally(reader)?.total());
        let pending_messages = members.iter().map(|member| member.inbox_count).sum();
        Ok(Listed {
            name: team.name,
            description: team.description,
            leader: leader_name,
            members: members.len(),
            tasks,
            pending_messages,
        })
    };
    roster::teams(reader, owner)?.into_iter().filter(|team| !team.is_archived).map(listed).collect()
}

pub fn counts(tally: &Tally) -> BTreeMap<&'static str, usize> {
    Status::ALL.map(Status::name).into_iter().zip(tally.counts).chain([("total", tally.total())]).collect()
}

/// As JSON. There can be very many tasks, so they are passed on as they are stored.
pub async fn whole(services: &Services, team: &Team) -> store::Result<String> {
    let conflicts = git::overlaps(&git::worktrees(services, team).await).await;
    let read = services.store.read(|reader| {
        let (board, heading) = (Board(team, Language::default()), heading(reader, team)?);
        let rest = raw(&Whole {
            members: heading.members.clone(),
            team: heading,
            task_summary: counts(&board.tally(reader)?),
            messages: mail::latest(reader, team, MOST_MESSAGES)?,
            cost: costs::summary(reader, team, None)?,
            conflicts: conflicts.clone(),
        });
        let mut json = String::from(r#"{"tasks":{"#);
        for (status, count) in Status::ALL.into_iter().zip(board.tally(reader)?.counts) {
            json.extend([if status == Status::Pending { "\"" } else { ",\"" }, status.name(), "\":"]);
            match count {
                0 => json += "[]",
                _ => board.list(reader, &[format!(r#""status":"{}""#, status.name())], &mut json)?,
            }
        }
        Ok(json + "}," + &rest.get()[1..])
    });
    read.await
}

/// In plain lines: the counts, and the latest tasks with the open ones first.
pub fn lines(reader: &impl Reader, team: &Team, most: usize) -> store::Result<Vec<String>> {
    const MOST_READ: usize = 500;
    let board = Board(team, Language::default());
    let counts =
        Status::ALL.iter().zip(board.tally(reader)?.counts).map(|(status, count)| format!("{} {count}", status.mark()));
    let mut tasks = board.latest(reader, MOST_READ)?;
    tasks.reverse();
    tasks.sort_by_key(|task| {
        [Status::InProgress, Status::Pending, Status::Blocked]
            .iter()
            .position(|open| *open == task.status)
            .unwrap_or(usize::MAX)
    });
    Ok([Vec::from_iter(counts).join("  ")].into_iter().chain(tasks.iter().take(most).map(Task::line)).collect())
}

impl Task {
    pub fn line(&self) -> String {
        const LONGEST_SUBJECT: usize = 80;
        let owner = if self.owner.is_empty() { String::new() } else { format!(" · {}", self.owner) };
        format!(
            "{} {} {}{owner}",
            self.status.mark(),
            self.id,
            crate::text::one_line(&crate::text::shorten(&self.subject, LONGEST_SUBJECT))
        )
    }
}
