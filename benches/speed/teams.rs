//! What a team's verbs take on a large board, and how soon a task follows its blocker.

use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::measure::{median, milliseconds, spread, time_verb};
use crate::support::{Answer, Role, Stage};

const SAMPLES: usize = 21;

pub fn team(name: &str) -> Value {
    json!({"name": name, "icon": "🐪", "color": "#c08040"})
}

async fn time_verbs(stage: &Stage, id: &str, heading: &str) {
    let (get, update) = (format!("task get t {id}"), format!("task update t {id} -p high"));
    println!("{heading}");
    for verb in [
        "task create t x",
        &get,
        &update,
        "task list t -o m7",
        "task list t",
        "task stats t",
        "inbox send t leader hi",
        "board show t",
    ] {
        let mut times = Vec::new();
        for _ in 0..SAMPLES {
            times.push(time_verb(stage, &format!("--json {verb}")).await);
        }
        println!("  {verb}: {:.1} ms", median(times));
    }
}

pub async fn run() {
    for tasks in [10_000, 100_000] {
        let mut stage = Stage::new().await;
        let api = stage.unset("TELEGRAM_BOT_TOKEN").start_api().await;
        stage.cli(&["team", "spawn-team", "t"]).await;
        let add = |number| {
            api.send(
                "POST",
                "/api/team/t/task",
                json!({"subject": format!("Task {number}"), "owner": format!("m{}", number % 50)}),
            )
        };
        let added: Vec<_> = stream::iter(0..tasks).map(add).buffered(64).collect().await;
        let id = added[tasks / 2].json["task_id"].as_str().unwrap();

        let asked = Arc::<Mutex<Vec<Instant>>>::default();
        let times = Arc::clone(&asked);
        stage.model.script(move |asked| match asked.role() {
            Role::Leader { round: 1 } => {
                let steps =
                    (0..8).map(|step| format!("<step to=\"{}\">Part {step}</step>", ["writer", "engineer"][step % 2]));
                Answer::text(&format!("<plan>{}</plan>", String::from_iter(steps)))
            }
            Role::Member(_) => {
                times.lock().push(Instant::now());
                Answer::text("Done.")
            }
            _ => Answer::usual(asked),
        });
        for _ in 0..10 {
            api.ask("team/general", "Go").await.text();
        }
        let asked = asked.lock().clone();
        let gaps = asked.chunks(8).flat_map(|chain| chain.windows(2).map(|pair| milliseconds(pair[1] - pair[0])));
        println!("From a blocker's model call to the next task's: {}", spread(gaps));

        time_verbs(&stage, id, &format!("{tasks} tasks, with a gateway")).await;
        stage.stop().await;
        time_verbs(&stage, id, &format!("{tasks} tasks, with none")).await;
    }
}
