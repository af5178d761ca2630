//! `start`, `stop`, `status` and `logs`.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tokio::time::{sleep, timeout};

use super::{Holder, fail_with, serving, tame};
use crate::config::{Config, Home};
use crate::gateway::status::{Outline, State};
use crate::gateway::{self, CLOSING_TIME};
use crate::http::control::{Control, Order};
use crate::logs;
use crate::text::tell;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const FOLLOW_EVERY: Duration = Duration::from_millis(200);
/// After a crash, the whole store is checked.
const LONGEST_START: Duration = Duration::from_mins(5);
/// After so long, a bot that is still connecting is left to it.
const WAIT_FOR_BOTS: Duration = Duration::from_secs(20);
/// For a gateway's answer, and for its process to end.
const SLACK: Duration = Duration::from_secs(20);

pub async fn start(home: &Home, as_json: bool) -> Result<String> {
    if let Holder::Gateway(gateway) = super::holder(home).await? {
        ensure!(gateway.is_serving, tell!("home-taken", path = home.name()));
        match when_ready(&gateway, as_json).await? {
            Some(status) => return Ok(status),
            None => drop(stop(home).await?),
        }
    }
    gateway::check_models(home, &Config::load(home)?)?;
    let (mut log, mut child, began) = (logs::Reader::at_end(home.log_file()), spawn()?, Instant::now());
    while began.elapsed() < LONGEST_START {
        let has_ended = child.try_wait()?.is_some();
        // After the child's end, it is the gateway of another `start` that came at the same moment.
        let is_ours = |found: &Control| found.pid == child.id();
        let gateway = if has_ended { serving(home).await? } else { Control::find(home).filter(is_ours) };
        ensure!(gateway.is_some() || !has_ended, "{}\n{}", tell!("start-failed"), log.news()?.trim_end());
        if let Some(gateway) = gateway
            && let Some(status) = when_ready(&gateway, as_json).await?
        {
            return Ok(status);
        }
        sleep(LOOK_EVERY).await;
    }
    bail!(tell!("start-slow", pid = child.id().to_string()))
}

/// Its status, once its bots have had their time to connect. `None` if it is on its way out.
async fn when_ready(gateway: &Control, as_json: bool) -> Result<Option<String>> {
    let began = Instant::now();
    loop {
        let Ok(outline) = ask_status(gateway, true).await? else { return Ok(None) };
        match serde_json::from_str::<Outline>(&outline)?.state {
            State::Starting if began.elapsed() < WAIT_FOR_BOTS => sleep(LOOK_EVERY).await,
            State::Starting | State::Running => return Ok(ask_status(gateway, as_json).await?.ok()),
            State::Stopping | State::Stopped => return Ok(None),
        }
    }
}

/// The outer error says that it hangs, and the inner that it has gone.
async fn ask_status(gateway: &Control, json: bool) -> Result<Result<String>> {
    let answer = timeout(SLACK, gateway.order(&Order::Status { json })).await;
    answer.ok().with_context(|| tell!("stop-stuck", pid = gateway.pid.to_string()))
}

/// It has none of our streams, so whoever reads them is not kept waiting.
fn spawn() -> Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["serve", "--detached"]);
    // No console, and no Ctrl-C of ours.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x8 | 0x200);
    Ok(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?)
}

/// The home's lock goes only when the process does.
pub async fn stop(home: &Home) -> Result<String> {
    let Some(gateway) = serving(home).await? else { return Ok(tell!("stop-needless")) };
    let (began, mut log) = (Instant::now(), logs::Reader::at_end(home.log_file()));
    // It may be gone before its answer is out.
    let seconds = timeout(SLACK, gateway.order(&Order::Stop)).await.ok().and_then(|answer| answer.ok()?.parse().ok());
    let patience = Duration::from_secs(seconds.unwrap_or_default()) + 2 * CLOSING_TIME + SLACK;
    loop {
        let is_gone = match super::holder_now(home)? {
            Some(Holder::Us(_)) => true,
            Some(Holder::Gateway(next)) => next.pid != gateway.pid,
            None => false,
        };
        eprint!("{}", tame(&log.news().unwrap_or_default()));
        if is_gone {
            return Ok(tell!("stop-done"));
        }
        ensure!(began.elapsed() < patience, tell!("stop-stuck", pid = gateway.pid.to_string()));
        sleep(LOOK_EVERY).await;
    }
}

pub async fn status(home: &Home, as_json: bool) -> Result<String> {
    match serving(home).await? {
        Some(gateway) => ask_status(&gateway, as_json).await?,
        None if as_json => fail_with(&serde_json::to_string(&Outline { state: State::Stopped })?),
        None => bail!(tell!("status-gateway-down")),
    }
}

pub async fn logs(home: &Home, count: usize, follows: bool) -> Result<()> {
    let (mut log, mut text) = logs::Reader::tail(home.log_file(), count)?;
    if !home.log_file().exists() {
        eprintln!("{}", tell!("logs-none", path = home.name()));
    }
    // A reader that has seen enough is no fault.
    while std::io::stdout().write_all(tame(&text).as_bytes()).is_ok() && follows {
        sleep(FOLLOW_EVERY).await;
        text = log.news()?;
    }
    Ok(())
}
