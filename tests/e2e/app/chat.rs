//! Chat from the canvas, with the files, memory and rules that go with it.

use super::*;
use crate::media::PNG;

#[tokio::test]
async fn sessions_keep_their_own_history_and_can_be_erased() {
    let (stage, api) = serving().await;
    let first = api.tell("a", "Remember the zebra").await;
    api.tell("a", "And now?").await;
    let turns = api.turns("a").await;
    assert_eq!(column(&turns, "answer"), ["re: Remember the zebra", "re: And now?"]);
    assert_eq!([&turns[0]["id"], &turns[0]["model"], &turns[0]["note"]], [&first, &json!(model::NAME), &Value::Null]);
    assert!(stage.model.last_asked().all().contains("zebra"));
    api.tell("b%2F%E4%B9%99", "Another").await;
    api.turns("b%2F%E4%B9%99").await;
    assert!(!stage.model.last_asked().all().contains("zebra"));
    let sessions = api.read("/api/sessions").await;
    assert_eq!(
        [column(&sessions, "id"), column(&sessions, "opening")],
        [["b/乙", "a"], ["Another", "Remember the zebra"]]
    );

    assert_eq!(api.ok("POST", "/api/memory/search", json!({"query": "zebra"})).await.as_array().unwrap().len(), 1);
    api.ok("DELETE", "/api/sessions/a", Value::Null).await;
    assert_eq!(column(&api.read("/api/sessions").await, "id"), ["b/乙"]);
    assert_eq!(api.ok("POST", "/api/memory/search", json!({"query": "zebra"})).await, json!([]));
    api.post("/api/sessions/a/messages", json!({"text": " "})).await.assert_detail(400, &[]);
    api.post(&format!("/api/sessions/{}/messages", "a".repeat(129)), json!({"text": "x"}))
        .await
        .assert_detail(400, &["128"]);
    // The answers are read in the canvas, and are not sent to the chat as well.
    let chat = stage.telegram.private(OPERATOR);
    chat.ask("Hello", "re: Hello").await;
    assert_eq!(chat.texts(), ["re: Hello"]);
}

#[tokio::test]
async fn a_message_that_is_sent_again_under_its_key_is_answered_once() {
    let (_stage, api) = serving().await;
    let send = async |key: &str| api.ok("POST", "/api/sessions/a/messages", json!({"text": "Hi", "key": key})).await;
    let (first, at_once) = tokio::join!(send("one"), send("one"));
    api.turns("a").await;
    assert_eq!([&at_once, &send("one").await], [&first; 2]);
    assert_ne!(send("two").await, first);
    assert_eq!(column(&api.turns("a").await, "answer"), ["re: Hi"; 2]);
}

#[tokio::test]
async fn a_long_session_is_read_a_page_at_a_time() {
    let (_stage, api) = serving().await;
    for number in 0..52 {
        api.complete(with(question("caravan", &number.to_string()), json!({"session_id": "long"}))).await.text();
    }
    let latest = api.read("/api/sessions/long").await;
    assert_eq!(column(&latest["turns"], "question"), Vec::from_iter((2..52).map(|number| number.to_string())));
    let earlier = api.read(&format!("/api/sessions/long?before={}", text(&latest["earlier"]))).await;
    assert_eq!(
        (column(&earlier["turns"], "question"), &earlier["earlier"]),
        (vec!["0".into(), "1".into()], &Value::Null)
    );
}

#[tokio::test]
async fn a_message_outlives_a_crash_and_one_that_is_stopped_or_fails_says_so() {
    let (mut stage, api) = serving().await;
    stage.model.answers([Answer::never()]);
    let id = api.tell("a", "Survive").await;
    stage.model.is_asked(1).await;
    assert_eq!(column(&api.read("/api/sessions/a").await["turns"], "is_pending"), ["true"]);
    assert_eq!(api.read("/api/sessions").await[0]["is_busy"], true);
    api.send("DELETE", "/api/sessions/a", Value::Null).await.assert_detail(409, &["Stop"]);
    stage.kill();
    let api = stage.start_api().await;
    let turns = api.turns("a").await;
    assert_eq!((&turns[0]["id"], column(&turns, "answer")), (&id, vec!["re: Survive".to_owned()]));

    stage.model.answers([Answer::held("So far", &Latch::default(), ""), Answer::error(400, "That will not do")]);
    api.tell("a", "Go on").await;
    api.read_once("/api/live/poll", |update| update["drafts"][0]["text"] == "So far").await;
    api.ok("POST", "/api/sessions/a/stop", Value::Null).await;
    api.tell("a", "Fail").await;
    let turns = api.turns("a").await;
    assert_eq!([&turns[1]["answer"], &turns[2]["answer"]], [&json!("So far"), &Value::Null]);
    assert_holds(text(&turns[1]["note"]), &["Stopped"]);
    assert_holds(text(&turns[2]["note"]), &["That will not do"]);

    stage.model.script(|_| Answer::never());
    for _ in 0..10 {
        api.tell("a", "Wait").await;
    }
    api.post("/api/sessions/a/messages", json!({"text": "One more"})).await.assert_detail(429, &["10"]);
}

