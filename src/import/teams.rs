//! Stores one of ClawTeam's teams, with its members, its board and what it has spent.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::Intake;
use crate::store::{self, OwnerId, Tx};
use crate::teams::board::{Board, Change, Hand, Priority, Status};
use crate::teams::{self, costs, is_same, roster};
use crate::text::{Language, tell};

/// As in its `config.json`, with what its other files hold.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Team {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    lead_agent_id: String,
    created_at: Option<Timestamp>,
    #[serde(default)]
    budget_cents: f64,
    #[serde(default)]
    members: Vec<Member>,
    #[serde(default)]
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub costs: Vec<costs::Report>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    agent_id: String,
    agent_type: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    id: String,
    subject: String,
    description: String,
    status: Status,
    priority: Priority,
    owner: String,
    blocks: Vec<String>,
    blocked_by: Vec<String>,
    pub created_at: Option<Timestamp>,
}

impl Team {
    pub(super) fn store(&self, intake: &mut Intake<'_>, owner: OwnerId) -> store::Result<()> {
        let (item, language) = (format!("teams/{}", self.name), Language::of_system());
        let exists = roster::teams(intake.tx, owner)?.iter().any(|team| is_same(&team.name, &self.name));
        let found = |tx: &mut Tx| {
            let mut team = teams::Team::new(tx, owner, &self.name);
            team.description.clone_from(&self.description);
            team.created_at = self.created_at.unwrap_or(team.created_at);
            team.budget_cents = Some(self.budget_cents).filter(|cents| *cents > 0.0);
            team.check(tx, language).map(|()| team)
        };
        let Some(mut team) = intake.bring(&item, exists, found)? else { return Ok(()) };
        for Member { name, agent_id, agent_type } in &self.members {
            let mut member = teams::Member { team: Some(team.key), ..teams::Member::new(intake.tx, name) };
            member.kind = agent_type.clone().unwrap_or(member.kind);
            let join = |tx: &mut Tx| member.check(tx, owner, language).and_then(|()| Ok(member.save(tx, owner)?));
            if intake.attempt(&format!("{item}/members/{name}"), join)?.is_some() && *agent_id == self.lead_agent_id {
                team.lead = Some(member.id);
            }
        }
        team.save(intake.tx)?;
        self.costs.iter().try_for_each(|cost| costs::report(intake.tx, &team, cost))?;
        let board = Board(&team, language);
        self.store_tasks(intake, board, &item)?;
        let (members, tasks) = (team.members(intake.tx)?.len(), board.tally(intake.tx)?.total());
        if let Some(line) = intake.report.brought.last_mut() {
            line.note = tell!("import-team", members = members, tasks = tasks);
        }
        Ok(())
    }

    /// A board gives out its own ids, so the links are made once every task has one.
    fn store_tasks(&self, intake: &mut Intake<'_>, board: Board<'_>, team: &str) -> store::Result<()> {
        let item = |id: &str| format!("{team}/tasks/{id}");
        let mut stored = BTreeMap::new();
        for task in &self.tasks {
            let made = intake.attempt(&item(&task.id), |tx| board.create(tx, &task.unlinked(), &Hand::OURS))?;
            stored.extend(made.map(|made| (&task.id, made)));
        }
        for task in &self.tasks {
            let earlier = task.blocked_by.iter().map(|earlier| (earlier, &task.id));
            for (earlier, later) in earlier.chain(task.blocks.iter().map(|later| (&task.id, later))) {
                match (stored.get(earlier), stored.get(later)) {
                    (_, Some(later)) if later.status == Status::Completed => {}
                    (Some(earlier), Some(later)) => {
                        let link = Change { blocked_by: vec![earlier.id.clone()], ..Change::default() };
                        intake.attempt(&item(&task.id), |tx| board.update(tx, &later.id, &link, &Hand::OURS))?;
                    }
                    _ => intake
                        .report
                        .leave(&item(&task.id), tell!("import-link-lost", earlier = earlier, later = later)),
                }
            }
        }
        Ok(())
    }
}

impl Task {
    fn unlinked(&self) -> Change {
        let Self { subject, description, owner, priority, .. } = self.clone();
        let status = match self.status {
            // Whoever held it does not come along, and its links will block it again.
            Status::InProgress => Status::Pending,
            Status::Blocked if !self.blocked_by.is_empty() => Status::Pending,
            status => status,
        };
        Change {
            subject: Some(subject),
            description: Some(description),
            owner: Some(owner),
            priority: Some(priority),
            status: Some(status),
            ..Change::default()
        }
    }
}
