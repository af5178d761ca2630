//! Translates Telegram's updates into Caravan's.

use super::wire::{self, Me};
use crate::{Addressee, Attachment, Chat, Event, MediaKind, Message, Quote, Sender, Sequel, Update};

/// Clients cut a paste at the limit, or at a line or word shortly before it.
const MESSAGE_LIMIT: usize = 4096;
const SHORTEST_CUT_PASTE: usize = 4000;
const GENERAL_TOPIC: i64 = 1;

pub fn translate(update: wire::Update, me: &Me) -> Option<Update> {
    let id = format!("{}:{}", me.id, update.update_id);
    let build = |chat: &wire::Chat, topic: Option<i64>, sender, event| {
        let topic = topic.filter(|&topic| topic != GENERAL_TOPIC).map(|topic| topic.to_string());
        let place = Chat { id: chat.id.to_string(), topic, is_group: chat.kind != "private" };
        (chat.kind != "channel").then(|| Update {
            id,
            chat: place,
            title: chat.title.clone(),
            sender,
            ticket: None,
            event,
        })
    };
    if let Some(mut message) = update.message {
        let event = match (message.migrate_to_chat_id, message.migrate_from_chat_id) {
            (Some(to), _) => Event::Moved { from: std::mem::replace(&mut message.chat.id, to).to_string() },
            (_, Some(from)) => Event::Moved { from: from.to_string() },
            _ => Event::Message(Box::new(read(&message, me)?)),
        };
        build(&message.chat, topic(&message), author(&message), event)
    } else if let Some(press) = update.callback_query {
        let message = press.message?;
        let event = Event::Press { action: press.data?, message: Some(message.message_id.to_string()) };
        build(&message.chat, topic(&message), person(&press.from), event)
    } else if let Some(stopped) = update.stopped_message_generation {
        // Drafts exist only in private chats, whose id is their user's.
        let sender = Sender { id: stopped.chat.id.to_string(), ..Sender::default() };
        build(&stopped.chat, stopped.message_thread_id, sender, Event::StopDraft { draft: stopped.draft_id })
    } else {
        let change = update.my_chat_member?;
        let is_out = |member: &wire::Member| matches!(member.status.as_str(), "left" | "kicked");
        let joined =
            change.chat.kind != "private" && is_out(&change.old_chat_member) && !is_out(&change.new_chat_member);
        let hears_mentions = me.can_read_all_group_messages || change.new_chat_member.status == "administrator";
        build(&change.chat, None, person(&change.from), Event::Joined { hears_mentions }).filter(|_| joined)
    }
}

/// A plain chain of replies has a thread id too, and is no topic.
fn topic(message: &wire::Message) -> Option<i64> {
    message.message_thread_id.filter(|_| message.is_topic_message)
}

fn person(user: &wire::User) -> Sender {
    Sender { id: user.id.to_string(), name: user.name(), language: user.language_code.clone(), ..Sender::default() }
}

/// Behind `sender_chat`, `from` is a placeholder that all anonymous senders share.
fn author(message: &wire::Message) -> Sender {
    let anonymous = |chat: &wire::Chat| Sender {
        id: format!("chat{}", chat.id),
        name: chat.name(),
        is_anonymous: true,
        ..Sender::default()
    };
    match (&message.sender_chat, &message.from) {
        (None, Some(user)) => person(user),
        (chat, _) => anonymous(chat.as_ref().unwrap_or(&message.chat)),
    }
}

fn is_ours(message: &wire::Message, me: &Me) -> bool {
    message.from.as_ref().is_some_and(|user| user.id == me.id)
}

/// `None` for service messages.
fn read(message: &wire::Message, me: &Me) -> Option<Message> {
    let (text, named) = words(message, me);
    let attachments = attachments(message);
    if text.is_empty() && attachments.is_empty() {
        return None;
    }
    let quote = quote(message, me);
    let from_bot = message.sender_chat.is_none() && message.from.as_ref().is_some_and(|user| user.is_bot);
    let replies_to_us = quote.as_ref().is_some_and(|quote| quote.author.is_none());
    let addressee = match named {
        _ if message.chat.kind == "private" => Addressee::Us,
        _ if from_bot => Addressee::NotUs,
        Addressee::Anyone if replies_to_us => Addressee::Us,
        named => named,
    };
    let length = message.text.as_deref().map_or(0, |text| text.encode_utf16().count());
    let gap = if length < MESSAGE_LIMIT { "\n" } else { "" };
    let paste = (length >= SHORTEST_CUT_PASTE).then(|| Sequel::Paste { gap: gap.to_owned() });
    Some(Message {
        is_spoken: false,
        id: message.message_id.to_string(),
        sent_at: message.date,
        text,
        addressee,
        quote,
        forwarded_from: message.forward_origin.as_ref().map(wire::Origin::name),
        attachments,
        sequel: message.media_group_id.clone().map(|id| Sequel::Album { id }).or(paste),
    })
}

