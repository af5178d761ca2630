//! Gets updates: by long polling, unless a webhook is wanted and works.

use std::time::Duration;

use serde::de::IgnoredAny;
use teloxide_core::Bot;
use teloxide_core::payloads::{AnswerCallbackQuery, SetMyCommands};
use teloxide_core::types::{BotCommand, CallbackQueryId};
use url::Url;

use super::wire::Envelope;
use super::{Telegram, api, inbound, webhook};
use crate::net::Backoff;
use crate::{Inbox, Link, MenuItem, SendError, Trouble};

pub const WANTED: &[&str] = &["message", "callback_query", "my_chat_member", "stopped_message_generation"];
const LONGEST_POLL_SECONDS: u64 = 50;
/// Long enough for a rival to end it, if one is still there.
const RECOVERY_POLL_SECONDS: u64 = 20;
pub const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(15);

pub async fn listen(telegram: &Telegram, inbox: &dyn Inbox, menu: &[MenuItem]) -> Trouble {
    let mut menu = Some(menu);
    let Some(webhook) = &telegram.webhook else { return receive(telegram, inbox, &mut menu, None).await };
    let follow = async {
        let mut addresses = webhook.address.subscribe();
        loop {
            let address = addresses.borrow_and_update().clone();
            tokio::select! {
                trouble = receive(telegram, inbox, &mut menu, address) => return trouble,
                _ = addresses.changed() => {}
            }
        }
    };
    tokio::select! {
        trouble = follow => trouble,
        never = webhook.store_deliveries(telegram, inbox) => match never {},
    }
}

/// `address` is the webhook's. `menu` is taken once it has been published.
async fn receive(
    telegram: &Telegram,
    inbox: &dyn Inbox,
    menu: &mut Option<&[MenuItem]>,
    mut address: Option<Url>,
) -> Trouble {
    let (mut offset, mut is_up) = (None, false);
    let mut backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
    loop {
        let polled = async {
            telegram.me().await?;
            if let Some(menu) = menu.take() {
                publish(&telegram.bot, menu);
                inbox.health().set_link(Link::Up);
                is_up = true;
            }
            if let Some((webhook, url)) = telegram.webhook.as_ref().zip(address.as_ref()) {
                let why = webhook.keep(telegram, inbox, url).await?;
                tracing::warn!(
                    "Telegram cannot use the webhook ({why}), so the bot polls instead. Check PUBLIC_DOMAIN."
                );
                address = None;
            }
            // After a fault, a short poll shows soon whether it has passed.
            let longest = if is_up { LONGEST_POLL_SECONDS } else { RECOVERY_POLL_SECONDS };
            match poll(telegram, inbox, &mut offset, (telegram.timeout.as_secs() * 5 / 6).clamp(1, longest)).await {
                Err(SendError::Blocked(Trouble::HasWebhook)) if webhook::remove_own(telegram, inbox).await? => Ok(()),
                polled => polled,
            }
        };
        match polled.await {
            Ok(()) => {
                (backoff, is_up) = (Backoff::up_to(LONGEST_RETRY_WAIT), true);
                inbox.health().set_link(Link::Up);
            }
            Err(SendError::Wait(wait)) => tokio::time::sleep(wait).await,
            Err(SendError::Blocked(Trouble::Credentials)) => return Trouble::Credentials,
            Err(error) => {
                is_up = false;
                inbox.health().set_link(Link::Retrying(error.into()));
                backoff.wait().await;
            }
        }
    }
}

/// An update is confirmed by the next poll's offset, so that poll waits until the batch is stored.
///
/// The offset lives for one poll and is never stored: ids can start again lower, and a stale offset would discard
/// them. After a crash the last batch comes again, and the inbox knows its ids.
async fn poll(telegram: &Telegram, inbox: &dyn Inbox, offset: &mut Option<i64>, timeout: u64) -> Result<(), SendError> {
    let request = api::GetUpdates { offset: *offset, timeout, allowed_updates: WANTED };
    let batch: Vec<Envelope> = api::call(&telegram.bot, request).await?;
    let next = batch.last().map(|last| last.id().saturating_add(1));
    store(telegram, inbox, batch).await.map(|()| *offset = next)
}

pub async fn store(telegram: &Telegram, inbox: &dyn Inbox, batch: Vec<Envelope>) -> Result<(), SendError> {
    let (me, mut updates) = (telegram.me().await?, Vec::with_capacity(batch.len()));
    for envelope in batch {
        let Envelope::Known(update) = envelope else {
            tracing::warn!("Telegram's update {} has a shape that Caravan cannot read.", envelope.id());
            continue;
        };
        if let Some(press) = &update.callback_query {
            acknowledge(&telegram.bot, press.id.clone());
        }
        updates.extend(inbound::translate(*update, me));
    }
    if !updates.is_empty() && !inbox.accept(updates, None).await {
        return Err(SendError::Wait(LONGEST_RETRY_WAIT));
    }
    Ok(())
}

/// Ends the spinner on a pressed button. It fails when the press is old, which changes nothing.
fn acknowledge(bot: &Bot, press: String) {
    let bot = bot.clone();
    tokio::spawn(
        async move { api::call::<_, IgnoredAny>(&bot, AnswerCallbackQuery::new(CallbackQueryId(press))).await },
    );
}

fn publish(bot: &Bot, menu: &[MenuItem]) {
    let requests: Vec<SetMyCommands> = (menu.chunk_by(|one, other| one.language == other.language))
        .map(|items| SetMyCommands {
            commands: items.iter().map(|item| BotCommand::new(item.command, &item.description)).collect(),
            scope: None,
            language_code: items.first().and_then(|item| item.language).map(str::to_owned),
        })
        .collect();
    let bot = bot.clone();
    tokio::spawn(async move {
        for request in requests {
            if let Err(error) = api::call::<_, IgnoredAny>(&bot, request).await {
                return tracing::warn!("Telegram did not take the command menu ({error}). Typed commands still work.");
            }
        }
    });
}
