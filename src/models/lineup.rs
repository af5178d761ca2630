//! Which models a request tries, and in what order.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::target::Target;
use super::{Models, Needs, Outsider, Remote};
use crate::config::{Chains, Class, Member, ModelId};

/// Which model a request would like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wish {
    pub class: Class,
    /// The name of a model that goes first.
    pub model: Option<String>,
    /// If the settings give this agent models, they take the class's place.
    pub agent: Option<String>,
    /// It is asked in the place of any model of ours.
    #[serde(skip)]
    pub outsider: Option<Arc<Outsider>>,
    /// A worker makes the call, and `model` is then one of that worker's.
    #[serde(skip)]
    pub remote: Option<Arc<dyn Remote>>,
}

impl Wish {
    /// Its models while all is well. `forced` is the agent or model that the operator has put ahead of every chain.
    pub fn models(&self, chains: &Chains, forced: Option<&str>) -> Vec<ModelId> {
        let of_members =
            |members: &'_ [Member]| members.iter().flat_map(|member| member.models.clone()).collect::<Vec<_>>();
        let forced = forced.map(|name| {
            chains.agent(name).map_or(Vec::from_iter(chains.model(name)), |agent| of_members(&agent.chain))
        });
        let own = self.agent.as_deref().and_then(|id| chains.agent(id)).map(|agent| of_members(&agent.chain));
        let usual = own.filter(|own| !own.is_empty()).unwrap_or_else(|| of_members(&chains.of_class(self.class)));
        let mut models = Vec::from_iter(self.model.as_deref().and_then(|name| chains.model(name)));
        for model in forced.into_iter().flatten().chain(usual) {
            models.extend((!models.contains(&model)).then_some(model));
        }
        models
    }
}

impl Models {
    /// The wished-for models that can take the request, or else any others that can.
    pub(super) fn lineup(&self, wish: &Wish, needs: &Needs) -> Vec<ModelId> {
        let wished = wish.models(&self.chains, self.forced.lock().as_deref());
        let suits = |target: &Target| target.takes(needs) == Some(true) && target.has_room_for(needs);
        if wished.iter().all(|&id| suits(&self.targets[id])) {
            return wished;
        }
        let others = (0..self.targets.len()).filter(|id| self.targets[*id].model.is_shared && !wished.contains(id));
        let mut able: Vec<ModelId> = wished.iter().copied().chain(others).collect();
        able.retain(|&id| self.targets[id].takes(needs) != Some(false));
        // One that lacks the room can still go without some of the history.
        let is_gamble = |id: ModelId| self.targets[id].takes(needs).is_none() && !wished.contains(&id);
        able.sort_by_key(|&id| (!self.targets[id].has_room_for(needs), is_gamble(id)));
        able
    }
}
