//! The configured bots. This is the last place that knows which platform each is on.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use caravan_bots::onebot::OneBot;
use caravan_bots::qq::Qq;
use caravan_bots::telegram::Telegram;
use caravan_bots::terminal::{self, Terminal};
use caravan_bots::{Abilities, Channel, Courier, Link, Trouble};

use crate::config::{Answerer, BotSettings, Kind, Platform};
use crate::current::Current;
use crate::people::credentials::API;
use crate::people::{Alias, Gate, Party};
use crate::route::Route;
use crate::text::{Language, say};

const TERMINAL: &str = "terminal";
const LONGEST_CHECK: Duration = Duration::from_secs(10);

/// Whoever starts the process, who is always an operator.
pub fn at_terminal() -> Alias {
    Alias::person(TERMINAL, terminal::USER)
}

pub struct Bot {
    pub gate: Gate,
    /// It outlasts any change of the settings that leaves the connection as it is.
    pub courier: Arc<Courier>,
    pub answerer: Answerer,
    pub pairing: Current<Pairing>,
    /// `None` for the terminal.
    platform: Option<Platform>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Pairing {
    #[default]
    Unknown,
    /// It has no operator. With the Markdown that says how to become one.
    Offered(String),
    Done,
}

impl Bot {
    pub fn name(&self) -> &str {
        &self.gate.bot
    }

    pub fn kind(&self) -> Option<Kind> {
        self.platform.as_ref().map(Platform::kind)
    }

    /// False where only the operator can ever write.
    pub fn takes_guests(&self) -> bool {
        self.platform.is_some()
    }

    pub fn explain(&self, trouble: &Trouble, language: Language) -> String {
        self.kind().map(|kind| explain(kind, self.name(), trouble, language)).unwrap_or_default()
    }

    /// Its connection, and its last traffic.
    pub fn describe(&self, language: Language, with_cause: bool) -> String {
        let health = self.courier.health();
        let condition = health.condition().borrow().clone();
        let state = match condition.link {
            Link::Up if condition.blocked.is_none() => say!(language, "link-up"),
            Link::Up => say!(language, "link-blocked"),
            Link::Connecting | Link::Retrying(_) => say!(language, "link-connecting"),
            Link::Stopped(_) => say!(language, "link-stopped"),
        };
        let (received, sent) = (ago(health.since_received(), language), ago(health.since_sent(), language));
        let mut line = say!(language, "status-bot", bot = self.name(), state = state, received = received, sent = sent);
        line.extend(
            condition
                .trouble()
                .filter(|_| with_cause)
                .map(|trouble| format!("\n⚠️ {}", self.explain(trouble, language))),
        );
        line
    }
}

fn ago(time: Option<Duration>, language: Language) -> String {
    match time.map(|time| time.as_secs()) {
        None => say!(language, "ago-never"),
        Some(seconds @ ..120) => say!(language, "ago-seconds", count = seconds),
        Some(seconds @ ..7200) => say!(language, "ago-minutes", count = seconds / 60),
        Some(seconds) => say!(language, "ago-hours", count = seconds / 3600),
    }
}

/// What a platform says of credentials that it takes.
pub enum Proof {
    Telegram {
        username: String,
        hears_groups: bool,
    },
    Qq,
    /// A bridge cannot be asked without taking its messages.
    Untried,
}

/// It leaves a bot that is listening undisturbed.
pub async fn check(platform: &Platform) -> Result<Proof, Trouble> {
    let unbuilt = |error| Trouble::Unreachable(caravan_bots::net::cause(&error));
    let ask = async {
        Ok(match platform {
            Platform::Telegram(settings) => {
                let bot = Telegram::new(settings).map_err(unbuilt)?;
                Proof::Telegram { username: bot.username().await?.to_owned(), hears_groups: bot.hears_groups().await? }
            }
            Platform::Qq(settings) => Qq::new(settings).map_err(unbuilt)?.check().await.map(|()| Proof::Qq)?,
            Platform::OneBot(_) => Proof::Untried,
        })
    };
    let silent = |_| Err(Trouble::Unreachable(format!("silent for {LONGEST_CHECK:?}")));
    tokio::time::timeout(LONGEST_CHECK, ask).await.unwrap_or_else(silent)
}

/// The cause and the cure, as Markdown.
pub fn explain(kind: Kind, bot: &str, trouble: &Trouble, language: Language) -> String {
    let setting = |key| kind.setting(bot, key);
    match (trouble, kind) {
        (Trouble::Credentials, Kind::Telegram) => say!(language, "bot-telegram-token", setting = setting("token")),
        (Trouble::Credentials, Kind::Qq) => {
            say!(language, "bot-qq-secret", id = setting("app_id"), secret = setting("secret"))
        }
        (Trouble::Credentials, Kind::OneBot) => say!(language, "bot-onebot-token", setting = setting("token")),
        (Trouble::Unreachable(cause), Kind::OneBot) => {
            say!(language, "bot-no-bridge", cause = cause, setting = setting("url"))
        }
        (Trouble::Unreachable(cause), _) => {
            say!(language, "bot-unreachable", platform = kind.title(), cause = cause, setting = setting("proxy"))
        }
        (Trouble::Stalled, _) => say!(language, "bot-stalled"),
        (Trouble::Rival, _) => say!(language, "bot-rival"),
        (Trouble::HasWebhook, _) => say!(language, "bot-has-webhook"),
        (Trouble::Address, _) => say!(language, "bot-address", setting = setting("proxy")),
        (Trouble::Rights(cause), _) => say!(language, "bot-rights", cause = cause),
        (Trouble::Delisted, _) => say!(language, "bot-delisted", setting = setting("api_url")),
        (Trouble::Banned, _) => say!(language, "bot-banned"),
        (Trouble::Protocol(code), _) => say!(language, "bot-protocol", code = code),
        (Trouble::AwaitingBridge, _) => say!(language, "bot-awaiting-bridge", path = path_of(bot)),
        (Trouble::SignedOut, _) => say!(language, "bot-signed-out"),
        (Trouble::NoListener(cause), _) => say!(language, "bot-no-listener", cause = cause),
    }
}

#[derive(Clone)]
pub struct Bots(pub Arc<[Arc<Bot>]>);

impl Bots {
    pub fn new(settings: &[BotSettings], with_terminal: bool) -> reqwest::Result<Self> {
        let terminal = with_terminal.then(|| Arc::new(Courier::new(Arc::new(Terminal::default()))));
        Self::build(settings, terminal, &[])
    }

