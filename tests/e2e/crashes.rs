//! The process dies, and nothing is lost or paid for twice.

use std::time::Duration;

use crate::support::audit::{Audit, job};
use crate::support::model::Piece;
use crate::support::*;

const KILLS: usize = 60;

#[tokio::test]
async fn sixty_kills_at_random_moments() {
    let (mut stage, mut random) = (Stage::new().await, fastrand::Rng::with_seed(1));
    let users: Vec<i64> = (1..=KILLS as i64).collect();
    stage.set("TELEGRAM_ALLOWED_USERS", &format!("{users:?}"));
    let audit = Audit::of(&stage);
    let (model, mut delays) = (audit.clone(), random.fork());
    stage.model.script(move |asked| model.answer(asked).after(Piece::Sleep(Duration::from_millis(delays.u64(0..40)))));
    for (life, &user) in users.iter().enumerate() {
        let command = ["/oasis ", "", "/team ", ""][life % 4];
        stage.telegram.private(user).say(&format!("{command}{}", job(user, 1)));
        stage.telegram.private(user).say(&job(user, 2));
        let calls = audit.findings().calls;
        stage.start();
        // Some kills fall in the start-up, and the rest in the work. That is counted in calls, so that a slow machine
        // gets as far as a quick one.
        let due = calls + if life % 6 == 0 { 0 } else { random.usize(1..=16) };
        let is_far_enough = || audit.findings().calls >= due || ended(&stage, user).is_some();
        until(|| is_far_enough().then_some(()).ok_or("the work is stuck".to_owned())).await;
        tokio::time::sleep(Duration::from_micros(random.u64(0..100_000) >> random.u32(0..4))).await;
        audit.kill(&mut stage).await;
    }
    stage.start();
    let mut answered = 0;
    for user in users {
        let lost = || format!("a job is lost: {:#?}", stage.telegram.private(user).texts());
        answered += until(|| ended(&stage, user).ok_or_else(lost)).await;
    }
    assert_eq!(audit.findings().faults, Vec::<String>::new());
    assert!(answered > KILLS, "most jobs were parked, so this run proves little");
}

/// How many of the user's two jobs were answered, once the others have been parked.
fn ended(stage: &Stage, user: i64) -> Option<usize> {
    let seat = stage.telegram.private(user);
    let results = (1..=2).filter(|&number| seat.count(&format!("result {} ", job(user, number))) > 0).count();
    (results + seat.count("set aside") >= 2).then_some(results)
}

#[tokio::test]
async fn only_the_unfinished_step_of_a_round_is_sent_again_and_the_card_lives_on() {
    let mut stage = Stage::serving().await;
    let critic = Role::Expert { name: "Critic".into(), round: 1 };
    let slow = critic.clone();
    stage.model.script(move |asked| if asked.role() == slow { Answer::never() } else { Answer::usual(asked) });
    let user = stage.telegram.private(FRIEND);
    let card = user.ask("/oasis Open?", "✅ Creative  ✍️ Critic  ✅ Analyst  ✅ Synthesis").await;
    stage.kill();
    stage.model.answers([]);
    stage.start();
    user.sees("The verdict is yes.").await;
    assert_eq!((user.sees("· done").await.id, user.shown().len()), (card.id, 2));
    let asked = stage.model.asked();
    assert_eq!((asked[4].role(), asked.len()), (critic, 10));
}

#[tokio::test]
async fn work_that_three_crashes_cut_off_is_parked_and_the_queue_moves_on() {
    let mut stage = Stage::new().await;
    stage.model.script(|asked| if asked.last() == "next" { Answer::usual(asked) } else { Answer::never() });
    let [chatter, convener] = [FRIEND, OPERATOR].map(|user| stage.telegram.private(user));
    chatter.say("poison");
    chatter.say("next");
    convener.say("/team poison");
    for life in 1..=3 {
        stage.start();
        stage.model.is_asked(2 * life).await;
        stage.kill();
    }
    stage.start();
    chatter.sees("re: next").await;
    let parked = [chatter.sees("set aside").await, convener.sees("set aside").await];
    assert_eq!(stage.model.asked().len(), 7);
    stage.model.answers([]);
    chatter.press(&parked[0], "Retry");
    convener.press(&parked[1], "Continue");
    chatter.sees("re: poison").await;
    convener.sees("The report is ready.").await;
}

#[tokio::test]
async fn orderly_restarts_park_nothing() {
    let mut stage = Stage::new().await;
    stage.model.answers(vec![Answer::never(); 4]);
    let user = stage.telegram.private(FRIEND);
    user.say("slow");
    for life in 1..=4 {
        stage.start();
        stage.model.is_asked(life).await;
        stage.stop().await;
    }
    stage.start();
    user.sees("re: slow").await;
}

#[tokio::test]
async fn a_long_answer_goes_on_from_the_part_that_a_crash_cut_off() {
    let mut stage = Stage::serving().await;
    let parts = ["a", "b", "c"].map(|letter| letter.repeat(4000));
    stage.model.answers([Answer::text(&parts.join("\n\n"))]);
    stage.telegram.trap(|_, body| body["text"].as_str()?.starts_with('b').then_some(Mishap::Page));
    let user = stage.telegram.private(FRIEND);
    user.say("go");
    stage.telegram.is_called("sendMessage", |call| call["text"] == parts[1]).await;
    stage.kill();
    stage.telegram.mend();
    stage.start();
    user.sees("ccc").await;
    assert_eq!((user.texts(), stage.model.asked().len()), (parts.to_vec(), 1));
}
