//! The WebSocket. Resuming is QQ's only replay, so the session's place is stored with each event.

use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use url::Url;

use super::closing::{self, Next};
use super::wire::{EVENT, Frame};
use super::{Qq, inbound};
use crate::net::Backoff;
use crate::socket::{Incoming, Socket};
use crate::{Inbox, Link, Trouble};

const HEARTBEAT: u8 = 1;
const IDENTIFY: u8 = 2;
const RESUME: u8 = 6;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;

const DIRECT: u32 = 1 << 12;
const CHATS: u32 = 1 << 25;
const PRESSES: u32 = 1 << 26;
const CHANNELS: u32 = 1 << 30;
/// QQ does not say which intent it refused, so these are tried in turn.
const INTENTS: [u32; 7] = [
    CHATS | PRESSES | CHANNELS | DIRECT,
    CHATS | PRESSES | CHANNELS,
    CHATS | PRESSES,
    CHATS | CHANNELS | DIRECT,
    CHATS,
    CHANNELS | DIRECT,
    CHANNELS,
];

const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(60);
const MOST_FAILED_RESUMES: u32 = 3;
const MOST_WAITING_EVENTS: usize = 1024;
/// The close code that says why a session is invalid comes a moment after the frame.
const CLOSE_CODE_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
struct Session {
    app_id: String,
    id: String,
    intents: u32,
    /// Of the last event that is stored.
    sequence: u64,
}

#[derive(Serialize)]
struct Outgoing<'a> {
    op: u8,
    d: Data<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data<'a> {
    Identify { token: &'a str, intents: u32, shard: [u8; 2] },
    Resume { token: &'a str, session_id: String, seq: u64 },
    Heartbeat(Option<u64>),
}

struct Gateway<'a> {
    qq: &'a Qq,
    inbox: &'a dyn Inbox,
    session: Mutex<Option<Session>>,
    /// Kept, since it may be asked for only twice a minute.
    url: Option<Url>,
    /// A place in [`INTENTS`].
    asking: usize,
}

/// How a connection ended, and whether it had worked.
struct Ending {
    next: Next,
    has_worked: bool,
}

pub async fn listen(qq: &Qq, inbox: &dyn Inbox) -> Trouble {
    let stored = inbox.bookmark().await.and_then(|bookmark| serde_json::from_str::<Session>(&bookmark).ok());
    let session = Mutex::new(stored.filter(|session| session.app_id == qq.settings.app_id));
    let mut gateway = Gateway { qq, inbox, session, url: None, asking: 0 };
    let (mut backoff, mut failed_resumes) = (Backoff::up_to(LONGEST_RETRY_WAIT), 0);
    loop {
        match gateway.connect().await {
            Err(Trouble::Credentials) => return Trouble::Credentials,
            Err(trouble) => gateway.report(trouble),
            Ok(Ending { next, has_worked }) => {
                failed_resumes = if has_worked || gateway.session.lock().is_none() { 0 } else { failed_resumes + 1 };
                if failed_resumes >= MOST_FAILED_RESUMES {
                    gateway.session.lock().take();
                }
                if has_worked {
                    backoff = Backoff::up_to(LONGEST_RETRY_WAIT);
                }
                if let Err(trouble) = gateway.prepare(next).await {
                    return trouble;
                }
            }
        }
        backoff.wait().await;
    }
}

