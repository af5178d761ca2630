//! The bot's webhook, and deliveries to it.

use serde_json::{Value, json};
use url::Url;

use super::{Telegram, World};
use crate::support::{client, until};

pub struct Webhook {
    url: Url,
    secret: String,
    last_error: Option<(i64, String)>,
}

impl World {
    pub(super) fn set_webhook(&mut self, body: &Value) -> Result<Value, &'static str> {
        let url = Url::parse(body["url"].as_str().unwrap()).unwrap();
        if url.scheme() != "https" || !matches!(url.port(), None | Some(80 | 88 | 8443)) {
            return Err("bad webhook: An HTTPS URL must be provided for webhook");
        }
        let secret = body["secret_token"].as_str().unwrap_or_default().to_owned();
        if secret.len() > 256 || !secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
            return Err("secret token contains unallowed characters");
        }
        self.webhook = Some(Webhook { url, secret, last_error: None });
        Ok(json!(true))
    }

    pub(super) fn webhook_info(&self) -> Value {
        let url = self.webhook.as_ref().map_or("", |webhook| webhook.url.as_str());
        let (date, message) = self.webhook.as_ref().and_then(|webhook| webhook.last_error.clone()).unzip();
        json!({"url": url, "pending_update_count": self.pending.len(), "last_error_date": date, "last_error_message": message})
    }
}

impl Telegram {
    pub fn webhook(&self) -> Option<String> {
        self.world.lock().webhook.as_ref().map(|webhook| webhook.url.to_string())
    }

    pub async fn has_webhook(&self) -> String {
        until(|| self.webhook().ok_or("no webhook".to_owned())).await
    }

    /// As another program with the bot's token would.
    pub fn set_webhook(&self, url: &str) {
        self.world.lock().set_webhook(&json!({"url": url})).unwrap();
    }

    /// Posts the oldest pending update to `server`, which stands for the webhook's host, and gives the status.
    pub async fn deliver(&self, server: &str) -> u16 {
        let request = {
            let world = self.world.lock();
            let Webhook { url, secret, .. } = world.webhook.as_ref().unwrap();
            let request = client().post(format!("{server}{}", url.path())).json(&world.pending[0]);
            request.header("x-telegram-bot-api-secret-token", secret)
        };
        let (status, mut world) = (request.send().await.unwrap().status(), self.world.lock());
        if status.is_success() {
            world.pending.remove(0);
        } else if let Some(webhook) = &mut world.webhook {
            let date = webhook.last_error.as_ref().map_or(1, |(date, _)| date + 1);
            webhook.last_error = Some((date, format!("Wrong response from the webhook: {status}")));
        }
        status.as_u16()
    }
}
