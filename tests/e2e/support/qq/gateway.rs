//! The WebSocket: hello, identify, resume with replay, and heartbeats.

use std::sync::Arc;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::World;

pub async fn accept(State(world): State<Arc<Mutex<World>>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.read_buffer_size(8192).on_upgrade(async move |socket| converse(&world, socket).await.unwrap_or_default())
}

async fn converse(world: &Mutex<World>, mut socket: WebSocket) -> Option<()> {
    let hello = json!({"op": 10, "d": {"heartbeat_interval": world.lock().heartbeat_ms}});
    socket.send(hello.to_string().into()).await.ok()?;
    let greeting = read(&mut socket).await?;
    let (connection, mut outgoing) = mpsc::unbounded_channel();
    let greeted = world.lock().greet(&greeting, connection);
    if let Err(code) = greeted {
        if code != 4009 {
            socket.send(json!({"op": 9, "d": false}).to_string().into()).await.ok()?;
        }
        return socket.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await.ok();
    }
    loop {
        tokio::select! {
            message = outgoing.recv() => socket.send(message?).await.ok()?,
            frame = read(&mut socket) => {
                let (frame, mut world) = (frame?, world.lock());
                assert_eq!(frame["op"], 1);
                world.heartbeats.push(frame["d"].clone());
                if !world.ignores_heartbeats {
                    world.transmit(json!({"op": 11}).to_string().into());
                }
            }
        }
    }
}

async fn read(socket: &mut WebSocket) -> Option<Value> {
    serde_json::from_str(socket.recv().await?.ok()?.to_text().ok()?).ok()
}

impl World {
    /// The error is a close code.
    fn greet(&mut self, greeting: &Value, connection: mpsc::UnboundedSender<Message>) -> Result<(), u16> {
        self.greetings.push(greeting.clone());
        let data = &greeting["d"];
        let (replayed, kind, payload) = match greeting["op"].as_u64() {
            _ if !self.accepts(data["token"].as_str().unwrap_or_default()) => return Err(4004),
            Some(2) if data["shard"] != json!([0, 1]) => return Err(4010),
            Some(2) if data["intents"].as_u64().ok_or(4013u16)? & !self.granted_intents != 0 => return Err(4014),
            Some(2) => {
                let id = self.next_id("session");
                self.session = Some((id.clone(), Vec::new()));
                (0, "READY", json!({"session_id": id, "user": {"id": "77", "bot": true}}))
            }
            Some(6) if self.closes_resumes => return Err(4009),
            Some(6) if self.session.as_ref().is_none_or(|(id, _)| data["session_id"] != *id) => return Err(4006),
            Some(6) => (data["seq"].as_u64().ok_or(4007u16)?, "RESUMED", json!("")),
            _ => return Err(4001),
        };
        let (_, events) = self.session.as_mut().unwrap();
        events.push(json!({"op": 0, "s": events.len() + 1, "t": kind, "d": payload}));
        for event in &events[replayed as usize..] {
            connection.send(event.to_string().into()).unwrap();
        }
        self.connection = Some(connection);
        Ok(())
    }
}
