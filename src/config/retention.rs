//! For how long what only grows is kept.

use std::collections::HashMap;

use super::values::{self, Parsed};
use crate::text::tell;

const FOREVER: &str = "forever";
const MOST: u16 = 36_500;

/// In days, but for `history_megabytes`. `None` is no limit.
#[derive(Clone, Copy)]
pub struct Retention {
    /// What was said in conversations.
    pub history: Option<u16>,
    /// Of each owner's conversations.
    pub history_megabytes: Option<u16>,
    /// The whole of what tools gave, and each day's list of calls.
    pub details: Option<u16>,
    /// Runs that have ended, teams' messages, and worlds' conversations.
    pub runs: Option<u16>,
    pub spend: Option<u16>,
}

impl Retention {
    pub(super) const KEYS: &[&str] = &["history_days", "history_megabytes", "details_days", "runs_days", "spend_days"];

    pub(super) fn resolve(given: &HashMap<String, String>) -> Parsed<Self> {
        // Other programs take 0 for "for ever", so it must never mean "not at all".
        let limit = |key: &str, usual| match given.get(key) {
            None => Ok(usual),
            Some(text) if text.eq_ignore_ascii_case(FOREVER) => Ok(None),
            Some(text) => {
                values::number(text, 1..=MOST).map(Some).map_err(|_| tell!("config-keep", most = MOST.to_string()))
            }
        };
        Ok(Self {
            history: limit("history_days", None)?,
            history_megabytes: limit("history_megabytes", Some(200))?,
            details: limit("details_days", Some(90))?,
            runs: limit("runs_days", Some(180))?,
            spend: limit("spend_days", Some(400))?,
        })
    }
}
