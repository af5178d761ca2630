//! Why an operation was not done. Each door shows it in its own way.

use std::fmt;

use crate::store::{self, Snapshot, Store, Tx};
use crate::text::{Language, plain, say};

/// Each text is Markdown, with the cause and the cure.
#[derive(Debug)]
pub enum Denial {
    Invalid(String),
    Missing(String),
    Forbidden(String),
    /// It does not fit the state that things are in.
    Conflict(String),
    Busy(String),
    Store(store::Error),
}

pub type Granted<T> = Result<T, Denial>;

impl Denial {
    /// For a fault in what was asked for, that a program or the file system has found.
    pub fn of_error(error: anyhow::Error) -> Self {
        Self::Invalid(caravan_bots::markdown::escape(&format!("{error:#}")))
    }

    pub fn explain(&self, language: Language) -> String {
        match self {
            Self::Invalid(text)
            | Self::Missing(text)
            | Self::Forbidden(text)
            | Self::Conflict(text)
            | Self::Busy(text) => text.clone(),
            Self::Store(error) => say!(language, "store-failed", cause = error.to_string()),
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&plain(&self.explain(Language::of_system())))
    }
}

impl std::error::Error for Denial {}

impl From<store::Error> for Denial {
    fn from(error: store::Error) -> Self {
        Self::Store(error)
    }
}

/// Hands the store its own errors, some of which it can mend.
fn parted<T>(result: Granted<T>) -> store::Result<Granted<T>> {
    if let Err(Denial::Store(error)) = result { Err(error) } else { Ok(result) }
}

impl Store {
    pub async fn try_read<T>(&self, read: impl Fn(&Snapshot) -> Granted<T>) -> Granted<T> {
        self.read(|reader| parted(read(reader))).await?
    }

    /// A denial undoes nothing, so `change` must make its checks before its changes.
    pub async fn try_write<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Tx) -> Granted<T> + Send + 'static,
    ) -> Granted<T> {
        self.write(move |tx| parted(change(tx))).await?
    }
}
