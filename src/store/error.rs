use std::io::ErrorKind;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", describe(.0))]
    Database(Box<redb::Error>),
    #[error("a record in the table `{table}` is damaged ({source}). Restore the home folder from a backup")]
    Record { table: &'static str, source: serde_json::Error },
    #[error("it has format {found}, and this Caravan reads only up to {known}. Upgrade Caravan")]
    Newer { found: u64, known: u64 },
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
                "the disk is full. Free some space".to_owned()
            }
            ErrorKind::InvalidData => "it is not a Caravan store. Move it away, or restore it from a backup".to_owned(),
            _ => format!("{io}. Check the disk and the file's permissions"),
        },
        redb::Error::Corrupted(why) => format!("it is damaged ({why}). Restore the home folder from a backup"),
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

from_redb!(Error, CommitError, DatabaseError, StorageError, TableError, TransactionError);
