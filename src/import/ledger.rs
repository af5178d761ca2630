//! What earlier moves have brought, so that what has since been renamed or deleted does not come back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Report;
use crate::config::{self, Home};
use crate::disk;
use crate::people::{Party, credentials};
use crate::text::tell;

const FILE: &str = "imported.json";

/// Each item, with a digest of its content if it is a file.
type Items = BTreeMap<String, String>;
type BySource = BTreeMap<String, Items>;

pub struct Ledger {
    file: PathBuf,
    source: String,
    by_source: BySource,
}

impl Ledger {
    pub fn open(home: &Home, source: &Path) -> Result<Self> {
        let file = home.folder(FILE);
        let by_source = parse(&file)?.with_context(|| tell!("import-ledger", path = file.display().to_string()))?;
        Ok(Self { file, source: source.display().to_string(), by_source })
    }

    pub fn get(&self, item: &str) -> Option<&str> {
        self.by_source.get(&self.source)?.get(item).map(String::as_str)
    }

    pub fn has(&self, item: &str) -> bool {
        self.get(item).is_some()
    }

    pub fn items(&self) -> BTreeSet<String> {
        self.by_source.get(&self.source).into_iter().flat_map(Items::keys).cloned().collect()
    }

    pub fn note(&mut self, item: &str, digest: String) {
        self.by_source.entry(self.source.clone()).or_default().insert(item.to_owned(), digest);
    }

    pub fn note_brought(&mut self, report: &Report) {
        report.brought.iter().for_each(|line| self.note(&line.item, String::new()));
    }

    /// Drops the names of their files, workflows and experts. Their own stays, so that no import brings them back.
    pub fn forget(home: &Home, party: &Party) -> Result<()> {
        let file = home.folder(FILE);
        // A damaged one serves no import, and may still hold those names.
        let Ok(mut by_source) = parse(&file)? else { return save(&file, &BySource::new()) };
        let before = by_source.clone();
        by_source.values_mut().for_each(|items| forget_in(items, party));
        if by_source == before { Ok(()) } else { save(&file, &by_source) }
    }

    pub fn save(&self) -> Result<()> {
        save(&self.file, &self.by_source)
    }
}

fn forget_in(items: &mut Items, party: &Party) {
    let is_theirs = |name: &str| party.aliases.contains(&credentials::user(name));
    items.retain(|item, _| match Vec::from_iter(item.splitn(3, '/'))[..] {
        ["workspaces", id, _] => party.ids().all(|own| own.to_string() != id),
        ["users", name, _] => !is_theirs(name),
        _ => true,
    });
    // Someone who is given that name later must not gain their links.
    let users = Vec::from_iter(items.keys().filter(|item| item.strip_prefix("users/").is_some_and(is_theirs)).cloned());
    items.extend(
        users.iter().flat_map(|user| ["chat", "operator"].map(|link| (format!("{user}/{link}"), String::new()))),
    );
}

/// The inner error says that it is damaged.
fn parse(file: &Path) -> Result<serde_json::Result<BySource>> {
    Ok(serde_json::from_str(config::read_text(file)?.as_deref().unwrap_or("{}")))
}

fn save(file: &Path, by_source: &BySource) -> Result<()> {
    disk::replace_file(file, &serde_json::to_vec_pretty(by_source)?)
        .with_context(|| tell!("home-unwritable", path = file.display().to_string()))
}
