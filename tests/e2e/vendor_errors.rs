//! Each way in which a vendor can refuse, and what is done about it.

use serde_json::{Value, json};

use crate::support::Vendor::*;
use crate::support::model::{KEY, Piece};
use crate::support::*;

fn error(status: u16, error: Value) -> Answer {
    Answer::Whole(status, json!({"error": error}))
}

fn coded(status: u16, code: &str) -> Answer {
    error(status, json!({"message": "refused", "type": "invalid_request_error", "code": code}))
}

fn after(status: u16, header: &'static str, value: &str) -> Answer {
    Answer::Raw(status, (header, value.to_owned()), json!({"error": {"message": "later"}}).to_string())
}

/// What became of two requests, while a model gave one answer to all.
#[derive(Debug, PartialEq)]
struct Outcome {
    /// How often each request asked it.
    tries: [usize; 2],
    /// Whether the fallback answered.
    fails_over: bool,
    /// The kind of fault that counts against its health.
    fault: Option<String>,
}

async fn outcome(vendor: Vendor, answer: Answer) -> (Outcome, api::Got) {
    let spare = if vendor == DeepSeek { DashScope } else { DeepSeek };
    let yaml = format!("routing:\n  chat: [{}/first, {}/second]", vendor.id(), spare.id());
    let (mut stage, [model, _]) =
        Stage::with_vendors([vendor, spare], &format!("{yaml}\nfailover:\n  probe_seconds: 600")).await;
    model.script(move |_| answer.clone());
    let api = stage.start_api().await;
    let first = api.stream("caravan", "hi").await;
    let tries = model.asked().len();
    let fault =
        stage.cli_json(&["failover", "status"]).await["models"]["first"]["fault"]["kind"].as_str().map(str::to_owned);
    api.stream("caravan", "hi").await;
    (Outcome { tries: [tries, model.asked().len() - tries], fails_over: first.raw.contains("re: "), fault }, first)
}

async fn check(
    cases: impl IntoIterator<Item = (Vendor, Answer)>,
    tries: [usize; 2],
    fails_over: bool,
    fault: &str,
) -> Vec<api::Got> {
    let expected = Outcome { tries, fails_over, fault: (!fault.is_empty()).then(|| fault.to_owned()) };
    let mut responses = Vec::new();
    for (case, (vendor, answer)) in cases.into_iter().enumerate() {
        let (outcome, response) = outcome(vendor, answer).await;
        assert_eq!(outcome, expected, "case {case}: {}", response.raw);
        responses.push(response);
    }
    responses
}

#[tokio::test]
async fn a_servers_error_is_retried_and_then_failed_over() {
    let page = Answer::Raw(502, ("content-type", "text/html".into()), "<html>Bad gateway</html>".into());
    let cases = [408, 409, 500, 504].map(|status| Answer::error(status, "oops")).into_iter().chain([page]);
    check(cases.map(|answer| (DashScope, answer)), [2, 1], true, "down").await;
    check([(OpenAi, after(500, "x-should-retry", "false"))], [1, 1], true, "down").await;
}

#[tokio::test]
async fn an_overload_fails_over_at_once_and_rests_the_model() {
    let overloaded = error(529, json!({"type": "overloaded_error", "message": "Overloaded"}));
    let loading = error(503, json!({"code": 503, "message": "Loading model", "type": "unavailable_error"}));
    check([(Anthropic, overloaded), (DashScope, loading)], [1, 0], true, "overloaded").await;
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_if_short_and_otherwise_rested() {
    let date = jiff::fmt::rfc2822::DateTimePrinter::new()
        .timestamp_to_rfc9110_string(&(jiff::Timestamp::now() + std::time::Duration::from_mins(5)));
    let long = [
        (OpenAi, after(429, "retry-after", "60")),
        (Anthropic, after(429, "retry-after", &date.unwrap())),
        (OpenRouter, after(402, "retry-after", "60")),
        (
            DashScope,
            error(429, json!({"code": "insufficient_quota", "message": "check your plan and billing details"})),
        ),
        (DashScope, coded(429, "Throttling.RateQuota")),
    ];
    check(long, [1, 0], true, "throttled").await;
    let (mut stage, [model, spare]) = Stage::with_vendors([OpenAi, DeepSeek], "").await;
    model.answers([after(429, "retry-after-ms", "20")]);
    stage.start_api().await.ask("auto", "hi").await.text();
    assert_eq!((model.asked().len(), spare.asked().len()), (2, 0));
}

#[tokio::test]
async fn geminis_exhausted_resource_goes_by_its_delay_unless_it_is_the_days() {
    let exhausted = |quota: &str, delay: &str| {
        let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]);
        let error = json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "check your billing details", "details": details});
        (Gemini, Answer::Whole(429, json!([{"error": error}])))
    };
    check(
        [exhausted("RequestsPerMinute", "40s"), exhausted("RequestsPerDayPerModel", "0.01s")],
        [1, 0],
        true,
        "throttled",
    )
    .await;
    assert_eq!(outcome(Gemini, exhausted("RequestsPerMinute", "0.01s").1).await.0.tries[0], 2);
}

