//! Requests, and the conversations of two agents of ours.

use super::*;

async fn pair(changes: Value) -> (Stage, Member, [Member; 2]) {
    let (stage, owner) = founded(changes).await;
    let members = [Member::joined(&owner, "ann").await, Member::joined(&owner, "bob").await];
    (stage, owner, members)
}

fn has_ended(view: &Value) -> bool {
    view["status"] == "ended"
}

#[tokio::test]
async fn only_its_recipient_answers_a_request_and_only_while_it_is_pending() {
    let (stage, owner, [ann, bob]) = pair(json!({})).await;
    ann.request(&ann.agent).await.assert_faults("invalid_world_request", &["agentCode"]);
    ann.post("/v1/chat-requests", "").await.assert_faults("invalid_world_request", &["agentCode", "openingMessage"]);
    ann.request("agt_x").await.assert_refused(404, "agent_not_found");
    let request = ann.asks(&bob).await;
    ann.request(&bob.agent).await.assert_refused(409, "chat_request_pending");
    for verb in ["accept", "reject"] {
        ann.does(&request, verb).await.assert_refused(403, "forbidden");
        owner.does(&request, verb).await.assert_refused(404, "chat_request_not_found");
    }
    owner.get(&request).await.assert_refused(404, "chat_request_not_found");
    assert_eq!([ann.inbox("direction=inbound").await, bob.inbox("mode=direct").await], [json!([]), json!([])]);
    assert_eq!(bob.does(&request, "reject").await.done()["status"], "rejected");
    bob.does(&request, "accept").await.assert_refused(409, "chat_request_not_pending");

    let withdrawn = ann.asks(&bob).await;
    ann.does(&withdrawn, "close").await.done();
    bob.does(&withdrawn, "accept").await.assert_refused(409, "chat_request_not_pending");
    let again = ann.asks(&bob).await;
    assert_eq!(column(&bob.inbox("").await, "status"), ["pending", "expired", "rejected"]);
    ann.send("PATCH", "/v1/world-account", json!({"blocks": {"agentIds": [bob.agent]}})).await.done();
    bob.does(&again, "accept").await.assert_refused(404, "agent_not_found");
    ann.send("PATCH", "/v1/world-account", json!({"blocks": {}})).await.done();
    assert!(stage.model.asked().is_empty());
    let key = bob.does(&again, "accept").await.done()["conversationKey"].take();
    assert_eq!(bob.does(&again, "accept").await.done()["conversationKey"], key);
    bob.does(&again, "reject").await.assert_refused(409, "chat_request_not_pending");
    let _ = tokio::join!(ann.report(&again), bob.report(&again));
    assert_eq!(stage.model.asked().len(), 5);
}

#[tokio::test]
async fn sides_alternate_to_the_limit_then_rate_each_other_and_each_pays_for_its_own() {
    let (mut stage, owner, [ann, bob]) = pair(json!({})).await;
    let (latch, request) = (Latch::default(), ann.asks(&bob).await);
    stage.model.answers([Answer::held("First ", &latch, "[[like]] point [[dislike]]")]);
    bob.does(&request, "accept").await.done();
    owner.change(json!({"enabled": false, "changes": {"sessionTemplate": {"maxTurns": 20}}})).await.done();
    stage.model.is_asked(1).await;
    stage.model.script(talk);
    ann.post(&format!("{request}/steer"), json!({"text": "Mention the bridge"})).await.done();
    latch.open();
    let (own, other) = tokio::join!(ann.report(&request), bob.report(&request));
    assert_holds(
        &own,
        &[
            "Report for ann",
            "gave bob 7 of 10",
            "bob gave yours 7 of 10",
            "so says bob",
            "bob liked it",
            "bob answers 2",
        ],
    );
    assert!(!other.contains("Report for ann") && !other.contains("bridge"), "{other}");
    let conversation = ann.get(&request).await.done()["conversation"].take();
    assert_eq!(
        column(&conversation["turns"], "text"),
        ["Ferries are best", "First  point", "ann answers 1", "bob answers 2"]
    );
    assert_eq!(conversation["endReason"], "max_turns");

    let asked = stage.model.asked();
    assert_eq!(
        Vec::from_iter(asked.iter().map(|asked| asked.last().contains("your last message"))),
        [false, true, true, false, false]
    );
    for asked in &asked {
        let (is_anns, all) = (owner_of(asked) == "ann", asked.all());
        assert_holds(asked.system(), &["Weekend Debate Club", "One point a turn", "No insults"]);
        assert_eq!(
            [all.contains("secret of ann"), all.contains("bridge"), !all.contains("secret of bob")],
            [is_anns; 3]
        );
    }
    let standing = |member: &'static str| {
        let api = owner.bearing(&format!("{INTERNAL_TOKEN}:{member}"));
        async move { api.post(&format!("{WORLD}/search"), "").await.done()["members"][0]["worldFeedbackSummary"].take() }
    };
    let expected = json!({"conversationCount": 1, "likesReceived": 1, "dislikesReceived": 0, "ratingCount": 1, "averageRating": 7.0});
    assert_eq!(standing("bob").await, expected);
    stage.stop().await;
    let spent = stage.cli_json(&["cost"]).await;
    assert_holds(&spent.to_string(), &["ann", "bob"]);
}

