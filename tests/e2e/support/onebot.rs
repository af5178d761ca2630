//! A stand-in for a OneBot bridge, which listens or dials.

use std::sync::Arc;

use axum::Router;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use super::until;

pub const TOKEN: &str = "bridge-token";
pub const ACCOUNT: i64 = 10_001;

type Trap = Box<dyn FnMut(&Value) -> Option<i64> + Send>;

#[derive(Default)]
pub struct World {
    /// Each message, ours and theirs, as `get_msg` gives it. Its id is minus its place, from 1.
    pub messages: Vec<Value>,
    pub connections: usize,
    /// The latest that either side has sent, in base64.
    pub file: String,
    /// It reads nothing more from the connections that are open.
    pub frozen_up_to: usize,
    /// The calls that broke the protocol.
    pub refused: Vec<String>,
    trap: Option<Trap>,
    connection: Option<mpsc::UnboundedSender<String>>,
}

#[derive(Clone)]
pub struct OneBot {
    pub url: String,
    world: Arc<Mutex<World>>,
}

impl OneBot {
    pub async fn start() -> Self {
        let bridge = Self { url: String::new(), world: Arc::default() };
        let url = super::serve(Router::new().route("/", get(accept)).with_state(bridge.clone())).await;
        Self { url: url.replace("http", "ws"), ..bridge }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    /// The reverse direction. It says whether it was let in.
    pub async fn dial(&self, url: &str, token: Option<&str>) -> bool {
        let mut request = url.replace("http", "ws").into_client_request().unwrap();
        request.headers_mut().insert("x-self-id", ACCOUNT.into());
        request.headers_mut().insert("x-client-role", "Universal".parse().unwrap());
        if let Some(token) = token {
            request.headers_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
        let Ok((socket, _)) = tokio_tungstenite::connect_async(request).await else { return false };
        let number = self.world().connections + 1;
        tokio::spawn(self.clone().converse(socket, |message| message.is_text().then(|| message.to_string())));
        self.is_connected(number).await;
        true
    }

    pub async fn is_connected(&self, times: usize) {
        until(|| (self.world().connections >= times).then_some(()).ok_or("no connection".into())).await;
    }

    pub fn send_frame(&self, frame: impl ToString) {
        self.world().connection.as_ref().unwrap().send(frame.to_string()).unwrap();
    }

    /// `trap` sees each call, and may fail it with a code.
    pub fn trap(&self, trap: impl FnMut(&Value) -> Option<i64> + Send + 'static) {
        self.world().trap = Some(Box::new(trap));
    }

    pub fn disconnect(&self) {
        self.world().connection = None;
    }

    pub fn private(&self, user: i64) -> Seat {
        Seat { bridge: self.clone(), user, group: None, role: "member" }
    }

    pub fn in_group(&self, group: i64, user: i64, role: &'static str) -> Seat {
        Seat { bridge: self.clone(), user, group: Some(group), role }
    }

    async fn converse<M: From<String>, E>(
        self,
        mut socket: impl Stream<Item = Result<M, E>> + Sink<M> + Unpin,
        text: fn(M) -> Option<String>,
    ) -> Option<()> {
        let (connection, mut outgoing) = mpsc::unbounded_channel();
        let number = {
            let mut world = self.world();
            (world.connection, world.connections) = (Some(connection), world.connections + 1);
            world.connections
        };
        loop {
            let frame = tokio::select! {
                frame = outgoing.recv() => frame?,
                call = socket.next() => match text(call?.ok()?) {
                    _ if self.world().frozen_up_to >= number => std::future::pending().await,
                    Some(call) => self.world().perform(&serde_json::from_str(&call).unwrap()).to_string(),
                    None => continue,
                },
            };
            socket.send(frame.into()).await.ok()?;
        }
    }
}

async fn accept(State(bridge): State<OneBot>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    if headers.get("authorization").is_none_or(|given| *given != format!("Bearer {TOKEN}")) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let text =
        |message| if let axum::extract::ws::Message::Text(text) = message { Some(text.to_string()) } else { None };
    upgrade
        .read_buffer_size(8192)
        .on_upgrade(async move |socket| bridge.converse(socket, text).await.unwrap_or_default())
}

impl World {
    fn perform(&mut self, call: &Value) -> Value {
        let parameters = &call["params"];
        let (code, data) = match (call["action"].as_str().unwrap(), &parameters["user_id"], &parameters["group_id"]) {
            ("get_msg", ..) => {
                (0, self.messages[parameters["message_id"].as_i64().unwrap().unsigned_abs() as usize - 1].clone())
            }
            ("get_record" | "get_file", ..) => (0, json!({"base64": self.file})),
            ("upload_private_file", Value::Number(_), _) if parameters["name"].is_string() => {
                self.file = parameters["file"].as_str().unwrap().strip_prefix("base64://").unwrap().to_owned();
                (0, Value::Null)
            }
            _ if let Some(code) = self.trap.as_mut().and_then(|trap| trap(call)) => (code, Value::Null),
            ("send_private_msg", Value::Number(_), Value::Null) | ("send_group_msg", Value::Null, Value::Number(_))
                if parameters["message"].is_array() =>
            {
                let mut message = parameters.clone();
                message["sender"] = json!({"user_id": ACCOUNT, "nickname": "Caravan"});
                (0, json!({"message_id": self.keep(message)}))
            }
            _ => {
                self.refused.push(call.to_string());
                (1400, Value::Null)
            }
        };
        json!({"status": if code == 0 { "ok" } else { "failed" }, "retcode": code, "data": data, "echo": call["echo"]})
    }

    fn keep(&mut self, mut message: Value) -> i64 {
        let id = -1 - self.messages.len() as i64;
        message["message_id"] = json!(id);
        self.messages.push(message);
        id
    }
}

#[derive(Clone)]
pub struct Seat {
    bridge: OneBot,
    user: i64,
    group: Option<i64>,
    role: &'static str,
}

impl Seat {
    /// `message` is an array of segments, or a string of CQ codes.
    pub fn send(&self, message: Value) -> i64 {
        let mut event = json!({
            "post_type": "message",
            "message_type": if self.group.is_some() { "group" } else { "private" },
            "self_id": ACCOUNT,
            "time": 1_800_000_000,
            "user_id": self.user,
            "group_id": self.group,
            "anonymous": null,
            "message": message,
            "sender": {"user_id": self.user, "nickname": format!("User{}", self.user), "card": "", "role": self.role},
        });
        let id = self.bridge.world().keep(event.clone());
        event["message_id"] = json!(id);
        self.bridge.send_frame(event);
        id
    }

    pub fn say(&self, text: &str) -> i64 {
        let mention = self.group.map(|_| json!({"type": "at", "data": {"qq": ACCOUNT.to_string()}}));
        self.send(mention.into_iter().chain([json!({"type": "text", "data": {"text": text}})]).collect())
    }

    /// Says something, and returns a later message that holds `needle`.
    pub async fn ask(&self, text: &str, needle: &str) -> Value {
        let earlier = self.shown().len();
        self.say(text);
        self.finds(earlier, needle).await
    }

    pub async fn sees(&self, needle: &str) -> Value {
        self.finds(0, needle).await
    }

    pub fn texts(&self) -> Vec<String> {
        self.shown().iter().map(text_of).collect()
    }

    fn shown(&self) -> Vec<Value> {
        let is_here =
            |message: &&Value| self.group.map_or(message["user_id"] == self.user, |group| message["group_id"] == group);
        self.bridge
            .world()
            .messages
            .iter()
            .filter(|message| message["sender"]["user_id"] == ACCOUNT)
            .filter(is_here)
            .cloned()
            .collect()
    }

    async fn finds(&self, skip: usize, needle: &str) -> Value {
        until(|| {
            let found = self.shown().into_iter().skip(skip).rfind(|message| text_of(message).contains(needle));
            found.ok_or_else(|| format!("no {needle:?} in {:#?}", self.texts()))
        })
        .await
    }
}

fn text_of(message: &Value) -> String {
    message["message"].as_array().unwrap().iter().filter_map(|segment| segment["data"]["text"].as_str()).collect()
}
