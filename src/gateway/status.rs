//! What `caravan status` shows.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use anyhow::Result;
use caravan_bots::Link;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Gateway;
use crate::bots::{Bot, Pairing};
use crate::config::Kind;
use crate::models::{self, Wish};
use crate::text::{Language, plain, say, tell};
use crate::workers::wire::Presence;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Some bot has neither connected nor failed yet.
    Starting,
    Running,
    Stopping,
    Stopped,
}

/// All that can be said of a gateway that is not running.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub state: State,
}

#[derive(Serialize)]
struct Status<'a> {
    state: State,
    version: &'static str,
    pid: u32,
    home: String,
    started_at: Timestamp,
    address: Option<SocketAddr>,
    public_url: Option<url::Url>,
    bots: Vec<BotStatus<'a>>,
    models: BTreeMap<String, models::Status>,
    /// Turns, panels and goals that are going.
    runs: usize,
    workers: Vec<Presence>,
    /// What keeps every worker away.
    workers_fault: Option<String>,
    /// What else needs the operator.
    faults: Vec<String>,
}

#[derive(Serialize)]
struct BotStatus<'a> {
    name: &'a str,
    kind: Option<&'static str>,
    state: &'static str,
    fault: Option<String>,
    /// How to become its operator, while it has none.
    pairing: Option<String>,
}

impl<'a> BotStatus<'a> {
    fn of(bot: &'a Bot) -> Self {
        let condition = bot.courier.health().condition().borrow().clone();
        let state = match condition.link {
            Link::Up if condition.blocked.is_none() => "up",
            Link::Up => "blocked",
            Link::Connecting | Link::Retrying(_) => "connecting",
            Link::Stopped(_) => "stopped",
        };
        let fault = condition.trouble().map(|trouble| plain(&bot.explain(trouble, Language::of_system())));
        let pairing = if let Pairing::Offered(offer) = bot.pairing.get() { Some(plain(&offer)) } else { None };
        Self { name: bot.name(), kind: bot.kind().map(Kind::name), state, fault, pairing }
    }
}

impl Gateway {
    fn bots(&self) -> impl Iterator<Item = &Bot> + Clone {
        self.services.bots.0.iter().map(|bot| &**bot).filter(|bot| bot.takes_guests())
    }

    fn state(&self) -> State {
        let link = |bot: &Bot| bot.courier.health().condition().borrow().link.clone();
        let is_starting = |bot: &Bot| match link(bot) {
            Link::Up => bot.pairing.get() == Pairing::Unknown,
            other => other == Link::Connecting,
        };
        let all = &self.services.bots.0;
        let is_doomed = !self.bots.is_patient(&self.services)
            && !all.is_empty()
            && all.iter().all(|bot| matches!(link(bot), Link::Stopped(_)));
        if is_doomed || self.services.engine.in_flight.is_closed() {
            State::Stopping
        } else if self.bots().any(is_starting) {
            State::Starting
        } else {
            State::Running
        }
    }

    fn faults(&self) -> Vec<String> {
        let faults = [
            self.settings_fault.as_ref().map(|fault| tell!("settings-refused", fault = fault)),
            self.awaits_restart(),
            self.port_fault.as_ref().map(|cause| tell!("bot-no-listener", cause = cause)),
            self.services.store.trouble().borrow().as_ref().map(|cause| tell!("store-trouble", cause = cause)),
        ];
        faults.into_iter().flatten().collect()
    }

    pub(super) fn status(&self, as_json: bool) -> Result<String> {
        let (services, language) = (&self.services, Language::of_system());
        let models = services.models.report().models;
        let status = Status {
            state: self.state(),
            version: env!("CARGO_PKG_VERSION"),
            pid: std::process::id(),
            home: self.home.name(),
            started_at: self.started_at,
            address: services.canvas.local.get(),
            public_url: services.canvas.public_url(),
            bots: self.bots().map(BotStatus::of).collect(),
            models: models.iter().map(|(name, standing)| (name.clone(), standing.status)).collect(),
            runs: services.engine.count(),
            workers: services.workers.list(),
            workers_fault: services.workers.trouble(language).map(|fault| plain(&fault)),
            faults: self.faults(),
        };
        if as_json {
            return Ok(serde_json::to_string(&status)?);
        }
        let minutes = Timestamp::now().duration_since(self.started_at).as_mins().unsigned_abs();
        let mut lines = vec![
            match status.state {
                State::Stopping => tell!("gateway-stopping"),
                _ => tell!("status-gateway-up", version = status.version),
            },
            tell!(
                "status-process",
                pid = status.pid.to_string(),
                hours = minutes / 60,
                minutes = minutes % 60,
                path = status.home
            ),
        ];
        lines.extend(status.address.map(|address| tell!("status-address", url = format!("http://{address}"))));
        let tunnel = services.canvas.tunnel.state().clone();
        lines.extend(tunnel.is_wanted().then(|| plain(&tunnel.describe(language))));
        lines.push(tell!("status-models", models = services.models.labels(&Wish::default()).join(" → ")));
        let ailing = models.values().filter_map(|standing| standing.fault.as_ref());
        lines.extend(ailing.map(|fault| format!("⚠️ {}", plain(&fault.explain(language)))));
        lines.extend(self.bots().map(|bot| plain(&bot.describe(language, true))));
        lines.extend(status.bots.is_empty().then(|| plain(&say!(language, "doctor-no-bot"))));
        lines.extend(status.bots.into_iter().filter_map(|bot| bot.pairing));
        lines.extend(services.workers.describe(language).iter().map(|line| plain(line)));
        lines.push(tell!("status-runs", count = status.runs));
        lines.extend(status.faults.iter().map(|fault| format!("⚠️ {}", fault.trim_start_matches("⚠️ "))));
        Ok(lines.join("\n"))
    }
}
