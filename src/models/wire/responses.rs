//! OpenAI's Responses API, which its current models need for tools. Nothing is stored at OpenAI.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::chat::response::CacheCounts;
use super::complaint::{Code, Complaint, Description};
use super::draft::{Draft, Ending};
use super::quirks::Quirk;
use super::turns::{Part, Turn};
use super::{Attempt, encode, unable};
use crate::config::facts::Medium;
use crate::models::{Fault, FaultKind, Format, Request, Schema, Thought, ToolCall, ToolChoice};
use crate::text::digest;

const LOWEST_LIMIT: u64 = 16;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Effort<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<TextOptions<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Choice<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Offered<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Effort<'a> {
    effort: &'a str,
}

#[derive(Serialize)]
struct TextOptions<'a> {
    format: Shape<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Shape<'a> {
    JsonObject,
    JsonSchema(&'a Schema),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Choice<'a> {
    Mode(&'static str),
    Named { r#type: &'static str, name: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Offered<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message { role: &'static str, content: Vec<Piece<'a>> },
    Reasoning { summary: [(); 0], encrypted_content: &'a str },
    FunctionCall { call_id: String, name: &'a str, arguments: &'a str },
    FunctionCallOutput { call_id: String, output: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Piece<'a> {
    InputText { text: &'a str },
    InputImage { image_url: &'a str },
    InputFile { filename: &'static str, file_data: &'a str },
    OutputText { text: &'a str },
}

pub fn render(request: &Request, attempt: &Attempt<'_>) -> Result<Vec<u8>, Fault> {
    let (options, quirks) = (attempt.options(request), attempt.quirks);
    let tools = attempt.tools(request).iter().map(|tool| Offered {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.parameters,
        strict: false,
    });
    let cache_key = format!("{:x}", digest(&request.system));
    encode(&Body {
        model: &attempt.model.id,
        stream: true,
        store: false,
        include: (!quirks.has(Quirk::NoEncryptedReasoning)).then_some(["reasoning.encrypted_content"]),
        prompt_cache_key: (!quirks.has(Quirk::NoCacheMarks)).then_some(cache_key),
        max_output_tokens: options.longest_answer.map(|limit| limit.max(LOWEST_LIMIT)),
        temperature: options.temperature,
        top_p: options.top_p,
        reasoning: options.effort.as_deref().map(|effort| Effort { effort }),
        text: options.format.as_ref().map(|format| TextOptions {
            format: if let Format::Schema(schema) = format { Shape::JsonSchema(schema) } else { Shape::JsonObject },
        }),
        tool_choice: options.choice.as_ref().map(|choice| match choice {
            ToolChoice::NoTool => Choice::Mode("none"),
            ToolChoice::AnyTool => Choice::Mode("required"),
            ToolChoice::Named(name) => Choice::Named { r#type: "function", name },
        }),
        tools: tools.collect(),
        instructions: &request.system,
        input: items(attempt.turns(request))?,
    })
}

fn items(turns: Vec<Turn<'_>>) -> Result<Vec<Item<'_>>, Fault> {
    let mut items = Vec::new();
    for turn in turns {
        match turn {
            Turn::User(parts) => items
                .push(Item::Message { role: "user", content: parts.into_iter().map(piece).collect::<Result<_, _>>()? }),
            Turn::Assistant { text, thoughts, calls } => {
                items.extend(thoughts.iter().filter_map(|thought| match thought {
                    Thought::Encrypted(encrypted_content) => Some(Item::Reasoning { summary: [], encrypted_content }),
                    _ => None,
                }));
                let said = Item::Message { role: "assistant", content: vec![Piece::OutputText { text }] };
                items.extend((!text.trim().is_empty()).then_some(said));
                for call in &calls {
                    items.push(Item::FunctionCall {
                        call_id: call.id.clone(),
                        name: call.name,
                        arguments: call.arguments.get(),
                    });
                }
                items.extend(
                    calls.into_iter().map(|call| Item::FunctionCallOutput { call_id: call.id, output: call.result }),
                );
            }
        }
    }
    Ok(items)
}

fn piece(part: Part<'_>) -> Result<Piece<'_>, Fault> {
    match part {
        Part::Text(text) => Ok(Piece::InputText { text }),
        Part::Media(media) => match media.medium {
            Medium::Image => Ok(Piece::InputImage { image_url: &media.url }),
            Medium::Pdf => Ok(Piece::InputFile { filename: "document.pdf", file_data: &media.url }),
            Medium::Audio => Err(unable("audio")),
        },
    }
}

#[derive(Deserialize)]
pub struct Event {
    #[serde(default)]
    r#type: String,
    delta: Option<String>,
    item: Option<Output>,
    response: Option<Outcome>,
    /// An `error` event has it either nested or spread over the next two fields.
    error: Option<Complaint>,
    message: Option<String>,
    code: Option<Code>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Output {
    Reasoning {
        encrypted_content: Option<String>,
    },
    FunctionCall {
        call_id: String,
        name: String,
        #[serde(default)]
        arguments: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Outcome {
    usage: Option<Counts>,
    error: Option<Complaint>,
    incomplete_details: Option<Reason>,
}

#[derive(Deserialize)]
struct Reason {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_details: Option<CacheCounts>,
}

pub fn take(event: Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
    let mut outcome = event.response;
    if let Some(counts) = outcome.as_mut().and_then(|outcome| outcome.usage.take()) {
        draft.reading.input = Some(counts.input_tokens_details.unwrap_or_default().of(counts.input_tokens));
        draft.reading.output = Some(counts.output_tokens);
    }
    if let Some(complaint) = event.error.or_else(|| outcome.as_mut()?.error.take()) {
        return Err(draft.fault(complaint));
    }
    match (event.r#type.as_str(), event.item) {
        ("response.output_text.delta" | "response.refusal.delta", _) => draft.write(&event.delta.unwrap_or_default()),
        ("response.function_call_arguments.delta", _) => draft.count(&event.delta.unwrap_or_default()),
        ("response.output_item.done", Some(Output::Reasoning { encrypted_content: Some(thought) })) => {
            draft.reply.thoughts.push(Thought::Encrypted(thought));
        }
        ("response.output_item.done", Some(Output::FunctionCall { call_id, name, arguments })) => {
            draft.call(ToolCall { id: call_id, name, arguments, signature: None });
        }
        ("response.completed", _) => draft.ending = Some(Ending::Whole),
        ("response.incomplete", _) => {
            let reason = outcome.and_then(|outcome| outcome.incomplete_details?.reason).unwrap_or_default();
            draft.ending = Some(if reason == "content_filter" {
                Ending::failed(FaultKind::Content, &reason)
            } else {
                Ending::CutOff
            });
        }
        ("error" | "response.failed", _) => {
            let description =
                Description { message: event.message.unwrap_or_default(), code: event.code, ..Description::default() };
            return Err(draft.fault(Complaint::Described(Box::new(description))));
        }
        _ => {}
    }
    Ok(())
}
