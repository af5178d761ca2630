//! The chat door: works out what each stored message asks for, and calls the feature that does it.

mod action;
mod call;
mod card;
mod commands;
mod context;
mod conversation;
mod intent;
mod turn;

use std::sync::Arc;

use tokio::time::Instant;
use tokio_util::task::TaskTracker;

pub use commands::menu;

use crate::agent::Prompts;
use crate::bots::Bots;
use crate::inbox::{self, Entry};
use crate::lanes::Lanes;
use crate::models::Models;
use crate::outbox::Outbox;
use crate::runs::Engine;
use crate::store::{self, OwnerId, Store};

pub struct Chats {
    store: Store,
    bots: Bots,
    outbox: Arc<Outbox>,
    engine: Arc<Engine>,
    models: Arc<Models>,
    prompts: Arc<Prompts>,
    work: TaskTracker,
    lanes: Lanes<(OwnerId, String), Entry>,
    started: Instant,
}

impl Chats {
    pub fn new(
        store: Store,
        bots: Bots,
        outbox: Arc<Outbox>,
        models: Models,
        prompts: Prompts,
        work: TaskTracker,
    ) -> Self {
        let models = Arc::new(models);
        let engine = Arc::new(Engine::new(store.clone(), Arc::clone(&models), work.clone()));
        let (prompts, lanes, started) = (Arc::new(prompts), Lanes::default(), Instant::now());
        Self { store, bots, outbox, engine, models, prompts, work, lanes, started }
    }

    /// Takes up what an earlier process left. Runs come first, so that a waiting `/stop` finds them.
    pub async fn recover(self: &Arc<Self>) -> store::Result<()> {
        card::resume_all(self).await?;
        self.store.read(inbox::recover).await?.into_iter().for_each(|entry| self.dispatch(entry));
        Ok(())
    }

    pub fn dispatch(self: &Arc<Self>, entry: Entry) {
        let Some(bot) = self.bots.named(&entry.route.bot) else { return };
        if let Some(lane) = self.lanes.push((entry.route.owner, entry.route.conversation()), entry) {
            self.work.spawn(conversation::serve(Arc::clone(self), Arc::clone(bot), lane));
        }
    }
}
