//! Who is who, and who is served. People and groups have our own ids; platform ids are their aliases.

pub mod accounts;
pub mod admins;
pub mod credentials;
mod gate;
pub mod invitations;
pub mod sign_ins;

use std::collections::{BTreeMap, BTreeSet};

use caravan_bots::{Chat, Sender};
use serde::{Deserialize, Serialize};

pub use gate::Gate;

use crate::route::Route;
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};
use crate::text::{Language, one_line, shorten};

const ALIASES: Directory<OwnerId> = Directory::new("aliases");
const PARTIES: Records<Party> = Records::new("parties");
const PROFILE: &str = "profile";
const LONGEST_NAME: usize = 64;
/// Where a platform gives no name, the start of the id stands in for one.
const LONGEST_STAND_IN_NAME: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alias {
    /// Within which the id is unique: a platform, or one bot on it.
    pub realm: String,
    pub is_group: bool,
    pub id: String,
}

impl std::fmt::Display for Alias {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.realm.split(':').next().unwrap_or_default(), self.id)
    }
}

impl Alias {
    pub fn person(realm: &str, id: &str) -> Self {
        Self { realm: realm.to_owned(), is_group: false, id: id.to_owned() }
    }

    fn key(&self) -> String {
        format!("{}/{}/{}", self.realm, if self.is_group { "group" } else { "person" }, self.id)
    }
}

/// A person or a group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Party {
    pub id: OwnerId,
    pub name: String,
    pub aliases: Vec<Alias>,
    /// The bots that an invitation opened to them.
    pub admitted_by: BTreeSet<String>,
    pub is_operator: bool,
    /// The operator has removed them at some time.
    pub was_removed: bool,
    /// Where they last wrote in private.
    pub own_chat: Option<OwnChat>,
    /// An IANA name.
    pub zone: Option<String>,
    /// Of the accounts that have been joined to this one.
    pub former_ids: Vec<OwnerId>,
    /// By the id of each group in which they have written: how to reach it.
    pub groups: BTreeMap<OwnerId, OwnChat>,
    /// Their own choice, which outranks what the platform says.
    pub language: Option<Language>,
    /// The worlds that they may take part in even if they are not served, each with who let them in.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub guest_of: BTreeMap<String, OwnerId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnChat {
    pub bot: String,
    pub chat: Chat,
    pub language: Language,
}

impl Party {
    /// Where they can be written to unasked.
    pub fn route(&self) -> Option<Route> {
        Some(self.route_through(self.own_chat.clone()?))
    }

    pub fn route_through(&self, OwnChat { bot, chat, language }: OwnChat) -> Route {
        Route { owner: self.id, bot, chat, reply_to: None, ticket: None, language: self.language.unwrap_or(language) }
    }

    /// `users` are in lower case: platform ids, user names, or `everyone`.
    pub fn is_among(&self, users: &[String]) -> bool {
        users.iter().any(|user| user == "everyone" || self.goes_by(user))
    }

    pub fn goes_by(&self, id: &str) -> bool {
        self.aliases.iter().any(|alias| alias.id.eq_ignore_ascii_case(id))
    }

    /// All under which something of theirs may have been stored.
    pub fn ids(&self) -> impl Iterator<Item = OwnerId> {
        self.former_ids.iter().copied().chain([self.id])
    }

    pub fn has_id(&self, id: OwnerId) -> bool {
        self.ids().any(|own| own == id)
    }

    pub fn is_group(&self) -> bool {
        self.aliases.iter().any(|alias| alias.is_group)
    }

    pub fn is_guest(&self) -> bool {
        !self.guest_of.is_empty()
    }

    /// Whether they have nothing that another could gain by joining them.
    pub fn is_blank(&self) -> bool {
        self.own_chat.is_none() && self.admitted_by.is_empty() && self.aliases.len() == 1
    }

    /// What a group may call them. Their name may have come from another account, which the group must not learn of.
    pub fn name_in_group(&self, sender: &Sender) -> String {
        if sender.name.is_empty() && self.aliases.len() > 1 { stand_in_name(&sender.id) } else { self.name.clone() }
    }

    pub fn save(&self, tx: &mut Tx) -> store::Result<()> {
        PARTIES.put(tx, self.id, PROFILE, self)
    }
}

