//! Failed steps, approvals, reruns and follow-ups.

use serde_json::json;

use super::*;

fn refusal() -> Answer {
    Answer::error(400, "no such luck")
}

#[tokio::test]
async fn a_failed_step_holds_up_only_what_needs_it_and_is_retried_or_skipped() {
    let (stage, api) = serving().await;
    for (verb, after) in [("retry", vec!["count", "draw", "merge"]), ("skip", vec!["draw", "merge"])] {
        stage.model.on_tasks([("count", refusal())]);
        let (before, path) = (stage.model.asked().len(), api.convene(DAG, json!({})).await);
        api.get(&format!("{path}/conclusion")).await.assert_detail(500, &["Analyst failed", "no such luck"]);
        let topic = api.get(&path).await.json;
        assert_eq!(column(&topic["steps"], "status"), ["done", "failed", "done"]);
        assert!(topic["status"] == "error" && column(&topic["timeline"], "event").contains(&"agent_error".to_owned()));
        stage.model.on_tasks([]);
        assert_eq!(api.post(&format!("{path}/{verb}"), "").await.status, 200);
        let topic = api.outcome(&path).await;
        assert_eq!(stage.model.tasks()[before + 3..], after);
        assert_eq!(topic["conclusion"].as_str().unwrap().contains("work by Analyst is missing"), verb == "skip");
        api.post(&format!("{path}/{verb}"), "").await.assert_detail(409, &["nothing to"]);
    }
}

#[tokio::test]
async fn nothing_but_work_passes_as_a_conclusion() {
    let (stage, api) = serving().await;
    stage.model.script(|asked| if asked.role() == Role::Moderator { refusal() } else { Answer::usual(asked) });
    let unsummed = api.run("plan: [{expert: 'data#temp#1'}]", json!({})).await;
    assert_eq!((&unsummed["status"], &unsummed["post_count"]), (&json!("error"), &json!(1)));
    stage.model.script(|_| refusal());
    let path = api.convene("plan: [{parallel: ['data#temp#1', 'data#temp#2']}]", json!({})).await;
    assert_eq!(api.outcome(&path).await["status"], "error");
    api.post(&format!("{path}/skip"), "").await;
    api.get(&format!("{path}/conclusion")).await.assert_detail(500, &["no result"]);
}

#[tokio::test]
async fn a_step_is_tried_again_as_often_as_it_says_and_given_as_long_as_was_asked() {
    let (stage, api) = serving().await;
    stage.model.answers([refusal(), refusal(), refusal()]);
    let yaml = "discussion: false\nplan: [{expert: 'data#temp#1', retries: 1, instruction: count}]";
    assert_eq!(
        [&api.run(yaml, json!({})).await["status"], &api.run(yaml, json!({})).await["status"]],
        ["error", "concluded"]
    );
    assert_eq!(stage.model.asked().len(), 4);
    stage.model.answers([Answer::never()]);
    let late = api.run("plan: [{expert: 'data#oasis#slow'}]", json!({"bot_timeout": 0.2})).await;
    assert_holds(late["conclusion"].as_str().unwrap(), &["within 0.2 seconds"]);
}

#[tokio::test]
async fn an_approval_waits_through_any_number_of_crashes_and_a_no_stops_the_run() {
    let (mut stage, mut api) = serving().await;
    let (operator, path) = (stage.telegram.private(OPERATOR), api.convene(GATED, json!({})).await);
    let question = operator.sees("Send it to *print*?").await;
    assert_holds(&question.text, &["did draft"]);
    operator.ask("/help", "/oasis").await;
    for _ in 0..4 {
        stage.kill();
        api = stage.start_api().await;
    }
    let waiting = api.get(&format!("{path}/conclusion?timeout=0")).await.json;
    assert_eq!((&waiting["status"], operator.count("print")), (&json!("running"), 1));
    stage.telegram.private(FRIEND).press(&question, "Approve");
    stage.telegram.private(FRIEND).sees("not here").await;
    operator.press(&question, "Approve");
    operator.sees("did print").await;
    operator.press(&question, "Decline");
    operator.sees("No step is waiting").await;

    let path = api.convene(GATED, json!({})).await;
    operator.sees_times("Send it", 2).await;
    assert_eq!(api.post(&format!("{path}/approve"), json!({"approved": false})).await.json["status"], "cancelled");
    api.post(&format!("{path}/approve"), json!({"approved": true})).await.assert_detail(409, &["No step is waiting"]);
    assert_eq!(stage.model.tasks(), ["draft", "print", "draft"]);
}

