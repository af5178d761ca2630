//! A run of any kind, as the canvas shows it. It does no I/O.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::assistant;
use crate::models::{Message, Request, Usage};
use crate::oasis::threads::{Place, Post};
use crate::oasis::{self, Workflow};
use crate::runs::{self, Deed, Mark, Offer, Outcome, Playbook, Round, Run, RunId, StepId};
use crate::text::{plain, shorten};
use crate::{teams, tools};

const LONGEST_TASK: usize = 500;

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RunStatus {
    Running,
    /// For a person's answer.
    Waiting,
    Done,
    Failed,
    Stopped,
    /// At a cap, until the operator raises it.
    Paused,
}

#[derive(Serialize, ToSchema)]
pub struct RunSummary {
    id: String,
    /// Its id under `/topics`, if it is a panel or a workflow.
    #[schema(required)]
    topic: Option<String>,
    kind: String,
    title: String,
    status: RunStatus,
    started_at: Timestamp,
    #[schema(required)]
    ended_at: Option<Timestamp>,
    usage: Usage,
}

impl RunSummary {
    pub fn of(id: RunId, topic: Option<String>, run: &Run) -> Self {
        let status = match &run.outcome {
            None => RunStatus::Running,
            Some(Outcome::Waiting) => RunStatus::Waiting,
            Some(Outcome::Answered(_)) => RunStatus::Done,
            Some(Outcome::Failed(_) | Outcome::Parked | Outcome::Abandoned(_)) => RunStatus::Failed,
            Some(Outcome::Stopped) => RunStatus::Stopped,
            Some(Outcome::Paused(_)) => RunStatus::Paused,
        };
        Self {
            id: id.to_string(),
            topic,
            kind: run.brief.kind.clone(),
            title: run.brief.title.clone(),
            status,
            started_at: run.brief.started_at,
            ended_at: run.marks().last().map(|(at, _)| *at).filter(|_| !is_going(run)),
            usage: run.usage,
        }
    }
}

fn is_going(run: &Run) -> bool {
    matches!(run.outcome, None | Some(Outcome::Waiting))
}

/// Whether all its agents are its owner's. Another kind may seat someone else's, whose instructions are private.
pub fn is_open_book(run: &Run) -> bool {
    [oasis::KIND, teams::KIND].contains(&run.brief.kind.as_str())
}

#[derive(Serialize, ToSchema)]
pub struct RunDetail {
    #[serde(flatten)]
    summary: RunSummary,
    goal: String,
    /// Markdown: what it is doing, in a few words.
    phase: String,
    /// Markdown: its answer, or what went wrong.
    #[schema(required)]
    result: Option<String>,
    is_discussion: bool,
    posts: Vec<Post>,
    steps: Vec<RunStep>,
    timeline: Vec<RunMoment>,
    questions: Vec<RunQuestion>,
    /// `rerun` and `follow_up` are done under `/topics`.
    can: Vec<RunAbility>,
}

