//! What a run's log holds.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Output;
use crate::agent::Agent;
use crate::models::spend::Cap;
use crate::models::{Failure, Media, Reply, Usage, Wish};
use crate::store::OwnerId;
use crate::text::Language;

pub type RunId = u64;
/// Steps are numbered in the order that they were added.
pub type StepId = usize;

/// All that a run is given. Later changes to rules or the catalogue do not reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    /// Names the policy.
    pub kind: String,
    /// As the person put it.
    pub title: String,
    /// As the model reads it, with whatever was quoted.
    pub goal: String,
    pub rules: Vec<String>,
    pub cast: Vec<Agent>,
    /// Pictures and the like that go with the goal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Arc<Media>>,
    pub wish: Wish,
    pub actor: OwnerId,
    pub conversation: String,
    pub language: Language,
    pub started_at: Timestamp,
}

/// One answer of a model, with any rounds of tools before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// A place in the brief's cast.
    pub agent: usize,
    pub round: u32,
    pub task: String,
    /// Earlier steps that must have ended, well or badly.
    pub after: Vec<StepId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Started(Box<Brief>),
    Added(Step),
    /// The step's model has asked for tools.
    Replied {
        step: StepId,
        reply: Reply,
        usage: Usage,
    },
    /// `call` is a place in the step's latest round.
    ToolStarted {
        step: StepId,
        call: usize,
    },
    ToolEnded {
        step: StepId,
        call: usize,
        output: Output,
    },
    /// `heard` counts the steers that the call was given.
    Finished {
        step: StepId,
        heard: usize,
        reply: Reply,
        usage: Usage,
    },
    Failed {
        step: StepId,
        failure: Failure,
    },
    /// By a step that came to nothing.
    Spent(Usage),
    /// The operator has added another run's cap.
    Raised,
    Steered(String),
    /// A crash cut the run off.
    Interrupted,
    Ended(Outcome),
    /// A run that ended without an answer is tried again, from what it has.
    Reopened {
        at: Timestamp,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Markdown.
    Answered(String),
    Failed(Failure),
    Stopped,
    /// Until the operator lets it go on.
    Paused(Cap),
    /// Crashes kept cutting it off, so it may be their cause.
    Parked,
}
