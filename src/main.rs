//! Caravan puts a team of AI agents in a chat. `docs/architecture.md` maps the modules.

mod agent;
mod assistant;
mod bots;
mod catalogue;
mod chat;
mod cli;
mod config;
mod cost;
mod gateway;
mod http;
mod inbox;
mod lanes;
mod models;
mod oasis;
mod openclaw;
mod operations;
mod operator;
mod outbox;
mod people;
mod route;
mod runs;
mod services;
mod sessions;
mod store;
mod teams;
mod text;

use std::process::ExitCode;

#[tokio::main]
async fn main() -> ExitCode {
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
