//! Faults that other gateways have shipped.

use serde_json::{Value, json};

use crate::support::Vendor::*;
use crate::support::model::Piece;
use crate::support::*;
use crate::vendors::tools;

fn mid_loop(id: &str) -> Value {
    let call = json!({"id": id, "type": "function", "function": {"name": "read_file", "arguments": "{}"}});
    let messages = json!([
        {"role": "user", "content": "read", "name": "kept"},
        {"role": "assistant", "content": null, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": id, "content": "text"},
    ]);
    json!({"model": "auto", "messages": messages, "tools": tools()})
}

#[tokio::test]
async fn a_body_is_rebuilt_for_the_fallback_that_wants_reasoning_content() {
    let (mut stage, [gpt, deepseek]) = Stage::with_vendors([OpenAi, DeepSeek], "").await;
    gpt.script(|_| Answer::error(429, "slow down"));
    assert_eq!(stage.start_api().await.complete(mid_loop("call_1")).await.text(), "re: read");
    let messages = &deepseek.last_body()["messages"];
    assert_eq!((&messages[1]["reasoning_content"], &messages[0]["name"]), (&json!(""), &json!("kept")));
}

#[tokio::test]
async fn a_foreign_call_id_is_rewritten_in_the_call_and_its_result() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    assert_eq!(stage.start_api().await.complete(mid_loop("functions.read:37")).await.text(), "re: read");
    assert_eq!(claude.last_asked().contents("tool"), ["text"]);
}

#[tokio::test]
async fn a_stream_is_committed_only_at_its_first_real_output() {
    let (mut stage, [gpt, qwen, _]) = Stage::with_vendors([OpenAi, DashScope, DeepSeek], "").await;
    let unpaid = json!({"type": "error", "code": "insufficient_quota", "message": "no credit"});
    gpt.script(move |_| Answer::events([json!({"type": "response.created", "response": {}}), unpaid.clone()]));
    let opening = json!({"id": "of-qwen", "choices": [{"delta": {"role": "assistant", "content": ""}}]});
    qwen.script(move |_| Answer::events([opening.clone(), json!({"error": {"code": 503, "message": "busy"}})]));
    let got = stage.start_api().await.stream("auto", "hi").await;
    assert!(got.text() == "re: hi" && !got.raw.contains("of-qwen"), "{}", got.raw);
}

#[tokio::test]
async fn a_failure_after_output_ends_the_stream_in_an_error_and_doubles_nothing() {
    for name in ["auto", "caravan"] {
        let (mut stage, [qwen, spare]) = Stage::with_vendors([DashScope, DeepSeek], "").await;
        qwen.script(|_| Answer::Stream(Answer::words("half an")));
        let got = stage.start_api().await.stream(name, "hi").await;
        got.assert_error(200, "no_model_answered", "broke off");
        assert!(
            got.message()["content"] == "half an" && got.raw.ends_with("data: [DONE]\n\n") && spare.asked().is_empty()
        );
    }
}

#[tokio::test]
async fn an_error_before_done_is_no_empty_success() {
    let mut stage = Stage::new().await;
    let refusal = json!({"error": {"code": 400, "message": "a bad schema"}}).to_string();
    stage.model.answers([Answer::Stream(vec![Piece::Data(refusal), Piece::Data("[DONE]".into())])]);
    stage.start_api().await.stream("auto", "hi").await.assert_error(400, "invalid_request", "a bad schema");
}

#[tokio::test]
async fn a_character_that_straddles_two_packets_arrives_whole() {
    let mut stage = Stage::new().await;
    let event = "event: chunk\r\ndata: {\"choices\": [{\"delta\":\r\ndata: {\"content\": \"你好\"}}]}\r\n\r\n";
    let (head, rest) = event.as_bytes().split_at(event.find('你').unwrap() + 1);
    stage.model.script(|_| Answer::ending(vec![Piece::Bytes(head.to_vec()), Piece::Bytes(rest.to_vec())], "stop"));
    assert_eq!(stage.start_api().await.stream("caravan", "hi").await.text(), "你好");
}

