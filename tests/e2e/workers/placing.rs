//! What goes to a worker, and what comes back.

use serde_json::json;

use super::*;

#[tokio::test]
async fn a_step_waits_for_its_worker_and_its_verbs_and_files_come_home() {
    let script = "env >$here/env; echo made >made.txt; head -c 100000000 /dev/zero >huge.bin\n\
        caravan task create coders Mine >/dev/null; caravan inbox send coders bob hello >/dev/null\n\
        caravan key list >/dev/null 2>&1; echo \"Keys: $?, $MY_KEY\"";
    let (mut stage, nats, user) = team(script).await;
    user.ask("@ann look", "waiting for a worker with the label far").await;
    let mut command = nats.worker_command(&stage, "one", &format!("{CODER} --jobs 3"));
    command.env("MY_KEY", "sk-of-the-worker").env("CARAVAN_RUNTIME_ENV", "MY_KEY");
    let _worker = Nats::ready(command).await;
    assert_holds(&user.sees("Keys: 1, ****").await.text, &["These files are in one:", "huge.bin"]);
    assert_eq!(stage.telegram.is_sent_files(1).await[0].name, "made.txt");
    assert_holds(&stage.cli(&words("task list coders")).await, &["Mine"]);
    assert_holds(&stage.cli(&words("inbox log coders")).await, &["hello"]);
    let seen = std::fs::read_to_string(stage.path("env")).unwrap();
    assert!(
        [model::KEY, telegram::TOKEN, "gateway-secret", "worker-secret"].iter().all(|secret| !seen.contains(secret))
    );

    user.ask("/status", "Worker one (far): ").await;
    assert_holds(&stage.cli(&["status"]).await, &["Worker one (far): ", " of 3 busy"]);
    assert_eq!(column(&stage.api().await.get("/api/operator/health").await.json["workers"], "name"), ["one"]);
}

#[tokio::test]
async fn a_permission_question_reaches_the_chat_and_stop_reaches_the_worker() {
    let (stage, nats, user) = team("touch $here/begun; sleep 600").await;
    install(&stage, "helper-acp", crate::teams::runtimes::ACP_AGENT);
    let _worker = nats.worker(&stage, "one", &format!("{CODER} --allow helper-acp")).await;
    user.ask("/team set @bob runtime helper-acp", "Changed.").await;
    user.press(&user.ask("@bob tidy up", "rm old.txt").await, "Once");
    user.sees("I was told: go").await;
    user.say("@ann work");
    appears(&stage, "begun").await;
    user.say("/stop");
    process::none_runs(stage.path("worker-bin/coder").to_str().unwrap()).await;
}

#[tokio::test]
async fn spawn_places_a_coding_cli_and_counts_its_cost_with_no_gateway() {
    let mut stage = crate::teams::stage().await;
    let nats = Nats::start(&mut stage, "").await;
    let result = r#"{"type":"result","is_error":false,"result":"Fixed.","total_cost_usd":0.25}"#;
    install(&stage, "claude", &format!("cat >/dev/null; touch here; echo '{result}'"));
    let _worker = nats.worker(&stage, "one", "--label far --allow claude-code").await;
    assert_holds(&stage.cli(&words("spawn subprocess claude -t t --on far --task Fix")).await, &["Fixed."]);
    assert!(stage.path("one/here").exists());
    assert_holds(&stage.cli(&words("cost show t")).await, &["0.25"]);
}

#[tokio::test]
async fn a_conflict_is_resolved_on_a_worker() {
    let (stage, nats, user) =
        team("if grep -q '<<<<' shared; then echo both; else echo $me; fi >next; mv next shared").await;
    give_repo(&stage, &user).await;
    let _worker = nats.worker(&stage, "one", CODER).await;
    stage.model.answers([Answer::delegate(&[("ann", "Yours"), ("bob", "Yours too")])]);
    user.press(&user.ask("/team Both of you", "Merge this work?").await, "Approve");
    user.sees("Merged into main.").await;
    assert_eq!(coding::git(&stage, "show main:shared"), "both");
}

#[tokio::test]
async fn a_hundred_megabytes_of_commits_come_home() {
    let (stage, nats, user) = team("git config core.compression 0; head -c 100000000 /dev/urandom >huge.bin").await;
    give_repo(&stage, &user).await;
    let _worker = nats.worker(&stage, "one", CODER).await;
    user.ask("@ann fill it", "Merge this work?").await;
    assert_eq!(coding::git(&stage, "cat-file -s clawteam/coders/ann:huge.bin"), "100000000");
}

#[tokio::test]
async fn a_native_member_thinks_on_the_worker_and_uses_its_tools_at_the_gateway() {
    let ((stage, nats, user), local) = (team("").await, Model::start().await);
    let _worker = nats.model_worker(&stage, "one", "--label gpu", &local.url).await;
    user.ask("/team set @lead on gpu", "Changed.").await;
    let write = ("write_file", json!({"filename": "note.txt", "content": "Hello"}));
    local.answers([Answer::calls(&[write]).costing(700, 1), Answer::text("Written.").costing(7, 1)]);
    user.ask("@lead write a note", "Written.").await;
    assert_eq!(stage.telegram.is_sent_files(1).await[0].name, "note.txt");
    assert_eq!([local.asked().len(), stage.model.asked().len()], [2, 0]);
    user.ask("/status", "707").await;
}

#[tokio::test]
async fn an_answer_that_is_larger_than_a_message_goes_through_the_object_store() {
    let (mut stage, local) = (Stage::new().await, Model::start().await);
    let nats = Nats::start(&mut stage, "max_payload: 200KB").await;
    let api = stage.start_api().await;
    let _worker = nats.model_worker(&stage, "one", "--label gpu", &local.url).await;
    local.answers([Answer::text(&format!("{}The end.", "word ".repeat(50_000)))]);
    let topic = api.convene("discussion: false\nplan: [{expert: 'data#temp#1', on: gpu}]", json!({})).await;
    assert_eq!(api.get(&format!("{topic}/conclusion")).await.status, 200);
    assert_holds(&api.get(&topic).await.raw, &["word word"]);
}
