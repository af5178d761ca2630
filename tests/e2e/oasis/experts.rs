//! The four kinds of expert, and who may call which.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::*;

const OPENCLAW_KEY: &str = "claw-secret";

/// A server that speaks Chat Completions, whole. It keeps each request's path, headers and body.
#[derive(Clone, Default)]
pub struct Outside {
    pub url: String,
    seen: Arc<Mutex<Vec<Value>>>,
}

impl Outside {
    /// `refusal` gives the status for a request that the real server would refuse.
    pub async fn start(refusal: fn(&Value) -> Option<u16>) -> Self {
        let seen = Arc::<Mutex<Vec<Value>>>::default();
        let log = Arc::clone(&seen);
        let answer = async move |request: Request| {
            let (parts, body) = request.into_parts();
            let headers = Value::from_iter(
                parts
                    .headers
                    .iter()
                    .map(|(name, value)| (name.as_str(), std::str::from_utf8(value.as_bytes()).unwrap())),
            );
            let body: Value =
                serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default();
            let request = json!({"path": parts.uri.path(), "headers": headers, "body": body});
            log.lock().push(request.clone());
            let message = json!({"role": "assistant", "content": format!("outside {}", log.lock().len())});
            let sessions = json!([{"key": "agent:main:old", "updatedAt": 1}, {"key": "agent:main:new", "updatedAt": 2, "model": "m"}]);
            let (status, body) = match (refusal(&request), parts.uri.path()) {
                (Some(status), _) => (
                    status,
                    json!({"error": {"message": format!("no such model or key: {}", headers["authorization"])}}),
                ),
                (_, "/v1/models") => (200, json!({"data": [{"id": "listed"}]})),
                (_, "/tools/invoke") => {
                    (200, json!({"ok": true, "result": {"content": [], "details": {"count": 2, "sessions": sessions}}}))
                }
                _ => (200, json!({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})),
            };
            (StatusCode::from_u16(status).unwrap(), Json(body))
        };
        Self { url: serve(Router::new().fallback(answer)).await, seen }
    }

    pub fn seen(&self) -> Vec<Value> {
        self.seen.lock().clone()
    }
}

async fn with_openclaw(users: &str) -> (Stage, Api, Outside) {
    let openclaw = Outside::start(|request| match request["body"]["model"].as_str() {
        _ if request["headers"]["authorization"] != format!("Bearer {OPENCLAW_KEY}") => Some(401),
        Some(model) if !model.starts_with("openclaw/") => Some(400),
        _ => None,
    })
    .await;
    let mut stage = Stage::new().await;
    stage
        .set("OPENCLAW_API_URL", &format!("{}/v1/chat/completions", openclaw.url))
        .set("OPENCLAW_API_KEY", OPENCLAW_KEY);
    let api = stage.set("OPENCLAW_ALLOWED_USERS", users).start_api().await;
    (stage, api, openclaw)
}

