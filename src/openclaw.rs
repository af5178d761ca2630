//! OpenClaw as a client: the block that makes Caravan its provider, and what it adds to its user's messages.

use std::net::SocketAddr;

use serde::Serialize;

use crate::addresses;
use crate::config::Chains;
use crate::config::facts::Medium;

/// OpenClaw compacts to fit this. A full window of a million tokens would pass the cap on one request.
const LARGEST_WINDOW: u64 = 200_000;
/// Its own limit is too low for a model that reasons.
const LONGEST_ANSWER: u64 = 32_000;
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
    max_tokens: u64,
}

/// The value of `models.providers.caravan`, as JSON.
pub fn provider_block(chains: &Chains, address: SocketAddr, api_key: String) -> serde_json::Result<String> {
    let model = |id: &str, sees: bool, window: Option<u64>| Model {
        id: id.to_owned(),
        name: format!("Caravan {id}"),
        input: if sees { &["text", "image"] } else { &["text"] },
        max_tokens: LONGEST_ANSWER.min(window.unwrap_or(LARGEST_WINDOW) / 4),
        context_window: window.unwrap_or(LARGEST_WINDOW).min(LARGEST_WINDOW),
    };
    let shared = || chains.models.iter().filter(|model| model.is_shared);
    let sees = |takes: &Option<Vec<Medium>>| takes.as_ref().is_none_or(|takes| takes.contains(&Medium::Image));
    let widest = shared().map(|each| each.facts.window.unwrap_or(LARGEST_WINDOW)).max();
    let mut models = vec![model("auto", shared().any(|each| sees(&each.facts.takes)), widest)];
    models.extend(shared().map(|each| model(&each.label, sees(&each.facts.takes), each.facts.window)));
    models.extend(["oasis", "team/general"].map(|id| model(id, false, None)));
    let base_url = addresses::own(address) + "/v1";
    serde_json::to_string_pretty(&Provider {
        base_url,
        api_key,
        api: "openai-completions",
        timeout_seconds: TIMEOUT_SECONDS,
        models,
    })
}

/// A message without the time before it and the facts about the machine after it, which would make it look like code.
/// `None` for a message that OpenClaw wrote itself.
pub fn own_words(text: &str) -> Option<&str> {
    let (words, has_runtime) =
        text.rsplit_once("\n\nRuntime: agent=").map_or((text, false), |(words, _)| (words, true));
    let words = words.split("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>").next().filter(|words| !words.trim().is_empty())?;
    let is_time = |stamp: &str| stamp.starts_with('[') && (has_runtime || stamp.len() < 40 && stamp.contains(':'));
    Some(words.split_once("] ").filter(|(stamp, _)| is_time(stamp)).map_or(words, |(_, rest)| rest))
}
