//! The parts of QQ's frames and events that Caravan reads.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::net::Loose;

pub const EVENT: u8 = 0;

/// What the WebSocket and the webhook both carry.
#[derive(Deserialize)]
pub struct Frame {
    pub op: u8,
    #[serde(rename = "d")]
    data: Option<Box<RawValue>>,
    #[serde(rename = "s")]
    pub sequence: Option<u64>,
    #[serde(rename = "t")]
    pub kind: Option<String>,
    pub id: Option<String>,
}

impl Frame {
    pub fn data<T: DeserializeOwned>(&self) -> Option<T> {
        let read = serde_json::from_str(self.data.as_ref().map_or("null", |data| data.get()));
        // The error would quote the event, which can hold a token.
        read.inspect_err(|_| tracing::warn!("QQ sent an event ({:?}) in a shape that Caravan cannot read.", self.kind))
            .ok()
    }
}

#[derive(Deserialize)]
pub struct Message {
    pub id: String,
    pub content: Option<String>,
    pub timestamp: Option<Loose>,
    pub author: User,
    pub group_openid: Option<String>,
    pub guild_id: Option<String>,
    pub channel_id: Option<String>,
    pub member: Option<GuildMember>,
    pub mentions: Option<Vec<User>>,
    pub attachments: Option<Vec<File>>,
    pub message_type: Option<u32>,
    pub message_scene: Option<Extras>,
    pub msg_elements: Option<Vec<Element>>,
    pub message_reference: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: Option<String>,
    pub user_openid: Option<String>,
    pub member_openid: Option<String>,
    pub username: Option<String>,
    pub member_role: Option<String>,
    pub bot: bool,
    pub is_you: bool,
    /// Of a mention: `all` if it was of everyone.
    pub scope: Option<String>,
}

#[derive(Deserialize)]
pub struct GuildMember {
    pub roles: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct File {
    pub url: String,
    pub content_type: Option<String>,
    pub filename: Option<String>,
    pub voice_wav_url: Option<String>,
    pub asr_refer_text: Option<String>,
}

#[derive(Deserialize)]
pub struct Extras {
    /// Each is `name=value`.
    pub ext: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Element {
    pub msg_idx: Option<String>,
    pub content: Option<String>,
    pub author: Option<User>,
}

#[derive(Deserialize)]
pub struct Reference {
    pub message_id: String,
}

#[derive(Deserialize)]
pub struct Interaction {
    pub id: String,
    pub user_openid: Option<String>,
    pub group_openid: Option<String>,
    pub group_member_openid: Option<String>,
    pub data: InteractionData,
}

#[derive(Deserialize)]
pub struct InteractionData {
    pub resolved: Resolved,
}

#[derive(Deserialize)]
pub struct Resolved {
    pub button_data: Option<String>,
}

/// Someone added the bot, or let it write freely.
#[derive(Deserialize)]
pub struct Change {
    pub openid: Option<String>,
    pub group_openid: Option<String>,
    pub op_member_openid: Option<String>,
}

#[derive(Deserialize)]
pub struct Sent {
    pub id: Option<String>,
    ext_info: Option<SentExtras>,
}

#[derive(Deserialize)]
struct SentExtras {
    ref_idx: Option<String>,
}

impl Sent {
    /// The name by which a quote refers to the message.
    pub fn quoted_as(self) -> Option<String> {
        self.ext_info.and_then(|extras| extras.ref_idx).or(self.id)
    }
}
