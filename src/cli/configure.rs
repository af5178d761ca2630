//! `setup` and `configure`, which never ask anything.

use anyhow::{Context, Result};
use clap::Args;

use super::Holder;
use crate::config::{Config, Edit, Home};
use crate::gateway;
use crate::http::control::Order;
use crate::text::tell;

#[derive(Args)]
#[command(arg_required_else_help = true, group = clap::ArgGroup::new("way").required(true))]
pub struct Configure {
    #[arg(long, group = "way", help = tell!("cli-configure-init"))]
    init: bool,
    #[arg(long, group = "way", help = tell!("cli-configure-show"))]
    show: bool,
    #[arg(long, group = "way", help = tell!("cli-configure-show-raw"))]
    show_raw: bool,
    #[arg(long, group = "way", num_args = 1.., value_name = "KEY=VALUE", help = tell!("cli-configure-batch"))]
    batch: Vec<String>,
    #[arg(group = "way", help = tell!("cli-configure-key"))]
    key: Option<String>,
    #[arg(allow_hyphen_values = true, help = tell!("cli-configure-value"))]
    value: Option<String>,
}

pub async fn configure(home: &Home, wanted: Configure, as_json: bool) -> Result<String> {
    let split = |pair: &String| pair.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned()));
    let assignments = match wanted {
        Configure { init: true, .. } => return super::holder(home).await.and_then(|_held| init(home)),
        Configure { show: true, .. } => return show(home, true, as_json),
        Configure { show_raw: true, .. } => return show(home, false, as_json),
        Configure { key: Some(key), value: Some(value), .. } => vec![(key, value)],
        Configure { key, batch, .. } => {
            key.iter().chain(&batch).map(split).collect::<Option<_>>().with_context(|| tell!("configure-pairs"))?
        }
    };
    match super::holder(home).await? {
        Holder::Gateway(gateway) if gateway.is_serving => gateway.order(&Order::Configure(assignments)).await,
        _held => Ok(Edit::save(home, &assignments)?.report().join("\n")),
    }
}

fn init(home: &Home) -> Result<String> {
    let path = home.env_file().display().to_string();
    Ok(if Edit::init(home)? { tell!("configure-made", path = path) } else { tell!("configure-kept", path = path) })
}

fn show(home: &Home, masks: bool, as_json: bool) -> Result<String> {
    let given = Config::load(home)?.given;
    let values = if masks { given.masked() } else { given.raw() };
    Ok(match as_json {
        true => serde_json::to_string_pretty(&values)?,
        false if values.is_empty() => tell!("configure-empty"),
        false => Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}"))).join("\n"),
    })
}

/// Makes the home, `.env` and the gateway's own keys, as far as they are missing, and says what comes next.
pub async fn setup(home: &Home) -> Result<String> {
    let holder = super::holder(home).await?;
    let made = init(home)?;
    home.make_private();
    let mut config = Config::load(home)?;
    let secrets = gateway::Secrets::default().fill(&mut config.http)?;
    // A gateway has its own, if only in its environment.
    if !secrets.is_empty() && matches!(holder, Holder::Us(_)) {
        home.save_variables(&secrets)?;
    }
    let next = match gateway::check_models(home, &config) {
        Ok(()) => tell!("setup-next-start"),
        Err(_) if config.chains.models.is_empty() => tell!("setup-next-model"),
        Err(lack) => lack.to_string(),
    };
    Ok(format!("{made}\n{next}"))
}
