//! Copies the store into a fresh file while commits go on. redb leaves what is removed in its free pages, so only
//! such a copy is rid of it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use redb::{
    CompactionMode, Database, ReadTransaction, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableError,
    TableHandle,
};
use tokio::sync::{Notify, oneshot};

use super::file::{self, META};
use super::tables::{Definition, Key};
use super::{Error, Result, Snapshot, Store, Tx};
use crate::disk;

/// In [`META`], while the file holds the bytes of something that was erased.
const LEFTOVERS: &str = "leftovers";
/// So that no sync of the copy holds up a commit for long.
const BYTES_IN_A_COMMIT: usize = 8 << 20;
/// Commits wait while so many changes are carried over, or any number in the last round.
const FEW_CHANGES: usize = 256;
const MOST_ROUNDS: usize = 8;
const WAIT_FOR_READERS: Duration = Duration::from_millis(10);
const REST_FOR_READERS: Duration = Duration::from_millis(200);
/// redb doubles a file that is full, so twice what is used is no waste yet.
const TOLERATED_TIMES: u64 = 3;
const TOLERATED_BYTES: u64 = 4 << 20;

/// The rows of a table from one key to another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span(String, [(u64, String, u64); 2]);

impl Span {
    pub(super) fn new(table: &str, keys: &RangeInclusive<Key<'_>>) -> Self {
        let ends = [keys.start(), keys.end()].map(|&(owner, name, position)| (owner, name.to_owned(), position));
        Self(table.to_owned(), ends)
    }

    fn keys(&self) -> RangeInclusive<Key<'_>> {
        let [first, last] = self.1.each_ref().map(|(owner, name, position)| (*owner, name.as_str(), *position));
        first..=last
    }
}

/// What the writer shares with long work.
#[derive(Default)]
pub(super) struct Rewriting {
    pub path: PathBuf,
    /// What has changed since a rewrite last looked, while there is one. The writer holds it through each commit.
    pub trail: Mutex<Option<BTreeSet<Span>>>,
    /// One at a time, since a rewrite closes the file that the others read.
    long_work: Mutex<()>,
    shredded: Notify,
}

impl Rewriting {
    pub(super) fn of(path: PathBuf) -> Arc<Self> {
        Arc::new(Self { path, ..Self::default() })
    }
}

impl Tx {
    /// Asks that all that has been removed so far leave the file too. The wish outlives a crash.
    pub fn shred(&mut self) -> Result<()> {
        let (mark, rewriting) = (self.next_id(), Arc::clone(&self.rewriting));
        self.inner.open_table(META)?.insert(LEFTOVERS, mark)?;
        self.after_commit(move || rewriting.shredded.notify_one());
        Ok(())
    }
}

impl Store {
    /// As [`Store::read`], for a read that takes long. It has a thread of its own, and may block.
    pub async fn survey<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        read: impl FnOnce(&Snapshot) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E> {
        self.at_length(|store| read(&Snapshot::new(store.begin_read()?))).await
    }

    /// Lends `take` a file that is the store as it stood at one commit.
    pub async fn copy<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        take: impl FnOnce(&Path) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E> {
        self.at_length(|store| {
            let (path, snapshot) = (&store.rewriting.path, store.begin_read()?);
            let draft = Draft(file::draft_of(path));
            fill_draft(path, snapshot)?.close().map_err(Error::from)?;
            take(&draft.0)
        })
        .await
    }

    /// Puts a fresh copy in the file's place. Commits wait only while the last changes are carried over.
    pub async fn compact(&self) -> Result<()> {
        self.at_length(|store| {
            let rewritten = store.rewrite();
            store.rewriting.trail.lock().take();
            rewritten
        })
        .await
    }

    /// Whether [`Tx::shred`] has asked for a compaction that is still to come.
    pub async fn has_leftovers(&self) -> Result<bool> {
        self.read(|snapshot| Ok(leftovers(&snapshot.inner)?.is_some())).await
    }

    /// Returns once [`Tx::shred`] has been committed since it last did.
    pub async fn shredded(&self) {
        self.rewriting.shredded.notified().await;
    }

    /// Whether most of the file is unused.
    pub async fn is_wasteful(&self) -> Result<bool> {
        let length = self.bytes()?;
        self.survey(move |Snapshot { inner, .. }| {
            let mut used = 0;
            for table in inner.list_tables()? {
                let stats = inner.open_untyped_table(table)?.stats()?;
                used += stats.stored_bytes() + stats.metadata_bytes() + stats.fragmented_bytes();
            }
            Ok(length > TOLERATED_TIMES * used + TOLERATED_BYTES)
        })
        .await
    }

    /// Of the file.
    pub fn bytes(&self) -> Result<u64> {
        Ok(self.rewriting.path.metadata()?.len())
    }

    /// Not on the runtime's pool, whose threads a stop would wait for.
    async fn at_length<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E> {
        let (store, (done, result)) = (self.clone(), oneshot::channel());
        let work = move || {
            let _alone = store.rewriting.long_work.lock();
            let _ = done.send(work(&store));
        };
        std::thread::Builder::new().spawn(work).map_err(Error::from)?;
        result.await.map_err(|_| Error::from(redb::Error::DatabaseClosed))?
    }

    fn begin_read(&self) -> Result<ReadTransaction> {
        Ok(self.database.read().as_ref().ok_or(redb::Error::DatabaseClosed)?.begin_read()?)
    }

