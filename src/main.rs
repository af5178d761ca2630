//! Caravan puts a team of AI agents in a chat. `docs/architecture.md` maps the modules.

mod addresses;
mod agent;
mod approvals;
mod assistant;
mod bots;
mod buttons;
mod canvas;
mod cards;
mod catalogue;
mod chat;
mod cli;
mod config;
mod cost;
mod current;
mod denial;
mod disk;
mod doctor;
mod documents;
mod drafting;
#[cfg(test)]
#[path = "../bots/src/fuzz.rs"]
mod fuzz;
mod gateway;
mod given;
mod http;
mod import;
mod inbox;
mod lanes;
#[cfg(test)]
mod layers;
mod logs;
mod models;
mod oasis;
mod offers;
mod openclaw;
mod operations;
mod operator;
mod outbox;
mod pauses;
mod people;
mod process;
mod rights;
mod route;
mod runs;
mod schedule;
mod senses;
mod services;
mod sessions;
mod store;
mod teams;
mod text;
mod tools;
mod topics;
mod triggers;
mod tunnel;
mod typing;
mod upkeep;
mod worker;
mod workers;
mod worlds;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|argument| argument.display().to_string()).collect();
    match arguments.split_first() {
        Some((flag, rest)) if flag == process::FLAG => process::supervise(rest),
        Some((flag, rest)) if flag == documents::FLAG => documents::serve(rest),
        _ => run(),
    }
}

#[tokio::main]
async fn run() -> ExitCode {
    match cli::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
