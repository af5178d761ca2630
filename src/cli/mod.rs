//! The command line.

mod questions;
mod setup;

use std::io::IsTerminal;

use anyhow::{Result, anyhow, ensure};
use caravan_bots::terminal;
use clap::{Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{AllowList, BotSettings, Config, Home, Platform};
use crate::gateway;

/// A team of AI agents in your chat.
///
/// Alone, it asks for what is missing on first run, then serves the bots with a chat in the terminal.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Serve the bots in the foreground, and never ask anything
    Serve,
}

pub async fn run() -> Result<()> {
    let arguments = Arguments::parse();
    start_logging()?;
    let home = Home::claim()?;
    let mut config = Config::load(&home)?;
    match arguments.verb {
        Some(Verb::Serve) => {
            let cure = format!("in the environment or in {}", home.env_file().display());
            ensure!(
                !config.models.is_empty(),
                "No model is set. Run `caravan` once, or set LLM_BASE_URL and LLM_MODEL {cure}."
            );
            ensure!(
                !config.bots.is_empty(),
                "No bot is set, so there is nobody to serve. Set TELEGRAM_BOT_TOKEN {cure}."
            );
        }
        None => {
            if config.models.is_empty() {
                config = setup::first_run(&home, &config).await?;
            }
            let allowed = AllowList { people: vec![terminal::USER.to_owned()], groups: Vec::new() };
            config.bots.push(BotSettings { name: "terminal".to_owned(), platform: Platform::Terminal, allowed });
        }
    }
    gateway::run(&home, &config).await
}

/// Libraries stay silent at every level: their logs hold URLs, and a bot's URL holds its token.
fn start_logging() -> Result<()> {
    let level = match std::env::var("CARAVAN_LOG").ok().filter(|level| !level.is_empty()) {
        Some(level) => level
            .trim()
            .parse()
            .map_err(|_| anyhow!("CARAVAN_LOG in the environment: write error, warn, info or debug."))?,
        None => Level::INFO,
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = if std::io::stderr().is_terminal() { lines.without_time().boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(lines.with_filter(Targets::new().with_target("caravan", level))).init();
    Ok(())
}
