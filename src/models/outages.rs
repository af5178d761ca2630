//! Follows outages: probes a model that is out, keeps a log, and raises each turn of events once.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::failover::{Errand, Stop};
use super::wire::Quirks;
use super::{Failure, Fault, FaultKind, Job, LiveText, Message, ModelFault, Models, Options, Order, Request, Usage};
use crate::config::ModelId;
use crate::store::{self, Directory, OwnerId, Reader};
use crate::text::{Language, say};

const LOG: Directory<Vec<Logged>> = Directory::new("failover log");
const FORCED: Directory<String> = Directory::new("failover choice");
const ONLY: &str = "";
const MOST_LOGGED: usize = 200;
const LONGEST_PROBE_WAIT: Duration = Duration::from_mins(10);
const PROBE_TOKENS: u64 = 16;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Incident {
    Switched { from: ModelFault, to: String },
    Returned { model: String },
    Exhausted { failure: Failure, seen_by: Option<OwnerId> },
    Forced { to: String },
    Restored,
}

#[derive(Serialize, Deserialize)]
pub struct Logged {
    pub at: Timestamp,
    pub incident: Incident,
}

impl Incident {
    pub fn describe(&self, language: Language) -> String {
        match self {
            Self::Switched { from, to } => {
                format!(
                    "{} {}",
                    say!(language, "failover-switched", from = from.model, to = to),
                    from.explain(language)
                )
            }
            Self::Returned { model } => say!(language, "failover-returned", model = model),
            Self::Exhausted { failure, .. } => {
                format!("{}\n\n{}", say!(language, "failover-exhausted"), failure.explain(language))
            }
            Self::Forced { to } => say!(language, "failover-forced", to = to),
            Self::Restored => say!(language, "failover-restored"),
        }
    }
}

/// Oldest first.
pub fn log(reader: &impl Reader) -> store::Result<Vec<Logged>> {
    Ok(LOG.get(reader, ONLY)?.unwrap_or_default())
}

pub(super) fn forced(reader: &impl Reader) -> store::Result<Option<String>> {
    FORCED.get(reader, ONLY)
}

/// The least that shows a model to work.
pub(super) fn probe_request() -> Request {
    let messages = vec![Message::User(include_str!("../../prompts/setup/probe.md").trim().to_owned())];
    Request {
        messages,
        options: Options { longest_answer: Some(PROBE_TOKENS), ..Options::default() },
        ..Request::default()
    }
}

impl Models {
    /// Puts an agent or a model ahead of every chain, until [`Models::restore`].
    pub async fn force(&self, name: String) -> store::Result<()> {
        let stored = name.clone();
        self.store.write(move |tx| FORCED.put(tx, ONLY, &stored)).await?;
        *self.forced.lock() = Some(name.clone());
        self.raise(Incident::Forced { to: name });
        Ok(())
    }

    /// Also forgets every fault, so that a key that has been mended is tried at once.
    pub async fn restore(&self) -> store::Result<()> {
        self.store.write(|tx| FORCED.remove(tx, ONLY)).await?;
        *self.forced.lock() = None;
        self.targets.iter().for_each(|target| target.reset());
        self.raise(Incident::Restored);
        Ok(())
    }

    pub async fn probe_all(self: &Arc<Self>) {
        join_all((0..self.targets.len()).map(|id| self.probe(id))).await;
    }

    /// Says whether the model answered.
    async fn probe(self: &Arc<Self>, id: ModelId) -> bool {
        let order = Order::alone(OwnerId::GATEWAY, "probe");
        let (request, target) = (probe_request(), &self.targets[id]);
        let (job, (key, _)) = (Job::Ask(&request), target.best_key());
        let mut errand =
            Errand { models: self, order: &order, job, listener: &LiveText::default(), usage: Usage::default() };
        let Err(Stop::Fault(mut fault)) = errand.attempt(id, key, 0, job.needs(0).tokens, true).await else {
            return true;
        };
        // There is nothing in a probe to object to.
        fault.kind = if fault.kind.is_outage() { fault.kind } else { FaultKind::Down };
        target.rest(key, &fault);
        self.note_fault(id, &fault);
        false
    }

    async fn keep_probing(self: Arc<Self>, id: ModelId) {
        let (target, mut wait) = (&self.targets[id], self.probe_after);
        let is_still_out = || {
            let mut state = target.state.lock();
            state.is_probed = state.is_out();
            state.is_probed
        };
        loop {
            tokio::time::sleep(wait.max(target.throttled_for().min(LONGEST_PROBE_WAIT))).await;
            if self.is_retired.load(Ordering::Relaxed) || !is_still_out() {
                return;
            }
            wait = match self.probe(id).await {
                false => (wait.max(self.probe_after) * 2).min(LONGEST_PROBE_WAIT.max(self.probe_after)),
                true => self.probe_after / 5,
            };
        }
    }

    pub(super) fn note_success(&self, id: ModelId, key: usize, quirks: Quirks) {
        let target = &self.targets[id];
        let before = target.state.lock().health.status;
        target.succeed(key, quirks);
        let mut state = target.state.lock();
        if state.health.status != before {
            self.changes.send_replace(());
        }
        if !state.is_out() && std::mem::take(&mut state.is_announced) {
            self.raise(Incident::Returned { model: target.model.label.clone() });
        }
    }

    pub(super) fn note_fault(self: &Arc<Self>, id: ModelId, fault: &Fault) {
        if !fault.kind.is_outage() {
            return;
        }
        let target = &self.targets[id];
        target.fail(target.source.provider.blame(&target.model.id, fault));
        self.changes.send_replace(());
        let mut state = target.state.lock();
        if state.is_out() && !std::mem::replace(&mut state.is_probed, true) {
            tokio::spawn(Arc::clone(self).keep_probing(id));
        }
    }

    /// `to` has answered in the place of `passed`.
    pub(super) fn note_switch(&self, passed: impl Iterator<Item = ModelId>, to: ModelId) {
        for id in passed.filter(|&id| self.targets[id].is_away()) {
            let mut state = self.targets[id].state.lock();
            if !std::mem::replace(&mut state.is_announced, true)
                && let Some(from) = state.fault.clone()
            {
                self.raise(Incident::Switched { from, to: self.targets[to].model.label.clone() });
            }
        }
    }

    pub(super) fn note_exhaustion(&self, tried: &[ModelId], failure: &Failure, order: &Order) {
        let announce = |id: &&ModelId| !std::mem::replace(&mut self.targets[**id].state.lock().is_announced, true);
        if failure.0.iter().all(|fault| fault.kind.is_outage()) && tried.iter().filter(announce).count() > 0 {
            self.raise(Incident::Exhausted {
                failure: failure.clone(),
                seen_by: order.is_watched.then_some(order.payer),
            });
        }
    }

    fn raise(&self, incident: Incident) {
        let (at, logged) = (Timestamp::now(), incident.clone());
        self.store.write_with_next(move |tx| {
            let mut log = log(tx)?;
            log.push(Logged { at, incident: logged.clone() });
            LOG.put(tx, ONLY, &log.split_off(log.len().saturating_sub(MOST_LOGGED)))
        });
        self.changes.send_replace(());
        let _ = self.incidents.send(incident);
    }
}
