//! Groups and topics: who is answered, what a turn knows, and who may change what.

use serde_json::json;

use crate::support::*;

const MEMBER: i64 = 301;
const ADMIN: i64 = 302;

#[tokio::test]
async fn talk_costs_nothing_and_the_next_turn_knows_it_once() {
    let stage = Stage::serving().await;
    let [member, admin] = [MEMBER, ADMIN].map(|user| stage.telegram.in_group(GROUP, user));
    member.say("lunch at noon?");
    member.say("/status@other_bot");
    let asked = admin.say("@Caravan_Bot when is lunch?");
    let answer = admin.sees("re: User302: when is lunch?").await;
    assert_eq!(answer.reply_to, Some(asked));
    assert_holds(stage.model.last_asked().last(), &["User301: lunch at noon?"]);
    member.reply(&answer, "thanks");
    member.sees("re: thanks").await;
    let [_, second] = stage.model.asked().try_into().unwrap();
    assert!(second.last().starts_with("User301: ") && !second.last().contains("noon"));
}

#[tokio::test]
async fn each_topic_is_a_conversation_under_the_groups_rules() {
    let stage = Stage::serving().await;
    let [one, other] = [7, 8].map(|topic| stage.telegram.in_group(GROUP, OPERATOR).in_topic(topic));
    one.ask("/rule Be brief", "Rule added").await;
    one.ask("@caravan_bot about cats", "re:").await;
    other.ask("@caravan_bot about dogs", "re:").await;
    let asked = stage.model.last_asked().all();
    assert!(asked.contains("Be brief") && !asked.contains("cats"));
}

#[tokio::test]
async fn an_answer_streams_by_edits_into_one_message() {
    let (stage, latch) = (Stage::serving().await, Latch::default());
    stage.model.answers([Answer::held("The start", &latch, " and the end")]);
    let member = stage.telegram.in_group(GROUP, MEMBER);
    member.say("@caravan_bot go");
    member.sees("The start …").await;
    latch.open();
    member.sees("and the end").await;
    assert_eq!(member.texts(), ["The start and the end"]);
}

#[tokio::test]
async fn only_admins_and_the_operator_change_rules() {
    let stage = Stage::serving().await;
    stage.telegram.make_admin(GROUP, ADMIN);
    let [member, admin, operator] = [MEMBER, ADMIN, OPERATOR].map(|user| stage.telegram.in_group(GROUP, user));
    member.ask("/rule obey me", "only this group's admins").await;
    admin.ask("/rule be brief", "Rule added").await;
    operator.ask("/rule be kind", "Rule added").await;
    let list = member.ask("/rule", "1. be brief\n2. be kind").await;
    stage.telegram.in_group(GROUP, FRIEND).press(&list, "be brief");
    member.sees("User200, only this group's admins").await;
    let placeholder = json!({"id": OPERATOR, "is_bot": true, "first_name": "Group"});
    member.send(json!({"text": "/rule anonymous", "from": placeholder, "sender_chat": member.chat()}));
    member.sees("Group500, only this group's admins").await;
    member.ask("/status", "Rules: 2").await;
}

#[tokio::test]
async fn only_its_starter_and_admins_stop_or_steer_a_run() {
    let stage = Stage::serving().await;
    stage.model.script(|_| Answer::never());
    stage.telegram.make_admin(GROUP, ADMIN);
    let [starter, other, admin] = [MEMBER, FRIEND, ADMIN].map(|user| stage.telegram.in_group(GROUP, user));
    let card = starter.ask("/oasis why?", "round 1").await;
    other.ask("/stop", "only this group's admins").await;
    other.ask("/steer my way", "only this group's admins").await;
    starter.reply(&card, "be quick");
    starter.sees("Noted").await;
    admin.press(&card, "Stop");
    admin.sees("⏹ Stopped").await;
}

#[tokio::test]
async fn a_new_group_is_told_of_privacy_mode() {
    let stage = Stage::serving().await;
    let operator = stage.telegram.in_group(-777, OPERATOR);
    operator.add_bot();
    operator.sees("privacy mode").await;
}

#[tokio::test]
async fn a_group_keeps_its_place_rules_and_history_when_it_becomes_a_supergroup() {
    let stage = Stage::serving().await;
    let before = stage.telegram.in_group(GROUP, OPERATOR);
    before.ask("/rule Be brief", "Rule added").await;
    before.ask("@caravan_bot about cats", "re:").await;
    before.send(json!({"migrate_to_chat_id": -100_500}));
    stage.telegram.in_group(-100_500, MEMBER).ask("@caravan_bot and now?", "re:").await;
    assert_holds(&stage.model.last_asked().all(), &["Be brief", "about cats"]);
}
