//! The routes that the canvas is built on, and the document that describes every route.

mod chat;
mod document;
mod editor;
mod live;
mod operator;
mod runs;
mod schema;
mod teams;

use serde_json::{Value, json};

use crate::support::*;

/// `merge` waits for both of the others.
const FAN_IN: &str = r#"discussion: false
plan:
  - {id: count, expert: "data#temp#1", instruction: count}
  - {id: doubt, expert: "critical#temp#1", instruction: doubt}
  - {id: merge, expert: "synthesis#temp#1", instruction: merge, depends_on: [count, doubt]}
"#;

pub async fn serving() -> (Stage, Api) {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    (stage, api)
}

/// A new user, signed in.
async fn person(stage: &Stage, api: &Api, name: &str) -> Api {
    api.bearing(&token_of(stage, api, name).await)
}

async fn token_of(stage: &Stage, api: &Api, name: &str) -> String {
    stage.cli(&["add-user", name, "password"]).await;
    text(&api.ok("POST", "/api/sign-in", json!({"name": name, "password": "password"})).await["token"]).to_owned()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

impl Api {
    /// The body of a request that must succeed.
    async fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let got = self.send(method, path, body).await;
        assert!((200..300).contains(&got.status), "{method} {path}: {} {}", got.status, got.raw);
        got.json
    }

    async fn read(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null).await
    }

    /// Reads as the canvas does, again after each live update, until it finds what it waits for.
    async fn read_once(&self, path: &str, is_there: impl Fn(&Value) -> bool) -> Value {
        let mut update = self.read("/api/live/poll").await;
        let started = std::time::Instant::now();
        loop {
            let found = self.read(path).await;
            if is_there(&found) {
                return found;
            }
            assert!(started.elapsed() < PATIENCE, "{found}");
            update = self.read(&format!("/api/live/poll?cursor={}", text(&update["cursor"]))).await;
        }
    }

    /// Returns the turn's id.
    async fn tell(&self, session: &str, words: &str) -> Value {
        self.ok("POST", &format!("/api/sessions/{session}/messages"), json!({"text": words})).await["id"].take()
    }

    /// Once none is pending.
    async fn turns(&self, session: &str) -> Value {
        let is_answered = |page: &Value| !column(&page["turns"], "is_pending").contains(&"true".to_owned());
        self.read_once(&format!("/api/sessions/{session}"), is_answered).await["turns"].take()
    }

    async fn upload(&self, path: &str, content: impl Into<reqwest::Body>) -> u16 {
        let request = self.request(reqwest::Method::PUT, &format!("/api/file?path={path}"));
        request.body(content).send().await.unwrap().status().as_u16()
    }
}
