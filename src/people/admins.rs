//! Who runs a group, on platforms that say so only beside a message and cannot be asked.

use jiff::{SignedDuration, Timestamp};

use crate::store::{self, OwnerId, Reader, Records, Tx};

/// A group's, by platform id: when each last wrote as an admin.
const ADMINS: Records<Timestamp> = Records::new("admins");
/// A button press says nothing of its presser, so it goes by their last message for this long.
const TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(24);

pub fn note(tx: &mut Tx, group: OwnerId, member: &str, is_admin: bool) -> store::Result<()> {
    if is_admin { ADMINS.put(tx, group, member, &Timestamp::now()) } else { ADMINS.remove(tx, group, member) }
}

pub fn is_known(reader: &impl Reader, group: OwnerId, member: &str) -> store::Result<bool> {
    Ok(ADMINS.get(reader, group, member)?.is_some_and(|seen| Timestamp::now().duration_since(seen) < TRUSTED_FOR))
}
