//! The vendors' APIs. Each dialect renders a request, and reads the events of a reply into a [`Draft`].
//!
//! `genai` does not serve here. It takes a stream that was cut off for a whole one, loses the code of a failed
//! response, drops or merges the loosely numbered calls of compatible servers, and brings a second HTTP client.

mod anthropic;
pub mod chat;
mod complaint;
mod draft;
mod exchange;
mod gemini;
mod helpers;
mod quirks;
mod responses;
mod turns;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::draft::Draft;
pub use self::exchange::{Answer, Listing, Provider};
use self::quirks::Quirk;
pub use self::quirks::Quirks;
pub use self::turns::NO_RESULT;
use self::turns::Turn;
use super::{Fault, FaultKind, Job, Options, Request, Tool, ToolChoice};
use crate::config::vendors::{Dialect, Habit};
use crate::config::{ModelSettings, ProviderSettings};

/// What Gemini takes in place of the signature of a call that another model made.
const FOREIGN_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

/// One try at one model.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub model: &'a ModelSettings,
    pub provider: &'a ProviderSettings,
    /// A place among the provider's keys.
    pub key: usize,
    /// How many exchanges of the history are sent.
    pub remembered: usize,
    /// The most tokens that the caps let it write, where that is less than it otherwise might.
    pub allowance: Option<u64>,
    pub has_fallback: bool,
    pub quirks: Quirks,
}

impl<'a> Attempt<'a> {
    /// What it has shown of its model.
    pub fn lessons(&self) -> Quirks {
        self.quirks.lasting(self.relayed().into_iter().flat_map(chat::relay::own_quirks))
    }

    fn dialect(&self) -> Dialect {
        match self.provider.dialect {
            Dialect::Chat if self.quirks.has(Quirk::NeedsResponses) => Dialect::Responses,
            dialect => dialect,
        }
    }

    /// The client's request, if it can go as it came.
    fn relayed(&self) -> Option<&'a chat::ClientRequest> {
        match self.job {
            Job::Relay(client) if self.dialect() == Dialect::Chat => Some(client),
            _ => None,
        }
    }

    fn render(&self) -> Result<Vec<u8>, Fault> {
        match self.dialect() {
            Dialect::Chat => match self.relayed() {
                Some(client) => chat::relay::render(client, self),
                None => chat::request::render(self.job.request()?, self),
            },
            Dialect::Responses => responses::render(self.job.request()?, self),
            Dialect::Anthropic => anthropic::render(self.job.request()?, self),
            Dialect::Gemini => gemini::render(self.job.request()?, self),
        }
    }

    fn take(&self, event: &str, draft: &mut Draft<'_>) -> Result<(), Fault> {
        match self.dialect() {
            Dialect::Chat => chat::response::take(parse(event)?, draft),
            Dialect::Responses => responses::take(parse(event)?, draft),
            Dialect::Anthropic => anthropic::take(parse(event)?, draft),
            Dialect::Gemini => gemini::take(parse(event)?, draft),
        }
    }

    /// Vendors want back only the thoughts of the exchange in hand, and Claude refuses any whose prefix has changed.
    fn turns(&self, request: &'a Request) -> Vec<Turn<'a>> {
        let transcript = request.transcript(self.remembered);
        let in_hand = if self.quirks.has(Quirk::NoThoughts) { 0 } else { request.messages.len() };
        turns::arrange(transcript.clone(), &self.model.label, transcript.count() - in_hand)
    }

    /// The request's options, less those that this model has refused.
    fn options(&self, request: &Request) -> Options {
        let mut options = request.options.clone();
        // The current models of the other APIs refuse one, or are tuned to their own.
        let is_welcome = self.dialect() == Dialect::Chat && !self.quirks.has(Quirk::NoUsualTemperature);
        let usual = options.usual_temperature.filter(|_| is_welcome);
        options.temperature = options.temperature.or(self.model.facts.temperature).or(usual);
        options.longest_answer = self.allowance.or(options.longest_answer).map(|asked| self.within_limit(asked));
        if self.quirks.has(Quirk::NoSampling) {
            (options.temperature, options.top_p) = (None, None);
        }
        let is_refused = self.quirks.has(Quirk::NoForcedChoice);
        options
            .choice
            .take_if(|choice| self.tools(request).is_empty() || is_refused && !matches!(choice, ToolChoice::NoTool));
        options.effort.take_if(|_| self.quirks.has(Quirk::NoEffort));
        options
    }

    fn tools<'r>(&self, request: &'r Request) -> &'r [Tool] {
        if request.tools_are_optional && self.quirks.has(Quirk::NoTools) { &[] } else { &request.tools }
    }

    fn within_limit(&self, tokens: u64) -> u64 {
        tokens.min(self.model.facts.longest_answer.unwrap_or(u64::MAX))
    }

    fn needs_reasoning_field(&self) -> bool {
        self.quirks.has(Quirk::NeedsReasoningField) || self.provider.has_habit(Habit::WantsReasoningBack)
    }
}

fn parse<'a, T: Deserialize<'a>>(event: &'a str) -> Result<T, Fault> {
    serde_json::from_str(event)
        .map_err(|error| Fault::new(FaultKind::Down, format!("it sent something that is no completion: {error}")))
}

fn encode(body: &impl Serialize) -> Result<Vec<u8>, Fault> {
    serde_json::to_vec(body).map_err(|error| Fault::new(FaultKind::Rejected, error.to_string()))
}

