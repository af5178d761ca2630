//! The process dies, and nothing is lost or paid for twice.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use crate::support::model::Piece;
use crate::support::*;

const KILLS: usize = 60;

/// What the stand-ins saw, in order.
enum Seen {
    Call { step: (String, Role), request: String, nonce: String },
    Post { chat: i64, text: String },
    Kill,
}

/// The words of `text` that start with `prefix`.
fn marks<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(|each: char| !each.is_alphanumeric()).filter(move |word| word.starts_with(prefix))
}

/// Each answer holds a nonce of its own, so whatever quotes it proves that its step had finished.
fn watch(stage: &Stage) -> Arc<Mutex<Vec<Seen>>> {
    let log = Arc::<Mutex<Vec<Seen>>>::default();
    let (calls, posts, mut random) = (Arc::clone(&log), Arc::clone(&log), fastrand::Rng::with_seed(2));
    stage.model.script(move |asked| {
        let mut log = calls.lock();
        let (nonce, role) = (format!("nonce{}", log.len()), asked.role());
        let job = marks(&asked.contents("user").join(" "), "job").last().unwrap().to_owned();
        let answer = match role {
            Role::Expert { .. } => Answer::text(&json!({"content": nonce}).to_string()),
            Role::Leader { round: 1 } => Answer::delegate(&[("writer", &nonce), ("planner", &nonce)]),
            Role::Member(_) => Answer::text(&nonce),
            Role::Chat | Role::Moderator | Role::Leader { .. } => Answer::text(&format!("result {job} {nonce}")),
        };
        log.push(Seen::Call { step: (job, role), request: asked.all(), nonce });
        answer.after(Piece::Sleep(Duration::from_millis(random.u64(0..40))))
    });
    stage.telegram.trap(move |method, body| {
        let text = body["text"].as_str().filter(|_| method == "sendmessage")?.to_owned();
        posts.lock().push(Seen::Post { chat: body["chat_id"].as_i64()?, text });
        None
    });
    log
}

#[tokio::test]
async fn sixty_kills_at_random_moments() {
    let (mut stage, mut random) = (Stage::new().await, fastrand::Rng::with_seed(1));
    let users: Vec<i64> = (1..=KILLS as i64).collect();
    stage.set("TELEGRAM_ALLOWED_USERS", &format!("{users:?}"));
    let log = watch(&stage);
    for (life, &user) in users.iter().enumerate() {
        let command = ["/oasis ", "", "/team ", ""][life % 4];
        stage.telegram.private(user).say(&format!("{command}job{user}a"));
        stage.telegram.private(user).say(&format!("job{user}b"));
        let polls = stage.telegram.calls("getUpdates").len();
        stage.start();
        // Some kills fall in the start-up, and the rest in the work.
        if life % 6 != 0 {
            stage.telegram.is_called("getUpdates", |_| stage.telegram.calls("getUpdates").len() > polls).await;
        }
        tokio::time::sleep(Duration::from_micros(random.u64(0..200_000) >> random.u32(0..4))).await;
        stage.kill();
        // What the dead process had already sent is read before the next one starts.
        tokio::time::sleep(Duration::from_millis(50)).await;
        log.lock().push(Seen::Kill);
    }
    stage.start();
    let mut answered = 0;
    for user in users {
        let seat = stage.telegram.private(user);
        answered += until(|| {
            let results = ["a", "b"].iter().filter(|job| seat.count(&format!("result job{user}{job} ")) > 0).count();
            let has_ended = results + seat.count("set aside") >= 2;
            has_ended.then_some(results).ok_or_else(|| format!("a job is lost: {:#?}", seat.texts()))
        })
        .await;
    }
    check(&log.lock());
    assert!(answered > KILLS, "most jobs were parked, so this run proves little");
}

fn check(log: &[Seen]) {
    let (mut step_of, mut finished) = (HashMap::new(), HashMap::new());
    let (mut results, mut last_in_chat, mut in_doubt) = (Vec::new(), HashMap::new(), Vec::new());
    for seen in log {
        let quoting = match seen {
            Seen::Call { step, request, nonce } => {
                assert!(!finished.contains_key(step), "{step:?} was sent to the model after it had finished");
                step_of.insert(nonce.as_str(), step);
                request
            }
            Seen::Post { chat, text } => {
                let doubted = in_doubt.iter().position(|doubted| *doubted == text).map(|place| in_doubt.remove(place));
                assert!(doubted.is_some() || !results.contains(&text), "{text:?} was repeated");
                results.extend(Some(text).filter(|text| text.starts_with("result")));
                last_in_chat.insert(chat, text);
                text
            }
            // A send is recorded before the chat's next one leaves, so only the last can be unrecorded.
            Seen::Kill => {
                in_doubt.extend(last_in_chat.drain().map(|(_, text)| text));
                continue;
            }
        };
        for nonce in marks(quoting, "nonce") {
            assert_eq!(*finished.entry(step_of[nonce]).or_insert(nonce), nonce, "a step has two results");
        }
    }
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
