//! Fills in defaults, and checks what only the settings together can show.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use caravan_bots::telegram;

use super::layer::{BotLayer, Layer, ModelLayer};
use super::{AllowList, BotSettings, Config, ModelSettings, Platform, values, vendors};

const TELEGRAM_TIMEOUT: Duration = Duration::from_secs(60);

pub fn resolve(layer: Layer) -> Result<Config> {
    let first = model(layer.model, None, "LLM", "model")?;
    let fallback = model(layer.fallback, first.as_ref(), "LLM_FALLBACK", "fallback")?;
    let bots = layer.bots.into_iter().filter_map(|(name, layer)| bot(name, layer).transpose());
    Ok(Config { models: first.into_iter().chain(fallback).collect(), bots: bots.collect::<Result<_>>()? })
}

fn model(
    layer: ModelLayer,
    first: Option<&ModelSettings>,
    prefix: &str,
    section: &str,
) -> Result<Option<ModelSettings>> {
    if layer.address().is_none() && layer.name.is_none() && layer.api_key.is_none() {
        return Ok(None);
    }
    let Some(base_url) = layer.address().or(first.map(|first| &first.base_url)).cloned() else {
        bail!(
            "The model has no address. Set {prefix}_BASE_URL or {prefix}_PROVIDER, or {section}.base_url in caravan.yaml."
        );
    };
    let same_origin = first.filter(|first| first.base_url.origin() == base_url.origin());
    let name = (layer.name)
        .or_else(|| vendors::at(&base_url)?.model.clone())
        .with_context(|| format!("The model has no name. Set {prefix}_MODEL, or {section}.name in caravan.yaml."))?;
    let defaults = same_origin.cloned().unwrap_or_else(|| ModelSettings::new(base_url.clone(), None, String::new()));
    Ok(Some(ModelSettings {
        base_url,
        name,
        api_key: layer.api_key.or(defaults.api_key),
        proxy: layer.proxy.unwrap_or(defaults.proxy),
        timeout: layer.timeout.unwrap_or(defaults.timeout),
    }))
}

fn bot(name: String, layer: BotLayer) -> Result<Option<BotSettings>> {
    let Some(token) = layer.token else { return Ok(None) };
    let api_url =
        layer.api_url.map_or_else(|| values::url(telegram::DEFAULT_API_URL), Ok).map_err(anyhow::Error::msg)?;
    let (groups, people) = layer.allowed_users.unwrap_or_default().into_iter().partition(|id| id.starts_with('-'));
    let (proxy, timeout) = (layer.proxy.unwrap_or_default(), layer.timeout.unwrap_or(TELEGRAM_TIMEOUT));
    let platform = Platform::Telegram(Box::new(telegram::Settings { token, api_url, proxy, timeout }));
    Ok(Some(BotSettings { name, platform, allowed: AllowList { people, groups } }))
}
