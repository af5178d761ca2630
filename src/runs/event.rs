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
    #[serde(default)]
    pub voice: Voice,
    pub conversation: String,
    pub language: Language,
    pub started_at: Timestamp,
}

/// Who may put words to a run's agents, of those who may control it. The operator always may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    #[default]
    Anyone,
    /// Its agents act with the starter's rights.
    Starter,
    /// They have rights that the operator has lent for this run.
    Operator,
}

impl Brief {
    /// For a step that is a turn of its own. A cast and a goal can be large.
    pub fn of_turn(&self, wish: Wish) -> Self {
        let Self { actor, voice, language, started_at, .. } = *self;
        let (kind, title, goal, cast, media) = Default::default();
        let (rules, conversation) = (self.rules.clone(), self.conversation.clone());
        // A worker is for the step's own call, and for no other that its seat makes.
        let wish = Wish { remote: None, ..wish };
        Self { kind, title, goal, rules, cast, media, wish, actor, voice, conversation, language, started_at }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub deed: Deed,
    /// A place in the brief's cast.
    pub agent: usize,
    pub round: u32,
    pub task: String,
    /// Earlier steps that must have ended, well or badly.
    pub after: Vec<StepId>,
    /// How often it is tried again before it counts as failed.
    pub retries: u32,
    /// Whatever else its policy needs in order to carry it out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub orders: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// One answer of a model, with any rounds of tools before it.
    #[default]
    Answer,
    /// Its task is its result.
    Fixed,
    /// Waits for a person's yes to its task.
    Gate,
    /// A gate whose no is an answer too, and stops nothing.
    Question,
}

impl Deed {
    pub(super) const NO: &str = "no";

    /// For the reply of a gate or a question.
    pub fn is_yes(reply: &Reply) -> bool {
        reply.text != Self::NO
    }
}

impl Event {
    /// Ends a question that no longer needs an answer.
    pub fn withdrawing(step: StepId) -> Self {
        let reply = Reply { text: Deed::NO.to_owned(), ..Reply::default() };
        Self::Finished { step, heard: 0, reply, usage: Usage::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Started(Box<Brief>),
    /// When the events that follow took place.
    At(Timestamp),
    Added(Step),
    /// A gate's question has been sent.
    Posed {
        step: StepId,
    },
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
    /// The run goes on without a step that failed.
    Skipped {
        step: StepId,
    },
    /// By a step that came to nothing.
    Spent(Usage),
    /// The operator has added another run's cap.
    Raised,
    Steered(String),
    /// A crash cut the run off.
    Interrupted,
    /// The process was stopped, and has been started again.
    Restarted,
    Ended(Outcome),
    /// A run that ended without an answer is tried again, from what it has.
    Reopened {
        at: Timestamp,
    },
    /// As `Reopened`, but what has failed stays so.
    Resumed,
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
    /// Nothing more can be done until someone answers a gate.
    Waiting,
    /// It cannot come to an answer, though no model failed. The Markdown says why.
    Abandoned(String),
}
