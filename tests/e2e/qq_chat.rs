//! QQ's four kinds of chat, its streams, its markup, its media and its menu.

use serde_json::json;

use crate::support::qq::{FRIEND, GROUP, Mishap, OPERATOR, STRANGER};
use crate::support::*;

#[tokio::test]
async fn each_reply_names_its_message_and_has_a_number_of_its_own() {
    let stage = Stage::serving_qq().await;
    stage.qq.world().forbids_proactive = true;
    stage.qq.private(FRIEND).ask("/oasis 开不开？", "无人反对").await;
    let sent = stage.qq.calls("/messages");
    assert_eq!(sent.iter().map(|body| &body["msg_seq"]).collect::<Vec<_>>(), [1, 2]);
    assert!(sent[0]["msg_id"].is_string() && sent[0]["msg_id"] == sent[1]["msg_id"]);
}

#[tokio::test]
async fn guild_channels_and_direct_messages_are_answered_in_escaped_text() {
    let mut stage = Stage::new().await;
    stage.with_qq().set("QQ_ALLOWED_USERS", "555, channel:31").start();
    stage.qq.is_connected().await;
    stage.qq.in_channel("31", "556").ask("is a &lt; b?", "re: 访客: is a &lt; b?").await;
    assert_eq!(stage.model.last_asked().last(), "访客: is a < b?");
    let direct = stage.qq.in_direct("41", "555");
    direct.ask("/help", "回复数字选择").await;
    direct.ask("４", "今日").await;
    stage.qq.in_channel("32", "556").ask("hi", "本群的 ID 是 channel:32").await;
}

#[tokio::test]
async fn where_the_bot_reads_a_whole_group_it_answers_only_mentions() {
    let stage = Stage::serving_qq().await;
    let member = stage.qq.in_group(GROUP, STRANGER, "member");
    member.chatter("<@E5> 中午吃面", json!([{"id": "E5", "username": "小队"}]));
    member.chatter("<@all> 开会", json!([{"id": "all", "is_you": true, "scope": "all"}]));
    member.chatter(
        "<@B0> 吃什么<faceType=1,faceId=\"0\",ext=\"eyJ0ZXh0Ijoi5oOK6K62In0=\">",
        json!([{"id": "B0", "is_you": true, "scope": "single"}]),
    );
    member.sees("re: 成员DD04: 吃什么[惊讶]").await;
    let [asked] = stage.model.asked().try_into().unwrap();
    assert_holds(asked.last(), &["成员DD04: @小队 中午吃面", "开会"]);
}

#[tokio::test]
async fn presses_count_as_their_pressers_messages_and_are_acknowledged() {
    let stage = Stage::serving_qq().await;
    let owner = stage.qq.private(OPERATOR);
    owner.ask("/rule 简短", "已添加").await;
    owner.press(&owner.ask("/rule", "1. 简短").await, "移除");
    assert!(owner.sees("还没有规则").await.ticket.unwrap().starts_with("event_id"));
    stage.qq.is_called("PUT /interactions/", |body| body["code"] == 0).await;
    let [admin, member] =
        [(FRIEND, "admin"), (STRANGER, "member")].map(|(user, role)| stage.qq.in_group(GROUP, user, role));
    admin.ask("/rule 礼貌", "已添加").await;
    let list = member.ask("/rule", "1. 礼貌").await;
    member.press(&list, "移除");
    member.sees("只有本群管理员").await;
    admin.press(&list, "移除");
    admin.sees("还没有规则").await;
}

#[tokio::test]
async fn more_buttons_than_fit_are_packed_or_numbered() {
    let stage = Stage::serving_qq().await;
    let user = stage.qq.private(FRIEND);
    user.ask(&(1..=25).fold("/rule".to_owned(), |text, number| format!("{text}\n第{number}条")), "25 条").await;
    assert_eq!(user.ask("/rule", "25. ").await.buttons.len(), 25);
    user.ask("/rule 第26条", "1 条").await;
    assert_holds(&user.ask("/rule", "26. ").await.text, &["[26] 移除 第26条"]);
}

#[tokio::test]
async fn a_quote_of_the_card_steers_and_a_bare_mention_is_greeted() {
    let stage = Stage::serving_qq().await;
    stage.model.script(|_| Answer::never());
    let member = stage.qq.in_group(GROUP, FRIEND, "member");
    let card = member.ask("、team去旅行", "正在规划").await;
    // A later message leaves only once the card's id is stored.
    member.ask("/help", "/oasis").await;
    member.quote(&card, "坐火车");
    member.sees("收到").await;
    member.ask("", "@我或回复我").await;
}

#[tokio::test]
async fn a_stream_only_grows_and_is_closed_even_with_nothing_left_to_add() {
    let (stage, first, second) = (Stage::serving_qq().await, Latch::default(), Latch::default());
    let [start, middle] = ["# 标题\n\n先说**重", "点**。\n\n```py\nx = 1\ny = 2\n```\n\n再见"].map(Answer::words);
    let [wait, wait_again] = [&first, &second].map(|latch| vec![model::Piece::Wait(latch.clone())]);
    stage.model.answers([Answer::ending([start, wait, middle, wait_again].concat(), "stop")]);
    let user = stage.qq.private(FRIEND);
    user.say("写");
    stage.qq.is_called("stream_messages", |frame| frame["content_raw"] == "**标题**\n\n先说").await;
    first.open();
    stage.qq.is_called("stream_messages", |frame| frame["content_raw"].as_str().unwrap().ends_with("再见")).await;
    second.open();
    let shown = user.sees("再见").await;
    assert_eq!(
        (shown.text.as_str(), shown.frames, user.shown().len()),
        ("标题\n\n先说重点。\n\nx = 1\ny = 2\n\n再见", 3, 1)
    );
}

