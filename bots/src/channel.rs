//! The contract between the gateway and a chat platform.

use std::time::Duration;

use async_trait::async_trait;

use crate::markdown::{Limits, Rich};
use crate::{Button, Chat, MessageId, Pace, Update};

#[async_trait]
pub trait Channel: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// Hands updates to `inbox`, and tells the platform that they arrived only after that returns. Rides out
    /// passing faults; it ends when input does, or with a fault that needs the operator.
    async fn listen(&self, inbox: &dyn Inbox, menu: &[MenuItem]) -> Result<(), ChannelError>;

    /// Makes one attempt. A new message yields its id.
    async fn send(&self, chat: &Chat, op: Op<'_>) -> Result<Option<MessageId>, SendError>;

    async fn is_admin(&self, chat: &Chat, user: &str) -> Result<bool, SendError>;

    /// Links that make their opener send `/start <code>`, if the platform has them.
    async fn invitation(&self, code: &str) -> Result<Option<Invitation>, ChannelError>;
}

#[async_trait]
pub trait Inbox: Send + Sync {
    /// Returns once the updates are stored, and says whether they are.
    async fn accept(&self, updates: Vec<Update>) -> bool;
}

/// What a channel can do. Shared code asks this, never which channel it is on.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub limits: Limits,
    pub pace: Pace,
    pub buttons: bool,
    pub edits: bool,
    /// Whether one-to-one chats can show text that is still being written.
    pub drafts: bool,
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
    /// The whole text so far. It gives way to the next post.
    Draft {
        id: u64,
        text: &'a Rich,
    },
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
    /// This message will never be taken, though others may.
    #[error("{0}")]
    Refused(String),
    /// Nothing can be sent to this chat.
    #[error("{0}")]
    ChatGone(String),
    /// Nothing can be sent until the operator mends the credentials.
    #[error("the bot's credentials were refused")]
    Unauthorized,
}

#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    #[error("{0}")]
    Credentials(String),
    #[error("{0}")]
    Unreachable(String),
}
