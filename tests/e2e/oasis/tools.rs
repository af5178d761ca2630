//! The assistant's OASIS tools.

use serde_json::json;

use super::*;

fn id_in(result: &str) -> &str {
    &result.split_once("topic_id ").unwrap().1[..8]
}

#[tokio::test]
async fn a_topic_is_waited_for_or_detached_and_its_result_comes_once() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    assert_holds(&stage.use_tool(&user, "find_tools", json!({"query": "panel of experts"})).await, &["post_to_oasis"]);
    let waited = stage.use_tool(&user, "post_to_oasis", json!({"question": "Ferry?", "detach": false})).await;
    assert_holds(&waited, &["concluded", "The verdict is yes."]);
    let latch = Latch::default();
    stage.model.on_tasks([("merge", Answer::held("", &latch, "merged"))]);
    let started = stage.use_tool(&user, "post_to_oasis", json!({"question": "Route?", "schedule_yaml": DAG})).await;
    user.sees("step 5 of 5").await;
    assert_holds(
        &stage.use_tool(&user, "check_oasis_discussion", json!({"topic_id": id_in(&started)})).await,
        &["discussing", "did draw"],
    );
    let other = stage
        .use_tool(&stage.telegram.private(OPERATOR), "cancel_oasis_discussion", json!({"topic_id": id_in(&started)}))
        .await;
    assert_holds(&other, &["another user's"]);
    let doomed = stage.use_tool(&user, "post_to_oasis", json!({"question": "Doomed?", "schedule_yaml": GATED})).await;
    assert_holds(
        &stage.use_tool(&user, "cancel_oasis_discussion", json!({"topic_id": id_in(&doomed)})).await,
        &["cancelled"],
    );
    latch.open();
    user.sees("merged").await;
    assert_holds(
        &stage.use_tool(&user, "list_oasis_topics", json!({})).await,
        &["cancelled   Doomed?", "concluded   Route?", "Ferry?"],
    );
    assert_eq!((user.count("verdict"), user.count("merged")), (0, 1));
}

#[tokio::test]
async fn a_result_that_was_waited_for_reaches_the_chat_after_a_crash() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.on_tasks([("merge", Answer::never())]);
    user.say(&using(json!([["post_to_oasis", {"question": "Route?", "schedule_yaml": DAG, "detach": false}]])));
    stage.model.is_asked(6).await;
    stage.kill();
    stage.model.on_tasks([]);
    stage.start();
    user.sees("did merge").await;
    assert_eq!(stage.model.tasks().len(), 6);
}

#[tokio::test]
async fn a_detached_topic_calls_back_into_its_session_and_starts_no_other() {
    let (stage, api) = serving().await;
    stage.telegram.private(OPERATOR).settles().await;
    let nested = using(json!([["post_to_oasis", {"question": "More?"}]]));
    let yaml = json!({"discussion": false, "plan": [{"expert": "#desk", "instruction": nested}]}).to_string();
    let calls = using(json!([["post_to_oasis", {"question": "Route?", "schedule_yaml": yaml, "detach": false}]]));
    assert_eq!(
        api.complete(with(question("caravan", &calls), json!({"session_id": "desk"}))).await.text(),
        "Tools used."
    );
    stage.telegram.private(OPERATOR).sees("re: Tools used.").await;
    assert_holds(&stage.model.last_asked().all(), &["cannot start more", "has ended, with the status concluded"]);
    assert_eq!(column(&api.get("/topics").await.json, "question"), ["Route?"]);
}

#[tokio::test]
async fn a_large_run_is_the_persons_to_start() {
    let stage = Stage::serving().await;
    let (user, yaml) = (stage.telegram.private(FRIEND), "repeat: true\nplan: [{parallel: ['a#temp#1', 'b#temp#1']}]");
    let result = stage
        .use_tool(&user, "post_to_oasis", json!({"question": "Why?", "schedule_yaml": yaml, "max_rounds": 20}))
        .await;
    assert!(result.contains("has not started") && stage.model.asked().len() == 2);
    user.press(&user.sees("41 model calls").await, "Cancel");
    user.sees("Cancelled").await;
}

#[tokio::test]
async fn experts_and_workflows_are_managed_by_tools() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let yaml = "discussion: false\nplan: [{expert: 'pilot#oasis#1', instruction: steer}]";
    let keyed = "plan: [{expert: '#ext#1', api_url: 'https://a.invalid/hush', headers: {x-pass: hush}}]";
    for (tool, arguments, expected) in [
        (
            "add_oasis_expert",
            json!({"name": "Pilot", "tag": "pilot", "persona": "Tides", "temperature": 1}),
            "pilot (Pilot): Tides",
        ),
        ("update_oasis_expert", json!({"tag": "pilot", "persona": "Winds"}), "pilot (Pilot): Winds"),
        ("list_oasis_experts", json!({}), "Winds"),
        ("set_oasis_workflow", json!({"name": "w", "schedule_yaml": "plan: 3"}), "Error: Line 1"),
        ("set_oasis_workflow", json!({"name": "w", "schedule_yaml": yaml, "description": "Steers"}), "w.yaml"),
        ("list_oasis_workflows", json!({}), "w.yaml: Steers"),
        ("yaml_to_layout", json!({"yaml_source": "w"}), r#""session_id":"pilot#oasis#1""#),
        ("yaml_to_layout", json!({"yaml_source": keyed}), r#""type":"external""#),
        ("post_to_oasis", json!({"question": "q", "schedule_file": "w.yaml", "detach": false}), "did steer"),
        ("list_oasis_sessions", json!({}), "pilot#oasis#1: 3 messages"),
        ("delete_oasis_expert", json!({"tag": "pilot"}), "Done"),
        ("delete_oasis_expert", json!({"tag": "pilot"}), "Error"),
    ] {
        let result = stage.use_tool(&user, tool, arguments).await;
        assert!(result.contains(expected) && !result.contains("hush"), "{tool}: {result}");
    }
}

#[tokio::test]
async fn saving_a_models_workflow_again_does_not_open_private_addresses_to_it() {
    let (stage, api) = serving().await;
    let yaml = format!("plan: [{{expert: 'helper#ext#1', api_url: '{}', model: stand-in}}]", stage.model.url);
    let user = stage.telegram.private(OPERATOR);
    stage.use_tool(&user, "set_oasis_workflow", json!({"name": "inside", "schedule_yaml": yaml})).await;
    api.post("/workflows", json!({"name": "inside", "schedule_yaml": format!("# Moved\n{yaml}")})).await;
    let start = api.post("/topics", json!({"question": "Ferry?", "schedule_file": "inside"})).await;
    start.assert_detail(403, &["private address"]);
}

#[tokio::test]
async fn a_question_of_a_topic_that_a_groups_turn_waits_for_is_put_to_the_group() {
    let stage = Stage::serving().await;
    let member = stage.telegram.in_group(GROUP, FRIEND);
    let post = json!({"question": "Route?", "schedule_yaml": GATED, "detach": false});
    stage.model.answers([Answer::calls(&[("post_to_oasis", post)])]);
    member.press(&member.ask("@caravan_bot ask them", "Send it to").await, "Approve");
    member.sees("did print").await;
}
