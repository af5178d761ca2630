//! How a bot is doing, so that one which is connected but deaf can be told from one that is well.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::SendError;

/// What keeps a bot from working. The gateway words it, in the reader's language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    Unreachable(String),
    /// The connection is open, and nothing comes through it.
    Stalled,
    Credentials,
    /// Another program takes the bot's updates.
    Rival,
    HasWebhook,
    /// The platform does not allow calls from this machine's address.
    Address,
    /// The bot lacks a right that it needs.
    Rights(String),
    Delisted,
    Banned,
    /// The platform says that we broke its protocol.
    Protocol(String),
    AwaitingBridge,
    /// The bridge is there, and its account is signed out.
    SignedOut,
    /// The platform calls us, and the gateway's port could not be opened.
    NoListener(String),
}

impl Trouble {
    /// Whether it may well pass with nobody doing anything.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Stalled | Self::AwaitingBridge)
    }
}

impl From<SendError> for Trouble {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Blocked(trouble) => trouble,
            other => Self::Unreachable(other.to_string()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    pub link: Link,
    /// What stops sends, which can fail while updates still arrive.
    pub blocked: Option<Trouble>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Connecting,
    Up,
    Retrying(Trouble),
    Stopped(Trouble),
}

impl Condition {
    pub fn trouble(&self) -> Option<&Trouble> {
        match &self.link {
            Link::Retrying(trouble) | Link::Stopped(trouble) => Some(trouble),
            Link::Connecting | Link::Up => self.blocked.as_ref(),
        }
    }
}

#[derive(Default)]
pub struct Health {
    condition: watch::Sender<Condition>,
    has_been_up: AtomicBool,
    last_received: Mutex<Option<Instant>>,
    last_sent: Mutex<Option<Instant>>,
}

impl Health {
    pub fn condition(&self) -> watch::Receiver<Condition> {
        self.condition.subscribe()
    }

    pub fn since_received(&self) -> Option<Duration> {
        self.last_received.lock().map(|at| at.elapsed())
    }

    pub fn since_sent(&self) -> Option<Duration> {
        self.last_sent.lock().map(|at| at.elapsed())
    }

    pub fn has_been_up(&self) -> bool {
        self.has_been_up.load(Ordering::Relaxed)
    }

    pub fn set_link(&self, link: Link) {
        self.has_been_up.fetch_or(link == Link::Up, Ordering::Relaxed);
        self.condition.send_if_modified(|condition| std::mem::replace(&mut condition.link, link.clone()) != link);
    }

    pub fn note_received(&self) {
        *self.last_received.lock() = Some(Instant::now());
    }

    pub(crate) fn note_sent(&self) {
        *self.last_sent.lock() = Some(Instant::now());
        self.condition.send_if_modified(|condition| condition.blocked.take().is_some());
    }

    pub(crate) fn note_blocked(&self, trouble: Trouble) {
        self.condition.send_if_modified(|condition| condition.blocked.replace(trouble.clone()) != Some(trouble));
    }
}
