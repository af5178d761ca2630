//! Reads addresses that a model chose. Each hop is checked.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use caravan_bots::net;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{RequestBuilder, Response};
use url::Url;

use crate::addresses::guarded_client;
use crate::config::ToolSettings;
use crate::documents::{self, Content};

const MOST_TIME: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 8;
const LARGEST_PAGE: usize = 10 << 20;

pub async fn read(settings: &ToolSettings, address: &str) -> Result<String> {
    let address = address.trim();
    let mut url = Url::parse(&if address.contains("://") { address.to_owned() } else { format!("https://{address}") })?;
    for _ in 0..=MOST_REDIRECTS {
        let response = send(guarded_client(settings, &url).await?.get(url.clone())).await?;
        match response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) {
            Some(location) => url = url.join(&String::from_utf8_lossy(location.as_bytes()))?,
            None => return text_of(&url, response).await,
        }
    }
    bail!("it redirects more than {MOST_REDIRECTS} times")
}

async fn text_of(url: &Url, response: Response) -> Result<String> {
    let declared =
        response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default().to_lowercase();
    let bytes = body(response).await?;
    // Older Chinese pages name theirs only in a tag.
    let opening = String::from_utf8_lossy(&bytes[..bytes.len().min(if declared.contains("html") { 1024 } else { 0 })])
        .to_lowercase();
    let charset = format!("{declared} {opening}").split_once("charset=").and_then(|(_, name)| {
        encoding_rs::Encoding::for_label(
            name.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', ';', '>', '/']).next()?.as_bytes(),
        )
    });
    let text = || charset.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0;
    if declared.contains("html") {
        return documents::read_page(url.as_str(), &text()).await;
    }
    if declared.starts_with("text/") {
        return Ok(text().into_owned());
    }
    match documents::read(url.path(), &bytes).await? {
        Content::Text(text) => Ok(text),
        _ => bail!("it has no text: it is {declared}"),
    }
}

pub async fn send(request: RequestBuilder) -> Result<Response> {
    request.timeout(MOST_TIME).send().await.map_err(|error| anyhow!(net::cause(&error)))
}

pub async fn body(response: Response) -> Result<Vec<u8>> {
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let bytes = net::read_at_most(response, LARGEST_PAGE).await.map_err(|error| anyhow!(net::cause(&error)))?;
    bytes.with_context(|| format!("it is larger than {} MB", LARGEST_PAGE >> 20))
}
