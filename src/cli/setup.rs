//! The first run: finds or asks for a model and a bot, checks each at once, and saves them in `.env`.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use url::Url;

use super::questions::{ask, ask_secret, choose};
use crate::agent::{Prompts, prompt};
use crate::config::vendors::{self, Vendor};
use crate::config::{self, Config, Home, ModelSettings};
use crate::models::meter::Reading;
use crate::models::{LiveText, Message, Provider, Request};
use crate::text::{Language, plain, tell};

const LOCAL_SERVER_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_MODELS_SHOWN: usize = 20;

pub type Variables = Vec<(&'static str, String)>;

#[derive(Clone)]
enum Source {
    /// A local server that answers, or a vendor whose key is in the environment.
    Found {
        url: Url,
        key: Option<String>,
        model: Option<String>,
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
    let (local, hosted): (Vec<&Vendor>, Vec<&Vendor>) =
        vendors::all().iter().partition(|vendor| vendor.key_variables.is_empty());
    let running = join_all(local.into_iter().map(|vendor| async move {
        let url = address(vendor)?;
        let settings =
            ModelSettings { timeout: LOCAL_SERVER_TIMEOUT, ..ModelSettings::new(url.clone(), None, String::new()) };
        let server = Provider::new(&settings).ok()?;
        server.list().await.ok()?;
        let label = tell!("setup-local", name = vendor.name, host = server.host());
        Some((label, Source::Found { url, key: None, model: None }))
    }));
    let mut sources: Vec<_> = running.await.into_iter().flatten().collect();
    for vendor in &hosted {
        let found = vendor.key_variables.iter().find_map(|name| Some((name, variable(name)?)));
        if let Some(((name, key), url)) = found.zip(address(vendor)) {
            let label = tell!("setup-found-key", name = vendor.name, variable = name, host = url.authority());
            let model = vendor.model.clone().filter(|_| url.origin() == vendor.base_url.origin());
            sources.push((label, Source::Found { url, key: Some(key), model }));
        }
    }
    sources.extend(hosted.into_iter().map(|vendor| (vendor.name.clone(), Source::Vendor(vendor))));
    sources.push((tell!("setup-other-server"), Source::Address(None)));
    sources
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Where the vendor's own tools would go. A key beside such a variable was issued for that address.
fn address(vendor: &Vendor) -> Option<Url> {
    let mut url = match vendor.address_variable.as_deref().and_then(variable) {
        Some(whole) if whole.contains("://") => config::base_url(&whole).ok()?,
        Some(host) => {
            let mut url = config::base_url(&format!("http://{host}")).ok()?;
            url.set_port(url.port().or(vendor.base_url.port())).ok()?;
            url
        }
        None => vendor.base_url.clone(),
    };
    if let Some(port) = vendor.port_variable.as_deref().and_then(variable) {
        url.set_port(port.parse().ok()).ok()?;
    }
    Some(url)
}

/// The inner error is a problem that another answer can mend.
async fn set_up_model(home: &Home, source: Source) -> Result<Result<Variables, String>> {
    let (url, key, model) = match source {
        Source::Found { url, key, model } => (url.to_string(), key.unwrap_or_default(), model),
        Source::Vendor(vendor) => {
            let key = ask_secret(&tell!("setup-key", name = vendor.name))?;
            (vendor.base_url.to_string(), key, vendor.model.clone())
        }
        Source::Address(typed) => {
            let url = typed.map_or_else(|| ask(&tell!("setup-address")), Ok)?;
            (url, ask_secret(&tell!("setup-optional-key"))?, None)
        }
    };
    let variables = |model: &str| {
        vec![("LLM_BASE_URL", url.clone()), ("LLM_API_KEY", key.clone()), ("LLM_MODEL", model.to_owned())]
    };
    let model = match (model, provider(home, &variables("?"))) {
        (_, Err(problem)) => return Ok(Err(problem.to_string())),
        (Some(model), _) => model,
        (None, Ok(server)) => pick_model(&server).await?,
    };
    let provider = match provider(home, &variables(&model)) {
        Ok(provider) => provider,
        Err(problem) => return Ok(Err(problem.to_string())),
    };
    println!("{}", tell!("setup-checking", model = model));
    let request =
        Request { messages: vec![Message::User(prompt!(Prompts::default(), "setup/probe"))], ..Request::default() };
    let (live, mut reading) = (LiveText::default(), Reading::default());
    let mut first_words = live.subscribe();
    tokio::select! {
        Err(fault) = provider.stream(&request, 0, &live, &mut reading) => {
            return Ok(Err(plain(&provider.blame(fault).explain(Language::of_system(), false))));
        }
        _ = first_words.changed() => println!("{}", tell!("setup-model-works", model = model)),
    }
    Ok(Ok(variables(&model)))
}

/// Goes through the settings, so that it is checked exactly as it will be used.
fn provider(home: &Home, variables: &Variables) -> Result<Provider> {
    let settings = Config::load_with(home, variables)?.models.into_iter().next();
    Ok(Provider::new(&settings.ok_or_else(|| anyhow::anyhow!(tell!("setup-no-model")))?)?)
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
