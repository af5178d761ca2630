//! `/link`: one person on many channels.

use serde_json::json;

use crate::support::*;

async fn on_telegram_and_qq() -> Stage {
    let mut stage = Stage::new().await;
    stage.with_qq().start();
    stage.qq.is_connected().await;
    stage
}

async fn code_of(seat: &telegram::Seat) -> String {
    let offer = seat.ask("/link", "Within 10 minutes").await.text;
    offer.lines().find(|line| line.starts_with("/link ")).unwrap().to_owned()
}

#[tokio::test]
async fn two_accounts_that_both_have_a_past_become_one_person_after_a_yes() {
    let mut stage = on_telegram_and_qq().await;
    let (telegram, qq) = (stage.telegram.private(FRIEND), stage.qq.private(qq::FRIEND));
    telegram.ask("/rule Be brief\nBe kind", "2 rules added").await;
    telegram.ask("about cats", "re:").await;
    qq.ask("/rule be KIND\n用公制", "2 条").await;
    qq.ask("about dogs", "re:").await;
    stage.model.answers([Answer::never()]);
    qq.ask("/team 慢慢来", "正在规划").await;
    stage.model.is_asked(3).await;
    let question = qq.ask(&code_of(&telegram).await, "User200 是你本人吗").await;
    telegram.ask("/status", "Rules: 2").await;
    qq.press(&question, "是我本人");
    qq.sees("已关联").await;
    telegram.sees("BB02, on the bot qq, is now linked to you").await;
    assert_holds(&telegram.ask("/status", "Rules: 3").await.text, &["2 model calls", "Running /team 慢慢来"]);
    telegram.ask("/stop", "Stopped").await;
    qq.sees("已停止").await;
    stage.restart().await;
    qq.ask("and now?", "re: and now?").await;
    let asked = stage.model.last_asked();
    assert!(asked.system().ends_with("- Be brief\n- Be kind\n- 用公制") && asked.contents("user")[0] == "about dogs");
}

#[tokio::test]
async fn the_operators_code_opens_any_bot_and_any_group_to_them_once() {
    let stage = on_telegram_and_qq().await;
    let operator = stage.telegram.private(OPERATOR);
    let code = code_of(&operator).await;
    let [in_private, thief] = [qq::STRANGER, "EE05"].map(|user| stage.qq.private(user));
    in_private.ask(&code.replace("/link ", "／ｌｉｎｋ　"), "已关联").await;
    in_private.ask("/people", "管理者").await;
    thief.ask(&code, "私人机器人").await;
    let [in_group, member] = [qq::STRANGER, "EE05"].map(|user| stage.qq.in_group("FF06", user, "member"));
    in_group.ask(&code_of(&operator).await, "本群所有人都可以").await;
    in_group.ask("/rule 简短", "已添加").await;
    in_group.ask("/link", "请私聊").await;
    member.ask("你好", "re:").await;
    operator.press(&operator.ask("/link", "Linked: qq DD04, qq DD04FF06").await, "qq DD04");
    operator.sees("Linked: qq DD04FF06").await;
    in_private.ask("/people", "私人机器人").await;
}

#[tokio::test]
async fn a_code_opens_no_bot_that_is_closed_to_its_owner_and_no_tap_gives_an_account_away() {
    let stage = on_telegram_and_qq().await;
    let (friend, operator) = (stage.telegram.private(FRIEND), stage.telegram.private(OPERATOR));
    let code = code_of(&friend).await;
    stage.qq.private(qq::STRANGER).ask(&code, "私人机器人").await;
    friend.ask(&code, "made for this account").await;
    operator.ask(&code.replace("/link", "/start"), "/oasis").await;
    let question = operator.ask(&code, "Is User200, on the bot telegram, you?").await;
    friend.press(&question, "Yes");
    friend.sees("unknown, used or too old").await;
    friend.ask("/invite", "Only the operator").await;
    assert!(stage.model.asked().is_empty());
}

#[tokio::test]
async fn the_terminal_links_too() {
    let mut stage = Stage::new().await;
    let operator = stage.telegram.private(OPERATOR);
    stage.start_with(&[]).type_lines(&["/rule From the terminal"]).prints("Rule added").await;
    let code = code_of(&operator).await;
    stage.process().type_lines(&[&code]).prints("[1] Yes, that is me").await;
    stage.process().type_lines(&["1"]).prints("Your accounts are linked").await;
    operator.ask("/rule", "1. From the terminal").await;
}

