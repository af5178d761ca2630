//! ClawTeam's verbs.

use serde_json::{Value, json};

use super::{stage, words};
use crate::support::*;

const CREW: &str = r#"
[template]
description = "Two and a lead"
[template.leader]
name = "lead"
task = "Lead {team_name} to {goal}."
[[template.agents]]
name = "scout"
task = "As {agent_name}, keep {{braces}} and {unknown}."
[[template.agents]]
name = "scribe"
[[template.tasks]]
subject = "Look around"
owner = "scout"
[[template.tasks]]
subject = "Write it down"
owner = "scribe"
after = ["scout"]
"#;

async fn task(stage: &Stage, line: &str) -> String {
    stage.cli_json(&words(&format!("task create t {line}"))).await["id"].as_str().unwrap().to_owned()
}

async fn refused(stage: &Stage, line: &str, needles: &[&str]) {
    assert_holds(&stage.run(&words(line)).fails().await, needles);
}

async fn read(stage: &Stage, line: &str) -> Value {
    serde_json::from_str(&stage.cli(&words(&format!("--json {line}"))).await).unwrap()
}

#[tokio::test]
async fn a_board_works_with_no_gateway_and_no_model() {
    let stage = Stage::bare().await;
    stage.cli(&words("team spawn-team t -d Trial -n boss")).await;
    let first = task(&stage, "first -o ann").await;
    let second = task(&stage, &format!("second --priority URGENT --blocked-by {first}")).await;
    refused(&stage, &format!("task update t {first} --add-blocked-by {second}"), &[&first, &second, "each other"])
        .await;
    refused(&stage, &format!("task update t {first} --add-blocks {first}"), &["each other"]).await;
    refused(&stage, &format!("task create t third --blocked-by {first},0badcafe"), &["0badcafe"]).await;
    refused(&stage, &format!("task update t {second} -s in_progress"), &["waits for", &first]).await;
    refused(&stage, "task list nowhere", &["nowhere"]).await;
    assert_eq!(read(&stage, &format!("task get t {first}")).await["blocks"], json!([second]));
    assert_eq!(column(&read(&stage, "task list t --sort-priority").await, "status"), ["blocked", "pending"]);
    assert_eq!(column(&read(&stage, "task list t --owner ann").await, "id"), [first.as_str()]);

    let snapshot = read(&stage, "team snapshot t --tag early").await["id"].as_str().unwrap().to_owned();
    stage.cli(&words(&format!("task update t {first} -s in_progress"))).await;
    assert!(
        read(&stage, &format!("task update t {first} -s completed")).await["metadata"]["duration_seconds"].is_number()
    );
    task(&stage, &format!("late --blocked-by {first}")).await;
    assert_eq!(column(&read(&stage, "task list t --status pending").await, "subject"), ["second", "late"]);
    refused(&stage, "task wait t --timeout 0.1", &["timeout  1/3"]).await;
    stage.cli(&words(&format!("team restore t {snapshot} --dry-run"))).await;
    assert_eq!(read(&stage, "task stats t").await["total"], 3);
    stage.cli(&words(&format!("team restore t {snapshot}"))).await;
    assert_eq!(column(&read(&stage, "task list t").await, "status"), ["pending", "blocked"]);
    refused(&stage, "team cleanup t", &["--force"]).await;
    stage.cli(&words("team cleanup t --force")).await;
    assert_eq!(read(&stage, "team discover").await, json!([]));
}

#[tokio::test]
async fn of_fifty_claimants_one_wins_and_its_exit_gives_the_task_back() {
    let mut stage = stage().await;
    stage.start_api().await;
    stage.cli(&words("team spawn-team t")).await;
    let id = task(&stage, "prize").await;
    let claim = format!("task update t {id} --status in_progress");
    let claimants = Vec::from_iter(
        (0..50).map(|number| stage.set("CLAWTEAM_AGENT_NAME", &format!("c{number}")).run(&words(&claim))),
    );
    let mut losers = 0;
    for claimant in &claimants {
        losers += usize::from(claimant.prints("").await.contains("has task"));
    }
    let winner = read(&stage, &format!("task get t {id}")).await["lockedBy"].as_str().unwrap().to_owned();
    assert_eq!(losers, 49);
    stage.unset("CLAWTEAM_AGENT_NAME").cli(&words(&format!("lifecycle on-exit --team t --agent {winner}"))).await;
    assert_holds(&stage.cli(&words("inbox peek t")).await, &[&winner, &id]);
    let mut waiter = stage.run(&words("task wait t"));
    stage.cli(&words(&format!("task update t {id} -s completed"))).await;
    assert_holds(&waiter.finishes().await, &["completed  1/1"]);
}

