//! Telegram's Bot API, through teloxide's `Bot` and payloads.

mod api;
mod errors;
mod files;
mod inbound;
mod mini_app;
mod rich_message;
mod send;
mod updates;
mod webhook;
mod wire;

use std::time::Duration;

use async_trait::async_trait;
use teloxide_core::Bot;
use teloxide_core::payloads::{GetChatMember, GetMe};
use teloxide_core::types::UserId;
use tokio::sync::OnceCell;
use url::Url;

use self::webhook::Webhook;
use crate::markdown::Limits;
use crate::net::{self, Proxy};
use crate::{
    Abilities, Attachment, Channel, Chat, Drafts, Inbox, Invitation, Launch, MenuItem, MessageId, Op, Pace, Rate,
    SendError, Stamp, Trouble,
};

pub const DEFAULT_API_URL: &str = "https://api.telegram.org";

const PACE: Pace = Pace {
    // 30 in any second.
    bot: Rate { every: Duration::from_millis(35), burst: 2 },
    // About one a second; short bursts are allowed.
    private: Rate { every: Duration::from_secs(1), burst: 10 },
    // 20 in any minute.
    group: Rate { every: Duration::from_secs(6), burst: 10 },
};

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub token: String,
    pub api_url: Url,
    pub proxy: Proxy,
    /// How long a call may take. Long polls are kept shorter than this.
    pub timeout: Duration,
    /// Updates come by webhook while that can be reached.
    pub webhook: bool,
}

pub struct Telegram {
    bot: Bot,
    timeout: Duration,
    me: OnceCell<wire::Me>,
    webhook: Option<Webhook>,
}

impl Telegram {
    pub fn new(settings: &Settings) -> reqwest::Result<Self> {
        let client = net::client(&settings.api_url, &settings.proxy)?.timeout(settings.timeout).build()?;
        let bot = Bot::with_client(&settings.token, client).set_api_url(settings.api_url.clone());
        let webhook = settings.webhook.then(|| Webhook::new(&settings.token));
        Ok(Self { bot, timeout: settings.timeout, me: OnceCell::new(), webhook })
    }

    /// The bot's username, which also proves the token.
    pub async fn username(&self) -> Result<&str, Trouble> {
        Ok(&self.me().await?.username)
    }

    /// Whether privacy mode is off.
    pub async fn hears_groups(&self) -> Result<bool, Trouble> {
        Ok(self.me().await?.can_read_all_group_messages)
    }

    async fn me(&self) -> Result<&wire::Me, SendError> {
        self.me.get_or_try_init(|| api::call(&self.bot, GetMe::new())).await
    }
}

#[async_trait]
impl Channel for Telegram {
    fn abilities(&self, chat: &Chat) -> Abilities {
        Abilities {
            limits: Limits { length: 4096, spans: 100, link_bytes: 6000 },
            buttons: 100,
            edits: true,
            files: true,
            apps: !chat.is_group,
            drafts: if chat.is_group { Drafts::None } else { Drafts::Replace },
            progress_every: Duration::from_secs(if chat.is_group { 3 } else { 1 }),
            window: None,
        }
    }

    fn pace(&self) -> Pace {
        PACE
    }

    async fn listen(&self, inbox: &dyn Inbox, menu: &[MenuItem]) -> Result<(), Trouble> {
        Err(updates::listen(self, inbox, menu).await)
    }

    async fn send(&self, chat: &Chat, op: Op<'_>, _: Option<&Stamp>) -> Result<Option<MessageId>, SendError> {
        send::send(&self.bot, chat, op).await
    }

    async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>, SendError> {
        files::download(&self.bot, attachment).await
    }

    async fn is_admin(&self, chat: &Chat, user: &str) -> Result<bool, SendError> {
        // A sender with a negative id is a chat, behind which anyone may stand.
        let Ok(user) = user.parse() else { return Ok(false) };
        let member: wire::Member = api::call(&self.bot, GetChatMember::new(send::chat_id(chat)?, UserId(user))).await?;
        Ok(matches!(member.status.as_str(), "creator" | "administrator"))
    }

    fn launch(&self, proof: &str) -> Option<Launch> {
        mini_app::launch(self.bot.token(), proof)
    }

    fn webhook(&self) -> Option<axum::routing::MethodRouter> {
        self.webhook.as_ref().map(Webhook::endpoint)
    }

    fn reach_at(&self, address: Option<Url>) {
        if let Some(webhook) = &self.webhook {
            webhook.address.send_if_modified(|known| std::mem::replace(known, address.clone()) != address);
        }
    }

    async fn invitation(&self, code: &str) -> Result<Option<Invitation>, Trouble> {
        let link = format!("https://t.me/{}", self.username().await?);
        Ok(Some(Invitation { person: format!("{link}?start={code}"), group: format!("{link}?startgroup={code}") }))
    }
}