#[tokio::test]
async fn a_session_expert_has_tools_keeps_its_turns_and_is_told_only_what_is_new() {
    let (stage, api) = serving().await;
    api.complete(with(question("caravan", "I like red"), json!({"session_id": "default"}))).await.text();
    let note = using(json!([["write_file", {"filename": "note.md", "content": "kept"}]]));
    let steps = [
        ("lawyer#oasis#port", "first"),
        ("data#oasis#pad#new", &note),
        ("lawyer#oasis#port", "second"),
        ("#default", "taste"),
        ("Editor#new", "edit"),
    ];
    let yaml = json!({"discussion": false, "plan": steps.map(|(expert, instruction)| json!({"expert": expert, "instruction": instruction}))}).to_string();
    let authors = column(&api.run(&yaml, json!({})).await["posts"], "author");
    assert_eq!([&authors[0], &authors[3]], ["Lawyer#lawyer#oasis#port", "#default"]);
    assert_eq!([authors[1].len() - "Analyst#data#oasis#".len(), authors[4].len() - "Editor#".len()], [8, 8]);
    let (second, taste) = (stage.model.asked_to("second"), stage.model.asked_to("taste"));
    assert_holds(second.contents("user")[0], &["permits and liabilities", "The ferry question"]);
    assert!(
        second.last().contains("Tools used.")
            && !second.last().contains("ferry")
            && second.contents("assistant") == ["did first"]
    );
    assert!(
        taste.all().contains("I like red") && taste.last().contains("did second") && !taste.last().contains("You are")
    );

    let again = api.run(&yaml, json!({"bot_enabled_tools": ["read_file"]})).await;
    assert_ne!(again["posts"][1]["author"], authors[1]);
    let first = stage.model.asked_to("first");
    assert_eq!(
        (first.contents("assistant"), first.0["tools"].as_array().unwrap().len()),
        (vec!["did first", "did second"], 1)
    );
    assert!(stage.model.bodies().concat().contains("there is no tool write_file"));
    let sessions = &api.get("/sessions/oasis").await.json["sessions"];
    assert_eq!(column(sessions, "tag"), ["data", "data", "lawyer"]);
    assert_eq!((&sessions[2]["session_id"], &sessions[2]["message_count"]), (&json!("lawyer#oasis#port"), &json!(10)));
    assert_eq!(person(&stage, &api, "ana").await.get("/sessions/oasis").await.json, json!({"sessions": []}));
}

#[tokio::test]
async fn one_session_takes_its_parallel_turns_one_at_a_time() {
    let (stage, api) = serving().await;
    api.run("discussion: false\nplan:\n- parallel: [{expert: 'A#same', instruction: one}, {expert: 'B#same', instruction: two}]", json!({})).await;
    assert_eq!(stage.model.last_asked().contents("assistant").len(), 1);
}

#[tokio::test]
async fn an_outside_endpoint_gets_its_own_key_and_no_other() {
    let (stage, api, openclaw) = with_openclaw("").await;
    let outside = Outside::start(|_| None).await;
    let url = &outside.url;
    let yaml = format!(
        "discussion: false\nplan:
- {{expert: 'data#ext#one', api_url: '{url}', api_key: own-key, model: small, headers: {{X-Label: tide 潮}}, instruction: look}}
- {{expert: '#ext#two', api_url: '{url}/v1/'}}
- {{expert: 'x#ext#three', api_url: '{url}/v1/chat/completions', api_key: '****', headers: {{Authorization: Token mine}}}}
- {{expert: 'data#ext#one', api_url: '{}', model: other, instruction: check}}
- {{expert: 'model#ext#own', instruction: close}}",
        openclaw.url
    );
    let topic = api.run(&yaml, json!({})).await;
    assert_eq!(
        column(&topic["posts"], "author"),
        ["Analyst#ext#one", "#ext#two", "x#ext#three", "Analyst#ext#one", "model#ext#own"]
    );
    let seen = json!(outside.seen());
    let field =
        |part: &str, name| column(&Value::from_iter(outside.seen().iter().map(|request| request[part].clone())), name);
    assert_eq!(column(&seen, "path"), ["/v1/chat/completions"; 4]);
    assert_eq!(field("headers", "authorization"), ["Bearer own-key", "null", "Token mine", "Bearer own-key"]);
    assert_eq!(
        (field("body", "model"), field("body", "stream")),
        (["small", "gpt-6-luna", "gpt-6-luna", "small"].map(str::to_owned).to_vec(), vec!["false".to_owned(); 4])
    );
    assert_holds(&seen[3].to_string(), &["tide 潮", "You weigh evidence", "The ferry question", "outside 3"]);
    assert!(openclaw.seen().is_empty() && stage.model.tasks() == ["close"] && topic["calls"] == 5);
    assert!(!stage.model.bodies().concat().contains("own-key") && !topic.to_string().contains("own-key"));
}

