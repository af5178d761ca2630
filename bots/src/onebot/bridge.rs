//! The connection to the bridge, whichever side dials. Calls and events share it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use subtle::ConstantTimeEq;
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::time::{Instant, interval_at, timeout};

use super::inbound::Posted;
use super::{Action, Settings};
use crate::net::{Backoff, Loose};
use crate::socket::{Incoming, Socket};
use crate::{Health, Link, SendError, Trouble};

const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(5);
const MOST_CONNECTIONS: usize = 8;
/// Some bridges take the connection, and only then refuse its token.
const WRONG_TOKEN: i64 = 1403;

type Call = (Action, oneshot::Sender<Frame>);

#[derive(Serialize)]
struct Request {
    #[serde(flatten)]
    action: Action,
    echo: String,
}

/// What events and replies have in common.
#[derive(Deserialize)]
struct Frame {
    post_type: Option<String>,
    /// A word in a reply, and an object in a heartbeat.
    status: Option<Box<RawValue>>,
    echo: Option<Loose>,
    retcode: Option<i64>,
    data: Option<Box<RawValue>>,
    /// The standard gives both, and bridges either.
    wording: Option<String>,
    msg: Option<String>,
}

#[derive(Deserialize)]
struct Status {
    online: Option<bool>,
}

struct Door {
    token: String,
    /// Each with whether it takes calls.
    connections: mpsc::Sender<(Socket, bool)>,
}

pub struct Bridge {
    settings: Settings,
    /// Reaches the newest connection that takes calls.
    calls: watch::Sender<Option<mpsc::Sender<Call>>>,
    is_signed_out: AtomicBool,
    door: Arc<Door>,
    dialled_in: Mutex<mpsc::Receiver<(Socket, bool)>>,
}

impl Bridge {
    pub fn new(settings: Settings) -> Self {
        let (connections, dialled_in) = mpsc::channel(1);
        let door = Arc::new(Door { token: settings.token.clone(), connections });
        let (calls, is_signed_out) = (watch::Sender::default(), AtomicBool::new(false));
        Self { settings, calls, is_signed_out, door, dialled_in: Mutex::new(dialled_in) }
    }

    pub fn endpoint(&self) -> Option<MethodRouter> {
        self.settings.url.is_none().then(|| get(admit).with_state(Arc::clone(&self.door)))
    }

    /// `None` if the bridge took the call and gave nothing readable back.
    pub async fn call<R: DeserializeOwned>(&self, action: Action) -> Result<Option<R>, SendError> {
        let (patience, away) = (self.settings.timeout, || SendError::Retry("the bridge is not connected".to_owned()));
        let mut current = self.calls.subscribe();
        let connected = current.wait_for(|calls| calls.as_ref().is_some_and(|calls| !calls.is_closed()));
        let calls = timeout(patience, connected).await.ok().and_then(|calls| calls.ok()?.clone()).ok_or_else(away)?;
        // The account may sign in again between a call's failure and our reading of it.
        let ((done, reply), was_signed_out) = (oneshot::channel(), self.is_signed_out.load(Ordering::Relaxed));
        calls.send((action, done)).await.map_err(|_| away())?;
        let Ok(Ok(reply)) = timeout(patience, reply).await else {
            return Err(SendError::MayHaveArrived("the bridge did not reply".to_owned()));
        };
        match reply.retcode.unwrap_or_default() {
            0 | 1 => Ok(reply.data.and_then(|data| serde_json::from_str(data.get()).ok())),
            _ if was_signed_out || self.is_signed_out.load(Ordering::Relaxed) => {
                Err(SendError::Retry("the account is signed out".to_owned()))
            }
            code => Err(SendError::Refused(format!("{code} {}", reply.wording.or(reply.msg).unwrap_or_default()))),
        }
    }

    /// Returns only with a fault that needs the operator.
    pub async fn keep(&self, events: mpsc::Sender<Posted>, health: &Health) -> Trouble {
        let Settings { url: Some(url), token, proxy, timeout } = &self.settings else {
            return self.host(&events, health).await;
        };
        let mut backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
        loop {
            let started = Instant::now();
            let trouble = match Socket::dial(url, proxy, Some(token), *timeout).await {
                Ok(socket) => self.converse(socket, true, &events, health).await,
                Err(trouble) => trouble,
            };
            if trouble == Trouble::Credentials {
                return trouble;
            }
            if started.elapsed() > LONGEST_RETRY_WAIT {
                backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
            }
            health.set_link(Link::Retrying(trouble));
            backoff.wait().await;
        }
    }

