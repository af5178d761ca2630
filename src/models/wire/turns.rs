//! Puts a transcript in the order that every vendor demands: each call has one result, right after it.

use std::collections::HashSet;

use serde_json::value::RawValue;

use crate::models::{Media, Message, Thought, ToolCall};
use crate::text::digest;

pub const NO_RESULT: &str = include_str!("../../../prompts/agent/no-result.md");

pub enum Turn<'a> {
    User(Vec<Part<'a>>),
    Assistant { text: &'a str, thoughts: &'a [Thought], calls: Vec<Call<'a>> },
}

pub enum Part<'a> {
    Text(&'a str),
    Media(&'a Media),
}

pub struct Call<'a> {
    pub id: String,
    pub name: &'a str,
    /// Always an object: servers parse past calls, and would refuse the very request that reports a broken one.
    pub arguments: &'a RawValue,
    pub signature: Option<&'a str>,
    pub result: &'a str,
}

/// What `model` wrote keeps its ids, and from the message `first_with_thoughts` on, its thoughts too.
pub fn arrange<'a>(
    transcript: impl Iterator<Item = &'a Message>,
    model: &str,
    first_with_thoughts: usize,
) -> Vec<Turn<'a>> {
    let (mut turns, mut ids) = (Vec::new(), HashSet::new());
    // The latest assistant's turn, and its calls that have no result yet.
    let (mut asking, mut open) = (0, Vec::<(usize, &str)>::new());
    for (place, message) in transcript.enumerate() {
        let part = match message {
            Message::User(text) if text.trim().is_empty() => continue,
            Message::User(text) => Part::Text(text),
            Message::Media(media) => Part::Media(media),
            Message::Assistant(reply) if reply.text.trim().is_empty() && reply.calls.is_empty() => continue,
            Message::Assistant(reply) => {
                let (is_own, with_thoughts) = (reply.model == model, place >= first_with_thoughts);
                let call = |call: &'a ToolCall| Call {
                    id: unique_id(&call.id, is_own, &mut ids),
                    name: &call.name,
                    arguments: object(&call.arguments),
                    signature: call.signature.as_deref().filter(|_| is_own && with_thoughts),
                    result: NO_RESULT.trim_end(),
                };
                let thoughts = if is_own && with_thoughts { reply.thoughts.as_slice() } else { &[] };
                (asking, open) = (turns.len(), reply.calls.iter().map(|call| call.id.as_str()).enumerate().collect());
                turns.push(Turn::Assistant {
                    text: &reply.text,
                    thoughts,
                    calls: reply.calls.iter().map(call).collect(),
                });
                continue;
            }
            Message::ToolResult { call, text } => {
                let answered = open.iter().position(|(_, id)| id == call).map(|place| open.remove(place).0);
                if let (Some(place), Some(Turn::Assistant { calls, .. })) = (answered, turns.get_mut(asking)) {
                    calls[place].result = text;
                }
                continue;
            }
        };
        match turns.last_mut() {
            Some(Turn::User(parts)) => parts.push(part),
            _ => turns.push(Turn::User(vec![part])),
        }
    }
    turns
}

fn object(arguments: &str) -> &RawValue {
    let parsed = serde_json::from_str::<&RawValue>(arguments).ok().filter(|json| json.get().starts_with('{'));
    parsed.or_else(|| serde_json::from_str("{}").ok()).unwrap_or(RawValue::NULL)
}

/// Nine letters suit every vendor. They follow from the id, so that a prefix stays the same from call to call.
fn unique_id(id: &str, is_own: bool, taken: &mut HashSet<String>) -> String {
    let derived = (0u32..).map(|repeat| {
        let mut random = fastrand::Rng::with_seed(digest((id, repeat)));
        std::iter::repeat_with(|| random.alphanumeric()).take(9).collect()
    });
    is_own.then(|| id.to_owned()).into_iter().chain(derived).find(|id| taken.insert(id.clone())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::models::Reply;

    fn message((kind, id): (u8, u8)) -> Message {
        let call = |id: u8| ToolCall { id: format!("f.read:{id}"), ..ToolCall::default() };
        match kind {
            0 => Message::User("asked".into()),
            1 => Message::Assistant(Reply { calls: vec![call(id), call(0)], ..Reply::default() }),
            _ => Message::ToolResult { call: call(id).id, text: "result".into() },
        }
    }

    fn ids(messages: &[Message]) -> Vec<String> {
        let calls = |turn| if let Turn::Assistant { calls, .. } = turn { calls } else { Vec::new() };
        arrange(messages.iter(), "other", 0).into_iter().flat_map(calls).map(|call| call.id).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn foreign_ids_become_safe_distinct_and_stable(moves in prop::collection::vec((0..4u8, 0..3u8), 1..30)) {
            let messages: Vec<Message> = moves.into_iter().map(message).collect();
            let all = ids(&messages);
            prop_assert!(all.iter().all(|id| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())));
            prop_assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
            prop_assert!(all.starts_with(&ids(&messages[..messages.len() / 2])));
        }
    }
}
