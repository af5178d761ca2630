//! Translates QQ's events into Caravan's updates.

use std::sync::Arc;

use base64::prelude::*;
use jiff::Timestamp;
use reqwest::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::api::Api;
use super::scene::Scene;
use super::send::Ticket;
use super::wire::{self, Frame};
use crate::{Addressee, Attachment, Event, MediaKind, Message, Quote, Sender, Update};

const QUOTING: u32 = 103;
/// A guild's admin, its owner, and a channel's admin.
const GUILD_ADMIN_ROLES: [&str; 3] = ["2", "4", "5"];

/// `None` for an event that asks nothing of us.
pub fn translate(api: &Arc<Api>, frame: &Frame) -> Option<Update> {
    match frame.kind.as_deref()? {
        kind @ ("C2C_MESSAGE_CREATE"
        | "GROUP_AT_MESSAGE_CREATE"
        | "GROUP_MESSAGE_CREATE"
        | "AT_MESSAGE_CREATE"
        | "DIRECT_MESSAGE_CREATE") => message(kind, &frame.data()?),
        "INTERACTION_CREATE" => {
            let press: wire::Interaction = frame.data()?;
            acknowledge(api, press.id.clone());
            let event = Event::Press { action: press.data.resolved.button_data?, message: None };
            let user = press.group_member_openid.or(press.user_openid)?;
            Some(update(press.id, frame, press.group_openid.as_deref(), &user, event))
        }
        kind @ ("GROUP_ADD_ROBOT" | "FRIEND_ADD" | "GROUP_MSG_RECEIVE" | "C2C_MSG_RECEIVE") => {
            let change: wire::Change = frame.data()?;
            let event = if kind == "GROUP_ADD_ROBOT" { Event::Joined { hears_mentions: true } } else { Event::Opened };
            let user = change.op_member_openid.or(change.openid)?;
            Some(update(frame.id.clone()?, frame, change.group_openid.as_deref(), &user, event))
        }
        _ => None,
    }
}

fn update(id: String, frame: &Frame, group: Option<&str>, user: &str, event: Event) -> Update {
    let chat = group.map_or(Scene::Private(user), Scene::Group).chat();
    let ticket = frame.id.as_deref().map(|id| Ticket::Event(id).encode());
    Update { id, chat, title: None, sender: sender(user, None, None), ticket, event }
}

fn sender(id: &str, name: Option<&String>, is_admin: Option<bool>) -> Sender {
    Sender {
        id: id.to_owned(),
        name: name.cloned().unwrap_or_default(),
        language: Some("zh".to_owned()),
        is_admin,
        is_anonymous: false,
    }
}

/// Ends the spinner on a pressed button.
fn acknowledge(api: &Arc<Api>, press: String) {
    #[derive(Serialize)]
    struct Outcome {
        code: u8,
    }
    let api = Arc::clone(api);
    tokio::spawn(async move {
        api.call::<IgnoredAny>(|| api.request(Method::PUT, &["interactions", &press]).json(&Outcome { code: 0 })).await
    });
}

fn message(kind: &str, message: &wire::Message) -> Option<Update> {
    let author = &message.author;
    let (scene, user) = match kind {
        "C2C_MESSAGE_CREATE" => (Scene::Private(author.user_openid.as_deref()?), &author.user_openid),
        "AT_MESSAGE_CREATE" => (Scene::Channel(message.channel_id.as_deref()?), &author.id),
        "DIRECT_MESSAGE_CREATE" => (Scene::Direct(message.guild_id.as_deref()?), &author.id),
        _ => (Scene::Group(message.group_openid.as_deref()?), &author.member_openid),
    };
    let guild_roles = message.member.as_ref().and_then(|member| member.roles.as_ref());
    let is_admin = (author.member_role.as_deref().map(|role| matches!(role, "owner" | "admin")))
        .or(guild_roles.map(|roles| roles.iter().any(|role| GUILD_ADMIN_ROLES.contains(&role.as_str()))));
    Some(Update {
        id: message.id.clone(),
        chat: scene.chat(),
        title: None,
        sender: sender(user.as_deref()?, author.username.as_ref(), is_admin),
        ticket: Some(Ticket::Message(&message.id).encode()),
        event: Event::Message(Box::new(read(kind, scene, message))),
    })
}

fn read(kind: &str, scene: Scene<'_>, message: &wire::Message) -> Message {
    let mentions = message.mentions.as_deref().unwrap_or_default();
    let mut text = without_tags(message.content.as_deref().unwrap_or_default(), mentions, scene.is_guild());
    let mut attachments = Vec::new();
    for file in message.attachments.iter().flatten() {
        match file.asr_refer_text.as_deref().filter(|words| !words.trim().is_empty()) {
            Some(words) => text.extend(["\n", words]),
            None => attachments.push(attachment(file)),
        }
    }
    let names_us = mentions.iter().any(|user| user.is_you && user.scope.as_deref() != Some("all"));
    let addressee = match kind {
        _ if message.author.bot => Addressee::NotUs,
        "GROUP_MESSAGE_CREATE" if !names_us => Addressee::Anyone,
        _ => Addressee::Us,
    };
    let (id, text) = (message.id.clone(), text.trim().to_owned());
    let sent_at = message.timestamp.as_ref().and_then(|time| time.0.parse().ok()).map_or(0, Timestamp::as_second);
    let is_spoken = attachments.len() < message.attachments.iter().flatten().count();
    Message { id, sent_at, text, addressee, quote: quote(message), attachments, is_spoken, ..Message::default() }
}

