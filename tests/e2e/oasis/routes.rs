//! The shapes and status codes of the routes, and who may use them.

use serde_json::{Value, json};

use super::experts::Outside;
use super::*;

const TALK: &str = "plan: [{manual: {content: \"two\\nlines\"}}, {expert: 'data#temp#1', instruction: talk}]";

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(object.get(key).is_some(), "no {key} in {object}"));
}

/// Each event's id and data.
fn events(stream: &str) -> Vec<(String, String)> {
    let field =
        |frame: &str, name| frame.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().to_owned();
    stream.split_terminator("\n\n").map(|frame| (field(frame, "id: "), field(frame, "data: "))).collect()
}

#[tokio::test]
async fn every_documented_route_needs_a_bearer_and_serves_only_its_own_person() {
    let (stage, api) = serving().await;
    let (ana, bo) = (person(&stage, &api, "ana").await, person(&stage, &api, "bo").await);
    let topic = ana.convene(TALK, json!({"user_id": "Ana"})).await;
    ana.outcome(&topic).await;
    let document = api.bearing("").get("/openapi.json").await;
    let body = json!({"question": "q", "schedule_yaml": TALK, "name": "n", "tag": "t", "persona": "p", "yaml_source": TALK, "text": "t", "approved": true, "step": 1});
    let mut count = 0;
    let is_ours = |path: &str| {
        ["/topics", "/experts", "/workflows", "/layouts", "/sessions"].iter().any(|start| path.starts_with(start))
    };
    for (template, methods) in document.json["paths"].as_object().unwrap().iter().filter(|(path, _)| is_ours(path)) {
        for (method, operation) in methods.as_object().unwrap() {
            let (method, path) =
                (method.to_uppercase(), template.replace("/topics/{id}", &topic).replace(['{', '}'], ""));
            for bearer in ["", "wrong"] {
                api.bearing(bearer)
                    .send(&method, &format!("{path}?user_id=ana"), body.clone())
                    .await
                    .assert_detail(401, &[]);
            }
            bo.send(&method, &format!("{path}?user_id=ana"), body.clone()).await.assert_detail(403, &["another user"]);
            if template.contains("{id}") {
                bo.send(&method, &path, body.clone()).await.assert_detail(403, &["another user's"]);
                ana.send(&method, &template.replace("{id}", "00000000"), body.clone())
                    .await
                    .assert_detail(404, &["00000000"]);
            } else if operation["requestBody"].is_object() {
                bo.send(&method, &path, with(body.clone(), json!({"user_id": "ana"})))
                    .await
                    .assert_detail(403, &["another user"]);
            }
            if operation["requestBody"].is_object() {
                ana.send(&method, &path, json!({"user_id": 7})).await.assert_detail(422, &[]);
            }
            count += 1;
        }
    }
    assert_eq!(count, 27);
    for trusted in [api.clone(), api.bearing("internal")] {
        assert_eq!(trusted.get(&format!("{topic}?user_id=ana")).await.json["status"], "concluded");
        trusted.get(&format!("{topic}?user_id=bo")).await.assert_detail(403, &[]);
    }
    assert_eq!((bo.get("/topics").await.json, stage.model.asked().len()), (json!([]), 2));
}

