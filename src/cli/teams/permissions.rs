//! An MCP server on standard input and output with one tool, through which Claude Code asks for permission. The
//! operator answers in chat.

use std::io::Write;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::http::control::Control;
use crate::operations::Operation;
use crate::teams::runtimes::{PERMISSION_TOOL, TOKEN_VARIABLE};
use crate::teams::verbs::Request;
use crate::text::tell;

#[derive(Deserialize)]
struct Call {
    id: Box<RawValue>,
    method: String,
    #[serde(default)]
    params: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    protocol_version: String,
    arguments: Option<Question>,
}

#[derive(Deserialize)]
struct Question {
    tool_name: String,
    input: Box<RawValue>,
}

async fn decide(gateway: &Control, Question { tool_name, input }: Question) -> String {
    let request = Request::permission(format!("{tool_name}\n{input}"));
    match gateway.perform(&Operation::Team(Box::new(request))).await.as_deref() {
        Ok("true") => json!({"behavior": "allow", "updatedInput": input}),
        _ => json!({"behavior": "deny", "message": tell!("approval-denied")}),
    }
    .to_string()
}

pub async fn serve() -> Result<()> {
    let gateway = Control::of_child().context(TOKEN_VARIABLE)?;
    for line in std::io::stdin().lines() {
        // A notification has no id, and needs no answer.
        let Ok(Call { id, method, params }) = serde_json::from_str(&line?) else { continue };
        let result = match (method.as_str(), params.arguments) {
            ("initialize", _) => {
                json!({"protocolVersion": params.protocol_version, "capabilities": {"tools": {}}, "serverInfo": {"name": "caravan", "version": env!("CARGO_PKG_VERSION")}})
            }
            ("tools/list", _) => json!({"tools": [{"name": PERMISSION_TOOL, "inputSchema": {"type": "object"}}]}),
            ("tools/call", Some(question)) => {
                json!({"content": [{"type": "text", "text": decide(&gateway, question).await}]})
            }
            ("ping", _) => json!({}),
            _ => {
                writeln!(
                    std::io::stdout(),
                    "{}",
                    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
                )?;
                continue;
            }
        };
        writeln!(std::io::stdout(), "{}", json!({"jsonrpc": "2.0", "id": id, "result": result}))?;
    }
    Ok(())
}
