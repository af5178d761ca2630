//! A WebSocket that carries text, whichever side dialled.

use std::time::Duration;

use axum::extract::ws;
use futures_util::{SinkExt, StreamExt};
use reqwest::StatusCode;
use reqwest::header::{CONNECTION, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, handshake};
use url::Url;

use crate::Trouble;
use crate::net::{self, Proxy};

const LARGEST_MESSAGE: usize = 8 << 20;
/// The library clears its whole buffer for each read, and events are small.
const READ_BUFFER: usize = 8 << 10;

pub enum Socket {
    Dialled(Box<WebSocketStream<reqwest::Upgraded>>),
    Accepted(Box<ws::WebSocket>),
}

pub enum Incoming {
    Text(String),
    /// Anything else that shows the other side to be alive.
    Signal,
    /// With the close code, if there was one.
    Closed(Option<u16>),
}

impl Socket {
    /// Dials through the HTTP client, which knows TLS and proxies.
    pub async fn dial(url: &Url, proxy: &Proxy, bearer: Option<&str>, timeout: Duration) -> Result<Self, Trouble> {
        let unreachable = |error| Trouble::Unreachable(net::cause(&error));
        let mut url = url.clone();
        let _ = url.set_scheme(if matches!(url.scheme(), "ws" | "http") { "http" } else { "https" });
        let client = net::client(&url, proxy).and_then(|client| client.http1_only().build()).map_err(unreachable)?;
        let mut request = (client.get(url).timeout(timeout))
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket")
            .header(SEC_WEBSOCKET_VERSION, "13")
            .header(SEC_WEBSOCKET_KEY, handshake::client::generate_key());
        if let Some(token) = bearer {
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(unreachable)?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => {}
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if bearer.is_some() => return Err(Trouble::Credentials),
            status => return Err(Trouble::Unreachable(format!("no WebSocket there: {status}"))),
        }
        let config = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).read_buffer_size(READ_BUFFER);
        let stream = response.upgrade().await.map_err(unreachable)?;
        Ok(Self::Dialled(Box::new(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await)))
    }

    pub fn accept<F>(
        upgrade: ws::WebSocketUpgrade,
        then: impl FnOnce(Self) -> F + Send + 'static,
    ) -> axum::response::Response
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).read_buffer_size(READ_BUFFER);
        upgrade.on_upgrade(|socket| then(Self::Accepted(Box::new(socket))))
    }

    pub async fn next(&mut self) -> Incoming {
        match self {
            Self::Dialled(socket) => match socket.next().await {
                Some(Ok(tungstenite::Message::Text(text))) => Incoming::Text(text.to_string()),
                Some(Ok(tungstenite::Message::Close(frame))) => Incoming::Closed(frame.map(|frame| frame.code.into())),
                Some(Ok(_)) => Incoming::Signal,
                Some(Err(_)) | None => Incoming::Closed(None),
            },
            Self::Accepted(socket) => match socket.recv().await {
                Some(Ok(ws::Message::Text(text))) => Incoming::Text(text.to_string()),
                Some(Ok(ws::Message::Close(frame))) => Incoming::Closed(frame.map(|frame| frame.code)),
                Some(Ok(_)) => Incoming::Signal,
                Some(Err(_)) | None => Incoming::Closed(None),
            },
        }
    }

    /// A failure shows at the next read, or as the reply that never comes.
    pub async fn send(&mut self, message: &impl serde::Serialize) {
        let text = serde_json::to_string(message).unwrap_or_default();
        match self {
            Self::Dialled(socket) => drop(socket.send(text.into()).await),
            Self::Accepted(socket) => drop(socket.send(text.into()).await),
        }
    }

    pub async fn ping(&mut self) {
        match self {
            Self::Dialled(socket) => drop(socket.send(tungstenite::Message::Ping(Default::default())).await),
            Self::Accepted(socket) => drop(socket.send(ws::Message::Ping(Default::default())).await),
        }
    }
}
