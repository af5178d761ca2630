//! Gets messages through a channel: paces, splits, retries and repairs them, the same way for every platform.

use std::sync::Arc;

use tokio::sync::{RwLock, RwLockReadGuard, SetOnce};

use crate::pace::Pacer;
use crate::parcel::{Part, Wording};
use crate::{
    Abilities, Channel, Chat, Content, Drafts, Health, Link, MessageId, Op, Parcel, SendError, Stamp, Trouble,
};

/// After so many failures in a row, a fault is taken to last.
const PATIENCE: u32 = 6;

/// A part that the platform took. [`Courier::close`] waits while this lives, so hold it until that is recorded.
pub struct Handover<'a> {
    pub message: Option<MessageId>,
    /// The links that it went without, in the order of their numbers.
    pub removed_links: Vec<String>,
    _in_flight: RwLockReadGuard<'a, ()>,
}

/// What the courier cannot mend alone.
#[derive(Debug)]
pub enum Undelivered {
    /// This part was refused for good, and the parcel has moved past it.
    Part(String),
    /// Nothing can be sent to this chat.
    Chat(String),
    /// The bot has stopped, or its courier is closed. The parcel can go with another.
    Bot,
    /// Its [`Shape`](crate::Shape) has changed, and must be recorded before the next attempt.
    Reshaped,
    /// It can go without its buttons.
    Buttons(String),
    /// It should try a new stamp. `spent` is a ticket that gives no more.
    Stamp { spent: Option<String> },
    /// It can go only with a stamp.
    Hold,
}

pub struct Courier {
    channel: Arc<dyn Channel>,
    pacer: Pacer,
    health: Health,
    in_flight: RwLock<()>,
    closed: SetOnce<()>,
}

impl Courier {
    pub fn new(channel: Arc<dyn Channel>) -> Self {
        Self {
            pacer: Pacer::new(channel.pace()),
            channel,
            health: Health::default(),
            in_flight: RwLock::default(),
            closed: SetOnce::new(),
        }
    }

    pub fn channel(&self) -> &dyn Channel {
        &*self.channel
    }

