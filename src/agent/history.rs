//! What has been said in a conversation, session by session, and how much of it a model is shown.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::models::Message;
use crate::models::routing::Verdict;
use crate::store::{self, Log, OwnerId, Queue, Reader, Records, Tx};
use crate::text::shorten;

/// Compaction keeps a window to half of this. If that keeps failing, the older half is left out with no summary.
const LARGEST_WINDOW_BYTES: usize = 128 << 10;
const PAGE: usize = 256;
const ABRIDGED_CHARACTERS: usize = 200;

/// By session: the conversation, `#`, and the session's number.
const EXCHANGES: Log<Exchange> = Log::new("history");
const MARKS: Records<Marks> = Records::new("history marks");
/// By conversation.
const CURRENT: Records<u64> = Records::new("current sessions");
const PINS: Records<String> = Records::new("pinned models");
/// By the run that answered.
const ASIDES: Queue<Aside> = Queue::new("history asides");

/// What the canvas shows of an exchange, and no model is told.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Aside {
    /// How many of the message's first bytes its sender typed. The rest tells of their files.
    pub typed: usize,
    pub attached: Vec<String>,
    /// Markdown: why there is no answer, or what it lacks.
    pub note: Option<String>,
}

impl Aside {
    pub fn of(reader: &impl Reader, owner: OwnerId, run: u64) -> store::Result<Option<Self>> {
        ASIDES.get(reader, owner, run)
    }

    pub fn save(&self, tx: &mut Tx, owner: OwnerId, run: u64) -> store::Result<()> {
        ASIDES.put(tx, owner, run, self)
    }
}

/// A message, and all that answered it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    /// The run that answered.
    pub run: u64,
    pub actor: OwnerId,
    pub at: Timestamp,
    pub messages: Vec<Message>,
    /// Kept so that it can be retried, and shown to no model.
    pub is_hidden: bool,
    /// Why a turn went where it did.
    pub verdict: Option<Verdict>,
}

impl Exchange {
    /// The label of the model that answered.
    pub fn model(&self) -> Option<&str> {
        let Message::Assistant(reply) = self.messages.last()? else { return None };
        Some(reply.model.as_str()).filter(|model| !model.is_empty())
    }

    /// About what it adds to a request. The flat part keeps a window short when its exchanges are tiny or hidden.
    pub fn bytes(&self) -> usize {
        128 + if self.is_hidden { 0 } else { self.messages.iter().map(Message::bytes).sum() }
    }

    pub fn is_answered(&self) -> bool {
        !self.is_hidden && matches!(self.messages.last(), Some(Message::Assistant(_)))
    }

    /// Keeps only the start of what each tool gave. Says whether that changed anything.
    pub fn abridge(&mut self) -> bool {
        let mut is_changed = false;
        for message in &mut self.messages {
            if let Message::ToolResult { text, .. } = message
                && text.chars().nth(ABRIDGED_CHARACTERS + 1).is_some()
            {
                (*text, is_changed) = (shorten(text, ABRIDGED_CHARACTERS), true);
            }
        }
        is_changed
    }

