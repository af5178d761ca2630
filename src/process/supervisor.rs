//! Stands between the gateway and a child: confines it, and leaves nothing of it running.

use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Context, Result};

use super::Plan;

/// In place of a verb, so that no parser, runtime or setting comes into it.
pub const FLAG: &str = "--supervise";
const COULD_NOT_START: u8 = 127;

/// The one argument is a [`Plan`].
pub fn supervise(arguments: &[String]) -> ExitCode {
    let Ok(plan) = serde_json::from_str::<Plan>(&arguments.concat()) else { return COULD_NOT_START.into() };
    let ended = run(&plan).inspect_err(|error| _ = plan.merges_errors.then(|| println!("{error:#}")));
    ended.unwrap_or(COULD_NOT_START).into()
}

#[cfg(unix)]
fn run(plan: &Plan) -> Result<u8> {
    use rustix::process::{
        Pid, Resource, Rlimit, Signal, WaitOptions, kill_process, kill_process_group, setrlimit, wait,
    };
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    if plan.most_memory.is_some() {
        // It fails only where the limit is lower already.
        let _ = setrlimit(Resource::Data, Rlimit { current: plan.most_memory, maximum: plan.most_memory });
    }
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
    // Confinement holds for the thread that asks for it, and for what that thread starts.
    let started = std::thread::scope(|scope| scope.spawn(|| start(plan)).join());
    let child = Pid::from_child(&started.ok().context("the command was not started")??);
    std::thread::spawn(move || {
        let _ = rustix::io::read(std::io::stderr(), &mut [0]);
        kill_process(child, Signal::KILL)
    });
    std::thread::spawn(move || signals.forever().next().map(|_| kill_process(child, Signal::KILL)));
    let status = std::iter::from_fn(|| wait(WaitOptions::empty()).ok()?)
        .find(|(ended, _)| *ended == child)
        .context("the command was lost")?
        .1;
    let _ = kill_process_group(child, Signal::KILL);
    // Whatever left the group becomes our child once its parent is dead.
    while let orphans @ [_, ..] = &children()[..] {
        for &orphan in orphans {
            let _ = (kill_process_group(orphan, Signal::KILL), kill_process(orphan, Signal::KILL));
        }
        wait(WaitOptions::empty())?;
    }
    Ok(status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

/// Only Linux tells.
#[cfg(unix)]
fn children() -> Vec<rustix::process::Pid> {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let listed: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    listed.split_whitespace().filter_map(|id| rustix::process::Pid::from_raw(id.parse().ok()?)).collect()
}

#[cfg(not(unix))]
fn run(plan: &Plan) -> Result<u8> {
    Ok(start(plan)?.wait()?.code().unwrap_or(1) as u8)
}

fn start(plan: &Plan) -> Result<Child> {
    let (program, arguments) = plan.command.split_first().context("there is no program to run")?;
    let mut command = Command::new(program);
    command.args(arguments).stderr(if plan.merges_errors { std::io::stdout().into() } else { Stdio::null() });
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    if let Some(jail) = &plan.jail {
        #[cfg(target_os = "linux")]
        super::sandbox::enter(jail)?;
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!("this system has no sandbox for {}", jail.writable.display());
    }
    command.spawn().with_context(|| format!("{program} cannot be started"))
}
