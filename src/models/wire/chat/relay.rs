//! Passes a client's request and its reply through, changing only what this model would refuse.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::ClientRequest;
use super::request::{self, StreamOptions};
use crate::models::transcript::raw;
use crate::models::wire::draft::Draft;
use crate::models::wire::quirks::Quirk;
use crate::models::wire::{Answer, Attempt, encode};
use crate::models::{Fault, FaultKind, Listener};

type Fields<'a> = BTreeMap<&'a str, Cow<'a, RawValue>>;

/// The fields that each quirk takes out.
const REFUSED: [(Quirk, &[&str]); 5] = [
    (Quirk::NoStreamOptions, &["stream_options"]),
    (Quirk::NoCacheMarks, &["cache_control", "prompt_cache_key"]),
    (Quirk::NoSampling, &["temperature", "top_p"]),
    (Quirk::NoForcedChoice, &["tool_choice"]),
    (Quirk::NoEffort, &["reasoning_effort"]),
];

pub fn render(client: &ClientRequest, attempt: &Attempt<'_>) -> Result<Vec<u8>, Fault> {
    let mut fields: Fields<'_> =
        client.fields.iter().map(|(name, value)| (name.as_str(), Cow::Borrowed(&**value))).collect();
    fields.insert("model", Cow::Owned(raw(&attempt.model.id)));
    if !client.is_streamed {
        fields.remove("stream_options");
    } else if !client.wants_usage {
        fields.insert("stream_options", Cow::Owned(raw(&StreamOptions { include_usage: true })));
    }
    if let Some(limit) = attempt.allowance.or(client.longest_answer) {
        fields.retain(|name, _| !matches!(*name, "max_tokens" | "max_completion_tokens"));
        let name = if request::takes_new_limit_name(attempt) { "max_completion_tokens" } else { "max_tokens" };
        fields.insert(name, Cow::Owned(raw(&attempt.within_limit(limit))));
    }
    for (_, names) in REFUSED.iter().filter(|(quirk, _)| attempt.quirks.has(*quirk)) {
        fields.retain(|name, _| !names.contains(name));
    }
    if [Quirk::Rewritten, Quirk::NeedsSignatures, Quirk::NoThoughts].into_iter().any(|quirk| attempt.quirks.has(quirk))
    {
        fields.insert("messages", Cow::Owned(raw(&request::messages(attempt.job.request()?, attempt))));
    } else if let Some(messages) = client.fields.get("messages").filter(|_| attempt.needs_reasoning_field()) {
        fields.insert("messages", Cow::Owned(with_reasoning_fields(messages)?));
    }
    encode(&fields)
}

/// The quirks that a client's own fields may have brought on, and that so say nothing of other requests.
pub fn own_quirks(client: &ClientRequest) -> impl Iterator<Item = Quirk> {
    let is_sent = |names: &[&str]| names.iter().any(|name| client.fields.contains_key(*name));
    REFUSED.into_iter().filter(move |(_, names)| is_sent(names)).map(|(quirk, _)| quirk)
}

fn with_reasoning_fields(messages: &RawValue) -> Result<Box<RawValue>, Fault> {
    let messages = serde_json::from_str::<Vec<BTreeMap<String, &RawValue>>>(messages.get());
    let (mut messages, none) =
        (messages.map_err(|error| Fault::new(FaultKind::Rejected, format!("messages: {error}")))?, raw(""));
    for message in
        messages.iter_mut().filter(|message| message.get("role").is_some_and(|role| role.get() == "\"assistant\""))
    {
        let reasoning = message.entry("reasoning_content".to_owned()).or_insert(&none);
        if reasoning.get() == "null" {
            *reasoning = &none;
        }
    }
    Ok(raw(&messages))
}

/// Holds a stream's chunks back until it has real output, so that a failure before then is never seen.
pub struct Forwarder<'a> {
    listener: &'a dyn Listener,
    wants_usage: bool,
    held: Vec<String>,
}

impl<'a> Forwarder<'a> {
    pub fn new(client: &ClientRequest, listener: &'a dyn Listener) -> Self {
        Self { listener, wants_usage: client.wants_usage, held: Vec::new() }
    }

    /// `draft` has taken the chunk, and `had_usage` before that.
    pub fn pass(&mut self, chunk: &str, draft: &Draft<'_>, had_usage: bool) {
        // We asked for the count. A client that did not may expect a choice in every chunk.
        if !self.wants_usage && !had_usage && draft.reading.output.is_some() && !has_choice(chunk) {
            return;
        }
        if draft.reading.bytes_written == 0 {
            return self.held.push(chunk.to_owned());
        }
        self.release();
        self.listener.forward(chunk);
    }

    pub fn finish(mut self) -> Answer {
        self.release();
        Answer::Forwarded
    }

    fn release(&mut self) {
        self.held.drain(..).for_each(|chunk| self.listener.forward(&chunk));
    }
}

fn has_choice(chunk: &str) -> bool {
    #[derive(Deserialize)]
    struct Chunk {
        choices: Vec<IgnoredAny>,
    }
    serde_json::from_str(chunk).is_ok_and(|chunk: Chunk| !chunk.choices.is_empty())
}
