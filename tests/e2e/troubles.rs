//! Five things that go wrong for operators. Each gives one clear message, and loses nothing.

use crate::support::*;

#[tokio::test]
async fn a_model_that_is_down() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    stage.set("LLM_BASE_URL", &dead.url).start();
    let user = stage.telegram.private(FRIEND);
    let told = user.ask("hello", "is down. Check that its server is running").await;
    let url = stage.model.url.clone();
    stage.set("LLM_BASE_URL", &url).restart().await;
    user.press(&told, "Retry");
    user.sees("re: hello").await;
    assert_eq!(user.texts().len(), 2);
}

#[tokio::test]
async fn a_wrong_key() {
    let mut stage = Stage::new().await;
    stage.set("LLM_API_KEY", "sk-wrong").start();
    let user = stage.telegram.private(FRIEND);
    let told = user.ask("hello", "correct LLM_API_KEY").await;
    assert!(!(told.text + &stage.process().output()).contains("sk-wrong"));
    assert_eq!(stage.model.keys_seen().len(), 1);
    stage.set("LLM_API_KEY", model::KEY).restart().await;
    user.ask("/retry", "re: hello").await;
    assert_eq!(user.texts().len(), 2);
}

#[tokio::test]
async fn a_wrong_bot_token() {
    let mut stage = Stage::new().await;
    let user = stage.telegram.private(FRIEND);
    user.say("hello");
    let told = stage.set("TELEGRAM_BOT_TOKEN", "42:wrong").start().fails().await;
    assert!(told.lines().filter(|line| !line.contains("INFO")).count() == 1 && !told.contains("42:wrong"), "{told}");
    assert_holds(&told, &["refused the bot token", "@BotFather", "TELEGRAM_BOT_TOKEN"]);
    stage.set("TELEGRAM_BOT_TOKEN", telegram::TOKEN).start();
    user.sees("re: hello").await;
}

#[tokio::test]
async fn a_second_copy_on_the_same_home() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("one", "re: one").await;
    let told = stage.run(&["serve"]).fails().await;
    assert_eq!(told.lines().count(), 1);
    assert_holds(&told, &["already running", "CARAVAN_HOME"]);
    user.ask("two", "re: two").await;
}

/// A limit on file size makes writes fail as a full disk does, and can be lifted from outside.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let (mut stage, latch) = (Stage::serving().await, Latch::default());
    let pid = stage.process().pid();
    let limit = |bytes| prlimit(Some(pid), Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
    stage.model.answers([Answer::held("", &latch, "paid for")]);
    let [operator, user] = [OPERATOR, FRIEND].map(|user| stage.telegram.private(user));
    user.say("before");
    stage.model.is_asked(1).await;
    limit(Some(4096));
    latch.open();
    operator.sees("the disk is full. Free some space").await;
    user.say("during");
    // Long enough for a gateway that acknowledged early to have done so.
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    assert_eq!(stage.telegram.unconfirmed(), 1);
    assert_holds(&stage.run(&["configure", "EXEC_TIMEOUT", "9"]).fails().await, &["cannot store anything"]);
    stage.write("caravan.yaml", "caps: {day_dollars: 7}");
    stage.process().prints("cannot store anything").await;
    limit(None);
    stage.process().prints("settings are in use").await;
    user.sees("re: during").await;
    assert_eq!(user.texts(), ["paid for", "re: during"]);
    assert_eq!((operator.texts().len(), stage.model.asked().len()), (1, 2));
    assert_eq!(
        stage.process().output().matches("disk is full").count(),
        2,
        "once for the store, and once for the edit"
    );
}

#[tokio::test]
async fn a_file_that_is_no_store_is_left_as_it_is() {
    let mut stage = Stage::new().await;
    let content = "not a store\n".repeat(1000);
    stage.write("caravan.redb", &content);
    assert_holds(&stage.start().fails().await, &["caravan.redb", "not a Caravan store"]);
    assert_eq!(std::fs::read_to_string(stage.path("caravan.redb")).unwrap(), content);
}

#[tokio::test]
async fn more_calls_can_be_under_way_than_the_usual_limit_on_files() {
    let mut stage = Stage::new().await;
    stage.set("TELEGRAM_ALLOWED_USERS", &format!("{:?}", Vec::from_iter(1..=80)));
    stage.model.script(|_| Answer::never());
    for user in 1..=80 {
        stage.telegram.private(user).say("hello");
    }
    let mut command = stage.command("/bin/sh");
    command.args(["-c", r#"ulimit -Sn 64; exec "$0" serve"#]).arg(binary());
    let _gateway = Process::spawn(command);
    stage.model.is_asked(80).await;
}
