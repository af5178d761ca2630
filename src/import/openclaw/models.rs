//! Providers with their keys, the chain of models, and agents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use url::Url;

use super::schema::{Agent, Choice, Model, Models, Profiles, Provider, Written};
use super::values::is_variable;
use super::{Installation, databases};
use crate::config::facts::Facts;
use crate::config::{Class, Config, vendors};
use crate::import::settings::{Setting, Value, fit_name};
use crate::import::{Haul, Report, Taken, reading};
use crate::people::credentials::KEY_PREFIX;
use crate::text::tell;

const APIS: [(&str, &str); 5] = [
    ("openai-completions", "chat"),
    ("ollama", "chat"),
    ("openai-responses", "responses"),
    ("anthropic-messages", "anthropic"),
    ("google-generative-ai", "gemini"),
];

/// A provider's name, in lower case, and a model's id.
type Reference = (String, String);

/// One agent, with what its own folder holds.
struct Seat<'a> {
    agent: &'a Agent,
    chain: Vec<Reference>,
    profiles: Profiles,
    /// What OpenClaw last worked out from the settings and its own catalogue.
    derived: Models,
}

impl Installation<'_> {
    pub fn add_models(&self, haul: &mut Haul, current: &Config) {
        let seats = [&self.main].into_iter().chain(&self.others).map(|agent| self.seat(agent, &mut haul.report));
        let seats = Vec::from_iter(seats);
        let Some((main, others)) = seats.split_first() else { return };

        let mut names = BTreeSet::from_iter(self.settings.models.providers.keys().map(|name| name.to_lowercase()));
        names.extend(seats.iter().flat_map(|seat| &seat.chain).map(|(provider, _)| provider.clone()));
        let profiles = self.state.profiles.profiles.values().chain(main.profiles.profiles.values());
        names.extend(profiles.map(|profile| profile.provider.to_lowercase()));
        // By provider, the keys that all agents share.
        let mut usable = BTreeMap::new();
        for name in names {
            let item = format!("providers.{}", fit_name(&name));
            if let Some(known) = current.chains.providers.iter().find(|known| known.name == fit_name(&name)) {
                let address = self.address(&name, &seats).ok().and_then(|address| Url::parse(&address).ok());
                if address.is_none_or(|address| address.origin() != known.base_url.origin()) {
                    haul.report.leave(&item, tell!("import-provider-name"));
                    continue;
                }
                haul.report.keep(&item);
                usable.insert(name.clone(), self.shared_keys(&name, &seats).unwrap_or_default());
            } else if let Some((setting, keys)) = haul.report.attempt(&item, self.provider(&name, &seats)) {
                haul.settings.push(setting);
                if let Some(provider) = declared(&self.settings.models, &name) {
                    haul.settings.extend(provider.models.iter().filter_map(facts));
                    haul.report.leave_unknown(&item, provider.rest.keys());
                }
                usable.insert(name, keys);
            }
        }

        let chain = usable_chain(main, &usable, "routing", &mut haul.report);
        if current.chains.models.is_empty() {
            let route = |routing: Setting, class: &Class| routing.list(&[class.name()], chain.clone());
            haul.settings.push(Class::ALL.iter().fold(Setting::at(&["routing"]), route));
        } else if !chain.is_empty() {
            haul.report.keep("routing");
        }
        others.iter().for_each(|seat| self.add_agent(haul, seat, &usable));
        haul.report.leave_unknown("agents.defaults", self.settings.agents.defaults.rest.keys());
        for Seat { agent, .. } in &seats {
            haul.report.leave_unknown(&format!("agents.{}", agent.id), agent.rest.keys());
        }
    }

    fn seat<'a>(&self, agent: &'a Agent, report: &mut Report) -> Seat<'a> {
        let (item, usual) = (format!("agents.{}", agent.id), &self.settings.agents.defaults.model);
        let in_folder =
            |folder: PathBuf| Ok((databases::profiles_in(&folder)?, reading::json(&folder.join("models.json"))?));
        let usual_folder = self.values.home.join("agents").join(&agent.id).join("agent");
        let folder = agent.agent_dir.as_ref().map_or(Ok(usual_folder), |folder| self.values.path(folder));
        let (profiles, derived) = report.attempt(&item, folder.and_then(in_folder)).unwrap_or_default();
        let (usual_primary, _) = parts(usual.as_ref());
        // Another agent with no models of its own follows the routing.
        let (primary, fallbacks) = parts(agent.model.as_ref().or(usual.as_ref().filter(|_| agent.id == self.main.id)));
        let written = primary.or(usual_primary.filter(|_| !fallbacks.is_empty())).into_iter().chain(fallbacks);
        let chain = written.filter_map(|model| report.attempt(&item, self.reference(model))).collect();
        Seat { agent, chain, profiles, derived }
    }

    /// A model is `provider/id`, a nickname, or an id that some provider lists.
    fn reference(&self, written: &Written) -> Taken<Reference> {
        let (name, settings) = (self.values.text(written)?.trim().to_owned(), self.settings);
        let is_it = |alias: &String| alias.eq_ignore_ascii_case(&name);
        let nicknamed =
            settings.agents.defaults.models.iter().find(|(_, model)| model.alias.as_ref().is_some_and(is_it));
        let lister =
            settings.models.providers.iter().find(|(_, each)| each.models.iter().any(|model| model.id == name));
        let (provider, id) = (nicknamed.map_or(&name, |(whole, _)| whole).split_once('/'))
            .or(lister.map(|(provider, _)| (provider.as_str(), name.as_str())))
            .ok_or_else(|| tell!("import-no-provider", model = name))?;
        Ok((provider.to_lowercase(), id.to_owned()))
    }

    /// Also returns its keys.
    fn provider(&self, name: &str, seats: &[Seat<'_>]) -> Taken<(Setting, Vec<String>)> {
        let (own, vendor) = (declared(&self.settings.models, name), vendors::named(name).ok());
        let api = self.descriptions(name, seats).find_map(|provider| provider.api.as_deref()).map(|api| {
            APIS.iter()
                .find(|(known, _)| *known == api)
                .map(|(_, ours)| *ours)
                .ok_or_else(|| tell!("import-api", api = api))
        });
        let (api, keys, url) = (api.transpose()?, self.shared_keys(name, seats)?, self.address(name, seats)?);
        if keys.iter().any(|key| key.starts_with(KEY_PREFIX)) {
            return Err(tell!("import-ourselves"));
        }
        let is_at_vendor = |vendor: &&vendors::Vendor| url.parse().is_ok_and(|url| vendor.is_at(&url));
        if let Some(variable) = vendor.filter(is_at_vendor).and_then(|vendor| vendor.key_variables.first())
            && keys.is_empty()
        {
            return Err(tell!("import-no-key", name = variable));
        }
        let used = seats.iter().flat_map(|seat| &seat.chain).filter(|(provider, _)| provider == name).map(|(_, id)| id);
        let mut models = Vec::new();
        for id in used.chain(own.iter().flat_map(|own| &own.models).map(|model| &model.id)) {
            models.extend((!models.contains(id)).then(|| id.clone()));
        }
        let setting = Setting::at(&["providers", &fit_name(name)])
            .text(&["base_url"], Some(url))
            .text(&["api"], api)
            .list(&["api_key"], keys.clone())
            .list(&["models"], models)
            .with(&["timeout_seconds"], own.and_then(|own| own.timeout_seconds).map(Value::Count));
        Ok((setting, keys))
    }

    fn descriptions<'a>(&'a self, name: &'a str, seats: &'a [Seat<'_>]) -> impl Iterator<Item = &'a Provider> {
        let all = [&self.settings.models].into_iter().chain(seats.iter().map(|seat| &seat.derived));
        all.filter_map(move |models| declared(models, name))
    }

    fn address(&self, name: &str, seats: &[Seat<'_>]) -> Taken<String> {
        let written = self.values.optional(self.descriptions(name, seats).find_map(|each| each.base_url.as_ref()))?;
        let usual = || vendors::named(name).ok()?.address(|name| self.values.own_variable(name));
        written.or_else(|| usual().map(String::from)).ok_or_else(|| tell!("import-no-address"))
    }

    /// From the first place that has any: the settings, the saved profiles, the vendor's variables, and `models.json`.
    fn shared_keys(&self, name: &str, seats: &[Seat<'_>]) -> Taken<Vec<String>> {
        let written_in = |models: &Models| declared(models, name)?.api_key.as_ref().map(|key| self.key(key));
        let saved = |profiles: &Profiles| self.saved_keys(name, profiles);
        let profiles = seats.iter().map(|seat| &seat.profiles).chain([&self.state.profiles]);
        let is_signed_in =
            profiles.flat_map(|each| each.profiles.values()).any(|each| each.provider.eq_ignore_ascii_case(name));
        let in_variable = || {
            let (vendor, address) = (vendors::named(name).ok()?, Url::parse(&self.address(name, seats).ok()?).ok()?);
            // A key in our shell is for the address there, and must not take a subscription's place unasked.
            let is_meant =
                !is_signed_in && vendor.address(reading::variable).is_some_and(|it| it.origin() == address.origin());
            let read =
                |name: &String| if is_meant { self.values.variable(name) } else { self.values.own_variable(name) };
            vendor.key_variables.iter().find_map(read).map(|key| Ok(vec![key]))
        };
        let found = written_in(&self.settings.models)
            .or_else(|| saved(&seats.first()?.profiles))
            .or_else(|| saved(&self.state.profiles))
            .or_else(in_variable)
            .or_else(|| seats.iter().find_map(|seat| saved(&seat.profiles).or_else(|| written_in(&seat.derived))));
        found.unwrap_or_else(|| if is_signed_in { Err(tell!("import-sign-in")) } else { Ok(Vec::new()) })
    }

    /// OpenClaw writes a variable's name, or a mark, where it would rather not write the key.
    fn key(&self, written: &Written) -> Taken<Vec<String>> {
        match self.values.secret(written)? {
            key if is_variable(&key) && key.ends_with("_KEY") => Ok(vec![self.values.required(&key)?]),
            key if key.starts_with("secretref-") || key.starts_with("oauth:") => Err(tell!("import-sign-in")),
            key => Ok(Vec::from_iter((!key.is_empty()).then_some(key))),
        }
    }

    fn saved_keys(&self, provider: &str, saved: &Profiles) -> Option<Taken<Vec<String>>> {
        let order = self.settings.auth.order.get(provider);
        let place = |id: &String| order.map_or(Some(0), |order| order.iter().position(|listed| listed == id));
        let own = saved
            .profiles
            .iter()
            .filter(|(_, each)| each.r#type == "api_key" && each.provider.eq_ignore_ascii_case(provider));
        let mut keys = Vec::from_iter(
            own.filter_map(|(id, each)| Some((place(id)?, each.key_ref.as_ref().or(each.key.as_ref())?))),
        );
        keys.sort_by_key(|(place, _)| *place);
        (!keys.is_empty()).then(|| keys.into_iter().map(|(_, key)| self.values.secret(key)).collect())
    }

    fn add_agent(&self, haul: &mut Haul, seat: &Seat<'_>, usable: &BTreeMap<String, Vec<String>>) {
        let (Agent { id, name, identity, .. }, item) = (seat.agent, format!("agents.{}", seat.agent.id));
        let name = identity.name.as_ref().or(name.as_ref()).unwrap_or(id);
        let mut setting = Setting::at(&["agents", &fit_name(id)])
            .text(&["role"], Some(name))
            .text(&["persona"], identity.theme.as_ref().map(|theme| format!("{name}: {theme}")))
            .list(&["models"], usable_chain(seat, usable, &item, &mut haul.report));
        for (provider, shared) in
            usable.iter().filter(|(provider, _)| seat.chain.iter().any(|(used, _)| used == *provider))
        {
            let own = self.saved_keys(provider, &seat.profiles).and_then(|keys| haul.report.attempt(&item, keys));
            setting = setting.list(&["keys", &fit_name(provider)], own.filter(|own| own != shared).unwrap_or_default());
        }
        haul.settings.push(setting);
    }
}

fn declared<'a>(models: &'a Models, name: &str) -> Option<&'a Provider> {
    models.providers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, provider)| provider)
}

