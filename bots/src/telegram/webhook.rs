//! The webhook, for a gateway that has a fixed public address. An update is acknowledged once it is stored.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequest, Json, Request, State};
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use ring::hmac::{self, HMAC_SHA256, Key};
use serde::de::IgnoredAny;
use subtle::ConstantTimeEq;
use teloxide_core::payloads::{DeleteWebhook, GetWebhookInfo};
use tokio::sync::watch;
use url::Url;

use super::wire::{Envelope, WebhookInfo};
use super::{Telegram, api, updates};
use crate::deliveries::{Deliveries, Waiting};
use crate::{Inbox, Link, SendError};

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";

pub struct Webhook {
    /// While it can be reached there.
    pub address: watch::Sender<Option<Url>>,
    door: Arc<Door>,
    waiting: Waiting<Envelope>,
}

struct Door {
    secret: String,
    deliveries: Deliveries<Envelope>,
}

impl Webhook {
    pub fn new(token: &str) -> Self {
        // The same after a restart, when Telegram still delivers with the old one.
        let secret = hex::encode(hmac::sign(&Key::new(HMAC_SHA256, token.as_bytes()), b"webhook"));
        let (deliveries, waiting) = Deliveries::new(1);
        Self { address: watch::Sender::default(), door: Arc::new(Door { secret, deliveries }), waiting }
    }

    pub fn endpoint(&self) -> MethodRouter {
        post(receive).with_state(Arc::clone(&self.door))
    }

    pub async fn store_deliveries(&self, telegram: &Telegram, inbox: &dyn Inbox) -> Infallible {
        let mut waiting = self.waiting.lock().await;
        loop {
            if let Some((update, done)) = waiting.recv().await {
                let _ = done.send(updates::store(telegram, inbox, vec![update]).await.is_ok());
            }
        }
    }

    /// Has Telegram deliver to `url`, for as long as it can. Then it says why it cannot.
    pub async fn keep(&self, telegram: &Telegram, inbox: &dyn Inbox, url: &Url) -> Result<String, SendError> {
        // Noted first, so that any later start knows this webhook from another program's.
        if !inbox.accept(Vec::new(), Some(url.to_string())).await {
            return Err(SendError::Wait(updates::LONGEST_RETRY_WAIT));
        }
        let info = async || api::call::<_, WebhookInfo>(&telegram.bot, GetWebhookInfo::new()).await;
        // Before it is set, since the first delivery may fail at once.
        let mut last_error = info().await?.last_error_date;
        let request = api::SetWebhook {
            url: url.clone(),
            secret_token: self.door.secret.clone(),
            // With more, a chat's messages could overtake each other.
            max_connections: 1,
            allowed_updates: updates::WANTED,
        };
        match api::call::<_, IgnoredAny>(&telegram.bot, request).await {
            Err(SendError::Refused(why)) => return Ok(why),
            other => other?,
        };
        inbox.health().set_link(Link::Up);
        loop {
            tokio::time::sleep(telegram.timeout).await;
            let now = info().await?;
            if now.url != url.as_str() {
                return Ok("another program has changed it".to_owned());
            }
            if std::mem::replace(&mut last_error, now.last_error_date) < last_error && now.pending_update_count > 0 {
                return Ok(now.last_error_message.unwrap_or_default());
            }
        }
    }
}

/// Removes the bot's webhook if a gateway with this store set it, and says whether it did.
pub async fn remove_own(telegram: &Telegram, inbox: &dyn Inbox) -> Result<bool, SendError> {
    let Some(ours) = inbox.bookmark().await else { return Ok(false) };
    let is_ours = api::call::<_, WebhookInfo>(&telegram.bot, GetWebhookInfo::new()).await?.url == ours;
    if is_ours {
        api::call::<_, IgnoredAny>(&telegram.bot, DeleteWebhook::new()).await?;
    }
    Ok(is_ours)
}

/// Telegram sends again whatever does not get a 2xx.
async fn receive(State(door): State<Arc<Door>>, request: Request) -> StatusCode {
    if !request.headers().get(SECRET_HEADER).is_some_and(|given| given.as_bytes().ct_eq(door.secret.as_bytes()).into())
    {
        return StatusCode::UNAUTHORIZED;
    }
    let Ok(Json(update)) = Json::from_request(request, &()).await else { return StatusCode::BAD_REQUEST };
    match door.deliveries.store(update).await {
        true => StatusCode::OK,
        false => StatusCode::SERVICE_UNAVAILABLE,
    }
}
