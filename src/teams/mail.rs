//! What a team's members say to each other: an inbox for each, and one history.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Team;
use super::roster::check_text;
use crate::denial::{Denial, Granted};
use crate::store::{self, Log, Reader, Tx};
use crate::text::{Language, say};

/// Stands for the person whose team it is.
pub const USER: &str = "user";
/// By team.
const HISTORY: Log<Message> = Log::new("team history");
/// By team, a slash, and the recipient in lower case.
const INBOXES: Log<Message> = Log::new("inboxes");
const MOST_UNREAD: usize = 1000;
const LONGEST_CONTENT: usize = 100_000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, ToSchema)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[schema(as = TeamMessageKind)]
pub enum Kind {
    #[default]
    Message,
    Broadcast,
    Idle,
    JoinRequest,
    JoinApproved,
    JoinRejected,
    PlanApprovalRequest,
    PlanApproved,
    PlanRejected,
    ShutdownRequest,
    ShutdownApproved,
    ShutdownRejected,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TeamMessage)]
pub struct Message {
    pub r#type: Kind,
    pub from: String,
    pub to: String,
    pub content: String,
    pub request_id: String,
    pub timestamp: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub key: Option<String>,
}

impl Message {
    pub fn new(kind: Kind, from: &str, to: &str, content: &str) -> Self {
        let (from, to, content) = (from.to_owned(), to.to_owned(), content.to_owned());
        Self {
            r#type: kind,
            from,
            to,
            content,
            request_id: format!("{:012x}", fastrand::u64(..1 << 48)),
            timestamp: Timestamp::now(),
            key: None,
        }
    }

    pub fn line(&self) -> String {
        format!("[{}] {} → {}: {}", self.timestamp.strftime("%F %T"), self.from, self.to, self.content)
    }
}

/// Whom requests go to: the team's leader, or with none the user.
pub fn leader(reader: &impl Reader, team: &Team) -> store::Result<String> {
    Ok(team.lineup(reader)?.into_iter().next().map_or_else(|| USER.to_owned(), |leader| leader.name))
}

fn inbox(team: &Team, name: &str) -> String {
    format!("{}/{}", team.key, name.to_lowercase())
}

/// For what reaches its recipient another way.
pub fn note(tx: &mut Tx, team: &Team, message: &Message) -> store::Result<()> {
    HISTORY.append(tx, team.owner, &team.rows(), message).map(drop)
}

pub(super) fn put(tx: &mut Tx, team: &Team, message: &Message) -> store::Result<()> {
    INBOXES.append(tx, team.owner, &inbox(team, &message.to), message).map(drop)
}

/// All of them or none.
pub fn send(tx: &mut Tx, team: &Team, language: Language, messages: &[Message]) -> Granted<()> {
    for message in messages {
        check_text("content", &message.content, 0..=LONGEST_CONTENT, language)?;
        if unread(tx, team, &message.to)? >= MOST_UNREAD {
            return Err(Denial::Busy(say!(language, "inbox-full", name = message.to, limit = MOST_UNREAD)));
        }
    }
    Ok(messages.iter().try_for_each(|message| note(tx, team, message).and_then(|()| put(tx, team, message)))?)
}

pub fn unread(reader: &impl Reader, team: &Team, name: &str) -> store::Result<usize> {
    let mut count = 0;
    INBOXES.scan(reader, team.owner, &inbox(team, name), |_| count += 1).map(|()| count)
}

pub fn peek(reader: &impl Reader, team: &Team, name: &str) -> store::Result<Vec<Message>> {
    Ok(INBOXES.since(reader, team.owner, &inbox(team, name), 0)?.into_iter().map(|(_, message)| message).collect())
}

/// Takes the oldest out of the inbox.
pub fn receive(tx: &mut Tx, team: &Team, name: &str, most: usize) -> store::Result<Vec<Message>> {
    let (positions, messages): (Vec<u64>, _) =
        INBOXES.page(tx, team.owner, &inbox(team, name), 0, most)?.into_iter().unzip();
    positions
        .last()
        .map_or(Ok(()), |last| INBOXES.remove(tx, team.owner, &inbox(team, name), 0..=*last))
        .map(|()| messages)
}

/// Oldest first.
pub fn latest(reader: &impl Reader, team: &Team, most: usize) -> store::Result<Vec<Message>> {
    Ok(HISTORY.last(reader, team.owner, &team.rows(), most)?.into_iter().map(|(_, message)| message).collect())
}

/// With their positions.
pub fn after(reader: &impl Reader, team: &Team, position: u64, most: usize) -> store::Result<Vec<(u64, Message)>> {
    HISTORY.page(reader, team.owner, &team.rows(), position.saturating_add(1), most)
}

/// A request of this kind, among the latest.
pub fn request(reader: &impl Reader, team: &Team, language: Language, kind: Kind, id: &str) -> Granted<Message> {
    let about = latest(reader, team, MOST_UNREAD)?.into_iter().rfind(|message| message.request_id == id.trim());
    about
        .filter(|latest| latest.r#type == kind)
        .ok_or_else(|| Denial::Missing(say!(language, "inbox-no-request", id = id)))
}

/// Removes up to `most` of the history from before a time, and returns how many. What is unread stays in its inbox.
pub fn expire(tx: &mut Tx, team: &Team, before: Timestamp, most: usize) -> store::Result<usize> {
    HISTORY.trim(tx, team.owner, &team.rows(), most, |message| message.timestamp < before)
}

pub(super) fn all_unread(reader: &impl Reader, team: &Team) -> store::Result<Vec<Message>> {
    let names = INBOXES.names(reader, team.owner, &inbox(team, ""))?;
    let inboxes =
        names.iter().map(|name| INBOXES.since(reader, team.owner, name, 0)).collect::<store::Result<Vec<_>>>()?;
    Ok(inboxes.into_iter().flatten().map(|(_, message)| message).collect())
}

pub(super) fn clear(tx: &mut Tx, team: &Team) -> store::Result<()> {
    INBOXES
        .names(tx, team.owner, &inbox(team, ""))?
        .iter()
        .try_for_each(|name| INBOXES.remove(tx, team.owner, name, 0..=u64::MAX))?;
    HISTORY.remove(tx, team.owner, &team.rows(), 0..=u64::MAX)
}
