//! `caravan oasis`, with a gateway and without.

use rustix::process::{Signal, kill_process};

use super::*;

fn file(stage: &Stage, yaml: &str) -> String {
    stage.write("flow.yaml", yaml);
    stage.path("flow.yaml").display().to_string()
}

async fn latest(stage: &Stage) -> String {
    stage.cli_json(&["oasis", "list"]).await[0]["topic_id"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn check_needs_no_model_and_exits_with_1_on_a_fault() {
    let stage = Stage::bare().await;
    assert_holds(
        &stage.run(&["oasis", "check", &file(&stage, "\n\nplan: [{exprt: a}]")]).fails().await,
        &["flow.yaml: Line 3:", "exprt"],
    );
    assert_holds(&stage.run(&["oasis", "check", "absent.yaml"]).fails().await, &["absent.yaml cannot be read"]);
    assert_holds(&stage.cli(&["oasis", "check", &file(&stage, GATED)]).await, &["valid", "2. Approval"]);
    assert!(!stage.path("caravan.redb").exists());
    assert_holds(&stage.run(&["oasis", "run", &file(&stage, GATED), "q"]).fails().await, &["model"]);
}

#[tokio::test]
async fn a_workflow_is_run_mended_shown_and_cancelled_with_or_without_a_gateway() {
    for has_gateway in [false, true] {
        let mut stage = Stage::new().await;
        if has_gateway {
            stage.start_api().await;
        }
        stage.model.on_tasks([("print", Answer::error(400, "out of ink"))]);
        assert_holds(
            &stage.run(&["oasis", "run", &file(&stage, GATED), "Spring"]).fails().await,
            &["2 model calls", "*print*?", "oasis approve"],
        );
        let id = latest(&stage).await;
        assert_holds(&stage.run(&["oasis", "approve", &id]).fails().await, &["out of ink", "oasis retry"]);
        stage.model.on_tasks([("print", Answer::text("printed\u{1b}[2J"))]);
        assert!(stage.cli(&["oasis", "retry", &id]).await.ends_with("did draft\n\n【Critic#temp#1】\nprinted[2J"));
        assert_holds(
            &stage.cli(&["oasis", "show", &id]).await,
            &["concluded   Spring", "✅ 3. Critic: print", "printed"],
        );
        assert_holds(&stage.cli(&["oasis", "rerun", &id, "3"]).await, &["1 model calls", "printed"]);
        assert_eq!(stage.model.tasks(), ["draft", "print", "print", "print"]);

        stage.model.script(|_| Answer::never());
        let mut running = stage.run(&["oasis", "run", &file(&stage, DAG), "Slow"]);
        stage.model.is_asked(7).await;
        assert_holds(&stage.cli(&["oasis", "cancel", &latest(&stage).await]).await, &["Stopped"]);
        assert_holds(&running.fails().await, &["Stopped"]);
        let mut running = stage.run(&["oasis", "run", &file(&stage, DAG), "Interrupted"]);
        stage.model.is_asked(10).await;
        kill_process(running.pid(), Signal::INT).unwrap();
        running.fails().await;
        assert_holds(&stage.cli(&["oasis", "list"]).await, &["cancelled   Interrupted", "cancelled   Slow"]);
    }
}

#[tokio::test]
async fn a_run_whose_command_was_killed_goes_on_from_what_it_had() {
    let stage = Stage::new().await;
    stage.model.on_tasks([("merge", Answer::never())]);
    let running = stage.run(&["oasis", "run", &file(&stage, DAG), "Route"]);
    stage.model.is_asked(5).await;
    drop(running);
    stage.model.on_tasks([]);
    assert_holds(&stage.cli(&["oasis", "retry", &latest(&stage).await]).await, &["did count", "did merge"]);
    assert_eq!(stage.model.asked().len(), 6);
}

#[tokio::test]
async fn with_no_gateway_the_first_command_stays_for_a_second_ones_run() {
    let (stage, latches) = (Stage::new().await, [Latch::default(), Latch::default()]);
    stage.model.answers(latches.each_ref().map(|latch| Answer::held("", latch, "done")));
    let file = file(&stage, "discussion: false\nplan: [{expert: 'data#temp#1'}]");
    let mut first = stage.run(&["oasis", "run", &file, "one"]);
    stage.model.is_asked(1).await;
    let mut second = stage.run(&["oasis", "run", &file, "two"]);
    stage.model.is_asked(2).await;
    latches[0].open();
    while !stage.cli(&["oasis", "list"]).await.contains("concluded") {}
    latches[1].open();
    assert!(second.finishes().await.contains("done") && first.finishes().await.contains("done"));
}
