//! A conversation in no vendor's dialect. It is rendered afresh for each attempt.

use std::sync::Arc;

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::config::facts::Medium;

pub const BYTES_PER_TOKEN: u64 = 4;
/// About what vendors charge for a picture, once they have scaled it down.
const TOKENS_PER_IMAGE: u64 = 1600;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub system: String,
    /// Earlier exchanges. The oldest are left out, whole, for a model that cannot take them all.
    pub history: Vec<Vec<Message>>,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// A model that takes no tools may answer without them.
    pub tools_are_optional: bool,
    pub options: Options,
}

/// What is left unset is not sent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub temperature: Option<f64>,
    /// Gives way to any other, and is left out for a model that has once refused it.
    pub usual_temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub stop: Vec<String>,
    pub longest_answer: Option<u64>,
    pub effort: Option<String>,
    pub choice: Option<ToolChoice>,
    pub format: Option<Format>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ToolChoice {
    NoTool,
    AnyTool,
    Named(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Format {
    Json,
    Schema(Schema),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Schema {
    pub name: String,
    pub schema: Box<RawValue>,
    #[serde(default)]
    pub strict: bool,
}

/// Text and media that follow each other are one turn of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    User(String),
    Media(Arc<Media>),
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
            Self::Media(_) => "",
        }
    }

    pub fn bytes(&self) -> usize {
        let calls = if let Self::Assistant(reply) = self { reply.calls.as_slice() } else { &[] };
        self.text().len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>()
    }

    fn tokens(&self) -> u64 {
        match self {
            Self::Media(media) if media.medium == Medium::Image => TOKENS_PER_IMAGE,
            // Sound and pages take far fewer tokens than bytes.
            Self::Media(media) => TOKENS_PER_IMAGE.max(media.url.len() as u64 / 100),
            text => tokens_in(text.bytes()),
        }
    }
}

pub fn tokens_in(bytes: usize) -> u64 {
    (bytes as u64).div_ceil(BYTES_PER_TOKEN)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Media {
    pub medium: Medium,
    /// A `data:` URL in base64, or an address that the vendor fetches.
    pub url: String,
}

impl Media {
    pub fn new(medium: Medium, mime: &str, bytes: &[u8]) -> Arc<Self> {
        Arc::new(Self { medium, url: format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes)) })
    }

    /// The MIME type and the base64, unless it is only an address.
    pub fn inline(&self) -> Option<(&str, &str)> {
        self.url.strip_prefix("data:")?.split_once(";base64,")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The label of the model that wrote it. No other is shown its thoughts, signatures or call ids.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// Kept only beside tool calls, where vendors demand them back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Thought>,
    /// The model ran into its output limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_off: bool,
}

/// A model's reasoning, in the form in which its vendor wants it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thought {
    Plain(String),
    Signed {
        text: String,
        signature: String,
    },
    Redacted(String),
    Encrypted(String),
    /// One of OpenRouter's `reasoning_details`, whose fields differ by vendor.
    Detail(serde_json::Map<String, serde_json::Value>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl ToolCall {
    /// Ids can come again in later rounds, so `messages` must start at the call's own.
    pub fn result_in<'a>(&self, messages: &'a [Message]) -> Option<&'a str> {
        let is_own = |message: &&Message| matches!(message, Message::ToolResult { call, .. } if *call == self.id);
        messages.iter().find(is_own).map(Message::text)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// A JSON Schema.
    #[serde(default = "no_parameters")]
    pub parameters: Box<RawValue>,
}

fn no_parameters() -> Box<RawValue> {
    raw(&serde_json::json!({"type": "object", "properties": {}}))
}

pub fn raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}

/// What a request asks of a model.
#[derive(Default)]
pub struct Needs {
    /// An estimate of the input.
    pub tokens: u64,
    pub media: Vec<Medium>,
}

impl Request {
    /// With only the last `remembered` exchanges of the history.
    pub fn transcript(&self, remembered: usize) -> impl Iterator<Item = &Message> + Clone {
        self.history.iter().skip(self.history.len().saturating_sub(remembered)).flatten().chain(&self.messages)
    }

    pub fn needs(&self, remembered: usize) -> Needs {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.parameters.get().len());
        let mut needs = Needs { tokens: tokens_in(self.system.len() + tools.sum::<usize>()), media: Vec::new() };
        for message in self.transcript(remembered) {
            needs.tokens += message.tokens();
            if let Message::Media(media) = message
                && !needs.media.contains(&media.medium)
            {
                needs.media.push(media.medium);
            }
        }
        needs
    }
}
