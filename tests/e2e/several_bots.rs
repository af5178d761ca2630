//! Several bots in one process.

use crate::support::telegram::TOKEN;
use crate::support::*;

#[tokio::test]
async fn each_bot_has_its_own_allow_list_and_answerer_and_only_the_main_one_names_an_operator() {
    let (mut stage, family) = (Stage::new().await, Telegram::start().await);
    family.become_bot("43:FAMILY", 1);
    let yaml = format!(
        "bots:\n  family:\n    token: 43:FAMILY\n    api_url: {}\n    allowed_users: [300]\n    agent: Writer\n    kind: telegram\n\
         \x20 crew:\n    kind: onebot\n    url: {}\n    token: {}\n    allowed_users: {OPERATOR}\n    team: general\n",
        family.url,
        stage.onebot.url,
        onebot::TOKEN,
    );
    stage.write("caravan.yaml", yaml);
    stage.start();
    let relative = family.private(300);
    relative.ask("hi", "re: hi").await;
    assert_holds(stage.model.last_asked().system(), &["Your role: Writes clear"]);
    relative.ask("/invite", "Only the operator").await;
    assert!(!relative.ask("/status", "Bot family: connected").await.text.contains("crew"));
    stage.telegram.private(300).ask("hi", "This bot is private").await;
    family.private(FRIEND).ask("hi", "This bot is private").await;
    family.private(OPERATOR).ask("hi", "re: hi").await;
    stage.onebot.is_connected(1).await;
    stage.onebot.private(OPERATOR).ask("plan a trip", "The report is ready.").await;
    assert_eq!(family.refused(), Vec::<String>::new());
}

#[tokio::test]
async fn one_bots_fault_stops_no_other_and_status_shows_each() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    let taken = stage.model.url.replace("/v1", "").rsplit(':').next().unwrap().to_owned();
    stage.write("caravan.yaml", "bots:\n  inbound:\n    kind: onebot\n    token: t");
    stage.with_qq().set("QQ_BOT_SECRET", "wrong").set("PORT_AGENT", &taken);
    let operator = stage.telegram.private(OPERATOR);
    stage
        .with_onebot()
        .set("ONEBOT_URL", &dead.url.replace("http", "ws"))
        .start()
        .prints("bridge cannot be reached")
        .await;
    operator.sees("Bot qq: QQ refused the bot's credentials").await;
    operator.sees("Bot inbound: Caravan cannot listen").await;
    operator.ask("hi", "re: hi").await;
    let status = operator.ask("/status", "Bot telegram: connected. Last received 0 s ago, last sent ").await.text;
    assert_holds(
        &status,
        &["Bot qq: stopped. Last received never, last sent never.", "Bot onebot: connecting", "ONEBOT_URL"],
    );
}

#[tokio::test]
async fn each_bot_has_its_own_proxy() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    // Asked as a proxy, the stand-in answers as itself.
    let proxy = stage.telegram.url.clone();
    stage.with_qq().set("TELEGRAM_API_URL", &dead.url).set("TELEGRAM_PROXY", &proxy).start();
    stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
    stage.qq.is_connected().await;
    stage.qq.private(qq::FRIEND).ask("hi", "re: hi").await;
}

#[tokio::test]
async fn a_bot_that_is_set_wrongly_is_named() {
    let twin = format!("bots:\n  again:\n    kind: telegram\n    token: {TOKEN}");
    for (yaml, expected) in [
        ("bots:\n  work:\n    token: t", "line 3: bots.work.token: this bot needs a line that says kind"),
        (
            "bots:\n  work:\n    token: t\n    kind: wechat",
            "line 4: bots.work.kind: write one of: telegram, qq, onebot",
        ),
        ("bots:\n  work:\n    token: t\n    kind: qq", "line 3: bots.work.token: there is no such setting"),
        ("bots:\n  my bot:\n    kind: qq", "line 2: bots.my bot: use up to 32"),
        ("bots:\n  telegram:\n    agent: nobody", "line 3: bots.telegram.agent: write one of: researcher"),
        ("bots:\n  work:\n    kind: qq\n    app_id: 1", "cannot start without bots.work.secret"),
        (&twin, "again and telegram are the same account"),
    ] {
        let mut stage = Stage::new().await;
        stage.write("caravan.yaml", yaml);
        assert_holds(&stage.start().fails().await, &[expected]);
    }
}
