//! What a gateway and its workers say to each other, and where.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::models::{Failure, Question, Reply, Usage};
use crate::runs::{Run, RunId, StepId};
use crate::teams::git::Outset;
use crate::teams::runtimes::Program;
use crate::teams::verbs::Request;
use crate::text::Language;

/// Goes up with any change to this file that an older build would misread. [`Hello`] and its answer must stay readable.
pub const PROTOCOL: u32 = 1;
/// How often a worker speaks of each job that it holds.
pub const BEAT: Duration = Duration::from_millis(500);

pub const JOBS: &str = "CARAVAN_JOBS";
pub const RESULTS: &str = "CARAVAN_RESULTS";
pub const BUCKET: &str = "caravan";
pub const HELLO: &str = "caravan.hello";
pub const CALLS: &str = "caravan.calls";

pub fn job_subject(label: &str, id: impl fmt::Display) -> String {
    format!("caravan.jobs.{label}.{id}")
}

pub fn result_subject(id: impl fmt::Display) -> String {
    format!("caravan.results.{id}")
}

/// It follows from the run's log, so a gateway that has restarted finds its job again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId {
    pub run: RunId,
    /// When the run was started, or last taken up again by a person.
    pub since: i64,
    step: StepId,
    round: usize,
    attempt: u32,
}

impl JobId {
    pub fn of(id: RunId, run: &Run, step: StepId) -> Self {
        let (round, attempt) = (run.rounds(step).len(), run.failed_attempts(step));
        Self { run: id, since: run.since.as_microsecond(), step, round, attempt }
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { run, since, step, round, attempt } = self;
        write!(formatter, "{run}-{since}-{step}-{round}-{attempt}")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Program(Box<Assignment>),
    Model(Box<Question>),
}

impl Task {
    /// Whether it can start again with no harm done.
    pub fn may_repeat(&self) -> bool {
        match self {
            Self::Program(assignment) => matches!(assignment.site, Site::Clone { .. }),
            Self::Model(_) => true,
        }
    }
}

/// A turn of a member that is a program.
#[derive(Serialize, Deserialize)]
pub struct Assignment {
    pub program: Program,
    pub prompt: String,
    /// Of its commit.
    pub subject: String,
    pub site: Site,
    pub team: (u64, String),
    pub name: String,
    /// Its id and type.
    pub agent: (String, String),
    pub leads: bool,
    pub model: Option<String>,
    pub dollars_left: Option<f64>,
    pub language: Language,
}

/// Where a program runs. No path travels: the worker makes its own.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    /// The worker's folder itself.
    Top,
    /// A folder of the member's own, whose new files go home.
    Own,
    Clone {
        bundle: Object,
        outset: Outset,
    },
}

/// A name in the object store.
#[derive(Clone, Serialize, Deserialize)]
pub struct Object(pub(super) String);

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub result: Result<Reply, Failure>,
    pub usage: Usage,
    /// A bundle, and the last commit in it.
    pub commits: Option<(Object, String)>,
    pub files: Vec<(String, Object)>,
}

impl Report {
    pub fn of(result: Result<Reply, Failure>, usage: Usage) -> Self {
        Self { result, usage, commits: None, files: Vec::new() }
    }
}

/// A worker says it every second, and is answered with the gateway's [`PROTOCOL`].
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub worker: Presence,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = WorkerHealth)]
pub struct Presence {
    pub name: String,
    pub labels: Vec<String>,
    /// How many steps it has now.
    pub busy: usize,
    /// How many it takes at once.
    pub jobs: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub job: JobId,
    /// Tells one delivery of the job from another.
    pub holder: u64,
    pub matter: Matter,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// May it start? Answered with a [`Verdict`].
    Claim { was_delivered_before: bool },
    /// May it go on? Answered with a [`Verdict`].
    Progress(Heard),
    /// A verb or a question of the program's. Answered with its output, or its error.
    Verb(Box<Request>),
    /// The report is stored.
    Done,
}

/// What has been written since the last beat.
#[derive(Default, Serialize, Deserialize)]
pub struct Heard {
    pub starts_afresh: bool,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// When `line` changes, the answer to any open verb is lost.
    Go { line: u64 },
    /// Start nothing, stop nothing, and ask again. Silence means the same.
    Wait,
    /// Another worker has it now.
    Taken,
    /// Nobody wants it any more.
    Over,
}
