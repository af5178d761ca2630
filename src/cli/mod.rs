//! The command line.

mod questions;
mod setup;
mod setup_bot;

use std::io::IsTerminal;

use anyhow::{Result, anyhow, ensure};
use clap::{Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{Config, Home};
use crate::gateway;
use crate::text::tell;

#[derive(Parser)]
#[command(version, about = tell!("cli-about"))]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    #[command(about = tell!("cli-serve"))]
    Serve,
}

pub async fn run() -> Result<()> {
    let arguments = Arguments::parse();
    start_logging()?;
    let home = Home::claim()?;
    let config = Config::load(&home)?;
    match arguments.verb {
        Some(Verb::Serve) => {
            let path = home.env_file().display().to_string();
            ensure!(!config.models.is_empty(), tell!("serve-no-model", path = path));
            ensure!(!config.bots.is_empty(), tell!("serve-no-bot", path = path));
            gateway::run(&home, &config, false).await
        }
        None if config.models.is_empty() => gateway::run(&home, &setup::first_run(&home, &config).await?, true).await,
        None => gateway::run(&home, &config, true).await,
    }
}

/// Libraries stay silent at every level: their logs hold URLs, and a bot's URL holds its token.
fn start_logging() -> Result<()> {
    let level = match std::env::var("CARAVAN_LOG").ok().filter(|level| !level.is_empty()) {
        Some(level) => level.trim().parse().map_err(|_| {
            let cure = tell!("config-one-of", choices = "error, warn, info, debug");
            anyhow!(tell!("config-in-environment", name = "CARAVAN_LOG", cure = cure))
        })?,
        None => Level::INFO,
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = if std::io::stderr().is_terminal() { lines.without_time().boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(lines.with_filter(Targets::new().with_target("caravan", level))).init();
    Ok(())
}
