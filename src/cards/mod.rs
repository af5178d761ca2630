//! Runs that go on beside a conversation, and outlive the process. In a chat each is one card, and then one result.

mod face;
mod host;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::face::{buttons, gate_buttons, transcript};
use crate::denial::{Denial, Granted};
use crate::oasis::{self, topic};
use crate::outbox::Place;
use crate::route::Route;
use crate::runs::{Command, Event, Journal, MOST_RUNS_AT_ONCE, MOST_STEERS, Outcome, Playbook, Refusal, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Reader, Rider, Tx};
use crate::text::{Language, say};
use crate::{people, teams, worlds};

const OPEN: Queue<Open> = Queue::new("open cards");

#[derive(Clone, Serialize, Deserialize)]
struct Open {
    run: RunId,
    #[serde(flatten)]
    stage: Stage,
}

/// Where a run is shown.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stage {
    Chat { route: Route },
    Nowhere { owner: OwnerId },
}

impl Stage {
    pub fn of(owner: OwnerId, route: Option<Route>) -> Self {
        route.map_or(Self::Nowhere { owner }, |route| Self::Chat { route })
    }

    fn owner(&self) -> OwnerId {
        let (Self::Chat { route: Route { owner, .. } } | Self::Nowhere { owner }) = self;
        *owner
    }

    fn route(&self) -> Option<&Route> {
        if let Self::Chat { route } = self { Some(route) } else { None }
    }
}

pub fn is_open(reader: &impl Reader, owner: OwnerId, run: RunId) -> store::Result<bool> {
    Ok(OPEN.get(reader, owner, run)?.is_some())
}

pub fn playbook(reader: &impl Reader, services: &Arc<Services>, journal: &Journal) -> store::Result<Arc<dyn Playbook>> {
    Ok(match journal.run().brief.kind.as_str() {
        oasis::KIND => topic::workflow(reader, services, journal)?,
        worlds::KIND => worlds::speaker::Speaker::load(reader, services, journal)?,
        _ => teams::goal::Crew::load(reader, services, journal)?,
    })
}

pub fn check_room(services: &Services, owner: OwnerId, language: Language, limit: usize) -> Granted<()> {
    let is_full = services.engine.convened(owner) >= limit;
    if is_full { Err(Denial::Busy(say!(language, "too-many-runs", limit = limit))) } else { Ok(()) }
}

/// A new or reopened run starts once `tx` is committed.
pub fn open(
    tx: &mut Tx,
    services: &Arc<Services>,
    stage: Stage,
    mut journal: Journal,
    playbook: Arc<dyn Playbook>,
) -> store::Result<()> {
    journal.advance(&*playbook);
    journal.save()(tx)?;
    let open = Open { run: journal.id, stage };
    OPEN.put(tx, open.stage.owner(), open.run, &open)?;
    if let Some(route) = open.stage.route().filter(|_| journal.run().outcome.is_none()) {
        let frame = face::frame(route, &*playbook, journal.run(), open.run);
        services.outbox.put(tx, face::card(route, &frame).at(Place::Card(open.run)))?;
    }
    let services = Arc::clone(services);
    tx.after_commit(move || host::launch(services, open, journal, playbook));
    Ok(())
}

/// Erases a run of any kind, unless it is still going.
pub fn erase_ended(tx: &mut Tx, owner: OwnerId, run: RunId) -> store::Result<()> {
    if Journal::load(tx, owner, run)?.is_none_or(|journal| journal.run().outcome.is_none()) {
        return Ok(());
    }
    [topic::erase, teams::goal::erase, worlds::speaker::erase].iter().try_for_each(|erase| erase(tx, owner, run))
}

/// For a run that is being erased.
pub fn forget(tx: &mut Tx, owner: OwnerId, run: RunId) -> store::Result<()> {
    OPEN.remove(tx, owner, run)
}

