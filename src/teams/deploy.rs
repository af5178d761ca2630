//! Makes teams and agents from templates, changes them, and takes them down. Each is checked whole before any of it is
//! stored.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::git::{self, Repo};
use super::roster::{self, FILE_NAMES, GENERAL};
use super::runtimes::{Backend, Runtime, Search};
use super::templates::{Role, Template};
use super::{Member, Team, goal, is_same};
use crate::agent::{GENERAL_TEAM, prompt};
use crate::denial::{Denial, Granted};
use crate::people;
use crate::route::Origin;
use crate::services::Services;
use crate::store::{Reader, Tx};
use crate::text::{Language, one_line, say};

const MOST_SUFFIXES: usize = 1000;
const LEADING_WORDS: &str =
    "ceo cto coo cfo chief vp founder director lead leader manager coordinator head principal president captain";

#[derive(Clone, Default)]
pub struct Wishes {
    /// It is then refused, and not numbered, if it is taken.
    pub name: Option<String>,
    /// For every agent. Unlike a template's suggestion, it must be available.
    pub runtime: Option<Runtime>,
    pub backend: Option<Backend>,
    pub skips_permissions: bool,
    pub repo: Option<Repo>,
    pub search: Search,
    /// By the name of a role. They outrank `runtime`.
    pub members: BTreeMap<String, Pick>,
}

#[derive(Clone, Default)]
pub struct Pick {
    pub runtime: Option<Runtime>,
    pub model: Option<String>,
}

pub struct Deployed {
    pub team: Team,
    /// In the order of the template's roles.
    pub members: Vec<Member>,
    /// Markdown.
    pub notes: Vec<String>,
}

fn leads(role: &Role) -> bool {
    let text = format!("{} {} {}", role.name, role.r#type, role.role).to_lowercase();
    text.split(|each: char| !each.is_alphanumeric()).any(|word| LEADING_WORDS.split(' ').any(|known| known == word))
}

/// A place among its roles. A folder of personas names no leader, so one is known only by its words.
pub fn lead_of(template: &Template) -> Option<usize> {
    if template.leader.is_some() { Some(0) } else { template.roles().into_iter().position(leads) }
}

/// The smallest that frees the team's name and every agent's.
fn suffix(reader: &impl Reader, origin: &Origin, team: Option<&str>, roles: &[&Role]) -> Granted<String> {
    let (teams, agents) = (roster::teams(reader, origin.owner)?, roster::agents(reader, origin.owner)?);
    let is_free = |suffix: &String| {
        team.is_none_or(|name| teams.iter().all(|other| !is_same(&other.name, &format!("{name}{suffix}"))))
            && roles
                .iter()
                .all(|role| agents.iter().all(|other| !is_same(&other.name, &format!("{}{suffix}", role.name))))
    };
    let found = [String::new()].into_iter().chain((2..=MOST_SUFFIXES).map(|number| format!(" {number}"))).find(is_free);
    found.ok_or_else(|| Denial::Invalid(say!(origin.language, "team-name-taken", name = team.unwrap_or_default())))
}

/// Has each `@Name` of these roles follow its agent's new name.
fn renamed(text: &str, roles: &[&Role], suffix: &str) -> String {
    let mut pieces = text.split('@');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let is_named = |name: &&str| {
            piece
                .strip_prefix(name)
                .is_some_and(|rest| !rest.starts_with(|each: char| each.is_alphanumeric() || each == '-'))
        };
        let length = roles.iter().map(|role| role.name.as_str()).filter(is_named).map(str::len).max();
        length.map_or_else(
            || format!("{text}@{piece}"),
            |length| format!("{text}@{}{suffix}{}", &piece[..length], &piece[length..]),
        )
    })
}

fn label(text: Option<&str>, language: Language) -> Granted<Option<String>> {
    text.map(|text| crate::workers::label(text, language)).transpose().map_err(Denial::Invalid)
}

struct Casting<'a> {
    services: &'a Services,
    origin: &'a Origin,
    wishes: &'a Wishes,
    template: &'a Template,
    suffix: String,
}

