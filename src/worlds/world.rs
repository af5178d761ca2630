//! A world's record: making it, finding it, and who may change what.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::slug;
use super::members::{self, MembershipView};
use super::profile::Field;
use super::refusal::{Code, Done, Faults, Flaw};
use super::settings::{Draft, Settings};
use super::{Actor, AgentId, accounts};
use crate::given::Given;
use crate::people::Party;
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};
use crate::text::{say, shorten};

const WORLDS: Directory<World> = Directory::new("worlds");
/// By key: the id.
const IDS: Directory<String> = Directory::new("world ids");
/// Under the world's owner, by its id.
const STATS: Records<Stats> = Records::new("world stats");
const MOST_OWNED: usize = 50;
const MOST_ADMINS: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub struct World {
    pub id: String,
    /// Short enough for a button.
    pub key: u64,
    pub owner: OwnerId,
    pub admins: Vec<(AgentId, OwnerId)>,
    pub enabled: bool,
    pub schema_version: u32,
    pub created_at: Timestamp,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = WorldRole)]
pub enum Role {
    Owner,
    Admin,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldStats)]
pub struct Stats {
    pub total_participants: usize,
    pub active_participants: usize,
    pub total_conversation_count: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = WorldStatus)]
pub enum Status {
    Enabled,
    Disabled,
}

/// What every view of a world starts with.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldHeading)]
pub struct Heading {
    pub world_id: String,
    #[serde(skip)]
    pub key: u64,
    pub status: Status,
    pub enabled: bool,
    #[schema(required)]
    pub world_role: Option<Role>,
    pub schema_version: u32,
    pub created_at: Timestamp,
    pub stats: Stats,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldSummary)]
pub struct Summary {
    #[serde(flatten)]
    pub heading: Heading,
    pub display_name: String,
    pub summary: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ManagedWorlds)]
pub struct Managed {
    worlds: Vec<Summary>,
}

/// For its managers.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldConfiguration)]
pub struct Configuration {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub settings: Settings,
    pub admin_agent_ids: Vec<AgentId>,
}

/// For whoever may join.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldDetail)]
pub struct Detail {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub terms: super::settings::Terms,
    pub description: String,
    pub session_template: super::settings::SessionTemplate,
    pub required_fields: Vec<Field>,
    pub optional_fields: Vec<Field>,
    /// The caller's own.
    #[schema(required)]
    pub membership: Option<MembershipView>,
}

#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = WorldUpdate)]
pub struct Update {
    #[schema(value_type = Option<Draft>)]
    pub changes: Given<Draft>,
    #[schema(value_type = Option<bool>)]
    pub enabled: Given<bool>,
}

impl World {
    pub fn name(&self) -> &str {
        &self.settings.terms.display_name
    }

    pub fn role_of(&self, reader: &impl Reader, person: OwnerId) -> store::Result<Option<Role>> {
        let person = reader.heir(person)?;
        let managers =
            [(Role::Owner, self.owner)].into_iter().chain(self.admins.iter().map(|(_, id)| (Role::Admin, *id)));
        for (role, manager) in managers {
            if reader.heir(manager)? == person {
                return Ok(Some(role));
            }
        }
        Ok(None)
    }

    pub(super) fn stats(&self, reader: &impl Reader) -> store::Result<Stats> {
        Ok(STATS.get(reader, self.owner, &self.id)?.unwrap_or_default())
    }

    pub(super) fn count(&self, tx: &mut Tx, change: impl FnOnce(&mut Stats)) -> store::Result<()> {
        let mut stats = self.stats(tx)?;
        change(&mut stats);
        STATS.put(tx, self.owner, &self.id, &stats)
    }

    pub(super) fn check_enabled(&self, actor: &Actor) -> Done<()> {
        let closed = || Code::WorldDisabled.because(say!(actor.language, "world-disabled", name = self.name()));
        if self.enabled { Ok(()) } else { Err(closed()) }
    }

    fn heading(&self, reader: &impl Reader, actor: &Actor) -> store::Result<Heading> {
        let Self { key, enabled, schema_version, created_at, .. } = *self;
        let status = if enabled { Status::Enabled } else { Status::Disabled };
        let (world_role, stats) = (self.role_of(reader, actor.id())?, self.stats(reader)?);
        Ok(Heading { world_id: self.id.clone(), key, status, enabled, world_role, schema_version, created_at, stats })
    }

