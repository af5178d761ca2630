//! Each error that the Bot API documents, and what is done about it.

use serde_json::json;

use crate::support::telegram::{Seat, Shown};
use crate::support::*;

/// A list of rules, and so a message that a press will edit.
async fn list_of_rules(stage: &Stage) -> (Seat, Shown) {
    let user = stage.telegram.private(FRIEND);
    user.ask("/rule one\ntwo", "2 rules added").await;
    let list = user.ask("/rule", "2. two").await;
    (user, list)
}

#[tokio::test]
async fn not_modified_counts_as_success() {
    let stage = Stage::serving().await;
    let (user, list) = list_of_rules(&stage).await;
    user.press(&list, "one");
    user.press(&list, "one");
    user.settles().await;
    assert_eq!((stage.telegram.calls("editMessageText").len(), user.count("1. two")), (2, 1));
}

#[tokio::test]
async fn refused_entities_go_again_as_plain_text() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text("**See** [this](https://example.com/a)")]);
    stage.telegram.fail_once("sendMessage", Mishap::refuse(400, "can't parse entities: wrong URL"));
    let shown = stage.telegram.private(FRIEND).ask("hi", "See this (https://example.com/a)").await;
    assert_eq!(shown.entities, []);
}

#[tokio::test]
async fn too_long_is_split() {
    for description in ["message is too long", "text is too long", "MESSAGE_TOO_LONG", "ENTITIES_TOO_LONG"] {
        let stage = Stage::serving().await;
        let answer = format!("{}end", "word ".repeat(400));
        stage.model.answers([Answer::text(&answer)]);
        stage.telegram.trap(move |method, body| {
            (method == "sendmessage" && body["text"].as_str()?.len() > 1100).then(|| Mishap::refuse(400, description))
        });
        let user = stage.telegram.private(FRIEND);
        user.ask("hi", "end").await;
        assert_eq!(user.texts().join(" "), answer);
    }
}

#[tokio::test]
async fn a_blank_is_never_sent() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text(" \n"), Answer::text("\u{3000}"), Answer::text("&nbsp;")]);
    let user = stage.telegram.private(FRIEND);
    user.ask("hi", "gave an empty answer").await;
    user.ask("again", "&nbsp;").await;
}

#[tokio::test]
async fn what_cannot_be_edited_is_sent_anew() {
    for description in ["message to edit not found", "message can't be edited"] {
        let stage = Stage::serving().await;
        let (user, list) = list_of_rules(&stage).await;
        stage.telegram.fail_always("editMessageText", move || Mishap::refuse(400, description));
        user.press(&list, "one");
        assert_ne!(user.sees("1. two").await.id, list.id);
    }
}

#[tokio::test]
async fn an_answer_outlives_the_message_that_it_replies_to() {
    let stage = Stage::serving().await;
    stage.telegram.trap(|_, body| {
        let insists = body.get("reply_parameters")?["allow_sending_without_reply"] != true;
        insists.then(|| Mishap::refuse(400, "message to be replied not found"))
    });
    assert!(stage.telegram.in_group(GROUP, FRIEND).ask("@caravan_bot hi", "re:").await.reply_to.is_some());
}

#[tokio::test]
async fn a_chat_that_is_gone_or_closed_is_not_retried_and_holds_nothing_up() {
    for (code, description) in [
        (400, "message thread not found"),
        (400, "chat not found"),
        (403, "bot was blocked by the user"),
        (403, "user is deactivated"),
        (403, "bot was kicked from the group chat"),
        (403, "bot was kicked from the supergroup chat"),
        (403, "bot is not a member of the supergroup chat"),
        (403, "bot can't initiate conversation with a user"),
    ] {
        let mut stage = Stage::serving().await;
        stage.telegram.fail_once("sendMessage", Mishap::refuse(code, description));
        let user = stage.telegram.private(FRIEND);
        user.say("one");
        user.ask("two", "re: two").await;
        assert_eq!(user.texts(), ["re: two"], "after {description}");
        stage.process().prints(description).await;
    }
}

#[tokio::test]
async fn an_upgraded_group_is_written_to_under_its_new_id() {
    let stage = Stage::serving().await;
    stage.telegram.trap(|_, body| {
        let description = "Bad Request: group chat was upgraded to a supergroup chat".to_owned();
        (body["chat_id"] == GROUP).then(|| Mishap::Refuse(400, description, json!({"migrate_to_chat_id": -100_500})))
    });
    let moved = stage.telegram.in_group(-100_500, 301);
    stage.telegram.in_group(GROUP, 301).say("@caravan_bot about cats");
    moved.sees("about cats").await;
    // The operator's message is answered whatever the group, and after it the move is on record.
    stage.telegram.private(OPERATOR).settles().await;
    moved.ask("@caravan_bot and now?", "and now?").await;
    assert_holds(&stage.model.last_asked().all(), &["about cats"]);
}

