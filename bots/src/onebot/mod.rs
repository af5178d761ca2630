//! OneBot v11, which bridges such as NapCat and Lagrange speak for an ordinary QQ account.

mod bridge;
mod inbound;
mod segments;

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use url::Url;

use self::bridge::Bridge;
use self::segments::Outgoing;
use crate::markdown::Limits;
use crate::net::{Loose, Proxy};
use crate::{Abilities, Channel, Chat, Inbox, MenuItem, MessageId, Op, Pace, Rate, SendError, Stamp, Trouble};

const MOST_WAITING_EVENTS: usize = 1024;

#[derive(Clone)]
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
}

impl OneBot {
    pub fn new(settings: &Settings) -> Self {
        Self { bridge: Bridge::new(settings.clone()) }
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
        Abilities::basic(Limits { length: 3000, ..Limits::NONE })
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
        let Op::Post { content, reply_to, .. } = op else { return Err(SendError::Unsupported) };
        let id = chat.id.parse().map_err(|_| SendError::ChatGone(format!("{} is not a QQ number", chat.id)))?;
        let reply = reply_to.filter(|_| chat.is_group).map(|id| Outgoing::Reply { id: id.to_owned() });
        let message = reply.into_iter().chain([Outgoing::Text { text: content.text.spelled_out() }]).collect();
        let action = match chat.is_group {
            true => Action::SendToGroup { group_id: id, message },
            false => Action::SendPrivate { user_id: id, message },
        };
        Ok(self.bridge.call::<Sent>(action).await?.map(|sent| sent.message_id.0))
    }

    fn endpoint(&self) -> Option<axum::routing::MethodRouter> {
        self.bridge.endpoint()
    }
}
