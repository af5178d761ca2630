//! What channels carry, in terms that no platform owns. These values are stored, so their fields are a format.

use serde::{Deserialize, Serialize};

/// A platform's name for a message, unique within its chat.
pub type MessageId = String;

/// Rows of buttons.
pub type Keyboard = Vec<Vec<Button>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    /// Comes back in [`Event::Press`]. At most 64 bytes.
    pub action: String,
    /// Opened in place of the action, where the chat can show web apps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app: Option<url::Url>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    pub id: String,
    pub topic: Option<String>,
    pub is_group: bool,
}

impl Chat {
    /// The one-to-one chat with a user.
    pub fn private(user: &str) -> Self {
        Self { id: user.to_owned(), topic: None, is_group: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    pub id: String,
    pub name: String,
    /// An IETF tag, where the platform tells.
    pub language: Option<String>,
    /// Whether they run the group, where the platform tells.
    pub is_admin: Option<bool>,
    /// Many people can write under this id.
    #[serde(default)]
    pub is_anonymous: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    /// The same each time the platform delivers this update, and different for every other update of the channel.
    pub id: String,
    pub chat: Chat,
    /// The group's name.
    pub title: Option<String>,
    pub sender: Sender,
    /// What replies must name, on a channel that has a [`ReplyWindow`](crate::ReplyWindow).
    pub ticket: Option<String>,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Message(Box<Message>),
    /// A button was pressed, on this message if the platform still knows it.
    Press {
        action: String,
        message: Option<MessageId>,
    },
    /// The stop button of a streaming draft was pressed.
    StopDraft {
        draft: u64,
    },
    /// The bot was added to a group.
    Joined {
        hears_mentions: bool,
    },
    /// The chat takes messages again.
    Opened,
    /// The group that had the id `from` now has this update's.
    Moved {
        from: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    /// Seconds since the epoch, by the platform's clock.
    pub sent_at: i64,
    /// Without a leading mention of the bot.
    pub text: String,
    pub addressee: Addressee,
    pub quote: Option<Quote>,
    pub forwarded_from: Option<String>,
    pub attachments: Vec<Attachment>,
    /// The text is the platform's transcript of a voice note.
    #[serde(default)]
    pub is_spoken: bool,
    pub sequel: Option<Sequel>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addressee {
    /// A private message, a mention or a reply to the bot.
    #[default]
    Us,
    /// Group talk.
    Anyone,
    /// A command for another bot, or anything that a bot wrote.
    NotUs,
}

/// The message that a message replies to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    pub id: Option<MessageId>,
    /// `None` when the bot wrote it.
    pub author: Option<String>,
    pub text: String,
}

/// Why more of the same message may be about to arrive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sequel {
    /// The client cut a long paste here, and dropped `gap` at the cut.
    Paste {
        gap: String,
    },
    Album {
        id: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: MediaKind,
    /// What the channel needs to download it.
    pub handle: String,
    pub name: Option<String>,
    pub mime: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MediaKind {
    Image,
    Audio,
    Video,
    File,
}

/// A file on its way out.
#[derive(Clone, Debug)]
pub struct Media {
    pub kind: MediaKind,
    pub name: String,
    pub bytes: Vec<u8>,
}
