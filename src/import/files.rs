//! Copies workspaces and skills. A file that Caravan has is replaced only if it is as an earlier move left it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::{Haul, Ledger, Report, Taken, reading};
use crate::agent::workspace::{LARGEST_FILE, Workspace};
use crate::text::tell;

const MOST_FILES: usize = 20_000;
const SKILL: &str = "SKILL.md";

#[derive(Clone, PartialEq)]
pub enum Recipient {
    Operator,
    User(String),
    /// For the skills that are installed.
    Everyone,
}

pub struct Folder {
    pub item: String,
    pub recipient: Recipient,
    /// Each with its path at the recipient's.
    pub files: Vec<(PathBuf, String)>,
    /// For a skill, the file that shows that the recipient has one of this name.
    mark: Option<String>,
}

enum Outcome {
    Copied,
    Kept,
}

impl Haul {
    /// Adds the files below `from`, but for what is hidden, installed by npm, or in `except`. `into` ends in a slash,
    /// unless it is empty.
    pub(super) fn add_folder(&mut self, item: &str, from: &Path, recipient: Recipient, into: &str, except: &[PathBuf]) {
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && name != "node_modules" && except.iter().all(|path| path != entry.path())
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(from).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let Some(entry) = self.report.attempt(item, entry.map_err(|error| reading::unreadable(from, error))) else {
                continue;
            };
            let names = entry.path().iter().skip(entry.path().iter().count() - entry.depth());
            let path = Vec::from_iter(names.map(|name| name.to_string_lossy())).join("/");
            if files.len() == MOST_FILES {
                return self.report.leave(item, tell!("import-too-many-files", limit = MOST_FILES));
            } else if entry.file_type().is_file() {
                files.push((entry.into_path(), format!("{into}{path}")));
            } else if !entry.file_type().is_dir() {
                self.report.leave(&format!("{item}/{path}"), tell!("import-link"));
            }
        }
        let mark = from.join(SKILL).is_file().then(|| format!("{into}{SKILL}")).filter(|_| !into.is_empty());
        // A skill that a kill has left half copied must not pass for one of the recipient's own.
        files.sort_by_key(|(_, path)| Some(path) == mark.as_ref());
        self.folders.push(Folder { item: item.to_owned(), recipient, files, mark });
    }
}

/// A workspace, or the folder of skills.
pub struct Destination {
    /// Its path in the home folder.
    pub name: String,
    /// Those that it had before its owner's accounts were linked.
    pub former_names: Vec<String>,
    /// Only a dry run goes without.
    pub folder: Option<Workspace>,
    /// Whose it is, for the report.
    pub whose: String,
    pub is_dry_run: bool,
}

impl Destination {
    pub fn take(&self, folder: &Folder, ledger: &mut Ledger, report: &mut Report) {
        let is_own = |mark: &String| self.brought(ledger, mark).is_none() && self.digest(mark) != Ok(None);
        if folder.mark.as_ref().is_some_and(is_own) {
            return report.keep(&folder.item);
        }
        let (mut copied, mut kept) = (0_usize, 0);
        for (from, path) in &folder.files {
            match report.attempt(&self.item(path), self.copy(from, path, ledger)) {
                Some(Outcome::Copied) => copied += 1,
                Some(Outcome::Kept) => kept += 1,
                None => {}
            }
        }
        if copied > 0 {
            report.bring(&folder.item, tell!("import-files", count = copied, folder = self.name, whose = self.whose));
        } else if kept > 0 {
            report.keep(&folder.item);
        }
    }

    fn item(&self, path: &str) -> String {
        format!("{}/{path}", self.name)
    }

    /// The digest of what an earlier move has put there.
    fn brought<'a>(&self, ledger: &'a Ledger, path: &str) -> Option<&'a str> {
        [&self.name].into_iter().chain(&self.former_names).find_map(|name| ledger.get(&format!("{name}/{path}")))
    }

    fn digest(&self, path: &str) -> Taken<Option<String>> {
        match self.folder.as_ref().map(|folder| folder.read(path)).transpose() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => Ok(read.map_err(|_| tell!("import-own-file"))?.as_deref().map(digest)),
        }
    }

    fn copy(&self, from: &Path, path: &str, ledger: &mut Ledger) -> Taken<Outcome> {
        let Some(content) = reading::bytes(from, LARGEST_FILE >> 20)? else { return Ok(Outcome::Kept) };
        let (item, new, here) = (self.item(path), digest(&content), self.digest(path)?);
        let (here, brought) = (here.as_deref(), self.brought(ledger, path));
        if here == Some(&new) || brought == Some(&new) {
            ledger.note(&item, new);
            return Ok(Outcome::Kept);
        } else if here != brought {
            return Err(tell!("import-own-file"));
        }
        if let Some(folder) = self.folder.as_ref().filter(|_| !self.is_dry_run) {
            let written = folder.write(path, &content);
            #[cfg(unix)]
            let written = written.and_then(|()| {
                let mode = std::os::unix::fs::MetadataExt::mode(&from.metadata()?);
                folder.set_mode(path, 0o600 | mode & 0o100)
            });
            written.map_err(|error| format!("{}: {error}", tell!("home-unwritable", path = item)))?;
        }
        ledger.note(&item, new);
        Ok(Outcome::Copied)
    }
}

fn digest(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}
