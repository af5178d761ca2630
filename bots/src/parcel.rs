//! One message on its way, and what the attempts to send it have taught.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::markdown::{Limits, LinkKind, Rich};
use crate::net::Backoff;
use crate::{Chat, Keyboard, Media, MessageId, Stamp};

const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30);
/// A platform that calls a message of this length too long is not refusing it for its length.
const SHORTEST_LIMIT: usize = 64;

/// It leaves in as many parts as the channel needs.
pub struct Parcel {
    /// Follows the group if that moves.
    pub chat: Chat,
    /// Goes ahead of the text.
    pub media: Option<Media>,
    pub text: Rich,
    /// Bytes of `text` that have been dealt with.
    pub sent: usize,
    /// They go on the last part.
    pub buttons: Keyboard,
    pub reply_to: Option<MessageId>,
    /// A message that the first part overwrites.
    pub replace: Option<MessageId>,
    /// A draft that the first part ends.
    pub draft: Option<u64>,
    /// For the next part.
    pub stamp: Option<Stamp>,
    /// An earlier attempt may have got through with this stamp.
    pub is_stamp_in_doubt: bool,
    /// The next part may have arrived already.
    pub may_repeat: bool,
    /// It is not given up for failures that the platform does not explain.
    pub insists: bool,
    pub shape: Shape,
    pub(crate) repairs: Repairs,
}

/// What decides where the next part ends. A part that is sent again after a crash must end in the same place.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Shape {
    shortenings: u32,
    removed_links: Option<LinkKind>,
}

/// Plain text, in the reader's language, for what the courier has to say about a part.
#[derive(Clone, Copy, Debug)]
pub enum Notice {
    MayRepeat,
    MoreFollows,
    LinksRemoved,
    /// Stands where the link with this number stood.
    Link(usize),
}

pub type Wording<'a> = &'a (dyn Fn(Notice) -> String + Sync);

pub(crate) struct Repairs {
    pub backoff: Backoff,
    pub plain: bool,
    pub failures: u32,
}

impl Default for Repairs {
    fn default() -> Self {
        Self { backoff: Backoff::up_to(LONGEST_RETRY_WAIT), plain: false, failures: 0 }
    }
}

pub(crate) struct Part {
    pub text: Rich,
    /// Where the next part starts.
    pub end: usize,
    pub removed_links: Vec<String>,
}

impl Parcel {
    pub fn new(chat: Chat, text: Rich) -> Self {
        Self {
            chat,
            media: None,
            text,
            sent: 0,
            buttons: Keyboard::new(),
            reply_to: None,
            replace: None,
            draft: None,
            stamp: None,
            is_stamp_in_doubt: false,
            may_repeat: false,
            insists: false,
            shape: Shape::default(),
            repairs: Repairs::default(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.media.is_none() && self.sent >= self.text.text.len()
    }

    pub fn abandon(&mut self) {
        (self.media, self.sent) = (None, self.text.text.len());
    }

    pub(crate) fn next_part(&self, limits: Limits, wording: Wording<'_>) -> Part {
        let (plain, removed_links, limits) = (self.repairs.plain, self.shape.removed_links, self.shape.limits(limits));
        let notice = |notice, is_due: bool| if is_due { wording(notice) } else { String::new() };
        let lead = notice(Notice::MayRepeat, self.may_repeat);
        let unlinked = notice(Notice::LinksRemoved, removed_links.is_some());
        let more = notice(Notice::MoreFollows, self.stamp.as_ref().is_some_and(|stamp| stamp.is_last));
        let length = limits.length.saturating_sub(lead.len() + unlinked.len() + more.len()).max(SHORTEST_LIMIT / 2);
        let (part, end) = self.text.part(self.sent, Limits { length, ..limits });
        let (part, removed_links) = match removed_links {
            Some(kind) => part.without_links(kind, |number| wording(Notice::Link(number))),
            None => (part, Vec::new()),
        };
        let mut text = Rich::plain(if lead.is_empty() { lead } else { lead + "\n" });
        text.append(if plain { Rich::plain(part.spelled_out()) } else { part });
        for notice in [Some(unlinked), (end < self.text.text.len()).then_some(more)].into_iter().flatten() {
            if !notice.is_empty() {
                text.push(&format!("\n\n{notice}"));
            }
        }
        Part { text, end, removed_links }
    }

    /// Moves on from a part that was taken or finally refused.
    pub(crate) fn pass(&mut self, part: &Part) {
        if self.media.take().is_none() {
            (self.sent, self.replace, self.draft) = (part.end, None, None);
        }
        (self.stamp, self.is_stamp_in_doubt, self.may_repeat) = (None, false, false);
        (self.repairs, self.shape.removed_links) = (Repairs::default(), None);
    }
}

impl Shape {
    fn limits(self, usual: Limits) -> Limits {
        (0..self.shortenings).fold(usual, |limits, _| limits.less_a_quarter())
    }

    /// Says whether parts could still get shorter.
    pub(crate) fn shorten(&mut self, usual: Limits) -> bool {
        let has_room = self.limits(usual).length > SHORTEST_LIMIT;
        self.shortenings += u32::from(has_room);
        has_room
    }

    /// Says whether there were more to remove. Bare names go last, since `main.rs` looks like one.
    pub(crate) fn remove_more_links(&mut self) -> bool {
        let next = if self.removed_links.is_none() { LinkKind::Whole } else { LinkKind::Bare };
        self.removed_links.replace(next) != Some(next)
    }
}
