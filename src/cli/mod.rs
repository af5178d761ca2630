//! The command line.

mod import;
mod oasis;
mod performer;
mod questions;
mod setup;
mod setup_bot;
mod teams;

use std::io::{IsTerminal, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Parser, Subcommand};
use serde::Serialize;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::performer::Performer;
use crate::agent::workspace::decode;
use crate::config::{Claim, Class, Config, Home};
use crate::gateway;
use crate::http::control::Control;
use crate::models::{Wish, routing};
use crate::operations::Operation;
use crate::operations::teams::verbs::Verb as TeamVerb;
use crate::teams::runtimes::PERMISSION_SERVER;
use crate::text::tell;
use crate::workers::worker;

/// For a gateway that is starting, or another command that has the store.
const WAIT_FOR_HOME: Duration = Duration::from_secs(5);

#[derive(Parser)]
#[command(version, about = tell!("cli-about"))]
struct Arguments {
    #[arg(long, global = true, help = tell!("cli-json"))]
    json: bool,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    #[command(about = tell!("cli-serve"))]
    Serve,
    #[command(about = tell!("cli-route"))]
    Route {
        #[arg(long, help = tell!("cli-json"))]
        json: bool,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    #[command(about = tell!("cli-import"))]
    Import(import::Arguments),
    #[command(about = tell!("cli-worker"))]
    Worker(worker::Offer),
    #[command(flatten)]
    Operation(Operation),
    #[command(about = tell!("cli-restore"))]
    Restore(crate::operations::upkeep::Restore),
    #[command(flatten)]
    Teams(Box<TeamVerb>),
    #[command(name = PERMISSION_SERVER, hide = true)]
    PermissionServer,
}

/// Who has the home folder.
enum Holder {
    Us(Claim),
    Gateway(Control),
}

pub async fn run() -> Result<()> {
    let arguments = Arguments::parse();
    start_logging()?;
    let (home, json) = (Home::find()?, arguments.json);
    let output = match arguments.verb {
        Some(Verb::Route { json, text }) => route(&Config::load(&home)?, &text, json),
        Some(Verb::Operation(Operation::Oasis(verb))) => oasis::perform(&home, verb).await,
        Some(Verb::Operation(Operation::Cost { of_team: Some(verb), .. })) => {
            teams::perform(&home, TeamVerb::Cost(verb), json).await
        }
        Some(Verb::Operation(Operation::Status { .. })) => status(&home, json).await,
        Some(Verb::Operation(operation)) => operate(&home, operation).await,
        Some(Verb::Teams(verb)) => teams::perform(&home, *verb, json).await,
        Some(Verb::Restore(restore)) => match holder(&home).await? {
            Holder::Us(claim) => restore.perform(&home, claim).await,
            Holder::Gateway(_) => bail!(tell!("restore-running", path = home.name())),
        },
        Some(Verb::Import(arguments)) => import::perform(&home, arguments, json).await,
        Some(Verb::PermissionServer) => return teams::permissions::serve().await,
        Some(Verb::Worker(offer)) => return worker::run(&Config::load(&home)?, offer).await,
        Some(Verb::Serve) => return serve(&home, false).await,
        None => return serve(&home, true).await,
    };
    let output = output.map_err(|error| anyhow!(tame(&format!("{error:#}"))))?;
    // A reader that has seen enough, such as `head`, is no fault.
    let _ = writeln!(std::io::stdout(), "{}", if json { output } else { tame(&output) });
    Ok(())
}

/// What a model wrote must not command the terminal.
fn tame(text: &str) -> String {
    text.replace(|each: char| each.is_control() && !"\n\t".contains(each), "")
}

/// Reads only so much that a text over `largest` bytes, even in UTF-16, is still found to be too large.
fn read_bounded(path: &Path, largest: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(2 * largest as u64 + 4).read_to_end(&mut bytes));
    read.with_context(|| tell!("workflow-unreadable", path = path.display().to_string())).map(|_| decode(&bytes))
}

async fn holder(home: &Home) -> Result<Holder> {
    let started = Instant::now();
    loop {
        if let Some(holder) = home.claim()?.map(Holder::Us).or_else(|| Control::find(home).map(Holder::Gateway)) {
            return Ok(holder);
        }
        ensure!(started.elapsed() < WAIT_FOR_HOME, tell!("home-taken", path = home.name()));
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

async fn serve(home: &Home, with_terminal: bool) -> Result<()> {
    let Holder::Us(_claim) = holder(home).await? else { bail!(tell!("home-taken", path = home.name())) };
    let mut config = Config::load(home)?;
    if config.chains.models.is_empty() {
        ensure!(with_terminal, tell!("serve-no-model", path = home.env_file().display().to_string()));
        config = setup::first_run(home, &config).await?;
    }
    gateway::run(home, &config, with_terminal).await
}

fn route(config: &Config, text: &str, as_json: bool) -> Result<String> {
    #[derive(Serialize)]
    struct Routed<'a> {
        class: Class,
        models: Vec<&'a str>,
    }
    let class = routing::classify(text).class;
    let ids = Wish { class, ..Wish::default() }.models(&config.chains, None);
    let models: Vec<&str> = ids.into_iter().map(|id| config.chains.models[id].label.as_str()).collect();
    Ok(if as_json {
        serde_json::to_string(&Routed { class, models })?
    } else {
        format!("{}: {}", class.name(), models.join(" → "))
    })
}

async fn status(home: &Home, json: bool) -> Result<String> {
    let Holder::Gateway(gateway) = holder(home).await? else { bail!(tell!("status-gateway-down")) };
    gateway.perform(&Operation::Status { json }).await
}

async fn operate(home: &Home, mut operation: Operation) -> Result<String> {
    match &mut operation {
        Operation::AddUser { password: unset @ None, .. } => {
            *unset = Some(questions::ask_secret(&tell!("user-password-ask"))?)
        }
        Operation::Connect(_) => eprintln!("{}\n", tell!("connect-openclaw")),
        _ => {}
    }
    let performer = Performer::find(home).await?;
    let output = performer.perform(operation).await;
    performer.leave(home).await;
    output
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
