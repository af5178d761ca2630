//! What earlier moves have brought, so that what has since been renamed or deleted does not come back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Report;
use crate::config::{self, Home};
use crate::text::tell;

/// Each item, with a digest of its content if it is a file.
type Items = BTreeMap<String, String>;

pub struct Ledger {
    file: PathBuf,
    source: String,
    by_source: BTreeMap<String, Items>,
}

impl Ledger {
    pub fn open(home: &Home, source: &Path) -> Result<Self> {
        let file = home.folder("imported.json");
        let text = config::read_text(&file)?.unwrap_or_else(|| "{}".to_owned());
        let by_source =
            serde_json::from_str(&text).with_context(|| tell!("import-ledger", path = file.display().to_string()))?;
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

    /// Drops the names of the files that were brought into these folders of the home.
    pub fn forget_files(home: &Home, folders: &[PathBuf]) -> Result<()> {
        let (mut ledger, mut has_changed) = (Self::open(home, Path::new(""))?, false);
        let is_within = |item: &String| folders.iter().any(|folder| home.folder(item).starts_with(folder));
        for items in ledger.by_source.values_mut() {
            has_changed |= items.extract_if(.., |item, _| is_within(item)).count() > 0;
        }
        if has_changed { ledger.save() } else { Ok(()) }
    }

    pub fn save(&self) -> Result<()> {
        config::replace_file(&self.file, &serde_json::to_vec_pretty(&self.by_source)?)
            .with_context(|| tell!("home-unwritable", path = self.file.display().to_string()))
    }
}
