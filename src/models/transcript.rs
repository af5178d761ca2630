//! A conversation in no vendor's dialect. It is rendered afresh for each attempt.

use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Request {
    pub system: String,
    /// Earlier exchanges. The oldest are left out, whole, for a model that cannot take them all.
    pub history: Vec<Vec<Message>>,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    User(String),
    Assistant(Reply),
    ToolResult { call: String, text: String },
}

impl Message {
    pub fn assistant(text: &str) -> Self {
        Self::Assistant(Reply { text: text.to_owned(), ..Reply::default() })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::User(text) | Self::Assistant(Reply { text, .. }) | Self::ToolResult { text, .. } => text,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The model that wrote it. No other is shown its reasoning or its signatures.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// Kept only beside tool calls, where some vendors demand it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    /// The model ran into its output limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_off: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    /// Opaque, and the vendor's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<serde_json::Value>,
}

#[derive(Serialize)]
pub struct Tool {
    pub name: &'static str,
    pub description: String,
    /// A JSON Schema.
    pub parameters: serde_json::Value,
}
