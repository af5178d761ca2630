//! HTTP clients, set up the same way for bots and model providers.

use std::borrow::Borrow;
use std::error::Error;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;
use url::{Host, Url};

use crate::SendError;

pub const LARGEST_FILE: usize = 50 << 20;
/// What a burst has opened beyond these is closed, since each holds a file and its buffers.
const MOST_IDLE_CONNECTIONS: usize = 64;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Default, PartialEq)]
pub enum Proxy {
    /// Follow `HTTPS_PROXY` and its kin, except to reach this machine.
    #[default]
    FromEnvironment,
    Direct,
    Via(Url),
}

impl Proxy {
    pub fn towards(&self, origin: &Url) -> Self {
        if matches!(self, Self::FromEnvironment) && is_loopback(origin) { Self::Direct } else { self.clone() }
    }
}

impl FromStr for Proxy {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::Direct);
        }
        match Url::parse(text) {
            Ok(url) if url.has_host() && matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h") => {
                Ok(Self::Via(url))
            }
            _ => Err(()),
        }
    }
}

/// A client for one origin. It follows no redirect, so its credentials stay with that origin.
pub fn client(origin: &Url, proxy: &Proxy) -> reqwest::Result<reqwest::ClientBuilder> {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("caravan/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS)
        .redirect(reqwest::redirect::Policy::none());
    Ok(match proxy.towards(origin) {
        Proxy::Via(url) => builder.proxy(reqwest::Proxy::all(url)?),
        Proxy::FromEnvironment => builder,
        Proxy::Direct => builder.no_proxy(),
    })
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The innermost cause, which says what went wrong and, unlike the outer ones, holds no URL.
pub fn cause(error: &reqwest::Error) -> String {
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    innermost.map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

/// Only a request that never connected is known not to have arrived.
pub(crate) fn send_error(error: impl Borrow<reqwest::Error>) -> SendError {
    let (error, cause) = (error.borrow(), cause(error.borrow()));
    if error.is_connect() { SendError::Retry(cause) } else { SendError::MayHaveArrived(cause) }
}

/// The body, or `None` as soon as it is known to be larger than `most` bytes.
pub async fn read_at_most(mut response: reqwest::Response, most: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let mut fits = response.content_length().is_none_or(|length| length <= most as u64);
    while fits && let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        fits = bytes.len() <= most;
    }
    Ok(fits.then_some(bytes))
}

pub(crate) async fn download(request: reqwest::RequestBuilder) -> Result<Vec<u8>, SendError> {
    let retry = |error| SendError::Retry(cause(&error));
    let response = request.send().await.map_err(retry)?;
    if !response.status().is_success() {
        return Err(SendError::Refused(response.status().to_string()));
    }
    read_at_most(response, LARGEST_FILE).await.map_err(retry)?.ok_or_else(too_large)
}

pub(crate) fn too_large() -> SendError {
    SendError::Refused(format!("the file is larger than {} MB", LARGEST_FILE >> 20))
}

/// A value that one server writes as a number and another as a string.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "NumberOrText")]
pub(crate) struct Loose(pub String);

#[derive(Deserialize)]
#[serde(untagged)]
enum NumberOrText {
    Number(i64),
    Text(String),
}

impl From<NumberOrText> for Loose {
    fn from(value: NumberOrText) -> Self {
        match value {
            NumberOrText::Number(number) => Self(number.to_string()),
            NumberOrText::Text(text) => Self(text),
        }
    }
}

/// Waits that double from a quarter of a second up to a ceiling.
pub struct Backoff {
    next: Duration,
    ceiling: Duration,
}

impl Backoff {
    pub fn up_to(ceiling: Duration) -> Self {
        Self { next: Duration::from_millis(250), ceiling }
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.next).await;
        self.next = self.ceiling.min(self.next * 2);
    }
}
