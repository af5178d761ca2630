//! What the canvas adds to the routes of teams.

use super::*;

const DEPLOY: &str = "/api/templates/bug-hunt/deploy";

#[tokio::test]
async fn a_template_is_previewed_and_deployed_with_picks_for_each_member() {
    let (stage, [_, second]) = Stage::with_vendors([Vendor::Anthropic, Vendor::DeepSeek], "").await;
    let (mut stage, model) = (stage, "deepseek-flash");
    let api = stage.set("PATH", "").start_api().await;
    let category = api.read("/api/template-categories").await[0]["id"].take();
    assert!(
        column(&api.read(&format!("/api/templates?q={}", text(&category))).await, "name")
            .contains(&"bug-hunt".to_owned())
    );
    let preview = api.read("/api/templates/bug-hunt").await;
    assert_eq!(column(&preview["roster"], "leads")[..2], ["true", "false"]);

    let choices = api.read("/api/choices").await;
    assert!(choices["models"].as_array().unwrap().contains(&json!(model)), "{choices}");
    assert_eq!(choices["runtimes"][0], json!({"name": "native", "refusal": null}));
    assert_holds(&column(&choices["runtimes"], "refusal").concat(), &["codex"]);
    for (members, word) in [
        (json!({"nobody": {}}), "nobody"),
        (json!({"state-tracer": {"model": "unheard"}}), "unheard"),
        (json!({"state-tracer": {"runtime": "codex"}}), "codex"),
    ] {
        let got = api.post(DEPLOY, json!({"members": members})).await;
        assert!(got.status == 400 && got.raw.contains(word), "{}", got.raw);
    }
    assert_eq!(api.read("/api/agents").await, json!([]));

    let agents = api.ok("POST", DEPLOY, json!({"members": {"bug-hunt-lead": {"model": model}}})).await["agents"].take();
    assert_eq!(column(&agents, "name"), column(&preview["roster"], "name"));
    assert_eq!(column(&agents, "model")[..2], [model, "null"]);
    let lead = format!("/api/agents/{}", text(&agents[0]["id"]));
    assert_eq!(api.send("PATCH", &lead, json!({"temperature": 2.5})).await.status, 400);
    api.ok("PATCH", &lead, json!({"temperature": 0.25})).await;
    assert_eq!(api.ok("PATCH", &lead, json!({"emoji": "🦊"})).await["temperature"], 0.25);
    api.ok("POST", "/api/teams/bug-hunt/chat", json!({"message": "Find it"})).await;
    second.is_asked(1).await;
    assert_eq!([&second.last_body()["model"], &second.last_body()["temperature"]], [&json!(model), &json!(0.25)]);
}

#[tokio::test]
async fn tasks_move_unless_a_member_is_at_them_and_the_graph_shows_who_is() {
    let (stage, api) = serving().await;
    let agents = api.ok("POST", DEPLOY, json!({})).await["agents"].take();
    let added = api.ok("POST", "/api/team/bug-hunt/task", json!({"subject": "By hand", "owner": "state-tracer"})).await;
    let task = format!("/api/teams/bug-hunt/tasks/{}", text(&added["task_id"]));
    for status in ["in_progress", "pending", "completed"] {
        api.ok("PATCH", &task, json!({"status": status})).await;
        assert_eq!(api.read(&task).await["status"], status);
    }

    stage.model.answers([Answer::delegate(&[("repro-builder", "Shrink it")]), Answer::never()]);
    api.ok("POST", "/api/teams/bug-hunt/chat", json!({"message": "Find it"})).await;
    stage.model.is_asked(2).await;
    let held = api.read("/api/teams/bug-hunt/tasks").await[1].take();
    let moved = api
        .send("PATCH", &format!("/api/teams/bug-hunt/tasks/{}", text(&held["id"])), json!({"status": "completed"}))
        .await;
    assert!(moved.status == 409 && moved.raw.contains("repro-builder"), "{}", moved.raw);

    let files = json!({"files": {"AGENTS.md": "Ask @state-tracer, not @nobody."}});
    api.ok("PATCH", &format!("/api/agents/{}", text(&agents[1]["id"])), files).await;
    api.ok("POST", "/api/templates/meal-plan/deploy", json!({})).await;
    let graph = api.read("/api/graph?team=bug-hunt").await;
    let builder = &graph["agents"][1];
    assert_eq!(
        json!([builder["isWorking"], builder["task"], builder["routes"]]),
        json!([true, "Shrink it", [agents[3]["id"]]])
    );
    assert_eq!(column(&graph["teams"], "leaderId"), [text(&agents[0]["id"])]);
    assert_eq!(column(&api.read("/api/graph").await["teams"], "name"), ["bug-hunt", "meal-plan"]);

    let positions = json!({"positions": {"a": {"x": 1.5, "y": -2.0}}});
    api.ok("PUT", "/api/positions/atlas", positions.clone()).await;
    assert_eq!(
        [api.read("/api/positions/atlas").await, api.read("/api/positions/bug-hunt").await],
        [positions, json!({"positions": {}})]
    );
}
