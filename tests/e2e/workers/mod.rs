//! Workers, with a real NATS server between them and the gateway.

mod crashes;
mod faults;
mod placing;

use std::os::unix::fs::PermissionsExt;

use crate::support::nats::Nats;
use crate::support::*;
use crate::teams::{appears, coding, words};

const CODER: &str = "--label far --allow coder";
const TEAM: &str = "[template]\ncategory = \"engineering\"\nbackend = \"subprocess\"\n[template.leader]\nname = \"lead\"\n\
    [[template.agents]]\nname = \"ann\"\ncommand = [\"coder\"]\non = \"far\"\n\
    [[template.agents]]\nname = \"bob\"\ncommand = [\"coder\"]\non = \"far\"\n";

/// Only workers have it on their path.
fn install(stage: &Stage, name: &str, script: &str) {
    let (path, here) = (format!("worker-bin/{name}"), stage.path(""));
    let start = format!("#!/bin/sh\nhere='{}'; me=$CLAWTEAM_AGENT_NAME; echo $me >>$here/runs", here.display());
    stage.write(&path, format!("{start}\n{script}\n"));
    std::fs::set_permissions(stage.path(&path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// A team whose two members run `script` on workers with the label `far`, of which there is none yet.
async fn team(script: &str) -> (Stage, Nats, telegram::Seat) {
    let mut stage = crate::teams::stage().await;
    let nats = Nats::start(&mut stage, "").await;
    install(&stage, "coder", script);
    stage.write("templates/coders.toml", TEAM);
    stage.start();
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team new coders", "now goes to coders").await;
    (stage, nats, user)
}

async fn give_repo(stage: &Stage, user: &telegram::Seat) {
    stage.write("repo/shared", "base\n");
    for line in ["init -b main", "add .", "commit -m Start", "switch -c aside", "switch main"] {
        coding::git(stage, line);
    }
    user.ask(&format!("/team set repo {}", stage.path("repo").display()), "on main").await;
    coding::git(stage, "switch aside");
}

fn runs_of(stage: &Stage, name: &str) -> usize {
    std::fs::read_to_string(stage.path("runs")).unwrap_or_default().matches(name).count()
}
