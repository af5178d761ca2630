//! A client's request to us. Its fields are kept as they came, and read further only for another dialect.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::config::facts::Medium;
use crate::models::transcript::tokens_in;
use crate::models::{Format, Media, Message, Needs, Options, Reply, Request, Schema, Tool, ToolCall, ToolChoice};

pub struct ClientRequest {
    pub(super) fields: BTreeMap<String, Box<RawValue>>,
    pub is_streamed: bool,
    pub wants_usage: bool,
    pub longest_answer: Option<u64>,
    /// How many answers it asks for.
    pub copies: u64,
    read: OnceLock<Result<Request, String>>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
struct Written {
    role: Role,
    content: Option<OneOr<Part>>,
    tool_calls: Option<Vec<Call>>,
    tool_call_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    #[serde(alias = "developer")]
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string, or a list whose items are text, image_url, input_audio or file")]
enum OneOr<T> {
    Text(String),
    List(Vec<T>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    Text { text: String },
    Refusal { refusal: String },
    ImageUrl { image_url: Link },
    InputAudio { input_audio: Sound },
    File { file: File },
}

#[derive(Deserialize)]
struct Link {
    url: String,
}

#[derive(Deserialize)]
struct Sound {
    data: String,
    format: String,
}

#[derive(Deserialize)]
struct File {
    file_data: String,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Invocation,
}

#[derive(Deserialize)]
struct Invocation {
    name: String,
    #[serde(default)]
    arguments: String,
}

#[derive(Deserialize)]
struct Offered {
    function: Tool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Choice {
    Mode(String),
    Named { function: Invocation },
}

#[derive(Deserialize)]
struct Shape {
    r#type: String,
    json_schema: Option<Schema>,
}

impl ClientRequest {
    /// An error names the field, and what is wrong with it.
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let fields = serde_json::from_slice(body).map_err(|error| error.to_string())?;
        let mut request = Self {
            fields,
            is_streamed: false,
            wants_usage: false,
            longest_answer: None,
            copies: 1,
            read: OnceLock::new(),
        };
        let items = request.fields.get("messages").and_then(|messages| messages.get().strip_prefix('['));
        if items.is_none_or(|items| items.trim_start().starts_with(']')) {
            return Err("messages: expected a list of one or more messages".to_owned());
        }
        request.is_streamed = request.field("stream")?.unwrap_or(false);
        request.wants_usage =
            request.field("stream_options")?.and_then(|asked: StreamOptions| asked.include_usage) == Some(true);
        request.longest_answer = request.field("max_completion_tokens")?.or(request.field("max_tokens")?);
        request.copies = request.field("n")?.unwrap_or(1).max(1);
        Ok(request)
    }

    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, String> {
        let json = self.fields.get(name).map_or("null", |value| value.get());
        serde_json::from_str(json).map_err(|error| format!("{name}: {error}"))
    }

    /// For a field that is meant for us, and must reach no vendor.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        let value = self.field(name);
        self.fields.remove(name);
        value
    }

    pub fn needs(&self) -> Needs {
        let json = |name| self.fields.get(name).map_or("", |value| value.get());
        // Inside a string the quotes would be escaped, so these match only keys.
        let is_keyed = |key: &str| memmem::find(json("messages").as_bytes(), key.as_bytes()).is_some();
        match ["\"image_url\"", "\"input_audio\"", "\"file_data\""].into_iter().any(is_keyed).then(|| self.request()) {
            Some(Ok(request)) => request.needs(0),
            _ => Needs { tokens: tokens_in(json("messages").len() + json("tools").len()), media: Vec::new() },
        }
    }

    /// As a transcript. All its messages are in `messages`, and none in `history`.
    pub fn request(&self) -> Result<&Request, &str> {
        self.read.get_or_init(|| self.read()).as_ref().map_err(String::as_str)
    }

    fn read(&self) -> Result<Request, String> {
        let tools = self.field::<Vec<Offered>>("tools")?.into_iter().flatten().map(|tool| tool.function).collect();
        let (mut request, mut system) = (Request { tools, options: self.options()?, ..Request::default() }, Vec::new());
        for written in self.field::<Vec<Written>>("messages")?.into_iter().flatten() {
            let mut parts = match written.content {
                Some(OneOr::List(parts)) => parts.into_iter().map(Part::into_message).collect(),
                Some(OneOr::Text(text)) => vec![Message::User(text)],
                None => Vec::new(),
            };
            let mut text = || {
                let texts: Vec<Message> = parts.extract_if(.., |part| matches!(part, Message::User(_))).collect();
                texts.iter().map(Message::text).collect::<Vec<_>>().join("\n")
            };
            match written.role {
                Role::User => {}
                Role::System => system.push(text()),
                Role::Tool => request
                    .messages
                    .push(Message::ToolResult { call: written.tool_call_id.unwrap_or_default(), text: text() }),
                Role::Assistant => {
                    let call = |Call { id, function: Invocation { name, arguments } }| ToolCall {
                        id,
                        name,
                        arguments,
                        signature: None,
                    };
                    let calls = written.tool_calls.into_iter().flatten().map(call).collect();
                    request.messages.push(Message::Assistant(Reply { text: text(), calls, ..Reply::default() }));
                }
            }
            request.messages.append(&mut parts);
        }
        Ok(Request { system: system.join("\n\n"), ..request })
    }

    fn options(&self) -> Result<Options, String> {
        Ok(Options {
            usual_temperature: None,
            temperature: self.field("temperature")?,
            top_p: self.field("top_p")?,
            stop: match self.field("stop")? {
                Some(OneOr::Text(only)) => vec![only],
                Some(OneOr::List(all)) => all,
                None => Vec::new(),
            },
            longest_answer: self.longest_answer,
            effort: self.field("reasoning_effort")?,
            choice: match self.field("tool_choice")? {
                Some(Choice::Named { function }) => Some(ToolChoice::Named(function.name)),
                Some(Choice::Mode(mode)) if mode == "none" => Some(ToolChoice::NoTool),
                Some(Choice::Mode(mode)) if mode == "required" => Some(ToolChoice::AnyTool),
                _ => None,
            },
            format: match self.field("response_format")? {
                Some(Shape { json_schema: Some(schema), .. }) => Some(Format::Schema(schema)),
                Some(Shape { r#type, .. }) if r#type == "json_object" => Some(Format::Json),
                _ => None,
            },
        })
    }
}

impl Part {
    fn into_message(self) -> Message {
        let (medium, url) = match self {
            Self::Text { text } | Self::Refusal { refusal: text } => return Message::User(text),
            Self::ImageUrl { image_url } => (Medium::Image, image_url.url),
            Self::InputAudio { input_audio: Sound { data, .. } } if data.starts_with("data:") => (Medium::Audio, data),
            Self::InputAudio { input_audio: Sound { data, format } } => {
                (Medium::Audio, format!("data:audio/{format};base64,{data}"))
            }
            Self::File { file: File { file_data } } if file_data.starts_with("data:") => (Medium::Pdf, file_data),
            Self::File { file: File { file_data } } => {
                (Medium::Pdf, format!("data:application/pdf;base64,{file_data}"))
            }
        };
        Message::Media(Arc::new(Media { medium, url }))
    }
}
