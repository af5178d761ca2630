//! The model vendors in `data/vendors.yaml`, and the APIs that they speak.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use url::Url;

use super::Class;
use super::values::{self, Parsed};
use crate::text::tell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    #[default]
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

impl Dialect {
    pub(super) const NAMES: [(&str, Self); 4] = [
        ("chat", Self::Chat),
        ("responses", Self::Responses),
        ("anthropic", Self::Anthropic),
        ("gemini", Self::Gemini),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    /// It refuses an assistant's message that has no `reasoning_content`.
    WantsReasoningBack,
    /// Its `insufficient_quota` is a rate limit.
    CallsRateQuota,
    /// It sells other vendors' models, at a mark-up, and reports each call's cost.
    Resells,
}

#[derive(Deserialize)]
pub struct Vendor {
    pub name: String,
    /// What `LLM_PROVIDER` may say.
    pub ids: Vec<String>,
    pub base_url: Url,
    #[serde(default)]
    other_hosts: Vec<String>,
    #[serde(default)]
    pub api: Dialect,
    /// Where its own tools look for a key. A local server has none.
    #[serde(default)]
    pub key_variables: Vec<String>,
    /// Where its own tools look for another address.
    address_variable: Option<String>,
    port_variable: Option<String>,
    #[serde(default)]
    pub habits: Vec<Habit>,
    /// Without them, a model is chosen from the server's list.
    #[serde(default)]
    pub models: BTreeMap<Class, String>,
    pub transcriber: Option<String>,
}

impl Vendor {
    pub fn id(&self) -> &str {
        self.ids.first().unwrap_or(&self.name)
    }

    pub fn is_local(&self) -> bool {
        self.key_variables.is_empty()
    }

    pub fn is_at(&self, url: &Url) -> bool {
        self.base_url.origin() == url.origin() || self.other_hosts.iter().any(|host| Some(&**host) == url.host_str())
    }

    /// Where its own tools would go. A key beside such a variable was issued for that address.
    pub fn address(&self, variable: impl Fn(&str) -> Option<String>) -> Option<Url> {
        let mut url = match self.address_variable.as_deref().and_then(&variable) {
            Some(whole) if whole.contains("://") => values::url(&whole).ok()?,
            Some(host) => {
                let mut url = values::url(&format!("http://{host}")).ok()?;
                url.set_port(url.port().or(self.base_url.port())).ok()?;
                url
            }
            None => self.base_url.clone(),
        };
        if let Some(port) = self.port_variable.as_deref().and_then(&variable) {
            url.set_port(port.parse().ok()).ok()?;
        }
        Some(url)
    }
}

pub fn all() -> &'static [Vendor] {
    static VENDORS: LazyLock<Vec<Vendor>> =
        LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/vendors.yaml")));
    &VENDORS
}

pub fn named(id: &str) -> Parsed<&'static Vendor> {
    let found = all().iter().find(|vendor| vendor.ids.iter().any(|known| known.eq_ignore_ascii_case(id)));
    found.ok_or_else(|| tell!("config-provider", choices = all().iter().map(Vendor::id).collect::<Vec<_>>().join(", ")))
}

pub(super) fn at(url: &Url) -> Option<&'static Vendor> {
    all().iter().find(|vendor| vendor.is_at(url))
}

/// An API's address. A vendor's website is refused, since it would be sent the key.
pub(super) fn api_url(text: &str) -> Parsed<Url> {
    let url = values::url(text)?;
    let api_host = format!("api.{}", url.host_str().unwrap_or_default().trim_start_matches("www."));
    match all().iter().find(|vendor| vendor.base_url.host_str() == Some(&api_host)) {
        Some(vendor) => Err(tell!("config-website", url = vendor.base_url.as_str())),
        None => Ok(url),
    }
}

/// The dialect that is spoken at `url`, and the address that its paths hang from.
pub(super) fn locate(mut url: Url, chosen: Option<Dialect>, vendor: Option<&Vendor>) -> (Dialect, Url) {
    const ENDPOINTS: [(&str, Dialect); 3] =
        [("/chat/completions", Dialect::Chat), ("/responses", Dialect::Responses), ("/messages", Dialect::Anthropic)];
    let path = url.path().trim_end_matches('/').to_owned();
    if let Some((base, implied)) = ENDPOINTS.iter().find_map(|(end, dialect)| Some((path.strip_suffix(end)?, *dialect)))
    {
        url.set_path(base);
        return (chosen.unwrap_or(implied), url);
    }
    // People write `openai` for any server that is compatible, and few of those have Responses.
    let usual =
        vendor.filter(|vendor| !path.ends_with("/openai") && (vendor.api != Dialect::Responses || vendor.is_at(&url)));
    let dialect = chosen.or(usual.map(|vendor| vendor.api)).unwrap_or_default();
    let version = match dialect {
        Dialect::Gemini if path.is_empty() => "/v1beta",
        Dialect::Anthropic if !path.ends_with("/v1") => "/v1",
        _ if path.is_empty() => "/v1",
        _ => "",
    };
    url.set_path(&(path + version));
    (dialect, url)
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::*;

    #[test]
    fn completes_an_address() {
        for (typed, vendor, dialect, base) in [
            ("http://host:11434", "", Chat, "http://host:11434/v1"),
            ("https://host/v1/", "openai", Chat, "https://host/v1"),
            ("https://host/v1/chat/completions/", "anthropic", Chat, "https://host/v1"),
            ("https://host/chat/completions", "", Chat, "https://host/"),
            ("HTTPS://Host/api/paas/v4", "", Chat, "https://host/api/paas/v4"),
            ("https://host/v1/responses", "", Responses, "https://host/v1"),
            ("https://api.openai.com", "openai", Responses, "https://api.openai.com/v1"),
            ("https://host/anthropic", "anthropic", Anthropic, "https://host/anthropic/v1"),
            ("https://host/v1", "anthropic", Anthropic, "https://host/v1"),
            ("https://host", "google", Gemini, "https://host/v1beta"),
            ("https://host/v1beta/openai/", "google", Chat, "https://host/v1beta/openai"),
        ] {
            let (found, url) = locate(api_url(typed).unwrap(), None, named(vendor).ok());
            assert_eq!((found, url.as_str()), (dialect, base));
        }
    }
}