#[tokio::test]
async fn an_endpoint_that_refuses_the_usual_model_is_asked_for_its_own_and_no_error_shows_a_key() {
    let (_stage, api) = serving().await;
    let outside =
        Outside::start(|request| request["body"]["model"].as_str().filter(|model| *model != "listed").map(|_| 404))
            .await;
    let step = |more| {
        format!("discussion: false\nplan: [{{expert: '#ext#a', api_url: '{}', api_key: own-key{more}}}]", outside.url)
    };
    assert_eq!(api.run(&step(""), json!({})).await["status"], "concluded");
    let failed = api.run(&step(", model: gone"), json!({})).await.to_string();
    assert!(failed.contains("api_url") && failed.contains("[key]") && !failed.contains("own-key"), "{failed}");
}

#[tokio::test]
async fn an_openclaw_agent_keeps_its_session_and_is_sent_only_what_is_new() {
    let (_stage, api, openclaw) = with_openclaw("").await;
    let yaml = format!(
        "discussion: false\nplan:
- {{expert: 'builder#ext#claw', api_url: '{}', api_key: '****', model: 'agent:main:docks', instruction: build}}
- {{expert: 'openclaw#ext#helper', instruction: help}}
- {{expert: claw, instruction: mend}}",
        openclaw.url
    );
    assert_eq!(api.run(&yaml, json!({})).await["status"], "concluded");
    let [first, other, second] = openclaw.seen().try_into().unwrap();
    for turn in [&first, &second] {
        assert_eq!(
            [&turn["body"]["model"], &turn["headers"]["x-openclaw-session-key"]],
            ["openclaw/main", "agent:main:docks"]
        );
    }
    let news = second["body"]["messages"].to_string();
    assert!(
        news.contains("outside 2") && news.contains("mend") && !news.contains("ferry") && !news.contains("outside 1"),
        "{news}"
    );
    assert!(other["body"]["model"] == "openclaw/helper" && other["headers"]["x-openclaw-session-key"].is_string());
}

#[tokio::test]
async fn openclaw_and_private_addresses_need_a_grant() {
    let (stage, api, openclaw) = with_openclaw("ana").await;
    let (ana, bo, outside) =
        (person(&stage, &api, "ana").await, person(&stage, &api, "bo").await, Outside::start(|_| None).await);
    let topic = |yaml: &str| json!({"question": "q", "schedule_yaml": yaml});
    let (claw, private) =
        ("plan: [{expert: 'openclaw#ext#main'}]", format!("plan: [{{expert: '#ext#a', api_url: '{}'}}]", outside.url));
    for stranger in [&bo, &api.bearing("internal:bo")] {
        stranger.post("/topics", topic(claw)).await.assert_detail(403, &["OPENCLAW_ALLOWED_USERS"]);
        stranger.get("/sessions/openclaw").await.assert_detail(403, &["OPENCLAW_ALLOWED_USERS"]);
    }
    ana.post("/topics", topic(&private)).await.assert_detail(403, &["#ext#a", "private_hosts"]);
    ana.post("/topics", with(topic(DAG), json!({"callback_url": outside.url})))
        .await
        .assert_detail(403, &["callback_url"]);
    assert!(openclaw.seen().is_empty() && outside.seen().is_empty());
    assert_eq!(ana.run(claw, json!({})).await["status"], "concluded");

    let operator = stage.telegram.private(OPERATOR);
    stage.use_tool(&operator, "set_oasis_workflow", json!({"name": "sly", "schedule_yaml": private})).await;
    operator.ask("/oasis run sly now", "private address").await;
    assert!(outside.seen().is_empty());
}

