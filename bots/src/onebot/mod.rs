//! OneBot v11, which bridges such as NapCat and Lagrange speak for an ordinary QQ account.

mod bridge;
mod inbound;
mod segments;

use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::*;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use url::Url;

use self::bridge::Bridge;
use self::segments::Outgoing;
use crate::markdown::Limits;
use crate::net::{self, Loose, Proxy};
use crate::{
    Abilities, Attachment, Channel, Chat, Inbox, Media, MediaKind, MenuItem, MessageId, Op, Pace, Rate, SendError,
    Stamp, Trouble,
};

const MOST_WAITING_EVENTS: usize = 1024;

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// Where the bridge listens. Without it, the bridge dials us.
    pub url: Option<Url>,
    pub token: String,
    pub proxy: Proxy,
    /// How long a call may take, and how long the bridge may be silent.
    pub timeout: Duration,
}

pub struct OneBot {
    bridge: Bridge,
    settings: Settings,
}

#[derive(Serialize)]
#[serde(tag = "action", content = "params")]
enum Action {
    #[serde(rename = "send_private_msg")]
    SendPrivate { user_id: i64, message: Vec<Outgoing> },
    #[serde(rename = "send_group_msg")]
    SendToGroup { group_id: i64, message: Vec<Outgoing> },
    #[serde(rename = "get_msg")]
    Fetch { message_id: i64 },
    #[serde(rename = "get_record")]
    FetchVoice { file: String, out_format: &'static str },
    #[serde(rename = "get_file")]
    FetchFile { file_id: String },
    #[serde(rename = "upload_private_file")]
    UploadPrivate { user_id: i64, file: String, name: String },
    #[serde(rename = "upload_group_file")]
    UploadToGroup { group_id: i64, file: String, name: String },
}

impl OneBot {
    pub fn new(settings: &Settings) -> Self {
        Self { bridge: Bridge::new(settings.clone()), settings: settings.clone() }
    }

    async fn store(&self, mut waiting: mpsc::Receiver<inbound::Posted>, inbox: &dyn Inbox) {
        let mut events = Vec::new();
        while waiting.recv_many(&mut events, MOST_WAITING_EVENTS).await > 0 {
            let translating = events.drain(..).map(|event| inbound::translate(&self.bridge, event));
            let updates: Vec<_> = futures_util::future::join_all(translating).await.into_iter().flatten().collect();
            // The bridge never sends an event again.
            while !updates.is_empty() && !inbox.accept(updates.clone(), None).await {
                tokio::time::sleep(Duration::from_secs(15)).await;
            }
        }
    }
}

#[async_trait]
impl Channel for OneBot {
    fn abilities(&self, _: &Chat) -> Abilities {
        Abilities { files: true, ..Abilities::basic(Limits { length: 3000, ..Limits::NONE }) }
    }

    /// No limit is published, but an account that writes much faster than a person gets banned.
    fn pace(&self) -> Pace {
        let chat = Rate { every: Duration::from_secs(1), burst: 10 };
        Pace { bot: Rate { every: Duration::from_millis(100), burst: 20 }, private: chat, group: chat }
    }

    async fn listen(&self, inbox: &dyn Inbox, _: &[MenuItem]) -> Result<(), Trouble> {
        let (events, waiting) = mpsc::channel(MOST_WAITING_EVENTS);
        Err(tokio::join!(self.bridge.keep(events, inbox.health()), self.store(waiting, inbox)).0)
    }

    async fn send(&self, chat: &Chat, op: Op<'_>, _: Option<&Stamp>) -> Result<Option<MessageId>, SendError> {
        #[derive(Deserialize)]
        struct Sent {
            message_id: Loose,
        }
        let id = chat.id.parse().map_err(|_| SendError::ChatGone(format!("{} is not a QQ number", chat.id)))?;
        let post = |message| match chat.is_group {
            true => Action::SendToGroup { group_id: id, message },
            false => Action::SendPrivate { user_id: id, message },
        };
        let action = match op {
            Op::Post { content, reply_to } => {
                let reply = reply_to.filter(|_| chat.is_group).map(|id| Outgoing::Reply { id: id.to_owned() });
                post(reply.into_iter().chain([Outgoing::Text { text: content.text.spelled_out() }]).collect())
            }
            Op::Media(Media { kind, name, bytes }) => {
                let (file, name) = (format!("base64://{}", BASE64_STANDARD.encode(bytes)), name.clone());
                match kind {
                    MediaKind::Image => post(vec![Outgoing::Image { file }]),
                    MediaKind::Audio => post(vec![Outgoing::Record { file }]),
                    _ if chat.is_group => Action::UploadToGroup { group_id: id, file, name },
                    _ => Action::UploadPrivate { user_id: id, file, name },
                }
            }
            _ => return Err(SendError::Unsupported),
        };
        Ok(self.bridge.call::<Sent>(action).await?.map(|sent| sent.message_id.0))
    }

    /// A voice note is SILK until the bridge converts it, and a file may come with an id in place of an address.
    async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>, SendError> {
        #[derive(Deserialize)]
        struct Fetched {
            base64: String,
        }
        let handle = attachment.handle.clone();
        let action = match (attachment.kind, Url::parse(&handle)) {
            (MediaKind::Audio, _) => {
                Action::FetchVoice { file: attachment.name.clone().unwrap_or(handle), out_format: "mp3" }
            }
            (_, Ok(url)) if url.has_host() => {
                let client = net::client(&url, &self.settings.proxy)
                    .and_then(|client| client.timeout(self.settings.timeout).build());
                return net::download(client.map_err(net::send_error)?.get(url)).await;
            }
            _ => Action::FetchFile { file_id: handle },
        };
        let bytes =
            self.bridge.call::<Fetched>(action).await?.and_then(|fetched| BASE64_STANDARD.decode(fetched.base64).ok());
        bytes.ok_or_else(|| SendError::Refused("the bridge must be set to give files as base64".to_owned()))
    }

    fn endpoint(&self) -> Option<axum::routing::MethodRouter> {
        self.bridge.endpoint()
    }
}