    /// What was said, without what tools gave.
    pub fn words(&self) -> String {
        let said = self.messages.iter().filter(|message| !matches!(message, Message::ToolResult { .. }));
        said.map(Message::text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Marks {
    /// The position of the first exchange that is shown.
    window: u64,
    /// Stands for those before it.
    summary: Option<String>,
}

/// What a model is shown of a session.
#[derive(Clone, Default)]
pub struct Window {
    pub summary: Option<String>,
    /// With their positions, hidden ones too.
    pub exchanges: Vec<(u64, Exchange)>,
}

impl Window {
    pub fn bytes(&self) -> usize {
        self.exchanges.iter().map(|(_, exchange)| exchange.bytes()).sum()
    }

    /// The position from which the latest exchanges come to at most `bytes`.
    pub fn start_of_last(&self, bytes: usize) -> Option<u64> {
        let mut sum = 0;
        let too_old = self.exchanges.iter().rfind(|(_, exchange)| {
            sum += exchange.bytes();
            sum > bytes
        });
        too_old.map(|(position, _)| position + 1)
    }

    /// A summary, with each open task before `cut` that it has not copied word for word.
    pub fn with_open_tasks(&self, summary: &str, cut: u64) -> String {
        let earlier = self.exchanges.iter().filter(|(position, exchange)| *position < cut && !exchange.is_hidden);
        let texts: Vec<String> =
            self.summary.iter().cloned().chain(earlier.map(|(_, exchange)| exchange.words())).collect();
        let mut open: Vec<&str> = Vec::new();
        for line in texts.iter().flat_map(|text| text.lines()) {
            if let Some((mark, task)) =
                line.trim_start().strip_prefix(['-', '*']).and_then(|rest| rest.trim_start().split_at_checked(3))
                && matches!(mark, "[ ]" | "[x]" | "[X]")
            {
                open.retain(|known| *known != task.trim());
                open.extend((mark == "[ ]").then(|| task.trim()));
            }
        }
        let missing = open.into_iter().map(|task| format!("- [ ] {task}")).filter(|line| !summary.contains(line));
        [summary.trim().to_owned()].into_iter().chain(missing).collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}

pub struct Session {
    pub number: u64,
    pub opening: String,
    pub last_at: Timestamp,
    pub is_current: bool,
}

#[derive(Clone)]
pub struct History {
    pub owner: OwnerId,
    pub conversation: String,
}

impl History {
    /// The name of the current session.
    pub fn session(&self, reader: &impl Reader) -> store::Result<String> {
        Ok(format!(
            "{}#{}",
            self.conversation,
            CURRENT.get(reader, self.owner, &self.conversation)?.unwrap_or_default()
        ))
    }

    pub fn window(&self, reader: &impl Reader) -> store::Result<Window> {
        let session = self.session(reader)?;
        let Marks { window, summary } = MARKS.get(reader, self.owner, &session)?.unwrap_or_default();
        Ok(Window { summary, exchanges: EXCHANGES.since(reader, self.owner, &session, window)? })
    }

    pub fn count_messages(&self, reader: &impl Reader) -> store::Result<usize> {
        let exchanges = EXCHANGES.since(reader, self.owner, &self.session(reader)?, 0)?;
        Ok(exchanges.iter().map(|(_, exchange)| exchange.messages.len()).sum())
    }

    /// The session's latest exchange, with its position.
    pub fn latest(&self, reader: &impl Reader) -> store::Result<Option<(u64, Exchange)>> {
        EXCHANGES.newest(reader, self.owner, &self.session(reader)?)
    }

    /// The last `most` before a position, oldest first.
    pub fn before(&self, reader: &impl Reader, position: u64, most: usize) -> store::Result<Vec<(u64, Exchange)>> {
        EXCHANGES.up_to(reader, self.owner, &self.session(reader)?, position.saturating_sub(1), most)
    }

    /// Erases the current session.
    pub fn clear(&self, tx: &mut Tx) -> store::Result<()> {
        let session = self.session(tx)?;
        MARKS.remove(tx, self.owner, &session)?;
        let exchanges = EXCHANGES.since(tx, self.owner, &session, 0)?;
        exchanges.into_iter().try_for_each(|(position, _)| erase(tx, self.owner, &session, position))
    }

    /// The exchange that a run answered, while it is in the window.
    pub fn of_run(&self, reader: &impl Reader, run: u64) -> store::Result<Option<(u64, Exchange)>> {
        Ok(self.window(reader)?.exchanges.into_iter().rfind(|(_, exchange)| exchange.run == run))
    }

    pub fn append(&self, tx: &mut Tx, exchange: &Exchange) -> store::Result<()> {
        let window = self.window(tx)?;
        if let Some(cut) =
            window.start_of_last(LARGEST_WINDOW_BYTES / 4).filter(|_| window.bytes() > LARGEST_WINDOW_BYTES)
        {
            let summary = window.with_open_tasks(window.summary.as_deref().unwrap_or_default(), cut);
            self.compact(tx, cut, Some(summary).filter(|summary| !summary.is_empty()))?;
        }
        EXCHANGES.append(tx, self.owner, &self.session(tx)?, exchange).map(drop)
    }

    /// What lies before `window` stays stored and searchable, and `summary` is shown in its place.
    pub fn compact(&self, tx: &mut Tx, window: u64, summary: Option<String>) -> store::Result<()> {
        MARKS.put(tx, self.owner, &self.session(tx)?, &Marks { window, summary })
    }

    pub fn remove(&self, tx: &mut Tx, position: u64) -> store::Result<()> {
        EXCHANGES.remove(tx, self.owner, &self.session(tx)?, position..=position)
    }

    /// The name of the model that the conversation is pinned to.
    pub fn pin(&self, reader: &impl Reader) -> store::Result<Option<String>> {
        PINS.get(reader, self.owner, &self.conversation)
    }

    pub fn set_pin(&self, tx: &mut Tx, model: Option<&String>) -> store::Result<()> {
        match model {
            Some(model) => PINS.put(tx, self.owner, &self.conversation, model),
            None => PINS.remove(tx, self.owner, &self.conversation),
        }
    }

    pub fn start_session(&self, tx: &mut Tx) -> store::Result<()> {
        let number = tx.next_id();
        self.switch_to(tx, number)
    }

    pub fn switch_to(&self, tx: &mut Tx, number: u64) -> store::Result<()> {
        CURRENT.put(tx, self.owner, &self.conversation, &number)
    }

    /// Those in which anything was said, latest first.
    pub fn sessions(&self, reader: &impl Reader) -> store::Result<Vec<Session>> {
        let (prefix, current, mut sessions) = (format!("{}#", self.conversation), self.session(reader)?, Vec::new());
        for name in EXCHANGES.names(reader, self.owner, &prefix)? {
            let first = EXCHANGES.page(reader, self.owner, &name, 0, 1)?.pop();
            if let (Ok(number), Some((_, first)), Some((_, last))) =
                (name[prefix.len()..].parse(), first, EXCHANGES.newest(reader, self.owner, &name)?)
            {
                let opening = first.messages.first().map(|message| message.text().to_owned()).unwrap_or_default();
                sessions.push(Session { number, opening, last_at: last.at, is_current: name == current });
            }
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.last_at));
        Ok(sessions)
    }
}

/// Those in which anything was said.
pub fn conversations(reader: &impl Reader, owner: OwnerId) -> store::Result<BTreeSet<String>> {
    let sessions = EXCHANGES.names(reader, owner, "")?;
    Ok(sessions
        .iter()
        .filter_map(|session| session.rsplit_once('#'))
        .map(|(conversation, _)| conversation.to_owned())
        .collect())
}

/// The names of all of an owner's sessions.
pub fn all_sessions(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<String>> {
    EXCHANGES.names(reader, owner, "")
}

/// Shows `visit` each of an owner's exchanges from the position `first` on, with its session and position.
pub fn walk(
    reader: &impl Reader,
    owner: OwnerId,
    first: u64,
    mut visit: impl FnMut(&str, u64, Exchange),
) -> store::Result<()> {
    for session in all_sessions(reader, owner)? {
        let mut next = Some(first);
        while let Some(first) = next {
            let page = EXCHANGES.page(reader, owner, &session, first, PAGE)?;
            next = page.get(PAGE - 1).map(|(last, _)| last + 1);
            page.into_iter().for_each(|(position, exchange)| visit(&session, position, exchange));
        }
    }
    Ok(())
}

pub fn exchange_at(
    reader: &impl Reader,
    owner: OwnerId,
    session: &str,
    position: u64,
) -> store::Result<Option<Exchange>> {
    Ok(EXCHANGES
        .page(reader, owner, session, position, 1)?
        .pop()
        .filter(|(found, _)| *found == position)
        .map(|(_, exchange)| exchange))
}

/// A summary may tell of it in other words, so only that summary's open tasks stay.
pub fn erase(tx: &mut Tx, owner: OwnerId, session: &str, position: u64) -> store::Result<()> {
    erase_keeping(tx, owner, session, position, |line| line.trim_start().starts_with("- [ ]"))
}

/// With all of any summary that stands for it.
pub fn erase_wholly(tx: &mut Tx, owner: OwnerId, session: &str, position: u64) -> store::Result<()> {
    erase_keeping(tx, owner, session, position, |_| false)
}

fn erase_keeping(
    tx: &mut Tx,
    owner: OwnerId,
    session: &str,
    position: u64,
    keeps: fn(&str) -> bool,
) -> store::Result<()> {
    if MARKS.get(tx, owner, session)?.is_some_and(|marks| position < marks.window) {
        keep_in_summary(tx, owner, session, keeps)?;
    }
    discard(tx, owner, session, position)
}

/// Any summary stays as it is.
pub fn discard(tx: &mut Tx, owner: OwnerId, session: &str, position: u64) -> store::Result<()> {
    EXCHANGES.get(tx, owner, session, position)?.map_or(Ok(()), |exchange| ASIDES.remove(tx, owner, exchange.run))?;
    EXCHANGES.remove(tx, owner, session, position..=position)
}

pub fn abridge(tx: &mut Tx, owner: OwnerId, session: &str, position: u64) -> store::Result<()> {
    let Some(mut exchange) = EXCHANGES.get(tx, owner, session, position)? else { return Ok(()) };
    exchange.abridge();
    EXCHANGES.put(tx, owner, session, position, &exchange)
}

pub fn summaries(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<String>> {
    Ok(MARKS.values(reader, owner)?.into_iter().filter_map(|marks| marks.summary).collect())
}

pub fn keep_in_summary(tx: &mut Tx, owner: OwnerId, session: &str, keeps: impl Fn(&str) -> bool) -> store::Result<()> {
    let Some(Marks { window, summary: Some(summary) }) = MARKS.get(tx, owner, session)? else { return Ok(()) };
    let kept = summary.lines().filter(|line| keeps(line)).collect::<Vec<_>>().join("\n");
    MARKS.put(tx, owner, session, &Marks { window, summary: Some(kept).filter(|kept| !kept.is_empty()) })
}
