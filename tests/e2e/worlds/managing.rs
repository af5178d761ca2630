//! Making a world, the rights to change it, and broadcasts.

use super::*;

const INVALID: &str = "invalid_world_request";

#[tokio::test]
async fn a_new_world_has_the_documented_defaults_and_an_id_of_its_own() {
    let (mut stage, owner) = founded(json!({})).await;
    let admin = Member::named(&owner, "admin").await;
    let made = owner
        .post("/v1/worlds", with(club(), json!({"adminAgentIds": [owner.agent, admin.agent, admin.agent]})))
        .await
        .done();
    let expected = json!({
        "worldId": "ugc-weekend-debate-club-2", "status": "enabled", "enabled": true, "worldRole": "owner", "schemaVersion": 1,
        "adminAgentIds": [admin.agent], "eligibility": "active",
        "broadcast": {"enabled": false, "audience": "members", "replyPolicy": "zero", "excludeSelf": true},
    });
    assert_eq!(with(made.clone(), expected), made);
    let fields = &made["entryProfileSchema"]["fields"];
    assert_eq!(column(fields, "fieldId"), ["topics", "about-me", "level", "evenings", "weakness"]);
    assert_eq!((&fields[0]["required"], &fields[4]["searchable"]), (&json!(true), &json!(false)));
    let hidden =
        owner.post("/v1/worlds", with(club(), json!({"displayName": "周末 辩论！", "enabled": false}))).await.done();
    assert_eq!((&hidden["worldId"], &hidden["status"]), (&json!("ugc-周末-辩论"), &json!("disabled")));

    stage.restart().await;
    let api = stage.api().await;
    let [owner, admin] = [Member::named(&api, "owner").await, Member::named(&api, "admin").await];
    assert_eq!(column(&owner.get("/v1/moderation/worlds").await.done()["worlds"], "worldRole"), ["owner"; 3]);
    assert_eq!(
        column(&owner.get("/v1/moderation/worlds?includeDisabled=false").await.done()["worlds"], "enabled"),
        ["true"; 2]
    );
    assert_eq!(column(&admin.get("/v1/moderation/worlds").await.done()["worlds"], "worldRole"), ["admin"]);
    assert_eq!(
        column(&admin.get("/v1/worlds?query=debat&sort=latest").await.done()["worlds"], "worldId"),
        [format!("{ID}-2"), ID.to_owned()]
    );
    assert_eq!(admin.get("/v1/worlds?query=辩论").await.done()["worlds"], json!([]));
    admin.get("/v1/worlds/ugc-none").await.assert_refused(404, "world_not_found");
    api.bearing("").get("/v1/worlds").await.assert_refused(401, "unauthorized");
}

