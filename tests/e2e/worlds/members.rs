//! Joining, stale profiles and search.

use super::*;

#[tokio::test]
async fn a_profile_is_checked_replaced_and_erased() {
    let (_stage, owner) = founded(json!({})).await;
    let ann = Member::named(&owner, "ann").await;
    ann.post(&format!("{WORLD}/search"), "").await.assert_refused(403, "not_a_member");
    ann.send("PATCH", &format!("{WORLD}/membership"), json!({"profile": {"topics": ["a"]}}))
        .await
        .assert_refused(403, "not_a_member");
    let refused = ann.join(json!({"topics": [" "], "level": "3", "evenings": {}, "age": 30})).await;
    refused.assert_faults("invalid_profile", &["topics", "level", "evenings", "age"]);
    assert_eq!(refused.json["missingFields"], json!(["topics"]));
    let profile = json!({"topics": ["a"], "level": 0, "evenings": false});
    assert_eq!(ann.join(profile.clone()).await.done()["profile"], profile);
    assert_eq!(ann.join(json!({"topics": [" b "]})).await.done()["profile"], json!({"topics": ["b"]}));
    assert_eq!(column(&ann.get("/v1/world-memberships").await.done()["memberships"], "status"), ["active"]);
    assert_eq!(column(&ann.get(WORLD).await.done()["requiredFields"], "label"), ["Topics"]);

    let bob = Member::joined(&owner, "bob").await;
    assert_eq!(bob.finds(json!({})).await, ["ann"]);
    let left = ann.does(WORLD, "membership/leave").await.done();
    assert_eq!((&left["status"], &left["profile"]), (&json!("left"), &json!({})));
    assert!(bob.finds(json!({})).await.is_empty());
    bob.request(&ann.agent).await.assert_refused(404, "agent_not_found");
    ann.request(&bob.agent).await.assert_refused(403, "not_a_member");
    assert_eq!(bob.get(WORLD).await.done()["stats"]["totalParticipants"], 1);
}

#[tokio::test]
async fn search_scores_what_is_shared_in_searchable_fields_alone() {
    let (stage, owner) = founded(json!({})).await;
    let mut members = Vec::new();
    for (name, profile) in [
        (
            "ann",
            json!({"topics": ["City Planning", "围棋"], "about-me": "retired teacher", "level": 3, "evenings": true}),
        ),
        ("bob", json!({"topics": ["city life"], "level": 30, "evenings": false, "weakness": "teacher"})),
        ("cat", json!({"topics": ["city planning"], "about-me": "A Teacher, 喜欢下围棋", "level": 3.0})),
        ("dan", json!({"topics": ["围棋"], "about-me": "nurse"})),
        ("eve", json!({"topics": ["teachers"], "evenings": true})),
    ] {
        members.push(Member::named(&owner, name).await);
        members.last().unwrap().join(profile).await.done();
    }
    let ann = &members[0];
    let found = ann.post(&format!("{WORLD}/search"), "").await;
    assert!(!found.raw.contains("weakness"), "{}", found.raw);
    let hits = &found.json["members"];
    assert_eq!(
        [column(hits, "displayName"), column(hits, "score")],
        [["cat", "dan", "eve", "bob"], ["3", "1", "1", "0"]]
    );
    assert_eq!(hits[0]["matchedFieldIds"], json!(["topics", "about-me", "level"]));
    assert_eq!(ann.finds(json!({"query": "TEACHER planning"})).await, ["cat", "eve"]);
    assert_eq!(ann.finds(json!({"query": "围棋"})).await, ["cat", "dan"]);
    assert_eq!(ann.finds(json!({"query": "棋"})).await, ["cat", "dan"]);
    assert_eq!(ann.finds(json!({"query": "\"nurse\" OR NEAR(*"})).await, ["dan"]);
    assert_eq!(ann.finds(json!({"sort": "latest", "limit": 3, "page": 2})).await, ["bob"]);
    ann.post(&format!("{WORLD}/search"), json!({"limit": 51, "page": 0}))
        .await
        .assert_faults("invalid_world_request", &["limit", "page"]);
    let mixed = ann.post("/v1/worlds/search", json!({"scope": "mixed", "query": "nurse debates"})).await.done();
    assert_eq!([column(&mixed["worlds"], "worldId"), column(&mixed["members"], "displayName")], [[ID], ["dan"]]);

    for index in stage.path("indexes").read_dir().unwrap() {
        std::fs::write(index.unwrap().path(), "damaged, and longer than a header".repeat(9)).unwrap();
    }
    assert_eq!(
        column(&ann.get(&format!("{WORLD}/search?query=nurse")).await.done()["members"], "displayName"),
        ["dan"]
    );
}

