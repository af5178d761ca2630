use super::*;

async fn configure(stage: &Stage, assignments: &str) {
    assert_holds(&stage.cli(&words(&format!("configure --batch {assignments}"))).await, &["settings are in use"]);
}

#[tokio::test]
async fn a_change_holds_at_once_while_a_long_call_ends_as_it_began() {
    let (mut stage, next, latch) = (stage().await, Model::start().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "slow answer")]);
    stage.start_api().await;
    let (friend, newcomer) = (stage.telegram.private(FRIEND), stage.telegram.private(STRANGER));
    friend.say("first");
    stage.model.is_asked(1).await;
    friend.say("queued");
    let allowed = format!("TELEGRAM_ALLOWED_USERS={OPERATOR},{FRIEND},{STRANGER}");
    configure(&stage, &format!("LLM_BASE_URL={} LLM_API_KEY={KEY}-2 {allowed} EXEC_TIMEOUT=1", next.url)).await;
    newcomer.ask("hello", "re: hello").await;
    latch.open();
    friend.sees("slow answer").await;
    friend.sees("re: queued").await;
    assert_eq!(stage.model.asked().len(), 1);
    assert_eq!(next.keys_seen(), vec![Some(format!("{KEY}-2")); 2]);
    newcomer.ask(&using(json!([["run_command", {"command": "sleep 50"}]])), "Tools used.").await;
    assert_holds(&next.last_asked().results()[0], &["1 second"]);

    configure(&stage, &format!("TELEGRAM_ALLOWED_USERS={OPERATOR} CARAVAN_DAY_TOKENS=1")).await;
    friend.ask("again", "This bot is private").await;
    stage.telegram.private(OPERATOR).ask("hello", "could pass the cap").await;
    assert_eq!(stage.telegram.calls("getMe").len(), 1, "the bot's connection is left alone");
}

#[tokio::test]
async fn a_bad_edit_leaves_the_old_settings_and_tells_the_operator() {
    let (mut stage, family) = (stage().await, Telegram::start().await);
    stage.start_api().await;
    stage.write("caravan.yaml", "caps:\n  day_dolars: 3");
    let cure = "caravan.yaml, line 2: caps.day_dolars: there is no such setting; write day_dollars";
    stage.telegram.private(OPERATOR).sees(cure).await;
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;
    assert_holds(&stage.cli(&["status"]).await, &[cure]);
    assert_holds(&stage.run(&["doctor"]).fails().await, &[cure]);

    family.become_bot("43:FAMILY", 1);
    let bot = format!("{{kind: telegram, token: '43:FAMILY', api_url: '{}', allowed_users: 300}}", family.url);
    stage.write("caravan.yaml", format!("bots: {{family: {bot}}}"));
    family.private(300).ask("hi", "re: hi").await;
    assert_eq!(stage.cli_json(&["status"]).await["faults"], json!([]));
    assert_eq!(stage.telegram.private(FRIEND).count("caravan.yaml"), 0);
}

#[tokio::test]
async fn an_answer_that_its_bot_could_not_send_leaves_through_the_mended_one() {
    let (mut stage, mended) = (stage().await, Telegram::start().await);
    stage.start_api().await;
    stage.telegram.fail_always("sendMessage", || Mishap::wait(3600));
    stage.telegram.private(FRIEND).say("hello");
    stage.telegram.is_called("sendMessage", |_| true).await;
    let friend = mended.private(FRIEND);
    configure(&stage, &format!("TELEGRAM_API_URL={}", mended.url)).await;
    friend.sees("re: hello").await;
    assert_eq!(stage.model.asked().len(), 1);
}

#[tokio::test]
async fn an_answer_waits_while_its_bot_is_taken_out() {
    let (mut stage, latch) = (stage().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "slow answer")]);
    stage.start_api().await;
    let friend = stage.telegram.private(FRIEND);
    friend.say("first");
    stage.model.is_asked(1).await;
    configure(&stage, "TELEGRAM_BOT_TOKEN=").await;
    latch.open();
    while stage.cli_json(&["status"]).await["runs"] != 0 {}
    configure(&stage, &format!("TELEGRAM_BOT_TOKEN={TOKEN}")).await;
    friend.sees("slow answer").await;
    friend.ask("second", "re: second").await;
    assert_eq!((stage.model.asked().len(), friend.count("slow answer")), (2, 1));
}

#[tokio::test]
async fn a_refused_token_or_a_taken_port_is_taken_back() {
    let mut stage = stage().await;
    stage.unset("PORT_AGENT").cli(&words("configure PORT_AGENT 0")).await;
    let (api, before) = (stage.start_api().await, read(&stage, ".env"));
    let taken = stage.telegram.url.rsplit(':').next().unwrap();
    for (name, value, cure) in
        [("TELEGRAM_BOT_TOKEN", "42:mistyped", "refused the bot token"), ("PORT_AGENT", taken, "cannot listen")]
    {
        assert_holds(&stage.run(&["configure", name, value]).fails().await, &[cure, "Nothing was changed"]);
        assert_eq!(read(&stage, ".env"), before);
    }
    assert_eq!(api.ask("caravan", "hello").await.text(), "re: hello");
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;
}

