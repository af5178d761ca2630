//! Renders a transcript as a Chat Completions body.

use std::borrow::Cow;

use serde::Serialize;

use crate::config::facts::Medium;
use crate::config::vendors::Habit;
use crate::models::wire::quirks::Quirk;
use crate::models::wire::turns::{self, Part, Turn};
use crate::models::wire::{Attempt, EPHEMERAL, FOREIGN_SIGNATURE, Kind, encode};
use crate::models::{Fault, Format, Request, Schema, Thought, Tool, ToolChoice};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<Shape<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Choice<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<&'a Tool>>,
    messages: Vec<Written<'a>>,
}

#[derive(Serialize)]
pub struct StreamOptions {
    pub include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<T> {
    function: T,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Choice<'a> {
    Mode(&'static str),
    Named(Function<Name<'a>>),
}

#[derive(Serialize)]
struct Name<'a> {
    name: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Shape<'a> {
    JsonObject,
    JsonSchema { json_schema: &'a Schema },
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Written<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        reasoning_details: Vec<&'a serde_json::Map<String, serde_json::Value>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: String,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Piece<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Piece<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: Link<'a> },
    InputAudio { input_audio: Sound<'a> },
    File { file: File<'a> },
}

#[derive(Serialize)]
pub struct Link<'a> {
    url: &'a str,
}

#[derive(Serialize)]
pub struct Sound<'a> {
    data: &'a str,
    format: &'a str,
}

#[derive(Serialize)]
pub struct File<'a> {
    filename: &'static str,
    file_data: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Call<'a> {
    id: String,
    function: Invocation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<super::response::Extra>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub fn render(request: &Request, attempt: &Attempt<'_>) -> Result<Vec<u8>, Fault> {
    let (options, quirks) = (attempt.options(request), attempt.quirks);
    let is_resold_claude = attempt.provider.has_habit(Habit::Resells) && attempt.model.id.starts_with("anthropic/");
    encode(&Body {
        model: &attempt.model.id,
        stream: attempt.provider.streams,
        stream_options: (attempt.provider.streams && !quirks.has(Quirk::NoStreamOptions))
            .then_some(StreamOptions { include_usage: true }),
        cache_control: (is_resold_claude && !quirks.has(Quirk::NoCacheMarks)).then_some(EPHEMERAL),
        max_tokens: options.longest_answer.filter(|_| !takes_new_limit_name(attempt)),
        max_completion_tokens: options.longest_answer.filter(|_| takes_new_limit_name(attempt)),
        temperature: options.temperature,
        top_p: options.top_p,
        stop: &options.stop,
        reasoning_effort: options.effort.as_deref(),
        response_format: options.format.as_ref().map(|format| match format {
            Format::Json => Shape::JsonObject,
            Format::Schema(json_schema) => Shape::JsonSchema { json_schema },
        }),
        tool_choice: options.choice.as_ref().map(|choice| match choice {
            ToolChoice::NoTool => Choice::Mode("none"),
            ToolChoice::AnyTool => Choice::Mode("required"),
            ToolChoice::Named(name) => Choice::Named(Function { function: Name { name } }),
        }),
        tools: attempt.tools(request).iter().map(|function| Function { function }).collect(),
        messages: messages(request, attempt),
    })
}

/// OpenAI refuses `max_tokens`, and most others ignore `max_completion_tokens`.
pub fn takes_new_limit_name(attempt: &Attempt<'_>) -> bool {
    let is_openai = attempt
        .provider
        .vendor
        .is_some_and(|vendor| vendor.id() == "openai" && vendor.is_at(&attempt.provider.base_url));
    is_openai != attempt.quirks.has(Quirk::OtherLimitName)
}

pub fn messages<'a>(request: &'a Request, attempt: &Attempt<'a>) -> Vec<Written<'a>> {
    let mut messages =
        Vec::from_iter((!request.system.is_empty()).then_some(Written::System { content: &request.system }));
    for turn in attempt.turns(request) {
        match turn {
            Turn::User(parts) => messages.push(Written::User { content: content(&parts) }),
            Turn::Assistant { text, thoughts, calls } => {
                messages.push(assistant(text, thoughts, &calls, attempt));
                messages.extend(
                    calls.into_iter().map(|call| Written::Tool { tool_call_id: call.id, content: call.result }),
                );
            }
        }
    }
    messages
}

/// One string where that will do, since not every server takes parts.
fn content<'a>(parts: &[Part<'a>]) -> Content<'a> {
    let texts = parts.iter().map(|part| if let Part::Text(text) = part { Some(*text) } else { None });
    let piece = |part: &Part<'a>| match *part {
        Part::Text(text) => Piece::Text { text },
        Part::Media(media) => match (media.medium, media.inline()) {
            (Medium::Audio, Some((mime, data))) => {
                let format = if mime == "audio/mpeg" { "mp3" } else { mime.trim_start_matches("audio/") };
                Piece::InputAudio { input_audio: Sound { data, format } }
            }
            (Medium::Image, _) => Piece::ImageUrl { image_url: Link { url: &media.url } },
            _ => Piece::File { file: File { filename: "document.pdf", file_data: &media.url } },
        },
    };
    match texts.collect::<Option<Vec<&str>>>().as_deref() {
        Some(&[only]) => Content::Text(only.into()),
        Some(texts) => Content::Text(texts.join("\n\n").into()),
        None => Content::Parts(parts.iter().map(piece).collect()),
    }
}

fn assistant<'a>(
    content: &'a str,
    thoughts: &'a [Thought],
    calls: &[turns::Call<'a>],
    attempt: &Attempt<'_>,
) -> Written<'a> {
    let call = |(place, call): (usize, &turns::Call<'a>)| {
        let foreign = (place == 0 && attempt.quirks.has(Quirk::NeedsSignatures)).then_some(FOREIGN_SIGNATURE);
        Call {
            id: call.id.clone(),
            function: Invocation { name: call.name, arguments: call.arguments.get() },
            extra_content: call.signature.or(foreign).map(super::response::Extra::signed),
        }
    };
    let reasoning =
        thoughts.iter().find_map(|thought| if let Thought::Plain(text) = thought { Some(&**text) } else { None });
    let details =
        thoughts.iter().filter_map(|thought| if let Thought::Detail(detail) = thought { Some(detail) } else { None });
    Written::Assistant {
        content,
        reasoning_content: reasoning.or(attempt.needs_reasoning_field().then_some("")),
        reasoning_details: details.collect(),
        tool_calls: calls.iter().enumerate().map(call).collect(),
    }
}
