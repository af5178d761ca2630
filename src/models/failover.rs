//! Takes a request down its lineup until a model answers.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::health::Status;
use super::spend::{Bill, Cap, Demand};
use super::target::Target;
use super::wire::{Attempt, Quirks};
use super::{Answer, Failure, Fault, FaultKind, Job, Listener, Models, Needs, Order, Setback, Usage, Wish};
use crate::config::vendors::Habit;

const FIRST_RETRY_WAIT: Duration = Duration::from_millis(200);
/// A provider that asks for a longer wait is passed over.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(20);
const LONGEST_WAIT_WITH_FALLBACK: Duration = Duration::from_secs(2);

pub(super) enum Stop {
    Fault(Fault),
    Cap(Cap),
}

/// One request on its way.
pub(super) struct Errand<'a> {
    pub models: &'a Arc<Models>,
    pub order: &'a Order,
    pub job: Job<'a>,
    pub listener: &'a dyn Listener,
    /// Of every attempt, failed ones too.
    pub usage: Usage,
}

impl Errand<'_> {
    pub async fn run(&mut self, wish: &Wish) -> Result<Answer, Setback> {
        let (models, needs) = (self.models, self.job.needs(usize::MAX));
        if let Some(outsider) = &wish.outsider {
            return Box::pin(self.consult(outsider, &needs)).await;
        }
        if let Some(remote) = wish.remote.as_deref() {
            return Box::pin(self.send_away(remote, wish, &needs)).await;
        }
        let lineup = models.lineup(wish, &needs);
        let (mut queue, resting): (Vec<_>, Vec<_>) = lineup.iter().partition(|&&id| models.targets[id].is_ready());
        let ready = queue.len();
        queue.extend(resting);
        let (mut faults, mut tried) = (Vec::new(), Vec::new());
        for (place, &id) in queue.iter().enumerate() {
            let target = &models.targets[id];
            let fault = match self.insist(id, place + 1 < ready, &needs).await {
                Ok(answer) => {
                    models.note_switch(lineup.iter().take_while(|&&earlier| earlier != id).copied(), id);
                    return Ok(answer);
                }
                Err(Stop::Cap(cap)) => return Err(Setback::Cap(cap)),
                Err(Stop::Fault(fault)) => target.source.provider.blame(&target.model.id, &fault),
            };
            tracing::warn!("The model {} at {} failed: {}", fault.model, fault.host, fault.detail);
            let is_final = fault.kind.is_final() || !self.listener.take_back();
            faults.push(fault);
            tried.push(id);
            if is_final {
                return Err(Setback::Failure(Failure(faults)));
            }
        }
        let failure = if faults.is_empty() { models.none_can_take(wish, &needs) } else { Failure(faults) };
        models.note_exhaustion(&tried, &failure, self.order);
        Err(Setback::Failure(failure))
    }

    /// Asks one model, as often as its faults make worth while, and learns its health from how that ends.
    async fn insist(&mut self, id: usize, has_fallback: bool, needs: &Needs) -> Result<Answer, Stop> {
        let target = &self.models.targets[id];
        let (mut remembered, mut input) = (self.job.remembered(), needs.tokens);
        let (mut retries, mut other_keys) = (0, 1..target.source.provider.settings.keys.len());
        let is_ailing = matches!(target.state.lock().health.status, Status::Degraded | Status::Failed);
        loop {
            let (key, _) = target.best_key();
            let is_too_long = remembered > 0 && target.model.facts.window.is_some_and(|window| input > window);
            let fault = match is_too_long {
                true => Fault::new(FaultKind::TooLong, ""),
                false => match self.attempt(id, key, remembered, input, has_fallback).await {
                    Err(Stop::Fault(fault)) => fault,
                    result => return result,
                },
            };
            let has_other_key = target.rest(key, &fault) && target.best_key().1 && other_keys.next().is_some();
            let backoff = (FIRST_RETRY_WAIT * 3u32.pow(retries)).mul_f64(1.0 + fastrand::f64() / 2.0);
            // With somewhere else to go, a rate limit is waited out only if the vendor says that it is short.
            let usual_wait = (!has_fallback || fault.kind != FaultKind::Throttled).then_some(backoff);
            let patience = if has_fallback { LONGEST_WAIT_WITH_FALLBACK } else { LONGEST_RETRY_WAIT };
            let may_retry =
                fault.may_retry && retries < fault.kind.retries(has_fallback) && !(is_ailing && has_fallback);
            match fault.retry_after.or(usual_wait).filter(|wait| may_retry && *wait <= patience) {
                _ if !self.listener.take_back() => {}
                _ if has_other_key => continue,
                _ if fault.kind == FaultKind::TooLong && remembered > 0 => {
                    remembered /= 2;
                    input = self.job.needs(remembered).tokens;
                    continue;
                }
                Some(wait) => {
                    retries += 1;
                    tokio::time::sleep(wait).await;
                    continue;
                }
                None => {}
            }
            self.models.note_fault(id, &fault);
            return Err(Stop::Fault(fault));
        }
    }

    pub async fn attempt(
        &mut self,
        id: usize,
        key: usize,
        remembered: usize,
        input: u64,
        has_fallback: bool,
    ) -> Result<Answer, Stop> {
        let (answer, lessons) = self.attempt_at(&self.models.targets[id], key, remembered, input, has_fallback).await?;
        self.models.note_success(id, key, lessons);
        Ok(answer)
    }

    pub async fn attempt_at(
        &mut self,
        target: &Target,
        key: usize,
        remembered: usize,
        input: u64,
        has_fallback: bool,
    ) -> Result<(Answer, Quirks), Stop> {
        let (job, Target { model, source, .. }) = (self.job, target);
        let provider = &source.provider.settings;
        let demand = Demand {
            model,
            input,
            output: job.longest_answer(),
            copies: job.copies(),
            reports_cost: provider.has_habit(Habit::Resells),
        };
        // In this order, so that one payer's calls that wait for room hold up nobody else's.
        let mut meter = self.models.ledger.reserve(self.order, demand).await.map_err(Stop::Cap)?;
        let _slot = self.models.slots.acquire().await;
        let (quirks, started) = (target.state.lock().quirks, Instant::now());
        let mut attempt =
            Attempt { job, model, provider, key, remembered, allowance: meter.allowance, has_fallback, quirks };
        meter.bill = Bill::Open(started);
        let result = source.provider.ask(&mut attempt, self.listener, &mut meter.reading).await;
        // A vendor that went silent may have been at work all the same.
        let has_worked = meter.reading.bytes_written > 0 || meter.reading.input.is_some();
        meter.bill = match &result {
            Ok(_) => Bill::Whole,
            Err(fault) if has_worked || fault.kind == FaultKind::Silent => meter.bill,
            Err(_) => Bill::Nothing,
        };
        let usage = meter.usage();
        self.usage += usage;
        {
            let totals = &mut target.state.lock().totals;
            *(if result.is_ok() { &mut totals.answers } else { &mut totals.faults }) += 1;
            totals.usage += usage;
            totals.time += started.elapsed();
        }
        result.map(|answer| (answer, attempt.lessons())).map_err(Stop::Fault)
    }
}

impl Models {
    fn none_can_take(&self, wish: &Wish, needs: &Needs) -> Failure {
        let fault = Fault::new(
            FaultKind::Unable,
            format!("it takes no {:?}", needs.media).to_lowercase().replace(['[', ']'], ""),
        );
        let wished = wish.models(&self.chains, None).into_iter().map(|id| &self.targets[id]);
        Failure(wished.map(|target| target.source.provider.blame(&target.model.id, &fault)).collect())
    }
}
