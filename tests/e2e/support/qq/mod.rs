//! A stand-in for QQ's official API. It enforces reply windows and counts, `msg_seq`, token expiry and link refusal.

mod api;
mod gateway;
mod seat;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::extract::ws::{CloseFrame, Message};
use axum::routing::get;
use parking_lot::{Mutex, MutexGuard};
use ring::signature::Ed25519KeyPair;
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub use self::seat::Seat;
use super::until;

pub const APP_ID: &str = "1020304";
/// The one in Tencent's published example of a signature.
pub const SECRET: &str = "DG5g3B4j9X2KOErG";
pub const OPERATOR: &str = "AA01";
pub const FRIEND: &str = "BB02";
pub const GROUP: &str = "CC03";
pub const STRANGER: &str = "DD04";

/// A message of the bot's.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// The path that it was sent to, up to the chat's id.
    pub place: String,
    /// As it was sent, markup included.
    pub raw: String,
    /// As it shows.
    pub text: String,
    pub buttons: Vec<(String, String)>,
    /// `None` for a proactive message.
    pub ticket: Option<String>,
    pub file: Option<File>,
    /// A stream that is not closed yet.
    pub is_streaming: bool,
    pub frames: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub kind: u64,
    pub bytes: Vec<u8>,
}

/// What a test has the server do instead of its job.
#[derive(Clone, Copy)]
pub enum Mishap {
    /// An HTTP status, and a code unless that is 0.
    Refuse(u16, i64),
    /// The call takes effect, and the response has this code.
    Taken(i64),
    /// The call takes effect, and its response never comes.
    Hang,
}

struct Ticket {
    place: String,
    expires: Instant,
    allowed: usize,
    used: HashSet<u64>,
}

type Trap = Box<dyn FnMut(&str, &Value) -> Option<Mishap> + Send>;

/// The public fields are for tests to set and read.
#[derive(Default)]
pub struct World {
    pub token_lifetime: u64,
    pub refuses_links: bool,
    pub refuses_markdown: bool,
    pub refuses_keyboards: bool,
    pub forbids_proactive: bool,
    pub granted_intents: u64,
    pub heartbeat_ms: u64,
    pub ignores_heartbeats: bool,
    pub closes_resumes: bool,
    /// How the next poll of a QR sign-up is answered.
    pub signup_status: u8,
    /// Each identify and resume.
    pub greetings: Vec<Value>,
    pub heartbeats: Vec<Value>,
    pub panels: Vec<Value>,
    pub menu: Value,
    pub shown: Vec<Shown>,
    pub tokens: HashMap<String, Instant>,
    /// The calls that broke the API's own rules.
    pub refused: Vec<String>,
    url: String,
    signup_key: Vec<u8>,
    tickets: HashMap<String, Ticket>,
    /// The current session's id and events.
    session: Option<(String, Vec<Value>)>,
    connection: Option<mpsc::UnboundedSender<Message>>,
    files: Vec<(String, File)>,
    blocks: Vec<Vec<u8>>,
    calls: Vec<(String, Value)>,
    traps: Vec<Trap>,
    counter: u64,
}

#[derive(Clone)]
pub struct Qq {
    pub url: String,
    world: Arc<Mutex<World>>,
}

impl Qq {
    pub async fn start() -> Self {
        let world = World { token_lifetime: 7200, granted_intents: u64::MAX, heartbeat_ms: 40_000, ..World::default() };
        let world = Arc::new(Mutex::new(world));
        let router =
            Router::new().route("/socket", get(gateway::accept)).fallback(api::call).layer(DefaultBodyLimit::disable());
        let url = super::serve(router.with_state(Arc::clone(&world))).await;
        world.lock().url.clone_from(&url);
        Self { url, world }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    /// Returns the greeting of the connection with this number, from 1, once that is open.
    pub async fn is_greeted(&self, times: usize) -> Value {
        until(|| {
            let world = self.world();
            world.greetings.get(times - 1).cloned().ok_or_else(|| format!("{:?}", world.greetings))
        })
        .await
    }

    pub async fn is_connected(&self) {
        until(|| {
            self.world().connection.as_ref().filter(|open| !open.is_closed()).map(drop).ok_or("no connection".into())
        })
        .await;
    }

    /// Numbers the event, and keeps it for a resume.
    pub fn dispatch(&self, mut event: Value) {
        let mut world = self.world();
        let (_, events) = world.session.as_mut().expect("with no session, the event would be lost");
        event["s"] = json!(events.len() + 1);
        events.push(event.clone());
        world.transmit(event.to_string().into());
    }

    pub fn send_frame(&self, frame: impl Into<Message>) {
        self.world().transmit(frame.into());
    }

    /// With no code, the network fails.
    pub fn close(&self, code: Option<u16>) {
        let connection = self.world().connection.take().unwrap();
        if let Some(code) = code {
            connection.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).unwrap();
        }
    }

    /// `trap` sees each call's method and path, and its body.
    pub fn trap(&self, trap: impl FnMut(&str, &Value) -> Option<Mishap> + Send + 'static) {
        self.world().traps.push(Box::new(trap));
    }

    pub fn fail_once(&self, path_end: &'static str, mishap: Mishap) {
        let mut mishap = Some(mishap);
        self.trap(move |path, _| mishap.take_if(|_| path.ends_with(path_end)));
    }

    pub fn expire_tickets(&self) {
        self.world().tickets.values_mut().for_each(|ticket| ticket.expires = Instant::now());
    }

    pub fn mend(&self) {
        self.world().traps.clear();
    }

    pub fn calls(&self, path_part: &str) -> Vec<Value> {
        self.world().calls.iter().filter(|(path, _)| path.contains(path_part)).map(|(_, body)| body.clone()).collect()
    }

    pub async fn is_called(&self, path_part: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        until(|| self.calls(path_part).into_iter().find(&wanted).ok_or_else(|| format!("{:#?}", self.calls(path_part))))
            .await
    }
}

impl World {
    fn transmit(&self, message: Message) {
        let _ = self.connection.as_ref().map(|connection| connection.send(message));
    }

    fn next_id(&mut self, prefix: &str) -> String {
        self.counter += 1;
        format!("{prefix}{}", self.counter)
    }

    fn accepts(&self, authorization: &str) -> bool {
        let expiry = authorization.strip_prefix("QQBot ").and_then(|token| self.tokens.get(token));
        expiry.is_some_and(|expiry| *expiry > Instant::now())
    }
}

/// A webhook call as QQ makes it, signed with `secret` so many seconds ago.
pub fn signed_call(url: &str, secret: &str, age: u64, body: &str) -> reqwest::RequestBuilder {
    let key = Ed25519KeyPair::from_seed_unchecked(&secret.repeat(32).as_bytes()[..32]).unwrap();
    let timestamp = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() - age;
    let signature = hex::encode(key.sign(format!("{timestamp}{body}").as_bytes()));
    let request = super::client().post(url).header("X-Signature-Timestamp", timestamp);
    request.header("X-Signature-Ed25519", signature).body(body.to_owned())
}
