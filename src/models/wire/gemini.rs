//! Gemini's `generateContent`.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::complaint::Complaint;
use super::draft::{Draft, Ending};
use super::quirks::Quirk;
use super::turns::{self, Turn};
use super::{Attempt, FOREIGN_SIGNATURE, encode};
use crate::models::spend::Input;
use crate::models::{Fault, FaultKind, Format, Request, ToolCall, ToolChoice};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    generation_config: Generation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<ToolConfig<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Declarations<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Written<'a>>,
    contents: Vec<Written<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Generation<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop_sequences: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    response_mime_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_json_schema: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<Thinking>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Thinking {
    include_thoughts: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolConfig<'a> {
    function_calling_config: Calling<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Calling<'a> {
    mode: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed_function_names: Option<[&'a str; 1]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declarations<'a> {
    function_declarations: Vec<Offered<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Offered<'a> {
    name: &'a str,
    description: &'a str,
    parameters_json_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Written<'a> {
    role: &'static str,
    parts: Vec<Signed<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Signed<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Part<'a> {
    Text(&'a str),
    InlineData(Blob<'a>),
    FileData(Address<'a>),
    FunctionCall(Invocation<'a>),
    FunctionResponse(Outcome<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Blob<'a> {
    mime_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Address<'a> {
    file_uri: &'a str,
}

#[derive(Serialize)]
struct Invocation<'a> {
    id: String,
    name: &'a str,
    args: &'a RawValue,
}

#[derive(Serialize)]
struct Outcome<'a> {
    id: String,
    name: &'a str,
    response: Output<'a>,
}

#[derive(Serialize)]
struct Output<'a> {
    output: &'a str,
}

pub fn render(request: &Request, attempt: &Attempt<'_>) -> Result<Vec<u8>, Fault> {
    let options = attempt.options(request);
    let tools = attempt.tools(request).iter();
    let function_declarations: Vec<_> = tools
        .map(|tool| Offered {
            name: &tool.name,
            description: &tool.description,
            parameters_json_schema: &tool.parameters,
        })
        .collect();
    let system =
        Written { role: "user", parts: vec![Signed { part: Part::Text(&request.system), thought_signature: None }] };
    encode(&Body {
        generation_config: Generation {
            max_output_tokens: options.longest_answer,
            temperature: options.temperature,
            top_p: options.top_p,
            stop_sequences: &options.stop,
            response_mime_type: options.format.as_ref().map(|_| "application/json"),
            response_json_schema: if let Some(Format::Schema(shape)) = &options.format {
                Some(&shape.schema)
            } else {
                None
            },
            // Without them, a model that is thinking cannot be told from one that hangs.
            thinking_config: (!attempt.quirks.has(Quirk::NoThoughtSummaries))
                .then_some(Thinking { include_thoughts: true }),
        },
        tool_config: options.choice.as_ref().map(|choice| ToolConfig {
            function_calling_config: Calling {
                mode: if matches!(choice, ToolChoice::NoTool) { "NONE" } else { "ANY" },
                allowed_function_names: if let ToolChoice::Named(name) = choice { Some([name]) } else { None },
            },
        }),
        tools: (!function_declarations.is_empty()).then_some([Declarations { function_declarations }]),
        system_instruction: (!request.system.trim().is_empty()).then_some(system),
        contents: contents(attempt.turns(request)),
    })
}

fn contents<'a>(turns: Vec<Turn<'a>>) -> Vec<Written<'a>> {
    let unsigned = |part| Signed { part, thought_signature: None };
    let mut contents = Vec::new();
    for turn in turns {
        match turn {
            Turn::User(parts) => {
                contents.push(Written { role: "user", parts: parts.into_iter().map(part).map(unsigned).collect() })
            }
            Turn::Assistant { text, calls, .. } => {
                let said = (!text.trim().is_empty()).then(|| unsigned(Part::Text(text)));
                let asked = calls.iter().enumerate().map(|(place, call)| Signed {
                    part: Part::FunctionCall(Invocation { id: call.id.clone(), name: call.name, args: call.arguments }),
                    thought_signature: call.signature.or((place == 0).then_some(FOREIGN_SIGNATURE)),
                });
                contents.push(Written { role: "model", parts: said.into_iter().chain(asked).collect() });
                let outcome = |call: turns::Call<'a>| Outcome {
                    id: call.id,
                    name: call.name,
                    response: Output { output: call.result },
                };
                let parts: Vec<_> = calls.into_iter().map(outcome).map(Part::FunctionResponse).map(unsigned).collect();
                contents.extend((!parts.is_empty()).then_some(Written { role: "user", parts }));
            }
        }
    }
    contents
}

fn part(part: turns::Part<'_>) -> Part<'_> {
    match part {
        turns::Part::Text(text) => Part::Text(text),
        turns::Part::Media(media) => match media.inline() {
            Some((mime_type, data)) => Part::InlineData(Blob { mime_type, data }),
            None => Part::FileData(Address { file_uri: &media.url }),
        },
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chunk {
    #[serde(default)]
    candidates: Vec<Candidate>,
    prompt_feedback: Option<Feedback>,
    usage_metadata: Option<Counts>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    #[serde(default)]
    content: Content,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Piece>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Piece {
    text: String,
    thought: bool,
    function_call: Option<Call>,
    thought_signature: Option<String>,
    inline_data: Option<Inline>,
}

#[derive(Deserialize)]
struct Inline {
    data: String,
}

impl Chunk {
    /// In base64.
    pub fn into_sound(self) -> Option<String> {
        self.candidates
            .into_iter()
            .flat_map(|candidate| candidate.content.parts)
            .find_map(|piece| Some(piece.inline_data?.data))
    }
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    name: String,
    args: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

pub fn take(chunk: Chunk, draft: &mut Draft<'_>) -> Result<(), Fault> {
    if let Some(complaint) = chunk.error {
        return Err(draft.fault(complaint));
    }
    if let Some(counts) = chunk.usage_metadata.filter(|counts| counts.prompt_token_count > 0) {
        draft.reading.input = Some(Input {
            total: counts.prompt_token_count,
            cached: counts.cached_content_token_count,
            cache_written: 0,
        });
        draft.reading.output =
            Some(counts.candidates_token_count.saturating_add(counts.thoughts_token_count)).filter(|&count| count > 0);
    }
    if let Some(reason) = chunk.prompt_feedback.and_then(|feedback| feedback.block_reason) {
        return Err(Fault::new(FaultKind::Content, reason));
    }
    let Some(candidate) = chunk.candidates.into_iter().next() else { return Ok(()) };
    for piece in candidate.content.parts {
        match piece.function_call {
            Some(Call { id, name, args }) => {
                let arguments = args.map(|args| args.get().to_owned()).unwrap_or_default();
                draft.call(ToolCall { id, name, arguments, signature: piece.thought_signature });
            }
            None if piece.thought => draft.count(&piece.text),
            None => draft.write(&piece.text),
        }
    }
    if let Some(reason) = candidate.finish_reason {
        draft.ending = Some(match reason.as_str() {
            "STOP" => Ending::Whole,
            "MAX_TOKENS" => Ending::CutOff,
            "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "IMAGE_SAFETY" => {
                Ending::failed(FaultKind::Content, &reason)
            }
            _ => Ending::failed(FaultKind::Down, &reason),
        });
    }
    Ok(())
}
