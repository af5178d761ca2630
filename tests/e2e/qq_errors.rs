//! Each error code of QQ's API, and what is done about it.

use std::time::Duration;

use crate::support::qq::{FRIEND, GROUP, Mishap};
use crate::support::*;

/// Has the first send refused with each code in turn, and checks what follows on one stage.
async fn for_each_code(codes: &[i64], check: impl AsyncFn(&Stage, i64)) {
    let stage = Stage::serving_qq().await;
    for &code in codes {
        stage.qq.fail_once("/messages", Mishap::Refuse(400, code));
        check(&stage, code).await;
    }
}

#[tokio::test]
async fn a_refused_token_is_renewed_and_the_call_made_again() {
    let stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    stage.qq.is_called("POST /v2/panels", |panel| panel["scope"] == "dm").await;
    stage.qq.world().tokens.clear();
    user.ask("one", "re: one").await;
    stage.qq.fail_once("/messages", Mishap::Refuse(401, 11243));
    user.ask("two", "re: two").await;
    assert_eq!((stage.qq.calls("/messages").len(), user.texts().len()), (4, 2));
}

#[tokio::test]
async fn a_token_is_renewed_before_it_expires() {
    let mut stage = Stage::new().await;
    stage.qq.world().token_lifetime = 2;
    stage.with_qq().start();
    stage.qq.is_called("POST /v2/panels", |panel| panel["scope"] == "dm").await;
    tokio::time::sleep(Duration::from_millis(2100)).await;
    stage.qq.private(FRIEND).ask("hi", "re: hi").await;
    assert_eq!(stage.qq.calls("/messages").len(), 1);
}

#[tokio::test]
async fn wrong_credentials_stop_the_bot_with_the_cure() {
    let mut stage = Stage::new().await;
    let told = stage.unset("TELEGRAM_BOT_TOKEN").with_qq().set("QQ_BOT_SECRET", "hunter2").start().fails().await;
    assert!(told.lines().filter(|line| !line.contains("INFO")).count() == 1 && !told.contains("hunter2"), "{told}");
    assert_holds(&told, &["QQ refused", "QQ_APP_ID", "QQ_BOT_SECRET"]);
}

#[tokio::test]
async fn a_forbidden_address_or_missing_right_is_told_to_the_operator_and_loses_nothing() {
    for (code, cure) in [(11298, "IP allow list"), (40_023_002, "IP allow list"), (11253, "Check its permissions")] {
        let mut stage = Stage::new().await;
        stage.qq.trap(move |call, _| call.ends_with("/messages").then_some(Mishap::Refuse(401, code)));
        stage.with_qq().start();
        stage.qq.is_connected().await;
        let (user, operator) = (stage.qq.private(FRIEND), stage.telegram.private(OPERATOR));
        user.say("hi");
        operator.sees(cure).await;
        operator.ask("/status", "Bot qq: connected, but it cannot send").await;
        stage.qq.mend();
        user.sees("re: hi").await;
    }
}

#[tokio::test]
async fn a_spent_ticket_is_dropped_and_the_answer_goes_another_way() {
    for code in [40_034_005, 40_034_024, 40_034_025, 40_034_026, 40_034_027, 40_034_128, 304_103, 304_027] {
        let stage = Stage::serving_qq().await;
        stage.qq.fail_once("/messages", Mishap::Refuse(400, code));
        assert_eq!(stage.qq.private(FRIEND).ask("hi", "re: hi").await.ticket, None, "after {code}");
    }
}

#[tokio::test]
async fn what_may_not_be_sent_proactively_is_held() {
    for code in [40_034_102, 40_034_105, 40_054_013] {
        let stage = Stage::serving_qq().await;
        stage.qq.fail_once("/messages", Mishap::Refuse(400, 40_034_024));
        stage.qq.fail_once("/messages", Mishap::Refuse(400, code));
        let user = stage.qq.private(FRIEND);
        user.say("hi");
        stage.qq.is_called("/messages", |body| body.get("msg_id").is_none()).await;
        user.settles().await;
        assert!(user.shown()[0].text == "re: hi" && user.shown()[0].ticket.is_some(), "after {code}");
    }
}

