//! Shell commands and Python: in the sandbox at once, and outside it with the operator's yes.

use std::path::Path;

use anyhow::Result;

use super::kit::Kit;
use crate::agent::prompt;
use crate::agent::workspace::SHARED;
use crate::approvals::Wanted;
use crate::process::{self, Ending, Jail, LARGEST_OUTPUT, Plan};
use crate::runs::CallId;

const MOST_MEMORY: u64 = 4 << 30;

#[derive(Clone, Copy)]
pub enum Script<'a> {
    Shell(&'a str),
    Python(&'a str),
}

/// Waits for the operator where the script needs them.
pub async fn clear(kit: &Kit, id: CallId, script: Script<'_>, outside: Option<bool>) -> Result<()> {
    match script {
        _ if is_confined(kit, outside).await? => Ok(()),
        Script::Shell(command) => kit.get_approval(id, Wanted::Command(command.to_owned())).await,
        Script::Python(code) => kit.get_approval(id, Wanted::Python(code.to_owned())).await,
    }
}

pub async fn run(kit: &Kit, script: Script<'_>, outside: Option<bool>) -> Result<String> {
    let jail = if is_confined(kit, outside).await? { Some(jail(kit).await?) } else { None };
    let (ending, output) = execute(kit, script, jail).await?;
    let ending = match ending {
        Ending::Exited(code) => format!("[exit code {code}]"),
        Ending::TimedOut => format!("[It was killed after {} seconds.]", kit.services.tools.settings.timeout.as_secs()),
        Ending::TooMuchOutput => format!("[It was killed after {} MB of output.]", LARGEST_OUTPUT >> 20),
    };
    Ok(format!("{}\n{ending}", String::from_utf8_lossy(&output).trim_end()).trim_start_matches('\n').to_owned())
}

pub async fn describe(kit: &Kit) -> Result<String> {
    let (prompts, seconds) = (&kit.services.prompts, kit.services.tools.settings.timeout.as_secs());
    Ok(match is_confined(kit, None).await? {
        true => prompt!(prompts, "tools/sandboxed", seconds = seconds),
        false => prompt!(prompts, "tools/unsandboxed", seconds = seconds),
    })
}

async fn is_confined(kit: &Kit, outside: Option<bool>) -> Result<bool> {
    let try_it = async || {
        let (ending, output) = execute(kit, Script::Shell(":"), Some(jail(kit).await?)).await?;
        if ending != Ending::Exited(0) {
            tracing::warn!(
                "There is no sandbox, so each command needs the operator: {}",
                String::from_utf8_lossy(&output).trim()
            );
        }
        anyhow::Ok(ending == Ending::Exited(0))
    };
    Ok(outside != Some(true) && *kit.services.tools.has_sandbox.get_or_try_init(try_it).await?)
}

async fn jail(kit: &Kit) -> Result<Jail> {
    let workspace = kit.workspace()?;
    let readable = vec![workspace.path().to_owned(), kit.services.skills.0.clone()];
    let writable = if kit.may_manage().await.is_ok() { workspace } else { workspace.folder(SHARED)? };
    Ok(Jail { writable: writable.path().to_owned(), readable })
}

async fn execute(kit: &Kit, script: Script<'_>, jail: Option<Jail>) -> Result<(Ending, Vec<u8>)> {
    // Models write for bash.
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "sh" };
    let (command, input) = match script {
        Script::Shell(command) => ([shell, "-c", command], ""),
        Script::Python(code) if jail.is_some() => (["python3", "-u", "-"], code),
        // Isolated, or it would import files of the workspace's that the operator has not seen.
        Script::Python(code) => (["python3", "-Iu", "-"], code),
    };
    let (tools, command) = (&kit.services.tools, command.map(str::to_owned).to_vec());
    let mut command = Plan { command, jail, most_memory: Some(MOST_MEMORY), merges_errors: true }.prepare()?;
    let _slots = (kit.allowance.commands.acquire().await?, tools.command_slots.acquire().await?);
    Ok(process::run(command.current_dir(kit.workspace()?.path()), input.as_bytes(), tools.settings.timeout).await?)
}
