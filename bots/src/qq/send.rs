//! Outgoing messages: Markdown with a keyboard where QQ takes them, and plain text where it does not.

use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::Instant;

use super::Qq;
use super::scene::Scene;
use super::wire::Sent;
use crate::markdown::Rich;
use crate::{Button, Content, MessageId, SendError, Stamp};

/// QQ publishes no length. This is where its own plugin stops.
pub const LONGEST_CONTENT: usize = 5000;
const GRID: usize = 5;
pub const MOST_BUTTONS: usize = GRID * GRID;

/// Something that QQ has refused. It is tried again after a while, since the cause may have been one message.
#[derive(Default)]
pub struct Lesson(Mutex<Option<Instant>>);

impl Lesson {
    const LASTS: Duration = Duration::from_hours(1);

    pub fn learn(&self) {
        *self.0.lock() = Some(Instant::now());
    }

    pub fn holds(&self) -> bool {
        self.0.lock().is_some_and(|learnt| learnt.elapsed() < Self::LASTS)
    }
}

/// What a reply names, so that QQ counts it as one.
#[derive(Clone, Copy, Serialize)]
pub enum Ticket<'a> {
    #[serde(rename = "msg_id")]
    Message(&'a str),
    #[serde(rename = "event_id")]
    Event(&'a str),
}

impl<'a> Ticket<'a> {
    pub fn encode(self) -> String {
        match self {
            Self::Message(id) => format!("message:{id}"),
            Self::Event(id) => format!("event:{id}"),
        }
    }

    fn decode(ticket: &'a str) -> Self {
        ticket.strip_prefix("event:").map_or_else(|| Self::Message(ticket.trim_start_matches("message:")), Self::Event)
    }
}

#[derive(Serialize)]
pub struct Passive<'a> {
    #[serde(flatten)]
    pub ticket: Ticket<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    msg_seq: Option<u32>,
}

impl<'a> Passive<'a> {
    pub fn new(scene: Scene<'_>, stamp: &'a Stamp) -> Self {
        Self { ticket: Ticket::decode(&stamp.ticket), msg_seq: (!scene.is_guild()).then_some(stamp.number) }
    }
}

#[derive(Serialize)]
struct Outgoing<'a> {
    #[serde(flatten)]
    body: Body<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    msg_type: Option<u8>,
    #[serde(flatten)]
    passive: Option<Passive<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Body<'a> {
    Text {
        content: String,
    },
    Markdown {
        markdown: Wrapped<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        keyboard: Option<Wrapped<Rows<'a>>>,
    },
    Media {
        media: super::media::Uploaded,
    },
}

#[derive(Serialize)]
pub struct Wrapped<T> {
    content: T,
}

#[derive(Serialize)]
pub struct Rows<'a> {
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    buttons: Vec<Key<'a>>,
}

#[derive(Serialize)]
struct Key<'a> {
    id: String,
    render_data: Look<'a>,
    action: Callback<'a>,
}

#[derive(Serialize)]
struct Look<'a> {
    label: &'a str,
    visited_label: &'a str,
    style: u8,
}

#[derive(Serialize)]
struct Callback<'a> {
    r#type: u8,
    data: &'a str,
    permission: Permission,
    unsupport_tips: &'static str,
}

#[derive(Serialize)]
struct Permission {
    r#type: u8,
}

impl Qq {
    pub(super) async fn post(
        &self,
        scene: Scene<'_>,
        Content { text, buttons }: Content<'_>,
        stamp: Option<&Stamp>,
    ) -> Result<Option<MessageId>, SendError> {
        let is_markdown =
            !buttons.is_empty() || !text.spans.is_empty() && !scene.is_guild() && !self.no_markdown.holds();
        let content = write(scene, text, is_markdown);
        if content.chars().count() > LONGEST_CONTENT {
            return Err(SendError::Split);
        }
        let body = match is_markdown {
            true => Body::Markdown { markdown: Wrapped { content }, keyboard: keyboard(buttons) },
            false => Body::Text { content },
        };
        match self.post_body(scene, body, stamp).await {
            // One set of codes covers both, and the keyboard is the likelier to need a permission.
            Err(SendError::SendPlain) if !buttons.is_empty() => {
                self.no_buttons.learn();
                Err(SendError::DropButtons("QQ".to_owned()))
            }
            Err(SendError::SendPlain) => {
                self.no_markdown.learn();
                Err(SendError::SendPlain)
            }
            result => result,
        }
    }

    pub(super) async fn post_body(
        &self,
        scene: Scene<'_>,
        body: Body<'_>,
        stamp: Option<&Stamp>,
    ) -> Result<Option<MessageId>, SendError> {
        let msg_type = match body {
            _ if scene.is_guild() => None,
            Body::Text { .. } => Some(0),
            Body::Markdown { .. } => Some(2),
            Body::Media { .. } => Some(7),
        };
        let outgoing = Outgoing { body, msg_type, passive: stamp.map(|stamp| Passive::new(scene, stamp)) };
        self.api.post(&scene.path("messages"), &outgoing).await.map(Sent::quoted_as)
    }
}

/// QQ reads its own tags in any text, and they can call everyone or act in the app. A zero-width space undoes them.
pub fn write(scene: Scene<'_>, text: &Rich, is_markdown: bool) -> String {
    let text = if is_markdown { text.to_markdown() } else { text.spelled_out() };
    let tags = ["<@", "<#", "<qqbot-", "<emoji:", "<faceType", "@everyone"];
    let text =
        tags.into_iter().fold(text, |text, tag| text.replace(tag, &format!("{}\u{200b}{}", &tag[..1], &tag[1..])));
    if scene.is_guild() { text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") } else { text }
}

fn keyboard(rows: &[Vec<Button>]) -> Option<Wrapped<Rows<'_>>> {
    const CALLBACK: u8 = 1;
    // Rights are checked on each press.
    const EVERYONE: Permission = Permission { r#type: 2 };
    let mut keys = rows.iter().flatten().enumerate().map(|(id, Button { label, action, .. })| Key {
        id: id.to_string(),
        render_data: Look { label, visited_label: label, style: 1 },
        action: Callback { r#type: CALLBACK, data: action, permission: EVERYONE, unsupport_tips: "/help" },
    });
    let widths: Vec<usize> = match rows.len() <= GRID && rows.iter().all(|row| row.len() <= GRID) {
        true => rows.iter().map(Vec::len).collect(),
        false => vec![rows.iter().flatten().count().div_ceil(GRID); GRID],
    };
    let rows = widths.into_iter().map(|width| Row { buttons: keys.by_ref().take(width).collect() });
    let rows: Vec<Row<'_>> = rows.filter(|row| !row.buttons.is_empty()).collect();
    (!rows.is_empty()).then_some(Wrapped { content: Rows { rows } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_qq_tags() {
        crate::fuzz::fuzz(
            &["<@a> **<**@b> `<qqbot-at-everyone />` &lt;#c> [@every](http://a)one @everyone <emoji:4>"],
            |source| {
                let rich = crate::markdown::render(source);
                for written in [true, false].map(|is_markdown| write(Scene::Group("g"), &rich, is_markdown)) {
                    assert!(["<@", "<#", "<qqbot-", "@everyone"].iter().all(|tag| !written.contains(tag)), "{written}");
                }
                true
            },
        );
    }
}
