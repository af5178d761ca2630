//! ClawTeam's verbs and flags. Where its guide and its code differ, both are taken.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::board::{Priority, Status};
use super::mail::Kind;
use super::runtimes::{Backend, Search};
use crate::text::tell;

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub verb: Verb,
    pub json: bool,
    /// Whom the operator speaks as.
    pub agent: Option<String>,
    /// The caller's own path and folder.
    pub search: Search,
}

impl Request {
    /// A program's question to the operator. The answer is `true` or `false`.
    pub fn permission(action: String) -> Self {
        Self { verb: Verb::Permission { action }, json: true, agent: None, search: Search::default() }
    }
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum Verb {
    #[command(about = tell!("cli-launch"))]
    Launch(Launch),
    #[command(about = tell!("cli-spawn"))]
    Spawn(Spawn),
    #[command(about = tell!("cli-team"), subcommand)]
    Team(TeamVerb),
    #[command(about = tell!("cli-task"), subcommand)]
    Task(TaskVerb),
    #[command(about = tell!("cli-inbox"), subcommand)]
    Inbox(InboxVerb),
    #[command(about = tell!("cli-board"), subcommand)]
    Board(BoardVerb),
    #[command(about = tell!("cli-workspace"), subcommand)]
    Workspace(WorkspaceVerb),
    #[command(about = tell!("cli-plan"), subcommand)]
    Plan(PlanVerb),
    #[command(about = tell!("cli-lifecycle"), subcommand)]
    Lifecycle(LifecycleVerb),
    #[command(about = tell!("cli-template"), subcommand)]
    Template(TemplateVerb),
    #[command(about = tell!("cli-config"), subcommand)]
    Config(ConfigVerb),
    /// It stands under `caravan cost`.
    #[command(skip)]
    Cost(CostVerb),
    /// Waits for a goal.
    #[command(skip)]
    Result { run: u64 },
    /// Stops one.
    #[command(skip)]
    Cancel { run: u64 },
    /// A program's question to the operator.
    #[command(skip)]
    Permission { action: String },
}

/// Where and how programs run.
#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Placing {
    #[arg(short, long, overrides_with = "no_workspace")]
    pub workspace: bool,
    #[arg(long)]
    pub no_workspace: bool,
    #[arg(long)]
    pub repo: Option<PathBuf>,
    #[arg(long, overrides_with = "no_skip_permissions", help = tell!("cli-skip-permissions"))]
    pub skip_permissions: bool,
    #[arg(long)]
    pub no_skip_permissions: bool,
    #[arg(long, help = tell!("cli-wait"))]
    pub wait: bool,
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Launch {
    pub template: String,
    #[arg(short, long, allow_hyphen_values = true)]
    pub goal: Option<String>,
    #[arg(short, long, ignore_case = true)]
    pub backend: Option<Backend>,
    #[arg(short, long, alias = "team")]
    pub team_name: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    pub command: Vec<String>,
    #[command(flatten)]
    pub placing: Placing,
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Spawn {
    #[arg(value_name = "[tmux|subprocess] COMMAND")]
    pub command: Vec<String>,
    #[arg(skip)]
    pub backend: Option<Backend>,
    #[arg(short, long, default_value = "default")]
    pub team: String,
    #[arg(short = 'n', long)]
    pub agent_name: Option<String>,
    #[arg(long, default_value = "general-purpose")]
    pub agent_type: String,
    #[arg(long, allow_hyphen_values = true)]
    pub task: Option<String>,
    #[arg(long)]
    pub model: Option<String>,
    #[arg(long, value_name = "LABEL", help = tell!("cli-on"))]
    pub on: Option<String>,
    #[arg(long)]
    pub leader: bool,
    #[command(flatten)]
    pub placing: Placing,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum TeamVerb {
    #[command(about = tell!("cli-team-spawn-team"))]
    SpawnTeam {
        name: String,
        #[arg(short, long, default_value = "")]
        description: String,
        #[arg(short = 'n', long, default_value = "leader")]
        agent_name: String,
        #[arg(long, default_value = "leader")]
        agent_type: String,
    },
    #[command(alias = "list")]
    #[command(about = tell!("cli-team-discover"))]
    Discover,
    #[command(about = tell!("cli-team-status"))]
    Status { team: String },
    #[command(about = tell!("cli-team-cleanup"))]
    Cleanup {
        team: String,
        #[arg(short, long)]
        force: bool,
    },
    #[command(about = tell!("cli-team-request-join"))]
    RequestJoin {
        team: String,
        name: String,
        #[arg(short, long, default_value = "")]
        capabilities: String,
        /// The answer comes to the inbox of that name, so nothing is waited for.
        #[arg(short, long, hide = true)]
        timeout: Option<f64>,
    },
    #[command(about = tell!("cli-team-approve-join"))]
    ApproveJoin {
        team: String,
        request_id: String,
        #[arg(long)]
        assigned_name: Option<String>,
    },
    #[command(about = tell!("cli-team-reject-join"))]
    RejectJoin {
        team: String,
        request_id: String,
        #[arg(short, long, default_value = "")]
        reason: String,
    },
    #[command(about = tell!("cli-team-snapshot"))]
    Snapshot {
        team: String,
        #[arg(short, long, default_value = "")]
        tag: String,
    },
    #[command(about = tell!("cli-team-snapshots"))]
    Snapshots { team: String },
    #[command(about = tell!("cli-team-restore"))]
    Restore {
        team: String,
        snapshot_id: String,
        #[arg(long)]
        dry_run: bool,
        /// What it replaces is kept as a snapshot, so nothing is asked.
        #[arg(short, long, hide = true)]
        force: bool,
    },
    #[command(about = tell!("cli-team-snapshot-delete"))]
    SnapshotDelete { team: String, snapshot_id: String },
    #[command(about = tell!("cli-team-run"))]
    Run {
        team: String,
        #[arg(allow_hyphen_values = true)]
        goal: String,
    },
    #[command(about = tell!("cli-team-answer"))]
    Answer {
        team: String,
        #[arg(action = clap::ArgAction::Set, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new())]
        is_yes: bool,
    },
    #[command(about = tell!("cli-team-stop"))]
    Stop { team: String },
    #[command(about = tell!("cli-team-resume"))]
    Resume { team: String },
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct TaskFields {
    #[arg(short, long, allow_hyphen_values = true)]
    pub description: Option<String>,
    #[arg(short, long)]
    pub owner: Option<String>,
    #[arg(short, long, ignore_case = true)]
    pub priority: Option<Priority>,
    #[arg(long, alias = "add-blocks", value_delimiter = ',')]
    pub blocks: Vec<String>,
    #[arg(long, alias = "add-blocked-by", value_delimiter = ',')]
    pub blocked_by: Vec<String>,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum TaskVerb {
    #[command(about = tell!("cli-task-create"))]
    Create {
        team: String,
        subject: String,
        #[command(flatten)]
        fields: TaskFields,
    },
    #[command(about = tell!("cli-task-get"))]
    Get { team: String, task_id: String },
    #[command(about = tell!("cli-task-update"))]
    Update {
        team: String,
        task_id: String,
        #[arg(short, long, ignore_case = true)]
        status: Option<Status>,
        #[arg(long)]
        subject: Option<String>,
        #[arg(short, long)]
        force: bool,
        #[command(flatten)]
        fields: TaskFields,
    },
    #[command(about = tell!("cli-task-list"))]
    List {
        team: String,
        #[arg(short, long, ignore_case = true)]
        status: Option<Status>,
        #[arg(short, long)]
        owner: Option<String>,
        #[arg(short, long, ignore_case = true)]
        priority: Option<Priority>,
        #[arg(long)]
        sort_priority: bool,
    },
    #[command(about = tell!("cli-task-stats"))]
    Stats { team: String },
    #[command(about = tell!("cli-task-wait"))]
    Wait {
        team: String,
        #[arg(short, long)]
        agent: Option<String>,
        #[arg(short, long, alias = "poll", default_value_t = 5.0)]
        poll_interval: f64,
        #[arg(short, long)]
        timeout: Option<f64>,
    },
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Note {
    #[arg(allow_hyphen_values = true)]
    pub content: String,
    #[arg(short, long)]
    pub key: Option<String>,
    #[arg(long)]
    pub r#type: Option<Kind>,
    #[arg(short, long)]
    pub from: Option<String>,
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Whose {
    pub team: String,
    #[arg(short, long)]
    pub agent: Option<String>,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum InboxVerb {
    #[command(about = tell!("cli-inbox-send"))]
    Send {
        team: String,
        to: String,
        #[command(flatten)]
        note: Note,
    },
    #[command(about = tell!("cli-inbox-broadcast"))]
    Broadcast {
        team: String,
        #[command(flatten)]
        note: Note,
    },
    #[command(about = tell!("cli-inbox-receive"))]
    Receive {
        #[command(flatten)]
        whose: Whose,
        #[arg(short, long, default_value_t = 10)]
        limit: usize,
    },
    #[command(about = tell!("cli-inbox-peek"))]
    Peek(Whose),
    #[command(about = tell!("cli-inbox-log"))]
    Log {
        #[command(flatten)]
        whose: Whose,
        #[arg(short, long, default_value_t = 50)]
        limit: usize,
    },
    #[command(about = tell!("cli-inbox-watch"))]
    Watch {
        #[command(flatten)]
        whose: Whose,
        #[arg(short, long, default_value_t = 1.0)]
        poll_interval: f64,
        #[arg(short, long)]
        exec: Option<String>,
    },
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum BoardVerb {
    #[command(about = tell!("cli-board-show"))]
    Show { team: String },
    #[command(about = tell!("cli-board-overview"))]
    Overview,
    #[command(about = tell!("cli-board-live"))]
    Live {
        team: String,
        #[arg(short, long, default_value_t = 2.0)]
        interval: f64,
    },
    #[command(about = tell!("cli-board-attach"))]
    Attach { team: String },
    #[command(about = tell!("cli-board-serve"))]
    Serve {
        #[arg(hide = true)]
        team: Option<String>,
        #[arg(short, long, default_value_t = 8080)]
        port: u16,
        #[arg(long, default_value = "127.0.0.1")]
        host: IpAddr,
        #[arg(short, long, hide = true)]
        interval: Option<f64>,
    },
}

/// An agent's, by its name in either place, or else all of the team's.
#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Worktrees {
    pub team: String,
    pub name: Option<String>,
    #[arg(short, long)]
    pub agent: Option<String>,
    /// A team knows its own.
    #[arg(long, hide = true)]
    pub repo: Option<PathBuf>,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum WorkspaceVerb {
    #[command(about = tell!("cli-workspace-list"))]
    List(Worktrees),
    #[command(about = tell!("cli-workspace-status"))]
    Status(Worktrees),
    #[command(about = tell!("cli-workspace-checkpoint"))]
    Checkpoint {
        #[command(flatten)]
        of: Worktrees,
        #[arg(short, long, default_value = "Checkpoint")]
        message: String,
    },
    #[command(about = tell!("cli-workspace-merge"))]
    Merge {
        #[command(flatten)]
        of: Worktrees,
        #[arg(long)]
        target: Option<String>,
        #[arg(long, overrides_with = "no_cleanup")]
        cleanup: bool,
        #[arg(long)]
        no_cleanup: bool,
    },
    #[command(about = tell!("cli-workspace-cleanup"))]
    Cleanup(Worktrees),
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Ruling {
    pub team: String,
    pub id: String,
    pub agent: Option<String>,
    #[arg(short = 'f', short_alias = 'r', long, alias = "reason", default_value = "")]
    pub feedback: String,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum PlanVerb {
    Submit {
        team: String,
        agent: String,
        #[arg(value_name = "TEXT|FILE", allow_hyphen_values = true)]
        plan: String,
        #[arg(short, long, default_value = "")]
        summary: String,
    },
    Approve(Ruling),
    Reject(Ruling),
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum LifecycleVerb {
    RequestShutdown {
        team: String,
        from_agent: String,
        to_agent: String,
        #[arg(short, long, default_value = "")]
        reason: String,
    },
    ApproveShutdown(Ruling),
    RejectShutdown(Ruling),
    Idle {
        team: String,
        #[arg(long, default_value = "")]
        last_task: String,
        #[arg(long, default_value = "")]
        task_status: String,
    },
    OnExit {
        #[arg(short, long)]
        team: String,
        #[arg(short = 'n', long)]
        agent: String,
    },
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum CostVerb {
    #[command(about = tell!("cli-cost-report"))]
    Report {
        #[command(flatten)]
        whose: Whose,
        #[arg(long, default_value_t = 0)]
        input_tokens: u64,
        #[arg(long, default_value_t = 0)]
        output_tokens: u64,
        #[arg(long, default_value_t = 0.0)]
        cost_cents: f64,
        #[arg(long, default_value = "")]
        provider: String,
        #[arg(long, default_value = "")]
        model: String,
    },
    #[command(about = tell!("cli-cost-show"))]
    Show(Whose),
    #[command(about = tell!("cli-cost-budget"))]
    Budget {
        team: String,
        #[arg(required_unless_present = "cents", conflicts_with = "cents")]
        dollars: Option<f64>,
        #[arg(long)]
        cents: Option<f64>,
    },
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum TemplateVerb {
    List {
        query: Option<String>,
    },
    Show {
        name: String,
    },
    #[command(about = tell!("cli-template-import"))]
    Import {
        path: PathBuf,
    },
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum ConfigVerb {
    Show,
    Get { key: String },
    Set { key: String, value: String },
    Health,
}
