//! Keeps the data: backups, one person's export and erasure, and the rules by which old records go.

mod archive;
pub mod backup;
pub mod erasure;
pub mod export;
pub mod restore;
pub mod retention;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::{Instant, sleep, timeout};

pub use self::archive::Written;
use crate::services::Services;
use crate::store::{self, Store, Tx};
use crate::text::tell;

/// A file in the home, whose time is that of the last tidying.
const TIDIED: &str = "tidied";
const TIDY_EVERY: Duration = Duration::from_hours(24);
const LOOK_EVERY: Duration = Duration::from_hours(1);
/// The start, or the command that has asked for a compaction, is over by then.
const DELAY: Duration = Duration::from_secs(2);
/// Anyone can ask to have words forgotten, so compactions may take only this share of the time.
const REST_TIMES: u32 = 20;
/// So that a turn that shares the commit is not held up.
const CHANGES_IN_A_COMMIT: usize = 16;

/// Tidies once a day, and compacts after anything has been erased, for as long as the process lives.
pub async fn keep_up(services: Arc<Services>) {
    loop {
        sleep(DELAY).await;
        let has_tidied = tidy_if_due(&services.latest()).await.inspect_err(warn).unwrap_or(true);
        let started = Instant::now();
        let _ = compact_if_due(&services.store, has_tidied).await.inspect_err(warn);
        sleep(LOOK_EVERY.min(started.elapsed() * REST_TIMES)).await;
        let _ = timeout(LOOK_EVERY, services.store.shredded()).await;
    }
}

fn warn(error: &anyhow::Error) {
    tracing::warn!("{}", tell!("tidy-failed", cause = format!("{error:#}")));
}

/// Says whether it was.
async fn tidy_if_due(services: &Arc<Services>) -> Result<bool> {
    let mark = services.home.folder(TIDIED);
    // A home that is new, or has just been restored, has a day before anything goes.
    let is_due = match mark.metadata().and_then(|found| found.modified()) {
        Ok(last) => last.elapsed().unwrap_or(TIDY_EVERY) >= TIDY_EVERY,
        Err(_) => std::fs::write(&mark, "").map(|()| false).unwrap_or(false),
    };
    if is_due {
        let removed = retention::apply(services).await?;
        tracing::info!("{}", removed.describe());
    }
    Ok(is_due)
}

async fn compact_if_due(store: &Store, has_tidied: bool) -> Result<()> {
    if store.has_leftovers().await? || has_tidied && store.is_wasteful().await? {
        store.compact().await?;
    }
    Ok(())
}

/// Does `change` for each item, a few in each commit.
async fn in_small_commits<T: Clone + Send + 'static>(
    store: &Store,
    items: &[T],
    change: impl Fn(&mut Tx, &T) -> store::Result<()> + Clone + Send + 'static,
) -> store::Result<()> {
    let mut rest = items.to_vec();
    while !rest.is_empty() {
        let (few, change) = (rest.split_off(rest.len().saturating_sub(CHANGES_IN_A_COMMIT)), change.clone());
        store.write(move |tx| few.iter().try_for_each(|item| change(tx, item))).await?;
    }
    Ok(())
}

/// A file or a folder, which need not exist.
fn remove(path: &Path) -> Result<()> {
    let remove = |found: std::fs::Metadata| -> io::Result<()> {
        if found.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
    };
    match path.symlink_metadata().and_then(remove) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| tell!("file-unremovable", path = path.display().to_string())),
    }
}