fn unable(what: &str) -> Fault {
    Fault::new(FaultKind::Unable, format!("its API takes no {what}"))
}

/// `{"type": …}`, for the settings that are nothing more.
#[derive(Clone, Copy, Serialize)]
struct Kind {
    r#type: &'static str,
}

const EPHEMERAL: Kind = Kind { r#type: "ephemeral" };

/// A tool's arguments, which some servers send as JSON text and some as the object itself.
pub fn arguments_text(arguments: &RawValue) -> String {
    serde_json::from_str(arguments.get()).unwrap_or_else(|_| arguments.get().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    type Take = fn(&str, &mut Draft<'_>) -> Result<(), Fault>;

    /// An event a line.
    fn fuzz_stream(sample: &str, take: Take) {
        crate::fuzz::fuzz(&[sample], |stream| {
            let (heard, mut reading) = (crate::models::LiveText::default(), Default::default());
            let mut draft = Draft::new("model", false, &heard, &mut reading);
            stream.lines().for_each(|event| drop(take(event, &mut draft)));
            let Ok(reply) = draft.finish(false) else { return false };
            assert!(
                reply.text == *heard.borrow()
                    || heard.borrow().is_empty() && "<think>".starts_with(reply.text.trim_start())
            );
            let ids = std::collections::HashSet::<&String>::from_iter(reply.calls.iter().map(|call| &call.id));
            assert_eq!(ids.len(), reply.calls.len());
            true
        });
    }

    #[test]
    fn fuzz_chat_completions() {
        let sample = r#"{"choices": [{"delta": {"content": " <thi", "reasoning_content": "a"}}]}
        {"choices": [{"delta": {"content": "nk>想</th", "reasoning_details": [{"type": "t", "index": 0, "text": "b"}]}}]}
        {"choices": [{"delta": {"content": "ink> 好", "tool_calls": [{"index": 0, "id": "c", "function": {"name": "f"}}]}}]}
        {"choices": [{"delta": {"content": " so", "tool_calls": [{"index": 0, "function": {"arguments": "{}"}}]}}]}
        {"error": {"message": "try again in 1.5s", "code": 429}}
        {"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 5, "completion_tokens": 6, "cost": 0.1}}"#;
        fuzz_stream(sample, |event, draft| chat::response::take(parse(event)?, draft));
    }

    #[test]
    fn fuzz_responses() {
        let sample = r#"{"type": "response.output_text.delta", "delta": "好 so"}
        {"type": "response.output_item.done", "item": {"type": "reasoning", "encrypted_content": "a"}}
        {"type": "response.output_item.done", "item": {"type": "function_call", "call_id": "c", "name": "f"}}
        {"type": "error", "code": "rate_limit_exceeded", "message": "try again in 20ms"}
        {"type": "response.completed", "response": {"usage": {"input_tokens": 5, "output_tokens": 6}}}"#;
        fuzz_stream(sample, |event, draft| responses::take(parse(event)?, draft));
    }

    #[test]
    fn fuzz_anthropic() {
        let sample = r#"{"type": "message_start", "message": {"usage": {"input_tokens": 5, "cache_read_input_tokens": 7}}}
        {"type": "content_block_start", "content_block": {"type": "thinking"}}
        {"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "a"}}
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "好 so"}}
        {"type": "content_block_start", "content_block": {"type": "tool_use", "id": "c", "name": "f"}}
        {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "{}"}}
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 6}}"#;
        fuzz_stream(sample, |event, draft| anthropic::take(parse(event)?, draft));
    }

    #[test]
    fn fuzz_gemini() {
        let sample = r#"{"candidates": [{"content": {"parts": [{"text": "a", "thought": true}, {"text": "好 so"}]}}]}
        {"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "args": {}}, "thoughtSignature": "b"}]}}]}
        {"candidates": [{"finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 5, "thoughtsTokenCount": 6}}"#;
        fuzz_stream(sample, |event, draft| gemini::take(parse(event)?, draft));
    }

    #[test]
    fn fuzz_refusals() {
        let samples = [
            "20\n{\"error\": {\"message\": \"Please try again in 1m2.5s\", \"type\": \"tokens\", \"code\": 429}}",
            "1.5\n[{\"error\": {\"status\": \"RESOURCE_EXHAUSTED\", \"details\": [{\"retryDelay\": \"30s\"}]}}]",
            "Tue, 05 Jan 2027 10:00:00 GMT\n<html><title>502 网关</title></html>",
        ];
        crate::fuzz::fuzz(&samples, |text| {
            let (wait, body) = text.split_once('\n').unwrap_or(("", text));
            let headers = wait.parse().map(|wait| (reqwest::header::RETRY_AFTER, wait)).into_iter().collect();
            for status in [400, 429, 503] {
                complaint::refusal(status.try_into().unwrap(), &headers, body.as_bytes(), false);
            }
            true
        });
    }

    #[test]
    fn fuzz_clients_requests() {
        let sample = r#"{"model": "m", "n": 2, "max_tokens": 9, "stream": true, "temperature": 0.5, "tool_choice": "auto",
        "tools": [{"type": "function", "function": {"name": "f", "parameters": {}}}], "messages": [
        {"role": "system", "content": "a"},
        {"role": "user", "content": [{"type": "text", "text": "b"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}]},
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "d"}]}"#;
        crate::fuzz::fuzz(&[sample], |body| {
            let Ok(request) = chat::ClientRequest::parse(body.as_bytes()) else { return false };
            request.needs();
            request.request().is_ok()
        });
    }
}
