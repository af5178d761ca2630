//! Tells a message that the canvas sends again from a new one.

use crate::runs::RunId;
use crate::store::{self, OwnerId, Reader, Records, Tx};

/// The latest messages that came with a key, by a digest of each, with their runs.
const RECEIPTS: Records<Vec<(u64, RunId)>> = Records::new("canvas receipts");
const MOST_RECEIPTS: usize = 50;

/// The run that answers a message, if it has come before.
pub fn find(reader: &impl Reader, owner: OwnerId, digest: Option<u64>) -> store::Result<Option<RunId>> {
    let Some(digest) = digest else { return Ok(None) };
    let mut receipts = RECEIPTS.get(reader, owner, "")?.into_iter().flatten();
    Ok(receipts.find_map(|(known, run)| (known == digest).then_some(run)))
}

pub fn keep(tx: &mut Tx, owner: OwnerId, digest: u64, run: RunId) -> store::Result<()> {
    let mut receipts = RECEIPTS.get(tx, owner, "")?.unwrap_or_default();
    receipts.insert(0, (digest, run));
    receipts.truncate(MOST_RECEIPTS);
    RECEIPTS.put(tx, owner, "", &receipts)
}
