use std::io::ErrorKind;

use crate::text::tell;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", tell!("store-damaged", why = format!("{table}: a record is missing")))]
    Missing { table: &'static str },
    #[error("{}", describe(.0))]
    Database(Box<redb::Error>),
    #[error("{}", tell!("store-damaged", why = format!("{table}: {source}")))]
    Record { table: &'static str, source: serde_json::Error },
    #[error("{}", tell!("store-empty"))]
    Empty,
    #[error("{}", tell!("store-foreign"))]
    Foreign,
    #[error("{}", tell!("store-newer", found = found, known = known))]
    Newer { found: u64, known: u64 },
    /// Undoes a change that was only tried.
    #[error("rehearsed")]
    Rehearsed,
}

impl Error {
    /// Whether the disk failed, which may pass, and after which redb must be reopened.
    pub(super) fn is_io(&self) -> bool {
        matches!(self, Self::Database(error) if matches!(**error, redb::Error::Io(_) | redb::Error::PreviousIo))
    }
}

fn describe(error: &redb::Error) -> String {
    match error {
        redb::Error::Io(io) => match io.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                tell!("store-full")
            }
            ErrorKind::InvalidData => tell!("store-foreign"),
            ErrorKind::UnexpectedEof => tell!("store-damaged", why = io.to_string()),
            _ => tell!("store-io", cause = io.to_string()),
        },
        redb::Error::Corrupted(why) => tell!("store-damaged", why = why),
        other => other.to_string(),
    }
}

macro_rules! from_redb {
    ($($source:ident),*) => {$(
        impl From<redb::$source> for Error {
            fn from(error: redb::$source) -> Self {
                Self::Database(Box::new(error.into()))
            }
        }
    )*};
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        redb::Error::Io(error).into()
    }
}

from_redb!(Error, CommitError, CompactionError, DatabaseError, StorageError, TableError, TransactionError);
