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
use crate::store::{self, OwnerId, Tx};

pub const KIND: &str = "oasis";

/// Before two people become one: renames each workflow and expert of `joining` whose name `kept` has for another.
pub fn make_room(tx: &mut Tx, kept: OwnerId, joining: OwnerId) -> store::Result<()> {
    library::rename_clashes(tx, kept, joining)?;
    experts::rename_clashes(tx, kept, joining)
}

/// The first of `name`, `name-2`, `name-3` and so on that is not taken, in any letter case.
fn first_free<'a>(name: &str, taken: impl Iterator<Item = &'a String>) -> String {
    let taken = Vec::from_iter(taken.map(|name| name.to_lowercase()));
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default()
}
