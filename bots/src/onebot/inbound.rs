//! Translates a bridge's message events into Caravan's updates.

use std::time::Duration;

use serde::Deserialize;

use super::Action;
use super::bridge::Bridge;
use super::segments::Segments;
use crate::net::Loose;
use crate::{Addressee, Attachment, Chat, Event, MediaKind, Message, Quote, Sender, Update};

/// Later messages wait for this, and a quote is only context.
const QUOTE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub struct Posted {
    self_id: Loose,
    #[serde(default)]
    time: i64,
    message_type: String,
    message_id: Loose,
    user_id: Loose,
    group_id: Option<Loose>,
    group_name: Option<String>,
    /// Set where the sender's id is one that all anonymous members share.
    anonymous: Option<serde::de::IgnoredAny>,
    message: Segments,
    #[serde(default)]
    sender: Profile,
}

#[derive(Default, Deserialize)]
struct Profile {
    user_id: Option<Loose>,
    nickname: Option<String>,
    card: Option<String>,
    role: Option<String>,
}

impl Profile {
    fn name(&self) -> String {
        self.card.clone().filter(|card| !card.is_empty()).or_else(|| self.nickname.clone()).unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct Original {
    sender: Profile,
    message: Segments,
}

#[derive(Default)]
struct Reading {
    text: String,
    attachments: Vec<Attachment>,
    mentions_us: bool,
    quoted: Option<String>,
}

pub async fn translate(bridge: &Bridge, posted: Posted) -> Option<Update> {
    let (me, user, id) = (&posted.self_id.0, &posted.user_id.0, &posted.message_id.0);
    let chat = match posted.message_type.as_str() {
        _ if user == me || posted.anonymous.is_some() => return None,
        "private" => Chat::private(user),
        "group" => Chat { id: posted.group_id?.0, topic: None, is_group: true },
        _ => return None,
    };
    let Reading { text, attachments, mentions_us, quoted } = read(posted.message, me);
    if text.is_empty() && attachments.is_empty() && !mentions_us {
        return None;
    }
    let quote = match quoted {
        Some(quoted) => Some(quote(bridge, quoted, me).await),
        None => None,
    };
    let replies_to_us = quote.as_ref().is_some_and(|quote| quote.author.is_none());
    let addressee = if !chat.is_group || mentions_us || replies_to_us { Addressee::Us } else { Addressee::Anyone };
    let message =
        Message { id: id.clone(), sent_at: posted.time, text, addressee, quote, attachments, ..Message::default() };
    let is_admin = posted.sender.role.as_deref().map(|role| matches!(role, "owner" | "admin"));
    Some(Update {
        // A bridge's message ids are short hashes, or counters that start again.
        id: format!("{me}:{}:{id}:{}", chat.id, posted.time),
        chat,
        title: posted.group_name,
        sender: Sender {
            id: user.clone(),
            name: posted.sender.name(),
            language: Some("zh".to_owned()),
            is_admin,
            is_anonymous: false,
        },
        ticket: None,
        event: Event::Message(Box::new(message)),
    })
}

fn read(segments: Segments, me: &str) -> Reading {
    let mut reading = Reading::default();
    for segment in segments.into_vec() {
        let data = segment.data.unwrap_or_default();
        let kind = match segment.kind.as_str() {
            "image" => MediaKind::Image,
            "record" => MediaKind::Audio,
            "video" => MediaKind::Video,
            "file" => MediaKind::File,
            kind => {
                match (kind, data.qq) {
                    ("text", _) => reading.text += &data.text.unwrap_or_default(),
                    ("at", Some(Loose(id))) if id == me => reading.mentions_us = true,
                    ("at", Some(Loose(id))) => {
                        reading.text += &format!("@{}", data.name.unwrap_or(id).trim_start_matches('@'))
                    }
                    ("reply", _) => reading.quoted = data.id.map(|id| id.0),
                    (other, _) => reading.text += &format!("[{other}]"),
                }
                continue;
            }
        };
        let handle = data
            .url
            .filter(|url| url.contains("://"))
            .or(data.file_id)
            .or_else(|| data.file.clone())
            .unwrap_or_default();
        reading.attachments.push(Attachment { kind, handle, name: data.name.or(data.file), mime: None });
    }
    Reading { text: reading.text.trim().to_owned(), ..reading }
}

/// An event names the message that it quotes, and only the bridge knows what that said.
async fn quote(bridge: &Bridge, id: String, me: &str) -> Quote {
    let fetch = async { bridge.call::<Original>(Action::Fetch { message_id: id.parse().ok()? }).await.ok()? };
    match tokio::time::timeout(QUOTE_TIMEOUT, fetch).await {
        Ok(Some(Original { sender, message })) => {
            let is_ours = sender.user_id.as_ref().is_some_and(|user| user.0 == me);
            Quote { id: Some(id), author: (!is_ours).then(|| sender.name()), text: read(message, me).text }
        }
        _ => Quote { id: Some(id), author: Some(String::new()), text: String::new() },
    }
}
