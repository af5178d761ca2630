//! What has been said in a conversation, and how much of it a model is shown.

use serde::{Deserialize, Serialize};

use crate::models::Message;
use crate::models::routing::Verdict;
use crate::store::{self, Log, OwnerId, Reader, Records, Tx};

/// Past this, the window drops to half at once. Sliding it each turn would defeat the vendors' prefix caches.
const LARGEST_WINDOW_BYTES: usize = 64 << 10;

const EXCHANGES: Log<Exchange> = Log::new("history");
const PINS: Records<String> = Records::new("pinned models");
const MARKS: Records<Marks> = Records::new("history marks");

/// A message, and all that answered it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    /// The run that answered.
    pub run: u64,
    pub actor: OwnerId,
    pub messages: Vec<Message>,
    /// Kept so that it can be retried, and shown to no model.
    pub is_hidden: bool,
    /// Why a turn went where it did.
    pub verdict: Option<Verdict>,
}

impl Exchange {
    /// The label of the model that answered.
    pub fn model(&self) -> Option<&str> {
        let Message::Assistant(reply) = self.messages.last()? else { return None };
        Some(reply.model.as_str()).filter(|model| !model.is_empty())
    }

    fn bytes(&self) -> usize {
        if self.is_hidden { 0 } else { self.messages.iter().map(|message| message.text().len()).sum() }
    }
}

/// Positions in a conversation's history.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Marks {
    session: u64,
    window: u64,
}

#[derive(Clone)]
pub struct History {
    pub owner: OwnerId,
    pub conversation: String,
}

impl History {
    /// The exchanges that a model is shown, but for the one at `except`.
    pub fn window(&self, reader: &impl Reader, except: Option<u64>) -> store::Result<Vec<Vec<Message>>> {
        let exchanges = EXCHANGES.since(reader, self.owner, &self.conversation, self.marks(reader)?.window)?;
        let shown =
            exchanges.into_iter().filter(|(position, exchange)| !exchange.is_hidden && Some(*position) != except);
        Ok(shown.map(|(_, exchange)| exchange.messages).collect())
    }

    /// The session's latest exchange, with its position.
    pub fn latest(&self, reader: &impl Reader) -> store::Result<Option<(u64, Exchange)>> {
        let session = self.marks(reader)?.session;
        Ok(EXCHANGES.newest(reader, self.owner, &self.conversation)?.filter(|(position, _)| *position >= session))
    }

    /// The exchange that a run answered, while it is in the window.
    pub fn of_run(&self, reader: &impl Reader, run: u64) -> store::Result<Option<(u64, Exchange)>> {
        let exchanges = EXCHANGES.since(reader, self.owner, &self.conversation, self.marks(reader)?.window)?;
        Ok(exchanges.into_iter().rfind(|(_, exchange)| exchange.run == run))
    }

    pub fn append(&self, tx: &mut Tx, exchange: &Exchange) -> store::Result<()> {
        let newest = EXCHANGES.append(tx, self.owner, &self.conversation, exchange)?;
        let marks = self.marks(tx)?;
        let window = EXCHANGES.since(tx, self.owner, &self.conversation, marks.window)?;
        // A flat charge for each keeps the window short when its exchanges are tiny or hidden.
        let weight = |exchange: &Exchange| exchange.bytes() + 128;
        if window.iter().map(|(_, exchange)| weight(exchange)).sum::<usize>() <= LARGEST_WINDOW_BYTES {
            return Ok(());
        }
        let mut bytes = 0;
        let kept = window.iter().rev().take_while(|(_, exchange)| {
            bytes += weight(exchange);
            bytes <= LARGEST_WINDOW_BYTES / 2
        });
        let window = kept.last().map_or(newest, |(position, _)| *position);
        MARKS.put(tx, self.owner, &self.conversation, &Marks { window, ..marks })
    }

    /// The name of the model that the conversation is pinned to.
    pub fn pin(&self, reader: &impl Reader) -> store::Result<Option<String>> {
        PINS.get(reader, self.owner, &self.conversation)
    }

    pub fn set_pin(&self, tx: &mut Tx, model: Option<&String>) -> store::Result<()> {
        match model {
            Some(model) => PINS.put(tx, self.owner, &self.conversation, model),
            None => PINS.remove(tx, self.owner, &self.conversation),
        }
    }

    pub fn remove(&self, tx: &mut Tx, position: u64) -> store::Result<()> {
        EXCHANGES.remove(tx, self.owner, &self.conversation, position..=position)
    }

    /// What came before stays stored, and is no longer shown.
    pub fn start_session(&self, tx: &mut Tx) -> store::Result<()> {
        let now = tx.next_id();
        MARKS.put(tx, self.owner, &self.conversation, &Marks { session: now, window: now })
    }

    fn marks(&self, reader: &impl Reader) -> store::Result<Marks> {
        Ok(MARKS.get(reader, self.owner, &self.conversation)?.unwrap_or_default())
    }
}
