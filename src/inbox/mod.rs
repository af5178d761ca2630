//! Takes updates from the bots: drops repeats, turns strangers away, and stores the rest until they are answered.

mod codes;
mod gather;

use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use caravan_bots::{Addressee, Chat, Event, Health, Sender, Update};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use gather::Gatherer;

use crate::bots::Bot;
use crate::outbox::{Letter, Outbox};
use crate::people::{self, OwnChat, admins};
use crate::route::{Origin, Route, Work};
use crate::store::{self, Directory, OwnerId, Queue, Reader, Store, Tx};
use crate::text::{Language, say};

const ENTRIES: Queue<Entry> = Queue::new("inbox");
/// When each update was first seen, in seconds since the epoch.
const SEEN: Directory<i64> = Directory::new("seen updates");
/// By bot: where its channel has got to.
const BOOKMARKS: Directory<String> = Directory::new("bookmarks");
/// Longer than any platform keeps an update, and shorter than the week after which Telegram may reuse an id.
const REMEMBER_SECONDS: i64 = 3 * 24 * 60 * 60;
const TIDY_EVERY: Duration = Duration::from_secs(60 * 60);

const MESSAGES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(120).unwrap();
const MESSAGES_AT_ONCE: NonZeroU32 = NonZeroU32::new(1000).unwrap();

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: u64,
    pub route: Route,
    pub actor: OwnerId,
    pub sender: Sender,
    pub event: Event,
    /// A scheduled job made it, and its text is for this and never a command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Work>,
    /// Later entries that were parts of the same message.
    #[serde(skip)]
    pub parts: Vec<u64>,
    /// An earlier process stored it.
    #[serde(skip)]
    pub is_recovered: bool,
}

impl Entry {
    /// Must share a commit with whatever answers the entry.
    pub fn consume(&self, tx: &mut Tx) -> store::Result<()> {
        [self.id].iter().chain(&self.parts).try_for_each(|&id| ENTRIES.remove(tx, self.route.owner, id))
    }

    /// Changes what a restart finds of it.
    pub fn replace(&self, tx: &mut Tx, event: Event) -> store::Result<()> {
        self.consume(tx)?;
        ENTRIES.put(tx, self.route.owner, self.id, &Self { event, ..self.clone() })
    }
}

pub fn recover(reader: &impl Reader) -> store::Result<Vec<Entry>> {
    let recovered = |entry: Entry| Ok(Entry { is_recovered: true, route: entry.route.followed(reader)?, ..entry });
    ENTRIES.recover(reader)?.into_iter().map(recovered).collect()
}

/// What someone who is being erased has written in a group, and has had no answer to.
pub fn forget_member(tx: &mut Tx, group: OwnerId, member: &people::Party) -> store::Result<()> {
    ENTRIES.retain(tx, group, |entry| !member.has_id(entry.actor))
}

pub struct Inbox {
    store: Store,
    outbox: Arc<Outbox>,
    /// Given each entry once it is stored, in order.
    dispatch: OnceLock<Box<dyn Fn(Entry) + Send + Sync>>,
    /// Stored entries whose bot is not set.
    stranded: Mutex<Vec<Entry>>,
    messages: DefaultKeyedRateLimiter<OwnerId>,
    /// Turning someone away must not become a flood of its own.
    notices: DefaultKeyedRateLimiter<String>,
}

impl Inbox {
    pub fn new(store: Store, outbox: Arc<Outbox>) -> Self {
        let messages = RateLimiter::keyed(Quota::per_minute(MESSAGES_PER_MINUTE).allow_burst(MESSAGES_AT_ONCE));
        let notices = RateLimiter::keyed(Quota::per_minute(NonZeroU32::MIN));
        Self { store, outbox, dispatch: OnceLock::new(), stranded: Mutex::default(), messages, notices }
    }

    /// Without this, entries are only stored.
    pub fn dispatch_to(&self, dispatch: impl Fn(Entry) + Send + Sync + 'static) {
        let _ = self.dispatch.set(Box::new(dispatch));
    }

