//! Plans that need a yes. Until an agent's latest has one, it can neither claim nor complete a task.

use serde::{Deserialize, Serialize};

use super::mail::{self, Kind, Message};
use super::{Team, is_same};
use crate::denial::{Denial, Granted};
use crate::store::{self, Queue, Reader, Tx};
use crate::text::{Language, say};

/// By team: each agent's latest.
const PLANS: Queue<Vec<Plan>> = Queue::new("plans");

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub id: String,
    pub agent: String,
    pub text: String,
    pub is_approved: Option<bool>,
    pub feedback: String,
}

pub(super) fn all(reader: &impl Reader, team: &Team) -> store::Result<Vec<Plan>> {
    Ok(PLANS.get(reader, team.owner, team.key)?.unwrap_or_default())
}

pub(super) fn latest(reader: &impl Reader, team: &Team, agent: &str) -> store::Result<Option<Plan>> {
    Ok(all(reader, team)?.into_iter().find(|plan| is_same(&plan.agent, agent)))
}

/// The plan that holds the agent back.
pub fn gate(reader: &impl Reader, team: &Team, agent: &str) -> store::Result<Option<Plan>> {
    Ok(latest(reader, team, agent)?.filter(|plan| plan.is_approved != Some(true)))
}

pub(super) fn set(tx: &mut Tx, team: &Team, agent: &str, plan: Option<Plan>) -> store::Result<()> {
    let others = all(tx, team)?.into_iter().filter(|other| !is_same(&other.agent, agent));
    PLANS.put(tx, team.owner, team.key, &others.chain(plan).collect())
}

pub fn submit(tx: &mut Tx, team: &Team, language: Language, agent: &str, text: &str) -> Granted<Plan> {
    let leader = mail::leader(tx, team)?;
    let message = Message::new(Kind::PlanApprovalRequest, agent, &leader, text);
    let plan = Plan {
        id: message.request_id.clone(),
        agent: agent.to_owned(),
        text: text.to_owned(),
        is_approved: None,
        feedback: String::new(),
    };
    mail::send(tx, team, language, &[message])?;
    set(tx, team, agent, Some(plan.clone()))?;
    Ok(plan)
}

pub fn decide(
    tx: &mut Tx,
    team: &Team,
    language: Language,
    by: &str,
    id: &str,
    is_approved: bool,
    feedback: &str,
) -> Granted<Plan> {
    let open = all(tx, team)?.into_iter().find(|plan| plan.id == id.trim() && plan.is_approved.is_none());
    let open = open.ok_or_else(|| Denial::Missing(say!(language, "inbox-no-request", id = id)))?;
    let (plan, kind) = (
        Plan { is_approved: Some(is_approved), feedback: feedback.to_owned(), ..open },
        if is_approved { Kind::PlanApproved } else { Kind::PlanRejected },
    );
    mail::send(
        tx,
        team,
        language,
        &[Message { request_id: plan.id.clone(), ..Message::new(kind, by, &plan.agent, feedback) }],
    )?;
    set(tx, team, &plan.agent, Some(plan.clone()))?;
    Ok(plan)
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    PLANS.remove(tx, team.owner, team.key)
}
