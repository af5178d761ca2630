//! One owner's search index, in SQLite's FTS5. It holds nothing of its own, and is rebuilt if it is lost.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::{notes, sqlite, words};
use crate::agent::history;
use crate::agent::workspace::Workspace;
use crate::people::Party;
use crate::store::Reader;

/// A word in more exchanges than this says little, and would be slow to rank by.
const COMMON: usize = 1500;
const MOST_WORDS: usize = 24;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS said (position INTEGER PRIMARY KEY, session TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS said_words USING fts5 (words, content = '', tokenize = 'porter unicode61');
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS notes USING fts5 (words, path UNINDEXED, text UNINDEXED, tokenize = 'porter unicode61');
    CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB);
";

/// A session's name, and a position in it.
pub type Place = (String, u64);

pub struct Index(Connection);

impl Index {
    pub fn with<T>(path: &Path, work: impl Fn(&Self) -> Result<T>) -> Result<T> {
        sqlite::with_file(path, SCHEMA, |connection| work(&Self(connection)))
    }

    /// Takes in what has been said since it last did. Positions only grow, so the greatest one marks how far it has got.
    pub fn add_history(&self, reader: &impl Reader, party: &Party) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        // A linked account brings exchanges that are older than the mark.
        if self.0.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize
            != party.former_ids.len()
        {
            self.0.execute_batch("DELETE FROM said; INSERT INTO said_words (said_words) VALUES ('delete-all');")?;
            self.0.pragma_update(None, "user_version", party.former_ids.len() as i64)?;
        }
        let last: i64 = self.0.query_row("SELECT ifnull(max(position), 0) FROM said", [], |row| row.get(0))?;
        let (mut place, mut text) = (
            self.0.prepare("INSERT INTO said VALUES (?, ?)")?,
            self.0.prepare("INSERT INTO said_words (rowid, words) VALUES (?, ?)")?,
        );
        let mut added = Ok(0);
        history::walk(reader, party.id, last.cast_unsigned() + 1, |session, position, exchange| {
            let position = position.cast_signed();
            let add = |_| {
                place
                    .execute(params![position, session])
                    .and_then(|_| text.execute(params![position, words::for_index(&exchange.words())]))
            };
            added = std::mem::replace(&mut added, Ok(0)).and_then(add);
        })?;
        added?;
        Ok(transaction.commit()?)
    }

    /// Follows the notes, which people edit by hand.
    pub fn add_notes(&self, workspace: Option<&Workspace>) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        let mut known: HashMap<String, String> = self
            .0
            .prepare("SELECT path, stamp FROM files")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?;
        let forget = |path: &str| {
            self.0
                .execute("DELETE FROM notes WHERE path = ?", [path])
                .and_then(|_| self.0.execute("DELETE FROM files WHERE path = ?", [path]))
        };
        for (workspace, file) in workspace
            .iter()
            .flat_map(|workspace| notes::files(workspace).into_iter().map(move |file| (workspace, file)))
        {
            let stamp = format!("{} {:?}", file.bytes, file.modified);
            match known.remove(&file.path) {
                Some(indexed) if indexed == stamp => continue,
                Some(_) => drop(forget(&file.path)?),
                None => {}
            }
            self.0.execute("INSERT INTO files VALUES (?, ?)", [&file.path, &stamp])?;
            for passage in notes::passages(&workspace.read_text(&file.path).unwrap_or_default()) {
                self.0.execute(
                    "INSERT INTO notes VALUES (?, ?, ?)",
                    [&words::for_index(&passage), &file.path, &passage],
                )?;
            }
        }
        known.keys().try_for_each(|gone| forget(gone).map(drop))?;
        Ok(transaction.commit()?)
    }

    /// Paths and passages, best first. With no words, any.
    pub fn notes(&self, words: &[String], most: usize) -> Result<Vec<(String, String)>> {
        let terms: Vec<String> = words.iter().take(MOST_WORDS).map(|word| words::as_term(word)).collect();
        let filter = if terms.is_empty() { "?1 = ''" } else { "notes MATCH ?1 ORDER BY rank" };
        let mut query = self.0.prepare(&format!("SELECT path, text FROM notes WHERE {filter} LIMIT {most}"))?;
        Ok(query.query_map([terms.join(" OR ")], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }

    /// Best first by their rarer words, or else latest first.
    pub fn said(&self, words: &[String], most: usize) -> Result<Vec<Place>> {
        let mut count = self.0.prepare(&format!(
            "SELECT count(*) FROM (SELECT 1 FROM said_words WHERE said_words MATCH ? LIMIT {COMMON})"
        ))?;
        let (mut rare, mut common) = (Vec::new(), Vec::new());
        for term in words.iter().take(MOST_WORDS).map(|word| words::as_term(word)) {
            match count.query_row([&term], |row| row.get::<_, u32>(0))? as usize {
                0 => {}
                COMMON.. => common.push(term),
                _ => rare.push(term),
            }
        }
        let (found, terms) = match (words.is_empty(), rare.is_empty(), common.is_empty()) {
            (true, ..) => ("position FROM said WHERE ?1 = '' ORDER BY 1 DESC", String::new()),
            (_, false, _) => {
                ("rowid FROM said_words WHERE said_words MATCH ?1 ORDER BY rank, rowid DESC", rare.join(" OR "))
            }
            (.., false) => {
                ("rowid FROM said_words WHERE said_words MATCH ?1 ORDER BY rowid DESC", common.join(" AND "))
            }
            _ => return Ok(Vec::new()),
        };
        let mut session = self.0.prepare("SELECT session FROM said WHERE position = ?")?;
        let place = |position: i64| Ok((session.query_row([position], |row| row.get(0))?, position.cast_unsigned()));
        let positions: Vec<i64> = self
            .0
            .prepare(&format!("SELECT {found} LIMIT {most}"))?
            .query_map([terms], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        positions.into_iter().map(place).collect()
    }

    /// `key` stands for a text and the model that embedded it.
    pub fn vector(&self, key: &str) -> Result<Option<Vec<f32>>> {
        let bytes: Option<Vec<u8>> =
            self.0.query_row("SELECT vector FROM vectors WHERE text = ?", [key], |row| row.get(0)).optional()?;
        Ok(bytes.map(|bytes| bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect()))
    }

    pub fn keep_vectors(&self, vectors: &[(String, Vec<f32>)]) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        for (key, vector) in vectors {
            let bytes: Vec<u8> = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
            self.0.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", params![key, bytes])?;
        }
        Ok(transaction.commit()?)
    }
}
