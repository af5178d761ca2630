//! QQ's WebSocket with each of its close codes, and its webhook.

use serde_json::{Value, json};

use crate::support::qq::{FRIEND, Mishap, SECRET, signed_call};
use crate::support::*;

const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;

/// Closes a connection that has worked, and returns the next greeting.
async fn after_close(stage: &Stage, code: Option<u16>) -> Value {
    stage.qq.private(FRIEND).ask("hi", "re: hi").await;
    let greetings = stage.qq.world().greetings.len();
    stage.qq.close(code);
    stage.qq.is_greeted(greetings + 1).await
}

#[tokio::test]
async fn a_routine_close_or_a_lost_network_resumes_and_misses_nothing() {
    let stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    for (round, code) in [Some(4009), None].into_iter().enumerate() {
        stage.qq.close(code);
        user.ask("sent in the gap", "re: sent in the gap").await;
        let greeting = stage.qq.is_greeted(round + 2).await;
        assert_eq!((&greeting["op"], &greeting["d"]["session_id"]), (&json!(RESUME), &json!("session2")));
    }
    stage.qq.send_frame(json!({"op": 7}).to_string());
    assert_eq!(stage.qq.is_greeted(4).await["op"], RESUME);
    assert_eq!(user.texts().len(), 2);
}

#[tokio::test]
async fn a_restart_resumes_from_the_last_event_that_was_stored() {
    let mut stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    user.ask("before", "re: before").await;
    stage.kill();
    user.say("while it was down");
    stage.start();
    user.sees("re: while it was down").await;
    assert_eq!(stage.qq.is_greeted(2).await["d"]["seq"], 2);
    assert_eq!(user.texts().len(), 2);
}

#[tokio::test]
async fn a_replayed_message_gets_one_answer() {
    let stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    let event = user.message(json!({"content": "once"}));
    stage.qq.dispatch(event.clone());
    stage.qq.close(Some(4009));
    stage.qq.dispatch(event);
    user.ask("next", "re: next").await;
    assert_eq!(user.texts(), ["re: once", "re: next"]);
}

#[tokio::test]
async fn too_fast_waits_and_then_resumes() {
    let mut stage = Stage::new().await;
    stage.with_qq().set("QQ_TIMEOUT_SECONDS", "2").start();
    stage.qq.is_connected().await;
    let closed = std::time::Instant::now();
    assert_eq!(after_close(&stage, Some(4008)).await["op"], RESUME);
    assert!(closed.elapsed().as_secs() >= 2, "it came back without resting");
    stage.process().prints("connecting too often").await;
}

#[tokio::test]
async fn a_bad_token_is_renewed_however_long_that_takes() {
    let stage = Stage::serving_qq().await;
    stage.qq.private(FRIEND).ask("hi", "re: hi").await;
    stage.qq.is_called("POST /v2/panels", |panel| panel["scope"] == "dm").await;
    stage.qq.world().tokens.clear();
    for mishap in [Mishap::Refuse(502, 0), Mishap::Refuse(200, 100_001)] {
        stage.qq.fail_once("getAppAccessToken", mishap);
    }
    stage.qq.close(Some(4004));
    let (first, second) = (stage.qq.is_greeted(1).await, stage.qq.is_greeted(2).await);
    assert!(first["d"]["token"] != second["d"]["token"] && second["op"] == RESUME);
    stage.qq.private(FRIEND).ask("again", "re: again").await;
}

#[tokio::test]
async fn a_dead_session_is_dropped_and_our_own_fault_is_reported() {
    let mut stage = Stage::serving_qq().await;
    for code in [4006, 4007, 4900, 4913, 4001, 4002, 4010, 4011, 4012] {
        assert_eq!(after_close(&stage, Some(code)).await["op"], IDENTIFY, "after {code}");
        if matches!(code, 4001 | 4002 | 4010..=4012) {
            stage.process().prints(&format!("with the code {code}, which points to a fault in Caravan")).await;
        }
    }
    stage.qq.send_frame(json!({"op": 9, "d": false}).to_string());
    assert_eq!(stage.qq.is_greeted(11).await["op"], IDENTIFY);
}

#[tokio::test]
async fn a_session_whose_resumes_keep_closing_is_given_up() {
    let stage = Stage::serving_qq().await;
    stage.qq.world().closes_resumes = true;
    after_close(&stage, Some(4009)).await;
    stage.qq.is_greeted(5).await;
    let kinds: Vec<Value> = stage.qq.world().greetings.iter().map(|greeting| greeting["op"].clone()).collect();
    assert_eq!(kinds, [IDENTIFY, RESUME, RESUME, RESUME, IDENTIFY]);
}

#[tokio::test]
async fn refused_intents_are_asked_for_no_more_and_buttons_go_with_theirs() {
    let mut stage = Stage::new().await;
    stage.qq.world().granted_intents = 1 << 25;
    stage.with_qq().start();
    stage.qq.is_connected().await;
    stage.qq.private(FRIEND).ask("/help", "回复数字选择").await;
    stage.qq.close(Some(4013));
    stage.process().prints("has not given this bot a right").await;
}

