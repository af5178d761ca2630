//! Calls to the API, with an access token that is fetched when it is needed.

use std::time::Duration;

use reqwest::header::AUTHORIZATION;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use super::Settings;
use super::errors::Refusal;
use crate::net::{self, Loose};
use crate::{SendError, Trouble};

/// QQ gives out a new token only in the last minute of the old one.
const RENEW_BEFORE: Duration = Duration::from_secs(45);

pub struct Api {
    pub client: Client,
    base: Url,
    credentials: Credentials,
    token: Mutex<Option<Token>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    app_id: String,
    client_secret: String,
}

struct Token {
    authorization: String,
    renew_at: Instant,
}

impl Api {
    pub fn new(settings: &Settings) -> reqwest::Result<Self> {
        let client = net::client(&settings.api_url, &settings.proxy)?.timeout(settings.timeout).build()?;
        let credentials = Credentials { app_id: settings.app_id.clone(), client_secret: settings.secret.clone() };
        Ok(Self { client, base: settings.api_url.clone(), credentials, token: Mutex::default() })
    }

    pub async fn authorization(&self) -> Result<String, SendError> {
        #[derive(Deserialize)]
        struct Granted {
            access_token: String,
            expires_in: Loose,
        }
        let mut token = self.token.lock().await;
        if let Some(token) = token.as_ref().filter(|token| token.renew_at > Instant::now()) {
            return Ok(token.authorization.clone());
        }
        let request = self.request(Method::POST, &["app", "getAppAccessToken"]).json(&self.credentials);
        // Whatever became of this call, the one that waits for it has not left.
        let not_sent = |error: SendError| match error {
            SendError::Blocked(_) => error,
            other => SendError::Retry(other.to_string()),
        };
        let granted: Granted = match exchange(request).await.map_err(not_sent)? {
            Err(refusal) if refusal.blames_credentials() => return Err(SendError::Blocked(Trouble::Credentials)),
            reply => reply.map_err(|refusal| not_sent(refusal.into()))?,
        };
        let lifetime = Duration::from_secs(granted.expires_in.0.parse::<u32>().unwrap_or_default().into());
        let renew_at = Instant::now() + lifetime.saturating_sub(RENEW_BEFORE).max(lifetime / 2);
        let authorization = format!("QQBot {}", granted.access_token);
        Ok(token.insert(Token { authorization, renew_at }).authorization.clone())
    }

    /// Drops a token that was refused, unless another call has replaced it already.
    pub async fn forget(&self, authorization: &str) {
        self.token.lock().await.take_if(|token| token.authorization == authorization);
    }

    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.client.request(method, url)
    }

    pub async fn post<R: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &(impl Serialize + Sync),
    ) -> Result<R, SendError> {
        self.call(|| self.request(Method::POST, path).json(body)).await
    }

    pub async fn call<R: DeserializeOwned>(&self, request: impl Fn() -> RequestBuilder) -> Result<R, SendError> {
        let mut is_renewed = false;
        loop {
            let authorization = self.authorization().await?;
            match exchange(request().header(AUTHORIZATION, &authorization)).await? {
                Err(refusal) if refusal.blames_token() => {
                    self.forget(&authorization).await;
                    if std::mem::replace(&mut is_renewed, true) {
                        return Err(SendError::Blocked(Trouble::Rights(refusal.to_string())));
                    }
                }
                reply => return Ok(reply?),
            }
        }
    }
}

/// QQ refuses with any status, 200 included, so the body decides.
async fn exchange<R: DeserializeOwned>(request: RequestBuilder) -> Result<Result<R, Refusal>, SendError> {
    let response = request.send().await.map_err(net::send_error)?;
    let status = response.status();
    let foreign = || SendError::MayHaveArrived("the response was not QQ's".to_owned());
    let body = net::read_at_most(response, net::LARGEST_FILE).await.map_err(net::send_error)?.ok_or_else(foreign)?;
    if let Some(refusal) = Refusal::in_response(status, &body) {
        return Ok(Err(refusal));
    }
    let body: &[u8] = if status == StatusCode::NO_CONTENT || body.is_empty() { b"{}" } else { &body };
    serde_json::from_slice(body).map(Ok).map_err(|_| foreign())
}
