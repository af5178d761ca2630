//! English and Chinese.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

#[tokio::test]
async fn the_language_follows_the_app_until_one_is_chosen_and_then_agents_follow_it_too() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND).with_profile("language_code", "zh-hans");
    let settings = user.ask("/settings", "语言：自动").await;
    user.press(&settings, "English");
    let settings = user.sees("Language: English").await;
    user.ask("/oasis 开不开？", "No dissent").await;
    assert!(stage.model.asked().iter().all(|asked| asked.system().contains("Write in English")));
    user.press(&settings, "Automatic");
    user.ask("/new", "已开始新的对话").await;
    stage.telegram.is_called("setMyCommands", |menu| menu["language_code"] == "zh").await;
}

#[tokio::test]
async fn only_a_groups_admins_choose_its_language() {
    let stage = Stage::serving().await;
    let [member, operator] = [FRIEND, OPERATOR].map(|user| stage.telegram.in_group(GROUP, user));
    member.ask("/settings 中文", "only this group's admins").await;
    operator.ask("/settings 中文", "语言：中文").await;
    member.ask("/new", "已开始新的对话").await;
    stage.telegram.private(FRIEND).ask("/new", "fresh conversation").await;
}

#[tokio::test]
async fn faults_in_the_settings_are_told_in_the_systems_language() {
    let mut stage = Stage::new().await;
    stage.write(".env", "QQ_APP_ID=abc");
    assert_holds(&stage.set("LANG", "zh_CN.UTF-8").start().fails().await, &["第 1 行：QQ_APP_ID: 请写 q.qq.com"]);
}

#[test]
fn both_languages_have_the_same_messages_with_the_same_values() {
    let messages = |text: &'static str| {
        let (mut messages, mut id) = (BTreeMap::<&str, BTreeSet<&str>>::new(), "");
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            id = line.split_once(" =").filter(|_| !line.starts_with(' ')).map_or(id, |(id, _)| id);
            messages.entry(id).or_default().extend(line.split("{ $").skip(1).filter_map(|rest| rest.split(' ').next()));
        }
        messages
    };
    assert_eq!(
        messages(include_str!("../../data/text/en/caravan.ftl")),
        messages(include_str!("../../data/text/zh/caravan.ftl"))
    );
}
