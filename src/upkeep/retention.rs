//! Removes what is older than the settings keep. It is looked for beside the commits, and removed a little at a time.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{erasure, in_small_commits};
use crate::agent::history;
use crate::config::Retention;
use crate::models::spend;
use crate::runs::{Journal, Outcome, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Snapshot, Tx};
use crate::teams::{costs, mail, roster};
use crate::text::{Language, say, tell};
use crate::worlds::requests::removal;
use crate::{cards, operator, outbox, people};

const ROWS_IN_A_COMMIT: usize = 256;
/// A file is copied before its letter is stored.
const UNCLAIMED_FOR: Duration = Duration::from_hours(24);

#[derive(Default)]
pub struct Removed {
    runs: usize,
    exchanges: usize,
    abridged: usize,
    messages: usize,
    requests: usize,
    days: usize,
    files: usize,
}

impl Removed {
    pub fn describe(&self) -> String {
        let Self { runs, exchanges, abridged, messages, requests, days, files } = *self;
        tell!(
            "tidy-removed",
            runs = runs,
            exchanges = exchanges,
            abridged = abridged,
            messages = messages,
            requests = requests,
            days = days,
            files = files
        )
    }
}

/// For each setting, the time before which things go.
#[derive(Clone, Copy)]
struct Limits {
    history: Timestamp,
    details: Timestamp,
    runs: Timestamp,
    spend: Timestamp,
}

impl Limits {
    fn of(Retention { history, details, runs, spend, .. }: Retention) -> Self {
        let ago = |days: u16| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days));
        let [history, details, runs, spend] =
            [history, details, runs, spend].map(|days| days.map_or(Timestamp::MIN, ago));
        Self { history, details, runs, spend }
    }
}

pub async fn apply(services: &Arc<Services>) -> Result<Removed> {
    let (store, limits, mut removed) = (&services.store, Limits::of(services.retention), Removed::default());
    let parties = store.survey(people::everyone).await?;
    let owners = Vec::from_iter(parties.into_iter().map(|party| party.id).chain([OwnerId::GATEWAY]));
    for &owner in &owners {
        // One record that cannot be read must not let everyone's pile up.
        let _ = apply_to(services, owner, limits, &mut removed).await.inspect_err(super::warn);
    }
    removed.files = remove_strays(services, owners).await.inspect_err(super::warn).unwrap_or_default();
    std::fs::write(services.home.folder(super::TIDIED), Timestamp::now().to_string())?;
    Ok(removed)
}

async fn apply_to(services: &Arc<Services>, owner: OwnerId, limits: Limits, removed: &mut Removed) -> Result<()> {
    let store = &services.store;
    let find = move |reader: &Snapshot| -> store::Result<_> {
        Ok((old_runs(reader, owner, limits.runs)?, removal::old(reader, owner, limits.runs)?))
    };
    let (runs, old) = store.survey(find).await?;

    // Someone may have taken it up again since.
    in_small_commits(store, &runs, move |tx, &run| match Journal::load(tx, owner, run)? {
        Some(journal) if has_ended_by(&journal, limits.runs) => cards::erase_ended(tx, owner, run),
        _ => Ok(()),
    })
    .await?;
    apply_to_history(services, owner, limits, removed).await?;
    let shared = Arc::clone(services);
    in_small_commits(store, &old.requests, move |tx, &id| removal::remove(tx, &shared, id)).await?;
    in_small_commits(store, &old.broadcasts, move |tx, &id| removal::remove_broadcast(tx, owner, id)).await?;
    removed.runs += runs.len();
    removed.requests += old.requests.len();

    for team in store.read(|reader| roster::teams(reader, owner)).await? {
        for expire in [mail::expire, costs::expire] {
            let mut count = ROWS_IN_A_COMMIT;
            while count == ROWS_IN_A_COMMIT {
                let team = team.clone();
                count = store.write(move |tx| expire(tx, &team, limits.runs, ROWS_IN_A_COMMIT)).await?;
                removed.messages += count;
            }
        }
    }
    removed.days += store.write(move |tx| spend::expire(tx, owner, limits.spend, limits.details)).await?;
    Ok(())
}

/// A run that waits for a person has not ended.
fn has_ended_by(journal: &Journal, time: Timestamp) -> bool {
    let run = journal.run();
    !matches!(run.outcome, None | Some(Outcome::Waiting | Outcome::Paused(_)))
        && run.marks().last().is_some_and(|(last, _)| *last < time)
}

fn old_runs(reader: &impl Reader, owner: OwnerId, before: Timestamp) -> store::Result<Vec<RunId>> {
    let mut old = Vec::new();
    for id in Journal::ids(reader, owner)? {
        match Journal::load(reader, owner, id)? {
            // Ids grow with time, so the rest are later still.
            Some(journal) if journal.run().brief.started_at >= before => break,
            Some(journal) if has_ended_by(&journal, before) => old.push(id),
            _ => {}
        }
    }
    Ok(old)
}

