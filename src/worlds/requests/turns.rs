//! What a side does in a conversation: waits, speaks, closes it, and rates the other. Each may safely be sent twice.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;

use super::view::RequestView;
use super::{DIRECTIONS, Held, LISTS, REQUESTS, Request, SENDER, Source};
use crate::given::Given;
use crate::services::Services;
use crate::store::{self, OwnerId, Tx};
use crate::text::say;
use crate::worlds::conversation::{Conversation, LONGEST_MESSAGE, RATINGS, Rating, Reaction, Side};
use crate::worlds::refusal::{Code, Done, Faults};
use crate::worlds::settings::plain_range;
use crate::worlds::world::World;
use crate::worlds::{Actor, RequestId, members};

pub const LONGEST_COMMENT: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = NewConversationTurn)]
pub struct Saying {
    /// It may hold the tokens, or be `NO_REPLY`.
    #[schema(value_type = String)]
    pub text: Given<String>,
    /// The number that it will have. With one, sending it again does nothing.
    pub turn: Option<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = NewConversationRating)]
pub struct Judging {
    /// From 1 to 10. Left out by a side that gives none.
    #[schema(value_type = Option<u8>)]
    pub rating: Given<u8>,
    #[schema(value_type = Option<String>)]
    pub comment: Given<String>,
}

impl Request {
    pub(super) fn count_reaction(
        &self,
        tx: &mut Tx,
        services: &Services,
        world: &World,
        side: Side,
    ) -> store::Result<()> {
        let Some(reaction) = self.conversation.as_ref().and_then(|talk| talk.reaction_of(side)) else { return Ok(()) };
        members::note(tx, services, world, self.sides[1 - side].person, |standing| match reaction {
            Reaction::Like => standing.likes_received += 1,
            Reaction::Dislike => standing.dislikes_received += 1,
        })
    }
}

impl Held {
    fn conversation(&mut self, actor: &Actor) -> Done<&mut Conversation> {
        let none = || Code::ChatRequestNotFound.because(say!(actor.language, "world-no-conversation"));
        self.request.conversation.as_mut().ok_or_else(none)
    }
}

/// Returns as soon as its revision is greater than `after`, or else once `patience` is over.
pub async fn watch(actor: &Actor, id: RequestId, after: u64, patience: Duration) -> Done<RequestView> {
    let (mut changes, end) = (actor.services.engine.watch(id.0), Instant::now() + patience);
    loop {
        let read = actor.read(|reader| {
            let held = Held::by(reader, actor, id)?;
            Ok((held.view(reader, actor)?, held.is_overdue))
        });
        let view = match read.await? {
            (_, true) => return actor.write(move |tx, actor| Held::by(tx, actor, id)?.save(tx, actor)).await,
            (view, false) if view.revision > after || Instant::now() >= end => return Ok(view),
            (view, false) => view,
        };
        let left = view.conversation.and_then(|conversation| conversation.deadline).map(|deadline| {
            Instant::now() + Duration::try_from(Timestamp::now().duration_until(deadline)).unwrap_or_default()
        });
        let _ = timeout_at(left.map_or(end, |left| left.min(end)), changes.changed()).await;
    }
}

