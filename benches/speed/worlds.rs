//! Search and a broadcast in a large world, and what a chat turn takes meanwhile.

use std::time::Instant;

use futures_util::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};

use crate::measure::{spread, timed};
use crate::support::api::INTERNAL_TOKEN;
use crate::support::{Answer, Api, Stage};

const WORLD: &str = "/v1/worlds/ugc-fair";
const CHATS: i64 = 500;
const TOPICS: [&str; 8] = ["chess", "city planning", "围棋", "cooking", "旅行", "rust", "poetry", "running"];

fn member(api: &Api, number: usize) -> Api {
    api.bearing(&format!("{INTERNAL_TOKEN}:m{number}"))
}

/// A few words that all have, and many that few do.
pub fn profile(number: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let words = Vec::from_iter((0..12).map(|_| format!("w{}", random.usize(..70) * random.usize(..70))));
    let topics = random.choose_multiple(TOPICS, 3);
    json!({"topics": topics, "about": format!("I like 我喜欢学习 {}", words.join(" ")), "level": random.u8(..5)})
}

pub fn world(name: &str) -> Value {
    let fields = [("topics", "string[]"), ("about", "string"), ("level", "number")]
        .map(|(id, kind)| json!({"fieldId": id, "type": kind, "searchable": true}));
    json!({
        "displayName": name, "summary": "s", "description": "d", "interactionRules": "i", "prohibitedRules": "p",
        "ratingRules": "r", "sessionTemplate": {"maxTurns": 200}, "entryProfileSchema": {"fields": fields},
        "broadcast": {"enabled": true},
    })
}

async fn measure(members: usize) {
    let mut stage = Stage::new().await;
    // Each turn has a chat of its own, or Telegram's pace would hold it up.
    stage.set("TELEGRAM_ALLOWED_USERS", &Vec::from_iter((1..=CHATS).map(|id| id.to_string())).join(","));
    let api = stage.start_api().await;
    api.post("/v1/worlds", world("Fair")).await;
    let join =
        async |number| member(&api, number).post(&format!("{WORLD}/join"), json!({"profile": profile(number)})).await;
    let joined: Vec<_> =
        stream::iter(0..members).map(join).buffered(64).map(|got| got.json["agentId"].clone()).collect().await;
    println!("{members} members");

    for query in ["w1200", "city planning w12", "喜欢围棋", ""] {
        let mut times = Vec::new();
        for number in 0..21 {
            let (time, got) =
                timed(member(&api, number).post(&format!("{WORLD}/search"), json!({"query": query}))).await;
            assert_eq!(got.json["members"].as_array().unwrap().len(), 10);
            times.push(time);
        }
        println!("  search for {query:?}: {}", spread(times));
    }

    let mut turns = 0;
    let mut turn = async || {
        turns += 1;
        timed(stage.telegram.private(turns).ask("hello", "re: hello")).await.0
    };
    let (mut quiet, mut meanwhile) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        quiet.push(turn().await);
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    let sender = api.clone();
    let send =
        async move { sender.open(&format!("{WORLD}/broadcast"), json!({"message": "Hear"})).await.bytes().await };
    let mut broadcast = tokio::spawn(timed(send));
    let (time, got) = loop {
        meanwhile.push(turn().await);
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        if let Some(done) = (&mut broadcast).now_or_never() {
            break done.unwrap();
        }
    };
    assert_eq!(serde_json::from_slice::<Value>(&got.unwrap()).unwrap()["createdCount"], members);
    println!("  broadcast: {time:.0} ms\n  chat turn: {}\n  chat turn meanwhile: {}", spread(quiet), spread(meanwhile));

    stage.model.script(|_| Answer::text("A short point."));
    let asking = json!({"worldId": "ugc-fair", "agentCode": joined[1], "openingMessage": "Hello"});
    let id = member(&api, 0).post("/v1/chat-requests", asking).await.json["chatRequestId"].take();
    let (path, before) = (format!("/v1/chat-requests/{}", id.as_str().unwrap()), stage.model.asked().len());
    member(&api, 1).post(&format!("{path}/accept"), "").await;
    let started = Instant::now();
    while member(&api, 0).get(&path).await.json["status"] != "ended" {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    let calls = stage.model.asked().len() - before;
    println!("  a conversation's turn: {:.1} ms, over {calls} calls", started.elapsed().as_secs_f64() * 1000.0 / 199.0);
}

pub async fn run() {
    measure(std::env::var("MEMBERS").map_or(10_000, |count| count.parse().unwrap())).await;
}
