//! Erases one person or group: their work, their rows, their part in what is shared, their files, and their bytes.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::task::spawn_blocking;

use super::in_small_commits;
use crate::agent::history;
use crate::chat::{awaiting, context};
use crate::import::Ledger;
use crate::models::spend;
use crate::oasis::topic;
use crate::people::{self, Party, admins};
use crate::runs::{Event, Journal, Outcome, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Snapshot, Tx};
use crate::teams::roster;
use crate::text::tell;
use crate::worlds::erasure::Departure;
use crate::{approvals, cards, inbox, operator, outbox, pauses, schedule, triggers, worlds};

/// Each `Directory`, by what takes a party out of it. [`Tx::erase`] finds every other table by itself.
#[cfg(test)]
pub(super) const DIRECTORIES: [&[&str]; 5] = [
    // `people::forget`
    &["aliases", "api keys", "invitations", "operators", "sign-in codes", "sign-ins"],
    // `approvals::withdraw_all`
    &["approval questions"],
    // `topic::forget_ids`
    &["topic ids"],
    // `worlds::erasure::forget`
    &["world agents", "world ids", "world keys", "world requests", "worlds"],
    // Nothing: they hold no more of anyone than a hash, or an id that then leads nowhere.
    &[
        "bookmarks",
        "failover choice",
        "failover log",
        "operator identity",
        "provider keys",
        "routes",
        "seen updates",
        "standing approvals",
        "world awaited requests",
    ],
];

pub struct Erased {
    /// The names of their worlds that live on.
    pub handed_over: Vec<String>,
}

pub fn check(services: &Services, party: &Party) -> Result<()> {
    ensure!(!services.bots.is_operator(party), tell!("erase-operator", name = party.name));
    Ok(())
}

/// They stay known until the last commit, so what a crash cuts off can be asked for again.
pub async fn erase(services: &Arc<Services>, party: Party) -> Result<Erased> {
    check(services, &party)?;
    let (store, party) = (&services.store, Arc::new(party));
    services.engine.stop_involving(party.id).await;
    for group in store.read(people::everyone).await?.into_iter().filter(|it| it.is_group() && it.id != party.id) {
        leave_group(services, group, &party).await?;
    }
    let files = store.read(|reader| files_of(reader, services, &party)).await?;
    Ledger::forget(&services.home, &party)?;
    remove_all(files.clone()).await?;

    let (shared, gone, successor) = (Arc::clone(services), Arc::clone(&party), operator::identity(services).await?);
    let last_commit = move |tx: &mut Tx| {
        for job in schedule::list(tx, gone.id)? {
            schedule::remove(tx, &shared, gone.id, job.id)?;
        }
        let departure = worlds::erasure::forget(tx, &shared, &gone, successor)?;
        [approvals::withdraw_all, topic::forget_ids, people::forget].iter().try_for_each(|forget| forget(tx, &gone))?;
        tx.erase(gone.id).map(|()| departure)
    };
    let Departure { indexes, handed_over } = store.write(last_commit).await?;

    // A message that was waiting may have set something going meanwhile.
    services.engine.stop_involving(party.id).await;
    for world in indexes {
        worlds::search::remove_index(services, world).await?;
    }
    remove_all(files).await?;
    store.compact().await.with_context(|| tell!("erase-uncompacted", name = party.name))?;
    Ok(Erased { handed_over })
}

/// What they asked there goes, with its answers, runs and jobs. What they gave the group, such as a rule, stays.
async fn leave_group(services: &Arc<Services>, group: Party, party: &Arc<Party>) -> Result<()> {
    let (store, owner, member) = (&services.store, group.id, Arc::clone(party));
    let find = move |reader: &Snapshot| -> store::Result<_> {
        let (mut exchanges, mut runs) = (Vec::new(), Vec::new());
        history::walk(reader, owner, 0, |session, position, exchange| {
            exchanges.extend(member.has_id(exchange.actor).then(|| (session.to_owned(), position)));
        })?;
        for id in Journal::ids(reader, owner)? {
            let journal = Journal::load(reader, owner, id)?;
            runs.extend(journal.filter(|journal| member.has_id(journal.run().brief.actor)).map(|_| id));
        }
        Ok((exchanges, runs))
    };
    let (exchanges, runs) = store.survey(find).await?;
    if exchanges.is_empty() && runs.is_empty() && !party.groups.contains_key(&owner) {
        return Ok(());
    }
    in_small_commits(store, &exchanges, move |tx, (session, at)| history::erase_wholly(tx, owner, session, *at))
        .await?;
    in_small_commits(store, &runs, move |tx, run| erase_run(tx, owner, *run)).await?;
    let (shared, member) = (Arc::clone(services), Arc::clone(party));
    let the_rest = move |tx: &mut Tx| {
        for job in schedule::list(tx, owner)?.iter().filter(|job| member.has_id(job.origin.actor)) {
            schedule::remove(tx, &shared, owner, job.id)?;
        }
        member.aliases.iter().try_for_each(|alias| admins::note(tx, owner, &alias.id, false))?;
        [inbox::forget_member, triggers::forget_member, pauses::forget_member, awaiting::forget_member]
            .iter()
            .try_for_each(|forget| forget(tx, owner, &member))?;
        spend::unlist(tx, owner, |run| runs.contains(&run.id))?;
        context::forget_all_talk(tx, owner)
    };
    store.write(the_rest).await?;
    services.memory.remove_index(owner).await
}

/// With no gateway there was nobody to stop it.
fn erase_run(tx: &mut Tx, owner: OwnerId, run: RunId) -> store::Result<()> {
    let Some(mut journal) = Journal::load(tx, owner, run)? else { return Ok(()) };
    journal.record(Event::Ended(Outcome::Stopped));
    journal.save()(tx)?;
    cards::forget(tx, owner, run).and_then(|()| cards::erase_ended(tx, owner, run))
}

fn files_of(reader: &impl Reader, services: &Services, party: &Party) -> store::Result<Vec<PathBuf>> {
    let (mut files, outgoing) = (named_for_owners(services), services.home.folder("outgoing"));
    files.retain(|(owner, _)| party.has_id(*owner));
    let teams = roster::teams(reader, party.id)?.into_iter().map(|team| team.folder(services));
    let waiting = outbox::waiting_files(reader, party.id)?.into_iter().map(|copy| outgoing.join(copy));
    Ok(files.into_iter().map(|(_, path)| path).chain(teams).chain(waiting).collect())
}

/// Workspaces, indexes, and the folders of each owner's own MCP servers.
pub(super) fn named_for_owners(services: &Services) -> Vec<(OwnerId, PathBuf)> {
    let within = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let folders = ["workspaces", "indexes"].map(|name| services.home.folder(name));
    let owned = |path: PathBuf| Some((serde_json::from_str(path.file_stem()?.to_str()?).ok()?, path));
    folders.into_iter().chain(within(services.home.folder("mcp"))).flat_map(within).filter_map(owned).collect()
}

pub(super) async fn remove_all(paths: Vec<PathBuf>) -> Result<()> {
    spawn_blocking(move || paths.iter().try_for_each(|path| super::remove(path))).await?
}
