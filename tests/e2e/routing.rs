//! Which model a message goes to.

use serde_json::json;

use crate::support::Vendor::*;
use crate::support::*;
use crate::vendors::picture;

#[tokio::test]
async fn route_needs_no_key_no_model_and_no_gateway() {
    let mut stage = Stage::bare().await;
    assert_eq!(stage.cli(&["route", "--json", "hello"]).await, r#"{"class":"chat","models":[]}"#);
    stage.set("LLM_PROVIDER", "deepseek");
    for (text, class) in [
        ("", "chat"),
        ("what's the dress code at a garden party", "chat"),
        ("今天好累啊", "chat"),
        ("Write a short poem about rain", "writing"),
        ("帮我把这段话润色一下", "writing"),
        ("What is the probability of two sixes in three rolls?", "reasoning"),
        ("证明根号２是无理数", "reasoning"),
        ("--force push broke my git branch", "coding"),
        ("这个Ｐｙｔｈｏｎ脚本报错了", "coding"),
    ] {
        assert_eq!(stage.cli_json(&["route", text]).await["class"], class, "for {text:?}");
    }
    assert_eq!(stage.cli(&["route", "debug this"]).await, "coding: deepseek-v4-pro → deepseek-flash");
}

#[tokio::test]
async fn chains_come_from_the_providers_with_the_reseller_last_or_from_the_settings() {
    let (stage, _) = Stage::with_vendors(
        [OpenRouter, Anthropic, DeepSeek],
        "routing:\n  Writing: [DeepSeek-Flash, anthropic/claude-next]",
    )
    .await;
    let chat = ["claude-haiku-5-5", "deepseek-flash", "claude-sonnet-5-6", "openrouter/deepseek/deepseek-v4-pro"];
    assert_eq!(stage.cli_json(&["route", "hi"]).await["models"], json!(chat));
    assert_eq!(stage.cli_json(&["route", "translate this"]).await["models"], json!(["deepseek-flash", "claude-next"]));
    for (yaml, expected) in [
        ("routing:\n  chat: deepseek-flsh", "line 6: routing.chat: there is no deepseek-flsh; write deepseek-flash"),
        ("routing:\n  codin: x", "line 6: routing.codin: there is no such setting; write coding"),
        ("agents:\n  a:\n    backups: nobody", "line 7: agents.a.backups: there is no nobody"),
        ("agents:\n  a:\n    keys: {deepseek: k}", "line 7: agents.a.keys.deepseek: none of this agent's models"),
        (
            "  local: {base_url: 'http://127.0.0.1:1'}",
            "line 5: providers.local: The model has no name. Set providers.local.models",
        ),
        ("  qwen: {api_key: '${UNSET}'}", "the variable UNSET is not set"),
        ("model: {base_url: 'https://deepseek.com'}", "line 5: model.base_url: that is the vendor's website"),
        ("caps: {day_dollars: lots}", "line 5: caps.day_dollars: write a number"),
    ] {
        stage.configure(yaml);
        assert_holds(&stage.run(&["route", "hi"]).fails().await, &[expected]);
    }
}

#[tokio::test]
async fn each_message_gets_its_class_and_a_follow_up_stays_with_its_model() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    stage.start();
    let user = stage.telegram.private(FRIEND);
    let talk = [
        ("hi", "haiku"),
        ("fix this sql", "opus"),
        ("make it shorter", "opus"),
        ("再短一点", "opus"),
        ("good night", "haiku"),
    ];
    for (text, model) in talk {
        user.ask(text, &format!("re: {text}")).await;
        assert_holds(claude.last_asked().0["model"].as_str().unwrap(), &[model]);
    }
    assert_eq!(claude.asked().len(), talk.len());
    let messages = json!([{"role": "user", "content": "fix this sql"}, {"role": "assistant", "content": "…"}, {"role": "user", "content": "make it shorter"}]);
    stage.api().await.complete(json!({"model": "auto", "messages": messages})).await.text();
    assert_eq!(claude.last_asked().0["model"], "claude-opus-5-6");
}

#[tokio::test]
async fn model_shows_why_and_pins_for_one_chat() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    stage.start();
    let (user, model_used) = (stage.telegram.private(FRIEND), || claude.last_asked().0["model"].clone());
    user.ask("write a poem", "re:").await;
    let shown = user.ask("/model", "came from claude-sonnet-5-6. The message read as writing, by: poem").await;
    assert_holds(&shown.text, &["coding: claude-opus-5-6 → claude-sonnet-5-6"]);
    user.press(&shown, "claude-opus-5-6");
    user.sees("pinned to claude-opus-5-6").await;
    stage.restart().await;
    user.ask("hi", "re: hi").await;
    assert_eq!(model_used(), "claude-opus-5-6");
    stage.telegram.private(OPERATOR).ask("hi", "re: hi").await;
    assert_eq!(model_used(), "claude-haiku-5-5");
    user.ask("/model nothing", "There is no nothing here").await;
    user.ask("/model auto", "chosen for each message").await;
    stage.telegram.in_group(GROUP, 301).ask("/model claude-opus-5-6", "only this group's admins").await;
}

#[tokio::test]
async fn pictures_and_long_texts_go_to_a_model_that_can_take_them() {
    let yaml = "routing:\n  chat: deepseek/small\nmodels:\n  Small: {window: 1000, takes: text}";
    let (mut stage, [deepseek]) = Stage::with_vendors([DeepSeek], yaml).await;
    let api = stage.start_api().await;
    for body in [question("auto", "hi"), picture("auto"), question("auto", &"la ".repeat(2000))] {
        api.complete(body).await.text();
    }
    assert_eq!(
        Vec::from_iter(deepseek.asked().iter().map(|asked| &asked.0["model"])),
        ["small", "deepseek-flash", "deepseek-flash"]
    );

    let mut stage = Stage::new().await;
    let api = stage.set("LLM_MODEL", "deepseek-v4-pro").start_api().await;
    api.complete(picture("auto")).await.assert_error(400, "invalid_request", "it takes no image");
    assert!(stage.model.bodies().is_empty());
}

#[tokio::test]
async fn what_openclaw_adds_to_a_message_does_not_route_it() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    let api = stage.start_api().await;
    for (text, model) in [("hello", "claude-haiku-5-5"), ("write a poem", "claude-sonnet-5-6")] {
        let said =
            format!("[Tue 2027-01-05 20:08 UTC] {text}\n\nRuntime: agent=main | os=Linux 7.3 (x64) | shell=bash");
        let messages = [said.as_str(), "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnone"]
            .map(|text| json!({"role": "user", "content": text}));
        api.complete(json!({"model": "auto", "messages": messages})).await.text();
        assert_eq!(claude.last_asked().0["model"], model);
    }
}
