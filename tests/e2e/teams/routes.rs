//! Clawboo's and ClawTeam's routes, and teams as models and jobs.

use serde_json::{Value, json};

use super::words;
use crate::support::*;

const ID: &str = "0b0e7d3c-58a1-4a0e-9d0e-1f2a3b4c5d6e";

async fn start() -> (Stage, Api) {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let made =
        api.send("POST", "/api/teams", json!({"id": ID, "name": "Crew", "icon": "🚣", "color": "#123456"})).await;
    assert_eq!((&made.json["team"]["id"], &made.json["team"]["agentCount"]), (&json!(ID), &json!(0)), "{}", made.raw);
    (stage, api)
}

async fn ok(api: &Api, method: &str, path: &str, body: Value) -> Value {
    let got = api.send(method, &format!("/api{}", path.replace('*', ID)), body).await;
    assert!([200, 202].contains(&got.status), "{method} {path}: {}", got.raw);
    got.json
}

async fn read_until(response: &mut reqwest::Response, needle: &str) -> String {
    let mut text = String::new();
    while !text.contains(needle) {
        text += &String::from_utf8_lossy(
            &tokio::time::timeout(PATIENCE, response.chunk()).await.expect(&text).unwrap().unwrap(),
        );
    }
    text
}

#[tokio::test]
async fn a_team_and_its_notes_are_made_changed_and_removed() {
    let (_stage, api) = start().await;
    for (body, named) in [
        (json!({"name": "x", "icon": "y"}), "color"),
        (json!({"name": "crew", "icon": "y", "color": "z"}), "taken"),
        (json!({"name": 1}), "string"),
    ] {
        let got = api.send("POST", "/api/teams", body).await;
        assert!(got.status == 400 && got.json["error"].as_str().unwrap().contains(named), "{}", got.raw);
    }
    ok(&api, "POST", "/teams/*/agents", json!({"agentId": "a1", "agentName": "Ann"})).await;
    let changed = ok(
        &api,
        "PATCH",
        "/teams/*",
        json!({"leaderAgentId": "a1", "colorCollectionId": "vivid-pop", "isArchived": 1}),
    )
    .await;
    assert_eq!((&changed["team"]["isArchived"], &changed["team"]["leaderAgentId"]), (&json!(1), &json!("a1")));
    assert_eq!(api.get("/api/teams").await.json, json!({"teams": [], "assignments": []}));
    assert_eq!(
        api.get("/api/teams?includeArchived=true").await.json["assignments"],
        json!([{"agentId": "a1", "teamId": ID}])
    );
    assert!(ok(&api, "PATCH", "/teams/*", json!({"leaderAgentId": null})).await["team"]["leaderAgentId"].is_null());
    let agent = ok(&api, "PATCH", "/agents/a1", json!({"files": {"soul.md": "Be brief."}})).await;
    assert!(
        agent["files"]["SOUL.md"] == "Be brief." && agent["tint"].as_str().unwrap().starts_with("oklch(0.62 0.15 "),
        "{agent}"
    );

    let onboarding = ok(&api, "PATCH", "/teams/*/onboarding", json!({"userIntroText": "你".repeat(5000)})).await;
    assert_eq!(
        onboarding,
        json!({"agentsIntroduced": false, "userIntroduced": false, "userIntroText": "你".repeat(4000)})
    );
    assert_eq!(
        ok(&api, "PUT", "/team-rules/*", json!({"content": "* One\r\n\r\n• one\nTwo"})).await["content"],
        "- One\n- Two"
    );
    assert_eq!(
        api.send("PUT", &format!("/api/team-rules/{ID}"), json!({"content": "x".repeat(4001)})).await.status,
        400
    );
    assert!(ok(&api, "PUT", "/boo-zero/team-briefs/*", json!({"content": "Go"})).await["updatedAt"].is_number());
    ok(&api, "DELETE", "/boo-zero/team-briefs/*", json!({})).await;
    assert_eq!(
        ok(&api, "GET", "/boo-zero/team-briefs/*", json!({})).await,
        json!({"content": null, "updatedAt": null})
    );
    for _ in 0..2 {
        assert_eq!(ok(&api, "DELETE", "/teams/*", json!({})).await, json!({"ok": true}));
    }
    assert!(ok(&api, "GET", "/agents/a1", json!({})).await["teamId"].is_null());
}

