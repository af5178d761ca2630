//! Child processes. Each runs under a supervisor, which ends it and all that it started when its handle goes, or we do.

pub mod daemon;
#[cfg(target_os = "linux")]
mod sandbox;
mod supervisor;

use std::io::{self, PipeWriter};
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::Duration;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::timeout;

pub use self::supervisor::{FLAG, supervise};
use crate::text::tell;

pub const LARGEST_OUTPUT: usize = 8 << 20;
const LONGEST_CHORE: Duration = Duration::from_mins(10);
/// What a program that the operator trusts needs in order to find its own files and its way out.
const PLAIN_VARIABLES: [&str; 13] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "TMUX_TMPDIR",
    "SYSTEMROOT",
    "APPDATA",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_REGISTRY",
];

/// All that a confined command can reach, besides the system's programs.
#[derive(Serialize, Deserialize)]
pub struct Jail {
    pub writable: PathBuf,
    pub readable: Vec<PathBuf>,
}

/// What the supervisor is to do.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// The program, and its arguments.
    pub command: Vec<String>,
    pub jail: Option<Jail>,
    pub most_memory: Option<u64>,
    /// Its errors go where its output does.
    pub merges_errors: bool,
}

pub fn plain_variables() -> impl Iterator<Item = (&'static str, std::ffi::OsString)> {
    PLAIN_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)))
}

/// Runs a program that Caravan itself needs, such as git, with no input.
pub async fn output_of(mut command: Command) -> anyhow::Result<Output> {
    let name = command.as_std().get_program().display().to_string();
    // Its own task, since git that is killed by a `/stop` would leave its locks behind.
    let output = tokio::spawn(timeout(LONGEST_CHORE, command.stdin(Stdio::null()).kill_on_drop(true).output())).await?;
    let output = output.with_context(|| tell!("program-late", name = name, minutes = LONGEST_CHORE.as_secs() / 60))?;
    output.with_context(|| tell!("program-missing", name = name))
}

/// Each connection is a file, and systems allow as few as 256 until a program asks for more.
#[cfg(unix)]
pub fn allow_many_files() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// macOS refuses more.
    const WANTED: u64 = 10_240;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    let _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|current| current.max(wanted)), maximum });
}

pub fn own_program() -> io::Result<PathBuf> {
    // That one still works after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

impl Plan {
    /// Its environment holds no secret of ours, and its input and output are pipes.
    pub fn prepare(&self) -> io::Result<Command> {
        let mut command = Command::new(own_program()?);
        command.args([FLAG, &serde_json::to_string(self)?]).env_clear();
        match &self.jail {
            Some(jail) => command
                .envs([("PATH", "/usr/local/bin:/usr/bin:/bin"), ("LANG", "C.UTF-8")])
                .envs([("HOME", &jail.writable), ("TMPDIR", &jail.writable)]),
            None => command.envs(plain_variables()),
        };
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(cfg!(not(unix)));
        Ok(command)
    }
}

/// Dropping it kills the child, and all that the child has started.
pub struct Supervised {
    pub child: Child,
    /// The supervisor waits for the other end to close.
    lifeline: Option<PipeWriter>,
}

impl Supervised {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // Its input and output are the child's, so this takes the place of its errors.
        let (other_end, lifeline) = io::pipe()?;
        Ok(Self { child: command.stderr(other_end).spawn()?, lifeline: Some(lifeline) })
    }
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    TooMuchOutput,
}

/// Gives a command `input`, and returns what it had printed by the time it ended.
pub async fn run(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<(Ending, Vec<u8>)> {
    let (mut running, mut output) = (Supervised::spawn(command)?, Vec::new());
    let Some((mut stdin, stdout)) = running.child.stdin.take().zip(running.child.stdout.take()) else {
        return Err(io::Error::other("the command has no pipes"));
    };
    let feed = async move { drop(stdin.write_all(input).await) };
    let (flooded, is_flooded) = tokio::sync::oneshot::channel();
    let collect = async {
        let mut stdout = stdout.take(LARGEST_OUTPUT as u64);
        while stdout.read_buf(&mut output).await.is_ok_and(|count| count > 0) {}
        let _ = (stdout.limit() == 0).then(|| flooded.send(()));
    };
    let wait = async {
        let ending = tokio::select! {
            biased;
            Ok(()) = is_flooded => Ending::TooMuchOutput,
            status = running.child.wait() => Ending::Exited(status.ok().and_then(|status| status.code()).unwrap_or(-1)),
        };
        running.lifeline = None;
        ending
    };
    let ending = timeout(limit, async { tokio::join!(feed, collect, wait).2 }).await;
    Ok((ending.unwrap_or(Ending::TimedOut), output))
}
