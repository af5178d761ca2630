//! Typed tables. Every key starts with an owner, and no method but [`Queue::recover`] reaches past one.
//! Values are JSON, so a record can gain a field that has a default without a migration.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use redb::{ReadTransaction, ReadableTable, Table, TableDefinition, TableError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::heirs::{self, LastHeir};
use super::{Error, OwnerId, Result, Tx};

/// Owner, name, position.
pub(super) type Key<'a> = (u64, &'a str, u64);
pub(super) type Definition<'name> = TableDefinition<'name, Key<'static>, &'static [u8]>;

const LAST_NAME: &str = "\u{10FFFF}";

/// A transaction of either kind.
pub trait Reader: Sized {
    #[doc(hidden)]
    fn open(&self, table: Definition<'_>) -> Result<Option<impl ReadableTable<Key<'static>, &'static [u8]>>>;

    #[doc(hidden)]
    fn last_heir(&self) -> &LastHeir;

    /// The owner itself, unless it has been joined to another.
    fn heir(&self, owner: OwnerId) -> Result<OwnerId> {
        if owner == OwnerId::GATEWAY { Ok(owner) } else { heirs::heir(self, owner) }
    }

    fn is_erased(&self, owner: OwnerId) -> Result<bool> {
        Ok(self.heir(owner)? == OwnerId::NOBODY)
    }
}

/// The store as it stood at one commit.
pub struct Snapshot {
    pub(super) inner: ReadTransaction,
    last_heir: LastHeir,
}

impl Snapshot {
    pub(super) fn new(inner: ReadTransaction) -> Self {
        Self { inner, last_heir: LastHeir::default() }
    }

    /// Shows `visit` the name, position and JSON of each of the owner's rows in a table.
    pub fn each_row<E: From<Error>>(
        &self,
        table: &str,
        owner: OwnerId,
        mut visit: impl FnMut(&str, u64, &[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let Some(table) = self.open(Definition::new(table))? else { return Ok(()) };
        table.range(all_of(self.heir(owner)?)).map_err(Error::from)?.try_for_each(|row| {
            let (key, bytes) = row.map_err(Error::from)?;
            visit(key.value().1, key.value().2, bytes.value())
        })
    }
}

impl Reader for Snapshot {
    fn open(&self, table: Definition<'_>) -> Result<Option<impl ReadableTable<Key<'static>, &'static [u8]>>> {
        match self.inner.open_table(table) {
            Err(TableError::TableDoesNotExist(_)) => Ok(None),
            opened => Ok(Some(opened?)),
        }
    }

    fn last_heir(&self) -> &LastHeir {
        &self.last_heir
    }
}

impl Reader for Tx {
    fn open(&self, table: Definition<'_>) -> Result<Option<impl ReadableTable<Key<'static>, &'static [u8]>>> {
        Ok(Some(self.inner.open_table(table)?))
    }

    fn last_heir(&self) -> &LastHeir {
        &self.last_heir
    }
}

fn key<'a>(reader: &impl Reader, owner: OwnerId, name: &'a str, position: u64) -> Result<Key<'a>> {
    Ok((reader.heir(owner)?.0, name, position))
}

fn keys<'a>(
    reader: &impl Reader,
    owner: OwnerId,
    name: &'a str,
    positions: RangeInclusive<u64>,
) -> Result<RangeInclusive<Key<'a>>> {
    Ok(key(reader, owner, name, *positions.start())?..=key(reader, owner, name, *positions.end())?)
}

pub(super) fn all_of(OwnerId(owner): OwnerId) -> RangeInclusive<Key<'static>> {
    (owner, "", 0)..=(owner, LAST_NAME, u64::MAX)
}

struct Rows<V> {
    name: &'static str,
    value: PhantomData<fn() -> V>,
}

