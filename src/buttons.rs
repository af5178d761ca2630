//! What a button does. It comes back from the chat, so it proves nothing: rights are checked on each press.

use caravan_bots::{Button, Event};
use serde::{Deserialize, Serialize};

use crate::agent::rules::RuleId;
use crate::approvals;
use crate::runs::{RunId, StepId};
use crate::store::OwnerId;
use crate::text::{Language, plain};
use crate::worlds::accounts::Mode;
use crate::worlds::{AgentId, RequestId};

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
    Canvas(CanvasPress),
    Oasis(OasisPress),
    Team(TeamPress),
    World(WorldPress),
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Oasis,
    Team,
    World,
    Canvas,
    Rule,
    Remind,
    Jobs,
    Memory,
    Sessions,
    New,
    Stop,
    Retry,
    Steer,
    Status,
    Model,
    Cost,
    Settings,
    Link,
    Invite,
    People,
    Help,
    Start,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CanvasPress {
    /// At this run, if any.
    Open(Option<RunId>),
    Qr,
    Devices,
    /// One device, or all.
    SignOut(Option<u64>),
    /// And then as [`CanvasPress::Open`].
    StartTunnel(Option<RunId>),
    StopTunnel,
}

impl CanvasPress {
    pub fn button(self, label: &str) -> Button {
        Action::Canvas(self).button(label)
    }
}

/// Workflows and experts go by a hash of their name, which may be too long for a button.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OasisPress {
    Workflows,
    Workflow(u64),
    Run(u64),
    Delete(u64),
    Make,
    Experts,
    AddExpert,
    RemoveExpert(u64),
    Runs,
    Show(RunId),
    FollowUp(RunId),
    Steps(RunId),
    /// From the step with this number.
    Rerun(RunId, usize),
    /// Between debating a question and carrying it out.
    Switch(RunId),
}

impl OasisPress {
    pub fn button(self, label: &str) -> Button {
        Action::Oasis(self).button(label)
    }
}

/// Teams go by their key, and templates by a hash of their name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TeamPress {
    Categories,
    Category(usize),
    Template(u64),
    Deploy(u64),
    Draft,
    List,
    Show(u64),
    Board(u64),
    /// And whether plain messages go to it too.
    Bind(u64, bool),
    Archive(u64, bool),
    AskDelete(u64),
    /// And whether its agents go too.
    Delete(u64, bool),
}

impl TeamPress {
    pub fn button(self, label: &str) -> Button {
        Action::Team(self).button(label)
    }
}

/// A world goes by its number: its key, or the id of a visit to it. Zero stands for direct chats.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorldPress {
    Browse(usize),
    Mine,
    Draft,
    Examples,
    Example(usize),
    Requests,
    Modes,
    Mode(Mode),
    Show(u64),
    Join(u64),
    /// To the question at this place in the form.
    Answer(usize, bool),
    Leave(u64),
    Find(u64),
    Talk(u64, AgentId),
    Withdraw(u64, RequestId),
    Accept(u64, RequestId),
    Decline(u64, RequestId),
    Block(u64, RequestId),
    Manage(u64),
    Invite(u64),
    /// Asks for the text of a subcommand.
    Key(u64),
    Broadcast(u64),
    Enable(u64, bool),
    Dismiss(u64, AgentId),
}

impl WorldPress {
    pub fn button(self, label: &str) -> Button {
        Action::World(self).button(label)
    }
}
