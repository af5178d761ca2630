//! A reply while it arrives, in whichever dialect.

use super::complaint::{Circumstances, Complaint};
use crate::models::spend::Reading;
use crate::models::{Fault, FaultKind, Listener, Reply, Thought, ToolCall};

const LONGEST_ANSWER: usize = 512 << 10;
const MOST_CALLS: usize = 128;

/// How the vendor says that a reply ended.
pub enum Ending {
    Whole,
    CutOff,
    Failed(Fault),
}

impl Ending {
    pub fn failed(kind: FaultKind, reason: &str) -> Self {
        Self::Failed(Fault::new(kind, reason))
    }
}

pub struct Draft<'a> {
    pub reply: Reply,
    pub ending: Option<Ending>,
    pub reading: &'a mut Reading,
    /// The `index` under which each call was opened, in Chat Completions.
    pub indexes: Vec<Option<usize>>,
    /// Its chunks go to a client as they are, so their content is only counted.
    pub is_forwarded: bool,
    quota_is_rate: bool,
    /// Bytes of the visible text that the listener has.
    shown: usize,
    thinking: Thinking,
    listener: &'a dyn Listener,
}

impl<'a> Draft<'a> {
    pub fn new(model: &str, quota_is_rate: bool, listener: &'a dyn Listener, reading: &'a mut Reading) -> Self {
        Self {
            reply: Reply { model: model.to_owned(), ..Reply::default() },
            ending: None,
            reading,
            indexes: Vec::new(),
            is_forwarded: false,
            quota_is_rate,
            shown: 0,
            thinking: Thinking::Unknown,
            listener,
        }
    }

    pub fn is_full(&self) -> bool {
        !self.is_forwarded && self.reply.text.len() > LONGEST_ANSWER || self.reply.calls.len() > MOST_CALLS
    }

    /// The fault behind an error inside a response that began well.
    pub fn fault(&self, complaint: Complaint) -> Fault {
        complaint.fault(Circumstances { quota_is_rate: self.quota_is_rate, ..Circumstances::default() })
    }

    /// For output that is paid for and not kept.
    pub fn count(&mut self, piece: &str) {
        self.reading.bytes_written += piece.len();
    }

    pub fn write(&mut self, piece: &str) {
        self.count(piece);
        if self.is_forwarded {
            return;
        }
        self.reply.text.push_str(piece);
        let visible = self.thinking.visible(&self.reply.text, piece.len());
        if let Some(new) = visible.get(self.shown..).filter(|new| !new.is_empty()) {
            self.listener.hear(new);
            self.shown = visible.len();
        }
    }

    pub fn think(&mut self, piece: &str) {
        self.count(piece);
        match self.reply.thoughts.last_mut() {
            Some(Thought::Plain(text) | Thought::Signed { text, .. }) => text.push_str(piece),
            _ => self.reply.thoughts.push(Thought::Plain(piece.to_owned())),
        }
    }

    pub fn call(&mut self, call: ToolCall) {
        self.reading.bytes_written += call.name.len() + call.arguments.len();
        self.reply.calls.push(call);
    }

    /// `may_be_empty` is for a caller who set so low a limit that reasoning alone can use it up.
    pub fn finish(mut self, may_be_empty: bool) -> Result<Reply, Fault> {
        match self.is_full().then_some(Ending::CutOff).or(self.ending.take()) {
            None => return Err(Fault::new(FaultKind::Down, "the answer broke off")),
            // The client is told by the vendor's own finish reason.
            Some(Ending::Failed(fault)) if self.is_forwarded && fault.kind == FaultKind::Content => {}
            Some(Ending::Failed(fault)) => return Err(fault),
            Some(ending) => self.reply.is_cut_off = matches!(ending, Ending::CutOff),
        }
        let mut reply = self.reply;
        if self.thinking != Thinking::Unknown {
            reply.text = self.thinking.visible(&reply.text, 0).to_owned();
        }
        if reply.calls.is_empty() {
            reply.thoughts.clear();
            if reply.text.trim().is_empty() && !self.is_forwarded && !(may_be_empty && reply.is_cut_off) {
                let reason = if reply.is_cut_off { "its reasoning used up the length limit" } else { "no text" };
                return Err(Fault { may_retry: !reply.is_cut_off, ..Fault::new(FaultKind::Empty, reason) });
            }
        }
        let mut ids = std::collections::HashSet::new();
        for call in &mut reply.calls {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
            }
            if call.arguments.trim().is_empty() && !reply.is_cut_off {
                "{}".clone_into(&mut call.arguments);
            }
        }
        Ok(reply)
    }
}

/// Local models put their reasoning in a leading `<think>` block of the text.
#[derive(Clone, Copy, PartialEq)]
enum Thinking {
    Unknown,
    Inside,
    EndedAt(usize),
}

impl Thinking {
    const OPEN: &str = "<think>";
    const CLOSE: &str = "</think>";

    /// The part of `text` that is the answer, given that its last `added` bytes are new.
    fn visible<'t>(&mut self, text: &'t str, added: usize) -> &'t str {
        if *self == Self::Unknown {
            match text.trim_start() {
                start if start.starts_with(Self::OPEN) => *self = Self::Inside,
                start if Self::OPEN.starts_with(start) => {}
                _ => *self = Self::EndedAt(0),
            }
        }
        if *self == Self::Inside {
            let from = text.floor_char_boundary(text.len().saturating_sub(added + Self::CLOSE.len()));
            if let Some(at) = text[from..].find(Self::CLOSE) {
                *self = Self::EndedAt(from + at + Self::CLOSE.len());
            }
        }
        match *self {
            Self::EndedAt(0) => text,
            Self::EndedAt(end) => text[end..].trim_start(),
            Self::Unknown | Self::Inside => "",
        }
    }
}
