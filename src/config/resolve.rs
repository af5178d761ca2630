//! Fills in defaults, and checks what only the settings together can show.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail};

use super::layer::{Layer, ModelLayer};
use super::{BotSettings, Config, ModelSettings, vendors};
use crate::text::tell;

const PORT: u16 = 51200;

pub fn resolve(layer: Layer) -> Result<Config> {
    let first = model(layer.model, None, "LLM", "model")?;
    let fallback = model(layer.fallback, first.as_ref(), "LLM_FALLBACK", "fallback")?;
    let bots = layer.bots.into_iter().filter_map(|(name, layer)| layer.resolve(name).transpose());
    let mut bots: Vec<BotSettings> = bots.collect::<Result<_>>()?;
    refuse_twins(&bots)?;
    name_operators(&mut bots);
    let address = SocketAddr::new(layer.bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), layer.port.unwrap_or(PORT));
    Ok(Config { models: first.into_iter().chain(fallback).collect(), bots, address })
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
    // A key with no address may be another vendor's.
    let inherited = first.filter(|_| layer.api_key.is_none()).map(|first| &first.base_url);
    let Some(base_url) = layer.address().or(inherited).cloned() else {
        bail!(tell!("config-no-address", prefix = prefix, section = section));
    };
    let same_origin = first.filter(|first| first.base_url.origin() == base_url.origin());
    let name = (layer.name)
        .or_else(|| vendors::at(&base_url)?.model.clone())
        .with_context(|| tell!("config-no-name", prefix = prefix, section = section))?;
    let defaults = same_origin.cloned().unwrap_or_else(|| ModelSettings::new(base_url.clone(), None, String::new()));
    Ok(Some(ModelSettings {
        base_url,
        name,
        api_key: layer.api_key.or(defaults.api_key),
        proxy: layer.proxy.unwrap_or(defaults.proxy),
        timeout: layer.timeout.unwrap_or(defaults.timeout),
    }))
}

fn refuse_twins(bots: &[BotSettings]) -> Result<()> {
    let account = |bot: &BotSettings| Some((bot.platform.kind(), bot.platform.account()?.to_owned()));
    for (place, bot) in bots.iter().enumerate() {
        if let Some(twin) =
            bots[..place].iter().find(|other| account(other).is_some() && account(other) == account(bot))
        {
            bail!(tell!("config-twins", one = twin.name, other = bot.name));
        }
    }
    Ok(())
}

/// Only a bot that is named for its kind does, so that a bot for the family makes none of them an operator.
fn name_operators(bots: &mut [BotSettings]) {
    for main in bots.iter_mut().filter(|bot| bot.name == bot.platform.kind().name()) {
        main.operator = main.allowed.people.first().cloned();
    }
}
