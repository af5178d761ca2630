//! The OpenAI-compatible endpoint: relays, the assistant, and whole runs.

use std::process::Command;

use serde_json::json;

use crate::support::model::{NAME, chunks};
use crate::support::*;
use crate::vendors::tools;

#[tokio::test]
async fn a_relay_forwards_the_bytes_and_adds_nothing_of_ours() {
    let mut stage = Stage::new().await;
    let api = stage.unset("TELEGRAM_BOT_TOKEN").start_api().await;
    let messages = r#"[ {"role":"user", "content":"h\u0069", "x_mine": 1.10} ]"#;
    let got = api
        .complete(format!(
            r#"{{"model":"auto","messages":{messages},"x_new":{{"z":1,"a":2}},"session_id":"s","password":"p"}}"#
        ))
        .await;
    assert_eq!((got.text(), &got.json["x_vendor"]), ("re: hi", &json!(1)));
    assert_eq!(
        stage.model.bodies(),
        [format!(r#"{{"messages":{messages},"model":"{NAME}","x_new":{{"z":1,"a":2}}}}"#)]
    );

    let chunk = r#"{"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}],  "x_vendor":1.10}"#;
    stage.model.script(|_| Answer::ending(vec![model::Piece::Data(chunk.into())], "stop"));
    let unasked = api.stream(NAME, "hi").await.raw;
    assert!(
        unasked.starts_with(&format!("data: {chunk}\n\n"))
            && unasked.ends_with("data: [DONE]\n\n")
            && !unasked.contains("usage")
    );
    let asked = api
        .complete(with(question(NAME, "hi"), json!({"stream": true, "stream_options": {"include_usage": true}})))
        .await;
    assert_eq!(asked.json["usage"]["prompt_tokens"], 70);
    assert_eq!(stage.cli_json(&["cost"]).await[0]["days"][0]["by_agent"]["relay"]["input"], 210);
}

#[tokio::test]
async fn a_stream_flows_as_it_is_written() {
    for name in [NAME, "caravan"] {
        let (mut stage, latch) = (Stage::new().await, Latch::default());
        stage.model.answers([Answer::held("first ", &latch, "second")]);
        let body = with(question(name, "hi"), json!({"stream": true}));
        let mut response = stage.start_api().await.open("/v1/chat/completions", body).await;
        assert_eq!(chunks(&response.chunk().await.unwrap().unwrap())[0]["choices"][0]["delta"]["content"], "first ");
        latch.open();
        assert_eq!(api::Got::from(response).await.text(), "second");
    }
}

#[tokio::test]
async fn the_assistant_has_its_callers_rules_and_a_history_only_under_a_session() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    stage.telegram.private(OPERATOR).ask("/rule Be brief", "Rule added").await;
    for text in ["one", "two"] {
        let got = api.ask("mini-timebot", text).await;
        assert_eq!(
            (got.text(), &got.json["model"], &got.json["usage"]["total_tokens"]),
            (&*format!("re: {text}"), &json!("mini-timebot"), &json!(100))
        );
    }
    assert!(
        stage.model.last_asked().contents("user") == ["two"]
            && stage.model.last_asked().system().ends_with("- Be brief")
    );

    let in_session = |messages| json!({"model": "caravan", "session_id": "work", "messages": messages});
    api.complete(in_session(json!([{"role": "user", "content": "three"}]))).await.text();
    stage.restart().await;
    let resent = json!([
        {"role": "developer", "content": "Use French."},
        {"role": "user", "content": "three"},
        {"role": "assistant", "content": "re: three"},
        {"role": "user", "content": [{"type": "text", "text": "four"}]},
    ]);
    stage.api().await.complete(in_session(resent)).await.text();
    let asked = stage.model.last_asked();
    assert!(asked.contents("user") == ["three", "four"] && asked.system().ends_with("Use French."));
}

#[tokio::test]
async fn a_clients_tools_come_back_to_it_and_a_call_that_it_drops_is_closed() {
    let mut stage = Stage::new().await;
    stage.model.answers([Answer::calls(&[("read_file", json!({"path": "a.md"}))])]);
    let (api, session) = (stage.start_api().await, json!({"session_id": "s", "tools": tools(), "stream": true}));
    let got = api.complete(with(question("caravan", "read"), session.clone())).await;
    assert_eq!(
        (&got.json["choices"][0]["finish_reason"], &got.message()["tool_calls"][0]["id"]),
        (&json!("tool_calls"), &json!("call0"))
    );
    api.complete(with(question("caravan", "never mind"), session)).await.text();
    assert_holds(stage.model.last_asked().contents("tool")[0], &["outcome is unknown"]);
}

#[tokio::test]
async fn a_whole_run_is_one_completion_kept_alive_with_empty_deltas() {
    let (mut stage, latch) = (Stage::new().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "The report.")]);
    let api = stage.start_api().await;
    let mut response =
        api.open("/v1/chat/completions", with(question("team/general", "go"), json!({"stream": true}))).await;
    for delta in [json!({"role": "assistant"}), json!({})] {
        assert_eq!(chunks(&response.chunk().await.unwrap().unwrap())[0]["choices"][0]["delta"], delta);
    }
    latch.open();
    assert_eq!(api::Got::from(response).await.text(), "The report.");
    let verdict = api.ask("oasis", "Open?").await;
    assert!(verdict.text().starts_with("The verdict is yes.") && verdict.json["usage"]["total_tokens"] == 900);
}

