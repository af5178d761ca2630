//! Takes up changed settings. New [`Services`](crate::services::Services) are built beside the running ones and take
//! their place at once, so nothing waits, and what is under way ends with the old.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use caravan_bots::Trouble;
use futures_util::TryFutureExt;
use futures_util::future::join_all;
use tokio::time::{Interval, MissedTickBehavior, interval, sleep};

use super::Gateway;
use crate::bots;
use crate::config::{Config, Edit, Home};
use crate::operator::{self, Attendant};
use crate::text::{Language, plain, say, tell};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// An editor may save in several steps.
const SETTLING_TIME: Duration = Duration::from_millis(200);

type Stamps = [Option<(SystemTime, u64)>; 2];

/// Notices edits of the settings.
pub struct Files {
    paths: [PathBuf; 2],
    seen: Stamps,
    ticks: Interval,
}

fn stamps(paths: &[PathBuf; 2]) -> Stamps {
    paths.each_ref().map(|path| std::fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok())
}

impl Files {
    pub fn new(home: &Home) -> Self {
        let (paths, mut ticks) = ([home.settings_file(), home.env_file()], interval(LOOK_EVERY));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks.reset();
        Self { seen: stamps(&paths), paths, ticks }
    }

    /// It may be dropped at any time.
    pub async fn change(&mut self) {
        loop {
            self.ticks.tick().await;
            let found = stamps(&self.paths);
            if found != self.seen {
                sleep(SETTLING_TIME).await;
                if stamps(&self.paths) == found {
                    return self.seen = found;
                }
            }
        }
    }
}

impl Gateway {
    /// `insists` has them taken up even if they are the same, which gives a bot that has stopped another try.
    pub(super) async fn follow_files(&mut self, insists: bool) {
        let Err(fault) = self.reload(insists).await.map_err(|error| format!("{error:#}")) else { return };
        if self.settings_fault.replace(fault.clone()).as_ref() != Some(&fault) {
            tracing::error!("{}", tell!("settings-refused", fault = fault));
            let notice = move |language: Language| format!("⚠️ {}", say!(language, "settings-refused", fault = fault));
            // They know of a full disk, and by the time this could be stored the change has been tried again.
            if self.services.store.trouble().borrow().is_none() {
                tokio::spawn(operator::tell(Arc::clone(&self.services), notice));
            }
        }
    }

    /// A change that cannot be taken up is taken back, unless the files had been refused before it.
    pub(super) async fn configure(&mut self, assignments: &[(String, String)]) -> Result<String> {
        let mut edit = Edit::save(&self.home, assignments)?;
        if edit.is_whole()
            && let Err(fault) = self.reload(false).await
        {
            let Some(known) = &mut self.settings_fault else { return Err(edit.take_back(&fault)) };
            *known = format!("{fault:#}");
            edit.note_fault(known.clone());
        }
        let outcome = edit.is_whole().then(|| self.awaits_restart().unwrap_or_else(|| tell!("settings-taken")));
        Ok(Vec::from_iter(edit.report().into_iter().chain(outcome)).join("\n"))
    }

    /// Jobs that are out on workers can be found again only through the server that they went to.
    pub(super) fn awaits_restart(&self) -> Option<String> {
        (self.config.nats != self.services.workers.settings).then(|| tell!("settings-await-restart"))
    }

    /// After an error nothing has changed.
    async fn reload(&mut self, insists: bool) -> Result<()> {
        self.home.make_private();
        let mut config = Config::load(&self.home)?;
        let made = self.secrets.fill(&mut config.http)?;
        if insists || !config.is_like(&self.config) {
            super::check_models(&self.home, &config)?;
            self.check_new_bots(&config).await?;
            self.take_up(config).await?;
            self.secrets.keep(&self.home, made).await;
            tracing::info!("{}", self.awaits_restart().unwrap_or_else(|| tell!("settings-taken")));
        }
        self.settings_fault = None;
        Ok(())
    }

    /// A mistyped token must not end the bot through which the operator would hear of it.
    async fn check_new_bots(&self, config: &Config) -> Result<()> {
        let new = config.bots.iter().filter(|bot| self.config.bots.iter().all(|known| known.platform != bot.platform));
        for (bot, outcome) in join_all(new.map(async |bot| (bot, bots::check(&bot.platform).await))).await {
            if let Err(trouble @ Trouble::Credentials) = outcome {
                bail!(plain(&bots::explain(bot.platform.kind(), &bot.name, &trouble, Language::of_system())));
            }
        }
        Ok(())
    }

    async fn take_up(&mut self, config: Config) -> Result<()> {
        // It reads the store, and a read waits for as long as the disk fails.
        let mut trouble = self.services.store.trouble();
        let services = tokio::select! {
            biased;
            Ok(cause) = trouble.wait_for(Option::is_some).map_ok(|cause| cause.clone().unwrap_or_default()) => {
                bail!(tell!("store-trouble", cause = cause))
            }
            renewed = self.services.renewed(&self.config, &config) => renewed?,
        };
        let (before, address) = (self.services.canvas.local.get(), config.http.address);
        match self.listener.open(&config.http, &services).await {
            Ok(main) => {
                self.port_fault = None;
                if before != Some(main) {
                    tracing::info!("Listening on http://{main}");
                    self.control.iter_mut().for_each(|control| control.main = main);
                    self.publish_control();
                }
            }
            // It was not open before, either.
            Err(_) if address == self.config.http.address => {}
            Err(error) => {
                let fault = tell!("bot-no-listener", cause = format!("{address}: {error}"));
                let reopened = self.listener.open(&self.config.http, &self.services).await;
                self.port_fault = reopened.err().map(|error| format!("{}: {error}", self.config.http.address));
                bail!(fault);
            }
        }
        services.take_over(config.caps);
        self.listener.follow(&config.http, &services);
        if !Arc::ptr_eq(&services.canvas, &self.services.canvas) {
            self.services.canvas.tunnel.stop();
            self.listener.keep_tunnel(&config.http, &services).await;
        }
        crate::tunnel::point_webhooks(&services);
        services.inbox.dispatch_stranded();
        tokio::spawn(crate::schedule::set_overdue(Arc::clone(&services)));
        self.bots.has_reloaded = true;
        self.bots.follow(&services, self.port_fault.as_deref());
        self.attendants = Attendant::of(&services).start();
        if config.tools.bark_address != self.config.tools.bark_address {
            self.bark = super::keep_bark(&self.home, &config);
        }
        super::warn_of_retired_models(&config);
        (self.config, self.services) = (config, services);
        Ok(())
    }
}
