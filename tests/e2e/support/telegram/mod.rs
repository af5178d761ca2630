//! A stand-in for Telegram: the Bot API on one side, and people's apps on the other.

mod api;
mod seat;
mod webhook;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::routing::{get, post};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

pub use self::seat::Seat;
use super::until;

pub const TOKEN: &str = "42:SECRET-token";
pub const BOT: i64 = 42;

/// A message of the bot's, as it shows now.
#[derive(Clone, Debug)]
pub struct Shown {
    pub id: i64,
    pub chat: i64,
    pub topic: Option<i64>,
    pub reply_to: Option<i64>,
    pub text: String,
    /// Each with the text that it covers.
    pub entities: Vec<(String, String)>,
    /// Each a label, and its data or the address of its Mini App.
    pub buttons: Vec<(String, String)>,
    pub edits: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Upload {
    pub method: &'static str,
    pub chat: i64,
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What a test has the server do instead of its job.
pub enum Mishap {
    Refuse(u16, String, Value),
    /// A proxy's error page.
    Page,
    /// The call takes effect, and its response never comes.
    Hang,
    /// The connection breaks before the call takes effect.
    Break,
}

impl Mishap {
    pub fn refuse(code: u16, description: &str) -> Self {
        let prefix = [(400, "Bad Request: "), (403, "Forbidden: "), (409, "Conflict: ")];
        let prefix = prefix.iter().find(|(known, _)| *known == code).map_or("", |(_, prefix)| prefix);
        Self::Refuse(code, format!("{prefix}{description}"), Value::Null)
    }

    pub fn wait(seconds: u64) -> Self {
        Self::Refuse(429, format!("Too Many Requests: retry after {seconds}"), json!({"retry_after": seconds}))
    }
}

type Trap = Box<dyn FnMut(&str, &Value) -> Option<Mishap> + Send>;
type Watcher = Box<dyn FnMut(&Shown) + Send>;

#[derive(Default)]
struct World {
    token: String,
    pending: Vec<Value>,
    last_update: i64,
    last_message: i64,
    allowed_updates: Vec<Value>,
    latest_poll: u64,
    webhook: Option<webhook::Webhook>,
    /// Each a chat and a topic that someone has written in.
    places: HashSet<(i64, Option<i64>)>,
    admins: HashSet<(i64, i64)>,
    shown: Vec<Shown>,
    posted_at: Vec<(Instant, i64)>,
    calls: Vec<(String, Value)>,
    /// What people have sent, by id.
    files: Vec<Vec<u8>>,
    uploads: Vec<Upload>,
    refused: Vec<String>,
    traps: Vec<Trap>,
    watchers: Vec<Watcher>,
}

#[derive(Clone)]
pub struct Telegram {
    pub url: String,
    world: Arc<Mutex<World>>,
    /// Wakes waiting polls.
    news: watch::Sender<()>,
}

impl Telegram {
    pub async fn start() -> Self {
        let world = Arc::new(Mutex::new(World { token: TOKEN.to_owned(), ..World::default() }));
        let telegram = Self { url: String::new(), world, news: watch::Sender::default() };
        let router = ["sendPhoto", "sendVoice", "sendDocument"].into_iter().fold(Router::new(), |router, method| {
            router.route(&format!("/bot{TOKEN}/{method}"), post(move |state, form| api::upload(state, method, form)))
        });
        // Telegram takes a file of 50 MB.
        let router = router.layer(axum::extract::DefaultBodyLimit::max(51 << 20));
        let router = router.route(&format!("/file/bot{TOKEN}/files/{{id}}"), get(api::download));
        let router = router.route("/{bot}/{method}", post(api::call)).with_state(telegram.clone());
        Self { url: super::serve(router).await, ..telegram }
    }

    pub fn private(&self, user: i64) -> Seat {
        Seat::new(self, user, user)
    }

    pub fn in_group(&self, group: i64, user: i64) -> Seat {
        Seat::new(self, group, user)
    }

    /// The file as a message describes it.
    pub fn host(&self, name: Option<&str>, bytes: impl Into<Vec<u8>>) -> Value {
        let files = &mut self.world.lock().files;
        files.push(bytes.into());
        json!({"file_id": (files.len() - 1).to_string(), "file_name": name, "width": 9})
    }

    pub async fn is_sent_files(&self, count: usize) -> Vec<Upload> {
        until(|| (self.world.lock().uploads.len() >= count).then_some(()).ok_or("too few files".into())).await;
        self.world.lock().uploads.clone()
    }

    pub fn make_admin(&self, group: i64, user: i64) {
        self.world.lock().admins.insert((group, user));
    }

    /// Becomes another bot, whose updates are numbered from `first_update`.
    pub fn become_bot(&self, token: &str, first_update: i64) {
        let mut world = self.world.lock();
        (world.token, world.last_update) = (token.to_owned(), first_update - 1);
        world.pending.clear();
    }

    pub fn push(&self, kind: &str, content: Value) {
        let mut world = self.world.lock();
        world.last_update += 1;
        let update = json!({"update_id": world.last_update, kind: content});
        world.pending.push(update);
        self.news.send_replace(());
    }

    /// `trap` sees each call's method, in lower case, and its body.
    pub fn trap(&self, trap: impl FnMut(&str, &Value) -> Option<Mishap> + Send + 'static) {
        self.world.lock().traps.push(Box::new(trap));
    }

    /// `watcher` sees each message that is posted or edited, and none that is refused.
    pub fn watch(&self, watcher: impl FnMut(&Shown) + Send + 'static) {
        self.world.lock().watchers.push(Box::new(watcher));
    }

    pub fn fail_once(&self, method: &'static str, mishap: Mishap) {
        let mut mishap = Some(mishap);
        self.trap(move |called, _| mishap.take_if(|_| called.eq_ignore_ascii_case(method)));
    }

    pub fn fail_always(&self, method: &'static str, mishap: impl Fn() -> Mishap + Send + 'static) {
        self.trap(move |called, _| called.eq_ignore_ascii_case(method).then(&mishap));
    }

    pub fn mend(&self) {
        self.world.lock().traps.clear();
    }

    /// The bodies of the calls to a method, failed ones too.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let calls = &self.world.lock().calls;
        calls.iter().filter(|(called, _)| called.eq_ignore_ascii_case(method)).map(|(_, body)| body.clone()).collect()
    }

    /// For a long run, which would otherwise keep every call.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn forget_calls(&self) {
        self.world.lock().calls.clear();
    }

    pub async fn is_called(&self, method: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        until(|| self.calls(method).into_iter().find(&wanted).ok_or_else(|| format!("{:#?}", self.calls(method)))).await
    }

    pub fn unconfirmed(&self) -> usize {
        self.world.lock().pending.len()
    }

    pub async fn all_confirmed(&self) {
        until(|| (self.unconfirmed() == 0).then_some(()).ok_or_else(|| "updates are pending".to_owned())).await;
    }

    pub fn shown(&self) -> Vec<Shown> {
        self.world.lock().shown.clone()
    }

    /// The calls that broke the Bot API's own rules.
    pub fn refused(&self) -> Vec<String> {
        self.world.lock().refused.clone()
    }
}
