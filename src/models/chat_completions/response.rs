//! Builds a reply from the chunks of a stream, as loosely as compatible servers write them.

use serde::Deserialize;

use crate::models::meter::Reading;
use crate::models::{Fault, FaultKind, LiveText, Reply, ToolCall, Usage};

const LONGEST_ANSWER: usize = 512 << 10;
const MOST_CALLS: usize = 128;

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    extra_content: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    /// A piece of JSON text, though some servers send the object itself.
    arguments: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<InputDetails>,
    prompt_cache_hit_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct InputDetails {
    cached_tokens: Option<u64>,
}

/// The `error` of a body or a chunk.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Complaint {
    Text(String),
    WithStatus { message: String, code: u16 },
    Described { message: String },
    Other(serde_json::Value),
}

impl Complaint {
    pub fn message_in(body: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Refusal {
            #[serde(alias = "detail", alias = "message")]
            error: Complaint,
        }
        let one = serde_json::from_str::<Refusal>(body).ok();
        let refusal = one.or_else(|| serde_json::from_str::<Vec<Refusal>>(body).ok()?.pop())?;
        Some(refusal.error.into_message())
    }

    fn into_message(self) -> String {
        match self {
            Self::Text(message) | Self::WithStatus { message, .. } | Self::Described { message } => message,
            Self::Other(value) => value.to_string(),
        }
    }
}

pub struct Assembler<'a> {
    reply: Reply,
    /// The `index` under which each call was opened.
    indexes: Vec<Option<usize>>,
    finish_reason: Option<String>,
    /// Bytes of the visible text that `live` has.
    shown: usize,
    thinking: Thinking,
    live: &'a LiveText,
    reading: &'a mut Reading,
}

impl<'a> Assembler<'a> {
    pub fn new(model: &str, live: &'a LiveText, reading: &'a mut Reading) -> Self {
        let reply = Reply { model: model.to_owned(), ..Reply::default() };
        Self { reply, indexes: Vec::new(), finish_reason: None, shown: 0, thinking: Thinking::Unknown, live, reading }
    }

    pub fn is_full(&self) -> bool {
        self.reading.bytes_written > LONGEST_ANSWER || self.reply.calls.len() > MOST_CALLS
    }

