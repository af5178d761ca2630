//! Works out which models there are, and in which order each class of message and each agent tries them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::facts::{Facts, Medium};
use super::layer::{Named, Variables};
use super::provider::ProviderSettings;
use super::values::{self, Parsed};
use super::vendors::{Dialect, Habit};
use super::{BadKey, ToolSettings, likely_meant};
use crate::text::tell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MessageClass)]
pub enum Class {
    #[default]
    Chat,
    Writing,
    Reasoning,
    Coding,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Chat, Self::Writing, Self::Reasoning, Self::Coding];

    pub fn name(self) -> &'static str {
        ["chat", "writing", "reasoning", "coding"][self as usize]
    }
}

/// A place in [`Chains::models`].
pub type ModelId = usize;

#[derive(Clone)]
pub struct ModelSettings {
    /// The vendor's name for it.
    pub id: String,
    /// Ours: the id, with the provider in front where two have it.
    pub label: String,
    /// A place in [`Chains::providers`].
    pub provider: usize,
    pub facts: Facts,
    /// False where it has an agent's own keys.
    pub is_shared: bool,
}

/// An agent, or a model that stands for itself.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub models: Vec<ModelId>,
}

pub type Chain = Arc<[Member]>;

#[derive(Clone)]
pub struct AgentSettings {
    pub id: String,
    pub role: Option<String>,
    pub persona: Option<String>,
    /// The agent itself, then its backups.
    pub chain: Vec<Member>,
}

#[derive(Clone, Default)]
pub struct Chains {
    pub providers: Vec<ProviderSettings>,
    pub models: Vec<ModelSettings>,
    pub agents: Vec<AgentSettings>,
    pub helpers: Helpers,
    classes: [Chain; 4],
    /// What the operator has put in their place while the gateway runs.
    rerouted: Arc<RwLock<BTreeMap<Class, Chain>>>,
}

/// The models that do something other than answer.
#[derive(Clone, Default)]
pub struct Helpers {
    pub transcriber: Option<ModelSettings>,
    pub speaker: Option<ModelSettings>,
    pub embedder: Option<ModelSettings>,
}

#[derive(Clone, Default)]
pub struct AgentLayer {
    role: Option<String>,
    persona: Option<String>,
    models: Vec<String>,
    backups: Vec<String>,
    /// By provider.
    keys: Named<Vec<String>>,
}

impl AgentLayer {
    pub const KEYS: &[&str] = &["role", "persona", "models", "backups", "keys"];

    pub fn set(&mut self, path: &[&str], value: &str) -> Parsed<()> {
        match path {
            ["role"] => self.role = Some(value.to_owned()),
            ["persona"] => self.persona = Some(value.to_owned()),
            ["models"] => self.models = values::names(value),
            ["backups"] => self.backups = values::names(&value.to_lowercase()),
            ["keys", provider] => *self.keys.entry(provider) = values::secrets(value)?,
            _ => return Err(tell!("config-wants-keys")),
        }
        Ok(())
    }
}

/// What `routing:` and `agents:` say.
#[derive(Clone, Default)]
pub struct ChainsLayer {
    pub routing: BTreeMap<Class, Vec<String>>,
    pub agents: Named<AgentLayer>,
}

impl Chains {
    pub fn of_class(&self, class: Class) -> Chain {
        Arc::clone(self.rerouted.read().get(&class).unwrap_or(&self.classes[class as usize]))
    }

    pub fn is_rerouted(&self, class: Class) -> bool {
        self.rerouted.read().contains_key(&class)
    }

    /// With no members, the settings hold again.
    pub fn reroute(&self, class: Class, chain: Vec<Member>) {
        let mut rerouted = self.rerouted.write();
        rerouted.remove(&class);
        rerouted.extend((!chain.is_empty()).then(|| (class, chain.into())));
    }

    /// An agent without its backups, or a shared model.
    pub fn member_named(&self, name: &str) -> Option<Member> {
        let agent = self.agent(name).and_then(|agent| agent.chain.first()).filter(|own| !own.models.is_empty());
        agent.cloned().or_else(|| self.model(name).map(|id| self.alone(id)))
    }

