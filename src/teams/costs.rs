//! What a team has spent: as metered for native members, and as their programs report it for the rest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Team;
use crate::store::{self, Queue, Reader, Tx};

/// By team, and then by agent.
const COSTS: Queue<BTreeMap<String, Cost>> = Queue::new("team costs");

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub cents: f64,
    pub input: u64,
    pub output: u64,
    pub events: u64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cents += other.cents;
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.events += other.events;
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    team_name: String,
    pub total_cost_cents: f64,
    pub total_input_tokens: u64,
    pub total_output_tokens: u64,
    /// In cents.
    pub by_agent: BTreeMap<String, f64>,
    event_count: u64,
    pub budget_cents: f64,
}

pub(super) fn by_agent(reader: &impl Reader, team: &Team) -> store::Result<BTreeMap<String, Cost>> {
    Ok(COSTS.get(reader, team.owner, team.key)?.unwrap_or_default())
}

pub fn add(tx: &mut Tx, team: &Team, agent: &str, cost: Cost) -> store::Result<()> {
    let mut costs = by_agent(tx, team)?;
    *costs.entry(agent.to_owned()).or_default() += cost;
    COSTS.put(tx, team.owner, team.key, &costs)
}

pub fn summary(reader: &impl Reader, team: &Team, only: Option<&str>) -> store::Result<Summary> {
    let (mut costs, mut total) = (by_agent(reader, team)?, Cost::default());
    costs.retain(|agent, _| only.is_none_or(|only| super::is_same(agent, only)));
    costs.values().for_each(|cost| total += *cost);
    Ok(Summary {
        team_name: team.name.clone(),
        total_cost_cents: total.cents,
        total_input_tokens: total.input,
        total_output_tokens: total.output,
        by_agent: costs.into_iter().map(|(agent, cost)| (agent, cost.cents)).collect(),
        event_count: total.events,
        budget_cents: team.budget_cents.unwrap_or(0.0),
    })
}

/// `None` if it has no budget.
pub fn cents_left(reader: &impl Reader, team: &Team) -> store::Result<Option<f64>> {
    team.budget_cents.map(|budget| Ok(budget - summary(reader, team, None)?.total_cost_cents)).transpose()
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    COSTS.remove(tx, team.owner, team.key)
}
