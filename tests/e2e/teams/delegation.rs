//! How a leader hands out work, and the guards on that.

use serde_json::json;

use crate::support::model::Piece;
use crate::support::*;

#[tokio::test]
async fn the_leader_delegates_members_work_in_parallel_and_the_leader_reports() {
    let (stage, latch) = (Stage::serving().await, Latch::default());
    let wait = Piece::Wait(latch.clone());
    stage.model.script(move |asked| match asked.role() {
        Role::Member(_) => Answer::usual(asked).after(wait.clone()),
        _ => Answer::usual(asked),
    });
    let user = stage.telegram.private(FRIEND);
    let card = user.ask("/team Plan a launch", "working on 2 tasks").await;
    assert_holds(&card.text, &["✍️ Researcher", "✍️ Writer"]);
    let asked = stage.model.is_asked(3).await;
    let tool = &asked[0].0["tools"][0]["function"];
    assert_eq!(tool["name"], "delegate");
    assert_holds(asked[0].system(), &["- researcher: ", "- planner: ", "- writer: ", "- engineer: ", "- reviewer: "]);
    let writer = asked.iter().find(|asked| asked.role() == Role::Member("Writer".into())).unwrap();
    assert_holds(writer.last(), &["Plan a launch", "draft it"]);
    latch.open();
    user.press(&user.sees("The report is ready.").await, "Posts");
    user.sees("Researcher · find facts\nwork of Researcher").await;
    assert_holds(
        &stage.model.last_asked().contents("tool").concat(),
        &["by Researcher:\nwork of Researcher", "by Writer:\nwork of Writer"],
    );
    assert_eq!(stage.model.asked().len(), 4);
}

#[tokio::test]
async fn a_leader_that_does_not_delegate_answers_itself() {
    let stage = Stage::serving().await;
    stage.model.answers([Answer::text("Easy: 42.")]);
    stage.telegram.private(FRIEND).ask("/team six times seven", "Easy: 42.").await;
    assert_eq!(stage.model.asked().len(), 1);
}

#[tokio::test]
async fn the_leader_hears_of_bad_calls_and_failed_members() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match asked.role() {
        Role::Leader { round: 1 } => Answer::delegate(&[
            ("nobody", "x"),
            ("leader", "x"),
            ("writer", " "),
            ("@Writer", "draft"),
            ("writer", "draft"),
            ("engineer", "build"),
        ]),
        Role::Member(name) if name == "Engineer" => Answer::error(400, "no such luck"),
        _ => Answer::usual(asked),
    });
    let report = stage.telegram.private(FRIEND).ask("/team Plan", "The report is ready.").await;
    assert_holds(&report.text, &["work by Engineer is missing"]);
    let asked = stage.model.last_asked();
    let expected = ["not delegated", "not delegated", "not delegated", "work of Writer", "already", "could not finish"];
    asked.contents("tool").iter().zip(expected).for_each(|(result, needle)| assert_holds(result, &[needle]));
}

#[tokio::test]
async fn a_leader_that_never_stops_delegating_is_stopped_and_the_work_is_shown() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match asked.role() {
        Role::Leader { round } => {
            let tasks: Vec<String> = (0..20).map(|number| format!("task {round}.{number}")).collect();
            Answer::delegate(&tasks.iter().map(|task| ("writer", task.as_str())).collect::<Vec<_>>())
        }
        _ => Answer::usual(asked),
    });
    let result = stage.telegram.private(FRIEND).ask("/team Plan", "wrote no report").await;
    assert_eq!(result.text.matches("work of Writer").count(), 8 * 8);
    assert_eq!(stage.model.asked().len(), 8 * 8 + 9);
}

#[tokio::test]
async fn a_later_round_sees_earlier_work_and_a_failed_report_is_retried_alone() {
    let stage = Stage::serving().await;
    let mut failure = Some(Answer::error(402, "Insufficient Balance"));
    stage.model.script(move |asked| match asked.role() {
        Role::Leader { round: 2 } => Answer::delegate(&[("reviewer", "check it")]),
        Role::Leader { round: 3 } => failure.take().unwrap_or_else(|| Answer::usual(asked)),
        _ => Answer::usual(asked),
    });
    let user = stage.telegram.private(FRIEND);
    user.ask("/team Plan", "out of credit").await;
    user.ask("/retry", "The report is ready.").await;
    let asked = stage.model.asked();
    assert_holds(asked[4].last(), &["work of Writer", "work of Researcher", "check it"]);
    assert_eq!(asked.len(), 7);
}

#[tokio::test]
async fn tags_make_a_chain_whose_failure_cancels_what_follows() {
    let stage = Stage::serving().await;
    let plan = "<plan><step to=“@Researcher”>dig</step><step to=\"@Engineer\">build</step><step to=\"@Writer\">tell</step></plan>\
        <delegate to=\"@Planner\">loses to the plan</delegate> And please, Reviewer, do look at it.";
    stage.model.script(move |asked| match asked.role() {
        Role::Leader { round: 1 } => Answer::text(plan),
        Role::Member(name) if name == "Engineer" => Answer::error(400, "no such luck"),
        _ => Answer::usual(asked),
    });
    stage.telegram.private(OPERATOR).ask("/team Plan", "The report is ready.").await;
    let asked = stage.model.asked();
    assert_eq!(asked.len(), 4);
    assert_holds(&asked[2].all(), &["work of Researcher", "build"]);
    assert_holds(&asked[3].all(), &["no such luck", "A task that it needs has failed"]);
    let tasks = stage.cli_json(&["task", "list", "general"]).await;
    assert_eq!(column(&tasks, "status"), ["completed", "blocked", "cancelled"]);
}

