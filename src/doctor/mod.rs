//! `caravan doctor`: finds what would keep the gateway from working, and gives the cure.
//!
//! It asks only the services that the settings name, and calls no model.

mod bots;
mod machine;
mod models;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::{Config, Home};
use crate::models::Models;
use crate::services::Services;
use crate::text::tell;

/// For each service's answer.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Settings,
    Store,
    Port,
    Key,
    Model,
    Bot,
    Privacy,
    Sandbox,
    Tunnel,
    Clock,
    Disk,
    Modes,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// It could not be checked, or is not in use.
    Skipped,
    Warning,
    Failed,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub check: Subject,
    pub status: Verdict,
    /// What was found and, unless all is well, the cure.
    pub message: String,
}

impl Subject {
    pub fn is(self, status: Verdict, message: String) -> Check {
        Check { check: self, status, message }
    }

    pub fn title(self) -> String {
        match self {
            Self::Settings => tell!("doctor-settings"),
            Self::Store => tell!("doctor-store"),
            Self::Port => tell!("doctor-port"),
            Self::Key => tell!("doctor-key"),
            Self::Model => tell!("doctor-model"),
            Self::Bot => tell!("doctor-bot"),
            Self::Privacy => tell!("doctor-privacy"),
            Self::Sandbox => tell!("doctor-sandbox"),
            Self::Tunnel => tell!("doctor-tunnel"),
            Self::Clock => tell!("doctor-clock"),
            Self::Disk => tell!("doctor-disk"),
            Self::Modes => tell!("doctor-modes"),
        }
    }
}

/// What only a gateway knows of itself.
pub struct Running {
    pub services: Arc<Services>,
    pub settings_fault: Option<String>,
    pub port_fault: Option<String>,
}

pub async fn examine_running(home: &Home, config: &Config, running: Running) -> Vec<Check> {
    let Running { services, settings_fault, port_fault } = running;
    let store_fault = services.store.trouble().borrow().as_ref().map(|cause| tell!("store-trouble", cause = cause));
    let mut checks = vec![
        settings(settings_fault.map(|fault| tell!("settings-refused", fault = fault))),
        store(store_fault),
        machine::port(services.canvas.local.get().unwrap_or(config.http.address), port_fault),
    ];
    checks.extend(examine(home, config, Some(&services.models), Some(&services)).await);
    checks
}

/// With no gateway. `models` has the keys that the store holds, or else says why that did not open.
pub async fn examine_stopped(home: &Home, config: &Config, models: Result<Arc<Models>, String>) -> Vec<Check> {
    let address = config.http.address;
    let port_fault = tokio::net::TcpListener::bind(address).await.err().map(|error| format!("{address}: {error}"));
    let mut checks = vec![settings(None), store(models.as_ref().err().cloned()), machine::port(address, port_fault)];
    checks.extend(examine(home, config, models.as_deref().ok(), None).await);
    checks
}

/// With settings that cannot be read.
pub fn examine_unsettled(home: &Home, fault: String) -> Vec<Check> {
    [settings(Some(fault)), machine::disk(home)].into_iter().chain(machine::modes(home)).collect()
}

async fn examine(home: &Home, config: &Config, models: Option<&Models>, running: Option<&Services>) -> Vec<Check> {
    let ((mut checks, clock), bots, sandbox) =
        tokio::join!(models::examine(home, models), bots::examine(config, running), machine::sandbox(home, config));
    checks.extend(bots);
    checks.extend([sandbox, machine::tunnel(config, running), machine::clock(clock), machine::disk(home)]);
    checks.extend(machine::modes(home));
    checks
}

fn settings(fault: Option<String>) -> Check {
    match fault {
        Some(fault) => Subject::Settings.is(Verdict::Failed, fault),
        None => Subject::Settings.is(Verdict::Ok, tell!("doctor-settings-good")),
    }
}

fn store(fault: Option<String>) -> Check {
    match fault {
        Some(fault) => Subject::Store.is(Verdict::Failed, fault),
        None => Subject::Store.is(Verdict::Ok, tell!("doctor-store-good")),
    }
}
