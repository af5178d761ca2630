//! One person's export and erasure, and words that are forgotten.

use super::*;

const GONE: &str = "quokka";
const KEPT: &str = "numbat";

fn text_of(archive: &[u8]) -> String {
    let entries = unzip(archive).into_iter();
    entries.map(|(name, bytes)| format!("{name}\n{}\n", String::from_utf8_lossy(&bytes))).collect()
}

#[tokio::test]
async fn an_export_holds_all_of_theirs_and_nothing_of_anothers_or_secret() {
    let (mut stage, shelf) = (Stage::new().await, Shelf::new());
    let api = stage.start_api().await;
    let own = live(&stage, &api, FRIEND, GONE).await;
    stage.telegram.private(OPERATOR).ask(&format!("/rule {KEPT}"), "added").await;
    stage.telegram.in_group(GROUP, OPERATOR).ask(&format!("@caravan_bot {KEPT}"), "re: ").await;
    let in_group = stage.telegram.in_group(GROUP, FRIEND);
    in_group.ask("@caravan_bot Asked in company", "in company").await;
    in_group.ask("/memory export", "private").await;
    let keyed =
        json!({"plan": [{"expert": "data#ext#far", "api_url": "https://example.org/v1", "api_key": "sk-hidden-1234"}]});
    assert_eq!(own.post("/workflows", json!({"name": "far", "schedule_yaml": keyed.to_string()})).await.status, 200);

    seat(&stage, FRIEND, GONE).say("/memory export");
    let sent = stage.telegram.is_sent_files(1).await.remove(0);
    stage.stop().await;
    stage.cli(&["export", &FRIEND.to_string(), &shelf.path("theirs.zip")]).await;
    assert_eq!(sent.chat, FRIEND);
    for text in [sent.bytes, std::fs::read(shelf.path("theirs.zip")).unwrap()].map(|archive| text_of(&archive)) {
        for thing in ["Talk", "Rule", "Note", "Job", "Question", "Goal", "Key", "Workflow", "Hobby", "Draft"] {
            assert!(text.contains(&format!("{thing} of {GONE}")), "{thing}");
        }
        assert!(text.contains("Asked in company") && text.contains("workflows/far.yaml"));
        assert!(!text.contains(KEPT) && !text.contains("sk-hidden"));
    }
}

