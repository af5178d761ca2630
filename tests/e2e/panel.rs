//! `/oasis`, and with it the card, stop, steering and retry that all runs share.

use serde_json::json;

use crate::support::model::Piece;
use crate::support::*;

fn rounds(stage: &Stage) -> Vec<usize> {
    let round = |asked: &Asked| if let Role::Expert { round, .. } = asked.role() { round } else { 0 };
    stage.model.asked().iter().map(round).collect()
}

/// Holds back each call that `held` picks.
fn hold(stage: &Stage, held: impl Fn(&Role) -> bool + Send + 'static) -> Latch {
    let latch = Latch::default();
    let wait = Piece::Wait(latch.clone());
    stage.model.script(move |asked| match held(&asked.role()) {
        true => Answer::usual(asked).after(wait.clone()),
        false => Answer::usual(asked),
    });
    latch
}

#[tokio::test]
async fn four_experts_post_in_parallel_and_stop_early_on_agreement() {
    let stage = Stage::serving().await;
    let latch = hold(&stage, |_| true);
    let user = stage.telegram.private(FRIEND);
    let card = user.ask("/oasis Open on *Sundays*?", "🏝 Open on *Sundays*? · round 1 of 3").await;
    assert_holds(&card.text, &["✍️ Creative", "✍️ Critic", "✍️ Analyst", "✍️ Synthesis"]);
    stage.model.is_asked(4).await;
    latch.open();
    let verdict = user.sees("No dissent").await;
    assert!(verdict.text.starts_with("The verdict is yes."));
    assert_eq!(rounds(&stage), [1, 1, 1, 1, 2, 2, 2, 2, 0]);
    let closed = user.sees("· done").await;
    assert_eq!((closed.id, user.shown().len()), (card.id, 2));
    assert_holds(&closed.text, &["900 tokens"]);
    user.press(&verdict, "Posts");
    assert_holds(&user.sees("#8").await.text, &["👍 3", "Critic in round 1", "Analyst in round 2"]);
    user.ask("so?", "re: so?").await;
    assert_holds(&stage.model.last_asked().all(), &["Open on *Sundays*?", "The verdict is yes."]);
}

#[tokio::test]
async fn a_split_panel_goes_three_rounds_and_the_dissent_is_named() {
    let stage = Stage::serving().await;
    let others = Latch::default();
    let wait = Piece::Wait(others.clone());
    stage.model.script(move |asked| match asked.role() {
        Role::Expert { name, round: 1 } if name == "Creative" => Answer::usual(asked),
        Role::Expert { name, .. } if name == "Critic" => {
            let post = json!({"content": "It would lose money", "votes": [{"post_id": 1, "direction": "down"}]});
            Answer::text(&format!("```json\n{post}\n```")).after(wait.clone())
        }
        _ => Answer::usual(asked).after(wait.clone()),
    });
    let user = stage.telegram.private(FRIEND);
    user.ask("/oasis Open?", "✅ Creative").await;
    others.open();
    user.sees("post #1 by Creative, with Analyst, Synthesis. Dissent: Critic.").await;
    assert_eq!(rounds(&stage), [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 0]);
    assert_holds(stage.model.last_asked().last(), &["It would lose money", "Down: Critic"]);
}

#[tokio::test]
async fn a_model_that_writes_prose_still_gets_a_whole_panel() {
    let stage = Stage::serving().await;
    let prose = format!("I {{think}} so, {}to the end", "and so on, ".repeat(40));
    let written = prose.clone();
    stage.model.script(move |_| Answer::text(&written));
    stage.telegram.private(FRIEND).ask("/oasis Open?", "reached no agreement").await;
    assert_eq!(rounds(&stage).len(), 13);
    assert_eq!(stage.model.asked()[4].last().matches(&prose).count(), 3);
}

#[tokio::test]
async fn a_failed_expert_is_named_and_the_panel_goes_on() {
    let stage = Stage::serving().await;
    stage.model.script(|asked| match asked.role() {
        Role::Expert { name, .. } if name == "Analyst" => Answer::error(400, "no such luck"),
        _ => Answer::usual(asked),
    });
    let verdict = stage.telegram.private(FRIEND).ask("/oasis Open?", "The verdict is yes.").await;
    assert_holds(&verdict.text, &["work by Analyst is missing", "no such luck"]);
}