#[tokio::test]
async fn a_topic_is_started_listed_shown_and_erased() {
    let (_stage, api) = serving().await;
    let api = api.bearing("internal:ana");
    api.post("/topics", json!({"schedule_yaml": TALK})).await.assert_detail(422, &["question"]);
    api.post("/topics", json!({"question": "q"})).await.assert_detail(400, &["schedule_yaml"]);
    api.post("/topics", json!({"question": " ", "schedule_yaml": TALK})).await.assert_detail(400, &["characters"]);
    for wrong in [
        json!({"max_rounds": 0}),
        json!({"max_rounds": 21}),
        json!({"bot_timeout": -1}),
        json!({"callback_url": "ftp://a"}),
    ] {
        api.post("/topics", with(json!({"question": "q", "schedule_yaml": TALK}), wrong)).await.assert_detail(422, &[]);
    }
    let estimate = api
        .post("/topics/estimate", json!({"question": "q", "schedule_yaml": format!("repeat: true\n{TALK}")}))
        .await
        .json;
    assert_eq!((&estimate["calls"], api.get("/topics").await.json), (&json!(6), json!([])));
    let [older, newer] = [api.convene(TALK, json!({})).await, api.convene(TALK, json!({"question": "Newer"})).await];
    let (topic, _) = (api.outcome(&older).await, api.outcome(&newer).await);
    assert_eq!(
        (older.len() - "/topics/".len(), &topic["user_id"], &topic["discussion"]),
        (8, &json!("ana"), &json!(true))
    );
    assert_keys(&topic["posts"][1], "id author content reply_to upvotes downvotes timestamp elapsed");
    assert_keys(&topic["timeline"][0], "elapsed event agent detail");
    let timeline =
        ["start", "round", "manual_post", "round", "agent_call", "agent_done", "agent_call", "agent_done", "conclude"];
    assert_eq!(column(&topic["timeline"], "event"), timeline);
    let listed = api.get("/topics").await.json;
    assert_eq!(
        (column(&listed, "question"), column(&listed, "post_count")),
        (vec!["Newer".into(), "The ferry question".into()], vec!["2".into(); 2])
    );
    assert_keys(&listed[0], "topic_id user_id status current_round max_rounds created_at");
    let conclusion = json!({"topic_id": topic["topic_id"], "question": topic["question"], "conclusion": "The verdict is yes.", "rounds": 2, "total_posts": 2});
    assert_eq!(api.get(&format!("{older}/conclusion")).await.json, conclusion);
    assert_holds(
        &api.get(&format!("{older}/transcript")).await.raw,
        &["# The ferry question", "Analyst in round 1", "The verdict is yes."],
    );
    assert_eq!(api.send("DELETE", &older, json!(null)).await.json["status"], "concluded");
    assert_keys(&api.post(&format!("{older}/purge"), "").await.json, "topic_id message");
    assert_eq!(api.get(&older).await.status, 404);
    assert_eq!(api.send("DELETE", "/topics", json!(null)).await.json["deleted_count"], 1);
    assert_eq!(api.get("/topics").await.json, json!([]));
}

#[tokio::test]
async fn a_running_topic_is_waited_for_steered_cancelled_and_purged() {
    let (mut stage, api) = serving().await;
    stage.model.on_tasks([("talk", Answer::never())]);
    let [debate, work] = [api.convene(TALK, json!({})).await, api.convene(TALK, json!({"discussion": false})).await];
    stage.model.is_asked(2).await;
    api.get(&format!("{debate}/conclusion?timeout=0.05")).await.assert_detail(504, &["still going"]);
    api.get(&format!("{debate}/conclusion?timeout=soon")).await.assert_detail(422, &["timeout"]);
    let running = api.get(&format!("{work}/conclusion?timeout=0")).await.json;
    assert_eq!([&running["status"], &api.get("/topics").await.json[0]["status"]], ["running", "discussing"]);
    assert_keys(&running, "topic_id question current_round total_posts message");
    api.post(&format!("{debate}/followup"), json!({"question": "q"})).await.assert_detail(409, &["concluded"]);
    assert_eq!(api.post(&format!("{debate}/steer"), json!({"text": "mind the tide"})).await.status, 200);
    assert_eq!(api.send("DELETE", &debate, json!(null)).await.json["status"], "cancelled");
    api.get(&format!("{debate}/conclusion")).await.assert_detail(500, &["Stopped"]);
    api.post(&format!("{work}/purge"), "").await;
    stage.model.on_tasks([]);
    stage.stop().await;
    let api = stage.start_api().await;
    assert_eq!(column(&api.get("/topics").await.json, "status"), ["cancelled"]);
    api.post(&format!("{debate}/retry"), "").await;
    assert_eq!((&api.outcome(&debate).await["status"], stage.model.asked().len()), (&json!("concluded"), 4));
    assert_holds(stage.model.asked_to("talk").last(), &["mind the tide"]);
}

#[tokio::test]
async fn a_person_has_twenty_topics_going_at_most() {
    let (stage, api) = serving().await;
    let ana = person(&stage, &api, "ana").await;
    stage.model.script(|_| Answer::never());
    for _ in 0..20 {
        ana.convene(TALK, json!({})).await;
    }
    ana.post("/topics", json!({"question": "q", "schedule_yaml": TALK})).await.assert_detail(429, &["20 runs"]);
}

