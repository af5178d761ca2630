//! The one thread that commits. It batches the changes that wait, and reopens the file after the disk fails.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};
use tokio::sync::{oneshot, watch};

use super::heirs::LastHeir;
use super::{Changes, Error, OwnerId, Result, SharedDatabase, Store};
use crate::text::tell;

/// Raise it, and migrate in [`start`], when old records stop being readable.
const FORMAT: u64 = 1;
const CACHE_BYTES: usize = 4 << 20;
const LARGEST_BATCH: usize = 512;
const LONGEST_RIDE_WAIT: Duration = Duration::from_secs(1);
const REOPEN_EVERY: Duration = Duration::from_secs(1);

pub(super) const META: TableDefinition<&str, u64> = TableDefinition::new("meta");

pub struct Tx {
    pub(super) inner: WriteTransaction,
    pub(super) last_heir: LastHeir,
    /// The tables that it has changed, each with whose rows.
    pub(super) touched: BTreeSet<(OwnerId, &'static str)>,
    counter: u64,
    hooks: Vec<Hook>,
}

type Hook = Box<dyn FnOnce()>;

impl Tx {
    /// A number greater than any that this store has given out.
    pub fn next_id(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    /// Runs `hook` once this commit is on disk, in commit order. It must not block.
    pub fn after_commit(&mut self, hook: impl FnOnce() + 'static) {
        self.hooks.push(Box::new(hook));
    }
}

pub(super) enum Command {
    Write(Box<dyn Change>),
    WriteWithNext(Box<dyn Change>),
    Close(oneshot::Sender<()>),
}

pub(super) trait Change: Send {
    fn apply(&mut self, tx: &mut Tx) -> Result<()>;
    fn finish(self: Box<Self>, outcome: Result<()>);
}

pub(super) struct Job<F, T> {
    change: F,
    value: Option<T>,
    done: Option<oneshot::Sender<Result<T>>>,
}

impl<F: Fn(&mut Tx) -> Result<T> + Send + 'static, T: Send + 'static> Job<F, T> {
    pub fn boxed(change: F, done: Option<oneshot::Sender<Result<T>>>) -> Box<dyn Change> {
        Box::new(Self { change, value: None, done })
    }
}

impl<F: Fn(&mut Tx) -> Result<T> + Send, T: Send> Change for Job<F, T> {
    fn apply(&mut self, tx: &mut Tx) -> Result<()> {
        self.value = Some((self.change)(tx)?);
        Ok(())
    }

    fn finish(self: Box<Self>, outcome: Result<()>) {
        let Self { done, value, .. } = *self;
        match (done, outcome.map(|()| value).transpose()) {
            (Some(done), Some(result)) => drop(done.send(result)),
            (None, Some(Err(error))) => tracing::error!("A change was not stored: {error}."),
            _ => {}
        }
    }
}

pub(super) fn start(path: &Path, is_gateway: bool) -> Result<Store> {
    let database = open(path)?;
    let tx = database.begin_write()?;
    let (crashed, counter) = {
        let mut meta = tx.open_table(META)?;
        let found = meta.insert("format", FORMAT)?.map_or(FORMAT, |old| old.value());
        if found > FORMAT {
            return Err(Error::Newer { found, known: FORMAT });
        }
        let crashed = is_gateway && meta.insert("in use", 1)?.is_some();
        (crashed, meta.get("counter")?.map_or(0, |counter| counter.value()))
    };
    tx.commit()?;

    let database = Arc::new(RwLock::new(Some(database)));
    let (commands, received) = mpsc::channel();
    let (trouble, trouble_seen) = watch::channel(None);
    let changes = watch::Sender::new(Changes::after(counter));
    let writer = Writer {
        path: path.to_owned(),
        database: Arc::clone(&database),
        counter,
        trouble,
        changes: changes.clone(),
        is_gateway,
    };
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let _hooks_may_spawn = runtime.enter();
        writer.serve(&received);
    });
    Ok(Store { database, writer: commands, trouble: trouble_seen, changes, crashed })
}

fn open(path: &Path) -> Result<Database> {
    Ok(Database::builder().set_cache_size(CACHE_BYTES).create(path)?)
}

