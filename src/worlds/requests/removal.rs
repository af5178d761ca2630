//! All of one person's requests at once: to export them, and to remove them when they are old or the person is erased.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::sending::LATEST;
use super::view::RequestView;
use super::{BROADCASTS, DIRECTIONS, LISTS, Opening, RECIPIENT, REQUESTS, Request, SENDER};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Tx};
use crate::worlds::RequestId;
use crate::worlds::conversation::Side;

/// What can go of all that one person has sent.
pub struct Old {
    pub requests: Vec<RequestId>,
    /// The texts that only those requests stand on.
    pub broadcasts: Vec<u64>,
}

fn on_side(
    reader: &impl Reader,
    person: OwnerId,
    side: Side,
) -> store::Result<impl Iterator<Item = store::Result<Request>>> {
    let listed = LISTS.since(reader, person, DIRECTIONS[side], 0)?.into_iter();
    Ok(listed.filter_map(|(_, id)| REQUESTS.get(reader, &id.to_string()).transpose()))
}

/// Each as that person is shown it.
pub fn views(reader: &impl Reader, services: &Services, person: OwnerId) -> store::Result<Vec<RequestView>> {
    let mut views = Vec::new();
    for side in [SENDER, RECIPIENT] {
        for request in on_side(reader, person, side)? {
            let request = request?;
            views.push(request.view(reader, services, request.world(reader)?.as_ref(), side)?);
        }
    }
    Ok(views)
}

impl Request {
    /// A conversation counts from its last turn, and a request from when it can no longer be accepted.
    fn is_over_by(&self, time: Timestamp) -> bool {
        self.conversation.as_ref().map_or(self.expires_at, |conversation| conversation.since) < time
    }
}

pub fn old(reader: &impl Reader, sender: OwnerId, before: Timestamp) -> store::Result<Old> {
    let (mut requests, mut unneeded, mut needed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for request in on_side(reader, sender, SENDER)? {
        let request = request?;
        let is_old = request.is_over_by(before);
        requests.extend(is_old.then_some(request.id));
        if let Opening::Broadcast(id, _) = request.opening {
            if is_old { &mut unneeded } else { &mut needed }.insert(id);
        }
    }
    Ok(Old { requests, broadcasts: unneeded.difference(&needed).copied().collect() })
}

pub fn remove_broadcast(tx: &mut Tx, sender: OwnerId, id: u64) -> store::Result<()> {
    BROADCASTS.remove(tx, sender, "", id..=id)
}

/// For both sides. Whoever waits on it is woken, and finds it gone.
pub fn remove(tx: &mut Tx, services: &Services, id: RequestId) -> store::Result<()> {
    let Some(Request { sides, revision, world, .. }) = REQUESTS.get(tx, &id.to_string())? else { return Ok(()) };
    for (side, direction) in sides.iter().zip(DIRECTIONS) {
        LISTS.remove(tx, side.person, direction, revision..=revision)?;
    }
    let (recipient, pair) = (sides[RECIPIENT].person, sides[SENDER].in_world(world.as_deref()));
    if LATEST.get(tx, recipient, &pair)? == Some(id) {
        LATEST.remove(tx, recipient, &pair)?;
    }
    services.engine.announce_after(tx, id.0);
    REQUESTS.remove(tx, &id.to_string())
}

pub(in crate::worlds) fn remove_all(tx: &mut Tx, services: &Services, person: OwnerId) -> store::Result<()> {
    for direction in DIRECTIONS {
        LISTS.since(tx, person, direction, 0)?.into_iter().try_for_each(|(_, id)| remove(tx, services, id))?;
    }
    Ok(())
}
