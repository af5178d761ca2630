//! A step's use of tools: each round is a reply of the model's, and what became of its calls. It does no I/O.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::RunId;
use crate::models::{Media, Message, Order, Reply, ToolCall, Usage};

const MOST_ROUNDS: usize = 40;
const LONGEST_CYCLE: usize = 3;

/// The tools that a step may use.
#[async_trait]
pub trait Toolbox: Send + Sync {
    /// False for a tool of the caller's own. A call to one ends the step, and goes back to the caller.
    fn has(&self, call: &ToolCall) -> bool;

    /// Whether the calls before it in its round must end first, and those after it wait.
    fn goes_alone(&self, call: &ToolCall) -> bool;

    /// Checks the call, and waits for any approval. It is repeated after a crash, and the work that it returns is not.
    async fn prepare(
        self: Arc<Self>,
        call: ToolCall,
        id: CallId,
        order: Order,
    ) -> Result<BoxFuture<'static, Output>, Output>;
}

/// A run, and a call's place among all of that run's.
pub type CallId = (RunId, usize);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Output {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Arc<Media>>,
    /// Of any model that the tool asked.
    pub usage: Usage,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Waiting,
    Started,
    Ended(Output),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub reply: Reply,
    /// How many calls the run had made before it.
    pub first_call: usize,
    /// Of each of the reply's calls.
    pub progress: Vec<Progress>,
}

impl Round {
    pub fn is_over(&self) -> bool {
        self.progress.iter().all(|call| matches!(call, Progress::Ended(_)))
    }

    /// Those of its calls that have ended without an error.
    pub fn succeeded(&self) -> impl Iterator<Item = &ToolCall> {
        let is_good =
            |progress: &Progress| matches!(progress, Progress::Ended(output) if !output.text.starts_with("Error"));
        self.reply.calls.iter().zip(&self.progress).filter(move |(_, progress)| is_good(progress)).map(|(call, _)| call)
    }

    /// Its calls and their results, as a model is shown them.
    pub fn messages(&self) -> Vec<Message> {
        let ended = || {
            self.reply.calls.iter().zip(&self.progress).filter_map(|(call, progress)| match progress {
                Progress::Ended(output) => Some((call, output)),
                Progress::Waiting | Progress::Started => None,
            })
        };
        let results =
            ended().map(|(call, output)| Message::ToolResult { call: call.id.clone(), text: output.text.clone() });
        let media = ended().flat_map(|(_, output)| output.media.iter().cloned().map(Message::Media));
        [Message::Assistant(self.reply.clone())].into_iter().chain(results).chain(media).collect()
    }

    fn repeats(&self, other: &Self) -> bool {
        let asked = |round: &'_ Self| {
            round.reply.calls.iter().map(|call| (call.name.clone(), call.arguments.clone())).collect::<Vec<_>>()
        };
        asked(self) == asked(other) && self.progress == other.progress
    }
}

/// Whether the model must now answer without tools: it has gone three times round the same calls with the same
/// results, or has had all its rounds.
pub fn must_conclude(rounds: &[Round]) -> bool {
    let is_cycle = |length: usize| {
        let latest = rounds.len().checked_sub(length * 3).map(|start| &rounds[start..]);
        latest.is_some_and(|latest| latest.iter().zip(&latest[length..]).all(|(earlier, later)| later.repeats(earlier)))
    };
    rounds.len() >= MOST_ROUNDS || (1..=LONGEST_CYCLE).any(is_cycle)
}
