//! `caravan status`, which only a running gateway answers.

use anyhow::Result;
use serde::Serialize;

use crate::services::Services;
use crate::text::{Language, plain, tell};
use crate::workers::wire::Presence;

#[derive(Serialize)]
struct Status {
    version: &'static str,
    workers: Vec<Presence>,
    /// What keeps every worker away.
    workers_fault: Option<String>,
}

pub fn show(services: &Services, as_json: bool) -> Result<String> {
    let (workers, version, language) = (&services.workers, env!("CARGO_PKG_VERSION"), Language::of_system());
    if as_json {
        let workers_fault = workers.trouble(language).map(|fault| plain(&fault));
        return Ok(serde_json::to_string(&Status { version, workers: workers.list(), workers_fault })?);
    }
    let lines = workers.describe(language).into_iter().map(|line| plain(&line));
    Ok(Vec::from_iter([tell!("status-gateway-up", version = version)].into_iter().chain(lines)).join("\n"))
}
