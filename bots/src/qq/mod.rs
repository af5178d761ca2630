//! QQ's official bot API: one-to-one chats, groups, and guilds' channels and direct messages.

mod api;
mod closing;
mod errors;
mod gateway;
mod inbound;
mod media;
mod menu;
mod scene;
mod send;
pub mod signup;
mod stream;
mod webhook;
mod wire;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use url::Url;

use self::api::Api;
use self::scene::Scene;
use self::send::Lesson;
use self::webhook::Webhook;
use crate::markdown::Limits;
use crate::net::{self, Proxy};
use crate::{
    Abilities, Attachment, Channel, Chat, Drafts, Inbox, MenuItem, MessageId, Op, Pace, Rate, ReplyWindow, SendError,
    Stamp, Trouble,
};

pub const DEFAULT_API_URL: &str = "https://api.bot.qq.com";
pub const PRIVATE_WINDOW: ReplyWindow =
    ReplyWindow { lasts: Duration::from_mins(60), replies: 4, refuses_repeats: true, switch: None };
pub const GROUP_WINDOW: ReplyWindow = ReplyWindow {
    lasts: Duration::from_mins(5),
    replies: 5,
    refuses_repeats: true,
    switch: Some("机器人主动在群聊内发言"),
};
/// Guilds do not count replies, or number them.
const GUILD_WINDOW: ReplyWindow =
    ReplyWindow { lasts: Duration::from_mins(5), replies: 100, refuses_repeats: false, switch: None };

/// Leaves room for markup below [`send::LONGEST_CONTENT`].
const LIMITS: Limits = Limits { length: 4000, ..Limits::NONE };
const GUILD_LIMITS: Limits = Limits { length: 2000, ..Limits::NONE };

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub app_id: String,
    pub secret: String,
    pub api_url: Url,
    pub proxy: Proxy,
    /// How long a call may take, and how long to stay away when QQ says that we connect too fast.
    pub timeout: Duration,
    /// QQ calls us, instead of us keeping a WebSocket open.
    pub webhook: bool,
    pub private_window: ReplyWindow,
    pub group_window: ReplyWindow,
}

pub struct Qq {
    settings: Settings,
    api: Arc<Api>,
    webhook: Option<Webhook>,
    streams: stream::Streams,
    no_markdown: Lesson,
    no_buttons: Lesson,
    /// Without the right to hear presses, buttons would do nothing.
    hears_presses: AtomicBool,
}

impl Qq {
    pub fn new(settings: &Settings) -> reqwest::Result<Self> {
        Ok(Self {
            api: Arc::new(Api::new(settings)?),
            webhook: settings.webhook.then(|| Webhook::new(&settings.secret)).flatten(),
            settings: settings.clone(),
            streams: stream::Streams::default(),
            no_markdown: Lesson::default(),
            no_buttons: Lesson::default(),
            hears_presses: AtomicBool::new(true),
        })
    }

    /// Proves the credentials.
    pub async fn check(&self) -> Result<(), Trouble> {
        Ok(self.api.authorization().await.map(drop)?)
    }
}

#[async_trait]
impl Channel for Qq {
    fn abilities(&self, chat: &Chat) -> Abilities {
        let has_buttons =
            !self.no_markdown.holds() && !self.no_buttons.holds() && self.hears_presses.load(Ordering::Relaxed);
        let rich = Abilities {
            buttons: if has_buttons { send::MOST_BUTTONS } else { 0 },
            files: true,
            ..Abilities::basic(LIMITS)
        };
        match Scene::of(chat) {
            Scene::Private(_) => {
                Abilities { drafts: Drafts::Append, window: Some(self.settings.private_window), ..rich }
            }
            Scene::Group(_) => Abilities { window: Some(self.settings.group_window), ..rich },
            Scene::Channel(_) | Scene::Direct(_) => {
                Abilities { window: Some(GUILD_WINDOW), ..Abilities::basic(GUILD_LIMITS) }
            }
        }
    }

    /// Replies have no published rate but a guild channel's five a second. Other sends back off when QQ says so.
    fn pace(&self) -> Pace {
        let chat = Rate { every: Duration::from_millis(500), burst: 3 };
        Pace {
            bot: Rate { every: Duration::from_millis(20), burst: 50 },
            private: Rate { burst: 10, ..chat },
            group: chat,
        }
    }

    async fn listen(&self, inbox: &dyn Inbox, menu: &[MenuItem]) -> Result<(), Trouble> {
        let receive = async {
            match &self.webhook {
                Some(webhook) => webhook.listen(self, inbox).await,
                None => gateway::listen(self, inbox).await,
            }
        };
        let publish = async {
            menu::publish(&self.api, inbox.health(), menu).await;
            std::future::pending().await
        };
        tokio::select! {
            trouble = receive => Err(trouble),
            never = publish => never,
        }
    }

    async fn send(&self, chat: &Chat, op: Op<'_>, stamp: Option<&Stamp>) -> Result<Option<MessageId>, SendError> {
        let scene = Scene::of(chat);
        match op {
            Op::Post { content, .. } => self.post(scene, content, stamp).await,
            Op::Finish { draft, content } => self.finish_stream(scene, draft, content).await,
            Op::Draft { id, text } => self.stream(scene, id, text, stamp).await.map(|()| None),
            Op::Media(media) => self.post_media(scene, media, stamp).await,
            Op::Edit { .. } | Op::Typing => Err(SendError::Unsupported),
        }
    }

    async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>, SendError> {
        // The address is another host's, so it gets no token.
        net::download(self.api.client.get(&attachment.handle)).await
    }

    fn endpoint(&self) -> Option<axum::routing::MethodRouter> {
        self.webhook.as_ref().map(Webhook::endpoint)
    }

    fn webhook(&self) -> Option<axum::routing::MethodRouter> {
        self.endpoint()
    }
}
