//! A call that a worker makes, with its own models and keys. It is capped and metered here, as any other is.

use std::fmt;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::failover::Errand;
use super::spend::{Bill, Demand, Input};
use super::{Answer, Failure, FaultKind, Listener, Needs, Reply, Request, Setback, Usage, Wish};
use crate::config::facts::Facts;
use crate::config::{Class, ModelSettings};

/// One model call, as it travels.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub request: Request,
    pub class: Class,
    pub model: Option<String>,
}

/// The way to a worker, for one call.
#[async_trait]
pub trait Remote: Send + Sync {
    fn label(&self) -> &str;

    /// An error says that no worker has reported.
    async fn ask(&self, question: Question, listener: &dyn Listener)
    -> anyhow::Result<(Result<Reply, Failure>, Usage)>;
}

impl fmt::Debug for dyn Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.label())
    }
}

impl PartialEq for dyn Remote {
    fn eq(&self, other: &Self) -> bool {
        self.label() == other.label()
    }
}

impl Errand<'_> {
    pub(super) async fn send_away(
        &mut self,
        remote: &dyn Remote,
        wish: &Wish,
        needs: &Needs,
    ) -> Result<Answer, Setback> {
        let failed = |why: String| Setback::Failure(Failure::of_no_model(FaultKind::Program, why));
        let mut request = self.job.request().map_err(|fault| failed(fault.detail))?.clone();
        // Only the worker knows its model's price, so room is kept as for a vendor that says afterwards what a call cost.
        let label = format!("{}@{}", wish.model.as_deref().unwrap_or_default(), remote.label());
        let model = ModelSettings { id: label.clone(), label, provider: 0, facts: Facts::default(), is_shared: false };
        let output = request.options.longest_answer;
        let demand = Demand { model: &model, input: needs.tokens, output, copies: 1, reports_cost: true };
        let mut meter = self.models.ledger.reserve(self.order, demand).await.map_err(Setback::Cap)?;
        request.options.longest_answer = meter.allowance.or(output);
        let question = Question { request, class: wish.class, model: wish.model.clone() };
        let (result, usage) =
            remote.ask(question, self.listener).await.map_err(|error| failed(format!("{error:#}")))?;
        meter.reading.input = Some(Input { total: usage.input, cached: usage.cached, cache_written: 0 });
        meter.reading.output = Some(usage.output);
        meter.reading.dollars = (usage.unpriced == 0).then(|| usage.cost.into());
        meter.bill = if usage.calls > 0 { Bill::Whole } else { Bill::Nothing };
        self.usage += meter.usage();
        result.map(Answer::Read).map_err(Setback::Failure)
    }
}
