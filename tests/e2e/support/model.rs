//! A stand-in for a Chat Completions server. A script says how it answers.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::until;

pub const NAME: &str = "stand-in";
pub const KEY: &str = "sk-right";

#[derive(Clone, Debug)]
pub struct Asked(pub Value);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Chat,
    Expert { name: String, round: usize },
    Moderator,
    Leader { round: usize },
    Member(String),
}

impl Asked {
    pub fn contents(&self, role: &str) -> Vec<&str> {
        let messages = self.0["messages"].as_array().unwrap().iter();
        messages.filter(|message| message["role"] == role).map(|message| message["content"].as_str().unwrap()).collect()
    }

    pub fn system(&self) -> &str {
        self.contents("system").first().copied().unwrap_or_default()
    }

    pub fn last(&self) -> &str {
        self.contents("user").last().unwrap()
    }

    pub fn all(&self) -> String {
        ["system", "user", "assistant", "tool"].map(|role| self.contents(role).join("\n")).join("\n")
    }

    pub fn role(&self) -> Role {
        let round = self.contents("assistant").len() + 1;
        let name = || self.system()["You are ".len()..].split(',').next().unwrap().to_owned();
        match self.system() {
            system if system.contains("one of a panel") => Role::Expert { name: name(), round },
            system if system.contains("You chair") => Role::Moderator,
            system if system.contains("You lead") => Role::Leader { round },
            system if system.contains("a member of a small team") => Role::Member(name()),
            _ => Role::Chat,
        }
    }
}

/// Holds a stream back until it is opened.
#[derive(Clone, Default)]
pub struct Latch(watch::Sender<bool>);

impl Latch {
    pub fn open(&self) {
        self.0.send_replace(true);
    }
}

#[derive(Clone)]
pub enum Piece {
    Data(String),
    Wait(Latch),
    Sleep(Duration),
}

#[derive(Clone)]
pub enum Answer {
    Stream(Vec<Piece>),
    Whole(u16, Value),
}

impl Answer {
    pub fn text(text: &str) -> Self {
        Self::ending(Self::words(text), "stop")
    }

    /// `delegate` calls, each an assignee and a task.
    pub fn delegate(tasks: &[(&str, &str)]) -> Self {
        let call = |(index, (assignee, task)): (usize, &(&str, &str))| {
            let arguments = json!({"assignee": assignee, "task": task}).to_string();
            let function = json!({"name": "delegate", "arguments": arguments});
            Self::delta(json!({"tool_calls": [{"index": index, "id": format!("call{index}"), "function": function}]}))
        };
        Self::ending(tasks.iter().enumerate().map(call).collect(), "tool_calls")
    }

    /// Writes `start`, and `rest` once the latch is open.
    pub fn held(start: &str, latch: &Latch, rest: &str) -> Self {
        Self::ending([Self::words(start), vec![Piece::Wait(latch.clone())], Self::words(rest)].concat(), "stop")
    }

    pub fn never() -> Self {
        Self::held("", &Latch::default(), "")
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::Whole(status, json!({"error": {"message": message}}))
    }

    pub fn after(self, piece: Piece) -> Self {
        let Self::Stream(pieces) = self else { return self };
        Self::Stream([vec![piece], pieces].concat())
    }

    pub fn words(text: &str) -> Vec<Piece> {
        text.split_inclusive(' ').map(|word| Self::delta(json!({"content": word}))).collect()
    }

    pub fn ending(mut pieces: Vec<Piece>, reason: &str) -> Self {
        let finish = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]});
        let usage = json!({"choices": [], "usage": {"prompt_tokens": 70, "completion_tokens": 30}});
        pieces.extend([finish.to_string(), usage.to_string(), "[DONE]".to_owned()].map(Piece::Data));
        Self::Stream(pieces)
    }

    fn delta(delta: Value) -> Piece {
        Piece::Data(json!({"choices": [{"index": 0, "delta": delta}]}).to_string())
    }

    /// An echo in chat, a panel that agrees in its second round, and a team of which two members work.
    pub fn usual(asked: &Asked) -> Self {
        match asked.role() {
            Role::Chat => Self::text(&format!("re: {}", asked.last().lines().last().unwrap())),
            Role::Expert { name, round } => {
                let votes = [json!({"post_id": 1, "direction": "up"})];
                Self::text(&json!({"content": format!("{name} in round {round}"), "votes": votes}).to_string())
            }
            Role::Moderator => Self::text("The verdict is yes."),
            Role::Leader { round: 1 } => Self::delegate(&[("researcher", "find facts"), ("writer", "draft it")]),
            Role::Leader { .. } => Self::text("The report is ready."),
            Role::Member(name) => Self::text(&format!("work of {name}")),
        }
    }
}