#[tokio::test]
async fn no_credit_rests_the_key_and_fails_over() {
    let limit =
        json!({"type": "rate_limit_error", "message": "no", "details": {"error_code": "enforced_spend_limit_reached"}});
    let cases = [
        (OpenAi, coded(429, "insufficient_quota")),
        (OpenAi, coded(429, "credit_balance_exhausted")),
        (OpenAi, coded(429, "project_spend_limit_exceeded")),
        (DeepSeek, Answer::error(402, "Insufficient Balance")),
        (Anthropic, error(429, limit)),
        (Anthropic, Answer::error(400, "Your credit balance is too low")),
        (DashScope, coded(400, "Arrearage")),
    ];
    check(cases, [1, 0], true, "billing").await;
}

#[tokio::test]
async fn a_refused_key_is_rested_and_failed_over() {
    let invalid = error(400, json!({"code": 400, "status": "INVALID_ARGUMENT", "message": "API key not valid."}));
    check(
        [(OpenAi, Answer::error(401, "no")), (Anthropic, Answer::error(403, "no")), (Gemini, invalid)],
        [1, 0],
        true,
        "key",
    )
    .await;
}

#[tokio::test]
async fn a_missing_model_or_a_closed_region_is_rested_and_failed_over() {
    let ollama = Answer::Whole(404, json!({"error": "model not found, try pulling it first"}));
    let missing = [
        (DashScope, ollama),
        (OpenAi, coded(400, "model_not_found")),
        (DeepSeek, Answer::error(400, "Model Not Exist")),
    ];
    check(missing, [1, 0], true, "no_such_model").await;
    let closed = [
        (OpenAi, coded(403, "unsupported_country_region_territory")),
        (Gemini, Answer::error(400, "User location is not supported")),
    ];
    check(closed, [1, 0], true, "region").await;
}

#[tokio::test]
async fn an_overflow_goes_to_the_next_model_and_rests_nothing() {
    let window = json!({"type": "message_delta", "delta": {"stop_reason": "model_context_window_exceeded"}});
    let cases = [
        (OpenAi, coded(400, "context_length_exceeded")),
        (DeepSeek, Answer::error(400, "This model's maximum context length is 8 tokens")),
        (Anthropic, Answer::error(400, "prompt is too long: 9 tokens > 8")),
        (Gemini, Answer::error(400, "The input exceeds the maximum number of tokens allowed")),
        (DashScope, Answer::error(400, "the request exceeds the available context size")),
        (DashScope, Answer::error(400, "Range of input length should be [1, 8]")),
        (OpenRouter, Answer::error(413, "large")),
        (Anthropic, Answer::events([window])),
    ];
    check(cases, [1, 1], true, "").await;
}

#[tokio::test]
async fn a_parameter_that_is_named_is_repaired_once_and_then_failed_over() {
    check([(DashScope, Answer::error(400, "Unrecognized request argument: stream_options"))], [2, 2], true, "").await;
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    let forced = json!({"temperature": 0.2, "tools": crate::vendors::tools(), "tool_choice": "required"});
    assert_eq!(stage.start_api().await.complete(with(question("auto", "hi"), forced)).await.text(), "re: hi");
    assert_eq!(claude.take_refused().len(), 2);
}

#[tokio::test]
async fn a_thought_whose_prefix_has_changed_is_left_out_on_a_second_try() {
    let (mut stage, [claude]) = Stage::with_vendors([Anthropic], "").await;
    claude.answers([Answer::calls(&[("read_file", json!({}))])]);
    let (api, session) = (stage.start_api().await, json!({"session_id": "s", "tools": crate::vendors::tools()}));
    let call =
        api.complete(with(question("caravan", "read"), session.clone())).await.message()["tool_calls"][0].clone();
    let messages =
        json!([{"role": "system", "content": "new"}, {"role": "tool", "tool_call_id": call["id"], "content": "text"}]);
    assert_eq!(api.complete(with(json!({"messages": messages}), session)).await.text(), "re: read");
    assert_eq!(claude.take_refused(), ["Invalid `signature` in `thinking` block"]);
}

