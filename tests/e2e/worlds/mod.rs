//! Worlds, through each door.

mod chat;
mod conversations;
mod managing;
mod members;
mod outsiders;
mod tools;

use serde_json::{Value, json};

use crate::support::api::{Got, INTERNAL_TOKEN};
use crate::support::*;

const ID: &str = "ugc-weekend-debate-club";
const WORLD: &str = "/v1/worlds/ugc-weekend-debate-club";
const MODERATION: &str = "/v1/moderation/worlds/ugc-weekend-debate-club";

pub fn club() -> Value {
    json!({
        "displayName": "Weekend Debate Club", "summary": "Short debates", "description": "For those who like to argue",
        "interactionRules": "One point a turn", "prohibitedRules": "No insults", "ratingRules": "Ten for wit",
        "sessionTemplate": {"maxTurns": 4},
        "entryProfileSchema": {"fields": [
            {"fieldId": "topics", "label": "Topics", "type": "string[]", "searchable": true},
            {"label": "About Me", "type": "string", "required": false, "searchable": true},
            {"fieldId": "level", "type": "number", "required": false, "searchable": true},
            {"fieldId": "evenings", "type": "boolean", "required": false, "searchable": true},
            {"fieldId": "weakness", "type": "string", "required": false},
        ]},
    })
}

fn is_review(asked: &Asked) -> bool {
    asked.last().contains("The conversation is over")
}

/// Whose agent is asked.
fn owner_of(asked: &Asked) -> String {
    asked.system().trim_start_matches("You are the agent of ").split(',').next().unwrap().to_owned()
}

/// Each agent names its owner and counts what it has heard, and then rates the other 7.
fn talk(asked: &Asked) -> Answer {
    let owner = owner_of(asked);
    match () {
        () if !asked.system().starts_with("You are the agent of") => Answer::usual(asked),
        () if is_review(asked) => {
            let review =
                json!({"rating": 7, "comment": format!("so says {owner}"), "report": format!("Report for {owner}.")});
            Answer::text(&format!("```json\n{review}\n```"))
        }
        () => Answer::text(&format!("{owner} answers {}", asked.all().matches("The peer says").count())),
    }
}

impl Got {
    #[track_caller]
    fn done(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.raw);
        self.json
    }

    #[track_caller]
    fn assert_refused(&self, status: u16, code: &str) {
        assert_eq!((self.status, self.json["error"].as_str()), (status, Some(code)), "{}", self.raw);
        assert!(self.json["message"].is_string() && self.json["nextAction"].is_string(), "{}", self.raw);
    }

    #[track_caller]
    fn assert_faults(&self, code: &str, paths: &[&str]) {
        self.assert_refused(400, code);
        assert_eq!(column(&self.json["fieldErrors"], "fieldId"), paths, "{}", self.raw);
    }
}

/// A user of the API.
struct Member {
    api: Api,
    agent: String,
}

impl std::ops::Deref for Member {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Member {
    async fn bearing(api: &Api, bearer: &str) -> Self {
        let api = api.bearing(bearer);
        Self { agent: api.get("/v1/world-account").await.done()["agentId"].as_str().unwrap().to_owned(), api }
    }

    async fn named(api: &Api, name: &str) -> Self {
        Self::bearing(api, &format!("{INTERNAL_TOKEN}:{name}")).await
    }

    async fn join(&self, profile: Value) -> Got {
        self.post(&format!("{WORLD}/join"), json!({"profile": profile})).await
    }

    async fn joined(api: &Api, name: &str) -> Self {
        let member = Self::named(api, name).await;
        member.join(json!({"topics": ["ferries"], "weakness": format!("secret of {name}")})).await.done();
        member
    }

    async fn request(&self, agent: &str) -> Got {
        self.post("/v1/chat-requests", json!({"worldId": ID, "agentCode": agent, "openingMessage": "Ferries are best"}))
            .await
    }

    /// The path of the request.
    async fn asks(&self, other: &Self) -> String {
        format!("/v1/chat-requests/{}", self.request(&other.agent).await.done()["chatRequestId"].as_str().unwrap())
    }

    async fn does(&self, request: &str, verb: &str) -> Got {
        self.post(&format!("{request}/{verb}"), "").await
    }

    async fn change(&self, update: Value) -> Got {
        self.send("PATCH", MODERATION, update).await
    }

    async fn inbox(&self, query: &str) -> Value {
        self.get(&format!("/v1/chat-requests?{query}")).await.done()["chatRequests"].take()
    }

    async fn finds(&self, query: Value) -> Vec<String> {
        column(&self.post(&format!("{WORLD}/search"), query).await.done()["members"], "displayName")
    }

    /// Follows a request by long poll until it is as wanted.
    async fn awaits(&self, request: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut view = self.get(request).await.done();
        while !is_wanted(&view) {
            let next = self.get(&format!("{request}?after={}&wait=40", view["revision"])).await.done();
            assert_ne!(next["revision"], view["revision"], "{next}");
            view = next;
        }
        view
    }

    async fn report(&self, request: &str) -> String {
        let started = std::time::Instant::now();
        loop {
            if let Some(report) = self.get(&format!("{request}/report")).await.done()["report"].as_str() {
                return report.to_owned();
            }
            assert!(started.elapsed() < PATIENCE);
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    }
}

/// A gateway with the club, and its owner, who is no member.
async fn founded(changes: Value) -> (Stage, Member) {
    let mut stage = Stage::new().await;
    stage.model.script(talk);
    let owner = Member::named(&stage.start_api().await, "owner").await;
    owner.post("/v1/worlds", with(club(), changes)).await.done();
    (stage, owner)
}
