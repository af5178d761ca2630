//! Writes a completion out to its client, whole or as a stream.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::future::{BoxFuture, FutureExt};
use futures_util::{Stream, StreamExt, stream};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::{Instant, Sleep, sleep};

use super::ApiError;
use crate::models::{Answer, ClientRequest, Listener, Reply, ToolNews, Usage};

/// Until the stream begins, a failure can still have its own status.
const BEGIN_AFTER: Duration = Duration::from_secs(15);
/// Clients time out on silence, and comments do not count for all of them.
const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(5);
const DONE: &str = "[DONE]";

pub struct Finished {
    pub answer: Answer,
    pub usage: Usage,
}

pub struct Outlet {
    id: u64,
    created: i64,
    /// As the client named it.
    model: String,
    is_streamed: bool,
    wants_usage: bool,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    events: Vec<u8>,
    /// Bytes of the answer's text that are in events.
    spoken: usize,
    has_output: bool,
    has_role: bool,
    waker: Option<Waker>,
}

#[derive(Serialize)]
struct Completion<'a> {
    id: String,
    object: &'static str,
    created: i64,
    model: &'a str,
    choices: Vec<Choice<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Counts>,
}

#[derive(Default, Serialize)]
struct Choice<'a> {
    index: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    delta: Option<Said<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Said<'a>>,
    finish_reason: Option<&'static str>,
}

#[derive(Default, Serialize)]
struct Said<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meta: Option<Meta<'a>>,
}

/// How TeamClaw's clients follow the assistant's own tools.
#[derive(Serialize)]
struct Meta<'a> {
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    index: usize,
    id: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
struct Counts {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    prompt_tokens_details: Cached,
}

#[derive(Serialize)]
struct Cached {
    cached_tokens: u64,
}

impl Listener for Outlet {
    fn hear(&self, text: &str) {
        if self.is_streamed {
            self.delta(Said { content: Some(text), ..Said::default() }, None);
            let mut pending = self.pending.lock();
            (pending.spoken, pending.has_output) = (pending.spoken + text.len(), true);
        }
    }

    fn forward(&self, chunk: &str) {
        let mut pending = self.pending.lock();
        (pending.has_output, pending.has_role) = (true, true);
        pending.push(chunk);
    }

    fn take_back(&self) -> bool {
        !self.pending.lock().has_output
    }