#[tokio::test]
async fn an_approval_is_asked_for_and_given_while_other_steps_go_on() {
    let (stage, api) = serving().await;
    let latch = Latch::default();
    stage.model.on_tasks([("slow", Answer::held("", &latch, "at last"))]);
    let steps = "[{id: slow, expert: 'data#temp#1', instruction: slow}, {id: ok, approve: Go?}, {id: go, depends_on: ok, expert: 'critical#temp#1', instruction: go}]";
    let path = api.convene(&format!("discussion: false\nplan: {steps}"), json!({})).await;
    stage.telegram.private(OPERATOR).sees("Go?").await;
    api.post(&format!("{path}/approve"), json!({"approved": true, "step": "slow"}))
        .await
        .assert_detail(409, &["No step"]);
    api.post(&format!("{path}/approve"), json!({"approved": true, "step": "ok"})).await;
    stage.model.is_asked(2).await;
    latch.open();
    assert_eq!(api.outcome(&path).await["status"], "concluded");
}

#[tokio::test]
async fn a_rerun_pays_only_for_its_step_and_what_follows() {
    let (stage, api) = serving().await;
    let path = api.convene(DAG, json!({})).await;
    let first = api.outcome(&path).await;
    stage.model.on_tasks([("count", Answer::text("recounted"))]);
    api.post(&format!("{path}/rerun"), json!({"step": "nowhere"})).await.assert_detail(400, &["nowhere", "1 to 5"]);
    let started = api.post(&format!("{path}/rerun"), json!({"step": "demand"})).await;
    let second = api.outcome(&started.topic()).await;
    assert_eq!(stage.model.tasks()[5..], ["count", "draw", "merge"]);
    assert_eq!([&started.json["estimate"]["calls"], &second["calls"], &second["post_count"]], [3, 3, 6]);
    let merged = stage.model.asked_to("merge").all();
    assert!(merged.contains("recounted") && merged.contains("did license") && !merged.contains("did count"));
    assert_eq!(api.get(&path).await.json, first);
}

#[tokio::test]
async fn a_follow_up_goes_to_the_same_experts_with_their_prompts_as_they_were() {
    let (stage, api) = serving().await;
    let path =
        api.convene("plan: [{parallel: ['data#temp#1', 'critical#temp#1']}, {all_experts: true}]", json!({})).await;
    api.outcome(&path).await;
    let topic =
        api.outcome(&api.post(&format!("{path}/followup"), json!({"question": "And in winter?"})).await.topic()).await;
    assert_eq!(
        (&topic["question"], &topic["calls"], &topic["post_count"]),
        (&json!("And in winter?"), &json!(3), &json!(6))
    );
    let bodies = Vec::from_iter(stage.model.bodies().into_iter().filter(|body| body.contains("You are Critic")));
    assert_holds(
        bodies[2].strip_prefix(bodies[1].strip_suffix("]}").unwrap()).unwrap(),
        &["The verdict is yes.", "And in winter?"],
    );
    assert_holds(stage.model.last_asked().last(), &["The ferry question", "And in winter?", "Critic in round 3"]);

    let work = api.convene(DAG, json!({})).await;
    api.outcome(&work).await;
    let topic = api.outcome(&api.post(&format!("{work}/followup"), json!({"question": "Shorter"})).await.topic()).await;
    assert_eq!([&topic["conclusion"], &topic["calls"]], [&json!("re: Shorter"), &json!(1)]);
    assert_holds(stage.model.last_asked().last(), &["did merge"]);
}

#[tokio::test]
async fn a_topic_that_meets_its_cap_goes_on_when_the_operator_raises_it() {
    let mut stage = Stage::new().await;
    let api = stage.set("CARAVAN_RUN_TOKENS", "20000").start_api().await;
    stage.model.on_tasks([("a", Answer::text("long").costing(10, 19_000))]);
    let path = api
        .convene(
            "discussion: false\nplan: [{expert: 'data#oasis#1', instruction: a}, {expert: data, instruction: b}]",
            json!({}),
        )
        .await;
    assert_eq!(api.outcome(&path).await["status"], "error");
    let operator = stage.telegram.private(OPERATOR);
    operator.press(&operator.sees("⏸").await, "Raise");
    stage.model.is_asked(2).await;
    assert_eq!(
        (&api.outcome(&path).await["status"], stage.model.tasks().concat()),
        (&json!("concluded"), "ab".to_owned())
    );
}
