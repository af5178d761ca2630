//! Every vendor's API: streams, tools, reasoning state, images and caching.

use serde_json::{Value, json};

use crate::support::*;

pub fn tools() -> Value {
    let parameters =
        json!({"type": "object", "properties": {"path": {"type": "string"}}, "additionalProperties": false});
    json!([{"type": "function", "function": {"name": "read_file", "description": "Reads a file", "parameters": parameters}}])
}

pub fn picture(model: &str) -> Value {
    let content = json!([{"type": "text", "text": "look"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0K"}}]);
    json!({"model": model, "messages": [{"role": "user", "content": content}]})
}

#[tokio::test]
async fn each_vendor_chats_and_gets_its_own_reasoning_back_in_a_tool_loop() {
    let echoes =
        ["sealed", r#""signature":""#, "c2lnbmVk", r#""reasoning_content":"hmm, well""#, "call0", "reasoning_details"];
    for (vendor, echo) in Vendor::HOSTED.into_iter().zip(echoes) {
        let (mut stage, [model]) = Stage::with_vendors([vendor], "").await;
        stage.start();
        let user = stage.telegram.private(FRIEND);
        user.ask("你好", "re: 你好").await;
        user.ask("again", "re: again").await;
        user.ask("/status", "2 model calls, 140 tokens in (0 cached), 60 out").await;
        user.ask("/team go", "The report is ready.").await;
        assert_holds(model.bodies().last().unwrap(), &[echo, "work of Writer"]);
    }
}

#[tokio::test]
async fn a_tool_loop_changes_vendor_in_the_middle_between_any_two() {
    let four = [Vendor::OpenAi, Vendor::Anthropic, Vendor::Gemini, Vendor::DeepSeek];
    for pair in
        four.into_iter().flat_map(|first| four.map(|second| [first, second])).filter(|[first, second]| first != second)
    {
        let (mut stage, [first, second]) = Stage::with_vendors(pair, "").await;
        first.script(|asked| {
            if asked.role() == (Role::Leader { round: 2 }) { Answer::error(529, "busy") } else { Answer::usual(asked) }
        });
        stage.start();
        stage.telegram.private(FRIEND).ask("/team go", "The report is ready.").await;
        let asked = second.last_asked();
        let works = Vec::from_iter(asked.contents("tool").iter().filter_map(|result| result.lines().last()));
        assert_eq!(works, ["work of Researcher", "work of Writer"], "{pair:?}");
        assert!(["sealed", "hmm, well", "c2lnbmVk"].iter().all(|private| !second.bodies()[0].contains(private)));
    }
}

#[tokio::test]
async fn a_clients_tool_loop_is_translated_for_each_vendor() {
    for vendor in Vendor::HOSTED {
        let (mut stage, [model]) = Stage::with_vendors([vendor], "").await;
        let api = stage.start_api().await;
        model.answers([Answer::calls(&[
            ("read_file", json!({"path": "a.md"})),
            ("read_file", json!({"path": "b.md"})),
        ])]);
        let mut body = with(
            question("auto", "read both"),
            json!({"tools": tools(), "stream": true, "max_completion_tokens": 500}),
        );
        let asked = api.complete(&body).await;
        assert_eq!(asked.json["choices"][0]["finish_reason"], "tool_calls", "{vendor:?}");
        let calls = asked.message()["tool_calls"].as_array().unwrap();
        assert_eq!(calls[1]["function"], json!({"name": "read_file", "arguments": r#"{"path":"b.md"}"#}));
        let results = calls
            .iter()
            .zip(["A", "B"])
            .map(|(call, text)| json!({"role": "tool", "tool_call_id": call["id"], "content": text}));
        let said = json!({"role": "assistant", "content": null, "tool_calls": calls});
        body["messages"].as_array_mut().unwrap().extend([said].into_iter().chain(results));
        assert_eq!(api.complete(&body).await.text(), "re: read both");
        assert_eq!(model.last_asked().contents("tool"), ["A", "B"]);
        assert_holds(model.bodies().last().unwrap(), &[":500", "Reads a file"]);
    }
}

#[tokio::test]
async fn a_picture_reaches_each_vendor_in_its_own_form() {
    for (vendor, form) in [
        (Vendor::OpenAi, r#"{"type":"input_image","image_url":"data:image/png;base64,iVBORw0K"}"#),
        (Vendor::Anthropic, r#""source":{"type":"base64","media_type":"image/png","data":"iVBORw0K"}"#),
        (Vendor::Gemini, r#"{"inlineData":{"mimeType":"image/png","data":"iVBORw0K"}}"#),
        (Vendor::DeepSeek, r#"{"type":"image_url","image_url":{"url":"data:image/png;base64,iVBORw0K"}}"#),
    ] {
        let (mut stage, [model]) = Stage::with_vendors([vendor], "").await;
        assert_eq!(stage.start_api().await.complete(picture("caravan")).await.text(), "re: look");
        assert_holds(&model.bodies()[0], &[form]);
    }
}

#[tokio::test]
async fn claude_is_asked_to_cache_directly_and_through_a_reseller() {
    let yaml = "routing:\n  coding: openrouter/anthropic/claude-opus-5-6";
    let (mut stage, [claude, reseller]) = Stage::with_vendors([Vendor::Anthropic, Vendor::OpenRouter], yaml).await;
    let api = stage.start_api().await;
    api.ask("caravan", "hi").await.text();
    api.ask("caravan", "fix this sql").await.text();
    let (direct, mark) = (claude.last_body(), json!({"type": "ephemeral"}));
    assert_eq!(
        [&direct["system"][0], &direct["messages"][0]["content"][0], &reseller.last_body()]
            .map(|part| &part["cache_control"]),
        [&mark; 3]
    );
}

#[tokio::test]
async fn a_proxy_that_wants_responses_for_tools_gets_them_from_then_on() {
    let (mut stage, proxy) = (Stage::new().await, Model::of(Vendor::OpenAi).await);
    stage.set("LLM_PROVIDER", "openai").set("LLM_BASE_URL", &proxy.url).start();
    stage.telegram.private(FRIEND).ask("/team go", "The report is ready.").await;
    assert_eq!((proxy.take_refused().len(), proxy.bodies().len()), (1, 5));
}

#[tokio::test]
async fn a_vendor_that_is_named_uses_the_key_and_address_of_its_own_variables() {
    let (mut stage, claude) = (Stage::bare().await, Model::of(Vendor::Anthropic).await);
    stage.write("caravan.yaml", "providers:\n  Anthropic:\n");
    assert_holds(&stage.start().fails().await, &["Anthropic needs an API key. Set providers.anthropic.api_key"]);
    stage.write(
        ".env",
        format!("ANTHROPIC_API_KEY={}\nANTHROPIC_BASE_URL={}", model::KEY, claude.url.replace("/v1", "")),
    );
    stage.set("OPENAI_API_KEY", "sk-merely-found");
    let api = stage.start_api().await;
    assert_eq!(api.ask("auto", "hi").await.text(), "re: hi");
    assert!(!api.get("/v1/models").await.raw.contains("gpt"));
}

#[tokio::test]
async fn a_retired_id_is_told_its_successor() {
    let mut stage = Stage::new().await;
    let api = stage.set("LLM_MODEL", "deepseek-chat").start_api().await;
    stage.process().prints("Its successor is deepseek-flash").await;
    stage.telegram.private(FRIEND).ask("hi", "retired as of 2026-07-24. Its successor is deepseek-flash").await;
    stage.telegram.private(FRIEND).ask("/model qwen3-max", "Its successor is qwen4-max").await;
    api.ask("gpt-4", "hi").await.assert_error(404, "model_not_found", "Its successor is gpt-6.2-sol");
}
