//! Stands between the gateway and a child: confines it, and takes its whole group down if the gateway dies.

use std::process::{Child, Command, ExitCode};

use anyhow::{Context, Result};

use super::Plan;

/// In place of a verb, so that no parser, runtime or setting comes into it.
pub const FLAG: &str = "--supervise";
const COULD_NOT_START: u8 = 127;

/// `arguments` are the gateway's process id, and a [`Plan`].
pub fn supervise(arguments: &[String]) -> ExitCode {
    match run(arguments) {
        Ok(code) => code.into(),
        Err(error) => {
            eprintln!("{error:#}");
            COULD_NOT_START.into()
        }
    }
}

fn run(arguments: &[String]) -> Result<u8> {
    let [gateway, plan] = arguments else { anyhow::bail!("{FLAG} is for Caravan's own use") };
    let (gateway, plan): (u32, Plan) = (gateway.parse()?, serde_json::from_str(plan)?);
    #[cfg(unix)]
    watch(gateway, plan.most_memory)?;
    let merges_errors = plan.merges_errors;
    // Confinement holds for the thread that asks for it, and for what that thread starts.
    let started = std::thread::spawn(move || start(&plan)).join().ok().context("the command was not started")?;
    let status = started.inspect_err(|error| _ = merges_errors.then(|| println!("{error:#}")))?.wait()?;
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal);
    #[cfg(not(unix))]
    let signal = None;
    Ok(status.code().or(signal).unwrap_or(1) as u8)
}

#[cfg(unix)]
fn watch(gateway: u32, most_memory: Option<u64>) -> Result<()> {
    use rustix::process::{Resource, Rlimit, Signal, kill_current_process_group, setrlimit};

    if most_memory.is_some() {
        setrlimit(Resource::Data, Rlimit { current: most_memory, maximum: most_memory })?;
    }
    std::thread::spawn(move || {
        while std::os::unix::process::parent_id() == gateway {
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        kill_current_process_group(Signal::KILL)
    });
    Ok(())
}

fn start(plan: &Plan) -> Result<Child> {
    let (program, arguments) = plan.command.split_first().context("there is no program to run")?;
    let mut command = Command::new(program);
    command.args(arguments);
    if plan.merges_errors {
        command.stderr(std::io::stdout());
    }
    if let Some(jail) = &plan.jail {
        #[cfg(target_os = "linux")]
        super::sandbox::enter(jail)?;
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!("this system has no sandbox for {}", jail.writable.display());
    }
    command.spawn().with_context(|| format!("{program} cannot be started"))
}
