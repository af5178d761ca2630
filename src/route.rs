//! The address of a chat on one of the bots, and who is asking from where.

use caravan_bots::{Chat, MessageId, Sender};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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

    pub fn origin(&self, actor: OwnerId, sender: Sender) -> Origin {
        let (owner, language) = (self.owner, self.language);
        Origin { owner, actor, sender, route: Some(self.clone()), conversation: self.conversation(), language }
    }

    pub fn history(&self) -> History {
        History { owner: self.owner, conversation: self.conversation() }
    }
}

/// Rights follow the actor; memory, files and the bill follow the owner.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub owner: OwnerId,
    pub actor: OwnerId,
    pub sender: Sender,
    /// `None` for a session of the API.
    pub route: Option<Route>,
    pub conversation: String,
    pub language: Language,
}

impl Origin {
    pub fn history(&self) -> History {
        History { owner: self.owner, conversation: self.conversation.clone() }
    }

    /// For what comes later, and answers no message.
    pub fn unprompted(&self) -> Self {
        Self { route: self.route.clone().map(|route| Route { reply_to: None, ticket: None, ..route }), ..self.clone() }
    }

    pub fn is_group(&self) -> bool {
        self.route.as_ref().is_some_and(|route| route.chat.is_group)
    }
}

/// What a job does with its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobMode)]
pub enum Work {
    /// Sends it, with no model call.
    #[default]
    Text,
    Turn,
    Team,
    Oasis,
}