    /// With no such bot in the latest settings, the entry is stranded.
    pub fn match_with_bot(&self, entry: Entry) -> Option<(Arc<Bot>, Entry)> {
        // Held meanwhile, so that a change of bots finds either the entry here or its new bot in use.
        let mut stranded = self.stranded.lock();
        let Some(bot) = self.outbox.bot(&entry.route.bot) else {
            stranded.push(entry);
            return None;
        };
        Some((bot, entry))
    }

    /// For when the bots have changed.
    pub fn dispatch_stranded(&self) {
        let stranded = std::mem::take(&mut *self.stranded.lock());
        self.dispatch.get().into_iter().for_each(|dispatch| stranded.iter().cloned().for_each(dispatch));
    }

    /// Forgets old update ids and idle senders, for as long as the process lives.
    pub async fn keep_tidy(self: Arc<Self>) {
        loop {
            let oldest = Timestamp::now().as_second() - REMEMBER_SECONDS;
            tokio::time::sleep(Duration::from_secs(60)).await;
            self.store.write_with_next(move |tx| SEEN.retain(tx, |&seen| seen > oldest));
            self.messages.retain_recent();
            self.notices.retain_recent();
            tokio::time::sleep(TIDY_EVERY).await;
        }
    }

    fn admit(self: &Arc<Self>, tx: &mut Tx, bot: &Arc<Bot>, update: &Update) -> store::Result<()> {
        let (gate, now) = (&bot.gate, Timestamp::now().as_second());
        let key = format!("{}/{}", gate.bot, update.id);
        if SEEN.get(tx, &key)?.is_some_and(|seen| now - seen < REMEMBER_SECONDS) {
            return Ok(());
        }
        let group = update.chat.is_group.then(|| gate.group(&update.chat.id));
        if let (Event::Moved { from }, Some(to)) = (&update.event, &group) {
            let from = gate.group(from);
            let is_ours = gate.admits_alias(tx, &from)? || people::find(tx, &from)?.is_some();
            return if is_ours { people::move_group(tx, &from, to) } else { Ok(()) };
        }
        let (mut event, person) = (update.event.clone(), gate.person(&update.sender.id));
        codes::redeem(tx, gate, update, &mut event)?;
        let has_other_right = |tx: &Tx| match &group {
            Some(group) => gate.admits_alias(tx, group),
            None => Ok(people::find(tx, &person)?.is_some_and(|person| person.is_guest())),
        };
        if !gate.admits_alias(tx, &person)? && !has_other_right(tx)? {
            self.turn_away(tx, bot, update);
            return Ok(());
        }
        SEEN.put(tx, &key, &now)?;
        let mut actor = people::meet(tx, &person, &update.sender.name)?;
        let owner = match &group {
            Some(group) => people::meet(tx, group, update.title.as_deref().unwrap_or_default())?,
            None => actor.clone(),
        };
        // Only messages say what language the app is in.
        if matches!(event, Event::Message(_)) {
            let chat = Chat { topic: update.chat.topic.clone().filter(|_| group.is_none()), ..update.chat.clone() };
            let here = OwnChat { bot: gate.bot.clone(), chat, language: Language::spoken_by(&update.sender) };
            let known = if group.is_some() {
                actor.groups.insert(owner.id, here.clone())
            } else {
                actor.own_chat.replace(here.clone())
            };
            if known != Some(here) {
                actor.save(tx)?;
            }
        }
        if let Some(is_admin) = update.sender.is_admin.filter(|_| group.is_some()) {
            admins::note(tx, owner.id, &update.sender.id, is_admin)?;
        }
        let route = Route {
            owner: owner.id,
            bot: gate.bot.clone(),
            chat: update.chat.clone(),
            reply_to: if let Event::Message(message) = &event { Some(message.id.clone()) } else { None },
            ticket: update.ticket.clone(),
            language: people::language(&owner, &actor, &update.sender),
        };
        let name = if group.is_some() { actor.name_in_group(&update.sender) } else { actor.name };
        let sender = Sender { name, ..update.sender.clone() };
        let entry = Entry {
            id: tx.next_id(),
            route,
            actor: actor.id,
            sender,
            event,
            job: None,
            parts: Vec::new(),
            is_recovered: false,
        };
        self.enter(tx, entry)
    }