pub fn get(reader: &impl Reader, id: OwnerId) -> store::Result<Option<Party>> {
    PARTIES.get(reader, id, PROFILE)
}

/// For an id that the store itself has given.
pub fn known(reader: &impl Reader, id: OwnerId) -> store::Result<Party> {
    get(reader, id)?.ok_or(store::Error::Missing { table: "parties" })
}

pub fn find(reader: &impl Reader, alias: &Alias) -> store::Result<Option<Party>> {
    ALIASES.get(reader, &alias.key())?.map_or(Ok(None), |id| get(reader, id))
}

/// The chat's own choice, then the speaker's, then what the speaker's app says.
pub fn language(owner: &Party, actor: &Party, sender: &Sender) -> Language {
    owner.language.or(actor.language).unwrap_or_else(|| Language::spoken_by(sender))
}

pub fn everyone(reader: &impl Reader) -> store::Result<Vec<Party>> {
    let ids: BTreeSet<OwnerId> = ALIASES.values(reader)?.into_iter().collect();
    ids.into_iter().filter_map(|id| get(reader, id).transpose()).collect()
}

/// Those who have this name or this platform id.
pub fn called(reader: &impl Reader, name: &str) -> store::Result<Vec<Party>> {
    let (mut parties, name) = (everyone(reader)?, name.trim().to_lowercase());
    let has_id = |party: &Party| party.aliases.iter().any(|alias| alias.id.to_lowercase() == name);
    // People choose their own names, so an id outranks one.
    let is_an_id = parties.iter().any(has_id);
    parties.retain(|party| if is_an_id { has_id(party) } else { party.name.to_lowercase() == name });
    Ok(parties)
}

/// Finds or makes the party behind an alias, and keeps its name current. Being known admits nobody.
pub fn meet(tx: &mut Tx, alias: &Alias, name: &str) -> store::Result<Party> {
    let name = shorten(&one_line(name), LONGEST_NAME);
    let party = match find(tx, alias)? {
        Some(party) if name.is_empty() || party.name == name => return Ok(party),
        Some(party) => Party { name, ..party },
        None => {
            let id = OwnerId::allocate(tx);
            ALIASES.put(tx, &alias.key(), &id)?;
            let name = if name.is_empty() { stand_in_name(&alias.id) } else { name };
            Party {
                id,
                name,
                aliases: vec![alias.clone()],
                admitted_by: BTreeSet::new(),
                is_operator: false,
                was_removed: false,
                own_chat: None,
                zone: None,
                former_ids: Vec::new(),
                groups: BTreeMap::new(),
                language: None,
                guest_of: BTreeMap::new(),
            }
        }
    };
    party.save(tx).map(|()| party)
}

/// They are served no more, unless an allow list names them. Their data stays.
pub fn dismiss(tx: &mut Tx, id: OwnerId) -> store::Result<()> {
    let Some(party) = get(tx, id)? else { return Ok(()) };
    Party { admitted_by: BTreeSet::new(), guest_of: BTreeMap::new(), was_removed: true, ..party }.save(tx)?;
    sign_ins::end_all(tx, id)
}

/// For one who is being erased: nothing leads to them any more, and no code or key of theirs works.
pub fn forget(tx: &mut Tx, party: &Party) -> store::Result<()> {
    sign_ins::end_all(tx, party.id)?;
    credentials::revoke_all(tx, party)?;
    invitations::withdraw_all(tx, party)?;
    for mut member in everyone(tx)? {
        if member.groups.remove(&party.id).is_some() {
            member.save(tx)?;
        }
    }
    ALIASES.retain(tx, |id| !party.has_id(*id))
}

fn stand_in_name(id: &str) -> String {
    shorten(id, LONGEST_STAND_IN_NAME)
}

/// Gives a group its new id. The old one stays, since the allow list may name it.
pub fn move_group(tx: &mut Tx, from: &Alias, to: &Alias) -> store::Result<()> {
    let mut group = meet(tx, from, "")?;
    if !group.aliases.contains(to) {
        group.aliases.push(to.clone());
        ALIASES.put(tx, &to.key(), &group.id)?;
        group.save(tx)?;
    }
    Ok(())
}