struct Writer {
    path: PathBuf,
    database: SharedDatabase,
    counter: u64,
    trouble: watch::Sender<Option<String>>,
    changes: watch::Sender<Changes>,
    is_gateway: bool,
}

impl Writer {
    fn serve(mut self, commands: &mpsc::Receiver<Command>) {
        while let Ok(first) = commands.recv() {
            let (mut batch, mut is_awaited, mut closing) = (Vec::new(), false, None);
            let (mut next, departure) = (Some(first), Instant::now() + LONGEST_RIDE_WAIT);
            while let Some(command) = next {
                is_awaited |= !matches!(command, Command::WriteWithNext(_));
                match command {
                    Command::Write(change) | Command::WriteWithNext(change) => batch.push(change),
                    Command::Close(done) => closing = Some(done),
                }
                next = match (batch.len() < LARGEST_BATCH, is_awaited) {
                    (true, true) => commands.try_recv().ok(),
                    (true, false) => commands.recv_timeout(departure.saturating_duration_since(Instant::now())).ok(),
                    (false, _) => None,
                };
            }
            if closing.is_some() && self.is_gateway {
                batch.push(Job::boxed(|tx| Ok(tx.inner.open_table(META)?.remove("in use").map(drop)?), None));
            }
            self.commit(batch);
            if closing.is_some() {
                self.database.write().take();
                return;
            }
        }
    }

    fn commit(&mut self, mut batch: Vec<Box<dyn Change>>) {
        while !batch.is_empty() {
            let mut tx = match self.apply(&mut batch) {
                Ok(tx) => tx,
                Err((Some(culprit), error)) if !error.is_io() => {
                    batch.remove(culprit).finish(Err(error));
                    continue;
                }
                Err((_, error)) => {
                    self.reopen(&error);
                    continue;
                }
            };
            // Every commit moves the counter, so after a failure the file tells whether the commit landed.
            let counter = tx.next_id();
            let Tx { inner, touched, hooks, .. } = tx;
            if seal(inner, counter).is_err_and(|error| self.reopen(&error) != counter) {
                continue;
            }
            self.counter = counter;
            self.changes.send_modify(|changes| changes.note(counter, touched));
            if self.trouble.send_if_modified(|trouble| trouble.take().is_some()) {
                tracing::info!("{}", tell!("store-writable"));
            }
            hooks.into_iter().for_each(|hook| hook());
            return batch.into_iter().for_each(|change| change.finish(Ok(())));
        }
    }

    /// An error comes with the index of the change that caused it, if one did.
    fn apply(&self, batch: &mut [Box<dyn Change>]) -> std::result::Result<Tx, (Option<usize>, Error)> {
        let begun = self.database.read().as_ref().map(Database::begin_write);
        let inner =
            begun.ok_or(redb::Error::DatabaseClosed).and_then(|tx| Ok(tx?)).map_err(|error| (None, error.into()))?;
        let mut tx = Tx {
            inner,
            last_heir: LastHeir::default(),
            touched: BTreeSet::new(),
            counter: self.counter,
            hooks: Vec::new(),
        };
        for (index, change) in batch.iter_mut().enumerate() {
            change.apply(&mut tx).map_err(|error| (Some(index), error))?;
        }
        Ok(tx)
    }

    /// Reports the trouble once, and returns the stored counter when the file opens again.
    fn reopen(&self, error: &Error) -> u64 {
        if self.trouble.borrow().is_none() {
            tracing::error!(
                "{}",
                tell!("store-unwritable", path = self.path.display().to_string(), cause = error.to_string())
            );
            self.trouble.send_replace(Some(error.to_string()));
        }
        self.database.write().take();
        loop {
            std::thread::sleep(REOPEN_EVERY);
            if let Ok(database) = open(&self.path)
                && let Ok(counter) = stored_counter(&database)
            {
                *self.database.write() = Some(database);
                return counter;
            }
        }
    }
}

fn seal(tx: WriteTransaction, counter: u64) -> Result<()> {
    tx.open_table(META)?.insert("counter", counter)?;
    Ok(tx.commit()?)
}

fn stored_counter(database: &Database) -> Result<u64> {
    let meta = database.begin_read()?.open_table(META)?;
    Ok(meta.get("counter")?.map_or(0, |counter| counter.value()))
}