#[tokio::test]
async fn a_reply_to_the_card_steers_the_later_steps_while_chat_goes_on() {
    let stage = Stage::serving().await;
    let latch = hold(&stage, |role| *role != Role::Chat);
    let user = stage.telegram.private(FRIEND);
    let card = user.ask("/oasis Open?", "round 1").await;
    stage.model.is_asked(4).await;
    // A later message leaves only once the card's id is stored.
    user.ask("/help", "/oasis").await;
    user.reply(&card, "rent is 900");
    user.sees("Noted").await;
    user.ask("meanwhile", "re: meanwhile").await;
    latch.open();
    user.sees("The verdict is yes.").await;
    let told: Vec<usize> = stage.model.asked().iter().map(|asked| asked.all().matches("rent is 900").count()).collect();
    assert_eq!(told, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]);
}

#[tokio::test]
async fn a_steer_during_the_verdict_is_not_lost() {
    let stage = Stage::serving().await;
    let latch = hold(&stage, |role| *role == Role::Moderator);
    let user = stage.telegram.private(FRIEND);
    user.say("/oasis Open?");
    stage.model.is_asked(9).await;
    user.ask("/steer in French", "Noted").await;
    latch.open();
    user.sees("The verdict is yes.").await;
    assert_holds(stage.model.last_asked().last(), &["in French"]);
}

#[tokio::test]
async fn a_stopped_run_continues_without_paying_twice() {
    let stage = Stage::serving().await;
    let latch = hold(&stage, |role| matches!(role, Role::Expert { round: 2, .. }));
    let user = stage.telegram.private(FRIEND);
    let card = user.ask("/oasis Open?", "🏝").await;
    stage.model.is_asked(8).await;
    user.press(&card, "Stop");
    let stopped = user.sees("⏹ Stopped").await;
    assert!(user.sees("· stopped").await.buttons.iter().all(|(label, _)| label != "Stop"));
    latch.open();
    user.press(&stopped, "Continue");
    user.sees("The verdict is yes.").await;
    user.press(&stopped, "Continue");
    user.sees("nothing to retry").await;
    assert_eq!(rounds(&stage), [1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 0]);
}

#[tokio::test]
async fn the_bare_command_asks_for_the_question() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.press(&user.ask("/oasis", "A panel discusses").await, "Ask a question");
    user.sees("reply with the question").await;
    user.ask("Open?", "The verdict is yes.").await;
    user.ask("thanks", "re: thanks").await;
}

#[tokio::test]
async fn a_chat_has_five_runs_at_most_and_nobody_else_reads_them() {
    let stage = Stage::serving().await;
    stage.model.script(|_| Answer::never());
    let user = stage.telegram.private(FRIEND);
    (0..5).for_each(|number| _ = user.say(&format!("/oasis question {number}")));
    user.ask("/team one more", "5 runs are going").await;
    let (card, other) = (user.sees("question 0").await, stage.telegram.private(OPERATOR));
    other.press(&card, "Stop");
    other.sees("Nothing is running").await;
    stage.model.answers([]);
    let verdict = other.ask("/oasis a secret", "The verdict is yes.").await;
    user.press(&verdict, "Posts");
    user.sees("Nobody has posted").await;
}

#[tokio::test]
async fn a_second_retry_does_not_pay_for_a_finished_panel_once_more() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/oasis Open?", "The verdict is yes.").await;
    stage.model.script(|_| Answer::never());
    user.ask("/retry", "round 1").await;
    user.ask("/retry", "nothing to retry").await;
}

#[tokio::test]
async fn stop_and_new_take_back_the_request_for_a_question() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    for (command, reply) in [("/stop", "Cancelled"), ("/new", "fresh conversation")] {
        user.press(&user.ask("/oasis", "A panel discusses").await, "Ask a question");
        user.ask(command, reply).await;
        user.ask("hello", "re: hello").await;
    }
}
