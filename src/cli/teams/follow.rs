//! The verbs that stay and watch. With no gateway, they let go of the store between looks.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::OptionFuture;
use serde::Serialize;
use tokio::net::{TcpListener, TcpStream};

use super::Client;
use crate::cli::{Performer, tame};
use crate::config::{Config, Home, HttpSettings};
use crate::http::control::Control;
use crate::operations::Operation;
use crate::operations::teams::Look;
use crate::teams::mail::Message;
use crate::teams::tmux_session;
use crate::teams::verbs::{BoardVerb, InboxVerb, TaskVerb, Verb, Whose};
use crate::text::tell;
use crate::{gateway, http};

const PATIENCE_WITH_EXEC: Duration = Duration::from_secs(30);
const SHORTEST_REST: Duration = Duration::from_millis(50);

fn seconds(flag: &str, seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds).with_context(|| tell!("api-seconds", key = flag))
}

/// Says whether anyone still reads.
fn print(text: &str) -> bool {
    writeln!(std::io::stdout(), "{}", tame(text)).is_ok()
}

#[derive(Serialize)]
struct Waited {
    status: &'static str,
    elapsed: f64,
    #[serde(flatten)]
    counts: BTreeMap<String, usize>,
    messages: Vec<Message>,
}

impl Client<'_> {
    pub(super) async fn wait(
        &self,
        team: &str,
        agent: &Option<String>,
        poll: f64,
        timeout: Option<f64>,
    ) -> Result<String> {
        let (poll, timeout) = (
            seconds("--poll-interval", poll)?.max(SHORTEST_REST),
            timeout.map(|limit| seconds("--timeout", limit)).transpose()?,
        );
        let (start, mut stop, mut messages) = (Instant::now(), Box::pin(gateway::stop_signal()?), Vec::new());
        let looking = |rest: Duration| {
            Verb::Task(TaskVerb::Wait {
                team: team.to_owned(),
                agent: agent.clone(),
                poll_interval: rest.as_secs_f64(),
                timeout: None,
            })
        };
        // A gateway does the waiting itself, and so answers the moment the board is done.
        let pause = async |rest| {
            let gateway = Control::of_child().or_else(|| Control::find(self.home));
            let waited = OptionFuture::from(
                gateway.map(async |gateway| gateway.perform(&self.operation(looking(rest), true)).await),
            );
            if waited.await.is_none_or(|waited| waited.is_err()) {
                tokio::time::sleep(rest).await;
            }
        };
        let (status, counts) = loop {
            let rest = timeout.map_or(poll, |timeout| poll.min(timeout.saturating_sub(start.elapsed())));
            let look: Look = serde_json::from_str(&self.ask(looking(Duration::ZERO), true).await?)?;
            look.messages.iter().filter(|_| !self.json).for_each(|message| _ = print(&message.line()));
            messages.extend(look.messages);
            if look.is_done || rest.is_zero() {
                break (if look.is_done { "completed" } else { "timeout" }, look.counts);
            }
            tokio::select! {
                () = &mut stop => break ("interrupted", look.counts),
                () = pause(rest) => {}
            }
        };
        let line = format!("{status}  {}/{}", counts.get("completed").unwrap_or(&0), counts.get("total").unwrap_or(&0));
        let text = if self.json {
            serde_json::to_string(&Waited { status, elapsed: start.elapsed().as_secs_f64(), counts, messages })?
        } else {
            line
        };
        if status != "completed" {
            print(&text);
            anyhow::bail!(tell!("cli-wait-unfinished"));
        }
        Ok(text)
    }

    /// One message at a time, so that an interruption loses none that has not been shown.
    pub(super) async fn watch(&self, whose: &Whose, poll: f64, exec: Option<&str>) -> Result<String> {
        let rest = seconds("--poll-interval", poll)?.max(SHORTEST_REST);
        loop {
            let next = self.ask(Verb::Inbox(InboxVerb::Receive { whose: whose.clone(), limit: 1 }), true).await?;
            let Some(message) = serde_json::from_str::<Vec<Message>>(&next)?.pop() else {
                tokio::time::sleep(rest).await;
                continue;
            };
            let json = serde_json::to_string(&message)?;
            if !print(&if self.json { json.clone() } else { message.line() }) {
                return Ok(String::new());
            }
            let Some(script) = exec else { continue };
            let Message { from, to, content, timestamp, r#type, .. } = message;
            let kind = serde_json::to_string(&r#type)?.replace('"', "");
            let fields = [
                ("FROM", from),
                ("TO", to),
                ("TYPE", kind),
                ("CONTENT", content),
                ("TIMESTAMP", timestamp.to_string()),
                ("JSON", json),
            ];
            let mut command = tokio::process::Command::new("sh");
            command
                .args(["-c", script])
                .envs(fields.map(|(name, value)| (format!("OH_MSG_{name}"), value.replace('\0', ""))))
                .kill_on_drop(true);
            if !tokio::time::timeout(PATIENCE_WITH_EXEC, command.status())
                .await
                .is_ok_and(|ended| ended.is_ok_and(|status| status.success()))
            {
                eprintln!("{}", tell!("cli-exec-failed", seconds = PATIENCE_WITH_EXEC.as_secs()));
            }
        }
    }

    pub(super) async fn live(&self, team: &str, interval: f64) -> Result<String> {
        let (rest, mut shown) = (seconds("--interval", interval)?.max(SHORTEST_REST), String::new());
        loop {
            let board = self.ask(Verb::Board(BoardVerb::Show { team: team.to_owned() }), self.json).await?;
            if board != shown && std::io::stdout().is_terminal() {
                print!("\x1b[2J\x1b[H");
            }
            if board != shown && !print(&board) {
                return Ok(String::new());
            }
            shown = board;
            tokio::time::sleep(rest).await;
        }
    }
}

/// Gathers the team's windows into one, side by side.
pub fn attach(team: &str) -> Result<String> {
    let session = format!("={}:", tmux_session(team));
    let tmux = |arguments: &[&str]| {
        Command::new("tmux").args(arguments).output().with_context(|| tell!("program-missing", name = "tmux"))
    };
    let listed = tmux(&["list-panes", "-s", "-t", &session, "-F", "#{pane_id}"])?;
    ensure!(listed.status.success(), tell!("cli-no-windows", name = team));
    let listed = String::from_utf8_lossy(&listed.stdout);
    let mut panes = listed.lines();
    let first = panes.next().unwrap_or_default();
    panes.try_for_each(|pane| {
        tmux(&["join-pane", "-s", pane, "-t", first, ";", "select-layout", "-t", first, "tiled"]).map(drop)
    })?;
    ensure!(
        Command::new("tmux").args(["attach-session", "-t", &session]).status()?.success(),
        tell!("cli-no-windows", name = team)
    );
    Ok(String::new())
}

/// The board's routes on a port of their own, until the command is stopped. A gateway is only passed on to.
pub async fn serve(home: &Home, address: SocketAddr, team: Option<String>) -> Result<String> {
    let (stop, performer) = (gateway::stop_signal()?, Performer::find(home).await?);
    let unopened = || tell!("bot-no-listener", cause = address.to_string());
    let address = match &performer {
        Performer::Us { services, .. } => {
            let mut settings = HttpSettings { address, other_ports: Vec::new(), ..Config::load(home)?.http };
            let mut secrets = gateway::Secrets::default();
            let made = secrets.fill(&mut settings)?;
            secrets.keep(home, made).await;
            performer.let_others_in(home).await?;
            http::Listener::new(&settings, services).open(&settings, services).await.with_context(unopened)?
        }
        Performer::Gateway(gateway) => {
            let (listener, main) = (TcpListener::bind(address).await.with_context(unopened)?, gateway.main);
            let address = listener.local_addr()?;
            tokio::spawn(async move {
                while let Ok((mut client, _)) = listener.accept().await {
                    tokio::spawn(async move {
                        tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(main).await?).await
                    });
                }
            });
            address
        }
    };
    eprintln!("{}", tell!("cli-board-served", url = format!("http://{address}/api/overview")));
    // The routes are worth serving even by a build that has no canvas.
    eprintln!("{}", performer.perform(Operation::Canvas { team }).await.unwrap_or_else(|lack| lack.to_string()));
    stop.await;
    performer.leave(home).await;
    Ok(String::new())
}