#[tokio::test]
async fn messages_are_received_once_and_kept_in_the_history_and_a_plan_gates_work() {
    let mut stage = stage().await;
    stage.cli(&words("team spawn-team t -n boss")).await;
    let request = read(&stage, "team request-join t ann").await["requestId"].as_str().unwrap().to_owned();
    stage.cli(&words(&format!("team approve-join t {request}"))).await;
    stage.cli(&words("inbox broadcast t all --from boss")).await;
    stage.cli(&["inbox", "send", "t", "ANN", "$(exit 1) \x1b[2J"]).await;
    assert_eq!(column(&read(&stage, "inbox receive t -a ann -l 2").await, "type"), ["join_approved", "broadcast"]);
    let watcher =
        stage.run(&["inbox", "watch", "t", "-a", "ann", "--exec", "echo \"got $OH_MSG_FROM $OH_MSG_CONTENT\""]);
    assert_eq!(watcher.prints("got user ").await, "$(exit 1) \x1b[2J");
    assert_eq!(watcher.prints("→ ann: ").await, "$(exit 1) [2J");
    drop(watcher);
    assert_eq!(read(&stage, "inbox peek t -a ann").await, json!([]));
    assert_eq!(column(&read(&stage, "inbox log t").await, "to"), ["boss", "ann", "ann", "ann"]);
    let request = read(&stage, "lifecycle request-shutdown t boss ann").await["requestId"].as_str().unwrap().to_owned();
    stage.cli(&words(&format!("lifecycle reject-shutdown t {request} ann -r busy"))).await;
    refused(&stage, &format!("lifecycle approve-shutdown t {request} ann"), &["No request"]).await;

    let claim = format!("task update t {} -s in_progress", task(&stage, "work").await);
    stage.set("CLAWTEAM_AGENT_NAME", "ann");
    for ruling in ["reject", "approve"] {
        let plan = read(&stage, "plan submit t ann Steps").await["planId"].as_str().unwrap().to_owned();
        refused(&stage, &claim, &[&plan]).await;
        stage.cli(&words(&format!("plan {ruling} t {plan} ann"))).await;
    }
    assert_eq!(read(&stage, &claim).await["owner"], "ann");
}

#[tokio::test]
async fn an_imported_template_is_launched_in_its_order_with_no_gateway() {
    let stage = stage().await;
    stage.write("crew.toml", format!("\u{feff}{}", CREW.replace('\n', "\r\n")));
    stage.cli(&["template", "import", stage.path("crew.toml").to_str().unwrap()]).await;
    let output = stage.cli(&words("launch crew --goal Rome -t trip")).await;
    assert_holds(&output, &["claude was not found", "The report is ready."]);
    let asked = stage.model.asked();
    assert_holds(asked[0].system(), &["As scout, keep {braces} and {unknown}."]);
    assert_holds(&asked[1].all(), &["work of scout", "Write it down"]);
    assert_holds(&asked[2].all(), &["Lead trip to Rome.", "work of scribe"]);
    assert_eq!(read(&stage, "board show trip").await["taskSummary"]["completed"], 2);
    assert!(read(&stage, "cost show trip").await["totalInputTokens"].as_u64().unwrap() > 0);
}

