//! `caravan worker`. It trusts nothing in a job: it runs what its own operator has allowed, under its own folder, with
//! its own settings and keys.

mod hold;
mod model;
mod program;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::sync::Semaphore;

use self::hold::Hold;
use crate::config::{Config, TeamSettings};
use crate::models::{Failure, FaultKind, Models, Usage};
use crate::teams::runtimes::{Passes, Program, Runtime, Search};
use crate::text::{Language, plain, tell};
use crate::workers::link::{Link, encode};
use crate::workers::wire::{BEAT, HELLO, Hello, JOBS, Job, PROTOCOL, Presence, Report, Task};
use crate::{gateway, workers};

const HELLO_INTERVAL: Duration = Duration::from_secs(1);
/// A pull that the server has forgotten in a restart is made again after so long.
const LONGEST_PULL: Duration = Duration::from_secs(2);
/// Under `--dir`. It holds all that the worker itself makes.
const OWN_FOLDER: &str = ".caravan";

#[derive(clap::Args)]
pub struct Offer {
    #[arg(long = "label", value_name = "LABEL", required = true, help = tell!("cli-worker-label"))]
    labels: Vec<String>,
    #[arg(long = "allow", value_name = "COMMAND", required = true, help = tell!("cli-worker-allow"))]
    allowed: Vec<String>,
    #[arg(long, default_value = ".", help = tell!("cli-worker-dir"))]
    dir: PathBuf,
    #[arg(long, default_value = "1", help = tell!("cli-worker-jobs"))]
    jobs: NonZeroU16,
    #[arg(long, help = tell!("cli-worker-name"))]
    name: Option<String>,
    #[arg(long, help = tell!("cli-worker-skip"))]
    allow_skip_permissions: bool,
}

struct Worker {
    link: Link,
    name: String,
    labels: Vec<String>,
    /// Each with its whole path.
    programs: Vec<Program>,
    may_skip_permissions: bool,
    models: Option<Arc<Models>>,
    dir: PathBuf,
    own_folder: PathBuf,
    settings: TeamSettings,
    passes: Passes<Hold>,
    jobs: usize,
    slots: Arc<Semaphore>,
}

pub async fn run(config: &Config, offer: Offer) -> Result<()> {
    let stop = gateway::stop_signal()?;
    let worker = Arc::new(Worker::new(config, offer).await?);
    program::open_control_port(&worker).await?;
    worker.say_hello().await?;
    tracing::info!("{}", tell!("worker-ready", name = worker.name, labels = worker.labels.join(", ")));
    let greeting = async {
        loop {
            tokio::time::sleep(HELLO_INTERVAL).await;
            worker.say_hello().await?;
        }
    };
    tokio::select! {
        mismatch = greeting => mismatch,
        _ = join_all(worker.labels.iter().map(|label| worker.serve(label))) => Ok(()),
        () = stop => Ok(()),
    }
}

impl Worker {
    async fn new(config: &Config, offer: Offer) -> Result<Self> {
        let nats = config.nats.as_ref().with_context(|| tell!("workers-unset"))?;
        let label = |text: &String| workers::label(text, Language::of_system()).map_err(|why| anyhow!(plain(&why)));
        let labels = offer.labels.iter().map(label).collect::<Result<_>>()?;
        let dir = offer.dir.canonicalize().ok().filter(|dir| dir.is_dir());
        let dir = dir.with_context(|| tell!("worker-no-dir", path = offer.dir.display().to_string()))?;
        let (own_folder, search) = (dir.join(OWN_FOLDER), Search { path: None, folder: std::env::current_dir().ok() });
        let (mut programs, mut models) = (Vec::new(), None);
        for line in &offer.allowed {
            match Runtime::named(line) {
                Some(Runtime::Native) => models = Some(model::prepare(config, &own_folder).await?),
                Some(Runtime::Process(mut program)) => {
                    let found = search.find(&program.command[0]);
                    program.command[0] = found
                        .with_context(|| tell!("program-missing", name = program.command[0]))?
                        .display()
                        .to_string();
                    programs.push(program);
                }
                Some(Runtime::OpenClaw) | None => bail!(tell!("worker-unfit", name = line)),
            }
        }
        let jobs = usize::from(offer.jobs.get());
        Ok(Self {
            link: Link::open(nats, "worker").await?,
            name: offer.name.unwrap_or_else(|| format!("worker-{:06x}", fastrand::u32(..1 << 24))),
            may_skip_permissions: offer.allow_skip_permissions,
            settings: config.teams.clone(),
            passes: Passes::default(),
            slots: Arc::new(Semaphore::new(jobs)),
            labels,
            programs,
            models,
            dir,
            own_folder,
            jobs,
        })
    }

