//! What each of the API's error codes calls for.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::{SendError, Trouble};

/// The message was taken, and shows once it has been reviewed.
const UNDER_REVIEW: [i64; 2] = [304_023, 304_024];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    code: i64,
    /// It can differ from `code`, and either may be the one that is documented.
    err_code: i64,
    message: String,
}

impl Refusal {
    pub fn in_response(status: StatusCode, body: &[u8]) -> Option<Self> {
        let refusal = Self { status, ..serde_json::from_slice(body).unwrap_or_default() };
        let is_taken = status.is_success() && refusal.codes().next().is_none();
        (!is_taken && !refusal.codes().any(|code| UNDER_REVIEW.contains(&code))).then_some(refusal)
    }

    pub fn blames_token(&self) -> bool {
        let is_bare_401 = self.status == StatusCode::UNAUTHORIZED && self.codes().next().is_none();
        is_bare_401 || self.codes().any(|code| matches!(code, 11243 | 11244))
    }

    /// These codes mean that only where a token was asked for.
    pub fn blames_credentials(&self) -> bool {
        self.codes().any(|code| matches!(code, 100_007 | 100_016 | 10004))
    }

    fn codes(&self) -> impl Iterator<Item = i64> {
        [self.err_code, self.code].into_iter().filter(|&code| code != 0)
    }

    fn by_code(&self, code: i64) -> Option<SendError> {
        Some(match code {
            11298 | 40_023_002 => SendError::Blocked(Trouble::Address),
            11253 => SendError::Blocked(Trouble::Rights(self.to_string())),
            40_034_005 | 40_034_024..=40_034_027 | 40_034_128 | 304_103 | 304_027 => SendError::TicketSpent,
            40_034_102 | 40_034_105 | 40_054_013 => SendError::Hold,
            40_054_005 => SendError::StampUsed,
            40_054_010 | 304_003 => SendError::DropLinks,
            40_034_011 | 40_034_012 | 40_034_124 | 40_034_127 | 304_036 | 304_037 => SendError::SendPlain,
            40_054_007 | 40_054_018 => SendError::Split,
            40_054_002..=40_054_004 | 40_034_101 => SendError::ChatGone(self.to_string()),
            40_034_100 | 22009 | 50002 | 100_001 => SendError::Retry(self.to_string()),
            50_055_001 | 50_055_002 | 40_034_004 => SendError::Retry(self.to_string()),
            40007 | 40_034_006 | 40_093_002 => SendError::Refused(self.to_string()),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut codes: Vec<String> = self.codes().map(|code| code.to_string()).collect();
        codes.dedup();
        if codes.is_empty() {
            self.status.fmt(formatter)
        } else {
            write!(formatter, "{} {}", codes.join("/"), self.message)
        }
    }
}

impl From<Refusal> for SendError {
    fn from(refusal: Refusal) -> Self {
        let (why, is_from_qq) = (refusal.to_string(), refusal.codes().next().is_some());
        refusal.codes().find_map(|code| refusal.by_code(code)).unwrap_or(match refusal.status {
            status if status.is_server_error() && is_from_qq => Self::Unexplained(why),
            status if status.is_server_error() => Self::MayHaveArrived(why),
            StatusCode::PAYLOAD_TOO_LARGE => Self::Split,
            StatusCode::TOO_MANY_REQUESTS => Self::Retry(why),
            _ if is_from_qq => Self::Refused(why),
            _ => Self::Retry(why),
        })
    }
}
