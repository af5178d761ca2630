//! Gets messages through a channel: paces, splits, retries and repairs them, the same way for every platform.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{RwLock, RwLockReadGuard};

use crate::markdown::{Limits, Rich};
use crate::net::Backoff;
use crate::pace::Pacer;
use crate::{Abilities, Channel, Chat, Content, Keyboard, MessageId, Op, SendError};

const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30);
/// A platform that calls a message of this length too long is not refusing it for its length.
const SHORTEST_LIMIT: usize = 64;

/// One message on its way. It leaves in as many parts as the channel needs.
pub struct Parcel {
    /// Follows the group if that moves.
    pub chat: Chat,
    pub text: Rich,
    /// Bytes of `text` that have been dealt with.
    pub sent: usize,
    /// They go on the last part.
    pub buttons: Keyboard,
    pub reply_to: Option<MessageId>,
    /// A message that the first part overwrites.
    pub replace: Option<MessageId>,
    /// Leads a part that may have arrived already.
    pub repeat_notice: String,
}

impl Parcel {
    pub fn is_done(&self) -> bool {
        self.sent >= self.text.text.len()
    }
}

/// A part that the platform took. [`Courier::close`] waits while this lives, so hold it until that is recorded.
pub struct Handover<'a> {
    pub message: Option<MessageId>,
    /// Why the part went without its buttons.
    pub buttons_refused: Option<String>,
    _in_flight: RwLockReadGuard<'a, ()>,
}

#[derive(Debug)]
pub enum Undelivered {
    /// This part was refused for good, and the parcel has moved past it.
    Part(String),
    Chat(String),
    /// The bot's credentials were refused. The parcel can go once they are mended.
    Bot,
}

pub struct Courier {
    channel: Arc<dyn Channel>,
    abilities: Abilities,
    pacer: Pacer,
    in_flight: RwLock<()>,
}

impl Courier {
    pub fn new(channel: Arc<dyn Channel>) -> Self {
        let abilities = channel.abilities();
        Self { channel, abilities, pacer: Pacer::new(abilities.pace), in_flight: RwLock::default() }
    }

    pub fn channel(&self) -> &dyn Channel {
        &*self.channel
    }

    pub fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    /// Sends the parcel's next part, trying until it is taken or finally refused.
    pub async fn send_part(&self, parcel: &mut Parcel) -> Result<Handover<'_>, Undelivered> {
        let mut repairs = Repairs::new(self.abilities.limits);
        let mut backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
        loop {
            let (text, end) = repairs.next_part(parcel);
            let with_buttons = end >= parcel.text.text.len() && repairs.buttons_refused.is_none();
            let content = Content { text: &text, buttons: if with_buttons { &parcel.buttons } else { &[] } };
            let op = match &parcel.replace {
                Some(message) => Op::Edit { message, content },
                None => Op::Post { content, reply_to: parcel.reply_to.as_deref().filter(|_| parcel.sent == 0) },
            };
            self.pacer.answer(&parcel.chat).await;
            let in_flight = self.in_flight.read().await;
            let error = match self.channel.send(&parcel.chat, op).await {
                Ok(posted) => {
                    parcel.sent = end;
                    let message = parcel.replace.take().or(posted);
                    return Ok(Handover { message, buttons_refused: repairs.buttons_refused, _in_flight: in_flight });
                }
                Err(error) => error,
            };
            drop(in_flight);
            tracing::debug!(chat = parcel.chat.id, %error, "a send failed");
            match error {
                SendError::Retry(_) => backoff.wait().await,
                SendError::MayHaveArrived(_) => {
                    // An edit that is made twice shows once.
                    repairs.may_repeat |= parcel.replace.is_none();
                    backoff.wait().await;
                }
                SendError::Wait(wait) => self.pacer.pause(&parcel.chat, wait),
                SendError::Moved(id) if id != parcel.chat.id => {
                    (parcel.chat.id, parcel.replace, parcel.reply_to) = (id, None, None);
                }
                SendError::SendPlain if !repairs.plain => repairs.plain = true,
                SendError::Split if repairs.limits.length > SHORTEST_LIMIT => repairs.limits = repairs.limits.halved(),
                SendError::DropButtons(why) if with_buttons => repairs.buttons_refused = Some(why),
                SendError::ChatGone(why) => return Err(Undelivered::Chat(why)),
                SendError::Unauthorized => return Err(Undelivered::Bot),
                _ if parcel.replace.is_some() => parcel.replace = None,
                _ => {
                    parcel.sent = end;
                    return Err(Undelivered::Part(error.to_string()));
                }
            }
        }
    }

    /// Tries once to show progress, and only if no answer would wait for it. `None` means that there was no room.
    pub async fn show(&self, chat: &Chat, op: Op<'_>) -> Option<Result<Option<MessageId>, SendError>> {
        let has_room = match op {
            Op::Draft { .. } | Op::Typing => self.pacer.hint(chat),
            Op::Post { .. } | Op::Edit { .. } => self.pacer.progress(chat),
        };
        if !has_room {
            return None;
        }
        let result = self.channel.send(chat, op).await;
        if let Err(SendError::Wait(wait)) = result {
            self.pacer.pause(chat, wait);
        }
        Some(result)
    }

    /// Waits for the parts in flight, and lets no more leave.
    pub async fn close(&self) {
        std::mem::forget(self.in_flight.write().await);
    }
}

/// What earlier attempts at a part have taught.
struct Repairs {
    limits: Limits,
    plain: bool,
    may_repeat: bool,
    buttons_refused: Option<String>,
}

impl Repairs {
    fn new(limits: Limits) -> Self {
        Self { limits, plain: false, may_repeat: false, buttons_refused: None }
    }

    fn next_part(&self, parcel: &Parcel) -> (Rich, usize) {
        let mut text = Rich::default();
        if self.may_repeat {
            text.push(&parcel.repeat_notice);
            text.push("\n");
        }
        let length = self.limits.length.saturating_sub(text.text.len()).max(SHORTEST_LIMIT / 2);
        let (part, end) = parcel.text.part(parcel.sent, Limits { length, ..self.limits });
        text.append(if self.plain { Rich::plain(part.spelled_out()) } else { part });
        (text, end)
    }
}
