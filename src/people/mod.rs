//! Who is who, and who is served. People and groups have our own ids; platform ids are their aliases.

pub mod invitations;

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::config::AllowList;
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};
use crate::text::{Language, one_line, shorten};

const ALIASES: Directory<OwnerId> = Directory::new("aliases");
const PARTIES: Records<Party> = Records::new("parties");
const PROFILE: &str = "profile";
const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alias {
    /// Within which the id is unique: a platform, or one bot on it.
    pub realm: String,
    pub is_group: bool,
    pub id: String,
}

impl Alias {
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
    /// Their own choice, which outranks what the platform says.
    pub language: Option<Language>,
}

impl Party {
    pub fn is_group(&self) -> bool {
        self.aliases.iter().any(|alias| alias.is_group)
    }

    pub fn save(&self, tx: &mut Tx) -> store::Result<()> {
        PARTIES.put(tx, self.id, PROFILE, self)
    }
}

pub fn get(reader: &impl Reader, id: OwnerId) -> store::Result<Option<Party>> {
    PARTIES.get(reader, id, PROFILE)
}

pub fn find(reader: &impl Reader, alias: &Alias) -> store::Result<Option<Party>> {
    ALIASES.get(reader, &alias.key())?.map_or(Ok(None), |id| get(reader, id))
}

pub fn everyone(reader: &impl Reader) -> store::Result<Vec<Party>> {
    let ids: BTreeSet<OwnerId> = ALIASES.values(reader)?.into_iter().collect();
    ids.into_iter().filter_map(|id| get(reader, id).transpose()).collect()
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
            let name = if name.is_empty() { alias.id.clone() } else { name };
            Party {
                id,
                name,
                aliases: vec![alias.clone()],
                admitted_by: BTreeSet::new(),
                is_operator: false,
                language: None,
            }
        }
    };
    party.save(tx).map(|()| party)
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

/// Whom one bot serves.
pub struct Gate {
    pub bot: String,
    realm: String,
    listed: HashSet<Alias>,
    listed_operator: Option<Alias>,
}

impl Gate {
    pub fn new(bot: &str, realm: &str, allowed: &AllowList) -> Self {
        let mut gate =
            Self { bot: bot.to_owned(), realm: realm.to_owned(), listed: HashSet::new(), listed_operator: None };
        let people = allowed.people.iter().map(|id| gate.person(id));
        gate.listed = people.chain(allowed.groups.iter().map(|id| gate.group(id))).collect();
        gate.listed_operator = allowed.people.first().map(|id| gate.person(id));
        gate
    }

    pub fn person(&self, id: &str) -> Alias {
        Alias { realm: self.realm.clone(), is_group: false, id: id.to_owned() }
    }

    pub fn group(&self, id: &str) -> Alias {
        Alias { is_group: true, ..self.person(id) }
    }

    pub fn lists(&self, party: &Party) -> bool {
        party.aliases.iter().any(|alias| self.listed.contains(alias))
    }

    pub fn admits(&self, party: &Party) -> bool {
        party.is_operator || party.admitted_by.contains(&self.bot) || self.lists(party)
    }

    /// As [`Gate::admits`], for someone who may not have written before.
    pub fn admits_alias(&self, reader: &impl Reader, alias: &Alias) -> store::Result<bool> {
        Ok(self.listed.contains(alias) || find(reader, alias)?.is_some_and(|party| self.admits(&party)))
    }

    pub fn is_operator(&self, party: &Party) -> bool {
        party.is_operator || self.listed_operator.as_ref().is_some_and(|alias| party.aliases.contains(alias))
    }

    /// The platform ids of the operators whom this bot can reach.
    pub fn operators(&self, reader: &impl Reader) -> store::Result<BTreeSet<String>> {
        let paired = invitations::paired_operators(reader)?.into_iter().flat_map(|party| party.aliases);
        let aliases = paired.chain(self.listed_operator.clone());
        Ok(aliases.filter(|alias| alias.realm == self.realm).map(|alias| alias.id).collect())
    }
}
