//! The block that makes Caravan a provider in `openclaw.json`.

use std::net::{Ipv4Addr, SocketAddr};

use serde::Serialize;

use crate::config::Chains;
use crate::config::facts::Medium;

/// OpenClaw compacts to fit this. A full window of a million tokens would pass the cap on one request.
const LARGEST_WINDOW: u64 = 200_000;
/// It gives up after this long, and a panel or a team can take a while.
const TIMEOUT_SECONDS: u64 = 600;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    base_url: String,
    api_key: String,
    api: &'static str,
    timeout_seconds: u64,
    models: Vec<Model>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    id: String,
    name: String,
    input: &'static [&'static str],
    context_window: u64,
}

/// The value of `models.providers.caravan`, as JSON.
pub fn provider_block(chains: &Chains, mut address: SocketAddr, api_key: String) -> serde_json::Result<String> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let model = |id: &str, sees: bool, window: Option<u64>| Model {
        id: id.to_owned(),
        name: format!("Caravan {id}"),
        input: if sees { &["text", "image"] } else { &["text"] },
        context_window: window.unwrap_or(LARGEST_WINDOW).min(LARGEST_WINDOW),
    };
    let shared = || chains.models.iter().filter(|model| model.is_shared);
    let sees = |takes: &Option<Vec<Medium>>| takes.as_ref().is_none_or(|takes| takes.contains(&Medium::Image));
    let widest = shared().map(|each| each.facts.window.unwrap_or(LARGEST_WINDOW)).max();
    let mut models = vec![model("auto", shared().any(|each| sees(&each.facts.takes)), widest)];
    models.extend(shared().map(|each| model(&each.label, sees(&each.facts.takes), each.facts.window)));
    models.extend(["oasis", "team/general"].map(|id| model(id, false, None)));
    let base_url = format!("http://{address}/v1");
    serde_json::to_string_pretty(&Provider {
        base_url,
        api_key,
        api: "openai-completions",
        timeout_seconds: TIMEOUT_SECONDS,
        models,
    })
}
