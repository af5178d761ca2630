//! Settings, from `caravan.yaml`, then `.env`, then the environment; each outranks the one before.

mod bot;
mod canvas;
mod chains;
mod edit;
mod env_file;
pub mod facts;
mod given;
mod home;
mod kind;
mod layer;
mod openclaw;
mod provider;
mod resolve;
mod retention;
mod teams;
mod tools;
mod values;
pub mod vendors;
mod workers;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

pub use bot::{AllowList, Answerer, BotSettings, Platform};
pub use canvas::CanvasSettings;
pub use chains::{Chains, Class, Member, ModelId, ModelSettings};
pub use edit::Edit;
pub use env_file::assignment;
use given::Given;
pub use home::{Claim, Home};
pub use kind::Kind;
use layer::Layer;
pub use layer::VARIABLES;
pub use openclaw::OpenClawSettings;
pub use provider::{IN_WORKFLOW, OPENCLAW, ProviderSettings, provider_setting};

pub use retention::Retention;
pub use teams::TeamSettings;
pub use tools::{McpSettings, Search, ToolSettings};
pub use values::switch;
pub use workers::NatsSettings;

use crate::text::{digest, tell};

/// The gateway makes them if they are not set: the operator's key, and the internal token.
pub const MADE_SECRETS: [&str; 2] = ["CARAVAN_API_KEY", "INTERNAL_TOKEN"];

#[derive(Clone)]
pub struct Config {
    /// It has no model until the first run is done.
    pub chains: Chains,
    /// How long after a model fails it is first probed.
    pub probe_after: Duration,
    pub caps: Caps,
    pub bots: Vec<BotSettings>,
    pub http: HttpSettings,
    pub canvas: CanvasSettings,
    pub tools: ToolSettings,
    pub mcp: Vec<McpSettings>,
    pub openclaw: OpenClawSettings,
    pub retention: Retention,
    pub teams: TeamSettings,
    /// Without it there are no workers.
    pub nats: Option<NatsSettings>,
    /// How long a stop waits for calls in flight.
    pub stop_within: Duration,
    pub given: Given,
    /// Of what the files say, but for [`MADE_SECRETS`].
    digest: u64,
}

#[derive(Clone, Copy)]
pub struct Caps {
    pub run_dollars: f64,
    pub day_dollars: f64,
    /// For models with no known price.
    pub run_tokens: f64,
    pub day_tokens: f64,
}

impl Caps {
    const KEYS: [&str; 4] = ["run_dollars", "day_dollars", "run_tokens", "day_tokens"];
}

#[derive(Clone, PartialEq)]
pub struct HttpSettings {
    pub address: SocketAddr,
    /// They serve the same routes.
    pub other_ports: Vec<u16>,
    pub api_key: Option<String>,
    pub internal_token: Option<String>,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        Self::load_with(home, &[])
    }

    /// As [`Config::load`], with variables that outrank all others.
    pub fn load_with(home: &Home, variables: &[(&str, String)]) -> Result<Self> {
        let [yaml_text, env_text] = read_files(home)?;
        Self::from_texts(home, &yaml_text, &env_text, variables)
    }

    /// As if `caravan.yaml` and `.env` held these.
    pub fn from_texts(home: &Home, yaml_text: &str, env_text: &str, variables: &[(&str, String)]) -> Result<Self> {
        let in_environment = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let mut environment = Layer::default();
        for (name, value) in in_environment {
            (environment.set_variable(&name, &value.to_string_lossy()))
                .map_err(|cure| anyhow!(tell!("config-in-environment", name = name, cure = cure)))?;
        }
        for (name, value) in variables {
            environment.set_variable(name, value).map_err(|cure| anyhow!("{name}: {cure}."))?;
        }
        let yaml = yaml::parse(yaml_text).map_err(|bad| bad.in_file(&home.settings_file()))?;
        let env_file = env_file::parse(env_text).map_err(|bad| bad.in_file(&home.env_file()))?;
        let mut written = BTreeMap::from_iter(env_file.variables.clone());
        written.retain(|name, _| !MADE_SECRETS.contains(&name.as_str()));
        let mut layer = environment.over(env_file.over(yaml));
        layer
            .given
            .0
            .extend(written.keys().filter_map(|name| Some((name.clone(), layer.variables.get(name)?.clone()))));
        resolve::resolve(layer, digest((yaml_text, written))).map_err(|error| match error.downcast::<BadKey>() {
            Ok(fault) => yaml::locate(yaml_text, fault.clone())
                .map_or_else(|| fault.into(), |bad| bad.in_file(&home.settings_file())),
            Err(other) => other,
        })
    }

    /// The variables that these settings use, and that a process without this environment would not have.
    pub fn only_in_environment(&self, home: &Home) -> Result<BTreeSet<String>> {
        let [yaml_text, env_text] = read_files(home)?;
        let written = env_file::parse(&env_text).map_err(|bad| bad.in_file(&home.env_file()))?.variables;
        let providers = || self.chains.providers.iter();
        let is_used = |name: &String, value: &String| {
            VARIABLES.iter().any(|(known, _)| known == name)
                || [&yaml_text, &env_text].iter().any(|text| text.contains(&format!("${{{name}}}")))
                || providers()
                    .any(|it| it.keys.contains(value) && it.vendor.is_some_and(|it| it.key_variables.contains(name)))
        };
        let all = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.to_str()?.trim().to_owned())));
        let lost =
            all.filter(|(name, value)| !value.is_empty() && written.get(name) != Some(value) && is_used(name, value));
        Ok(lost.map(|(name, _)| name).collect())
    }

    /// For two that were loaded in one environment.
    pub fn is_like(&self, other: &Self) -> bool {
        self.digest == other.digest && self.http == other.http
    }
}

/// A fault in a key of `caravan.yaml`, whose line is still to be found.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cure}.", path.join("."))]
struct BadKey {
    path: Vec<String>,
    cure: String,
}

impl BadKey {
    fn new(path: &[&str], cure: String) -> Self {
        Self { path: path.iter().map(|&key| key.to_owned()).collect(), cure }
    }
}

/// A fault in a file of settings.
#[derive(Debug)]
struct BadLine {
    line: usize,
    /// The key, if the line has one, and the cure.
    problem: String,
}

impl BadLine {
    fn in_file(self, path: &Path) -> anyhow::Error {
        anyhow!(tell!("config-in-file", path = path.display().to_string(), line = self.line, problem = self.problem))
    }
}

/// The texts of `caravan.yaml` and `.env`.
pub fn read_files(home: &Home) -> Result<[String; 2]> {
    let text = |path: PathBuf| read_text(&path).map(Option::unwrap_or_default);
    Ok([text(home.settings_file())?, text(home.env_file())?])
}

/// A file that people edit, or `None` if there is none.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| tell!("config-unreadable", path = path.display().to_string())),
    }
}

/// The known word that `word` is probably a slip for.
pub fn likely_meant<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    likely_meant_within(word, known, |_| 2)
}

/// `most_edits` says how far from a known word a slip can be.
pub fn likely_meant_within<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
    most_edits: fn(&str) -> usize,
) -> Option<&'a str> {
    let length = word.chars().count();
    let measured = |known: &'a str| {
        let distance = (length.abs_diff(known.chars().count()) <= most_edits(known))
            .then(|| strsim::damerau_levenshtein(word, known))?;
        (distance <= most_edits(known)).then_some((distance, known))
    };
    known.into_iter().filter_map(measured).min_by_key(|(distance, _)| *distance).map(|(_, known)| known)
}
