//! Where the canvas is served from, and how it is reached from outside.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::layer::name_of;
use super::values::{self, Parsed};
use crate::text::tell;

const FIXED_PORT: u16 = 51210;

#[derive(Clone, PartialEq)]
pub struct CanvasSettings {
    /// A built canvas, to serve in place of the one in the binary.
    pub folder: Option<PathBuf>,
    /// Further names that a browser may know this machine by.
    pub hosts: Vec<String>,
    /// An address that stays: a named tunnel's, or that of the operator's own proxy.
    pub fixed_url: Option<Url>,
    pub cloudflared: String,
    /// A named tunnel's.
    pub token: Option<String>,
    port: Option<u16>,
    /// How long cloudflared has to connect, by each protocol.
    pub patience: Duration,
    opens_at_start: bool,
}

impl Default for CanvasSettings {
    fn default() -> Self {
        Self {
            folder: None,
            hosts: Vec::new(),
            fixed_url: None,
            cloudflared: "cloudflared".to_owned(),
            token: None,
            port: None,
            patience: Duration::from_secs(20),
            opens_at_start: false,
        }
    }
}

impl CanvasSettings {
    pub(super) const KEYS: &[&str] =
        &["folder", "hosts", "public_domain", "tunnel", "tunnel_port", "tunnel_seconds", "tunnel_token", "cloudflared"];

    pub(super) fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "folder" => self.folder = Some(value.into()),
            "hosts" => self.hosts = values::list(&value.to_lowercase()),
            // TeamClaw leaves its last quick tunnel's name here, which ended with that tunnel.
            "public_domain" => self.fixed_url = Some(values::domain(value)?).filter(|url| !is_quick(url)),
            "tunnel" => self.opens_at_start = values::switch(value)?,
            "tunnel_port" => self.port = Some(values::number(value, 0..=u16::MAX)?),
            "tunnel_seconds" => self.patience = values::seconds(value)?,
            "tunnel_token" => self.token = Some(values::secret(value)?),
            _ => self.cloudflared = value.to_owned(),
        }
        Ok(())
    }

    pub(super) fn resolve(given: &HashMap<String, String>) -> Parsed<Self> {
        let mut settings = Self::default();
        given.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        if settings.token.is_some() && settings.fixed_url.is_none() {
            return Err(tell!("config-needs-domain", setting = name_of(&["canvas", "tunnel_token"])));
        }
        Ok(settings)
    }

    /// The address of the operator's own proxy, which takes the place of cloudflared.
    pub fn own_proxy(&self) -> Option<&Url> {
        self.fixed_url.as_ref().filter(|_| self.token.is_none())
    }

    /// With no command from the operator.
    pub fn opens_by_itself(&self) -> bool {
        self.opens_at_start || self.own_proxy().is_some()
    }

    /// Only a quick tunnel can be told which port we got.
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(if self.fixed_url.is_some() { FIXED_PORT } else { 0 })
    }
}

fn is_quick(url: &Url) -> bool {
    url.host_str().is_some_and(|host| host.ends_with(".trycloudflare.com"))
}
