//! An owner's memory: their notes and all that was said in their conversations, to add to, search and forget.

mod forgetting;
mod index;
mod meaning;
pub mod notes;
pub mod sqlite;
pub mod words;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

pub use self::forgetting::Mentions;
use self::index::Index;
pub use self::words::of_query as words_of;
use super::history;
use super::workspace::Workspaces;
use crate::current::Current;
use crate::lanes::Turnstiles;
use crate::models::{Models, Order};
use crate::people::{self, Party};
use crate::store::{OwnerId, Store};
use crate::text::one_line;

/// Where long results of tools are kept.
pub const OUTPUTS: &str = ".outputs/";
const INDEXED_EVERY: u64 = 128;
const MOST_STALE: usize = 50;
const MOST_OF_EACH: usize = 5;
const EXCERPT_CHARACTERS: usize = 400;

#[derive(Clone, PartialEq, Serialize, ToSchema)]
#[schema(as = MemoryHit)]
pub struct Hit {
    /// A note's path, or the date of an exchange.
    pub source: String,
    pub text: String,
}

pub struct Memory {
    pub workspaces: Workspaces,
    indexes: PathBuf,
    store: Store,
    models: Current<Arc<Models>>,
    turnstiles: Turnstiles<OwnerId>,
    /// How many each owner has had since the start.
    exchanges: Mutex<HashMap<OwnerId, u64>>,
}

impl Memory {
    pub fn new(workspaces: PathBuf, indexes: PathBuf, store: Store, models: Current<Arc<Models>>) -> Self {
        Self {
            workspaces: Workspaces(workspaces),
            indexes,
            store,
            models,
            turnstiles: Turnstiles::default(),
            exchanges: Mutex::default(),
        }
    }

    /// The text of `MEMORY.md`.
    pub async fn shown(self: &Arc<Self>, owner: OwnerId) -> Result<String> {
        self.exclusively(owner, |memory, party| {
            Ok(memory.workspaces.find(party).and_then(|it| it.read_text(notes::MEMORY).ok()).unwrap_or_default())
        })
        .await
    }

    /// Says whether it was new.
    pub async fn save(self: &Arc<Self>, owner: OwnerId, text: &str) -> Result<bool> {
        let line = format!("- {}", one_line(text).trim_start_matches("- "));
        self.exclusively(owner, move |memory, party| {
            let workspace = memory.workspaces.open(party)?;
            let known = workspace.read_text(notes::MEMORY).unwrap_or_default();
            let is_new = known.lines().all(|other| other.trim() != line);
            if is_new {
                let gap = if known.is_empty() || known.ends_with('\n') { "" } else { "\n" };
                workspace.append(notes::MEMORY, format!("{gap}{line}\n").as_bytes())?;
            }
            Ok(is_new)
        })
        .await
    }

    /// Notes and then exchanges, each best first. `order` pays for embeddings, where a model is set for them.
    pub async fn search(self: &Arc<Self>, order: &Order, query: &str) -> Result<Vec<Hit>> {
        let words = words::of_query(query);
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let sought = words.clone();
        let mut hits = self
            .with_index(order.payer, move |memory, party, index| memory.look_up(party, index, &sought, MOST_OF_EACH))
            .await?;
        for hit in self.near_in_meaning(order, query).await? {
            hits.extend((!hits.contains(&hit)).then_some(hit));
        }
        Ok(hits.into_iter().map(|hit| Hit { text: excerpt(&hit.text, &words), ..hit }).collect())
    }

    /// Now and then it brings the index up to date in the background, so that a search has little to add.
    pub fn note_exchange(self: Arc<Self>, owner: OwnerId) {
        if self.exchanges.lock().entry(owner).and_modify(|count| *count += 1).or_insert(1).is_multiple_of(INDEXED_EVERY)
        {
            tokio::spawn(async move {
                self.with_index(owner, |_, _, _| Ok(())).await.inspect_err(|error| tracing::warn!("{error:#}"))
            });
        }
    }

    fn look_up(&self, party: &Party, index: &Index, words: &[String], most: usize) -> Result<Vec<Hit>> {
        let mut hits: Vec<Hit> =
            index.notes(words, most)?.into_iter().map(|(source, text)| Hit { source, text }).collect();
        let enough = hits.len() + most;
        // An exchange that `/retry` has replaced stays in the index.
        for (session, position) in index.said(words, most + MOST_STALE)? {
            if hits.len() == enough {
                break;
            }
            let exchange = Handle::current()
                .block_on(self.store.read(|reader| history::exchange_at(reader, party.id, &session, position)))?;
            hits.extend(
                exchange.map(|exchange| Hit { source: exchange.at.strftime("%F").to_string(), text: exchange.words() }),
            );
        }
        Ok(hits)
    }

    fn index_of(&self, owner: OwnerId) -> PathBuf {
        self.indexes.join(format!("{owner}.sqlite"))
    }

    /// The index is up to date when `work` gets it.
    async fn with_index<T: Send + 'static>(
        self: &Arc<Self>,
        owner: OwnerId,
        work: impl Fn(&Self, &Party, &Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.exclusively(owner, move |memory, party| {
            Index::with(&memory.index_of(party.id), |index| {
                Handle::current().block_on(memory.store.read(|reader| Ok(index.add_history(reader, party))))??;
                index.add_notes(memory.workspaces.find(party).as_ref())?;
                work(memory, party, index)
            })
        })
        .await
    }

    /// On a thread that may block, and with nothing else at work on this owner's memory.
    async fn exclusively<T: Send + 'static>(
        self: &Arc<Self>,
        owner: OwnerId,
        work: impl FnOnce(&Self, &Party) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (memory, party) = (Arc::clone(self), self.store.read(|reader| people::known(reader, owner)).await?);
        let turn = self.turnstiles.enter(party.id).await;
        spawn_blocking(move || (work(&memory, &party), turn).0).await?
    }
}

/// The stretch that holds the most of the words.
fn excerpt(text: &str, words: &[String]) -> String {
    let characters: Vec<char> = one_line(text).chars().collect();
    let stretch = |start: usize| String::from_iter(characters[start..].iter().take(EXCERPT_CHARACTERS));
    let starts = (0..=characters.len().saturating_sub(EXCERPT_CHARACTERS / 2)).step_by(EXCERPT_CHARACTERS / 2);
    let missing = |start: &usize| {
        let stretch = stretch(*start).to_lowercase();
        words.iter().filter(|word| !stretch.contains(*word)).count()
    };
    let start = starts.min_by_key(missing).unwrap_or_default();
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), stretch(start), mark(start + EXCERPT_CHARACTERS < characters.len()))
}
