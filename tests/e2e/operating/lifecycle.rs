use super::*;

#[tokio::test]
async fn start_and_stop_can_each_be_repeated() {
    let stage = stage().await;
    let _detached = Detached::of(&stage);
    assert_eq!(stage.run(&["status", "--json"]).fails().await.trim(), r#"{"state":"stopped"}"#);
    let (mut one, mut other) = (stage.run(&["start"]), stage.run(&["start"]));
    for started in [one.finishes().await, other.finishes().await] {
        assert_holds(&started, &["is running", "http://127.0.0.1:", "Bot telegram: connected", NAME]);
    }
    let status = stage.cli_json(&["status"]).await;
    assert_eq!([&status["state"], &status["bots"][0]["state"]], ["running", "up"]);
    assert_eq!(stage.cli_json(&["start"]).await["pid"], status["pid"]);
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;

    assert_holds(&stage.cli(&["stop"]).await, &["has stopped"]);
    assert_holds(&stage.cli(&["stop"]).await, &["No gateway is running"]);
    assert_holds(&stage.cli(&["logs"]).await, &["Listening on"]);
}

#[tokio::test]
async fn start_says_why_it_failed() {
    let mut stage = stage().await;
    let _detached = Detached::of(&stage);
    let told = stage.set("TELEGRAM_BOT_TOKEN", "42:mistyped").run(&["start"]).fails().await;
    assert_holds(&told, &["did not start", "Telegram refused the bot token"]);
    stage.unset("TELEGRAM_BOT_TOKEN").write("caravan.yaml", "\nmodle: {}");
    assert_holds(&stage.run(&["start"]).fails().await, &["caravan.yaml, line 2", "write model"]);
    stage.run(&["status"]).fails().await;
}

#[tokio::test]
async fn a_stop_finishes_the_call_in_flight_and_begins_no_other() {
    let (mut stage, latch) = (stage().await, Latch::default());
    stage.model.answers([Answer::held("", &latch, "slow answer")]);
    stage.start_api().await;
    let (friend, operator) = (stage.telegram.private(FRIEND), stage.telegram.private(OPERATOR));
    friend.say("first");
    stage.model.is_asked(1).await;
    let mut stop = stage.run(&["stop"]);
    stop.prints("Waiting up to 600 s").await;
    assert_eq!(stage.cli_json(&["status"]).await["state"], "stopping");
    operator.say("second");
    stage.telegram.all_confirmed().await;
    latch.open();
    stop.finishes().await;
    stage.process().finishes().await;
    assert_eq!(stage.model.asked().len(), 1);

    stage.start();
    operator.sees("re: second").await;
    friend.sees("slow answer").await;
    assert_eq!(stage.model.asked().len(), 2);
}

#[tokio::test]
async fn a_run_that_a_signal_stops_goes_on_with_its_next_step() {
    let (mut stage, latch) = (stage().await, Latch::default());
    stage.model.on_tasks([("draft", Answer::held("", &latch, "a draft"))]);
    let yaml = "discussion: false\nplan:\n- {expert: 'creative#temp#1', instruction: draft}\n- {expert: 'critical#temp#1', instruction: check}";
    let topic = stage.start_api().await.convene(yaml, json!({})).await;
    stage.model.is_asked(1).await;
    kill_process(stage.process().pid(), Signal::TERM).unwrap();
    stage.process().prints("Waiting up to").await;
    latch.open();
    stage.process().finishes().await;
    assert_eq!(stage.model.tasks(), ["draft"]);
    assert_eq!(stage.start_api().await.outcome(&topic).await["status"], "concluded");
    assert_eq!(stage.model.tasks(), ["draft", "check"]);
}

#[tokio::test]
async fn a_call_that_outlasts_the_bound_is_made_again() {
    let mut stage = stage().await;
    stage.model.answers([Answer::never()]);
    stage.set("CARAVAN_STOP_SECONDS", "1").start_api().await;
    stage.telegram.private(FRIEND).say("hello");
    stage.model.is_asked(1).await;
    assert_holds(&stage.cli(&["stop"]).await, &["Some calls had not ended", "has stopped"]);
    stage.start();
    stage.telegram.private(FRIEND).sees("re: hello").await;
}

#[tokio::test]
async fn secrets_are_in_private_files_and_in_no_log() {
    let mut stage = stage().await;
    let _detached = Detached::of(&stage);
    stage.write("caravan.yaml", "bots: {qq: {app_id: 1, secret: wrong-qq-secret}}");
    stage.unset("CARAVAN_API_KEY").unset("INTERNAL_TOKEN").set("CARAVAN_LOG", "debug");
    stage.cli(&words("configure --batch TELEGRAM_ALLOWED_USERS= LLM_API_KEY=sk-wrong-model-key")).await;
    stage.cli(&["cost"]).await;
    for (name, mode) in [("", 0o755), (".env", 0o644), ("caravan.yaml", 0o666), ("caravan.redb", 0o644)] {
        std::fs::set_permissions(stage.path(name), std::fs::Permissions::from_mode(mode)).unwrap();
    }
    let started = stage.cli(&["start"]).await;
    let code = started.split_once("?start=").unwrap().1.lines().next().unwrap().to_owned();
    let (follower, operator) = (stage.run(&["logs", "--follow"]), stage.telegram.private(OPERATOR));
    operator.say(&format!("/start {code}"));
    operator.ask("hello", "The API key was refused").await;
    follower.prints("Incorrect API key provided").await;

    assert_eq!(mode(&stage, ""), 0o700);
    for file in [".env", "caravan.yaml", "caravan.redb", "control", "caravan.log"] {
        assert_eq!(mode(&stage, file), 0o600, "{file}");
    }
    let (raw, control) = (stage.cli_json(&["configure", "--show-raw"]).await, read(&stage, "control"));
    let control: Value = serde_json::from_str(&control).unwrap();
    let mut shown = stage.run(&["doctor"]).fails().await + &stage.cli(&["configure", "--show"]).await;
    shown += &(stage.cli(&["stop"]).await + &read(&stage, "caravan.log") + &read(&stage, "health-state.json"));
    let made = [&raw["CARAVAN_API_KEY"], &raw["INTERNAL_TOKEN"], &control["token"]].map(|made| made.as_str().unwrap());
    for secret in [TOKEN, "sk-wrong-model-key", "wrong-qq-secret", &code].iter().chain(&made) {
        assert!(!shown.contains(secret), "{secret} is in {shown}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_service_is_a_private_unit_that_names_this_home_and_no_secret() {
    let mut stage = stage().await;
    let account = stage.path("account").display().to_string();
    stage.write("caravan.yaml", "providers: {deepseek: {}}\nmcp: {a: {command: a, env: {TOKEN: '${MY_TOKEN}'}}}");
    stage
        .set("DEEPSEEK_API_KEY", "sk-used")
        .set("OPENAI_API_KEY", "sk-unused")
        .set("MY_TOKEN", "t")
        .set("LLM_MODEL", NAME);
    let told = stage.set("HOME", &account).cli(&["service", "install"]).await;
    assert_holds(&told, &["systemctl --user enable --now caravan", "CARAVAN_API_KEY", "DEEPSEEK_API_KEY", "MY_TOKEN"]);
    assert!(!told.contains("OPENAI_API_KEY") && !told.contains("LLM_MODEL"), "{told}");
    let file = "account/.config/systemd/user/caravan.service";
    let (unit, home) = (read(&stage, file), stage.path("").display().to_string());
    assert_holds(&unit, &["/caravan\" serve\n", home.trim_end_matches('/'), "TimeoutStopSec=612\n"]);
    assert!(!unit.contains(KEY) && !unit.contains(api::OPERATOR_KEY) && mode(&stage, file) == 0o600);
}

#[tokio::test]
async fn each_shell_has_completions() {
    let stage = Stage::bare().await;
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_holds(&stage.cli(&["completions", shell]).await, &["configure", "show-raw", "spawn-team"]);
    }
}
