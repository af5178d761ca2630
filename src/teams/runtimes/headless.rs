//! Programs that take one prompt and end: the coding CLIs, whose JSON lines are read, and any other command.

use serde::Deserialize;
use serde_json::json;

use super::child::Child;
use super::{Dialect, Errand, Program, Trouble, Work};
use crate::models::Usage;

/// The hidden verb with which Claude Code starts us as its MCP server, and the tool that it asks its questions of.
pub const PERMISSION_SERVER: &str = "permission-server";
pub const PERMISSION_TOOL: &str = "ask";
/// What Claude Code may run unasked. Other verbs of ours can start programs.
const OWN_VERBS: &str =
    "Bash(caravan task:*),Bash(caravan inbox send:*),Bash(caravan inbox receive:*),Bash(caravan plan submit:*)";
/// In bytes. The system takes no larger argument, and the whole prompt is on standard input too.
const LONGEST_ARGUMENT: usize = 120_000;

/// A line of any of the three, whose names do not clash.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    r#type: String,
    message: Option<Said>,
    result: Option<String>,
    is_error: bool,
    subtype: String,
    total_cost_usd: f64,
    #[serde(alias = "stats")]
    usage: Tokens,
    item: Option<Item>,
    role: String,
    content: String,
    status: String,
    error: Option<Said>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Said {
    Blocks { content: Vec<Item> },
    Wrapped { message: String },
    Text(String),
    Other(serde::de::IgnoredAny),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    r#type: String,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    output_tokens: u64,
    /// As Codex and Gemini count them: among the input.
    #[serde(alias = "cached")]
    cached_input_tokens: u64,
}

/// The role comes first and the task last, so it is the middle that goes.
fn as_argument(prompt: &str) -> String {
    if prompt.len() <= LONGEST_ARGUMENT {
        return prompt.to_owned();
    }
    let (start, end) = (
        prompt.floor_char_boundary(LONGEST_ARGUMENT / 3),
        prompt.ceil_char_boundary(prompt.len() - LONGEST_ARGUMENT * 2 / 3),
    );
    format!("{}\n…\n{}", &prompt[..start], &prompt[end..])
}

fn arguments(program: &Program, errand: &Errand<'_>) -> std::io::Result<Vec<String>> {
    let has = |word: &str| program.command[1..].iter().any(|own| own == word);
    let (prompt, skips) = (as_argument(&errand.prompt), program.skips_permissions);
    let (mut words, mut model_flag) = (Vec::new(), Some("--model"));
    let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
    let verb = |verb: &'static [&'static str; 1]| &verb[..usize::from(!has(verb[0]))];
    match program.dialect {
        Dialect::ClaudeCode => {
            add(&["-p", "--output-format", "stream-json", "--verbose"]);
            errand
                .dollars_left
                .iter()
                .for_each(|dollars| add(&["--max-budget-usd", &format!("{:.4}", dollars.max(0.0001))]));
            let servers =
                json!({"mcpServers": {"caravan": {"command": std::env::current_exe()?, "args": [PERMISSION_SERVER]}}})
                    .to_string();
            let tool = format!("mcp__caravan__{PERMISSION_TOOL}");
            match skips {
                true => add(&["--dangerously-skip-permissions"]),
                false => add(&[
                    "--permission-mode",
                    "acceptEdits",
                    "--allowedTools",
                    OWN_VERBS,
                    "--mcp-config",
                    &servers,
                    "--permission-prompt-tool",
                    &tool,
                ]),
            }
        }
        Dialect::Codex => add(&[
            verb(&["exec"]),
            &[
                "--json",
                "--skip-git-repo-check",
                // A login shell would drop us from the path.
                "-c",
                "allow_login_shell=false",
                "--sandbox",
                if skips { "danger-full-access" } else { "workspace-write" },
            ],
        ]
        .concat()),
        Dialect::Gemini => {
            add(&["-o", "stream-json", "--skip-trust", "--approval-mode", if skips { "yolo" } else { "auto_edit" }])
        }
        Dialect::Hermes => add(&[verb(&["chat"]), &["-q", &prompt]].concat()),
        dialect => {
            model_flag = None;
            match dialect {
                Dialect::Nanobot => add(&[verb(&["agent"]), &["-m", &prompt]].concat()),
                Dialect::OpenClaw => add(&[verb(&["agent"]), &["--message", &prompt]].concat()),
                _ => add(&["-p", &prompt]),
            }
        }
    }
    model_flag.zip(errand.model).iter().for_each(|(flag, model)| add(&[flag, model]));
    Ok(words)
}