/// One turn of one agent.
#[derive(Serialize, ToSchema)]
struct RunStep {
    id: usize,
    agent: String,
    task: String,
    round: u32,
    status: RunStepStatus,
    after: Vec<usize>,
    #[schema(required)]
    model: Option<String>,
    #[schema(required)]
    started_at: Option<Timestamp>,
    #[schema(required)]
    ended_at: Option<Timestamp>,
    usage: Usage,
    #[schema(required)]
    failure: Option<String>,
    #[serde(flatten)]
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RunStepStatus {
    /// For the steps before it.
    Pending,
    Running,
    /// For a person's answer.
    Waiting,
    Done,
    Failed,
    Skipped,
    Stopped,
}

#[derive(Serialize, ToSchema)]
struct RunMoment {
    at: Timestamp,
    event: RunEvent,
    #[schema(required)]
    step: Option<usize>,
    detail: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RunEvent {
    Added,
    Asked,
    Finished,
    Failed,
    Skipped,
    Steered,
    Resumed,
    Ended,
}

#[derive(Serialize, ToSchema)]
struct RunQuestion {
    step: usize,
    /// Markdown.
    text: String,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RunAbility {
    Stop,
    Steer,
    Retry,
    Skip,
    Rerun,
    FollowUp,
}

impl RunDetail {
    /// `workflow` is the playbook, if it is a topic's.
    pub fn of(summary: RunSummary, run: &Run, playbook: &dyn Playbook, workflow: Option<&Workflow>) -> Self {
        let unsigned = || (1..).zip(playbook.posts(run)).map(|(id, content)| Post { id, content, ..Post::default() });
        let ending = run.outcome.as_ref().filter(|_| !is_going(run));
        Self {
            summary,
            goal: run.brief.goal.clone(),
            phase: playbook.phase(run),
            result: ending.map(|outcome| assistant::without_hint(run, outcome)),
            is_discussion: workflow.is_some_and(|workflow| workflow.agenda.plan.is_discussion),
            posts: workflow.map_or_else(|| unsigned().collect(), |workflow| workflow.threads(run)),
            steps: steps(run, workflow),
            timeline: run.marks().iter().map(|(at, mark)| moment(run, *at, mark)).collect(),
            questions: run.gates().map(|step| RunQuestion { step, text: playbook.question(run, step) }).collect(),
            can: abilities(run, playbook),
        }
    }
}

fn steps(run: &Run, workflow: Option<&Workflow>) -> Vec<RunStep> {
    let mut times = vec![(run.brief.started_at, None); run.steps().len()];
    for &(at, ref mark) in run.marks() {
        match *mark {
            Mark::Added(step) => times[step].0 = at,
            Mark::Finished(step) | Mark::Failed(step, _) => times[step].1 = Some(at),
            _ => {}
        }
    }
    let step = |id: StepId| {
        let (step, (added_at, ended_at)) = (run.step(id), times[id]);
        let (status, failure) = match run.status(id) {
            runs::Status::Finished { .. } => (RunStepStatus::Done, None),
            runs::Status::Failed(failure) => (RunStepStatus::Failed, Some(failure)),
            runs::Status::Skipped(failure) => (RunStepStatus::Skipped, Some(failure)),
            runs::Status::Open if run.gates().any(|gate| gate == id) => (RunStepStatus::Waiting, None),
            runs::Status::Open if !is_going(run) => (RunStepStatus::Stopped, None),
            runs::Status::Open if run.ready().contains(&id) => (RunStepStatus::Running, None),
            runs::Status::Open => (RunStepStatus::Pending, None),
        };
        let freed_at = step.after.iter().filter_map(|&earlier| times[earlier].1).fold(added_at, Timestamp::max);
        RunStep {
            id,
            agent: run.brief.cast.get(step.agent).map(|agent| agent.name.clone()).unwrap_or_default(),
            task: if is_open_book(run) { shorten(&step.task, LONGEST_TASK) } else { String::new() },
            round: step.round,
            status,
            after: step.after.clone(),
            model: run.reply(id).map(|reply| reply.model.clone()).filter(|model| !model.is_empty()),
            started_at: (status != RunStepStatus::Pending).then_some(freed_at),
            ended_at: ended_at.filter(|_| *run.status(id) != runs::Status::Open),
            usage: run.usage_of(id),
            failure: failure.map(|failure| plain(&failure.explain(run.brief.language))),
            place: workflow.map(|workflow| workflow.place(run, id)).unwrap_or_default(),
        }
    };
    run.steps().map(step).collect()
}

fn moment(run: &Run, at: Timestamp, mark: &Mark) -> RunMoment {
    let (event, step, detail) = match *mark {
        Mark::Added(step) => (RunEvent::Added, Some(step), None),
        Mark::Posed(step) => (RunEvent::Asked, Some(step), None),
        Mark::Finished(step) => (RunEvent::Finished, Some(step), None),
        Mark::Failed(step, ref why) => (RunEvent::Failed, Some(step), Some(plain(&why.explain(run.brief.language)))),
        Mark::Skipped(step) => (RunEvent::Skipped, Some(step), None),
        Mark::Steered(place) => (RunEvent::Steered, None, Some(run.steers[place].clone())),
        Mark::Resumed => (RunEvent::Resumed, None, None),
        Mark::Ended(Outcome::Answered(_)) => (RunEvent::Ended, None, None),
        Mark::Ended(ref outcome) => (RunEvent::Ended, None, Some(plain(&assistant::without_hint(run, outcome)))),
    };
    RunMoment { at, event, step, detail: detail.unwrap_or_default() }
}

fn abilities(run: &Run, playbook: &dyn Playbook) -> Vec<RunAbility> {
    let (offers, is_own) = (playbook.offers(run), is_open_book(run));
    let broke_off = matches!(run.outcome, Some(Outcome::Failed(_) | Outcome::Stopped | Outcome::Parked));
    let abilities = [
        (RunAbility::Stop, is_going(run)),
        (RunAbility::Steer, is_own && is_going(run)),
        (RunAbility::Retry, is_own && (broke_off || offers.contains(&Offer::Mend))),
        (RunAbility::Skip, offers.contains(&Offer::Mend)),
        (RunAbility::Rerun, offers.contains(&Offer::Rerun)),
        (RunAbility::FollowUp, offers.contains(&Offer::FollowUp)),
    ];
    abilities.into_iter().filter_map(|(ability, is_open)| is_open.then_some(ability)).collect()
}

/// What a step was told and what it did, as that follows from the log. What a session or the assistant's tools add to a
/// prompt is not in there.
#[derive(Serialize, ToSchema)]
pub struct StepPrompt {
    system: String,
    messages: Vec<PromptMessage>,
    tools: Vec<ToolUse>,
    #[schema(required)]
    reply: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct PromptMessage {
    role: PromptRole,
    text: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PromptRole {
    User,
    Assistant,
    Tool,
}

#[derive(Serialize, ToSchema)]
struct ToolUse {
    name: String,
    arguments: String,
    #[schema(required)]
    result: Option<String>,
}

impl StepPrompt {
    pub fn of(run: &Run, playbook: &dyn Playbook, step: StepId) -> Self {
        let request =
            if run.step(step).deed == Deed::Answer { playbook.request(run, step) } else { Request::default() };
        let said = request.messages.iter().filter(|message| !message.text().is_empty()).map(|message| {
            let role = match message {
                Message::User(_) | Message::Media(_) => PromptRole::User,
                Message::Assistant(_) => PromptRole::Assistant,
                Message::ToolResult { .. } => PromptRole::Tool,
            };
            PromptMessage { role, text: message.text().to_owned() }
        });
        Self {
            messages: said.collect(),
            system: request.system,
            tools: run.rounds(step).iter().flat_map(uses).collect(),
            reply: run.reply(step).map(|reply| reply.text.clone()),
        }
    }
}

fn uses(round: &Round) -> Vec<ToolUse> {
    let messages = round.messages();
    let uses = round.reply.calls.iter().map(|call| {
        let (name, arguments) = tools::unwrap(call).unwrap_or_else(|_| ((&call.name).into(), call.arguments.clone()));
        ToolUse { name: name.into_owned(), arguments, result: call.result_in(&messages).map(str::to_owned) }
    });
    uses.collect()
}
