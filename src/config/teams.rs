//! Who may have team members that are programs, and what those are given.

use std::collections::HashMap;
use std::time::Duration;

use super::layer::Variables;
use super::values::{self, Parsed};

const USUAL_SILENCE: Duration = Duration::from_mins(8);
/// A shorter value is no secret, and masking it would only garble text.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone)]
pub struct TeamSettings {
    /// Besides the operator: platform ids, user names, or `everyone`.
    pub users: Vec<String>,
    /// Those that the operator has named for passing on, with their values.
    pub variables: Vec<(String, String)>,
    /// After so long without a sign of life, a program has failed.
    pub silence: Duration,
}

impl TeamSettings {
    pub(super) const KEYS: &[&str] = &["users", "env", "silence_seconds"];

    pub(super) fn resolve(given: &HashMap<String, String>, variables: &Variables) -> Parsed<Self> {
        let list = |key: &str| given.get(key).map(|value| values::list(value)).unwrap_or_default();
        let with_value = |name: String| Some((name.clone(), variables.get(&name)?.clone()));
        Ok(Self {
            users: list("users").iter().map(|user| user.to_lowercase()).collect(),
            variables: list("env").into_iter().filter_map(with_value).collect(),
            silence: given.get("silence_seconds").map_or(Ok(USUAL_SILENCE), |value| values::seconds(value))?,
        })
    }

    /// What a program prints goes into prompts and chats, where its keys must not.
    pub fn masked(&self, text: String) -> String {
        let is_secret = |name: &str| {
            ["KEY", "TOKEN", "SECRET", "PASS", "AUTH"].iter().any(|word| name.to_uppercase().contains(word))
        };
        let secrets = self.variables.iter().filter(|(name, value)| is_secret(name) && value.len() >= SHORTEST_SECRET);
        secrets.fold(text, |text, (_, value)| text.replace(value, "****"))
    }
}