impl Gateway<'_> {
    async fn prepare(&mut self, next: Next) -> Result<(), Trouble> {
        if matches!(next, Next::Identify | Next::AskForLess | Next::Report(_)) {
            self.session.lock().take();
        }
        match next {
            Next::Rest => {
                self.report(Trouble::Unreachable("4008: connecting too often".to_owned()));
                sleep(self.qq.settings.timeout).await;
            }
            Next::AskForLess if self.asking + 1 < INTENTS.len() => self.asking += 1,
            Next::AskForLess => return Err(Trouble::Rights("4014".to_owned())),
            Next::Report(trouble) => self.report(trouble),
            Next::Stop(trouble) => return Err(trouble),
            Next::Resume | Next::Identify | Next::RenewToken => {}
        }
        Ok(())
    }

    fn report(&self, trouble: Trouble) {
        self.inbox.health().set_link(Link::Retrying(trouble));
    }

    async fn connect(&mut self) -> Result<Ending, Trouble> {
        #[derive(Deserialize)]
        struct Address {
            url: Url,
        }
        let Qq { api, settings, .. } = self.qq;
        let token = api.authorization().await?;
        let url = match self.url.take() {
            Some(url) => url,
            None => api.call::<Address>(|| api.request(Method::GET, &["gateway"])).await?.url,
        };
        let socket = Socket::dial(&url, &settings.proxy, None, settings.timeout).await?;
        self.url = Some(url);
        // Heartbeats go on while the store works, and what was read is stored before the next connection.
        let (events, waiting) = mpsc::channel(MOST_WAITING_EVENTS);
        let (ending, ()) = tokio::join!(self.converse(socket, &token, events), self.store(waiting));
        if matches!(ending.next, Next::RenewToken) {
            api.forget(&token).await;
        }
        Ok(ending)
    }

    async fn converse(&self, mut socket: Socket, token: &str, events: mpsc::Sender<Frame>) -> Ending {
        #[derive(Deserialize)]
        struct Hello {
            heartbeat_interval: u32,
        }
        // Until the hello, this is the time allowed for it.
        let mut interval = self.qq.settings.timeout;
        let (mut beat_at, mut is_owed_reply) = (Instant::now() + interval, true);
        let (mut has_worked, mut is_invalid) = (false, false);
        let next = loop {
            let incoming = tokio::select! {
                biased;
                incoming = socket.next() => incoming,
                () = sleep_until(beat_at) => {
                    if is_invalid {
                        break Next::Identify;
                    }
                    if is_owed_reply {
                        self.report(Trouble::Stalled);
                        break Next::Resume;
                    }
                    (beat_at, is_owed_reply) = (Instant::now() + interval, true);
                    socket.send(&self.heartbeat()).await;
                    continue;
                }
            };
            let frame = match incoming {
                Incoming::Text(text) => serde_json::from_str::<Frame>(&text),
                Incoming::Signal => continue,
                Incoming::Closed(code) => match closing::after(code) {
                    Next::Resume if is_invalid => break Next::Identify,
                    next => break next,
                },
            };
            let Ok(frame) = frame else {
                tracing::warn!("QQ sent a frame that Caravan cannot read.");
                continue;
            };
            match frame.op {
                HELLO => {
                    let asked = frame
                        .data::<Hello>()
                        .map(|hello| Duration::from_millis(hello.heartbeat_interval.max(100).into()));
                    interval = asked.unwrap_or(interval);
                    (beat_at, is_owed_reply) = (Instant::now() + interval, false);
                    socket.send(&self.greeting(token)).await;
                }
                EVENT => {
                    self.inbox.health().set_link(Link::Up);
                    has_worked |= !matches!(frame.kind.as_deref(), Some("READY" | "RESUMED"));
                    let _ = events.send(frame).await;
                }
                HEARTBEAT => socket.send(&self.heartbeat()).await,
                HEARTBEAT_ACK => (is_owed_reply, has_worked) = (false, true),
                INVALID_SESSION if frame.data() != Some(true) => {
                    (beat_at, is_invalid) = (Instant::now() + CLOSE_CODE_WAIT, true);
                }
                INVALID_SESSION | RECONNECT => break Next::Resume,
                _ => {}
            }
        };
        Ending { next, has_worked }
    }

    fn heartbeat(&self) -> Outgoing<'static> {
        Outgoing { op: HEARTBEAT, d: Data::Heartbeat(self.session.lock().as_ref().map(|session| session.sequence)) }
    }

    fn greeting<'t>(&self, token: &'t str) -> Outgoing<'t> {
        let session = self.session.lock().clone();
        let intents = session.as_ref().map_or(INTENTS[self.asking], |session| session.intents);
        self.qq.hears_presses.store(intents & PRESSES != 0, Ordering::Relaxed);
        match session {
            Some(session) => {
                Outgoing { op: RESUME, d: Data::Resume { token, session_id: session.id, seq: session.sequence } }
            }
            None => Outgoing { op: IDENTIFY, d: Data::Identify { token, intents, shard: [0, 1] } },
        }
    }

    async fn store(&self, mut waiting: mpsc::Receiver<Frame>) {
        #[derive(Deserialize)]
        struct Ready {
            session_id: String,
        }
        let mut frames = Vec::new();
        while waiting.recv_many(&mut frames, MOST_WAITING_EVENTS).await > 0 {
            let (mut session, mut updates) = (self.session.lock().clone(), Vec::new());
            for frame in frames.drain(..) {
                if frame.kind.as_deref() == Some("READY") {
                    let (app_id, intents) = (self.qq.settings.app_id.clone(), INTENTS[self.asking]);
                    session = frame.data().map(|Ready { session_id }| Session {
                        app_id,
                        id: session_id,
                        intents,
                        sequence: 0,
                    });
                }
                if let Some((session, sequence)) = session.as_mut().zip(frame.sequence) {
                    session.sequence = sequence.max(session.sequence);
                }
                updates.extend(inbound::translate(&self.qq.api, &frame));
            }
            let bookmark = session.as_ref().and_then(|session| serde_json::to_string(session).ok());
            while !self.inbox.accept(updates.clone(), bookmark.clone()).await {
                sleep(LONGEST_RETRY_WAIT).await;
            }
            *self.session.lock() = session;
        }
    }
}