    fn enter(self: &Arc<Self>, tx: &mut Tx, entry: Entry) -> store::Result<()> {
        let is_for_us = match &entry.event {
            Event::Message(message) => message.addressee == Addressee::Us,
            event => !matches!(event, Event::Opened),
        };
        let sent_at = if let Event::Message(message) = &entry.event {
            Timestamp::from_second(message.sent_at).ok()
        } else {
            None
        };
        self.outbox.open_window(tx, &entry.route, sent_at, is_for_us)?;
        if self.messages.check_key(&entry.actor).is_err() {
            let notice = say!(entry.route.language, "too-fast", limit = u64::from(MESSAGES_PER_MINUTE.get()));
            let is_due = is_for_us && self.may_notify(&entry.route.bot, &entry.route.chat);
            return if is_due { self.outbox.put(tx, Letter::new(&entry.route, notice)) } else { Ok(()) };
        }
        self.keep(tx, entry)
    }

    /// As if the origin's actor had made the event in its chat.
    pub fn inject(
        self: &Arc<Self>,
        tx: &mut Tx,
        origin: &Origin,
        event: Event,
        job: Option<Work>,
    ) -> store::Result<()> {
        let Some(route) = origin.route.clone() else { return Ok(()) };
        let sender = Sender { language: Some(route.language.code().to_owned()), ..origin.sender.clone() };
        let (id, route) = (tx.next_id(), route.followed(tx)?);
        self.keep(
            tx,
            Entry { id, route, actor: origin.actor, sender, event, job, parts: Vec::new(), is_recovered: false },
        )
    }

    fn keep(self: &Arc<Self>, tx: &mut Tx, entry: Entry) -> store::Result<()> {
        ENTRIES.put(tx, entry.route.owner, entry.id, &entry)?;
        let inbox = Arc::clone(self);
        tx.after_commit(move || inbox.dispatch.get().map_or((), |dispatch| dispatch(entry)));
        Ok(())
    }

    /// Tells a stranger who spoke to the bot why there will be no answer. Nothing is stored.
    fn turn_away(self: &Arc<Self>, tx: &mut Tx, bot: &Arc<Bot>, update: &Update) {
        let Event::Message(message) = &update.event else { return };
        if message.addressee != Addressee::Us || !self.may_notify(bot.name(), &update.chat) {
            return;
        }
        let language = Language::spoken_by(&update.sender);
        let mut notice = say!(language, "stranger", id = update.sender.id);
        notice.extend(
            update.chat.is_group.then(|| format!(" {}", say!(language, "stranger-group", id = update.chat.id))),
        );
        let (outbox, bot, update, reply_to) =
            (Arc::clone(&self.outbox), Arc::clone(bot), update.clone(), message.id.clone());
        tx.after_commit(move || outbox.rebuff(bot, &update, &reply_to, &notice));
    }

    pub fn may_notify(&self, bot: &str, chat: &Chat) -> bool {
        self.notices.check_key(&format!("{bot}/{}", chat.id)).is_ok()
    }
}

/// The inbox as one bot sees it.
pub struct Door {
    pub inbox: Arc<Inbox>,
    pub bot: Arc<Bot>,
}

#[async_trait]
impl caravan_bots::Inbox for Door {
    async fn accept(&self, updates: Vec<Update>, bookmark: Option<String>) -> bool {
        if !updates.is_empty() {
            self.health().note_received();
        }
        // Its allow list may have changed since it began to listen.
        let bot = self.inbox.outbox.bot(self.bot.name()).unwrap_or_else(|| Arc::clone(&self.bot));
        let inbox = Arc::clone(&self.inbox);
        let stored = self.inbox.store.write(move |tx| {
            bookmark.iter().try_for_each(|bookmark| BOOKMARKS.put(tx, bot.name(), bookmark))?;
            updates.iter().try_for_each(|update| inbox.admit(tx, &bot, update))
        });
        stored.await.inspect_err(|error| tracing::error!("Messages wait, because the store failed: {error}.")).is_ok()
    }

    async fn bookmark(&self) -> Option<String> {
        self.inbox.store.read(|reader| BOOKMARKS.get(reader, self.bot.name())).await.ok()?
    }

    fn health(&self) -> &Health {
        self.bot.courier.health()
    }
}
