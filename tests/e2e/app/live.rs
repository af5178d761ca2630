//! Live updates, over a WebSocket and by polling.

use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use super::*;
use crate::support::api::OPERATOR_KEY;

const AREAS: usize = 8;

struct Socket(WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>);

impl Socket {
    async fn open(api: &Api, token: &str, cursor: &Value) -> Self {
        let (mut socket, _) = connect_async(format!("{}/api/live", api.url.replace("http", "ws"))).await.unwrap();
        socket.send(Message::text(json!({"token": token, "cursor": cursor}).to_string())).await.unwrap();
        Self(socket)
    }

    /// The error is the code that it was closed with.
    async fn next(&mut self) -> Result<Value, u16> {
        match tokio::time::timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap() {
            Message::Close(frame) => Err(frame.unwrap().code.into()),
            message => Ok(serde_json::from_slice(&message.into_data()).unwrap()),
        }
    }

    async fn hears(&mut self, needle: &str) -> Value {
        let started = std::time::Instant::now();
        loop {
            let update = self.next().await.unwrap();
            if update.to_string().contains(needle) {
                return update;
            }
            assert!(started.elapsed() < PATIENCE, "no {needle} in {update}");
        }
    }
}

async fn poll(api: &Api, last: &Value) -> Value {
    api.read(&format!("/api/live/poll?cursor={}", text(&last["cursor"]))).await
}

#[tokio::test]
async fn a_listener_that_comes_back_is_told_what_it_missed_even_over_a_crash() {
    let (mut stage, api) = serving().await;
    let first = Socket::open(&api, OPERATOR_KEY, &Value::Null).await.next().await.unwrap();
    assert_eq!(first["changed"].as_array().unwrap().len(), AREAS);
    assert_eq!(Socket::open(&api, OPERATOR_KEY, &first["cursor"]).await.next().await.unwrap()["changed"], json!([]));

    api.ok("POST", "/workflows", json!({"name": "flow", "schedule_yaml": FAN_IN})).await;
    api.ok("POST", "/tasks", json!({"cron": "in 300 days", "text": "x"})).await;
    let missed = Socket::open(&api, OPERATOR_KEY, &first["cursor"]).await.next().await.unwrap();
    assert_eq!(missed["changed"], json!(["workflows", "jobs"]));
    assert_eq!(poll(&api, &first).await, missed);

    let (woken, _) = tokio::join!(poll(&api, &missed), api.ok("POST", "/api/rules", json!({"text": "Be brief."})));
    assert_eq!(woken["changed"], json!(["rules"]));

    api.ok("POST", "/api/templates/bug-hunt/deploy", json!({})).await;
    assert_eq!(poll(&api, &woken).await["changed"], json!(["teams"]));
    stage.kill();
    let api = stage.start_api().await;
    for cursor in [&woken["cursor"], &json!("999999999.0"), &json!("nonsense")] {
        assert_eq!(poll(&api, &json!({"cursor": cursor})).await["changed"].as_array().unwrap().len(), AREAS);
    }
}

#[tokio::test]
async fn text_streams_to_its_owner_alone() {
    let (stage, api) = serving().await;
    let (bos_token, latch) = (token_of(&stage, &api, "bo").await, Latch::default());
    let (mut own, mut other) =
        (Socket::open(&api, OPERATOR_KEY, &Value::Null).await, Socket::open(&api, &bos_token, &Value::Null).await);
    let (_, bos_first) = (own.next().await.unwrap(), other.next().await.unwrap());
    stage.model.answers([Answer::held("Half an", &latch, " answer"), Answer::held("Leading", &latch, "")]);
    let turn = api.tell("talk", "Hello").await;
    let draft = json!({"run": turn, "team": null, "agent": null, "text": "Half an"});
    assert_eq!(own.hears("Half an").await["drafts"], json!([draft]));
    assert_eq!(api.read("/api/live/poll").await["drafts"], json!([draft]));

    let team = api.ok("POST", "/api/templates/bug-hunt/deploy", json!({})).await;
    api.ok("POST", "/api/teams/bug-hunt/chat", json!({"message": "Find it"})).await;
    let draft = own.hears("Leading").await["drafts"][1].take();
    assert_eq!([&draft["team"], &draft["agent"]], [&team["team"]["id"], &team["agents"][0]["id"]]);

    api.bearing(&bos_token).ok("POST", "/api/rules", json!({"text": "Be brief."})).await;
    let bos_next = other.next().await.unwrap();
    assert_eq!(
        [&bos_first["drafts"], &bos_next["drafts"], &bos_next["changed"]],
        [&json!([]), &json!([]), &json!(["rules"])]
    );
    latch.open();
    own.hears(r#""drafts":[]"#).await;
    assert_eq!(api.turns("talk").await[0]["answer"], "Half an answer");
}

#[tokio::test]
async fn a_socket_needs_a_good_token_and_our_own_page_and_ends_with_its_sign_in() {
    let (stage, api) = serving().await;
    assert_eq!(Socket::open(&api, "wrong", &Value::Null).await.next().await, Err(4401));
    assert_eq!(Socket::open(&api, OPERATOR_KEY, &json!([])).await.next().await, Err(4422));
    let mut foreign = format!("{}/api/live", api.url.replace("http", "ws")).into_client_request().unwrap();
    foreign.headers_mut().insert("origin", "https://other.example".parse().unwrap());
    assert!(matches!(connect_async(foreign).await, Err(Error::Http(refusal)) if refusal.status() == 403));

    let (token, mut sockets) = (&token_of(&stage, &api, "ana").await, Vec::new());
    for _ in 0..20 {
        let mut socket = Socket::open(&api, token, &Value::Null).await;
        socket.next().await.unwrap();
        sockets.push(socket);
    }
    assert_eq!(Socket::open(&api, token, &Value::Null).await.next().await, Err(4429));
    api.bearing(token).get("/api/live/poll").await.assert_detail(429, &["20"]);
    api.bearing(token).ok("DELETE", "/api/sign-ins/current", Value::Null).await;
    for mut socket in sockets {
        assert_eq!(socket.next().await, Err(4401));
    }
}
