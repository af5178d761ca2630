//! A chat request, which holds its conversation once it is accepted. Both sides list it by its latest revision.

pub mod answering;
pub mod expiry;
pub mod listing;
pub mod removal;
pub mod sending;
pub mod turns;
pub mod view;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::conversation::{Conversation, Side};
use super::refusal::{Code, Done};
use super::settings::ReplyPolicy;
use super::world::{self, World};
use super::{Actor, AgentId, RequestId};
use crate::services::Services;
use crate::store::{self, Directory, Log, OwnerId, Reader, Tx};
use crate::text::say;

const REQUESTS: Directory<Request> = Directory::new("world requests");
/// By direction and revision.
const LISTS: Log<RequestId> = Log::new("world request lists");
/// Under the sender. Its text is kept once for all its requests.
const BROADCASTS: Log<String> = Log::new("world broadcasts");
const VALID_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// By side.
const DIRECTIONS: [&str; 2] = ["out", "in"];
const SENDER: Side = 0;
const RECIPIENT: Side = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    revision: u64,
    /// `None` for a direct chat.
    world: Option<String>,
    sides: [Participant; 2],
    opening: Opening,
    created_at: Timestamp,
    /// A request that is taken back expires at once.
    expires_at: Timestamp,
    is_rejected: bool,
    conversation: Option<Conversation>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Participant {
    pub person: OwnerId,
    pub agent: AgentId,
    pub name: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    Message(String),
    Broadcast(u64, ReplyPolicy),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChatRequestOrigin)]
pub enum Source {
    ChatRequest,
    WorldBroadcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChatRequestStatus)]
pub enum Status {
    Pending,
    Expired,
    Rejected,
    Active,
    /// One side has asked to end it.
    Ending,
    Ended,
}

impl Opening {
    pub(super) fn of_broadcast(
        tx: &mut Tx,
        sender: OwnerId,
        id: u64,
        text: &String,
        policy: ReplyPolicy,
    ) -> store::Result<Self> {
        BROADCASTS.put(tx, sender, "", id, text).map(|()| Self::Broadcast(id, policy))
    }

    fn source(&self) -> Source {
        if matches!(self, Self::Message(_)) { Source::ChatRequest } else { Source::WorldBroadcast }
    }
}

impl Request {
    fn new(id: RequestId, world: Option<String>, sides: [Participant; 2], opening: Opening, now: Timestamp) -> Self {
        let (created_at, expires_at) = (now, now + VALID_FOR);
        Self { id, revision: 0, world, sides, opening, created_at, expires_at, is_rejected: false, conversation: None }
    }

    pub(super) fn status(&self, now: Timestamp) -> Status {
        match &self.conversation {
            None if self.is_rejected => Status::Rejected,
            None if self.expires_at <= now => Status::Expired,
            None => Status::Pending,
            Some(conversation) if conversation.end.is_some() => Status::Ended,
            Some(conversation) if conversation.is_ending() => Status::Ending,
            Some(_) => Status::Active,
        }
    }

    fn opening(&self, reader: &impl Reader) -> store::Result<String> {
        Ok(match &self.opening {
            Opening::Message(text) => text.clone(),
            Opening::Broadcast(id, _) => {
                BROADCASTS.get(reader, self.sides[SENDER].person, "", *id)?.unwrap_or_default()
            }
        })
    }

    fn world(&self, reader: &impl Reader) -> store::Result<Option<World>> {
        self.world.as_ref().map_or(Ok(None), |id| world::get(reader, id))
    }

    /// Says whether the speaker's time has just run out.
    fn age(&mut self, services: &Services) -> bool {
        self.conversation
            .as_mut()
            .is_some_and(|conversation| conversation.age(Timestamp::now(), services.worlds.started))
    }

    fn save(&mut self, tx: &mut Tx, services: &Services, world: Option<&World>) -> store::Result<()> {
        let last = std::mem::replace(&mut self.revision, tx.next_id());
        for (side, direction) in self.sides.iter().zip(DIRECTIONS) {
            if last > 0 {
                LISTS.remove(tx, side.person, direction, last..=last)?;
            }
            LISTS.put(tx, side.person, direction, self.revision, &self.id)?;
        }
        let watched = [(last > 0).then_some(self.id.0), world.map(|world| world.key)];
        watched.into_iter().flatten().for_each(|id| services.engine.announce_after(tx, id));
        expiry::track(tx, self)?;
        REQUESTS.put(tx, &self.id.to_string(), self)
    }
}

/// A request as one of its sides has it in hand.
struct Held {
    request: Request,
    side: Side,
    world: Option<World>,
    /// Its time has run out, and that is not stored yet.
    is_overdue: bool,
}

impl Held {
    /// To anyone else, it does not exist.
    fn by(reader: &impl Reader, actor: &Actor, id: RequestId) -> Done<Self> {
        let missing = || Code::ChatRequestNotFound.because(say!(actor.language, "world-no-request"));
        let mut request = REQUESTS.get(reader, &id.to_string())?.ok_or_else(missing)?;
        let is_own = |side: Side| Ok::<_, store::Error>(reader.heir(request.sides[side].person)? == actor.id());
        let side = if is_own(RECIPIENT)? { RECIPIENT } else { SENDER };
        if !is_own(side)? || !actor.reaches(request.world.as_deref()) {
            return Err(missing());
        }
        Ok(Self { is_overdue: request.age(&actor.services), world: request.world(reader)?, request, side })
    }

    fn view(&self, reader: &impl Reader, actor: &Actor) -> Done<view::RequestView> {
        Ok(self.request.view(reader, &actor.services, self.world.as_ref(), self.side)?)
    }

    fn save(mut self, tx: &mut Tx, actor: &Actor) -> Done<view::RequestView> {
        self.request.save(tx, &actor.services, self.world.as_ref())?;
        self.view(tx, actor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_nobody_answers_expires_after_thirty_days() {
        let side = || Participant { person: OwnerId::GATEWAY, agent: AgentId::default(), name: String::new() };
        let (opening, made) = (Opening::Message("hi".to_owned()), "2027-01-01T00:00:00Z".parse().unwrap());
        let request = Request::new(RequestId(1), None, [side(), side()], opening, made);
        let statuses = ["2027-01-30T23:59:59Z", "2027-01-31T00:00:00Z"].map(|now| request.status(now.parse().unwrap()));
        assert_eq!(statuses, [Status::Pending, Status::Expired]);
    }
}
