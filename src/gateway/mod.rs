//! Builds the gateway from its settings, and keeps it running until it is told to stop.

mod listening;
mod reload;
pub mod route;
mod secrets;
mod signals;
pub mod status;

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use futures_util::TryFutureExt;
use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use self::listening::Listening;
use self::reload::Files;
pub use self::secrets::Secrets;
pub use self::signals::stop_signal;
use self::signals::{Signal, Signals};
use crate::chat::Chats;
use crate::config::{self, Config, Home};
use crate::disk;
use crate::http::control::{Control, Order, Ordered};
use crate::oasis::callback;
use crate::operator::{self, Attendant};
use crate::services::Services;
use crate::store::{self, Store};
use crate::text::{Language, plain, say, tell};
use crate::worlds::visits;
use crate::{doctor, http, models, operations, schedule, tools, triggers, workers};

/// How long a stop waits for answers to leave, then for sends that are on their way, and then for the store.
pub const CLOSING_TIME: Duration = Duration::from_secs(3);

struct Gateway {
    home: Home,
    config: Config,
    /// As those settings made them.
    services: Arc<Services>,
    listener: http::Listener,
    /// Why the main port is not open.
    port_fault: Option<String>,
    control: Option<Control>,
    bots: Listening,
    attendants: JoinSet<()>,
    bark: Option<AbortOnDropHandle<()>>,
    /// Why the files' settings are not the running ones.
    settings_fault: Option<String>,
    secrets: Secrets,
    started_at: Timestamp,
}

pub fn store_fault(home: &Home) -> impl Fn(store::Error) -> anyhow::Error {
    |error| anyhow!(tell!("store-unopened", path = home.store_file().display().to_string(), cause = error.to_string()))
}

pub async fn run(home: &Home, config: Config, with_terminal: bool) -> Result<()> {
    let (mut signals, files, (helm, mut orders)) = (Signals::new()?, Files::new(home), mpsc::channel(8));
    let mut gateway = Box::pin(Gateway::start(home, config, with_terminal, helm)).await?;
    let result = gateway.serve(&mut signals, files, &mut orders).await;
    gateway.drain(&mut signals, &mut orders).await;
    gateway.close().await;
    result
}

/// Refuses settings with which no message could be answered.
pub fn check_models(home: &Home, config: &Config) -> Result<()> {
    ensure!(!config.chains.models.is_empty(), tell!("serve-no-model", path = home.env_file().display().to_string()));
    for provider in &config.chains.providers {
        let (setting, name) =
            (config::provider_setting(&provider.name, "api_key"), provider.vendor.map_or("", |vendor| &vendor.name));
        ensure!(!provider.lacks_key(), tell!("serve-no-key", name = name, setting = setting));
    }
    Ok(())
}

/// Takes up what an earlier process left, and then whatever arrives.
async fn resume(services: &Arc<Services>) -> store::Result<()> {
    let chats = Arc::new(Chats::new(Arc::clone(services)));
    let recovery = services
        .outbox
        .recover()
        .and_then(|()| callback::recover(services))
        .and_then(|()| triggers::recover(services))
        .and_then(|()| visits::resume_all(services))
        .and_then(|()| chats.recover());
    recovery.await?;
    workers::start(services, operations::teams::perform_under_pass, true);
    services.inbox.dispatch_to(move |entry| chats.dispatch(entry));
    tokio::spawn(Arc::clone(&services.inbox).keep_tidy());
    tokio::spawn(crate::upkeep::keep_up(Arc::clone(services)));
    schedule::start(services).await
}

async fn keep_health_file(home: Home, services: Arc<Services>) -> Result<()> {
    let mut changes = services.models.changes();
    loop {
        let (path, json) = (home.health_file(), serde_json::to_vec_pretty(&services.latest().models.report())?);
        if let Err(error) = spawn_blocking(move || disk::replace_file(&path, &json)).await? {
            tracing::debug!("health-state.json was not written: {error}");
        }
        changes.changed().await?;
    }
}

fn warn_of_retired_models(config: &Config) {
    let advice = config.chains.models.iter().filter_map(|model| models::retired(&model.id, Language::of_system()));
    advice.for_each(|advice| tracing::warn!("{}", plain(&advice)));
}

fn keep_bark(home: &Home, config: &Config) -> Option<AbortOnDropHandle<()>> {
    let running = tools::bark::keep_running(config.tools.bark_address?, home.folder("bark"));
    Some(AbortOnDropHandle::new(tokio::spawn(running)))
}

