//! What a button does. It comes back from the chat, so it proves nothing: rights are checked on each press.

use caravan_bots::{Button, Event};
use serde::{Deserialize, Serialize};

use super::commands::{Command, canvas, oasis, team, world};
use crate::agent::rules::RuleId;
use crate::approvals;
use crate::runs::{RunId, StepId};
use crate::store::OwnerId;
use crate::text::{Language, plain};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// As if the bare command had been typed.
    Do(Command),
    /// The presser's next message is this command's text.
    Ask(Command),
    Cancel,
    Stop(RunId),
    Posts(RunId),
    /// Sends the whole run as a file.
    File(RunId),
    Retry(RunId),
    Skip(RunId),
    /// Answers a gate.
    Decide(RunId, StepId, bool),
    Canvas(canvas::Press),
    Oasis(oasis::Press),
    Team(team::Press),
    World(world::Press),
    /// Takes or leaves an offer.
    Offer(u64, bool),
    RemoveRule(RuleId),
    People(usize),
    RemoveParty(OwnerId),
    /// Joins the presser to this person, whose link code they have sent.
    Join(OwnerId),
    /// By a hash of the account's id, which may be too long for a button.
    Unlink(u64),
    Language(Option<Language>),
    /// By a hash of the model's label. `None` takes the pin out.
    Pin(Option<u64>),
    /// Raises the cap of this owner's run, or else of their day.
    GoOn(OwnerId, Option<RunId>),
    RemoveJob(u64),
    /// A place among the zones that are offered.
    Zone(usize),
    /// Confirms what this entry asked to have forgotten.
    Forget(u64),
    Session(u64),
    RevokeApprovals,
    #[serde(untagged)]
    Approval(approvals::Press),
}

impl Action {
    pub fn button(self, label: &str) -> Button {
        Button { label: plain(label), action: self.encode(), app: None }
    }

    pub fn press(self) -> Event {
        Event::Press { action: self.encode(), message: None }
    }

    fn encode(self) -> String {
        serde_json::to_string(&self).unwrap_or_default()
    }

    pub fn parse(action: &str) -> Option<Self> {
        serde_json::from_str(action).ok()
    }
}
