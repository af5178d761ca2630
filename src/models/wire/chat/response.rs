//! Reads the chunks of a reply, as loosely as compatible servers write them.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::models::spend::Input;
use crate::models::wire::arguments_text;
use crate::models::wire::complaint::Complaint;
use crate::models::wire::draft::{Draft, Ending};
use crate::models::{Fault, FaultKind, Thought, ToolCall};

#[derive(Deserialize)]
pub struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts<'a>>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    message: Option<Delta<'a>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<Text<'a>>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<&'a RawValue>,
    reasoning_details: Option<Vec<serde_json::Map<String, serde_json::Value>>>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct CallDelta<'a> {
    index: Option<usize>,
    id: Option<String>,
    #[serde(borrow)]
    function: Option<FunctionDelta<'a>>,
    extra_content: Option<Extra>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta<'a> {
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

/// Where Gemini's compatible API puts a call's signature.
#[derive(Serialize, Deserialize)]
pub struct Extra {
    google: Option<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    thought_signature: Option<String>,
}

impl Extra {
    pub fn signed(signature: &str) -> Self {
        Self { google: Some(Signature { thought_signature: Some(signature.to_owned()) }) }
    }
}

#[derive(Deserialize)]
struct Counts<'a> {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheCounts>,
    prompt_cache_hit_tokens: Option<u64>,
    /// Dollars at OpenRouter, and other things elsewhere.
    #[serde(borrow)]
    cost: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
pub struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl CacheCounts {
    pub fn of(self, total: u64) -> Input {
        Input { total, cached: self.cached_tokens.unwrap_or(0), cache_written: self.cache_write_tokens.unwrap_or(0) }
    }
}

pub fn take(chunk: Chunk<'_>, draft: &mut Draft<'_>) -> Result<(), Fault> {
    if let Some(complaint) = chunk.error {
        return Err(draft.fault(complaint));
    }
    if let Some(counts @ Counts { prompt_tokens: Some(total @ 1..), .. }) = chunk.usage {
        let input = counts.prompt_tokens_details.unwrap_or_default().of(total);
        draft.reading.input = Some(Input { cached: counts.prompt_cache_hit_tokens.unwrap_or(input.cached), ..input });
        draft.reading.output = counts.completion_tokens;
        draft.reading.dollars = counts.cost.and_then(|cost| cost.get().parse().ok());
    }
    for choice in chunk.choices.into_iter().flatten() {
        match choice.finish_reason.as_deref().unwrap_or_default() {
            "" if choice.message.is_none() || choice.delta.is_some() => {}
            "length" => draft.ending = Some(Ending::CutOff),
            "content_filter" => draft.ending = Some(Ending::failed(FaultKind::Content, "content_filter")),
            reason @ ("error" | "insufficient_system_resource") => return Err(Fault::new(FaultKind::Down, reason)),
            _ => draft.ending = Some(Ending::Whole),
        }
        choice.delta.or(choice.message).into_iter().for_each(|delta| extend(draft, delta));
    }
    Ok(())
}

fn extend(draft: &mut Draft<'_>, delta: Delta<'_>) {
    delta.reasoning_content.inspect(|reasoning| draft.think(reasoning));
    delta.reasoning.inspect(|reasoning| draft.count(reasoning.get().trim_matches('"')));
    delta.reasoning_details.into_iter().flatten().for_each(|detail| add_detail(draft, detail));
    delta.content.inspect(|Text(text)| draft.write(text));
    delta.refusal.inspect(|text| draft.write(text));
    delta.tool_calls.into_iter().flatten().for_each(|call| extend_call(draft, call));
}

/// A text comes in pieces and its signature last, and must go back as one.
fn add_detail(draft: &mut Draft<'_>, mut detail: serde_json::Map<String, serde_json::Value>) {
    match draft.reply.thoughts.last_mut() {
        Some(Thought::Detail(last))
            if last.contains_key("text") && ["type", "index"].iter().all(|key| last.get(*key) == detail.get(*key)) =>
        {
            if let (Some(serde_json::Value::String(text)), Some(piece)) = (last.get_mut("text"), detail.remove("text"))
            {
                text.push_str(piece.as_str().unwrap_or_default());
            }
            last.extend(detail.into_iter().filter(|(_, value)| !value.is_null()));
        }
        _ => draft.reply.thoughts.push(Thought::Detail(detail)),
    }
}

