//! Durable state, in one redb file. Features declare their own [tables](tables) and change them inside [`Store::write`].

mod changes;
mod error;
mod file;
mod heirs;
mod rewrite;
mod tables;
mod writer;

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::RwLock;
use redb::{Database, ReadableDatabase};
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};

pub use changes::{Changed, Changes};
pub use error::{Error, Result};
pub use file::check;
pub use tables::{Directory, Log, Queue, Reader, Records, Snapshot};
pub use writer::Tx;
use writer::{Command, Job};

/// A person or a group. Platform ids are only aliases of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OwnerId(u64);

impl OwnerId {
    /// Has what finds an owner and so cannot be keyed by one, and pays for probes.
    pub const GATEWAY: Self = Self(0);

    /// The heir of those who have been erased. It has nothing, and what is put under it is dropped.
    const NOBODY: Self = Self(u64::MAX);

    pub fn allocate(tx: &mut Tx) -> Self {
        Self(tx.next_id())
    }
}

impl std::fmt::Display for OwnerId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// More work for a commit that someone else makes.
pub type Rider = Arc<dyn Fn(&mut Tx) -> Result<()> + Send + Sync>;

/// Empty while the file is being reopened.
type SharedDatabase = Arc<RwLock<Option<Database>>>;

#[derive(Clone)]
pub struct Store {
    database: SharedDatabase,
    rewriting: Arc<rewrite::Rewriting>,
    writer: mpsc::Sender<Command>,
    trouble: watch::Receiver<Option<String>>,
    changes: watch::Sender<Changes>,
    crashed: bool,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        writer::start(path, true)
    }

    /// For one operation. It leaves a crash for the next gateway to find.
    pub fn visit(path: &Path) -> Result<Self> {
        writer::start(path, false)
    }

    /// Whether the last process ended without [`Store::close`].
    pub fn crashed(&self) -> bool {
        self.crashed
    }

    /// A store that has never given out an id gives none up to `last`. One that it replaces may have left files.
    pub async fn start_ids_after(&self, last: impl FnOnce() -> u64) -> Result<()> {
        let last = if self.changes.borrow().is_blank() { last() } else { 0 };
        let skip = move |tx: &mut Tx| {
            tx.skip_ids(last);
            Ok(())
        };
        if last == 0 { Ok(()) } else { self.write(skip).await }
    }

    /// What stops commits, and its cure, for as long as that lasts.
    pub fn trouble(&self) -> watch::Receiver<Option<String>> {
        self.trouble.clone()
    }

    /// Reads from the last commit. It waits out trouble with the disk.
    pub async fn read<T>(&self, read: impl Fn(&Snapshot) -> Result<T>) -> Result<T> {
        loop {
            let attempt = self.database.read().as_ref().map(|database| read(&Snapshot::new(database.begin_read()?)));
            match attempt {
                Some(Ok(value)) => return Ok(value),
                Some(Err(error)) if !error.is_io() => return Err(error),
                _ => self.mend().await?,
            }
        }
    }

    /// The writer reopens the file, and answers once it works again. Boxed, so that no read carries this rare wait.
    fn mend(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            self.write(|_| Ok(())).await?;
            tokio::time::sleep(Duration::from_millis(50)).await;
            Ok(())
        })
    }

    /// Applies `change` whole or not at all, and returns once it is on disk. Changes that wait together share a
    /// commit. A failing disk delays this rather than fails it, and `change` is then run again.
    pub async fn write<T: Send + 'static>(&self, change: impl Fn(&mut Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (done, result) = oneshot::channel();
        let _ = self.writer.send(Command::Write(Job::boxed(change, Some(done))));
        match result.await {
            Ok(result) => result,
            // The store is closed, so the process is about to end, and the work will be resumed by the next.
            Err(_) => std::future::pending().await,
        }
    }

    /// Returns what `change` would, and stores none of it.
    pub async fn rehearse<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, outcomes) = mpsc::channel();
        let undone = self.write(move |tx| {
            let _ = done.send(change(tx)?);
            Err(Error::Rehearsed)
        });
        undone.await.or_else(|error| outcomes.try_recv().map_err(|_| error))
    }

    /// Applies `change` as part of the next commit, whoever makes it.
    pub fn write_with_next(&self, change: impl Fn(&mut Tx) -> Result<()> + Send + 'static) {
        let _ = self.writer.send(Command::WriteWithNext(Job::boxed(change, None)));
    }

    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        let _ = self.writer.send(Command::Close(done));
        let _ = closed.await;
    }
}