impl Casting<'_> {
    fn member(&self, tx: &mut Tx, team: Option<&Team>, role: &Role, notes: &mut Vec<String>) -> Granted<Member> {
        let Self { services, origin, wishes, template, suffix } = self;
        let (actor, language) = (people::known(tx, origin.actor)?, origin.language);
        let pick = wishes.members.get(&role.name).cloned().unwrap_or_default();
        let chosen = pick.runtime.or_else(|| wishes.runtime.clone());
        let mut wanted = chosen.clone().unwrap_or_else(|| template.runtime_of(role));
        if let Runtime::Process(program) = &mut wanted {
            program.backend = wishes.backend.unwrap_or_else(|| template.backend.or_available());
            program.skips_permissions = wishes.skips_permissions;
        }
        let on = label(role.on.as_deref(), language)?;
        let runtime = match wanted.clone().available_on(on.as_deref(), services, &actor, &wishes.search, language) {
            // A program that we know of is a suggestion. Any other is what the template is for.
            Err(denial)
                if chosen.is_none()
                    && on.is_none()
                    && (wanted.is_known() || matches!(denial, Denial::Forbidden(_))) =>
            {
                let note = format!("{} {}", denial.explain(language), say!(language, "team-native-instead"));
                notes.extend((!notes.contains(&note)).then_some(note));
                Runtime::Native
            }
            available => available?,
        };
        let blank = Member::new(tx, &format!("{}{suffix}", role.name));
        let member = Member {
            emoji: role.emoji.clone().unwrap_or(blank.emoji.clone()),
            role: one_line(&role.role),
            kind: role.r#type.clone(),
            team: team.map(|team| team.key),
            model: pick.model.map(|name| runtime.model(on.as_deref(), services, &name, language)).transpose()?,
            on,
            runtime,
            ..blank
        };
        member.check(tx, origin.owner, language)?;
        roster::check_file("task", &role.task, language).map(|()| member)
    }

    fn keep(&self, tx: &mut Tx, team: Option<&Team>, member: &Member, role: &Role) -> Granted<()> {
        let (prompts, owner) = (&self.services.prompts, self.origin.owner);
        member.save(tx, owner)?;
        member.set_file(tx, owner, FILE_NAMES[0], &renamed(&role.task, &self.template.roles(), &self.suffix))?;
        let team = team.map_or("-", |team| &team.name);
        let others = self.template.roles().into_iter().filter(|other| other.name != role.name);
        let roster = Vec::from_iter(others.map(|other| format!("- @{}{}", other.name, self.suffix))).join("\n");
        let files = [
            prompt!(prompts, "team/identity", name = member.name, emoji = member.emoji, role = member.role),
            prompt!(prompts, "team/own-tools"),
            prompt!(prompts, "team/routes", team = team, roster = roster),
            prompt!(prompts, "team/reference"),
        ];
        Ok(FILE_NAMES[1..].iter().zip(files).try_for_each(|(name, text)| member.set_file(tx, owner, name, &text))?)
    }
}

pub fn team(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    template: &Template,
    wishes: &Wishes,
) -> Granted<Deployed> {
    let (roles, language, mut notes) = (template.roles(), origin.language, Vec::new());
    let suffix = if wishes.name.is_some() { String::new() } else { suffix(tx, origin, Some(&template.name), &roles)? };
    let blank =
        Team::new(tx, origin.owner, &wishes.name.clone().unwrap_or_else(|| format!("{}{suffix}", template.name)));
    let mut team = Team {
        description: template.description(language).to_owned(),
        icon: template.emoji.clone().unwrap_or(blank.icon.clone()),
        color: template.color.clone().unwrap_or(blank.color.clone()),
        template: Some(template.name.clone()),
        repo: wishes.repo.clone(),
        ..blank
    };
    team.check(tx, language)?;
    let casting = Casting { services, origin, wishes, template, suffix };
    let members =
        roles.iter().map(|role| casting.member(tx, Some(&team), role, &mut notes)).collect::<Granted<Vec<_>>>()?;
    members.iter().zip(&roles).try_for_each(|(member, role)| casting.keep(tx, Some(&team), member, role))?;
    let lead = lead_of(template);
    team.lead = lead.map(|place| members[place].id.clone());
    let order = template.tasks.iter().map(|task| {
        let after = Vec::from_iter(task.after.iter().map(|name| format!(" ← {name}{}", casting.suffix))).concat();
        format!("- {}{}: {}{after}", task.owner, if task.owner.is_empty() { "" } else { &casting.suffix }, task.subject)
    });
    let (order, lead) = (Vec::from_iter(order).join("\n"), lead.map_or("-", |place| &members[place].name));
    let brief = prompt!(
        services.prompts,
        "team/brief",
        team = team.name,
        description = team.description,
        lead = lead,
        deliverable = template.deliverable,
        order = order
    );
    team.set_brief(tx, (!template.deliverable.is_empty() || !template.tasks.is_empty()).then_some(&brief))?;
    Ok(Deployed { team, members, notes })
}

