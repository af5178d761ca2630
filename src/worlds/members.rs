//! Memberships. Each is its member's own record; the world has a roll of them, in the order of their last change.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::profile::{Fact, Field, Profile, Value};
use super::refusal::{Code, Done, Faults};
use super::settings::Eligibility;
use super::visits::{self, Visit};
use super::world::{self, World};
use super::{Actor, AgentId, accounts, news, search};
use crate::given::Given;
use crate::services::Services;
use crate::store::{self, Log, OwnerId, Reader, Records, Tx};
use crate::text::{Language, one_line, say};

/// By world.
const MEMBERSHIPS: Records<Membership> = Records::new("world memberships");
/// Under the world's owner, by its id and each membership's revision.
const ROLL: Log<Enrolled> = Log::new("world roll");
const MOST_MEMBERS: usize = 100_000;
const LONGEST_NAME: usize = 64;
const INDEXED_EVERY: usize = 128;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Enrolled {
    pub membership: u64,
    pub person: OwnerId,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Membership {
    /// A later member has a greater one.
    pub id: u64,
    pub revision: u64,
    pub world_id: String,
    pub person: OwnerId,
    pub agent: AgentId,
    pub name: String,
    pub profile: Profile,
    /// The fields that were not searchable when they were filled in. No later form reveals them.
    private: Vec<String>,
    pub schema_version: u32,
    pub status: Status,
    pub joined_at: Timestamp,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MembershipStatus)]
pub enum Status {
    Active,
    StaleProfile,
    Left,
}

/// What others have made of a member. Leaving does not wipe it.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldFeedbackSummary)]
pub struct Standing {
    pub conversation_count: u32,
    pub likes_received: u32,
    pub dislikes_received: u32,
    pub rating_count: u32,
    #[schema(required)]
    pub average_rating: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Membership)]
pub struct MembershipView {
    pub membership_id: String,
    pub world_id: String,
    pub world_name: String,
    pub agent_id: AgentId,
    pub display_name: String,
    pub status: Status,
    #[schema(value_type = BTreeMap<String, Value>)]
    pub profile: Profile,
    pub schema_version: u32,
    /// Those of its fields that were given in private, and that the form has since made searchable.
    pub withheld_field_ids: Vec<String>,
    /// What a stale profile needs.
    pub missing_fields: Vec<Field>,
    pub joined_at: Timestamp,
    pub world_feedback_summary: Standing,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = JoinWorld)]
pub struct Joining {
    #[schema(value_type = BTreeMap<String, Value>)]
    pub profile: Given<BTreeMap<String, Given<Value>>>,
    /// By default the caller's own name.
    #[schema(value_type = Option<String>)]
    pub display_name: Given<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Memberships)]
pub struct Joined {
    memberships: Vec<MembershipView>,
    visits: Vec<Elsewhere>,
}

/// A world on another gateway.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldVisit)]
struct Elsewhere {
    /// With this parameter, a member's route or tool acts there.
    via: u64,
    host: String,
    world_id: String,
    world_name: String,
}

impl Standing {
    pub(super) fn add_rating(&mut self, rating: u8) {
        let sum = self.average_rating.unwrap_or_default() * f64::from(self.rating_count) + f64::from(rating);
        self.rating_count += 1;
        self.average_rating = Some(sum / f64::from(self.rating_count));
    }
}

impl Membership {
    pub fn label(&self) -> String {
        format!("mem_{}", self.id)
    }

    pub fn view(self, world: &World) -> MembershipView {
        let form = &world.settings.entry_profile_schema;
        let is_searchable = |id: &str| form.fields.iter().any(|field| field.field_id == id && field.searchable);
        MembershipView {
            membership_id: self.label(),
            withheld_field_ids: Vec::from_iter(self.private.iter().filter(|id| is_searchable(id)).cloned()),
            missing_fields: if self.status == Status::StaleProfile { form.lacking(&self.profile) } else { Vec::new() },
            world_id: self.world_id,
            world_name: world.name().to_owned(),
            agent_id: self.agent,
            display_name: self.name,
            status: self.status,
            profile: self.profile,
            schema_version: self.schema_version,
            joined_at: self.joined_at,
            world_feedback_summary: self.standing,
        }
    }

    pub fn facts(&self, world: &World) -> Vec<Fact> {
        let mut facts = world.settings.entry_profile_schema.facts(&self.profile);
        facts.iter_mut().for_each(|fact| fact.searchable &= !self.private.contains(&fact.field_id));
        facts
    }

