//! One life of cloudflared: how it is started, and how we learn that it works.

use std::net::SocketAddr;
use std::time::Duration;

use caravan_bots::net::{self, Proxy};
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::Fault;
use crate::config::CanvasSettings;
use crate::process::daemon;
use crate::text::shorten;

/// To be given a name. cloudflared itself gives up after half of this.
const LONGEST_START: Duration = Duration::from_secs(30);
/// It connects again by itself and keeps its address, unless Cloudflare has dropped the tunnel meanwhile.
const LONGEST_OUTAGE: Duration = Duration::from_mins(2);
const LOOK_WHILE_DOWN: Duration = Duration::from_millis(200);
const LOOK_WHILE_UP: Duration = Duration::from_secs(2);
const LONGEST_COMPLAINT: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// QUIC, which a quick tunnel never gives up, even where UDP is blocked.
    Usual,
    Http2,
}

/// Runs it until it ends or is of no use. `tell` hears its address while it is ready, and `None` once it has been.
pub async fn run(
    settings: &CanvasSettings,
    origin: SocketAddr,
    protocol: Protocol,
    tell: impl FnMut(Option<&Url>),
) -> Fault {
    let Ok(program) = which::which(&settings.cloudflared) else { return Fault::Missing(settings.cloudflared.clone()) };
    // The rules in a settings file of its own would outrank `--url`, and publish whatever they name.
    let mut arguments = vec!["tunnel", "--config=", "--no-autoupdate", "--metrics", "127.0.0.1:0"];
    let (origin, token) = (format!("http://{origin}"), settings.token.as_deref());
    arguments.extend(if token.is_some() { vec!["run"] } else { vec!["--url", &origin] });
    if protocol == Protocol::Http2 {
        arguments.extend(["--protocol", "http2"]);
    }
    let variables = Vec::from_iter(token.map(|token| ("TUNNEL_TOKEN", token)));
    let ((found, metrics), mut complaint) = (watch::channel(None), None);
    let hear = |line: &str| {
        if let Some(address) = metrics_address(line) {
            found.send_replace(Some(address));
        } else if is_complaint(line) {
            let line = token.map_or_else(|| line.to_owned(), |token| line.replace(token, "****"));
            complaint = Some(shorten(&line, LONGEST_COMPLAINT));
        }
    };
    tokio::select! {
        ended = daemon::attend(&program, &arguments, &variables, hear) => {
            Fault::Ended(ended.err().map(|error| error.to_string()).or(complaint))
        }
        _ = watch_readiness(settings, metrics, tell) => Fault::Unready(complaint),
    }
}

fn metrics_address(line: &str) -> Option<SocketAddr> {
    let address = line.split_once(" INF Starting metrics server on ")?.1.strip_suffix("/metrics")?;
    address.parse().ok().filter(|address: &SocketAddr| address.ip().is_loopback())
}

/// An error in its log, or the bare line with which it gives up.
fn is_complaint(line: &str) -> bool {
    !line.is_empty() && ![" INF ", " WRN ", "--help"].iter().any(|mark| line.contains(mark))
}

/// Returns when it has been unready for too long. The address in its log is not used: it comes before it works.
async fn watch_readiness(
    settings: &CanvasSettings,
    mut metrics: watch::Receiver<Option<SocketAddr>>,
    mut tell: impl FnMut(Option<&Url>),
) -> Option<()> {
    let address = (*timeout(LONGEST_START, metrics.wait_for(Option::is_some)).await.ok()?.ok()?)?;
    let base = Url::parse(&format!("http://{address}")).ok()?;
    let client = net::client(&base, &Proxy::Direct).ok()?.timeout(settings.patience).build().ok()?;
    let get = async |path| client.get(base.join(path).ok()?).send().await.ok()?.error_for_status().ok();
    let (mut url, mut deadline, mut has_been_ready) =
        (settings.fixed_url.clone(), Instant::now() + settings.patience, false);
    loop {
        let is_ready = get("ready").await.is_some();
        if is_ready && url.is_none() {
            url = get("quicktunnel").await?.json::<Quick>().await.ok()?.url();
        }
        let reachable = url.as_ref().filter(|_| is_ready);
        if reachable.is_some() {
            (deadline, has_been_ready) = (Instant::now() + LONGEST_OUTAGE, true);
        } else if Instant::now() > deadline {
            return None;
        }
        if has_been_ready {
            tell(reachable);
        }
        sleep(if is_ready { LOOK_WHILE_UP } else { LOOK_WHILE_DOWN }).await;
    }
}

#[derive(Deserialize)]
struct Quick {
    hostname: String,
}

impl Quick {
    fn url(&self) -> Option<Url> {
        Url::parse(&format!("https://{}", self.hostname.trim_start_matches("https://"))).ok()
    }
}
