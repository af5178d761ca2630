//! The limits that the manual states, each at its edge and far past it, in a gateway whose memory is capped.

mod chat;
mod files;
mod requests;

use std::fmt::Debug;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, prlimit};

use crate::measure::{peak_megabytes, timed};
use crate::support::nats::Nats;
use crate::support::{Api, Process, Stage};
use crate::teams::team;

const MEMORY_CAP: u64 = 512 << 20;
const TIME_CAP: Duration = Duration::from_secs(120);
const MB: usize = 1 << 20;

/// The error says what was found.
type Verdict = Result<(), String>;

fn check(holds: bool, found: impl Debug) -> Verdict {
    holds.then_some(()).ok_or_else(|| format!("{found:?}"))
}

fn cap(process: &Process) {
    prlimit(Some(process.pid()), Resource::Data, Rlimit { current: Some(MEMORY_CAP), maximum: None }).unwrap();
}

#[derive(Default)]
struct Trials {
    /// `ONLY` has a part of the names of those to run.
    only: String,
    failures: usize,
}

impl Trials {
    async fn run(&mut self, name: &str, attempt: impl AsyncFnOnce(&Stage, &Api) -> Verdict) {
        if name.contains(&self.only) {
            self.run_on(Stage::new().await, name, attempt).await;
        }
    }

    async fn run_with_nats(&mut self, name: &str, attempt: impl AsyncFnOnce(&Stage, &Nats) -> Verdict) {
        if name.contains(&self.only) {
            let mut stage = Stage::new().await;
            let nats = Nats::start(&mut stage, "").await;
            self.run_on(stage, name, async |stage, _| attempt(stage, &nats).await).await;
        }
    }

    /// Prints what `attempt` took, and whether it went as the manual says.
    async fn run_on(&mut self, mut stage: Stage, name: &str, attempt: impl AsyncFnOnce(&Stage, &Api) -> Verdict) {
        let api = stage.set("CARAVAN_RUN_TOKENS", "1000000000").start_api().await;
        cap(stage.process());
        api.post("/api/teams", team("t")).await;
        let (time, outcome) = timed(tokio::time::timeout(TIME_CAP, attempt(&stage, &api))).await;
        let outcome = outcome.unwrap_or(Err("too slow".to_owned()));
        self.failures += usize::from(outcome.is_err());
        let verdict = outcome.map_or_else(|fault| format!("FAILS: {fault:.300}"), |()| "holds".to_owned());
        println!("| {name} | {time:.0} | {:.0} | {verdict} |", peak_megabytes(&mut stage));
    }
}

pub async fn run() {
    let mut trials = Trials { only: std::env::var("ONLY").unwrap_or_default(), ..Trials::default() };
    println!("| Limit | ms | Peak MB | |\n|---|---|---|---|");
    requests::run(&mut trials).await;
    chat::run(&mut trials).await;
    files::run(&mut trials).await;
    assert_eq!(trials.failures, 0);
}
