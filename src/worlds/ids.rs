//! Ids as they are written. One that is misspelt reads as zero, which nothing has, so it is simply not found.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What others know a person's agent by. It cannot be guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(from = "String", into = "String")]
#[schema(value_type = String, example = "agt_3f9a01c27be4")]
pub struct AgentId(u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(from = "String", into = "String")]
#[schema(value_type = String, example = "req_42", as = ChatRequestId)]
pub struct RequestId(pub(super) u64);

impl AgentId {
    pub(super) fn random() -> Self {
        Self(fastrand::u64(1..1 << 48))
    }
}

fn number(text: &str, prefix: &str, radix: u32) -> u64 {
    let digits = text.trim().to_lowercase();
    digits.strip_prefix(prefix).and_then(|digits| u64::from_str_radix(digits, radix).ok()).unwrap_or_default()
}

impl From<String> for AgentId {
    fn from(text: String) -> Self {
        Self(number(&text, "agt_", 16))
    }
}

impl From<String> for RequestId {
    fn from(text: String) -> Self {
        Self(number(&text, "req_", 10))
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "agt_{:012x}", self.0)
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "req_{}", self.0)
    }
}

impl From<AgentId> for String {
    fn from(id: AgentId) -> Self {
        id.to_string()
    }
}

impl From<RequestId> for String {
    fn from(id: RequestId) -> Self {
        id.to_string()
    }
}

/// The words of a name in lower case, with dashes between them.
pub fn slug(name: &str) -> String {
    let name = crate::text::half_width(name).to_lowercase();
    Vec::from_iter(name.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty())).join("-")
}
