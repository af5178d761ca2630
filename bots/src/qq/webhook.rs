//! The signed webhook. An event is acknowledged once it is stored.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::wire::{EVENT, Frame};
use super::{Qq, inbound};
use crate::deliveries::{Deliveries, Waiting};
use crate::net::Backoff;
use crate::{Inbox, Link, Trouble};

const ACKNOWLEDGEMENT: u8 = 12;
const VALIDATION: u8 = 13;
const MOST_WAITING_EVENTS: usize = 256;
const LONGEST_TOKEN: usize = 128;
/// The inbox knows repeats for longer than this, so a recorded request can never be played again.
const OLDEST_EVENT: Duration = Duration::from_hours(24);

pub struct Webhook {
    door: Arc<Door>,
    waiting: Waiting<Frame>,
}

struct Door {
    key: Ed25519KeyPair,
    events: Deliveries<Frame>,
}

impl Webhook {
    /// `None` for an empty secret.
    pub fn new(secret: &str) -> Option<Self> {
        let seed: Vec<u8> = secret.bytes().cycle().take(32).collect();
        let (events, waiting) = Deliveries::new(MOST_WAITING_EVENTS);
        let door = Door { key: Ed25519KeyPair::from_seed_unchecked(&seed).ok()?, events };
        Some(Self { door: Arc::new(door), waiting })
    }

    pub fn endpoint(&self) -> MethodRouter {
        post(receive).with_state(Arc::clone(&self.door))
    }

    pub async fn listen(&self, qq: &Qq, inbox: &dyn Inbox) -> Trouble {
        let mut waiting = self.waiting.lock().await;
        let store = async {
            let mut deliveries = Vec::new();
            loop {
                waiting.recv_many(&mut deliveries, MOST_WAITING_EVENTS).await;
                let updates: Vec<_> =
                    deliveries.iter().filter_map(|(frame, _)| inbound::translate(&qq.api, frame)).collect();
                let is_stored = updates.is_empty() || inbox.accept(updates, None).await;
                for (_, done) in deliveries.drain(..) {
                    let _ = done.send(is_stored);
                }
            }
        };
        let check = async {
            let mut backoff = Backoff::up_to(Duration::from_secs(60));
            loop {
                match qq.check().await {
                    Ok(()) => break inbox.health().set_link(Link::Up),
                    Err(Trouble::Credentials) => return Trouble::Credentials,
                    Err(trouble) => inbox.health().set_link(Link::Retrying(trouble)),
                }
                backoff.wait().await;
            }
            std::future::pending().await
        };
        let trouble = tokio::select! {
            never = store => never,
            trouble = check => trouble,
        };
        // QQ is asked to send these again.
        waiting.close();
        while waiting.try_recv().is_ok() {}
        trouble
    }
}

async fn receive(State(door): State<Arc<Door>>, headers: HeaderMap, body: Bytes) -> Response {
    #[derive(Serialize)]
    struct Acknowledgement {
        op: u8,
        /// 1 asks for the event again.
        d: u8,
    }
    let frame = match serde_json::from_slice::<Frame>(&body) {
        Ok(frame) if frame.op == VALIDATION => return door.validate(&frame),
        _ if door.verify(&headers, &body).is_none() => {
            return (StatusCode::UNAUTHORIZED, "The signature is missing, wrong or more than a day old.")
                .into_response();
        }
        Ok(frame) => frame,
        Err(_) => return (StatusCode::BAD_REQUEST, "The body is not one of QQ's frames.").into_response(),
    };
    let is_taken = frame.op != EVENT || door.events.store(frame).await;
    Json(Acknowledgement { op: ACKNOWLEDGEMENT, d: u8::from(!is_taken) }).into_response()
}

impl Door {
    fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Option<()> {
        let signature = hex::decode(headers.get("x-signature-ed25519")?).ok()?;
        let timestamp = headers.get("x-signature-timestamp")?.to_str().ok()?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        (now.abs_diff(Duration::from_secs(timestamp.parse().ok()?)) < OLDEST_EVENT).then_some(())?;
        let signed = [timestamp.as_bytes(), body].concat();
        UnparsedPublicKey::new(&ED25519, self.key.public_key()).verify(&signed, &signature).ok()
    }

    /// This signs with the key and the layout that events use, so it must never sign what could be one.
    fn validate(&self, frame: &Frame) -> Response {
        #[derive(Deserialize)]
        struct Challenge {
            plain_token: String,
            event_ts: String,
        }
        #[derive(Serialize)]
        struct Proof {
            plain_token: String,
            signature: String,
        }
        let is_harmless = |Challenge { plain_token, event_ts }: &Challenge| {
            let is_word = plain_token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            is_word && plain_token.len() <= LONGEST_TOKEN && event_ts.parse::<u64>().is_ok()
        };
        let Some(Challenge { plain_token, event_ts }) = frame.data().filter(is_harmless) else {
            return (StatusCode::BAD_REQUEST, "event_ts must be a number, and plain_token one short word.")
                .into_response();
        };
        let signature = hex::encode(self.key.sign(format!("{event_ts}{plain_token}").as_bytes()));
        Json(Proof { plain_token, signature }).into_response()
    }
}
