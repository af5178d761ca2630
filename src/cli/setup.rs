//! The first run: finds or asks for a model and a bot, checks each at once, and saves them in `.env`.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use url::Url;

use super::questions::{ask, ask_secret, choose};
use crate::config::vendors::{self, Vendor};
use crate::config::{Config, Home, ModelSettings, ProviderSettings};
use crate::models::Provider;
use crate::text::{Language, plain, tell};

const LOCAL_SERVER_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_MODELS_SHOWN: usize = 20;

pub type Variables = Vec<(&'static str, String)>;

#[derive(Clone)]
enum Source {
    /// A local server that answers, or a vendor whose key is in the environment.
    Found {
        vendor: &'static Vendor,
        url: Url,
        key: Option<String>,
    },
    Vendor(&'static Vendor),
    Address(Option<String>),
}

pub async fn first_run(home: &Home, config: &Config) -> Result<Config> {
    println!("{}", tell!("setup-welcome"));
    let sources = sources().await;
    let model = loop {
        let source = choose(&tell!("setup-which-source"), &sources, |typed| {
            typed.contains("://").then(|| Source::Address(Some(typed.to_owned())))
        })?;
        match set_up_model(home, source).await? {
            Ok(variables) => break variables,
            Err(problem) => println!("✗ {problem}\n"),
        }
    };
    home.save_variables(&model)?;
    if config.bots.is_empty() {
        home.save_variables(&super::setup_bot::set_up(home).await?)?;
    }
    println!("{}", tell!("setup-saved", path = home.env_file().display().to_string()));
    Config::load(home)
}

/// What was found comes first. A key that was found is only named here, and goes nowhere until it is chosen.
async fn sources() -> Vec<(String, Source)> {
    let (local, hosted): (Vec<&Vendor>, Vec<&Vendor>) = vendors::all().iter().partition(|vendor| vendor.is_local());
    let running = join_all(local.into_iter().map(|vendor| async move {
        let url = vendor.address(variable)?;
        let settings = ProviderSettings {
            timeout: Some(LOCAL_SERVER_TIMEOUT),
            ..ProviderSettings::at("", url.clone(), None, None)
        };
        let server = Provider::new(&settings).ok()?;
        server.list().await?;
        let label = tell!("setup-local", name = vendor.name, host = server.host());
        Some((label, Source::Found { vendor, url, key: None }))
    }));
    let mut sources: Vec<_> = running.await.into_iter().flatten().collect();
    for vendor in &hosted {
        let found = vendor.key_variables.iter().find_map(|name| Some((name, variable(name)?)));
        if let Some(((name, key), url)) = found.zip(vendor.address(variable)) {
            let label = tell!("setup-found-key", name = vendor.name, variable = name, host = url.authority());
            sources.push((label, Source::Found { vendor, url, key: Some(key) }));
        }
    }
    sources.extend(hosted.into_iter().map(|vendor| (vendor.name.clone(), Source::Vendor(vendor))));
    sources.push((tell!("setup-other-server"), Source::Address(None)));
    sources
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The inner error is a problem that another answer can mend.
async fn set_up_model(home: &Home, source: Source) -> Result<Result<Variables, String>> {
    let (vendor, url, key) = match source {
        Source::Found { vendor, url, key } => (Some(vendor), url.to_string(), key.unwrap_or_default()),
        Source::Vendor(vendor) => {
            (Some(vendor), vendor.base_url.to_string(), ask_secret(&tell!("setup-key", name = vendor.name))?)
        }
        Source::Address(typed) => {
            let url = typed.map_or_else(|| ask(&tell!("setup-address")), Ok)?;
            (None, url, ask_secret(&tell!("setup-optional-key"))?)
        }
    };
    let variables = |model: &str| {
        let vendor = vendor.map_or("", Vendor::id).to_owned();
        let all = [
            ("LLM_PROVIDER", vendor),
            ("LLM_BASE_URL", url.clone()),
            ("LLM_API_KEY", key.clone()),
            ("LLM_MODEL", model.to_owned()),
        ];
        all.into_iter().filter(|(_, value)| !value.is_empty()).collect::<Variables>()
    };
    // With no model named, a vendor's own are used, each for its class of message.
    let has_own_models = |settings: &ProviderSettings| {
        settings.vendor.is_some_and(|vendor| vendor.is_at(&settings.base_url) && !vendor.models.is_empty())
    };
    let variables = match first_model(home, &variables("?")) {
        Ok((server, _)) if has_own_models(&server.settings) => variables(""),
        Ok((server, _)) => variables(&pick_model(&server).await?),
        Err(problem) => return Ok(Err(problem.to_string())),
    };
    let (server, model) = match first_model(home, &variables) {
        Ok(found) => found,
        Err(problem) => return Ok(Err(problem.to_string())),
    };
    println!("{}", tell!("setup-checking", model = model.id));
    let checked = server.check(&model).await.map_err(|fault| plain(&fault.explain(Language::of_system())));
    Ok(checked.inspect(|()| println!("{}", tell!("setup-model-works", model = model.id))).map(|()| variables))
}

/// Goes through the settings, so that it is checked exactly as it will be used.
fn first_model(home: &Home, variables: &Variables) -> Result<(Provider, ModelSettings)> {
    let chains = Config::load_with(home, variables)?.chains;
    let model = chains.models.first().ok_or_else(|| anyhow::anyhow!(tell!("setup-no-model")))?;
    Ok((Provider::new(&chains.providers[model.provider])?, model.clone()))
}

async fn pick_model(server: &Provider) -> Result<String> {
    let mut models = server.list().await.unwrap_or_default();
    models.retain(|model| !model.contains("embed"));
    match models.as_slice() {
        [only] => Ok(only.clone()),
        some if (1..=MOST_MODELS_SHOWN).contains(&some.len()) => {
            let options: Vec<_> = some.iter().map(|model| (model.escape_debug().to_string(), model.clone())).collect();
            choose(&tell!("setup-which-model"), &options, |typed| Some(typed.to_owned()))
        }
        _ => ask(&tell!("setup-model-name")),
    }
}
