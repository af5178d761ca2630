//! The ports that are open. Each request goes to the routes of the settings that hold when it arrives.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::Request;
use axum::serve::ListenerExt;
use axum::{Extension, Router};
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use super::guard;
use crate::config::HttpSettings;
use crate::current::Current;
use crate::services::Services;
use crate::text::tell;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// With the address as the settings give it, whose port may be 0.
    Set(SocketAddr),
    Tunnel,
}

struct Port {
    purpose: Purpose,
    address: SocketAddr,
    stop: CancellationToken,
    task: JoinHandle<io::Result<()>>,
}

#[derive(Clone, Default)]
pub(super) struct Ports {
    open: Arc<Mutex<Vec<Port>>>,
    servers: TaskTracker,
    stop: CancellationToken,
}

impl Ports {
    pub fn has(&self, port: u16) -> bool {
        self.open.lock().iter().any(|open| open.address.port() == port)
    }

    async fn open(&self, purpose: Purpose, address: SocketAddr, router: Router) -> io::Result<SocketAddr> {
        if let Some(open) = self.open.lock().iter().find(|open| open.purpose == purpose) {
            return Ok(open.address);
        }
        let listener = TcpListener::bind(address).await?;
        let (address, stop) = (listener.local_addr()?, self.stop.child_token());
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
        let task = self.servers.spawn(server.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());
        self.open.lock().push(Port { purpose, address, stop, task });
        Ok(address)
    }

    /// They are free when this returns. Requests that have begun are still answered.
    async fn close(&self, which: impl Fn(Purpose) -> bool) {
        let closed = Vec::from_iter(self.open.lock().extract_if(.., |open| which(open.purpose)));
        for Port { stop, task, .. } in closed {
            stop.cancel();
            task.abort();
            let _ = task.await;
        }
    }
}

pub struct Listener {
    routes: Current<Router>,
    ports: Ports,
    keeper: JoinSet<()>,
}

impl Listener {
    pub fn new(settings: &HttpSettings, services: &Arc<Services>) -> Self {
        let ports = Ports::default();
        Self { routes: Current::new(super::routes(settings, services, ports.clone())), ports, keeper: JoinSet::new() }
    }

    pub fn follow(&self, settings: &HttpSettings, services: &Arc<Services>) {
        drop(self.routes.replace(super::routes(settings, services, self.ports.clone())));
    }

    fn router(&self) -> Router {
        let routes = self.routes.clone();
        Router::new().fallback_service(tower::service_fn(move |request: Request| routes.get().oneshot(request)))
    }

    /// Has these ports open, and no others. The error is the main port's; another that is taken is only logged.
    pub async fn open(&self, settings: &HttpSettings, services: &Services) -> io::Result<SocketAddr> {
        let main = settings.address;
        let others = Vec::from_iter(settings.other_ports.iter().map(|&port| SocketAddr::new(main.ip(), port)));
        let wanted = || others.iter().chain([&main]);
        let stale = |purpose| match purpose {
            Purpose::Set(address) if wanted().all(|wanted| *wanted != address) => Some(address.port()),
            _ => None,
        };
        self.ports.close(|purpose| wanted().any(|wanted| stale(purpose) == Some(wanted.port()))).await;
        for &address in &others {
            match self.ports.open(Purpose::Set(address), address, self.router()).await {
                Ok(address) => tracing::info!("Also serving http://{address}"),
                Err(error) => tracing::error!("{}", tell!("bot-no-listener", cause = format!("{address}: {error}"))),
            }
        }
        let address = self.ports.open(Purpose::Set(main), main, self.router()).await?;
        self.ports.close(|purpose| stale(purpose).is_some()).await;
        services.canvas.local.replace(Some(address));
        Ok(address)
    }

    /// In the place of any that was kept before.
    pub async fn keep_tunnel(&mut self, settings: &HttpSettings, services: &Arc<Services>) {
        self.keeper.shutdown().await;
        self.ports.close(|purpose| purpose == Purpose::Tunnel).await;
        let (tunnel, ports) = (&services.canvas.tunnel.settings, self.ports.clone());
        // The operator's own proxy may be on another machine.
        let ip = tunnel.own_proxy().map_or(Ipv4Addr::LOCALHOST.into(), |_| settings.address.ip());
        let (address, router) = (SocketAddr::new(ip, tunnel.port()), self.router().layer(Extension(guard::Tunnelled)));
        self.keeper = crate::tunnel::keep(services, move || {
            let (ports, router) = (ports.clone(), router.clone());
            async move { ports.open(Purpose::Tunnel, address, router).await }
        });
    }

    /// No more requests are taken. What it returns ends once those that have begun are answered.
    pub fn finish(&self) -> impl Future<Output = ()> {
        self.ports.stop.cancel();
        self.ports.servers.close();
        self.ports.servers.wait()
    }
}