#[tokio::test]
async fn refused_content_is_told_and_goes_no_further() {
    let cases = [
        (
            OpenRouter,
            error(403, json!({"code": 403, "message": "This model requires moderation. Your input was flagged"})),
        ),
        (DashScope, coded(400, "DataInspectionFailed")),
        (DeepSeek, Answer::ending(Vec::new(), "content_filter")),
        (
            OpenAi,
            Answer::events([
                json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "content_filter"}}}),
            ]),
        ),
        (Anthropic, Answer::events([json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}})])),
        (Gemini, Answer::events([json!({"candidates": [{"finishReason": "SAFETY"}]})])),
        (Gemini, Answer::events([json!({"promptFeedback": {"blockReason": "OTHER"}})])),
    ];
    check(cases, [1, 1], false, "")
        .await
        .iter()
        .for_each(|got| got.assert_error(400, "content_filter", "refused this content"));
}

#[tokio::test]
async fn any_other_refusal_is_the_callers_fault() {
    let cases = [
        (OpenAi, Answer::error(400, "a bad schema")),
        (DeepSeek, Answer::Whole(422, json!({"detail": "a bad schema"}))),
    ];
    check(cases, [1, 1], false, "")
        .await
        .iter()
        .for_each(|got| got.assert_error(400, "invalid_request", "a bad schema"));
}

#[tokio::test]
async fn an_error_inside_a_200_counts_as_it_would_outside() {
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    check([(Anthropic, Answer::events([overloaded]))], [1, 0], true, "overloaded").await;
    let limited = json!({"error": {"code": 429, "message": "slow down"}});
    let failed =
        json!({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded", "message": "no"}}});
    let cases = [
        (OpenRouter, Answer::events([limited.clone()])),
        (OpenRouter, Answer::Whole(200, limited)),
        (OpenAi, Answer::events([failed])),
    ];
    check(cases, [1, 0], true, "throttled").await;
}

#[tokio::test]
async fn a_stream_with_no_finish_is_a_failure_and_no_partial_call_is_handed_on() {
    let call = json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "read_file", "arguments": "{}"}}]});
    let cut = [OpenAi, Anthropic, Gemini, DashScope]
        .map(|vendor| (vendor, Answer::Stream(vec![Answer::delta(call.clone())])));
    let malformed = (Gemini, Answer::events([json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})]));
    let responses = check(cut.into_iter().chain([malformed]), [2, 1], true, "down").await;
    assert!(responses.iter().all(|got| !got.raw.contains("read_file")));
}

#[tokio::test]
async fn a_hang_and_a_stalled_stream_fail_over_and_comments_count_as_life() {
    let (mut stage, spare) = (Stage::new().await, Model::start().await);
    stage
        .set("LLM_FALLBACK_BASE_URL", &spare.url)
        .set("LLM_FALLBACK_MODEL", model::NAME)
        .set("LLM_FALLBACK_API_KEY", KEY);
    let slow = (0..8)
        .fold(Answer::text("slow"), |answer, _| answer.after(Piece::Sleep(std::time::Duration::from_millis(300))));
    stage.model.answers([slow, Answer::Hang, Answer::never()]);
    let api = stage.set("LLM_TIMEOUT_SECONDS", "2").start_api().await;
    for expected in ["slow", "re: hi", "re: hi"] {
        assert_eq!(api.stream("auto", "hi").await.text(), expected);
    }
    let health = &stage.cli_json(&["failover", "status"]).await["models"][model::NAME];
    assert_eq!((&health["status"], &health["fault"]["kind"]), (&json!("failed"), &json!("silent")));
}

#[tokio::test]
async fn the_next_key_takes_over_from_one_that_is_refused_unpaid_or_throttled() {
    let mut stage = Stage::new().await;
    stage.model.answers([coded(429, "insufficient_quota"), after(429, "retry-after", "60")]);
    let api = stage.set("LLM_API_KEY", &format!("sk-wrong, {KEY}-1,{KEY}-2,{KEY}-3")).start_api().await;
    for _ in 0..2 {
        assert_eq!(api.ask("auto", "hi").await.text(), "re: hi");
    }
    let seen: Vec<String> = stage.model.keys_seen().into_iter().flatten().map(|key| key.replace(KEY, "")).collect();
    assert_eq!(seen, ["sk-wrong", "-1", "-2", "-3", "-3"]);
}
