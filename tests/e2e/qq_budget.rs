//! Results get through, whatever QQ's windows and counts.

use crate::support::model::Piece;
use crate::support::qq::{FRIEND, GROUP, Mishap, Seat};
use crate::support::*;

/// A group whose window lasts six seconds, and a panel there that has outlasted it. The latch lets it end.
async fn late_panel(forbids_proactive: bool) -> (Stage, Seat, Latch) {
    let (mut stage, latch) = (Stage::new().await, Latch::default());
    stage.write("caravan.yaml", "bots:\n  qq:\n    group_window_seconds: 6");
    stage.qq.world().forbids_proactive = forbids_proactive;
    let wait = Piece::Wait(latch.clone());
    stage.model.script(move |asked| {
        if asked.role() == Role::Moderator { Answer::usual(asked).after(wait.clone()) } else { Answer::usual(asked) }
    });
    stage.with_qq().start();
    stage.qq.is_connected().await;
    let member = stage.qq.in_group(GROUP, FRIEND, "member");
    let warning = member.ask("/oasis 周日开门吗？", "快要超过").await;
    assert_holds(&warning.text, &["/status", "机器人主动在群聊内发言"]);
    assert!(warning.ticket.is_some());
    stage.qq.expire_tickets();
    (stage, member, latch)
}

#[tokio::test]
async fn a_late_verdict_goes_proactive_where_that_is_allowed() {
    let (_stage, member, latch) = late_panel(false).await;
    latch.open();
    assert_eq!(member.sees("The verdict is yes.").await.ticket, None);
    assert_eq!(member.texts().len(), 3);
}

#[tokio::test]
async fn a_late_verdict_is_held_across_restarts_and_leads_the_next_reply_exactly_once() {
    let (mut stage, member, latch) = late_panel(true).await;
    stage.kill();
    latch.open();
    stage.start();
    stage.qq.is_called("/messages", |body| body.to_string().contains("verdict") && body.get("msg_id").is_none()).await;
    stage.kill();
    // This time QQ takes the verdict, and the process dies before it hears so.
    stage
        .qq
        .trap(|_, body| (body.to_string().contains("verdict") && body.get("msg_id").is_some()).then_some(Mishap::Hang));
    stage.write("caravan.yaml", "");
    member.say("好了吗");
    stage.start();
    member.sees("The verdict is yes.").await;
    stage.kill();
    stage.qq.mend();
    stage.start();
    member.sees("re: 成员BB02: 好了吗").await;
    member.settles().await;
    let texts = member.texts();
    assert!(texts[2].starts_with("The verdict is yes.") && texts[3].starts_with("re:"), "{texts:#?}");
    assert_eq!((member.count("The verdict"), member.count("快要超过"), texts.len()), (1, 1, 5));
}

#[tokio::test]
async fn turning_the_switch_on_delivers_what_was_held() {
    let (stage, member, latch) = late_panel(true).await;
    latch.open();
    stage.qq.is_called("/messages", |body| body.to_string().contains("verdict")).await;
    member.change_group("GROUP_MSG_RECEIVE");
    member.sees("The verdict is yes.").await;
}

#[tokio::test]
async fn the_card_and_its_warning_leave_the_last_reply_to_the_result() {
    let (mut stage, latch) = (Stage::new().await, Latch::default());
    stage.write("caravan.yaml", "bots:\n  qq:\n    group_replies: 2\n    group_window_seconds: 6");
    stage.qq.world().forbids_proactive = true;
    stage.model.answers([Answer::held("", &latch, "完成了")]);
    stage.with_qq().start();
    stage.qq.is_connected().await;
    let member = stage.qq.in_group(GROUP, FRIEND, "member");
    member.say("/team 去旅行");
    let warning = stage.qq.is_called("/messages", |body| body.to_string().contains("快要超过")).await;
    latch.open();
    assert!(member.sees("完成了").await.ticket.is_some() && warning.get("msg_id").is_none());
    assert_eq!(member.texts().len(), 2);
}

#[tokio::test]
async fn an_answer_that_needs_more_replies_than_there_are_says_so_and_goes_on_at_the_next_message() {
    let stage = Stage::serving_qq().await;
    stage.qq.world().forbids_proactive = true;
    let parts = ["一", "二", "三", "四", "五", "六"].map(|numeral| numeral.repeat(3500));
    stage.model.answers([Answer::text(&parts.join("\n\n"))]);
    let user = stage.qq.private(FRIEND);
    user.say("写");
    stage.qq.is_called("/messages", |body| body.get("msg_id").is_none()).await;
    user.settles().await;
    let mut expected = parts.to_vec();
    expected[3] += "\n\n（还有后续。如果没有收到，请给我发 /status。）";
    assert!(user.texts()[..6] == expected);
}
