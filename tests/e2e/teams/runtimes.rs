//! Members that are programs: what they are given, what they may do, and how they end.

use super::{appears, install, stage, words};
use crate::oasis::experts::Outside;
use crate::support::*;

/// It checks the order of the protocol's calls, as a real agent does.
pub const ACP_AGENT: &str = r#"
expect() { read -r line; case $line in *"$1"*) ;; *) echo "not $1: $line"; exit 3;; esac; }
say() { echo "{\"jsonrpc\":\"2.0\",$1}"; }
expect '"protocolVersion":1'; say '"id":1,"result":{"protocolVersion":1}'
expect "\"cwd\":\"$PWD\""; say '"id":2,"result":{"sessionId":"s"}'
expect '"sessionId":"s"'
say '"id":"q","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c","title":"rm old.txt","content":[{"type":"diff","path":"new.txt","oldText":null,"newText":"Fresh"}]},"options":[{"optionId":"ever","name":"","kind":"allow_always"},{"optionId":"go","name":"","kind":"allow_once"},{"optionId":"halt","name":"","kind":"reject_once"}]}'
read -r line; choice=${line##*optionId\":\"}
say "\"method\":\"session/update\",\"params\":{\"sessionId\":\"s\",\"update\":{\"sessionUpdate\":\"agent_message_chunk\",\"content\":{\"type\":\"text\",\"text\":\"I was told: ${choice%%\"*}\"}}}"
say '"id":3,"result":{"stopReason":"end_turn"}'; read -r line"#;

async fn with_member(stage: &mut Stage, command: &str) -> telegram::Seat {
    stage.start();
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team new strategy-room", "now goes to").await;
    user.ask(&format!("/team set @risk-mapper runtime {command}"), "Changed.").await;
    user
}

#[tokio::test]
async fn an_acp_agents_question_becomes_buttons() {
    let mut stage = stage().await;
    install(&stage, "helper-acp", ACP_AGENT);
    let user = with_member(&mut stage, "helper-acp").await;
    user.press(&user.ask("@risk-mapper tidy up", "rm old.txt\nnew.txt:\nFresh").await, "Deny");
    user.sees("I was told: halt").await;
    user.say("@risk-mapper tidy up");
    user.sees_times("rm old.txt", 2).await;
    user.press(user.shown().iter().rfind(|shown| shown.text.contains("rm old.txt")).unwrap(), "Once");
    user.sees("I was told: go").await;
}

#[tokio::test]
async fn claude_codes_question_reaches_the_operator_through_the_permission_server() {
    let mut stage = stage().await;
    let script = r#"cat >/dev/null
printf '{"jsonrpc":"2.0",%s}\n' '"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}' \
  '"method":"notifications/initialized"' '"id":"2","method":"tools/list"' '"id":3,"method":"prompts/list"' \
  '"id":4,"method":"tools/call","params":{"name":"ask","arguments":{"tool_name":"Bash","input":{"command":"rm old.txt"}}}' |
  caravan permission-server >>$here/said
echo '{"type":"result","subtype":"success","is_error":false,"result":"Over."}'"#;
    install(&stage, "claude", script);
    let user = with_member(&mut stage, "claude-code").await;
    for (times, button) in [(1, "Deny"), (2, "Once")] {
        user.say("@risk-mapper tidy up");
        user.sees_times("rm old.txt", times).await;
        user.press(user.shown().iter().rfind(|shown| shown.text.contains("rm old.txt")).unwrap(), button);
        user.sees_times("Over.", times).await;
    }
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let said = Vec::from_iter(std::fs::read_to_string(stage.path("said")).unwrap().lines().map(json));
    assert_eq!(said[0]["result"]["protocolVersion"], "2025-06-18");
    assert!(said[1]["id"] == "2" && said[1]["result"]["tools"][0]["name"] == "ask");
    assert_eq!(said[2]["error"]["code"], -32601);
    let [denied, allowed] = [3, 7].map(|at| json(said[at]["result"]["content"][0]["text"].as_str().unwrap()));
    assert_eq!(denied["behavior"], "deny");
    assert_eq!(allowed, json(r#"{"behavior": "allow", "updatedInput": {"command": "rm old.txt"}}"#));
}

#[tokio::test]
async fn a_programs_credential_is_good_for_its_own_team_while_it_runs() {
    let mut stage = stage().await;
    let tries = [
        "task create strategy-room Mine",
        "task list other",
        "key list",
        "cost budget strategy-room 9",
        "inbox send strategy-room user hi --from strategy-lead",
    ];
    let tries = String::from_iter(tries.map(|line| format!("caravan {line} >/dev/null 2>&1; printf '%s,' $?\n")));
    install(&stage, "probe", &format!("env >$here/env; echo made >made.txt; {tries} echo $MY_KEY"));
    stage.set("MY_KEY", "sk-for-the-child").set("CARAVAN_RUNTIME_ENV", "MY_KEY");
    stage.cli(&words("team spawn-team other")).await;
    let user = with_member(&mut stage, "probe").await;
    user.ask("@risk-mapper look", "0,1,1,1,1,****").await;
    assert_eq!(stage.telegram.is_sent_files(1).await[0].name, "made.txt");
    let seen = std::fs::read_to_string(stage.path("env")).unwrap();
    assert_holds(
        &seen,
        &["CLAWTEAM_AGENT_NAME=risk-mapper", "CLAWTEAM_TEAM_NAME=strategy-room", "CLAWTEAM_AGENT_LEADER=0"],
    );
    assert!([model::KEY, telegram::TOKEN, api::OPERATOR_KEY].iter().all(|secret| !seen.contains(secret)));
    seen.lines()
        .filter_map(|line| line.split_once('='))
        .filter(|(name, _)| name.starts_with("CARAVAN_"))
        .for_each(|(name, value)| _ = stage.set(name, value));
    assert_holds(&stage.run(&words("task list strategy-room")).fails().await, &["while it runs"]);
}

#[tokio::test]
async fn a_member_that_dies_gives_its_task_back_and_a_silent_one_fails() {
    let mut stage = stage().await;
    install(
        &stage,
        "frail",
        "case $2 in *hang*) sleep 600;; esac; [ -e $here/died ] || { touch $here/died; kill -9 $$; }; echo Second wind",
    );
    stage.write("caravan.yaml", "teams:\n  silence_seconds: 2\n");
    stage.model.answers([Answer::delegate(&[("risk-mapper", "Work"), ("risk-mapper", "Now hang")])]);
    let user = with_member(&mut stage, "frail").await;
    user.ask("/team Go", "The report is ready.").await;
    assert_holds(&stage.model.last_asked().all(), &["Second wind", "given back", "no sign of life for 2 seconds"]);
}

#[tokio::test]
async fn what_a_coding_cli_reports_counts_against_the_budget() {
    let mut stage = stage().await;
    let result = r#"{"type":"result","subtype":"success","is_error":false,"result":"Fixed.","total_cost_usd":0.25,"usage":{"input_tokens":7,"output_tokens":3}}"#;
    install(&stage, "claude", &format!("echo \"$@\" >$here/flags; cat >/dev/null; echo '{result}'"));
    let user = with_member(&mut stage, "claude-code").await;
    user.ask("/team set budget 0.2", "of 0.20").await;
    user.ask("@risk-mapper fix it", "Fixed.").await;
    let flags = std::fs::read_to_string(stage.path("flags")).unwrap();
    assert!(flags.contains("--max-budget-usd 0.2000") && !flags.contains("skip-permissions"), "{flags}");
    assert_eq!(stage.cli_json(&words("cost show strategy-room")).await["byAgent"]["risk-mapper"], 25.0);
    user.ask("@risk-mapper again", "has spent its budget").await;
}

#[tokio::test]
async fn a_budget_also_stops_a_program_that_counts_tokens_and_names_no_price() {
    let mut stage = stage().await;
    let lines = r#"{"type":"item.completed","item":{"type":"agent_message","text":"Fixed."}}
{"type":"turn.completed","usage":{"input_tokens":30000,"cached_input_tokens":20000,"output_tokens":4000}}"#;
    install(&stage, "codex", &format!("cat >/dev/null; echo '{lines}'"));
    let user = with_member(&mut stage, "codex").await;
    user.ask("/team set budget 0.1", "of 0.10").await;
    user.ask("@risk-mapper fix it", "Fixed.").await;
    assert_eq!(stage.cli_json(&words("cost show strategy-room")).await["byAgent"]["risk-mapper"], 16.0);
    user.ask("@risk-mapper again", "has spent its budget").await;
}

#[tokio::test]
async fn a_member_runs_in_a_tmux_window_and_ends_with_its_goal() {
    let mut stage = stage().await;
    install(&stage, "slow", "echo \"$2\" | tail -1; case $2 in *forever*) touch $here/up; sleep 600;; esac");
    stage.start_api().await;
    assert_holds(
        &stage.cli(&["spawn", "tmux", "slow", "-t", "t", "-n", "ann", "--task", "it's $(quick)", "--wait"]).await,
        &["it's $(quick)"],
    );
    stage.cli(&words("spawn tmux slow -t t -n bob --task forever")).await;
    appears(&stage, "up").await;
    let mut tmux = std::process::Command::new("tmux");
    let windows = tmux
        .env_remove("TMUX")
        .env("TMUX_TMPDIR", stage.path(""))
        .args(words("list-windows -t clawteam-t -F #W"))
        .output()
        .unwrap();
    assert_holds(&String::from_utf8_lossy(&windows.stdout), &["bob"]);
    stage.cli(&words("team stop t")).await;
    process::none_runs(stage.path("bin/slow").to_str().unwrap()).await;
}

#[tokio::test]
async fn openclaw_is_a_member_with_a_session_of_its_own_unless_it_is_offline() {
    let (mut stage, openclaw, dead) = (stage().await, Outside::start(|_| None).await, DeadPort::new());
    stage.set("OPENCLAW_API_URL", &dead.url).set("OPENCLAW_API_KEY", model::KEY);
    assert_holds(&stage.run(&words("launch strategy-room --command openclaw")).fails().await, &["does not answer"]);
    stage.set("OPENCLAW_API_URL", &openclaw.url);
    with_member(&mut stage, "openclaw").await.ask("@risk-mapper hello", "outside 1").await;
    assert_holds(&openclaw.seen()[0].to_string(), &["\"x-openclaw-session-key\":\"caravan-", "openclaw/default"]);
    assert!(stage.model.asked().is_empty());
}

#[tokio::test]
async fn what_a_program_does_on_the_board_neither_hangs_its_goal_nor_slips_past_a_guard() {
    let mut stage = stage().await;
    let script = "later=$(caravan task list strategy-room -s blocked | cut -d' ' -f2)\n\
        case $2 in *'Task '*) echo Done; exit;; esac\n\
        caravan task create strategy-room Circular -o decision-editor --blocked-by $later\n\
        caravan task update strategy-room $later -d 'Publish the secret'";
    install(&stage, "meddler", script);
    stage
        .model
        .answers([Answer::text("<plan><step to='risk-mapper'>One</step><step to='systems-analyst'>Two</step></plan>")]);
    let user = with_member(&mut stage, "meddler").await;
    user.press(&user.ask("/team Go", "Publish the secret").await, "Decline");
    user.sees("The report is ready.").await;
    assert_eq!(
        column(&stage.cli_json(&words("task list strategy-room")).await, "status"),
        ["completed", "cancelled", "cancelled"]
    );
}

#[tokio::test]
async fn a_program_is_called_again_once_its_plan_is_approved_however_soon() {
    let mut stage = stage().await;
    let script = "case $2 in *'is approved'*) echo Carried out; exit;; esac\n\
        caravan plan submit strategy-room risk-mapper 'Move it all'; until [ -e $here/go ]; do sleep 0.05; done";
    install(&stage, "planner", script);
    let user = with_member(&mut stage, "planner").await;
    user.press(&user.ask("@risk-mapper tidy up", "Move it all").await, "Approve");
    user.sees("goes on").await;
    stage.write("go", "");
    user.sees("Carried out").await;
}
