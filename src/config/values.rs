//! Reads single values. An error is the cure, and never repeats the value, which may be a secret.

use std::net::{IpAddr, Ipv4Addr};
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use super::layer::Variables;
use crate::text::{half_width, tell};

pub type Parsed<T> = Result<T, String>;

/// Follows each item of a YAML list.
pub const ITEM_END: char = '\u{1f}';

pub fn url(text: &str) -> Parsed<Url> {
    match Url::parse(text.trim_end_matches('/')) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(tell!("config-url", schemes = "http://, https://")),
    }
}

/// A host's name, or its address with nothing after it. Sessions must not cross the internet in the clear.
pub fn domain(text: &str) -> Parsed<Url> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let is_bare = |url: &Url| url.scheme() == "https" && url.as_str() == url.origin().ascii_serialization() + "/";
    url.ok().filter(is_bare).ok_or_else(|| tell!("config-domain"))
}

pub fn socket_url(text: &str) -> Parsed<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"));
    url.ok_or_else(|| tell!("config-url", schemes = "ws://, wss://"))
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
pub fn name(name: &str) -> Parsed<()> {
    let is_word = (1..=32).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_word && !["terminal", "api", "model", "fallback"].contains(&name) {
        Ok(())
    } else {
        Err(tell!("config-name"))
    }
}

pub fn list(text: &str) -> Vec<String> {
    let is_separator = |each: char| each.is_whitespace() || each == ITEM_END || ",;，；、[]\"'".contains(each);
    text.split(is_separator).filter(|item| !item.is_empty()).map(half_width).collect()
}

/// Names that are separated by commas, and are otherwise as written.
pub fn names(text: &str) -> Vec<String> {
    text.split([',', '，', ITEM_END]).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

pub fn secrets(text: &str) -> Parsed<Vec<String>> {
    names(text).iter().map(|key| secret(key)).collect()
}

/// The items of a list, or else the words of a line.
pub fn words(text: &str) -> Vec<String> {
    match text.contains(ITEM_END) {
        true => text.split_terminator(ITEM_END).map(str::to_owned).collect(),
        false => text.split_whitespace().map(str::to_owned).collect(),
    }
}

/// Puts each variable's value where `${NAME}` stands.
pub fn substitute(text: &str, variables: &Variables) -> Parsed<String> {
    let Some((before, (name, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return Ok(text.to_owned());
    };
    let value = variables.get(name).ok_or_else(|| tell!("config-variable-unset", name = name))?;
    Ok(format!("{before}{value}{}", substitute(after, variables)?))
}

pub fn expand(written: Vec<String>, variables: &Variables) -> Parsed<Vec<String>> {
    secrets(&substitute(&written.join(","), variables)?)
}

pub fn one_of<T: Copy>(text: &str, choices: &[(&str, T)]) -> Parsed<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, value)| *value);
    let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    found.ok_or_else(|| tell!("config-one-of", choices = names()))
}

pub fn dollars(text: &str) -> Parsed<f64> {
    number(half_width(text).trim_start_matches('$'), 0.0..=1_000_000.0)
}

/// A large whole number, whose digits may be grouped.
pub fn count(text: &str) -> Parsed<u64> {
    number(&text.replace([',', '_'], ""), 1..=1_000_000_000_000)
}
