//! Which messages show a run's progress. It is stored, so that after a restart edits and replies still find them.

use caravan_bots::MessageId;

use crate::route::Route;
use crate::runs::RunId;
use crate::store::{self, Reader, Records, Tx};

/// By conversation.
const SHOWN: Records<Vec<(RunId, MessageId)>> = Records::new("progress messages");

fn all(reader: &impl Reader, route: &Route) -> store::Result<Vec<(RunId, MessageId)>> {
    Ok(SHOWN.get(reader, route.owner, &route.conversation())?.unwrap_or_default())
}

/// The latest.
pub fn message_of(reader: &impl Reader, route: &Route, run: RunId) -> store::Result<Option<MessageId>> {
    Ok(all(reader, route)?.into_iter().rfind(|(shown, _)| *shown == run).map(|(_, message)| message))
}

pub fn run_behind(reader: &impl Reader, route: &Route, message: &str) -> store::Result<Option<RunId>> {
    Ok(all(reader, route)?.into_iter().find(|(_, shown)| shown == message).map(|(run, _)| run))
}

pub fn add(tx: &mut Tx, route: &Route, run: RunId, message: &str) -> store::Result<()> {
    let mut shown = all(tx, route)?;
    shown.push((run, message.to_owned()));
    SHOWN.put(tx, route.owner, &route.conversation(), &shown)
}

pub fn clear(tx: &mut Tx, route: &Route, run: RunId) -> store::Result<()> {
    let mut shown = all(tx, route)?;
    shown.retain(|(other, _)| *other != run);
    if shown.is_empty() {
        return SHOWN.remove(tx, route.owner, &route.conversation());
    }
    SHOWN.put(tx, route.owner, &route.conversation(), &shown)
}