#[tokio::test]
async fn a_disconnect_cancels_the_work() {
    for (name, is_streamed, calls) in [(NAME, true, 1), (NAME, false, 1), ("caravan", false, 1), ("oasis", true, 4)] {
        let mut stage = Stage::new().await;
        stage.model.script(|_| Answer::never());
        let (api, body) = (stage.start_api().await, with(question(name, "hi"), json!({"stream": is_streamed})));
        tokio::select! {
            got = api.complete(body) => panic!("{got:?}"),
            _ = stage.model.is_asked(calls) => {}
        }
        // An attempt is counted when it ends.
        let started = std::time::Instant::now();
        while stage.cli_json(&["cost"]).await[0]["days"][0]["total"]["calls"] != calls {
            assert!(started.elapsed() < PATIENCE, "{name} goes on");
        }
    }
}

#[tokio::test]
async fn cancel_stops_a_sessions_turn_and_keeps_what_was_written() {
    let mut stage = Stage::new().await;
    stage.model.answers([Answer::held("Once upon", &Latch::default(), "")]);
    let (api, session) = (stage.start_api().await, json!({"session_id": "s", "stream": true}));
    let response = api.open("/v1/chat/completions", with(question("caravan", "a story"), session.clone())).await;
    assert_holds(&api.post("/cancel", "{}").await.raw, &["success", "Nothing is running"]);
    assert_holds(&api.post("/cancel", json!({"session_id": "s"})).await.raw, &["success", "Stopped"]);
    api::Got::from(response).await.assert_error(200, "cancelled", "Stopped");
    api.complete(with(question("caravan", "go on"), session)).await.text();
    assert!(stage.model.last_asked().contents("assistant")[0].starts_with("Once"));
}

#[tokio::test]
async fn triggers_are_answered_in_order_in_their_session_and_survive_a_crash() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await.bearing("");
    stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
    stage.model.answers([Answer::never()]);
    let trigger = async |token: &str, text: &str| {
        let request = api.request(reqwest::Method::POST, "/system_trigger").header("X-Internal-Token", token);
        api::Got::from(request.json(&json!({"user_id": "200", "text": text, "session_id": "s"})).send().await.unwrap())
            .await
    };
    trigger("wrong", "zero").await.assert_error(403, "invalid_token", "X-Internal-Token");
    for text in ["one", "two", "three"] {
        assert_eq!(trigger(api::INTERNAL_TOKEN, text).await.json["status"], "received");
    }
    stage.model.is_asked(2).await;
    stage.kill();
    stage.start();
    stage.telegram.private(FRIEND).sees("re: three").await;
    assert_eq!(stage.model.last_asked().contents("user"), ["one", "two", "three"]);
}

