//! What a team has spent: as metered for native members, and as their programs report it for the rest.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::store::{self, Log, Queue, Reader, Tx};

/// By team, and then by agent.
const COSTS: Queue<BTreeMap<String, Cost>> = Queue::new("team costs");
/// By team.
const REPORTS: Log<Report> = Log::new("team cost reports");

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub cents: f64,
    pub input: u64,
    pub output: u64,
    pub events: u64,
}

/// What a member says that it has spent.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub agent_name: String,
    pub provider: String,
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_cents: f64,
    pub reported_at: Timestamp,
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

/// The last `most`, oldest first.
pub fn reports(reader: &impl Reader, team: &Team, most: usize) -> store::Result<Vec<Report>> {
    Ok(REPORTS.last(reader, team.owner, &team.rows(), most)?.into_iter().map(|(_, report)| report).collect())
}

/// It is not added to the totals.
pub(super) fn keep(tx: &mut Tx, team: &Team, report: &Report) -> store::Result<()> {
    REPORTS.append(tx, team.owner, &team.rows(), report).map(drop)
}

pub fn report(tx: &mut Tx, team: &Team, report: &Report) -> store::Result<()> {
    let cost = Cost { cents: report.cost_cents, input: report.input_tokens, output: report.output_tokens, events: 1 };
    add(tx, team, &report.agent_name, cost).and_then(|()| keep(tx, team, report))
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

/// Removes up to `most` reports from before a time, and returns how many. The totals stay.
pub fn expire(tx: &mut Tx, team: &Team, before: Timestamp, most: usize) -> store::Result<usize> {
    REPORTS.trim(tx, team.owner, &team.rows(), most, |report| report.reported_at < before)
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    REPORTS.remove(tx, team.owner, &team.rows(), 0..=u64::MAX)?;
    COSTS.remove(tx, team.owner, team.key)
}
