//! One person's view of one chat.

use serde_json::{Value, json};

use super::{BOT, Shown, Telegram};
use crate::support::until;

#[derive(Clone)]
pub struct Seat {
    telegram: Telegram,
    chat: i64,
    topic: Option<i64>,
    from: Value,
}

impl Seat {
    pub(super) fn new(telegram: &Telegram, chat: i64, user: i64) -> Self {
        telegram.world.lock().places.insert((chat, None));
        let from = json!({"id": user, "is_bot": false, "first_name": format!("User{user}"), "language_code": "en"});
        Self { telegram: telegram.clone(), chat, topic: None, from }
    }

    pub fn in_topic(self, topic: i64) -> Self {
        self.telegram.world.lock().places.insert((self.chat, Some(topic)));
        Self { topic: Some(topic), ..self }
    }

    pub fn with_profile(mut self, field: &str, value: &str) -> Self {
        self.from[field] = json!(value);
        self
    }

    pub fn chat(&self) -> Value {
        match self.chat {
            ..0 => json!({"id": self.chat, "type": "supergroup", "title": format!("Group{}", -self.chat)}),
            _ => json!({"id": self.chat, "type": "private", "first_name": self.from["first_name"]}),
        }
    }

    /// Sends a message that has these fields besides the usual ones, and returns its id.
    pub fn send(&self, fields: Value) -> i64 {
        let id = {
            let mut world = self.telegram.world.lock();
            world.last_message += 1;
            world.last_message
        };
        let mut message = self.message(id, &self.from);
        message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        if let Some(text) = message["text"].as_str() {
            message["entities"] = detect_entities(text);
        }
        self.telegram.push("message", message);
        id
    }

    pub fn say(&self, text: &str) -> i64 {
        self.send(json!({"text": text}))
    }

    pub fn reply(&self, to: &Shown, text: &str) -> i64 {
        self.send(json!({"text": text, "reply_to_message": self.as_message(to)}))
    }

    /// Says something, and waits for a later message that holds `needle`.
    pub async fn ask(&self, text: &str, needle: &str) -> Shown {
        let said = self.say(text);
        self.finds(needle, |shown| shown.id > said && !shown.text.ends_with(" …")).await
    }

    pub async fn sees(&self, needle: &str) -> Shown {
        self.finds(needle, |_| true).await
    }

    pub async fn sees_times(&self, needle: &str, times: usize) {
        until(|| {
            (self.count(needle) == times)
                .then_some(())
                .ok_or_else(|| format!("not {times} of {needle:?} in {:#?}", self.texts()))
        })
        .await;
    }

    /// Returns once all that was sent here before has been looked at.
    pub async fn settles(&self) {
        self.ask("/status", "Nothing is running").await;
    }

    pub fn press(&self, on: &Shown, label: &str) {
        let button = on.buttons.iter().find(|(shown, _)| shown.contains(label));
        let (_, data) = button.unwrap_or_else(|| panic!("no button {label:?} on {on:?}"));
        let press =
            json!({"id": format!("{}{data}", on.id), "from": self.from, "message": self.as_message(on), "data": data});
        self.telegram.push("callback_query", press);
    }

    pub fn add_bot(&self) {
        let [old, new] = ["left", "member"].map(|status| json!({"status": status}));
        let change = json!({"chat": self.chat(), "from": self.from, "old_chat_member": old, "new_chat_member": new});
        self.telegram.push("my_chat_member", change);
    }

    pub fn shown(&self) -> Vec<Shown> {
        self.telegram.shown().into_iter().filter(|shown| (shown.chat, shown.topic) == (self.chat, self.topic)).collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.shown().into_iter().map(|shown| shown.text).collect()
    }

    pub fn count(&self, needle: &str) -> usize {
        self.texts().iter().filter(|text| text.contains(needle)).count()
    }

    async fn finds(&self, needle: &str, wanted: impl Fn(&Shown) -> bool) -> Shown {
        until(|| {
            let found = self.shown().into_iter().rfind(|shown| shown.text.contains(needle) && wanted(shown));
            found.ok_or_else(|| format!("no {needle:?} in {:#?}", self.texts()))
        })
        .await
    }

    fn message(&self, id: i64, from: &Value) -> Value {
        let mut message = json!({"message_id": id, "date": 1_800_000_000, "chat": self.chat(), "from": from});
        if let Some(topic) = self.topic {
            (message["message_thread_id"], message["is_topic_message"]) = (json!(topic), json!(true));
        }
        message
    }

    pub fn as_message(&self, shown: &Shown) -> Value {
        let mut message = self.message(shown.id, &json!({"id": BOT, "is_bot": true, "first_name": "Caravan"}));
        message["text"] = json!(shown.text);
        message
    }
}

/// Commands and mentions, as Telegram marks them.
fn detect_entities(text: &str) -> Value {
    let mut offset = 0;
    let entity = |word: &str| {
        let (start, length) = (offset, word.trim_end().encode_utf16().count());
        offset += word.encode_utf16().count();
        let kind = [('/', "bot_command"), ('@', "mention")].into_iter().find(|(sign, _)| word.starts_with(*sign))?.1;
        Some(json!({"type": kind, "offset": start, "length": length}))
    };
    text.split_inclusive(char::is_whitespace).filter_map(entity).collect()
}
