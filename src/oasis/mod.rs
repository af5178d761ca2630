//! Panels and workflows. A [`Plan`] comes from a YAML file or is picked for a question, and a [`Workflow`] is the policy
//! that runs it.

pub mod callback;
pub mod carry;
mod course;
mod estimate;
pub mod experts;
mod forum;
mod graph;
pub mod language;
pub mod layout;
pub mod library;
mod outline;
pub mod panel;
mod plan;
mod post;
mod report;
pub mod sessions;
pub mod threads;
pub mod topic;
mod turns;
pub mod view;
mod workflow;

pub use self::estimate::Estimate;
pub use self::plan::SESSION_HEADER;
pub use self::plan::{Agenda, Kind, MOST_FIXED_BYTES, MOST_STEPS_RUN, Plan};
pub use self::workflow::Workflow;

pub const KIND: &str = "oasis";
