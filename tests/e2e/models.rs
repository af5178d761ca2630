//! The path to a model: odd streams, retries, the fallback, and what the user is told.

use serde_json::json;

use crate::support::model::{KEY, NAME, Piece};
use crate::support::*;

async fn with_fallback(stage: &mut Stage) -> Model {
    let fallback = Model::start().await;
    stage.set("LLM_FALLBACK_BASE_URL", &fallback.url).set("LLM_FALLBACK_MODEL", NAME);
    fallback
}

#[tokio::test]
async fn passing_faults_are_retried_and_a_broken_start_never_shows() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::error(500, "oops"), Answer::Stream(Answer::words("half an ans"))]);
    let user = stage.telegram.private(FRIEND);
    user.ask("hello", "re: hello").await;
    assert_eq!((user.texts(), stage.model.asked().len()), (vec!["re: hello".to_owned()], 3));
}

#[tokio::test]
async fn the_fallback_answers_and_is_not_given_the_first_models_key() {
    let mut stage = Stage::new().await;
    let fallback = with_fallback(&mut stage).await;
    fallback.need_no_key();
    stage.model.script(|_| Answer::error(503, "overloaded"));
    stage.start();
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;
    assert_eq!(fallback.keys_seen(), [None]);
}

#[tokio::test]
async fn a_silent_model_times_out() {
    let mut stage = Stage::new().await;
    stage.model.script(|_| Answer::never());
    stage.set("LLM_TIMEOUT_SECONDS", "1").start();
    stage.telegram.private(FRIEND).ask("hello", "raise LLM_TIMEOUT_SECONDS").await;
}

#[tokio::test]
async fn each_models_fault_is_named_with_its_own_setting() {
    let mut stage = Stage::new().await;
    with_fallback(&mut stage).await;
    stage.set("LLM_MODEL", "retired").start();
    let told = stage.telegram.private(FRIEND).ask("hello", "⚠️").await;
    assert_holds(&told.text, &["no model retired", "LLM_MODEL", "correct LLM_FALLBACK_API_KEY"]);
}

#[tokio::test]
async fn refused_content_goes_to_no_other_vendor_and_spoils_no_later_turn() {
    let mut stage = Stage::new().await;
    let fallback = with_fallback(&mut stage).await;
    stage.model.answers([Answer::Whole(400, json!({"error": {"code": "content_filter", "message": "no"}}))]);
    stage.set("LLM_FALLBACK_API_KEY", KEY).start();
    let user = stage.telegram.private(FRIEND);
    user.ask("rude", "refused this content").await;
    user.ask("polite", "re: polite").await;
    assert_eq!((stage.model.last_asked().contents("user"), fallback.asked().len()), (vec!["polite"], 0));
}

#[tokio::test]
async fn history_gives_way_when_the_model_cannot_take_it() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match asked.contents("user").len() {
        ..=2 => Answer::usual(asked),
        _ => Answer::error(400, "This model's maximum context length is 8 tokens"),
    });
    let user = stage.telegram.private(FRIEND);
    for text in ["one", "two", "three"] {
        user.ask(text, &format!("re: {text}")).await;
    }
    assert_eq!(stage.model.last_asked().contents("user"), ["two", "three"]);
}

#[tokio::test]
async fn loose_servers_are_understood() {
    let stage = Stage::serving().await;
    let last_words = json!({"choices": [{"delta": {"content": "no done mark"}, "finish_reason": "stop"}]});
    stage.model.answers([
        Answer::Whole(200, json!({"choices": [{"message": {"content": "not streamed"}}]})),
        Answer::Stream(vec![Piece::Data(last_words.to_string())]),
        Answer::text("<think>hmm, well</think>\n\nthought over"),
        Answer::error(400, "Unrecognized request argument supplied: stream_options"),
        Answer::ending(Answer::words("ran out"), "length"),
    ]);
    let user = stage.telegram.private(FRIEND);
    for expected in
        ["not streamed", "no done mark", "thought over", "ran out\n\n✂️ The model reached its length limit here."]
    {
        assert_eq!(user.ask("go", expected).await.text, expected);
    }
    assert!(stage.model.last_asked().0["stream_options"].is_null());
}
