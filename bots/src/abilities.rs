//! What a channel can do in one chat. Shared code asks this, never which channel it is on.

use std::time::Duration;

use crate::markdown::Limits;

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub limits: Limits,
    /// How many one message can carry.
    pub buttons: usize,
    pub edits: bool,
    /// Whether it can be sent files.
    pub files: bool,
    /// Whether a button can open a web app, which is told who has opened it.
    pub apps: bool,
    pub drafts: Drafts,
    /// The shortest time between two updates of a run's progress.
    pub progress_every: Duration,
    pub window: Option<ReplyWindow>,
}

impl Abilities {
    /// New messages of plain text, and nothing else. Each update of progress is then a message that people are
    /// notified of, so they are rare.
    pub const fn basic(limits: Limits) -> Self {
        let progress_every = Duration::from_secs(45);
        Self {
            limits,
            buttons: 0,
            edits: false,
            files: false,
            apps: false,
            drafts: Drafts::None,
            progress_every,
            window: None,
        }
    }
}

/// How a chat shows text that is still being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drafts {
    None,
    /// Each draft takes the place of the last, and the post takes theirs.
    Replace,
    /// What has been shown can only be added to.
    Append,
}

/// Where the bot may only reply, and only for a while. Each update brings a ticket that is good for this much.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReplyWindow {
    pub lasts: Duration,
    pub replies: u32,
    /// A stamp that is used twice is refused, so trying again cannot double a message.
    pub refuses_repeats: bool,
    /// The platform's name for the setting that lets the bot write outside the window.
    pub switch: Option<&'static str>,
}