    /// It fails only if the gateway is of another version. One that is away will be back.
    async fn say_hello(&self) -> Result<()> {
        let (name, labels, busy) = (self.name.clone(), self.labels.clone(), self.jobs - self.slots.available_permits());
        let hello = encode(&Hello { protocol: PROTOCOL, worker: Presence { name, labels, busy, jobs: self.jobs } });
        let theirs = self.link.ask(HELLO, hello, LONGEST_PULL).await.unwrap_or(PROTOCOL);
        ensure!(theirs == PROTOCOL, tell!("worker-version", ours = u64::from(PROTOCOL), theirs = u64::from(theirs)));
        Ok(())
    }

    async fn serve(self: &Arc<Self>, label: &str) {
        loop {
            // The gateway makes the queue when it first hears of the label.
            if let Err(error) = self.pull(label).await {
                tracing::debug!("The queue {label} cannot be read yet: {error}");
            }
            tokio::time::sleep(BEAT).await;
        }
    }

    /// Asks for a job only while it has room, so that none waits here while another worker is idle.
    async fn pull(self: &Arc<Self>, label: &str) -> Result<()> {
        let queue: PullConsumer = self.link.jetstream.get_consumer_from_stream(label, JOBS).await?;
        loop {
            drop(self.slots.acquire().await?);
            let mut batch = queue.batch().max_messages(1).expires(LONGEST_PULL).messages().await?;
            let Some(message) = tokio::time::timeout(2 * LONGEST_PULL, batch.next()).await? else { continue };
            let message = message.map_err(|error| anyhow!(error))?;
            let Ok(slot) = Arc::clone(&self.slots).try_acquire_owned() else {
                // Another label has filled the room since.
                let _ = message.ack_with(AckKind::Nak(None)).await;
                continue;
            };
            let worker = Arc::clone(self);
            tokio::spawn(async move {
                if let Err(error) = worker.take(message).await {
                    tracing::error!("A job is left to another attempt: {error:#}");
                }
                drop(slot);
            });
        }
    }

    async fn take(self: Arc<Self>, message: Message) -> Result<()> {
        let Job { id, task } = self.link.read(message.headers.as_ref(), &message.payload).await?;
        let hold = Arc::new(Hold::new(Arc::clone(&self), id, message));
        let work = async {
            let report = match task {
                Task::Program(assignment) => program::carry_out(&hold, *assignment).await,
                Task::Model(question) => model::ask(&hold, *question).await,
            };
            report.unwrap_or_else(|error| self.failure(&error, Usage::default()))
        };
        hold.keep_during(Box::pin(work)).await
    }

    fn failure(&self, error: &anyhow::Error, usage: Usage) -> Report {
        let why = self.settings.masked(format!("{}: {error:#}", self.name));
        Report::of(Err(Failure::of_no_model(FaultKind::Program, why)), usage)
    }

    fn refusal(&self, flag: &str) -> anyhow::Error {
        let refusal = tell!("worker-refuses", flag = flag);
        tracing::warn!("{refusal}");
        anyhow!(refusal)
    }
}