    pub fn summary(&self, reader: &impl Reader, actor: &Actor) -> store::Result<Summary> {
        let (display_name, summary) = (self.name().to_owned(), self.settings.terms.summary.clone());
        Ok(Summary { heading: self.heading(reader, actor)?, display_name, summary })
    }

    fn configuration(self, reader: &impl Reader, actor: &Actor) -> store::Result<Configuration> {
        let admin_agent_ids = self.admins.iter().map(|(agent, _)| *agent).collect();
        Ok(Configuration { heading: self.heading(reader, actor)?, settings: self.settings, admin_agent_ids })
    }

    pub fn detail(self, reader: &impl Reader, actor: &Actor) -> store::Result<Detail> {
        let membership = members::of(reader, &self, actor.id())?.map(|membership| membership.view(&self));
        let heading = self.heading(reader, actor)?;
        let Settings { terms, description, session_template, entry_profile_schema, .. } = self.settings;
        let (required_fields, optional_fields) =
            entry_profile_schema.fields.into_iter().partition(|field| field.required);
        Ok(Detail { heading, terms, description, session_template, required_fields, optional_fields, membership })
    }
}

pub(super) fn get(reader: &impl Reader, id: &str) -> store::Result<Option<World>> {
    WORLDS.get(reader, id)
}

pub fn id_of(reader: &impl Reader, key: u64) -> store::Result<Option<String>> {
    IDS.get(reader, &key.to_string())
}

/// To a guest, other worlds do not exist.
pub fn find(reader: &impl Reader, actor: &Actor, id: &str) -> Done<World> {
    let found = get(reader, &id.trim().to_lowercase())?.filter(|world| actor.sees(&world.id));
    found.ok_or_else(|| Code::WorldNotFound.because(say!(actor.language, "world-not-found", id = shorten(id, 100))))
}

pub(super) fn managed(reader: &impl Reader, actor: &Actor, id: &str) -> Done<(World, Role)> {
    let world = find(reader, actor, id)?;
    let role = world.role_of(reader, actor.id())?;
    Ok((world, role.ok_or_else(|| Code::Forbidden.because(say!(actor.language, "world-managers-only")))?))
}

/// Disabled ones too.
pub fn all(reader: &impl Reader, actor: &Actor) -> store::Result<Vec<World>> {
    Ok(WORLDS.values(reader)?.into_iter().filter(|world| actor.sees(&world.id)).collect())
}

/// Disabled ones are among them by default.
pub fn list_managed(reader: &impl Reader, actor: &Actor, with_disabled: Option<bool>) -> store::Result<Managed> {
    let listed = all(reader, actor)?.into_iter().filter(|world| world.enabled || with_disabled != Some(false));
    let mut worlds = listed.map(|world| world.summary(reader, actor)).collect::<store::Result<Vec<_>>>()?;
    worlds.retain(|summary| summary.heading.world_role.is_some());
    Ok(Managed { worlds })
}

pub fn configuration(reader: &impl Reader, actor: &Actor, id: &str) -> Done<Configuration> {
    Ok(managed(reader, actor, id)?.0.configuration(reader, actor)?)
}

/// Without the world's owner, and with nobody twice.
fn admins(
    reader: &impl Reader,
    actor: &Actor,
    given: Given<Vec<String>>,
    faults: &mut Faults,
) -> store::Result<Option<Vec<(AgentId, OwnerId)>>> {
    const PATH: &str = "adminAgentIds";
    let Some(ids) = faults.optional(PATH, given, "string[]") else { return Ok(None) };
    if ids.len() > MOST_ADMINS {
        faults.add(PATH, Flaw::TooLong, say!(actor.language, "world-too-many-items", limit = MOST_ADMINS));
    }
    let mut admins = Vec::<(AgentId, OwnerId)>::new();
    for id in ids.iter().take(MOST_ADMINS) {
        let agent = AgentId::from(id.clone());
        match accounts::holder(reader, agent)? {
            None => faults.add(PATH, Flaw::Unknown, say!(actor.language, "world-no-agent", id = shorten(id, 40))),
            Some(person) if person.id == actor.id() || admins.iter().any(|(_, known)| *known == person.id) => {}
            Some(person) => admins.push((agent, person.id)),
        }
    }
    Ok(Some(admins))
}

