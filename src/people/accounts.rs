//! One person, many accounts: joins two people into one, and takes an account out again.

use super::{ALIASES, Alias, Party};
use crate::agent::rules;
use crate::models::spend;
use crate::store::{self, Tx};

/// `kept` gains the accounts, rights and data of `joining`.
pub fn join(tx: &mut Tx, mut kept: Party, joining: Party) -> store::Result<()> {
    if kept.id == joining.id {
        return Ok(());
    }
    spend::add_to(tx, kept.id, joining.id)?;
    tx.bequeath(joining.id, kept.id)?;
    rules::drop_repeats(tx, kept.id)?;
    for alias in &joining.aliases {
        ALIASES.put(tx, &alias.key(), &kept.id)?;
    }
    kept.aliases.extend(joining.aliases);
    kept.admitted_by.extend(joining.admitted_by);
    kept.is_operator |= joining.is_operator;
    kept.own_chat = kept.own_chat.or(joining.own_chat);
    kept.zone = kept.zone.or(joining.zone);
    kept.former_ids.extend(joining.former_ids.into_iter().chain([joining.id]));
    kept.guest_of.extend(joining.guest_of);
    kept.groups.extend(joining.groups);
    kept.language = kept.language.or(joining.language);
    kept.save(tx)
}

/// The account starts afresh, and the data stays with the person. Its holder may have signed in as them, so all are signed out.
pub fn detach(tx: &mut Tx, mut person: Party, alias: &Alias) -> store::Result<()> {
    person.aliases.retain(|other| other != alias);
    ALIASES.remove(tx, &alias.key())?;
    super::sign_ins::end_all(tx, person.id)?;
    person.save(tx)
}
