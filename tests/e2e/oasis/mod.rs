//! Workflows: their language, their experts, and every door that leads to them.

mod chat;
mod cli;
mod crashes;
pub mod experts;
mod faults;
mod language;
mod mending;
mod routes;
mod tools;

use crate::app::serving;
use crate::support::*;

/// `route` does not wait for `permits`.
const DAG: &str = r#"# Plans a ferry line
discussion: false
plan:
  - {id: facts, manual: {author: Harbour, content: "Two boats"}}
  - {id: demand, expert: "data#temp#1", instruction: count, depends_on: facts}
  - id: permits
    depends_on: [facts]
    parallel:
      - {expert: "lawyer#temp#1", instruction: license}
      - {expert: "critical#temp#1", instruction: doubt}
  - {id: route, expert: "creative#temp#1", instruction: draw, depends_on: [demand]}
  - {id: plan, expert: "synthesis#temp#1", instruction: merge, depends_on: [route, permits]}
"#;

pub const GATED: &str = r#"discussion: false
plan:
  - {expert: "creative#temp#1", instruction: draft}
  - approve: "Send it to *print*?"
  - {expert: "critical#temp#1", instruction: print}
"#;

/// With a key of this user's own.
async fn person(stage: &Stage, api: &Api, name: &str) -> Api {
    stage.cli(&["add-user", name, "password"]).await;
    api.bearing(&stage.cli(&["key", "new", name]).await)
}

fn sorted(mut texts: Vec<String>) -> Vec<String> {
    texts.sort();
    texts
}
