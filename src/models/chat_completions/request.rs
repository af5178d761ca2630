//! Renders a transcript as a Chat Completions body.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::IgnoredAny;

use crate::models::{Fault, FaultKind, Message, Reply, Request, Tool};

/// What a server has shown, by refusing a request, that it needs.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Quirks {
    refuses_stream_options: bool,
    tools_need_reasoning_off: bool,
    needs_reasoning_field: bool,
}

impl Quirks {
    /// The quirks with which the refused request is worth sending again.
    pub fn after(self, fault: &Fault) -> Option<Self> {
        let names = |parameter| fault.kind == FaultKind::Rejected && fault.detail.contains(parameter);
        let learnt = Self {
            refuses_stream_options: self.refuses_stream_options || names("stream_options"),
            tools_need_reasoning_off: self.tools_need_reasoning_off || names("reasoning_effort"),
            needs_reasoning_field: self.needs_reasoning_field || names("reasoning_content"),
        };
        (learnt != self).then_some(learnt)
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Offered<'a>>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Offered<'a> {
    function: &'a Tool,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Turn<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Cow<'a, str>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a serde_json::Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub fn render(request: &Request, remembered: usize, model: &str, quirks: Quirks) -> serde_json::Result<Vec<u8>> {
    let history = request.history.iter().skip(request.history.len() - remembered).flatten();
    let mut messages =
        Vec::from_iter((!request.system.is_empty()).then_some(Turn::System { content: &request.system }));
    for message in history.chain(&request.messages) {
        match (message, messages.last_mut()) {
            // Some chat templates refuse two user turns in a row.
            (Message::User(text), Some(Turn::User { content })) => content.to_mut().extend(["\n\n", text]),
            (Message::User(text), _) => messages.push(Turn::User { content: text.into() }),
            (Message::Assistant(reply), _) => messages.push(assistant(reply, model, quirks)),
            (Message::ToolResult { call, text }, _) => messages.push(Turn::Tool { tool_call_id: call, content: text }),
        }
    }
    serde_json::to_vec(&Body {
        model,
        stream: true,
        stream_options: (!quirks.refuses_stream_options).then_some(StreamOptions { include_usage: true }),
        reasoning_effort: (quirks.tools_need_reasoning_off && !request.tools.is_empty()).then_some("none"),
        tools: request.tools.iter().map(|function| Offered { function }).collect(),
        messages,
    })
}

fn assistant<'a>(reply: &'a Reply, model: &str, quirks: Quirks) -> Turn<'a> {
    let is_own = reply.model == model;
    let calls = reply.calls.iter().map(|call| {
        // Servers parse past calls, and would refuse the very request that reports a broken one.
        let is_json = serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        let function = Function { name: &call.name, arguments: if is_json { &call.arguments } else { "{}" } };
        Call { id: &call.id, function, extra_content: call.signature.as_ref().filter(|_| is_own) }
    });
    let reasoning = reply.reasoning.as_deref().filter(|_| is_own);
    Turn::Assistant {
        content: &reply.text,
        reasoning_content: reasoning.or(quirks.needs_reasoning_field.then_some("")),
        tool_calls: calls.collect(),
    }
}
