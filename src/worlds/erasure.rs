//! Takes a person who is being erased out of all that worlds share.

use super::requests::removal;
use super::world::{self, World};
use super::{accounts, feedback, guests, members};
use crate::people::{self, Party};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Tx};

#[derive(Default)]
pub struct Departure {
    /// The keys of the worlds whose indexes may still hold their words.
    pub indexes: Vec<u64>,
    /// The names of their worlds that live on.
    pub handed_over: Vec<String>,
}

/// A world of theirs in which others have a part goes to its first admin, or else to `successor`.
pub fn forget(tx: &mut Tx, services: &Services, person: &Party, successor: OwnerId) -> store::Result<Departure> {
    let mut departure = Departure { indexes: members::leave_all(tx, services, person.id)?, ..Departure::default() };
    removal::remove_all(tx, services, person.id)?;
    for forget in [accounts::forget, guests::revoke_keys, feedback::forget, world::dismiss_admin] {
        forget(tx, person)?;
    }
    for world in world::owned_by(tx, person)? {
        if is_shared(tx, &world, person)? {
            departure.handed_over.push(world.name().to_owned());
            let heir = world.admins.first().map_or(successor, |(_, admin)| *admin);
            world::hand_over(tx, world, heir)?;
        } else {
            departure.indexes.push(world.key);
            world::remove(tx, &world)?;
        }
    }
    Ok(departure)
}

fn is_shared(reader: &impl Reader, world: &World, owner: &Party) -> store::Result<bool> {
    for (_, enrolled) in members::roll(reader, world, 0)? {
        if !owner.has_id(enrolled.person) && !reader.is_erased(enrolled.person)? {
            return Ok(true);
        }
    }
    let is_guest = |other: &Party| other.id != owner.id && other.guest_of.contains_key(&world.id);
    Ok(!world.admins.is_empty() || people::everyone(reader)?.iter().any(is_guest))
}