impl Gateway {
    async fn start(home: &Home, mut config: Config, with_terminal: bool, helm: mpsc::Sender<Ordered>) -> Result<Self> {
        check_models(home, &config)?;
        warn_of_retired_models(&config);
        #[cfg(unix)]
        crate::process::allow_many_files();
        spawn_blocking(models::routing::prepare);
        let store = Store::open(&home.store_file()).map_err(store_fault(home))?;
        let services = Services::new(home, &config, store, with_terminal).await?;
        tokio::spawn(operator::report_incidents(Arc::clone(&services), services.models.incidents()));
        tokio::spawn(keep_health_file(home.clone(), Arc::clone(&services)));
        resume(&services).await.map_err(store_fault(home))?;

        let attendant = Attendant::of(&services);
        let attendants = attendant.start();
        if with_terminal && std::io::stdin().is_terminal() {
            attendant.announce(&say!(Language::of_system(), "terminal-ready"));
        }
        let mut secrets = Secrets::default();
        let made = secrets.fill(&mut config.http)?;
        // The start does not wait for the disk.
        drop(secrets.keep(home, made));
        let mut listener = http::Listener::new(&config.http, &services);
        listener.keep_tunnel(&config.http, &services).await;
        let opened = listener.open(&config.http, &services).await;
        if let Some(address) = opened.as_ref().ok().filter(|_| !with_terminal || std::io::stdin().is_terminal()) {
            tracing::info!("Listening on http://{address}");
        }
        let main = *opened.as_ref().unwrap_or(&config.http.address);
        let port_fault = opened.err().map(|error| format!("{}: {error}", config.http.address));
        if let Some(fault) = port_fault.as_ref().map(|cause| tell!("bot-no-listener", cause = cause)) {
            if services.bots.0.is_empty() {
                services.close_store().await;
                return Err(anyhow!(fault));
            }
            tracing::error!("{fault}");
        }
        let control = http::control::open(&services, main, Some(helm)).await;
        let control =
            control.inspect_err(|error| tracing::error!("{}", tell!("control-unopened", cause = error.to_string())));
        let mut gateway = Self {
            home: home.clone(),
            bark: keep_bark(home, &config),
            config,
            services,
            listener,
            port_fault,
            control: control.ok(),
            bots: Listening::default(),
            attendants,
            settings_fault: None,
            secrets,
            started_at: Timestamp::now(),
        };
        gateway.publish_control();
        gateway.bots.follow(&gateway.services, gateway.port_fault.as_deref());
        Ok(gateway)
    }

    /// On a full disk the file cannot be written, and the gateway is still worth running.
    fn publish_control(&self) {
        if let Some(Err(error)) = self.control.as_ref().map(|control| control.publish(&self.home)) {
            tracing::error!("{}", tell!("control-unopened", cause = error.to_string()));
        }
    }

    async fn serve(
        &mut self,
        signals: &mut Signals,
        mut files: Files,
        orders: &mut mpsc::Receiver<Ordered>,
    ) -> Result<()> {
        let mut trouble = self.services.store.trouble();
        loop {
            tokio::select! {
                // A change may have been refused only because the disk was full.
                Ok(()) = trouble.changed() => if trouble.borrow().is_none() && self.settings_fault.is_some() {
                    Box::pin(self.follow_files(false)).await;
                },
                ended = self.bots.end(&self.services) => return ended,
                signal = signals.next() => match signal {
                    Signal::Stop => return Ok(()),
                    Signal::Reload => Box::pin(self.follow_files(true)).await,
                },
                () = files.change() => Box::pin(self.follow_files(false)).await,
                Some(Ordered { order, reply }) = orders.recv() => match order {
                    Order::Configure(assignments) => drop(reply.send(Box::pin(self.configure(&assignments)).await)),
                    Order::Stop => {
                        self.answer(Ordered { order, reply });
                        return Ok(());
                    }
                    _ => self.answer(Ordered { order, reply }),
                },
            }
        }
    }

    /// The orders that change nothing here.
    fn answer(&self, Ordered { order, reply }: Ordered) {
        let answer = match order {
            Order::Stop => Ok(self.config.stop_within.as_secs().to_string()),
            Order::Configure(_) => Err(anyhow!(tell!("gateway-stopping"))),
            Order::Status { json } => self.status(json),
            Order::Route { text, json } => {
                route::describe(&self.config.chains, Some(&self.services.models), &text, json)
            }
            Order::Doctor => {
                let (home, config, services) = (self.home.clone(), self.config.clone(), Arc::clone(&self.services));
                let faults = [self.settings_fault.clone(), self.port_fault.clone()];
                tokio::spawn(async move {
                    let [settings_fault, port_fault] = faults;
                    let running = doctor::Running { services, settings_fault, port_fault };
                    let checks = doctor::examine_running(&home, &config, running).await;
                    reply.send(serde_json::to_string(&checks).map_err(Into::into))
                });
                return;
            }
        };
        let _ = reply.send(answer);
    }

    /// Nothing new begins. Calls in flight end and are stored, and their answers leave, unless that takes too long or
    /// a second signal comes. What is left resumes at the next start.
    async fn drain(&self, signals: &mut Signals, orders: &mut mpsc::Receiver<Ordered>) {
        let (calls, seconds) = (&self.services.engine.in_flight, self.config.stop_within.as_secs());
        calls.close();
        let requests = self.listener.finish();
        if !calls.is_empty() && seconds > 0 {
            tracing::info!("{}", tell!("gateway-draining", seconds = seconds));
        }
        let finish = async {
            calls.wait().await;
            timeout(CLOSING_TIME, async { tokio::join!(requests, self.services.outbox.finish()) }).await
        };
        let mut finish = Box::pin(timeout(self.config.stop_within, finish));
        loop {
            tokio::select! {
                _ = &mut finish => break,
                signal = signals.next() => if signal == Signal::Stop { break },
                Some(order) = orders.recv() => self.answer(order),
            }
        }
        if !calls.is_empty() {
            tracing::warn!("{}", tell!("gateway-cut-off"));
        }
    }

    async fn close(&self) {
        let _ = std::fs::remove_file(self.home.control_file());
        let _ = timeout(CLOSING_TIME, join_all(self.services.bots.0.iter().map(|bot| bot.courier.close()))).await;
        let _ = timeout(CLOSING_TIME, self.services.close_store()).await;
    }
}
