//! Joins a paste that the client cut up, or an album, into one message. No other message waits.

use std::time::Duration;

use caravan_bots::{Addressee, Event, Message, Sequel};
use tokio::time::Instant;

use super::Entry;

const PASTE_WAIT: Duration = Duration::from_secs(2);
const ALBUM_WAIT: Duration = Duration::from_secs(1);
/// Parts that were sent further apart are separate messages, even when a backlog delivers them together.
const LONGEST_GAP_SECONDS: i64 = 10;
const MOST_PARTS: usize = 250;

/// The unfinished messages of one conversation, at most one for each sender.
#[derive(Default)]
pub struct Gatherer {
    held: Vec<(Instant, Entry)>,
}

impl Gatherer {
    /// Returns the entries that are now whole, in order.
    pub fn push(&mut self, mut entry: Entry) -> Vec<Entry> {
        let mut whole = Vec::new();
        if let Some(place) = self.held.iter().position(|(_, held)| held.actor == entry.actor) {
            let (_, mut first) = self.held.remove(place);
            if let (Event::Message(start), Event::Message(next)) = (&mut first.event, &entry.event)
                && first.parts.len() < MOST_PARTS
                && continues(start, next)
            {
                join(start, next);
                first.parts.push(entry.id);
                entry = first;
            } else {
                whole.push(first);
            }
        }
        let sequel = if let Event::Message(message) = &entry.event { message.sequel.as_ref() } else { None };
        match sequel {
            Some(Sequel::Paste { .. }) => self.held.push((Instant::now() + PASTE_WAIT, entry)),
            Some(Sequel::Album { .. }) => self.held.push((Instant::now() + ALBUM_WAIT, entry)),
            None => whole.push(entry),
        }
        whole
    }

    /// When the first wait for a further part runs out.
    pub fn deadline(&self) -> Option<Instant> {
        self.held.iter().map(|(deadline, _)| *deadline).min()
    }

    pub fn take_due(&mut self, now: Instant) -> Vec<Entry> {
        self.held.extract_if(.., |(deadline, _)| *deadline <= now).map(|(_, entry)| entry).collect()
    }
}

fn continues(start: &Message, next: &Message) -> bool {
    match &start.sequel {
        Some(Sequel::Paste { .. }) => {
            // A paste may well go on with a path, but not with a lone command.
            let is_command = next.text.strip_prefix('/').is_some_and(|name| name.chars().all(char::is_alphabetic));
            !is_command && next.attachments.is_empty() && next.sent_at - start.sent_at <= LONGEST_GAP_SECONDS
        }
        album => *album == next.sequel,
    }
}

fn join(start: &mut Message, next: &Message) {
    match &start.sequel {
        Some(Sequel::Paste { gap }) => start.text.push_str(gap),
        _ if start.text.is_empty() || next.text.is_empty() => {}
        _ => start.text.push('\n'),
    }
    start.text.push_str(&next.text);
    start.attachments.extend(next.attachments.iter().cloned());
    (start.sequel, start.sent_at) = (next.sequel.clone(), next.sent_at);
    if next.addressee == Addressee::Us {
        start.addressee = Addressee::Us;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn entry(id: u64, actor: u8, sequel: Option<Sequel>) -> Entry {
        let message = Message { text: format!("<{id}>"), sequel, ..Message::default() };
        let route = json!({"owner": 1, "bot": "", "chat": {"id": "", "is_group": true}, "language": "en"});
        let sender = json!({"id": actor.to_string(), "name": ""});
        serde_json::from_value(
            json!({"id": id, "route": route, "actor": actor, "sender": sender, "event": {"message": message}}),
        )
        .unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_part_comes_out_once_in_its_senders_order_and_whole_messages_never_wait(
            arrivals in prop::collection::vec((0..3u8, 0..5u8), 0..40),
        ) {
            let (mut gatherer, mut out) = (Gatherer::default(), Vec::new());
            for (id, &(actor, kind)) in (0..).zip(&arrivals) {
                let sequel = match kind {
                    0 => Some(Sequel::Paste { gap: String::new() }),
                    1 | 2 => Some(Sequel::Album { id: kind.to_string() }),
                    _ => None,
                };
                out.extend(gatherer.push(entry(id, actor, sequel.clone())));
                let is_out = out.iter().any(|entry| entry.id == id || entry.parts.contains(&id));
                prop_assert_eq!(is_out, sequel.is_none());
            }
            out.extend(gatherer.take_due(Instant::now() + PASTE_WAIT));
            prop_assert!(gatherer.deadline().is_none());
            for actor in 0..3 {
                let sent: String = (0..).zip(&arrivals).filter(|(_, each)| each.0 == actor).map(|(id, _)| format!("<{id}>")).collect();
                let theirs = out.iter().filter(|entry| entry.sender.id == actor.to_string());
                let got: String = theirs.map(|entry| match &entry.event {
                    Event::Message(message) => message.text.replace('\n', ""),
                    _ => String::new(),
                }).collect();
                prop_assert_eq!(got, sent);
            }
        }
    }
}