    pub fn take(&mut self, json: &str) -> Result<(), Fault> {
        let chunk: Chunk = serde_json::from_str(json).map_err(|error| {
            Fault::new(FaultKind::Down, format!("it sent something that is no completion: {error}"))
        })?;
        if let Some(complaint) = chunk.error {
            let status = if let Complaint::WithStatus { code, .. } = complaint { code } else { 500 };
            return Err(Fault::new(FaultKind::of(status, json), complaint.into_message()));
        }
        if let Some(counts @ Counts { prompt_tokens: Some(input @ 1..), .. }) = chunk.usage {
            let cached =
                counts.prompt_tokens_details.and_then(|input| input.cached_tokens).or(counts.prompt_cache_hit_tokens);
            let output = counts.completion_tokens.unwrap_or_default();
            self.reading.reported = Some(Usage { calls: 1, input, cached: cached.unwrap_or_default(), output });
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason);
        }
        let Some(delta) = choice.delta.or(choice.message) else { return Ok(()) };
        if let Some(reasoning) = delta.reasoning_content {
            self.reading.bytes_written += reasoning.len();
            self.reply.reasoning.get_or_insert_default().push_str(&reasoning);
        }
        delta.content.iter().chain(&delta.refusal).for_each(|text| self.write(text));
        delta.tool_calls.into_iter().flatten().for_each(|call| self.extend_call(call));
        Ok(())
    }

    fn write(&mut self, piece: &str) {
        self.reading.bytes_written += piece.len();
        self.reply.text.push_str(piece);
        let visible = self.thinking.visible(&self.reply.text, piece.len());
        if let Some(new) = visible.get(self.shown..).filter(|new| !new.is_empty()) {
            self.live.send_modify(|text| text.push_str(new));
            self.shown = visible.len();
        }
    }

    /// A new id opens a new call whatever its index, since some servers number every call 0.
    fn extend_call(&mut self, delta: CallDelta) {
        let function = delta.function.unwrap_or_default();
        let (id, name) = (delta.id.unwrap_or_default(), function.name.unwrap_or_default());
        let continues = |(call, index): (&ToolCall, &Option<usize>)| {
            let same_place = delta.index.is_none() || *index == delta.index;
            let starts_over =
                !name.is_empty() && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok();
            same_place && (id.is_empty() || id == call.id) && !starts_over
        };
        let place = self.reply.calls.iter().zip(&self.indexes).rposition(continues).unwrap_or_else(|| {
            self.indexes.push(delta.index);
            self.reply.calls.push(ToolCall { id, ..ToolCall::default() });
            self.reply.calls.len() - 1
        });
        let call = &mut self.reply.calls[place];
        let arguments = match function.arguments {
            Some(serde_json::Value::String(piece)) => piece,
            whole => whole.map(|value| value.to_string()).unwrap_or_default(),
        };
        self.reading.bytes_written += name.len() + arguments.len();
        call.arguments.push_str(&arguments);
        call.signature = delta.extra_content.or(call.signature.take());
        if !name.is_empty() {
            call.name = name;
        }
    }

    /// `is_whole` says that the stream marked its own end.
    pub fn finish(mut self, is_whole: bool) -> Result<Reply, Fault> {
        let reason = if self.is_full() { Some("length") } else { self.finish_reason.as_deref() };
        match reason {
            None if !is_whole => return Err(Fault::new(FaultKind::Down, "the answer broke off")),
            Some("error") => return Err(Fault::new(FaultKind::Down, "the answer ended in an error")),
            Some("content_filter") => return Err(Fault::new(FaultKind::Content, "content_filter")),
            reason => self.reply.is_cut_off = reason == Some("length"),
        }
        let mut reply = self.reply;
        if self.thinking != Thinking::Unknown {
            reply.text = self.thinking.visible(&reply.text, 0).to_owned();
        }
        if reply.calls.is_empty() {
            reply.reasoning = None;
            if reply.text.trim().is_empty() {
                return Err(Fault::new(FaultKind::Empty, self.finish_reason.unwrap_or_else(|| "no text".to_owned())));
            }
        }
        let mut ids = std::collections::HashSet::new();
        for call in &mut reply.calls {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
            }
        }
        Ok(reply)
    }
}

/// Local models put their reasoning in a leading `<think>` block of the text.
#[derive(Clone, Copy, PartialEq)]
enum Thinking {
    Unknown,
    Inside,
    EndedAt(usize),
}

impl Thinking {
    const OPEN: &str = "<think>";
    const CLOSE: &str = "</think>";

    /// The part of `text` that is the answer, given that its last `added` bytes are new.
    fn visible<'t>(&mut self, text: &'t str, added: usize) -> &'t str {
        if *self == Self::Unknown {
            match text.trim_start() {
                start if start.starts_with(Self::OPEN) => *self = Self::Inside,
                start if Self::OPEN.starts_with(start) => {}
                _ => *self = Self::EndedAt(0),
            }
        }
        if *self == Self::Inside {
            let from = text.floor_char_boundary(text.len().saturating_sub(added + Self::CLOSE.len()));
            if let Some(at) = text[from..].find(Self::CLOSE) {
                *self = Self::EndedAt(from + at + Self::CLOSE.len());
            }
        }
        match *self {
            Self::EndedAt(0) => text,
            Self::EndedAt(end) => text[end..].trim_start(),
            Self::Unknown | Self::Inside => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn assemble(deltas: impl IntoIterator<Item = Value>) -> (Reply, String) {
        let (live, mut reading) = (LiveText::default(), Reading::default());
        let mut assembler = Assembler::new("m", &live, &mut reading);
        for delta in deltas {
            assembler.take(&json!({"choices": [{"delta": delta}]}).to_string()).unwrap();
        }
        (assembler.finish(true).unwrap(), live.borrow().clone())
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
