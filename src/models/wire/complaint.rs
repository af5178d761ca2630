//! Reads a vendor's error, in a response or inside a stream. Vendors use statuses loosely, so the words come first.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::models::{Fault, FaultKind};

/// What a quota that is counted by the day is given to recover.
const DAILY_QUOTA_WAIT: Duration = Duration::from_hours(1);

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Complaint {
    Text(String),
    Described(Box<Description>),
    Other(serde_json::Value),
}

#[derive(Default, Deserialize)]
pub struct Description {
    pub message: String,
    pub code: Option<Code>,
    #[serde(rename = "type")]
    pub kind: Option<Code>,
    pub param: Option<Code>,
    pub details: Option<Details>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Code {
    Status(u16),
    Word(String),
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Details {
    Google(Vec<GoogleDetail>),
    Anthropic { error_code: String },
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GoogleDetail {
    retry_delay: Option<String>,
    #[serde(default)]
    violations: Vec<Violation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Violation {
    #[serde(default)]
    quota_id: String,
}

/// How a complaint arrived.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    /// `None` inside a response that began well.
    pub status: Option<StatusCode>,
    pub retry_after: Option<Duration>,
    /// This vendor's `insufficient_quota` is a rate limit.
    pub quota_is_rate: bool,
}

/// The fault behind a response that is no success.
pub fn refusal(status: StatusCode, headers: &HeaderMap, body: &[u8], quota_is_rate: bool) -> Fault {
    #[derive(Deserialize)]
    struct Body {
        error: Option<Complaint>,
        detail: Option<Complaint>,
    }
    let in_list = serde_json::from_slice::<Vec<Body>>(body).ok().and_then(|mut list| list.pop());
    let wrapped = in_list.or_else(|| serde_json::from_slice(body).ok()).and_then(|body| body.error.or(body.detail));
    let complaint = wrapped.or_else(|| serde_json::from_slice(body).ok()).unwrap_or(Complaint::Text(String::new()));
    let fault =
        complaint.fault(Circumstances { status: Some(status), retry_after: retry_after(headers), quota_is_rate });
    let detail = if fault.detail.is_empty() { status.to_string() } else { format!("{status}: {}", fault.detail) };
    let may_retry = headers.get("x-should-retry").is_none_or(|value| value != "false");
    Fault { detail, may_retry, is_forbidden: status == StatusCode::FORBIDDEN, ..fault }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        Some(date.timestamp().duration_since(Timestamp::now()).as_secs_f64().max(0.0))
    };
    let seconds =
        number("retry-after-ms").map(|millis| millis / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}

impl Complaint {
    pub fn fault(self, mut circumstances: Circumstances) -> Fault {
        let description = match self {
            Self::Described(description) => *description,
            Self::Text(message) => Description { message, ..Description::default() },
            Self::Other(value) => Description { message: value.to_string(), ..Description::default() },
        };
        circumstances.retry_after = description.wait().or(circumstances.retry_after);
        let kind = description.classify(circumstances);
        let detail = match description.param {
            Some(Code::Word(param)) if !description.message.contains(&param) => {
                format!("{param}: {}", description.message)
            }
            _ => description.message,
        };
        Fault { retry_after: circumstances.retry_after, ..Fault::new(kind, detail) }
    }
}

impl Description {
    fn wait(&self) -> Option<Duration> {
        let Some(Details::Google(details)) = &self.details else { return None };
        let is_daily =
            details.iter().flat_map(|detail| &detail.violations).any(|each| each.quota_id.contains("PerDay"));
        let delay = details.iter().find_map(|detail| detail.retry_delay.as_ref()?.strip_suffix('s')?.parse().ok());
        if is_daily { Some(DAILY_QUOTA_WAIT) } else { Duration::try_from_secs_f64(delay?).ok() }
    }

    fn codes(&self) -> String {
        let mut codes = String::new();
        for code in [&self.code, &self.kind] {
            codes.extend(if let Some(Code::Word(word)) = code { [word, " "] } else { ["", ""] });
        }
        if let Some(Details::Anthropic { error_code }) = &self.details {
            codes += error_code;
        }
        codes.to_lowercase()
    }

    fn classify(&self, Circumstances { status, retry_after, quota_is_rate }: Circumstances) -> FaultKind {
        const TOO_LONG: &[&str] = &[
            "context length",
            "prompt is too long",
            "exceeds the maximum number of tokens",
            "exceeds the available context size",
            "exceeds the context window",
            "range of input length",
        ];
        const BILLING: &[&str] = &["insufficient_quota", "credit_balance_exhausted", "spend_limit", "arrearage"];
        const CONTENT: &[&str] =
            &["content_filter", "content_policy", "datainspectionfailed", "data_inspection_failed"];
        const UNABLE: &[&str] =
            &["not support", "unsupported", "support image", "support tool", "image_url", "--jinja"];
        let (codes, message) = (self.codes(), self.message.to_lowercase());
        let has_code = |words: &[&str]| words.iter().any(|word| codes.contains(word));
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        let status = match self.code {
            Some(Code::Status(code)) if status.is_none() => code,
            _ => status.map_or_else(|| status_of(&codes), |status| status.as_u16()),
        };
        match status {
            _ if has_code(&["context_length_exceeded"]) || says(TOO_LONG) => FaultKind::TooLong,
            _ if quota_is_rate && has_code(&["insufficient_quota"]) || has_code(&["throttling"]) => {
                FaultKind::Throttled
            }
            _ if has_code(BILLING) || says(&["credit balance is too low"]) => FaultKind::Billing,
            _ if has_code(CONTENT) || status == 403 && says(&["moderation", "flagged"]) => FaultKind::Content,
            _ if has_code(&["unsupported_country"]) || says(&["location is not supported", "in your region"]) => {
                FaultKind::Region
            }
            _ if has_code(&["invalid_api_key"]) || says(&["api key not valid", "api key expired"]) => FaultKind::Key,
            _ if has_code(&["model_not_found"]) || says(&["model not exist", "not a valid model"]) => {
                FaultKind::NoSuchModel
            }
            400 | 404 | 422 | 500 if says(UNABLE) && !says(&["is not found"]) => FaultKind::Unable,
            401 | 403 => FaultKind::Key,
            402 if retry_after.is_some() => FaultKind::Throttled,
            402 => FaultKind::Billing,
            300..400 | 404 | 405 | 501 => FaultKind::NoSuchModel,
            413 => FaultKind::TooLong,
            429 => FaultKind::Throttled,
            503 | 529 => FaultKind::Overloaded,
            408 | 409 | 500.. => FaultKind::Down,
            _ => FaultKind::Rejected,
        }
    }
}

/// The status that an error inside a stream would have had outside one.
fn status_of(codes: &str) -> u16 {
    const STATUSES: [(&str, u16); 6] = [
        ("overloaded", 529),
        ("rate_limit", 429),
        ("authentication", 401),
        ("billing", 402),
        ("invalid_request", 400),
        ("invalid_prompt", 400),
    ];
    STATUSES.into_iter().find(|(word, _)| codes.contains(word)).map_or(500, |(_, status)| status)
}