#[tokio::test]
async fn no_route_answers_without_a_bearer_or_shows_anothers_team() {
    let (stage, api) = start().await;
    ok(&api, "POST", "/teams/*/agents", json!({"agentId": "a1"})).await;
    stage.cli(&words("add-user ann secret")).await;
    let routes = "PATCH /teams/*,POST /teams/*/agents,DELETE /teams/*/agents/a1,GET /teams/*/onboarding,PATCH /teams/*/onboarding,\
        POST /teams/*/chat,POST /teams/*/chat/stop,POST /teams/*/chat/answer,GET /teams/*/chat/stream,GET /team-rules/*,PUT /team-rules/*,\
        GET /boo-zero/team-briefs/*,PUT /boo-zero/team-briefs/*,DELETE /boo-zero/team-briefs/*,GET /agents/a1,PATCH /agents/a1,\
        DELETE /agents/a1,GET /team/Crew,GET /events/Crew,POST /team/Crew/task";
    let of_own = "GET /teams,POST /teams,DELETE /teams/*,GET /agents,POST /agents,GET /templates,POST /templates/x/deploy,GET /overview";
    let body = json!({"agentId": "a1", "message": "x", "approve": true, "content": "x", "subject": "x"});
    for (list, bearer, status) in [(routes, "wrong", 401), (of_own, "wrong", 401), (routes, "ann:secret", 404)] {
        for (method, path) in list.split(',').map(|route| route.split_once(' ').unwrap()) {
            let got = api.bearing(bearer).send(method, &format!("/api{}", path.replace('*', ID)), body.clone()).await;
            assert!(got.status == status && got.json["error"].is_string(), "{method} {path}: {}", got.raw);
        }
    }
    ok(&api.bearing("ann:secret"), "DELETE", "/teams/*", json!({})).await;
    assert_eq!(column(&api.get("/api/overview").await.json, "name"), ["Crew"]);
}

#[tokio::test]
async fn a_message_is_streamed_once_and_replayed_from_where_it_was_left() {
    let ((stage, api), latch) = (start().await, Latch::default());
    let agent = ok(&api, "POST", "/agents", json!({"from": "devops", "teamId": ID})).await;
    stage.model.answers([Answer::held("So far", &latch, " so good.")]);
    let open = |query: String| api.request(reqwest::Method::GET, &format!("/api/teams/{ID}/chat/stream{query}")).send();
    let mut stream = open(String::new()).await.unwrap();
    for _ in 0..2 {
        ok(&api, "POST", "/teams/*/chat", json!({"message": "Ship it", "entryId": "e1"})).await;
    }
    let seen = read_until(&mut stream, "So far").await;
    assert_holds(
        &seen,
        &["event: delta", &format!("agent:{}:team:{ID}", agent["id"].as_str().unwrap()), "\"running\"", "event: board"],
    );
    latch.open();
    read_until(&mut stream, "\"idle\"").await;
    let position = seen.lines().find_map(|line| line.strip_prefix("id: ")).unwrap();
    let replayed = read_until(&mut open(format!("?since={position}")).await.unwrap(), "So far so good.").await;
    assert!(!replayed.contains("Ship it"));
    assert_eq!(stage.model.asked().len(), 1);

    let added = ok(&api, "POST", "/team/Crew/task", json!({"subject": "Later", "owner": "devops"})).await;
    assert_eq!(ok(&api, "GET", "/team/Crew", json!({})).await["tasks"]["pending"][0]["id"], added["task_id"]);
    read_until(&mut api.request(reqwest::Method::GET, "/api/events/Crew").send().await.unwrap(), "taskSummary").await;
}

#[tokio::test]
async fn a_deployed_team_is_a_model_and_a_job() {
    let (stage, api) = start().await;
    assert_eq!(ok(&api, "POST", "/templates/strategy-room/deploy", json!({})).await["team"]["agentCount"], 5);
    assert!(column(&api.get("/v1/models").await.json["data"], "id").contains(&"team/strategy-room".to_owned()));
    stage.model.script(|asked| Answer::text(&format!("On {}", asked.last().lines().last().unwrap())));
    assert_eq!(api.stream("team/strategy-room", "prices").await.text(), "On prices");
    api.ask("team/nobody", "x").await.assert_error(404, "model_not_found", "nobody");
    let user = stage.telegram.private(OPERATOR);
    user.ask("/settings timezone UTC", "UTC").await;
    assert_holds(
        &user.ask("/remind in 1 second /team run strategy-room the week", "On the week").await.text,
        &["strategy-lead"],
    );
}
