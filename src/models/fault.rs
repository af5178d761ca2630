//! Why a model call failed, whether to try again, and what to tell the user.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::{Language, say};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// No connection, an error of the server's, or a stream that broke off.
    Down,
    Silent,
    Busy,
    Billing,
    Key,
    NoSuchModel,
    TooLong,
    Content,
    Rejected,
    /// A finished answer with nothing in it.
    Empty,
}

impl FaultKind {
    pub(super) fn retries(self) -> u32 {
        match self {
            Self::Down | Self::Busy => 2,
            Self::Silent | Self::Empty => 1,
            Self::Billing | Self::Key | Self::NoSuchModel | Self::TooLong | Self::Content | Self::Rejected => 0,
        }
    }

    /// Vendors use statuses loosely, so the body's words come first.
    pub(super) fn of(status: u16, body: &str) -> Self {
        const TOO_LONG: &[&str] = &[
            "context_length_exceeded",
            "maximum context length",
            "prompt is too long",
            "exceeds the maximum number of tokens",
            "exceeds the available context size",
            "range of input length",
        ];
        const BILLING: &[&str] = &["credit_balance", "credit balance", "spend_limit", "arrearage", "billing details"];
        const CONTENT: &[&str] = &["content_filter", "datainspectionfailed", "data_inspection_failed", "moderation"];
        let body = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match status {
            _ if says(TOO_LONG) => Self::TooLong,
            _ if says(BILLING) => Self::Billing,
            _ if says(CONTENT) => Self::Content,
            _ if says(&["api key not valid", "invalid_api_key"]) => Self::Key,
            _ if says(&["model_not_found", "model not exist"]) => Self::NoSuchModel,
            401 | 403 => Self::Key,
            402 => Self::Billing,
            404 => Self::NoSuchModel,
            413 => Self::TooLong,
            429 | 503 | 529 => Self::Busy,
            408 | 409 | 500.. => Self::Down,
            _ => Self::Rejected,
        }
    }
}

#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFault {
    pub model: String,
    pub host: String,
    pub kind: FaultKind,
    pub detail: String,
}

impl ModelFault {
    /// The cause and the cure, as Markdown.
    pub fn explain(&self, language: Language, is_fallback: bool) -> String {
        let Self { model, host, kind, detail } = self;
        let prefix = if is_fallback { "LLM_FALLBACK" } else { "LLM" };
        let advice = match kind {
            FaultKind::Down => say!(language, "model-down", model = model, host = host),
            FaultKind::Silent => say!(language, "model-silent", model = model, host = host, prefix = prefix),
            FaultKind::Busy => say!(language, "model-busy", model = model),
            FaultKind::Billing => say!(language, "model-billing", host = host),
            FaultKind::Key => say!(language, "model-key", host = host, prefix = prefix),
            FaultKind::NoSuchModel => say!(language, "model-unknown", model = model, host = host, prefix = prefix),
            FaultKind::TooLong => say!(language, "model-too-long", model = model),
            FaultKind::Content => say!(language, "model-content", model = model),
            FaultKind::Rejected => say!(language, "model-rejected", model = model),
            FaultKind::Empty => say!(language, "model-empty", model = model),
        };
        format!("{advice} {}", say!(language, "model-detail", detail = detail))
    }
}

/// How each model of the chain failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure(pub Vec<ModelFault>);

impl Failure {
    pub fn explain(&self, language: Language) -> String {
        let explained = self.0.iter().enumerate().map(|(place, fault)| fault.explain(language, place > 0));
        explained.collect::<Vec<_>>().join("\n\n")
    }

    /// Whether the message itself was the trouble, and would spoil any later request that held it.
    pub fn blames_the_message(&self) -> bool {
        self.0.iter().any(|fault| matches!(fault.kind, FaultKind::TooLong | FaultKind::Content | FaultKind::Rejected))
    }
}
