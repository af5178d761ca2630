//! An owner's teams and agents, and which team a chat has.

use caravan_bots::markdown::escape;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::runtimes::Runtime;
use super::{board, colours, costs, git, is_same, mail, plans, slug, snapshots};
use crate::agent::rules::{self, Book};
use crate::denial::{Denial, Granted};
use crate::store::{self, OwnerId, Queue, Reader, Records, Tx};
use crate::text::{Language, one_line, say};

const TEAMS: Queue<Team> = Queue::new("teams");
/// By id.
const MEMBERS: Records<Member> = Records::new("agents");
/// By an agent's id or a team's key, a slash, and the file's name.
const FILES: Records<String> = Records::new("agent files");
/// By conversation.
const BINDINGS: Records<Binding> = Records::new("team bindings");

pub const FILE_NAMES: [&str; 5] = ["SOUL.md", "IDENTITY.md", "TOOLS.md", "AGENTS.md", "CLAWBOO.md"];
pub const MOST_MEMBERS: usize = 50;
pub const GENERAL: &str = "general";
const MOST_TEAMS: usize = 200;
const MOST_AGENTS: usize = 2000;
const LONGEST_NAME: usize = 64;
const LONGEST_FILE: usize = 40_000;
pub const LONGEST_NOTE: usize = 4000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Team {
    /// Names its rows in other tables.
    pub key: u64,
    pub owner: OwnerId,
    pub id: String,
    pub name: String,
    pub description: String,
    pub icon: String,
    pub color: String,
    pub collection: Option<String>,
    pub template: Option<String>,
    /// An agent's id.
    pub lead: Option<String>,
    pub is_archived: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub onboarding: Onboarding,
    pub budget_cents: Option<f64>,
    pub repo: Option<git::Repo>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Onboarding {
    pub agents_introduced: bool,
    pub user_introduced: bool,
    pub user_intro_text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub name: String,
    /// What models call it, where its name is in the user's language.
    pub alias: Option<String>,
    pub emoji: String,
    /// One line.
    pub role: String,
    pub kind: String,
    pub team: Option<u64>,
    /// It is in no team, and leads them all.
    pub is_universal: bool,
    pub runtime: Runtime,
    /// The label of the workers that it runs on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
    pub model: Option<String>,
    /// For a native member, or OpenClaw.
    pub temperature: Option<f64>,
    pub joined_at: Timestamp,
    /// Those of its files that a person has changed.
    pub edited: Vec<String>,
    /// Orders those who joined together.
    pub rank: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Binding {
    pub team: u64,
    /// Plain messages go to it too, and not only `/team` and `@Name`.
    pub takes_all: bool,
}

impl Member {
    pub fn new(tx: &mut Tx, name: &str) -> Self {
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            name: one_line(name),
            alias: None,
            emoji: "🤖".to_owned(),
            role: String::new(),
            kind: "general-purpose".to_owned(),
            team: None,
            is_universal: false,
            runtime: Runtime::Native,
            on: None,
            model: None,
            temperature: None,
            joined_at: Timestamp::now(),
            edited: Vec::new(),
            rank: tx.next_id(),
        }
    }

    pub fn handle(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }

    /// Markdown.
    pub fn signature(&self) -> String {
        format!("{} **{}**", escape(&self.emoji), escape(&self.name))
    }

    pub fn goes_by(&self, name: &str) -> bool {
        is_same(&self.name, name) || is_same(self.handle(), name) || self.id == name
    }

    pub fn save(&self, tx: &mut Tx, owner: OwnerId) -> store::Result<()> {
        MEMBERS.put(tx, owner, &self.id, self)
    }

    /// Whether it may be saved as it is. Names that would share a branch count as one.
    pub fn check(&self, reader: &impl Reader, owner: OwnerId, language: Language) -> Granted<()> {
        check_text("name", &self.name, 1..=LONGEST_NAME, language)?;
        check_text("agentId", &self.id, 1..=LONGEST_NAME, language)?;
        check_text("role", &self.role, 0..=LONGEST_NOTE, language)?;
        [&self.emoji, &self.kind]
            .into_iter()
            .try_for_each(|text| check_text("emoji, type", text, 0..=LONGEST_NAME, language))?;
        let others = Vec::from_iter(agents(reader, owner)?.into_iter().filter(|other| other.id != self.id));
        let mut beside = others.iter().filter(|other| other.team == self.team && self.team.is_some());
        Err(Denial::Invalid(match () {
            () if others.len() >= MOST_AGENTS || beside.clone().count() >= MOST_MEMBERS => {
                say!(language, "team-too-many-agents", limit = MOST_MEMBERS, all = MOST_AGENTS)
            }
            () if self.temperature.is_some_and(|given| !(0.0..=2.0).contains(&given)) => {
                say!(language, "expert-temperature")
            }
            () if beside.any(|other| is_same(&slug(&other.name), &slug(&self.name)))
                || is_same(&self.name, mail::USER) =>
            {
                say!(language, "team-name-taken", name = self.name)
            }
            () => return Ok(()),
        }))
    }

    pub fn file(&self, reader: &impl Reader, owner: OwnerId, name: &str) -> store::Result<String> {
        Ok(FILES.get(reader, owner, &format!("{}/{name}", self.id))?.unwrap_or_default())
    }

    pub fn set_file(&self, tx: &mut Tx, owner: OwnerId, name: &str, text: &str) -> store::Result<()> {
        FILES.put(tx, owner, &format!("{}/{name}", self.id), &text.to_owned())
    }

    pub fn remove(&self, tx: &mut Tx, owner: OwnerId) -> store::Result<()> {
        FILE_NAMES.iter().try_for_each(|name| FILES.remove(tx, owner, &format!("{}/{name}", self.id)))?;
        MEMBERS.remove(tx, owner, &self.id)
    }
}

pub fn check_text(field: &str, text: &str, length: std::ops::RangeInclusive<usize>, language: Language) -> Granted<()> {
    match length.contains(&text.chars().count()) {
        true => Ok(()),
        false => Err(Denial::Invalid(say!(
            language,
            "team-field",
            field = field,
            least = *length.start(),
            most = *length.end()
        ))),
    }
}

pub fn check_name(name: &str, language: Language) -> Granted<()> {
    check_text("name", name.trim(), 1..=LONGEST_NAME, language)
}

pub fn check_file(name: &str, text: &str, language: Language) -> Granted<()> {
    check_text(name, text, 0..=LONGEST_FILE, language)
}

impl Team {
    pub fn new(tx: &mut Tx, owner: OwnerId, name: &str) -> Self {
        let now = Timestamp::now();
        Self {
            key: tx.next_id(),
            owner,
            id: uuid::Uuid::new_v4().to_string(),
            name: one_line(name),
            description: String::new(),
            icon: "👻".to_owned(),
            color: colours::CLASSIC[0].to_owned(),
            collection: None,
            template: None,
            lead: None,
            is_archived: false,
            created_at: now,
            updated_at: now,
            onboarding: Onboarding::default(),
            budget_cents: None,
            repo: None,
        }
    }

    pub fn is_general(&self) -> bool {
        self.template.as_deref() == Some(GENERAL)
    }

    /// Whether it may be saved as it is.
    pub fn check(&self, reader: &impl Reader, language: Language) -> Granted<()> {
        [("name", &self.name), ("icon", &self.icon), ("color", &self.color)]
            .into_iter()
            .try_for_each(|(field, text)| check_text(field, text, 1..=LONGEST_NAME, language))?;
        if self.is_archived {
            super::goal::check_idle(reader, self, language)?;
        }
        let ids = [("leaderAgentId", &self.lead), ("templateId", &self.template)];
        ids.into_iter().try_for_each(|(field, id)| {
            check_text(field, id.as_deref().unwrap_or_default(), 0..=LONGEST_NAME, language)
        })?;
        check_text("description", &self.description, 0..=LONGEST_NOTE, language)?;
        let others = Vec::from_iter(teams(reader, self.owner)?.into_iter().filter(|other| other.key != self.key));
        Err(Denial::Invalid(match &self.collection {
            _ if others.len() >= MOST_TEAMS => say!(language, "team-too-many", limit = MOST_TEAMS),
            _ if others.iter().any(|other| is_same(&slug(&other.name), &slug(&self.name)) || other.id == self.id) => {
                say!(language, "team-name-taken", name = self.name)
            }
            _ if self.budget_cents.is_some_and(|cents| !cents.is_finite() || cents < 0.0) => {
                say!(language, "team-amount")
            }
            Some(name) if !colours::collections().any(|known| known == name) => {
                say!(language, "team-one-of", name = name, known = Vec::from_iter(colours::collections()).join(", "))
            }
            _ => return Ok(()),
        }))
    }

    pub fn save(&mut self, tx: &mut Tx) -> store::Result<()> {
        self.updated_at = Timestamp::now();
        TEAMS.put(tx, self.owner, self.key, self)
    }

    pub(super) fn rows(&self) -> String {
        self.key.to_string()
    }

    /// In the order of joining.
    pub fn members(&self, reader: &impl Reader) -> store::Result<Vec<Member>> {
        Ok(agents(reader, self.owner)?.into_iter().filter(|agent| agent.team == Some(self.key)).collect())
    }

    /// Its members, with whoever leads it first: the universal leader, its own lead, or else its first member.
    pub fn lineup(&self, reader: &impl Reader) -> store::Result<Vec<Member>> {
        let mut lineup = agents(reader, self.owner)?;
        lineup.retain(|agent| agent.team == Some(self.key) || agent.is_universal);
        lineup.sort_by_key(|agent| (!agent.is_universal, Some(&agent.id) != self.lead.as_ref()));
        Ok(lineup)
    }

    pub fn member(&self, reader: &impl Reader, language: Language, name: &str) -> Granted<Member> {
        let mut lineup = self.lineup(reader)?;
        let place = lineup.iter().position(|member| member.goes_by(name)).ok_or_else(|| {
            let known = Vec::from_iter(lineup.iter().map(|member| member.name.as_str())).join(", ");
            Denial::Missing(say!(language, "team-no-member", team = self.name, name = name, known = known))
        })?;
        Ok(lineup.swap_remove(place))
    }

    pub fn book(&self) -> Book {
        Book::of_team(self.owner, self.key)
    }

    pub fn brief(&self, reader: &impl Reader) -> store::Result<Option<String>> {
        FILES.get(reader, self.owner, &format!("{}/brief", self.key))
    }

    pub fn set_brief(&mut self, tx: &mut Tx, text: Option<&str>) -> store::Result<()> {
        let name = format!("{}/brief", self.key);
        match text {
            Some(text) => FILES.put(tx, self.owner, &name, &text.to_owned()),
            None => FILES.remove(tx, self.owner, &name),
        }?;
        self.save(tx)
    }

    /// All but its record, its agents and its snapshots.
    pub(super) fn clear(&self, tx: &mut Tx) -> store::Result<()> {
        FILES.remove(tx, self.owner, &format!("{}/brief", self.key))?;
        rules::clear(tx, &self.book())?;
        [board::clear, mail::clear, plans::clear, costs::clear].iter().try_for_each(|clear| clear(tx, self))
    }

    pub(super) fn remove(&self, tx: &mut Tx, with_agents: bool) -> store::Result<()> {
        for member in self.members(tx)? {
            if with_agents {
                member.remove(tx, self.owner)
            } else {
                Member { team: None, ..member }.save(tx, self.owner)
            }?;
        }
        self.clear(tx)?;
        snapshots::clear(tx, self)?;
        TEAMS.remove(tx, self.owner, self.key)
    }
}

/// Oldest first.
pub fn teams(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Team>> {
    TEAMS.values(reader, owner)
}

pub fn agents(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Member>> {
    let mut agents = MEMBERS.values(reader, owner)?;
    agents.sort_by_key(|agent| agent.rank);
    Ok(agents)
}

pub fn agent(reader: &impl Reader, owner: OwnerId, id: &str) -> store::Result<Option<Member>> {
    MEMBERS.get(reader, owner, id)
}

pub fn get(reader: &impl Reader, owner: OwnerId, key: u64) -> store::Result<Option<Team>> {
    TEAMS.get(reader, owner, key)
}

pub fn known(reader: &impl Reader, owner: OwnerId, language: Language, key: u64) -> Granted<Team> {
    get(reader, owner, key)?.ok_or_else(|| Denial::Missing(say!(language, "team-gone")))
}

/// By its name or its id.
pub fn find(reader: &impl Reader, owner: OwnerId, language: Language, name: &str) -> Granted<Team> {
    let found = teams(reader, owner)?.into_iter().find(|team| is_same(&team.name, name) || team.id == name);
    found
        .ok_or_else(|| Denial::Missing(say!(language, "team-unknown", name = crate::text::shorten(name, LONGEST_NAME))))
}

/// The team whose name `text` starts with, and the rest. A name may have spaces.
pub fn leading<'a>(reader: &impl Reader, owner: OwnerId, text: &'a str) -> store::Result<Option<(Team, &'a str)>> {
    let named =
        teams(reader, owner)?.into_iter().filter_map(|team| after_name(text, &team.name).map(|rest| (team, rest)));
    Ok(named.min_by_key(|(_, rest)| rest.len()))
}

/// The conversation's team, unless that has been archived or deleted.
pub fn bound(reader: &impl Reader, owner: OwnerId, conversation: &str) -> store::Result<Option<(Team, Binding)>> {
    let Some(binding) = BINDINGS.get(reader, owner, conversation)? else { return Ok(None) };
    Ok(get(reader, owner, binding.team)?.filter(|team| !team.is_archived).map(|team| (team, binding)))
}

pub fn bind(tx: &mut Tx, owner: OwnerId, conversation: &str, binding: Option<Binding>) -> store::Result<()> {
    match binding {
        Some(binding) => BINDINGS.put(tx, owner, conversation, &binding),
        None => BINDINGS.remove(tx, owner, conversation),
    }
}

/// The member whose `@Name` a message starts with, and the rest of it. A name may have spaces.
pub fn addressed<'a>(lineup: &'a [Member], text: &'a str) -> Option<(&'a Member, &'a str)> {
    let text = text.trim_start().strip_prefix(['@', '＠'])?;
    let rest = |member: &Member| after_name(text, &member.name).or_else(|| after_name(text, member.handle()));
    lineup.iter().filter_map(|member| Some((member, rest(member)?))).min_by_key(|(_, rest)| rest.len())
}

fn after_name<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(name.len())?;
    let is_whole = !rest.starts_with(|each: char| each.is_ascii_alphanumeric() || "-_".contains(each));
    (is_whole && is_same(start, name)).then(|| rest.trim_start_matches([':', ',', '：', '，']).trim())
}