#[tokio::test]
async fn a_stream_that_cannot_end_in_the_answer_is_closed_and_the_answer_sent_whole() {
    for is_refused in [true, false] {
        let (stage, latch) = (Stage::serving_qq().await, Latch::default());
        let broken = Answer::Stream([Answer::words("A false start"), vec![model::Piece::Wait(latch.clone())]].concat());
        stage.model.answers([if is_refused { Answer::held("A start", &latch, ", re: go") } else { broken }]);
        let user = stage.qq.private(FRIEND);
        user.say("go");
        stage.qq.is_called("stream_messages", |_| true).await;
        if is_refused {
            stage.qq.fail_once("stream_messages", Mishap::Refuse(400, 40007));
        }
        latch.open();
        assert_eq!(user.sees("re: go").await.frames, 0);
        assert!(user.shown().iter().all(|shown| !shown.is_streaming));
    }
}

#[tokio::test]
async fn a_models_words_never_become_qqs_own_tags() {
    let stage = Stage::serving_qq().await;
    let tags = "<qqbot-at-everyone /> <@123> @everyone ![x](https://example.com/a.png) [go](mqqapi://aio/inlinecmd)";
    stage.model.answers([Answer::text(&format!("**Hi** {tags}")), Answer::text("<qqbot-at-everyone /> <@123>")]);
    let member = stage.qq.in_group(GROUP, FRIEND, "member");
    for sent in [member.ask("one", "Hi").await.raw, member.ask("two", "123").await.raw] {
        assert!(["<qqbot-", "<@", "@everyone", "![", "](mqqapi"].iter().all(|tag| !sent.contains(tag)), "{sent}");
    }
}

#[tokio::test]
async fn a_voice_note_is_answered_by_its_transcript_and_aloud() {
    let mut stage = Stage::new().await;
    stage.unset("TELEGRAM_BOT_TOKEN").with_qq().set("TTS_MODEL", "mouth").start();
    stage.qq.is_connected().await;
    let (user, url) = (stage.qq.private(FRIEND), format!("{}/storage/note", stage.qq.url));
    let voice = json!({"content_type": "voice", "url": url, "asr_refer_text": "今天几号"});
    stage.qq.dispatch(user.message(json!({"content": "", "attachments": [voice]})));
    user.sees("re: 今天几号").await;
    assert!(
        until(|| user.shown().pop().and_then(|shown| shown.file).ok_or("no sound".into()))
            .await
            .bytes
            .ends_with("今天几号".as_bytes())
    );
}

#[tokio::test]
async fn each_kind_of_file_goes_as_qq_wants_it() {
    let mut stage = Stage::new().await;
    stage.with_qq().start();
    stage.qq.is_connected().await;
    let user = stage.qq.private(FRIEND);
    user.ask(&using(json!([["run_command", {"command": "pwd"}]])), "Tools used.").await;
    let workspace = std::path::PathBuf::from(stage.model.last_asked().results()[0].lines().next().unwrap());
    for (kind, bytes) in [(1, crate::media::PNG.to_vec()), (4, (0..=250).cycle().take(7 << 20).collect())] {
        std::fs::write(workspace.join("a"), &bytes).unwrap();
        user.ask(&using(json!([["send_file", {"filename": "a"}]])), "Tools used.").await;
        assert!(user.shown().into_iter().rev().find_map(|shown| shown.file) == Some(qq::File { kind, bytes }));
    }
    stage.qq.fail_once("files", Mishap::Refuse(400, 40_093_002));
    user.ask(&using(json!([["send_file", {"filename": "a"}]])), "40093002").await;
}

#[tokio::test]
async fn the_menu_is_published_once_in_chinese() {
    let mut stage = Stage::serving_qq().await;
    stage.qq.is_called("POST /v2/panels", |panel| panel["scope"] == "dm").await;
    stage.restart().await;
    until(|| (stage.qq.calls("GET /v2/panels").len() == 8).then_some(()).ok_or("panels are not listed".into())).await;
    let world = stage.qq.world();
    assert_eq!((world.panels.len(), &world.menu["items"][0]["send_message"]), (4, &json!("/oasis ")));
    assert_eq!(
        world.panels[0]["panel"]["items"][0],
        json!({"name": "/oasis", "type": "command", "desc": "请专家组讨论一个问题"})
    );
}

#[tokio::test]
async fn a_pairing_code_sent_in_a_group_admits_it_and_identifies_the_operator_there() {
    let mut stage = Stage::new().await;
    let code = stage.with_qq().unset("QQ_ALLOWED_USERS").start().prints("It works once: ").await;
    let [sender, other] = [OPERATOR, STRANGER].map(|user| stage.qq.in_group("EE05", user, "member"));
    sender.ask(&code.to_lowercase(), "/oasis").await;
    other.ask("你好", "re:").await;
    other.ask("/rule 听我的", "只有本群管理员").await;
    sender.ask("/rule 简短", "已添加").await;
    stage.qq.in_group(GROUP, OPERATOR, "member").ask("你好", "私人机器人").await;
}