    pub fn abilities(&self, chat: &Chat) -> Abilities {
        self.channel.abilities(chat)
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    /// Sends the parcel's next part, trying until it is taken or needs the caller.
    pub async fn send_part(&self, parcel: &mut Parcel, wording: Wording<'_>) -> Result<Handover<'_>, Undelivered> {
        tokio::select! {
            biased;
            _ = self.closed.wait() => Err(Undelivered::Bot),
            sent = self.keep_trying(parcel, wording) => sent,
        }
    }

    async fn keep_trying(&self, parcel: &mut Parcel, wording: Wording<'_>) -> Result<Handover<'_>, Undelivered> {
        let mut has_turn = false;
        loop {
            let Abilities { limits, drafts, .. } = self.abilities(&parcel.chat);
            parcel.draft.take_if(|_| drafts != Drafts::Append);
            let part = parcel.next_part(limits, wording);
            let is_last = part.end >= parcel.text.text.len();
            let content = Content { text: &part.text, buttons: if is_last { &parcel.buttons } else { &[] } };
            let reply_to = parcel.reply_to.as_deref().filter(|_| parcel.sent == 0);
            let op = match (&parcel.media, &parcel.replace, parcel.draft) {
                (Some(media), ..) => Op::Media(media),
                (_, Some(message), _) => Op::Edit { message, content },
                (.., Some(draft)) => Op::Finish { draft, content },
                _ => Op::Post { content, reply_to },
            };
            if !std::mem::take(&mut has_turn) {
                self.pacer.answer(&parcel.chat).await;
            }
            let in_flight = self.in_flight.read().await;
            let message = match self.channel.send(&parcel.chat, op, parcel.stamp.as_ref()).await {
                Ok(posted) => parcel.replace.take().or(posted),
                Err(SendError::StampUsed) if parcel.is_stamp_in_doubt => None,
                Err(SendError::Unsupported) if parcel.draft.is_some() => {
                    (parcel.draft, has_turn) = (None, true);
                    continue;
                }
                Err(error) => {
                    drop(in_flight);
                    tracing::debug!(chat = parcel.chat.id, %error, "a send failed");
                    self.repair(parcel, &part, error).await?;
                    continue;
                }
            };
            self.health.note_sent();
            let unused = parcel.stamp.take().filter(|_| parcel.draft.is_some());
            parcel.pass(&part);
            parcel.stamp = unused;
            return Ok(Handover { message, removed_links: part.removed_links, _in_flight: in_flight });
        }
    }

    /// Readies the parcel for another attempt.
    async fn repair(&self, parcel: &mut Parcel, part: &Part, error: SendError) -> Result<(), Undelivered> {
        let Abilities { limits, window, .. } = self.abilities(&parcel.chat);
        let may_retry =
            !matches!(error, SendError::Unexplained(_)) || parcel.insists || parcel.repairs.failures + 1 < PATIENCE;
        let has_stopped = matches!(self.health.condition().borrow().link, Link::Stopped(_));
        match error {
            SendError::Retry(why) => return self.retry(parcel, why).await,
            SendError::MayHaveArrived(why) | SendError::Unexplained(why) if may_retry => {
                parcel.is_stamp_in_doubt = parcel.stamp.is_some();
                let is_harmless = parcel.is_stamp_in_doubt && window.is_some_and(|window| window.refuses_repeats);
                // An edit that is made twice shows once.
                parcel.may_repeat |= !is_harmless && parcel.replace.is_none();
                return self.retry(parcel, why).await;
            }
            SendError::Blocked(_) if has_stopped => return Err(Undelivered::Bot),
            SendError::Blocked(trouble) => {
                self.health.note_blocked(trouble);
                return self.back_off(parcel).await;
            }
            SendError::Wait(wait) => self.pacer.pause(&parcel.chat, wait),
            SendError::Moved(id) if id != parcel.chat.id => {
                (parcel.chat.id, parcel.replace, parcel.reply_to) = (id, None, None);
            }
            SendError::SendPlain if !parcel.repairs.plain => parcel.repairs.plain = true,
            SendError::Split if parcel.shape.shorten(limits) => return Err(Undelivered::Reshaped),
            SendError::DropLinks if parcel.shape.remove_more_links() => return Err(Undelivered::Reshaped),
            SendError::DropButtons(why) if !parcel.buttons.is_empty() => return Err(Undelivered::Buttons(why)),
            SendError::StampUsed if parcel.stamp.take().is_some() => return Err(Undelivered::Stamp { spent: None }),
            // Where a reply is refused as no reply at all, its ticket is to blame.
            SendError::TicketSpent | SendError::Hold if parcel.stamp.is_some() => {
                parcel.may_repeat |= std::mem::take(&mut parcel.is_stamp_in_doubt);
                return Err(Undelivered::Stamp { spent: parcel.stamp.take().map(|stamp| stamp.ticket) });
            }
            SendError::TicketSpent | SendError::Hold => return Err(Undelivered::Hold),
            SendError::ChatGone(why) => return Err(Undelivered::Chat(why)),
            _ if parcel.replace.is_some() => parcel.replace = None,
            _ => {
                parcel.pass(part);
                return Err(Undelivered::Part(error.to_string()));
            }
        }
        Ok(())
    }

    async fn retry(&self, parcel: &mut Parcel, why: String) -> Result<(), Undelivered> {
        parcel.repairs.failures += 1;
        if parcel.repairs.failures == PATIENCE {
            self.health.note_blocked(Trouble::Unreachable(why));
        }
        self.back_off(parcel).await
    }

    /// A quota can stop unstamped messages for a day, while a reply would go at once.
    async fn back_off(&self, parcel: &mut Parcel) -> Result<(), Undelivered> {
        parcel.repairs.backoff.wait().await;
        let could_use_stamp = parcel.stamp.is_none() && self.abilities(&parcel.chat).window.is_some();
        if could_use_stamp { Err(Undelivered::Stamp { spent: None }) } else { Ok(()) }
    }

    /// Tries once to show progress, and only if no answer would wait for it. `None` means that there was no room.
    pub async fn show(
        &self,
        chat: &Chat,
        op: Op<'_>,
        stamp: Option<&Stamp>,
    ) -> Option<Result<Option<MessageId>, SendError>> {
        let has_room = match op {
            Op::Draft { .. } | Op::Typing => self.pacer.hint(chat),
            Op::Post { .. } | Op::Edit { .. } | Op::Finish { .. } | Op::Media(_) => self.pacer.progress(chat),
        };
        if !has_room {
            return None;
        }
        let result = self.channel.send(chat, op, stamp).await;
        if let Err(SendError::Wait(wait)) = result {
            self.pacer.pause(chat, wait);
        }
        Some(result)
    }

    /// Waits for the parts in flight, and lets no more leave.
    pub async fn close(&self) {
        if self.closed.get().is_none() {
            std::mem::forget(self.in_flight.write().await);
            let _ = self.closed.set(());
        }
    }
}