#[tokio::test]
async fn a_delisted_or_banned_bot_stops_and_says_so() {
    for (code, cause) in [(4914, "delisted"), (4915, "banned")] {
        let mut stage = Stage::serving_qq().await;
        stage.qq.close(Some(code));
        assert_holds(&stage.process().prints("ERROR Bot qq").await, &[cause]);
        assert_eq!(stage.cli_json(&["status"]).await["bots"][0]["state"], "stopped");
    }
}

#[tokio::test]
async fn a_connection_whose_heartbeats_go_unanswered_is_opened_again() {
    let mut stage = Stage::new().await;
    stage.qq.world().heartbeat_ms = 500;
    stage.with_qq().start();
    stage.qq.is_connected().await;
    stage.qq.private(FRIEND).ask("hi", "re: hi").await;
    until(|| stage.qq.world().heartbeats.contains(&json!(2)).then_some(()).ok_or("no heartbeat".into())).await;
    stage.qq.world().ignores_heartbeats = true;
    assert_eq!(stage.qq.is_greeted(2).await["op"], RESUME);
    stage.process().prints("went silent").await;
}

#[tokio::test]
async fn malformed_frames_and_unknown_events_are_skipped() {
    let mut stage = Stage::serving_qq().await;
    let deep = format!(r#"{{"op": 0, "t": "C2C_MESSAGE_CREATE", "d": {}}}"#, "[".repeat(50_000));
    for frame in ["", "{", "[]", r#"{"op": "x"}"#, r#"{"op": 99}"#, r#"{"op": 0}"#, &deep] {
        stage.qq.send_frame(frame);
    }
    stage.qq.send_frame(vec![0xff, 0xfe]);
    stage.qq.dispatch(json!({"op": 0, "t": "SOMETHING_NEW", "d": {}}));
    stage.qq.dispatch(
        json!({"op": 0, "t": "C2C_MESSAGE_CREATE", "d": {"id": 7, "message_scene": {"ext": ["auth_token=hidden"]}}}),
    );
    stage.qq.dispatch(json!({"op": 0, "t": "INTERACTION_CREATE", "d": null}));
    stage.qq.private(FRIEND).ask("hi", "re: hi").await;
    assert!(stage.qq.world().greetings.len() == 1 && !stage.process().output().contains("hidden"));
}

async fn serving_webhook() -> (Stage, String) {
    let mut stage = Stage::new().await;
    let address = stage.with_qq().set("QQ_WEBHOOK", "true").start().prints("Listening on ").await;
    (stage, format!("{address}/bots/qq"))
}

#[tokio::test]
async fn the_webhook_signs_the_published_example_and_nothing_that_could_be_an_event() {
    let (_stage, url) = serving_webhook().await;
    let validate = async |token: &str, time: &str| {
        client()
            .post(&url)
            .json(&json!({"op": 13, "d": {"plain_token": token, "event_ts": time}}))
            .send()
            .await
            .unwrap()
    };
    let signature = "87befc99c42c651b3aac0278e71ada338433ae26fcb24307bdc5ad38c1adc2d0\
                     1bcfcadc0842edac85e85205028a1132afe09280305f13aa6909ffc2d652c706";
    let proof: Value = validate("Arq0D5A61EgUu4OxUvOp", "1725442341").await.json().await.unwrap();
    assert_eq!(proof, json!({"plain_token": "Arq0D5A61EgUu4OxUvOp", "signature": signature}));
    assert_eq!(validate(r#"{"op":0}"#, "1725442341").await.status(), 400);
    assert_eq!(validate("", r#"1725442341{"op":0}"#).await.status(), 400);
}

#[tokio::test]
async fn the_webhook_stores_a_signed_event_before_it_answers_and_refuses_all_else() {
    let (mut stage, url) = serving_webhook().await;
    stage.model.answers([Answer::never()]);
    let user = stage.qq.private(FRIEND);
    let [forged, real] = ["forged", "real"].map(|text| user.message(json!({"content": text})).to_string());
    for (call, status) in [
        (client().post(&url).body(forged.clone()), 401),
        (signed_call(&url, "another-secret", 0, &forged), 401),
        (signed_call(&url, SECRET, 0, &real).body(forged.clone()), 401),
        (signed_call(&url, SECRET, 2 * 86_400, &forged), 401),
        (signed_call(&url, SECRET, 0, "{"), 400),
        (signed_call(&url, SECRET, 0, r#"{"op": 0, "t": "SOMETHING_NEW"}"#), 200),
        (signed_call(&url, SECRET, 0, &real), 200),
    ] {
        assert_eq!(call.send().await.unwrap().status(), status);
    }
    let again: Value = signed_call(&url, SECRET, 0, &real).send().await.unwrap().json().await.unwrap();
    assert_eq!(again, json!({"op": 12, "d": 0}));
    stage.model.is_asked(1).await;
    stage.kill();
    stage.start();
    user.sees("re: real").await;
    assert!(user.texts().len() == 1 && stage.qq.world().greetings.is_empty());
}
