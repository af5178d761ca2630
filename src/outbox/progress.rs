//! Shows work in progress: an answer as it is written, or a run's card. None of it is stored or retried.

use std::sync::Arc;
use std::time::Duration;

use caravan_bots::markdown::{Rich, render};
use caravan_bots::{Button, Content, Keyboard, MessageId, Op, SendError};
use jiff::Timestamp;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Outbox, shown};
use crate::bots::{Bot, Route};
use crate::runs::RunId;

/// Work that ends sooner shows no progress at all.
pub const DELAY: Duration = Duration::from_millis(300);
const DRAFT_EVERY: Duration = Duration::from_millis(800);
/// A draft vanishes after 30 seconds.
const REFRESH_DRAFT_AFTER: Duration = Duration::from_secs(20);
const TYPING_EVERY: Duration = Duration::from_secs(4);
const EDIT_EVERY: Duration = Duration::from_secs(1);
const GROUP_EDIT_EVERY: Duration = Duration::from_secs(3);
const REFRESH_CLOCK_AFTER: Duration = Duration::from_secs(10);
/// How long a result waits for an edit that is on its way, which would otherwise land on top of it.
const LAST_EDIT_GRACE: Duration = Duration::from_secs(3);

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
    ended: CancellationToken,
    /// Held while a message is being posted or edited.
    writing: Arc<Mutex<()>>,
}

impl Outbox {
    /// Streams `text` until a letter closes the run.
    pub fn show_answer(self: &Arc<Self>, route: &Route, run: RunId, text: watch::Receiver<String>) {
        if let Some(screen) = self.screen(route, run) {
            tokio::spawn(screen.stream(text));
        }
    }

    /// Keeps the run's card current until a letter closes the run.
    pub fn show_card(self: &Arc<Self>, route: &Route, run: RunId, frames: watch::Receiver<Frame>) {
        if let Some(screen) = self.screen(route, run) {
            tokio::spawn(screen.keep_card(frames));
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
            let _ = timeout(LAST_EDIT_GRACE, showing.writing.lock()).await;
        }
    }

    fn screen(self: &Arc<Self>, route: &Route, run: RunId) -> Option<Screen> {
        let (bot, showing) = (Arc::clone(self.bots.named(&route.bot)?), Showing::default());
        self.progress.lock().insert(run, showing.clone());
        Some(Screen { outbox: Arc::clone(self), bot, route: route.clone(), run, showing })
    }
}

struct Screen {
    outbox: Arc<Outbox>,
    bot: Arc<Bot>,
    route: Route,
    run: RunId,
    showing: Showing,
}

impl Screen {
    async fn stream(self, text: watch::Receiver<String>) {
        let abilities = self.bot.courier.abilities();
        if !self.pause(DELAY).await {
            return;
        }
        if abilities.drafts && !self.route.chat.is_group {
            self.showing.ended.run_until_cancelled(self.stream_by_drafts(&text)).await;
        }
        if abilities.edits {
            self.stream_by_edits(&text).await;
        }
    }

    /// Returns if the chat turns out to have no drafts.
    async fn stream_by_drafts(&self, text: &watch::Receiver<String>) {
        let mut last: Option<(Rich, Instant)> = None;
        loop {
            let source = text.borrow().clone();
            let tail = render(&source).tail(self.bot.courier.abilities().limits);
            if last.as_ref().is_none_or(|(shown, at)| *shown != tail || at.elapsed() >= REFRESH_DRAFT_AFTER) {
                match self.bot.courier.show(&self.route.chat, Op::Draft { id: self.run, text: &tail }).await {
                    Some(Ok(_)) => last = Some((tail, Instant::now())),
                    Some(Err(SendError::Unsupported)) => return,
                    _ => {}
                }
            }
            sleep(DRAFT_EVERY).await;
        }
    }

    async fn stream_by_edits(&self, text: &watch::Receiver<String>) {
        let (mut shown, mut typing_due) = (Rich::default(), Instant::now());
        while !self.showing.ended.is_cancelled() {
            let source = text.borrow().clone();
            let mut wait = DELAY;
            if !source.trim().is_empty() {
                // The mark tells an unfinished answer from a whole one, even if a crash leaves it standing.
                let (start, _) = render(&format!("{source} …")).part(0, self.bot.courier.abilities().limits);
                if start != shown && self.write(&start, &[]).await {
                    (shown, wait) = (start, self.edit_every());
                }
            } else if Instant::now() >= typing_due {
                typing_due = Instant::now() + TYPING_EVERY;
                self.showing.ended.run_until_cancelled(self.bot.courier.show(&self.route.chat, Op::Typing)).await;
            }
            self.pause(wait).await;
        }
    }

    async fn keep_card(self, frames: watch::Receiver<Frame>) {
        let edits = self.bot.courier.abilities().edits;
        let (mut shown, mut shown_at) = (frames.borrow().clone(), Instant::now());
        while self.pause(self.edit_every()).await {
            let frame = frames.borrow().clone();
            // The card's own letter comes first. Where nothing can be edited, only news is worth a message.
            let is_due = match edits {
                true => self.message().await.is_some() && (frame != shown || shown_at.elapsed() >= REFRESH_CLOCK_AFTER),
                false => frame.body != shown.body,
            };
            if is_due && self.write(&render(&frame.markdown()), &frame.buttons).await {
                (shown, shown_at) = (frame, Instant::now());
            }
        }
    }

    /// Edits the run's message, or posts one. Says whether the text now shows.
    async fn write(&self, text: &Rich, buttons: &[Vec<Button>]) -> bool {
        let _writing = self.showing.writing.lock().await;
        let (courier, chat, content) = (&self.bot.courier, &self.route.chat, Content { text, buttons });
        if self.showing.ended.is_cancelled() {
            return false;
        }
        if let Some(message) = self.message().await.filter(|_| courier.abilities().edits) {
            match courier.show(chat, Op::Edit { message: &message, content }).await {
                Some(Err(SendError::SendAnew)) => {}
                result => return matches!(result, Some(Ok(_))),
            }
        }
        match courier.show(chat, Op::Post { content, reply_to: self.route.reply_to.as_deref() }).await {
            Some(Ok(message)) => {
                let (route, run) = (self.route.clone(), self.run);
                self.outbox.store.write(move |tx| shown::set(tx, &route, run, message.clone())).await.is_ok()
            }
            // Posting again could leave two.
            Some(Err(SendError::MayHaveArrived(_))) => {
                self.showing.ended.cancel();
                false
            }
            _ => false,
        }
    }

    async fn message(&self) -> Option<MessageId> {
        self.outbox.store.read(|reader| shown::message_of(reader, &self.route, self.run)).await.ok()?
    }

    fn edit_every(&self) -> Duration {
        if self.route.chat.is_group { GROUP_EDIT_EVERY } else { EDIT_EVERY }
    }

    /// Says whether the run is still going afterwards.
    async fn pause(&self, wait: Duration) -> bool {
        self.showing.ended.run_until_cancelled(sleep(wait)).await.is_some()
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