#[tokio::test]
async fn the_stream_gives_each_post_as_it_comes_and_replays_from_the_last_id() {
    let (stage, api) = serving().await;
    let latch = Latch::default();
    stage.model.on_tasks([("talk", Answer::held("", &latch, "spoken"))]);
    let path = format!("{}/stream", api.convene(TALK, json!({})).await);
    let open =
        async |last: &str| api.request(reqwest::Method::GET, &path).header("last-event-id", last).send().await.unwrap();
    let (mut response, mut text) = (open("").await, String::new());
    while !text.contains("agent_call") {
        text += std::str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert!(response.headers()["content-type"] == "text/event-stream" && !text.contains("spoken"));
    latch.open();
    let all = events(&(text + &response.text().await.unwrap()));
    let data = |place: usize| serde_json::from_str::<Value>(&all[place].1).unwrap();
    assert_eq!(
        [&data(2)["post"]["content"], &data(5)["post"]["content"], &data(8)["conclusion"]],
        ["two\nlines", "spoken", "The verdict is yes."]
    );
    assert_eq!((all[8].0.as_str(), all[9].1.as_str(), all.len()), ("9", "[DONE]", 10));
    assert_eq!(events(&open("5").await.text().await.unwrap()), all[5..]);
}

#[tokio::test]
async fn a_callback_carries_no_token_and_ours_reaches_the_session() {
    let (stage, api) = serving().await;
    let outside = Outside::start(|_| None).await;
    stage.telegram.private(OPERATOR).settles().await;
    let topic = api.run(TALK, json!({"callback_url": outside.url, "callback_session_id": "desk"})).await;
    let call = until(|| outside.seen().pop().ok_or("no callback".into())).await;
    assert!(call["headers"]["x-internal-token"].is_null() && call["headers"]["authorization"].is_null());
    assert_eq!([&call["body"]["session_id"], &call["body"]["user_id"]], [&json!("desk"), &topic["user_id"]]);
    assert_holds(
        call["body"]["text"].as_str().unwrap(),
        &[topic["topic_id"].as_str().unwrap(), "concluded", "The ferry question", "The verdict is yes."],
    );
    api.run(TALK, json!({"callback_url": format!("{}/system_trigger", api.url)})).await;
    stage.telegram.private(OPERATOR).sees("re: The verdict is yes.").await;
    assert_eq!(outside.seen().len(), 1);
}

#[tokio::test]
async fn a_persons_own_experts_are_kept_changed_and_seated() {
    let (stage, api) = serving().await;
    let (ana, bo) = (api.bearing("internal:ana"), api.bearing("internal:bo"));
    let pilot = json!({"name": "Pilot", "tag": "pilot", "persona": "You know the tides."});
    assert_eq!(
        ana.post("/experts/user", &pilot).await.json,
        json!({"status": "ok", "expert": with(pilot.clone(), json!({"temperature": 0.7}))})
    );
    for wrong in [
        json!({}),
        json!({"tag": "Creative"}),
        json!({"tag": "b", "name": " "}),
        json!({"tag": "a#b"}),
        json!({"tag": "b", "temperature": 3}),
    ] {
        ana.post("/experts/user", with(pilot.clone(), wrong)).await.assert_detail(400, &[]);
    }
    let changed = ana.send("PUT", "/experts/user/pilot", json!({"tag": "other", "temperature": 0.2})).await.json;
    assert_eq!(changed["expert"], with(pilot, json!({"temperature": 0.2})));
    let listed = &ana.get("/experts").await.json["experts"];
    assert_eq!(column(listed, "source"), [&["public"; 10][..], &["custom"]].concat());
    assert_keys(&listed[0], "name tag persona");
    for (api, author, persona) in [(&ana, "Pilot#temp#1", true), (&bo, "pilot#temp#1", false)] {
        assert_eq!(
            api.run("plan: [{expert: 'pilot#temp#1', instruction: steer}]", json!({})).await["posts"][0]["author"],
            author
        );
        assert_eq!(stage.model.asked_to("steer").system().contains("You know the tides."), persona);
    }
    bo.send("PUT", "/experts/user/pilot", json!({})).await.assert_detail(400, &["pilot"]);
    assert_eq!(ana.send("DELETE", "/experts/user/pilot", json!(null)).await.json["deleted"], changed["expert"]);
    ana.send("DELETE", "/experts/user/creative", json!(null)).await.assert_detail(400, &["creative"]);
}

#[tokio::test]
async fn a_saved_workflow_is_its_owners_and_runs_by_name_as_a_model_and_as_a_job() {
    let (stage, api) = serving().await;
    let (ana, bo) = (api.bearing("internal:ana"), api.bearing("internal:bo"));
    ana.post("/workflows", json!({"name": "line", "schedule_yaml": TALK, "description": "old"})).await;
    let saved =
        ana.post("/workflows", json!({"name": "line.yaml", "schedule_yaml": DAG, "save_layout": true})).await.json;
    ana.post("/workflows", json!({"name": "gated", "schedule_yaml": GATED, "description": "Asks\nfirst"})).await;
    let listed = &ana.get("/workflows").await.json["workflows"];
    assert_eq!(
        [column(listed, "file"), column(listed, "description")],
        [["gated.yaml", "line.yaml"], ["Asks first", "Plans a ferry line"]]
    );
    assert_eq!([&saved["status"], &ana.get("/workflows/line").await.json["schedule_yaml"]], ["ok", DAG]);
    stage.write("outside.yaml", DAG);
    let start = |file: &Value| json!({"question": "q", "schedule_file": file, "schedule_yaml": TALK});
    for path in [json!(stage.path("outside.yaml")), json!("../outside.yaml"), json!("workflows/../outside")] {
        ana.post("/topics", start(&path)).await.assert_detail(400, &["not by a path"]);
        ana.post("/workflows", json!({"name": path, "schedule_yaml": DAG}))
            .await
            .assert_detail(400, &["not by a path"]);
    }
    bo.post("/topics", start(&saved["path"])).await.assert_detail(400, &["no saved workflow line"]);
    assert_eq!(ana.outcome(&ana.post("/topics", start(&saved["path"])).await.topic()).await["post_count"], 6);

    assert_eq!(
        [ana.ask("oasis/line", "Ferry?").await.text(), ana.stream("oasis/line", "Ferry?").await.text()],
        ["did merge"; 2]
    );
    assert!(
        ana.get("/v1/models").await.raw.contains("oasis/line")
            && !bo.get("/v1/models").await.raw.contains("oasis/line")
    );
    bo.ask("oasis/line", "Ferry?").await.assert_error(404, "model_not_found", "line");
    ana.ask("oasis/gated", "Ferry?").await.assert_error(400, "invalid_request", "approve");

    let job = |text| json!({"cron": "in 1 second", "mode": "oasis", "text": text});
    ana.post("/tasks", job("run lines Timed")).await.assert_error(400, "invalid_request", "Did you mean line");
    assert_eq!(ana.post("/tasks", job("run line Timed")).await.status, 200);
    assert_holds(stage.model.is_asked(20).await[19].last(), &["Timed", "merge"]);
    assert_eq!(ana.send("DELETE", "/workflows/line", json!(null)).await.json["file"], "line.yaml");
    ana.get("/workflows/line").await.assert_detail(404, &["line"]);
}

#[tokio::test]
async fn a_layout_runs_from_left_to_right_and_masks_keys() {
    let (_stage, api) = serving().await;
    api.post("/layouts/from-yaml", json!({"yaml_source": "line.yaml"})).await.assert_detail(404, &["line"]);
    let more = "  - {id: far, depends_on: plan, expert: 'x#ext#7', api_url: 'https://a.invalid', api_key: hush, headers: {Authorization: hush}}\n  - {id: me, expert: 'Me#desk'}";
    api.post("/workflows", json!({"name": "line", "schedule_yaml": format!("{DAG}{more}")})).await;
    let got = api.post("/layouts/from-yaml", json!({"yaml_source": "line.yaml"})).await;
    let (data, nodes) = (&got.json["data"], &got.json["data"]["nodes"]);
    assert_eq!(
        column(nodes, "type"),
        ["manual", "expert", "expert", "expert", "expert", "expert", "external", "session_agent"]
    );
    assert_eq!(column(nodes, "x"), ["60", "320", "320", "320", "580", "840", "1100", "60"]);
    assert_keys(
        &nodes[6],
        "id y tag name emoji temperature instance session_id author content ext_id api_url api_key model headers",
    );
    assert_keys(&data["groups"][0], "id name type x y w h");
    assert_eq!(
        (&data["groups"][0]["nodeIds"], column(&data["edges"], "source").concat()),
        (&json!(["on3", "on4"]), "on1on1on1on2on3on4on5on6".into())
    );
    assert!(got.json["layout"] == "line" && data["settings"]["max_rounds"] == 5 && !got.raw.contains("hush"));
}
