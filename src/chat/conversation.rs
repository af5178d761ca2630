//! The task behind one conversation. It has one turn going at a time, and answers commands meanwhile.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use super::Chats;
use super::call::Call;
use super::intent::Intent;
use crate::bots::Bot;
use crate::inbox::{Entry, Gatherer};
use crate::lanes::Lane;
use crate::people;
use crate::store::{self, OwnerId, Reader};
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
        let call = Call {
            chats: Arc::clone(&self.chats),
            bot: Arc::clone(&self.bot),
            is_operator: false,
            was_cut_off: entry.is_recovered && self.chats.store.crashed() && !self.has_had_turn,
            waiting: self.waiting.len(),
            entry,
        };
        // Even a damaged record ends in something that the user sees.
        if let Err(error) = self.try_handle(call.clone(), intent).await {
            tracing::error!("A message could not be answered: {error}.");
            let _ = call.reply(say!(call.language(), "store-failed", cause = error.to_string())).await;
        }
    }

    async fn try_handle(&mut self, mut call: Call, intent: Option<Intent>) -> store::Result<()> {
        let store = &self.chats.store;
        // Asked now, since they may have been removed while the entry waited.
        match store.read(|reader| standing(reader, &call)).await? {
            Standing::Operator => call.is_operator = true,
            Standing::Admitted => {}
            Standing::Removed => return call.dismiss().await,
        }
        let intent = match intent {
            Some(intent) => intent,
            None => store.read(|reader| Intent::of(reader, &call.entry)).await?,
        };
        if self.turn.is_some() && intent.waits_for_turn() {
            if self.waiting.len() >= MOST_WAITING {
                return call.reply(say!(call.language(), "queue-full", limit = MOST_WAITING)).await;
            }
            self.waiting.push_back((call.entry, intent));
        } else if let Some(turn) = Box::pin(intent.perform(&call)).await? {
            (self.turn, self.has_had_turn) = (Some(turn), true);
        }
        Ok(())
    }
}

enum Standing {
    Operator,
    Admitted,
    Removed,
}

fn standing(reader: &impl Reader, call: &Call) -> store::Result<Standing> {
    let gate = &call.bot.gate;
    Ok(match people::get(reader, call.entry.actor)? {
        Some(actor) if call.chats.bots.is_operator(&actor) => Standing::Operator,
        Some(actor) if gate.admits(&actor) => Standing::Admitted,
        _ if people::get(reader, call.owner())?.is_some_and(|group| gate.admits(&group)) => Standing::Admitted,
        _ => Standing::Removed,
    })
}