impl<V: Serialize + DeserializeOwned> Rows<V> {
    const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }

    fn definition(&self) -> Definition<'static> {
        TableDefinition::new(self.name)
    }

    fn decode(&self, bytes: &[u8]) -> Result<V> {
        serde_json::from_slice(bytes).map_err(|source| Error::Record { table: self.name, source })
    }

    fn get(&self, reader: &impl Reader, key: Key<'_>) -> Result<Option<V>> {
        let Some(table) = reader.open(self.definition())? else { return Ok(None) };
        table.get(key)?.map(|bytes| self.decode(bytes.value())).transpose()
    }

    /// The last `most` rows of `keys`, oldest first, with their positions.
    fn last(&self, reader: &impl Reader, keys: RangeInclusive<Key<'_>>, most: usize) -> Result<Vec<(u64, V)>> {
        let Some(table) = reader.open(self.definition())? else { return Ok(Vec::new()) };
        let mut rows = Vec::new();
        for row in table.range(keys)?.rev().take(most) {
            let (key, bytes) = row?;
            rows.push((key.value().2, self.decode(bytes.value())?));
        }
        rows.reverse();
        Ok(rows)
    }

    fn values(&self, reader: &impl Reader, keys: RangeInclusive<Key<'_>>) -> Result<Vec<V>> {
        Ok(self.last(reader, keys, usize::MAX)?.into_iter().map(|(_, value)| value).collect())
    }

    /// Opens the table for a change to these rows, which are one owner's.
    fn change<'tx>(
        &self,
        tx: &'tx mut Tx,
        keys: &RangeInclusive<Key<'_>>,
    ) -> Result<Table<'tx, Key<'static>, &'static [u8]>> {
        tx.touched.insert((OwnerId(keys.start().0), self.name));
        tx.change(self.name, keys)
    }

    fn put(&self, tx: &mut Tx, key: Key<'_>, value: &V) -> Result<()> {
        if key.0 != OwnerId::NOBODY.0 {
            let bytes = serde_json::to_vec(value).map_err(|source| Error::Record { table: self.name, source })?;
            self.change(tx, &(key..=key))?.insert(key, bytes.as_slice())?;
        }
        Ok(())
    }

    fn remove(&self, tx: &mut Tx, key: Key<'_>) -> Result<()> {
        self.change(tx, &(key..=key))?.remove(key)?;
        Ok(())
    }

    /// A row that cannot be read stays. Nobody who watches is told, since most such calls remove nothing.
    fn retain(&self, tx: &mut Tx, owner: OwnerId, keep: impl Fn(&str, &V) -> bool) -> Result<()> {
        let keys = all_of(tx.heir(owner)?);
        let keep = |(_, name, _): Key<'_>, bytes: &[u8]| self.decode(bytes).map_or(true, |value| keep(name, &value));
        Ok(tx.change(self.name, &keys)?.retain_in(keys, keep)?)
    }
}

/// An owner's values, by name.
pub struct Records<V>(Rows<V>);

impl<V: Serialize + DeserializeOwned> Records<V> {
    pub const fn new(table: &'static str) -> Self {
        Self(Rows::new(table))
    }

    pub fn get(&self, reader: &impl Reader, owner: OwnerId, name: &str) -> Result<Option<V>> {
        self.0.get(reader, key(reader, owner, name, 0)?)
    }

    pub fn values(&self, reader: &impl Reader, owner: OwnerId) -> Result<Vec<V>> {
        self.0.values(reader, key(reader, owner, "", 0)?..=key(reader, owner, LAST_NAME, 0)?)
    }

    pub fn put(&self, tx: &mut Tx, owner: OwnerId, name: &str, value: &V) -> Result<()> {
        self.0.put(tx, key(tx, owner, name, 0)?, value)
    }

    pub fn remove(&self, tx: &mut Tx, owner: OwnerId, name: &str) -> Result<()> {
        self.0.remove(tx, key(tx, owner, name, 0)?)
    }

    pub fn retain(&self, tx: &mut Tx, owner: OwnerId, keep: impl Fn(&str, &V) -> bool) -> Result<()> {
        self.0.retain(tx, owner, keep)
    }
}