#[tokio::test]
async fn the_port_and_the_key_change_under_a_request_that_is_still_answered() {
    // It is bound and never listens, which keeps it from all but those who ask for it by number.
    let reserved = tokio::net::TcpSocket::new_v4().unwrap();
    reserved.set_reuseaddr(true).unwrap();
    reserved.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let (mut stage, latch, address) = (stage().await, Latch::default(), reserved.local_addr().unwrap());
    stage.unset("PORT_AGENT").unset("CARAVAN_API_KEY");
    stage.cli(&words(&format!("configure --batch PORT_AGENT=0 CARAVAN_API_KEY={}", api::OPERATOR_KEY))).await;
    stage.model.answers([Answer::held("", &latch, "slow answer")]);
    let old = stage.start_api().await;
    let change = async {
        stage.model.is_asked(1).await;
        configure(&stage, &format!("PORT_AGENT={} CARAVAN_API_KEY=sk-next", address.port())).await;
        let new = Api::new(format!("http://{address}"));
        assert_eq!(
            [new.get("/v1/models").await.status, new.bearing("sk-next").get("/v1/models").await.status],
            [401, 200]
        );
        latch.open();
    };
    assert_eq!(tokio::join!(old.ask(NAME, "hello"), change).0.text(), "slow answer");
    assert_eq!(stage.cli_json(&["status"]).await["address"], address.to_string());
}

#[tokio::test]
async fn a_hangup_reloads_and_route_shows_the_gateways_own_chains() {
    let mut stage = stage().await;
    stage.set("LLM_FALLBACK_MODEL", "second").start_api().await;
    stage.unset("LLM_FALLBACK_MODEL").cli(&words("failover to second")).await;
    kill_process(stage.process().pid(), Signal::HUP).unwrap();
    stage.process().prints("settings are in use").await;
    assert_eq!(stage.cli_json(&["route", "hello"]).await["models"], json!(["second", NAME]));
}

#[tokio::test]
async fn a_stored_message_is_answered_when_its_bot_comes_back() {
    let mut stage = stage().await;
    stage.model.answers([Answer::never()]);
    let friend = stage.telegram.private(FRIEND);
    friend.say("hello");
    stage.start();
    stage.model.is_asked(1).await;
    stage.kill();
    stage.cli(&["configure", "TELEGRAM_BOT_TOKEN", ""]).await;
    stage.start_api().await;
    configure(&stage, &format!("TELEGRAM_BOT_TOKEN={TOKEN}")).await;
    friend.sees("re: hello").await;
}

#[tokio::test]
async fn a_key_that_is_taken_out_and_a_pairing_link_that_is_not_needed_stop_working() {
    let mut stage = stage().await;
    stage.unset("CARAVAN_API_KEY");
    stage
        .cli(&words(&format!("configure --batch TELEGRAM_ALLOWED_USERS= CARAVAN_API_KEY={}", api::OPERATOR_KEY)))
        .await;
    let api = stage.start_api().await;
    let code = stage.process().prints("?start=").await;
    configure(&stage, &format!("TELEGRAM_ALLOWED_USERS={OPERATOR} CARAVAN_API_KEY=")).await;
    assert_eq!(api.get("/v1/models").await.status, 401);
    stage.telegram.private(OPERATOR).settles().await;
    stage.telegram.private(STRANGER).ask(&format!("/start {}", &code[..12]), "This bot is private").await;
}

#[tokio::test]
async fn a_new_bot_that_fails_does_not_end_the_gateway() {
    let mut stage = stage().await;
    stage.cli(&["configure", "TELEGRAM_BOT_TOKEN", ""]).await;
    let api = stage.start_api().await;
    configure(&stage, &format!("ONEBOT_URL={} ONEBOT_TOKEN=wrong", stage.onebot.url)).await;
    stage.process().prints("ONEBOT_TOKEN").await;
    assert_eq!(stage.cli_json(&["status"]).await["state"], "running");
    assert_eq!(api.ask("caravan", "hello").await.text(), "re: hello");
}

#[tokio::test]
async fn an_edit_with_two_faults_is_mended_one_value_at_a_time() {
    let mut stage = stage().await;
    stage.unset("PORT_AGENT").cli(&words("configure PORT_AGENT 0")).await;
    stage.start_api().await;
    let taken = stage.telegram.url.rsplit(':').next().unwrap();
    stage.write(".env", format!("{}TELEGRAM_BOT_TOKEN=42:mistyped\nPORT_AGENT={taken}\n", read(&stage, ".env")));
    stage.process().prints("refused the bot token").await;
    assert_holds(&stage.cli(&["configure", "TELEGRAM_BOT_TOKEN", TOKEN]).await, &["still not usable", "cannot listen"]);
    configure(&stage, "PORT_AGENT=0").await;
}

#[tokio::test]
async fn a_slip_in_the_punctuation_shows_no_secret() {
    let (stage, secret) = (stage().await, "0f9e8d7c6b5a49382716a5b4c3d2e1f0");
    for (yaml, secret) in [
        ("fallback: {api_key: {hunter2}}".to_owned(), "hunter2"),
        ("fallback: {api_key:hunter2}".to_owned(), "hunter2"),
        (format!("fallback: {{api_key: first, {secret}}}"), secret),
        ("stop_seconds: 123456789012345678901234567890".to_owned(), "1234567890"),
    ] {
        stage.write("caravan.yaml", yaml);
        let told = stage.run(&["serve"]).fails().await;
        assert!(told.contains("line 1") && !told.contains(secret), "{told}");
    }
}
