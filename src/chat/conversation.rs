//! The task behind one conversation. It has one turn going at a time, and answers commands meanwhile.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use super::Chats;
use super::call::Call;
use super::commands::Command;
use super::intent::Intent;
use crate::bots::Bot;
use crate::buttons::Action;
use crate::inbox::{Entry, Gatherer};
use crate::lanes::Lane;
use crate::people;
use crate::store::{self, OwnerId};
use crate::text::say;

const MOST_WAITING: usize = 200;

/// The turn that an entry started, if it did.
pub type Turn = Option<JoinHandle<()>>;

pub async fn serve(chats: Arc<Chats>, bot: Arc<Bot>, mut lane: Lane<(OwnerId, String), Entry>) {
    let mut conversation = Conversation { chats, bot, turn: None, waiting: VecDeque::new(), has_had_turn: false };
    let mut gatherer = Gatherer::default();
    loop {
        let whole = if conversation.turn.is_none() && gatherer.deadline().is_none() {
            let Some(entry) = lane.next_or_close() else { return };
            gatherer.push(entry)
        } else {
            tokio::select! {
                biased;
                Some(_) = OptionFuture::from(conversation.turn.as_mut()) => {
                    conversation.turn = None;
                    while conversation.turn.is_none() && let Some((entry, intent)) = conversation.waiting.pop_front() {
                        conversation.handle(entry, Some(intent)).await;
                    }
                    continue;
                }
                Some(entry) = lane.next() => gatherer.push(entry),
                Some(()) = OptionFuture::from(gatherer.deadline().map(sleep_until)) => gatherer.take_due(Instant::now()),
            }
        };
        for entry in whole {
            conversation.handle(Arc::new(entry), None).await;
        }
    }
}

struct Conversation {
    chats: Arc<Chats>,
    bot: Arc<Bot>,
    turn: Turn,
    waiting: VecDeque<(Arc<Entry>, Intent)>,
    /// Only the first turn after a crash can be the one that the crash cut off.
    has_had_turn: bool,
}

impl Conversation {
    /// `intent` is known for an entry that has waited.
    async fn handle(&mut self, entry: Arc<Entry>, intent: Option<Intent>) {
        self.chats = self.chats.latest();
        self.bot = Arc::clone(self.chats.bots.named(self.bot.name()).unwrap_or(&self.bot));
        let call = Call {
            chats: Arc::clone(&self.chats),
            bot: Arc::clone(&self.bot),
            is_operator: false,
            was_cut_off: entry.is_recovered && self.chats.store.crashed() && !self.has_had_turn,
            waiting: self.waiting.len(),
            entry,
        };
        if let Err(error) = self.try_handle(call.clone(), intent).await {
            call.report(&error).await;
        }
    }

    async fn try_handle(&mut self, mut call: Call, intent: Option<Intent>) -> store::Result<()> {
        let store = &self.chats.store;
        // Asked now, since they may have been removed, linked, or have chosen a language, while the entry waited.
        let parties =
            store.read(|reader| Ok(people::get(reader, call.owner())?.zip(people::get(reader, call.entry.actor)?)));
        let gate = &self.bot.gate;
        let Some((owner, actor)) = parties.await? else { return call.dismiss().await };
        let is_admitted = gate.admits(&actor) || gate.admits(&owner);
        if !is_admitted && !owner.is_guest() {
            return call.dismiss().await;
        }
        let language = people::language(&owner, &actor, &call.entry.sender);
        if (language, owner.id, actor.id) != (call.language(), call.owner(), call.entry.actor) {
            let entry = Arc::make_mut(&mut call.entry);
            (entry.route.language, entry.route.owner, entry.actor) = (language, owner.id, actor.id);
        }
        call.is_operator = gate.is_operator(&actor);
        let intent = match intent {
            Some(intent) => intent,
            None => store.read(|reader| Intent::of(reader, &call.entry, &self.bot.answerer)).await?,
        };
        let intent = match is_admitted || store.read(|reader| intent.is_open_to_guests(reader, owner.id)).await? {
            true => intent,
            false => Intent::Action(Action::Do(Command::World), String::new()),
        };
        if self.turn.is_some() && intent.waits_for_turn() {
            if self.waiting.len() >= MOST_WAITING {
                return match self.chats.inbox.may_notify(self.bot.name(), &call.route().chat) {
                    true => call.reply(say!(call.language(), "chat-queue-full", limit = MOST_WAITING)).await,
                    false => call.dismiss().await,
                };
            }
            self.waiting.push_back((call.entry, intent));
        } else if let Some(turn) = Box::pin(intent.perform(&call)).await? {
            (self.turn, self.has_had_turn) = (Some(turn), true);
        }
        Ok(())
    }
}
