//! `GET /metrics`, for Prometheus. Each scrape reads the counts that the gateway keeps anyway.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use caravan_bots::Link;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::{Api, ApiError, auth};
use crate::models::Status;
use crate::text::tell;

type Labels = Vec<(&'static str, String)>;

/// Completions, by status.
#[derive(Default)]
pub struct Responses(Mutex<BTreeMap<u16, u64>>);

impl Responses {
    pub fn count(&self, status: StatusCode) {
        *self.0.lock().entry(status.as_u16()).or_default() += 1;
    }
}

/// Prometheus's counts, for the operator's key.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, content_type = "text/plain")))]
pub async fn show(State(api): State<Arc<Api>>, headers: HeaderMap) -> Result<Response, ApiError> {
    if !api.doorman.is_trusted(&api.services, auth::bearer(&headers)).await {
        return Err(ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", tell!("api-operator-key")));
    }
    let mut registry = Registry::with_prefix("caravan");
    let mut counter = |name, help| {
        let family = Family::<Labels, Counter<f64, AtomicU64>>::default();
        registry.register(name, help, family.clone());
        move |labels: &[(&'static str, &str)], value: f64| _ = family.get_or_create(&owned(labels)).inc_by(value)
    };
    let (requests, calls) = (counter("requests", "Completion requests"), counter("model_calls", "Attempts at a model"));
    let (tokens, dollars) = (counter("model_tokens", "Tokens used"), counter("model_dollars", "Cost of priced calls"));
    let seconds = counter("model_seconds", "Time in model calls");
    let (failed, connected) = (Family::<Labels, Gauge>::default(), Family::<Labels, Gauge>::default());
    registry.register("model_failed", "Whether a model's health is failed", failed.clone());
    registry.register("bot_connected", "Whether a bot is connected", connected.clone());

    api.responses
        .0
        .lock()
        .iter()
        .for_each(|(status, count)| requests(&[("status", &status.to_string())], *count as f64));
    for (label, standing) in &api.services.models.report().models {
        let (model, totals) = (("model", label.as_str()), standing.totals);
        for (outcome, count) in [("answer", totals.answers), ("fault", totals.faults)] {
            calls(&[model, ("outcome", outcome)], count as f64);
        }
        for (kind, count) in
            [("input", totals.usage.input), ("cached", totals.usage.cached), ("output", totals.usage.output)]
        {
            tokens(&[model, ("kind", kind)], count as f64);
        }
        dollars(&[model], totals.usage.cost.into());
        seconds(&[model], totals.time.as_secs_f64());
        failed.get_or_create(&owned(&[model])).set((standing.status == Status::Failed).into());
    }
    for bot in api.services.bots.0.iter().filter(|bot| bot.takes_guests()) {
        let is_up = bot.courier.health().condition().borrow().link == Link::Up;
        connected.get_or_create(&owned(&[("bot", bot.name())])).set(is_up.into());
    }
    let mut text = String::new();
    let _ = prometheus_client::encoding::text::encode(&mut text, &registry);
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}

fn owned(labels: &[(&'static str, &str)]) -> Labels {
    labels.iter().map(|(name, value)| (*name, (*value).to_owned())).collect()
}
