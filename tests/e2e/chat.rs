//! A private chat: turns, history, streaming and the commands that control them.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_turn_costs_one_call_and_knows_the_earlier_ones_until_new() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("one", "re: one").await;
    user.ask("two", "re: two").await;
    user.ask("/new", "fresh conversation").await;
    user.ask("three", "re: three").await;
    let [first, second, third] = stage.model.asked().try_into().unwrap();
    assert_holds(first.system(), &["User200"]);
    assert_eq!((second.contents("user"), second.contents("assistant")), (vec!["one", "two"], vec!["re: one"]));
    assert_eq!(third.contents("user"), ["three"]);
    assert_eq!(first.system(), third.system());
}

#[tokio::test]
async fn one_persons_history_and_rules_never_reach_another_chat() {
    let stage = Stage::serving().await;
    let friend = stage.telegram.private(FRIEND);
    friend.ask("/rule call me secret-name", "Rule added").await;
    friend.ask("my secret-pin", "re:").await;
    stage.telegram.private(OPERATOR).ask("hello", "re:").await;
    stage.telegram.in_group(GROUP, FRIEND).ask("@caravan_bot hello", "re:").await;
    assert!(stage.model.asked()[1..].iter().all(|asked| !asked.all().contains("secret")));
}

#[tokio::test]
async fn turns_of_one_chat_go_in_order_while_other_chats_and_commands_go_on() {
    let (stage, latch) = (Stage::serving().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "slow answer")]);
    let user = stage.telegram.private(FRIEND);
    user.say("first");
    user.say("second");
    user.ask("/status", "with 1 waiting").await;
    stage.model.is_asked(1).await;
    stage.telegram.private(OPERATOR).ask("meanwhile", "re: meanwhile").await;
    latch.open();
    user.sees("re: second").await;
    assert_eq!(user.texts()[1..], ["slow answer", "re: second"]);
    assert_eq!(stage.model.last_asked().contents("assistant"), ["slow answer"]);
}

#[tokio::test]
async fn a_draft_streams_and_its_stop_button_keeps_what_was_written() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::held("Once upon **a time**", &Latch::default(), " never written")]);
    let user = stage.telegram.private(FRIEND);
    user.say("a story");
    let draft = stage.telegram.is_called("sendMessageDraft", |draft| draft["text"] == "Once upon a time").await;
    assert_eq!(draft["can_stop"], true);
    stage.telegram.push("stopped_message_generation", json!({"chat": user.chat(), "draft_id": draft["draft_id"]}));
    assert_eq!(user.sees("Stopped").await.text, "Once upon a time …\n\n⏹ Stopped.");
    user.ask("go on", "re: go on").await;
    assert_eq!(stage.model.last_asked().contents("assistant"), ["Once upon **a time**"]);
}

#[tokio::test]
async fn stop_never_queues() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::never()]);
    let user = stage.telegram.private(FRIEND);
    user.say("endless");
    user.say("next");
    stage.model.is_asked(1).await;
    user.ask("/stop", "Stopped").await;
    user.sees("re: next").await;
    assert_eq!(stage.model.last_asked().contents("user"), ["next"]);
    user.ask("/stop", "Nothing is running").await;
}

#[tokio::test]
async fn retry_replaces_the_last_answer() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text("poor"), Answer::text("better")]);
    let user = stage.telegram.private(FRIEND);
    user.ask("/retry", "nothing to retry").await;
    user.ask("question", "poor").await;
    user.ask("/retry", "better").await;
    user.ask("thanks", "re: thanks").await;
    let asked = stage.model.asked();
    assert_eq!(asked[0].0, asked[1].0);
    assert_eq!(asked[2].contents("assistant"), ["better"]);
}

#[tokio::test]
async fn status_counts_the_chats_own_use() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("one", "re: one").await;
    user.ask("two", "re: two").await;
    assert_holds(&user.ask("/status", "Today").await.text, &["stand-in", "2 model calls, 140 tokens in", "60 out"]);
    stage.telegram.private(OPERATOR).ask("/status", "0 model calls").await;
}

#[tokio::test]
async fn help_and_the_menu_list_the_commands_at_no_cost() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let help = user.ask("/HELP", "/oasis").await;
    assert!(!help.text.contains("/invite"));
    user.press(&help, "Status");
    user.sees("0 model calls").await;
    stage.telegram.is_called("answerCallbackQuery", |_| true).await;
    let menu = stage.telegram.is_called("setMyCommands", |menu| menu["language_code"].is_null()).await;
    assert_holds(&menu.to_string(), &["oasis", "team", "rule", "new", "stop", "retry", "status", "help"]);
}

#[tokio::test]
async fn a_turn_knows_what_was_quoted_or_forwarded() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let answer = user.ask("hello", "re: hello").await;
    user.reply(&answer, "why?");
    user.sees("re: why?").await;
    assert_eq!(stage.model.last_asked().last(), "[In reply to your message: re: hello]\nwhy?");
    user.send(json!({"text": "/new", "forward_origin": {"type": "hidden_user", "sender_user_name": "A sender"}}));
    user.sees("re: /new").await;
    assert_eq!(stage.model.last_asked().last(), "[Forwarded from A sender]\n/new");
}

#[tokio::test]
async fn a_paste_that_the_client_split_is_one_turn() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text("read it")]);
    let user = stage.telegram.private(FRIEND);
    let parts = ["a".repeat(4096), "b".repeat(4096), "the end".to_owned()];
    for part in &parts {
        user.say(part);
    }
    user.sees("read it").await;
    user.settles().await;
    assert_eq!(stage.model.asked().iter().map(Asked::last).collect::<Vec<_>>(), [parts.concat()]);
}

#[tokio::test]
async fn a_prompt_in_the_home_folder_overrides_the_built_in_one() {
    let mut stage = Stage::new().await;
    stage.write("prompts/chat/private.md", "\u{feff}Serve {{ name }}.\r\n");
    stage.start();
    stage.telegram.private(FRIEND).with_profile("first_name", "{{name}}").ask("hi", "re: hi").await;
    assert_eq!(stage.model.last_asked().system().lines().next(), Some("Serve {{name}}."));
}

#[tokio::test]
async fn a_flood_is_refused_aloud_past_the_limit() {
    let stage = Stage::serving().await;
    stage.model.script(|_| Answer::never());
    let user = stage.telegram.private(FRIEND);
    for number in 0..220 {
        user.say(&format!("message {number}"));
    }
    user.ask("/status", "with 200 waiting").await;
    assert_eq!(user.count("200 messages are waiting"), 1);
}