    async fn host(&self, events: &mpsc::Sender<Posted>, health: &Health) -> Trouble {
        let (mut dialled_in, mut open) = (self.dialled_in.lock().await, FuturesUnordered::new());
        loop {
            if open.is_empty() {
                health.set_link(Link::Retrying(Trouble::AwaitingBridge));
            }
            tokio::select! {
                Some((socket, takes_calls)) = dialled_in.recv(), if open.len() < MOST_CONNECTIONS => {
                    open.push(self.converse(socket, takes_calls, events, health));
                }
                Some(_) = open.next() => {}
            }
        }
    }

    async fn converse(
        &self,
        mut socket: Socket,
        takes_calls: bool,
        events: &mpsc::Sender<Posted>,
        health: &Health,
    ) -> Trouble {
        let (sender, mut calls) = mpsc::channel::<Call>(1);
        let (mut pending, mut echoes) = (HashMap::<String, oneshot::Sender<Frame>>::new(), 0u64..);
        // An older connection takes over again when a newer one has closed.
        let is_vacant = |current: &Option<mpsc::Sender<Call>>| current.as_ref().is_none_or(mpsc::Sender::is_closed);
        let (mut ticks, mut is_silent) =
            (interval_at(Instant::now() + self.settings.timeout / 2, self.settings.timeout / 2), false);
        if takes_calls {
            self.calls.send_replace(Some(sender.clone()));
        }
        health.set_link(Link::Up);
        loop {
            tokio::select! {
                biased;
                Some((action, done)) = calls.recv() => {
                    let echo = echoes.next().unwrap_or_default().to_string();
                    pending.insert(echo.clone(), done);
                    socket.send(&Request { action, echo }).await;
                }
                incoming = socket.next() => {
                    is_silent = false;
                    let text = match incoming {
                        Incoming::Text(text) => text,
                        Incoming::Signal => continue,
                        Incoming::Closed(_) => return Trouble::Unreachable("the bridge closed the connection".to_owned()),
                    };
                    match serde_json::from_str::<Frame>(&text) {
                        Ok(frame) if frame.post_type.is_some() => self.take_event(&frame, &text, events, health).await,
                        Ok(Frame { echo: None, retcode: Some(WRONG_TOKEN), .. }) => return Trouble::Credentials,
                        Ok(reply) => _ = reply.echo.as_ref().and_then(|echo| pending.remove(&echo.0)).map(|done| done.send(reply).is_ok()),
                        Err(_) => tracing::warn!("The OneBot bridge sent a frame that Caravan cannot read."),
                    }
                }
                _ = ticks.tick() => {
                    if std::mem::replace(&mut is_silent, true) {
                        return Trouble::Stalled;
                    }
                    if takes_calls && is_vacant(&self.calls.borrow()) {
                        self.calls.send_replace(Some(sender.clone()));
                    }
                    pending.retain(|_, done| !done.is_closed());
                    socket.ping().await;
                }
            }
        }
    }

    async fn take_event(&self, frame: &Frame, text: &str, events: &mpsc::Sender<Posted>, health: &Health) {
        let status = frame.status.as_ref().and_then(|status| serde_json::from_str::<Status>(status.get()).ok());
        if let Some(is_online) = status.and_then(|status| status.online) {
            self.is_signed_out.store(!is_online, Ordering::Relaxed);
            health.set_link(if is_online { Link::Up } else { Link::Retrying(Trouble::SignedOut) });
        }
        if frame.post_type.as_deref() == Some("message") {
            match serde_json::from_str(text) {
                Ok(posted) => drop(events.send(posted).await),
                Err(_) => tracing::warn!("The OneBot bridge sent a message in a shape that Caravan cannot read."),
            }
        }
    }
}

#[derive(Deserialize)]
struct Parameters {
    access_token: Option<String>,
}

async fn admit(
    State(door): State<Arc<Door>>,
    headers: HeaderMap,
    Query(query): Query<Parameters>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let bearer = header(AUTHORIZATION.as_str()).and_then(|value| Some(value.split_once(' ')?.1));
    let given = bearer.or(query.access_token.as_deref()).unwrap_or_default();
    if !bool::from(given.as_bytes().ct_eq(door.token.as_bytes())) {
        return (StatusCode::UNAUTHORIZED, "Give the bridge the same token as this bot has in Caravan.")
            .into_response();
    }
    let takes_calls = !header("x-client-role").is_some_and(|role| role.eq_ignore_ascii_case("event"));
    Socket::accept(upgrade, async move |socket| drop(door.connections.send((socket, takes_calls)).await))
}
