//! What calls cost, and the caps.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::model::{NAME, Piece};
use crate::support::*;

/// A token of output costs a hundredth of a cent, and input is free.
async fn priced(caps: &str) -> Stage {
    let stage = Stage::new().await;
    stage.write(
        "caravan.yaml",
        format!("models:\n  {NAME}: {{input_price: 0, output_price: 100, longest_answer: 5000}}\ncaps: {{{caps}}}"),
    );
    stage
}

/// Each call writes as much as it is allowed: 50 cents' worth, unless it is told less.
fn spend_all_allowed(stage: &Stage) {
    stage.model.script(|asked| {
        let answer = Answer::usual(asked).costing(10, asked.0["max_tokens"].as_u64().unwrap_or(5000));
        answer.after(Piece::Sleep(std::time::Duration::from_millis(10)))
    });
}

async fn spent(stage: &Stage, person: &str) -> f64 {
    stage.cli_json(&["cost", person]).await[0]["days"][0]["total"]["cost"].as_f64().unwrap()
}

#[tokio::test]
async fn cost_shows_each_call_run_agent_person_and_day() {
    let mut stage = priced("").await;
    stage.start();
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    user.ask("hi", "re: hi").await;
    user.ask("/team plan a trip", "The report is ready.").await;
    user.sees("· $0.0120").await;
    let shown = user.ask("/cost", "$0.0150 of $10.00. Model calls: 5").await.text;
    assert_holds(
        &shown,
        &["leader: $0.0060 · 140 in (0 cached), 60 out", "/team plan a trip: $0.0120", "stand-in: $0.0030", "By day"],
    );
    assert!(!shown.contains("Everyone"));
    let everyone = operator.ask("/cost", "User200: $0.0150").await.text;
    assert!(!everyone.contains("trip"));
    stage.stop().await;
    assert_holds(&stage.cli(&["cost"]).await, &["Everyone, today: $0.0150", "writer: $0.0030"]);
    let day = &stage.cli_json(&["cost", "200"]).await[0]["days"][0];
    assert_eq!((&day["by_agent"]["chat"]["cost"], day["calls"].as_array().unwrap().len()), (&json!(0.003), 5));
}

#[tokio::test]
async fn a_run_pauses_at_two_dollars_and_only_the_operator_lets_it_go_on_from_where_it_was() {
    let mut stage = priced("").await;
    spend_all_allowed(&stage);
    stage.start();
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    let paused = user.ask("/oasis Open?", "cap of $2.00 for one run. It is paused").await;
    assert!(paused.buttons.iter().all(|(label, _)| label == "Posts") && spent(&stage, "200").await <= 2.0);
    let (question, calls) = (operator.sees("Work for User200 is paused").await, stage.model.asked().len());
    user.ask("/retry", "It is paused").await;
    user.press(&question, "go on");
    user.sees("Only the operator").await;
    assert_eq!((stage.model.asked().len(), operator.texts().len()), (calls, 1));
    stage.model.answers([]);
    stage.restart().await;
    operator.press(&question, "go on");
    operator.press(&question, "go on");
    user.sees("The verdict is yes.").await;
    operator.sees("raised already").await;
    assert_eq!(stage.model.asked().len(), 9);
}

#[tokio::test]
async fn a_days_cap_is_each_payers_own_and_outlasts_a_restart() {
    let mut stage = priced("day_dollars: 0.8").await;
    spend_all_allowed(&stage);
    stage.start();
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    user.ask("one", "re: one").await;
    stage.restart().await;
    for text in ["two", "three"] {
        user.ask(text, "cap of $0.80 for one day").await;
    }
    stage.telegram.in_group(GROUP, FRIEND).ask("@caravan_bot hi", "re:").await;
    stage.model.answers([]);
    operator.press(&operator.sees("Work for User200 is paused").await, "go on");
    user.sees("re: two").await;
    user.sees("re: three").await;
    user.ask("/cost", "of $1.60").await;
    assert_eq!(operator.texts().len(), 1);
}

#[tokio::test]
async fn in_their_own_chat_the_operator_has_the_button_on_the_pause_itself() {
    let mut stage = priced("run_dollars: 0.3").await;
    stage.start();
    let operator = stage.telegram.private(OPERATOR);
    operator.press(&operator.ask("hi", "cap of $0.30 for one run").await, "go on");
    operator.sees("re: hi").await;
}

