//! Inputs on which other Telegram bots have gone wrong.

use serde_json::json;

use crate::support::telegram::{BOT, TOKEN};
use crate::support::*;

#[tokio::test]
async fn update_ids_may_start_again_lower() {
    let mut stage = Stage::new().await;
    let user = stage.telegram.private(FRIEND);
    for (token, first_update) in [(TOKEN, 900_000), ("43:OTHER", 12), (TOKEN, 12)] {
        stage.telegram.become_bot(token, first_update);
        stage.set("TELEGRAM_BOT_TOKEN", token).start();
        user.ask("hi", "re: hi").await;
        stage.stop().await;
    }
}

#[tokio::test]
async fn after_a_crash_the_earlier_update_runs_and_the_finished_later_one_does_not() {
    let mut stage = Stage::new().await;
    stage.model.script(|asked| if asked.last() == "ten" { Answer::never() } else { Answer::usual(asked) });
    // No poll confirms them, so both come again.
    stage.telegram.trap(|_, body| body.get("offset").map(|_| Mishap::Page));
    let [slow, quick] = [FRIEND, OPERATOR].map(|user| stage.telegram.private(user));
    slow.say("ten");
    quick.say("eleven");
    stage.start();
    stage.model.is_asked(2).await;
    quick.sees("re: eleven").await;
    stage.stop().await;
    stage.model.answers([]);
    stage.telegram.mend();
    stage.start();
    slow.sees("re: ten").await;
    quick.settles().await;
    slow.settles().await;
    assert_eq!((quick.count("re: eleven"), slow.count("re: ten"), stage.model.asked().len()), (1, 1, 3));
}

#[tokio::test]
async fn no_log_holds_the_token() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    stage.telegram.fail_once("getUpdates", Mishap::Break);
    stage.telegram.fail_once("getUpdates", Mishap::Page);
    stage.set("CARAVAN_LOG", "debug").start();
    stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
    let mut log = stage.process().output();
    stage.set("TELEGRAM_API_URL", &dead.url).restart().await;
    stage.process().prints("Telegram cannot be reached").await;
    log += &stage.process().output();
    assert!(!log.contains("SECRET"), "{log}");
}

#[tokio::test]
async fn a_mention_after_emoji_is_found() {
    let stage = Stage::serving().await;
    stage.telegram.in_group(GROUP, FRIEND).ask("😀😀 @caravan_bot hi", "re: User200: 😀😀 @caravan_bot hi").await;
}

#[tokio::test]
async fn a_command_with_our_name_runs_in_a_group() {
    let stage = Stage::serving().await;
    stage.telegram.in_group(GROUP, FRIEND).ask("/new@caravan_bot", "fresh conversation").await;
}

#[tokio::test]
async fn a_reply_chain_is_no_topic() {
    let stage = Stage::serving().await;
    let user = stage.telegram.in_group(GROUP, FRIEND);
    let answer = user.ask("@caravan_bot about cats", "re:").await;
    user.send(json!({"text": "more", "message_thread_id": 42, "reply_to_message": user.as_message(&answer)}));
    user.sees("re: more").await;
    assert_eq!(stage.model.last_asked().contents("user")[0], "User200: about cats");
}

#[tokio::test]
async fn a_message_in_a_topic_that_the_bot_made_is_no_reply_to_it() {
    let stage = Stage::serving().await;
    let user = stage.telegram.in_group(GROUP, FRIEND).in_topic(7);
    let from = json!({"id": BOT, "is_bot": true, "first_name": "Caravan"});
    let created = json!({"message_id": 7, "chat": user.chat(), "from": from, "forum_topic_created": {"name": "Ours"}});
    user.send(json!({"text": "hello", "reply_to_message": created}));
    user.settles().await;
    assert_eq!((user.texts().len(), stage.model.asked().len()), (1, 0));
}

#[tokio::test]
async fn angle_brackets_and_dollars_arrive_as_written() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text("**A <a@example.com>**"), Answer::text("$395k vs $483k")]);
    let user = stage.telegram.private(FRIEND);
    let bold = user.ask("who?", "A <a@example.com>").await;
    assert_eq!(bold.entities, [("bold".into(), "A <a@example.com>".into())]);
    assert_eq!(user.ask("how much?", "$395k vs $483k").await.entities, []);
}

#[tokio::test]
async fn a_long_answer_with_code_is_split_into_valid_parts() {
    let stage = Stage::serving().await;
    let code: Vec<String> = (0..200).map(|line| format!("let v{line}: Vec<u8> = f(\"🐪\");")).collect();
    stage.model.answers([Answer::text(&format!("Here:\n```rust\n{}\n```\nDone.", code.join("\n")))]);
    let user = stage.telegram.private(FRIEND);
    user.ask("code", "Done.").await;
    let blocks: Vec<String> = user.shown().into_iter().flat_map(|part| part.entities).map(|(_, block)| block).collect();
    assert_eq!((blocks.len(), blocks.join("\n")), (2, code.join("\n")));
}

#[tokio::test]
async fn an_album_is_one_turn() {
    let mut stage = Stage::new().await;
    let user = stage.telegram.private(FRIEND);
    for caption in [None, Some("compare these"), None] {
        user.send(
            json!({"media_group_id": "5", "caption": caption, "photo": [stage.telegram.host(None, crate::media::PNG)]}),
        );
    }
    stage.start();
    user.sees("re:").await;
    user.settles().await;
    assert_eq!(user.texts().len(), 2);
    assert_holds(stage.model.last_asked().last(), &["compare these"]);
    assert_eq!(stage.model.bodies()[0].matches("data:image/png").count(), 3);
}

#[tokio::test]
async fn a_rich_message_is_flattened_and_answered() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.send(json!({"rich_message": {"blocks": [
        {"type": "paragraph", "text": ["Sum ", {"type": "bold", "text": "these"}]},
        {"type": "list", "items": [{"blocks": [{"type": "paragraph", "text": "one"}]}]},
        {"type": "table", "cells": [[{"text": "2"}, {"text": "3"}]]},
    ]}}));
    user.sees("re:").await;
    assert_eq!(stage.model.last_asked().last(), "Sum these\none\n2 | 3");
}

#[tokio::test]
async fn a_draft_that_is_told_to_wait_pauses_the_chat_and_the_answer_follows() {
    let (stage, latch) = (Stage::serving().await, Latch::default());
    stage.model.answers([Answer::held("The start", &latch, " and the end")]);
    stage.telegram.fail_once("sendMessageDraft", Mishap::wait(2));
    let user = stage.telegram.private(FRIEND);
    user.say("go");
    let told_to_wait = stage.telegram.is_called("sendMessageDraft", |_| true).await;
    stage.telegram.is_called("sendMessageDraft", |_| stage.telegram.calls("sendMessageDraft").len() > 1).await;
    latch.open();
    user.sees("and the end").await;
    assert_eq!(told_to_wait["chat_id"], FRIEND);
    assert_eq!((stage.telegram.calls("sendMessage").len(), user.shown()[0].edits), (1, 0));
}

#[tokio::test]
async fn a_send_whose_response_never_comes_goes_once_more_marked_as_a_repeat() {
    let mut stage = Stage::new().await;
    stage.telegram.fail_once("sendMessage", Mishap::Hang);
    stage.set("TELEGRAM_TIMEOUT_SECONDS", "2").start();
    let user = stage.telegram.private(FRIEND);
    user.ask("hi", "repeat").await;
    user.settles().await;
    assert_eq!(user.texts()[..2], ["re: hi", "(This may be a repeat.)\nre: hi"]);
    assert_eq!(user.count("re: hi"), 2);
}
