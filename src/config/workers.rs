//! The NATS server at which a gateway and its workers meet.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::values::{self, Parsed};
use crate::text::tell;

const USUAL_LEASE_SECONDS: u64 = 30;
const USUAL_PORT: u16 = 4222;

#[derive(Clone, PartialEq)]
pub struct NatsSettings {
    pub url: Url,
    /// A user's name and password.
    pub login: Option<(String, String)>,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// A client's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// After so long without a word, a worker is lost.
    pub lease: Duration,
}

impl NatsSettings {
    pub(super) const KEYS: &[&str] =
        &["url", "user", "password", "credentials", "authority", "certificate", "key", "lease_seconds"];

    /// `None` without an address.
    pub(super) fn resolve(given: &HashMap<String, String>) -> Parsed<Option<Self>> {
        let seconds =
            given.get("lease_seconds").map_or(Ok(USUAL_LEASE_SECONDS), |text| values::number(text, 3..=3600))?;
        let Some(url) = given.get("url") else { return Ok(None) };
        let is_fit = |url: &Url| {
            ["nats", "tls"].contains(&url.scheme())
                && url.has_host()
                && url.username().is_empty()
                && url.password().is_none()
        };
        let path = |key: &str| given.get(key).map(PathBuf::from);
        Ok(Some(Self {
            url: Url::parse(url).ok().filter(is_fit).ok_or_else(|| tell!("config-nats-url"))?,
            login: given.get("user").map(|user| (user.clone(), given.get("password").cloned().unwrap_or_default())),
            credentials: path("credentials"),
            authority: path("authority"),
            // One file may hold both.
            identity: path("certificate").map(|certificate| (certificate.clone(), path("key").unwrap_or(certificate))),
            lease: Duration::from_secs(seconds),
        }))
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.url.host_str().unwrap_or_default(), self.url.port().unwrap_or(USUAL_PORT))
    }
}
