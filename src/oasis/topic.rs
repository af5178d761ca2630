//! A topic is a run of a plan as people name it: by eight hex digits, with how it stands and who hears of its end.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::callback::{self, Callback};
use super::experts::Expert;
use super::view::Standing;
use super::{Agenda, Workflow, panel};
use crate::denial::{Denial, Granted};
use crate::runs::{Journal, RunId};
use crate::services::Services;
use crate::store::{self, Directory, OwnerId, Queue, Reader, Tx};
use crate::text::{Language, say, shorten};

const TOPICS: Queue<Topic> = Queue::new("topics");
const AGENDAS: Queue<Arc<Agenda>> = Queue::new("agendas");
const IDS: Directory<(OwnerId, RunId)> = Directory::new("topic ids");

#[derive(Clone, Serialize, Deserialize)]
pub struct Topic {
    pub id: String,
    pub run: RunId,
    pub owner: OwnerId,
    /// What the owner was called when they started it.
    pub user: String,
    pub question: String,
    pub created_at: Timestamp,
    /// It has a card in the chat that it came from.
    pub is_shown: bool,
    pub callback: Option<Callback>,
    /// As of its latest end.
    pub standing: Option<Standing>,
}

pub fn unused_id(reader: &impl Reader) -> store::Result<String> {
    loop {
        let id = format!("{:08x}", fastrand::u32(..));
        if IDS.get(reader, &id)?.is_none() {
            return Ok(id);
        }
    }
}

pub fn add(tx: &mut Tx, topic: &Topic, agenda: &Arc<Agenda>) -> store::Result<()> {
    IDS.put(tx, &topic.id, &(topic.owner, topic.run))?;
    AGENDAS.put(tx, topic.owner, topic.run, agenda)?;
    TOPICS.put(tx, topic.owner, topic.run, topic)
}

pub fn of_run(reader: &impl Reader, owner: OwnerId, run: RunId) -> store::Result<Option<Topic>> {
    TOPICS.get(reader, owner, run)
}

pub fn find(reader: &impl Reader, owner: OwnerId, language: Language, id: &str) -> Granted<Topic> {
    let unknown = || Denial::Missing(say!(language, "topic-unknown", id = shorten(id, 40)));
    let (holder, run) = IDS.get(reader, &id.trim().to_lowercase())?.ok_or_else(unknown)?;
    if reader.heir(holder)? != reader.heir(owner)? {
        return Err(Denial::Forbidden(say!(language, "topic-not-yours")));
    }
    of_run(reader, owner, run)?.ok_or_else(unknown)
}

/// Newest first.
pub fn list(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Topic>> {
    Ok(TOPICS.values(reader, owner)?.into_iter().rev().collect())
}

/// With its log. The run must have ended.
pub fn erase(tx: &mut Tx, owner: OwnerId, run: RunId) -> store::Result<()> {
    of_run(tx, owner, run)?.map_or(Ok(()), |topic| IDS.remove(tx, &topic.id))?;
    TOPICS.remove(tx, owner, run)?;
    AGENDAS.remove(tx, owner, run)?;
    Journal::remove(tx, owner, run)
}

/// For an owner who is being erased.
pub fn forget_ids(tx: &mut Tx, owner: &crate::people::Party) -> store::Result<()> {
    IDS.retain(tx, |(holder, _)| !owner.has_id(*holder))
}

/// `result` is as a chat is shown it. With no `conclusion`, the run only waits.
pub(super) fn close(
    tx: &mut Tx,
    services: &Arc<Services>,
    owner: OwnerId,
    run: RunId,
    standing: Standing,
    conclusion: Option<&str>,
    result: &str,
) -> store::Result<()> {
    let Some(topic) = of_run(tx, owner, run)? else { return Ok(()) };
    let topic = Topic { standing: Some(standing), ..topic };
    TOPICS.put(tx, owner, run, &topic)?;
    conclusion.map_or(Ok(()), |conclusion| callback::make(tx, services, &topic, standing.status, conclusion, result))
}

pub fn workflow(reader: &impl Reader, services: &Arc<Services>, journal: &Journal) -> store::Result<Arc<Workflow>> {
    let agenda = match AGENDAS.get(reader, journal.owner, journal.id)? {
        Some(agenda) => agenda,
        None => Arc::new(bare_panel(reader, journal)?),
    };
    Ok(Workflow::new(services, journal.id, agenda))
}

/// A run that was stored with no agenda is a panel of its cast, whose last member writes the verdict.
fn bare_panel(reader: &impl Reader, journal: &Journal) -> store::Result<Agenda> {
    let brief = &journal.run().brief;
    let agents = brief.cast.split_last().map(|(_, experts)| experts).unwrap_or_default().iter().cloned();
    let experts = Vec::from_iter(agents.map(|agent| Expert {
        name: agent.name,
        tag: agent.id,
        persona: agent.persona,
        temperature: 1.0,
    }));
    let origin = crate::sessions::origin(reader, journal.owner, None)?;
    Ok(Agenda {
        max_rounds: panel::ROUNDS,
        stops_early: true,
        ..Agenda::new(panel::of(&Vec::from_iter(&experts)), origin, brief.goal.clone())
    })
}
