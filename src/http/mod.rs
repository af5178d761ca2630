//! The HTTP door: the OpenAI-compatible endpoint, the routes beside it, and the bots whose platforms call us.

mod acting;
mod app;
mod auth;
mod canvas;
mod completions;
pub mod control;
mod error;
mod guard;
mod listener;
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
pub use self::listener::Listener;

use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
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
    ports: listener::Ports,
}

impl Api {
    fn is_at(&self, url: &Url) -> bool {
        matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
            && url.port().is_some_and(|port| self.ports.has(port))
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

fn routes(settings: &HttpSettings, services: &Arc<Services>, ports: listener::Ports) -> Router {
    let channels = || services.bots.0.iter().map(|bot| (crate::bots::path_of(bot.name()), bot.courier.channel()));
    let webhooks = channels().filter(|(_, channel)| channel.webhook().is_some()).map(|(path, _)| path).collect();
    let (doorman, (strikes, responses)) = (Doorman::new(settings), Default::default());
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
    Router::new().fallback_service(router).layer(middleware::from_fn_with_state(api, guard::check))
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
