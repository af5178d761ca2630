//! What the engine adds to a workflow, through its routes, with every result on disk.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::measure::{milliseconds, peak_megabytes, spread};
use crate::support::{Api, Stage};

/// A model that does no work of its own, since the strict stand-in's would be counted as the engine's.
#[derive(Clone, Default)]
struct Model {
    delay: Arc<Mutex<Duration>>,
    answered: Arc<Mutex<Vec<Instant>>>,
    url: String,
    /// Of all requests.
    bytes: Arc<Mutex<usize>>,
}

impl Model {
    async fn answer(self, request: Bytes) -> ([(&'static str, &'static str); 1], String) {
        *self.bytes.lock() += request.len();
        let delay = *self.delay.lock();
        if !delay.is_zero() {
            // The runtime's own timer rounds up to a millisecond.
            tokio::task::spawn_blocking(move || std::thread::sleep(delay)).await.unwrap();
        }
        self.answered.lock().push(Instant::now());
        let choice = json!({"delta": {"content": "A post of some thirty words. ".repeat(6)}, "finish_reason": "stop"});
        ([("content-type", "text/event-stream")], format!("data: {}\n\ndata: [DONE]\n\n", json!({"choices": [choice]})))
    }
}

async fn start(delay: Duration) -> (Stage, Api, Model) {
    let (mut stage, model) = (Stage::new().await, Model { delay: Arc::new(delay.into()), ..Model::default() });
    let shared = model.clone();
    let url =
        crate::support::serve(axum::Router::new().fallback(async move |request| shared.answer(request).await)).await;
    stage.set("LLM_BASE_URL", &url).set("CARAVAN_RUN_TOKENS", "1000000000").set("CARAVAN_DAY_TOKENS", "1000000000");
    let api = stage.start_api().await;
    api.run(&plan(1, |_| None), json!({})).await;
    (stage, api, Model { url, ..model })
}

/// What the model's own round trip takes, with a request of this size.
async fn round_trip(model: &Model, bytes: usize) -> f64 {
    let (client, body, started) = (crate::support::client(), Bytes::from(vec![b' '; bytes]), Instant::now());
    for _ in 0..1000 {
        client.post(&model.url).body(body.clone()).send().await.unwrap().bytes().await.unwrap();
    }
    milliseconds(started.elapsed()) / 1000.0
}

/// With three experts who take turns.
fn plan(steps: usize, sources: impl Fn(usize) -> Option<Vec<usize>>) -> String {
    let step = |place: usize| {
        let order = sources(place).map(|sources| format!(", id: {place}, depends_on: {sources:?}")).unwrap_or_default();
        format!("- {{expert: 'data#temp#{}', instruction: Do part {place}{order}}}\n", place % 3)
    };
    format!("discussion: false\nplan:\n{}", String::from_iter((0..steps).map(step)))
}

async fn time(api: &Api, yaml: &str, fields: Value) -> Duration {
    let started = Instant::now();
    let got = api.get(&format!("{}/conclusion", api.convene(yaml, fields).await)).await;
    assert_eq!(got.status, 200, "{}", got.raw);
    started.elapsed()
}

pub async fn run() {
    let (_stage, api, _) = start(Duration::from_secs(1)).await;
    for width in [5, 50] {
        let layers = plan(4 * width, |place| {
            Some(Vec::from_iter(
                [1, 2]
                    .into_iter()
                    .filter(|_| place >= width)
                    .map(|step| (place / width - 1) * width + (place + step) % width),
            ))
        });
        println!(
            "A DAG {width} wide and 4 deep, of 1 s steps: {:.3} of its critical path",
            time(&api, &layers, json!({})).await.as_secs_f64() / 4.0
        );
    }
    for steps in [1000, 10_000] {
        let (mut stage, api, model) = start(Duration::ZERO).await;
        let each =
            milliseconds(time(&api, &plan(steps, |place| Some(Vec::from_iter(place.checked_sub(1)))), json!({})).await)
                / steps as f64;
        let bytes = *model.bytes.lock() / steps;
        let each = each - round_trip(&model, bytes).await;
        let (peak, started) = (peak_megabytes(&mut stage), Instant::now());
        let id = api.get("/topics").await.json[0]["topic_id"].clone();
        api.request(reqwest::Method::GET, &format!("/topics/{}", id.as_str().unwrap())).send().await.unwrap();
        println!(
            "A chain of {steps}: {each:.2} ms added to a step of {bytes} bytes, {peak:.0} MB at most; shown in {:.0} ms",
            milliseconds(started.elapsed())
        );
    }
    let (mut stage, api, _) = start(Duration::from_millis(200)).await;
    let panel =
        "repeat: true\nplan: [{parallel: ['creative#temp#1', 'critical#temp#1', 'data#temp#1', 'synthesis#temp#1']}]";
    let times = join_all((0..100).map(|_| time(&api, panel, json!({"max_rounds": 3})))).await;
    let slowest = times.into_iter().max().unwrap().as_secs_f64();
    println!(
        "100 panels at once, of four turns of 0.2 s: {slowest:.2} s, {:.0} MB at most",
        peak_megabytes(&mut stage)
    );

    let (_stage, api, model) = start(Duration::from_millis(30)).await;
    let topic = api.convene(&plan(200, |_| None), json!({})).await;
    let mut stream = api.request(reqwest::Method::GET, &format!("{topic}/stream")).send().await.unwrap();
    let mut arrivals = Vec::new();
    while let Some(chunk) = stream.chunk().await.unwrap() {
        arrivals.extend(std::str::from_utf8(&chunk).unwrap().matches("agent_done").map(|_| Instant::now()));
    }
    let answered = model.answered.lock();
    let lags = arrivals.iter().zip(&answered[1..]).map(|(arrived, answered)| milliseconds(*arrived - *answered));
    println!("From a model's answer to its post in the stream: {}", spread(lags));
}
