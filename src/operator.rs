//! Finds each bot an operator, and tells the operator what needs them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use caravan_bots::net::Backoff;
use caravan_bots::{Chat, Link, Trouble, terminal};
use futures_util::FutureExt;
use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use crate::bots::{self, Bot, Bots, Pairing};
use crate::models::outages::Incident;
use crate::outbox::{Letter, Outbox};
use crate::people;
use crate::people::invitations::{Code, Grant, withdraw_pairing};
use crate::route::Route;
use crate::services::Services;
use crate::store::{self, Directory, OwnerId, Reader, Snapshot, Store, Tx};
use crate::text::{Language, plain, say};

const IDENTITY: Directory<OwnerId> = Directory::new("operator identity");
/// A fault that comes and goes is sent to the operator's chats this often at most.
const REMIND_AFTER: Duration = Duration::from_hours(1);
/// The store cannot be asked while it is in trouble, so a new operator is looked for beforehand.
const LOOK_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
enum Alert {
    Store(String),
    Bot(Arc<Bot>, Trouble),
}

#[derive(Clone)]
pub struct Attendant {
    store: Store,
    bots: Bots,
    outbox: Arc<Outbox>,
}

impl Attendant {
    pub fn of(Services { store, bots, outbox, .. }: &Services) -> Self {
        Self { store: store.clone(), bots: bots.clone(), outbox: Arc::clone(outbox) }
    }

    /// It attends for as long as its tasks are kept.
    pub fn start(&self) -> JoinSet<()> {
        let (alerts, mut tasks) = (broadcast::Sender::new(16), JoinSet::new());
        for bot in self.bots.0.iter().filter(|bot| bot.takes_guests()) {
            tasks.spawn(self.clone().attend(Arc::clone(bot), alerts.subscribe()).map(drop));
            tasks.spawn(watch_bot(Arc::clone(bot), alerts.clone()));
        }
        let mut trouble = self.store.trouble();
        tasks.spawn(async move {
            while let Ok(cause) = trouble.wait_for(Option::is_some).await.map(|cause| cause.clone()) {
                let _ = alerts.send(Alert::Store(cause.unwrap_or_default()));
                tokio::time::sleep(REMIND_AFTER).await;
            }
        });
        tasks
    }

    /// Prints for whoever started the process, above the prompt if there is one.
    pub fn announce(&self, markdown: &str) {
        match self.bots.0.iter().find(|bot| !bot.takes_guests()) {
            Some(bot) => {
                self.outbox.notify(Arc::clone(bot), Chat::private(terminal::USER), Language::of_system(), markdown)
            }
            None => println!("{}", plain(markdown)),
        }
    }

    async fn attend(self, bot: Arc<Bot>, mut alerts: broadcast::Receiver<Alert>) -> Result<()> {
        let look = || self.store.read(|reader| bot.gate.operators(reader));
        let mut operators = look().await?;
        let any_person =
            |reader: &Snapshot| operators.keys().try_fold(false, |any, id| Ok(any || bot.gate.is_person(reader, id)?));
        if self.store.read(any_person).await? {
            self.end_pairing(&bot);
        } else if !matches!(bot.pairing.get(), Pairing::Offered(_)) {
            self.offer_pairing(&bot)
                .await
                .inspect_err(|error| tracing::error!("No pairing code was made: {error}."))?;
        }
        loop {
            let alert = tokio::select! {
                alert = alerts.recv() => alert.ok(),
                () = tokio::time::sleep(LOOK_EVERY), if operators.is_empty() => None,
            };
            if let Ok(found) = timeout(Duration::ZERO, look()).await {
                let before = std::mem::replace(&mut operators, found?).len();
                if operators.len() > before {
                    self.end_pairing(&bot);
                }
            }
            let has_stopped = matches!(bot.courier.health().condition().borrow().link, Link::Stopped(_));
            for (alert, (id, language)) in
                alert.iter().filter(|_| !has_stopped).flat_map(std::iter::repeat).zip(&operators)
            {
                let language = language.unwrap_or_else(Language::of_system);
                let notice = match alert {
                    Alert::Store(cause) => say!(language, "store-trouble", cause = cause),
                    Alert::Bot(bot, trouble) => format!("⚠️ {}", describe(bot, trouble, language)),
                };
                self.outbox.notify(Arc::clone(&bot), Chat::private(id), language, &notice);
            }
        }
    }

    fn end_pairing(&self, bot: &Bot) {
        let name = bot.name().to_owned();
        self.store.write_with_next(move |tx| withdraw_pairing(tx, &name));
        bot.pairing.replace(Pairing::Done);
    }

    async fn offer_pairing(&self, bot: &Bot) -> Result<()> {
        let (code, grant) = (Code::random()?, Grant::Operator { bot: bot.name().to_owned() });
        bot.courier.health().condition().wait_for(|condition| condition.link == Link::Up).await?;
        let mut backoff = Backoff::up_to(Duration::from_secs(30));
        let offer = loop {
            match bot.courier.channel().invitation(code.as_str()).await {
                Ok(Some(links)) => break say!(Language::of_system(), "pair-by-link", link = links.person),
                Ok(None) => break say!(Language::of_system(), "pair-by-code", bot = bot.name(), code = code.as_str()),
                Err(_) => backoff.wait().await,
            }
        };
        self.store.write(move |tx| code.issue(tx, grant.clone())).await?;
        self.announce(&offer);
        bot.pairing.replace(Pairing::Offered(offer));
        Ok(())
    }
}

