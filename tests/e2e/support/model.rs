//! A stand-in for a model server. A script says how it answers, in Chat Completions whatever its vendor speaks.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Multipart, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::until;
use super::vendors::Vendor;

pub const NAME: &str = "stand-in";
pub const KEY: &str = "sk-right";
const USE: &str = "Use these: ";

/// A message that has the model make these calls, each `[name, arguments]`.
pub fn using(calls: Value) -> String {
    format!("{USE}{calls}")
}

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
        let texts = messages.filter(|message| message["role"] == role).map(|message| &message["content"]);
        texts.map(|content| content.as_str().or(content[0]["text"].as_str()).unwrap_or_default()).collect()
    }

    /// Of the tools that were called since the last message that named some.
    pub fn results(&self) -> Vec<String> {
        let messages = self.0["messages"].as_array().unwrap();
        let start = messages
            .iter()
            .rposition(|message| message["role"] == "user" && message["content"].to_string().contains(USE));
        let turn = &messages[start.unwrap_or(messages.len())..];
        let is_over = turn.iter().any(|message| message["role"] == "assistant" && message["tool_calls"].is_null());
        let results = turn.iter().filter(|message| message["role"] == "tool" && !is_over);
        results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
    }

    /// Whether the last message is one of [`using`].
    pub fn names_tools(&self) -> bool {
        self.last().contains(USE)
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

    /// The instruction of the workflow step that it is.
    pub fn task(&self) -> Option<&str> {
        self.last().rsplit_once("Your task now:\n")?.1.lines().next()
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
    /// As they are, with no framing.
    Bytes(Vec<u8>),
    Wait(Latch),
    Sleep(Duration),
}

#[derive(Clone)]
pub enum Answer {
    Stream(Vec<Piece>),
    Whole(u16, Value),
    /// A status, a header and a body.
    Raw(u16, (&'static str, String), String),
    /// Not even the headers come.
    Hang,
}

impl Answer {
    pub fn text(text: &str) -> Self {
        Self::ending(Self::words(text), "stop")
    }

    /// Each is a tool's name and its arguments.
    pub fn calls(calls: &[(&str, Value)]) -> Self {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            Self::delta(
                json!({"tool_calls": [{"index": index, "id": format!("call{index}"), "type": "function", "function": function}]}),
            )
        };
        Self::ending(calls.iter().enumerate().map(call).collect(), "tool_calls")
    }

    /// `delegate` calls, each an assignee and a task.
    pub fn delegate(tasks: &[(&str, &str)]) -> Self {
        Self::calls(&Vec::from_iter(
            tasks.iter().map(|(assignee, task)| ("delegate", json!({"assignee": assignee, "task": task}))),
        ))
    }

    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::Stream(events.into_iter().map(|event| Piece::Data(event.to_string())).collect())
    }

    /// Has the vendor count so many tokens of input and of output.
    pub fn costing(self, input: u64, output: u64) -> Self {
        let Self::Stream(mut pieces) = self else { return self };
        let (place, usage) = (pieces.len() - 2, json!({"prompt_tokens": input, "completion_tokens": output}));
        pieces[place] = Piece::Data(json!({"choices": [], "usage": usage}).to_string());
        Self::Stream(pieces)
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
        let finish =
            json!({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]});
        let usage = json!({"choices": [], "usage": {"prompt_tokens": 70, "completion_tokens": 30}});
        pieces.extend([finish.to_string(), usage.to_string(), "[DONE]".to_owned()].map(Piece::Data));
        Self::Stream(pieces)
    }

    pub fn delta(delta: Value) -> Piece {
        let choice = json!({"index": 0, "delta": super::with(delta, json!({"role": "assistant"}))});
        Piece::Data(json!({"object": "chat.completion.chunk", "choices": [choice]}).to_string())
    }

    /// An echo in chat or the tools that it names, a panel that agrees in its second round, and a team of which two members work.
    pub fn usual(asked: &Asked) -> Self {
        match asked.role() {
            Role::Chat if !asked.results().is_empty() => Self::text("Tools used."),
            Role::Chat if let Some((_, calls)) = asked.last().split_once(USE) => Self::calls(
                &serde_json::Deserializer::from_str(calls).into_iter::<Vec<(&str, Value)>>().next().unwrap().unwrap(),
            ),
            Role::Chat if let Some(task) = asked.task() => Self::text(&format!("did {task}")),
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
    vendor: Vendor,
    bodies: Vec<String>,
}

#[derive(Clone)]
pub struct Model {
    pub url: String,
    inner: Arc<Mutex<Inner>>,
}

impl Model {
    pub async fn start() -> Self {
        Self::of(Vendor::Compatible).await
    }

    pub async fn of(vendor: Vendor) -> Self {
        let (script, (asked, keys, refused, bodies)) = (Box::new(Answer::usual), Default::default());
        let inner = Inner { script, asked, keys, refused, needs_key: true, vendor, bodies };
        let inner = Arc::new(Mutex::new(inner));
        let router = Router::new()
            .route("/v1/models", get(async || Json(json!({"data": [{"id": NAME}]}))))
            .route("/v1/audio/transcriptions", post(transcribe))
            .route("/v1/audio/speech", post(speak))
            .route("/v1/embeddings", post(embed))
            .fallback(complete)
            .layer(DefaultBodyLimit::disable());
        Self { url: super::serve(router.with_state(Arc::clone(&inner))).await + vendor.base(), inner }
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

    /// For a long run, which would otherwise keep every request.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn forget(&self) {
        let mut inner = self.inner.lock();
        (inner.asked, inner.keys, inner.bodies) = Default::default();
    }

    pub fn tasks(&self) -> Vec<String> {
        self.asked().iter().filter_map(|asked| asked.task().map(str::to_owned)).collect()
    }

    /// The latest call for the step with this instruction.
    pub fn asked_to(&self, task: &str) -> Asked {
        self.asked()
            .into_iter()
            .rfind(|asked| asked.task() == Some(task))
            .unwrap_or_else(|| panic!("nobody was asked to {task}"))
    }

    /// Scripts the steps that have these instructions.
    pub fn on_tasks<const N: usize>(&self, answers: [(&'static str, Answer); N]) {
        self.script(move |asked| {
            let scripted = answers.iter().find(|(task, _)| asked.task() == Some(task));
            scripted.map_or_else(|| Answer::usual(asked), |(_, answer)| answer.clone())
        });
    }

    pub fn last_asked(&self) -> Asked {
        self.asked().pop().unwrap()
    }

    /// As they were sent, refused ones too.
    pub fn bodies(&self) -> Vec<String> {
        self.inner.lock().bodies.clone()
    }

    pub fn last_body(&self) -> Value {
        serde_json::from_str(self.bodies().last().unwrap()).unwrap()
    }

    /// For a test that means to be refused.
    pub fn take_refused(&self) -> Vec<String> {
        std::mem::take(&mut self.inner.lock().refused)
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

async fn complete(State(inner): State<Arc<Mutex<Inner>>>, uri: Uri, headers: HeaderMap, text: String) -> Response {
    let (vendor, body) = (inner.lock().vendor, serde_json::from_str::<Value>(&text).unwrap());
    let answer = {
        let (mut inner, key) = (inner.lock(), vendor.key(&headers));
        inner.keys.push(key.clone());
        inner.bodies.push(text);
        if inner.needs_key && !key.as_ref().is_some_and(|key| key.starts_with(KEY)) {
            Answer::error(401, &format!("Incorrect API key provided: {}", key.unwrap_or_default()))
        } else if vendor == Vendor::Compatible && body["model"] != NAME {
            Answer::error(404, "The model does not exist")
        } else {
            match vendor.read(&uri, &headers, &body).and_then(|asked| check(&asked).map(|()| Asked(asked))) {
                Ok(asked) => {
                    inner.asked.push(asked.clone());
                    (inner.script)(&asked)
                }
                Err(fault) => {
                    inner.refused.push(fault.to_owned());
                    Answer::error(400, fault)
                }
            }
        }
    };
    let status = |status| StatusCode::from_u16(status).unwrap();
    let pieces = match answer {
        Answer::Whole(code, body) => return (status(code), Json(body)).into_response(),
        Answer::Raw(code, header, body) => return (status(code), [header], body).into_response(),
        Answer::Hang => return std::future::pending().await,
        Answer::Stream(pieces) => vendor.write(&uri, &body, pieces),
    };
    let events = stream::iter(pieces).then(async |piece| {
        match piece {
            Piece::Data(data) => return Ok::<_, Infallible>(format!("data: {data}\n\n").into_bytes()),
            Piece::Bytes(bytes) => {
                // So that they leave in a packet of their own.
                tokio::time::sleep(Duration::from_millis(20)).await;
                return Ok(bytes);
            }
            Piece::Wait(latch) => drop(latch.0.subscribe().wait_for(|open| *open).await),
            Piece::Sleep(time) => tokio::time::sleep(time).await,
        }
        Ok(b": waited\n\n".to_vec())
    });
    if uri.path().ends_with("/chat/completions") && body["stream"] != true {
        return Json(gather(&events.map(Result::unwrap).concat().await)).into_response();
    }
    ([("content-type", "text/event-stream")], Body::from_stream(events)).into_response()
}

/// A recording is its header and then its words.
pub const OGG: &str = "OggS\0\u{2}\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0OpusHead";

async fn transcribe(mut form: Multipart) -> Json<Value> {
    assert_eq!(form.next_field().await.unwrap().unwrap().text().await.unwrap(), "ears");
    let file = form.next_field().await.unwrap().unwrap();
    assert_eq!((file.name(), file.file_name()), (Some("file"), Some("voice.ogg")));
    Json(json!({"text": file.text().await.unwrap().strip_prefix(OGG).unwrap()}))
}

async fn speak(Json(body): Json<Value>) -> String {
    assert_eq!((&body["model"], &body["response_format"]), (&json!("mouth"), &json!("opus")));
    format!("{OGG}{}: {}", body["voice"].as_str().unwrap(), body["input"].as_str().unwrap())
}

/// It knows of dogs, and of nothing else.
async fn embed(State(inner): State<Arc<Mutex<Inner>>>, Json(body): Json<Value>) -> Json<Value> {
    inner.lock().bodies.push(body.to_string());
    let vector = |text: &Value| {
        if ["dog", "puppy"].iter().any(|word| text.as_str().unwrap().contains(word)) { [1, 0] } else { [0, 1] }
    };
    Json(
        json!({"data": Vec::from_iter(body["input"].as_array().unwrap().iter().map(|text| json!({"embedding": vector(text)})))}),
    )
}

/// The chunks of a stream.
pub fn chunks(stream: &[u8]) -> Vec<Value> {
    let data = std::str::from_utf8(stream).unwrap().lines().filter_map(|line| line.strip_prefix("data: "));
    data.filter(|data| *data != "[DONE]").map(|data| serde_json::from_str(data).unwrap()).collect()
}

/// The completion that a stream amounts to.
pub fn gather(stream: &[u8]) -> Value {
    let chunks = chunks(stream);
    let choices = || chunks.iter().map(|chunk| &chunk["choices"][0]);
    let content: String = choices().filter_map(|choice| choice["delta"]["content"].as_str()).collect();
    let calls: Vec<&Value> =
        choices().filter_map(|choice| choice["delta"]["tool_calls"].as_array()).flatten().collect();
    let message =
        json!({"role": "assistant", "content": content, "tool_calls": Some(calls).filter(|calls| !calls.is_empty())});
    let finish_reason = choices().find_map(|choice| choice["finish_reason"].as_str());
    let last = |field| chunks.iter().rev().find_map(|chunk| chunk.get(field));
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
    json!({"object": "chat.completion", "choices": [choice], "usage": last("usage"), "error": last("error"), "x_vendor": 1})
}

/// What OpenAI demands of a transcript, and what strict chat templates add.
fn check(body: &Value) -> Result<(), &'static str> {
    let (mut unanswered, mut previous) = (Vec::new(), "");
    for message in body["messages"].as_array().ok_or("no messages")? {
        let (role, content) = (message["role"].as_str().ok_or("no role")?, &message["content"]);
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
        if (content.is_null() || content == "") && unanswered.is_empty() && role != "tool" {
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
