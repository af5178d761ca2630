//! The model vendors in `data/vendors.yaml`.

use std::sync::LazyLock;

use serde::Deserialize;
use url::Url;

use super::values::Parsed;
use crate::text::tell;

#[derive(Deserialize)]
pub struct Vendor {
    pub name: String,
    /// What `LLM_PROVIDER` may say.
    pub ids: Vec<String>,
    pub base_url: Url,
    /// Where its own tools look for a key. A local server has none.
    #[serde(default)]
    pub key_variables: Vec<String>,
    /// Where its own tools look for another address.
    pub address_variable: Option<String>,
    pub port_variable: Option<String>,
    /// Without one, the model is chosen from the server's list.
    pub model: Option<String>,
}

pub fn all() -> &'static [Vendor] {
    static VENDORS: LazyLock<Vec<Vendor>> =
        LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/vendors.yaml")));
    &VENDORS
}

pub(super) fn named(id: &str) -> Parsed<&'static Vendor> {
    all().iter().find(|vendor| vendor.ids.iter().any(|known| known.eq_ignore_ascii_case(id))).ok_or_else(|| {
        let ids: Vec<&str> = all().iter().filter_map(|vendor| vendor.ids.first()).map(String::as_str).collect();
        tell!("config-provider", choices = ids.join(", "))
    })
}

pub(super) fn at(url: &Url) -> Option<&'static Vendor> {
    all().iter().find(|vendor| vendor.base_url.origin() == url.origin())
}
