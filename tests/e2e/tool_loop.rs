//! How a turn uses tools, whichever they are.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_greeting_is_one_small_call_and_the_next_turn_starts_with_the_same_bytes() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    for text in ["hi", "and again"] {
        user.ask(text, "re: ").await;
    }
    let [first, second] = &stage.model.bodies()[..] else { panic!() };
    assert!(first.len() < 4000 && second.starts_with(first.strip_suffix("]}").unwrap()), "{first}");
}

#[tokio::test]
async fn broken_arguments_and_unknown_tools_go_back_to_the_model() {
    let stage = Stage::serving().await;
    let calls = json!([["read_file", {"file": "a"}], ["read_file", {"filename": 5}], ["fly", {}], ["call_tool", {}], ["read_file", []]]);
    let results = stage.use_tools(&stage.telegram.private(FRIEND), calls).await;
    for (result, cause) in results.iter().zip([
        "missing field `filename`",
        "expected a string",
        "no tool fly",
        "takes a name",
        "must be JSON",
    ]) {
        assert_holds(result, &["Error: ", cause]);
    }
    let function = json!({"name": "write_file", "arguments": r#"{"filename": "a", "content": "cut of"#});
    stage.model.answers([Answer::ending(
        vec![Answer::delta(json!({"tool_calls": [{"id": "a", "function": function}]}))],
        "length",
    )]);
    stage.telegram.private(OPERATOR).ask("write", "re: write").await;
    assert_holds(stage.model.last_asked().contents("tool")[0], &["must be JSON"]);
}

#[tokio::test]
async fn calls_of_one_round_run_side_by_side() {
    let stage = Stage::serving().await;
    let meet = |own, other| json!(["run_command", {"command": format!("touch {own}; until [ -e {other} ]; do sleep 0.01; done")}]);
    assert_eq!(
        stage.use_tools(&stage.telegram.private(FRIEND), json!([meet("a", "b"), meet("b", "a")])).await,
        ["[exit code 0]"; 2]
    );
}

#[tokio::test]
async fn a_model_that_goes_round_in_circles_is_stopped() {
    let stage = Stage::serving().await;
    stage
        .model
        .script(|asked| Answer::calls(&[(["list_files", "list_alarms"][asked.contents("tool").len() % 2], json!({}))]));
    stage.telegram.private(FRIEND).ask("go", "kept calling tools").await;
    assert_eq!((stage.model.asked().len(), &stage.model.last_asked().0["tool_choice"]), (7, &json!("none")));
}

#[tokio::test]
async fn after_a_kill_a_finished_call_is_not_repeated_and_one_that_was_cut_off_is_unknown() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let (log, mark) = (stage.workspace_of(&user).await.join("log"), format!("sleep 600.{}", fastrand::u32(..)));
    let cut_off = json!(["run_command", {"command": format!("echo two >> log; {mark}")}]);
    user.say(&using(json!([["append_file", {"filename": "log", "content": "one\n"}], cut_off])));
    until(|| std::fs::read_to_string(&log).ok().filter(|text| text.contains("two")).ok_or("not started".into())).await;
    stage.kill();
    process::none_runs(&mark).await;
    stage.start();
    assert_holds(&stage.model.is_asked(4).await[3].results()[1], &["outcome is unknown"]);
    assert_eq!(std::fs::read_to_string(log).unwrap(), "one\ntwo\n");
}

#[tokio::test]
async fn retry_after_a_failure_goes_on_from_the_tools_that_have_run() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.answers([
        Answer::calls(&[("append_file", json!({"filename": "log", "content": "x"}))]),
        Answer::error(400, "no"),
    ]);
    user.ask("go", "rejected").await;
    user.ask("/retry", "re: go").await;
    assert_eq!(stage.use_tool(&user, "read_file", json!({"filename": "log"})).await, "x");
}

#[tokio::test]
async fn a_model_that_takes_no_tools_still_chats() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| {
        if asked.0["tools"].is_null() {
            Answer::usual(asked)
        } else {
            Answer::error(400, "gemma does not support tools")
        }
    });
    let user = stage.telegram.private(FRIEND);
    for text in ["one", "two"] {
        user.ask(text, &format!("re: {text}")).await;
    }
    assert_eq!(stage.model.asked().len(), 3);
}

#[tokio::test]
async fn the_endpoint_reports_tools_as_they_run_and_keeps_to_enabled_tools() {
    let mut stage = Stage::new().await;
    let (api, text) = (stage.start_api().await, using(json!([["list_files", {}], ["list_alarms", {}]])));
    let got =
        api.complete(with(question("caravan", &text), json!({"stream": true, "enabled_tools": ["list_files"]}))).await;
    let chunks = model::chunks(got.raw.as_bytes());
    let news = chunks.iter().filter_map(|chunk| chunk["choices"][0]["delta"]["meta"]["type"].as_str());
    assert_eq!(
        Vec::from_iter(news).join(" "),
        "tools_start tool_start tool_start tool_end tool_end tools_end ai_start"
    );
    let asked = stage.model.last_asked();
    assert_eq!((got.text(), asked.0["tools"].as_array().unwrap().len()), ("Tools used.", 1));
    assert!(asked.results()[0] == "There are none." && asked.results()[1].contains("no tool list_alarms"));
}

#[tokio::test]
async fn a_second_tap_on_retry_does_not_run_the_turn_again() {
    let stage = Stage::serving().await;
    let (user, write) = (stage.telegram.private(FRIEND), ("write_file", json!({"filename": "a", "content": "x"})));
    stage.model.answers([Answer::calls(&[write]), Answer::error(400, "no such luck"), Answer::text("Written.")]);
    let failed = user.ask("write it", "no such luck").await;
    user.press(&failed, "Retry");
    user.press(&failed, "Retry");
    user.sees("Written.").await;
    user.sees("to retry").await;
    assert_eq!(stage.model.asked().len(), 3);
}
