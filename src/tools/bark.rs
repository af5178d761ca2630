//! A Bark server of the operator's own, kept running beside the gateway.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use caravan_bots::net::Backoff;

use crate::process::daemon;
use crate::text::tell;

const LONGEST_RETRY_WAIT: Duration = Duration::from_mins(1);

pub fn program() -> Option<PathBuf> {
    which::which("bark-server").ok()
}

pub async fn keep_running(address: SocketAddr, folder: PathBuf) {
    let Some(program) = program() else { return tracing::warn!("{}", tell!("bark-missing")) };
    let arguments = ["--addr", &address.to_string(), "--data", &folder.display().to_string()];
    let mut backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
    loop {
        let mut words = String::new();
        // Its other lines hold people's keys and notifications.
        let hear = |line: &str| {
            if line.split_whitespace().take(3).any(|word| word == "FATAL") {
                words = line.to_owned();
            }
        };
        let ended = daemon::attend(&program, &arguments, &[], hear).await;
        tracing::warn!("{}", tell!("bark-ended", words = ended.err().map_or(words, |error| error.to_string())));
        backoff.wait().await;
    }
}
