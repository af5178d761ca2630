//! A call that a worker makes, with its own models and keys. It is capped and metered here, as any other is.

use super::failover::Errand;
use super::spend::{Bill, Demand, Input};
use super::{Answer, Failure, FaultKind, Needs, Setback, Wish};
use crate::config::ModelSettings;
use crate::config::facts::Facts;
use crate::workers::Posting;
use crate::workers::wire::{Question, Report, Task};

impl Errand<'_> {
    pub(super) async fn send_away(&mut self, posting: &Posting, wish: &Wish, needs: &Needs) -> Result<Answer, Setback> {
        let failed = |why: String| Setback::Failure(Failure::of_no_model(FaultKind::Program, why));
        let mut request = self.job.request().map_err(|fault| failed(fault.detail))?.clone();
        // Only the worker knows its model's price, so room is kept as for a vendor that says afterwards what a call cost.
        let label = format!("{}@{}", wish.model.as_deref().unwrap_or_default(), posting.label);
        let model = ModelSettings { id: label.clone(), label, provider: 0, facts: Facts::default(), is_shared: false };
        let output = request.options.longest_answer;
        let demand = Demand { model: &model, input: needs.tokens, output, copies: 1, reports_cost: true };
        let mut meter = self.models.ledger.reserve(self.order, demand).await.map_err(Setback::Cap)?;
        request.options.longest_answer = meter.allowance.or(output);
        let task = Task::Model(Box::new(Question { request, class: wish.class, model: wish.model.clone() }));
        let Report { result, usage, .. } =
            posting.carry_out(task, false, self.listener, None).await.map_err(|error| failed(format!("{error:#}")))?;
        meter.reading.input = Some(Input { total: usage.input, cached: usage.cached, cache_written: 0 });
        meter.reading.output = Some(usage.output);
        meter.reading.dollars = (usage.unpriced == 0).then(|| usage.cost.into());
        meter.bill = if usage.calls > 0 { Bill::Whole } else { Bill::Nothing };
        self.usage += meter.usage();
        result.map(Answer::Read).map_err(Setback::Failure)
    }
}
