//! Calls to the Bot API, and the methods that teloxide lacks.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use teloxide_core::Bot;
use teloxide_core::requests::{JsonRequest, Payload};
use teloxide_core::types::{ChatId, MessageEntity, ThreadId};

use super::errors;
use crate::SendError;

/// Reads only the fields of `R` from the result. teloxide's own types refuse what newer servers send, and a send
/// whose result could not be read would be sent again.
pub async fn call<P, R>(bot: &Bot, payload: P) -> Result<R, SendError>
where
    P: Payload + Serialize + 'static,
    R: DeserializeOwned + 'static,
{
    JsonRequest::new(bot.clone(), Returning::<P, R> { payload, result: PhantomData }).await.map_err(errors::classify)
}

#[derive(Serialize)]
#[serde(transparent)]
struct Returning<P, R> {
    payload: P,
    #[serde(skip)]
    result: PhantomData<fn() -> R>,
}

impl<P: Payload, R> Payload for Returning<P, R> {
    type Output = R;
    const NAME: &'static str = P::NAME;
}

/// Unlike teloxide's, this can ask for a draft's stop button.
#[derive(Serialize)]
pub struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    pub timeout: u64,
    pub allowed_updates: &'static [&'static str],
}

impl Payload for GetUpdates {
    type Output = Vec<super::wire::Envelope>;
    const NAME: &'static str = "getUpdates";
}

/// As can this.
#[derive(Serialize)]
pub struct SetWebhook {
    pub url: url::Url,
    pub secret_token: String,
    pub max_connections: u8,
    pub allowed_updates: &'static [&'static str],
}

impl Payload for SetWebhook {
    type Output = bool;
    const NAME: &'static str = "setWebhook";
}

#[derive(Serialize)]
pub struct SendMessageDraft {
    pub chat_id: ChatId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_thread_id: Option<ThreadId>,
    pub draft_id: u64,
    pub text: String,
    pub entities: Vec<MessageEntity>,
    pub can_stop: bool,
}

impl Payload for SendMessageDraft {
    type Output = bool;
    const NAME: &'static str = "sendMessageDraft";
}
