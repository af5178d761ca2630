//! Outgoing messages. A letter is stored with the work that it reports, and stays until it is delivered or refused.

mod budget;
mod choices;
mod delivery;
mod letter;
mod notices;
mod progress;
mod screen;
mod shown;
mod window;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use caravan_bots::{Media, Shape, Stamp};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::task::TaskTracker;

pub use choices::chosen;
pub use letter::{Letter, Place};
pub use progress::Frame;
pub use shown::run_behind;

use crate::bots::{Bot, Bots};
use crate::current::Current;
use crate::lanes::Lanes;
use crate::route::Route;
use crate::runs::RunId;
use crate::store::{self, OwnerId, Queue, Store, Tx};

const LETTERS: Queue<Queued> = Queue::new("outbox");

#[derive(Clone, Serialize, Deserialize)]
struct Queued {
    id: u64,
    letter: Letter,
    /// Bytes of the rendered text that are delivered.
    sent: usize,
    /// For the next part.
    stamp: Option<Stamp>,
    shape: Shape,
    may_repeat: bool,
    /// It waits for the chat's next update.
    is_held: bool,
    /// An earlier process stored it, and may have sent its next part.
    #[serde(skip)]
    is_recovered: bool,
}

impl Queued {
    fn new(tx: &mut Tx, letter: Letter) -> Self {
        Self {
            id: tx.next_id(),
            letter,
            sent: 0,
            stamp: None,
            shape: Shape::default(),
            may_repeat: false,
            is_held: false,
            is_recovered: false,
        }
    }
}

/// The names of the copies of files that wait to be sent to the owner.
pub fn waiting_files(reader: &impl store::Reader, owner: OwnerId) -> store::Result<Vec<String>> {
    let copy = |queued: Queued| if let Place::File { copy, .. } = queued.letter.place { Some(copy) } else { None };
    Ok(LETTERS.values(reader, owner)?.into_iter().filter_map(copy).collect())
}

pub struct Outbox {
    store: Store,
    bots: Current<Bots>,
    work: TaskTracker,
    deliveries: TaskTracker,
    /// The ids of stored letters whose bot has stopped, or is not set.
    stranded: Mutex<HashSet<u64>>,
    /// The folder of files that are on their way.
    copies: PathBuf,
    /// One for each conversation, so that its letters arrive in order.
    lanes: Lanes<(OwnerId, String), Queued>,
    progress: Mutex<HashMap<RunId, progress::Showing>>,
}

impl Outbox {
    pub fn new(store: Store, bots: Bots, work: TaskTracker, copies: PathBuf) -> Self {
        let (deliveries, stranded, lanes, progress) = Default::default();
        Self { store, bots: Current::new(bots), work, deliveries, stranded, copies, lanes, progress }
    }

    /// As the latest settings have it.
    pub fn bot(&self, name: &str) -> Option<Arc<Bot>> {
        self.bots.get().named(name).cloned()
    }

    /// Letters go through these bots from now on, and those that had none are tried again.
    pub fn follow(self: &Arc<Self>, bots: Bots) {
        self.bots.replace(bots);
        let (outbox, stranded) = (Arc::clone(self), std::mem::take(&mut *self.stranded.lock()));
        if !stranded.is_empty() {
            self.work.spawn(async move { outbox.send_stored(|queued| stranded.contains(&queued.id)).await });
        }
    }

    /// Returns once no letter is on its way.
    pub async fn finish(&self) {
        self.deliveries.close();
        self.deliveries.wait().await;
    }

    /// Sends what an earlier process left.
    pub async fn recover(self: &Arc<Self>) -> store::Result<()> {
        self.send_stored(|_| true).await
    }

    async fn send_stored(self: &Arc<Self>, is_wanted: impl Fn(&Queued) -> bool) -> store::Result<()> {
        let stored = self.store.read(|reader| LETTERS.recover(reader)).await?;
        let left = stored.into_iter().filter(|queued| !queued.is_held && is_wanted(queued));
        left.for_each(|queued| self.dispatch(Queued { is_recovered: true, ..queued }));
        Ok(())
    }

    /// The letter leaves once `tx` is committed.
    pub fn put(self: &Arc<Self>, tx: &mut Tx, mut letter: Letter) -> store::Result<()> {
        let room = self.bots.get().abilities(&letter.route).map_or(0, |abilities| abilities.buttons);
        match letter.buttons.iter().flatten().count() {
            count if count > room => choices::number(tx, &mut letter)?,
            // A word aside leaves standing what was offered before it.
            _ if matches!(letter.place, Place::Aside | Place::File { .. }) => {}
            _ => choices::forget(tx, &letter.route)?,
        }
        let stamp = self.stamp(tx, &letter.route, letter.place.claim())?;
        let queued = Queued { stamp, ..Queued::new(tx, letter) };
        self.enqueue(tx, queued)
    }

    /// Sends a letter that belongs to no other change.
    pub async fn send(self: &Arc<Self>, letter: Letter) -> store::Result<()> {
        let outbox = Arc::clone(self);
        self.store.write(move |tx| outbox.put(tx, letter.clone())).await
    }

    /// It is copied first, so what becomes of the original does not matter.
    pub async fn send_file(self: &Arc<Self>, route: &Route, Media { kind, name, bytes }: Media) -> anyhow::Result<()> {
        let (folder, copy) = (self.copies.clone(), format!("{:016x}", fastrand::u64(..)));
        let path = folder.join(&copy);
        let keep = move || {
            crate::disk::make_private_folder(&folder)?;
            let mut file = std::fs::File::create(path)?;
            file.write_all(&bytes).and_then(|()| file.sync_all())
        };
        tokio::task::spawn_blocking(keep).await??;
        Ok(self.send(Letter::new(route, String::new()).at(Place::File { kind, name, copy })).await?)
    }

    fn enqueue(self: &Arc<Self>, tx: &mut Tx, queued: Queued) -> store::Result<()> {
        LETTERS.put(tx, queued.letter.route.owner, queued.id, &queued)?;
        let outbox = Arc::clone(self);
        tx.after_commit(move || outbox.dispatch(queued));
        Ok(())
    }

    fn dispatch(self: &Arc<Self>, queued: Queued) {
        let Letter { route, place, .. } = &queued.letter;
        if let Place::Closing(run) = place {
            self.end_progress(*run);
        }
        if let Some(lane) = self.lanes.push((route.owner, route.conversation()), queued) {
            self.work.spawn(self.deliveries.track_future(delivery::serve(Arc::clone(self), lane)));
        }
    }

    /// The letter's bot, unless that still has the connection that has `failed`. With none, the letter is stranded.
    fn carrier(&self, queued: &Queued, failed: Option<&Bot>) -> Option<Arc<Bot>> {
        // Held meanwhile, so that a change of bots finds either the letter here or its new bot in use.
        let mut stranded = self.stranded.lock();
        let is_new = |bot: &Arc<Bot>| failed.is_none_or(|failed| !Arc::ptr_eq(&bot.courier, &failed.courier));
        let bot = self.bot(&queued.letter.route.bot).filter(is_new);
        stranded.extend(bot.is_none().then_some(queued.id));
        bot
    }
}
