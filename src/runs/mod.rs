//! The one engine. A run is an append-only log of events, from which follow its steps and what is ready.
//!
//! A chat turn, a panel and a team's goal differ only in their [`Policy`], which adds the next steps, and in their
//! [`Audience`], which is told how it goes. Stop, steering and resume are written here, once.

mod driver;
mod engine;
mod event;
mod journal;
mod rounds;
mod state;

use std::sync::Arc;

pub use engine::{Engine, LiveRun, MOST_RUNS_AT_ONCE, MOST_STEERS, Refusal};
pub use event::{Brief, Event, Outcome, RunId, Step, StepId};
pub use journal::Journal;
pub use rounds::{CallId, Output, Round, Toolbox, must_conclude};
pub use state::{Run, Status};

use crate::models::{Listener, LiveText, Request, Wish};
use crate::store::Rider;

/// Decides what a run does. Its methods are pure functions of the run, so a resumed run carries on the same way.
pub trait Policy: Send + Sync {
    /// Asked after every change. `None` waits for the steps that are open.
    fn next(&self, run: &Run) -> Option<Next>;

    /// The model call that a step is.
    fn request(&self, run: &Run, step: StepId) -> Request;

    /// Which model it would like.
    fn wish(&self, run: &Run, step: StepId) -> Wish {
        run.wish_of(step)
    }

    /// With one, the engine runs the step's calls, and `request` must hold the step's rounds.
    fn toolbox(&self, _run: &Run, _step: StepId) -> Option<Arc<dyn Toolbox>> {
        None
    }

    /// Whether the audience is given the step's text as it is written.
    fn is_heard(&self, _run: &Run, _step: StepId) -> bool {
        true
    }
}

pub enum Next {
    Steps(Vec<Step>),
    End(Outcome),
}

/// A policy whose runs people watch on a card.
pub trait Playbook: Policy {
    fn emblem(&self) -> &'static str;

    /// What the run is doing, in a few words of Markdown.
    fn phase(&self, run: &Run) -> String;

    /// All that its agents have said, as Markdown.
    fn posts(&self, run: &Run) -> Vec<String>;
}

/// Whoever waits for a run.
pub trait Audience: Send + Sync {
    /// Where a step's text goes as the model writes it.
    fn listener(&self) -> Arc<dyn Listener> {
        Arc::new(LiveText::default())
    }

    fn is_in_chat(&self) -> bool {
        true
    }

    /// Called once the change is on disk.
    fn progressed(&self, _run: &Run) {}

    /// What must be committed together with the run's end.
    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider;

    /// Whether the log is worth keeping afterwards.
    fn keeps_log(&self, run: &Run, outcome: &Outcome) -> bool;
}

pub struct Launch {
    pub journal: Journal,
    pub policy: Arc<dyn Policy>,
    pub audience: Box<dyn Audience>,
}