#[tokio::test]
async fn no_byte_of_one_who_is_erased_stays_in_the_home_and_another_has_lost_nothing() {
    for has_gateway in [true, false] {
        let mut stage = Stage::new().await;
        let mut api = stage.start_api().await;
        let (own, other) = (live(&stage, &api, FRIEND, GONE).await, live(&stage, &api, OPERATOR, KEPT).await);
        let (theirs, in_group) = (format!("/v1/worlds/ugc-world-{KEPT}"), |id, word| {
            stage.telegram.in_group(GROUP, id).with_profile("first_name", &format!("Mx {word}"))
        });
        let agent = other.get("/v1/world-account").await.json["agentId"].take();
        for (door, path, body) in [
            (&own, format!("{theirs}/join"), json!({"profile": {"topics": [GONE]}})),
            (&other, format!("{theirs}/search"), json!({"query": GONE})),
            (&own, "/v1/chat-requests".to_owned(), json!({"agentCode": agent, "openingMessage": GONE})),
            (&own, "/v1/feedback".to_owned(), json!({"message": GONE})),
            (&own, "/v1/worlds".to_owned(), crate::worlds::club()),
            (&other, "/v1/worlds/ugc-weekend-debate-club/join".to_owned(), json!({"profile": {"topics": ["shared"]}})),
        ] {
            let got = door.post(&path, body).await;
            assert_eq!(got.status, 200, "{path}: {}", got.raw);
        }
        in_group(OPERATOR, KEPT).ask("@caravan_bot ours", "ours").await;
        let member = in_group(FRIEND, GONE);
        member.ask(&format!("@caravan_bot {GONE} in company"), "in company").await;
        member.ask(&format!("/oasis {GONE} for all"), "The verdict is yes.").await;
        member.ask(&format!("/remind in 9 hours {GONE}"), "It is set").await;
        member.say(&format!("{GONE} in passing"));
        member.settles().await;
        seat(&stage, OPERATOR, KEPT).settles().await;
        let (user, calls) = (seat(&stage, FRIEND, GONE), stage.model.asked().len());
        stage.model.answers([Answer::never()]);
        user.say(&format!("{GONE} to the last"));
        stage.model.is_asked(calls + 1).await;
        if !has_gateway {
            stage.stop().await;
        }

        assert_holds(&stage.run(&["erase", "100", "--yes"]).fails().await, &["operator"]);
        assert_holds(&stage.run(&["erase", "200"]).fails().await, &["Mx quokka (telegram 200)", "--yes"]);
        assert!(traces(&stage, GONE).len() > 2);
        assert_holds(&stage.cli(&["erase", "200", "--yes"]).await, &["is erased", "Weekend Debate Club", "allow list"]);
        assert_eq!(traces(&stage, GONE), Vec::<String>::new());

        match has_gateway {
            true => assert_eq!(own.get("/topics").await.status, 401),
            false => api = stage.start_api().await,
        }
        assert_whole(&stage, &api, OPERATOR, KEPT).await;
        let club = api.get("/v1/worlds/ugc-weekend-debate-club").await.json;
        assert_eq!([&club["worldRole"], &club["membership"]["profile"]["topics"][0]], ["owner", "shared"]);
        assert_eq!(api.get(&theirs).await.json["stats"]["totalParticipants"], 1);
        stage.telegram.in_group(GROUP, OPERATOR).ask("@caravan_bot again", "again").await;
        assert_holds(&stage.model.last_asked().all(), &["ours"]);
        stage.telegram.private(FRIEND).ask("who am I?", "re: who").await;
        assert_eq!(stage.model.last_asked().contents("user").len(), 1);
        stage.stop().await;
        assert_eq!(traces(&stage, GONE), Vec::<String>::new());
    }
}

#[tokio::test]
async fn words_that_are_forgotten_leave_the_file_even_after_a_crash() {
    for crashes in [false, true] {
        let mut stage = Stage::serving().await;
        let user = stage.telegram.private(FRIEND);
        user.ask(&format!("of {KEPT}"), "re: of").await;
        user.ask(&format!("/oasis about a {GONE}"), "The verdict is yes.").await;
        user.ask(&format!("my {GONE}"), "re: my").await;
        user.press(&user.ask(&format!("/memory forget {GONE}"), "Exchanges: 2").await, "Forget");
        user.sees("Forgotten").await;
        if crashes {
            stage.kill();
            stage.start();
        }
        until(|| traces(&stage, GONE).pop().map_or(Ok(()), Err)).await;
        user.ask(&format!("/memory {KEPT}"), &format!("re: of {KEPT}")).await;
    }
}

#[tokio::test]
async fn a_members_open_task_leaves_the_groups_summary_with_them_and_a_damaged_list_of_imports_is_no_obstacle() {
    let stage = Stage::serving().await;
    let is_summary = |asked: &Asked| asked.last().contains("Write a summary");
    stage.model.script(move |asked| Answer::text(if is_summary(asked) { "We talked." } else { "Noted." }));
    let [member, other] = [FRIEND, OPERATOR].map(|id| stage.telegram.in_group(GROUP, id));
    member.ask(&format!("@caravan_bot To do:\n- [ ] Feed the {GONE}"), "Noted.").await;
    let long = stage.telegram.host(Some("a.txt"), "y".repeat(23_000));
    for _ in 0..4 {
        let answers = other.count("Noted.");
        other.send(json!({"document": long, "reply_to_message": other.as_message(&member.sees("Noted.").await)}));
        other.sees_times("Noted.", answers + 1).await;
    }
    assert_holds(&stage.model.last_asked().all(), &["We talked.\n- [ ] Feed the"]);
    stage.write("imported.json", format!("{{\"{GONE}"));
    stage.cli(&["erase", "200", "--yes"]).await;
    assert_eq!(traces(&stage, GONE), Vec::<String>::new());
}
