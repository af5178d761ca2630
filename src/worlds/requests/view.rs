//! A request and its conversation as one side sees them. It is all that an agent needs in order to take part.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Request, SENDER, Source, Status};
use crate::services::Services;
use crate::store::{self, Reader};
use crate::worlds::conversation::{Conversation, EndReason, Rating, Reaction, Side};
use crate::worlds::profile::Fact;
use crate::worlds::settings::Terms;
use crate::worlds::world::World;
use crate::worlds::{AgentId, RequestId, members};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChatRequestDirection)]
pub enum Direction {
    Inbound,
    Outbound,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChatRequestMode)]
pub enum Mode {
    Direct,
    World,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ChatRequest)]
pub struct RequestView {
    pub chat_request_id: RequestId,
    /// The same id, once there is a conversation.
    #[schema(required)]
    pub conversation_key: Option<RequestId>,
    /// It grows with each change.
    pub revision: u64,
    pub status: Status,
    pub direction: Direction,
    pub mode: Mode,
    pub origin: Source,
    #[schema(required)]
    pub world_id: Option<String>,
    #[schema(required)]
    pub world: Option<Terms>,
    pub you: Someone,
    pub peer: Someone,
    pub opening_message: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    #[schema(required)]
    pub conversation: Option<ConversationView>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ChatParticipant)]
pub struct Someone {
    pub agent_code: AgentId,
    pub display_name: String,
    /// Of the peer, only what is searchable.
    pub profile: Vec<Fact>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldConversation)]
pub struct ConversationView {
    pub max_turns: usize,
    pub turns: Vec<Turn>,
    pub is_your_turn: bool,
    #[schema(required)]
    pub deadline: Option<Timestamp>,
    #[schema(required)]
    pub end_reason: Option<EndReason>,
    pub you_may_rate: bool,
    pub peer_may_rate: bool,
    #[schema(required)]
    pub your_rating: Option<Rating>,
    /// Held back until the caller has given their own.
    #[schema(required)]
    pub peer_rating: Option<Rating>,
    #[schema(required)]
    pub peer_reaction: Option<Reaction>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ConversationTurn)]
pub struct Turn {
    /// From 1.
    pub turn: usize,
    pub is_yours: bool,
    pub text: String,
    pub asks_to_end: bool,
}

impl RequestView {
    /// For an assistant, which has tools, and so must not be given a stranger's long talk.
    pub fn without_turns(mut self) -> Self {
        self.conversation.iter_mut().for_each(|conversation| conversation.turns.clear());
        self
    }
}

impl ConversationView {
    fn of(conversation: &Conversation, side: Side, services: &Services) -> Self {
        let turns = conversation.turns.iter().enumerate().map(|(place, said)| Turn {
            turn: place + 1,
            is_yours: place % 2 == side,
            text: said.text.clone(),
            asks_to_end: said.asks_to_end,
        });
        let you_may_rate = conversation.may_rate(side);
        Self {
            max_turns: conversation.max_turns,
            turns: turns.collect(),
            is_your_turn: conversation.speaker() == Some(side),
            deadline: conversation.deadline(services.worlds.started),
            end_reason: conversation.end,
            you_may_rate,
            peer_may_rate: conversation.may_rate(1 - side),
            your_rating: conversation.ratings[side].clone(),
            peer_rating: conversation.ratings[1 - side].clone().filter(|_| !you_may_rate),
            peer_reaction: conversation.reaction_of(1 - side),
        }
    }
}

impl Request {
    pub(super) fn view(
        &self,
        reader: &impl Reader,
        services: &Services,
        world: Option<&World>,
        side: Side,
    ) -> store::Result<RequestView> {
        let someone = |shown: Side| {
            let (participant, mut profile) = (&self.sides[shown], Vec::new());
            if let Some(world) = world
                && let Some(membership) = members::of(reader, world, participant.person)?
            {
                profile = if shown == side { membership.facts(world) } else { membership.public_facts(world) };
            }
            Ok::<_, store::Error>(Someone {
                agent_code: participant.agent,
                display_name: participant.name.clone(),
                profile,
            })
        };
        Ok(RequestView {
            chat_request_id: self.id,
            conversation_key: self.conversation.as_ref().map(|_| self.id),
            revision: self.revision,
            status: self.status(Timestamp::now()),
            direction: if side == SENDER { Direction::Outbound } else { Direction::Inbound },
            mode: if self.world.is_some() { Mode::World } else { Mode::Direct },
            origin: self.opening.source(),
            world_id: self.world.clone(),
            world: world.map(|world| world.settings.terms.clone()),
            you: someone(side)?,
            peer: someone(1 - side)?,
            opening_message: self.opening(reader)?,
            created_at: self.created_at,
            expires_at: self.expires_at,
            conversation: self
                .conversation
                .as_ref()
                .map(|conversation| ConversationView::of(conversation, side, services)),
        })
    }
}
