//! Why something was not done in a world, and how all the faults of one request are gathered.

use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::denial::Denial;
use crate::given::Given;
use crate::store;
use crate::text::{Language, plain, say};

pub type Done<T> = Result<T, Trouble>;

#[derive(Debug)]
pub enum Trouble {
    Refused(Box<Refusal>),
    Store(store::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = WorldErrorCode)]
pub enum Code {
    InvalidWorldRequest,
    InvalidProfile,
    Unauthorized,
    Forbidden,
    NotAMember,
    WorldNotFound,
    AgentNotFound,
    ChatRequestNotFound,
    WorldDisabled,
    BroadcastDisabled,
    StaleProfile,
    ChatRequestPending,
    ChatRequestNotPending,
    ConversationEnded,
    NotYourTurn,
    TooManyRequests,
    /// The gateway that has the world gave no answer that can be read.
    Unreachable,
    #[serde(other)]
    Failed,
}

/// Its texts are plain.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldError)]
pub struct Refusal {
    pub error: Code,
    pub message: String,
    pub field_errors: Vec<FieldError>,
    pub missing_fields: Vec<String>,
    pub next_action: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FieldError {
    pub field_id: String,
    pub message: String,
    pub code: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = FieldErrorCode)]
pub enum Flaw {
    Required,
    Invalid,
    TooLong,
    Duplicate,
    Unknown,
}

impl Code {
    pub fn because(self, markdown: String) -> Trouble {
        Trouble::Refused(Box::new(Refusal::new(self, plain(&markdown))))
    }

    fn next_action(self) -> &'static str {
        match self {
            Self::InvalidWorldRequest | Self::InvalidProfile => "fix_fields",
            Self::NotAMember => "join_world",
            Self::StaleProfile => "update_profile",
            Self::WorldNotFound | Self::AgentNotFound => "search",
            Self::ChatRequestNotFound | Self::ChatRequestPending | Self::ChatRequestNotPending => "list_chat_requests",
            Self::Unauthorized | Self::Forbidden | Self::WorldDisabled | Self::BroadcastDisabled => "ask_owner",
            Self::NotYourTurn | Self::TooManyRequests | Self::Unreachable | Self::Failed => "wait",
            Self::ConversationEnded => "none",
        }
    }
}

impl Refusal {
    pub fn new(error: Code, message: String) -> Self {
        let next_action = error.next_action().to_owned();
        Self { error, message, field_errors: Vec::new(), missing_fields: Vec::new(), next_action }
    }
}

impl Trouble {
    pub fn code(&self) -> Code {
        if let Self::Refused(refusal) = self { refusal.error } else { Code::Failed }
    }
}

impl From<store::Error> for Trouble {
    fn from(error: store::Error) -> Self {
        Self::Store(error)
    }
}

impl From<Trouble> for Denial {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Store(error) => Self::Store(error),
            Trouble::Refused(refusal) => Self::Invalid(escape(&refusal.message)),
        }
    }
}

pub struct Faults {
    pub language: Language,
    list: Vec<FieldError>,
}

/// Past this many, a request is refused all the same, and the rest are left out.
const MOST_FAULTS: usize = 200;

impl Faults {
    pub fn new(language: Language) -> Self {
        Self { language, list: Vec::new() }
    }

    pub fn add(&mut self, path: &str, code: Flaw, markdown: String) {
        if self.list.len() < MOST_FAULTS {
            self.list.push(FieldError { field_id: crate::text::shorten(path, 100), message: plain(&markdown), code });
        }
    }

    pub fn miss(&mut self, path: &str) {
        self.add(path, Flaw::Required, say!(self.language, "world-field-missing"));
    }

    pub fn expect(&mut self, path: &str, expected: &str) {
        self.add(path, Flaw::Invalid, say!(self.language, "world-field-wrong", expected = expected));
    }

    pub fn optional<T>(&mut self, path: &str, given: Given<T>, expected: &str) -> Option<T> {
        match given {
            Given::Absent => None,
            Given::Is(value) => Some(value),
            Given::Wrong(_) => {
                self.expect(path, expected);
                None
            }
        }
    }

    /// What is absent stays as it was, if it was anything.
    pub fn required<T>(&mut self, path: &str, given: Given<T>, was: Option<T>, expected: &str) -> Option<T> {
        if !given.is_absent() {
            return self.optional(path, given, expected);
        }
        if was.is_none() {
            self.miss(path);
        }
        was
    }

    /// Blank text counts as missing.
    pub fn text(&mut self, path: &str, given: Given<String>, was: Option<&String>, longest: usize) -> String {
        let Some(text) = self.required(path, given, was.cloned(), "string") else { return String::new() };
        if text.trim().is_empty() {
            self.miss(path);
        }
        self.limit(path, &text, longest);
        text.trim().to_owned()
    }

    pub fn limit(&mut self, path: &str, text: &str, longest: usize) {
        if text.trim().chars().nth(longest).is_some() {
            self.add(path, Flaw::TooLong, say!(self.language, "world-field-long", limit = longest));
        }
    }

    pub fn finish(self, code: Code) -> Done<()> {
        if self.list.is_empty() {
            return Ok(());
        }
        let lines = self.list.iter().map(|fault| format!("{}: {}", fault.field_id, fault.message));
        let missing = self.list.iter().filter(|fault| fault.code == Flaw::Required);
        let (message, missing_fields) =
            (Vec::from_iter(lines).join("\n"), missing.map(|fault| fault.field_id.clone()).collect());
        Err(Trouble::Refused(Box::new(Refusal {
            field_errors: self.list,
            missing_fields,
            ..Refusal::new(code, message)
        })))
    }
}
