//! One provider's settings: as a source gives them, and as they are used.

use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use super::layer::{Variables, name_of};
use super::values::{self, Parsed};
use super::vendors::{self, Dialect, Habit, Vendor};
use crate::text::tell;

/// The names, which no provider can have, of the endpoints that workflows call.
pub const IN_WORKFLOW: &str = "#workflow";
pub const OPENCLAW: &str = "#openclaw";

#[derive(Clone)]
pub struct ProviderSettings {
    /// `model` and `fallback` are the sections of those names. `<provider>@<agent>` has an agent's own keys.
    pub name: String,
    pub vendor: Option<&'static Vendor>,
    pub dialect: Dialect,
    pub base_url: Url,
    pub keys: Vec<String>,
    /// The ids that were listed for it.
    pub models: Vec<String>,
    pub proxy: Proxy,
    /// How long a model may stay silent, if that was set.
    pub timeout: Option<Duration>,
    /// They outrank the key's.
    pub headers: Vec<(String, String)>,
    pub streams: bool,
}

impl ProviderSettings {
    pub fn at(name: &str, url: Url, dialect: Option<Dialect>, named: Option<&'static Vendor>) -> Self {
        let vendor = vendors::at(&url).or(named);
        let (dialect, base_url) = vendors::locate(url, dialect, vendor);
        let (keys, models, proxy, headers) = Default::default();
        Self {
            name: name.to_owned(),
            vendor,
            dialect,
            base_url,
            keys,
            models,
            proxy,
            timeout: None,
            headers,
            streams: true,
        }
    }

    pub fn has_habit(&self, habit: Habit) -> bool {
        self.vendor.is_some_and(|vendor| vendor.habits.contains(&habit))
    }

    /// Whether it is sure to be refused for having no key.
    pub fn lacks_key(&self) -> bool {
        self.keys.is_empty() && self.vendor.is_some_and(|vendor| !vendor.is_local() && vendor.is_at(&self.base_url))
    }
}

/// What to call one of a provider's settings in advice.
pub fn provider_setting(provider: &str, key: &str) -> String {
    match provider.split_once('@') {
        Some((provider, agent)) if key == "api_key" => name_of(&["agents", agent, "keys", provider]),
        Some((provider, _)) => provider_setting(provider, key),
        None if provider.starts_with('#') => match key {
            "api_key" if provider == OPENCLAW => name_of(&["openclaw", key]),
            "base_url" => "api_url".to_owned(),
            "name" => "model".to_owned(),
            "proxy" => "HTTPS_PROXY".to_owned(),
            "timeout_seconds" => "bot_timeout".to_owned(),
            key => key.to_owned(),
        },
        None if matches!(provider, "model" | "fallback") => name_of(&[provider, key]),
        None => name_of(&["providers", provider, if key == "name" { "models" } else { key }]),
    }
}

#[derive(Default)]
pub struct ProviderLayer {
    vendor: Option<&'static Vendor>,
    base_url: Option<Url>,
    dialect: Option<Dialect>,
    keys: Option<Vec<String>>,
    models: Option<Vec<String>>,
    proxy: Option<Proxy>,
    timeout: Option<Duration>,
}

impl ProviderLayer {
    pub const KEYS: [&str; 6] = ["provider", "base_url", "api", "api_key", "proxy", "timeout_seconds"];

    pub fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "provider" => self.vendor = Some(vendors::named(value)?),
            "base_url" => self.base_url = Some(vendors::api_url(value)?),
            "api" => self.dialect = Some(values::one_of(value, &Dialect::NAMES)?),
            "api_key" => self.keys = Some(values::secrets(value)?),
            "name" | "models" => self.models = Some(values::names(value)),
            "proxy" => self.proxy = Some(values::proxy(value)?),
            _ => self.timeout = Some(values::seconds(value)?),
        }
        Ok(())
    }

    fn address(&self) -> Option<&Url> {
        self.base_url.as_ref().or(self.vendor.map(|vendor| &vendor.base_url))
    }

    /// What was set beside one address, its key above all, does not follow to another.
    pub fn over(self, lower: Self) -> Self {
        if self.address().zip(lower.address()).is_some_and(|(upper, lower)| upper.origin() != lower.origin()) {
            return Self { models: self.models.or(lower.models.filter(|_| self.vendor.is_none())), ..self };
        }
        Self {
            vendor: self.vendor.or(lower.vendor),
            base_url: self.base_url.or(lower.base_url),
            dialect: self.dialect.or(lower.dialect),
            keys: self.keys.or(lower.keys),
            models: self.models.or(lower.models),
            proxy: self.proxy.or(lower.proxy),
            timeout: self.timeout.or(lower.timeout),
        }
    }

    pub fn is_unset(&self) -> bool {
        self.address().is_none() && self.models.is_none() && self.keys.is_none()
    }

    /// `first` lends what a fallback at its address leaves out. The error is a whole message.
    pub fn resolve(
        mut self,
        name: &str,
        first: Option<&ProviderSettings>,
        variables: &Variables,
    ) -> Result<ProviderSettings, String> {
        let setting = |key| provider_setting(name, key);
        self.vendor = self.vendor.or_else(|| vendors::named(name).ok());
        // Naming a vendor, and no address, is the operator's yes to the key that its own tools would use.
        if let Some(vendor) = self.vendor.filter(|_| self.base_url.is_none() && self.keys.is_none()) {
            let variable = |name: &str| variables.get(name).cloned();
            self.base_url = vendor.address(variable);
            let found = vendor.key_variables.iter().find(|name| variables.contains_key(*name));
            self.keys = found.filter(|_| self.base_url.is_some()).map(|name| vec![format!("${{{name}}}")]);
        }
        // A key with no address may be another vendor's.
        let mut settings = match (self.address().cloned(), first.filter(|_| self.keys.is_none())) {
            (Some(url), _) => ProviderSettings::at(name, url, self.dialect, self.vendor),
            (None, Some(first)) => ProviderSettings { name: name.to_owned(), ..first.clone() },
            _ => return Err(tell!("config-no-address", url = setting("base_url"), provider = setting("provider"))),
        };
        let lender = first.filter(|first| first.base_url.origin() == settings.base_url.origin());
        let keys = self.keys.map(|keys| values::expand(keys, variables)).transpose();
        let keys = keys.map_err(|cure| format!("{}: {cure}.", setting("api_key")))?;
        settings.keys = keys.or(lender.map(|first| first.keys.clone())).unwrap_or_default();
        settings.proxy = self.proxy.or(lender.map(|first| first.proxy.clone())).unwrap_or_default();
        settings.timeout = self.timeout.or(lender.and_then(|first| first.timeout));
        settings.models = self.models.unwrap_or_default();
        if settings.models.is_empty() && settings.vendor.is_none_or(|vendor| vendor.models.is_empty()) {
            return Err(tell!("config-no-name", setting = setting("name")));
        }
        Ok(settings)
    }
}
