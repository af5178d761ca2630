//! The first run: finds or asks for a model and a bot, checks each at once, and saves them in `.env`.

use std::time::Duration;

use anyhow::Result;
use caravan_bots::ChannelError;
use caravan_bots::telegram::Telegram;
use futures_util::future::join_all;
use url::Url;

use super::questions::{ask, ask_secret, choose, tell};
use crate::agent::{Prompts, prompt};
use crate::config::vendors::{self, Vendor};
use crate::config::{self, Config, Home, ModelSettings, Platform};
use crate::models::meter::Reading;
use crate::models::{LiveText, Message, Provider, Request};
use crate::text::{Language, plain, say};

const LOCAL_SERVER_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_MODELS_SHOWN: usize = 20;

type Variables = Vec<(&'static str, String)>;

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
    let language = Language::of_system();
    tell(&say!(language, "setup-welcome"));
    let sources = sources(language).await;
    let model = loop {
        let source = choose(&say!(language, "setup-which-source"), &sources, |typed| {
            typed.contains("://").then(|| Source::Address(Some(typed.to_owned())))
        })?;
        match set_up_model(home, language, source).await? {
            Ok(variables) => break variables,
            Err(problem) => println!("✗ {problem}\n"),
        }
    };
    home.save_variables(&model)?;
    if config.bots.is_empty() {
        home.save_variables(&set_up_telegram(home, language).await?)?;
    }
    tell(&say!(language, "setup-saved", path = home.env_file().display().to_string()));
    Config::load(home)
}

/// What was found comes first. A key that was found is only named here, and goes nowhere until it is chosen.
async fn sources(language: Language) -> Vec<(String, Source)> {
    let (local, hosted): (Vec<&Vendor>, Vec<&Vendor>) =
        vendors::all().iter().partition(|vendor| vendor.key_variables.is_empty());
    let running = join_all(local.into_iter().map(|vendor| async move {
        let url = address(vendor)?;
        let settings =
            ModelSettings { timeout: LOCAL_SERVER_TIMEOUT, ..ModelSettings::new(url.clone(), None, String::new()) };
        let server = Provider::new(&settings).ok()?;
        server.list().await.ok()?;
        let label = say!(language, "setup-local", name = vendor.name, host = server.host());
        Some((plain(&label), Source::Found { url, key: None, model: None }))
    }));
    let mut sources: Vec<_> = running.await.into_iter().flatten().collect();
    for vendor in &hosted {
        let found = vendor.key_variables.iter().find_map(|name| Some((name, variable(name)?)));
        if let Some(((name, key), url)) = found.zip(address(vendor)) {
            let label = say!(language, "setup-found-key", name = vendor.name, variable = name, host = url.authority());
            let model = vendor.model.clone().filter(|_| url.origin() == vendor.base_url.origin());
            sources.push((plain(&label), Source::Found { url, key: Some(key), model }));
        }
    }
    sources.extend(hosted.into_iter().map(|vendor| (vendor.name.clone(), Source::Vendor(vendor))));
    sources.push((plain(&say!(language, "setup-other-server")), Source::Address(None)));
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
async fn set_up_model(home: &Home, language: Language, source: Source) -> Result<Result<Variables, String>> {
    let (url, key, model) = match source {
        Source::Found { url, key, model } => (url.to_string(), key.unwrap_or_default(), model),
        Source::Vendor(vendor) => {
            let key = ask_secret(&say!(language, "setup-key", name = vendor.name))?;
            (vendor.base_url.to_string(), key, vendor.model.clone())
        }
        Source::Address(typed) => {
            let url = typed.map_or_else(|| ask(&say!(language, "setup-address")), Ok)?;
            (url, ask_secret(&say!(language, "setup-optional-key"))?, None)
        }
    };
    let variables = |model: &str| {
        vec![("LLM_BASE_URL", url.clone()), ("LLM_API_KEY", key.clone()), ("LLM_MODEL", model.to_owned())]
    };
    let model = match (model, provider(home, &variables("?"))) {
        (_, Err(problem)) => return Ok(Err(problem.to_string())),
        (Some(model), _) => model,
        (None, Ok(server)) => pick_model(language, &server).await?,
    };
    let provider = match provider(home, &variables(&model)) {
        Ok(provider) => provider,
        Err(problem) => return Ok(Err(problem.to_string())),
    };
    tell(&say!(language, "setup-checking", model = model));
    let request =
        Request { messages: vec![Message::User(prompt!(Prompts::default(), "setup/probe"))], ..Request::default() };
    let (live, mut reading) = (LiveText::default(), Reading::default());
    let mut first_words = live.subscribe();
    tokio::select! {
        Err(fault) = provider.stream(&request, 0, &live, &mut reading) => {
            return Ok(Err(plain(&provider.blame(fault).explain(language, false))));
        }
        _ = first_words.changed() => tell(&say!(language, "setup-model-works", model = model)),
    }
    Ok(Ok(variables(&model)))
}

/// Goes through the settings, so that it is checked exactly as it will be used.
fn provider(home: &Home, variables: &Variables) -> Result<Provider> {
    let settings = Config::load_with(home, variables)?.models.into_iter().next();
    Ok(Provider::new(&settings.ok_or_else(|| anyhow::anyhow!("No model is set."))?)?)
}

async fn pick_model(language: Language, server: &Provider) -> Result<String> {
    let mut models = server.list().await.unwrap_or_default();
    models.retain(|model| !model.contains("embed"));
    match models.as_slice() {
        [only] => Ok(only.clone()),
        some if (1..=MOST_MODELS_SHOWN).contains(&some.len()) => {
            let options: Vec<_> = some.iter().map(|model| (model.escape_debug().to_string(), model.clone())).collect();
            choose(&say!(language, "setup-which-model"), &options, |typed| Some(typed.to_owned()))
        }
        _ => ask(&say!(language, "setup-model-name")),
    }
}

async fn set_up_telegram(home: &Home, language: Language) -> Result<Variables> {
    let mut variables = Variables::new();
    loop {
        if variables.is_empty() {
            let token = ask_secret(&say!(language, "setup-token"))?;
            if token.is_empty() {
                return Ok(variables);
            }
            variables.push(("TELEGRAM_BOT_TOKEN", token));
        }
        let problem = match bot_username(home, &variables).await {
            Ok(username) => {
                tell(&say!(language, "setup-bot-works", name = username));
                return Ok(variables);
            }
            Err(problem) => problem,
        };
        println!("✗ {problem}");
        let is_unreachable = matches!(problem.downcast_ref(), Some(ChannelError::Unreachable(_)));
        let proxy = if is_unreachable { ask(&say!(language, "setup-proxy"))? } else { String::new() };
        variables.truncate(usize::from(!proxy.is_empty()));
        variables.extend((!proxy.is_empty()).then_some(("TELEGRAM_PROXY", proxy)));
    }
}

async fn bot_username(home: &Home, variables: &Variables) -> Result<String> {
    match Config::load_with(home, variables)?.bots.first().map(|bot| &bot.platform) {
        Some(Platform::Telegram(settings)) => Ok(Telegram::new(settings)?.username().await?.to_owned()),
        _ => anyhow::bail!("No bot is set."),
    }
}
