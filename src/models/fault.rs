//! Why a model call failed, what to do next, and what to tell the user.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::{facts, provider_setting};
use crate::text::{Language, say};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// No connection, an error of the server's, or a stream that broke off.
    Down,
    Silent,
    Overloaded,
    /// This key has met a rate limit for this model.
    Throttled,
    Billing,
    Key,
    NoSuchModel,
    Region,
    TooLong,
    /// The request is sound, and this model cannot take some part of it.
    Unable,
    /// A finished answer with nothing in it.
    Empty,
    Content,
    /// The request itself is at fault.
    Rejected,
    /// Whoever asked would wait no longer.
    Late,
    /// A team member's program has failed.
    Program,
    /// It was killed.
    Died,
    /// Nothing is known of how far it got.
    Lost,
}

impl FaultKind {
    /// How often the same model is worth asking again.
    pub(super) fn retries(self, has_fallback: bool) -> u32 {
        match self {
            Self::Down | Self::Throttled if has_fallback => 1,
            Self::Down | Self::Throttled | Self::Overloaded if !has_fallback => 2,
            Self::Silent if !has_fallback => 1,
            Self::Empty => 1,
            _ => 0,
        }
    }

    /// Whether it says something of the model's health, and not just of one request.
    pub fn is_outage(self) -> bool {
        !matches!(self, Self::TooLong | Self::Unable | Self::Empty | Self::Content | Self::Rejected)
    }

    /// Whether no other model should be asked.
    pub(super) fn is_final(self) -> bool {
        matches!(self, Self::Content | Self::Rejected)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
    /// How long the vendor asks us to stay away.
    pub retry_after: Option<Duration>,
    pub may_retry: bool,
    /// A 403: the key may be good for other models.
    pub is_forbidden: bool,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None, may_retry: true, is_forbidden: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFault {
    pub model: String,
    /// Its name in the settings.
    pub provider: String,
    pub host: String,
    pub kind: FaultKind,
    pub detail: String,
}

impl ModelFault {
    /// The cause and the cure, as Markdown.
    pub fn explain(&self, language: Language) -> String {
        let Self { model, provider, host, kind, detail } = self;
        let setting = |key| provider_setting(provider, key);
        let advice = match kind {
            FaultKind::Down => say!(language, "model-down", model = model, host = host),
            FaultKind::Silent => {
                say!(language, "model-silent", model = model, host = host, setting = setting("timeout_seconds"))
            }
            FaultKind::Overloaded => say!(language, "model-overloaded", model = model),
            FaultKind::Throttled => say!(language, "model-throttled", model = model),
            FaultKind::Billing => say!(language, "model-billing", model = model, host = host),
            FaultKind::Key => say!(language, "model-key", host = host, setting = setting("api_key")),
            FaultKind::NoSuchModel => retired(model, language).unwrap_or_else(|| {
                let (name, url) = (setting("name"), setting("base_url"));
                say!(language, "model-unknown", model = model, host = host, name = name, url = url)
            }),
            FaultKind::Region => say!(language, "model-region", host = host, setting = setting("proxy")),
            FaultKind::TooLong => say!(language, "model-too-long", model = model),
            FaultKind::Unable => say!(language, "model-unable", model = model),
            FaultKind::Empty => say!(language, "model-empty", model = model),
            FaultKind::Content => say!(language, "model-content", model = model),
            FaultKind::Late => return say!(language, "model-late", seconds = detail),
            FaultKind::Program | FaultKind::Died | FaultKind::Lost => {
                return say!(language, "runtime-failed", cause = detail);
            }
            FaultKind::Rejected => say!(language, "model-rejected", model = model),
        };
        format!("{advice} {}", say!(language, "model-detail", detail = detail))
    }
}

/// For an id that its vendor has retired, or is about to: what to use instead.
pub fn retired(model: &str, language: Language) -> Option<String> {
    let facts::Retirement { on, successor } = facts::retirement(model)?;
    Some(say!(language, "model-retired", model = model, date = on.to_string(), successor = successor))
}

/// How each model of the chain failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure(pub Vec<ModelFault>);

impl Failure {
    pub fn late(patience: Duration) -> Self {
        Self::of_no_model(FaultKind::Late, patience.as_secs_f64().to_string())
    }

    pub fn of_no_model(kind: FaultKind, detail: String) -> Self {
        let (model, provider, host) = Default::default();
        Self(vec![ModelFault { model, provider, host, kind, detail }])
    }

    pub fn explain(&self, language: Language) -> String {
        self.0.iter().map(|fault| fault.explain(language)).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether the message itself was the trouble, and would spoil any later request that held it.
    pub fn blames_the_message(&self) -> bool {
        self.0.iter().any(|fault| !fault.kind.is_outage() && fault.kind != FaultKind::Empty)
    }
}
