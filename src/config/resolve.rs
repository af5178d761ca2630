//! Fills in defaults, and checks what only the settings together can show.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Error, Result, bail};

use super::layer::{Layer, name_of};
use super::tools::McpLayer;
use super::{
    BadKey, BotSettings, CanvasSettings, Caps, Chains, Config, HttpSettings, McpSettings, OpenClawSettings, Platform,
    ToolSettings, yaml,
};
use crate::text::tell;

const PORT: u16 = 51200;
const PROBE_AFTER: Duration = Duration::from_secs(5);
const STOP_WITHIN: Duration = Duration::from_secs(30);

pub fn resolve(mut layer: Layer, digest: u64) -> Result<Config> {
    let (mut chains, (tools, mcp)) = (chains(&mut layer)?, tools(&mut layer)?);
    chains.add_helpers(&tools);
    let bots = layer.bots.0.into_iter().filter_map(|(name, layer)| layer.resolve(name, &chains).transpose());
    let mut bots: Vec<BotSettings> = bots.collect::<Result<_>>()?;
    refuse_twins(&bots)?;
    name_operators(&mut bots);
    let canvas = CanvasSettings::resolve(&layer.canvas).map_err(Error::msg)?;
    let has_webhook = |bot: &&BotSettings| matches!(&bot.platform, Platform::Telegram(settings) if settings.webhook);
    if let Some(bot) = bots.iter().find(has_webhook).filter(|_| canvas.fixed_url.is_none()) {
        bail!(tell!("config-needs-domain", setting = name_of(&["bots", &bot.name, "webhook"])));
    }
    let port = layer.ports.remove("port").unwrap_or(PORT);
    let mut other_ports = Vec::from_iter(layer.ports.into_values().filter(|&other| other != port));
    other_ports.sort_unstable();
    let http = HttpSettings {
        address: SocketAddr::new(layer.bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), port),
        other_ports,
        api_key: layer.api_key,
        internal_token: layer.internal_token,
    };
    let cap = |key: &str, usual| layer.caps.get(key).copied().unwrap_or(usual);
    let caps = Caps {
        run_dollars: cap("run_dollars", 2.0),
        day_dollars: cap("day_dollars", 10.0),
        run_tokens: cap("run_tokens", 2e6),
        day_tokens: cap("day_tokens", 50e6),
    };
    let openclaw = OpenClawSettings::resolve(&layer.openclaw, &layer.variables).map_err(Error::msg)?;
    Ok(Config {
        chains,
        probe_after: layer.file_only.probe_after.unwrap_or(PROBE_AFTER),
        caps,
        bots,
        http,
        canvas,
        tools,
        mcp,
        openclaw,
        retention: super::Retention::resolve(&layer.keep).map_err(Error::msg)?,
        stop_within: layer.stop_within.unwrap_or(STOP_WITHIN),
        given: layer.given,
        digest,
        nats: super::NatsSettings::resolve(&layer.nats).map_err(Error::msg)?,
        teams: super::TeamSettings::resolve(&layer.teams, &layer.variables).map_err(Error::msg)?,
    })
}

fn tools(layer: &mut Layer) -> Result<(ToolSettings, Vec<McpSettings>)> {
    let mut tools = ToolSettings::default();
    layer.tools.iter().try_for_each(|(key, value)| tools.set(key, value)).map_err(Error::msg)?;
    if let Some(key) = tools.lacking() {
        bail!(tell!("config-search-lacks", setting = name_of(&["tools", key])));
    }
    if let Some((address, ip)) = tools.bark_address.as_mut().zip(layer.bind) {
        address.set_ip(ip);
    }
    if tools.computer_use {
        layer.file_only.mcp.entry("browser").make_browser();
    }
    let servers = layer.file_only.mcp.0.drain(..);
    let resolve = |(name, server): (String, McpLayer)| {
        server.resolve(name.clone(), &layer.variables).map_err(|cure| BadKey::new(&["mcp", &name], cure))
    };
    Ok((tools, servers.map(resolve).collect::<Result<_, _>>()?))
}

fn chains(layer: &mut Layer) -> Result<Chains> {
    let (file, variables, mut providers) = (&mut layer.file_only, &layer.variables, Vec::new());
    for (name, section) in [("model", &mut layer.model), ("fallback", &mut layer.fallback)] {
        if !section.is_unset() {
            providers.push(std::mem::take(section).resolve(name, providers.first(), variables).map_err(Error::msg)?);
        }
    }
    for (name, provider) in file.providers.0.drain(..) {
        let at_fault =
            |problem: String| BadKey::new(&["providers", &name], problem.trim_end_matches(['.', '。']).to_owned());
        providers.push(provider.resolve(&name, None, variables).map_err(at_fault)?);
    }
    let preset = file.preset.and_then(|preset| yaml::parse(preset).ok()).map(|preset| preset.file_only.chains);
    let mut chains = Chains::build(providers, std::mem::take(&mut file.chains), preset, variables)?;
    for model in &mut chains.models {
        if let Some((_, facts)) = file.facts.iter().find(|(id, _)| id.eq_ignore_ascii_case(&model.id)) {
            model.facts = facts.clone();
        }
    }
    Ok(chains)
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
