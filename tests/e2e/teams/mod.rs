//! Teams, through each of their doors.

mod chat;
mod cli;
pub mod coding;
mod delegation;
mod routes;
pub mod runtimes;

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// With the system's programs and our own in reach, and a tmux server of its own.
pub async fn stage() -> Stage {
    let mut stage = Stage::new().await;
    let (path, home) = (format!("{}:/usr/bin:/bin", stage.path("bin").display()), stage.path("").display().to_string());
    stage.set("PATH", &path).set("TMUX_TMPDIR", &home).set("CLAWTEAM_WORKSPACE", "never");
    stage
}

fn install(stage: &Stage, name: &str, script: &str) {
    let path = format!("bin/{name}");
    stage.write(&path, format!("#!/bin/sh\nhere='{}'\n{script}\n", stage.path("").display()));
    std::fs::set_permissions(stage.path(&path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

pub async fn appears(stage: &Stage, name: &str) {
    until(|| stage.path(name).exists().then_some(()).ok_or(format!("no {name}"))).await;
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}
