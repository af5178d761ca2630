//! Anthropic's Messages API.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::complaint::Complaint;
use super::draft::{Draft, Ending};
use super::quirks::Quirk;
use super::turns::{Part, Turn};
use super::{Attempt, EPHEMERAL, Kind, encode, unable};
use crate::config::facts::Medium;
use crate::models::spend::Input;
use crate::models::{Fault, FaultKind, Format, Request, Thought, ToolCall, ToolChoice};

/// A limit is required, and for a model that we do not know this one is safe.
const USUAL_LIMIT: u64 = 8192;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop_sequences: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Choice<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Offered<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Marked<'a>>,
    messages: Vec<Written<'a>>,
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Shape<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Shape<'a> {
    schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Choice<'a> {
    None,
    Any,
    Tool { name: &'a str },
}

#[derive(Serialize)]
struct Offered<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Written<'a> {
    role: &'static str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    /// All up to here is cached.
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Kind>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text { text: &'a str },
    Image { source: Source<'a> },
    Document { source: Source<'a> },
    Thinking { thinking: &'a str, signature: &'a str },
    RedactedThinking { data: &'a str },
    ToolUse { id: String, name: &'a str, input: &'a RawValue },
    ToolResult { tool_use_id: String, content: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Source<'a> {
    Base64 { media_type: &'a str, data: &'a str },
    Url { url: &'a str },
}

pub fn render(request: &Request, attempt: &Attempt<'_>) -> Result<Vec<u8>, Fault> {
    let options = attempt.options(request);
    let cache_control = (!attempt.quirks.has(Quirk::NoCacheMarks)).then_some(EPHEMERAL);
    let system = Marked { block: Block::Text { text: &request.system }, cache_control };
    let mut messages = messages(attempt.turns(request))?;
    if let Some(last) = messages.last_mut().and_then(|message| message.content.last_mut()) {
        last.cache_control = cache_control;
    }
    let effort =
        options.effort.as_deref().map(|effort| if matches!(effort, "none" | "minimal") { "low" } else { effort });
    let format =
        if let Some(Format::Schema(shape)) = &options.format { Some(Shape { schema: &shape.schema }) } else { None };
    let tools = attempt.tools(request).iter();
    encode(&Body {
        model: &attempt.model.id,
        stream: true,
        max_tokens: options.longest_answer.or(attempt.model.facts.longest_answer).unwrap_or(USUAL_LIMIT),
        temperature: options.temperature,
        top_p: options.top_p,
        stop_sequences: &options.stop,
        thinking: effort.map(|_| Kind { r#type: "adaptive" }),
        output_config: (effort.is_some() || format.is_some()).then_some(OutputConfig { effort, format }),
        tool_choice: options.choice.as_ref().map(|choice| match choice {
            ToolChoice::NoTool => Choice::None,
            ToolChoice::AnyTool => Choice::Any,
            ToolChoice::Named(name) => Choice::Tool { name },
        }),
        tools: tools
            .map(|tool| Offered { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        system: Vec::from_iter((!request.system.trim().is_empty()).then_some(system)),
        messages,
    })
}

fn messages<'a>(turns: Vec<Turn<'a>>) -> Result<Vec<Written<'a>>, Fault> {
    let mut messages: Vec<Written<'a>> = Vec::new();
    let mut add = |role, block| {
        let marked = Marked { block, cache_control: None };
        match messages.last_mut().filter(|last| last.role == role) {
            Some(last) => last.content.push(marked),
            None => messages.push(Written { role, content: vec![marked] }),
        }
    };
    for turn in turns {
        match turn {
            Turn::User(parts) => parts.into_iter().try_for_each(|part| block(part).map(|block| add("user", block)))?,
            Turn::Assistant { text, thoughts, calls } => {
                for thought in thoughts {
                    match thought {
                        Thought::Signed { text, signature } if !signature.is_empty() => {
                            add("assistant", Block::Thinking { thinking: text, signature });
                        }
                        Thought::Redacted(data) => add("assistant", Block::RedactedThinking { data }),
                        _ => {}
                    }
                }
                if !text.trim().is_empty() {
                    add("assistant", Block::Text { text });
                }
                for call in &calls {
                    add("assistant", Block::ToolUse { id: call.id.clone(), name: call.name, input: call.arguments });
                }
                calls
                    .into_iter()
                    .for_each(|call| add("user", Block::ToolResult { tool_use_id: call.id, content: call.result }));
            }
        }
    }
    Ok(messages)
}

fn block(part: Part<'_>) -> Result<Block<'_>, Fault> {
    let media = match part {
        Part::Text(text) => return Ok(Block::Text { text }),
        Part::Media(media) => media,
    };
    let source = media
        .inline()
        .map_or(Source::Url { url: &media.url }, |(media_type, data)| Source::Base64 { media_type, data });
    match media.medium {
        Medium::Image => Ok(Block::Image { source }),
        Medium::Pdf => Ok(Block::Document { source }),
        Medium::Audio => Err(unable("audio")),
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    MessageStart {
        message: Start,
    },
    ContentBlockStart {
        content_block: Piece,
    },
    ContentBlockDelta {
        delta: Piece,
    },
    MessageDelta {
        delta: Stop,
        usage: Option<Counts>,
    },
    Error {
        error: Complaint,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Start {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
pub struct Stop {
    stop_reason: Option<String>,
}

/// The start of a block, or more of the latest one.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Piece {
    #[serde(alias = "text_delta")]
    Text {
        text: String,
    },
    Thinking {
        #[serde(default)]
        thinking: String,
        #[serde(default)]
        signature: String,
    },
    ThinkingDelta {
        thinking: String,
    },
    SignatureDelta {
        signature: String,
    },
    RedactedThinking {
        data: String,
    },
    ToolUse {
        id: String,
        name: String,
    },
    InputJsonDelta {
        partial_json: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Counts {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Counts {
    /// Anthropic counts cached tokens apart from the rest. What a later count leaves out stays as it was.
    fn input(&self, earlier: Option<Input>) -> Option<Input> {
        let Some(fresh) = self.input_tokens.filter(|&fresh| fresh > 0 || earlier.is_none()) else { return earlier };
        let Input { cached, cache_written, .. } = earlier.unwrap_or_default();
        let cached = self.cache_read_input_tokens.unwrap_or(cached);
        let cache_written = self.cache_creation_input_tokens.unwrap_or(cache_written);
        Some(Input { total: fresh.saturating_add(cached).saturating_add(cache_written), cached, cache_written })
    }
}

pub fn take(event: Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
    match event {
        Event::MessageStart { message } => draft.reading.input = message.usage.and_then(|counts| counts.input(None)),
        Event::ContentBlockStart { content_block: piece } | Event::ContentBlockDelta { delta: piece } => {
            extend(draft, piece)
        }
        Event::MessageDelta { delta, usage } => {
            if let Some(counts) = usage {
                (draft.reading.input, draft.reading.output) = (counts.input(draft.reading.input), counts.output_tokens);
            }
            draft.ending = delta.stop_reason.map(|reason| match reason.as_str() {
                "max_tokens" => Ending::CutOff,
                "refusal" => Ending::failed(FaultKind::Content, &reason),
                "model_context_window_exceeded" => Ending::failed(FaultKind::TooLong, &reason),
                _ => Ending::Whole,
            });
        }
        Event::Error { error } => return Err(draft.fault(error)),
        Event::Other => {}
    }
    Ok(())
}

fn extend(draft: &mut Draft<'_>, piece: Piece) {
    match piece {
        Piece::Text { text } => draft.write(&text),
        Piece::Thinking { thinking, signature } => {
            draft.reply.thoughts.push(Thought::Signed { text: thinking, signature })
        }
        Piece::ThinkingDelta { thinking } => draft.think(&thinking),
        Piece::SignatureDelta { signature: more } => {
            if let Some(Thought::Signed { signature, .. }) = draft.reply.thoughts.last_mut() {
                signature.push_str(&more);
            }
        }
        Piece::RedactedThinking { data } => draft.reply.thoughts.push(Thought::Redacted(data)),
        Piece::ToolUse { id, name } => draft.call(ToolCall { id, name, ..ToolCall::default() }),
        Piece::InputJsonDelta { partial_json } => {
            draft.count(&partial_json);
            draft.reply.calls.last_mut().into_iter().for_each(|call| call.arguments.push_str(&partial_json));
        }
        Piece::Other => {}
    }
}
