//! The limits that the manual states, each at its edge and far past it, in a gateway whose memory is capped.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use rustix::process::{Resource, Rlimit, prlimit};
use serde_json::{Value, json};

use crate::measure::{peak_megabytes, timed};
use crate::support::{Answer, Api, OPERATOR, Stage, question, using, with};
use crate::teams::team;
use crate::worlds::world;

const MEMORY_CAP: u64 = 512 << 20;
const TIME_CAP: Duration = Duration::from_secs(120);
const MB: usize = 1 << 20;

/// Its name, the limit, the route, and the body that has this size or is the one of this number.
type Limit = (&'static str, usize, &'static str, fn(usize) -> Value);

const SIZES: [Limit; 9] = [
    ("A request's bytes", 32 * MB, "/v1/chat/completions", |size| {
        let padded = |length| with(question("auto", "hello"), json!({"padding": "x".repeat(length)}));
        padded(size - padded(0).to_string().len())
    }),
    ("A workflow's bytes", 4 * MB, "/workflows", |size| {
        let plan = "plan: [{expert: 'data#temp#1'}]\n#";
        json!({"name": "w", "schedule_yaml": plan.to_owned() + &"x".repeat(size - plan.len())})
    }),
    (
        "A workflow's turns",
        20_000,
        "/workflows",
        |size| json!({"name": "w", "schedule_yaml": format!("plan:\n{}", "- expert: data#temp#1\n".repeat(size))}),
    ),
    ("Experts in a step", 100, "/workflows", |size| {
        let experts = Vec::from_iter((0..size).map(|number| format!("data#temp#{number}")));
        json!({"name": "w", "schedule_yaml": format!("plan: [{{parallel: {experts:?}}}]")})
    }),
    ("A rule's characters", 4000, "/api/rules", |size| json!({"text": "骆".repeat(size)})),
    ("A job's characters", 4000, "/tasks", |size| job(&"骆".repeat(size))),
    (
        "A task's characters",
        100_000,
        "/api/team/t/task",
        |size| json!({"subject": "x", "description": "骆".repeat(size)}),
    ),
    ("An agent's file", 40_000, "/api/agents", |size| json!({"name": "a", "files": {"SOUL.md": "骆".repeat(size)}})),
    ("A world's fields", 32, "/v1/worlds", |size| {
        let fields = Vec::from_iter(
            (0..size).map(|number| json!({"fieldId": format!("f{number}"), "type": "string", "searchable": true})),
        );
        with(world("Fair"), json!({"entryProfileSchema": {"fields": fields}}))
    }),
];

const COUNTS: [Limit; 8] = [
    ("Rules", 100, "/api/rules", |number| json!({"text": format!("Rule {number}")})),
    ("Jobs", 100, "/tasks", |number| job(&format!("Job {number}"))),
    (
        "Workflows",
        200,
        "/workflows",
        |number| json!({"name": format!("w{number}"), "schedule_yaml": "plan: [{expert: 'data#temp#1'}]"}),
    ),
    (
        "Experts",
        200,
        "/experts/user",
        |number| json!({"name": format!("E{number}"), "tag": format!("e{number}"), "persona": "p"}),
    ),
    // One is there already.
    ("Teams, less one", 199, "/api/teams", |number| team(&format!("t{number}"))),
    ("Agents", 2000, "/api/agents", |number| json!({"name": format!("a{number}")})),
    ("Tasks", 200_000, "/api/team/t/task", |number| json!({"subject": format!("Task {number}")})),
    ("Worlds", 50, "/v1/worlds", |number| world(&format!("Fair {number}"))),
];

fn job(text: &str) -> Value {
    json!({"cron": "0 9 29 2 *", "timezone": "UTC", "text": text})
}

/// Prints what `attempt` took, and says whether it went as the manual says.
async fn under_caps(name: &str, attempt: impl AsyncFnOnce(&Stage, &Api) -> Result<(), String>) -> bool {
    let mut stage = Stage::new().await;
    let api = stage.set("CARAVAN_RUN_TOKENS", "1000000000").start_api().await;
    prlimit(Some(stage.process().pid()), Resource::Data, Rlimit { current: Some(MEMORY_CAP), maximum: None }).unwrap();
    api.post("/api/teams", team("t")).await;
    let (time, outcome) = timed(tokio::time::timeout(TIME_CAP, attempt(&stage, &api))).await;
    let outcome = outcome.unwrap_or(Err("too slow".to_owned()));
    let verdict = outcome.as_ref().map_or_else(|fault| format!("FAILS: {fault:.300}"), |()| "holds".to_owned());
    println!("| {name} | {time:.0} | {:.0} | {verdict} |", peak_megabytes(&mut stage));
    outcome.is_ok()
}

async fn expect(api: &Api, is_taken: bool, path: &str, body: Value) -> Result<(), String> {
    match api.request(reqwest::Method::POST, path).json(&body).send().await {
        Ok(got) if if is_taken { got.status().is_success() } else { got.status().is_client_error() } => Ok(()),
        Ok(got) => Err(format!("{} {}", got.status(), got.text().await.unwrap())),
        // The refusal of a large body may come before its end is sent.
        Err(_) if !is_taken && api.get("/healthz").await.status == 200 => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

pub async fn run() {
    let mut all_hold = true;
    println!("| Limit | ms | Peak MB | |\n|---|---|---|---|");
    for (name, limit, path, body) in SIZES {
        for size in [limit, limit + 1, 10 * limit] {
            let body = body(size);
            all_hold &=
                under_caps(&format!("{name}: {size}"), async |_, api| expect(api, size == limit, path, body).await)
                    .await;
        }
    }
    for (name, limit, path, body) in COUNTS {
        let fill = async |_: &Stage, api: &Api| {
            let add = |number| expect(api, true, path, body(number));
            stream::iter(0..limit).map(Ok).try_for_each_concurrent(64, add).await?;
            expect(api, false, path, body(limit)).await
        };
        all_hold &= under_caps(&format!("{name}: {limit}, and one more"), fill).await;
    }
    let aliases =
        String::from_iter((1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)));
    for (name, yaml) in [
        ("YAML nested a million deep", format!("plan: {}", "[".repeat(MB))),
        ("YAML whose aliases multiply", format!("a0: &a0 x\n{aliases}plan: *a29")),
    ] {
        let body = json!({"name": "w", "schedule_yaml": yaml});
        all_hold &= under_caps(name, async |_, api| expect(api, false, "/workflows", body).await).await;
    }
    let deep = async |_: &Stage, api: &Api| {
        let got = api.post("/workflows", "[".repeat(30 * MB)).await;
        (400..500).contains(&got.status).then_some(()).ok_or(got.raw)
    };
    all_hold &= under_caps("JSON nested 30 million deep", deep).await;
    let long_answer = async |stage: &Stage, api: &Api| {
        stage.model.answers([Answer::text(&format!("{} ", "x".repeat(1000)).repeat(5000))]);
        let length = api.ask("caravan", "hello").await.text().len();
        (length < MB).then_some(()).ok_or(format!("{length} bytes came through"))
    };
    all_hold &= under_caps("A model's answer of 5 MB", long_answer).await;
    for (name, command) in
        [("A command that prints without end", "yes"), ("A command that writes without end", "yes > a")]
    {
        let run = async |stage: &Stage, _: &Api| {
            let text = using(json!([["run_command", {"command": command}]]));
            stage.telegram.private(OPERATOR).ask(&text, "Tools used.").await;
            Ok(())
        };
        all_hold &= under_caps(name, run).await;
    }
    assert!(all_hold);
}
