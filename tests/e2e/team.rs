//! `/team`.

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
    assert_holds(&card.text, &["✍️ Researcher", "✍️ Writer", "⏳ Leader"]);
    let asked = stage.model.is_asked(3).await;
    let tool = &asked[0].0["tools"][0]["function"];
    assert_eq!(tool["name"], "delegate");
    let members = json!(["researcher", "planner", "writer", "engineer", "reviewer"]);
    assert_eq!(tool["parameters"]["properties"]["assignee"]["enum"], members);
    let writer = asked.iter().find(|asked| asked.role() == Role::Member("Writer".into())).unwrap();
    assert_holds(writer.last(), &["Plan a launch", "draft it"]);
    latch.open();
    user.press(&user.sees("The report is ready.").await, "Posts");
    user.sees("Researcher · find facts\nwork of Researcher").await;
    assert_eq!(stage.model.last_asked().contents("tool"), ["work of Researcher", "work of Writer"]);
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
    assert_eq!(result.text.matches("work of Writer").count(), 4 * 8);
    assert_eq!(stage.model.asked().len(), 4 * 8 + 5);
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
