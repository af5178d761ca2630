//! Shows one run's progress in whichever way its chat can. None of it is stored or retried.

use std::sync::Arc;
use std::time::Duration;

use caravan_bots::markdown::{Rich, render, settled};
use caravan_bots::{Abilities, Button, Content, Drafts, MessageId, Op, SendError, Stamp};
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::budget::Claim;
use super::progress::{DELAY, Frame, Showing};
use super::{Letter, Outbox, Place, shown, window};
use crate::bots::Bot;
use crate::route::Route;
use crate::runs::RunId;
use crate::store::{self, Tx};
use crate::text::say;

const DRAFT_EVERY: Duration = Duration::from_millis(800);
/// A draft vanishes after 30 seconds.
const REFRESH_DRAFT_AFTER: Duration = Duration::from_secs(20);
const TYPING_EVERY: Duration = Duration::from_secs(4);
const REFRESH_CLOCK_AFTER: Duration = Duration::from_secs(10);
const WARN_AHEAD: Duration = Duration::from_secs(30);

pub struct Screen {
    pub outbox: Arc<Outbox>,
    pub bot: Arc<Bot>,
    pub abilities: Abilities,
    pub route: Route,
    pub run: RunId,
    pub showing: Showing,
}

impl Screen {
    pub async fn stream(&self, text: &watch::Receiver<String>) {
        match self.abilities.drafts {
            Drafts::Replace => drop(self.showing.ended.run_until_cancelled(self.stream_by_replacing(text)).await),
            Drafts::Append => self.stream_by_appending(text).await,
            Drafts::None => {}
        }
        if self.abilities.edits {
            self.stream_by_edits(text).await;
        }
    }

    /// Returns if the chat turns out to have no drafts.
    async fn stream_by_replacing(&self, text: &watch::Receiver<String>) {
        let mut last: Option<(Rich, Instant)> = None;
        loop {
            let source = text.borrow().clone();
            let tail = render(&source).tail(self.abilities.limits);
            if last.as_ref().is_none_or(|(shown, at)| *shown != tail || at.elapsed() >= REFRESH_DRAFT_AFTER) {
                match self.show(Op::Draft { id: self.run, text: &tail }, None).await {
                    Some(Ok(_)) => last = Some((tail, Instant::now())),
                    Some(Err(SendError::Unsupported)) => return,
                    _ => {}
                }
            }
            sleep(DRAFT_EVERY).await;
        }
    }

    async fn stream_by_appending(&self, text: &watch::Receiver<String>) {
        let (mut shown, mut stamp) = (0, None);
        while !self.showing.ended.is_cancelled() {
            let source = text.borrow().clone();
            let whole = render(settled(&source));
            let (start, end) = whole.part(0, self.abilities.limits);
            // Where the first part will end is not known until the text has.
            if end < whole.text.len() || start.text.encode_utf16().count() > self.abilities.limits.length / 2 {
                return;
            }
            if start.text.len() > shown {
                if stamp.is_none() {
                    let Ok(taken) = self.stamp(Claim::Aside).await else { return };
                    stamp = taken;
                }
                let _writing = self.showing.writing.lock().await;
                match self.show(Op::Draft { id: self.run, text: &start }, stamp.as_ref()).await {
                    Some(Ok(_)) => shown = start.text.len(),
                    Some(Err(SendError::Retry(_))) | None => {}
                    Some(Err(_)) => return,
                }
            }
            self.pause(if shown == 0 { DELAY } else { DRAFT_EVERY }).await;
        }
    }

    async fn stream_by_edits(&self, text: &watch::Receiver<String>) {
        let (mut shown, mut typing_due) = (Rich::default(), Instant::now());
        while !self.showing.ended.is_cancelled() {
            let source = text.borrow().clone();
            let mut wait = DELAY;
            if !source.trim().is_empty() {
                // The mark tells an unfinished answer from a whole one, even if a crash leaves it standing.
                let (start, _) = render(&format!("{source} …")).part(0, self.abilities.limits);
                if start != shown && self.write(&start, &[]).await {
                    (shown, wait) = (start, self.abilities.progress_every);
                }
            } else if Instant::now() >= typing_due {
                typing_due = Instant::now() + TYPING_EVERY;
                self.showing.ended.run_until_cancelled(self.show(Op::Typing, None)).await;
            }
            self.pause(wait).await;
        }
    }

