use super::*;

#[tokio::test]
async fn setup_makes_what_is_missing_and_keeps_the_rest() {
    let mut stage = Stage::bare().await;
    stage.unset("CARAVAN_API_KEY").unset("INTERNAL_TOKEN");
    assert_holds(&stage.cli(&["setup"]).await, &["Made ", "Next, set a model"]);
    stage.cli(&words("configure llm_provider deepseek")).await;
    assert_holds(&stage.cli(&["setup"]).await, &["is kept", "needs an API key"]);
    stage.cli(&words("configure model.api_key sk-0123456789abcdefghij")).await;
    let before = read(&stage, ".env");
    assert_holds(&before, &["\nLLM_PROVIDER=deepseek\n# LLM_BASE_URL=\nLLM_API_KEY=sk-", "\nINTERNAL_TOKEN=sk-"]);
    assert_holds(&stage.cli(&["setup"]).await, &["caravan start"]);
    stage.cli(&["configure", "--init"]).await;
    assert_eq!(read(&stage, ".env"), before);
}

#[tokio::test]
async fn a_bad_value_changes_nothing() {
    let stage = stage().await;
    let before = read(&stage, ".env");
    for (arguments, cure) in [
        (&["PORT_AGENT", "high"][..], "PORT_AGENT: write a number"),
        (&["LLM_APIKEY", "hunter2"], "write LLM_API_KEY"),
        (&["LLM_MODEL", "one\nLLM_API_KEY=hunter2"], "one line"),
        (&["LLM_MODEL", ""], "has no name"),
        (&["routing.chat", "x"], "caravan.yaml"),
        (&["CARAVAN_HOME", "/elsewhere"], "no effect in a file"),
        (&["SEARCH_PROVIDER", "brave"], "--batch"),
        (&["--batch", "EXEC_TIMEOUT=5", "TELEGRAM_BOT_TOKEN=hunter2"], "paste the whole token"),
        (&["--batch", "EXEC_TIMEOUT=5", "hunter2"], "KEY=VALUE"),
    ] {
        let told = stage.run(&[&["configure"], arguments].concat()).fails().await;
        assert!(told.contains(cure) && !told.contains("hunter2"), "{told}");
        assert_eq!(read(&stage, ".env"), before);
    }
}

#[tokio::test]
async fn bad_settings_are_mended_one_value_at_a_time() {
    let stage = Stage::bare().await;
    stage.write(".env", "\u{feff}# mine\r\nexport exec_timeout = soon\r\nMAX_OUTPUT_LENGTH=long\r\n");
    assert_holds(&stage.cli(&words("configure EXEC_TIMEOUT 5")).await, &["still not usable", "line 3"]);
    assert!(!stage.cli(&["configure", "MAX_OUTPUT_LENGTH", ""]).await.contains("not usable"));
    assert_eq!(read(&stage, ".env"), "# mine\nEXEC_TIMEOUT=5\n");
    assert_holds(&stage.cli(&words("configure PORT_AGENT 1")).await, &["outranks the file"]);
    assert_holds(&stage.cli(&words("configure COLOUR -red")).await, &["none of Caravan's own"]);
}

#[tokio::test]
async fn show_masks_every_secret_and_no_plain_value() {
    let stage = Stage::bare().await;
    stage.write(".env", "MINE=hunter2\nTELEGRAM_PROXY=http://me:hunter2@127.0.0.1:1\nCARAVAN_RUN_TOKENS=9000");
    stage.write(
        "caravan.yaml",
        "providers: {far: {base_url: 'http://127.0.0.1:1/v1?key=hunter2', api_key: [hunter2, hunter2], models: [a, b]}}\n\
         mcp: {tool: {command: run --key hunter2, env: {ANY: hunter2}}}\n\
         agents: {scout: {models: [a], keys: {far: hunter2}}}\nnats: {password: hunter2}",
    );
    let (masked, raw) = (stage.cli(&["configure", "--show"]).await, stage.cli(&["configure", "--show-raw"]).await);
    assert!(!masked.contains("hunter2") && raw.matches("hunter2").count() == 9, "{masked}\n{raw}");
    assert_holds(&masked, &["providers.far.models=a,b", "CARAVAN_RUN_TOKENS=9000", "PORT_AGENT=0", "@127.0.0.1:1"]);
}