#[tokio::test]
async fn calls_side_by_side_cannot_pass_a_cap_together() {
    let mut stage = priced("").await;
    spend_all_allowed(&stage);
    let api = stage.start_api().await;
    let responses = join_all((0..60).map(|_| api.ask(NAME, "hi"))).await;
    let total = spent(&stage, "operator").await;
    assert!((9.5..=10.0).contains(&total), "${total}");
    responses.iter().find(|got| got.status != 200).unwrap().assert_error(
        429,
        "insufficient_quota",
        "cap of $10.00 for one day",
    );
    stage.telegram.private(OPERATOR).sees("is paused").await;
    stage.cli(&["cost", "operator", "--raise"]).await;
    api.ask(NAME, "hi").await.text();
    assert_eq!(stage.telegram.private(OPERATOR).texts().len(), 1);
}

#[tokio::test]
async fn a_model_with_no_price_is_capped_in_tokens() {
    let mut stage = Stage::new().await;
    stage.model.script(|asked| Answer::usual(asked).costing(1_999_000, 10));
    let api = stage.start_api().await;
    api.ask("team/general", "go").await.assert_error(429, "insufficient_quota", "cap of 2000000 tokens for one run");
    for _ in 0..24 {
        api.ask(NAME, "hi").await.text();
    }
    api.ask(NAME, "hi").await.text();
    assert_eq!(stage.model.last_asked().0["max_tokens"], 8192);
    api.ask(NAME, "hi").await.assert_error(429, "insufficient_quota", "cap of 50000000 tokens for one day");
}

#[tokio::test]
async fn broken_and_abandoned_attempts_count_so_a_retry_loop_meets_the_cap() {
    let mut stage = priced("day_dollars: 1").await;
    stage.model.script(|_| Answer::Stream(Answer::words(&"la ".repeat(4000))));
    let api = stage.start_api().await;
    api.ask("caravan", "hi").await.assert_error(429, "insufficient_quota", "for one day");
    assert_eq!((stage.model.asked().len(), spent(&stage, "operator").await), (2, 0.6));
}

#[tokio::test]
async fn what_was_reserved_at_a_crash_counts_against_the_cap() {
    let mut stage = priced("day_dollars: 0.8").await;
    stage.model.script(|_| Answer::never());
    stage.start();
    let user = stage.telegram.private(FRIEND);
    user.say("hi");
    stage.model.is_asked(1).await;
    user.ask("/status", "Answering").await;
    stage.kill();
    stage.start();
    user.sees("for one day").await;
    assert_eq!(stage.model.asked().len(), 1);
}

#[tokio::test]
async fn a_resellers_own_figure_is_what_is_charged() {
    let (mut stage, [reseller]) =
        Stage::with_vendors([Vendor::OpenRouter], "routing: {chat: openrouter/some/model}").await;
    let choices = json!([{"message": {"content": "ok"}, "finish_reason": "stop"}]);
    reseller.answers([Answer::Whole(
        200,
        json!({"choices": choices, "usage": {"prompt_tokens": 5, "completion_tokens": 5, "cost": 0.25}}),
    )]);
    stage.start_api().await.ask("auto", "hi").await.text();
    assert_eq!(spent(&stage, "operator").await, 0.25);
}

#[tokio::test]
async fn a_resellers_model_with_no_listed_price_cannot_pass_a_cap_either() {
    let yaml = "routing: {chat: openrouter/some/model}\ncaps: {day_dollars: 1}";
    let (mut stage, [reseller]) = Stage::with_vendors([Vendor::OpenRouter], yaml).await;
    let choices = json!([{"message": {"content": "ok"}, "finish_reason": "stop"}]);
    let body = json!({"choices": choices, "usage": {"prompt_tokens": 5, "completion_tokens": 4000, "cost": 0.1}});
    reseller.script(move |_| Answer::Whole(200, body.clone()));
    let api = stage.start_api().await;
    join_all((0..40).map(|_| api.ask("auto", "hi"))).await;
    assert!((0.5..=1.0).contains(&spent(&stage, "operator").await));
}

#[tokio::test]
async fn a_call_that_is_given_up_counts_for_the_time_that_it_had_to_reason() {
    let mut stage = priced("").await;
    stage.model.answers([Answer::Hang]);
    stage.set("LLM_TIMEOUT_SECONDS", "1").start_api().await.ask(NAME, "hi").await.text();
    assert!(spent(&stage, "operator").await >= 0.008);
}
