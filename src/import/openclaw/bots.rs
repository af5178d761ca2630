//! Channels and their accounts. Nobody is given more than they had, and no bot is left open.

use super::Installation;
use super::schema::{Account, Policy, Written};
use crate::config::Kind;
use crate::import::bot::{self, Bot, Owner};
use crate::import::settings::fit_name;
use crate::import::{Haul, Move, Report, Taken};
use crate::text::tell;

pub const USUAL_ACCOUNT: &str = "default";
const ANYONE: &str = "*";
/// Its QQ set-up lists this, so that the list is not empty.
const NOBODY: &str = "openclaw:approval-disabled";

/// One account, and the channel that it is of.
struct Reader<'a> {
    installation: &'a Installation<'a>,
    kind: Kind,
    channel_name: &'a str,
    channel: &'a Account,
    id: &'a str,
    own: &'a Account,
    is_default: bool,
    item: String,
}

impl Installation<'_> {
    pub fn add_bots(&self, haul: &mut Haul, moving: &Move<'_>) {
        let channels = &self.settings.channels;
        for (kind, channel_name, channel) in
            [(Kind::Telegram, "telegram", &channels.telegram), (Kind::Qq, "qqbot", &channels.qqbot)]
        {
            let Some(channel) = channel else { continue };
            let accounts = accounts(channel);
            for (place, (id, own)) in accounts.into_iter().enumerate() {
                let is_default = place == 0;
                let name = if is_default { kind.name().to_owned() } else { fit_name(&format!("{}-{id}", kind.name())) };
                let item = format!("bots.{name}");
                let reader = Reader { installation: self, kind, channel_name, channel, id, own, is_default, item };
                let is_on = channel.enabled != Some(false) && own.enabled != Some(false);
                haul.has_bots |= is_on;
                let bot = if is_on { reader.bot(name, &mut haul.report) } else { Err(tell!("import-disabled")) };
                if let Some(bot) = haul.report.attempt(&reader.item, bot) {
                    bot.add_to(haul, moving);
                }
            }
            let unknown = channel.accounts.values().chain([channel]).flat_map(|account| account.rest.keys());
            haul.report
                .leave_unknown(&format!("channels.{channel_name}"), std::collections::BTreeSet::from_iter(unknown));
        }
        for name in channels.rest.keys().filter(|name| !["defaults", "modelByChannel"].contains(&name.as_str())) {
            haul.report.leave(&format!("channels.{name}"), tell!("import-channel"));
        }
        for binding in self.settings.bindings.iter().filter(|binding| !binding.r#match.rest.is_empty()) {
            haul.report.leave(&format!("bindings/{}", binding.agent_id), tell!("import-binding"));
        }
    }
}

/// The default one first.
fn accounts(channel: &Account) -> Vec<(&str, &Account)> {
    let mut accounts = Vec::from_iter(channel.accounts.iter().map(|(id, account)| (id.as_str(), account)));
    let is_one_itself = channel.bot_token.is_some() || channel.token_file.is_some() || channel.app_id.is_some();
    if accounts.is_empty() || is_one_itself && !channel.accounts.contains_key(USUAL_ACCOUNT) {
        accounts.push((USUAL_ACCOUNT, channel));
    }
    accounts.sort_by_key(|(id, _)| (Some(*id) != channel.default_account.as_deref(), *id != USUAL_ACCOUNT));
    accounts
}

impl<'a> Reader<'a> {
    fn inherited<T>(&self, field: impl Fn(&'a Account) -> &'a Option<T>) -> Option<&'a T> {
        field(self.own).as_ref().or(field(self.channel).as_ref())
    }

    fn bot(&self, name: String, report: &mut Report) -> Taken<Bot> {
        let (connection, owner) = (self.connection()?, self.owner()?);
        let people = self.people(report)?;
        let groups = self.groups(&people, &owner, report)?;
        Ok(Bot { name, kind: self.kind, connection, people, groups, owner, agent: self.agent() })
    }

    fn connection(&self) -> Taken<Vec<(&'static str, String)>> {
        let values = &self.installation.values;
        // Only the account of this name has the channel's credentials, or else a variable's.
        let is_usual = self.id == USUAL_ACCOUNT;
        let credential = |in_file: fn(&Account) -> Option<&Written>, inline: fn(&Account) -> Option<&Written>, name| {
            let mut holders = [self.own].into_iter().chain(is_usual.then_some(self.channel));
            let read = |holder| {
                let from_file = in_file(holder).map(|file| values.file(file));
                from_file.or_else(|| inline(holder).map(|secret| values.secret(secret)))
            };
            let in_variable = || if is_usual { values.required(name) } else { Err(tell!("import-no-token")) };
            holders.find_map(read).unwrap_or_else(in_variable)
        };
        let mut connection = match self.kind {
            Kind::Qq => vec![
                ("app_id", credential(|_| None, |it| it.app_id.as_ref(), "QQBOT_APP_ID")?),
                (
                    "secret",
                    credential(
                        |it| it.client_secret_file.as_ref(),
                        |it| it.client_secret.as_ref(),
                        "QQBOT_CLIENT_SECRET",
                    )?,
                ),
            ],
            _ => vec![(
                "token",
                credential(|it| it.token_file.as_ref(), |it| it.bot_token.as_ref(), "TELEGRAM_BOT_TOKEN")?,
            )],
        };
        for (key, value) in [("api_url", self.inherited(|it| &it.api_root)), ("proxy", self.inherited(|it| &it.proxy))]
        {
            connection.extend(values.optional(value)?.map(|value| (key, value)));
        }
        Ok(connection)
    }

