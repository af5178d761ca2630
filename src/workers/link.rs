//! The connection to NATS, and how things of any size go through it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use async_nats::connection::State;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::LastRawMessageErrorKind;
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, HeaderMap, Message, jetstream};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::watch;

use super::wire::{BEAT, BUCKET, Object};
use crate::config::NatsSettings;
use crate::text::tell;

const LARGEST_BODY: u64 = 64 << 20;
const LARGEST_BUNDLE: u64 = 2 << 30;
/// Stands for a body that is too large for a message.
const OBJECT_HEADER: &str = "Caravan-Object";
const ROOM_FOR_HEADERS: usize = 1024;
const PING_INTERVAL: Duration = Duration::from_secs(10);
const LONGEST_DOWNLOAD: Duration = Duration::from_hours(1);
/// While the server is there. An outage is waited out, however long.
const MOST_FAILURES: u32 = 5;

pub struct Link {
    pub client: Client,
    pub jetstream: jetstream::Context,
    /// When the connection was last made.
    pub made: watch::Receiver<Instant>,
}

impl Link {
    /// `role` names its inboxes, so that a server can keep one role out of the other's.
    pub async fn open(settings: &NatsSettings, role: &str) -> Result<Self> {
        let ((remade, made), place) = (watch::channel(Instant::now()), settings.place());
        let on_event = move |event: Event| {
            match event {
                Event::Connected => _ = remade.send_replace(Instant::now()),
                Event::Disconnected => tracing::warn!("The connection to NATS is lost, and will be made again."),
                Event::ServerError(error) => tracing::warn!("{error}"),
                _ => {}
            }
            std::future::ready(())
        };
        let mut options = ConnectOptions::new()
            .name(format!("caravan {role}"))
            .custom_inbox_prefix(format!("_INBOX.{role}"))
            .ping_interval(PING_INTERVAL)
            .reconnect_delay_callback(|attempts| if attempts > 1 { BEAT } else { Duration::ZERO })
            .require_tls(settings.url.scheme() == "tls" || settings.authority.is_some() || settings.identity.is_some())
            .event_callback(on_event);
        if let Some((user, password)) = settings.login.clone() {
            options = options.user_and_password(user, password);
        }
        if let Some(path) = &settings.credentials {
            let unreadable = || tell!("config-unreadable", path = path.display().to_string());
            options = options.credentials_file(path).await.with_context(unreadable)?;
        }
        if let Some(path) = settings.authority.clone() {
            options = options.add_root_certificates(path);
        }
        if let Some((certificate, key)) = settings.identity.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        let client = options.connect(settings.url.as_str()).await.map_err(|error| match error.kind() {
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                anyhow!(tell!("nats-refused", place = place))
            }
            _ => anyhow!(tell!("nats-unreachable", place = place, cause = error.to_string())),
        })?;
        Ok(Self { jetstream: jetstream::new(client.clone()), client, made })
    }

    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    pub fn made_at(&self) -> Instant {
        *self.made.borrow()
    }

    /// For what may be done twice. The client reconnects by itself, but forgets what was under way.
    async fn through_outages<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> Result<T> {
        let mut failures = 0;
        loop {
            match attempt().await {
                Err(_) if failures < MOST_FAILURES => failures += u32::from(self.is_up()),
                result => return result.map_err(|error| anyhow!(tell!("nats-failed", cause = error.to_string()))),
            }
            tokio::time::sleep(BEAT).await;
        }
    }

    pub async fn ask<T: DeserializeOwned>(&self, subject: &'static str, body: Bytes, patience: Duration) -> Result<T> {
        ensure!(self.is_up(), tell!("gateway-lost"));
        let request = async_nats::Request::new().payload(body).timeout(Some(patience));
        Ok(serde_json::from_slice(&self.client.send_request(subject, request).await?.payload)?)
    }

    /// One that is lost is asked for again, or given up on, by whoever asked.
    pub async fn answer(&self, asked: &Message, body: Bytes) {
        if let Some(inbox) = asked.reply.clone() {
            let _ = self.client.publish(inbox, body).await;
        }
    }

    /// Only the first message on a subject is kept. Returns the object that holds the body, if it is large.
    pub async fn store_once(&self, subject: &str, body: Bytes) -> Result<Option<Object>> {
        ensure!(body.len() as u64 <= LARGEST_BODY, too_large(LARGEST_BODY));
        let is_large = body.len() + ROOM_FOR_HEADERS > self.client.max_payload();
        let object = if is_large { Some(self.put(&body).await?) } else { None };
        let message = || match &object {
            Some(Object(name)) => PublishMessage::build().header(OBJECT_HEADER, name.as_str()),
            None => PublishMessage::build().payload(body.clone()),
        };
        let store = || async {
            let message = message().expected_last_subject_sequence(0);
            match self.jetstream.send_publish(subject.to_owned(), message).await?.await {
                Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => Err(error.into()),
                _ => Ok(()),
            }
        };
        self.through_outages(store).await?;
        Ok(object)
    }

    /// The headers and payload of the subject's message, if it has one.
    pub async fn stored(&self, stream: &str, subject: &str) -> Result<Option<(HeaderMap, Bytes)>> {
        let look = || async {
            match self.jetstream.get_stream_no_info(stream).await?.get_last_raw_message_by_subject(subject).await {
                Ok(message) => Ok(Some((message.headers, message.payload))),
                Err(error) if matches!(error.kind(), LastRawMessageErrorKind::NoMessageFound) => Ok(None),
                Err(error) => Err(error.into()),
            }
        };
        self.through_outages(look).await
    }

    /// What [`Self::store_once`] was given.
    pub async fn read<T: DeserializeOwned>(&self, headers: Option<&HeaderMap>, payload: &[u8]) -> Result<T> {
        let read = match object_in(headers) {
            Some(object) => serde_json::from_slice(&self.get(&object, LARGEST_BODY).await?),
            None => serde_json::from_slice(payload),
        };
        read.with_context(|| tell!("worker-garbled"))
    }

    async fn upload(&self, mut content: impl AsyncRead + Unpin + Send) -> Result<Object> {
        let name = uuid::Uuid::new_v4().to_string();
        self.jetstream.get_object_store(BUCKET).await?.put(name.as_str(), &mut content).await?;
        Ok(Object(name))
    }

    async fn download(
        &self,
        Object(name): &Object,
        most: u64,
        into: &mut (impl AsyncWrite + Unpin + Send),
    ) -> Result<()> {
        let object = self.jetstream.get_object_store(BUCKET).await?.get(name).await?;
        let size = object.info.size as u64;
        ensure!(size <= most, too_large(most));
        // One byte more, so that the end is reached and the digest checked. An empty one has no end to wait for.
        let mut content = object.take(if size == 0 { 0 } else { size + 1 });
        tokio::time::timeout(LONGEST_DOWNLOAD, tokio::io::copy(&mut content, into)).await??;
        Ok(into.flush().await?)
    }

    pub async fn put(&self, content: &[u8]) -> Result<Object> {
        self.through_outages(|| self.upload(content)).await
    }

    pub async fn get(&self, object: &Object, most: u64) -> Result<Vec<u8>> {
        let get = || async {
            let mut content = Vec::new();
            self.download(object, most, &mut content).await.map(|()| content)
        };
        self.through_outages(get).await
    }

    pub async fn put_bundle(&self, path: &Path) -> Result<Object> {
        ensure!(std::fs::metadata(path)?.len() <= LARGEST_BUNDLE, too_large(LARGEST_BUNDLE));
        self.through_outages(|| async { self.upload(tokio::fs::File::open(path).await?).await }).await
    }

    pub async fn get_bundle(&self, object: &Object, path: &Path) -> Result<()> {
        let get = || async { self.download(object, LARGEST_BUNDLE, &mut tokio::fs::File::create(path).await?).await };
        self.through_outages(get).await
    }
}

pub fn object_in(headers: Option<&HeaderMap>) -> Option<Object> {
    headers?.get(OBJECT_HEADER).map(|name| Object(name.as_str().to_owned()))
}

pub fn encode(message: &impl Serialize) -> Bytes {
    serde_json::to_vec(message).unwrap_or_default().into()
}

fn too_large(most: u64) -> String {
    tell!("worker-too-large", limit = most >> 20)
}
