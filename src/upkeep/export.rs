//! All that is kept about one person or group, as an archive that is fit to give them.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;

use super::archive::{self, Archive, NoRoom, Written};
use crate::agent::history;
use crate::disk::Scratch;
use crate::oasis::library;
use crate::people::{self, Party, credentials, sign_ins};
use crate::services::Services;
use crate::store::{OwnerId, Snapshot};
use crate::text::Language;
use crate::worlds::requests::removal;
use crate::worlds::world;

const MANIFEST: &str = "caravan-export.json";
/// Few files shrink to less than a tenth.
const BEST_PACKING: u64 = 10;

/// Any other table holds a secret, such as a key or a password's hash, or only serves work that is under way.
pub(super) const TABLES: &[&str] = &[
    "agent files",
    "agents",
    "current sessions",
    "experts",
    "history",
    "history asides",
    "history marks",
    "inboxes",
    "jobs",
    "parties",
    "pinned models",
    "plans",
    "rules",
    "run events",
    "snapshot contents",
    "spend",
    "task results",
    "tasks",
    "team cost reports",
    "team costs",
    "team history",
    "teams",
    "topics",
    "world accounts",
    "world memberships",
];

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    position: u64,
    value: &'a RawValue,
}

#[derive(Serialize)]
struct Access {
    keys: Vec<credentials::Key>,
    sign_ins: Vec<sign_ins::SignIn>,
}

pub async fn make(services: &Arc<Services>, party: Party, path: PathBuf) -> Result<Written> {
    make_within(services, party, path, u64::MAX).await
}

async fn make_within(services: &Arc<Services>, party: Party, path: PathBuf, room: u64) -> Result<Written> {
    let shared = Arc::clone(services);
    let write = move |reader: &Snapshot| {
        archive::write(&path, MANIFEST, |archive| {
            archive.room = room;
            add_conversations(archive, reader, &party)?;
            add_tables(archive, reader, &party)?;
            add_workflows(archive, reader, &party)?;
            let mut keys = credentials::keys(reader)?;
            keys.retain(|key| party.has_id(key.owner));
            archive.json("access.json", &Access { keys, sign_ins: sign_ins::list(reader, party.id)? })?;
            archive.json("worlds.json", &world::owned_by(reader, &party)?)?;
            archive.json("world-requests.json", &removal::views(reader, &shared, party.id)?)?;
            let workspace = shared.memory.workspaces.find(&party);
            workspace.map_or(Ok(()), |workspace| archive.path("workspace", workspace.path(), &[]))
        })
    };
    services.store.survey(write).await
}

/// `None` if it comes to more than `largest` bytes.
pub async fn in_memory(services: &Arc<Services>, owner: OwnerId, largest: usize) -> Result<Option<Vec<u8>>> {
    let party = services.store.read(|reader| people::known(reader, owner)).await?;
    // There, what a crash leaves is removed with the other strays.
    let scratch = Scratch::new(services.home.folder("outgoing").join(format!("export-{:x}", fastrand::u64(..))))?;
    let path = scratch.path().join("export.zip");
    // Backups and erasures would wait for work whose result is of no use.
    match make_within(services, party, path.clone(), BEST_PACKING * largest as u64).await {
        Ok(written) if written.bytes <= largest as u64 => Ok(Some(tokio::fs::read(path).await?)),
        Err(error) if !error.is::<NoRoom>() => Err(error),
        _ => Ok(None),
    }
}

/// To be read by a person: their own conversations, and what they have asked in groups.
fn add_conversations(archive: &mut Archive, reader: &Snapshot, party: &Party) -> Result<()> {
    let (mut text, mut written) = (BufWriter::new(archive.entry("conversations.md")?), Ok(()));
    for owner in people::everyone(reader)?.into_iter().filter(|owner| owner.id == party.id || owner.is_group()) {
        let mut heading = String::new();
        history::walk(reader, owner.id, 0, |session, _, exchange| {
            if written.is_ok() && (owner.id == party.id || party.has_id(exchange.actor)) {
                let is_new = std::mem::replace(&mut heading, session.to_owned()) != session;
                let title = if is_new { format!("# {} · {session}\n\n", owner.name) } else { String::new() };
                written = write!(text, "{title}## {}\n\n{}\n\n", exchange.at.strftime("%F %T UTC"), exchange.words());
            }
        })?;
    }
    Ok(written.and_then(|()| text.flush())?)
}

fn add_tables(archive: &mut Archive, reader: &Snapshot, party: &Party) -> Result<()> {
    for table in TABLES {
        let mut lines = BufWriter::new(archive.entry(&format!("records/{}.jsonl", table.replace(' ', "-")))?);
        reader.each_row(table, party.id, |name, position, json| -> Result<()> {
            serde_json::to_writer(&mut lines, &Row { name, position, value: serde_json::from_slice(json)? })?;
            Ok(writeln!(lines)?)
        })?;
        lines.flush()?;
    }
    Ok(())
}

fn add_workflows(archive: &mut Archive, reader: &Snapshot, party: &Party) -> Result<()> {
    let language = party.language.unwrap_or_else(Language::of_system);
    for saved in library::list(reader, party.id)? {
        let name = format!("workflows/{}.yaml", saved.name);
        match library::masked(reader, party.id, language, &saved) {
            Ok(text) => archive.entry(&name)?.write_all(text.as_bytes())?,
            Err(denial) => archive.leave_out(&name, &denial.explain(language)),
        }
    }
    Ok(())
}
