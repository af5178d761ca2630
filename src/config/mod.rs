//! Settings, from `caravan.yaml`, then `.env`, then the environment; each outranks the one before.

mod bot;
mod env_file;
mod home;
mod kind;
mod layer;
mod resolve;
mod values;
pub mod vendors;
mod yaml;

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use caravan_bots::net::Proxy;
use url::Url;

pub use bot::{AllowList, Answerer, BotSettings, Platform};
pub use home::Home;
pub use kind::Kind;
use layer::Layer;
pub use values::base_url;

use crate::text::tell;

pub struct Config {
    /// The first model, then its fallback. Empty until the first run is done.
    pub models: Vec<ModelSettings>,
    pub bots: Vec<BotSettings>,
    pub address: SocketAddr,
}

#[derive(Clone)]
pub struct ModelSettings {
    pub base_url: Url,
    pub api_key: Option<String>,
    pub name: String,
    pub proxy: Proxy,
    /// How long the model may stay silent.
    pub timeout: Duration,
}

impl ModelSettings {
    pub fn new(base_url: Url, api_key: Option<String>, name: String) -> Self {
        Self { base_url, api_key, name, proxy: Proxy::default(), timeout: Duration::from_secs(120) }
    }
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        Self::load_with(home, &[])
    }

    /// As [`Config::load`], with variables that outrank all others.
    pub fn load_with(home: &Home, variables: &[(&str, String)]) -> Result<Self> {
        let in_environment = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let mut environment = Layer::default();
        for (name, value) in in_environment {
            (environment.set_variable(&name, &value.to_string_lossy()))
                .map_err(|cure| anyhow!(tell!("config-in-environment", name = name, cure = cure)))?;
        }
        for (name, value) in variables {
            environment.set_variable(name, value).map_err(|cure| anyhow!("{name}: {cure}."))?;
        }
        let yaml = read(&home.settings_file(), yaml::parse)?;
        let env_file = read(&home.env_file(), env_file::parse)?;
        resolve::resolve(environment.over(env_file.over(yaml)))
    }
}

/// A fault in a file of settings.
#[derive(Debug)]
struct BadLine {
    line: usize,
    /// The key, if the line has one, and the cure.
    problem: String,
}

fn read(path: &Path, parse: fn(&str) -> Result<Layer, BadLine>) -> Result<Layer> {
    let text = read_text(path)?.unwrap_or_default();
    parse(&text).map_err(|BadLine { line, problem }| {
        anyhow!(tell!("config-in-file", path = path.display().to_string(), line = line, problem = problem))
    })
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
fn likely_meant<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &&str| strsim::damerau_levenshtein(word, candidate);
    known.into_iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 2)
}
