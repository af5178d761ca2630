//! What the gateway needs of the machine that it runs on.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use jiff::SignedDuration;

use super::models::Skew;
use super::{Check, PATIENCE, Subject, Verdict};
use crate::config::{Config, Home};
use crate::disk::Scratch;
use crate::process::{self, Ending, Jail, Plan};
use crate::services::Services;
use crate::text::{Language, plain, tell};
use crate::tunnel::{Fault, State};

/// Beyond it reminders are noticeably off, and sign-ins and QQ's replies begin to lapse.
const LARGEST_SKEW: SignedDuration = SignedDuration::from_secs(60);

pub fn port(address: SocketAddr, fault: Option<String>) -> Check {
    match fault {
        Some(cause) => Subject::Port.is(Verdict::Failed, tell!("bot-no-listener", cause = cause)),
        None => Subject::Port.is(Verdict::Ok, tell!("doctor-port-good", address = address.to_string())),
    }
}

pub async fn sandbox(home: &Home, config: &Config) -> Check {
    if !config.tools.has_sandbox {
        return Subject::Sandbox.is(Verdict::Skipped, tell!("doctor-sandbox-off"));
    }
    match try_sandbox(home).await {
        Ok(()) => Subject::Sandbox.is(Verdict::Ok, tell!("doctor-sandbox-good")),
        Err(error) => Subject::Sandbox.is(Verdict::Warning, tell!("doctor-sandbox-none", cause = format!("{error:#}"))),
    }
}

async fn try_sandbox(home: &Home) -> Result<()> {
    let folder = Scratch::new(home.folder(&format!("doctor-{:x}", fastrand::u32(..))))?;
    let jail = Some(Jail { writable: folder.path().to_owned(), readable: Vec::new() });
    let plan =
        Plan { command: ["sh", "-c", ":"].map(str::to_owned).into(), jail, merges_errors: true, most_memory: None };
    let (ending, output) = process::run(plan.prepare()?.current_dir(folder.path()), &[], PATIENCE * 3).await?;
    ensure!(ending == Ending::Exited(0), String::from_utf8_lossy_owned(output));
    Ok(())
}

pub fn tunnel(config: &Config, running: Option<&Services>) -> Check {
    let (settings, language) = (&config.canvas, Language::of_system());
    let state = running.map(|services| services.canvas.tunnel.state().clone()).unwrap_or_default();
    let (verdict, message) = match (&state, settings.own_proxy()) {
        (State::Up(_), _) => (Verdict::Ok, plain(&state.describe(language))),
        (State::Starting, _) => (Verdict::Skipped, plain(&state.describe(language))),
        (State::Retrying(_) | State::Failed(_), _) => (Verdict::Failed, plain(&state.describe(language))),
        (_, Some(url)) => (Verdict::Skipped, tell!("doctor-tunnel-proxy", url = url.as_str())),
        _ if which::which(&settings.cloudflared).is_ok() => (Verdict::Ok, tell!("doctor-tunnel-ready")),
        _ if settings.opens_by_itself() || settings.token.is_some() => {
            (Verdict::Failed, plain(&Fault::Missing(settings.cloudflared.clone()).explain(language)))
        }
        _ => (Verdict::Skipped, tell!("doctor-tunnel-unused")),
    };
    Subject::Tunnel.is(verdict, message)
}

pub fn clock(skew: Option<Skew>) -> Check {
    match skew {
        None => Subject::Clock.is(Verdict::Skipped, tell!("doctor-clock-unchecked")),
        Some(Skew { host, ahead }) if ahead.abs() <= LARGEST_SKEW => {
            Subject::Clock.is(Verdict::Ok, tell!("doctor-clock-good", host = host))
        }
        Some(Skew { host, ahead }) => {
            let seconds = ahead.as_secs().unsigned_abs();
            Subject::Clock.is(Verdict::Failed, tell!("doctor-clock-off", host = host, seconds = seconds))
        }
    }
}

#[cfg(unix)]
pub fn disk(home: &Home) -> Check {
    match rustix::fs::statvfs(home.folder("")) {
        Ok(disk) => room(disk.f_bavail.saturating_mul(disk.f_frsize) >> 20, &home.name()),
        Err(error) => {
            Subject::Disk.is(Verdict::Failed, format!("{}: {error}", tell!("home-unusable", path = home.name())))
        }
    }
}

#[cfg(unix)]
fn room(megabytes: u64, path: &str) -> Check {
    match megabytes {
        ..100 => Subject::Disk.is(Verdict::Failed, tell!("doctor-disk-low", megabytes = megabytes, path = path)),
        100..1000 => Subject::Disk.is(Verdict::Warning, tell!("doctor-disk-low", megabytes = megabytes, path = path)),
        _ => Subject::Disk.is(Verdict::Ok, tell!("doctor-disk-good", megabytes = megabytes)),
    }
}

#[cfg(not(unix))]
pub fn disk(_: &Home) -> Check {
    Subject::Disk.is(Verdict::Skipped, tell!("doctor-not-here"))
}

#[cfg(unix)]
pub fn modes(home: &Home) -> Vec<Check> {
    let exposed = Vec::from_iter(home.exposed().map(|(path, mode)| {
        let path = path.display().to_string();
        let command = format!("chmod {mode:o} {}", shlex::try_quote(&path).unwrap_or_default());
        Subject::Modes.is(Verdict::Failed, tell!("doctor-modes-open", path = path, command = command))
    }));
    if exposed.is_empty() { vec![Subject::Modes.is(Verdict::Ok, tell!("doctor-modes-good"))] } else { exposed }
}

#[cfg(not(unix))]
pub fn modes(_: &Home) -> Vec<Check> {
    vec![Subject::Modes.is(Verdict::Skipped, tell!("doctor-not-here"))]
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn little_room_is_a_warning_and_hardly_any_a_failure() {
        let verdicts = [99, 100, 999, 1000].map(|megabytes| room(megabytes, "/home").status);
        assert!(verdicts == [Verdict::Failed, Verdict::Warning, Verdict::Warning, Verdict::Ok]);
    }
}
