//! One person's view of one chat.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Qq, Shown, Ticket};
use crate::support::until;

#[derive(Clone)]
pub struct Seat {
    qq: Qq,
    place: String,
    /// The kind of event that a message to the bot is, and the fields that each has.
    kind: &'static str,
    fields: Value,
}

impl Qq {
    pub fn private(&self, user: &str) -> Seat {
        self.seat(
            format!("v2/users/{user}"),
            "C2C_MESSAGE_CREATE",
            json!({"author": {"id": user, "user_openid": user}}),
        )
    }

    /// A person has another id in each group.
    pub fn in_group(&self, group: &str, user: &str, role: &str) -> Seat {
        let author =
            json!({"member_openid": format!("{user}{group}"), "username": format!("成员{user}"), "member_role": role});
        self.seat(
            format!("v2/groups/{group}"),
            "GROUP_AT_MESSAGE_CREATE",
            json!({"group_openid": group, "author": author}),
        )
    }

    pub fn in_channel(&self, channel: &str, user: &str) -> Seat {
        let fields = json!({"guild_id": "9", "channel_id": channel, "author": {"id": user, "username": "访客"}, "mentions": [{"id": "77", "bot": true}]});
        self.seat(format!("channels/{channel}"), "AT_MESSAGE_CREATE", fields)
    }

    pub fn in_direct(&self, guild: &str, user: &str) -> Seat {
        let fields = json!({"guild_id": guild, "channel_id": "8", "author": {"id": user, "username": "访客"}});
        self.seat(format!("dms/{guild}"), "DIRECT_MESSAGE_CREATE", fields)
    }

    fn seat(&self, place: String, kind: &'static str, fields: Value) -> Seat {
        Seat { qq: self.clone(), place, kind, fields }
    }
}

impl Seat {
    /// An event in this chat that may be replied to, by the id that `field` names. It is not yet sent.
    fn event(&self, kind: &str, field: &str, mut data: Value) -> Value {
        let mut world = self.qq.world();
        let (outer, inner) = (world.next_id("event"), world.next_id("ROBOT1.0_"));
        let (lasts, allowed) = match self.kind {
            "C2C_MESSAGE_CREATE" => (Duration::from_mins(60), 4),
            "GROUP_AT_MESSAGE_CREATE" => (Duration::from_mins(5), 5),
            _ => (Duration::from_mins(5), usize::MAX),
        };
        let ticket =
            Ticket { place: self.place.clone(), expires: Instant::now() + lasts, allowed, used: HashSet::new() };
        world.tickets.insert(format!("{field} {}", if field == "msg_id" { &inner } else { &outer }), ticket);
        data["id"] = json!(inner);
        json!({"op": 0, "id": outer, "t": kind, "d": data})
    }

    /// A message with these fields besides the usual ones.
    pub fn message(&self, fields: Value) -> Value {
        let mut data = self.fields.clone();
        data.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.event(self.kind, "msg_id", data)
    }

    pub fn say(&self, text: &str) {
        let content = match self.kind {
            "GROUP_AT_MESSAGE_CREATE" => format!(" {text}"),
            "AT_MESSAGE_CREATE" => format!("<@!77> {text}"),
            _ => text.to_owned(),
        };
        self.qq.dispatch(self.message(json!({"content": content})));
    }

    /// In a group that lets the bot read everything.
    pub fn chatter(&self, text: &str, mentions: Value) {
        let mut event = self.message(json!({"content": text, "mentions": mentions}));
        event["t"] = json!("GROUP_MESSAGE_CREATE");
        self.qq.dispatch(event);
    }

    pub fn quote(&self, original: &Shown, text: &str) {
        let index = self.qq.world().shown.iter().position(|shown| shown.raw == original.raw).unwrap();
        let extras = json!({"ext": ["auth_token=hidden", format!("ref_msg_idx=REF{index}")]});
        let elements = json!([{"content": original.text, "author": {"bot": true}}]);
        self.qq.dispatch(
            self.message(
                json!({"content": text, "message_type": 103, "message_scene": extras, "msg_elements": elements}),
            ),
        );
    }

    pub fn press(&self, on: &Shown, label: &str) {
        let button = on.buttons.iter().find(|(shown, _)| shown.contains(label));
        let (_, data) = button.unwrap_or_else(|| panic!("no button {label:?} on {on:?}"));
        let press = json!({
            "type": 11,
            "user_openid": self.fields["author"]["user_openid"],
            "group_openid": self.fields["group_openid"],
            "group_member_openid": self.fields["author"]["member_openid"],
            "data": {"resolved": {"button_data": data}},
        });
        self.qq.dispatch(self.event("INTERACTION_CREATE", "event_id", press));
    }

    /// Such as `GROUP_ADD_ROBOT`.
    pub fn change_group(&self, kind: &str) {
        let change = json!({"group_openid": self.fields["group_openid"], "op_member_openid": self.fields["author"]["member_openid"]});
        self.qq.dispatch(self.event(kind, "event_id", change));
    }

    /// Says something, and waits for a later message that holds `needle`.
    pub async fn ask(&self, text: &str, needle: &str) -> Shown {
        let earlier = self.shown().len();
        self.say(text);
        self.finds(earlier, needle).await
    }

    pub async fn sees(&self, needle: &str) -> Shown {
        self.finds(0, needle).await
    }

    /// Returns once all that was sent here before has been looked at.
    pub async fn settles(&self) {
        self.ask("/status", "Caravan 0.").await;
    }

    pub fn shown(&self) -> Vec<Shown> {
        self.qq.world().shown.iter().filter(|shown| shown.place == self.place).cloned().collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.shown().into_iter().map(|shown| shown.text).collect()
    }

    pub fn count(&self, needle: &str) -> usize {
        self.texts().iter().filter(|text| text.contains(needle)).count()
    }

    async fn finds(&self, skip: usize, needle: &str) -> Shown {
        until(|| {
            let found =
                self.shown().into_iter().skip(skip).rfind(|shown| shown.text.contains(needle) && !shown.is_streaming);
            found.ok_or_else(|| format!("no {needle:?} in {:#?}", self.texts()))
        })
        .await
    }
}