pub fn speak(tx: &mut Tx, actor: &Actor, id: RequestId, Saying { text, turn }: Saying) -> Done<RequestView> {
    let (mut held, mut faults) = (Held::by(tx, actor, id)?, Faults::new(actor.language));
    let text = faults.text("text", text, None, LONGEST_MESSAGE);
    faults.finish(Code::InvalidWorldRequest)?;
    let (side, conversation) = (held.side, held.conversation(actor)?);
    let next = conversation.turns.len() + 1;
    match (turn.unwrap_or(next), conversation.speaker()) {
        (turn @ 1.., _) if turn < next && (turn - 1) % 2 == side => return held.view(tx, actor),
        (_, None) => return Err(Code::ConversationEnded.because(say!(actor.language, "world-conversation-ended"))),
        (turn, Some(speaker)) if turn != next || speaker != side => {
            return Err(Code::NotYourTurn.because(say!(actor.language, "world-not-your-turn", turn = next)));
        }
        _ => {}
    }
    let had_reacted = conversation.reaction_of(side).is_some();
    conversation.take_turn(&text, Timestamp::now());
    let has_spoken = conversation.turns.len() == next;
    let Held { request, world, .. } = &held;
    match (request.opening.source(), world) {
        (Source::WorldBroadcast, _) if has_spoken => request.tell(tx, &actor.services, world.as_ref(), SENDER)?,
        (Source::ChatRequest, Some(world)) if !had_reacted => {
            request.count_reaction(tx, &actor.services, world, side)?
        }
        _ => {}
    }
    held.save(tx, actor)
}

/// A request that is still pending is taken back by its sender.
pub fn close(tx: &mut Tx, actor: &Actor, id: RequestId) -> Done<RequestView> {
    let (mut held, now) = (Held::by(tx, actor, id)?, Timestamp::now());
    if held.side == SENDER && held.request.conversation.is_none() {
        held.request.expires_at = held.request.expires_at.min(now);
    } else {
        held.conversation(actor)?.close();
    }
    held.save(tx, actor)
}

/// Only a side's first rating counts.
pub fn rate(tx: &mut Tx, actor: &Actor, id: RequestId, judging: Judging) -> Done<RequestView> {
    let (mut held, mut faults) = (Held::by(tx, actor, id)?, Faults::new(actor.language));
    let expected = plain_range(usize::from(*RATINGS.start()), usize::from(*RATINGS.end()), actor.language);
    let rating = faults.optional("rating", judging.rating, &expected);
    if rating.is_some_and(|rating| !RATINGS.contains(&rating)) {
        faults.expect("rating", &expected);
    }
    let comment = faults.optional("comment", judging.comment, "string").filter(|comment| !comment.trim().is_empty());
    faults.limit("comment", comment.as_deref().unwrap_or_default(), LONGEST_COMMENT);
    faults.finish(Code::InvalidWorldRequest)?;
    let (side, conversation) = (held.side, held.conversation(actor)?);
    if conversation.ratings[side].is_some() {
        return held.view(tx, actor);
    }
    if !conversation.may_rate(side) {
        return Err(Code::NotYourTurn.because(say!(actor.language, "world-nothing-to-rate")));
    }
    conversation.ratings[side] = Some(Rating { rating, comment });
    if let Some((rating, world)) = rating.zip(held.world.as_ref()) {
        let peer = held.request.sides[1 - side].person;
        members::note(tx, &actor.services, world, peer, |standing| standing.add_rating(rating))?;
    }
    held.save(tx, actor)
}

/// For a side whose own run has ended early. They may no longer be served, so no rights are asked for.
pub(in crate::worlds) fn abandon(tx: &mut Tx, services: &Services, id: RequestId) -> store::Result<()> {
    let Some(mut request) = REQUESTS.get(tx, &id.to_string())? else { return Ok(()) };
    let Some(conversation) = request.conversation.as_mut().filter(|each| each.end.is_none()) else { return Ok(()) };
    conversation.close();
    let world = request.world(tx)?;
    request.save(tx, services, world.as_ref())
}

/// For a guest who is sent away.
pub(in crate::worlds) fn abandon_all(
    tx: &mut Tx,
    services: &Services,
    person: OwnerId,
    world: &World,
) -> store::Result<()> {
    for direction in DIRECTIONS {
        for (_, id) in LISTS.since(tx, person, direction, 0)? {
            if REQUESTS.get(tx, &id.to_string())?.is_some_and(|request| request.world.as_ref() == Some(&world.id)) {
                abandon(tx, services, id)?;
            }
        }
    }
    Ok(())
}
