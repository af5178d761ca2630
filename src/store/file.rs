//! The store's file: looked at before it is written to, so that one that is refused stays as it was.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use redb::backends::FileBackend;
use redb::{BackendError, Builder, Database, ReadableDatabase, StorageBackend, TableDefinition, TableError};

use super::{Error, Result};
use crate::disk::create_private;

/// Raise it, and migrate in [`super::writer::start`], when old records stop being readable.
pub(super) const FORMAT: u64 = 1;
pub(super) const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
const CACHE_BYTES: usize = 4 << 20;
/// Reading a larger file would slow the start, so one is trusted if it is as we closed it.
const ALWAYS_CHECKED_BYTES: u64 = 4 << 20;

fn builder() -> Builder {
    let mut builder = Database::builder();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

pub(super) fn open(path: &Path) -> Result<Database> {
    Ok(builder().create(path)?)
}

pub(super) fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension("new")
}

/// Tells how the file stood when it was last closed, and that it has ever held anything.
fn stamp_of(path: &Path) -> PathBuf {
    path.with_added_extension("stamp")
}

fn look_of(path: &Path) -> io::Result<String> {
    let found = fs::metadata(path)?;
    Ok(format!("{FORMAT} {} {:?}", found.len(), found.modified()?))
}

/// Without a stamp, the next start only takes longer.
pub(super) fn stamp(path: &Path) {
    let _ = look_of(path).and_then(|look| fs::write(stamp_of(path), look));
}

/// Refuses a file that must not be written to. Returns where the store really is, and whether it is still to be made.
pub(super) fn admit(path: &Path) -> Result<(PathBuf, bool)> {
    let (path, is_new) = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => (path.to_owned(), true),
        Ok(found) if found.len() == 0 && !stamp_of(path).exists() => (path.to_owned(), true),
        _ => (path.canonicalize()?, false),
    };
    let is_as_closed = || fs::read_to_string(stamp_of(&path)).is_ok_and(|stamp| look_of(&path).ok() == Some(stamp));
    if !is_new && (fs::metadata(&path)?.len() <= ALWAYS_CHECKED_BYTES || !is_as_closed()) {
        check(&path)?;
    }
    let _ = fs::remove_file(draft_of(&path));
    Ok((path, is_new))
}

/// A store is made under this name and then renamed, since one that a crash leaves half made cannot be opened.
pub(super) fn open_draft(path: &Path) -> Result<Database> {
    create_private(&draft_of(path))?;
    open(&draft_of(path))
}

/// Verifies the format and every page of a store that is not open, and changes no byte of it.
pub fn check(path: &Path) -> Result<()> {
    let file = FileBackend::new(File::open(path)?);
    let length = fs::metadata(path)?.len();
    if length == 0 {
        return Err(Error::Empty);
    }
    let overlay = Overlay { file, edits: Mutex::new(Edits { length, unedited: length, writes: Vec::new() }) };
    let database = builder().set_check_integrity_on_open(true).create_with_backend(overlay)?;
    let snapshot = database.begin_read()?;
    let found = match snapshot.open_table(META) {
        Ok(meta) => meta.get_owned("format")?.ok_or(Error::Foreign)?.value(),
        // A crash came before its first commit.
        Err(TableError::TableDoesNotExist(_)) if snapshot.list_tables()?.next().is_none() => FORMAT,
        Err(TableError::Storage(error)) => return Err(error.into()),
        Err(_) => return Err(Error::Foreign),
    };
    if found > FORMAT { Err(Error::Newer { found, known: FORMAT }) } else { Ok(()) }
}

/// Keeps writes in memory. redb cannot read a file that a crash has left without repairing it.
#[derive(Debug)]
struct Overlay {
    file: FileBackend,
    edits: Mutex<Edits>,
}

#[derive(Debug)]
struct Edits {
    length: u64,
    /// How much of the file has never been cut off.
    unedited: u64,
    /// Each with its offset, oldest first.
    writes: Vec<(u64, Vec<u8>)>,
}

impl StorageBackend for Overlay {
    fn len(&self) -> std::result::Result<u64, BackendError> {
        Ok(self.edits.lock().length)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> std::result::Result<(), BackendError> {
        let (edits, end) = (self.edits.lock(), offset.saturating_add(out.len() as u64));
        if end > edits.length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        let (stored, added) = out.split_at_mut((edits.unedited.clamp(offset, end) - offset) as usize);
        self.file.read(offset, stored)?;
        added.fill(0);
        for (start, bytes) in &edits.writes {
            let (from, to) = (offset.max(*start), end.min(start + bytes.len() as u64));
            if from < to {
                out[(from - offset) as usize..(to - offset) as usize]
                    .copy_from_slice(&bytes[(from - start) as usize..(to - start) as usize]);
            }
        }
        Ok(())
    }

    fn set_len(&self, length: u64) -> std::result::Result<(), BackendError> {
        let mut edits = self.edits.lock();
        (edits.length, edits.unedited) = (length, edits.unedited.min(length));
        edits.writes.iter_mut().for_each(|(start, bytes)| bytes.truncate(length.saturating_sub(*start) as usize));
        Ok(())
    }

    fn sync_data(&self) -> std::result::Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> std::result::Result<(), BackendError> {
        self.edits.lock().writes.push((offset, data.to_vec()));
        Ok(())
    }
}
