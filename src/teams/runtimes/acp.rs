//! The client's side of the Agent Client Protocol, version 1, for one prompt. The agent works on its own files.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::child::Child;
use super::{Errand, Program, Trouble, Work};
use crate::models::Usage;
use crate::text::tell;

const NO_SUCH_METHOD: i32 = -32601;

#[derive(Deserialize)]
struct Envelope {
    id: Option<Box<RawValue>>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Complaint {
    message: String,
    data: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Notification {
    update: Change,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case")]
enum Change {
    AgentMessageChunk { content: Content },
    ToolCall { status: Option<String> },
    ToolCallUpdate { status: Option<String> },
    UsageUpdate { cost: Option<Cost> },
}

#[derive(Deserialize)]
struct Content {
    text: String,
}

#[derive(Deserialize)]
struct Cost {
    amount: f64,
    currency: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    tool_call: Call,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    title: Option<String>,
    raw_input: Option<Box<RawValue>>,
    content: Option<Box<RawValue>>,
}

impl Call {
    /// What it would do, as a person can read it. What has another shape is shown as it came.
    fn describe(self) -> String {
        #[derive(Deserialize)]
        #[serde(untagged, rename_all_fields = "camelCase")]
        enum Part {
            Diff { path: String, new_text: String },
            Wrapped { content: Box<Part> },
            Text { text: String },
        }
        fn text(part: Part) -> String {
            match part {
                Part::Diff { path, new_text } => format!("{path}:\n{new_text}"),
                Part::Wrapped { content } => text(*content),
                Part::Text { text } => text,
            }
        }
        let readable = |raw: Box<RawValue>| match serde_json::from_str::<Vec<Part>>(raw.get()) {
            Ok(parts) => Vec::from_iter(parts.into_iter().map(text)).join("\n"),
            Err(_) => raw.get().to_owned(),
        };
        let detail = self.raw_input.map(|input| input.get().to_owned()).or_else(|| self.content.map(readable));
        format!("{}\n{}", self.title.unwrap_or_default(), detail.unwrap_or_default()).trim().to_owned()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    option_id: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    session_id: String,
    stop_reason: String,
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    cached_read_tokens: Option<u64>,
}

fn read<T: DeserializeOwned>(json: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(json?.get()).ok()
}

struct Client<'a> {
    child: Child<'a>,
    errand: &'a Errand<'a>,
    program: &'a Program,
    work: &'a mut Work,
}

pub async fn run(program: &Program, errand: &Errand<'_>, work: &mut Work) -> Result<(), Trouble> {
    let mut client = Client { child: Child::start(program, Vec::new(), errand).await?, errand, program, work };
    match client.prompt().await? {
        Some(Answer { stop_reason, usage, .. }) => {
            let (Tokens { input_tokens: input, output_tokens: output, cached_read_tokens }, cost) =
                (usage.unwrap_or_default(), client.work.usage.cost);
            let unpriced = if f64::from(cost) > 0.0 { 0 } else { input.saturating_add(output) };
            client.work.usage =
                Usage { calls: 1, input, output, cost, unpriced, cached: cached_read_tokens.unwrap_or(0) };
            if stop_reason == "end_turn" {
                Ok(())
            } else {
                Err(Trouble::Failed(tell!("runtime-stopped", reason = stop_reason)))
            }
        }
        None => client
            .child
            .end()
            .await
            .and_then(|printed| Err(Trouble::Failed(format!("{} {printed}", tell!("runtime-no-acp"))))),
    }
}

impl Client<'_> {
    /// `None` if it ends before it has answered.
    async fn prompt(&mut self) -> Result<Option<Answer>, Trouble> {
        let hello = json!({"protocolVersion": 1, "clientCapabilities": {}, "clientInfo": {"name": "caravan", "version": env!("CARGO_PKG_VERSION")}});
        self.call(1, "initialize", &hello).await?;
        let Some(session) = self.call(2, "session/new", &json!({"cwd": self.errand.folder, "mcpServers": []})).await?
        else {
            return Ok(None);
        };
        if let Some(model) = self.errand.model {
            self.call(4, "session/set_model", &json!({"sessionId": session.session_id, "modelId": model})).await?;
        }
        self.call(
            3,
            "session/prompt",
            &json!({"sessionId": session.session_id, "prompt": [{"type": "text", "text": self.errand.prompt}]}),
        )
        .await
    }

    async fn send(&mut self, message: impl serde::Serialize) -> Result<(), Trouble> {
        let line = serde_json::to_string(&message)? + "\n";
        self.child.write(&line).await;
        Ok(())
    }

    async fn call(
        &mut self,
        id: u64,
        method: &str,
        params: &(impl serde::Serialize + Sync),
    ) -> Result<Option<Answer>, Trouble> {
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await?;
        while let Some(line) = self.child.line().await? {
            match serde_json::from_str::<Envelope>(&line) {
                Ok(Envelope { id: Some(id), method: Some(method), params, .. }) => {
                    self.answer(&id, &method, params.as_deref()).await?
                }
                Ok(Envelope { method: Some(_), params, .. }) => {
                    read(params.as_deref()).into_iter().for_each(|Notification { update }| self.note(update))
                }
                Ok(Envelope { id: own, error, result, .. }) if read(own.as_deref()) == Some(id) => {
                    let complaint = |Complaint { message, data }| {
                        Trouble::Failed(format!("{method}: {message} {}", data.as_deref().map_or("", RawValue::get)))
                    };
                    return error.map_or_else(
                        || Ok(Some(read(result.as_deref()).unwrap_or_default())),
                        |error| Err(complaint(error)),
                    );
                }
                _ => self.child.keep(&line),
            }
        }
        Ok(None)
    }

    fn note(&mut self, update: Change) {
        let is_over = |status: Option<String>| matches!(status.as_deref(), Some("completed" | "failed"));
        match update {
            Change::AgentMessageChunk { content } => {
                self.work.write(&content.text, self.errand.listener);
            }
            Change::ToolCall { status } => {
                self.child.open_calls += usize::from(!is_over(status));
                self.work.text.clear();
            }
            Change::ToolCallUpdate { status } => {
                self.child.open_calls = self.child.open_calls.saturating_sub(usize::from(is_over(status)))
            }
            Change::UsageUpdate { cost } => cost
                .into_iter()
                .filter(|cost| cost.currency == "USD")
                .for_each(|cost| (self.work.usage.calls, self.work.usage.cost) = (1, cost.amount.into())),
        }
    }

    async fn answer(&mut self, id: &RawValue, method: &str, params: Option<&RawValue>) -> Result<(), Trouble> {
        let Some(Question { tool_call: call, options }) =
            read(params).filter(|_| method == "session/request_permission")
        else {
            return self.send(json!({"jsonrpc": "2.0", "id": id, "error": {"code": NO_SUCH_METHOD, "message": "Method not found"}})).await;
        };
        let is_allowed = self.program.skips_permissions || self.errand.host.is_allowed(call.describe()).await;
        // Never `allow_always`, which would answer later questions in the operator's place.
        let chosen = options.iter().find(|option| option.kind == if is_allowed { "allow_once" } else { "reject_once" });
        let outcome = chosen.map_or_else(
            || json!({"outcome": "cancelled"}),
            |option| json!({"outcome": "selected", "optionId": option.option_id}),
        );
        self.send(json!({"jsonrpc": "2.0", "id": id, "result": {"outcome": outcome}})).await
    }
}
