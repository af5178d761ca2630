//! The one path to a model: routing, failover, caps and metering happen here and nowhere else.

mod choices;
mod failover;
mod fault;
mod health;
mod helpers;
mod lineup;
pub mod outages;
mod outsider;
mod remote;
mod report;
pub mod routing;
pub mod spend;
mod target;
mod transcript;
mod wire;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use caravan_bots::markdown::escape;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, broadcast, watch};

use self::failover::Errand;
pub use self::fault::{Failure, Fault, FaultKind, ModelFault, retired};
pub use self::health::Status;
pub use self::lineup::Wish;
use self::outages::Incident;
pub use self::outsider::Outsider;
pub use self::remote::{Question, Remote};
pub use self::report::Report;
pub use self::spend::Usage;
use self::spend::{Cap, Ledger, Tab};
use self::target::{Source, Target};
pub use self::transcript::{
    BYTES_PER_TOKEN, Format, Media, Message, Needs, Options, Reply, Request, Schema, Thought, Tool, ToolCall,
    ToolChoice, raw,
};
pub use self::wire::chat::ClientRequest;
pub use self::wire::{Answer, Listing, NO_RESULT, Provider, arguments_text};
use crate::config::{Chains, Config, ToolSettings};
use crate::store::{OwnerId, Store};
use crate::text::Language;

const MOST_CALLS_AT_ONCE: usize = 512;

/// Is given an answer as it is written.
pub trait Listener: Send + Sync {
    fn hear(&self, text: &str);

    /// A chunk of a relayed stream, as the vendor wrote it.
    fn forward(&self, _chunk: &str) {}

    /// Forgets an attempt that failed. False if its output has gone where it cannot be taken back.
    fn take_back(&self) -> bool;

    /// The model has stopped to use tools. What it wrote before them was no part of its answer.
    fn tools(&self, _news: ToolNews<'_>) {}
}

#[derive(Clone, Copy)]
pub enum ToolNews<'a> {
    Asked(&'a [ToolCall]),
    Ended { name: &'a str, result: &'a str },
    AllEnded,
}

/// Stands before the names of the tools that are at work, in place of an answer.
pub const AT_WORK: &str = "🔧 ";

/// The text of an answer so far.
pub type LiveText = watch::Sender<String>;

impl Listener for LiveText {
    fn hear(&self, more: &str) {
        self.send_modify(|text| text.push_str(more));
    }

    fn take_back(&self) -> bool {
        self.send_modify(String::clear);
        true
    }

    fn tools(&self, news: ToolNews<'_>) {
        match news {
            ToolNews::Asked(calls) => {
                let names = calls.iter().map(|call| call.name.as_str()).collect::<Vec<_>>().join(", ");
                self.send_replace(format!("{AT_WORK}{}", escape(&names)));
            }
            ToolNews::Ended { .. } => {}
            ToolNews::AllEnded => self.send_modify(String::clear),
        }
    }
}

/// Who asks, and on whose account.
pub struct Order {
    pub payer: OwnerId,
    /// The name under which its use is counted.
    pub agent: String,
    pub tab: Arc<Tab>,
    /// The payer will be shown a failure in their chat.
    pub is_watched: bool,
}

impl Order {
    /// For a call that is no part of a run.
    pub fn alone(payer: OwnerId, agent: &str) -> Self {
        Self { payer, agent: agent.to_owned(), tab: Arc::default(), is_watched: false }
    }
}

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Ask(&'a Request),
    /// It goes as it came to a model that speaks its dialect, and is translated for any other.
    Relay(&'a ClientRequest),
}

impl<'a> Job<'a> {
    fn request(self) -> Result<&'a Request, Fault> {
        match self {
            Self::Ask(request) => Ok(request),
            Self::Relay(client) => client.request().map_err(|problem| Fault::new(FaultKind::Unable, problem)),
        }
    }

    fn needs(self, remembered: usize) -> Needs {
        match self {
            Self::Ask(request) => request.needs(remembered),
            Self::Relay(client) => client.needs(),
        }
    }

    /// How many exchanges it has that may be left out.
    fn remembered(self) -> usize {
        if let Self::Ask(request) = self { request.history.len() } else { 0 }
    }

    fn longest_answer(self) -> Option<u64> {
        match self {
            Self::Ask(request) => request.options.longest_answer,
            Self::Relay(client) => client.longest_answer,
        }
    }

    fn copies(self) -> u64 {
        if let Self::Relay(client) = self { client.copies } else { 1 }
    }
}

pub enum Setback {
    Failure(Failure),
    Cap(Cap),
}

impl Setback {
    /// As Markdown.
    pub fn explain(&self, language: Language) -> String {
        match self {
            Self::Failure(failure) => failure.explain(language),
            Self::Cap(cap) => cap.explain(language),
        }
    }
}

pub struct Models {
    pub chains: Chains,
    pub ledger: Arc<Ledger>,
    /// In the order of `chains.providers`.
    sources: Vec<Arc<Source>>,
    /// In the order of `chains.models`.
    targets: Vec<Target>,
    /// Says which addresses an outsider may have.
    reach: ToolSettings,
    store: Store,
    slots: Arc<Semaphore>,
    probe_after: Duration,
    forced: Mutex<Option<String>>,
    incidents: broadcast::Sender<Incident>,
    changes: watch::Sender<()>,
    /// Newer settings have taken their place, so they are probed no more.
    is_retired: AtomicBool,
}

impl Models {
    pub async fn new(config: &Config, store: Store) -> Result<Arc<Self>> {
        Self::build(config, store, None).await
    }