    fn tools(&self, news: ToolNews<'_>) {
        let report = |r#type, name, result| {
            self.delta(Said { meta: Some(Meta { r#type, name, result }), ..Said::default() }, None);
        };
        match news {
            _ if !self.is_streamed => {}
            ToolNews::Asked(calls) => {
                if self.pending.lock().spoken > 0 {
                    self.hear("\n\n");
                }
                report("tools_start", None, None);
                calls.iter().for_each(|call| report("tool_start", Some(&call.name), None));
                let mut pending = self.pending.lock();
                (pending.spoken, pending.has_output) = (0, false);
            }
            ToolNews::Ended { name, result } => report("tool_end", Some(name), Some(result)),
            ToolNews::AllEnded => {
                report("tools_end", None, None);
                report("ai_start", None, None);
            }
        }
    }
}

impl Pending {
    fn push(&mut self, data: &str) {
        for line in data.split('\n') {
            ["data: ", line, "\n"].iter().for_each(|piece| self.events.extend_from_slice(piece.as_bytes()));
        }
        self.events.push(b'\n');
        self.waker.take().into_iter().for_each(Waker::wake);
    }
}

impl Outlet {
    pub fn new(client: &ClientRequest, model: String) -> Arc<Self> {
        let (id, created, pending) = (fastrand::u64(..), Timestamp::now().as_second(), Mutex::default());
        Arc::new(Self { id, created, model, is_streamed: client.is_streamed, wants_usage: client.wants_usage, pending })
    }

    /// An empty delta, which begins the stream if it has not begun.
    pub fn keep_alive(&self) {
        if self.is_streamed {
            self.delta(Said::default(), None);
        }
    }

    /// The response drives `work`, so a client that leaves takes its work with it.
    pub async fn respond(
        self: Arc<Self>,
        work: BoxFuture<'static, Result<Finished, ApiError>>,
    ) -> Result<Response, ApiError> {
        if !self.is_streamed {
            let body = match work.await? {
                Finished { answer: Answer::Read(reply), usage } => self.whole(&reply, usage).into(),
                Finished { answer: Answer::Body(body), .. } => body,
                Finished { answer: Answer::Forwarded, .. } => Bytes::new(),
            };
            return Ok(([(CONTENT_TYPE, "application/json")], body).into_response());
        }
        let mut flow = Flow { outlet: self, work: Some(work), timer: Box::pin(sleep(BEGIN_AFTER)), has_begun: false };
        let first = flow.next().await.transpose()?.unwrap_or_default();
        let body = match flow.work {
            None => Body::from(first),
            Some(_) => Body::from_stream(
                stream::iter([first]).chain(flow.map(Result::unwrap_or_default)).map(Ok::<_, Infallible>),
            ),
        };
        Ok(([(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache")], body).into_response())
    }

    fn whole(&self, reply: &Reply, usage: Usage) -> String {
        let message =
            Said { role: Some("assistant"), content: Some(&reply.text), tool_calls: calls(reply), meta: None };
        let choice = Choice { message: Some(message), finish_reason: Some(finish_reason(reply)), ..Choice::default() };
        self.encode("chat.completion", Some(choice), Some(usage))
    }

    fn finish(&self, Finished { answer, usage }: Finished) {
        if let Answer::Read(reply) = &answer {
            let unspoken = reply.text.get(self.pending.lock().spoken..).filter(|text| !text.is_empty());
            if unspoken.is_some() || !reply.calls.is_empty() {
                self.delta(Said { content: unspoken, tool_calls: calls(reply), ..Said::default() }, None);
            }
            self.delta(Said::default(), Some(finish_reason(reply)));
            if self.wants_usage {
                self.pending.lock().push(&self.encode("chat.completion.chunk", None, Some(usage)));
            }
        }
    }

    fn delta(&self, said: Said<'_>, finish_reason: Option<&'static str>) {
        let mut pending = self.pending.lock();
        let role = (!std::mem::replace(&mut pending.has_role, true)).then_some("assistant");
        let choice = Choice { delta: Some(Said { role, ..said }), finish_reason, ..Choice::default() };
        pending.push(&self.encode("chat.completion.chunk", Some(choice), None));
    }

    fn encode(&self, object: &'static str, choice: Option<Choice<'_>>, usage: Option<Usage>) -> String {
        let usage = usage.map(|usage| Counts {
            prompt_tokens: usage.input,
            completion_tokens: usage.output,
            total_tokens: usage.tokens(),
            prompt_tokens_details: Cached { cached_tokens: usage.cached },
        });
        let (id, choices) = (format!("chatcmpl-{:016x}", self.id), Vec::from_iter(choice));
        serde_json::to_string(&Completion { id, object, created: self.created, model: &self.model, choices, usage })
            .unwrap_or_default()
    }
}

fn calls(reply: &Reply) -> Vec<Call<'_>> {
    let calls = reply.calls.iter().enumerate();
    calls
        .map(|(index, call)| Call {
            index,
            id: &call.id,
            function: Function { name: &call.name, arguments: &call.arguments },
        })
        .collect()
}

fn finish_reason(reply: &Reply) -> &'static str {
    match reply.calls.is_empty() {
        _ if reply.is_cut_off => "length",
        true => "stop",
        false => "tool_calls",
    }
}

/// A stream's events, as its work makes them. Only its first item can be an error.
struct Flow {
    outlet: Arc<Outlet>,
    work: Option<BoxFuture<'static, Result<Finished, ApiError>>>,
    timer: Pin<Box<Sleep>>,
    has_begun: bool,
}

impl Stream for Flow {
    type Item = Result<Bytes, ApiError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { outlet, work, timer, has_begun } = self.get_mut();
        let Some(running) = work else { return Poll::Ready(None) };
        // What the work writes while it is polled here needs no waking.
        outlet.pending.lock().waker = None;
        if let Poll::Ready(result) = running.poll_unpin(context) {
            *work = None;
            match result {
                Ok(finished) => outlet.finish(finished),
                Err(error) if !*has_begun && outlet.take_back() => return Poll::Ready(Some(Err(error))),
                Err(error) => outlet.pending.lock().push(&serde_json::to_string(&error).unwrap_or_default()),
            }
            outlet.pending.lock().push(DONE);
        } else if outlet.pending.lock().events.is_empty() && timer.poll_unpin(context).is_ready() {
            outlet.keep_alive();
        }
        let mut pending = outlet.pending.lock();
        if pending.events.is_empty() {
            pending.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        if work.is_some() {
            timer.as_mut().reset(Instant::now() + KEEP_ALIVE_EVERY);
        }
        *has_begun = true;
        Poll::Ready(Some(Ok(std::mem::take(&mut pending.events).into())))
    }
}
