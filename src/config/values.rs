//! Reads single values. An error is the cure, and never repeats the value, which may be a secret.

use std::time::Duration;

use url::Url;

pub type Parsed<T> = Result<T, String>;

pub fn url(text: &str) -> Parsed<Url> {
    match Url::parse(text.trim_end_matches('/')) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("write a whole address that starts with http:// or https://".to_owned()),
    }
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
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        Ok(text.to_owned())
    } else {
        Err("it holds a space or a character outside ASCII; paste it again, alone".to_owned())
    }
}

pub fn telegram_token(text: &str) -> Parsed<String> {
    match text.split_once(':') {
        Some((id, rest)) if id.parse::<u64>().is_ok() && !rest.is_empty() => secret(text),
        _ => Err("paste the whole token from @BotFather, which looks like 123456:ABC-DEF".to_owned()),
    }
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    match text.parse() {
        Ok(seconds @ 1..=3600) => Ok(Duration::from_secs(seconds)),
        _ => Err("write a whole number of seconds from 1 to 3600".to_owned()),
    }
}

pub fn list(text: &str) -> Vec<String> {
    let is_separator = |each: char| each.is_whitespace() || ",;，；、[]\"'".contains(each);
    text.split(is_separator).filter(|item| !item.is_empty()).map(str::to_owned).collect()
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