#[tokio::test]
async fn a_code_that_a_group_has_read_or_that_was_forwarded_joins_nobody() {
    let stage = Stage::serving().await;
    let (operator, friend) = (stage.telegram.private(OPERATOR), stage.telegram.private(FRIEND));
    let code = code_of(&operator).await;
    stage.telegram.in_group(GROUP, OPERATOR).ask(&code, "unknown, used or too old").await;
    stage.telegram.private(STRANGER).ask(&code, "This bot is private").await;

    let code = code_of(&operator).await;
    friend.send(json!({"text": code, "forward_origin": {"sender_user_name": "Someone"}}));
    friend.sees("I am Caravan").await;
    let member = stage.telegram.in_group(GROUP, 301);
    member.send(json!({"text": code, "sender_chat": member.chat()}));
    member.ask(&code, "unknown, used or too old").await;
    assert!(!operator.ask("/link", "Within").await.text.contains("Linked") && stage.model.asked().is_empty());
}

#[tokio::test]
async fn a_run_from_before_a_link_can_be_stopped_after_a_restart() {
    let mut stage = on_telegram_and_qq().await;
    let (telegram, qq) = (stage.telegram.private(FRIEND), stage.qq.private(qq::FRIEND));
    stage.model.script(|_| Answer::never());
    qq.ask("/team 慢慢来", "正在规划").await;
    qq.press(&qq.ask(&code_of(&telegram).await.replace('/', "、"), "是你本人吗").await, "是我本人");
    qq.sees("已关联").await;
    stage.restart().await;
    qq.ask("/stop", "已停止").await;
}

#[tokio::test]
async fn workflows_and_experts_of_one_name_are_both_kept() {
    let mut stage = Stage::new().await;
    let api = stage.with_qq().start_api().await;
    stage.qq.is_connected().await;
    let (telegram, qq) = (stage.telegram.private(FRIEND), stage.qq.private(qq::FRIEND));
    telegram.ask("hi", "re:").await;
    qq.ask("hi", "re:").await;
    let mut doors = Vec::new();
    for id in ["200", qq::FRIEND] {
        let own = api.bearing(&stage.cli(&["key", "new", id]).await);
        for (name, tag) in [("recipe", id), ("same", "1")] {
            own.post(
                "/workflows",
                json!({"name": name, "schedule_yaml": format!("plan: [{{expert: 'data#temp#{tag}'}}]")}),
            )
            .await;
        }
        own.post("/experts/user", json!({"name": "Taster", "tag": "taster", "persona": format!("Taster of {id}")}))
            .await;
        doors.push(own);
    }
    qq.press(&qq.ask(&code_of(&telegram).await, "是你本人吗").await, "是我本人");
    qq.sees("已关联").await;
    let files = column(&doors[0].get("/workflows").await.json["workflows"], "file");
    assert_eq!(files, ["recipe.yaml", "recipe-2.yaml", "same.yaml"]);
    assert_holds(&doors[0].get("/workflows/recipe-2").await.raw, &[qq::FRIEND]);
    assert_holds(&doors[0].get("/experts").await.raw, &["Taster of 200", "taster-2", qq::FRIEND]);
}

#[tokio::test]
async fn the_jobs_of_an_account_that_is_unlinked_no_longer_answer_in_its_chat() {
    let mut stage = on_telegram_and_qq().await;
    let (telegram, qq) = (stage.telegram.private(FRIEND), stage.qq.private(qq::FRIEND));
    qq.press(&qq.ask(&code_of(&telegram).await, "是你本人吗").await, "是我本人");
    qq.sees("已关联").await;
    qq.ask("/remind in 9 hours /ask my notes", "my notes").await;
    telegram.press(&telegram.ask("/link", "BB02").await, "Remove");
    until(|| telegram.shown().last().filter(|last| !last.text.contains("BB02")).map(drop).ok_or("still linked".into()))
        .await;
    crate::schedules::make_jobs_due(&mut stage).await;
    stage.start();
    telegram.sees("re: my notes").await;
}