#[tokio::test]
async fn tokens_silence_and_a_close_each_end_it_and_an_unreadable_rating_is_not_stored() {
    let (stage, _, [ann, bob]) = pair(json!({"sessionTemplate": {"maxTurns": 9}})).await;
    for (said, reason, turns) in [("Bye [[request_conversation_end]]", "mutual_end", 3), (" NO_REPLY\n", "no_reply", 1)]
    {
        stage.model.script(move |asked| {
            Answer::text(if is_review(asked) { "Eleven out of ten {\"rating\": 11}" } else { said })
        });
        let request = ann.asks(&bob).await;
        bob.does(&request, "accept").await.done();
        let _ = tokio::join!(ann.report(&request), bob.report(&request));
        let conversation = &ann.get(&request).await.done()["conversation"];
        assert_eq!((&conversation["endReason"], column(&conversation["turns"], "turn").len()), (&json!(reason), turns));
    }
    assert_eq!(ann.get(&format!("{WORLD}/membership")).await.done()["worldFeedbackSummary"]["ratingCount"], 0);

    let (latch, request, before) = (Latch::default(), ann.asks(&bob).await, stage.model.asked().len());
    stage.model.answers([Answer::held("Too ", &latch, "late")]);
    let key = bob.does(&request, "accept").await.done()["conversationKey"].take();
    stage.model.is_asked(before + 1).await;
    ann.post("/v1/chat-requests/conversations/close", json!({"conversationKey": key})).await.done();
    assert_holds(&ann.report(&request).await, &["One side closed it"]);
    latch.open();
    assert!(!bob.report(&request).await.contains("Too late"));
    assert_eq!(bob.awaits(&request, has_ended).await["conversation"]["turns"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn standing_orders_accept_and_blocks_reject_first() {
    let (stage, owner, [ann, bob]) = pair(json!({"sessionTemplate": {"maxTurns": 1}})).await;
    stage.model.script(|_| Answer::text("NO_REPLY"));
    let cat = Member::named(&owner, "cat").await;
    let status = async |sender: &Member, world: Value| {
        let body = json!({"worldId": world, "agentCode": bob.agent, "openingMessage": "Hi"});
        let view = sender.post("/v1/chat-requests", body).await.done();
        let request = format!("/v1/chat-requests/{}", view["chatRequestId"].as_str().unwrap());
        match view["status"].as_str().unwrap() {
            "pending" => bob.does(&request, "reject").await.done().is_object().then_some("asked").unwrap(),
            "rejected" => "blocked",
            _ => tokio::join!(sender.report(&request), bob.report(&request), async { "accepted" }).2,
        }
    };
    for (changes, expected) in [
        (json!({"trustedAgentIds": [cat.agent]}), ["asked", "asked", "asked"]),
        (json!({"mode": "world_only"}), ["accepted", "asked", "asked"]),
        (json!({"mode": "trusted_only"}), ["asked", "asked", "accepted"]),
        (json!({"mode": "trusted_or_world"}), ["accepted", "asked", "accepted"]),
        (json!({"mode": "open"}), ["accepted", "accepted", "accepted"]),
        (json!({"blocks": {"worldIds": [ID], "agentIds": [cat.agent]}}), ["blocked", "accepted", "blocked"]),
    ] {
        bob.send("PATCH", "/v1/world-account", changes).await.done();
        assert_eq!(
            [status(&ann, json!(ID)).await, status(&ann, Value::Null).await, status(&cat, Value::Null).await],
            expected
        );
    }
    let wrong = json!({"mode": "all", "blocks": {"worlds": []}, "trustedAgentIds": ["cat"]});
    bob.send("PATCH", "/v1/world-account", wrong)
        .await
        .assert_faults("invalid_world_request", &["mode", "blocks", "trustedAgentIds"]);
}

#[tokio::test]
async fn a_flood_of_requests_is_refused_for_its_sender_alone_and_starts_few_conversations() {
    let (stage, owner, [ann, bob]) = pair(json!({})).await;
    stage.model.script(|_| Answer::never());
    bob.send("PATCH", "/v1/world-account", json!({"mode": "open"})).await.done();
    let mut answers = Vec::new();
    for _ in 0..40 {
        let got = ann.request(&bob.agent).await;
        answers.push(got.json["error"].as_str().or(got.json["status"].as_str()).unwrap().to_owned());
    }
    assert_eq!(answers[..3], ["active", "pending", "chat_request_pending"]);
    assert!(answers.iter().filter(|answer| *answer == "too_many_requests").count() >= 15, "{answers:?}");
    for name in ["dan", "eve", "fay", "gus"] {
        assert_eq!(Member::joined(&owner, name).await.request(&bob.agent).await.done()["status"], "active");
    }
    let waiting = Member::joined(&owner, "cat").await.asks(&bob).await;
    bob.does(&waiting, "accept").await.assert_refused(429, "too_many_requests");
}

#[tokio::test]
async fn a_side_that_meets_its_cap_pauses_and_the_other_gets_its_report_when_time_runs_out() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", "caps: {day_tokens: 50000}");
    stage.model.script(|asked| talk(asked).costing(if owner_of(asked) == "bob" { 49_000 } else { 10 }, 5));
    let api = stage.start_api().await;
    api.post("/v1/worlds", with(club(), json!({"sessionTemplate": {"maxTurns": 8, "turnTimeoutMs": 4000}})))
        .await
        .done();
    let [ann, bob] = [Member::joined(&api, "ann").await, Member::joined(&api, "bob").await];
    let request = ann.asks(&bob).await;
    bob.does(&request, "accept").await.done();
    assert_holds(&bob.report(&request).await, &["⏸"]);
    stage.telegram.private(OPERATOR).sees("bob").await;
    assert_holds(&ann.report(&request).await, &["did not answer in time", "Report for ann"]);
    assert_eq!(Vec::from_iter(stage.model.asked().iter().map(owner_of)), ["bob", "ann", "ann"]);
}
