//! `caravan doctor`. A running gateway examines itself, since only it knows its environment and its connections.

use anyhow::Result;
use serde::Serialize;

use super::Holder;
use crate::config::{Claim, Config, Home};
use crate::doctor::{self, Check, Verdict};
use crate::gateway;
use crate::http::control::Order;
use crate::models::Models;
use crate::store::Store;
use crate::text::tell;

#[derive(Serialize)]
struct Report {
    ok: bool,
    checks: Vec<Check>,
}

pub async fn run(home: &Home, as_json: bool) -> Result<String> {
    let checks: Vec<Check> = match super::holder(home).await? {
        Holder::Gateway(gateway) if gateway.is_serving => serde_json::from_str(&gateway.order(&Order::Doctor).await?)?,
        Holder::Gateway(_) => anyhow::bail!(tell!("home-taken", path = home.name())),
        Holder::Us(claim) => examine(home, claim).await,
    };
    let failed = checks.iter().filter(|check| check.status == Verdict::Failed).count();
    let output = if as_json {
        serde_json::to_string_pretty(&Report { ok: failed == 0, checks })?
    } else {
        let summary = if failed == 0 { tell!("doctor-well") } else { tell!("doctor-unwell", count = failed) };
        super::tame(&format!("{}\n{summary}", String::from_iter(checks.iter().map(line))))
    };
    if failed == 0 { Ok(output) } else { super::fail_with(&output) }
}

/// The home is let go before any service is asked, so that a gateway can start meanwhile.
async fn examine(home: &Home, claim: Claim) -> Vec<Check> {
    let config = match Config::load(home) {
        Ok(config) => config,
        Err(error) => return doctor::examine_unsettled(home, format!("{error:#}")),
    };
    let open = async {
        let store = Store::visit(&home.store_file()).map_err(gateway::store_fault(home))?;
        let models = Models::new(&config, store.clone()).await;
        store.close().await;
        models
    };
    let models = open.await.map_err(|error| format!("{error:#}"));
    drop(claim);
    doctor::examine_stopped(home, &config, models).await
}

fn line(Check { check, status, message }: &Check) -> String {
    let mark = match status {
        Verdict::Ok => '✓',
        Verdict::Skipped => '-',
        Verdict::Warning => '!',
        Verdict::Failed => '✗',
    };
    format!("{mark} {}: {message}\n", check.title())
}
