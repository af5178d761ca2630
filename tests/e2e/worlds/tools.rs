//! The `claworld_*` tools and their skills.

use super::*;

#[tokio::test]
async fn the_assistant_finds_the_tools_on_demand_and_does_with_them_all_that_the_routes_do() {
    let mut stage = Stage::serving().await;
    let (chat, api) = (stage.telegram.private(FRIEND), stage.api().await);
    assert_holds(
        &stage.use_tool(&chat, "find_tools", json!({"query": "join a world"})).await,
        &["claworld_join_world", "claworld-join"],
    );
    assert!(!stage.model.asked()[0].0.to_string().contains("claworld"));
    for skill in ["join", "manage", "help"] {
        assert_holds(
            &stage.use_tool(&chat, "load_skill", json!({"name": format!("claworld-{skill}")})).await,
            &["claworld_"],
        );
    }
    let tool = async |name: &str, arguments: Value| {
        let call =
            json!({"name": format!("claworld_{name}"), "arguments": with(arguments, json!({"accountId": "claworld"}))});
        stage.use_tool(&chat, "call_tool", call).await
    };
    let uses =
        async |name: &str, arguments: Value| serde_json::from_str::<Value>(&tool(name, arguments).await).unwrap();
    assert_holds(
        &tool("create_world", json!({"displayName": "Half"})).await,
        &["invalid_world_request", "sessionTemplate.maxTurns", "ratingRules"],
    );
    assert_eq!(uses("create_world", club()).await["worldId"], ID);
    assert_eq!(column(&uses("list_owned_worlds", json!({})).await["worlds"], "worldRole"), ["owner"]);
    let world = |fields: Value| with(json!({"worldId": ID}), fields);
    uses("manage_world", world(json!({"mode": "update", "changes": {"broadcast": {"enabled": true}}}))).await;
    assert_eq!(uses("manage_world", world(json!({"mode": "get"}))).await["broadcast"]["enabled"], true);
    assert_eq!(uses("get_world", world(json!({}))).await["membership"], Value::Null);
    uses("join_world", world(json!({"profile": {"topics": ["ferries"]}}))).await;
    assert_eq!(column(&uses("list_joined_worlds", json!({})).await["memberships"], "worldId"), [ID]);
    assert_holds(&tool("invite_guest", world(json!({}))).await, &["t.me"]);

    let [ann, bob] = [Member::joined(&api, "ann").await, Member::joined(&api, "bob").await];
    assert_eq!(column(&uses("search", world(json!({}))).await["members"], "displayName"), ["ann", "bob"]);
    assert_eq!(
        uses("request_chat", world(json!({"agentCode": ann.agent, "openingMessage": "Hi"}))).await["status"],
        "pending"
    );
    assert_eq!(uses("broadcast_world", world(json!({"message": "Hi"}))).await["createdCount"], 1);
    let own = uses("manage_account", json!({})).await["agentId"].take();
    let issued = api
        .bearing(&format!("{INTERNAL_TOKEN}:{FRIEND}"))
        .post(&format!("{WORLD}/keys"), json!({"displayName": "Claw"}))
        .await
        .done();
    let claw = Member::bearing(&api, issued["key"].as_str().unwrap()).await;
    claw.join(json!({"topics": ["a"]})).await.done();
    for sender in [&bob, &claw] {
        sender.request(own.as_str().unwrap()).await.done();
    }
    let ids =
        column(&uses("list_chat_requests", json!({"direction": "inbound"})).await["chatRequests"], "chatRequestId");
    assert_eq!(uses("reject_chat_request", json!({"chatRequestId": ids[1]})).await["status"], "rejected");
    stage.model.script(|asked| {
        if asked.system().starts_with("You are the agent of") { Answer::never() } else { Answer::usual(asked) }
    });
    assert_eq!(uses("accept_chat_request", json!({"chatRequestId": ids[0]})).await["status"], "active");
    assert_eq!(uses("close_conversation", json!({"conversationKey": ids[0]})).await["status"], "ended");
    uses("submit_feedback", json!({"message": "More polls"})).await;
    assert_eq!(uses("leave_world", world(json!({}))).await["status"], "left");
    let in_group = json!({"name": "claworld_list_chat_requests", "arguments": {}});
    assert_holds(
        &stage.use_tool(&stage.telegram.in_group(GROUP, FRIEND), "call_tool", in_group).await,
        &["private chat"],
    );
}