#[tokio::test]
async fn bad_requests_get_the_right_status_and_their_cause() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    api.complete("{\"model\": ").await.assert_error(400, "invalid_request", "EOF while parsing a value at line 1");
    api.complete(json!({"model": NAME, "messages": []})).await.assert_error(
        400,
        "invalid_request",
        "messages: expected a list",
    );
    api.complete(with(question(NAME, "hi"), json!({"stream": "yes"}))).await.assert_error(
        400,
        "invalid_request",
        "stream: invalid type",
    );
    api.complete(json!({"messages": [{"role": "system", "content": "x"}]})).await.assert_error(
        400,
        "invalid_request",
        "must end in",
    );
    api.complete(json!({"messages": [{"role": "king"}]})).await.assert_error(
        400,
        "invalid_request",
        "unknown variant `king`",
    );
    for name in ["gpt-9", "teams/general"] {
        api.ask(name, "hi").await.assert_error(
            404,
            "model_not_found",
            &format!("There is no {name} here. There are: auto"),
        );
    }
    api.bearing("sk-wrong").ask(NAME, "hi").await.assert_error(401, "invalid_api_key", "wrong");
    api.bearing("").complete("{").await.assert_error(401, "missing_api_key", "Authorization: Bearer");
    api.ask(NAME, &"x".repeat(32 << 20)).await.assert_error(413, "request_too_large", "32 MB");
    api.get("/chat/completions").await.assert_error(404, "unknown_url", "/v1");
    assert!(stage.model.bodies().is_empty());
    stage.model.script(|_| Answer::error(400, "prompt is too long"));
    api.stream(NAME, "hi").await.assert_error(400, "context_length_exceeded", "Context length exceeded");
    stage.model.script(|_| Answer::error(401, "revoked"));
    api.ask(NAME, "hi").await.assert_error(502, "no_model_answered", "LLM_API_KEY");
}

#[tokio::test]
async fn health_metrics_and_the_list_of_models() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let anyone = api.bearing("");
    api.ask(NAME, "hi").await.text();
    assert_eq!(anyone.get("/healthz").await.json, json!({"status": "ok"}));
    anyone.get("/metrics").await.assert_error(401, "invalid_api_key", "CARAVAN_API_KEY");
    let lines = [
        r#"caravan_requests_total{status="200"} 1"#,
        r#"caravan_model_tokens_total{model="stand-in",kind="input"} 70"#,
        "# EOF",
    ];
    assert_holds(&api.get("/metrics").await.raw, &lines);
    let (public, all) = (anyone.get("/v1/models").await.raw, api.get("/v1/models").await.raw);
    assert!(public.contains("mini-timebot") && !public.contains(NAME) && all.contains(NAME));
    assert_eq!(api.get("/v1/models/team/general").await.json["object"], "model");
}

#[tokio::test]
async fn the_official_client_works() {
    let (mut stage, [qwen, claude]) = Stage::with_vendors([Vendor::DashScope, Vendor::Anthropic], "").await;
    for model in [&qwen, &claude] {
        model.script(|asked| match asked.last() {
            "read" if asked.contents("tool").is_empty() => Answer::calls(&[("read_file", json!({"path": "a.md"}))]),
            "read" => Answer::text(asked.contents("tool")[0]),
            "refuse" => Answer::error(400, "a bad schema"),
            "break" => Answer::Stream(Answer::words("half an")),
            _ => Answer::usual(asked),
        });
    }
    let (url, root) = (stage.start_api().await.url, env!("CARGO_MANIFEST_DIR"));
    let python = format!("{root}/target/python/bin/python");
    assert!(std::path::Path::new(&python).exists(), "scripts/test installs the client");
    let mut command = Command::new(python);
    command.arg(format!("{root}/tests/clients/openai_client.py")).env_clear();
    command.env("OPENAI_BASE_URL", format!("{url}/v1")).env("OPENAI_API_KEY", api::OPERATOR_KEY);
    assert_holds(&Process::spawn(command).finishes().await, &["Ran 6 tests", "OK"]);
}