#[tokio::test]
async fn rate_limits_and_passing_faults_are_waited_out() {
    let ask = async |stage: &Stage, _| assert_eq!(stage.qq.private(FRIEND).ask("hi", "re: hi").await.text, "re: hi");
    for_each_code(&[40_034_100, 22009, 50002, 50_055_001, 50_055_002, 40_034_004], ask).await;
    let stage = Stage::serving_qq().await;
    for status in [429, 502] {
        stage.qq.fail_once("/messages", Mishap::Refuse(status, 0));
        ask(&stage, 0).await;
    }
}

#[tokio::test]
async fn a_days_proactive_quota_does_not_hold_up_replies() {
    let stage = Stage::serving_qq().await;
    stage.qq.fail_once("/messages", Mishap::Refuse(400, 40_034_024));
    stage.qq.trap(|call, body| {
        (call.ends_with("/messages") && body.get("msg_id").is_none()).then_some(Mishap::Refuse(400, 40_034_100))
    });
    let user = stage.qq.private(FRIEND);
    user.say("one");
    stage.qq.is_called("/messages", |body| body.get("msg_id").is_none()).await;
    user.ask("two", "re: two").await;
    assert_eq!(user.texts(), ["re: one", "re: two"]);
}

#[tokio::test]
async fn a_used_number_means_sent_on_a_retry_and_the_next_number_otherwise() {
    let mut stage = Stage::new().await;
    stage.with_qq().set("QQ_TIMEOUT_SECONDS", "2").start();
    stage.qq.is_connected().await;
    let user = stage.qq.private(FRIEND);
    stage.qq.fail_once("/messages", Mishap::Refuse(400, 40_054_005));
    user.ask("one", "re: one").await;
    stage.qq.fail_once("/messages", Mishap::Hang);
    user.say("two");
    user.ask("three", "re: three").await;
    assert_eq!(user.texts(), ["re: one", "re: two", "re: three"]);
    assert_eq!(stage.qq.calls("/messages").iter().map(|body| &body["msg_seq"]).collect::<Vec<_>>(), [1, 2, 1, 1, 1]);
}

#[tokio::test]
async fn a_refused_link_comes_as_a_qr_code_and_code_is_left_alone() {
    let stage = Stage::serving_qq().await;
    stage.qq.world().refuses_links = true;
    stage.model.answers([Answer::text("See [the map](https://example.com/map?a=1), then call `os.path`.")]);
    let member = stage.qq.in_group(GROUP, FRIEND, "member");
    let told = member.ask("where?", "See").await;
    assert_eq!(told.text, "See the map[链接1], then call os.path.\n\n（这里不允许发链接，我已把链接去掉。）");
    let picture = until(|| member.shown().pop().and_then(|shown| shown.file).ok_or("no picture".into())).await;
    assert_eq!(scan(&picture.bytes), "https://example.com/map?a=1");
}

#[tokio::test]
async fn a_refused_bare_domain_is_delivered_as_no_link_with_a_word_on_why() {
    let stage = Stage::serving_qq().await;
    stage.qq.world().refuses_links = true;
    stage.qq.fail_once("/messages", Mishap::Refuse(400, 304_003));
    assert_holds(&stage.qq.private(FRIEND).ask("try example.com", "re: try example·com").await.text, &["不允许发链接"]);
}

#[tokio::test]
async fn refused_markdown_goes_again_as_plain_text() {
    for code in [40_034_012, 40_034_011, 40_034_124, 40_034_127, 304_036, 304_037] {
        let stage = Stage::serving_qq().await;
        stage.qq.trap(move |_, body| body.get("markdown").map(|_| Mishap::Refuse(400, code)));
        let user = stage.qq.private(FRIEND);
        for _ in 0..2 {
            assert_eq!(user.ask("**hi**", "re:").await.raw, "re: hi");
        }
        assert_eq!(stage.qq.calls("/messages").len(), 3);
    }
}

