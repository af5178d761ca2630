//! The command line.

mod configure;
mod doctor;
mod import;
mod lifecycle;
mod oasis;
mod performer;
mod questions;
mod service;
mod setup;
mod setup_bot;
mod teams;

use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{CommandFactory, Parser, Subcommand};

use self::performer::Performer;
use crate::agent::workspace::decode;
use crate::config::{Claim, Config, Home};
use crate::http::control::{Control, Order};
use crate::operations::Operation;
use crate::teams::runtimes::PERMISSION_SERVER;
use crate::teams::verbs::Verb as TeamVerb;
use crate::text::tell;
use crate::worker;
use crate::{gateway, logs};

/// For a gateway that is starting, or another command that has the store.
const WAIT_FOR_HOME: Duration = Duration::from_secs(50);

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
    #[command(about = tell!("cli-setup"))]
    Setup,
    #[command(about = tell!("cli-configure"))]
    Configure(configure::Configure),
    #[command(about = tell!("cli-start"))]
    Start,
    #[command(about = tell!("cli-stop"))]
    Stop,
    #[command(about = tell!("cli-status"))]
    Status,
    #[command(about = tell!("cli-logs"))]
    Logs {
        #[arg(short = 'n', long, default_value_t = 50, help = tell!("cli-logs-lines"))]
        lines: usize,
        #[arg(short, long, help = tell!("cli-logs-follow"))]
        follow: bool,
    },
    #[command(about = tell!("cli-doctor"))]
    Doctor,
    #[command(about = tell!("cli-service"), subcommand)]
    Service(service::Verb),
    #[command(about = tell!("cli-completions"))]
    Completions { shell: clap_complete::Shell },
    #[command(about = tell!("cli-serve"))]
    Serve {
        /// For `start`.
        #[arg(long, hide = true)]
        detached: bool,
    },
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
    logs::start()?;
    let (home, json) = (Home::find()?, arguments.json);
    let output = match arguments.verb {
        Some(Verb::Setup) => configure::setup(&home).await,
        Some(Verb::Configure(wanted)) => configure::configure(&home, wanted, json).await,
        Some(Verb::Start) => lifecycle::start(&home, json).await,
        Some(Verb::Stop) => lifecycle::stop(&home).await,
        Some(Verb::Status) => lifecycle::status(&home, json).await,
        Some(Verb::Logs { lines, follow }) => return lifecycle::logs(&home, lines, follow).await,
        Some(Verb::Doctor) => doctor::run(&home, json).await,
        Some(Verb::Service(service::Verb::Install)) => service::install(&home),
        Some(Verb::Completions { shell }) => completions(shell),
        Some(Verb::Route { json, text }) => route(&home, text, json).await,
        Some(Verb::Operation(Operation::Oasis(verb))) => oasis::perform(&home, verb).await,
        Some(Verb::Operation(Operation::Cost { of_team: Some(verb), .. })) => {
            teams::perform(&home, TeamVerb::Cost(verb), json).await
        }
        Some(Verb::Operation(operation)) => operate(&home, operation).await,
        Some(Verb::Teams(verb)) => teams::perform(&home, *verb, json).await,
        Some(Verb::Restore(restore)) => match holder(&home).await? {
            Holder::Us(claim) => restore.perform(&home, claim).await,
            Holder::Gateway(_) => bail!(tell!("restore-running", path = home.name())),
        },
        Some(Verb::Import(arguments)) => import::perform(&home, arguments, json).await,
        Some(Verb::PermissionServer) => return teams::permissions::serve().await,
        Some(Verb::Worker(offer)) => return worker::run(&Config::load(&home)?, offer).await,
        Some(Verb::Serve { detached }) => {
            if detached {
                // The terminal's end is then not ours.
                #[cfg(unix)]
                rustix::process::setsid()?;
            }
            return serve(&home, false).await;
        }
        None => return serve(&home, true).await,
    };
    let output = output.map_err(|error| anyhow!(tame(&format!("{error:#}"))))?;
    // Not every verb has JSON to give, and JSON has these characters only as escapes.
    let is_json = json && output.bytes().all(|byte| byte >= b' ' || byte == b'\n');
    // A reader that has seen enough, such as `head`, is no fault.
    let _ = writeln!(std::io::stdout(), "{}", if is_json { output } else { tame(&output) });
    Ok(())
}

/// For a report that is the output, and of a failure.
fn fail_with(output: &str) -> ! {
    let _ = writeln!(std::io::stdout(), "{output}");
    std::process::exit(1)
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

/// `None` while another process has the home, and has not said how to reach it.
fn holder_now(home: &Home) -> Result<Option<Holder>> {
    Ok(home.claim()?.map(Holder::Us).or_else(|| Control::find(home).map(Holder::Gateway)))
}

async fn holder(home: &Home) -> Result<Holder> {
    let started = Instant::now();
    loop {
        if let Some(holder) = holder_now(home)? {
            return Ok(holder);
        }
        ensure!(started.elapsed() < WAIT_FOR_HOME, tell!("home-taken", path = home.name()));
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// The gateway, if one runs.
async fn serving(home: &Home) -> Result<Option<Control>> {
    Ok(match holder(home).await? {
        Holder::Gateway(gateway) if gateway.is_serving => Some(gateway),
        _ => None,
    })
}

async fn serve(home: &Home, with_terminal: bool) -> Result<()> {
    let Holder::Us(claim) = holder(home).await? else { bail!(tell!("home-taken", path = home.name())) };
    // It goes with the process, which is how `stop` knows that this has ended.
    std::mem::forget(claim);
    home.make_private();
    logs::keep(home);
    let run = async {
        let mut config = Config::load(home)?;
        if config.chains.models.is_empty() && with_terminal {
            config = setup::first_run(home, &config).await?;
        }
        gateway::run(home, config, with_terminal).await
    };
    run.await.inspect_err(|error| logs::record(&format!("{error:#}")))
}

async fn route(home: &Home, text: String, json: bool) -> Result<String> {
    if home.control_file().exists()
        && let Some(gateway) = serving(home).await?
    {
        return gateway.order(&Order::Route { text, json }).await;
    }
    gateway::route::describe(&Config::load(home)?.chains, None, &text, json)
}

fn completions(shell: clap_complete::Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "caravan", &mut script);
    Ok(String::from_utf8(script)?)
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
    performer.see_work_through(home).await?;
    performer.leave(home).await;
    output
}