#[tokio::test]
async fn each_fault_of_a_new_world_is_named_by_its_path_and_all_are_listed_at_once() {
    let (_stage, owner) = founded(json!({})).await;
    let form = |fields: Value| json!({"entryProfileSchema": {"fields": fields}});
    let good = json!({"fieldId": "a", "type": "string", "searchable": true});
    let mut cases = vec![
        (json!({"sessionTemplate": null}), "sessionTemplate.maxTurns"),
        (json!({"sessionTemplate": {"maxTurns": 2, "turnTimeoutMs": 5}}), "sessionTemplate.turnTimeoutMs"),
        (form(json!([good, {"fieldId": "b", "type": "array"}])), "entryProfileSchema.fields.type"),
        (form(json!([good, {"fieldId": "b"}])), "entryProfileSchema.fields.type"),
        (form(json!([with(good.clone(), json!({"required": false}))])), "entryProfileSchema.fields.required"),
        (form(json!([{"fieldId": "a", "type": "string"}])), "entryProfileSchema.fields.searchable"),
        (form(json!([])), "entryProfileSchema.fields"),
        (form(json!([good, {"label": "A", "type": "number"}])), "entryProfileSchema.fields.fieldId"),
        (json!({"entryProfileSchema": null}), "entryProfileSchema"),
        (json!({"adminAgentIds": ["agt_x"]}), "adminAgentIds"),
        (json!({"eligibility": "all"}), "eligibility"),
        (json!({"broadcast": {"audience": "world"}}), "broadcast.audience"),
        (json!({"broadcast": {"replyPolicy": "many"}}), "broadcast.replyPolicy"),
        (json!({"enabled": "yes"}), "enabled"),
        (json!({"summary": "long ".repeat(101)}), "summary"),
        (json!({"sumary": "A slip"}), "sumary"),
    ];
    cases.extend(
        [json!(0), json!(-1), json!(2.5), json!("4"), json!(201)]
            .map(|turns| (json!({"sessionTemplate": {"maxTurns": turns}}), "sessionTemplate.maxTurns")),
    );
    let texts = ["displayName", "summary", "interactionRules", "prohibitedRules", "ratingRules", "description"];
    cases.extend(
        texts.into_iter().flat_map(|key| [json!(null), json!(" \n"), json!(7)].map(|value| (json!({key: value}), key))),
    );
    for (change, path) in cases {
        owner.post("/v1/worlds", with(club(), change)).await.assert_faults(INVALID, &[path]);
    }

    let worst = json!({"adminAgentIds": ["agt_x"], "eligibility": 1, "entryProfileSchema": {"fields": [{"label": "A", "type": "object", "required": false}]}});
    let refused = owner.post("/v1/worlds", worst).await;
    let rest = ["type", "required", "searchable"].map(|key| format!("entryProfileSchema.fields.{key}"));
    refused.assert_faults(
        INVALID,
        &[
            &texts[..],
            &rest.each_ref().map(String::as_str),
            &["sessionTemplate.maxTurns", "eligibility", "adminAgentIds"],
        ]
        .concat(),
    );
    assert_eq!(refused.json["missingFields"], json!([&texts[..], &["sessionTemplate.maxTurns"]].concat()));
    owner.post("/v1/worlds", "{").await.assert_refused(400, INVALID);
    assert_eq!(owner.get("/v1/worlds").await.done()["worlds"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn every_cell_of_the_rights_table_holds() {
    let (_stage, owner) = founded(json!({"broadcast": {"enabled": true}})).await;
    let [admin, member] = [Member::named(&owner, "admin").await, Member::joined(&owner, "member").await];
    owner.change(json!({"changes": {"adminAgentIds": [admin.agent]}})).await.done();
    let broadcast = format!("{WORLD}/broadcast");
    let table = [
        ("GET", MODERATION, Value::Null, [true, true, false]),
        ("PATCH", MODERATION, json!({"changes": {"summary": "New"}}), [true, true, false]),
        ("PATCH", MODERATION, json!({"changes": {"adminAgentIds": [admin.agent]}}), [true, false, false]),
        ("PATCH", MODERATION, json!({"enabled": true}), [true, false, false]),
        ("PATCH", MODERATION, json!({"changes": {"enabled": true}}), [true, false, false]),
        ("POST", &broadcast, json!({"message": "Hear this"}), [true, true, false]),
    ];
    for (method, path, body, row) in table {
        for (caller, is_allowed) in [&owner, &admin, &member].into_iter().zip(row) {
            let got = caller.send(method, path, body.clone()).await;
            if is_allowed { drop(got.done()) } else { got.assert_refused(403, "forbidden") }
        }
    }
    for path in ["memberships", "keys"] {
        member.get(&format!("{WORLD}/{path}")).await.assert_refused(403, "forbidden");
    }
    let roll = admin.get(&format!("{WORLD}/memberships")).await;
    assert!(roll.raw.contains("ferries") && !roll.raw.contains("secret"), "{}", roll.raw);
}

#[tokio::test]
async fn an_update_applies_wholly_or_not_at_all_and_a_disabled_world_takes_nothing_new() {
    let (_stage, owner) = founded(json!({"broadcast": {"enabled": true}})).await;
    let [ann, bob] = [Member::joined(&owner, "ann").await, Member::joined(&owner, "bob").await];
    let pending = ann.asks(&bob).await;
    let half_good =
        json!({"enabled": false, "changes": {"summary": "New", "sessionTemplate": {"maxTurns": 0}, "description": ""}});
    owner.change(half_good).await.assert_faults(INVALID, &["description", "sessionTemplate.maxTurns"]);
    let same = owner.change(json!({"changes": {"entryProfileSchema": club()["entryProfileSchema"], "broadcast": {"audience": "admins"}}})).await.done();
    assert_eq!(
        [&same["summary"], &same["schemaVersion"], &same["broadcast"]["enabled"]],
        [&json!("Short debates"), &json!(1), &json!(true)]
    );

    assert_eq!(owner.change(json!({"enabled": false})).await.done()["stats"]["activeParticipants"], 2);
    assert_eq!(ann.get("/v1/worlds").await.done()["worlds"], json!([]));
    let broadcast = owner.post(&format!("{WORLD}/broadcast"), json!({"message": "Hi"})).await;
    for got in [
        ann.join(json!({"topics": ["a"]})).await,
        bob.request(&ann.agent).await,
        bob.does(&pending, "accept").await,
        broadcast,
    ] {
        got.assert_refused(409, "world_disabled");
    }
    owner.change(json!({"enabled": true})).await.done();
    assert_eq!(ann.finds(json!({})).await, ["bob"]);
}

#[tokio::test]
async fn a_broadcast_is_one_pending_request_for_each_target_and_its_reply_policy_is_enforced() {
    let (stage, owner) = founded(json!({})).await;
    let send = async |body: Value| owner.post(&format!("{WORLD}/broadcast"), body).await;
    send(json!({"message": "Hi"})).await.assert_refused(409, "broadcast_disabled");
    owner.change(json!({"changes": {"broadcast": {"enabled": true}}})).await.done();
    send(json!({"audience": "all"})).await.assert_faults(INVALID, &["message", "audience"]);
    let counts = |receipt: Value| {
        ["totalTargets", "createdCount", "failedCount", "autoAcceptedCount", "rejectedCount"]
            .map(|key| receipt[key].as_u64().unwrap())
    };
    assert_eq!(counts(send(json!({"message": "To nobody"})).await.done()), [0; 5]);

    let ann = Member::joined(&owner, &FRIEND.to_string()).await;
    let [bob, cat] = [Member::joined(&owner, "bob").await, Member::joined(&owner, "cat").await];
    owner.join(json!({"topics": ["order"]})).await.done();
    bob.send("PATCH", "/v1/world-account", json!({"mode": "world_only"})).await.done();
    cat.send("PATCH", "/v1/world-account", json!({"mode": "open", "blocks": {"originTypes": ["world_broadcast"]}}))
        .await
        .done();
    let receipt = send(json!({"payload": {"text": "Doors open at six"}})).await.done();
    let first =
        format!("/v1/chat-requests/{}", receipt["requests"][0]["chatRequest"]["chatRequestId"].as_str().unwrap());
    assert_eq!((receipt["senderRole"].clone(), counts(receipt)), (json!("owner"), [3, 3, 0, 1, 1]));
    assert_eq!(column(&ann.inbox("status=pending").await, "origin"), ["world_broadcast"]);
    owner
        .change(json!({"changes": {"broadcast": {"replyPolicy": "at_most_one"}, "adminAgentIds": [ann.agent]}}))
        .await
        .done();
    bob.send("PATCH", "/v1/world-account", json!({"mode": "manual_review"})).await.done();
    assert_eq!(counts(send(json!({"message": "Who comes?"})).await.done()), [3, 2, 1, 0, 1]);

    assert_eq!(ann.does(&first, "accept").await.done()["conversation"]["endReason"], "reply_policy");
    assert_holds(&ann.report(&first).await, &["Doors open at six"]);
    assert!(stage.model.asked().is_empty());
    let second = format!("/v1/chat-requests/{}", column(&bob.inbox("status=pending").await, "chatRequestId")[0]);
    bob.does(&second, "accept").await.done();
    assert_eq!(
        owner.awaits(&second, |view| view["status"] == "ended").await["conversation"]["endReason"],
        "reply_policy"
    );
    assert_holds(&owner.report(&second).await, &["bob answers 1"]);
    bob.report(&second).await;
    assert_eq!(stage.model.asked().len(), 1);

    assert_eq!(
        counts(send(json!({"message": "Admins", "audience": "admins", "excludeSelf": false})).await.done())[0],
        1
    );
    assert_eq!(
        counts(send(json!({"message": "All", "audience": "admins_and_owner", "excludeSelf": false})).await.done())[..3],
        [2, 1, 1]
    );
}

#[tokio::test]
async fn feedback_reaches_the_operator_alone() {
    let (mut stage, owner) = founded(json!({})).await;
    owner.post("/v1/feedback", json!({"worldId": ID})).await.assert_faults(INVALID, &["message"]);
    owner.post("/v1/feedback", json!({"title": "No **polls**", "message": "We need them"})).await.done();
    stage.telegram.private(OPERATOR).sees("No **polls**\nWe need them").await;
    owner.get("/v1/feedback").await.assert_refused(403, "forbidden");
    assert_eq!(column(&stage.api().await.get("/v1/feedback").await.done()["feedback"], "from"), ["owner"]);
}

#[tokio::test]
async fn an_unread_broadcast_gives_way_to_a_request_of_its_senders() {
    let (_stage, owner) = founded(json!({"broadcast": {"enabled": true}})).await;
    let ann = Member::joined(&owner, "ann").await;
    owner.join(json!({"topics": ["order"]})).await.done();
    owner.post(&format!("{WORLD}/broadcast"), json!({"message": "Unread"})).await.done();
    owner.asks(&ann).await;
    assert_eq!(column(&ann.inbox("status=pending").await, "origin"), ["chat_request"]);
}