#[tokio::test]
async fn depth_and_repeated_failure_are_bounded() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match (asked.role(), asked.contents("assistant").len()) {
        (Role::Leader { round: 1 }, _) => Answer::delegate(&[("researcher", "a")]),
        (Role::Leader { round: 2..=5 }, _) => Answer::delegate(&[("engineer", "hopeless")]),
        (Role::Member(name), 0) => match name.as_str() {
            "Researcher" => Answer::delegate(&[("planner", "b")]),
            "Planner" => Answer::delegate(&[("writer", "c")]),
            "Writer" => Answer::text("<delegate to=\"@Reviewer\">d</delegate>"),
            _ => Answer::error(400, "no such luck"),
        },
        _ => Answer::usual(asked),
    });
    stage.telegram.private(OPERATOR).ask("/team Plan", "The report is ready.").await;
    let tasks = stage.cli_json(&["task", "list", "general"]).await;
    assert_eq!(column(&tasks, "subject"), ["a", "b", "c", "hopeless", "hopeless", "hopeless"]);
    assert_holds(&stage.model.bodies().concat(), &["Do this task yourself", "failed at this task three times"]);
}

#[tokio::test]
async fn work_that_is_sent_back_is_mended_and_its_file_reaches_the_chat() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match asked.role() {
        Role::Leader { round: 1 } => Answer::delegate(&[("writer", "draft it")]),
        Role::Leader { round: 2 } => {
            let id = &asked.contents("tool")[0]["Task ".len()..][..8];
            Answer::calls(&[("send_back", json!({"task_id": id, "feedback": "Put it in a file."}))])
        }
        Role::Member(_) if asked.last().contains("Put it in a file.") && asked.results().is_empty() => {
            Answer::calls(&[("write_file", json!({"filename": "draft.md", "content": "Better."}))])
        }
        _ => Answer::usual(asked),
    });
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team Plan", "The report is ready.").await;
    assert_eq!(stage.telegram.is_sent_files(1).await[0].bytes, b"Better.");
    assert_eq!(column(&stage.cli_json(&["task", "list", "general"]).await, "status"), ["completed"]);
}

#[tokio::test]
async fn a_risky_task_and_a_plan_wait_for_a_yes_across_a_kill() {
    let mut stage = Stage::serving().await;
    stage.model.script(|asked| match asked.role() {
        Role::Leader { round: 1 } => Answer::delegate(&[("engineer", "Delete the old site")]),
        Role::Leader { round: 2 } => Answer::delegate(&[("writer", "Rewrite it")]),
        Role::Member(_) if asked.contents("assistant").is_empty() => {
            Answer::calls(&[("submit_plan", json!({"plan": "Start afresh."}))])
        }
        _ => Answer::usual(asked),
    });
    let user = stage.telegram.private(OPERATOR);
    let question = user.ask("/team Plan", "may be hard to undo").await;
    user.press(&question, "Decline");
    user.sees("Start afresh.").await;
    assert!(stage.model.asked().iter().all(|asked| asked.role() != Role::Member("Engineer".into())));
    stage.kill();
    stage.start_api().await;
    let history = stage.cli_json(&["inbox", "log", "general"]).await;
    let request = history.as_array().unwrap().iter().find(|said| said["type"] == "plan_approval_request").unwrap();
    assert_eq!(stage.model.asked().len(), 3);
    stage
        .cli(&["plan", "approve", "general", request["requestId"].as_str().unwrap(), "Writer", "-f", "Keep the logo."])
        .await;
    user.sees("The report is ready.").await;
    assert_holds(&stage.model.asked()[3].all(), &["approved", "Keep the logo."]);
}

#[tokio::test]
async fn a_stop_gives_tasks_back_and_a_spent_budget_starts_nothing_more() {
    let stage = Stage::serving().await;
    stage
        .model
        .script(|asked| if matches!(asked.role(), Role::Member(_)) { Answer::never() } else { Answer::usual(asked) });
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team Plan", "working on 2 tasks").await;
    stage.model.is_asked(3).await;
    user.ask("/stop", "Stopped.").await;
    assert_eq!(column(&stage.cli_json(&["task", "list", "general"]).await, "status"), ["pending", "pending"]);
    stage.cli(&["cost", "budget", "general", "--cents", "5"]).await;
    user.say("/retry");
    stage.model.is_asked(5).await;
    stage.cli(&["cost", "report", "general", "--cost-cents", "6", "--agent", "Writer"]).await;
    user.sees("has spent its budget").await;
    user.say("/team More");
    user.sees_times("has spent its budget", 2).await;
    assert_eq!(stage.model.asked().len(), 5);
    stage.model.script(Answer::usual);
    user.ask("/team set budget $1.50", "0.06 of 1.50").await;
    user.ask("/retry", "The report is ready.").await;
}