async fn apply_to_history(
    services: &Arc<Services>,
    owner: OwnerId,
    limits: Limits,
    removed: &mut Removed,
) -> Result<()> {
    let (store, megabytes) = (&services.store, services.retention.history_megabytes);
    let Surplus { expired, excess, bulky } =
        store.survey(move |reader| Surplus::of(reader, owner, limits, megabytes)).await?;
    in_small_commits(store, &bulky, move |tx, (session, at)| history::abridge(tx, owner, session, *at)).await?;
    let count = excess.len();
    if expired.len() + count > 0 {
        // Before too, since after a crash nothing would tell that the index has words to lose.
        services.memory.remove_index(owner).await?;
        let erase = move |tx: &mut Tx, (session, at): &(String, u64)| {
            history::erase(tx, owner, session, *at).and_then(|()| tx.shred())
        };
        in_small_commits(store, &expired, erase).await?;
        in_small_commits(store, &excess, move |tx, (session, at)| history::discard(tx, owner, session, *at)).await?;
        services.memory.remove_index(owner).await?;
    }
    if let Some(limit) = megabytes.filter(|_| count > 0).map(usize::from) {
        let name = store.read(|reader| people::known(reader, owner)).await?.name;
        let notice =
            move |language: Language| say!(language, "tidy-history-full", name = name, limit = limit, count = count);
        operator::tell(Arc::clone(services), notice).await;
    }
    removed.abridged += bulky.len();
    removed.exchanges += expired.len() + count;
    Ok(())
}

/// An owner's exchanges, each by its session and position.
#[derive(Default)]
struct Surplus {
    expired: Vec<(String, u64)>,
    /// The oldest of the rest, when those are more than the owner may have.
    excess: Vec<(String, u64)>,
    /// To be abridged.
    bulky: Vec<(String, u64)>,
}

impl Surplus {
    fn of(reader: &impl Reader, owner: OwnerId, limits: Limits, megabytes: Option<u16>) -> store::Result<Self> {
        let (mut surplus, mut sizes) = (Self::default(), Vec::new());
        history::walk(reader, owner, 0, |session, position, mut exchange| {
            if exchange.at < limits.history {
                return surplus.expired.push((session.to_owned(), position));
            }
            if exchange.at < limits.details && exchange.abridge() {
                surplus.bulky.push((session.to_owned(), position));
            }
            sizes.push((position, serde_json::to_vec(&exchange).map_or(0, |json| json.len())));
        })?;
        if let Some(last) = megabytes.and_then(|most| last_in_excess(sizes, usize::from(most) << 20)) {
            history::walk(reader, owner, 0, |session, position, exchange| {
                let is_excess = position <= last && exchange.at >= limits.history;
                surplus.excess.extend(is_excess.then(|| (session.to_owned(), position)));
            })?;
        }
        Ok(surplus)
    }
}

/// Of positions and sizes. A tenth is freed, so that the search index is not made again every day.
fn last_in_excess(mut sizes: Vec<(u64, usize)>, most: usize) -> Option<u64> {
    let mut left = Some(sizes.iter().map(|(_, bytes)| bytes).sum::<usize>()).filter(|sum| *sum > most)?;
    sizes.sort_unstable();
    let is_enough = |(_, bytes): &(u64, usize)| {
        left -= bytes;
        left <= most / 10 * 9
    };
    sizes.into_iter().find(is_enough).map(|(position, _)| position)
}

/// Copies that no letter waits to send, and what late work has written for someone who was erased.
async fn remove_strays(services: &Arc<Services>, owners: Vec<OwnerId>) -> Result<usize> {
    let shared = Arc::clone(services);
    let find = move |reader: &Snapshot| -> store::Result<_> {
        let (mut waiting, mut strays) = (HashSet::new(), Vec::new());
        for owner in owners {
            waiting.extend(outbox::waiting_files(reader, owner)?);
        }
        for copy in shared.home.folder("outgoing").read_dir().into_iter().flatten().flatten() {
            let age = copy.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            let is_stray = age > Some(UNCLAIMED_FOR) && !waiting.contains(&*copy.file_name().to_string_lossy());
            strays.extend(is_stray.then(|| copy.path()));
        }
        for (owner, path) in erasure::named_for_owners(&shared) {
            strays.extend(reader.is_erased(owner)?.then_some(path));
        }
        Ok(strays)
    };
    let strays = services.store.survey(find).await?;
    let count = strays.len();
    erasure::remove_all(strays).await.map(|()| count)
}
