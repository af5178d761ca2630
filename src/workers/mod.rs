//! Steps that are taken on other machines. NATS JetStream holds the queues, the leases and the results, and the
//! gateway's log stays the truth: to the engine, a placed step is one more future.

mod hub;
pub mod link;
mod posting;
pub mod wire;

use std::sync::Arc;

pub use self::hub::{Workers, start};
pub use self::posting::{Lost, Posting};
use crate::denial::{Denial, Granted};
use crate::people::Party;
use crate::services::Services;
use crate::teams::runtimes::Runtime;
use crate::text::{Language, say, shorten};

const LONGEST_LABEL: usize = 32;

/// A label is part of a subject and names a consumer. The error is Markdown.
pub fn label(text: &str, language: Language) -> Result<String, String> {
    let label = text.trim().to_ascii_lowercase();
    let is_fit = label.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each));
    match is_fit && (1..=LONGEST_LABEL).contains(&label.len()) {
        true => Ok(label),
        false => Err(say!(language, "worker-label", label = shorten(text, 2 * LONGEST_LABEL), limit = LONGEST_LABEL)),
    }
}

/// Another machine's programs and keys are as much the operator's as this one's.
pub fn check_grant(services: &Services, actor: &Party, language: Language) -> Granted<()> {
    Runtime::check_grant(services, actor, language)?;
    services.workers.settings.as_ref().map(drop).ok_or_else(|| Denial::Invalid(say!(language, "workers-unset")))
}

impl Workers {
    /// The call that `step` is about to make, for a worker with this label.
    pub fn posting(self: &Arc<Self>, label: &str, id: wire::JobId) -> Arc<Posting> {
        Arc::new(Posting { workers: Arc::clone(self), label: label.to_owned(), id })
    }
}
