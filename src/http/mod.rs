//! The HTTP door: the OpenAI-compatible endpoint, the routes beside it, and the bots whose platforms call us.

mod acting;
mod app;
mod auth;
mod canvas;
mod completions;
pub mod control;
mod error;
mod guard;
mod metrics;
mod oasis;
mod openapi;
mod outlet;
mod routes;
mod strikes;
mod tasks;
mod teams;
mod worlds;

pub use self::auth::bearer;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tower::ServiceExt;
use url::Url;

use self::auth::Doorman;
use self::error::ApiError;
use crate::config::HttpSettings;
use crate::services::Services;
use crate::text::tell;

const LARGEST_BODY_MB: usize = 32;

struct Api {
    services: Arc<Services>,
    doorman: Doorman,
    strikes: strikes::Strikes,
    /// The paths on which a platform proves itself.
    webhooks: Vec<String>,
    responses: metrics::Responses,
    /// Those that are listened on.
    ports: Mutex<Vec<u16>>,
}

impl Api {
    async fn listen(self: Arc<Self>, address: SocketAddr, router: Router) -> std::io::Result<SocketAddr> {
        serve(address, router).await.inspect(|address| self.ports.lock().push(address.port()))
    }

    fn is_at(&self, url: &Url) -> bool {
        matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
            && url.port().is_some_and(|port| self.ports.lock().contains(&port))
    }
}

async fn wrong_method() -> ApiError {
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", tell!("api-no-method"))
}

/// They are many, so they are set up by the first request for one, and not at the start.
fn features(api: Arc<Api>) -> Router {
    oasis::routes()
        .merge(teams::routes())
        .merge(worlds::routes())
        .merge(app::routes())
        .merge(canvas::routes())
        .route("/system_trigger", post(routes::trigger))
        .route("/cancel", post(routes::cancel))
        .route("/tasks", get(tasks::list).post(tasks::create))
        .route("/tasks/{id}", delete(tasks::remove))
        .route("/openapi.json", get(openapi::show))
        .route("/metrics", get(metrics::show))
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "unknown_url", tell!("api-no-route")))
        .method_not_allowed_fallback(wrong_method)
        .with_state(api)
}

/// The error is the main port's. Another that is taken is only logged.
pub async fn start(
    settings: &HttpSettings,
    services: &Arc<Services>,
    with_tunnel: bool,
) -> std::io::Result<SocketAddr> {
    let channels = || services.bots.0.iter().map(|bot| (crate::bots::path_of(bot.name()), bot.courier.channel()));
    let webhooks = channels().filter(|(_, channel)| channel.webhook().is_some()).map(|(path, _)| path).collect();
    let (doorman, (strikes, responses, ports)) = (Doorman::new(settings), Default::default());
    let api = Arc::new(Api { services: Arc::clone(services), doorman, strikes, webhooks, responses, ports });
    let shared = Arc::clone(&api);
    let features = Arc::new(LazyLock::new(move || features(shared)));
    let router = Router::new()
        .route("/v1/chat/completions", post(completions::create))
        .route("/v1/models", get(routes::models))
        .route("/v1/models/{*id}", get(routes::model))
        .route("/healthz", get(routes::health))
        .method_not_allowed_fallback(wrong_method)
        .fallback(async move |request: Request| Router::clone(&features).oneshot(request).await)
        .with_state(Arc::clone(&api));
    let endpoints = channels().filter_map(|(path, channel)| Some((path, channel.webhook().or(channel.endpoint())?)));
    let router = endpoints.fold(router, |router, (path, endpoint)| router.route(&path, endpoint));
    // Around the whole, so that it is put on once and not on each route.
    let router =
        Router::new().fallback_service(router).layer(middleware::from_fn_with_state(Arc::clone(&api), guard::check));
    if with_tunnel {
        let (tunnel, api) = (&services.canvas.tunnel.settings, Arc::clone(&api));
        // The operator's own proxy may be on another machine.
        let ip = tunnel.own_proxy().map_or(Ipv4Addr::LOCALHOST.into(), |_| settings.address.ip());
        let (address, router) = (SocketAddr::new(ip, tunnel.port()), router.clone().layer(Extension(guard::Tunnelled)));
        crate::tunnel::keep(services, move || Arc::clone(&api).listen(address, router.clone()));
    }
    for address in settings.other_ports.iter().map(|&port| SocketAddr::new(settings.address.ip(), port)) {
        match Arc::clone(&api).listen(address, router.clone()).await {
            Ok(address) => tracing::info!("Also serving http://{address}"),
            Err(error) => tracing::error!("{}", tell!("bot-no-listener", cause = format!("{address}: {error}"))),
        }
    }
    api.listen(settings.address, router).await.inspect(|address| _ = services.canvas.local.set(*address))
}

pub async fn serve(address: SocketAddr, router: Router) -> std::io::Result<SocketAddr> {
    let listener = TcpListener::bind(address).await?;
    let address = listener.local_addr()?;
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future());
    Ok(address)
}

async fn read(body: Body) -> Result<Bytes, ApiError> {
    let limit = LARGEST_BODY_MB << 20;
    let too_large = || {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "request_too_large",
            tell!("api-too-large", limit = LARGEST_BODY_MB),
        )
    };
    if body.size_hint().lower() > limit as u64 {
        // A client that is still sending would see a reset, and not the reason.
        tokio::spawn(discard(body, limit * 8));
        return Err(too_large());
    }
    axum::body::to_bytes(body, limit).await.map_err(|_| too_large())
}

async fn discard(body: Body, mut most: usize) {
    let mut chunks = body.into_data_stream();
    while let Some(Ok(chunk)) = futures_util::StreamExt::next(&mut chunks).await
        && let Some(left) = most.checked_sub(chunk.len())
    {
        most = left;
    }
}
