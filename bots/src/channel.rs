//! The contract between the gateway and a chat platform.

use std::time::Duration;

use async_trait::async_trait;
use axum::routing::MethodRouter;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::markdown::Rich;
use crate::{Abilities, Attachment, Button, Chat, Health, Media, MessageId, Pace, Trouble, Update};

#[async_trait]
pub trait Channel: Send + Sync {
    fn abilities(&self, chat: &Chat) -> Abilities;

    fn pace(&self) -> Pace;

    /// Hands updates to `inbox`, and tells the platform that they arrived only after that returns. Rides out
    /// passing faults; it ends when input does, or with a fault that needs the operator.
    async fn listen(&self, inbox: &dyn Inbox, menu: &[MenuItem]) -> Result<(), Trouble>;

    /// Makes one attempt. A new message yields its id.
    async fn send(&self, chat: &Chat, op: Op<'_>, stamp: Option<&Stamp>) -> Result<Option<MessageId>, SendError>;

    async fn download(&self, _attachment: &Attachment) -> Result<Vec<u8>, SendError> {
        Err(SendError::Unsupported)
    }

    /// For platforms whose updates do not say.
    async fn is_admin(&self, _chat: &Chat, _user: &str) -> Result<bool, SendError> {
        Ok(false)
    }

    /// Links that make their opener send `/start <code>`, if the platform has them.
    async fn invitation(&self, _code: &str) -> Result<Option<Invitation>, Trouble> {
        Ok(None)
    }

    /// What a proof that the platform gave to this bot's web app says, if it is genuine.
    fn launch(&self, _proof: &str) -> Option<Launch> {
        None
    }

    /// For a channel that hears nothing unless it is called: what to serve at this bot's address.
    fn endpoint(&self) -> Option<MethodRouter> {
        None
    }

    /// What to serve there to the whole internet. It checks by itself that each call is the platform's.
    fn webhook(&self) -> Option<MethodRouter> {
        None
    }

    /// Says where the platform can reach the webhook now, if anywhere.
    fn reach_at(&self, _address: Option<Url>) {}
}

#[async_trait]
pub trait Inbox: Send + Sync {
    /// Returns once the updates are stored, and says whether they are. A `bookmark` is stored with them.
    async fn accept(&self, updates: Vec<Update>, bookmark: Option<String>) -> bool;

    /// The last one that was stored, by this process or an earlier one.
    async fn bookmark(&self) -> Option<String>;

    fn health(&self) -> &Health;
}

pub struct MenuItem {
    pub command: &'static str,
    pub description: String,
    /// A two-letter code, or `None` for the entry that every other language gets.
    pub language: Option<&'static str>,
}

pub struct Invitation {
    pub person: String,
    pub group: String,
}

/// Someone has opened the bot's web app inside the platform's own client.
#[derive(Debug, PartialEq, Eq)]
pub struct Launch {
    pub user: String,
    /// Seconds since the epoch.
    pub at: i64,
}

/// The right to make one reply, on a channel that has a [`ReplyWindow`](crate::ReplyWindow).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// From the update that is replied to.
    pub ticket: String,
    /// From 1, and different for each reply on the ticket.
    pub number: u32,
    /// The letter can get no other stamp after this one.
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Content<'a> {
    pub text: &'a Rich,
    pub buttons: &'a [Vec<Button>],
}

#[derive(Clone, Copy, Debug)]
pub enum Op<'a> {
    Post {
        content: Content<'a>,
        reply_to: Option<&'a str>,
    },
    Edit {
        message: &'a str,
        content: Content<'a>,
    },
    /// The whole text so far.
    Draft {
        id: u64,
        text: &'a Rich,
    },
    /// Ends a draft that can only be added to, and needs no stamp. It is unsupported where `content` must be posted.
    Finish {
        draft: u64,
        content: Content<'a>,
    },
    Media(&'a Media),
    Typing,
}

/// Why a send failed, named for what to do next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    #[error("{0}")]
    Retry(String),
    /// The request left, and no response came.
    #[error("{0}")]
    MayHaveArrived(String),
    /// The platform failed without saying why. It may have arrived, and it may be this message that makes it fail.
    #[error("{0}")]
    Unexplained(String),
    #[error("asked to wait {0:?}")]
    Wait(Duration),
    #[error("the formatting was refused")]
    SendPlain,
    #[error("the message is too long")]
    Split,
    #[error("the message can no longer be edited")]
    SendAnew,
    #[error("the group now has the id {0}")]
    Moved(String),
    #[error("this chat cannot do that")]
    Unsupported,
    #[error("{0}")]
    DropButtons(String),
    #[error("a link was refused")]
    DropLinks,
    #[error("the ticket allows no more replies")]
    TicketSpent,
    #[error("the stamp has been used")]
    StampUsed,
    /// The chat takes nothing but replies.
    #[error("messages that answer nothing are not allowed here")]
    Hold,
    /// This message will never be taken, though others may.
    #[error("{0}")]
    Refused(String),
    /// Nothing can be sent to this chat.
    #[error("{0}")]
    ChatGone(String),
    /// Nothing can be sent until the operator acts.
    #[error("{0:?}")]
    Blocked(Trouble),
}
