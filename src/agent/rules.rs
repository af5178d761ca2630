//! Lasting instructions, which every agent that works for an owner is given.

use serde::{Deserialize, Serialize};

use crate::store::{self, Log, OwnerId, Reader, Tx};
use crate::text::one_line;

pub const MOST_CHARACTERS: usize = 4000;
pub const MOST_RULES: usize = 100;

const RULES: Log<String> = Log::new("rules");

/// One list of rules.
pub struct Book(OwnerId, String);

impl Book {
    pub fn of_chat(owner: OwnerId) -> Self {
        Self(owner, "chat".to_owned())
    }

    pub fn of_team(owner: OwnerId, team: u64) -> Self {
        Self(owner, format!("team/{team}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleId(u64);

impl std::fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

pub enum Addition {
    Added(Vec<String>),
    AlreadyThere,
    NoRoom,
}

pub fn list(reader: &impl Reader, book: &Book) -> store::Result<Vec<(RuleId, String)>> {
    Ok(RULES.since(reader, book.0, &book.1, 0)?.into_iter().map(|(id, rule)| (RuleId(id), rule)).collect())
}

pub fn texts(reader: &impl Reader, book: &Book) -> store::Result<Vec<String>> {
    Ok(list(reader, book)?.into_iter().map(|(_, rule)| rule).collect())
}

/// The rules that `text` holds: one a line, with or without a bullet.
pub fn split(text: &str) -> Vec<String> {
    let without_bullet = |line: &str| match line.trim().strip_prefix(['-', '•', '*']) {
        // `**Never**` and `-5 °C` start with no bullet.
        Some(rest) if !rest.starts_with(|next: char| next.is_ascii_digit() || matches!(next, '-' | '*')) => {
            one_line(rest)
        }
        _ => one_line(line),
    };
    text.lines().map(without_bullet).filter(|rule| !rule.is_empty()).collect()
}

/// Adds all that are new, or none.
pub fn add(tx: &mut Tx, book: &Book, wanted: &[String]) -> store::Result<Addition> {
    let mut rules = texts(tx, book)?;
    let known = rules.len();
    for rule in wanted {
        if !rules.iter().any(|other| other.to_lowercase() == rule.to_lowercase()) {
            rules.push(rule.clone());
        }
        if rules.len() > MOST_RULES || rules.iter().map(|rule| rule.chars().count()).sum::<usize>() > MOST_CHARACTERS {
            return Ok(Addition::NoRoom);
        }
    }
    let added = rules.split_off(known);
    for rule in &added {
        RULES.append(tx, book.0, &book.1, rule)?;
    }
    Ok(if added.is_empty() { Addition::AlreadyThere } else { Addition::Added(added) })
}

/// For after two people's rules have become one list.
pub fn drop_repeats(tx: &mut Tx, owner: OwnerId) -> store::Result<()> {
    let (book, mut known) = (&Book::of_chat(owner), std::collections::HashSet::new());
    let repeats = list(tx, book)?.into_iter().filter(|(_, rule)| !known.insert(rule.to_lowercase()));
    repeats.into_iter().try_for_each(|(id, _)| remove(tx, book, id))
}

pub fn remove(tx: &mut Tx, book: &Book, RuleId(id): RuleId) -> store::Result<()> {
    RULES.remove(tx, book.0, &book.1, id..=id)
}

pub fn clear(tx: &mut Tx, book: &Book) -> store::Result<()> {
    RULES.remove(tx, book.0, &book.1, 0..=u64::MAX)
}
