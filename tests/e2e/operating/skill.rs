//! Does what the skill tells an agent to do.

use std::path::Path;
use std::process::Command;

use super::*;

const SKILL: &str = include_str!("../../../skills/caravan/SKILL.md");

#[tokio::test]
async fn every_command_of_the_skill_works_in_its_order() {
    let mut stage = Stage::bare().await;
    let _detached = Detached::of(&stage);
    stage.unset("CARAVAN_API_KEY").unset("INTERNAL_TOKEN");
    let programs = Path::new(env!("CARGO_BIN_EXE_caravan")).parent().unwrap().display();
    let (mut printed, mut topic) = (String::new(), String::new());
    for block in SKILL.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-euc", block]).current_dir(stage.path("")).env_clear().env("CARAVAN_HOME", stage.path(""));
        shell.env("PATH", format!("{programs}:/usr/bin:/bin")).env("PORT_AGENT", "0");
        shell.envs([("TELEGRAM_API_URL", &stage.telegram.url), ("BASE_URL", &stage.model.url), ("TOPIC_ID", &topic)]);
        shell.envs([("API_KEY", KEY), ("MODEL", NAME), ("BOT_TOKEN", TOKEN), ("USER_ID", "100")]);
        shell.envs([("QUESTION", "Open on Sundays?"), ("GOAL", "Test a bakery")]);
        printed += &Process::spawn(shell).finishes().await;
        if block.contains("oasis list") {
            topic = column(&stage.cli_json(&["oasis", "list"]).await, "topic_id").remove(0);
            stage.telegram.private(OPERATOR).ask("hello", "re: hello").await;
        }
    }
    assert_holds(&printed, &[r#""ok": true"#, r#""state":"running""#, "CARAVAN_DAY_DOLLARS=5", "has stopped"]);
    assert_eq!(printed.matches("\nThe report is ready.\n").count(), 2, "{printed}");
    assert_eq!(column(&stage.cli_json(&["oasis", "list"]).await, "status"), ["concluded"; 2]);
    assert!(!printed.contains(KEY) && !printed.contains(TOKEN));
}
