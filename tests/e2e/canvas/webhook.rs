//! The bots' webhooks, behind the tunnel.

use super::*;

async fn hooked() -> (Stage, Start) {
    let mut stage = stage().await;
    with_named_tunnel(&mut stage).set("CARAVAN_TUNNEL", "true").set("TELEGRAM_WEBHOOK", "true");
    stage.set("TELEGRAM_TIMEOUT_SECONDS", "3").start_api().await;
    assert_eq!(stage.telegram.has_webhook().await, "https://caravan.example/bots/telegram");
    let start = starts(&stage).remove(0);
    (stage, start)
}

#[tokio::test]
async fn an_update_is_stored_before_it_is_acknowledged_and_without_the_setting_polling_comes_back() {
    let (mut stage, start) = hooked().await;
    stage.model.answers([Answer::never()]);
    let friend = stage.telegram.private(FRIEND);
    let forged = json!({"update_id": 99, "message": {"message_id": 9, "date": 1, "chat": friend.chat(), "from": {"id": FRIEND}, "text": "forged"}});
    for secret in ["", "guess"] {
        let request = start.visitor().request(reqwest::Method::POST, "/bots/telegram").json(&forged);
        assert_eq!(request.header("x-telegram-bot-api-secret-token", secret).send().await.unwrap().status(), 401);
    }
    friend.say("first");
    assert_eq!(stage.telegram.deliver(&start.edge).await, 200);
    stage.model.is_asked(1).await;
    stage.kill();
    friend.say("second");
    stage.unset("TELEGRAM_WEBHOOK").start();
    friend.sees("re: second").await;
    assert_eq!((friend.count("re: first"), friend.count("forged"), stage.telegram.webhook()), (1, 0, None));
}

#[tokio::test]
async fn the_bot_polls_while_the_tunnel_is_closed() {
    let (stage, _) = hooked().await;
    stage.cli(&["tunnel", "stop"]).await;
    stage.telegram.private(OPERATOR).ask("/canvas on", "https://caravan.example/#/").await;
    stage.telegram.has_webhook().await;
}

#[tokio::test]
async fn an_address_that_leads_elsewhere_loses_no_message() {
    let (mut stage, _) = hooked().await;
    let (friend, elsewhere) = (stage.telegram.private(FRIEND), serve(axum::Router::new()).await);
    friend.say("anyone there?");
    assert_eq!(stage.telegram.deliver(&elsewhere).await, 404);
    friend.sees("re: anyone there?").await;
    assert_holds(&stage.process().prints("cannot use the webhook").await, &["404", "PUBLIC_DOMAIN"]);
}

#[tokio::test]
async fn another_programs_webhook_is_left_alone() {
    let (stage, _) = hooked().await;
    stage.telegram.set_webhook("https://other.example/hook");
    stage.telegram.private(OPERATOR).sees("This bot has a webhook").await;
    assert_eq!(stage.telegram.webhook().as_deref(), Some("https://other.example/hook"));
}

#[tokio::test]
async fn qq_reaches_its_webhook_through_the_tunnel_with_its_signature_alone() {
    let mut stage = stage().await;
    stage.with_qq().set("QQ_WEBHOOK", "true").start_api().await;
    let (url, friend) = (open_tunnel(&stage).await.edge + "/bots/qq", stage.qq.private(qq::FRIEND));
    let event = friend.message(json!({"content": "hello"})).to_string();
    for (secret, status) in [("another-secret", 401), (qq::SECRET, 200)] {
        assert_eq!(qq::signed_call(&url, secret, 0, &event).send().await.unwrap().status(), status);
    }
    friend.sees("re: hello").await;
}
