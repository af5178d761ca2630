//! The health of every agent and model at one moment. Its JSON is `health-state.json`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::health::Status;
use super::target::Totals;
use super::{ModelFault, Models, Wish};
use crate::config::{Class, Member, ModelId};

#[derive(Serialize)]
pub struct Report {
    updated_at: Timestamp,
    /// Who takes chat messages now, on every channel.
    pub telegram_active_agent: Option<String>,
    pub is_failover_active: bool,
    /// A model that a chain names directly is an agent of its own.
    pub agents: BTreeMap<String, Standing>,
    pairs: Vec<Pair>,
    pub models: BTreeMap<String, Standing>,
    /// What the operator has put ahead of every chain.
    pub forced: Option<String>,
}

#[derive(Serialize)]
pub struct Standing {
    pub status: Status,
    pub provider: String,
    pub model: String,
    fail_count: u32,
    pub last_ok: Option<Timestamp>,
    last_check: Option<Timestamp>,
    pub fault: Option<ModelFault>,
    #[serde(skip)]
    pub totals: Totals,
}

#[derive(Serialize)]
struct Pair {
    primary: String,
    backup: Option<String>,
    role: String,
}

impl Models {
    pub fn report(&self) -> Report {
        let forced = self.forced.lock().clone();
        let chains = Class::ALL.map(|class| self.chains.of_class(class));
        let members = chains
            .iter()
            .flat_map(|chain| chain.iter())
            .chain(self.chains.agents.iter().flat_map(|agent| &agent.chain));
        // An agent is as well as the model that it would use now.
        let agents = members.filter_map(|member| {
            let model = self.working(member).or(member.models.first().copied())?;
            Some((member.name.clone(), self.standing(model)))
        });
        let active = |chain: &'_ [Member]| {
            chain.iter().find(|member| self.working(member).is_some()).map(|member| member.name.clone())
        };
        let has_moved = |class: Class| {
            let first = Wish { class, ..Wish::default() }.models(&self.chains, None).first().copied();
            first.is_some_and(|id| self.targets[id].is_away())
        };
        Report {
            updated_at: Timestamp::now(),
            telegram_active_agent: forced.clone().or(active(&chains[0])),
            is_failover_active: forced.is_some() || Class::ALL.into_iter().any(has_moved),
            agents: agents.collect(),
            pairs: Class::ALL.into_iter().filter_map(|class| self.pair(class)).collect(),
            models: (0..self.targets.len())
                .map(|id| (self.targets[id].model.label.clone(), self.standing(id)))
                .collect(),
            forced,
        }
    }

    fn working(&self, member: &Member) -> Option<ModelId> {
        member.models.iter().copied().find(|&id| !self.targets[id].is_away())
    }

    fn standing(&self, id: ModelId) -> Standing {
        let target = &self.targets[id];
        let (state, provider) = (target.state.lock(), &target.source.provider.settings);
        Standing {
            status: state.health.status,
            provider: provider.vendor.map_or(target.source.provider.host(), |vendor| vendor.id()).to_owned(),
            model: target.model.label.clone(),
            fail_count: state.health.failures,
            last_ok: state.last_ok,
            last_check: state.last_check,
            fault: state.fault.clone(),
            totals: state.totals,
        }
    }

    fn pair(&self, class: Class) -> Option<Pair> {
        let chain = self.chains.of_class(class);
        let mut names = chain.iter().map(|member| member.name.clone());
        let primary = names.next()?;
        let role = self.chains.agent(&primary).and_then(|agent| agent.role.clone());
        Some(Pair { primary, backup: names.next(), role: role.unwrap_or_else(|| class.name().to_owned()) })
    }
}
