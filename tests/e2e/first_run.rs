//! `caravan` alone: set-up, and the chat in the terminal.

use std::os::unix::fs::PermissionsExt;

use crate::support::model::{KEY, NAME};
use crate::support::telegram::TOKEN;
use crate::support::*;

#[tokio::test]
async fn a_local_server_is_offered_and_the_bot_may_be_skipped() {
    let mut stage = Stage::bare().await;
    stage.model.need_no_key();
    let host = stage.model.url.replace("http://", "").replace("/v1", "");
    let shown = stage.set("OLLAMA_HOST", &host).run(&[]).type_lines(&["", "", "hello"]).finishes().await;
    assert_holds(&shown, &[&format!("1. Ollama, running at {host}"), "✓ stand-in answers", "re: hello"]);
    assert_eq!(stage.run(&[]).type_lines(&["again"]).finishes().await, "re: again\n\n");
}

#[tokio::test]
async fn a_key_in_the_environment_goes_nowhere_until_it_is_chosen() {
    let mut stage = Stage::bare().await;
    let url = stage.model.url.clone();
    stage.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", &url);
    let shown = stage.run(&[]).fails().await;
    assert_holds(&shown, &["1. OpenAI at", "with the key in OPENAI_API_KEY", "Set-up got no answer"]);
    assert!(stage.model.keys_seen().is_empty() && !shown.contains(KEY));
    assert_holds(&stage.run(&[]).type_lines(&["1", "", "hello"]).finishes().await, &["re: hello"]);
}

#[tokio::test]
async fn wrong_answers_are_caught_at_once_and_the_link_pairs_the_operator() {
    let stage = Stage::bare().await;
    let mut terminal = stage.run(&[]);
    terminal.type_lines(&[&stage.model.url, "sk-wrong"]).prints("✗ The API key was refused").await;
    terminal.type_lines(&[&stage.model.url, KEY, "42:wrong"]).prints("✗ Telegram refused the bot token").await;
    let code = terminal.type_lines(&[TOKEN]).prints("https://t.me/caravan_bot?start=").await;
    let operator = stage.telegram.private(OPERATOR);
    operator.ask(&format!("/start {code}"), "You are this Caravan's operator").await;
    operator.ask("hello", "re: hello").await;
    assert_holds(&std::fs::read_to_string(stage.path(".env")).unwrap(), &[KEY, NAME, TOKEN]);
    for file in [".env", "caravan.redb"] {
        assert_eq!(stage.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn a_model_cannot_drive_the_terminal() {
    let mut stage = Stage::new().await;
    stage.model.answers([Answer::text("a\u{1b}[2J\u{7}b")]);
    assert_eq!(stage.unset("TELEGRAM_BOT_TOKEN").run(&[]).type_lines(&["hi"]).finishes().await, "a[2Jb\n\n");
}

#[tokio::test]
async fn a_qq_bot_is_signed_up_by_qr_code_and_paired_by_a_code() {
    let stage = Stage::bare().await;
    stage.qq.world().signup_status = 3;
    let mut terminal = stage.run(&[]);
    terminal.type_lines(&[&stage.model.url, KEY, "ＱＱ", ""]).prints("✗ The QR code has expired").await;
    stage.qq.world().signup_status = 2;
    let code = terminal.type_lines(&["qq", "1"]).prints("It works once: ").await;
    assert_holds(&terminal.output(), &["█", "/qqbot/openclaw/connect.html?task_id=task7&_wv=2", "✓ QQ accepts"]);
    stage.qq.private(qq::STRANGER).ask(&code, "你是这个 Caravan 的管理者").await;
    assert!(!terminal.output().contains(qq::SECRET));
}

#[tokio::test]
async fn pasted_qq_credentials_are_checked_at_once() {
    let stage = Stage::bare().await;
    let mut terminal = stage.run(&[]);
    terminal.type_lines(&[&stage.model.url, KEY, "qq", "2", qq::APP_ID, "wrong"]).prints("✗ QQ refused").await;
    terminal.type_lines(&["qq", "2", qq::APP_ID, qq::SECRET]).prints("Saved in").await;
    assert_holds(&std::fs::read_to_string(stage.path(".env")).unwrap(), &[&format!("QQ_BOT_SECRET={}", qq::SECRET)]);
}
