//! Starts runs, and reaches those that are going.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use super::driver::{Control, Driver};
use super::{Brief, Command, Launch, Refusal, RunId};
use crate::current::Current;
use crate::models::Models;
use crate::store::{OwnerId, Rider, Store, Tx};

pub const MOST_RUNS_AT_ONCE: usize = 5;

pub struct Engine {
    pub(super) store: Store,
    pub models: Current<Arc<Models>>,
    /// Held from the start of a model's or tool's call until its result is stored. Once it is closed, no more start.
    pub in_flight: TaskTracker,
    work: TaskTracker,
    live: Mutex<BTreeMap<RunId, LiveRun>>,
    watched: Mutex<HashMap<RunId, watch::Sender<()>>>,
}

impl Engine {
    pub fn new(store: Store, models: Current<Arc<Models>>, work: TaskTracker) -> Self {
        Self { store, models, in_flight: TaskTracker::new(), work, live: Mutex::default(), watched: Mutex::default() }
    }

    /// Drives a new or resumed run to its end. It can be stopped as soon as this returns.
    pub fn launch(self: &Arc<Self>, launch: Launch) -> JoinHandle<()> {
        let (controls, received) = mpsc::channel(1);
        let (owner, id) = (launch.journal.owner, launch.journal.id);
        let brief = Arc::new(launch.journal.run().brief.clone());
        self.live.lock().insert(id, LiveRun { id, owner, brief, controls });
        let engine = Arc::clone(self);
        self.work.spawn(async move {
            if let Err(error) = Driver::new(&engine, launch, received).drive().await {
                engine.retire(id);
                tracing::error!("Run {id} waits for the next start, because the store failed: {error}.");
            }
        })
    }

    /// An owner's runs that are going, oldest first.
    pub fn live(&self, owner: OwnerId) -> Vec<LiveRun> {
        self.live.lock().values().filter(|run| run.owner == owner).cloned().collect()
    }

    /// As [`Engine::live`], and the runs that they started for a group.
    pub fn live_involving(&self, party: OwnerId) -> Vec<LiveRun> {
        self.live.lock().values().filter(|run| run.owner == party || run.brief.actor == party).cloned().collect()
    }

    pub async fn stop_involving(&self, party: OwnerId) {
        for run in self.live_involving(party) {
            run.cancel().await;
        }
    }

    pub fn count(&self) -> usize {
        self.live.lock().len()
    }

    pub fn is_at_work(&self) -> bool {
        !self.live.lock().is_empty()
    }

    /// Once a run is not found here, its end is on disk.
    pub fn find(&self, id: RunId) -> Option<LiveRun> {
        self.live.lock().get(&id).cloned()
    }

    /// How many panels and teams the owner has going.
    pub fn convened(&self, owner: OwnerId) -> usize {
        self.live.lock().values().filter(|run| run.owner == owner && !run.brief.cast.is_empty()).count()
    }

    /// Marked whenever the stored log of the run with this id changes, or the records of the team, world or chat request with it.
    pub fn watch(&self, id: RunId) -> watch::Receiver<()> {
        let mut watched = self.watched.lock();
        watched.retain(|_, sender| !sender.is_closed());
        watched.entry(id).or_default().subscribe()
    }

    pub fn announce(&self, id: RunId) {
        self.watched.lock().get(&id).inspect(|sender| sender.send_replace(()));
    }

    pub fn announce_after(self: &Arc<Self>, tx: &mut Tx, id: RunId) {
        let engine = Arc::clone(self);
        tx.after_commit(move || engine.announce(id));
    }

    /// For when one owner has been joined to another.
    pub fn reassign(&self, from: OwnerId, to: OwnerId) {
        self.live.lock().values_mut().filter(|run| run.owner == from).for_each(|run| run.owner = to);
    }

    pub(super) fn retire(&self, id: RunId) {
        self.live.lock().remove(&id);
    }
}

#[derive(Clone)]
pub struct LiveRun {
    pub id: RunId,
    pub brief: Arc<Brief>,
    owner: OwnerId,
    controls: mpsc::Sender<Box<Control>>,
}

impl LiveRun {
    /// Says whether it was still going.
    pub async fn cancel(&self) -> bool {
        self.obey(Command::Stop, Arc::new(|_| Ok(()))).await.is_ok()
    }

    /// `rider` is committed with the command, or not at all.
    pub async fn obey(&self, command: Command, rider: Rider) -> Result<(), Refusal> {
        let (done, result) = oneshot::channel();
        self.controls.send(Box::new(Control { command, rider, done })).await.map_err(|_| Refusal::Ended)?;
        result.await.unwrap_or(Err(Refusal::Ended))
    }
}
