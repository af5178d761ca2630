//! Runs a program in a window of its team's tmux session, where it can be watched. Named pipes tie it to us as plain
//! ones do a subprocess, so it too ends when we do.

use std::borrow::Cow;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::FutureExt;
use tokio::net::unix::pipe;

use super::child::{Errand, Pipes};
use crate::disk::{Scratch, replace_file};
use crate::process;
use crate::teams::{slug, tmux_session};

const WAIT_FOR_WINDOW: Duration = Duration::from_secs(10);

async fn tool(program: &str, folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).current_dir(folder).env_clear().envs(process::plain_variables());
    let output = process::output_of(command).await?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

fn quoted(word: &std::ffi::OsStr) -> Result<String> {
    Ok(shlex::try_quote(&word.to_string_lossy()).map(Cow::into_owned)?)
}

pub async fn start(command: &Command, errand: &Errand<'_>) -> Result<Pipes> {
    // It holds the child's variables, so it goes when the child does.
    let folder = Scratch::new(errand.host.window_folder())?;
    let path = |name: &str| folder.path().join(name);
    tool("mkfifo", folder.path(), &["in", "out", "life"]).await?;
    // Variables are read from a file, since any user can read a process's arguments.
    let variables = command
        .get_envs()
        .filter_map(|(name, value)| Some(quoted(value?).map(|value| format!("export {}={value}\n", name.display()))));
    let (ours, here) = (quoted(std::env::current_exe()?.as_os_str())?, quoted(folder.path().as_os_str())?);
    let words = command.get_args().map(quoted).collect::<Result<Vec<_>>>()?.join(" ");
    let run = format!("cd {} && {ours} {words}", quoted(errand.folder.as_os_str())?);
    let script = format!(
        "{}{{ {{ {run}; }} <{here}/in 2<{here}/life; echo $? >{here}/status; }} | tee {here}/out\n",
        variables.collect::<Result<String>>()?
    );
    replace_file(&path("script"), script.as_bytes())?;
    let (output, lifeline) = (
        pipe::OpenOptions::new().open_receiver(path("out"))?,
        std::fs::File::options().read(true).write(true).open(path("life"))?,
    );

    let (session, name, script) = (tmux_session(errand.team), slug(errand.name), path("script").display().to_string());
    let (target, run) = (format!("={session}:"), ["-n", &name, "env", "-i", "/bin/sh", &script]);
    let new_window =
        async || tool("tmux", errand.folder, &[&["new-window", "-d", "-t", &target], &run[..]].concat()).await;
    // Another member may make the session in between.
    if new_window().await.is_err()
        && tool("tmux", errand.folder, &[&["new-session", "-d", "-s", &session], &run[..]].concat()).await.is_err()
    {
        new_window().await?;
    }
    let opening = async {
        loop {
            match pipe::OpenOptions::new().open_sender(path("in")) {
                Ok(input) => return input,
                Err(_) => tokio::time::sleep(Duration::from_millis(5)).await,
            }
        }
    };
    let input = tokio::time::timeout(WAIT_FOR_WINDOW, opening).await.context("its tmux window did not start")?;
    let exit = async move {
        let (folder, _lifeline) = (&folder, &lifeline);
        std::fs::read_to_string(folder.path().join("status")).ok()?.trim().parse().ok()
    };
    Ok((Box::new(input), Box::new(output), exit.boxed()))
}
