//! The limits on what a request may hold, and on how many of a thing there may be.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::{MB, Trials, check};
use crate::support::api::INTERNAL_TOKEN;
use crate::support::{Answer, Api, Stage, question, with};
use crate::teams::team;
use crate::worlds::{profile, world};

/// Its name, the limit, the route, and the body that has this size or is the one of this number.
type Limit = (&'static str, usize, &'static str, fn(usize) -> Value);

const SIZES: [Limit; 14] = [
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
    ("A world's rule", 4000, "/v1/worlds", |size| with(world("Fair"), json!({"interactionRules": "骆".repeat(size)}))),
    (
        "An expert's persona",
        20_000,
        "/experts/user",
        |size| json!({"name": "E", "tag": "e", "persona": "骆".repeat(size)}),
    ),
    ("A workflow's repeats", 1000, "/workflows", |size| {
        workflow(format!("repeat: true\nmax_repeat: {size}\nplan: [{{expert: 'data#temp#1'}}]"))
    }),
    ("A step's retries", 10, "/workflows", |size| {
        workflow(format!("plan: [{{expert: 'data#temp#1', retries: {size}}}]"))
    }),
    ("A run's turns, in thousands", 50, "/topics", |size| {
        let plan = format!("repeat: true\nmax_repeat: 1000\nplan:\n{}", "- expert: data#temp#1\n".repeat(size));
        json!({"question": "Open?", "schedule_yaml": plan})
    }),
];

const COUNTS: [Limit; 10] = [
    (
        "A team's members",
        50,
        "/api/teams/t/agents",
        |number| json!({"agentId": format!("a{number}"), "agentName": format!("A{number}")}),
    ),
    ("Messages that wait in a session", 10, "/api/sessions/a/messages", |_| json!({"text": "Hello"})),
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

fn workflow(yaml: String) -> Value {
    json!({"name": "w", "schedule_yaml": yaml})
}

fn job(text: &str) -> Value {
    json!({"cron": "0 9 29 2 *", "timezone": "UTC", "text": text})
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

async fn sizes_and_counts(trials: &mut Trials) {
    for (name, limit, path, body) in SIZES {
        for size in [limit, limit + 1, 10 * limit] {
            let body = body(size);
            trials.run(&format!("{name}: {size}"), async |_, api| expect(api, size == limit, path, body).await).await;
        }
    }
    for (name, limit, path, body) in COUNTS {
        let fill = async |stage: &Stage, api: &Api| {
            // So that whatever waits for a model goes on waiting.
            stage.model.script(|_| Answer::never());
            let add = |number| expect(api, true, path, body(number));
            stream::iter(0..limit).map(Ok).try_for_each_concurrent(64, add).await?;
            expect(api, false, path, body(limit)).await
        };
        trials.run(&format!("{name}: {limit}, and one more"), fill).await;
    }
}

async fn without_end(trials: &mut Trials) {
    let aliases =
        String::from_iter((1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)));
    for (name, yaml) in [
        ("YAML nested a million deep", format!("plan: {}", "[".repeat(MB))),
        ("YAML whose aliases multiply", format!("a0: &a0 x\n{aliases}plan: *a29")),
    ] {
        let body = json!({"name": "w", "schedule_yaml": yaml});
        trials.run(name, async |_, api| expect(api, false, "/workflows", body).await).await;
    }
    let deep = async |_: &Stage, api: &Api| {
        let got = api.post("/workflows", "[".repeat(30 * MB)).await;
        check((400..500).contains(&got.status), got.raw)
    };
    trials.run("JSON nested 30 million deep", deep).await;
}

async fn many_callers(trials: &mut Trials) {
    let crowd = async |_: &Stage, api: &Api| {
        api.post("/v1/worlds", world("Fair")).await;
        let join = async |number: usize, is_taken| {
            let member = api.bearing(&format!("{INTERNAL_TOKEN}:m{number}"));
            expect(&member, is_taken, "/v1/worlds/ugc-fair/join", json!({"profile": profile(number)})).await
        };
        stream::iter(0..100_000).map(Ok).try_for_each_concurrent(64, |number| join(number, true)).await?;
        join(100_000, false).await
    };
    trials.run("A world's members: 100000, and one more", crowd).await;
    let triggers = async |stage: &Stage, api: &Api| {
        stage.model.script(|_| Answer::never());
        let mut taken = 0;
        for _ in 0..2000 {
            let request =
                api.request(reqwest::Method::POST, "/system_trigger").header("X-Internal-Token", INTERNAL_TOKEN);
            taken += usize::from(
                request.json(&json!({"user_id": "ann", "text": "x"})).send().await.unwrap().status() == 200,
            );
        }
        check(taken == 200, taken)
    };
    trials.run("Triggers: 200 of 2000", triggers).await;
    let listeners = async |_: &Stage, api: &Api| {
        let path =
            format!("/api/live/poll?cursor={}", api.get("/api/live/poll").await.json["cursor"].as_str().unwrap());
        let statuses = futures_util::future::join_all((0..200).map(async |_| api.get(&path).await.status)).await;
        let taken = statuses.iter().filter(|status| **status != 429).count();
        check(taken == 20, taken)
    };
    trials.run("Listeners: 20 of 200", listeners).await;
}

pub async fn run(trials: &mut Trials) {
    sizes_and_counts(trials).await;
    without_end(trials).await;
    many_callers(trials).await;
}
