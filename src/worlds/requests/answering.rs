//! Accepting and rejecting a request.

use std::sync::Arc;

use jiff::Timestamp;

use super::view::RequestView;
use super::{Held, Opening, Participant, RECIPIENT, Request, SENDER, Source, Status};
use crate::people;
use crate::runs::MOST_RUNS_AT_ONCE;
use crate::services::Services;
use crate::store::{self, Tx};
use crate::text::say;
use crate::worlds::conversation::{Conversation, Side};
use crate::worlds::news::{self, Venue};
use crate::worlds::refusal::{Code, Done};
use crate::worlds::world::World;
use crate::worlds::{Actor, RequestId, accounts, actor, members};

impl Request {
    /// The sides whose agents will talk. A broadcast's sender has said all that they will.
    fn talkers(&self) -> impl Iterator<Item = Side> + use<> {
        [RECIPIENT].into_iter().chain((self.opening.source() == Source::ChatRequest).then_some(SENDER))
    }

    pub(super) fn busy_side(&self, services: &Services) -> Option<&Participant> {
        let mut sides = self.talkers().map(|side| &self.sides[side]);
        sides.find(|side| services.engine.convened(side.person) >= MOST_RUNS_AT_ONCE)
    }

    pub(super) fn tell(
        &self,
        tx: &mut Tx,
        services: &Arc<Services>,
        world: Option<&World>,
        side: Side,
    ) -> store::Result<()> {
        let (view, venue) = (self.view(tx, services, world, side)?, Venue::Here(world.map_or(0, |world| world.key)));
        news::tell(tx, services, self.sides[side].person, venue, view)
    }

    /// Under the limits that are in force now.
    pub(super) fn begin(&mut self, tx: &mut Tx, services: &Arc<Services>, world: Option<&World>) -> store::Result<()> {
        let template = world.map(|world| world.settings.session_template).unwrap_or_default();
        let policy = if let Opening::Broadcast(_, policy) = self.opening { Some(policy) } else { None };
        self.conversation = Some(Conversation::open(&self.opening(tx)?, template, policy, Timestamp::now()));
        self.save(tx, services, world)?;
        if let Some(world) = world.filter(|_| policy.is_none()) {
            world.count(tx, |stats| stats.total_conversation_count += 1)?;
            for side in &self.sides {
                members::note(tx, services, world, side.person, |standing| standing.conversation_count += 1)?;
            }
            self.count_reaction(tx, services, world, SENDER)?;
        }
        self.talkers().try_for_each(|side| self.tell(tx, services, world, side))
    }
}

/// As its recipient holds it, if it is pending or has already had this answer.
fn awaiting(tx: &Tx, actor: &Actor, id: RequestId, has_answer: fn(&Request) -> bool) -> Done<Held> {
    let held = Held::by(tx, actor, id)?;
    if held.side != RECIPIENT {
        return Err(Code::Forbidden.because(say!(actor.language, "world-recipient-only")));
    }
    if !has_answer(&held.request) && held.request.status(Timestamp::now()) != Status::Pending {
        return Err(Code::ChatRequestNotPending.because(say!(actor.language, "world-not-pending")));
    }
    Ok(held)
}

/// Accepting twice gives the same conversation.
pub fn accept(tx: &mut Tx, actor: &Actor, id: RequestId) -> Done<RequestView> {
    let (mut held, language) = (awaiting(tx, actor, id, |request| request.conversation.is_some())?, actor.language);
    let Held { request, world, .. } = &mut held;
    if request.conversation.is_none() {
        let sender = people::known(tx, request.sides[SENDER].person)?;
        let mut is_there = actor::reaches(&actor.services, &sender, request.world.as_deref());
        let orders = accounts::open(tx, sender.id)?;
        is_there &= !orders.blocks.agent_ids.contains(&request.sides[RECIPIENT].agent);
        if let Some(world) = world {
            world.check_enabled(actor)?;
            if request.opening.source() == Source::ChatRequest {
                members::own(tx, actor, world)?;
                is_there &= members::of(tx, world, sender.id)?.is_some();
            }
        }
        if !is_there {
            let name = &request.sides[SENDER].name;
            return Err(Code::AgentNotFound.because(say!(language, "world-sender-gone", name = name)));
        }
        if let Some(side) = request.busy_side(&actor.services) {
            let text = say!(language, "world-busy", name = side.name, limit = MOST_RUNS_AT_ONCE);
            return Err(Code::TooManyRequests.because(text));
        }
        request.begin(tx, &actor.services, world.as_ref())?;
    }
    held.view(tx, actor)
}

pub fn reject(tx: &mut Tx, actor: &Actor, id: RequestId) -> Done<RequestView> {
    let mut held = awaiting(tx, actor, id, |_| false)?;
    held.request.is_rejected = true;
    if held.request.opening.source() == Source::ChatRequest {
        held.request.tell(tx, &actor.services, held.world.as_ref(), SENDER)?;
    }
    held.save(tx, actor)
}
