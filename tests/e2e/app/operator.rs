//! The operator's routes.

use super::*;

fn id_of<'a>(people: &'a Value, name: &str) -> &'a str {
    text(&people.as_array().unwrap().iter().find(|person| person["name"] == name).unwrap()["id"])
}

#[tokio::test]
async fn a_person_is_invited_given_a_key_and_removed() {
    let (stage, api) = serving().await;
    let invitation = api.ok("POST", "/api/operator/invitations", Value::Null).await;
    assert_holds(text(&invitation["ways"][0]["person"]), &[text(&invitation["code"])]);
    let guest = stage.telegram.private(STRANGER).with_profile("first_name", "Guest");
    guest.say(&format!("/start {}", text(&invitation["code"])));
    guest.ask("Hello", "re: Hello").await;
    stage.telegram.private(FRIEND).with_profile("first_name", "Friend").ask("Hello", "re: Hello").await;
    let bot = &api.read("/api/operator/bots").await[0];
    assert!(bot["state"] == "up" && bot["trouble"].is_null() && bot["seconds_since_received"].is_u64(), "{bot}");

    let people = api.read("/api/operator/people").await;
    let mut standings = column(&people, "standing");
    standings.sort();
    assert_eq!(standings, ["invited", "listed", "operator"]);
    let new_key = async || {
        let key =
            api.ok("POST", "/api/operator/keys", json!({"person": id_of(&people, "Guest"), "label": "phone"})).await;
        text(&key["secret"]).to_owned()
    };
    let operator = column(&people, "standing").iter().position(|standing| standing == "operator").unwrap();
    let own = api.ok("POST", "/api/operator/keys", json!({"person": people[operator]["id"], "label": "claw"})).await;
    assert_eq!(api.bearing(text(&own["secret"])).get("/api/operator/keys").await.status, 403);
    api.ok(
        "DELETE",
        &format!("/api/operator/keys/{}", text(&api.read("/api/operator/keys").await[0]["id"])),
        Value::Null,
    )
    .await;
    let (revoked, kept) = (new_key().await, new_key().await);
    let (me, keys) = (api.bearing(&kept).read("/api/me").await, api.read("/api/operator/keys").await);
    assert_eq!(
        [&me["name"], &me["is_operator"], &keys[0]["person"]],
        [&json!("Guest"), &json!(false), &json!("Guest")]
    );
    assert!(!keys.to_string().contains(&kept));
    api.ok("DELETE", &format!("/api/operator/keys/{}", text(&keys[0]["id"])), Value::Null).await;
    assert_eq!(api.bearing(&revoked).get("/api/me").await.status, 401);

    let remove =
        async |name| api.send("DELETE", &format!("/api/operator/people/{}", id_of(&people, name)), Value::Null).await;
    remove("Friend").await.assert_detail(409, &["allow list"]);
    assert_eq!([remove("Guest").await.status, api.bearing(&kept).get("/api/me").await.status], [204, 401]);
}