#[tokio::test]
async fn two_calls_at_one_index_stay_two_and_broken_arguments_stay_broken() {
    let mut stage = Stage::new().await;
    let call = |id, arguments| {
        Answer::delta(
            json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": "read_file", "arguments": arguments}}]}),
        )
    };
    stage.model.answers([Answer::ending(vec![call("a", r#"{"path":"a.md"}"#), call("b", r#"{"path":"b.m"#)], "stop")]);
    let got = stage.start_api().await.complete(with(question("caravan", "read"), json!({"tools": tools()}))).await;
    let arguments = [0, 1].map(|place| &got.message()["tool_calls"][place]["function"]["arguments"]);
    assert_eq!(arguments, [r#"{"path":"a.md"}"#, r#"{"path":"b.m"#]);
}

#[tokio::test]
async fn a_cache_write_is_charged_once_at_the_write_rate() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    let usage = json!({"input_tokens": 3, "cache_creation_input_tokens": 12304, "cache_read_input_tokens": 1000, "output_tokens": 1});
    claude.answers([Answer::events([
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "content_block_start", "content_block": {"type": "text", "text": "ok"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": with(usage.clone(), json!({"output_tokens": 10}))}),
    ])]);
    stage.start_api().await.ask("claude-sonnet-5-6", "hi").await.text();
    let total = &stage.cli_json(&["cost"]).await[0]["days"][0]["total"];
    let microdollars = 3.0 * 2.0 + 12304.0 * 2.5 + 1000.0 * 0.1 + 10.0 * 10.0;
    assert_eq!((&total["input"], (total["cost"].as_f64().unwrap() * 1e6).round()), (&json!(13307), microdollars));
}

#[tokio::test]
async fn a_key_that_is_topped_up_comes_back_by_a_probe_or_by_hand() {
    for (probe_seconds, by_hand) in [(1, false), (600, true)] {
        let yaml = format!("failover:\n  probe_seconds: {probe_seconds}");
        let (mut stage, [gpt, spare]) = Stage::with_vendors([OpenAi, DeepSeek], &yaml).await;
        gpt.answers([Answer::error(402, "no credit")]);
        let api = stage.start_api().await;
        api.ask("auto", "hi").await.text();
        if by_hand {
            stage.cli(&["failover", "restore"]).await;
        } else {
            stage.telegram.private(OPERATOR).sees("gpt-6-luna answers again").await;
        }
        api.ask("auto", "again").await.text();
        assert_eq!((gpt.last_asked().last(), spare.asked().len()), ("again", 1));
    }
}

#[tokio::test]
async fn history_is_cut_only_between_whole_groups_of_calls_and_results() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    let (api, mut body) = (stage.start_api().await, mid_loop("call_1"));
    let cut = body["messages"].as_array().unwrap()[2..].to_vec();
    body["messages"] = json!([cut, vec![json!({"role": "user", "content": "and now"})]].concat());
    assert_eq!(api.complete(body).await.text(), "re: and now");

    let session = json!({"model": "caravan", "session_id": "s", "tools": tools()});
    claude.script(|asked| match (asked.contents("user").len(), asked.contents("tool").len()) {
        (3.., _) => Answer::error(400, "prompt is too long"),
        (questions, results) if results < questions => Answer::calls(&[("read_file", json!({}))]),
        _ => Answer::text("done"),
    });
    for text in ["one", "two", "three"] {
        let call = api.complete(with(question("", text), session.clone())).await.message()["tool_calls"][0].clone();
        let result = json!({"messages": [{"role": "tool", "tool_call_id": call["id"], "content": text}]});
        assert_eq!(api.complete(with(result, session.clone())).await.text(), "done");
    }
    assert_eq!(
        (claude.last_asked().contents("user"), claude.last_asked().contents("tool")),
        (vec!["two", "three"], vec!["two", "three"])
    );
    assert_eq!(claude.take_refused().len(), 1, "the cut changed the prefix of one thought");
}

#[tokio::test]
async fn one_clients_bad_field_changes_nothing_for_the_next() {
    let mut stage = Stage::new().await;
    stage.model.answers([Answer::error(400, "prompt_cache_key must be a string")]);
    let api = stage.start_api().await;
    for key in [json!(5), json!("mine")] {
        api.complete(with(question("auto", "hi"), json!({"prompt_cache_key": key}))).await.text();
    }
    assert_eq!(stage.model.last_body()["prompt_cache_key"], "mine");
}

#[tokio::test]
async fn a_stream_of_nothing_but_comments_is_given_up() {
    let mut stage = Stage::new().await;
    stage.model.answers([Answer::Stream(vec![Piece::Sleep(std::time::Duration::from_millis(200)); 1000])]);
    let api = stage.set("LLM_TIMEOUT_SECONDS", "1").start_api().await;
    assert_eq!(api.stream("auto", "hi").await.text(), "re: hi");
}

#[tokio::test]
async fn a_model_that_is_forbidden_leaves_its_key_to_the_others() {
    let yaml = "routing: {chat: [dashscope/first, dashscope/second, deepseek/third], coding: [second, third]}";
    let (mut stage, [qwen, spare]) = Stage::with_vendors([DashScope, DeepSeek], yaml).await;
    qwen.script(
        |asked| if asked.0["model"] == "first" { Answer::error(403, "no access") } else { Answer::usual(asked) },
    );
    let api = stage.start_api().await;
    api.ask("first", "hi").await.text();
    api.ask("auto", "fix this sql").await.text();
    assert!(spare.asked().is_empty());
}

#[tokio::test]
async fn results_that_a_session_is_not_waiting_for_keep_their_own_question() {
    let mut stage = Stage::new().await;
    let (api, session) = (stage.start_api().await, json!({"model": "caravan", "session_id": "s"}));
    api.complete(with(question("", "hi"), session.clone())).await.text();
    assert_eq!(api.complete(with(mid_loop("call_1"), session)).await.text(), "re: read");
    assert_eq!(stage.model.last_asked().contents("tool"), ["text"]);
}
