//! The file of a search index. It holds nothing of its own, so it is never synced, and one that is damaged is made again.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::disk::make_private_folder;

const SETTINGS: &str = "PRAGMA synchronous = OFF; PRAGMA cache_size = -512;";

/// `work` is tried once more, on an empty file, if it fails.
pub fn with_file<T>(path: &Path, schema: &str, work: impl Fn(Connection) -> Result<T>) -> Result<T> {
    let attempt = || {
        let connection = Connection::open(path)?;
        connection.execute_batch(&format!("{SETTINGS}{schema}"))?;
        work(connection)
    };
    path.parent().map_or(Ok(()), make_private_folder)?;
    attempt().or_else(|_| std::fs::remove_file(path).map_err(Into::into).and_then(|()| attempt()))
}

/// It need not exist.
pub fn remove(path: &Path) -> std::io::Result<()> {
    if path.exists() { std::fs::remove_file(path) } else { Ok(()) }
}
