//! An empty store against one that holds 100,000 messages of one person's.

use std::time::{Duration, Instant};

use axum::{Json, Router};
use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::mpsc;

use crate::measure::{median, milliseconds, resident_megabytes};
use crate::support::{OPERATOR, Stage, question, serve, with};

const SESSIONS: usize = 500;
const EXCHANGES_PER_SESSION: usize = 100;
const SAMPLES: usize = 21;

/// Half of them are Chinese. A few words are very common and most are rare, as in real text.
fn sentence(random: &mut fastrand::Rng) -> String {
    let is_chinese = random.bool();
    let word = |_| {
        let rank = 3000_f64.powf(random.f64()) as u32;
        if is_chinese { char::from_u32(0x4e00 + rank).unwrap().to_string() } else { format!("w{rank} ") }
    };
    (0..24).map(word).collect()
}

async fn measure(stage: &mut Stage, posts: &mut mpsc::UnboundedReceiver<Instant>) -> Vec<f64> {
    let (user, started) = (stage.telegram.private(OPERATOR), Instant::now());
    user.say("hello");
    stage.start();
    let mut figures = vec![milliseconds(posts.recv().await.unwrap() - started)];
    for text in ["hello", "/memory 骆驼", "/memory 丁七 w1 w2", "/memory w30 w200 w900 w2500"] {
        let mut times = Vec::new();
        for _ in 0..SAMPLES {
            // A chat takes one message a second.
            tokio::time::sleep(Duration::from_millis(1010)).await;
            let asked = Instant::now();
            user.say(text);
            times.push(milliseconds(posts.recv().await.unwrap() - asked));
        }
        figures.push(median(times));
    }
    figures.push(resident_megabytes(stage));
    figures
}

pub async fn run() {
    let answer = async || {
        Json(
            json!({"choices": [{"message": {"content": sentence(&mut fastrand::Rng::new())}, "finish_reason": "stop"}]}),
        )
    };
    let (mut stage, (sender, mut posts)) = (Stage::new().await, mpsc::unbounded_channel());
    stage.set("LLM_BASE_URL", &serve(Router::new().fallback(answer)).await).set("CARAVAN_DAY_TOKENS", "1000000000");
    stage.telegram.trap(move |method, _| (method == "sendmessage").then(|| sender.send(Instant::now())).and(None));
    let empty = measure(&mut stage, &mut posts).await;

    let api = stage.api().await;
    let fill = async |lane: usize| {
        let mut random = fastrand::Rng::with_seed(lane as u64);
        for session in (lane..SESSIONS).step_by(25) {
            for place in 0..EXCHANGES_PER_SESSION {
                let text = sentence(&mut random) + if place == 0 && session % 100 == 0 { "骆驼" } else { "" };
                api.complete(with(question("caravan", &text), json!({"session_id": session.to_string()}))).await.text();
            }
        }
    };
    join_all((0..25).map(fill)).await;
    stage.stop().await;
    let full = measure(&mut stage, &mut posts).await;
    assert!(stage.telegram.private(OPERATOR).count("骆驼") >= SAMPLES);

    println!("| | Empty | 100,000 messages |\n|---|---|---|");
    let names = [
        "Start to first answer, ms",
        "A turn, ms",
        "Search for a rare Chinese word, ms",
        "For very common words, ms",
        "For four middling words, ms",
        "Memory afterwards, MB",
    ];
    for (name, (empty, full)) in names.iter().zip(empty.iter().zip(full)) {
        println!("| {name} | {empty:.1} | {full:.1} |");
    }
}
