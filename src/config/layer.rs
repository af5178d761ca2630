//! The settings that one source gives, and the names that they go by.

use std::net::IpAddr;
use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use super::bot::BotLayer;
use super::likely_meant;
use super::values::{self, Parsed};
use super::vendors::{self, Vendor};
use crate::text::tell;

/// Each variable, and the place in `caravan.yaml` that it stands for.
pub const VARIABLES: &[(&str, &[&str])] = &[
    ("LLM_PROVIDER", &["model", "provider"]),
    ("LLM_BASE_URL", &["model", "base_url"]),
    ("LLM_API_KEY", &["model", "api_key"]),
    ("LLM_MODEL", &["model", "name"]),
    ("LLM_PROXY", &["model", "proxy"]),
    ("LLM_TIMEOUT_SECONDS", &["model", "timeout_seconds"]),
    ("LLM_FALLBACK_PROVIDER", &["fallback", "provider"]),
    ("LLM_FALLBACK_BASE_URL", &["fallback", "base_url"]),
    ("LLM_FALLBACK_API_KEY", &["fallback", "api_key"]),
    ("LLM_FALLBACK_MODEL", &["fallback", "name"]),
    ("LLM_FALLBACK_PROXY", &["fallback", "proxy"]),
    ("LLM_FALLBACK_TIMEOUT_SECONDS", &["fallback", "timeout_seconds"]),
    ("TELEGRAM_BOT_TOKEN", &["bots", "telegram", "token"]),
    ("TELEGRAM_ALLOWED_USERS", &["bots", "telegram", "allowed_users"]),
    ("TELEGRAM_API_URL", &["bots", "telegram", "api_url"]),
    ("TELEGRAM_PROXY", &["bots", "telegram", "proxy"]),
    ("TELEGRAM_TIMEOUT_SECONDS", &["bots", "telegram", "timeout_seconds"]),
    ("QQ_APP_ID", &["bots", "qq", "app_id"]),
    ("QQ_BOT_SECRET", &["bots", "qq", "secret"]),
    ("QQ_ALLOWED_USERS", &["bots", "qq", "allowed_users"]),
    ("QQ_API_URL", &["bots", "qq", "api_url"]),
    ("QQ_WEBHOOK", &["bots", "qq", "webhook"]),
    ("QQ_PROXY", &["bots", "qq", "proxy"]),
    ("QQ_TIMEOUT_SECONDS", &["bots", "qq", "timeout_seconds"]),
    ("ONEBOT_URL", &["bots", "onebot", "url"]),
    ("ONEBOT_TOKEN", &["bots", "onebot", "token"]),
    ("ONEBOT_ALLOWED_USERS", &["bots", "onebot", "allowed_users"]),
    ("ONEBOT_PROXY", &["bots", "onebot", "proxy"]),
    ("ONEBOT_TIMEOUT_SECONDS", &["bots", "onebot", "timeout_seconds"]),
    ("CARAVAN_BIND", &["http", "bind"]),
    ("PORT_AGENT", &["http", "port"]),
];

const SECTIONS: &[&str] = &["model", "fallback", "bots", "http"];
const MODEL_KEYS: &[&str] = &["provider", "base_url", "api_key", "name", "proxy", "timeout_seconds"];
const HTTP_KEYS: &[&str] = &["bind", "port"];

#[derive(Default)]
pub struct Layer {
    pub model: ModelLayer,
    pub fallback: ModelLayer,
    /// In the order that they were written.
    pub bots: Vec<(String, BotLayer)>,
    pub bind: Option<IpAddr>,
    pub port: Option<u16>,
}

#[derive(Default)]
pub struct ModelLayer {
    pub provider: Option<&'static Vendor>,
    pub base_url: Option<Url>,
    pub api_key: Option<String>,
    pub name: Option<String>,
    pub proxy: Option<Proxy>,
    pub timeout: Option<Duration>,
}

impl Layer {
    /// Refuses a key that means nothing under `parent`.
    pub fn check_key(&mut self, parent: &[&str], key: &str) -> Parsed<()> {
        let known = match parent {
            [] => SECTIONS.to_vec(),
            ["bots"] => return values::bot_name(key),
            ["http"] => HTTP_KEYS.to_vec(),
            [_] => MODEL_KEYS.to_vec(),
            ["bots", _] if key == "kind" => return Ok(()),
            ["bots", name] => self.bot(name).kind.ok_or_else(|| tell!("config-no-kind"))?.keys(),
            _ => return Err(tell!("config-wants-value")),
        };
        match likely_meant(key, known.iter().copied()) {
            Some(meant) if meant == key => Ok(()),
            Some(meant) => Err(tell!("config-misspelt", meant = meant)),
            None => Err(tell!("config-unknown", known = known.join(", "))),
        }
    }

    fn bot(&mut self, name: &str) -> &mut BotLayer {
        let place = self.bots.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.bots.push((name.to_owned(), BotLayer::new(name)));
            self.bots.len() - 1
        });
        &mut self.bots[place].1
    }

    /// Other programs' variables are ignored.
    pub fn set_variable(&mut self, name: &str, value: &str) -> Parsed<()> {
        VARIABLES.iter().find(|(known, _)| *known == name).map_or(Ok(()), |(_, path)| self.set(path, value))
    }

    /// A blank value is no value.
    pub fn set(&mut self, path: &[&str], value: &str) -> Parsed<()> {
        match (path, value.trim()) {
            (_, "") => Ok(()),
            (["model", key], value) => self.model.set(key, value),
            (["fallback", key], value) => self.fallback.set(key, value),
            (["bots", name, key], value) => self.bot(name).set(key, value),
            (["http", "bind"], value) => values::address(value).map(|address| self.bind = Some(address)),
            (["http", _], value) => values::number(value, 0..=u16::MAX).map(|port| self.port = Some(port)),
            _ => Err(tell!("config-wants-keys")),
        }
    }

    pub fn over(self, mut lower: Self) -> Self {
        for (name, upper) in self.bots {
            let bot = lower.bot(&name);
            *bot = upper.over(std::mem::take(bot));
        }
        Self {
            model: self.model.over(lower.model),
            fallback: self.fallback.over(lower.fallback),
            bots: lower.bots,
            bind: self.bind.or(lower.bind),
            port: self.port.or(lower.port),
        }
    }
}

impl ModelLayer {
    pub fn address(&self) -> Option<&Url> {
        self.base_url.as_ref().or(self.provider.map(|vendor| &vendor.base_url))
    }

    fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "provider" => self.provider = Some(vendors::named(value)?),
            "base_url" => self.base_url = Some(values::base_url(value)?),
            "api_key" => self.api_key = Some(values::secret(value)?),
            "name" => self.name = Some(value.to_owned()),
            "proxy" => self.proxy = Some(values::proxy(value)?),
            _ => self.timeout = Some(values::seconds(value)?),
        }
        Ok(())
    }

    /// What was set beside one address, its key above all, does not follow to another.
    fn over(self, lower: Self) -> Self {
        if self.address().zip(lower.address()).is_some_and(|(upper, lower)| upper.origin() != lower.origin()) {
            return Self { name: self.name.or(lower.name.filter(|_| self.provider.is_none())), ..self };
        }
        Self {
            provider: self.provider.or(lower.provider),
            base_url: self.base_url.or(lower.base_url),
            api_key: self.api_key.or(lower.api_key),
            name: self.name.or(lower.name),
            proxy: self.proxy.or(lower.proxy),
            timeout: self.timeout.or(lower.timeout),
        }
    }
}