/// One of a template's agents, into a team or by itself. Also returns any notes.
pub fn agent(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    team: Option<&Team>,
    (template, role): &(Template, Role),
) -> Granted<(Member, Vec<String>)> {
    let (wishes, mut notes) = (&Wishes::default(), Vec::new());
    let casting = Casting { services, origin, wishes, template, suffix: suffix(tx, origin, None, &[role])? };
    let member = casting.member(tx, team, role, &mut notes)?;
    casting.keep(tx, team, &member, role).map(|()| (member, notes))
}

/// The team that takes a goal where no other is named. It is made when it is first needed.
pub fn general(tx: &mut Tx, origin: &Origin) -> Granted<Team> {
    let owner = origin.owner;
    if let Some(team) = roster::teams(tx, owner)?
        .into_iter()
        .filter(|team| team.is_general() || is_same(&team.name, GENERAL))
        .min_by_key(|team| !team.is_general())
    {
        return Ok(team);
    }
    let mut team =
        Team { icon: "🐪".to_owned(), template: Some(GENERAL.to_owned()), ..Team::new(tx, owner, GENERAL) };
    for agent in GENERAL_TEAM.cast(origin.language) {
        let member =
            Member { alias: Some(agent.id), role: agent.persona, team: Some(team.key), ..Member::new(tx, &agent.name) };
        member.save(tx, owner)?;
    }
    Ok(team.save(tx).map(|()| team)?)
}

/// The general team too goes by its name.
pub fn named(tx: &mut Tx, origin: &Origin, name: &str) -> Granted<Team> {
    if is_same(name, GENERAL) { general(tx, origin) } else { roster::find(tx, origin.owner, origin.language, name) }
}

/// The team that a goal in a chat or a job is for, and the goal. `run <team>` names one. Otherwise it is the
/// conversation's, or the `usual` one, which is made from the template of that name if need be.
pub fn in_words<'a>(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    usual: &str,
    text: &'a str,
) -> Granted<(Team, &'a str)> {
    if let (verb, rest) = crate::text::first_word(text)
        && verb == "run"
        && let Some(named) = roster::leading(tx, origin.owner, rest)?
    {
        return Ok(named);
    }
    let found = match roster::bound(tx, origin.owner, &origin.conversation)? {
        Some((team, _)) => Ok(team),
        None => named(tx, origin, usual),
    };
    let wishes = Wishes { name: Some(usual.to_owned()), ..Wishes::default() };
    match found {
        Err(Denial::Missing(_)) => Ok((
            team(tx, services, origin, &services.teams.catalogue.find(usual, origin.language)?, &wishes)?.team,
            text,
        )),
        found => Ok((found?, text)),
    }
}

/// What is left out stays as it was.
#[derive(Clone, Default)]
pub struct AgentChange {
    pub name: Option<String>,
    pub emoji: Option<String>,
    pub role: Option<String>,
    pub team: Option<Option<u64>>,
    pub is_universal: Option<bool>,
    /// It clears the model.
    pub runtime: Option<Runtime>,
    /// The label of its workers. It clears the model too.
    pub on: Option<Option<String>>,
    pub model: Option<Option<String>>,
    pub temperature: Option<Option<f64>>,
    pub files: Vec<(String, String)>,
    pub search: Search,
}

