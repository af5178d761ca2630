//! Which of an owner's tables have changed since a commit. It is noted only for owners who have asked.

use std::collections::{BTreeMap, HashMap};

use tokio::sync::watch;

use super::{OwnerId, Store};

#[derive(Default)]
pub struct Changes {
    /// The store's counter at its latest commit. It goes on across restarts.
    commit: u64,
    trails: HashMap<OwnerId, Trail>,
}

struct Trail {
    /// Nothing is known of what happened up to this commit.
    start: u64,
    /// The latest commit that changed each.
    tables: BTreeMap<&'static str, u64>,
}

pub struct Changed {
    /// Where to ask from next time.
    pub commit: u64,
    /// `None` where any may have.
    pub tables: Option<Vec<&'static str>>,
}

impl Changes {
    pub(super) fn after(commit: u64) -> Self {
        Self { commit, ..Self::default() }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.commit == 0
    }

    pub(super) fn note(&mut self, commit: u64, touched: impl IntoIterator<Item = (OwnerId, &'static str)>) {
        self.commit = commit;
        for (owner, table) in touched {
            self.trails.entry(owner).and_modify(|trail| _ = trail.tables.insert(table, commit));
        }
    }

    fn since(&mut self, owner: OwnerId, known: Option<u64>) -> Changed {
        let (mut start, mut tables) = (0, Vec::new());
        for owner in [owner, OwnerId::GATEWAY] {
            let trail = self.trails.entry(owner).or_insert(Trail { start: self.commit, tables: BTreeMap::new() });
            start = start.max(trail.start);
            tables.extend(trail.tables.iter().map(|(&table, &at)| (table, at)));
        }
        let commit = tables.iter().map(|&(_, at)| at).fold(start, u64::max);
        let later = |known| tables.iter().filter(|&&(_, at)| at > known).map(|&(table, _)| table).collect();
        Changed { commit, tables: known.filter(|known| (start..=commit).contains(known)).map(later) }
    }
}

impl Store {
    /// Marked by every commit, whoever it is for.
    pub fn commits(&self) -> watch::Receiver<Changes> {
        self.changes.subscribe()
    }

    /// Of the owner's rows, and of those that are nobody's, such as worlds.
    pub fn changed_since(&self, owner: OwnerId, known: Option<u64>) -> Changed {
        let mut changed = Changed { commit: 0, tables: None };
        self.changes.send_if_modified(|changes| {
            changed = changes.since(owner, known);
            false
        });
        changed
    }
}