/// What a message says, and whom that names.
fn words(message: &wire::Message, me: &Me) -> (String, Addressee) {
    if let Some(text) = &message.text {
        return apply_entities(text, &message.entities, me);
    }
    let text = (message.rich_message.as_ref().map(|rich| rich.flatten()))
        .or_else(|| message.sticker.as_ref().map(|sticker| sticker.emoji.clone().unwrap_or_else(|| "🖼".to_owned())))
        .or_else(|| message.location.as_ref().map(|place| format!("📍 {}, {}", place.latitude, place.longitude)))
        .or_else(|| message.contact.as_ref().map(|card| format!("👤 {} {}", card.first_name, card.phone_number)))
        .or_else(|| message.dice.as_ref().map(|dice| format!("{} {}", dice.emoji, dice.value)))
        .or_else(|| {
            let poll = message.poll.as_ref()?;
            Some(
                poll.options
                    .iter()
                    .fold(format!("📊 {}", poll.question), |text, option| text + "\n- " + &option.text),
            )
        })
        .unwrap_or_default();
    let mentions_us = (text.split(|each: char| !each.is_ascii_alphanumeric() && !matches!(each, '@' | '_')))
        .any(|word| word.strip_prefix('@').is_some_and(|name| name.eq_ignore_ascii_case(&me.username)));
    (text, if mentions_us { Addressee::Us } else { Addressee::Anyone })
}

/// Drops our name from the front of the text, and spells out hidden links.
fn apply_entities(text: &str, entities: &[wire::Entity], me: &Me) -> (String, Addressee) {
    let units: Vec<u16> = text.encode_utf16().collect();
    let slice = |from: usize, to: usize| String::from_utf16_lossy(units.get(from..to).unwrap_or_default());
    let is_me = |name: &str| name.eq_ignore_ascii_case(&me.username);
    let (mut result, mut copied, mut addressee) = (String::new(), 0, Addressee::Anyone);
    for entity in entities {
        let end = entity.offset.saturating_add(entity.length).min(units.len());
        let covered = slice(entity.offset, end);
        let leads = entity.offset == 0;
        match (entity.kind.as_str(), covered.split_once('@')) {
            ("bot_command", Some((command, bot))) if is_me(bot) => {
                addressee = Addressee::Us;
                if leads {
                    (result, copied) = (command.to_owned(), end);
                }
            }
            ("bot_command", Some(_)) if leads => return (text.to_owned(), Addressee::NotUs),
            ("mention", Some((_, name))) if is_me(name) => {
                addressee = Addressee::Us;
                if leads && end < units.len() {
                    copied = end;
                }
            }
            ("text_mention", _) if entity.user.as_ref().is_some_and(|user| user.id == me.id) => {
                addressee = Addressee::Us
            }
            ("text_link", _) if end >= copied => {
                result += &format!("{} ({})", slice(copied, end), entity.url.as_deref().unwrap_or_default());
                copied = end;
            }
            _ => {}
        }
    }
    ((result + &slice(copied, units.len())).trim().to_owned(), addressee)
}

fn quote(message: &wire::Message, me: &Me) -> Option<Quote> {
    let excerpt = message.quote.as_ref().map(|quote| quote.text.clone());
    // Every message in a topic "replies" to the notice of the topic's creation.
    match message.reply_to_message.as_deref().filter(|original| original.forum_topic_created.is_none()) {
        Some(original) => Some(Quote {
            id: Some(original.message_id.to_string()),
            author: (!is_ours(original, me)).then(|| author(original).name),
            text: excerpt.unwrap_or_else(|| words(original, me).0),
        }),
        None => Some(Quote { id: None, author: Some(message.external_reply.as_ref()?.origin.name()), text: excerpt? }),
    }
}

fn attachments(message: &wire::Message) -> Vec<Attachment> {
    let files = [
        (MediaKind::Image, message.photo.iter().max_by_key(|size| size.width)),
        (MediaKind::Audio, message.voice.as_ref()),
        (MediaKind::Video, message.video.as_ref()),
        (MediaKind::File, message.document.as_ref()),
    ];
    let describe = |(kind, file): (MediaKind, Option<&wire::File>)| {
        file.map(|file| Attachment {
            kind,
            handle: file.file_id.clone(),
            name: file.file_name.clone(),
            mime: file.mime_type.clone(),
        })
    };
    files.into_iter().filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_telegram_updates() {
        let samples = [
            r#"{"update_id": 1, "message": {"message_id": 2, "date": 3, "chat": {"id": -4, "type": "supergroup"},
        "from": {"id": 5, "first_name": "A", "is_bot": false}, "text": "/new@bot 🐪 link @bot", "entities": [
        {"type": "bot_command", "offset": 0, "length": 8}, {"type": "text_link", "offset": 12, "length": 4, "url": "u"},
        {"type": "mention", "offset": 17, "length": 4}], "quote": {"text": "q"},
        "reply_to_message": {"message_id": 1, "chat": {"id": -4, "type": "supergroup"}, "caption": "c"}}}"#,
            r#"{"update_id": 1, "message": {"message_id": 2, "chat": {"id": 4, "type": "private"},
        "rich_message": {"blocks": [{"text": ["@bot ", {"text": "a"}]}, {"cells": [[{"text": "b"}, "c"]]}]}}}"#,
        ];
        let me = Me { id: 9, username: "bot".to_owned(), can_read_all_group_messages: false };
        crate::fuzz::fuzz(&samples, |json| {
            serde_json::from_str(json).is_ok_and(|update| translate(update, &me).is_some())
        });
    }
}
