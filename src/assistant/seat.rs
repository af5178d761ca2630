//! The assistant as one agent among a run's: a step is taken as a turn in one of its owner's sessions.

use std::sync::Arc;

use tokio::sync::OwnedMutexGuard;

use super::{Answering, Asking, compaction};
use crate::models::{Message, Request};
use crate::runs::{Brief, Round, Run, RunId, Seat, StepId, Toolbox};
use crate::services::Services;
use crate::store::{self, Rider};

struct Session {
    answering: Arc<Answering>,
    run: RunId,
    _turn: OwnedMutexGuard<()>,
}

pub async fn take_seat(
    services: Arc<Services>,
    run: RunId,
    brief: Brief,
    asking: Asking,
) -> store::Result<Arc<dyn Seat>> {
    let turn = services.sessions.enter((asking.origin.owner, asking.origin.conversation.clone())).await;
    let answering = services.store.read(|reader| Answering::new(reader, &services, &brief, &asking)).await?;
    Ok(Arc::new(Session { answering, run, _turn: turn }))
}

impl Seat for Session {
    fn request(&self, asked: Vec<Message>, rounds: &[Round]) -> Request {
        self.answering.answer(None, asked, rounds)
    }

    fn toolbox(&self) -> Arc<dyn Toolbox> {
        Arc::clone(&self.answering.kit) as _
    }

    fn leave(self: Arc<Self>, run: &Run, step: StepId, mut messages: Vec<Message>) -> Rider {
        messages.extend(run.rounds(step).iter().flat_map(Round::messages));
        messages.extend(run.reply(step).cloned().map(Message::Assistant));
        messages.retain(|message| !matches!(message, Message::Media(_)));
        compaction::shorten_results(&self.answering.kit.services.prompts, &mut messages);
        let remember = self.answering.append(run, self.run, messages, false, None);
        Arc::new(move |tx| {
            let _held = &self;
            remember(tx)
        })
    }
}

/// As a seat, for an agent that has a prompt of its own and no session: it only borrows the assistant's tools.
pub async fn take_role(services: Arc<Services>, brief: Brief, asking: Asking) -> store::Result<Arc<dyn Seat>> {
    let read = services.store.read(|reader| Answering::in_role(reader, &services, &brief, &asking));
    Ok(Arc::new(Role(Arc::new(read.await?))))
}

struct Role(Arc<Answering>);

impl Seat for Role {
    fn request(&self, asked: Vec<Message>, rounds: &[Round]) -> Request {
        self.0.answer(None, asked, rounds)
    }

    fn toolbox(&self) -> Arc<dyn Toolbox> {
        Arc::clone(&self.0.kit) as _
    }

    fn leave(self: Arc<Self>, _: &Run, _: StepId, _: Vec<Message>) -> Rider {
        Arc::new(|_| Ok(()))
    }
}