#[tokio::test]
async fn files_go_to_the_model_and_come_back_as_downloads() {
    let (stage, api) = serving().await;
    let ana = person(&stage, &api, "ana").await;
    assert_eq!([ana.upload("uploads/a.txt", "Two boats").await, ana.upload("uploads/b.png", PNG).await], [204; 2]);
    let files = json!(["uploads/a.txt", "uploads/b.png"]);
    ana.ok("POST", "/api/sessions/a/messages", json!({"text": "看看", "files": files})).await;
    let turn = &ana.turns("a").await[0];
    assert_eq!([&turn["question"], &turn["attached"]], [&json!("看看"), &files]);
    assert_holds(&stage.model.last_body().to_string(), &["Two boats", "data:image/png"]);
    ana.post("/api/sessions/a/messages", json!({"text": "x", "files": ["gone.txt"]}))
        .await
        .assert_detail(404, &["gone.txt"]);

    let page = "<script>alert(1)</script>";
    let write = json!(["write_file", {"filename": "page.html", "content": page}]);
    ana.tell(
        "a",
        &using(json!([write, ["send_file", {"filename": "page.html"}], ["send_file", {"filename": "none"}]])),
    )
    .await;
    let turn = &ana.turns("a").await[1];
    assert_eq!(
        [&turn["made"], &turn["tools"]],
        [&json!(["page.html"]), &json!(["write_file", "send_file", "send_file"])]
    );
    let download = ana.request(reqwest::Method::GET, "/api/file?path=page.html").send().await.unwrap();
    assert_eq!(
        ["content-type", "content-disposition"].map(|name| &download.headers()[name]),
        ["application/octet-stream", "attachment"]
    );
    assert_eq!(download.text().await.unwrap(), page);

    stage.write("outside.txt", "not hers");
    for path in ["../../outside.txt", stage.path("outside.txt").to_str().unwrap()] {
        assert_eq!(
            [ana.get(&format!("/api/file?path={path}")).await.status, ana.upload(path, "x").await],
            [400; 2],
            "{path}"
        );
    }
    ana.ok("DELETE", "/api/file?path=page.html", Value::Null).await;
    assert_eq!(column(&ana.read("/api/files").await, "path"), ["uploads/a.txt", "uploads/b.png"]);
}

#[tokio::test]
async fn notes_and_rules_reach_the_model_until_they_are_removed() {
    let (stage, api) = serving().await;
    api.upload("MEMORY.md", "- Has a parrot\n- Lives in Oslo\n").await;
    assert_eq!(api.read("/api/files").await[0]["is_note"], true);
    let rules = api.ok("POST", "/api/rules", json!({"text": "- Be brief.\n- Never rhyme."})).await;
    api.post("/api/rules", json!({"text": "x".repeat(4001)})).await.assert_detail(400, &["4000"]);
    let found = api.ok("POST", "/api/memory/search", json!({"query": "parrot"})).await;
    assert_eq!(found, json!([{"source": "MEMORY.md", "text": "- Has a parrot"}]));

    api.post("/api/memory/forget", json!({"words": " ", "erase": true})).await.assert_detail(400, &["words"]);
    for (erase, lines) in [(false, 1), (true, 1), (false, 0)] {
        assert_eq!(
            api.ok("POST", "/api/memory/forget", json!({"words": "parrot", "erase": erase})).await["lines"],
            lines
        );
    }
    api.ok("DELETE", &format!("/api/rules/{}", text(&rules[1]["id"])), Value::Null).await;
    api.tell("a", "Hello").await;
    api.turns("a").await;
    let asked = stage.model.last_asked();
    assert_eq!(
        ["Oslo", "Be brief.", "parrot", "rhyme"].map(|word| asked.system().contains(word)),
        [true, true, false, false]
    );
}

#[tokio::test]
async fn a_job_that_finds_too_much_waiting_says_so_in_its_session() {
    let (stage, api) = serving().await;
    stage.model.answers([Answer::never()]);
    for _ in 0..200 {
        let request =
            api.request(reqwest::Method::POST, "/system_trigger").header("X-Internal-Token", api::INTERNAL_TOKEN);
        let trigger = json!({"user_id": "ann", "text": "wait", "session_id": "full"});
        assert_eq!(request.json(&trigger).send().await.unwrap().status(), 200);
    }
    stage.model.is_asked(1).await;
    let api = api.bearing(&format!("{}:ann", api::INTERNAL_TOKEN));
    api.tell("a", &using(json!([["add_alarm", {"cron": "in 1 second", "text": "Look", "mode": "turn"}]]))).await;
    api.read_once("/api/sessions/a", |page| page.to_string().contains("200 messages are waiting")).await;
}
