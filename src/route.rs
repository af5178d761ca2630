//! The address of a chat on one of the bots.

use caravan_bots::{Chat, MessageId};
use serde::{Deserialize, Serialize};

use crate::agent::history::History;
use crate::store::{self, OwnerId, Reader};
use crate::text::Language;

/// Where an answer goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Whose chat it is: the person's if it is private, otherwise the group's.
    pub owner: OwnerId,
    pub bot: String,
    pub chat: Chat,
    /// The message that it answers.
    pub reply_to: Option<MessageId>,
    /// That message's right to be answered, where replies are counted.
    pub ticket: Option<String>,
    pub language: Language,
}

impl Route {
    /// Names the conversation among its owner's. A group's id is left out because it can change.
    pub fn conversation(&self) -> String {
        let Chat { id, topic, is_group } = &self.chat;
        format!("{}/{}/{}", self.bot, if *is_group { "" } else { id }, topic.as_deref().unwrap_or_default())
    }

    /// For a stored route, whose owner may have been joined to another since.
    pub fn followed(self, reader: &impl Reader) -> store::Result<Self> {
        Ok(Self { owner: reader.heir(self.owner)?, ..self })
    }

    pub fn history(&self) -> History {
        History { owner: self.owner, conversation: self.conversation() }
    }
}
