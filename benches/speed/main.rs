//! `cargo bench` runs every benchmark but the soak. `cargo bench -- turns soak` runs those that it names.
#![cfg(test)]

#[allow(dead_code, unused_imports)]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;

mod features;
mod limits;
mod measure;
mod memory;
mod soak;
mod teams;
mod turns;
mod workers;
mod workflows;
mod worlds;

const USUAL: [&str; 8] = ["features", "turns", "memory", "workflows", "teams", "worlds", "workers", "limits"];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let named = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    for name in if named.is_empty() { USUAL.map(String::from).into() } else { named } {
        println!("\n## {name}\n");
        match name.as_str() {
            "features" => features::run().await,
            "turns" => turns::run().await,
            "memory" => memory::run().await,
            "workflows" => workflows::run().await,
            "teams" => teams::run().await,
            "worlds" => worlds::run().await,
            "workers" => workers::run().await,
            "limits" => limits::run().await,
            "soak" => soak::run().await,
            _ => panic!("There is no benchmark {name}. There are {USUAL:?}, and soak."),
        }
    }
}