    /// All that [`Self::member_named`] knows.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let agents = self.agents.iter().map(|agent| agent.id.as_str());
        agents.filter(|id| self.member_named(id).is_some()).chain(self.shared_labels())
    }

    /// The class in whose chain the model comes earliest, and which so has its likeliest stand-ins.
    pub fn class_of(&self, model: ModelId) -> Class {
        let place =
            |class: &Class| self.of_class(*class).iter().flat_map(|member| &member.models).position(|id| *id == model);
        Class::ALL.into_iter().min_by_key(|class| place(class).unwrap_or(usize::MAX)).unwrap_or_default()
    }

    pub fn agent(&self, id: &str) -> Option<&AgentSettings> {
        self.agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(id))
    }

    /// A shared model, by its label, its id or `<provider>/<id>`.
    pub fn model(&self, name: &str) -> Option<ModelId> {
        let find =
            |is_it: &dyn Fn(&ModelSettings) -> bool| self.models.iter().position(|each| each.is_shared && is_it(each));
        find(&|model| model.label.eq_ignore_ascii_case(name)).or_else(|| {
            let (provider, id) = self.split(name)?;
            find(&|model| model.provider == provider && model.id.eq_ignore_ascii_case(id))
        })
    }

    /// The model that the provider of this name has for everyday talk.
    pub fn usual_model_of(&self, provider: &str) -> Option<&ModelSettings> {
        let (provider, usual) = (self.provider(provider)?, self.of_class(Class::Chat));
        usual
            .iter()
            .flat_map(|member| &member.models)
            .map(|&id| &self.models[id])
            .chain(&self.models)
            .find(|model| model.provider == provider && model.is_shared)
    }

    /// Of the models that anyone may ask for.
    pub fn shared_labels(&self) -> Vec<&str> {
        self.models.iter().filter(|model| model.is_shared).map(|model| model.label.as_str()).collect()
    }

    /// Whether any model takes it. `None` if that depends on one that we do not know.
    pub fn takes(&self, medium: Medium) -> Option<bool> {
        let mut verdicts =
            self.models.iter().map(|model| model.facts.takes.as_ref().map(|takes| takes.contains(&medium)));
        if verdicts.clone().any(|takes| takes == Some(true)) {
            Some(true)
        } else {
            verdicts.find(Option::is_none).unwrap_or(Some(false))
        }
    }

    /// A bare id is at the vendor whose name it starts with, or else at the first provider that speaks OpenAI's API.
    pub(super) fn add_helpers(&mut self, tools: &ToolSettings) {
        let helper = |name: &str| {
            let by_name = self.provider(name.split('-').next()?);
            let compatible =
                self.providers.iter().position(|each| matches!(each.dialect, Dialect::Chat | Dialect::Responses));
            let (provider, id) = self
                .split(name)
                .or(by_name.or(self.provider("openai")).or(compatible).map(|provider| (provider, name)))?;
            Some(ModelSettings {
                id: id.to_owned(),
                label: id.to_owned(),
                provider,
                facts: Facts::of(id),
                is_shared: false,
            })
        };
        let usual_transcriber = self.providers.iter().find_map(|each| {
            Some(format!(
                "{}/{}",
                each.name,
                each.vendor.filter(|vendor| vendor.is_at(&each.base_url))?.transcriber.as_ref()?
            ))
        });
        self.helpers = Helpers {
            transcriber: tools.stt_model.as_ref().or(usual_transcriber.as_ref()).and_then(|name| helper(name)),
            speaker: tools.tts_model.as_deref().and_then(helper),
            embedder: tools.embedding_model.as_deref().and_then(helper),
        };
    }

    pub(super) fn build(
        providers: Vec<ProviderSettings>,
        mut layer: ChainsLayer,
        preset: Option<ChainsLayer>,
        variables: &Variables,
    ) -> Result<Self, BadKey> {
        let mut chains = Self { providers, ..Self::default() };
        chains.classes = Class::ALL.map(|class| chains.usual_chain(class).into());
        if let Some(preset) = preset {
            layer = chains.fill_in(layer, preset);
        }
        let members = layer.agents.iter().map(|(id, agent)| chains.member(id, agent, variables));
        let members: Vec<Member> = members.collect::<Result<_, _>>()?;
        for ((id, agent), own) in layer.agents.iter().zip(&members) {
            let backup = |name: &String| {
                let found = members.iter().find(|member| member.name == *name).cloned();
                found.ok_or_else(|| unknown(&["agents", id, "backups"], name, members.iter().map(|each| &*each.name)))
            };
            let chain =
                [Ok(own.clone())].into_iter().chain(agent.backups.iter().map(backup)).collect::<Result<_, _>>()?;
            let AgentLayer { role, persona, .. } = agent.clone();
            chains.agents.push(AgentSettings { id: id.to_owned(), role, persona, chain });
        }
        for (class, names) in &layer.routing {
            let mut chain = Vec::new();
            for name in names {
                match chains.agent(name) {
                    Some(agent) => chain.extend(agent.chain.iter().cloned()),
                    None => chain.push(chains.require(&["routing", class.name()], name).map(|id| chains.alone(id))?),
                }
            }
            if chain.iter().any(|member| !member.models.is_empty()) {
                chains.classes[*class as usize] = chain.into();
            }
        }
        Ok(chains)
    }

    /// Each provider's model for the class, then their everyday ones. A reseller costs more, so it comes last.
    fn usual_chain(&mut self, class: Class) -> Vec<Member> {
        let mut ranked = Vec::new();
        for (place, provider) in self.providers.iter().enumerate() {
            let is_placed_by_hand = matches!(provider.name.as_str(), "model" | "fallback");
            let is_last = provider.has_habit(Habit::Resells) && !is_placed_by_hand;
            ranked.extend(provider.models.iter().map(|id| ((is_last, 0), place, id.clone())));
            let vendor = provider.vendor.filter(|_| provider.models.is_empty());
            for (rank, class) in [class, Class::Writing, Class::Chat].iter().enumerate() {
                ranked.extend(
                    vendor.and_then(|vendor| vendor.models.get(class)).map(|id| ((is_last, rank), place, id.clone())),
                );
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        let mut ids: Vec<ModelId> = Vec::new();
        for (_, provider, id) in ranked {
            let id = self.add(provider, &id);
            ids.extend((!ids.contains(&id)).then_some(id));
        }
        ids.into_iter().map(|id| self.alone(id)).collect()
    }

    /// The preset, less what no provider here offers, under what was set by hand.
    fn fill_in(&self, own: ChainsLayer, mut preset: ChainsLayer) -> ChainsLayer {
        preset.agents.values_mut().for_each(|agent| agent.models.retain(|name| self.split(name).is_some()));
        for (id, upper) in own.agents.iter() {
            let (upper, agent) = (upper.clone(), preset.agents.entry(id));
            let pick = |upper: Vec<String>, lower: &Vec<String>| if upper.is_empty() { lower.clone() } else { upper };
            *agent = AgentLayer {
                role: upper.role.or(agent.role.take()),
                persona: upper.persona,
                models: pick(upper.models, &agent.models),
                backups: pick(upper.backups, &agent.backups),
                keys: upper.keys,
            };
        }
        preset.routing.extend(own.routing);
        preset
    }

    fn member(&mut self, id: &str, agent: &AgentLayer, variables: &Variables) -> Result<Member, BadKey> {
        let listed = agent.models.iter().map(|name| self.require(&["agents", id, "models"], name));
        let mut models: Vec<ModelId> = listed.collect::<Result<_, _>>()?;
        for (name, keys) in agent.keys.iter() {
            let path = ["agents", id, "keys", name];
            let shared =
                self.provider(name).filter(|&shared| models.iter().any(|&model| self.models[model].provider == shared));
            let shared = shared.ok_or_else(|| BadKey::new(&path, tell!("config-keys-unused")))?;
            let keys = values::expand(keys.clone(), variables).map_err(|cure| BadKey::new(&path, cure))?;
            self.providers.push(ProviderSettings {
                name: format!("{name}@{id}"),
                keys,
                ..self.providers[shared].clone()
            });
            for model in &mut models {
                let ModelSettings { provider, label, .. } = &self.models[*model];
                if *provider == shared {
                    let (provider, label) = (self.providers.len() - 1, format!("{label}@{id}"));
                    self.models.push(ModelSettings {
                        provider,
                        label,
                        is_shared: false,
                        ..self.models[*model].clone()
                    });
                    *model = self.models.len() - 1;
                }
            }
        }
        Ok(Member { name: id.to_owned(), models })
    }

    fn require(&mut self, path: &[&str], name: &str) -> Result<ModelId, BadKey> {
        let known = self.model(name).or_else(|| self.split(name).map(|(provider, id)| self.add(provider, id)));
        known.ok_or_else(|| unknown(path, name, self.models.iter().map(|model| &*model.label)))
    }

    fn add(&mut self, provider: usize, id: &str) -> ModelId {
        self.models.iter().position(|model| model.provider == provider && model.id == id).unwrap_or_else(|| {
            // A reseller's id can read as another provider's model.
            let is_taken =
                self.split(id).is_some() || self.models.iter().any(|model| model.label.eq_ignore_ascii_case(id));
            let label = if is_taken { format!("{}/{id}", self.providers[provider].name) } else { id.to_owned() };
            self.models.push(ModelSettings {
                id: id.to_owned(),
                label,
                provider,
                facts: Facts::of(id),
                is_shared: true,
            });
            self.models.len() - 1
        })
    }

    fn alone(&self, model: ModelId) -> Member {
        Member { name: self.models[model].label.clone(), models: vec![model] }
    }

    /// By its name, or else its vendor's.
    fn provider(&self, name: &str) -> Option<usize> {
        let is_named = |known: &String| known.eq_ignore_ascii_case(name);
        let is_of_vendor = |each: &ProviderSettings| each.vendor.is_some_and(|vendor| vendor.ids.iter().any(is_named));
        self.providers
            .iter()
            .position(|each| is_named(&each.name))
            .or_else(|| self.providers.iter().position(is_of_vendor))
    }

    fn split<'a>(&self, name: &'a str) -> Option<(usize, &'a str)> {
        name.split_once('/').and_then(|(provider, id)| Some((self.provider(provider)?, id)))
    }
}

fn unknown<'a>(path: &[&str], name: &str, known: impl Iterator<Item = &'a str>) -> BadKey {
    let known: Vec<&str> = known.collect();
    let cure = match likely_meant(name, known.iter().copied()) {
        Some(meant) => tell!("config-name-misspelt", name = name, meant = meant),
        None if known.is_empty() => tell!("config-name-none", name = name),
        None => tell!("config-name-unknown", name = name, known = known.join(", ")),
    };
    BadKey::new(path, cure)
}
