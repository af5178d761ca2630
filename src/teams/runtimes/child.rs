//! A member's program as it runs, as a subprocess or in tmux: its input, its lines, and how it ends.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use super::{Admission, Program, Questions};
use crate::config::TeamSettings;
use crate::models::{Failure, FaultKind, Listener};
use crate::process::{Plan, Supervised};
use crate::text::tell;

const LONGEST_LINE: u64 = 32 << 20;
/// Of what it prints besides its protocol. The end is kept.
const LONGEST_OUTPUT: usize = 256 << 10;
const LONGEST_COMPLAINT: usize = 600;
/// How much longer it may be silent inside a tool call.
const PATIENCE_IN_TOOLS: u32 = 3;
/// As a shell reports them.
const SIGNAL_CODES: std::ops::RangeInclusive<i32> = 129..=192;

pub type Input = Box<dyn AsyncWrite + Unpin + Send>;
pub type Pipes = (Input, Box<dyn AsyncRead + Unpin + Send>, BoxFuture<'static, Option<i32>>);

/// What a program needs of the process that runs it: the gateway, or a worker.
#[async_trait]
pub trait Host: Send + Sync {
    fn settings(&self) -> &TeamSettings;

    /// For the pipes of its tmux window.
    #[cfg(unix)]
    fn window_folder(&self) -> std::path::PathBuf;

    fn questions(&self) -> &Questions;

    async fn admit<'a>(&'a self) -> anyhow::Result<Admission<'a>>;

    /// Puts its question to the operator. Anything but their yes is a no.
    async fn is_allowed(&self, action: String) -> bool;
}

pub struct Errand<'a> {
    pub host: &'a dyn Host,
    pub prompt: String,
    pub folder: &'a Path,
    pub team: &'a str,
    pub name: &'a str,
    /// The agent's id and type.
    pub agent: (&'a str, &'a str),
    pub leads: bool,
    pub model: Option<&'a str>,
    pub dollars_left: Option<f64>,
    pub listener: &'a dyn Listener,
}

/// Each is plain text.
pub enum Trouble {
    /// It was killed, so another attempt may do better.
    Died(String),
    /// It may have had effects, so only a person may have it run again.
    Lost(String),
    Failed(String),
}

impl Trouble {
    pub fn failure(self, settings: &TeamSettings) -> Failure {
        match self {
            Self::Died(why) => Failure::of_no_model(FaultKind::Died, why),
            Self::Lost(why) => Failure::of_no_model(FaultKind::Lost, why),
            Self::Failed(why) => Failure::of_no_model(FaultKind::Program, settings.masked(why)),
        }
    }

    /// For one that a worker has reported.
    pub fn of(Failure(faults): Failure) -> Self {
        match faults.into_iter().next() {
            Some(fault) if fault.kind == FaultKind::Died => Self::Died(fault.detail),
            fault => Self::Failed(fault.map(|fault| fault.detail).unwrap_or_default()),
        }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self::Failed(format!("{:#}", error.into()))
    }
}

/// Dropping it kills the program, and takes its pass back.
pub struct Child<'a> {
    pub input: Option<Input>,
    /// Of its tool calls.
    pub open_calls: usize,
    lines: BufReader<Box<dyn AsyncRead + Unpin + Send>>,
    exit: BoxFuture<'static, Option<i32>>,
    output: String,
    errand: &'a Errand<'a>,
    _pass: Box<dyn Send + Sync + 'a>,
}

