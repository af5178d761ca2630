//! The one thread that commits. It batches the changes that wait, and reopens the file after the disk fails.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use redb::{Database, ReadableDatabase, ReadableTable, Table, WriteTransaction};
use tokio::sync::{oneshot, watch};

use super::file::{self, FORMAT, META};
use super::heirs::LastHeir;
use super::rewrite::{Rewriting, Span};
use super::tables::{Definition, Key};
use super::{Changes, Error, OwnerId, Result, SharedDatabase, Store};
use crate::disk;
use crate::text::tell;

const LARGEST_BATCH: usize = 512;
const LONGEST_RIDE_WAIT: Duration = Duration::from_secs(1);
const REOPEN_EVERY: Duration = Duration::from_secs(1);

pub struct Tx {
    pub(super) inner: WriteTransaction,
    pub(super) last_heir: LastHeir,
    /// The tables that it has changed, each with whose rows.
    pub(super) touched: BTreeSet<(OwnerId, &'static str)>,
    pub(super) rewriting: Arc<Rewriting>,
    /// The rows that it has changed, while a rewrite must be told.
    spans: Option<Vec<Span>>,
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

    /// For a store that is taken back to an earlier time, so that no id in an old button or file name comes to mean something new.
    pub fn skip_ids(&mut self, count: u64) {
        self.counter += count;
    }

    /// The only way to change a table. No row outside `keys` may be changed through it.
    pub(super) fn change(
        &mut self,
        table: &str,
        keys: &RangeInclusive<Key<'_>>,
    ) -> Result<Table<'_, Key<'static>, &'static [u8]>> {
        self.spans.iter_mut().for_each(|spans| spans.push(Span::new(table, keys)));
        Ok(self.inner.open_table(Definition::new(table))?)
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
    let (path, is_new) = file::admit(path)?;
    let database = if is_new { file::open_draft(&path) } else { file::open(&path) }?;
    let tx = database.begin_write()?;
    let (crashed, counter) = {
        let mut meta = tx.open_table(META)?;
        meta.insert("format", FORMAT)?;
        let crashed = is_gateway && meta.insert("in use", 1)?.is_some();
        (crashed, meta.get("counter")?.map_or(0, |counter| counter.value()))
    };
    tx.commit()?;
    if is_new {
        disk::put_in_place(&file::draft_of(&path), &path)?;
        file::stamp(&path);
    }

    let (database, rewriting) = (Arc::new(RwLock::new(Some(database))), Rewriting::of(path));
    let (commands, received) = mpsc::channel();
    let (trouble, trouble_seen) = watch::channel(None);
    let changes = watch::Sender::new(Changes::after(counter));
    let writer = Writer {
        rewriting: Arc::clone(&rewriting),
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
    Ok(Store { database, rewriting, writer: commands, trouble: trouble_seen, changes, crashed })
}

struct Writer {
    rewriting: Arc<Rewriting>,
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
                return file::stamp(&self.rewriting.path);
            }
        }
    }

    fn commit(&mut self, mut batch: Vec<Box<dyn Change>>) {
        let rewriting = Arc::clone(&self.rewriting);
        let mut trail = rewriting.trail.lock();
        while !batch.is_empty() {
            let mut tx = match self.apply(&mut batch, trail.is_some()) {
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
            let Tx { inner, touched, hooks, spans, .. } = tx;
            trail.iter_mut().zip(spans).for_each(|(trail, spans)| trail.extend(spans));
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
    fn apply(
        &self,
        batch: &mut [Box<dyn Change>],
        is_followed: bool,
    ) -> std::result::Result<Tx, (Option<usize>, Error)> {
        let begun = self.database.read().as_ref().map(Database::begin_write);
        let inner =
            begun.ok_or(redb::Error::DatabaseClosed).and_then(|tx| Ok(tx?)).map_err(|error| (None, error.into()))?;
        let mut tx = Tx {
            inner,
            last_heir: LastHeir::default(),
            touched: BTreeSet::new(),
            rewriting: Arc::clone(&self.rewriting),
            spans: is_followed.then(Vec::new),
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
                tell!("store-unwritable", path = self.rewriting.path.display().to_string(), cause = error.to_string())
            );
            self.trouble.send_replace(Some(error.to_string()));
        }
        self.database.write().take();
        loop {
            std::thread::sleep(REOPEN_EVERY);
            if let Ok(database) = file::open(&self.rewriting.path)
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
