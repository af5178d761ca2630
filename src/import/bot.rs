//! A bot from any source, and who its operator is to be.

use super::settings::Setting;
use super::{Haul, Move, Taken};
use crate::config::{BotSettings, Kind};
use crate::text::tell;

pub struct Bot {
    pub name: String,
    pub kind: Kind,
    /// Its token, its address and the like, under Caravan's keys.
    pub connection: Vec<(&'static str, String)>,
    pub people: Vec<String>,
    /// Those whose every member is served, as an allow list has them.
    pub groups: Vec<String>,
    pub owner: Owner,
    pub agent: Option<String>,
}

/// What the source says of whose it is.
pub enum Owner {
    Is(String),
    /// It names someone whose id on this platform is not known.
    Elsewhere,
    Unnamed,
}

/// Whether `id` can be a person's on this platform.
pub fn is_person(kind: Kind, id: &str) -> bool {
    let is_openid_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    match kind {
        Kind::Qq => !id.is_empty() && id.bytes().all(is_openid_part),
        Kind::Telegram | Kind::OneBot => id.parse::<u64>().is_ok(),
    }
}

impl Bot {
    pub fn add_to(mut self, haul: &mut Haul, moving: &Move<'_>) {
        let item = format!("bots.{}", self.name);
        let is_same =
            |known: &BotSettings| known.platform.kind() == self.kind && known.platform.account() == self.account();
        match moving.current.bots.iter().find(|known| is_same(known) || known.name == self.name) {
            Some(known) if !is_same(known) => return haul.report.leave(&item, tell!("import-bot-name")),
            // A token in a variable is a bot already, which still wants its list.
            Some(known) if known.name == self.name && known.allowed.people.is_empty() => {}
            Some(_) => return haul.report.keep(&item),
            None => {}
        }
        let Some(operator) = haul.report.attempt(&item, self.operator(moving.operator)) else { return };
        self.people.retain(|id| Some(id) != operator.as_ref());
        let allowed = Vec::from_iter(operator.iter().chain(&self.people).chain(&self.groups).cloned());
        let named = Setting::at(&["bots", &self.name]).text(&["kind"], (!self.is_main()).then(|| self.kind.name()));
        let mut bot = self.connection.iter().fold(named, |bot, (key, value)| bot.text(&[key], Some(value)));
        let mut list = Setting::at(&["bots", &self.name, "allowed_users"]);
        bot.fills_gaps = true;
        match operator {
            Some(id) => list.note = tell!("import-bot-operator", id = id, others = allowed.len() - 1),
            None if self.is_main() => bot.note = tell!("import-bot-pairing"),
            None => list.note = tell!("import-bot-others", others = allowed.len()),
        }
        let agent = Setting::at(&["bots", &self.name, "agent"]).text(&[], self.agent.as_ref());
        haul.settings.extend([bot, list.list(&[], allowed), agent]);
    }

    fn is_main(&self) -> bool {
        self.name == self.kind.name()
    }

    fn account(&self) -> Option<&str> {
        let (_, id) = self.connection.iter().find(|(key, _)| ["token", "app_id"].contains(key))?;
        id.split(':').next()
    }

    /// The first of a main bot's list commands the machine and reads the memory, so that place is never guessed.
    fn operator(&self, said: &[String]) -> Taken<Option<String>> {
        let is_new_id = |id: &&String| self.kind == Kind::Telegram && is_person(self.kind, id);
        let named = said.iter().find(|id| self.people.contains(id)).or_else(|| said.iter().find(is_new_id));
        match (named, &self.owner, &self.people[..]) {
            _ if !self.is_main() => Ok(None),
            (Some(id), ..) | (_, Owner::Is(id), _) => Ok(Some(id.clone())),
            // One who has named themselves, and is not on the list, is not that person.
            (_, Owner::Unnamed, [id]) if said.is_empty() => Ok(Some(id.clone())),
            (.., []) => Ok(None),
            (.., people) => Err(tell!("import-which-operator", ids = crate::text::shorten(&people.join(", "), 200))),
        }
    }
}