#[tokio::test]
async fn only_members_whose_profile_fails_a_new_form_turn_stale_and_they_are_told_what_it_lacks() {
    let (stage, owner) = founded(json!({"broadcast": {"enabled": true}})).await;
    let chat = stage.telegram.private(FRIEND);
    chat.ask("/world", "Your agent's id").await;
    let [stale, fine] = [Member::joined(&owner, &FRIEND.to_string()).await, Member::named(&owner, "fine").await];
    fine.join(json!({"topics": ["ferries"], "level": 2, "weakness": "a field that goes"})).await.done();
    let fields = json!([{"fieldId": "topics", "type": "string[]"}, {"fieldId": "level", "label": "Your level", "type": "number", "searchable": true}]);
    let changed = owner.change(json!({"changes": {"entryProfileSchema": {"fields": fields}}})).await.done();
    assert_eq!(
        [&changed["schemaVersion"], &changed["stats"]["totalParticipants"], &changed["stats"]["activeParticipants"]],
        [2, 2, 1]
    );
    let notice = chat.sees("your profile lacks: Your level").await;

    let refused = stale.request(&fine.agent).await;
    refused.assert_refused(409, "stale_profile");
    assert_eq!(refused.json["missingFields"], json!(["level"]));
    stale.post(&format!("{WORLD}/search"), "").await.assert_refused(409, "stale_profile");
    let targets = async || {
        owner.post(&format!("{WORLD}/broadcast"), json!({"message": "Hi"})).await.done()["totalTargets"].take()
    };
    assert_eq!(targets().await, 1);
    owner.change(json!({"changes": {"eligibility": "joined"}})).await.done();
    assert_eq!((targets().await, stale.finds(json!({})).await), (json!(2), vec!["fine".to_owned()]));
    assert!(fine.finds(json!({})).await.is_empty() && stale.finds(json!({"query": "ferries"})).await.is_empty());

    chat.press(&notice, "My profile");
    chat.sees("1/1 · Your level").await;
    chat.ask("2", "You are a member").await;
    assert_eq!(fine.finds(json!({"query": "2"})).await, ["User200"]);
    assert_eq!((chat.count("Hi"), stage.model.asked().len()), (0, 0));
}

#[tokio::test]
async fn a_new_form_does_not_reveal_what_was_given_in_private() {
    let (_stage, owner) = founded(json!({})).await;
    let [ann, bob] = [Member::joined(&owner, "ann").await, Member::joined(&owner, "bob").await];
    let fields = json!([{"fieldId": "weakness", "type": "string", "searchable": true}]);
    owner.change(json!({"changes": {"entryProfileSchema": {"fields": fields}}})).await.done();
    assert!(bob.finds(json!({"query": "secret"})).await.is_empty());
    for got in [
        bob.post(&format!("{WORLD}/search"), "").await,
        owner.get(&format!("{WORLD}/memberships")).await,
        bob.request(&ann.agent).await,
    ] {
        assert!(got.raw.contains("ann") && !got.raw.contains("secret of ann"), "{}", got.raw);
    }
    ann.join(json!({"weakness": "an open secret"})).await.done();
    assert_eq!(bob.finds(json!({"query": "secret"})).await, ["ann"]);
}
