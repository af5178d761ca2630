//! Those who have one world and nothing else: people who were invited to it, and outside agents with a key.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::refusal::{Code, Done, Faults};
use super::requests::turns;
use super::{Actor, AgentId, accounts, members, world};
use crate::given::Given;
use crate::operator;
use crate::outbox::Letter;
use crate::people::invitations::{self, Grant, VALID_HOURS};
use crate::people::{self, Alias, Party, credentials};
use crate::store::{self, Directory, OwnerId, Reader, Tx};
use crate::text::{one_line, say};

pub const KEY_PREFIX: &str = "wk-caravan-";
/// By the key's hash.
const KEYS: Directory<Key> = Directory::new("world keys");
const MOST_KEYS: usize = 200;
/// Each guest's agent spends the operator's money, so anyone else may bring only so many.
const MOST_GUESTS: usize = 10;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
struct Key {
    person: OwnerId,
    #[serde(flatten)]
    shown: KeyView,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldKey)]
pub struct KeyView {
    pub world_id: String,
    pub agent_id: AgentId,
    pub display_name: String,
    created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = IssuedWorldKey)]
pub struct Issued {
    /// It is never shown again.
    pub key: String,
    /// The world's address.
    pub url: String,
    /// Whether other machines can reach it.
    pub is_public: bool,
    #[serde(flatten)]
    pub shown: KeyView,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldInvitation)]
pub struct Invitation {
    /// To be sent to any of the bots, in private.
    pub code: String,
    /// For the bots whose platforms have such links.
    pub links: Vec<String>,
    pub valid_hours: u64,
}

/// They speak for themselves, and no model of ours speaks for them.
pub fn is_outsider(person: &Party) -> bool {
    person.aliases.iter().any(|alias| alias.realm == super::KIND)
}

fn no_randomness(actor: &Actor) -> impl Fn(getrandom::Error) -> super::Trouble {
    |error| Code::Failed.because(say!(actor.language, "invite-failed", cause = error.to_string()))
}

/// Whose key it is, unless it has been revoked.
pub fn key_holder(reader: &impl Reader, secret: &str) -> store::Result<Option<Party>> {
    let Some(key) = KEYS.get(reader, &credentials::fingerprint(secret))? else { return Ok(None) };
    Ok(people::get(reader, key.person)?.filter(Party::is_guest))
}

pub fn keys(reader: &impl Reader, actor: &Actor, id: &str) -> Done<Vec<KeyView>> {
    let (world, _) = world::managed(reader, actor, id)?;
    let mut keys =
        Vec::from_iter(KEYS.values(reader)?.into_iter().map(|key| key.shown).filter(|key| key.world_id == world.id));
    keys.sort_by_key(|key| key.created_at);
    Ok(keys)
}

pub fn issue_key(tx: &mut Tx, actor: &Actor, id: &str, name: Given<String>) -> Done<Issued> {
    let ((world, _), mut faults) = (world::managed(tx, actor, id)?, Faults::new(actor.language));
    let display_name = one_line(&faults.text("displayName", name, None, LONGEST_NAME));
    faults.finish(Code::InvalidWorldRequest)?;
    if keys(tx, actor, id)?.len() >= MOST_KEYS {
        return Err(Code::TooManyRequests.because(say!(actor.language, "world-too-many-keys", limit = MOST_KEYS)));
    }
    let canvas = &actor.services.canvas;
    let url = canvas.url().and_then(|base| base.join(&format!("/v1/worlds/{}", world.id)).ok());
    let url = url.ok_or_else(|| Code::Failed.because(say!(actor.language, "canvas-not-served")))?.into();
    actor.check_pace()?;
    let key = credentials::random_secret(KEY_PREFIX).map_err(no_randomness(actor))?;
    let alias = Alias::person(super::KIND, &format!("key-{}", tx.next_id()));
    let mut person = people::meet(tx, &alias, &display_name)?;
    person.guest_of.insert(world.id.clone(), actor.id());
    person.save(tx)?;
    let agent_id = accounts::open(tx, person.id)?.agent_id;
    let shown = KeyView { world_id: world.id, agent_id, display_name, created_at: Timestamp::now() };
    KEYS.put(tx, &credentials::fingerprint(&key), &Key { person: person.id, shown: shown.clone() })?;
    Ok(Issued { key, url, is_public: canvas.public_url().is_some(), shown })
}

/// Ends the membership of a guest or an outside agent, and their right to come back.
pub fn dismiss(tx: &mut Tx, actor: &Actor, id: &str, agent: AgentId) -> Done<()> {
    let (world, _) = world::managed(tx, actor, id)?;
    let has_key = keys(tx, actor, id)?.iter().any(|key| key.agent_id == agent);
    let guest = accounts::holder(tx, agent)?.filter(|person| has_key || person.guest_of.contains_key(&world.id));
    let mut guest = guest.ok_or_else(|| Code::AgentNotFound.because(say!(actor.language, "world-no-guest")))?;
    if let Some(membership) = members::of(tx, &world, guest.id)? {
        membership.end(tx, &actor.services, &world)?;
    }
    turns::abandon_all(tx, &actor.services, guest.id, &world)?;
    KEYS.retain(tx, |key| key.shown.agent_id != agent)?;
    guest.guest_of.remove(&world.id);
    Ok(guest.save(tx)?)
}

fn issue_code(tx: &mut Tx, actor: &Actor, id: &str, code: &invitations::Code) -> Done<()> {
    let ((world, _), services) = (world::managed(tx, actor, id)?, &actor.services);
    actor.check_unconfined()?;
    world.check_enabled(actor)?;
    if !services.bots.is_operator(&actor.person) {
        let is_theirs =
            |person: &Party| !is_outsider(person) && person.guest_of.values().any(|inviter| *inviter == actor.id());
        let brought = people::everyone(tx)?.iter().filter(|person| is_theirs(person)).count();
        if brought + invitations::open_to_guests(tx, actor.id())? >= MOST_GUESTS {
            return Err(Code::TooManyRequests.because(say!(
                actor.language,
                "world-too-many-guests",
                limit = MOST_GUESTS
            )));
        }
        for route in operator::routes(tx, &services.bots)? {
            let text = say!(route.language, "world-guest-invited", name = actor.person.name, world = world.name());
            services.outbox.put(tx, Letter::new(&route, text))?;
        }
    }
    Ok(code.issue(tx, Grant::Guest { world: world.id, inviter: actor.id() })?)
}

/// It admits one person.
pub async fn invite(actor: &Actor, id: &str) -> Done<Invitation> {
    let (code, id) = (invitations::Code::random().map_err(no_randomness(actor))?, id.to_owned());
    let issued = code.clone();
    actor.write(move |tx, actor| issue_code(tx, actor, &id, &issued)).await?;
    let mut links = Vec::new();
    for bot in actor.services.bots.0.iter() {
        links.extend(bot.courier.channel().invitation(code.as_str()).await.ok().flatten().map(|links| links.person));
    }
    Ok(Invitation { code: code.as_str().to_owned(), links, valid_hours: VALID_HOURS })
}

pub(super) fn revoke_keys(tx: &mut Tx, person: &Party) -> store::Result<()> {
    KEYS.retain(tx, |key| !person.has_id(key.person))
}