fn parts(choice: Option<&Choice>) -> (Option<&Written>, &[Written]) {
    match choice {
        Some(Choice::One(model)) => (Some(model), &[]),
        Some(Choice::Chain { primary, fallbacks }) => (primary.as_ref(), fallbacks.as_deref().unwrap_or_default()),
        None => (None, &[]),
    }
}

fn usable_chain(
    seat: &Seat<'_>,
    usable: &BTreeMap<String, Vec<String>>,
    item: &str,
    report: &mut Report,
) -> Vec<String> {
    let model = |(provider, id): &Reference| {
        let model = format!("{}/{id}", fit_name(provider));
        if usable.contains_key(provider) { Ok(model) } else { Err(tell!("import-no-provider", model = model)) }
    };
    seat.chain.iter().filter_map(|reference| report.attempt(item, model(reference))).collect()
}

/// For a model that our catalogue lacks. OpenClaw writes a price of 0 for one that it does not know, and that would
/// lift the caps on spending.
fn facts(model: &Model) -> Option<Setting> {
    let price = |dollars: f64| (dollars > 0.0).then_some(Value::Number(dollars));
    let media = model.input.iter().filter(|medium| ["text", "image", "audio"].contains(&medium.as_str()));
    let setting = Setting::at(&["models", &model.id])
        .with(&["window"], model.context_window.map(Value::Count))
        .with(&["longest_answer"], model.max_tokens.map(Value::Count))
        .list(&["takes"], media.cloned().collect())
        .with(&["input_price"], price(model.cost.input))
        .with(&["output_price"], price(model.cost.output))
        .with(&["cached_price"], price(model.cost.cache_read));
    Facts::of(&model.id).window.is_none().then_some(setting)
}
