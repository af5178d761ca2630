//! The vendors' APIs. Each dialect renders a request, and reads the events of a reply into a [`Draft`].
//!
//! `genai` does not serve here. It takes a stream that was cut off for a whole one, loses the code of a failed
//! response, drops or merges the loosely numbered calls of compatible servers, and brings a second HTTP client.

mod anthropic;
pub mod chat;
mod complaint;
mod draft;
mod exchange;
mod gemini;
mod helpers;
mod quirks;
mod responses;
mod turns;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::draft::Draft;
pub use self::exchange::{Answer, Provider};
use self::quirks::Quirk;
pub use self::quirks::Quirks;
pub use self::turns::NO_RESULT;
use self::turns::Turn;
use super::{Fault, FaultKind, Job, Options, Request, Tool, ToolChoice};
use crate::config::vendors::{Dialect, Habit};
use crate::config::{ModelSettings, ProviderSettings};

/// What Gemini takes in place of the signature of a call that another model made.
const FOREIGN_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

/// One try at one model.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub model: &'a ModelSettings,
    pub provider: &'a ProviderSettings,
    /// A place among the provider's keys.
    pub key: usize,
    /// How many exchanges of the history are sent.
    pub remembered: usize,
    /// The most tokens that the caps let it write, where that is less than it otherwise might.
    pub allowance: Option<u64>,
    pub has_fallback: bool,
    pub quirks: Quirks,
}

impl<'a> Attempt<'a> {
    /// What it has shown of its model.
    pub fn lessons(&self) -> Quirks {
        self.quirks.lasting(self.relayed().into_iter().flat_map(chat::relay::own_quirks))
    }

    fn dialect(&self) -> Dialect {
        match self.provider.dialect {
            Dialect::Chat if self.quirks.has(Quirk::NeedsResponses) => Dialect::Responses,
            dialect => dialect,
        }
    }

    /// The client's request, if it can go as it came.
    fn relayed(&self) -> Option<&'a chat::ClientRequest> {
        match self.job {
            Job::Relay(client) if self.dialect() == Dialect::Chat => Some(client),
            _ => None,
        }
    }

    fn render(&self) -> Result<Vec<u8>, Fault> {
        match self.dialect() {
            Dialect::Chat => match self.relayed() {
                Some(client) => chat::relay::render(client, self),
                None => chat::request::render(self.job.request()?, self),
            },
            Dialect::Responses => responses::render(self.job.request()?, self),
            Dialect::Anthropic => anthropic::render(self.job.request()?, self),
            Dialect::Gemini => gemini::render(self.job.request()?, self),
        }
    }

    fn take(&self, event: &str, draft: &mut Draft<'_>) -> Result<(), Fault> {
        match self.dialect() {
            Dialect::Chat => chat::response::take(parse(event)?, draft),
            Dialect::Responses => responses::take(parse(event)?, draft),
            Dialect::Anthropic => anthropic::take(parse(event)?, draft),
            Dialect::Gemini => gemini::take(parse(event)?, draft),
        }
    }

    /// Vendors want back only the thoughts of the exchange in hand, and Claude refuses any whose prefix has changed.
    fn turns(&self, request: &'a Request) -> Vec<Turn<'a>> {
        let transcript = request.transcript(self.remembered);
        let in_hand = if self.quirks.has(Quirk::NoThoughts) { 0 } else { request.messages.len() };
        turns::arrange(transcript.clone(), &self.model.label, transcript.count() - in_hand)
    }

    /// The request's options, less those that this model has refused.
    fn options(&self, request: &Request) -> Options {
        let mut options = request.options.clone();
        // The current models of the other APIs refuse one, or are tuned to their own.
        let is_welcome = self.dialect() == Dialect::Chat && !self.quirks.has(Quirk::NoUsualTemperature);
        let usual = options.usual_temperature.filter(|_| is_welcome);
        options.temperature = options.temperature.or(self.model.facts.temperature).or(usual);
        options.longest_answer = self.allowance.or(options.longest_answer).map(|asked| self.within_limit(asked));
        if self.quirks.has(Quirk::NoSampling) {
            (options.temperature, options.top_p) = (None, None);
        }
        let is_refused = self.quirks.has(Quirk::NoForcedChoice);
        options
            .choice
            .take_if(|choice| self.tools(request).is_empty() || is_refused && !matches!(choice, ToolChoice::NoTool));
        options.effort.take_if(|_| self.quirks.has(Quirk::NoEffort));
        options
    }

    fn tools<'r>(&self, request: &'r Request) -> &'r [Tool] {
        if request.tools_are_optional && self.quirks.has(Quirk::NoTools) { &[] } else { &request.tools }
    }

    fn within_limit(&self, tokens: u64) -> u64 {
        tokens.min(self.model.facts.longest_answer.unwrap_or(u64::MAX))
    }

    fn needs_reasoning_field(&self) -> bool {
        self.quirks.has(Quirk::NeedsReasoningField) || self.provider.has_habit(Habit::WantsReasoningBack)
    }
}

fn parse<'a, T: Deserialize<'a>>(event: &'a str) -> Result<T, Fault> {
    serde_json::from_str(event)
        .map_err(|error| Fault::new(FaultKind::Down, format!("it sent something that is no completion: {error}")))
}

fn encode(body: &impl Serialize) -> Result<Vec<u8>, Fault> {
    serde_json::to_vec(body).map_err(|error| Fault::new(FaultKind::Rejected, error.to_string()))
}

fn unable(what: &str) -> Fault {
    Fault::new(FaultKind::Unable, format!("its API takes no {what}"))
}

/// `{"type": …}`, for the settings that are nothing more.
#[derive(Clone, Copy, Serialize)]
struct Kind {
    r#type: &'static str,
}

const EPHEMERAL: Kind = Kind { r#type: "ephemeral" };

/// A tool's arguments, which some servers send as JSON text and some as the object itself.
pub fn arguments_text(arguments: &RawValue) -> String {
    serde_json::from_str(arguments.get()).unwrap_or_else(|_| arguments.get().to_owned())
}
