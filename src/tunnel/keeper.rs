//! Keeps the tunnel open for as long as it is wanted, and tells those who depend on its address.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use caravan_bots::net::Backoff;
use tokio::task::JoinSet;
use tokio::time::Instant;
use url::Url;

use super::cloudflared::{self, Protocol};
use super::{Fault, State, Tunnel};
use crate::services::Services;
use crate::text::{Language, plain, say};
use crate::{bots, operator};

/// Cloudflare rations new quick tunnels.
const LONGEST_RETRY_WAIT: Duration = Duration::from_mins(5);

/// `listen` opens the tunnel's own listener, which is put off until the tunnel is first wanted. It is kept for as long as
/// its tasks are.
pub fn keep<F>(services: &Arc<Services>, listen: impl Fn() -> F + Send + 'static) -> JoinSet<()>
where
    F: Future<Output = io::Result<SocketAddr>> + Send,
{
    let (services, tunnel) = (Arc::clone(services), &services.canvas.tunnel);
    tunnel.state.send_replace(if tunnel.settings.opens_by_itself() { State::Starting } else { State::Off });
    let mut tasks = JoinSet::new();
    tasks.spawn(announce(Arc::clone(&services)));
    tasks.spawn(async move {
        let (tunnel, mut origin) = (&services.canvas.tunnel, None);
        let mut states = tunnel.state.subscribe();
        while states.wait_for(State::is_wanted).await.is_ok() {
            let listening = match origin {
                Some(origin) => Ok(origin),
                None => listen().await,
            };
            let fault = match listening {
                Err(error) => Fault::NoPort(error.to_string()),
                Ok(address) => tokio::select! {
                    fault = Box::pin(tunnel.hold_open(*origin.insert(address))) => fault,
                    // It may have been closed and opened again before we looked.
                    () = async { while states.changed().await.is_ok() && tunnel.is_held() {} } => continue,
                },
            };
            tunnel.report(State::Failed(fault));
        }
    });
    tasks
}

impl Tunnel {
    fn is_held(&self) -> bool {
        matches!(*self.state(), State::Up(_) | State::Retrying(_))
    }

    /// Gives up only on a tunnel that was asked for and has never worked, which must not open by surprise later.
    async fn hold_open(&self, origin: SocketAddr) -> Fault {
        if let Some(url) = self.settings.own_proxy() {
            self.report(State::Up(url.clone()));
            return std::future::pending().await;
        }
        let (mut insists, mut protocol) = (self.settings.opens_by_itself(), Protocol::Usual);
        let mut backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
        loop {
            let (began, mut has_worked) = (Instant::now(), false);
            let tell = |url: Option<&Url>| {
                has_worked = true;
                self.report(url.cloned().map_or(State::Retrying(Fault::Unready(None)), State::Up));
            };
            let fault = cloudflared::run(&self.settings, origin, protocol, tell).await;
            insists |= has_worked;
            match (has_worked, protocol) {
                (true, _) if began.elapsed() > LONGEST_RETRY_WAIT => backoff = Backoff::up_to(LONGEST_RETRY_WAIT),
                (true, _) => {}
                (false, Protocol::Usual) => {
                    protocol = Protocol::Http2;
                    continue;
                }
                (false, Protocol::Http2) if insists => protocol = Protocol::Usual,
                (false, Protocol::Http2) => return fault,
            }
            self.report(State::Retrying(fault));
            backoff.wait().await;
        }
    }
}

/// Logs each change, points the bots' webhooks at a fixed address while it works, and tells the operator of a new one.
async fn announce(services: Arc<Services>) {
    let (tunnel, mut last_url) = (&services.canvas.tunnel, None);
    let mut states = tunnel.state.subscribe();
    states.mark_changed();
    let mut last_kind = std::mem::discriminant(&State::Off);
    while states.changed().await.is_ok() {
        let state = states.borrow_and_update().clone();
        let is_news = std::mem::replace(&mut last_kind, std::mem::discriminant(&state)) != last_kind;
        let words = || plain(&state.describe(Language::of_system()));
        match state {
            State::Retrying(_) | State::Failed(_) if is_news => tracing::warn!("{}", words()),
            _ if is_news => tracing::info!("{}", words()),
            _ => {}
        }
        point_webhooks(&services.latest());
        match state {
            State::Up(url) if last_url.replace(url.clone()).is_some_and(|last| last != url) => {
                operator::tell(services.latest(), |language| say!(language, "tunnel-moved")).await
            }
            State::Up(_) | State::Retrying(_) => {}
            _ => last_url = None,
        }
    }
}

/// At the fixed address, while that works.
pub fn point_webhooks(services: &Services) {
    let tunnel = &services.canvas.tunnel;
    let fixed = tunnel.settings.fixed_url.as_ref().filter(|_| tunnel.state().url().is_some());
    for bot in services.bots.0.iter() {
        bot.courier.channel().reach_at(fixed.and_then(|base| base.join(&bots::path_of(bot.name())).ok()));
    }
}