    /// Without the channel's name before them, and without repeats.
    fn entries(&self, written: Option<&Vec<Written>>) -> Taken<Vec<String>> {
        let marks = if self.kind == Kind::Qq { ["qqbot", "qq"] } else { ["telegram", "tg"] };
        let mut entries = Vec::new();
        for entry in self.installation.values.list(written.map_or(&[], Vec::as_slice))? {
            let marked = entry.trim().split_once(':').filter(|(mark, _)| marks.contains(&mark.to_lowercase().as_str()));
            let id = marked.map_or(&*entry, |(_, id)| id).trim().to_owned();
            entries.extend((id != NOBODY && !entries.contains(&id)).then_some(id));
        }
        Ok(entries)
    }

    fn owner(&self) -> Taken<Owner> {
        let written = &self.installation.settings.commands.owner_allow_from;
        let owners = self.entries(Some(written))?;
        // An id with no channel before it may be from any, so it must be one that this bot knows.
        let (bare, known) = (self.installation.values.list(written)?, self.listed()?);
        let is_here = |id: &&String| bot::is_person(self.kind, id) && (!bare.contains(id) || known.contains(id));
        Ok(match owners.iter().find(is_here) {
            Some(id) => Owner::Is(id.clone()),
            None if owners.iter().all(|id| id == ANYONE) => Owner::Unnamed,
            None => Owner::Elsewhere,
        })
    }

    fn policy(&self) -> Option<Policy> {
        self.inherited(|it| &it.dm_policy).copied()
    }

    /// Those who may write to it in private.
    fn listed(&self) -> Taken<Vec<String>> {
        let Installation { state, values, .. } = self.installation;
        let mut written = self.inherited(|it| &it.allow_from).cloned().unwrap_or_default();
        match self.policy() {
            Some(Policy::Disabled) => written.clear(),
            Some(Policy::Allowlist) => {}
            _ => written.extend(state.paired(values.home, self.channel_name, self.id)?),
        }
        self.entries(Some(&written))
    }

    fn people(&self, report: &mut Report) -> Taken<Vec<String>> {
        let listed = self.listed()?;
        let is_open_unasked = self.kind == Kind::Qq && self.policy().is_none() && listed.is_empty();
        if is_open_unasked || self.policy() == Some(Policy::Open) || listed.iter().any(|id| id == ANYONE) {
            report.leave(&self.item, tell!("import-open"));
        } else if self.policy() == Some(Policy::Disabled) {
            report.leave(&self.item, tell!("import-groups-only"));
        }
        let (people, others): (Vec<_>, Vec<_>) = listed.into_iter().partition(|id| bot::is_person(self.kind, id));
        for entry in others.iter().filter(|entry| *entry != ANYONE) {
            report.leave(&self.item, tell!("import-not-an-id", entry = entry));
        }
        Ok(people)
    }

    /// Caravan serves all the members of a group that it lists, and a listed person in any group. So a group is listed
    /// only if all of its members were served.
    fn groups(&self, people: &[String], owner: &Owner, report: &mut Report) -> Taken<Vec<String>> {
        let (policy, mut open) = (self.inherited(|it| &it.group_policy).copied(), Vec::new());
        let usual_senders = self.inherited(|it| &it.group_allow_from).or(self.inherited(|it| &it.allow_from));
        let mut outsiders = self.entries(self.inherited(|it| &it.group_allow_from))?;
        let groups = self.inherited(|it| &it.groups).into_iter().flatten();
        if policy == Some(Policy::Open) && groups.clone().next().is_none() {
            report.leave(&self.item, tell!("import-any-group"));
        }
        for (id, group) in groups.filter(|(_, group)| group.enabled != Some(false)) {
            let (item, policy) = (format!("{}/groups/{id}", self.item), group.group_policy.or(policy));
            let is_to_anyone = self.entries(group.allow_from.as_ref().or(usual_senders))?.iter().any(|id| id == ANYONE);
            let is_open = is_to_anyone || policy == Some(Policy::Open) && group.allow_from.is_none();
            outsiders.extend(self.entries(group.allow_from.as_ref())?);
            match () {
                () if policy == Some(Policy::Disabled) => continue,
                () if !is_open => report.leave(&item, tell!("import-group-closed")),
                () if id == ANYONE => report.leave(&item, tell!("import-any-group")),
                () => open.push(if self.kind == Kind::Qq { format!("group:{id}") } else { id.clone() }),
            }
            let unmentioned = (group.require_mention == Some(false)).then(|| "requireMention".to_owned());
            report.leave_unknown(&item, unmentioned.iter().chain(group.rest.keys()));
        }
        outsiders.retain(|id| id != ANYONE && !people.contains(id) && !matches!(owner, Owner::Is(own) if own == id));
        if !outsiders.is_empty() {
            report.leave(&self.item, tell!("import-group-senders", ids = outsiders.join(", ")));
        }
        Ok(open)
    }

    /// The agent that has all of its chats, unless that is the one who becomes the assistant.
    fn agent(&self) -> Option<String> {
        let whole = self.installation.settings.bindings.iter();
        let whole =
            whole.filter(|binding| binding.r#match.channel == self.channel_name && binding.r#match.rest.is_empty());
        let for_account = |wanted: &dyn Fn(Option<&str>) -> bool| {
            whole.clone().find(|binding| wanted(binding.r#match.account_id.as_deref()))
        };
        let exact = for_account(&|id| id.map_or(self.is_default, |id| id.eq_ignore_ascii_case(self.id)));
        let id = exact.or_else(|| for_account(&|id| id == Some(ANYONE)))?.agent_id.trim().to_lowercase();
        (id != self.installation.main.id).then(|| fit_name(&id))
    }
}
