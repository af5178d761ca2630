//! Finds where some words stand in an owner's memory, and removes that.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::index::Place;
use super::{Memory, OUTPUTS, excerpt, notes, sqlite, words};
use crate::agent::history::{self, Exchange};
use crate::models::{Message, spend};
use crate::people::Party;
use crate::store::{self, OwnerId, Tx};
use crate::text::{half_width, one_line};

const MOST_EXAMPLES: usize = 5;

/// Removes the run, given by its id, that an erased exchange came from.
pub type EraseRun = fn(&mut Tx, OwnerId, u64) -> store::Result<()>;

#[derive(Default, Serialize, ToSchema)]
pub struct Mentions {
    /// Of notes and summaries.
    pub lines: usize,
    pub exchanges: usize,
    pub examples: Vec<String>,
}

/// In any letter case. A Latin word is not found inside another.
#[derive(Clone)]
struct Phrase(String);

impl Phrase {
    fn new(text: &str) -> Self {
        Self(one_line(&half_width(text).to_lowercase()))
    }

    fn is_in(&self, text: &str) -> bool {
        let (Self(sought), Self(text), is_letter) = (self, Self::new(text), |each: char| each.is_ascii_alphabetic());
        let joins = |left: &str, right: &str| left.ends_with(is_letter) && right.starts_with(is_letter);
        text.match_indices(sought)
            .any(|(at, _)| !joins(&text[..at], sought) && !joins(sought, &text[at + sought.len()..]))
    }

    fn is_in_exchange(&self, exchange: &Exchange) -> bool {
        exchange.messages.iter().any(|message| {
            let calls = if let Message::Assistant(reply) = message { &reply.calls[..] } else { &[] };
            self.is_in(message.text()) || calls.iter().any(|call| self.is_in(&unescaped(&call.arguments)))
        })
    }
}

/// A model may write any character of its arguments as an escape.
fn unescaped(arguments: &str) -> String {
    fn texts(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(texts).collect::<Vec<_>>().join("\n"),
            Value::Object(fields) => fields.values().map(texts).collect::<Vec<_>>().join("\n"),
            other => other.to_string(),
        }
    }
    serde_json::from_str(arguments).map_or_else(|_| arguments.to_owned(), |value| texts(&value))
}

impl Mentions {
    fn note(&mut self, text: &str, phrase: &Phrase) {
        if self.examples.len() < MOST_EXAMPLES {
            self.examples.push(excerpt(text, &words::of_query(&phrase.0)));
        }
    }
}

impl Memory {
    /// With `eraser`, the lines and exchanges that hold the words go, and the index too.
    pub async fn mentions(self: &Arc<Self>, owner: OwnerId, words: &str, eraser: Option<EraseRun>) -> Result<Mentions> {
        let phrase = Phrase::new(words);
        self.exclusively(owner, move |memory, party| {
            let mut mentions = Mentions::default();
            memory.sift_notes(party, &phrase, eraser.is_some(), &mut mentions)?;
            let (found, summaries) = Handle::current().block_on(memory.store.read(|reader| {
                let mut found = Vec::new();
                history::walk(reader, party.id, 0, |session, position, exchange| {
                    let example = if found.len() < MOST_EXAMPLES { exchange.words() } else { String::new() };
                    found.extend(
                        phrase
                            .is_in_exchange(&exchange)
                            .then(|| ((session.to_owned(), position), exchange.run, example)),
                    );
                })?;
                Ok((found, history::summaries(reader, party.id)?))
            }))?;
            mentions.lines +=
                summaries.iter().flat_map(|summary| summary.lines()).filter(|line| phrase.is_in(line)).count();
            mentions.exchanges = found.len();
            found.iter().for_each(|(.., example)| mentions.note(example, &phrase));
            if let Some(erase_run) = eraser {
                let exchanges = found.into_iter().map(|(place, run, _)| (place, run)).collect();
                memory.erase(party, phrase, exchanges, erase_run)?;
            }
            Ok(mentions)
        })
        .await
    }

    /// It holds the words of exchanges that have gone, and the next search makes it again.
    pub async fn remove_index(self: &Arc<Self>, owner: OwnerId) -> Result<()> {
        self.exclusively(owner, Self::remove_index_files).await
    }

    fn remove_index_files(&self, party: &Party) -> Result<()> {
        Ok(party.ids().try_for_each(|id| sqlite::remove(&self.index_of(id)))?)
    }

    /// The lines that stay keep their bytes, whatever their encoding.
    fn sift_notes(&self, party: &Party, phrase: &Phrase, erases: bool, mentions: &mut Mentions) -> Result<()> {
        let Some(workspace) = self.workspaces.find(party) else { return Ok(()) };
        for file in notes::files(&workspace).into_iter().chain(workspace.files(OUTPUTS, 0)) {
            let bytes = workspace.read(&file.path)?;
            let (gone, kept): (Vec<_>, Vec<_>) = bytes
                .split_inclusive(|byte| *byte == b'\n')
                .partition(|line| phrase.is_in(&String::from_utf8_lossy(line)));
            mentions.lines += gone.len();
            gone.iter()
                .for_each(|line| mentions.note(&format!("{}: {}", file.path, String::from_utf8_lossy(line)), phrase));
            if erases && !gone.is_empty() {
                workspace.write(&file.path, &kept.concat())?;
            }
        }
        Ok(())
    }

    /// Each exchange comes with the id of its run.
    fn erase(&self, party: &Party, phrase: Phrase, exchanges: Vec<(Place, u64)>, erase_run: EraseRun) -> Result<()> {
        self.remove_index_files(party)?;
        let owner = party.id;
        let erase = move |tx: &mut Tx| {
            for session in history::all_sessions(tx, owner)? {
                history::keep_in_summary(tx, owner, &session, |line| !phrase.is_in(line))?;
            }
            exchanges.iter().try_for_each(|((session, position), run)| {
                erase_run(tx, owner, *run)?;
                history::erase(tx, owner, session, *position)
            })?;
            spend::unlist(tx, owner, |run| phrase.is_in(&run.title))?;
            tx.shred()
        };
        Ok(Handle::current().block_on(self.store.write(erase))?)
    }
}
