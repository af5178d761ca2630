//! Settings: their sources, their order, and what a bad one says.

use crate::support::model::{KEY, NAME};
use crate::support::telegram::TOKEN;
use crate::support::*;

#[tokio::test]
async fn a_bad_setting_names_its_file_line_key_and_cure() {
    for (file, content, expected) in [
        (
            "caravan.yaml",
            "model:\n  name: m\n  base_ulr: x",
            "line 3: model.base_ulr: there is no such setting; write base_url",
        ),
        ("caravan.yaml", "\nmodel:\n  base_url: host/v1", "line 3: model.base_url: write a whole address"),
        ("caravan.yaml", "model: gpt", "line 1: model: this takes indented"),
        ("caravan.yaml", "model:\n  name: a\n  Name: b", "line 3: model.name: this is set twice"),
        ("caravan.yaml", "model:\n\tname: a", "line 2: "),
        (
            "caravan.yaml",
            "bots:\n  telegram:\n    token: hunter2",
            "line 3: bots.telegram.token: paste the whole token",
        ),
        (".env", "# note\nTELEGRAM_ALLOWED_USERS=@name", "line 2: TELEGRAM_ALLOWED_USERS: @name is not an id"),
        (".env", "LLM_APIKEY=hunter2", "line 1: LLM_APIKEY: there is no such setting; write LLM_API_KEY"),
        (".env", "LLM_API_KEY=\"hunter2", "line 1: LLM_API_KEY: put one pair of quotes"),
        (".env", "NO_PROXY=localhost", "line 1: NO_PROXY: this has no effect in a file"),
        (".env", "\n\nhunter2", "line 3: write NAME=value"),
    ] {
        let mut stage = Stage::new().await;
        stage.write(file, content);
        let told = stage.start().fails().await;
        assert_holds(&told, &[&format!("{file}, {expected}")]);
        assert!(told.lines().count() == 1 && !told.contains("hunter2"), "{told}");
    }
}

#[tokio::test]
async fn serve_never_asks() {
    let mut stage = Stage::bare().await;
    assert_holds(&stage.start().fails().await, &["No model is set", "LLM_BASE_URL"]);
    let told = stage.set("LLM_TIMEOUT_SECONDS", "soon").start().fails().await;
    assert_holds(&told, &["LLM_TIMEOUT_SECONDS in the environment: write a number"]);
}

#[tokio::test]
async fn files_work_as_people_save_them_and_each_source_outranks_the_last() {
    let mut stage = Stage::bare().await;
    let url = &stage.model.url;
    let yaml = format!(
        "\u{feff}Model:  \n  Base_URL: {url}/\n\n  name: outranked\n  api_key: outranked\n\
         bots:\n  telegram:\n    token: '{TOKEN}'\n    allowed_users:\n      - {OPERATOR}\n      - \"{FRIEND}\"\n"
    );
    stage.write("caravan.yaml", yaml.replace('\n', "\r\n"));
    stage.write(".env", format!("\u{feff}export llm_api_key = “{KEY}”  # mine\r\n\r\nLLM_MODEL=outranked\r\nOTHER=1"));
    stage.set("LLM_MODEL", NAME).start();
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;
}

#[tokio::test]
async fn a_key_does_not_follow_to_another_address() {
    let (mut stage, dead) = (Stage::new().await, DeadPort::new());
    stage.write(".env", format!("LLM_BASE_URL={}\nLLM_API_KEY=for-the-other-one", dead.url));
    stage.model.need_no_key();
    stage.unset("LLM_API_KEY").start();
    stage.telegram.private(FRIEND).ask("hello", "re: hello").await;
    assert_eq!(stage.model.keys_seen(), [None]);
}
