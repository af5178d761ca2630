//! One attempt over HTTP: sends it, reads the reply, and mends what the server refuses by name.

use std::error::Error;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use caravan_bots::net;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use parking_lot::RwLock;
use reqwest::header::{CONTENT_TYPE, DATE, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Deserialize;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use super::chat::relay::Forwarder;
use super::draft::{Draft, Ending};
use super::{Attempt, Quirks, complaint, quirks};
use crate::config::vendors::{Dialect, Habit};
use crate::config::{ModelSettings, ProviderSettings};
use crate::models::outages::probe_request;
use crate::models::spend::Reading;
use crate::models::{Fault, FaultKind, Job, Listener, LiveText, ModelFault, Reply};
use crate::text::{one_line, shorten};

const LONGEST_SILENCE: Duration = Duration::from_secs(120);
/// Comments show that a server is up, but not that its model is at work.
const SILENCES_OF_COMMENTS: u32 = 5;
/// Hosted vendors begin a stream at once, even while the model thinks.
const LONGEST_WAIT_TO_BEGIN: Duration = Duration::from_secs(30);
/// A reply that is not streamed shows no sign of life until it is whole.
const LONGEST_WAIT_FOR_WHOLE: Duration = Duration::from_secs(600);
/// A connection can be used again only if its response was read to the end.
const WAIT_FOR_END: Duration = Duration::from_millis(50);
const LONGEST_CALL: Duration = Duration::from_hours(1);
/// Each token of a stream comes wrapped in some 250 bytes.
const LARGEST_RESPONSE: usize = 128 << 20;
const LONGEST_DETAIL: usize = 300;
const SHORTEST_SECRET: usize = 8;

pub enum Answer {
    Read(Reply),
    /// A relay's whole body, as the vendor sent it.
    Body(Bytes),
    /// A relay's stream, which the listener has had.
    Forwarded,
}

pub struct Listing {
    /// `None` unless the list is whole.
    pub models: Option<Vec<String>>,
    /// By the server's clock.
    pub date: Option<Timestamp>,
}

pub struct Provider {
    pub settings: ProviderSettings,
    /// It takes the place of all the keys of the settings.
    replacement: RwLock<Option<String>>,
    client: Client,
}

impl Provider {
    pub fn new(settings: &ProviderSettings) -> reqwest::Result<Self> {
        Ok(Self::with_client(settings.clone(), net::client(&settings.base_url, &settings.proxy)?.build()?))
    }

    pub(in crate::models) fn with_client(settings: ProviderSettings, client: Client) -> Self {
        Self { settings, replacement: RwLock::default(), client }
    }

    pub fn has_replacement(&self) -> bool {
        self.replacement.read().is_some()
    }

    pub(in crate::models) fn replace_key(&self, key: Option<String>) {
        *self.replacement.write() = key;
    }

    /// There is none at `usize::MAX`.
    pub(super) fn key(&self, place: usize) -> Option<String> {
        let replacement = self.replacement.read().clone().filter(|_| place < self.settings.keys.len().max(1));
        replacement.or_else(|| self.settings.keys.get(place).cloned())
    }

    pub fn host(&self) -> &str {
        &self.settings.base_url[url::Position::BeforeHost..url::Position::AfterPort]
    }

    /// Makes a fault fit to show. Vendors quote a wrong key back.
    pub fn blame(&self, model: &str, Fault { kind, detail, .. }: &Fault) -> ModelFault {
        let in_query = self
            .settings
            .base_url
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| pair.split_once('='));
        let in_headers = self.settings.headers.iter().filter_map(|(_, value)| value.rsplit(' ').next());
        let elsewhere = in_headers.chain(in_query.map(|(_, value)| value));
        let replacement = self.replacement.read().clone();
        let secrets = self
            .settings
            .keys
            .iter()
            .chain(&replacement)
            .map(String::as_str)
            .chain(elsewhere.filter(|value| value.len() >= SHORTEST_SECRET));
        let detail = secrets.fold(one_line(detail), |text, key| text.replace(key, "[key]"));
        let (provider, host) = (self.settings.name.clone(), self.host().to_owned());
        ModelFault { model: model.to_owned(), provider, host, kind: *kind, detail: shorten(&detail, LONGEST_DETAIL) }
    }

    /// The ids of the models that the server offers.
    pub async fn list(&self) -> Option<Vec<String>> {
        Some(self.listing(0, self.silence()).await.ok()?.models.unwrap_or_default())
    }

    /// It costs nothing, and so serves to try the key at this place.
    pub async fn listing(&self, key: usize, patience: Duration) -> Result<Listing, Fault> {
        #[derive(Deserialize)]
        struct Page {
            data: Option<Vec<Listed>>,
            #[serde(default)]
            has_more: bool,
        }
        #[derive(Deserialize)]
        struct Listed {
            id: String,
        }
        let response = self.send(self.request(Method::GET, "models", key).timeout(patience), patience).await?;
        let date = response.headers().get(DATE).map(HeaderValue::as_bytes);
        let date = date.and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
        let Page { data, has_more } = serde_json::from_slice(&self.body(response).await?)
            .map_err(|_| Fault::new(FaultKind::Rejected, "it sent something that is no list"))?;
        let models = data.filter(|_| !has_more).map(|all| all.into_iter().map(|model| model.id).collect());
        Ok(Listing { models, date })
    }

    /// Asks for a word, outside all metering and health: for set-up.
    pub async fn check(&self, model: &ModelSettings) -> Result<(), ModelFault> {
        let (request, provider, quirks) = (probe_request(), &self.settings, Quirks::default());
        let mut attempt = Attempt {
            job: Job::Ask(&request),
            model,
            provider,
            key: 0,
            remembered: 0,
            allowance: None,
            has_fallback: false,
            quirks,
        };
        let asked = self.ask(&mut attempt, &LiveText::default(), &mut Reading::default()).await;
        asked.map(drop).map_err(|fault| self.blame(&model.id, &fault))
    }

    /// Leaves in `attempt` the quirks with which it was last sent.
    pub async fn ask(
        &self,
        attempt: &mut Attempt<'_>,
        listener: &dyn Listener,
        reading: &mut Reading,
    ) -> Result<Answer, Fault> {
        let mut body = attempt.render()?;
        loop {
            let exchange = timeout(LONGEST_CALL, self.exchange(attempt, body, listener, reading));
            let fault = match exchange.await.unwrap_or_else(|_| Err(silent(LONGEST_CALL))) {
                Err(fault) if reading.bytes_written == 0 => fault,
                result => return result,
            };
            let mut named = quirks::named_by(&fault).peekable();
            if named.peek().is_none() {
                return Err(fault);
            }
            let refused = attempt.render()?;
            let mut mended = named.map(|quirk| Attempt { quirks: attempt.quirks.with(quirk), ..*attempt });
            let changed =
                |mended: Attempt<'_>| Some((mended.quirks, mended.render().ok().filter(|new| *new != refused)?));
            (attempt.quirks, body) = mended.find_map(changed).ok_or(Fault { kind: FaultKind::Unable, ..fault })?;
        }
    }

    async fn exchange(
        &self,
        attempt: &Attempt<'_>,
        body: Vec<u8>,
        listener: &dyn Listener,
        reading: &mut Reading,
    ) -> Result<Answer, Fault> {
        let is_streamed = attempt.relayed().map_or(self.settings.streams, |client| client.is_streamed);
        let path = match attempt.dialect() {
            Dialect::Chat => "chat/completions",
            Dialect::Responses => "responses",
            Dialect::Anthropic => "messages",
            Dialect::Gemini => {
                &format!("models/{}:streamGenerateContent", attempt.model.id.trim_start_matches("models/"))
            }
        };
        let request = self.request(Method::POST, path, attempt.key).header(CONTENT_TYPE, "application/json").body(body);
        let is_local = self.settings.vendor.is_some_and(|vendor| vendor.is_local());
        let patience = self.settings.timeout.unwrap_or(match (is_streamed, attempt.has_fallback && !is_local) {
            (true, true) => LONGEST_WAIT_TO_BEGIN,
            (false, false) => LONGEST_WAIT_FOR_WHOLE,
            _ => LONGEST_SILENCE,
        });
        let response = self.send(request, patience).await?;
        let content_type =
            response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        // Some servers ignore `stream`, and some report an error this way.
        let is_whole =
            content_type.starts_with("application/json") || !is_streamed && !content_type.contains("event-stream");
        let mut draft =
            Draft::new(&attempt.model.label, self.settings.has_habit(Habit::CallsRateQuota), listener, reading);
        draft.is_forwarded = attempt.relayed().is_some() && is_whole != is_streamed;
        let may_be_empty = attempt.job.longest_answer().is_some();
        if is_whole {
            let body = self.body(response).await?;
            attempt.take(&String::from_utf8_lossy(&body), &mut draft)?;
            let is_forwarded = draft.is_forwarded;
            return draft
                .finish(may_be_empty)
                .map(|reply| if is_forwarded { Answer::Body(body) } else { Answer::Read(reply) });
        }
        let mut forwarder =
            attempt.relayed().filter(|_| draft.is_forwarded).map(|client| Forwarder::new(client, listener));
        self.read_events(response, attempt, &mut draft, forwarder.as_mut()).await?;
        let reply = draft.finish(may_be_empty)?;
        Ok(forwarder.map_or(Answer::Read(reply), Forwarder::finish))
    }

    async fn read_events(
        &self,
        response: Response,
        attempt: &Attempt<'_>,
        draft: &mut Draft<'_>,
        mut forwarder: Option<&mut Forwarder<'_>>,
    ) -> Result<(), Fault> {
        let mut events = pin!(SseByteStream::new(self.chunks(response)));
        let patience = self.silence() * SILENCES_OF_COMMENTS;
        while let Some(event) = timeout(patience, events.next()).await.map_err(|_| silent(patience))? {
            let data = match event {
                Ok(event) => event.data.unwrap_or_default(),
                Err(_) if draft.ending.is_some() => break,
                Err(error) => {
                    let kind = error.source().and_then(|cause| cause.downcast_ref::<Fault>()).map(|fault| fault.kind);
                    return Err(Fault::new(
                        kind.unwrap_or(FaultKind::Down),
                        error.source().unwrap_or(&error).to_string(),
                    ));
                }
            };
            match data.trim() {
                "" => {}
                "[DONE]" => {
                    // A stream that held nothing at all was no answer.
                    draft.ending = draft.ending.take().or((draft.reading.bytes_written > 0).then_some(Ending::Whole));
                    let _ = timeout(WAIT_FOR_END, events.next()).await;
                    break;
                }
                data => {
                    let had_usage = draft.reading.output.is_some();
                    attempt.take(data, draft)?;
                    forwarder.iter_mut().for_each(|forwarder| forwarder.pass(data, draft, had_usage));
                }
            }
            if draft.is_full() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn request(&self, method: Method, path: &str, key: usize) -> RequestBuilder {
        let mut url = self.settings.base_url.clone();
        url.set_path(&format!("{}/{path}", self.settings.base_url.path().trim_end_matches('/')));
        if path.ends_with(":streamGenerateContent") {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        let request = match self.settings.dialect {
            Dialect::Anthropic => self.client.request(method, url).header("anthropic-version", "2023-06-01"),
            _ => self.client.request(method, url),
        };
        let request = match (self.key(key), self.settings.dialect) {
            (None, _) => request,
            (Some(key), Dialect::Anthropic) => request.header("x-api-key", key),
            (Some(key), Dialect::Gemini) => request.header("x-goog-api-key", key),
            (Some(key), Dialect::Chat | Dialect::Responses) => request.bearer_auth(key),
        };
        let headers = self.settings.headers.iter();
        request.headers(
            headers
                .filter_map(|(name, value)| Some((name.parse().ok()?, HeaderValue::from_bytes(value.as_bytes()).ok()?)))
                .collect(),
        )
    }

    /// For a call whose response comes whole.
    pub(super) async fn fetch(&self, request: RequestBuilder) -> Result<Bytes, Fault> {
        self.body(self.send(request, self.silence()).await?).await
    }

    async fn send(&self, request: RequestBuilder, patience: Duration) -> Result<Response, Fault> {
        let response = timeout(patience, request.send()).await.map_err(|_| silent(patience))?.map_err(down)?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status(), response.headers().clone());
        let body = self.body(response).await.unwrap_or_default();
        Err(complaint::refusal(status, &headers, &body, self.settings.has_habit(Habit::CallsRateQuota)))
    }

    /// Any bytes are a sign of life, a comment's too.
    fn chunks(&self, response: Response) -> impl Stream<Item = Result<Bytes, Fault>> {
        let patience = self.silence();
        stream::try_unfold((response, 0), move |(mut response, received)| async move {
            if received > LARGEST_RESPONSE {
                return Err(Fault::new(FaultKind::Down, "the response has no end"));
            }
            let chunk = timeout(patience, response.chunk()).await.map_err(|_| silent(patience))?.map_err(down)?;
            Ok(chunk
                .map(|chunk| (received + chunk.len(), chunk))
                .map(|(received, chunk)| (chunk, (response, received))))
        })
    }

    async fn body(&self, response: Response) -> Result<Bytes, Fault> {
        let chunks: Vec<Bytes> = self.chunks(response).try_collect().await?;
        Ok(<[Bytes; 1]>::try_from(chunks).map_or_else(|chunks| chunks.concat().into(), |[only]| only))
    }

    fn silence(&self) -> Duration {
        self.settings.timeout.unwrap_or(LONGEST_SILENCE)
    }
}

fn down(error: reqwest::Error) -> Fault {
    Fault::new(FaultKind::Down, net::cause(&error))
}

fn silent(patience: Duration) -> Fault {
    Fault::new(FaultKind::Silent, format!("silent for {patience:?}"))
}