    /// A bot keeps its connection if that is set as before, and has not stopped.
    pub fn renewed(&self, settings: &[BotSettings]) -> reqwest::Result<Self> {
        Self::build(settings, self.named(TERMINAL).map(|bot| Arc::clone(&bot.courier)), &self.0)
    }

    fn build(settings: &[BotSettings], terminal: Option<Arc<Courier>>, earlier: &[Arc<Bot>]) -> reqwest::Result<Self> {
        let listed = settings.iter().filter_map(listed_operator);
        let operators: Arc<HashSet<Alias>> = Arc::new(listed.chain([at_terminal()]).collect());
        let mut bots = Vec::new();
        for BotSettings { name, platform, allowed, answerer, .. } in settings {
            let is_kept = |bot: &&Arc<Bot>| {
                let has_stopped = matches!(bot.courier.health().condition().borrow().link, Link::Stopped(_));
                bot.name() == name && bot.platform.as_ref() == Some(platform) && !has_stopped
            };
            let (courier, pairing) = match earlier.iter().find(is_kept) {
                Some(bot) => (Arc::clone(&bot.courier), bot.pairing.clone()),
                None => (Arc::new(Courier::new(channel(platform)?)), Current::default()),
            };
            let gate = Gate::new(name, &realm(platform), allowed, Arc::clone(&operators));
            bots.push(Bot { gate, courier, answerer: answerer.clone(), pairing, platform: Some(platform.clone()) });
        }
        if let Some(courier) = terminal {
            let gate = Gate::new(TERMINAL, TERMINAL, &Default::default(), operators);
            let pairing = Current::new(Pairing::Done);
            bots.push(Bot { gate, courier, answerer: Answerer::default(), pairing, platform: None });
        }
        Ok(Self(bots.into_iter().map(Arc::new).collect()))
    }

    /// Stored work can name a bot that this process does not run. It waits for one that does.
    pub fn named(&self, name: &str) -> Option<&Arc<Bot>> {
        self.0.iter().find(|bot| bot.name() == name)
    }

    pub fn is_operator(&self, party: &Party) -> bool {
        party.is_operator
            || party.aliases.contains(&at_terminal())
            || self.0.iter().any(|bot| bot.gate.is_operator(party))
    }

    /// Whether they are served through any door. A user that a trusted caller has made needs no admission.
    pub fn serves(&self, party: &Party) -> bool {
        let is_user = party.admitted_by.contains(API)
            || !party.was_removed && party.aliases.iter().any(|alias| alias.realm == API);
        is_user || self.is_operator(party) || self.0.iter().any(|bot| bot.gate.admits(party))
    }

    pub fn abilities(&self, route: &Route) -> Option<Abilities> {
        Some(self.named(&route.bot)?.courier.abilities(&route.chat))
    }
}

pub fn listed_operator(bot: &BotSettings) -> Option<Alias> {
    Some(Alias::person(&realm(&bot.platform), bot.operator.as_ref()?))
}

fn channel(platform: &Platform) -> reqwest::Result<Arc<dyn Channel>> {
    Ok(match platform {
        Platform::Telegram(settings) => Arc::new(Telegram::new(settings)?),
        Platform::Qq(settings) => Arc::new(Qq::new(settings)?),
        Platform::OneBot(settings) => Arc::new(OneBot::new(settings)),
    })
}

/// Within which a platform's ids are unique. Each QQ bot knows people by ids of its own.
fn realm(platform: &Platform) -> String {
    match platform {
        Platform::Qq(settings) => format!("qq:{}", settings.app_id),
        other => other.kind().name().to_owned(),
    }
}

/// Where the listener serves a bot's webhook or bridge.
pub fn path_of(bot: &str) -> String {
    format!("/bots/{bot}")
}
