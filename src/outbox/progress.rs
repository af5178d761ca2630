//! Starts and ends the showing of work in progress: an answer as it is written, or a run's card.

use std::sync::Arc;
use std::time::Duration;

use caravan_bots::Keyboard;
use jiff::Timestamp;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::Outbox;
use super::screen::Screen;
use crate::route::Route;
use crate::runs::RunId;

/// Work that ends sooner shows no progress at all.
pub const DELAY: Duration = Duration::from_millis(300);
/// How long a result waits for progress that is on its way, which would otherwise land on top of it.
const LAST_WRITE_GRACE: Duration = Duration::from_secs(3);

/// A card at one moment.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub body: String,
    /// Follows the clock on the last line.
    pub cost: String,
    pub since: Timestamp,
    pub buttons: Keyboard,
}

impl Frame {
    pub fn markdown(&self) -> String {
        let seconds = Timestamp::now().duration_since(self.since).as_secs().max(0);
        format!("{}\n{}:{:02} · {}", self.body, seconds / 60, seconds % 60, self.cost)
    }
}

#[derive(Clone, Default)]
pub struct Showing {
    pub ended: CancellationToken,
    /// Held while something is being posted, edited or appended to.
    pub writing: Arc<Mutex<()>>,
}

impl Outbox {
    /// Streams `text` until a letter closes the run.
    pub fn show_answer(self: &Arc<Self>, route: &Route, run: RunId, text: watch::Receiver<String>) {
        if let Some(screen) = self.screen(route, run) {
            tokio::spawn(async move {
                if screen.pause(DELAY).await {
                    let _ = Box::pin(async { tokio::join!(screen.stream(&text), screen.warn_of_closing()) }).await;
                }
            });
        }
    }

    /// Keeps the run's card current until a letter closes the run.
    pub fn show_card(self: &Arc<Self>, route: &Route, run: RunId, frames: watch::Receiver<Frame>) {
        if let Some(screen) = self.screen(route, run) {
            tokio::spawn(async move { tokio::join!(screen.keep_card(&frames), screen.warn_of_closing()) });
        }
    }

    pub(super) fn end_progress(&self, run: RunId) {
        if let Some(showing) = self.progress.lock().get(&run) {
            showing.ended.cancel();
        }
    }

    pub(super) async fn wait_for_progress(&self, run: RunId) {
        let showing = self.progress.lock().get(&run).cloned();
        if let Some(showing) = showing {
            let _ = timeout(LAST_WRITE_GRACE, showing.writing.lock()).await;
        }
    }

    fn screen(self: &Arc<Self>, route: &Route, run: RunId) -> Option<Screen> {
        let (bot, showing) = (self.bot(&route.bot)?, Showing::default());
        self.progress.lock().insert(run, showing.clone());
        let abilities = bot.courier.abilities(&route.chat);
        Some(Screen { outbox: Arc::clone(self), bot, abilities, route: route.clone(), run, showing })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let mut progress = self.outbox.progress.lock();
        // A reopened run may have a newer screen already.
        if progress.get(&self.run).is_some_and(|current| Arc::ptr_eq(&current.writing, &self.showing.writing)) {
            progress.remove(&self.run);
        }
    }
}