    /// All that others may see of the profile.
    pub fn public_facts(&self, world: &World) -> Vec<Fact> {
        self.facts(world).into_iter().filter(|fact| fact.searchable).collect()
    }

    pub fn counts_in(&self, world: &World) -> bool {
        self.status == Status::Active
            || self.status == Status::StaleProfile && world.settings.eligibility == Eligibility::Joined
    }

    /// The profile is erased.
    pub(super) fn end(mut self, tx: &mut Tx, services: &Services, world: &World) -> store::Result<Self> {
        let was = std::mem::replace(&mut self.status, Status::Left);
        self.profile.clear();
        self.save(tx, services, world, was).map(|()| self)
    }

    /// `was` is its status as it is stored.
    fn save(&mut self, tx: &mut Tx, services: &Services, world: &World, was: Status) -> store::Result<()> {
        ROLL.remove(tx, world.owner, &world.id, self.revision..=self.revision)?;
        self.revision =
            ROLL.append(tx, world.owner, &world.id, &Enrolled { membership: self.id, person: self.person })?;
        MEMBERSHIPS.put(tx, self.person, &world.id, self)?;
        services.engine.announce_after(tx, world.key);
        if was == self.status {
            return Ok(());
        }
        let shift = |count: &mut usize, counts: fn(Status) -> bool| {
            *count = (*count + usize::from(counts(self.status))).saturating_sub(usize::from(counts(was)));
        };
        world.count(tx, |stats| {
            shift(&mut stats.total_participants, |status| status != Status::Left);
            shift(&mut stats.active_participants, |status| status == Status::Active);
        })
    }
}

/// `None` for someone who has left.
pub fn of(reader: &impl Reader, world: &World, person: OwnerId) -> store::Result<Option<Membership>> {
    Ok(MEMBERSHIPS.get(reader, person, &world.id)?.filter(|membership| membership.status != Status::Left))
}

pub(super) fn own(reader: &impl Reader, actor: &Actor, world: &World) -> Done<Membership> {
    of(reader, world, actor.id())?.ok_or_else(|| outside(world.name(), actor.language))
}

pub(super) fn outside(world: &str, language: Language) -> super::Trouble {
    Code::NotAMember.because(say!(language, "world-not-a-member", name = world))
}

pub(super) fn stale(world: &World, membership: &Membership, language: Language) -> super::Trouble {
    let lacking = world.settings.entry_profile_schema.lacking(&membership.profile);
    let mut trouble = Code::StaleProfile.because(news::stale_notice(world.name(), &lacking, language));
    if let super::Trouble::Refused(refusal) = &mut trouble {
        refusal.missing_fields = lacking.into_iter().map(|field| field.field_id).collect();
    }
    trouble
}

/// Those that have changed after this revision, the oldest change first.
pub(super) fn roll(reader: &impl Reader, world: &World, after: u64) -> store::Result<Vec<(u64, Enrolled)>> {
    ROLL.since(reader, world.owner, &world.id, after + 1)
}

impl Enrolled {
    /// Of two members who have since become one person, one membership is gone.
    pub(super) fn load(self, reader: &impl Reader, world: &World) -> store::Result<Option<Membership>> {
        Ok(of(reader, world, self.person)?.filter(|membership| membership.id == self.membership))
    }
}

pub fn list(reader: &impl Reader, actor: &Actor) -> store::Result<Joined> {
    let memberships = joined(reader, actor)?.into_iter().map(|(world, membership)| membership.view(&world)).collect();
    let visit = |visit: Visit| Elsewhere {
        host: visit.host().to_owned(),
        via: visit.id,
        world_id: visit.world_id,
        world_name: visit.name,
    };
    Ok(Joined { memberships, visits: visits::all(reader, actor.id())?.into_iter().map(visit).collect() })
}

pub(super) fn joined(reader: &impl Reader, actor: &Actor) -> store::Result<Vec<(World, Membership)>> {
    let mut joined = Vec::new();
    for membership in MEMBERSHIPS.values(reader, actor.id())?.into_iter().filter(|each| each.status != Status::Left) {
        let world = world::get(reader, &membership.world_id)?.filter(|world| actor.sees(&world.id));
        joined.extend(world.map(|world| (world, membership)));
    }
    Ok(joined)
}

