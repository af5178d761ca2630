//! What a server has shown, by refusing a request, that it needs done differently.

use crate::models::{Fault, FaultKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    NeedsResponses,
    NoStreamOptions,
    NeedsReasoningField,
    NeedsSignatures,
    NoEncryptedReasoning,
    NoThoughtSummaries,
    NoCacheMarks,
    OtherLimitName,
    NoTools,
    NoUsualTemperature,
    // From here on, the cause may be one request's own.
    NoThoughts,
    NoSampling,
    NoForcedChoice,
    NoEffort,
    /// A client's messages are written out again, as ours would be.
    Rewritten,
}

/// What a refusal names, in lower case. Each is tried once, in this order.
const SIGNS: [(Quirk, &[&str]); 15] = [
    (Quirk::NeedsResponses, &["v1/responses"]),
    (Quirk::NoStreamOptions, &["stream_options"]),
    (Quirk::NeedsReasoningField, &["reasoning_content"]),
    (Quirk::NeedsSignatures, &["thought_signature"]),
    (Quirk::NoEncryptedReasoning, &["encrypted content is not supported"]),
    (Quirk::NoThoughtSummaries, &["include_thoughts", "thinking is not supported", "thinking_config"]),
    (Quirk::NoCacheMarks, &["cache_control", "prompt_cache_key"]),
    (Quirk::OtherLimitName, &["max_completion_tokens"]),
    (Quirk::NoTools, &["support tool", "--jinja", "--enable-auto-tool-choice", "function calling is not"]),
    (Quirk::NoUsualTemperature, &["temperature"]),
    (Quirk::NoThoughts, &["signature", "thinking", "encrypted", "reasoning_details", "reasoning_content"]),
    (Quirk::NoSampling, &["temperature", "top_p"]),
    (Quirk::NoForcedChoice, &["tool_choice"]),
    (Quirk::NoEffort, &["effort", "adaptive"]),
    (Quirk::Rewritten, &["developer", "tool_call_id", "tool call id", "].id"]),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Quirks(u16);

impl Quirks {
    pub fn has(self, quirk: Quirk) -> bool {
        self.0 & 1 << quirk as u16 != 0
    }

    pub fn with(self, quirk: Quirk) -> Self {
        Self(self.0 | 1 << quirk as u16)
    }

    /// Those that hold for every request to this model, but for the `doubtful`.
    pub fn lasting(self, doubtful: impl Iterator<Item = Quirk>) -> Self {
        Self(self.0 & ((1 << Quirk::NoThoughts as u16) - 1) & !doubtful.fold(Self::default(), Self::with).0)
    }

    pub fn learn(&mut self, more: Self) {
        self.0 |= more.0;
    }
}

/// The quirks that a refusal may point to.
pub fn named_by(fault: &Fault) -> impl Iterator<Item = Quirk> + use<> {
    let is_refusal = matches!(fault.kind, FaultKind::Rejected | FaultKind::Unable);
    let words = if is_refusal { fault.detail.to_lowercase() } else { String::new() };
    SIGNS.into_iter().filter(move |(_, signs)| signs.iter().any(|sign| words.contains(sign))).map(|(quirk, _)| quirk)
}
