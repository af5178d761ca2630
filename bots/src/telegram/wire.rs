//! The parts of Telegram's objects that Caravan reads. teloxide's lose the content of newer kinds of message.

use serde::Deserialize;

use super::rich_message::RichNode;

#[derive(Deserialize)]
pub struct Me {
    pub id: i64,
    pub username: String,
    #[serde(default)]
    pub can_read_all_group_messages: bool,
}

#[derive(Deserialize)]
pub struct Sent {
    pub message_id: i64,
}

/// One unreadable update must not hold up the rest of its batch.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Envelope {
    Known(Box<Update>),
    Unreadable { update_id: i64 },
}

impl Envelope {
    pub fn id(&self) -> i64 {
        match self {
            Self::Known(update) => update.update_id,
            Self::Unreadable { update_id } => *update_id,
        }
    }
}

#[derive(Deserialize)]
pub struct Update {
    pub update_id: i64,
    pub message: Option<Message>,
    pub callback_query: Option<CallbackQuery>,
    pub my_chat_member: Option<MembershipChange>,
    pub stopped_message_generation: Option<StoppedDraft>,
}

#[derive(Deserialize)]
pub struct User {
    pub id: i64,
    #[serde(default)]
    pub is_bot: bool,
    #[serde(default)]
    pub first_name: String,
    pub last_name: Option<String>,
    pub language_code: Option<String>,
}

impl User {
    pub fn name(&self) -> String {
        self.last_name.as_ref().map_or_else(|| self.first_name.clone(), |last| format!("{} {last}", self.first_name))
    }
}

#[derive(Deserialize)]
pub struct Chat {
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: String,
    pub title: Option<String>,
    pub first_name: Option<String>,
}

impl Chat {
    pub fn name(&self) -> String {
        self.title.clone().or_else(|| self.first_name.clone()).unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub struct Message {
    pub message_id: i64,
    #[serde(default)]
    pub date: i64,
    pub chat: Chat,
    pub from: Option<User>,
    pub sender_chat: Option<Chat>,
    pub message_thread_id: Option<i64>,
    #[serde(default)]
    pub is_topic_message: bool,
    #[serde(alias = "caption")]
    pub text: Option<String>,
    #[serde(default, alias = "caption_entities")]
    pub entities: Vec<Entity>,
    pub rich_message: Option<RichNode>,
    pub reply_to_message: Option<Box<Message>>,
    pub external_reply: Option<ExternalReply>,
    pub quote: Option<TextQuote>,
    pub forward_origin: Option<Origin>,
    pub forum_topic_created: Option<serde::de::IgnoredAny>,
    pub migrate_to_chat_id: Option<i64>,
    pub migrate_from_chat_id: Option<i64>,
    pub media_group_id: Option<String>,
    #[serde(default)]
    pub photo: Vec<File>,
    pub document: Option<File>,
    #[serde(alias = "audio")]
    pub voice: Option<File>,
    #[serde(alias = "video_note")]
    pub video: Option<File>,
    pub sticker: Option<Sticker>,
    pub location: Option<Location>,
    pub contact: Option<Contact>,
    pub poll: Option<Poll>,
    pub dice: Option<Dice>,
}

/// Offsets and lengths count UTF-16 units.
#[derive(Deserialize)]
pub struct Entity {
    #[serde(rename = "type")]
    pub kind: String,
    pub offset: usize,
    pub length: usize,
    pub url: Option<String>,
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct TextQuote {
    pub text: String,
}

#[derive(Deserialize)]
pub struct ExternalReply {
    pub origin: Origin,
}

#[derive(Deserialize)]
pub struct Origin {
    pub sender_user: Option<User>,
    pub sender_user_name: Option<String>,
    #[serde(alias = "sender_chat")]
    pub chat: Option<Chat>,
}

impl Origin {
    pub fn name(&self) -> String {
        let named = self.sender_user.as_ref().map(User::name).or_else(|| self.chat.as_ref().map(Chat::name));
        named.or_else(|| self.sender_user_name.clone()).unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub struct File {
    pub file_id: String,
    pub file_name: Option<String>,
    pub mime_type: Option<String>,
    #[serde(default)]
    pub width: u32,
}

#[derive(Deserialize)]
pub struct Sticker {
    pub emoji: Option<String>,
}

#[derive(Deserialize)]
pub struct Location {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Deserialize)]
pub struct Contact {
    pub first_name: String,
    pub phone_number: String,
}

#[derive(Deserialize)]
pub struct Poll {
    pub question: String,
    pub options: Vec<TextQuote>,
}

#[derive(Deserialize)]
pub struct Dice {
    pub emoji: String,
    pub value: u8,
}

#[derive(Deserialize)]
pub struct CallbackQuery {
    pub id: String,
    pub from: User,
    pub message: Option<Message>,
    pub data: Option<String>,
}

#[derive(Deserialize)]
pub struct MembershipChange {
    pub chat: Chat,
    pub from: User,
    pub old_chat_member: Member,
    pub new_chat_member: Member,
}

#[derive(Deserialize)]
pub struct Member {
    pub status: String,
}

#[derive(Deserialize)]
pub struct StoppedDraft {
    pub chat: Chat,
    pub message_thread_id: Option<i64>,
    pub draft_id: u64,
}

#[derive(Deserialize)]
pub struct WebhookInfo {
    pub url: String,
    pub pending_update_count: u64,
    pub last_error_date: Option<i64>,
    pub last_error_message: Option<String>,
}
