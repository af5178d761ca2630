//! The settings that one source gives, and the names that they go by.

use std::collections::BTreeMap;
use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use super::likely_meant;
use super::values::{self, Parsed};
use super::vendors::{self, Vendor};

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
];

const SECTIONS: &[&str] = &["model", "fallback", "bots"];
const MODEL_KEYS: &[&str] = &["provider", "base_url", "api_key", "name", "proxy", "timeout_seconds"];
const BOT_KEYS: &[&str] = &["token", "allowed_users", "api_url", "proxy", "timeout_seconds"];
const BOT_NAMES: &[&str] = &["telegram"];

#[derive(Default)]
pub struct Layer {
    pub model: ModelLayer,
    pub fallback: ModelLayer,
    pub bots: BTreeMap<String, BotLayer>,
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

#[derive(Default)]
pub struct BotLayer {
    pub token: Option<String>,
    pub allowed_users: Option<Vec<String>>,
    pub api_url: Option<Url>,
    pub proxy: Option<Proxy>,
    pub timeout: Option<Duration>,
}

impl Layer {
    /// Refuses a key that means nothing under `parent`.
    pub fn check_key(parent: &[&str], key: &str) -> Parsed<()> {
        let known = match parent {
            [] => SECTIONS,
            ["bots"] => BOT_NAMES,
            [_] => MODEL_KEYS,
            ["bots", _] => BOT_KEYS,
            _ => return Err("this takes a value, not more keys".to_owned()),
        };
        match likely_meant(key, known.iter().copied()) {
            Some(meant) if meant == key => Ok(()),
            Some(meant) => Err(format!("there is no such setting; write `{meant}`")),
            None => Err(format!("there is no such setting; those here are {}", known.join(", "))),
        }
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
            (["bots", name, key], value) => self.bots.entry((*name).to_owned()).or_default().set(key, value),
            _ => Err("this takes indented `key: value` lines below it, not a value".to_owned()),
        }
    }

    pub fn over(mut self, lower: Self) -> Self {
        for (name, lower) in lower.bots {
            let upper = self.bots.remove(&name).unwrap_or_default();
            self.bots.insert(name, upper.over(lower));
        }
        Self { model: self.model.over(lower.model), fallback: self.fallback.over(lower.fallback), bots: self.bots }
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
            "proxy" => self.proxy = Some(value.parse()?),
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

impl BotLayer {
    fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "token" => self.token = Some(values::telegram_token(value)?),
            "allowed_users" => {
                let ids = values::list(value);
                if let Some(bad) = ids.iter().find(|id| id.parse::<i64>().is_err()) {
                    return Err(format!("`{bad}` is not a numeric id; the bot tells anyone who writes to it their id"));
                }
                self.allowed_users = Some(ids);
            }
            "api_url" => self.api_url = Some(values::url(value)?),
            "proxy" => self.proxy = Some(value.parse()?),
            _ => self.timeout = Some(values::seconds(value)?),
        }
        Ok(())
    }

    fn over(self, lower: Self) -> Self {
        Self {
            token: self.token.or(lower.token),
            allowed_users: self.allowed_users.or(lower.allowed_users),
            api_url: self.api_url.or(lower.api_url),
            proxy: self.proxy.or(lower.proxy),
            timeout: self.timeout.or(lower.timeout),
        }
    }
}
