//! Outgoing messages. A letter is stored with the work that it reports, and stays until it is delivered or refused.

mod choices;
mod delivery;
mod progress;
mod shown;

use std::collections::HashMap;
use std::sync::Arc;

use caravan_bots::{Chat, Content, Keyboard, MessageId, Op, markdown};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::task::TaskTracker;

pub use choices::chosen;
pub use progress::Frame;
pub use shown::run_behind;

use crate::bots::{Bot, Bots, Route};
use crate::lanes::Lanes;
use crate::runs::RunId;
use crate::store::{self, OwnerId, Queue, Store, Tx};

const LETTERS: Queue<Queued> = Queue::new("outbox");
const NOTICE_ATTEMPTS: u32 = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Letter {
    pub route: Route,
    pub markdown: String,
    pub buttons: Keyboard,
    pub place: Place,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    New,
    /// Over this message, where the channel can edit.
    Over(MessageId),
    /// A new message, which this run's progress then edits.
    Card(RunId),
    /// Over whatever shows this run's progress, which ends here.
    Closing(RunId),
}

impl Letter {
    pub fn new(route: &Route, markdown: String) -> Self {
        Self { route: route.clone(), markdown, buttons: Keyboard::new(), place: Place::New }
    }

    pub fn with_buttons(self, buttons: Keyboard) -> Self {
        Self { buttons, ..self }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Queued {
    id: u64,
    letter: Letter,
    /// Bytes of the rendered text that are delivered.
    sent: usize,
}

pub struct Outbox {
    store: Store,
    bots: Bots,
    work: TaskTracker,
    /// One for each conversation, so that its letters arrive in order.
    lanes: Lanes<(OwnerId, String), Queued>,
    progress: Mutex<HashMap<RunId, progress::Showing>>,
}

impl Outbox {
    pub fn new(store: Store, bots: Bots, work: TaskTracker) -> Self {
        Self { store, bots, work, lanes: Lanes::default(), progress: Mutex::default() }
    }

    /// Sends what an earlier process left.
    pub async fn recover(self: &Arc<Self>) -> store::Result<()> {
        self.store.read(|reader| LETTERS.recover(reader)).await?.into_iter().for_each(|queued| self.dispatch(queued));
        Ok(())
    }

    /// The letter leaves once `tx` is committed.
    pub fn put(self: &Arc<Self>, tx: &mut Tx, mut letter: Letter) -> store::Result<()> {
        if !self.bots.named(&letter.route.bot).is_some_and(|bot| bot.courier.abilities().buttons) {
            choices::number(tx, &mut letter)?;
        }
        let queued = Queued { id: tx.next_id(), letter, sent: 0 };
        LETTERS.put(tx, queued.letter.route.owner, queued.id, &queued)?;
        let outbox = Arc::clone(self);
        tx.after_commit(move || outbox.dispatch(queued));
        Ok(())
    }

    /// Sends a short notice without storing it: to someone who has no place in the store, or when that is failing.
    pub fn notify(&self, bot: Arc<Bot>, chat: Chat, reply_to: Option<MessageId>, markdown: &str) {
        let text = markdown::render(markdown);
        self.work.spawn(async move {
            let op = Op::Post { content: Content { text: &text, buttons: &[] }, reply_to: reply_to.as_deref() };
            for attempt in 1..=NOTICE_ATTEMPTS {
                if bot.courier.show(&chat, op).await.is_some() {
                    break;
                }
                tokio::time::sleep(progress::DELAY * attempt).await;
            }
        });
    }

    fn dispatch(self: &Arc<Self>, queued: Queued) {
        let Letter { route, place, .. } = &queued.letter;
        if let Place::Closing(run) = place {
            self.end_progress(*run);
        }
        let Some(bot) = self.bots.named(&route.bot) else { return };
        if let Some(lane) = self.lanes.push((route.owner, route.conversation()), queued) {
            self.work.spawn(delivery::serve(Arc::clone(self), Arc::clone(bot), lane));
        }
    }
}
