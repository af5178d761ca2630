//! What each request passes before its route. From the internet, little answers without a session or key; and from
//! anywhere, a page of another site gets nothing out of a browser.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{CACHE_CONTROL, HOST, ORIGIN, UPGRADE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use url::{Position, Url};

use super::auth::{self, Caller, Claims};
use super::canvas::{shell, sign_in};
use super::{Api, ApiError};
use crate::text::tell;

/// Its first message holds the token, since a browser can give a WebSocket no header.
const SOCKET: &str = "/api/live";
/// Nobody can register a name that ends so, and point it at us.
const PRIVATE_ENDINGS: [&str; 5] = [".localhost", ".local", ".internal", ".lan", ".home.arpa"];

/// Marks the requests that came to the tunnel's listener.
#[derive(Clone)]
pub struct Tunnelled;

/// Where a request has come from. That gives it no rights.
#[derive(Clone, Copy)]
pub struct Visitor {
    is_public: bool,
    pub address: IpAddr,
}

impl Visitor {
    fn of(api: &Api, request: &Request) -> Self {
        let (settings, headers) = (&api.services.canvas.tunnel.settings, request.headers());
        // A proxy that leads to the main port by mistake opens no more than one that leads to the tunnel's.
        let is_public = request.extensions().get::<Tunnelled>().is_some()
            || settings.fixed_url.as_ref().is_some_and(|url| url.host_str() == host_name(headers).as_deref());
        let header = if settings.own_proxy().is_some() { "x-forwarded-for" } else { "cf-connecting-ip" };
        // Only the last is the proxy's own word.
        let last = headers.get_all(header).iter().next_back().filter(|_| is_public);
        let forwarded = last.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        Self { is_public, address: forwarded.or(peer).unwrap_or([0, 0, 0, 0].into()) }
    }

    /// As the doorman does. From the internet a password is no bearer, and wrong keys are counted.
    pub(super) async fn identify(self, api: &Api, bearer: Option<&str>) -> Result<Caller, ApiError> {
        if let Some(bearer) = bearer.filter(|bearer| self.is_public && !auth::is_issued(bearer)) {
            api.strikes.check(self.address)?;
            if !api.doorman.is_configured(bearer) {
                api.strikes.add(self.address);
                return Err(ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", tell!("api-public-key")));
            }
        }
        api.doorman.identify(&api.services, bearer, &Claims::default()).await
    }
}

pub(super) async fn check(State(api): State<Arc<Api>>, mut request: Request, next: Next) -> Result<Response, ApiError> {
    let visitor = Visitor::of(&api, &request);
    request.extensions_mut().insert(visitor);
    if visitor.is_public {
        // So that the route can find no secret but the one that is checked here.
        request.headers_mut().remove(auth::INTERNAL_HEADER);
    }
    // A browser sends no bearer by itself, so a request that has one was not forged.
    if auth::token(request.headers()).is_none() {
        check_site(&api, request.uri().path(), request.headers())?;
    }
    if !visitor.is_public {
        return Ok(next.run(request).await);
    }
    if !api.services.canvas.tunnel.state().is_wanted() {
        return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "closed", tell!("api-tunnel-closed")));
    }
    let (path, headers) = (request.uri().path(), request.headers());
    let is_open = shell::serves(path)
        || path == sign_in::PATH
        || path == SOCKET && headers.contains_key(UPGRADE)
        || super::worlds::checks_key(path, headers)
        || api.webhooks.iter().any(|webhook| webhook == path);
    if !is_open {
        visitor.identify(&api, auth::bearer(headers)).await?;
    }
    let mut response = next.run(request).await;
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}

/// Another site's page names itself in `Origin`, or else has had its own name pointed at us and names that in `Host`.
fn check_site(api: &Api, path: &str, headers: &HeaderMap) -> Result<(), ApiError> {
    let (canvas, origin) = (&api.services.canvas, headers.get(ORIGIN));
    if origin.is_none() && !shell::serves(path) && !path.starts_with("/api/") {
        return Ok(());
    }
    let (settings, public) = (&canvas.tunnel.settings, canvas.public_url());
    let public = public.as_ref().or(settings.fixed_url.as_ref());
    let is_ours = |name: String| {
        is_private(&name) || settings.hosts.contains(&name) || public.and_then(Url::host_str) == Some(&name)
    };
    if !host_name(headers).is_some_and(is_ours) {
        return Err(ApiError::new(StatusCode::MISDIRECTED_REQUEST, "unknown_host", tell!("api-host")));
    }
    let is_same = |page: Url| {
        headers.get(HOST).is_some_and(|host| host == &page[Position::BeforeHost..Position::AfterPort])
            || public.is_some_and(|public| public.origin() == page.origin())
    };
    match origin.is_none_or(|origin| origin.to_str().ok().and_then(|page| page.parse().ok()).is_some_and(is_same)) {
        true => Ok(()),
        false => Err(ApiError::new(StatusCode::FORBIDDEN, "foreign_origin", tell!("api-origin"))),
    }
}

fn host_name(headers: &HeaderMap) -> Option<String> {
    let authority = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    Some(authority.host().trim_end_matches('.').to_ascii_lowercase())
}

/// An address, or a name that only this machine or its network can give a meaning.
fn is_private(name: &str) -> bool {
    !name.contains('.') || name.parse::<IpAddr>().is_ok() || PRIVATE_ENDINGS.iter().any(|end| name.ends_with(end))
}