#[tokio::test]
async fn a_launch_with_no_goal_makes_the_tasks_and_each_cost_report_is_kept() {
    let stage = stage().await;
    stage.write("templates/crew.toml", CREW);
    stage.cli(&words("launch crew -t t")).await;
    let tasks = read(&stage, "task list t").await;
    assert_eq!([column(&tasks, "owner"), column(&tasks, "status")], [["scout", "scribe"], ["pending", "blocked"]]);
    assert!(stage.model.asked().is_empty());

    let report = "cost report t --agent scout --input-tokens 7 --cost-cents 1.5 --provider acme --model big";
    let made = read(&stage, report).await;
    let expected =
        json!({"agentName": "scout", "provider": "acme", "model": "big", "inputTokens": 7, "costCents": 1.5});
    assert_eq!(with(made.clone(), expected), made);
    let snapshot = read(&stage, "team snapshot t").await["id"].take();
    assert_eq!(column(&read(&stage, report).await["reports"], "model"), ["big", "big"]);
    stage.cli(&["team", "restore", "t", snapshot.as_str().unwrap()]).await;
    let shown = read(&stage, "cost show t").await;
    assert_eq!(
        (&shown["totalCostCents"], column(&shown["reports"], "provider")),
        (&json!(1.5), vec!["acme".to_owned()])
    );
}

#[tokio::test]
async fn a_bad_template_and_a_missing_program_leave_nothing_behind() {
    let stage = stage().await;
    let faults = [
        ("name = \"scribe\"", "name = ", "Line 11"),
        ("name = \"scribe\"", "name = \"Scout\"", "Scout"),
        ("owner = \"scribe\"", "owner = \"nobody\"", "nobody"),
        ("[[template.agents]]", "[[template.agent]]", "Did you mean \"agents\""),
        ("[template.leader]", "[[template.agents]]", "template.leader"),
        ("name = \"scribe\"", "name = \"scribe\"\ncommand = [\"no-such-tool\"]", "no-such-tool"),
    ];
    for (good, bad, named) in faults {
        stage.write("templates/crew.toml", CREW.replace(good, bad));
        refused(&stage, "launch crew --goal x", &[named]).await;
    }
    refused(&stage, "launch software-dev --goal x --command codex", &["codex was not found"]).await;
    refused(&stage, "spawn subprocess gemini --team t --task x", &["gemini was not found"]).await;
    assert_eq!(read(&stage, "team discover").await, json!([]));
    assert!(stage.model.asked().is_empty());
}

#[tokio::test]
async fn the_catalogue_is_whole_searchable_in_both_languages_and_takes_in_personas() {
    let stage = stage().await;
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data/templates")).unwrap().count();
    assert!(files >= 30);
    assert_eq!(column(&read(&stage, "template list").await, "name").len(), files);
    assert_eq!(read(&stage, "template list 财务").await, read(&stage, "template list Finance").await);
    assert!(column(&read(&stage, "template list 编程").await, "name").contains(&"software-dev".to_owned()));
    stage.write("agents/README.md", "Not a persona.");
    stage.write("agents/sales/closer.md", "---\nname: Deal Closer\ndescription: Closes: fast\n---\nAsk for {goal}.");
    stage.write("agents/sales/chief/SOUL.md", "# Chief\nRuns the floor.");
    let imported = stage.cli_json(&["template", "import", stage.path("agents").to_str().unwrap()]).await;
    assert_eq!(column(&imported, "name"), ["sales"]);
    stage.cli(&words("launch sales -t s")).await;
    assert_eq!(column(&read(&stage, "team status s").await["members"], "name"), ["chief", "deal-closer"]);
}

#[tokio::test]
async fn defaults_are_set_and_the_board_is_served_with_a_bearer() {
    let mut stage = stage().await;
    stage.cli(&words("config set default-backend Subprocess")).await;
    assert_eq!(stage.cli(&words("config get default_backend")).await, "subprocess");
    assert_eq!(stage.set("CLAWTEAM_BACKEND", "tmux").cli(&words("config get default_backend")).await, "tmux");
    refused(&stage, "config set workspace maybe", &["auto, always, never"]).await;
    stage.cli(&words("team spawn-team t")).await;
    for has_gateway in [false, true] {
        if has_gateway {
            stage.start_api().await;
        }
        let mut server = stage.run(&words("board serve --port 0"));
        let api = Api::new(server.prints("is at ").await.split_once("/api").unwrap().0.to_owned());
        assert_eq!(column(&api.get("/api/overview").await.json, "name"), ["t"]);
        assert_eq!(api.bearing("wrong").get("/api/overview").await.status, 401);
        server.terminate().await;
    }
}
