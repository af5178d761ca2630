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
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

pub use engine::{Engine, LiveRun, MOST_RUNS_AT_ONCE};
pub use event::{Brief, Deed, Event, Outcome, RunId, Step, StepId, Voice};
pub use journal::{Command, Journal, MOST_STEERS, Refusal};
pub use rounds::{CallId, Output, Round, Toolbox, must_conclude};
pub use state::{Cut, Mark, Run, Status};

use crate::models::{Failure, Listener, LiveText, Message, Reply, Request, Usage, Wish};
use crate::store::{self, Rider, Tx};

/// Decides what a run does. Its methods are functions of what is stored, so a resumed run carries on the same way.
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

    /// For a step that is taken in a session of its agent's. It waits until that session is free.
    fn seat(&self, _run: &Run, _step: StepId) -> Option<BoxFuture<'static, store::Result<Arc<dyn Seat>>>> {
        None
    }

    /// How long each of the step's model calls may take, failover included.
    fn patience(&self, _run: &Run, _step: StepId) -> Option<Duration> {
        None
    }

    /// Whether the audience is given the step's text as it is written.
    fn is_heard(&self, _run: &Run, _step: StepId) -> bool {
        true
    }

    /// Where the step's text goes, if not to the audience.
    fn listener(&self, _run: &Run, _step: StepId) -> Option<Arc<dyn Listener>> {
        None
    }

    /// For a step that no model of ours takes.
    fn work(&self, _run: &Run, _step: StepId) -> Option<BoxFuture<'static, (Result<Reply, Failure>, Usage)>> {
        None
    }

    /// For a policy whose next steps depend on records that others change too. It runs in each of the run's commits.
    fn feed(&self, _run: &Run) -> Option<Feed> {
        None
    }

    /// Whether others have changed those records since the last feed.
    fn is_behind(&self) -> bool {
        false
    }

    /// Marked when they may have.
    fn changes(&self) -> Option<watch::Receiver<()>> {
        None
    }

    /// Marked when the run would be shown otherwise, though its log is the same.
    fn outlook(&self) -> Option<watch::Receiver<()>> {
        None
    }
}

pub type Feed = Arc<dyn Fn(&mut Tx) -> store::Result<Fed> + Send + Sync>;

#[derive(Default)]
pub struct Fed {
    pub events: Vec<Event>,
    pub end: Option<Outcome>,
}

/// A session that is held for one step. It adds its own prompt, history and tools to what the step asks.
pub trait Seat: Send + Sync {
    fn request(&self, asked: Vec<Message>, rounds: &[Round]) -> Request;

    fn toolbox(&self) -> Arc<dyn Toolbox>;

    /// The change that adds the finished step to the session, which is free again once that is dropped.
    fn leave(self: Arc<Self>, run: &Run, step: StepId, asked: Vec<Message>) -> Rider;
}

pub enum Next {
    Steps(Vec<Step>),
    /// Does without a step that has failed.
    Skip(StepId),
    End(Outcome),
}

/// A policy whose runs people watch on a card.
pub trait Playbook: Policy {
    fn emblem(&self) -> &'static str;

    /// What the run is doing, in a few words of Markdown.
    fn phase(&self, run: &Run) -> String;

    /// All that its agents have said, as Markdown.
    fn posts(&self, run: &Run) -> Vec<String>;

    /// What a gate asks, with the work that it is about, as Markdown.
    fn question(&self, run: &Run, gate: StepId) -> String {
        run.step(gate).task.clone()
    }

    /// What can be done with the run now, besides what can be with any.
    fn offers(&self, _run: &Run) -> Vec<Offer> {
        Vec::new()
    }

    /// Whether its result becomes part of the chat's history.
    fn is_remembered(&self) -> bool {
        true
    }

    /// What must be committed together with the run's end, wherever it is shown.
    fn closing(&self, _run: &Run) -> Option<Rider> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offer {
    /// To retry or skip the steps that have failed.
    Mend,
    Discuss,
    Execute,
    FollowUp,
    Rerun,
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

    /// The change that puts a gate's question to someone.
    fn pose(&self, _run: &Run, _gate: StepId) -> Option<Rider> {
        None
    }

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
