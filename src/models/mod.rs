//! The one path to a model: retries, the fallback and metering happen here and nowhere else.

mod chat_completions;
mod fault;
pub mod meter;
mod transcript;

use std::time::Duration;

use tokio::sync::{Semaphore, watch};

pub use chat_completions::Provider;
pub use fault::{Failure, Fault, FaultKind, ModelFault};
use meter::Meter;
pub use meter::Usage;
pub use transcript::{Message, Reply, Request, Tool, ToolCall};

use crate::config::ModelSettings;
use crate::store::{OwnerId, Store};

const MOST_CALLS_AT_ONCE: usize = 512;
const FIRST_RETRY_WAIT: Duration = Duration::from_millis(200);
/// A provider that asks for a longer wait is passed over.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(20);
const LONGEST_WAIT_WITH_FALLBACK: Duration = Duration::from_secs(2);

/// The text of an answer so far. A new attempt starts it afresh.
pub type LiveText = watch::Sender<String>;

pub struct Completion {
    pub reply: Reply,
    pub usage: Usage,
}

pub struct Models {
    chain: Vec<Provider>,
    store: Store,
    slots: Semaphore,
}

impl Models {
    pub fn new(settings: &[ModelSettings], store: Store) -> reqwest::Result<Self> {
        let chain = settings.iter().map(Provider::new).collect::<Result<_, _>>()?;
        Ok(Self { chain, store, slots: Semaphore::new(MOST_CALLS_AT_ONCE) })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.chain.iter().map(Provider::model)
    }

    pub async fn complete(&self, payer: OwnerId, request: &Request, live: &LiveText) -> Result<Completion, Failure> {
        let _slot = self.slots.acquire().await;
        let mut faults = Vec::new();
        for (place, provider) in self.chain.iter().enumerate() {
            let patience = if place + 1 < self.chain.len() { LONGEST_WAIT_WITH_FALLBACK } else { LONGEST_RETRY_WAIT };
            match self.ask(provider, payer, request, live, patience).await {
                Ok(completion) => return Ok(completion),
                Err(fault) => {
                    tracing::warn!("The model {} at {} failed: {}", provider.model(), provider.host(), fault.detail);
                    let is_final = fault.kind == FaultKind::Content;
                    faults.push(provider.blame(fault));
                    if is_final {
                        break;
                    }
                }
            }
        }
        Err(Failure(faults))
    }

    async fn ask(
        &self,
        provider: &Provider,
        payer: OwnerId,
        request: &Request,
        live: &LiveText,
        patience: Duration,
    ) -> Result<Completion, Fault> {
        let mut remembered = request.history.len();
        let mut retries = 0;
        loop {
            live.send_modify(String::clear);
            let mut meter = Meter::new(&self.store, payer);
            let fault = match provider.stream(request, remembered, live, &mut meter.reading).await {
                Ok(reply) => return Ok(Completion { reply, usage: meter.reading.usage() }),
                Err(fault) => fault,
            };
            drop(meter);
            if fault.kind == FaultKind::TooLong && remembered > 0 {
                remembered /= 2;
                continue;
            }
            let backoff = (FIRST_RETRY_WAIT * 3u32.pow(retries)).mul_f64(1.0 + fastrand::f64() / 2.0);
            let wait = fault.retry_after.unwrap_or(backoff);
            if retries >= fault.kind.retries() || wait > patience {
                return Err(fault);
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }
}