/// The private chat of each operator, on each bot that can reach them.
pub fn routes(tx: &mut Tx, bots: &Bots) -> store::Result<Vec<Route>> {
    let mut routes = Vec::new();
    for bot in bots.0.iter() {
        for (id, chosen) in bot.gate.operators(tx)? {
            if bot.gate.is_person(tx, &id)? {
                let person = people::meet(tx, &bot.gate.person(&id), "")?;
                let language =
                    chosen.or(person.route().map(|route| route.language)).unwrap_or_else(Language::of_system);
                let (bot, chat) = (bot.name().to_owned(), Chat::private(&id));
                routes.push(Route { owner: person.id, bot, chat, reply_to: None, ticket: None, language });
            }
        }
    }
    Ok(routes)
}

/// Sends each operator the Markdown that `notice` gives for their language.
pub async fn tell(services: Arc<Services>, notice: impl Fn(Language) -> String + Send + 'static) {
    let (bots, outbox) = (services.bots.clone(), Arc::clone(&services.outbox));
    let tell = move |tx: &mut Tx| {
        routes(tx, &bots)?.iter().try_for_each(|route| outbox.put(tx, Letter::new(route, notice(route.language))))
    };
    let _ = services.store.write(tell).await;
}

/// Who the operator is to the API and the CLI. It is settled once, so that their sessions stay theirs.
pub async fn identity(services: &Services) -> store::Result<OwnerId> {
    if let Some(id) = services.store.read(|reader| settled_identity(reader, &services.bots)).await? {
        return Ok(id);
    }
    let bots = services.bots.clone();
    services.store.write(move |tx| settle_identity(tx, &bots)).await
}

fn settled_identity(reader: &impl Reader, bots: &Bots) -> store::Result<Option<OwnerId>> {
    let person = IDENTITY.get(reader, "")?.map_or(Ok(None), |id| people::get(reader, id))?;
    Ok(person.filter(|person| bots.is_operator(person)).map(|person| person.id))
}

/// As [`identity`], within a commit.
pub fn settle_identity(tx: &mut Tx, bots: &Bots) -> store::Result<OwnerId> {
    if let Some(id) = settled_identity(tx, bots)? {
        return Ok(id);
    }
    let in_chat = routes(tx, bots)?.first().map(|route| route.owner);
    let id = in_chat.map_or_else(|| people::meet(tx, &bots::at_terminal(), "").map(|person| person.id), Ok)?;
    IDENTITY.put(tx, "", &id).map(|()| id)
}

/// Tells of each switch, return and exhausted chain, for as long as the process lives.
pub async fn report_incidents(services: Arc<Services>, mut incidents: broadcast::Receiver<Incident>) {
    loop {
        let incident = match incidents.recv().await {
            // The operator's own doing.
            Ok(Incident::Forced { .. } | Incident::Restored) | Err(broadcast::error::RecvError::Lagged(_)) => continue,
            Ok(incident) => incident,
            Err(broadcast::error::RecvError::Closed) => return,
        };
        tracing::info!("{}", plain(&incident.describe(Language::of_system())));
        let seen_by = if let Incident::Exhausted { seen_by, .. } = incident { seen_by } else { None };
        let (bots, outbox) = (services.latest().bots.clone(), Arc::clone(&services.outbox));
        let tell = move |tx: &mut Tx| {
            let seen_by = seen_by.map(|id| tx.heir(id)).transpose()?;
            let mut unaware = routes(tx, &bots)?.into_iter().filter(|route| Some(route.owner) != seen_by);
            unaware.try_for_each(|route| outbox.put(tx, Letter::new(&route, incident.describe(route.language))))
        };
        let _ = services.store.write(tell).await;
    }
}

pub fn describe(bot: &Bot, trouble: &Trouble, language: Language) -> String {
    format!("{} {}", say!(language, "bot-named", bot = bot.name()), bot.explain(trouble, language))
}

/// Logs each change in a bot's condition once, and raises those that will not pass by themselves.
async fn watch_bot(bot: Arc<Bot>, alerts: broadcast::Sender<Alert>) {
    let mut conditions = bot.courier.health().condition();
    conditions.mark_changed();
    let (mut logged, mut raised) = (None, None::<(Trouble, Instant)>);
    while conditions.changed().await.is_ok() {
        let (condition, language) = (conditions.borrow_and_update().clone(), Language::of_system());
        let trouble = condition.trouble().cloned();
        if std::mem::replace(&mut logged, trouble.clone()) == trouble {
            continue;
        }
        let Some(trouble) = trouble else {
            tracing::info!("{}", plain(&say!(language, "bot-recovered", bot = bot.name())));
            continue;
        };
        // The gateway reports a bot that has stopped, since it may be the last.
        if !matches!(condition.link, Link::Stopped(_)) {
            tracing::warn!(
                "{}",
                plain(&format!("{} {}", describe(&bot, &trouble, language), say!(language, "bot-retrying")))
            );
        }
        if !trouble.is_passing()
            && !raised.as_ref().is_some_and(|(known, at)| *known == trouble && at.elapsed() < REMIND_AFTER)
        {
            raised = Some((trouble.clone(), Instant::now()));
            let _ = alerts.send(Alert::Bot(Arc::clone(&bot), trouble));
        }
    }
}