pub fn change_agent(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    mut member: Member,
    change: &AgentChange,
) -> Granted<Member> {
    let (owner, language, change) = (origin.owner, origin.language, change.clone());
    let team = member.team.map_or(Ok(None), |key| roster::get(tx, owner, key))?;
    let has_worktree = team
        .and_then(|team| git::Worktree::of(services, &team, &member.name))
        .is_some_and(|worktree| worktree.exists());
    if has_worktree && change.name.as_ref().is_some_and(|name| super::slug(name) != super::slug(&member.name)) {
        return Err(Denial::Conflict(say!(language, "git-has-worktree", name = member.name)));
    }
    member.name = change.name.as_deref().map_or(member.name, one_line);
    member.role = change.role.as_deref().map_or(member.role, one_line);
    member.temperature = change.temperature.unwrap_or(member.temperature);
    member.emoji = change.emoji.unwrap_or(member.emoji);
    member.is_universal = change.is_universal.unwrap_or(member.is_universal && change.team.flatten().is_none());
    member.team = change.team.unwrap_or(member.team).filter(|_| !member.is_universal);
    if let Some(on) = &change.on {
        member.on = label(on.as_deref(), language)?;
    }
    if let Some(runtime) = change.runtime.or_else(|| change.on.map(|_| member.runtime.clone())) {
        let actor = people::known(tx, origin.actor)?;
        (member.runtime, member.model) =
            (runtime.available_on(member.on.as_deref(), services, &actor, &change.search, language)?, None);
    }
    if let Some(model) = change.model {
        member.model = model
            .filter(|name| !name.trim().is_empty())
            .map(|name| member.runtime.model(member.on.as_deref(), services, name.trim(), language))
            .transpose()?;
    }
    member.check(tx, owner, language)?;
    let known = |(name, text): &(String, String)| {
        let known = FILE_NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        let known = known.ok_or_else(|| {
            Denial::Invalid(say!(language, "team-one-of", name = name, known = FILE_NAMES.join(", ")))
        })?;
        roster::check_file(known, text, language).map(|()| (known, text.clone()))
    };
    for (name, text) in change.files.iter().map(known).collect::<Granted<Vec<_>>>()? {
        member.set_file(tx, owner, name, &text)?;
        member.edited.extend((!member.edited.iter().any(|known| known == name)).then(|| name.to_owned()));
    }
    for rival in roster::agents(tx, owner)?.into_iter().filter(|other| member.is_universal && other.is_universal) {
        Member { is_universal: false, ..rival }.save(tx, owner)?;
    }
    Ok(member.save(tx, owner).map(|()| member)?)
}

/// Its worktrees are cleaned up first. Returns the branches that are kept, since they hold unmerged work.
async fn clean_up(services: &Services, team: &Team) -> Granted<Vec<String>> {
    let mut kept = Vec::new();
    for worktree in git::worktrees(services, team).await {
        kept.extend(worktree.clean_up(None).await.map_err(Denial::of_error)?.then_some(worktree.branch));
    }
    Ok(kept)
}

/// With no `folder`, it has no repository any more.
pub async fn set_repo(services: &Services, origin: &Origin, team: &Team, folder: Option<&Path>) -> Granted<()> {
    let (store, owner, language, key) = (&services.store, origin.owner, origin.language, team.key);
    store.try_read(|reader| Runtime::check_grant(services, &people::known(reader, origin.actor)?, language)).await?;
    let repo = match folder {
        Some(folder) => Some(Repo::at(folder, &team.name).await.map_err(Denial::of_error)?),
        None => None,
    };
    if team.repo.is_some() && team.repo.as_ref().map(|old| &old.path) != repo.as_ref().map(|new| &new.path) {
        store.try_read(|reader| goal::check_idle(reader, team, language)).await?;
        clean_up(services, team).await?;
    } else if team.repo.is_some() {
        return Ok(());
    }
    store
        .try_write(move |tx| Ok(Team { repo: repo.clone(), ..roster::known(tx, owner, language, key)? }.save(tx)?))
        .await
}

/// Stops its goals. The report names the branches that are kept.
pub async fn remove(services: &Arc<Services>, team: Team, with_agents: bool, language: Language) -> Granted<String> {
    goal::stop_all(services, &team).await?;
    let (kept, shared) = (clean_up(services, &team).await?, Arc::clone(services));
    let unmerged =
        (!kept.is_empty()).then(|| format!(" {}", say!(language, "team-unmerged", branches = kept.join(", "))));
    let report = say!(language, "team-deleted", name = team.name) + &unmerged.unwrap_or_default();
    services.teams.live_boards.lock().remove(&team.key);
    services.store.write(move |tx| team.remove(tx, with_agents).map(|()| team.announce(tx, &shared))).await?;
    Ok(report)
}
