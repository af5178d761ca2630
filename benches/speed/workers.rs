//! What workers gain, what sending a step to one costs, and what one gateway holds.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::measure::peak_megabytes;
use crate::support::nats::Nats;
use crate::support::{Api, Process, Stage, question, with};

const STEPS: usize = 200;
const JOBS: usize = 5;
const SESSIONS: usize = 1000;
const TURNS_EACH: usize = 4;
const CLIENTS: usize = 64;
const CHATS_AT_ONCE: usize = 400;

/// It does no work of its own, since the strict stand-in's would be counted as the gateway's.
async fn model(delay: Duration) -> String {
    let answer = async move |_: bytes::Bytes| {
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        let choice = json!({"delta": {"content": "A post of some thirty words. ".repeat(6)}, "finish_reason": "stop"});
        ([("content-type", "text/event-stream")], format!("data: {}\n\ndata: [DONE]\n\n", json!({"choices": [choice]})))
    };
    crate::support::serve(axum::Router::new().fallback(answer)).await
}

async fn stage(model: &str) -> Stage {
    let mut stage = Stage::new().await;
    stage.unset("TELEGRAM_BOT_TOKEN").set("LLM_BASE_URL", model);
    for cap in ["RUN", "DAY"] {
        stage.set(&format!("CARAVAN_{cap}_TOKENS"), "1000000000").set(&format!("CARAVAN_{cap}_DOLLARS"), "10000");
    }
    stage
}

async fn with_workers(count: usize, delay: Duration) -> (Api, (Stage, Nats, Vec<Process>)) {
    let (model, mut workers) = (model(delay).await, Vec::new());
    let mut stage = stage(&model).await;
    let (nats, api) = (Nats::start(&mut stage, "").await, stage.start_api().await);
    for number in 0..count {
        workers.push(
            nats.model_worker(&stage, &format!("w{number}"), &format!("--label far --jobs {JOBS}"), &model).await,
        );
    }
    // Until every worker has found its queue.
    tokio::time::sleep(Duration::from_secs(2)).await;
    (api, (stage, nats, workers))
}

/// In seconds. `fields` gives what each step has besides its expert.
async fn time(api: &Api, fields: impl Fn(usize) -> String) -> f64 {
    let step = |place| format!("- {{id: {place}, expert: 'data#temp#{}', {}}}\n", place % 50, fields(place));
    let (yaml, started) =
        (format!("discussion: false\nplan:\n{}", String::from_iter((0..STEPS).map(step))), Instant::now());
    let got = api.get(&format!("{}/conclusion", api.convene(&yaml, json!({})).await)).await;
    assert_eq!(got.status, 200, "{}", got.raw);
    started.elapsed().as_secs_f64()
}

/// In seconds. Session after session has its turn, `at_once` of them at a time.
async fn turns(api: &Api, sessions: usize, at_once: usize) -> f64 {
    let turn = async |session: usize| {
        let body =
            with(question("caravan", "What should I cook tonight?"), json!({"session_id": format!("s{session}")}));
        assert_eq!(api.complete(body).await.status, 200);
    };
    let started = Instant::now();
    stream::iter(0..sessions).for_each_concurrent(at_once, turn).await;
    started.elapsed().as_secs_f64()
}

async fn dispatch() {
    let (api, _running) = with_workers(1, Duration::ZERO).await;
    let after = |place: usize| format!("depends_on: {:?}", Vec::from_iter(place.checked_sub(1)));
    let (here, there) = (time(&api, after).await, time(&api, |place| format!("on: far, {}", after(place))).await);
    println!("Dispatch adds {:.2} ms to a step", (there - here) * 1000.0 / STEPS as f64);
}

async fn speed_up() {
    let mut times = Vec::new();
    for count in [1, 4] {
        let (api, _running) = with_workers(count, Duration::from_secs(1)).await;
        // A plan in which no step needs another would be read as a chain.
        let after = |place: usize| if place == STEPS - 1 { "[0]" } else { "[]" };
        times.push(time(&api, |place| format!("on: far, depends_on: {}", after(place))).await);
    }
    let (one, four) = (times[0], times[1]);
    println!(
        "{STEPS} steps of 1 s, {JOBS} at once on each worker: {one:.1} s on one, {four:.1} s on four, {:.2}x",
        one / four
    );
}

async fn capacity() {
    let mut quick = stage(&model(Duration::ZERO).await).await;
    let (api, mut seconds) = (quick.start_api().await, 0.0);
    for _ in 0..TURNS_EACH {
        seconds += turns(&api, SESSIONS, CLIENTS).await;
    }
    let (count, store) = ((SESSIONS * TURNS_EACH) as f64, quick.path("caravan.redb").metadata().unwrap().len() as f64);
    println!(
        "{SESSIONS} sessions of {TURNS_EACH} turns: {:.0} turns a second, {:.0} MB at most, a store of {:.0} MB",
        count / seconds,
        peak_megabytes(&mut quick),
        store / 1e6
    );
    let mut slow = stage(&model(Duration::from_secs(1)).await).await;
    let seconds = turns(&slow.start_api().await, CHATS_AT_ONCE, CHATS_AT_ONCE).await;
    println!(
        "{CHATS_AT_ONCE} chats at once, with a model of 1 s: {seconds:.2} s, {:.0} MB at most",
        peak_megabytes(&mut slow)
    );
}

pub async fn run() {
    dispatch().await;
    speed_up().await;
    capacity().await;
}