    fn rewrite(&self) -> Result<()> {
        let Rewriting { path, trail, .. } = &*self.rewriting;
        // Stops commits, and gives the last one with what has changed since the last look.
        let look = || {
            let mut trail = loop {
                match trail.try_lock_for(REST_FOR_READERS) {
                    Some(trail) => break trail,
                    // The writer may be waiting for the room that the copy takes.
                    None if self.trouble.borrow().is_some() => return Err(redb::Error::DatabaseClosed.into()),
                    None => {}
                }
            };
            Ok::<_, Error>((self.begin_read()?, trail.replace(BTreeSet::new()).unwrap_or_default(), trail))
        };
        let (draft, (snapshot, _, pause)) = (Draft(file::draft_of(path)), look()?);
        drop(pause);
        let (shredded, fresh) = (leftovers(&snapshot)?, fill_draft(path, snapshot)?);
        let mut round = 0;
        loop {
            round += 1;
            let (snapshot, changed, pause) = look()?;
            let pause = (changed.len() <= FEW_CHANGES || round >= MOST_ROUNDS).then_some(pause);
            catch_up(&fresh, &snapshot, &changed, shredded)?;
            let Some(pause) = pause else { continue };
            // To wait behind one long read would make every other read wait too.
            let Some(mut current) = self.database.try_write_for(WAIT_FOR_READERS) else {
                drop((pause, snapshot));
                std::thread::sleep(REST_FOR_READERS);
                continue;
            };
            current.as_ref().ok_or(redb::Error::DatabaseClosed)?;
            disk::put_in_place(&draft.0, path)?;
            let _closed_last = current.replace(fresh);
            drop((current, pause));
            return Ok(());
        }
    }
}

/// The place of a copy, which is removed unless it has been moved away.
struct Draft(PathBuf);

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

fn fill_draft(path: &Path, snapshot: ReadTransaction) -> Result<Database> {
    let mut fresh = file::open_draft(path)?;
    let (mut tx, mut bytes) = (fresh.begin_write()?, 0);
    for handle in snapshot.list_tables()?.filter(|table| table.name() != META.name()) {
        let definition = Definition::new(handle.name());
        let table = snapshot.open_table(definition)?;
        let mut rows = table.iter()?.peekable();
        while rows.peek().is_some() {
            if bytes >= BYTES_IN_A_COMMIT {
                tx.commit()?;
                (tx, bytes) = (fresh.begin_write()?, 0);
            }
            let mut copy = tx.open_table(definition)?;
            while bytes < BYTES_IN_A_COMMIT
                && let Some((key, value)) = rows.next().transpose()?
            {
                copy.insert(key.value(), value.value())?;
                bytes += value.value().len() + key.value().1.len();
            }
        }
    }
    tx.commit()?;
    catch_up(&fresh, &snapshot, &BTreeSet::new(), leftovers(&snapshot)?)?;
    fresh.compact(CompactionMode::Balanced)?;
    Ok(fresh)
}

fn leftovers(snapshot: &ReadTransaction) -> Result<Option<u64>> {
    Ok(snapshot.open_table(META)?.get(LEFTOVERS)?.map(|mark| mark.value()))
}

/// `shredded` is the wish that the copy has met. What was erased later may have been copied first.
fn catch_up(fresh: &Database, now: &ReadTransaction, changed: &BTreeSet<Span>, shredded: Option<u64>) -> Result<()> {
    let tx = fresh.begin_write()?;
    for span in changed {
        let mut copy = tx.open_table(Definition::new(&span.0))?;
        copy.retain_in(span.keys(), |_, _| false)?;
        let table = match now.open_table(Definition::new(&span.0)) {
            Err(TableError::TableDoesNotExist(_)) => continue,
            opened => opened?,
        };
        for row in table.range(span.keys())? {
            let (key, value) = row?;
            copy.insert(key.value(), value.value())?;
        }
    }
    tx.delete_table(META)?;
    for row in now.open_table(META)?.iter()? {
        let (name, value) = row?;
        if (name.value(), Some(value.value())) != (LEFTOVERS, shredded) {
            tx.open_table(META)?.insert(name.value(), value.value())?;
        }
    }
    Ok(tx.commit()?)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::store::{Log, OwnerId};

    #[tokio::test(flavor = "multi_thread")]
    async fn no_change_is_lost_to_a_compaction_that_it_overlaps() {
        const ROWS: Log<String> = Log::new("rows");
        let (folder, owner) = (tempfile::tempdir().unwrap(), OwnerId(1));
        let (path, mut random) = (folder.path().join("store"), fastrand::Rng::with_seed(1));
        let (store, mut expected) = (Store::open(&path).unwrap(), BTreeMap::new());
        for _ in 0..10 {
            let compacted = store.clone();
            let compaction = tokio::spawn(async move { compacted.compact().await });
            loop {
                let (first, gone, text) = (random.u64(..2000), random.u64(..2000), random.u64(..).to_string());
                let (added, removed) = (first..first + 100, gone..=gone + 50);
                expected.extend(added.clone().map(|position| (position, text.clone())));
                expected.retain(|position, _| !removed.contains(position));
                let change = move |tx: &mut Tx| {
                    added.clone().try_for_each(|position| ROWS.put(tx, owner, "", position, &text))?;
                    ROWS.remove(tx, owner, "", removed.clone())
                };
                store.write(change).await.unwrap();
                if compaction.is_finished() {
                    break;
                }
            }
            compaction.await.unwrap().unwrap();
        }
        let last_id = store.write(|tx| Ok(tx.next_id())).await.unwrap();
        store.close().await;
        let store = Store::open(&path).unwrap();
        assert_eq!(store.read(|reader| ROWS.since(reader, owner, "", 0)).await.unwrap(), Vec::from_iter(expected));
        assert!(store.write(|tx| Ok(tx.next_id())).await.unwrap() > last_id && !store.crashed());
    }
}
