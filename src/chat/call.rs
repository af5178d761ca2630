//! One message or press that is being answered: who made it, what they may do, and how to reply.

use std::sync::Arc;

use caravan_bots::{Event, Message};

use super::{Chats, awaiting};
use crate::agent::history::History;
use crate::assistant;
use crate::bots::Bot;
use crate::denial::{Denial, Granted};
use crate::inbox::Entry;
use crate::outbox::{Letter, Place};
use crate::route::{Origin, Route};
use crate::runs::{Brief, LiveRun};
use crate::store::{self, OwnerId, Reader, Rider, Tx};
use crate::text::{Language, say};

#[derive(Clone)]
pub struct Call {
    pub chats: Arc<Chats>,
    pub bot: Arc<Bot>,
    pub entry: Arc<Entry>,
    pub is_operator: bool,
    /// A crash ended the last attempt to answer it.
    pub was_cut_off: bool,
    /// How many of the conversation's messages wait for their turn.
    pub waiting: usize,
}

impl Call {
    pub fn route(&self) -> &Route {
        &self.entry.route
    }

    pub fn owner(&self) -> OwnerId {
        self.route().owner
    }

    pub fn language(&self) -> Language {
        self.route().language
    }

    pub fn message(&self) -> Option<&Message> {
        if let Event::Message(message) = &self.entry.event { Some(message) } else { None }
    }

    pub fn origin(&self) -> Origin {
        self.route().origin(self.entry.actor, self.entry.sender.clone())
    }

    pub fn history(&self) -> History {
        self.route().history()
    }

    /// The runs that are going in this conversation, oldest first. A person's panels and teams count in all of theirs.
    pub fn live_runs(&self) -> Vec<LiveRun> {
        let conversation = self.route().conversation();
        let mut runs = self.chats.engine.live(self.owner());
        runs.retain(|run| {
            run.brief.conversation == conversation || !self.route().chat.is_group && run.brief.kind != assistant::KIND
        });
        runs
    }

    pub fn brief(&self, reader: &impl Reader) -> store::Result<Brief> {
        assistant::brief(reader, &self.chats, &self.origin())
    }

    pub fn letter(&self, markdown: String) -> Letter {
        Letter::new(self.route(), markdown)
    }

    /// Over the message whose button was pressed, if that is what this is.
    pub fn in_place(&self) -> Place {
        match &self.entry.event {
            Event::Press { message: Some(message), .. } => Place::Over(message.clone()),
            _ => Place::New,
        }
    }

    /// Makes a change, sends the letter that reports it and takes the entry out of the inbox, all in one commit.
    pub async fn commit(
        &self,
        change: impl Fn(&mut Tx, &Self) -> store::Result<Letter> + Send + 'static,
    ) -> store::Result<()> {
        let call = self.clone();
        let commit = move |tx: &mut Tx| change(tx, &call).and_then(|letter| call.settle(tx, Some(letter)));
        self.chats.store.write(commit).await
    }

    /// As [`Self::commit`], for a change that may be denied. The sender is no longer awaited afterwards.
    pub async fn attempt(
        &self,
        change: impl Fn(&mut Tx, &Self) -> Granted<Option<Letter>> + Send + 'static,
    ) -> Granted<()> {
        let call = self.clone();
        let commit = move |tx: &mut Tx| {
            let letter = change(tx, &call)?;
            awaiting::stop(tx, &call.entry)?;
            Ok(call.settle(tx, letter)?)
        };
        self.chats.store.try_write(commit).await
    }

    /// A denial is the reply.
    pub async fn conclude(&self, done: Granted<()>) -> store::Result<()> {
        let letter = match done {
            Ok(()) => return Ok(()),
            Err(Denial::Store(error)) => return Err(error),
            Err(denial) => self.letter(denial.explain(self.language())),
        };
        self.commit(move |tx, call| awaiting::stop(tx, &call.entry).map(|()| letter.clone())).await
    }

    pub async fn send(&self, letter: Letter) -> store::Result<()> {
        self.commit(move |_, _| Ok(letter.clone())).await
    }

    pub async fn reply(&self, markdown: String) -> store::Result<()> {
        self.send(self.letter(markdown)).await
    }

    /// Even a damaged record ends in something that the user sees.
    pub async fn report(&self, error: &store::Error) {
        tracing::error!("A message could not be answered: {error}.");
        let _ = self.reply(say!(self.language(), "store-failed", cause = error.to_string())).await;
    }

    /// For an entry that needs no answer.
    pub async fn dismiss(&self) -> store::Result<()> {
        let rider = self.rider(None);
        self.chats.store.write(move |tx| rider(tx)).await
    }

    /// Settles the entry in a commit that the engine makes.
    pub fn rider(&self, reply: Option<Letter>) -> Rider {
        let call = self.clone();
        Arc::new(move |tx| call.settle(tx, reply.clone()))
    }

    pub fn settle(&self, tx: &mut Tx, reply: Option<Letter>) -> store::Result<()> {
        self.entry.consume(tx)?;
        reply.map_or(Ok(()), |letter| self.chats.outbox.put(tx, letter))
    }

    pub async fn may_manage(&self) -> Result<(), String> {
        self.origin().may_manage(&self.chats).await
    }

    pub async fn may_control(&self, starter: OwnerId) -> Result<(), String> {
        self.origin().may_control(&self.chats, starter).await
    }
}