type Script = Box<dyn FnMut(&Asked) -> Answer + Send>;

struct Inner {
    script: Script,
    asked: Vec<Asked>,
    keys: Vec<Option<String>>,
    refused: Vec<String>,
    needs_key: bool,
}

#[derive(Clone)]
pub struct Model {
    pub url: String,
    inner: Arc<Mutex<Inner>>,
}

impl Model {
    pub async fn start() -> Self {
        let script = Box::new(Answer::usual);
        let inner = Inner { script, asked: Vec::new(), keys: Vec::new(), refused: Vec::new(), needs_key: true };
        let inner = Arc::new(Mutex::new(inner));
        let router = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route("/v1/models", get(async || Json(json!({"data": [{"id": NAME}]}))))
            .layer(DefaultBodyLimit::disable());
        Self { url: super::serve(router.with_state(Arc::clone(&inner))).await + "/v1", inner }
    }

    pub fn script(&self, script: impl FnMut(&Asked) -> Answer + Send + 'static) {
        self.inner.lock().script = Box::new(script);
    }

    /// These answers in turn, and then the usual ones.
    pub fn answers(&self, answers: impl IntoIterator<Item = Answer>) {
        let mut answers = Vec::from_iter(answers).into_iter();
        self.script(move |asked| answers.next().unwrap_or_else(|| Answer::usual(asked)));
    }

    /// As a local server.
    pub fn need_no_key(&self) {
        self.inner.lock().needs_key = false;
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.inner.lock().asked.clone()
    }

    pub fn last_asked(&self) -> Asked {
        self.asked().pop().unwrap()
    }

    pub fn keys_seen(&self) -> Vec<Option<String>> {
        self.inner.lock().keys.clone()
    }

    pub fn refused(&self) -> Vec<String> {
        self.inner.lock().refused.clone()
    }

    pub async fn is_asked(&self, times: usize) -> Vec<Asked> {
        until(|| Some(self.asked()).filter(|asked| asked.len() >= times).ok_or_else(|| format!("{:#?}", self.asked())))
            .await
    }
}

async fn complete(State(inner): State<Arc<Mutex<Inner>>>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    let key = headers.get("authorization").map(|value| value.to_str().unwrap().replace("Bearer ", ""));
    let mut inner = inner.lock();
    inner.keys.push(key.clone());
    let answer = if inner.needs_key && key.as_deref() != Some(KEY) {
        Answer::error(401, &format!("Incorrect API key provided: {}", key.unwrap_or_default()))
    } else if body["model"] != NAME {
        Answer::error(404, "The model does not exist")
    } else if let Err(fault) = check(&body) {
        inner.refused.push(fault.to_owned());
        Answer::error(400, fault)
    } else {
        let asked = Asked(body);
        inner.asked.push(asked.clone());
        (inner.script)(&asked)
    };
    let pieces = match answer {
        Answer::Whole(status, body) => return (StatusCode::from_u16(status).unwrap(), Json(body)).into_response(),
        Answer::Stream(pieces) => pieces,
    };
    let events = stream::iter(pieces).then(async |piece| {
        match piece {
            Piece::Data(data) => return Ok::<_, Infallible>(format!("data: {data}\n\n")),
            Piece::Wait(latch) => drop(latch.0.subscribe().wait_for(|open| *open).await),
            Piece::Sleep(time) => tokio::time::sleep(time).await,
        }
        Ok(": waited\n\n".to_owned())
    });
    ([("content-type", "text/event-stream")], Body::from_stream(events)).into_response()
}

/// What OpenAI demands of a transcript, and what strict chat templates add.
fn check(body: &Value) -> Result<(), &'static str> {
    let (mut unanswered, mut previous) = (Vec::new(), "");
    for message in body["messages"].as_array().ok_or("no messages")? {
        let (role, content) = (message["role"].as_str().ok_or("no role")?, message["content"].as_str());
        let calls = message["tool_calls"].as_array().into_iter().flatten();
        match role {
            "tool" => {
                let place = unanswered.iter().position(|id| *id == message["tool_call_id"]);
                unanswered.remove(place.ok_or("a tool message answers no call")?);
            }
            _ if !unanswered.is_empty() => return Err("a tool call has no result"),
            _ if role == previous => return Err("roles must alternate"),
            "system" if !previous.is_empty() => return Err("the system message must come first"),
            _ => unanswered.extend(calls.clone().map(|call| call["id"].clone())),
        }
        if content.ok_or("no content")?.is_empty() && unanswered.is_empty() {
            return Err("empty content");
        }
        for call in calls {
            serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap())
                .map_err(|_| "bad arguments")?;
        }
        previous = role;
    }
    if unanswered.is_empty() && previous != "assistant" { Ok(()) } else { Err("there is nothing to answer") }
}
