//! Web and news search: DuckDuckGo and Bing's news feed with no key, SearXNG, or Brave.

use anyhow::{Context, Result, ensure};
use dom_query::Document;
use serde::Deserialize;
use url::Url;

use super::fetch;
use super::kit::lines;
use crate::addresses;
use crate::config::{Search, ToolSettings};
use crate::text::{one_line, shorten};

const USUAL_RESULTS: usize = 5;
const MOST_RESULTS: usize = 10;
const LONGEST_SNIPPET: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Web,
    News,
}

#[derive(Deserialize)]
struct Found {
    #[serde(default)]
    title: String,
    #[serde(alias = "link")]
    url: String,
    #[serde(alias = "content")]
    description: Option<String>,
    #[serde(alias = "publishedDate", alias = "pubDate")]
    age: Option<String>,
}

#[derive(Deserialize)]
struct Results {
    #[serde(default, alias = "item")]
    results: Vec<Found>,
    /// Where Brave and a feed put them.
    #[serde(alias = "channel")]
    web: Option<Box<Results>>,
}

pub async fn search(settings: &ToolSettings, topic: Topic, query: &str, most: Option<usize>) -> Result<String> {
    let most = most.unwrap_or(USUAL_RESULTS).clamp(1, MOST_RESULTS);
    let found = ask(settings, topic, query)
        .await
        .context("the search failed; the operator can choose another service in tools.search")?;
    let describe = |Found { title, url, description, age }| {
        let snippet = Document::fragment(description.unwrap_or_default()).text();
        let age = age.map(|age| format!(" ({age})")).unwrap_or_default();
        format!("{}{age}\n{}\n{}\n", one_line(&title), destination(url), shorten(&one_line(&snippet), LONGEST_SNIPPET))
    };
    Ok(lines(found.into_iter().take(most).map(describe)))
}

async fn ask(settings: &ToolSettings, topic: Topic, query: &str) -> Result<Vec<Found>> {
    let (usual, path, fields): (_, _, &[(&str, &str)]) = match (settings.search, topic) {
        (Search::DuckDuckGo, Topic::Web) => ("https://html.duckduckgo.com", "html/", &[]),
        (Search::DuckDuckGo, Topic::News) => ("https://www.bing.com", "news/search", &[("format", "rss")]),
        (Search::Searxng, Topic::Web) => ("", "search", &[("format", "json")]),
        (Search::Searxng, Topic::News) => ("", "search", &[("format", "json"), ("categories", "news")]),
        (Search::Brave, Topic::Web) => ("https://api.search.brave.com", "res/v1/web/search", &[]),
        (Search::Brave, Topic::News) => ("https://api.search.brave.com", "res/v1/news/search", &[]),
    };
    let base = settings.search_url.as_ref().map_or(usual, Url::as_str).trim_end_matches('/');
    let url = Url::parse_with_params(&format!("{base}/{path}"), [&[("q", query)], fields].concat())?;
    let mut request = addresses::client(&settings.proxy, &url)?.get(url);
    if let (Search::Brave, Some(key)) = (settings.search, &settings.search_key) {
        request = request.header("x-subscription-token", key).header("accept", "application/json");
    }
    let response = fetch::send(request).await?;
    ensure!(response.status() != reqwest::StatusCode::ACCEPTED, "the service takes this machine for a robot");
    let body = fetch::body(response).await?;
    let text = String::from_utf8_lossy(&body);
    let results: Results = match (settings.search, topic) {
        (Search::DuckDuckGo, Topic::Web) => return Ok(from_page(&text)),
        (Search::DuckDuckGo, Topic::News) => quick_xml::de::from_str(&text)?,
        _ => serde_json::from_str(&text)?,
    };
    Ok(results.web.map_or(results.results, |inner| inner.results))
}

fn from_page(html: &str) -> Vec<Found> {
    let page = Document::from(html);
    let found = page.select(".result:not(.result--ad)").iter().filter_map(|result| {
        let (link, description) =
            (result.select(".result__a"), Some(result.select(".result__snippet").inner_html().to_string()));
        Some(Found { title: link.text().to_string(), url: link.attr("href")?.to_string(), description, age: None })
    });
    found.collect()
}

/// The keyless services wrap each link in a redirect of their own.
fn destination(link: String) -> String {
    let (wrapper, query) = link.split_once('?').unwrap_or_default();
    let is_wrapped = wrapper.ends_with("duckduckgo.com/l/") || wrapper.ends_with("bing.com/news/apiclick.aspx");
    let inner =
        url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| is_wrapped && matches!(&**name, "uddg" | "url"));
    inner.map(|(_, url)| url.into_owned()).unwrap_or(link)
}
