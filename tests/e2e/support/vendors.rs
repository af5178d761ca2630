//! Each vendor's dialect: what it refuses, and how its requests and replies map to Chat Completions.

use axum::http::{HeaderMap, Uri};
use base64::prelude::*;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::model::{Answer, Piece};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Compatible,
    /// It has both Responses and Chat Completions.
    OpenAi,
    Anthropic,
    Gemini,
    DeepSeek,
    DashScope,
    OpenRouter,
}

type Checked<T> = Result<T, &'static str>;

fn need(holds: bool, otherwise: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn has_only(body: &Value, known: &str) -> bool {
    body.as_object().unwrap().keys().all(|key| known.split(' ').any(|known| known == key))
}

fn call(id: &Value, name: &Value, arguments: String) -> Value {
    json!({"id": id, "function": {"name": name, "arguments": arguments}})
}

/// Claude's signature binds a thought to all that came before it.
fn signature(body: &Value, messages: usize) -> String {
    let prefix = json!([body["system"], body["tools"], body["messages"].as_array().unwrap()[..messages]]).to_string();
    hex::encode(Md5::digest(prefix.replace(r#""cache_control":{"type":"ephemeral"},"#, "")))
}

impl Vendor {
    pub const HOSTED: [Self; 6] =
        [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::DeepSeek, Self::DashScope, Self::OpenRouter];

    /// As `provider` names it.
    pub fn id(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn base(self) -> &'static str {
        if self == Self::Gemini { "/v1beta" } else { "/v1" }
    }

    pub(super) fn key(self, headers: &HeaderMap) -> Option<String> {
        let name = match self {
            Self::Anthropic => "x-api-key",
            Self::Gemini => "x-goog-api-key",
            _ => "authorization",
        };
        headers.get(name).map(|value| value.to_str().unwrap().replace("Bearer ", ""))
    }

    /// The request in Chat Completions.
    pub(super) fn read(self, uri: &Uri, headers: &HeaderMap, body: &Value) -> Checked<Value> {
        need(body.get("tools").is_none_or(|tools| items(tools).count() > 0), "tools is empty")?;
        match (self, uri.path().strip_prefix(self.base()).unwrap_or_default()) {
            (Self::Anthropic, "/messages") => {
                need(headers.get("anthropic-version").is_some_and(|version| version == "2023-06-01"), "no version")?;
                read_anthropic(body)
            }
            (Self::Gemini, path) if uri.query() == Some("alt=sse") => {
                let model = path.strip_prefix("/models/").and_then(|rest| rest.strip_suffix(":streamGenerateContent"));
                read_gemini(body, model.ok_or("no such path")?)
            }
            (Self::OpenAi, "/responses") => read_responses(body),
            (_, "/chat/completions") => self.check_chat(body).map(|()| body.clone()),
            _ => Err("no such path"),
        }
    }

    fn check_chat(self, body: &Value) -> Checked<()> {
        let assistants = || items(&body["messages"]).filter(|message| message["role"] == "assistant");
        let ids =
            assistants().flat_map(|message| items(&message["tool_calls"])).map(|call| call["id"].as_str().unwrap());
        need(body["stream"] == true || body.get("stream_options").is_none(), "stream_options needs a stream")?;
        need(
            self == Self::OpenAi || items(&body["messages"]).all(|message| message["role"] != "developer"),
            "unknown role developer",
        )?;
        match self {
            Self::OpenAi => {
                need(body.get("max_tokens").is_none(), "Unsupported parameter max_tokens: use max_completion_tokens")?;
                need(ids.clone().all(|id| id.len() <= 40), "messages[1].tool_calls[0].id is too long")?;
                need(
                    body.get("tools").is_none(),
                    "Function tools with reasoning_effort are not supported. Use /v1/responses",
                )
            }
            Self::DeepSeek => {
                need(
                    assistants().all(|message| message["reasoning_content"].is_string()),
                    "reasoning_content must be passed back",
                )?;
                need(
                    body.get("tool_choice").is_none_or(|choice| choice == "auto"),
                    "this tool_choice fails while thinking",
                )
            }
            Self::OpenRouter => {
                let is_whole = |detail: &Value| detail["text"] == "hmm, well" && detail["signature"] == "signed";
                need(
                    assistants().flat_map(|message| items(&message["reasoning_details"])).all(is_whole),
                    "bad signature",
                )
            }
            _ => Ok(()),
        }
    }

    /// A script's chunks as this vendor streams them, with its reasoning ahead of any calls. Other events pass as they are.
    pub(super) fn write(self, uri: &Uri, body: &Value, pieces: Vec<Piece>) -> Vec<Piece> {
        let is_chat = uri.path().ends_with("/chat/completions");
        let (mut written, mut reason) = (Vec::new(), Value::Null);
        for piece in pieces {
            let chunk = if let Piece::Data(data) = &piece {
                serde_json::from_str(data).unwrap_or_default()
            } else {
                Value::Null
            };
            let (delta, usage) = (&chunk["choices"][0]["delta"], &chunk["usage"]);
            let call = delta["tool_calls"].get(0);
            let is_first_call = call.is_some_and(|call| call["index"] == 0);
            if let Some(finish) = chunk["choices"][0].get("finish_reason") {
                reason = finish.clone();
            }
            let events = match self {
                Self::DeepSeek if is_first_call => {
                    written.extend([Answer::delta(json!({"reasoning_content": "hmm, well"})), piece]);
                    continue;
                }
                Self::OpenRouter if is_first_call => {
                    let detail = |more: Value| Answer::delta(json!({"reasoning_details": [more]}));
                    let start = json!({"type": "reasoning.text", "index": 0, "text": "hmm, "});
                    let end = json!({"type": "reasoning.text", "index": 0, "text": "well", "signature": "signed"});
                    written.extend([detail(start), detail(end), piece]);
                    continue;
                }
                _ if !is_chat && matches!(&piece, Piece::Data(data) if data == "[DONE]") => continue,
                _ if is_chat || chunk.get("choices").is_none() => {
                    written.push(piece);
                    continue;
                }
                Self::Anthropic => write_anthropic(body, delta, call, usage, &reason),
                Self::Gemini => write_gemini(delta, call, usage, &reason),
                _ => write_responses(delta, call, usage, &reason),
            };
            written.extend(events.iter().map(|event| Piece::Data(event.to_string())));
        }
        written
    }
}

fn read_anthropic(body: &Value) -> Checked<Value> {
    let known = "model stream max_tokens temperature top_p stop_sequences thinking output_config tool_choice tools system messages";
    need(
        has_only(body, known) && body["max_tokens"].is_u64(),
        "extra inputs are not permitted, or a limit is missing",
    )?;
    need(body.get("temperature").is_none(), "`temperature` is deprecated for this model")?;
    need(
        body.get("tool_choice").is_none_or(|choice| choice["type"] == "none"),
        "tool_choice cannot be forced on this model",
    )?;
    need(items(&body["tools"]).all(|tool| tool["input_schema"]["type"] == "object"), "no input_schema")?;
    need(body.to_string().matches("cache_control").count() <= 4, "too many cache marks")?;
    let mut messages =
        Vec::from_iter(items(&body["system"]).map(|block| json!({"role": "system", "content": block["text"]})));
    let mut ids = std::collections::HashSet::new();
    for (place, message) in items(&body["messages"]).enumerate() {
        let (mut texts, mut calls) = (Vec::new(), Vec::new());
        for block in items(&message["content"]) {
            match block["type"].as_str().unwrap() {
                "text" => {
                    texts.push(block["text"].as_str().filter(|text| !text.trim().is_empty()).ok_or("empty text block")?)
                }
                "image" => {
                    need(block["source"]["media_type"].is_string() && block["source"]["data"].is_string(), "bad image")?
                }
                "thinking" => {
                    need(block["signature"] == signature(body, place), "Invalid `signature` in `thinking` block")?
                }
                "tool_use" => {
                    let id = block["id"].as_str().unwrap();
                    need(
                        id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) && ids.insert(id),
                        "bad id",
                    )?;
                    calls.push(call(
                        &block["id"],
                        &block["name"],
                        block["input"].as_object().map(|input| json!(input)).ok_or("no object")?.to_string(),
                    ));
                }
                "tool_result" if texts.is_empty() => {
                    messages.push(
                        json!({"role": "tool", "tool_call_id": block["tool_use_id"], "content": block["content"]}),
                    );
                }
                _ => return Err("this block cannot stand here"),
            }
        }
        if !texts.is_empty() || !calls.is_empty() {
            messages.push(json!({"role": message["role"], "content": texts.join("\n\n"), "tool_calls": calls}));
        }
    }
    Ok(json!({"model": body["model"], "messages": messages}))
}

fn write_anthropic(body: &Value, delta: &Value, call: Option<&Value>, usage: &Value, reason: &Value) -> Vec<Value> {
    let start = |block| json!({"type": "content_block_start", "index": 0, "content_block": block});
    let more = |delta| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    if let Some(call) = call {
        let thinking = [
            start(json!({"type": "thinking", "thinking": "", "signature": ""})),
            more(json!({"type": "thinking_delta", "thinking": "hmm, well"})),
            more(json!({"type": "signature_delta", "signature": signature(body, items(&body["messages"]).count())})),
        ];
        let id = format!("toolu_{}_{}", items(&body["messages"]).count(), call["index"]);
        let opened = start(json!({"type": "tool_use", "id": id, "name": call["function"]["name"], "input": {}}));
        let (head, rest) = call["function"]["arguments"].as_str().unwrap().split_at(1);
        let input = [head, rest].map(|piece| more(json!({"type": "input_json_delta", "partial_json": piece})));
        return thinking.into_iter().filter(|_| call["index"] == 0).chain([opened]).chain(input).collect();
    }
    if usage.is_object() {
        let stop_reason =
            [("length", "max_tokens"), ("tool_calls", "tool_use")].into_iter().find(|(ours, _)| reason == ours);
        let usage = json!({"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]});
        let stop = json!({"stop_reason": stop_reason.map_or("end_turn", |(_, theirs)| theirs)});
        return vec![json!({"type": "message_delta", "delta": stop, "usage": usage}), json!({"type": "message_stop"})];
    }
    vec![delta.get("content").map_or(json!({"type": "ping"}), |text| more(json!({"type": "text_delta", "text": text})))]
}

fn read_gemini(body: &Value, model: &str) -> Checked<Value> {
    need(has_only(body, "contents systemInstruction tools toolConfig generationConfig"), "Unknown name")?;
    let declarations = items(&body["tools"][0]["functionDeclarations"]);
    need(
        declarations.clone().all(|tool| !tool["parameters"].to_string().contains("additionalProperties")),
        "Unknown name",
    )?;
    let system = items(&body["systemInstruction"]["parts"]);
    let mut messages = Vec::from_iter(system.map(|part| json!({"role": "system", "content": part["text"]})));
    let mut asked = 0;
    for content in items(&body["contents"]) {
        let with = |field: &'static str| items(&content["parts"]).filter_map(move |part| part.get(field));
        need(with("functionResponse").count() == asked, "each call needs its response, all in one turn")?;
        asked = with("functionCall").count();
        let signed = items(&content["parts"])
            .find(|part| part.get("functionCall").is_some())
            .map(|part| &part["thoughtSignature"]);
        let skip = BASE64_STANDARD.encode("skip_thought_signature_validator");
        need(
            signed.is_none_or(|signature| signature == "c2lnbmVk" || *signature == skip),
            "missing a thought_signature",
        )?;
        for result in with("functionResponse") {
            need(result["response"].is_object() && result["name"].is_string(), "a response must be an object")?;
            messages
                .push(json!({"role": "tool", "tool_call_id": result["id"], "content": result["response"]["output"]}));
        }
        let calls =
            Vec::from_iter(with("functionCall").map(|each| call(&each["id"], &each["name"], each["args"].to_string())));
        let text = Vec::from_iter(with("text").filter_map(Value::as_str)).join("\n\n");
        let role = if content["role"] == "model" { "assistant" } else { "user" };
        messages.extend(
            (asked > 0 || !text.is_empty()).then(|| json!({"role": role, "content": text, "tool_calls": calls})),
        );
    }
    Ok(json!({"model": model, "messages": messages}))
}

fn write_gemini(delta: &Value, call: Option<&Value>, usage: &Value, reason: &Value) -> Vec<Value> {
    let parts = |parts: Value| json!({"candidates": [{"content": {"role": "model", "parts": parts}}]});
    if let Some(call) = call {
        let args: Value = serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
        let signature = (call["index"] == 0).then_some("c2lnbmVk");
        let asked =
            json!({"functionCall": {"name": call["function"]["name"], "args": args}, "thoughtSignature": signature});
        return vec![parts(json!([{"text": "hmm, well", "thought": true}, asked]))];
    }
    if usage.is_object() {
        let counts = json!({"promptTokenCount": usage["prompt_tokens"], "candidatesTokenCount": 1, "thoughtsTokenCount": usage["completion_tokens"].as_u64().unwrap() - 1});
        return vec![
            json!({"candidates": [{"finishReason": if reason == "length" { "MAX_TOKENS" } else { "STOP" }}], "usageMetadata": counts}),
        ];
    }
    Vec::from_iter(delta.get("content").map(|text| parts(json!([{"text": text}]))))
}

fn read_responses(body: &Value) -> Checked<Value> {
    let known = "model stream store include prompt_cache_key max_output_tokens temperature top_p reasoning text tool_choice tools instructions input";
    need(has_only(body, known) && body["store"] == false, "Unknown parameter")?;
    need(body.get("temperature").is_none(), "Unsupported parameter: 'temperature' is not supported with this model")?;
    need(body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16), "the limit is below 16")?;
    need(items(&body["tools"]).all(|tool| tool["name"].is_string() && tool["strict"] == false), "tools must be flat")?;
    let mut messages = Vec::from_iter(body.get("instructions").map(|text| json!({"role": "system", "content": text})));
    for item in items(&body["input"]) {
        need(item.get("id").is_none(), "Items are not persisted when store is false")?;
        match item["type"].as_str().unwrap() {
            "message" => {
                let kinds = if item["role"] == "user" { "input_text input_image input_file" } else { "output_text" };
                need(
                    items(&item["content"]).all(|part| kinds.contains(part["type"].as_str().unwrap())),
                    "wrong kind of part",
                )?;
                let text =
                    Vec::from_iter(items(&item["content"]).filter_map(|part| part["text"].as_str())).join("\n\n");
                messages.push(json!({"role": item["role"], "content": text, "tool_calls": []}));
            }
            "reasoning" => need(
                item["encrypted_content"] == "sealed" && item["summary"].is_array(),
                "the encrypted content is invalid",
            )?,
            "function_call" => {
                need(item["call_id"].as_str().unwrap().len() <= 64, "call_id is too long")?;
                if messages.last().unwrap()["role"] != "assistant" {
                    messages.push(json!({"role": "assistant", "content": "", "tool_calls": []}));
                }
                let asked = call(&item["call_id"], &item["name"], item["arguments"].as_str().unwrap().to_owned());
                messages.last_mut().unwrap()["tool_calls"].as_array_mut().unwrap().push(asked);
            }
            _ => messages.push(json!({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})),
        }
    }
    Ok(json!({"model": body["model"], "messages": messages}))
}

fn write_responses(delta: &Value, call: Option<&Value>, usage: &Value, reason: &Value) -> Vec<Value> {
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    if let Some(call) = call {
        let thought = done(json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}));
        let (name, arguments) = (&call["function"]["name"], &call["function"]["arguments"]);
        let asked = done(
            json!({"type": "function_call", "id": "fc_1", "call_id": call["id"], "name": name, "arguments": arguments}),
        );
        let piece = json!({"type": "response.function_call_arguments.delta", "delta": arguments});
        return (call["index"] == 0).then_some(thought).into_iter().chain([piece, asked]).collect();
    }
    if usage.is_object() {
        let usage = json!({"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]});
        let kind = if reason == "length" { "response.incomplete" } else { "response.completed" };
        return vec![json!({"type": kind, "response": {"usage": usage, "error": null}})];
    }
    Vec::from_iter(delta.get("content").map(|text| json!({"type": "response.output_text.delta", "delta": text})))
}
