//! Builds the gateway from its settings, and keeps it running.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use caravan_bots::{Link, Trouble};
use futures_util::TryFutureExt;
use futures_util::future::join_all;
use tokio::task::{JoinSet, spawn_blocking};

use crate::chat::{self, Chats};
use crate::config::{self, Config, Home, HttpSettings};
use crate::inbox::Door;
use crate::oasis::callback;
use crate::operator::{self, Attendant};
use crate::people::credentials;
use crate::services::Services;
use crate::store::{self, Store};
use crate::text::{Language, plain, say, tell};
use crate::worlds::visits;
use crate::{http, models, schedule, tools, triggers, workers};

/// How long a stop waits for sends that are on their way, and then for the store.
const CLOSING_TIME: Duration = Duration::from_secs(3);

struct Gateway(Arc<Services>);

pub fn store_fault(home: &Home) -> impl Fn(store::Error) -> anyhow::Error {
    |error| anyhow!(tell!("store-unopened", path = home.store_file().display().to_string(), cause = error.to_string()))
}

pub async fn run(home: &Home, config: &Config, with_terminal: bool) -> Result<()> {
    let stop = stop_signal()?;
    check_models(config)?;
    spawn_blocking(models::routing::prepare);
    let services =
        Services::new(home, config, Store::open(&home.store_file()).map_err(store_fault(home))?, with_terminal).await?;
    tokio::spawn(operator::report_incidents(Arc::clone(&services), services.models.incidents()));
    tokio::spawn(keep_health_file(home.clone(), Arc::clone(&services)));
    let chats = Arc::new(Chats::new(Arc::clone(&services)));
    let recovery = services
        .outbox
        .recover()
        .and_then(|()| callback::recover(&services))
        .and_then(|()| triggers::recover(&services))
        .and_then(|()| visits::resume_all(&services))
        .and_then(|()| chats.recover());
    recovery.await.map_err(store_fault(home))?;
    workers::start(&services, true);
    services.inbox.dispatch_to(move |entry| chats.dispatch(entry));
    tokio::spawn(Arc::clone(&services.inbox).keep_tidy());
    tokio::spawn(crate::upkeep::keep_up(Arc::clone(&services)));
    schedule::start(&services).await.map_err(store_fault(home))?;

    let Services { store, bots, outbox, .. } = &*services;
    let attendant = Attendant { store: store.clone(), bots: bots.clone(), outbox: Arc::clone(outbox) };
    attendant.start();
    if with_terminal && std::io::stdin().is_terminal() {
        attendant.announce(&say!(Language::of_system(), "terminal-ready"));
    }
    let opened = http::start(&with_secrets(home, &config.http)?, &services, true).await;
    if let Some(address) = config.tools.bark_address {
        tokio::spawn(tools::bark::keep_running(address, home.folder("bark")));
    }
    if let Some(address) = opened.as_ref().ok().filter(|_| !with_terminal || std::io::stdin().is_terminal()) {
        tracing::info!("Listening on http://{address}");
    }
    // On a full disk the file cannot be written, and the gateway is still worth running.
    if let Err(error) = http::control::start(home, &services, *opened.as_ref().unwrap_or(&config.http.address)).await {
        tracing::error!("{}", tell!("control-unopened", cause = error.to_string()));
    }
    let port_fault = opened.err().map(|error| format!("{}: {error}", config.http.address));

    let gateway = Gateway(services);
    let result = tokio::select! {
        result = gateway.listen(port_fault) => result,
        () = stop => Ok(()),
    };
    let _ = std::fs::remove_file(home.control_file());
    gateway.close().await;
    result
}

fn check_models(config: &Config) -> Result<()> {
    for provider in &config.chains.providers {
        let (setting, name) =
            (config::provider_setting(&provider.name, "api_key"), provider.vendor.map_or("", |vendor| &vendor.name));
        ensure!(!provider.lacks_key(), tell!("serve-no-key", name = name, setting = setting));
    }
    let advice = config.chains.models.iter().filter_map(|model| models::retired(&model.id, Language::of_system()));
    advice.for_each(|advice| tracing::warn!("{}", plain(&advice)));
    Ok(())
}

/// Makes the secrets that are not set, and saves them in `.env` without holding up the start.
pub fn with_secrets(home: &Home, settings: &HttpSettings) -> Result<HttpSettings> {
    let (mut settings, mut made) = (settings.clone(), Vec::new());
    for (name, secret) in [("CARAVAN_API_KEY", &mut settings.api_key), ("INTERNAL_TOKEN", &mut settings.internal_token)]
    {
        if secret.is_none() {
            made.push((name, secret.insert(credentials::random_secret("sk-")?).clone()));
        }
    }
    let home = home.clone();
    if !made.is_empty() {
        spawn_blocking(move || home.save_variables(&made).inspect_err(|error| tracing::warn!("{error:#}")));
    }
    Ok(settings)
}

async fn keep_health_file(home: Home, services: Arc<Services>) -> Result<()> {
    let mut changes = services.models.changes();
    loop {
        let (path, json) = (home.health_file(), serde_json::to_vec_pretty(&services.models.report())?);
        if let Err(error) = spawn_blocking(move || config::replace_file(&path, &json)).await? {
            tracing::debug!("health-state.json was not written: {error}");
        }
        changes.changed().await?;
    }
}

impl Gateway {
    /// Returns when the person at the terminal leaves, or when no bot is left.
    async fn listen(&self, port_fault: Option<String>) -> Result<()> {
        let (Services { bots, inbox, work, .. }, mut listeners) = (&*self.0, JoinSet::new());
        match port_fault.as_ref().map(|cause| tell!("bot-no-listener", cause = cause)) {
            Some(fault) if bots.0.is_empty() => return Err(anyhow!(fault)),
            Some(fault) => tracing::error!("{fault}"),
            None if bots.0.is_empty() => std::future::pending().await,
            None => {}
        }
        for bot in bots.0.iter().cloned() {
            let unreachable =
                port_fault.clone().filter(|_| bot.courier.channel().endpoint().is_some()).map(Trouble::NoListener);
            let door = Door { inbox: Arc::clone(inbox), bot };
            listeners.spawn(async move {
                let (bot, menu) = (&door.bot, chat::menu());
                let listening =
                    async { unreachable.map_or(Ok(()), Err) }.and_then(|()| bot.courier.channel().listen(&door, &menu));
                listening.await.map_err(|trouble| {
                    bot.courier.health().set_link(Link::Stopped(trouble.clone()));
                    plain(&operator::describe(bot, &trouble, Language::of_system()))
                })
            });
        }
        while let Some(ended) = listeners.join_next().await {
            match ended? {
                Err(fault) if listeners.is_empty() => return Err(anyhow!(fault)),
                Err(fault) => tracing::error!("{fault}"),
                Ok(()) if std::io::stdin().is_terminal() => return Ok(()),
                Ok(()) => {}
            }
        }
        // Piped input has ended, and its answers are still owed.
        self.0.approvals.give_up();
        work.close();
        work.wait().await;
        Ok(())
    }

    /// Unfinished work is not waited for: the next start resumes it.
    async fn close(&self) {
        let _ = tokio::time::timeout(CLOSING_TIME, join_all(self.0.bots.0.iter().map(|bot| bot.courier.close()))).await;
        let _ = tokio::time::timeout(CLOSING_TIME, self.0.close_store()).await;
    }
}

#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { drop(interrupt.recv().await) })
}