/// A new id opens a new call whatever its index, since some servers number every call 0.
fn extend_call(draft: &mut Draft<'_>, delta: CallDelta<'_>) {
    let function = delta.function.unwrap_or_default();
    let (id, name) = (delta.id.unwrap_or_default(), function.name.unwrap_or_default());
    let arguments = function.arguments.map(arguments_text).unwrap_or_default();
    draft.reading.bytes_written += name.len() + arguments.len();
    let continues = |(call, index): (&ToolCall, &Option<usize>)| {
        let same_place = delta.index.is_none() || *index == delta.index;
        let starts_over = !name.is_empty() && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        same_place && (id.is_empty() || id == call.id) && !starts_over
    };
    let place = draft.reply.calls.iter().zip(&draft.indexes).rposition(continues).unwrap_or_else(|| {
        draft.indexes.push(delta.index);
        draft.reply.calls.push(ToolCall { id, ..ToolCall::default() });
        draft.reply.calls.len() - 1
    });
    let call = &mut draft.reply.calls[place];
    call.arguments.push_str(&arguments);
    call.signature = delta.extra_content.and_then(|extra| extra.google?.thought_signature).or(call.signature.take());
    if !name.is_empty() {
        call.name = name;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::models::spend::Reading;
    use crate::models::{LiveText, Reply};

    fn assemble(deltas: impl IntoIterator<Item = Value>) -> (Reply, String) {
        let (live, mut reading) = (LiveText::default(), Reading::default());
        let mut draft = Draft::new("m", false, &live, &mut reading);
        for delta in deltas {
            let chunk = json!({"choices": [{"delta": delta, "finish_reason": "stop"}]}).to_string();
            take(serde_json::from_str(&chunk).unwrap(), &mut draft).unwrap();
        }
        (draft.finish(false).unwrap(), live.borrow().clone())
    }

    fn pieces(text: &str, size: usize) -> Vec<String> {
        text.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn thinking_never_shows_however_it_is_cut(
            thought in "(\n?<think>[a-z<> 想]{0,20}</think>\n\n)?",
            answer in "[a-z你<][a-z你 ]{0,20}[.]",
            size in 1..12usize,
        ) {
            let (reply, live) = assemble(pieces(&(thought + &answer), size).iter().map(|piece| json!({"content": piece})));
            prop_assert_eq!((&reply.text, &live), (&answer, &answer));
        }

        #[test]
        fn calls_come_apart_however_they_are_numbered(
            tasks in prop::collection::vec("[a-z你]{1,12}", 1..5),
            numbering in 0..3usize,
            has_ids: bool,
            size in 1..30usize,
        ) {
            let arguments: Vec<String> = tasks.iter().map(|task| json!({"task": task}).to_string()).collect();
            let deltas = arguments.iter().enumerate().flat_map(|(place, arguments)| {
                let index = [Some(place), Some(0), None][numbering];
                let id = if has_ids { format!("id{place}") } else { String::new() };
                let head = json!({"index": index, "id": id, "function": {"name": "delegate", "arguments": ""}});
                let rest = pieces(arguments, size).into_iter().map(move |piece| json!({"index": index, "id": "", "function": {"arguments": piece}}));
                [head].into_iter().chain(rest).map(|call| json!({"tool_calls": [call]}))
            });
            let (reply, _) = assemble(deltas);
            prop_assert_eq!(reply.calls.iter().map(|call| call.arguments.clone()).collect::<Vec<_>>(), arguments);
            prop_assert_eq!(reply.calls.iter().map(|call| &call.id).collect::<std::collections::HashSet<_>>().len(), tasks.len());
        }
    }
}
