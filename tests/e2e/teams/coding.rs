//! Programs that work in worktrees of a real repository.

use serde_json::json;

use super::{appears, install, stage, words};
use crate::support::*;

const CODERS: &str = "[template]\ncategory = \"engineering\"\nbackend = \"subprocess\"\n[template.leader]\nname = \"lead\"\n\
    [[template.agents]]\nname = \"ann\"\ncommand = [\"coder\"]\n[[template.agents]]\nname = \"bob\"\ncommand = [\"coder\"]\n\
    [[template.agents]]\nname = \"cat\"\ncommand = [\"coder\"]\n";

pub fn git(stage: &Stage, line: &str) -> String {
    let mut git = std::process::Command::new("git");
    let output = git
        .arg("-C")
        .arg(stage.path("repo"))
        .args(words("-c user.name=t -c user.email=t@localhost"))
        .args(words(line))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The user has work of their own that is not committed.
async fn with_repo(script: &str) -> Stage {
    let stage = stage().await;
    install(&stage, "coder", &format!("me=$CLAWTEAM_AGENT_NAME; echo $me >>$here/runs\n{script}"));
    stage.write("templates/coders.toml", CODERS);
    stage.write("repo/shared", "base\n");
    ["init -b main", "add .", "commit -m Start"].into_iter().for_each(|line| drop(git(&stage, line)));
    stage.write("repo/mine", "unsaved");
    stage
}

async fn deploy(stage: &mut Stage) -> telegram::Seat {
    stage.start();
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team new coders", "now goes to coders").await;
    user.ask(&format!("/team set repo {}", stage.path("repo").display()), "on main").await;
    user
}

#[tokio::test]
async fn a_coding_goal_outlives_a_kill_and_is_merged_on_a_tap() {
    let script = "case $me in\n\
        ann) echo a >a.txt;;\n\
        bob) [ -e half.txt ] || { echo half >half.txt; touch $here/halfway; sleep 600; }; echo b >b.txt;;\n\
        cat) cat a.txt b.txt >both.txt;;\n\
        esac; echo \"$me is done in $PWD\"";
    let mut stage = with_repo(script).await;
    let task = |name, after| ("delegate", json!({"assignee": name, "task": format!("Part of {name}"), "after": after}));
    stage.model.answers([Answer::calls(&[task("ann", ""), task("bob", ""), task("cat", "ann, bob")])]);
    let (user, start) = (deploy(&mut stage).await, git(&stage, "rev-parse main"));
    user.say("/team Build the feature");
    user.sees("ann is done in").await;
    appears(&stage, "halfway").await;
    assert_eq!(
        column(&stage.cli_json(&words("task list coders")).await, "status"),
        ["completed", "in_progress", "blocked"]
    );
    stage.kill();
    process::none_runs(stage.path("bin/coder").to_str().unwrap()).await;
    stage.start();

    let question = user.sees("Merge this work?").await;
    assert_holds(&question.text, &["clawteam/coders/cat", "both.txt"]);
    user.press(&question, "Approve");
    assert_holds(
        &user.sees("Merged into caravan/coders").await.text,
        &["The report is ready.", "git merge caravan/coders"],
    );
    assert_eq!(git(&stage, "show caravan/coders:both.txt caravan/coders:half.txt"), "a\nb\nhalf");
    assert_eq!(
        [git(&stage, "rev-parse HEAD"), git(&stage, "status --short --branch")],
        [start, "## main\n?? mine".to_owned()]
    );
    let runs = std::fs::read_to_string(stage.path("runs")).unwrap();
    assert_eq!(["ann", "bob", "cat"].map(|name| runs.matches(name).count()), [1, 2, 1]);
    assert_eq!(stage.model.asked().len(), 2);
    assert_holds(&stage.model.last_asked().all(), &["worktrees/ann", "worktrees/bob", "worktrees/cat"]);
}

#[tokio::test]
async fn a_conflict_goes_back_to_its_agent_as_a_task() {
    let mut stage =
        with_repo("if grep -q '<<<<' shared; then echo both; else echo $me; fi >next; mv next shared").await;
    git(&stage, "branch aside");
    stage.model.answers([Answer::delegate(&[("ann", "Yours"), ("bob", "Yours too")])]);
    let user = deploy(&mut stage).await;
    git(&stage, "switch aside");
    let question = user.ask("/team Both of you", "Merge this work?").await;
    assert_eq!(
        stage.cli_json(&words("board show coders")).await["conflicts"],
        json!([{"file": "shared", "agents": ["ann", "bob"]}])
    );
    user.press(&question, "Approve");
    user.sees("Merged into main.").await;
    assert_eq!(git(&stage, "show main:shared"), "both");
    assert_eq!(
        column(&stage.cli_json(&words("task list coders --owner bob")).await, "subject")[1],
        "Resolve the merge conflicts"
    );
}

#[tokio::test]
async fn unmerged_work_survives_a_no_a_cleanup_and_the_teams_end() {
    let mut stage = with_repo("echo $me >$me.txt").await;
    let repo = stage.path("repo").display().to_string();
    stage.unset("CLAWTEAM_WORKSPACE");
    for name in ["ann", "bob"] {
        let output =
            stage.cli(&words(&format!("spawn subprocess coder -t t -n {name} --task Write --repo {repo}"))).await;
        assert_holds(&output, &["Merge this work?", "caravan team answer t yes"]);
        assert_holds(&stage.cli(&words("team answer t no")).await, &["kept on: clawteam/t/"]);
    }
    assert_eq!(
        column(&stage.cli_json(&words("workspace list t")).await, "branchName"),
        ["clawteam/t/ann", "clawteam/t/bob"]
    );
    assert_holds(&stage.cli(&words("workspace cleanup t --agent ann")).await, &["branch kept"]);
    assert_holds(&stage.cli(&words("workspace merge t ann")).await, &["merged into caravan/t"]);
    assert_holds(&stage.cli(&words("team cleanup t --force")).await, &["clawteam/t/bob"]);
    assert_eq!(git(&stage, "show caravan/t:ann.txt clawteam/t/bob:bob.txt"), "ann\nbob");
    assert_eq!(git(&stage, "branch --format=%(refname:short)"), "caravan/t\nclawteam/t/bob\nmain");
}

#[tokio::test]
async fn a_yes_merges_only_what_was_shown_and_a_detached_checkout_is_left_alone() {
    let mut stage = with_repo("touch file$(wc -l <$here/runs)").await;
    let spawn = format!("spawn subprocess coder -t t -n ann --task Write --repo {}", stage.path("repo").display());
    stage.unset("CLAWTEAM_WORKSPACE");
    git(&stage, "switch --detach");
    assert_holds(&stage.run(&words(&spawn)).fails().await, &["Switch to a branch"]);
    git(&stage, "switch main");
    for file in ["file1", "file2"] {
        assert_holds(&stage.cli(&words(&spawn)).await, &[file]);
    }
    stage.cli(&words("team answer t yes")).await;
    assert_eq!(git(&stage, "ls-tree --name-only caravan/t"), "file1\nshared");
}