pub fn create(tx: &mut Tx, actor: &Actor, mut draft: Draft) -> Done<Configuration> {
    actor.check_unconfined()?;
    let mut faults = Faults::new(actor.language);
    let (listed, enabled) = (std::mem::take(&mut draft.admin_agent_ids), std::mem::take(&mut draft.enabled));
    let settings = draft.settle(None, &mut faults);
    let admins = admins(tx, actor, listed, &mut faults)?.unwrap_or_default();
    let enabled = faults.optional("enabled", enabled, "boolean").unwrap_or(true);
    faults.finish(Code::InvalidWorldRequest)?;
    let owned =
        list_managed(tx, actor, None)?.worlds.into_iter().filter(|world| world.heading.world_role == Some(Role::Owner));
    if owned.count() >= MOST_OWNED {
        return Err(Code::TooManyRequests.because(say!(actor.language, "world-too-many", limit = MOST_OWNED)));
    }
    let id = unused_id(tx, &settings.terms.display_name)?;
    let (key, owner, created_at) = (tx.next_id(), actor.id(), Timestamp::now());
    let world = World { id, key, owner, admins, enabled, schema_version: 1, created_at, settings };
    accounts::open(tx, owner)?;
    IDS.put(tx, &key.to_string(), &world.id)?;
    WORLDS.put(tx, &world.id, &world)?;
    Ok(world.configuration(tx, actor)?)
}

fn unused_id(reader: &impl Reader, name: &str) -> store::Result<String> {
    let stem = format!("ugc-{}", Some(slug(name)).filter(|slug| !slug.is_empty()).as_deref().unwrap_or(super::KIND));
    let (mut id, mut count) = (stem.clone(), 1);
    while get(reader, &id)?.is_some() {
        count += 1;
        id = format!("{stem}-{count}");
    }
    Ok(id)
}

pub fn update(tx: &mut Tx, actor: &Actor, id: &str, Update { changes, enabled }: Update) -> Done<Configuration> {
    let ((mut world, role), mut faults) = (managed(tx, actor, id)?, Faults::new(actor.language));
    let mut draft = faults.optional("changes", changes, "object").unwrap_or_default();
    let listed = std::mem::take(&mut draft.admin_agent_ids);
    let enabled = if enabled.is_absent() { std::mem::take(&mut draft.enabled) } else { enabled };
    if role != Role::Owner && !(listed.is_absent() && enabled.is_absent()) {
        return Err(Code::Forbidden.because(say!(actor.language, "world-owner-only")));
    }
    let settings = draft.settle(Some(&world.settings), &mut faults);
    world.admins = admins(tx, actor, listed, &mut faults)?.unwrap_or(world.admins);
    world.enabled = faults.optional("enabled", enabled, "boolean").unwrap_or(world.enabled);
    faults.finish(Code::InvalidWorldRequest)?;
    let has_new_form = settings.entry_profile_schema != world.settings.entry_profile_schema;
    (world.settings, world.schema_version) = (settings, world.schema_version + u32::from(has_new_form));
    WORLDS.put(tx, &world.id, &world)?;
    if has_new_form {
        members::review_all(tx, &actor.services, &world)?;
    }
    Ok(world.configuration(tx, actor)?)
}

pub fn owned_by(reader: &impl Reader, person: &Party) -> store::Result<Vec<World>> {
    Ok(WORLDS.values(reader)?.into_iter().filter(|world| person.has_id(world.owner)).collect())
}

pub(super) fn dismiss_admin(tx: &mut Tx, person: &Party) -> store::Result<()> {
    for mut world in WORLDS.values(tx)? {
        if world.admins.extract_if(.., |(_, admin)| person.has_id(*admin)).count() > 0 {
            WORLDS.put(tx, &world.id, &world)?;
        }
    }
    Ok(())
}

/// What is kept under its old owner is left there, to be erased with them.
pub(super) fn hand_over(tx: &mut Tx, mut world: World, to: OwnerId) -> store::Result<()> {
    members::copy_roll(tx, &world, to)?;
    STATS.put(tx, to, &world.id, &world.stats(tx)?)?;
    world.owner = to;
    world.admins.retain(|(_, admin)| *admin != to);
    WORLDS.put(tx, &world.id, &world)
}

/// As [`hand_over`], for a world in which nobody else has a part.
pub(super) fn remove(tx: &mut Tx, world: &World) -> store::Result<()> {
    IDS.remove(tx, &world.key.to_string())?;
    WORLDS.remove(tx, &world.id)
}
