//! One attempt at a server that speaks OpenAI's Chat Completions.
//!
//! `genai` does not serve here: it drops tool calls that have no index, merges two that share one, and loses the
//! end of a stream without `[DONE]`. Compatible servers do all three.

mod request;
mod response;

use std::time::Duration;

use caravan_bots::net;
use futures_util::StreamExt;
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, RequestBuilder, Response};
use serde::Deserialize;
use sse_stream::SseStream;
use tokio::time::timeout;
use url::Url;

use self::request::Quirks;
use self::response::{Assembler, Complaint};
use super::meter::Reading;
use super::{Fault, FaultKind, LiveText, ModelFault, Reply, Request};
use crate::config::ModelSettings;
use crate::text::{one_line, shorten};

const LONGEST_CALL: Duration = Duration::from_secs(60 * 60);
/// Each token of a stream comes wrapped in some 250 bytes.
const LARGEST_STREAM: usize = 64 << 20;
const LARGEST_BODY: usize = 8 << 20;
const LONGEST_DETAIL: usize = 300;

pub struct Provider {
    settings: ModelSettings,
    client: Client,
    quirks: Mutex<Quirks>,
}

impl Provider {
    pub fn new(settings: &ModelSettings) -> reqwest::Result<Self> {
        let client = net::client(&settings.base_url, &settings.proxy)?.timeout(LONGEST_CALL).build()?;
        Ok(Self { settings: settings.clone(), client, quirks: Mutex::default() })
    }

    pub fn model(&self) -> &str {
        &self.settings.name
    }

    pub fn host(&self) -> &str {
        &self.settings.base_url[url::Position::BeforeHost..url::Position::AfterPort]
    }

    pub fn blame(&self, Fault { kind, detail, .. }: Fault) -> ModelFault {
        ModelFault { model: self.model().to_owned(), host: self.host().to_owned(), kind, detail }
    }

    /// The ids of the models that the server offers.
    pub async fn list(&self) -> Result<Vec<String>, Fault> {
        #[derive(Deserialize)]
        struct Listing {
            data: Option<Vec<Listed>>,
        }
        #[derive(Deserialize)]
        struct Listed {
            id: String,
        }
        let response = self.send(self.client.get(self.endpoint("models"))).await.map_err(|fault| self.tidy(fault))?;
        let listing: Listing = serde_json::from_str(&self.body(response).await?)
            .map_err(|_| Fault::new(FaultKind::NoSuchModel, "its list of models is not in OpenAI's form"))?;
        Ok(listing.data.unwrap_or_default().into_iter().map(|model| model.id).collect())
    }

    /// Sends `request` with the last `remembered` exchanges of its history.
    pub async fn stream(
        &self,
        request: &Request,
        remembered: usize,
        live: &LiveText,
        reading: &mut Reading,
    ) -> Result<Reply, Fault> {
        loop {
            let quirks = *self.quirks.lock();
            let body = request::render(request, remembered, self.model(), quirks);
            let body = body.map_err(|error| Fault::new(FaultKind::Rejected, error.to_string()))?;
            reading.bytes_sent = body.len();
            let post = self.client.post(self.endpoint("chat/completions")).header(CONTENT_TYPE, "application/json");
            let result = match self.send(post.body(body)).await {
                Ok(response) => self.read(response, Assembler::new(self.model(), live, reading)).await,
                Err(fault) => Err(fault),
            };
            match result.as_ref().err().and_then(|fault| quirks.after(fault)) {
                Some(learnt) => *self.quirks.lock() = learnt,
                None => return result.map_err(|fault| self.tidy(fault)),
            }
        }
    }

    fn endpoint(&self, path: &str) -> Url {
        let mut url = self.settings.base_url.clone();
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        url
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, Fault> {
        if let Some(key) = &self.settings.api_key {
            request = request.bearer_auth(key);
        }
        let response = self.patiently(request.send()).await?.map_err(down)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let retry_after = retry_after(response.headers());
        let body = self.body(response).await.unwrap_or_default();
        let detail =
            Complaint::message_in(&body).map_or_else(|| status.to_string(), |said| format!("{status}: {said}"));
        Err(Fault { kind: FaultKind::of(status.as_u16(), &body), detail, retry_after })
    }

    async fn read(&self, response: Response, mut assembler: Assembler<'_>) -> Result<Reply, Fault> {
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        // Some servers ignore `stream`, and some report an error this way.
        if content_type.is_some_and(|value| value.starts_with("application/json")) {
            assembler.take(&self.body(response).await?)?;
            return assembler.finish(true);
        }
        let mut received = 0;
        let bytes = response.bytes_stream().take_while(|chunk| {
            received += chunk.as_ref().map_or(0, |bytes| bytes.len());
            std::future::ready(received <= LARGEST_STREAM)
        });
        let mut events = SseStream::from_bytes_stream(bytes);
        while let Some(Ok(event)) = self.patiently(events.next()).await? {
            match event.data.as_deref().map(str::trim) {
                Some("[DONE]") => return assembler.finish(true),
                Some("") | None => {}
                Some(chunk) => assembler.take(chunk)?,
            }
            if assembler.is_full() {
                break;
            }
        }
        assembler.finish(false)
    }

    async fn body(&self, mut response: Response) -> Result<String, Fault> {
        let mut body = Vec::new();
        while body.len() < LARGEST_BODY
            && let Some(chunk) = self.patiently(response.chunk()).await?.map_err(down)?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    async fn patiently<T>(&self, step: impl Future<Output = T>) -> Result<T, Fault> {
        let patience = self.settings.timeout;
        timeout(patience, step).await.map_err(|_| Fault::new(FaultKind::Silent, format!("silent for {patience:?}")))
    }

    /// Makes a fault fit to show. Vendors quote a wrong key back.
    fn tidy(&self, fault: Fault) -> Fault {
        let detail = self.settings.api_key.iter().fold(one_line(&fault.detail), |text, key| text.replace(key, "[key]"));
        Fault { detail: shorten(&detail, LONGEST_DETAIL), ..fault }
    }
}

fn down(error: reqwest::Error) -> Fault {
    Fault::new(FaultKind::Down, net::cause(&error))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}
