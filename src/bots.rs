//! The configured bots. This is the last place that knows which platform each is on.

use std::collections::HashSet;
use std::sync::Arc;

use caravan_bots::onebot::OneBot;
use caravan_bots::qq::Qq;
use caravan_bots::telegram::Telegram;
use caravan_bots::terminal::{self, Terminal};
use caravan_bots::{Abilities, Channel, Courier, Trouble};

use crate::config::{Answerer, BotSettings, Kind, Platform};
use crate::people::credentials::API;
use crate::people::{Alias, Gate, Party};
use crate::route::Route;
use crate::text::{Language, say};

const TERMINAL: &str = "terminal";

/// Whoever starts the process, who is always an operator.
pub fn at_terminal() -> Alias {
    Alias::person(TERMINAL, terminal::USER)
}

pub struct Bot {
    pub gate: Gate,
    pub courier: Courier,
    pub answerer: Answerer,
    /// `None` for the terminal.
    pub kind: Option<Kind>,
}

impl Bot {
    pub fn name(&self) -> &str {
        &self.gate.bot
    }

    /// False where only the operator can ever write.
    pub fn takes_guests(&self) -> bool {
        self.kind.is_some()
    }

    pub fn explain(&self, trouble: &Trouble, language: Language) -> String {
        self.kind.map(|kind| explain(kind, self.name(), trouble, language)).unwrap_or_default()
    }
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
        let listed = settings.iter().filter_map(listed_operator);
        let operators: Arc<HashSet<Alias>> = Arc::new(listed.chain([at_terminal()]).collect());
        let mut bots = Vec::new();
        for BotSettings { name, platform, allowed, answerer, .. } in settings {
            let channel: Arc<dyn Channel> = match platform {
                Platform::Telegram(settings) => Arc::new(Telegram::new(settings)?),
                Platform::Qq(settings) => Arc::new(Qq::new(settings)?),
                Platform::OneBot(settings) => Arc::new(OneBot::new(settings)),
            };
            let gate = Gate::new(name, &realm(platform), allowed, Arc::clone(&operators));
            bots.push(Bot {
                gate,
                courier: Courier::new(channel),
                answerer: answerer.clone(),
                kind: Some(platform.kind()),
            });
        }
        if with_terminal {
            let gate = Gate::new(TERMINAL, TERMINAL, &Default::default(), operators);
            let courier = Courier::new(Arc::new(Terminal::default()));
            bots.push(Bot { gate, courier, answerer: Answerer::default(), kind: None });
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
