//! Whom one bot serves.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Alias, Party, find, invitations};
use crate::config::AllowList;
use crate::store::{self, Reader};
use crate::text::Language;

pub struct Gate {
    pub bot: String,
    realm: String,
    listed: HashSet<Alias>,
    /// Those of all the bots: an operator is served by each.
    listed_operators: Arc<HashSet<Alias>>,
}

impl Gate {
    pub fn new(bot: &str, realm: &str, allowed: &AllowList, listed_operators: Arc<HashSet<Alias>>) -> Self {
        let mut gate = Self { bot: bot.to_owned(), realm: realm.to_owned(), listed: HashSet::new(), listed_operators };
        let people = allowed.people.iter().map(|id| gate.person(id));
        gate.listed = people.chain(allowed.groups.iter().map(|id| gate.group(id))).collect();
        gate
    }

    pub fn person(&self, id: &str) -> Alias {
        Alias::person(&self.realm, id)
    }

    pub fn group(&self, id: &str) -> Alias {
        Alias { is_group: true, ..self.person(id) }
    }

    pub fn lists(&self, party: &Party) -> bool {
        party.aliases.iter().any(|alias| self.listed.contains(alias))
    }

    pub fn admits(&self, party: &Party) -> bool {
        self.is_operator(party) || party.admitted_by.contains(&self.bot) || self.lists(party)
    }

    /// As [`Gate::admits`], for someone who may not have written before.
    pub fn admits_alias(&self, reader: &impl Reader, alias: &Alias) -> store::Result<bool> {
        let is_listed = self.listed.contains(alias) || self.listed_operators.contains(alias);
        Ok(is_listed || find(reader, alias)?.is_some_and(|party| self.admits(&party)))
    }

    pub fn is_operator(&self, party: &Party) -> bool {
        party.is_operator || party.aliases.iter().any(|alias| self.listed_operators.contains(alias))
    }

    /// Whether `id` is sure to be a person's. A list of QQ's openids may start with a group's.
    pub fn is_person(&self, reader: &impl Reader, id: &str) -> store::Result<bool> {
        Ok(!self.listed.contains(&self.group(id)) || find(reader, &self.person(id))?.is_some())
    }

    /// The platform ids of the operators whom this bot can reach, each with the language that they chose.
    pub fn operators(&self, reader: &impl Reader) -> store::Result<BTreeMap<String, Option<Language>>> {
        let mut parties = invitations::paired_operators(reader)?;
        for alias in self.listed_operators.iter() {
            parties.extend(find(reader, alias)?);
        }
        let known = parties.iter().flat_map(|party| party.aliases.iter().map(|alias| (alias, party.language)));
        let all = self.listed_operators.iter().map(|alias| (alias, None)).chain(known);
        Ok(all
            .filter(|(alias, _)| alias.realm == self.realm)
            .map(|(alias, language)| (alias.id.clone(), language))
            .collect())
    }
}
