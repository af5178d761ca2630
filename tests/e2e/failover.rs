//! Health, backups, and what the operator hears and can do.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::Vendor::*;
use crate::support::model::KEY;
use crate::support::*;

const TWO: &str = "routing:\n  chat: [dashscope/first, deepseek/second]\n";

async fn health_file(stage: &Stage, wanted: impl Fn(&Value) -> bool) -> Value {
    until(|| {
        let text = std::fs::read_to_string(stage.path("health-state.json")).unwrap_or_default();
        serde_json::from_str(&text).ok().filter(&wanted).ok_or(text)
    })
    .await
}

#[tokio::test]
async fn with_the_first_model_dead_a_thousand_requests_get_a_thousand_answers() {
    let (mut stage, [first, second]) =
        Stage::with_vendors([DashScope, DeepSeek], &format!("{TWO}failover:\n  probe_seconds: 600")).await;
    first.script(|_| Answer::error(500, "dead"));
    let api = stage.start_api().await;
    let client = async |_| {
        for round in 0..250 {
            let got = if round % 2 == 0 { api.ask("first", "hi").await } else { api.stream("auto", "hi").await };
            assert_eq!(got.text(), "re: hi");
        }
    };
    join_all((0..4).map(client)).await;
    assert!(second.asked().len() == 1000 && first.asked().len() <= 9, "{} went to the dead one", first.asked().len());
}

#[tokio::test]
async fn the_operator_hears_once_of_a_switch_an_exhausted_chain_and_a_return() {
    let (mut stage, [first, second]) =
        Stage::with_vendors([DashScope, DeepSeek], &format!("{TWO}failover:\n  probe_seconds: 1")).await;
    first.script(|_| Answer::error(500, "disk on fire"));
    stage.start();
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    user.ask("one", "re: one").await;
    health_file(&stage, |state| {
        state["agents"]["first"]["status"] == "degraded" && state["is_failover_active"] == false
    })
    .await;
    for text in ["two", "three"] {
        user.ask(text, "re: ").await;
    }
    assert_holds(&operator.sees("Switched from first to second").await.text, &["disk on fire"]);
    let state = health_file(&stage, |state| state["agents"]["first"]["status"] == "failed").await;
    assert_eq!((&state["telegram_active_agent"], &state["is_failover_active"]), (&json!("second"), &json!(true)));
    assert_eq!(state["pairs"][0], json!({"primary": "first", "backup": "second", "role": "chat"}));

    second.script(|_| Answer::error(402, "Insufficient Balance"));
    for text in ["four", "five"] {
        user.ask(text, "out of credit").await;
    }
    assert_holds(&operator.sees("No model of the chain answers").await.text, &["disk on fire", "Insufficient Balance"]);

    let earlier = first.asked().len();
    first.script(|_| Answer::text("OK"));
    operator.sees("first answers again").await;
    let probes = &first.asked()[earlier..];
    assert!(
        probes.len() == 3 && probes.iter().all(|probe| probe.0.to_string().len() < 250 && probe.0["max_tokens"] == 16)
    );
    user.ask("six", "OK").await;
    assert_eq!((operator.texts().len(), first.asked().len()), (3, earlier + 4));
    let log = stage.cli(&["failover", "log"]).await;
    assert!(log.lines().count() == 3 && log.contains("Switched from first"), "{log}");
}

#[tokio::test]
async fn an_operator_who_has_seen_the_failure_is_not_told_again() {
    let stage = Stage::serving().await;
    stage.model.script(|_| Answer::error(402, "no credit"));
    let operator = stage.telegram.private(OPERATOR);
    operator.ask("hi", "out of credit").await;
    operator.settles().await;
    assert_eq!(operator.texts().len(), 2);
}

