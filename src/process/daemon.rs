//! Programs that serve for as long as they are let.

use std::io;
use std::path::Path;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::{Plan, Supervised};

const LONGEST_LINE: u64 = 4096;

/// Gives `hear` each line that the program prints, and returns when it has ended. Dropping this ends it.
pub async fn attend(
    program: &Path,
    arguments: &[&str],
    variables: &[(&str, &str)],
    mut hear: impl FnMut(&str),
) -> io::Result<()> {
    let command = [program.display().to_string()].into_iter().chain(arguments.iter().map(|&word| word.to_owned()));
    let plan = Plan { command: command.collect(), merges_errors: true, ..Plan::default() };
    let mut running = Supervised::spawn(plan.prepare()?.envs(variables.iter().copied()))?;
    let mut output = BufReader::new(running.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut line = Vec::new();
    while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line).await? > 0 {
        hear(String::from_utf8_lossy(&line).trim());
        line.clear();
    }
    running.child.wait().await.map(drop)
}
