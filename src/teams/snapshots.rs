//! A team as it stood at one moment, but for its git branches.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::board::{Board, Task};
use super::costs::{self, Cost, Report};
use super::mail::{self, Message};
use super::plans::{self, Plan};
use super::roster::{self, FILE_NAMES};
use super::{Member, Team, goal, slug};
use crate::agent::rules;
use crate::denial::{Denial, Granted};
use crate::store::{self, Log, Reader, Tx};
use crate::text::{Language, say, shorten};

/// Both by team, at the same positions.
const HEADINGS: Log<Heading> = Log::new("snapshots");
const BUNDLES: Log<Bundle> = Log::new("snapshot contents");
const MOST_SNAPSHOTS: usize = 100;
const LONGEST_TAG: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    pub id: String,
    tag: String,
    created_at: Timestamp,
    pub member_count: usize,
    pub task_count: usize,
    pub event_count: usize,
}

#[derive(Serialize, Deserialize)]
struct Bundle {
    team: Team,
    brief: Option<String>,
    rules: Vec<String>,
    /// With their files, in the order of [`FILE_NAMES`].
    members: Vec<(Member, Vec<String>)>,
    tasks: Vec<(Task, Option<String>)>,
    history: Vec<Message>,
    unread: Vec<Message>,
    plans: Vec<Plan>,
    costs: BTreeMap<String, Cost>,
    #[serde(default)]
    cost_reports: Vec<Report>,
}

pub fn list(reader: &impl Reader, team: &Team) -> store::Result<Vec<(u64, Heading)>> {
    HEADINGS.since(reader, team.owner, &team.rows(), 0)
}

pub fn find(reader: &impl Reader, team: &Team, language: Language, id: &str) -> Granted<(u64, Heading)> {
    let found = list(reader, team)?.into_iter().find(|(_, heading)| heading.id == id.trim());
    found.ok_or_else(|| Denial::Missing(say!(language, "snapshot-unknown", id = id)))
}

pub fn take(tx: &mut Tx, team: &Team, language: Language, tag: &str) -> Granted<Heading> {
    let (board, taken, created_at) = (Board(team, language), list(tx, team)?, Timestamp::now());
    if taken.len() >= MOST_SNAPSHOTS {
        return Err(Denial::Invalid(say!(language, "snapshot-too-many", limit = MOST_SNAPSHOTS)));
    }
    let with_files = |member: Member| {
        Ok((
            member.clone(),
            FILE_NAMES.iter().map(|name| member.file(tx, team.owner, name)).collect::<store::Result<_>>()?,
        ))
    };
    let bundle = Bundle {
        team: team.clone(),
        brief: team.brief(tx)?,
        rules: rules::texts(tx, &team.book())?,
        members: team.members(tx)?.into_iter().map(with_files).collect::<store::Result<_>>()?,
        tasks: board
            .all(tx)?
            .into_iter()
            .map(|task| board.result(tx, &task.id).map(|result| (task, result)))
            .collect::<store::Result<_>>()?,
        history: mail::latest(tx, team, usize::MAX)?,
        unread: mail::all_unread(tx, team)?,
        plans: plans::all(tx, team)?,
        costs: costs::by_agent(tx, team)?,
        cost_reports: costs::reports(tx, team, usize::MAX)?,
    };
    let tag = slug(&shorten(tag, LONGEST_TAG));
    let wanted = format!("{}-{tag}", created_at.strftime("%Y%m%dT%H%M%S")).trim_end_matches('-').to_owned();
    let mut ids = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
    let id = ids.find(|id| taken.iter().all(|(_, other)| other.id != *id)).unwrap_or_default();
    let heading = Heading {
        id,
        tag,
        created_at,
        member_count: bundle.members.len(),
        task_count: bundle.tasks.len(),
        event_count: bundle.history.len(),
    };
    let position = HEADINGS.append(tx, team.owner, &team.rows(), &heading)?;
    BUNDLES.put(tx, team.owner, &team.rows(), position, &bundle)?;
    Ok(heading)
}

/// What it replaces becomes a snapshot first. The team keeps its name, and an agent that has joined another stays there.
pub fn restore(tx: &mut Tx, team: &Team, language: Language, id: &str) -> Granted<Heading> {
    let ((position, heading), owner) = (find(tx, team, language, id)?, team.owner);
    goal::check_idle(tx, team, language)?;
    let bundle = BUNDLES
        .get(tx, owner, &team.rows(), position)?
        .ok_or_else(|| Denial::Missing(say!(language, "snapshot-unknown", id = id)))?;
    take(tx, team, language, "before-restore")?;
    team.members(tx)?.iter().try_for_each(|member| member.remove(tx, owner))?;
    team.clear(tx)?;
    let mut team = Team { name: team.name.clone(), owner, repo: team.repo.clone(), ..bundle.team };
    team.set_brief(tx, bundle.brief.as_deref())?;
    rules::add(tx, &team.book(), &bundle.rules)?;
    for (member, files) in &bundle.members {
        if roster::agent(tx, owner, &member.id)?.is_none_or(|now| now.team.is_none()) {
            member.save(tx, owner)?;
            FILE_NAMES.iter().zip(files).try_for_each(|(name, text)| member.set_file(tx, owner, name, text))?;
        }
    }
    for (task, result) in &bundle.tasks {
        Board(&team, language).put(tx, task)?;
        result.iter().try_for_each(|result| Board(&team, language).set_result(tx, &task.id, result))?;
    }
    bundle.history.iter().try_for_each(|message| mail::note(tx, &team, message))?;
    bundle.unread.iter().try_for_each(|message| mail::put(tx, &team, message))?;
    bundle.plans.into_iter().try_for_each(|plan| plans::set(tx, &team, &plan.agent.clone(), Some(plan)))?;
    bundle.costs.into_iter().try_for_each(|(agent, cost)| costs::add(tx, &team, &agent, cost))?;
    bundle.cost_reports.iter().try_for_each(|report| costs::keep(tx, &team, report))?;
    Ok(heading)
}

pub fn remove(tx: &mut Tx, team: &Team, positions: std::ops::RangeInclusive<u64>) -> store::Result<()> {
    HEADINGS.remove(tx, team.owner, &team.rows(), positions.clone())?;
    BUNDLES.remove(tx, team.owner, &team.rows(), positions)
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    remove(tx, team, 0..=u64::MAX)
}
