//! OneBot v11, in both directions.

use serde_json::json;

use crate::support::onebot::{ACCOUNT, TOKEN};
use crate::support::*;

async fn serving() -> Stage {
    let mut stage = Stage::new().await;
    stage.with_onebot().set("ONEBOT_TIMEOUT_SECONDS", "3").start();
    stage.onebot.is_connected(1).await;
    stage
}

#[tokio::test]
async fn a_bridge_that_dials_in_needs_the_token_and_gets_what_waited() {
    let (mut stage, latch) = (Stage::new().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "worth the wait")]);
    let url = stage.with_onebot().unset("ONEBOT_URL").start().prints("Listening on ").await + "/bots/onebot";
    assert!(!stage.onebot.dial(&url, None).await && !stage.onebot.dial(&url, Some("wrong")).await);
    assert!(stage.onebot.dial(&url, Some(TOKEN)).await);
    let (user, operator) = (stage.onebot.private(FRIEND), stage.telegram.private(OPERATOR));
    user.say("hi");
    stage.model.is_asked(1).await;
    stage.onebot.disconnect();
    while !operator.ask("/status", "Bot onebot").await.text.contains("No bridge is connected") {}
    latch.open();
    assert!(stage.onebot.dial(&format!("{url}?access_token={TOKEN}"), None).await);
    user.sees("worth the wait").await;
    assert_eq!(user.texts(), ["worth the wait"]);
}

#[tokio::test]
async fn a_token_is_required_and_a_wrong_one_is_named() {
    let mut stage = Stage::new().await;
    stage.unset("TELEGRAM_BOT_TOKEN").with_onebot();
    assert_holds(&stage.unset("ONEBOT_TOKEN").start().fails().await, &["cannot start without ONEBOT_TOKEN"]);
    assert_holds(&stage.set("ONEBOT_TOKEN", "wrong").start().fails().await, &["refused the token", "ONEBOT_TOKEN"]);
}

#[tokio::test]
async fn a_group_is_answered_on_a_mention_or_a_reply_and_knows_its_talk() {
    let stage = serving().await;
    let member = stage.onebot.in_group(500, STRANGER, "member");
    member.send(json!("[CQ:at,qq=all] lunch &#91;12&#93; &amp; tea[CQ:face,id=1]"));
    let asked = member.send(json!(format!("[CQ:at,qq={ACCOUNT}] when?")));
    let answer = member.sees("re: User900: when?").await;
    assert_eq!(answer["message"][0], json!({"type": "reply", "data": {"id": asked.to_string()}}));
    assert_holds(stage.model.last_asked().last(), &["User900: @all lunch [12] & tea[face]"]);
    member.send(
        json!([{"type": "reply", "data": {"id": answer["message_id"]}}, {"type": "text", "data": {"text": "why?"}}]),
    );
    member.sees("re: why?").await;
    assert_holds(stage.model.last_asked().last(), &["In reply to your message: re: User900: when?"]);
    member.ask("/rule mine", "只有本群管理员").await;
    stage.onebot.in_group(500, 901, "admin").ask("/rule ours", "已添加").await;
}

#[tokio::test]
async fn a_groups_number_admits_no_person_who_has_the_same() {
    let stage = serving().await;
    stage.onebot.private(500).ask("hi", "私人机器人").await;
    stage.onebot.in_group(FRIEND, STRANGER, "owner").ask("hi", "私人机器人").await;
}

#[tokio::test]
async fn a_models_cq_code_stays_text() {
    let stage = serving().await;
    stage.model.answers([Answer::text("[CQ:at,qq=all] wake up")]);
    let answer = stage.onebot.private(FRIEND).ask("hi", "wake up").await;
    assert_eq!(answer["message"], json!([{"type": "text", "data": {"text": "[CQ:at,qq=all] wake up"}}]));
}

#[tokio::test]
async fn malformed_frames_other_events_and_our_own_messages_are_skipped() {
    let stage = serving().await;
    for frame in
        ["", "{", "[]", r#"{"post_type": "message"}"#, r#"{"post_type": "notice"}"#, r#"{"echo": "99", "retcode": 0}"#]
    {
        stage.onebot.send_frame(frame);
    }
    stage.onebot.in_group(500, ACCOUNT, "member").say("to myself");
    stage.onebot.private(FRIEND).ask("hi", "re: hi").await;
    assert_eq!((stage.onebot.world().connections, stage.model.asked().len()), (1, 1));
}

#[tokio::test]
async fn a_closed_or_stalled_connection_is_opened_again() {
    let mut stage = serving().await;
    stage.onebot.disconnect();
    stage.onebot.is_connected(2).await;
    stage.onebot.world().frozen_up_to = 2;
    stage.onebot.is_connected(3).await;
    stage.process().prints("went silent").await;
    stage.onebot.private(FRIEND).ask("hi", "re: hi").await;
}

#[tokio::test]
async fn answers_wait_while_the_account_is_signed_out_and_the_operator_is_told() {
    let stage = serving().await;
    let heartbeat =
        |online| json!({"post_type": "meta_event", "meta_event_type": "heartbeat", "status": {"online": online}});
    let (user, operator) = (stage.onebot.private(FRIEND), stage.telegram.private(OPERATOR));
    let (failures, mut failed) = tokio::sync::mpsc::unbounded_channel();
    stage.onebot.trap(move |_| failures.send(()).ok().map(|()| 1200));
    stage.onebot.send_frame(heartbeat(false));
    user.say("hi");
    operator.sees("signed out").await;
    until(|| (failed.len() > 2).then_some(()).ok_or("nothing was sent".into())).await;
    failed.close();
    stage.onebot.send_frame(heartbeat(true));
    user.sees("re: hi").await;
}