#[tokio::test]
async fn without_drafts_an_answer_streams_by_edits() {
    for (code, description) in [(400, "TEXTDRAFT_PEER_INVALID"), (404, "Not Found: method not found")] {
        let (stage, latch) = (Stage::serving().await, Latch::default());
        stage.model.answers([Answer::held("The start", &latch, " and the end")]);
        stage.telegram.fail_always("sendMessageDraft", move || Mishap::refuse(code, description));
        let user = stage.telegram.private(FRIEND);
        user.say("go");
        user.sees("The start …").await;
        latch.open();
        user.sees("and the end").await;
        assert_eq!(user.texts(), ["The start and the end"]);
    }
}

#[tokio::test]
async fn a_press_that_is_too_old_to_acknowledge_still_acts() {
    let stage = Stage::serving().await;
    let (user, list) = list_of_rules(&stage).await;
    stage
        .telegram
        .fail_always("answerCallbackQuery", || Mishap::refuse(400, "query is too old and response timeout expired"));
    user.press(&list, "one");
    user.sees("1. two").await;
}

#[tokio::test]
async fn refused_buttons_become_numbered_replies_and_the_log_says_why() {
    for description in ["BUTTON_DATA_INVALID", "BUTTON_URL_INVALID"] {
        let mut stage = Stage::serving().await;
        stage.telegram.trap(move |_, body| body.get("reply_markup").map(|_| Mishap::refuse(400, description)));
        let user = stage.telegram.private(FRIEND);
        user.ask("/help", "Reply with a number: [1] 🏝 Panel").await;
        assert_eq!(stage.telegram.calls("sendMessage").len(), 2);
        user.ask("3", "no rules yet").await;
        stage.process().prints(description).await;
    }
}

#[tokio::test]
async fn a_message_that_is_refused_for_good_is_explained() {
    let stage = Stage::serving().await;
    stage.telegram.fail_once("sendMessage", Mishap::refuse(400, "file is too big"));
    let user = stage.telegram.private(FRIEND);
    user.ask("hi", "file is too big").await;
    assert_eq!(stage.telegram.calls("sendMessage").len(), 2);
}

#[tokio::test]
async fn a_token_that_is_revoked_stops_the_bot_and_keeps_the_answer() {
    let (mut stage, latch) = (Stage::serving().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "paid for")]);
    let user = stage.telegram.private(FRIEND);
    user.say("hi");
    stage.model.is_asked(1).await;
    stage.telegram.all_confirmed().await;
    stage.telegram.become_bot("42:NEW", 2);
    latch.open();
    stage.telegram.is_called("sendMessage", |_| true).await;
    stage.telegram.private(STRANGER).say("this ends the waiting poll");
    assert_holds(&stage.process().prints("ERROR Bot telegram").await, &["refused the bot token"]);
    assert_eq!(stage.cli_json(&["status"]).await["state"], "running");
    stage.set("TELEGRAM_BOT_TOKEN", "42:NEW").restart().await;
    user.sees("paid for").await;
    assert_eq!(stage.model.asked().len(), 1);
}

#[tokio::test]
async fn a_conflict_is_named_once_and_waited_out() {
    for (description, cause) in [
        ("terminated by other getUpdates request; make sure that only one bot instance is running", "Another program"),
        (
            "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first",
            "has a webhook",
        ),
    ] {
        let mut stage = Stage::new().await;
        (0..2).for_each(|_| stage.telegram.fail_once("getUpdates", Mishap::refuse(409, description)));
        stage.start();
        stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
        assert_eq!(stage.process().output().matches(cause).count(), 1);
    }
}

#[tokio::test]
async fn a_wait_holds_its_own_chat_and_no_other() {
    let stage = Stage::serving().await;
    stage.telegram.fail_once("sendMessage", Mishap::wait(600));
    stage.telegram.private(FRIEND).say("hi");
    stage.telegram.is_called("sendMessage", |_| true).await;
    stage.telegram.fail_once("sendMessage", Mishap::wait(1));
    stage.telegram.private(OPERATOR).ask("hi", "re: hi").await;
    assert_eq!(stage.telegram.calls("sendMessage").iter().filter(|call| call["chat_id"] == FRIEND).count(), 1);
}

#[tokio::test]
async fn a_proxys_error_page_is_retried() {
    let stage = Stage::serving().await;
    stage.telegram.fail_once("sendMessage", Mishap::Page);
    assert_eq!(stage.telegram.private(FRIEND).ask("hi", "re: hi").await.text, "re: hi");
}

#[tokio::test]
async fn an_update_that_cannot_be_read_holds_up_no_other() {
    let stage = Stage::serving().await;
    stage.telegram.push("message", json!({"message_id": "odd"}));
    stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
}
