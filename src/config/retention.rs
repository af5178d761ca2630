//! For how long what only grows is kept.

use std::collections::HashMap;

use super::values::{self, Parsed};
use crate::text::tell;

const FOREVER: &str = "forever";
const MOST_DAYS: u16 = 36_500;

/// In days. `None` is for ever.
#[derive(Clone, Copy)]
pub struct Retention {
    /// What was said in conversations.
    pub history: Option<u16>,
    /// The whole of what tools gave, and each day's list of calls.
    pub details: Option<u16>,
    /// Runs that have ended, teams' messages, and worlds' conversations.
    pub runs: Option<u16>,
    pub spend: Option<u16>,
}

impl Retention {
    pub(super) const KEYS: &[&str] = &["history_days", "details_days", "runs_days", "spend_days"];

    pub(super) fn resolve(given: &HashMap<String, String>) -> Parsed<Self> {
        // Other programs take 0 for "for ever", so it must never mean "not at all".
        let days = |key: &str, usual| match given.get(key) {
            None => Ok(usual),
            Some(text) if text.eq_ignore_ascii_case(FOREVER) => Ok(None),
            Some(text) => values::number(text, 1..=MOST_DAYS)
                .map(Some)
                .map_err(|_| tell!("config-days", most = MOST_DAYS.to_string())),
        };
        Ok(Self {
            history: days("history_days", None)?,
            details: days("details_days", Some(90))?,
            runs: days("runs_days", Some(180))?,
            spend: days("spend_days", Some(400))?,
        })
    }
}
