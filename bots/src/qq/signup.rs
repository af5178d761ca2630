//! Gets a bot's credentials by having its owner scan a QR code in QQ. Tencent documents no such contract.

use std::time::Duration;

use base64::prelude::*;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::net::{self, Loose, Proxy};

pub const DEFAULT_URL: &str = "https://q.qq.com";
const POLL_EVERY: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(15);
const PATIENCE: Duration = Duration::from_mins(5);
const DONE: u8 = 2;
const EXPIRED: u8 = 3;

pub struct Credentials {
    pub app_id: String,
    pub secret: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SignupError {
    #[error("the code has expired")]
    Expired,
    #[error("{0}")]
    Failed(String),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Request<'a> {
    Key(String),
    TaskId(&'a str),
}

#[derive(Deserialize)]
struct Reply<T> {
    data: T,
}

#[derive(Deserialize)]
struct Task {
    task_id: String,
}

#[derive(Deserialize)]
struct Progress {
    status: u8,
    bot_appid: Option<Loose>,
    bot_encrypt_secret: Option<String>,
}

pub struct Signup {
    client: reqwest::Client,
    base: Url,
    key: [u8; 32],
    task: String,
}

impl Signup {
    pub async fn begin(base: Url, proxy: &Proxy) -> Result<Self, SignupError> {
        let client =
            net::client(&base, proxy).and_then(|client| client.timeout(CALL_TIMEOUT).build()).map_err(failed)?;
        let mut signup = Self { client, base, key: [0; 32], task: String::new() };
        getrandom::fill(&mut signup.key).map_err(|error| SignupError::Failed(error.to_string()))?;
        let task: Task =
            signup.call("/lite/create_bind_task", Request::Key(BASE64_STANDARD.encode(signup.key))).await?;
        Ok(Self { task: task.task_id, ..signup })
    }

    /// What the QR code holds.
    pub fn link(&self) -> Url {
        let mut link = self.at("/qqbot/openclaw/connect.html");
        link.query_pairs_mut().extend_pairs([("task_id", self.task.as_str()), ("_wv", "2")]);
        link
    }

    pub async fn finish(&self) -> Result<Credentials, SignupError> {
        let wait = async {
            loop {
                // One failed poll must not waste a scan.
                match self.call::<Progress>("/lite/poll_bind_result", Request::TaskId(&self.task)).await {
                    Ok(progress) if progress.status == DONE => {
                        return self
                            .open(progress)
                            .ok_or_else(|| SignupError::Failed("the secret cannot be read".to_owned()));
                    }
                    Ok(progress) if progress.status == EXPIRED => return Err(SignupError::Expired),
                    _ => tokio::time::sleep(POLL_EVERY).await,
                }
            }
        };
        tokio::time::timeout(PATIENCE, wait).await.unwrap_or(Err(SignupError::Expired))
    }

    fn open(&self, progress: Progress) -> Option<Credentials> {
        let mut sealed = BASE64_STANDARD.decode(progress.bot_encrypt_secret?).ok()?;
        let (nonce, sealed) = sealed.split_first_chunk_mut::<NONCE_LEN>()?;
        let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.key).ok()?);
        let secret = key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
        Some(Credentials { app_id: progress.bot_appid?.0, secret: String::from_utf8(secret.to_vec()).ok()? })
    }

    async fn call<T: DeserializeOwned>(&self, path: &str, request: Request<'_>) -> Result<T, SignupError> {
        let response = self.client.post(self.at(path)).json(&request).send().await.map_err(failed)?;
        Ok(response.json::<Reply<T>>().await.map_err(failed)?.data)
    }

    fn at(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(path);
        url
    }
}

fn failed(error: reqwest::Error) -> SignupError {
    SignupError::Failed(net::cause(&error))
}