fn quote(message: &wire::Message) -> Option<Quote> {
    if let Some(reference) = &message.message_reference {
        return Some(Quote {
            id: Some(reference.message_id.clone()),
            author: Some(String::new()),
            text: String::new(),
        });
    }
    let original = message.msg_elements.as_ref()?.first().filter(|_| message.message_type == Some(QUOTING))?;
    let mut extras = message.message_scene.iter().flat_map(|extras| &extras.ext).flatten();
    let id = extras.find_map(|extra| extra.strip_prefix("ref_msg_idx=")).or(original.msg_idx.as_deref());
    let author = match &original.author {
        Some(author) if author.bot => None,
        author => Some(author.as_ref().and_then(|author| author.username.clone()).unwrap_or_else(|| "?".to_owned())),
    };
    let text = without_tags(original.content.as_deref().unwrap_or_default(), &[], false).trim().to_owned();
    Some(Quote { id: id.map(str::to_owned), author, text })
}

fn attachment(file: &wire::File) -> Attachment {
    let mime = file.content_type.as_deref().unwrap_or_default();
    let kind = match mime.split('/').next() {
        Some("image") => MediaKind::Image,
        Some("video") => MediaKind::Video,
        Some("voice" | "audio") => MediaKind::Audio,
        _ => MediaKind::File,
    };
    // Voice comes as SILK, which little but QQ can play.
    let (url, mime) =
        file.voice_wav_url.as_ref().filter(|url| !url.is_empty()).map_or((&file.url, mime), |url| (url, "audio/wav"));
    let handle = if url.contains("://") { url.clone() } else { format!("https://{}", url.trim_start_matches('/')) };
    Attachment { kind, handle, name: file.filename.clone(), mime: mime.contains('/').then(|| mime.to_owned()) }
}

/// Spells out mentions and emoji, and drops the mention of us.
fn without_tags(content: &str, mentions: &[wire::User], is_guild: bool) -> String {
    let spell = |tag: &str| {
        if let Some(id) = tag.strip_prefix('@').map(|id| id.trim_start_matches('!')) {
            let user = mentions
                .iter()
                .find(|user| [&user.id, &user.member_openid].iter().any(|known| known.as_deref() == Some(id)))?;
            let is_us = user.is_you || is_guild && user.bot;
            return Some(if is_us { String::new() } else { format!("@{}", user.username.as_deref().unwrap_or(id)) });
        }
        tag.starts_with("faceType=").then(|| format!("[{}]", face_name(tag).unwrap_or_else(|| "🙂".to_owned())))
    };
    let mut pieces = content.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text += &piece
            .split_once('>')
            .and_then(|(tag, rest)| Some(spell(tag)? + rest))
            .unwrap_or_else(|| format!("<{piece}"));
    }
    if is_guild { text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") } else { text }
}

fn face_name(tag: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Face {
        text: String,
    }
    let encoded = tag.split_once("ext=\"")?.1.split('"').next()?;
    let face: Face = serde_json::from_slice(&BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(face.text).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_that_is_no_tag_is_kept(text in "([a你<>@!\" ]|<@x>|faceType)*") {
            prop_assert_eq!(without_tags(&text, &[], false), text);
        }
    }

    #[test]
    fn fuzz_qq_messages() {
        let sample = r#"{"id": "m", "timestamp": "2027-01-05T10:00:00+08:00", "group_openid": "g", "channel_id": "c",
        "content": "<@!me> hi <@you> &lt;<faceType=1,faceId=\"5\",ext=\"eyJ0ZXh0IjoiYSJ9\">", "message_type": 103,
        "author": {"id": "a", "member_openid": "a", "member_role": "admin"}, "message_scene": {"ext": ["ref_msg_idx=1"]},
        "mentions": [{"id": "me", "is_you": true}, {"id": "you", "username": "乙"}], "msg_elements": [{"content": "q"}],
        "attachments": [{"url": "//a/b", "content_type": "image/png", "filename": "b.png"}]}"#;
        crate::fuzz::fuzz(&[sample], |json| {
            let Ok(sent) = serde_json::from_str(json) else { return false };
            ["GROUP_AT_MESSAGE_CREATE", "AT_MESSAGE_CREATE"].map(|kind| message(kind, &sent).is_some()).contains(&true)
        });
    }
}
