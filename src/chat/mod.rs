//! The chat door: works out what each stored message asks for, and calls the feature that does it.

pub mod awaiting;
mod call;
mod commands;
pub mod context;
mod conversation;
pub mod intake;
mod intent;
mod turn;

use std::ops::Deref;
use std::sync::Arc;

use tokio::time::Instant;

pub use commands::menu;

use crate::cards;
use crate::inbox::{self, Entry};
use crate::lanes::Lanes;
use crate::services::Services;
use crate::store::{self, OwnerId};

pub struct Chats {
    services: Arc<Services>,
    lanes: Lanes<(OwnerId, String), Entry>,
    started: Instant,
}

impl Deref for Chats {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}

impl Chats {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services, lanes: Lanes::default(), started: Instant::now() }
    }

    /// Takes up what an earlier process left. Runs come first, so that a waiting `/stop` finds them.
    pub async fn recover(self: &Arc<Self>) -> store::Result<()> {
        cards::resume_all(&self.services).await?;
        self.store.read(inbox::recover).await?.into_iter().for_each(|entry| self.dispatch(entry));
        Ok(())
    }

    /// With the settings that hold now.
    fn latest(&self) -> Arc<Self> {
        Arc::new(Self { services: self.services.latest(), lanes: self.lanes.clone(), started: self.started })
    }

    pub fn dispatch(self: &Arc<Self>, entry: Entry) {
        // What arrives during a stop stays stored for the next start.
        if self.engine.in_flight.is_closed() {
            return;
        }
        let Some((bot, entry)) = self.inbox.match_with_bot(entry) else { return };
        if let Some(lane) = self.lanes.push((entry.route.owner, entry.route.conversation()), entry) {
            self.work.spawn(conversation::serve(Arc::clone(self), bot, lane));
        }
    }
}
