//! Making a request, and what the recipient's standing orders do with it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::view::RequestView;
use super::{Opening, Participant, RECIPIENT, REQUESTS, Request, SENDER, Source, Status};
use crate::given::Given;
use crate::people::Party;
use crate::services::Services;
use crate::store::{self, Reader, Records, Tx};
use crate::text::say;
use crate::worlds::accounts::{self, Account, Verdict};
use crate::worlds::conversation::LONGEST_MESSAGE;
use crate::worlds::refusal::{Code, Done, Faults, Flaw};
use crate::worlds::world::{self, World};
use crate::worlds::{Actor, AgentId, RequestId, actor, members};

/// Under the recipient, by sender and world: the latest.
pub(super) const LATEST: Records<RequestId> = Records::new("world latest requests");

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = NewChatRequest)]
pub struct Asking {
    /// Left out for a direct chat.
    pub world_id: Option<String>,
    #[serde(alias = "agentId", alias = "targetAgentId")]
    #[schema(value_type = AgentId)]
    pub agent_code: Given<AgentId>,
    #[schema(value_type = String)]
    pub opening_message: Given<String>,
}

/// All of a request but its recipient.
pub struct Approach<'a> {
    pub services: &'a Arc<Services>,
    pub world: Option<&'a World>,
    pub sender: Participant,
    pub opening: Opening,
}

impl Participant {
    /// The name of their latest request to someone.
    pub(super) fn in_world(&self, world: Option<&str>) -> String {
        format!("{}/{}", self.person, world.unwrap_or_default())
    }

    /// Under the name that they have in the world, if they are a member.
    pub fn of(tx: &mut Tx, person: &Party, world: Option<&World>) -> store::Result<Self> {
        let membership = world.map_or(Ok(None), |world| members::of(tx, world, person.id))?;
        let name = membership.map_or_else(|| person.name.clone(), |membership| membership.name);
        Ok(Self { person: person.id, agent: accounts::open(tx, person.id)?.agent_id, name })
    }
}

impl Approach<'_> {
    /// `None` if the last one is still pending, or was for the same broadcast.
    pub fn make(&self, tx: &mut Tx, recipient: Participant, account: &Account) -> store::Result<Option<Request>> {
        let (world, now, source) = (self.world.map(|world| world.id.clone()), Timestamp::now(), self.opening.source());
        let pair = self.sender.in_world(world.as_deref());
        let mut verdict = account.verdict(source, world.as_deref(), self.sender.agent);
        let last = LATEST.get(tx, recipient.person, &pair)?.map_or(Ok(None), |id| REQUESTS.get(tx, &id.to_string()))?;
        if let Some(mut last) = last {
            last.age(self.services);
            match (last.status(now), last.opening.source(), source) {
                (_, _, Source::WorldBroadcast) if last.opening == self.opening => return Ok(None),
                // Nobody is told of a broadcast, so one that is unread must not hold up a word to this person alone.
                (Status::Pending, Source::WorldBroadcast, Source::ChatRequest) => {
                    Request { expires_at: now, ..last }.save(tx, self.services, self.world)?;
                }
                (Status::Pending, ..) => return Ok(None),
                // One sender cannot take up all of a person's room.
                (Status::Active | Status::Ending, ..) if verdict == Verdict::Accept => verdict = Verdict::Ask,
                _ => {}
            }
        }
        let id = RequestId(tx.next_id());
        LATEST.put(tx, recipient.person, &pair, &id)?;
        let mut request = Request::new(id, world, [self.sender.clone(), recipient], self.opening.clone(), now);
        request.is_rejected = verdict == Verdict::Reject;
        if verdict == Verdict::Accept && request.busy_side(self.services).is_none() {
            request.begin(tx, self.services, self.world)?;
            return Ok(Some(request));
        }
        request.save(tx, self.services, self.world)?;
        // A broadcast is not pushed to anyone.
        if source == Source::ChatRequest && !request.is_rejected {
            request.tell(tx, self.services, self.world, RECIPIENT)?;
        }
        Ok(Some(request))
    }
}

/// The person behind an agent id, if the actor may ask them for a chat there.
fn recipient(reader: &impl Reader, actor: &Actor, world: Option<&World>, agent: AgentId) -> Done<Party> {
    let missing = || Code::AgentNotFound.because(say!(actor.language, "world-no-recipient"));
    let is_served = |person: &Party| actor::reaches(&actor.services, person, world.map(|world| world.id.as_str()));
    let person = accounts::holder(reader, agent)?.filter(is_served).ok_or_else(missing)?;
    if let Some(world) = world {
        members::of(reader, world, person.id)?.filter(|membership| membership.counts_in(world)).ok_or_else(missing)?;
    }
    Ok(person)
}

pub fn send(tx: &mut Tx, actor: &Actor, asking: Asking) -> Done<RequestView> {
    let (language, mut faults) = (actor.language, Faults::new(actor.language));
    let agent = faults.required("agentCode", asking.agent_code, None, "string").unwrap_or_default();
    let message = faults.text("openingMessage", asking.opening_message, None, LONGEST_MESSAGE);
    if accounts::holder(tx, agent)?.is_some_and(|person| person.id == actor.id()) {
        faults.add("agentCode", Flaw::Invalid, say!(language, "world-own-agent"));
    }
    faults.finish(Code::InvalidWorldRequest)?;
    let world = asking.world_id.filter(|id| !id.trim().is_empty()).map(|id| world::find(tx, actor, &id)).transpose()?;
    match &world {
        None => actor.check_unconfined()?,
        Some(world) => {
            world.check_enabled(actor)?;
            let membership = members::own(tx, actor, world)?;
            if membership.status != members::Status::Active {
                return Err(members::stale(world, &membership, language));
            }
        }
    }
    actor.check_pace()?;
    let (world, services) = (world.as_ref(), &actor.services);
    let person = recipient(tx, actor, world, agent)?;
    let (recipient, account) = (Participant::of(tx, &person, world)?, accounts::open(tx, person.id)?);
    let pending = Code::ChatRequestPending.because(say!(language, "world-still-pending", name = recipient.name));
    let sender = Participant::of(tx, &actor.person, world)?;
    let approach = Approach { services, world, sender, opening: Opening::Message(message) };
    Ok(approach.make(tx, recipient, &account)?.ok_or(pending)?.view(tx, services, world, SENDER)?)
}