/// An owner's named sequences. Positions only grow, and need not be adjacent.
pub struct Log<V>(Rows<V>);

impl<V: Serialize + DeserializeOwned> Log<V> {
    pub const fn new(table: &'static str) -> Self {
        Self(Rows::new(table))
    }

    pub fn append(&self, tx: &mut Tx, owner: OwnerId, name: &str, value: &V) -> Result<u64> {
        let position = tx.next_id();
        self.0.put(tx, key(tx, owner, name, position)?, value).map(|()| position)
    }

    /// For a sequence whose positions its user gives out.
    pub fn put(&self, tx: &mut Tx, owner: OwnerId, name: &str, position: u64, value: &V) -> Result<()> {
        self.0.put(tx, key(tx, owner, name, position)?, value)
    }

    pub fn get(&self, reader: &impl Reader, owner: OwnerId, name: &str, position: u64) -> Result<Option<V>> {
        self.0.get(reader, key(reader, owner, name, position)?)
    }

    /// The last `most`, oldest first.
    pub fn last(&self, reader: &impl Reader, owner: OwnerId, name: &str, most: usize) -> Result<Vec<(u64, V)>> {
        self.up_to(reader, owner, name, u64::MAX, most)
    }

    /// As [`Self::last`], of those up to the position `last`.
    pub fn up_to(
        &self,
        reader: &impl Reader,
        owner: OwnerId,
        name: &str,
        last: u64,
        most: usize,
    ) -> Result<Vec<(u64, V)>> {
        self.0.last(reader, keys(reader, owner, name, 0..=last)?, most)
    }

    /// Each as the JSON that is stored.
    pub fn scan(&self, reader: &impl Reader, owner: OwnerId, name: &str, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let keys = keys(reader, owner, name, 0..=u64::MAX)?;
        let Some(table) = reader.open(self.0.definition())? else { return Ok(()) };
        Ok(table.range(keys)?.try_for_each(|row| row.map(|(_, bytes)| visit(bytes.value())))?)
    }

    pub fn since(&self, reader: &impl Reader, owner: OwnerId, name: &str, first: u64) -> Result<Vec<(u64, V)>> {
        self.0.last(reader, keys(reader, owner, name, first..=u64::MAX)?, usize::MAX)
    }

    /// The first `most` from the position `first` on.
    pub fn page(
        &self,
        reader: &impl Reader,
        owner: OwnerId,
        name: &str,
        first: u64,
        most: usize,
    ) -> Result<Vec<(u64, V)>> {
        let keys = keys(reader, owner, name, first..=u64::MAX)?;
        let Some(table) = reader.open(self.0.definition())? else { return Ok(Vec::new()) };
        table
            .range(keys)?
            .take(most)
            .map(|row| {
                row.map_err(Error::from).and_then(|(key, bytes)| Ok((key.value().2, self.0.decode(bytes.value())?)))
            })
            .collect()
    }

    /// The names of the owner's sequences that start with `prefix`.
    pub fn names(&self, reader: &impl Reader, owner: OwnerId, prefix: &str) -> Result<Vec<String>> {
        let (OwnerId(owner), end, mut names) =
            (reader.heir(owner)?, format!("{prefix}{LAST_NAME}"), Vec::<String>::new());
        let Some(table) = reader.open(self.0.definition())? else { return Ok(names) };
        loop {
            let start = names.last().map_or((owner, prefix, 0), |last| (owner, last.as_str(), u64::MAX));
            let Some(row) = table.range(start..=(owner, end.as_str(), 0))?.next() else { return Ok(names) };
            let name = row?.0.value().1.to_owned();
            names.push(name);
        }
    }

    pub fn newest(&self, reader: &impl Reader, owner: OwnerId, name: &str) -> Result<Option<(u64, V)>> {
        Ok(self.last(reader, owner, name, 1)?.pop())
    }