#[tokio::test]
async fn a_changed_route_holds_at_once_and_over_a_restart() {
    let (mut stage, [first, second]) = Stage::with_vendors([Vendor::Anthropic, Vendor::DeepSeek], "").await;
    let (api, chat) = (stage.start_api().await, "/api/operator/routing/chat");
    let usual = api.read("/api/operator/routing").await;
    let answerers = async |api: &Api| {
        api.ask("auto", "Hello").await.text();
        [first.asked().len(), second.asked().len()]
    };
    assert_eq!(answerers(&api).await, [1, 0]);
    api.send("PUT", chat, json!({"chain": ["unheard"]})).await.assert_detail(400, &["unheard", "deepseek-flash"]);
    api.send("PUT", "/api/operator/routing/gossip", json!({"chain": []})).await.assert_detail(404, &["coding"]);
    let changed = api.ok("PUT", chat, json!({"chain": ["DeepSeek-Flash"]})).await;
    assert_eq!(changed["routes"][0], json!({"class": "chat", "chain": ["deepseek-flash"], "is_changed": true}));
    assert_eq!(answerers(&api).await, [1, 1]);

    stage.restart().await;
    let api = stage.api().await;
    assert_eq!(answerers(&api).await, [1, 2]);
    assert_eq!(api.ok("PUT", chat, json!({"chain": []})).await, usual);
    assert_eq!(answerers(&api).await, [2, 2]);
    assert_eq!(
        api.ok("PUT", "/api/operator/forced", json!({"name": "deepseek-flash"})).await["forced"],
        "deepseek-flash"
    );
    assert_eq!(answerers(&api).await, [2, 3]);
    assert_eq!(api.ok("PUT", "/api/operator/forced", json!({"name": null})).await, usual);

    let calls = |rows: &Value, model: &str| -> u64 {
        let rows = rows.as_array().unwrap().iter().filter(|row| text(&row["model"]).starts_with(model));
        rows.map(|row| row["usage"]["calls"].as_u64().unwrap()).sum()
    };
    let spend = api.read_once("/api/operator/spend?days=2", |rows| calls(rows, "") == 5).await;
    assert_eq!((calls(&spend, "deepseek"), &spend[0]["person_id"]), (3, &api.read("/api/me").await["id"]));
    api.get("/api/operator/spend?days=0").await.assert_detail(422, &["366"]);
}

#[tokio::test]
async fn a_providers_key_is_replaced_never_shown_and_lapses_when_the_settings_change() {
    let mut stage = Stage::new().await;
    let (api, path) = (stage.set("LLM_API_KEY", "sk-expired").start_api().await, "/api/operator/providers/model/key");
    let key_sent = async |stage: &Stage, api: &Api| {
        api.ask("auto", "Hello").await.text();
        stage.model.keys_seen().pop().flatten().unwrap()
    };
    api.send("PUT", path, json!({"key": "two words"})).await.assert_detail(400, &["spaces"]);
    api.ok("PUT", path, json!({"key": "sk-mistyped"})).await;
    let (refusal, health) = (api.ask("auto", "Hello").await, api.read("/api/operator/health").await);
    assert_holds(text(&health["models"][0]["fault"]), &["[key]"]);
    assert!(refusal.status == 502 && !format!("{} {health}", refusal.raw).contains("mistyped"));

    api.ok("PUT", path, json!({"key": " sk-right-new\n"})).await;
    assert_eq!(key_sent(&stage, &api).await, "sk-right-new");
    assert_eq!(api.read("/api/operator/health").await["models"][0]["status"], "healthy");
    stage.restart().await;
    let api = stage.api().await;
    assert_eq!(key_sent(&stage, &api).await, "sk-right-new");
    let providers = api.read("/api/operator/providers").await;
    assert!(providers[0]["is_replaced"] == true && !providers.to_string().contains("sk-"));

    stage.set("LLM_API_KEY", "sk-right-newer").restart().await;
    let api = stage.api().await;
    assert_eq!(key_sent(&stage, &api).await, "sk-right-newer");
    api.ok("PUT", path, json!({"key": "sk-right-again"})).await;
    api.ok("DELETE", path, Value::Null).await;
    assert_eq!(key_sent(&stage, &api).await, "sk-right-newer");
}

#[tokio::test]
async fn the_messages_that_wait_for_someone_who_is_removed_are_not_answered() {
    let (stage, api) = serving().await;
    let invitation = api.ok("POST", "/api/operator/invitations", Value::Null).await;
    let guest = stage.telegram.private(STRANGER).with_profile("first_name", "Guest");
    guest.ask(&format!("/start {}", text(&invitation["code"])), "I am Caravan").await;
    let own = api.bearing(&stage.cli(&["key", "new", "Guest"]).await);
    stage.model.answers([Answer::never()]);
    for words in ["first", "second", "third"] {
        own.tell("a", words).await;
    }
    stage.model.is_asked(1).await;
    let people = api.read("/api/operator/people").await;
    api.ok("DELETE", &format!("/api/operator/people/{}", id_of(&people, "Guest")), Value::Null).await;
    stage.telegram.private(FRIEND).settles().await;
    stage.telegram.private(FRIEND).ask("Hello", "re: Hello").await;
    assert_eq!(stage.model.asked().len(), 2);
}