    pub async fn keep_card(&self, frames: &watch::Receiver<Frame>) {
        let (mut shown, mut shown_at) = (frames.borrow().clone(), Instant::now());
        while self.pause(self.abilities.progress_every).await {
            let frame = frames.borrow().clone();
            // The card's own letter comes first. Where nothing can be edited, only news is worth a message.
            let (is_due, buttons) = match self.abilities.edits {
                true => {
                    let is_stale = frame != shown || shown_at.elapsed() >= REFRESH_CLOCK_AFTER;
                    (is_stale && self.message().await.is_some(), frame.buttons.as_slice())
                }
                false => (frame.body != shown.body, [].as_slice()),
            };
            if is_due && self.write(&render(&frame.markdown()), buttons).await {
                (shown, shown_at) = (frame, Instant::now());
            }
        }
    }

    /// Shortly before the chat stops taking replies, says how to collect the result.
    pub async fn warn_of_closing(&self) -> store::Result<()> {
        let Some(window) = self.abilities.window else { return Ok(()) };
        let (ahead, language) = (WARN_AHEAD.min(window.lasts / 2), self.route.language);
        let mut text = say!(language, "window-closing");
        text.extend(window.switch.map(|switch| format!("\n\n{}", say!(language, "window-switch", switch = switch))));
        loop {
            let budget = self.outbox.store.read(|reader| window::budget(reader, &self.route)).await?;
            let end = budget.closes_at(self.route.ticket.as_deref());
            let left = end.and_then(|end| Duration::try_from(end.duration_since(Timestamp::now())).ok());
            if let Some(end) = end.filter(|_| left.is_some_and(|left| left <= ahead)) {
                let (outbox, letter) =
                    (Arc::clone(&self.outbox), Letter::new(&self.route, text.clone()).at(Place::Aside));
                let ended = self.showing.ended.clone();
                let warn = move |tx: &mut Tx| {
                    let is_due =
                        !ended.is_cancelled() && window::change(tx, &letter.route, |budget| budget.claim_warning(end))?;
                    if is_due { outbox.put(tx, letter.clone()) } else { Ok(()) }
                };
                self.outbox.store.write(warn).await?;
            }
            if !self.pause(left.and_then(|left| left.checked_sub(ahead)).unwrap_or(ahead)).await {
                return Ok(());
            }
        }
    }

    /// Edits the run's message, or posts one. Says whether the text now shows.
    async fn write(&self, text: &Rich, buttons: &[Vec<Button>]) -> bool {
        let _writing = self.showing.writing.lock().await;
        let content = Content { text, buttons };
        if let Some(message) = self.message().await.filter(|_| self.abilities.edits) {
            match self.show(Op::Edit { message: &message, content }, None).await {
                Some(Err(SendError::SendAnew)) => {}
                result => return matches!(result, Some(Ok(_))),
            }
        }
        let Ok(stamp) = self.stamp(Claim::Progress).await else { return false };
        match self.show(Op::Post { content, reply_to: self.route.reply_to.as_deref() }, stamp.as_ref()).await {
            Some(Ok(Some(message))) => {
                let (route, run) = (self.route.clone(), self.run);
                self.outbox.store.write(move |tx| shown::add(tx, &route, run, &message)).await.is_ok()
            }
            Some(Ok(None)) => true,
            // Posting again could leave two, of which only one would be edited.
            Some(Err(SendError::MayHaveArrived(_))) if self.abilities.edits => {
                self.showing.ended.cancel();
                false
            }
            _ => false,
        }
    }

    async fn show(&self, op: Op<'_>, stamp: Option<&Stamp>) -> Option<Result<Option<MessageId>, SendError>> {
        if self.showing.ended.is_cancelled() {
            return None;
        }
        self.bot.courier.show(&self.route.chat, op, stamp).await
    }

    /// `Ok(None)` where the chat needs none. Progress never goes without one where it does.
    async fn stamp(&self, claim: Claim) -> Result<Option<Stamp>, NoStamp> {
        if self.abilities.window.is_none() {
            return Ok(None);
        }
        let (outbox, route) = (Arc::clone(&self.outbox), self.route.clone());
        let taken = self.outbox.store.write(move |tx| outbox.stamp(tx, &route, claim)).await;
        taken.ok().flatten().map(Some).ok_or(NoStamp)
    }

    async fn message(&self) -> Option<MessageId> {
        self.outbox.store.read(|reader| shown::message_of(reader, &self.route, self.run)).await.ok()?
    }

    /// Says whether the run is still going afterwards.
    pub async fn pause(&self, wait: Duration) -> bool {
        self.showing.ended.run_until_cancelled(sleep(wait)).await.is_some()
    }
}

struct NoStamp;