impl Line {
    /// Returns what it says has gone wrong.
    fn take(self, child: &mut Child<'_>, errand: &Errand<'_>, work: &mut Work) -> Option<String> {
        let Tokens {
            input_tokens,
            cache_read_input_tokens: cached,
            cache_creation_input_tokens,
            output_tokens: output,
            cached_input_tokens,
        } = self.usage;
        let input = input_tokens.saturating_add(cached).saturating_add(cache_creation_input_tokens);
        let cached = cached.saturating_add(cached_input_tokens);
        let (item, blocks) = (
            self.item.unwrap_or_default(),
            if let Some(Said::Blocks { content }) = self.message { content } else { Vec::new() },
        );
        let calls =
            |kind: &str| blocks.iter().filter(|block| block.r#type == kind).count() + usize::from(self.r#type == kind);
        let (opened, closed) = (
            calls("tool_use") + usize::from(self.r#type == "item.started"),
            calls("tool_result") + usize::from(self.r#type == "item.completed"),
        );
        child.open_calls = (child.open_calls + opened).saturating_sub(closed);
        let error = self.error.map(|error| {
            if let Said::Wrapped { message } | Said::Text(message) = error { message } else { String::new() }
        });
        match self.r#type.as_str() {
            "assistant" => blocks.iter().for_each(|block| errand.listener.hear(&block.text)),
            "item.completed" if item.r#type == "agent_message" => {
                errand.listener.hear(&item.text);
                work.text = item.text;
            }
            // What Gemini wrote before a tool was no part of its answer.
            "tool_use" => work.text.clear(),
            "message" if self.role == "assistant" => {
                work.write(&self.content, errand.listener);
            }
            "result" | "turn.completed" | "turn.failed" => {
                let cost = self.total_cost_usd.into();
                work.usage += Usage {
                    calls: 1,
                    input,
                    cached,
                    output,
                    cost,
                    unpriced: if self.total_cost_usd > 0.0 { 0 } else { input.saturating_add(output) },
                };
                if self.is_error || self.status == "error" || self.r#type == "turn.failed" {
                    return Some(error.or(self.result).unwrap_or(self.subtype));
                }
                work.text = self.result.unwrap_or_else(|| std::mem::take(&mut work.text));
            }
            _ => {}
        }
        None
    }
}

pub async fn run(program: &Program, errand: &Errand<'_>, work: &mut Work) -> Result<(), Trouble> {
    let (mut child, mut failure) = (Child::start(program, arguments(program, errand)?, errand).await?, None);
    let (input, speaks_json) =
        (child.input.take(), matches!(program.dialect, Dialect::ClaudeCode | Dialect::Codex | Dialect::Gemini));
    // Beside the reading, since it may print much before it reads, or never read at all.
    let feed = async {
        if let Some(mut input) = input {
            let _ = tokio::io::AsyncWriteExt::write_all(&mut input, errand.prompt.as_bytes()).await;
        }
        std::future::pending().await
    };
    let read = async {
        while let Some(line) = child.line().await? {
            match speaks_json.then(|| serde_json::from_str::<Line>(&line).ok()).flatten() {
                Some(event) => failure = event.take(&mut child, errand, work).or(failure.take()),
                None if speaks_json => child.keep(&line),
                None => {
                    errand.listener.hear(&line);
                    child.keep(&line);
                }
            }
        }
        Ok::<(), Trouble>(())
    };
    tokio::select! {
        read = read => read?,
        () = feed => {}
    }
    match (failure, child.end().await) {
        (Some(failure), _) => Err(Trouble::Failed(failure)),
        (None, printed) => printed.map(|printed| {
            work.text = if work.text.trim().is_empty() { printed } else { std::mem::take(&mut work.text) }
        }),
    }
}