#[tokio::test]
async fn the_operator_moves_traffic_by_hand_with_or_without_a_gateway() {
    let (mut stage, [first, second]) = Stage::with_vendors([DashScope, DeepSeek], TWO).await;
    assert_holds(&stage.run(&["failover", "to", "third"]).fails().await, &["There is no third here", "second"]);
    assert_holds(&stage.cli(&["failover", "to", "SECOND"]).await, &["second comes first"]);
    let api = stage.start_api().await;
    api.ask("auto", "hi").await.text();
    assert_eq!((first.asked().len(), second.asked().len()), (0, 1));
    assert_holds(&stage.cli(&["failover", "restore"]).await, &["Chat goes to first"]);
    api.ask("auto", "hi").await.text();
    first.script(|_| Answer::error(401, "revoked"));
    let shown = stage.cli(&["failover", "once"]).await.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_holds(&shown, &["first degraded The API key was refused", "providers.dashscope.api_key", "second healthy"]);
}

#[tokio::test]
async fn an_agent_has_its_own_keys_and_then_its_backups() {
    let yaml = "routing: {chat: front}\nagents:\n  front:\n    persona: Answers in verse.\n    models: [deepseek-flash]\n    backups: [spare]\n\
                \x20   keys: {deepseek: '${FRONT_KEY}'}\n  spare: {models: anthropic/claude-haiku-5-5}\n  engineer: {models: claude-opus-5-6}";
    let (mut stage, [deepseek, claude]) = Stage::with_vendors([DeepSeek, Anthropic], yaml).await;
    let api = stage.set("FRONT_KEY", &format!("{KEY}-own")).start_api().await;
    api.ask("caravan", "hi").await.text();
    api.ask("deepseek-flash", "hi").await.text();
    assert_eq!(deepseek.keys_seen(), [Some(format!("{KEY}-own")), Some(KEY.to_owned())]);
    deepseek.answers([Answer::error(401, "revoked")]);
    api.ask("caravan", "hi").await.text();
    assert_holds(claude.last_asked().system(), &["Answers in verse."]);
    stage.telegram.private(OPERATOR).sees("agents.front.keys.deepseek").await;
    let state = stage.cli_json(&["failover", "status"]).await;
    assert_eq!(
        (&state["telegram_active_agent"], &state["models"]["deepseek-flash"]["status"]),
        (&json!("spare"), &json!("healthy"))
    );

    claude.answers([Answer::delegate(&[("engineer", "say hello")])]);
    api.ask("team/general", "go").await.text();
    let engineer = claude.asked().into_iter().find(|asked| asked.role() == Role::Member("Engineer".into()));
    assert_eq!(engineer.unwrap().0["model"], "claude-opus-5-6");
}

#[tokio::test]
async fn the_eight_agent_preset_uses_whichever_providers_there_are() {
    let (stage, _) =
        Stage::with_vendors([Gemini, DeepSeek, DashScope, Anthropic, OpenRouter], "preset: eight-agents").await;
    let state = stage.cli_json(&["failover", "status"]).await;
    let providers = (1..=8).map(|number| state["agents"][format!("agent{number}")]["provider"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(providers).join(" "),
        "gemini deepseek deepseek anthropic anthropic dashscope dashscope dashscope"
    );
    assert_eq!(state["pairs"][3], json!({"primary": "agent4", "backup": "agent8", "role": "Technical"}));

    let (stage, _) = Stage::with_vendors([Anthropic], "preset: eight-agents").await;
    assert_eq!(
        stage.cli_json(&["route", "fix this sql"]).await["models"],
        json!(["claude-opus-5-6", "claude-haiku-5-5"])
    );
    assert_eq!(stage.cli_json(&["route", "prove it by induction"]).await["models"], json!(["claude-haiku-5-5"]));
}

#[tokio::test]
async fn a_long_rate_limit_is_a_switch() {
    let (mut stage, [first, _]) = Stage::with_vendors([DashScope, DeepSeek], TWO).await;
    first.answers([Answer::Raw(429, ("retry-after", "3600".into()), "{}".into())]);
    stage.start_api().await.ask("auto", "hi").await.text();
    stage.telegram.private(OPERATOR).sees("Switched from first to second").await;
    health_file(&stage, |state| state["is_failover_active"] == true).await;
}