impl<'a> Child<'a> {
    pub async fn start(program: &Program, arguments: Vec<String>, errand: &'a Errand<'a>) -> Result<Self, Trouble> {
        let (credentials, pass) = errand.host.admit().await?;
        let mut command =
            Plan { command: [program.command.clone(), arguments].concat(), merges_errors: true, ..Plan::default() }
                .prepare()?;
        let identity = [
            ("AGENT_ID", errand.agent.0),
            ("AGENT_NAME", errand.name),
            ("AGENT_TYPE", errand.agent.1),
            ("TEAM_NAME", errand.team),
            ("AGENT_LEADER", if errand.leads { "1" } else { "0" }),
        ];
        // So that it finds `caravan`, and whatever is installed beside its own program.
        let programs = [std::env::current_exe()?, program.command[0].clone().into()];
        let path = std::env::var_os("PATH").unwrap_or_default();
        let [ours, its] = programs.each_ref().map(|program| program.parent().map(Path::to_owned));
        command.env("PATH", std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&path)).chain(its))?);
        command.envs(identity.map(|(name, value)| (format!("CLAWTEAM_{name}"), value))).envs(credentials);
        command.envs(errand.host.settings().variables.iter().cloned()).current_dir(errand.folder);
        let (input, output, exit): Pipes = match program.backend {
            #[cfg(unix)]
            super::Backend::Tmux => super::tmux::start(command.as_std(), errand).await?,
            _ => {
                let mut running = Supervised::spawn(&mut command)?;
                let (input, output) = running
                    .child
                    .stdin
                    .take()
                    .zip(running.child.stdout.take())
                    .ok_or_else(|| std::io::Error::other("it has no pipes"))?;
                let exit = async move {
                    // Whole, since it is the handle that keeps the program alive.
                    let running = &mut running;
                    running.child.wait().await.ok()?.code()
                };
                (Box::new(input), Box::new(output), exit.boxed())
            }
        };
        Ok(Self {
            input: Some(input),
            open_calls: 0,
            lines: BufReader::new(output),
            exit,
            output: String::new(),
            errand,
            _pass: pass,
        })
    }

    /// A program that has stopped reading says why by how it ends.
    pub async fn write(&mut self, text: &str) {
        if let Some(input) = &mut self.input {
            let _ = tokio::time::timeout(self.errand.host.settings().silence, input.write_all(text.as_bytes())).await;
        }
    }

    fn patience(&self) -> Duration {
        self.errand.host.settings().silence * if self.open_calls > 0 { PATIENCE_IN_TOOLS } else { 1 }
    }

    /// `None` at the end of its output. Time in which it waits for a person is no silence.
    pub async fn line(&mut self) -> Result<Option<String>, Trouble> {
        let (mut line, patience, questions) = (Vec::new(), self.patience(), self.errand.host.questions());
        loop {
            let (before, mut rest) =
                ((line.len(), questions.state()), (&mut self.lines).take(LONGEST_LINE - line.len() as u64));
            match tokio::time::timeout(patience, rest.read_until(b'\n', &mut line)).await {
                Ok(read) => {
                    return read
                        .map(|_| (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
                        .map_err(Into::into);
                }
                Err(_) if questions.state().1 || before != (line.len(), questions.state()) => {}
                Err(_) => return Err(Trouble::Failed(tell!("runtime-silent", seconds = patience.as_secs()))),
            }
        }
    }

    /// For a line that is no part of its protocol.
    pub fn keep(&mut self, line: &str) {
        self.output.push_str(line);
        if self.output.len() > 2 * LONGEST_OUTPUT {
            self.output.replace_range(..self.output.ceil_char_boundary(self.output.len() - LONGEST_OUTPUT), "…");
        }
    }

    /// Once its output has ended. Returns what was kept of that.
    pub async fn end(mut self) -> Result<String, Trouble> {
        self.input = None;
        let (patience, output) = (self.patience(), self.output.trim());
        let complaint = &output[output.ceil_char_boundary(output.len().saturating_sub(LONGEST_COMPLAINT))..];
        match tokio::time::timeout(patience, &mut self.exit).await {
            Ok(Some(0)) => Ok(output.to_owned()),
            Ok(Some(code)) if !SIGNAL_CODES.contains(&code) => {
                Err(Trouble::Failed(format!("{} {complaint}", tell!("runtime-exit", code = code.to_string()))))
            }
            Ok(_) => Err(Trouble::Died(tell!("runtime-died"))),
            Err(_) => Err(Trouble::Failed(tell!("runtime-silent", seconds = patience.as_secs()))),
        }
    }
}