    pub fn remove(&self, tx: &mut Tx, owner: OwnerId, name: &str, positions: RangeInclusive<u64>) -> Result<()> {
        let keys = keys(tx, owner, name, positions)?;
        Ok(self.0.change(tx, &keys)?.retain_in(keys, |_, _| false)?)
    }

    /// In all of the owner's sequences.
    pub fn retain(&self, tx: &mut Tx, owner: OwnerId, keep: impl Fn(&V) -> bool) -> Result<()> {
        self.0.retain(tx, owner, |_, value| keep(value))
    }

    /// Of the first `most`, removes those that come before the first that is not old. Returns how many.
    pub fn trim(
        &self,
        tx: &mut Tx,
        owner: OwnerId,
        name: &str,
        most: usize,
        is_old: impl Fn(&V) -> bool,
    ) -> Result<usize> {
        let first = self.page(tx, owner, name, 0, most)?;
        let old = &first[..first.iter().take_while(|(_, value)| is_old(value)).count()];
        old.last().map_or(Ok(()), |(last, _)| self.remove(tx, owner, name, 0..=*last)).map(|()| old.len())
    }
}

/// An owner's unfinished work, by id.
pub struct Queue<V>(Rows<V>);

impl<V: Serialize + DeserializeOwned> Queue<V> {
    pub const fn new(table: &'static str) -> Self {
        Self(Rows::new(table))
    }

    pub fn get(&self, reader: &impl Reader, owner: OwnerId, id: u64) -> Result<Option<V>> {
        self.0.get(reader, key(reader, owner, "", id)?)
    }

    pub fn put(&self, tx: &mut Tx, owner: OwnerId, id: u64, value: &V) -> Result<()> {
        self.0.put(tx, key(tx, owner, "", id)?, value)
    }

    pub fn remove(&self, tx: &mut Tx, owner: OwnerId, id: u64) -> Result<()> {
        self.0.remove(tx, key(tx, owner, "", id)?)
    }

    /// Oldest first.
    pub fn values(&self, reader: &impl Reader, owner: OwnerId) -> Result<Vec<V>> {
        self.0.values(reader, keys(reader, owner, "", 0..=u64::MAX)?)
    }

    pub fn retain(&self, tx: &mut Tx, owner: OwnerId, keep: impl Fn(&V) -> bool) -> Result<()> {
        self.0.retain(tx, owner, |_, value| keep(value))
    }

    /// Everyone's, each owner's in order. For start-up only.
    pub fn recover(&self, reader: &impl Reader) -> Result<Vec<V>> {
        self.0.values(reader, (0, "", 0)..=(u64::MAX, "", u64::MAX))
    }
}

/// What is looked up before an owner is known: aliases, invitations, the ids of updates. Erasing an owner does not
/// reach it by itself, so each is listed in `upkeep/erasure.rs`.
pub struct Directory<V>(Records<V>);

impl<V: Serialize + DeserializeOwned> Directory<V> {
    pub const fn new(table: &'static str) -> Self {
        Self(Records::new(table))
    }

    pub fn get(&self, reader: &impl Reader, name: &str) -> Result<Option<V>> {
        self.0.get(reader, OwnerId::GATEWAY, name)
    }

    pub fn put(&self, tx: &mut Tx, name: &str, value: &V) -> Result<()> {
        self.0.put(tx, OwnerId::GATEWAY, name, value)
    }

    pub fn remove(&self, tx: &mut Tx, name: &str) -> Result<()> {
        self.0.remove(tx, OwnerId::GATEWAY, name)
    }

    pub fn values(&self, reader: &impl Reader) -> Result<Vec<V>> {
        self.0.values(reader, OwnerId::GATEWAY)
    }

    pub fn retain(&self, tx: &mut Tx, keep: impl Fn(&V) -> bool) -> Result<()> {
        self.0.retain(tx, OwnerId::GATEWAY, |_, value| keep(value))
    }
}
