//! Keeping a conversation within the window.

use serde_json::json;

use crate::support::*;

fn is_summary(asked: &Asked) -> bool {
    asked.last().contains("Write a summary")
}

#[tokio::test]
async fn a_long_history_gives_way_to_one_summary_that_keeps_rules_and_open_tasks_and_stays_searchable() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/rule Never use emoji", "Rule added").await;
    stage.use_tool(&user, "write_file", json!({"filename": "a", "content": "x"})).await;
    stage
        .model
        .script(|asked| Answer::text(&if is_summary(asked) { "We talked.".to_owned() } else { "x".repeat(4000) }));
    for text in ["Plan for Timbuktu:\n- [ ] Book the 09:15 train\n- [ ] Pack", "- [x] Pack"] {
        user.ask(text, "xxx").await;
    }
    for turn in 0..11 {
        user.ask(&format!("{turn} {}", "y".repeat(3900)), "xxx").await;
    }
    let (summaries, turns): (Vec<_>, Vec<_>) = stage.model.asked().into_iter().partition(is_summary);
    let cuts = turns.windows(2).filter(|pair| !pair[1].contents("user").starts_with(&pair[0].contents("user")));
    assert_eq!((summaries.len(), cuts.count(), summaries[0].contents("tool").len()), (1, 1, 1));
    let last = turns.last().unwrap().all();
    assert_holds(&last, &["Never use emoji", "We talked.\n- [ ] Book the 09:15 train\n[End"]);
    assert!(
        !last.contains("Timbuktu")
            && turns.iter().all(|asked| asked.all().len() < 70_000)
            && user.count("We talked") == 0
    );
    user.ask("/memory timbuktu", "Plan for Timbuktu").await;
}

#[tokio::test]
async fn a_small_window_is_compacted_early_and_a_failed_summary_costs_no_answer() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", format!("models: {{{}: {{window: 8000}}}}", model::NAME));
    stage.model.script(|asked| if is_summary(asked) { Answer::error(400, "no") } else { Answer::usual(asked) });
    stage.start();
    for turn in 0..3 {
        stage.telegram.private(FRIEND).ask(&format!("{turn} {}", "y".repeat(3000)), &format!("re: {turn}")).await;
    }
    assert_eq!(Vec::from_iter(stage.model.asked().iter().map(is_summary)), [false, false, true, false]);
}

#[tokio::test]
async fn within_one_long_turn_the_oldest_results_are_left_out() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", format!("models: {{{}: {{window: 16000}}}}", model::NAME));
    stage.model.script(|asked| match asked.contents("tool").len() {
        12 => Answer::text("done"),
        round => Answer::calls(&[("run_command", json!({"command": format!("seq {round} 1500")}))]),
    });
    stage.start();
    stage.telegram.private(FRIEND).ask("go", "done").await;
    let asked = stage.model.last_asked();
    assert!(
        asked.all().len() < 30_000
            && asked.contents("tool")[0].contains("left out")
            && asked.contents("tool")[11].contains("1500")
    );
}

#[tokio::test]
async fn one_huge_exchange_loses_nothing_before_it_and_a_summary_forgets_too() {
    let mut stage = Stage::new().await;
    stage
        .model
        .script(|asked| Answer::text(if is_summary(asked) { "They travel.\nThe PIN is zebra42." } else { "fine" }));
    stage.unset("TELEGRAM_BOT_TOKEN").start_with(&[]);
    let huge = "y".repeat(140_000);
    stage.process().type_lines(&["- [ ] Renew the passport", &huge, "go on"]);
    assert_holds(&stage.model.is_asked(4).await[3].all(), &["zebra42.\n- [ ] Renew the passport"]);
    until(|| (stage.process().output().matches("fine").count() == 3).then_some(()).ok_or("no answer".into())).await;
    stage.process().type_lines(&["/memory forget zebra42"]).prints("cannot be undone").await;
    stage.process().type_lines(&["1", "and now"]);
    let shown = stage.model.is_asked(5).await[4].all();
    assert!(shown.contains("They travel.\n- [ ] Renew") && !shown.contains("zebra42"), "{shown}");
}
