//! What became of each thing.

use serde::{Deserialize, Serialize};

use super::Taken;
use crate::text::tell;

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub brought: Vec<Line>,
    /// Caravan has its own, or was given it before.
    pub kept: Vec<Line>,
    pub left: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub item: String,
    /// For what was left, the reason and the cure.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Report {
    pub fn bring(&mut self, item: &str, note: String) {
        self.brought.push(Line { item: item.to_owned(), note });
    }

    pub fn keep(&mut self, item: &str) {
        self.kept.push(Line { item: item.to_owned(), note: String::new() });
    }

    pub fn leave(&mut self, item: &str, why: String) {
        self.left.push(Line { item: item.to_owned(), note: why });
    }

    /// Notes a failure, so that the rest of the move goes on.
    pub fn attempt<T>(&mut self, item: &str, outcome: Taken<T>) -> Option<T> {
        outcome.map_err(|why| self.leave(item, why)).ok()
    }

    /// Notes settings that mean nothing here, by their names.
    pub fn leave_unknown<'a>(&mut self, item: &str, names: impl IntoIterator<Item = &'a String>) {
        let names = Vec::from_iter(names.into_iter().map(String::as_str));
        if !names.is_empty() {
            self.leave(item, tell!("import-no-counterpart", names = names.join(", ")));
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.brought.extend(other.brought);
        self.kept.extend(other.kept);
        self.left.extend(other.left);
    }

    pub fn describe(&self, is_dry_run: bool) -> String {
        let brought = if is_dry_run { tell!("import-would-bring") } else { tell!("import-brought") };
        let parts = [(brought, &self.brought), (tell!("import-kept"), &self.kept), (tell!("import-left"), &self.left)];
        let line = |Line { item, note }: &Line| format!("\n  {item}{}{note}", if note.is_empty() { "" } else { ": " });
        let parts = parts.into_iter().filter(|(_, lines)| !lines.is_empty());
        let parts = parts.map(|(heading, lines)| heading + &String::from_iter(lines.iter().map(line)));
        let ending = match () {
            () if is_dry_run => tell!("import-dry-run"),
            () if self.brought.is_empty() => tell!("import-nothing-new"),
            () if self.brought.iter().any(|line| line.item.starts_with("bots.")) => tell!("import-stop-other"),
            () => tell!("import-done"),
        };
        Vec::from_iter(parts.chain([ending])).join("\n\n")
    }
}
