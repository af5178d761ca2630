//! The configured bots, and the address of a chat on one of them.

use std::sync::Arc;

use caravan_bots::telegram::Telegram;
use caravan_bots::terminal::Terminal;
use caravan_bots::{Channel, Chat, Courier, MessageId};
use serde::{Deserialize, Serialize};

use crate::agent::history::History;
use crate::config::{BotSettings, Platform};
use crate::people::{Gate, Party};
use crate::store::OwnerId;
use crate::text::Language;

pub struct Bot {
    pub gate: Gate,
    pub courier: Courier,
    /// False where only the operator can ever write.
    pub takes_guests: bool,
}

impl Bot {
    pub fn new(settings: &BotSettings) -> reqwest::Result<Self> {
        let (channel, realm): (Arc<dyn Channel>, &str) = match &settings.platform {
            Platform::Telegram(telegram) => (Arc::new(Telegram::new(telegram)?), "telegram"),
            Platform::Terminal => (Arc::new(Terminal::default()), "terminal"),
        };
        let (gate, takes_guests) =
            (Gate::new(&settings.name, realm, &settings.allowed), !matches!(settings.platform, Platform::Terminal));
        Ok(Self { gate, courier: Courier::new(channel), takes_guests })
    }

    pub fn name(&self) -> &str {
        &self.gate.bot
    }
}

#[derive(Clone)]
pub struct Bots(pub Arc<[Arc<Bot>]>);

impl Bots {
    /// Stored work can name a bot that this process does not run. It waits for one that does.
    pub fn named(&self, name: &str) -> Option<&Arc<Bot>> {
        self.0.iter().find(|bot| bot.name() == name)
    }

    pub fn is_operator(&self, party: &Party) -> bool {
        self.0.iter().any(|bot| bot.gate.is_operator(party))
    }
}

/// Where an answer goes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    /// Whose chat it is: the person's if it is private, otherwise the group's.
    pub owner: OwnerId,
    pub bot: String,
    pub chat: Chat,
    /// The message that it answers.
    pub reply_to: Option<MessageId>,
    pub language: Language,
}

impl Route {
    /// Names the conversation among its owner's. A group's id is left out because it can change.
    pub fn conversation(&self) -> String {
        let Chat { id, topic, is_group } = &self.chat;
        format!("{}/{}/{}", self.bot, if *is_group { "" } else { id }, topic.as_deref().unwrap_or_default())
    }

    pub fn history(&self) -> History {
        History { owner: self.owner, conversation: self.conversation() }
    }
}