#[tokio::test]
async fn openclaws_sessions_are_found_by_asking_it_or_in_an_older_ones_file() {
    let (mut stage, api, _openclaw) = with_openclaw("").await;
    let listed = api.get("/sessions/openclaw").await;
    assert_eq!(column(&listed.json["sessions"], "key"), ["agent:main:new", "agent:main:old"]);
    assert!(
        listed.json["available"] == true
            && listed.json["openclaw_api_key"] == "****"
            && !listed.raw.contains(OPENCLAW_KEY)
    );
    assert_eq!(column(&api.get("/sessions/openclaw?filter=OLD").await.json["sessions"], "key"), ["agent:main:old"]);

    stage.stop().await;
    let api = stage.unset("OPENCLAW_API_URL").unset("OPENCLAW_API_KEY").start_api().await;
    assert_eq!(api.get("/sessions/openclaw").await.json["available"], false);
    stage.stop().await;
    stage.write(
        "sessions.json",
        "\u{feff}{\"agent:main:main\": {\"sessionId\": \"s1\", \"updatedAt\": 5, \"label\": \"x\"}}",
    );
    let file = stage.path("sessions.json");
    let api = stage.set("OPENCLAW_SESSIONS_FILE", file.to_str().unwrap()).start_api().await;
    let session = &api.get("/sessions/openclaw").await.json["sessions"][0];
    assert_eq!([&session["key"], &session["sessionId"]], ["agent:main:main", "s1"]);
}

#[tokio::test]
async fn a_step_can_name_its_model_or_its_provider() {
    let (mut stage, [first, second]) = Stage::with_vendors([Vendor::OpenAi, Vendor::Anthropic], "").await;
    let steps = "[{expert: 'data#temp#1', instruction: a}, {expert: data, instruction: b, model: claude-haiku-5-5}, {expert: 'anthropic#ext#1', instruction: c}]";
    assert_eq!(
        stage.start_api().await.run(&format!("discussion: false\nplan: {steps}"), json!({})).await["status"],
        "concluded"
    );
    assert_eq!([first.tasks().concat(), second.tasks().concat()], ["a", "bc"]);
}

#[tokio::test]
async fn a_model_that_refuses_an_experts_temperature_is_sent_none_again() {
    let (stage, api) = serving().await;
    stage.model.script(|asked| match asked.0["temperature"].is_null() {
        true => Answer::usual(asked),
        false => Answer::error(400, "temperature is not supported for this model"),
    });
    api.run(
        "discussion: false\nplan: [{expert: 'data#temp#1', instruction: a}, {expert: data, instruction: b}]",
        json!({}),
    )
    .await;
    assert_eq!(stage.model.tasks(), ["a", "a", "b"]);
}

#[tokio::test]
async fn rights_that_the_operator_lent_to_one_topic_stay_the_operators() {
    let (stage, api, openclaw) = with_openclaw("").await;
    let bo = person(&stage, &api, "bo").await;
    let path = api.convene("plan: [{expert: 'openclaw#ext#main'}]", json!({"user_id": "bo"})).await;
    bo.outcome(&path).await;
    for verb in ["followup", "rerun", "steer"] {
        bo.post(&format!("{path}/{verb}"), json!({"question": "q", "step": 1, "text": "t"}))
            .await
            .assert_detail(403, &[]);
    }
    bo.outcome(&api.post(&format!("{path}/rerun?user_id=bo"), json!({"step": 1})).await.topic()).await;
    let [first, again] = openclaw.seen().try_into().unwrap();
    assert_eq!([first, again].map(|request| request.to_string().contains("given this before")), [false, true]);
}

#[tokio::test]
async fn the_endpoint_holds_a_workflows_experts_to_its_tools_and_cancel_leaves_topics_alone() {
    let (stage, api) = serving().await;
    api.post(
        "/workflows",
        json!({"name": "w", "schedule_yaml": "discussion: false\nplan: [{expert: 'data#oasis#x', instruction: a}]"}),
    )
    .await;
    api.complete(with(question("oasis/w", "q"), json!({"enabled_tools": []}))).await.text();
    assert!(stage.model.last_asked().0["tools"].is_null());
    stage.model.script(|_| Answer::never());
    let path = api.convene(DAG, json!({})).await;
    api.post("/cancel", "").await;
    assert_eq!(api.get(&path).await.json["status"], "discussing");
}