#[tokio::test]
async fn refused_buttons_become_numbered_replies() {
    for refuses_markdown in [false, true] {
        let stage = Stage::serving_qq().await;
        stage.qq.world().refuses_keyboards = true;
        stage.qq.world().refuses_markdown = refuses_markdown;
        let user = stage.qq.private(FRIEND);
        user.ask("/rule 简短", "已添加").await;
        assert_eq!(user.ask("/rule", "[1] 移除 简短").await.raw.contains("**"), !refuses_markdown);
        user.ask("１", "还没有规则").await;
    }
}

#[tokio::test]
async fn too_long_is_split() {
    for_each_code(&[40_054_007, 40_054_018], async |stage, _| {
        let answer = format!("{}end", "word ".repeat(600));
        stage.model.answers([Answer::text(&answer)]);
        // In private, a slow turn would be streamed instead.
        let user = stage.qq.in_group(GROUP, FRIEND, "member");
        let earlier = user.texts().len();
        user.ask("hi", "end").await;
        assert_eq!((user.texts().len() - earlier, user.texts()[earlier..].join(" ")), (2, answer));
    })
    .await;
}

#[tokio::test]
async fn moderation_is_not_retried_and_is_told_in_a_word() {
    for_each_code(&[40_034_006], async |stage, _| {
        stage.qq.private(FRIEND).ask("hi", "40034006").await;
        assert_eq!(stage.qq.calls("/messages").len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_chat_that_is_closed_to_us_is_not_retried() {
    for_each_code(&[40_054_002, 40_054_003, 40_054_004, 40_034_101], async |stage, _| {
        let user = stage.qq.private(FRIEND);
        user.say("lost");
        user.ask("next", "re: next").await;
        assert_eq!(user.count("lost"), 0);
    })
    .await;
}

#[tokio::test]
async fn under_review_counts_as_sent() {
    let stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    for code in [304_023, 304_024] {
        stage.qq.fail_once("/messages", Mishap::Taken(code));
        user.ask("hi", "re: hi").await;
    }
    user.settles().await;
    assert_eq!(stage.qq.calls("/messages").len(), 3);
}

#[tokio::test]
async fn a_message_that_qq_always_fails_on_is_given_up_with_a_word_and_holds_up_no_other() {
    let stage = Stage::serving_qq().await;
    stage.qq.trap(|_, body| (body["content"] == "re: cursed").then_some(Mishap::Refuse(500, 123_456)));
    let user = stage.qq.private(FRIEND);
    user.ask("cursed", "123456").await;
    user.ask("next", "re: next").await;
}

#[tokio::test]
async fn a_secret_that_stops_working_is_told_to_the_operator_and_loses_nothing() {
    let mut stage = Stage::new().await;
    stage.with_qq().start();
    stage.qq.is_called("POST /v2/panels", |panel| panel["scope"] == "dm").await;
    stage.qq.trap(|call, _| call.ends_with("Token").then_some(Mishap::Refuse(200, 100_016)));
    stage.qq.world().tokens.clear();
    let user = stage.qq.private(FRIEND);
    user.say("hi");
    stage.telegram.private(OPERATOR).sees("QQ refused the bot's credentials").await;
    stage.qq.mend();
    user.sees("re: hi").await;
}

#[tokio::test]
async fn a_part_that_was_shortened_ends_in_the_same_place_after_a_crash() {
    let mut stage = Stage::serving_qq().await;
    let answer = format!("{}end", "word ".repeat(700));
    stage.model.answers([Answer::text(&answer)]);
    stage.qq.fail_once("/messages", Mishap::Refuse(400, 40_054_007));
    stage.qq.fail_once("/messages", Mishap::Hang);
    let user = stage.qq.private(FRIEND);
    user.ask("hi", "word").await;
    stage.kill();
    stage.start();
    user.sees("end").await;
    assert_eq!(user.texts().join(" "), answer);
}
