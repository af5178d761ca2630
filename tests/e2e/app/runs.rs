//! Runs of every kind: their list, their steps and posts, and commands to them.

use super::*;

async fn start(api: &Api, yaml: &str, fields: Value) -> String {
    api.convene(yaml, fields).await.replace("/topics", "/api/runs")
}

async fn once_it_is(api: &Api, run: &str, status: &str) -> Value {
    api.read_once(run, |run| run["status"] == status).await
}

#[tokio::test]
async fn steps_light_up_in_turn_and_each_shows_its_prompt_model_time_and_cost() {
    let (stage, api) = serving().await;
    let latch = Latch::default();
    stage.model.on_tasks([("doubt", Answer::held("", &latch, "Doubtful").costing(500, 7))]);
    let path = start(&api, FAN_IN, json!({})).await;
    let going = api.read_once(&path, |run| run["steps"][0]["status"] == "done").await;
    assert_eq!(column(&going["steps"], "status"), ["done", "running"]);
    assert_eq!(
        [&going["can"], &going["ended_at"], &going["result"]],
        [&json!(["stop", "steer"]), &Value::Null, &Value::Null]
    );
    api.ok("POST", &format!("{path}/commands"), json!({"command": "steer", "text": "Mind the tide"})).await;
    latch.open();

    let run = once_it_is(&api, &path, "done").await;
    let (steps, doubt) = (&run["steps"], &run["steps"][1]);
    assert_eq!([column(steps, "node_id"), column(steps, "node")], [["count", "doubt", "merge"], ["0", "1", "2"]]);
    assert_eq!(
        [&doubt["model"], &doubt["usage"]["input"], &doubt["usage"]["output"]],
        [&json!(model::NAME), &json!(500), &json!(7)]
    );
    assert_eq!([&steps[2]["after"], &steps[2]["started_at"]], [&json!([0, 1]), &doubt["ended_at"]]);
    assert_eq!([&run["result"], &run["can"]], [&json!("did merge"), &json!(["rerun", "follow_up"])]);
    assert_eq!(
        column(&run["timeline"], "event"),
        ["added", "added", "finished", "steered", "finished", "added", "finished", "ended"].map(String::from)
    );

    let (prompt, sent) = (api.read(&format!("{path}/steps/2")).await, stage.model.last_asked());
    assert_eq!([text(&prompt["system"]), text(&prompt["reply"])], [sent.system(), "did merge"]);
    assert_holds(&prompt["messages"].to_string(), &["Doubtful", "Mind the tide"]);
    column(&prompt["messages"], "text")
        .iter()
        .for_each(|shown| assert_holds(&sent.contents("user").concat(), &[shown]));
    api.get(&format!("{path}/steps/3")).await.assert_detail(404, &["3"]);

    let again =
        api.post(&format!("/topics/{}/rerun", text(&run["topic"])), json!({"step": steps[2]["number"]})).await.topic();
    api.outcome(&again).await;
    assert_eq!(stage.model.asked().len(), 4);
    let listed = api.read("/api/runs").await;
    assert_eq!([&listed["runs"][1]["id"], &listed["earlier"]], [&run["id"], &Value::Null]);
    assert_eq!(api.read(&format!("/api/runs/{}", text(&run["id"]))).await, run);
}

#[tokio::test]
async fn a_discussion_has_its_threads_and_names_its_voters() {
    let (_stage, api) = serving().await;
    let path = start(&api, "plan: [{expert: 'data#temp#1'}, {expert: 'critical#temp#1'}]", json!({})).await;
    let run = once_it_is(&api, &path, "done").await;
    let (posts, steps) = (&run["posts"], &run["steps"]);
    assert_eq!(
        [&posts[0]["up"], &posts[1]["reply_to"], &posts[1]["step"]],
        [&json!([posts[1]["author"]]), &json!(1), &json!(1)]
    );
    assert_eq!(
        [&run["is_discussion"], &steps[2]["node"], &steps[2]["number"]],
        [&json!(true), &Value::Null, &json!(3)]
    );
}

#[tokio::test]
async fn a_panel_is_picked_only_when_one_is_asked_for() {
    let (_stage, api) = serving().await;
    api.post("/topics", json!({"question": "Open on Sundays?"})).await.assert_detail(400, &["schedule_yaml"]);
    let topic = api.post("/topics", json!({"question": "Open on Sundays?", "panel": true})).await.topic();
    assert_eq!(api.outcome(&topic).await["conclusion"], "The verdict is yes.");
}

#[tokio::test]
async fn a_run_is_approved_and_mended_by_command() {
    let (stage, api) = serving().await;
    stage.model.answers([Answer::error(400, "Not today")]);
    let yaml = "discussion: false\nplan: [{approve: 'Print it?'}, {expert: 'data#temp#1', instruction: print}]";
    let path = start(&api, yaml, json!({})).await;
    let commands = format!("{path}/commands");
    assert_eq!(once_it_is(&api, &path, "waiting").await["questions"], json!([{"step": 0, "text": "Print it\\?"}]));
    assert_eq!(api.read(&format!("{path}/steps/0")).await["messages"], json!([]));
    api.post(&commands, json!({"command": "decide", "step": 99, "approved": true})).await.assert_detail(409, &[]);
    api.ok("POST", &commands, json!({"command": "decide", "step": 0, "approved": true})).await;

    let failed = once_it_is(&api, &path, "failed").await;
    assert_holds(text(&failed["steps"][1]["failure"]), &["Not today"]);
    assert_eq!(failed["can"], json!(["retry", "skip", "rerun"]));
    api.ok("POST", &commands, json!({"command": "retry"})).await;
    assert_eq!(once_it_is(&api, &path, "done").await["result"], "did print");
    api.post(&commands, json!({"command": "stop"})).await.assert_detail(409, &[]);
}

#[tokio::test]
async fn a_teams_goal_is_a_run_like_any_other_and_the_list_has_pages() {
    let (stage, api) = serving().await;
    stage.model.answers([Answer::never()]);
    api.ok("POST", "/api/templates/bug-hunt/deploy", json!({})).await;
    api.ok("POST", "/api/teams/bug-hunt/chat", json!({"message": "Find the leak"})).await;
    let history = api.read("/api/teams/bug-hunt/messages").await;
    assert_eq!(column(&history["messages"], "content"), ["Find the leak"]);
    let path = format!("/api/runs/{}", text(&history["runs"][0]));
    stage.model.is_asked(1).await;
    api.ok("POST", &format!("{path}/commands"), json!({"command": "stop"})).await;
    assert_eq!(column(&once_it_is(&api, &path, "stopped").await["steps"], "status"), ["stopped"]);
    stage.model.script(|_| Answer::text("It was the tap."));
    api.ok("POST", &format!("{path}/commands"), json!({"command": "retry"})).await;
    assert_holds(text(&once_it_is(&api, &path, "done").await["result"]), &["It was the tap."]);
    assert_holds(text(&api.read(&format!("{path}/steps/0")).await["system"]), &["You lead", "bug-hunt"]);

    for _ in 0..30 {
        api.convene("plan: [{manual: {content: x}}]", json!({})).await;
    }
    let first = api.read("/api/runs").await;
    assert_eq!(column(&first["runs"], "kind"), ["oasis"; 30]);
    let second = api.read(&format!("/api/runs?before={}", text(&first["earlier"]))).await;
    assert_eq!(column(&second["runs"], "title"), ["Find the leak"]);
    assert_eq!(api.read("/api/runs?kind=team").await, second);
}