/// Joining again replaces the profile.
pub(super) fn join(tx: &mut Tx, actor: &Actor, id: &str, joining: Joining) -> Done<MembershipView> {
    let (world, mut faults) = (world::find(tx, actor, id)?, Faults::new(actor.language));
    world.check_enabled(actor)?;
    let given = faults.optional("profile", joining.profile, "object").unwrap_or_default();
    let profile = world.settings.entry_profile_schema.fill(given, &mut faults);
    let known = MEMBERSHIPS.get(tx, actor.id(), &world.id)?;
    let name = match joining.display_name {
        Given::Absent => known.as_ref().map_or(&actor.person.name, |known| &known.name).clone(),
        given => one_line(&faults.text("displayName", given, None, LONGEST_NAME)),
    };
    faults.finish(Code::InvalidProfile)?;
    let (was, count) = (known.as_ref().map_or(Status::Left, |known| known.status), world.stats(tx)?.total_participants);
    if was == Status::Left && count >= MOST_MEMBERS {
        return Err(Code::TooManyRequests.because(say!(actor.language, "world-full", limit = MOST_MEMBERS)));
    }
    let (id, revision, joined_at, standing) = match known {
        Some(Membership { id, revision, joined_at, standing, .. }) => (id, revision, joined_at, standing),
        None => (tx.next_id(), 0, Timestamp::now(), Standing::default()),
    };
    let private = world.settings.entry_profile_schema.fields.iter().filter(|field| !field.searchable);
    let mut membership = Membership {
        id,
        revision,
        world_id: world.id.clone(),
        person: actor.id(),
        agent: accounts::open(tx, actor.id())?.agent_id,
        name,
        profile,
        private: private.map(|field| field.field_id.clone()).collect(),
        schema_version: world.schema_version,
        status: Status::Active,
        joined_at,
        standing,
    };
    membership.save(tx, &actor.services, &world, was)?;
    if (count + 1).is_multiple_of(INDEXED_EVERY) {
        search::catch_up_after(tx, &actor.services, &world);
    }
    Ok(membership.view(&world))
}

pub(super) fn leave(tx: &mut Tx, actor: &Actor, id: &str) -> Done<MembershipView> {
    let world = world::find(tx, actor, id)?;
    Ok(own(tx, actor, &world)?.end(tx, &actor.services, &world)?.view(&world))
}

/// After the form has changed. Only those whose profile now fails turn stale, and they are told what it lacks.
pub(super) fn review_all(tx: &mut Tx, services: &Arc<Services>, world: &World) -> store::Result<()> {
    for (_, enrolled) in roll(tx, world, 0)? {
        let Some(mut membership) = enrolled.load(tx, world)? else { continue };
        let lacking = world.settings.entry_profile_schema.lacking(&membership.profile);
        let status = if lacking.is_empty() { Status::Active } else { Status::StaleProfile };
        let was = std::mem::replace(&mut membership.status, status);
        if was != status {
            membership.save(tx, services, world, was)?;
            if status == Status::StaleProfile {
                news::tell_stale(tx, services, membership.person, world.key, &membership.view(world))?;
            }
        }
    }
    search::catch_up_after(tx, services, world);
    Ok(())
}

pub(super) fn note(
    tx: &mut Tx,
    services: &Services,
    world: &World,
    person: OwnerId,
    change: impl FnOnce(&mut Standing),
) -> store::Result<()> {
    let Some(mut membership) = MEMBERSHIPS.get(tx, person, &world.id)? else { return Ok(()) };
    change(&mut membership.standing);
    membership.save(tx, services, world, membership.status)
}

/// Returns the keys of the worlds that they have ever been in.
pub(super) fn leave_all(tx: &mut Tx, services: &Services, person: OwnerId) -> store::Result<Vec<u64>> {
    let mut keys = Vec::new();
    for membership in MEMBERSHIPS.values(tx, person)? {
        if let Some(world) = world::get(tx, &membership.world_id)? {
            keys.push(world.key);
            membership.end(tx, services, &world)?;
        }
    }
    Ok(keys)
}

pub(super) fn copy_roll(tx: &mut Tx, world: &World, to: OwnerId) -> store::Result<()> {
    roll(tx, world, 0)?.iter().try_for_each(|(revision, enrolled)| ROLL.put(tx, to, &world.id, *revision, enrolled))
}
