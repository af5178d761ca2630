//! When two owners become one, the rows of the first move to the second, its heir. Work that is under way still
//! names the first, so every key is looked up through here. The heir of an owner who is erased is nobody.

use std::cell::Cell;

use redb::{ReadableTable, TableDefinition, TableHandle};

use super::file::META;
use super::tables::{Definition, all_of};
use super::{OwnerId, Reader, Result, Tx};

/// The keys alone say it: an owner, and its heir as the position.
const HEIRS: Definition<'static> = TableDefinition::new("heirs");

/// The last owner that a transaction looked up, and its heir. Most name only one.
#[derive(Default)]
pub struct LastHeir(Cell<Option<(OwnerId, OwnerId)>>);

pub(super) fn heir(reader: &impl Reader, owner: OwnerId) -> Result<OwnerId> {
    if let Some((_, heir)) = reader.last_heir().0.get().filter(|(known, _)| *known == owner) {
        return Ok(heir);
    }
    let mut heir = owner;
    if let Some(heirs) = reader.open(HEIRS)? {
        while let Some(row) = heirs.range((heir.0, "", 0)..=(heir.0, "", u64::MAX))?.next() {
            heir = OwnerId(row?.0.value().2);
        }
    }
    reader.last_heir().0.set(Some((owner, heir)));
    Ok(heir)
}

impl Tx {
    /// Gives all that `from` has to `heir`. Where both have a row of one name, the heir's is kept.
    pub fn bequeath(&mut self, from: OwnerId, heir: OwnerId) -> Result<()> {
        let (from, heir) = (self.heir(from)?, self.heir(heir)?);
        if from == heir {
            return Ok(());
        }
        let tables: Vec<String> = self.inner.list_tables()?.map(|table| table.name().to_owned()).collect();
        for name in tables.iter().filter(|name| ![META.name(), HEIRS.name()].contains(&name.as_str())) {
            let mut rows = Vec::new();
            self.change(name, &all_of(from))?.retain_in(all_of(from), |(_, name, position), value| {
                rows.extend((heir != OwnerId::NOBODY).then(|| (name.to_owned(), position, value.to_vec())));
                false
            })?;
            let mut table = self.change(name, &all_of(heir))?;
            for (name, position, value) in rows {
                if table.get((heir.0, name.as_str(), position))?.is_none() {
                    table.insert((heir.0, name.as_str(), position), value.as_slice())?;
                }
            }
        }
        self.change(HEIRS.name(), &all_of(from))?.insert((from.0, "", heir.0), [].as_slice())?;
        self.last_heir().0.take();
        Ok(())
    }

    /// Removes the owner's rows from every table there is, for good: work that is under way can add no more.
    pub fn erase(&mut self, owner: OwnerId) -> Result<()> {
        self.bequeath(owner, OwnerId::NOBODY).and_then(|()| self.shred())
    }
}
