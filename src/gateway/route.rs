//! What `caravan route` shows.

use anyhow::Result;
use serde::Serialize;

use crate::config::{Chains, Class};
use crate::models::{Models, Wish, routing};

#[derive(Serialize)]
struct Routed<'a> {
    class: Class,
    models: Vec<&'a str>,
}

/// A gateway's `models` also know what the operator has chosen while it ran.
pub fn describe(chains: &Chains, models: Option<&Models>, text: &str, as_json: bool) -> Result<String> {
    let class = routing::classify(text).class;
    let wish = Wish { class, ..Wish::default() };
    let as_set = || wish.models(chains, None).into_iter().map(|id| chains.models[id].label.as_str()).collect();
    let models = models.map_or_else(as_set, |models| models.labels(&wish));
    Ok(if as_json {
        serde_json::to_string(&Routed { class, models })?
    } else {
        format!("{}: {}", class.name(), models.join(" → "))
    })
}
