//! Reads single values. An error is the cure, and never repeats the value, which may be a secret.

use std::net::{IpAddr, Ipv4Addr};
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use crate::text::{half_width, tell};

pub type Parsed<T> = Result<T, String>;

pub fn url(text: &str) -> Parsed<Url> {
    match Url::parse(text.trim_end_matches('/')) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(tell!("config-url", schemes = "http://, https://")),
    }
}

pub fn socket_url(text: &str) -> Parsed<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"));
    url.ok_or_else(|| tell!("config-url", schemes = "ws://, wss://"))
}

/// The address that `/chat/completions` and `/models` hang from.
pub fn base_url(text: &str) -> Parsed<Url> {
    let mut url = url(text)?;
    let path = match url.path().strip_suffix("/chat/completions") {
        Some(base) => base.to_owned(),
        None if url.path() == "/" => "/v1".to_owned(),
        None => return Ok(url),
    };
    url.set_path(&path);
    Ok(url)
}

pub fn secret(text: &str) -> Parsed<String> {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) { Ok(text.to_owned()) } else { Err(tell!("config-secret")) }
}

pub fn telegram_token(text: &str) -> Parsed<String> {
    match text.split_once(':') {
        Some((id, rest)) if id.parse::<u64>().is_ok() && !rest.is_empty() => secret(text),
        _ => Err(tell!("config-telegram-token")),
    }
}

pub fn app_id(text: &str) -> Parsed<String> {
    Some(half_width(text)).filter(|id| id.parse::<u64>().is_ok()).ok_or_else(|| tell!("config-app-id"))
}

pub fn number<N: FromStr + PartialOrd + ToString>(text: &str, range: RangeInclusive<N>) -> Parsed<N> {
    let number = half_width(text).parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| tell!("config-number", least = range.start().to_string(), most = range.end().to_string()))
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    number(text, 1..=86_400).map(Duration::from_secs)
}

pub fn switch(text: &str) -> Parsed<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(tell!("config-one-of", choices = "true, false")),
    }
}

pub fn proxy(text: &str) -> Parsed<Proxy> {
    text.parse().map_err(|()| tell!("config-proxy"))
}

pub fn address(text: &str) -> Parsed<IpAddr> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.parse().map_err(|_| tell!("config-address"))
}

/// It is part of a URL, and of keys in the store.
pub fn bot_name(name: &str) -> Parsed<()> {
    let is_word = (1..=32).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_word && name != "terminal" { Ok(()) } else { Err(tell!("config-bot-name")) }
}

pub fn list(text: &str) -> Vec<String> {
    let is_separator = |each: char| each.is_whitespace() || ",;，；、[]\"'".contains(each);
    text.split(is_separator).filter(|item| !item.is_empty()).map(half_width).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn completes_a_base_url() {
        for (typed, base) in [
            ("http://host:11434", "http://host:11434/v1"),
            ("https://host/v1/", "https://host/v1"),
            ("https://host/v1/chat/completions/", "https://host/v1"),
            ("https://host/chat/completions", "https://host/"),
            ("HTTPS://Host/api/paas/v4", "https://host/api/paas/v4"),
        ] {
            assert_eq!(super::base_url(typed).unwrap().as_str(), base);
        }
    }
}