    /// With the same books and listeners. Health is learnt again, so that a mended key is tried at once.
    pub async fn renewed(&self, config: &Config) -> Result<Arc<Self>> {
        Self::build(config, self.store.clone(), Some(self)).await
    }

    pub fn retire(&self) {
        self.is_retired.store(true, Ordering::Relaxed);
        self.changes.send_replace(());
    }

    async fn build(config: &Config, store: Store, earlier: Option<&Self>) -> Result<Arc<Self>> {
        let (ledger, slots, incidents, changes) = match earlier {
            Some(Self { ledger, slots, incidents, changes, .. }) => {
                (Arc::clone(ledger), Arc::clone(slots), incidents.clone(), changes.clone())
            }
            None => (
                Arc::new(Ledger::new(store.clone(), config.caps)),
                Arc::new(Semaphore::new(MOST_CALLS_AT_ONCE)),
                broadcast::Sender::new(64),
                watch::Sender::default(),
            ),
        };
        let providers = config.chains.providers.iter().map(Provider::new);
        let sources = providers.map(|provider| Ok(Arc::new(Source::new(provider?)))).collect::<Result<Vec<_>>>()?;
        let targets =
            config.chains.models.iter().map(|model| Target::new(model.clone(), Arc::clone(&sources[model.provider])));
        let models = Self {
            chains: config.chains.clone(),
            ledger,
            targets: targets.collect(),
            sources,
            reach: config.tools.clone(),
            slots,
            probe_after: config.probe_after,
            forced: Mutex::new(store.read(outages::forced).await?),
            incidents,
            changes,
            is_retired: AtomicBool::default(),
            store,
        };
        models.store.read(|reader| models.recall_choices(reader)).await?;
        Ok(Arc::new(models))
    }

    /// Also returns what all its attempts used.
    pub async fn complete(
        self: &Arc<Self>,
        order: &Order,
        job: Job<'_>,
        wish: &Wish,
        listener: &dyn Listener,
    ) -> (Result<Answer, Setback>, Usage) {
        let mut errand = Errand { models: self, order, job, listener, usage: Usage::default() };
        (errand.run(wish).await, errand.usage)
    }

    /// The labels of the models that a wish would try now, while all is well.
    pub fn labels(&self, wish: &Wish) -> Vec<&str> {
        let models = wish.models(&self.chains, self.forced.lock().as_deref());
        models.into_iter().map(|id| self.chains.models[id].label.as_str()).collect()
    }

    pub fn incidents(&self) -> broadcast::Receiver<Incident> {
        self.incidents.subscribe()
    }

    /// Marked whenever [`Models::report`] has news.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
