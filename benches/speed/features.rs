//! Each feature through each of its doors, for a person who has a usual amount stored and one who has ten times that.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::measure::{median, milliseconds, time_verb, timed};
use crate::support::api::INTERNAL_TOKEN;
use crate::support::{Api, OPERATOR, Stage, question, with};
use crate::teams::team;
use crate::worlds::world;

const SAMPLES: usize = 5;
/// A chat takes one message a second.
const REST: Duration = Duration::from_millis(1050);
const PLAN: &str = "plan: [{expert: 'data#temp#1'}, {expert: 'critical#temp#1'}]";

#[derive(Default)]
struct Feature {
    name: &'static str,
    /// What is said, and a part of the answer.
    chat: Option<(&'static str, &'static str)>,
    /// With a body it is posted.
    http: Option<(&'static str, Value)>,
    cli: Option<String>,
}

impl Feature {
    fn named(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    fn chat(self, text: &'static str, needle: &'static str) -> Self {
        Self { chat: Some((text, needle)), ..self }
    }

    fn get(self, path: &'static str) -> Self {
        self.post(path, Value::Null)
    }

    fn post(self, path: &'static str, body: Value) -> Self {
        Self { http: Some((path, body)), ..self }
    }

    fn complete(self, model: &str) -> Self {
        self.post(
            "/v1/chat/completions",
            with(question(model, "hello"), json!({"session_id": model.replace('/', "-")})),
        )
    }

    fn cli(self, verb: &str) -> Self {
        Self { cli: Some(verb.to_owned()), ..self }
    }
}

fn features(stage: &Stage) -> Vec<Feature> {
    let backup = format!("backup {}", stage.path("outside.zip").display());
    vec![
        Feature::named("A turn").chat("hello", "re: hello").complete("caravan"),
        Feature::named("A relayed call").post("/v1/chat/completions", question("auto", "hello")),
        Feature::named("A panel, 9 calls").chat("/oasis Open?", "The verdict").complete("oasis"),
        Feature::named("A workflow, 3 calls")
            .chat("/oasis run w0 Open?", "The verdict")
            .complete("oasis/w0")
            .cli("oasis run w0 Open?"),
        Feature::named("A team, 4 calls").chat("/team Plan", "The report").complete("team/general"),
        Feature::named("List rules").chat("/rule", "Rule 0").get("/api/rules"),
        Feature::named("List jobs").chat("/jobs", "Job ").get("/tasks"),
        Feature::named("Search memory")
            .chat("/memory ferry", "ferry")
            .post("/api/memory/search", json!({"query": "ferry"})),
        Feature::named("List sessions").chat("/sessions", "").get("/api/sessions"),
        Feature::named("List topics").get("/topics").cli("oasis list"),
        Feature::named("List runs").get("/api/runs"),
        Feature::named("List workflows").chat("/oasis", "").get("/workflows"),
        Feature::named("List teams").chat("/team", "").get("/api/teams").cli("team discover"),
        Feature::named("Show a board").get("/api/team/t0").cli("board show t0"),
        Feature::named("Add a task").post("/api/team/t0/task", json!({"subject": "x"})).cli("task create t0 x"),
        Feature::named("Search templates").get("/api/templates?q=review").cli("template list"),
        Feature::named("Browse worlds").chat("/world", "").get("/v1/worlds"),
        Feature::named("List people").chat("/people", "").get("/api/operator/people"),
        Feature::named("Spending").chat("/cost", "").get("/api/operator/spend").cli("cost"),
        Feature::named("Status").chat("/status", "running").get("/api/overview").cli("status"),
        Feature::named("Back up").cli(&backup),
    ]
}

async fn post_many(api: &Api, count: usize, path: &str, body: impl Fn(usize) -> Value) {
    let post = async |number| {
        let got = api.post(path, body(number)).await;
        assert!(got.status < 300, "{path}: {}", got.raw);
    };
    stream::iter(0..count).for_each_concurrent(4, post).await;
}

async fn fill(stage: &Stage, api: &Api, scale: usize) {
    let session = |number: usize| json!({"session_id": format!("s{}", number / 20)});
    let turn = |number| with(question("caravan", &format!("When does ferry {number} leave?")), session(number));
    post_many(api, 1000 * scale, "/v1/chat/completions", turn).await;
    post_many(api, 100 * scale, "/v1/chat/completions", |_| question("oasis", "Open?")).await;
    post_many(api, 9 * scale, "/api/rules", |number| json!({"text": format!("Rule {number}")})).await;
    let job = |number| json!({"cron": "0 9 29 2 *", "timezone": "UTC", "text": format!("Job {number}")});
    post_many(api, 9 * scale, "/tasks", job).await;
    post_many(api, 9 * scale, "/workflows", |number| json!({"name": format!("w{number}"), "schedule_yaml": PLAN}))
        .await;
    post_many(api, 9 * scale, "/api/teams", |number| team(&format!("t{number}"))).await;
    post_many(api, 100 * scale, "/api/team/t0/task", |number| json!({"subject": format!("Task {number}")})).await;
    for number in 0..10 * scale {
        let host = api.bearing(&format!("{INTERNAL_TOKEN}:m{number}"));
        assert!(host.post("/v1/worlds", world(&format!("Fair {number}"))).await.status < 300);
    }
    stage.model.forget();
}

/// For each feature, the median through each door.
async fn measure(scale: usize) -> Vec<(&'static str, [Option<f64>; 3])> {
    let (mut stage, (sender, mut posts)) = (Stage::new().await, mpsc::unbounded_channel());
    stage.telegram.watch(move |shown| drop(sender.send((Instant::now(), shown.text.clone()))));
    let (api, user) = (stage.start_api().await, stage.telegram.private(OPERATOR));
    user.settles().await;
    fill(&stage, &api, scale).await;
    let mut rows = Vec::new();
    for Feature { name, chat, http, cli } in features(&stage) {
        let mut times: [Vec<f64>; 3] = Default::default();
        for _ in 0..SAMPLES {
            if let Some((text, needle)) = chat {
                let started = Instant::now();
                user.ask(text, needle).await;
                let seen = Vec::from_iter(std::iter::from_fn(|| posts.try_recv().ok()));
                let (at, _) = seen.iter().find(|(at, text)| *at > started && text.contains(needle)).unwrap();
                times[0].push(milliseconds(*at - started));
                tokio::time::sleep(REST * seen.len() as u32).await;
            }
            if let Some((path, body)) = &http {
                let request = match body {
                    Value::Null => api.request(reqwest::Method::GET, path),
                    body => api.request(reqwest::Method::POST, path).json(body),
                };
                let whole = async { request.send().await?.error_for_status()?.bytes().await };
                let (time, got) = timed(whole).await;
                times[1].push(got.map(|_| time).unwrap());
            }
            if let Some(verb) = &cli {
                times[2].push(time_verb(&stage, verb).await);
                let _ = std::fs::remove_file(stage.path("outside.zip"));
            }
        }
        rows.push((name, times.map(|times| (!times.is_empty()).then(|| median(times)))));
    }
    rows
}

pub async fn run() {
    let (usual, large) = (measure(1).await, measure(10).await);
    println!(
        "| Median, ms | Chat | At ten times | HTTP | At ten times | CLI | At ten times |\n|---|---|---|---|---|---|---|"
    );
    for ((name, usual), (_, large)) in usual.into_iter().zip(large) {
        let cells = usual.into_iter().zip(large).flat_map(|(usual, large)| [usual, large]);
        let cells = Vec::from_iter(cells.map(|time| time.map(|time| format!("{time:.1}")).unwrap_or_default()));
        println!("| {name} | {} |", cells.join(" | "));
    }
}