fn denial(command: &Command, refusal: Refusal, language: Language) -> Denial {
    Denial::Conflict(match command {
        _ if refusal == Refusal::TooManySteers => say!(language, "too-many-steers", limit = MOST_STEERS),
        Command::Stop => say!(language, "nothing-to-stop"),
        Command::Steer(_) => say!(language, "nothing-to-steer"),
        Command::Decide { .. } => say!(language, "nothing-to-approve"),
        Command::Retry => say!(language, "nothing-to-retry"),
        Command::Skip => say!(language, "nothing-to-skip"),
    })
}

/// Gives a command to a run, whether it is going or not. One that it takes up again is shown on `stage`.
/// `rider` is committed with the command, or not at all.
pub async fn command(
    services: &Arc<Services>,
    known: &Journal,
    language: Language,
    command: Command,
    stage: Stage,
    rider: Rider,
) -> Granted<()> {
    let (owner, id) = (known.owner, known.id);
    let _alone = services.commands.enter(id).await;
    if let Some(live) = services.engine.find(id) {
        match live.obey(command.clone(), Arc::clone(&rider)).await {
            Err(Refusal::Ended) => {}
            obeyed => return obeyed.map_err(|refusal| denial(&command, refusal, language)),
        }
    }
    let shared = Arc::clone(services);
    let take_up = move |tx: &mut Tx| {
        let mut journal = Journal::load(tx, owner, id)?.ok_or_else(|| denial(&command, Refusal::Ended, language))?;
        let is_retry = matches!(command, Command::Retry);
        if is_retry && stage.route().is_some() && !matches!(journal.run().outcome, Some(Outcome::Answered(_))) {
            check_room(&shared, owner, language, MOST_RUNS_AT_ONCE)?;
        }
        // A command line that ran it with no gateway may have been killed.
        let was_left = is_retry && journal.run().outcome.is_none();
        match journal.obey(&command) {
            Err(_) if was_left => journal.record(Event::Reopened { at: Timestamp::now() }),
            obeyed => obeyed.map_err(|refusal| denial(&command, refusal, language))?,
        }
        rider(tx)?;
        let playbook = playbook(tx, &shared, &journal)?;
        Ok(open(tx, &shared, stage.clone(), journal, playbook)?)
    };
    services.store.try_write(take_up).await
}

/// Waits until the run is over, or can only go on once someone has answered it.
pub async fn rest(services: &Services, owner: OwnerId, run: RunId) -> store::Result<Option<Journal>> {
    let mut changes = services.engine.watch(run);
    while services.engine.find(run).is_some() && changes.changed().await.is_ok() {}
    services.store.read(|reader| Journal::load(reader, owner, run)).await
}

pub async fn resume_all(services: &Arc<Services>) -> store::Result<()> {
    for Open { run, stage } in services.store.read(|reader| OPEN.recover(reader)).await? {
        let bot = stage.route().map(|route| services.bots.named(&route.bot));
        if matches!(bot, Some(None)) {
            continue;
        }
        let read = services.store.read(|reader| {
            let owner = reader.heir(stage.owner())?;
            let Some(journal) = Journal::load(reader, owner, run)? else { return Ok(None) };
            let admits = |party: &people::Party| {
                bot.flatten().map_or_else(|| services.bots.serves(party), |bot| bot.gate.admits(party))
                    || party.is_guest() && journal.run().brief.kind == worlds::KIND
            };
            let is_served = [people::get(reader, owner)?, people::get(reader, journal.run().brief.actor)?]
                .iter()
                .flatten()
                .any(admits);
            Ok(Some((playbook(reader, services, &journal)?, journal, is_served)))
        });
        let Some((playbook, mut journal, is_served)) = read.await? else { continue };
        if !is_served {
            journal.record(Event::Ended(Outcome::Stopped));
        } else {
            journal.record(if services.store.crashed() { Event::Interrupted } else { Event::Restarted });
        }
        let stage =
            Stage::of(journal.owner, stage.route().map(|route| Route { owner: journal.owner, ..route.clone() }));
        host::launch(Arc::clone(services), Open { run, stage }, journal, playbook);
    }
    Ok(())
}
