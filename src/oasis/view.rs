//! A topic as the API shows it, in TeamClaw's shapes.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Workflow;
use super::course::{Course, Item};
use super::forum;
use super::post::Direction;
use super::topic::Topic;
use crate::assistant;
use crate::runs::{self, Deed, Mark, Outcome, Playbook, Run, StepId};
use crate::text::{one_line, plain, say, shorten};

const LONGEST_LINE: usize = 100;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TopicStatus)]
pub enum Status {
    Pending,
    /// Also while it waits for an approval.
    Discussing,
    Concluded,
    Error,
    Cancelled,
}

impl Status {
    fn of(outcome: Option<&Outcome>) -> Self {
        match outcome {
            None | Some(Outcome::Waiting) => Self::Discussing,
            Some(Outcome::Answered(_)) => Self::Concluded,
            Some(Outcome::Stopped) => Self::Cancelled,
            Some(Outcome::Failed(_) | Outcome::Paused(_) | Outcome::Parked | Outcome::Abandoned(_)) => Self::Error,
        }
    }

    pub fn name(self) -> &'static str {
        ["pending", "discussing", "concluded", "error", "cancelled"][self as usize]
    }

    pub fn mark(self) -> &'static str {
        ["⏳", "⏳", "✅", "❌", "⏹"][self as usize]
    }

    pub fn is_over(self) -> bool {
        !matches!(self, Self::Pending | Self::Discussing)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[schema(as = TopicStanding)]
pub struct Standing {
    pub status: Status,
    /// A step waits for an approval.
    pub is_waiting: bool,
    pub post_count: usize,
    pub current_round: u32,
    pub max_rounds: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TopicSummary)]
pub struct Summary {
    pub topic_id: String,
    pub question: String,
    pub user_id: String,
    /// Seconds since 1970.
    pub created_at: f64,
    #[serde(flatten)]
    pub standing: Standing,
}

impl Summary {
    pub fn of(topic: &Topic, standing: Standing) -> Self {
        let (topic_id, question, user_id) = (topic.id.clone(), topic.question.clone(), topic.user.clone());
        Self { topic_id, question, user_id, created_at: seconds(Timestamp::UNIX_EPOCH, topic.created_at), standing }
    }

    pub fn line(&self) -> String {
        format!(
            "{}  {:10}  {}",
            self.topic_id,
            self.standing.status.name(),
            shorten(&one_line(&self.question), LONGEST_LINE)
        )
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = TopicDetail)]
pub struct Detail {
    #[serde(flatten)]
    pub summary: Summary,
    pub discussion: bool,
    /// Once it is over: the result, or what went wrong.
    #[schema(required)]
    pub conclusion: Option<String>,
    pub posts: Vec<Post>,
    pub timeline: Vec<Moment>,
    pub steps: Vec<Step>,
    pub calls: u64,
    pub tokens: u64,
    pub dollars: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TopicPost)]
pub struct Post {
    pub id: usize,
    pub author: String,
    pub content: String,
    #[schema(required)]
    reply_to: Option<usize>,
    upvotes: usize,
    downvotes: usize,
    timestamp: f64,
    elapsed: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TopicMoment)]
pub struct Moment {
    elapsed: f64,
    /// `start`, `round`, `agent_call`, `agent_done`, `manual_post`, `agent_error`, `agent_skipped`, `approval`,
    /// `approved`, `steer`, `resume`, `waiting`, and to end with `conclude`, `error` or `cancelled`.
    event: &'static str,
    agent: String,
    detail: String,
}

/// One event of a topic's stream.
#[derive(Serialize, ToSchema)]
#[schema(as = TopicNews)]
pub struct News {
    #[serde(flatten)]
    moment: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    post: Option<Post>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    conclusion: Option<String>,
}

/// One run of one of the plan's steps.
#[derive(Serialize, ToSchema)]
#[schema(as = TopicStep)]
pub struct Step {
    /// From 1, in the order of starting.
    pub number: usize,
    #[schema(required)]
    pub id: Option<String>,
    pub round: u32,
    pub summary: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TopicStepStatus)]
pub enum StepStatus {
    Skipped,
    Done,
    Running,
    Stopped,
    /// For an approval.
    Waiting,
    Failed,
}

impl Step {
    pub fn label(&self) -> String {
        let id = self.id.as_ref().map(|id| format!("[{id}] ")).unwrap_or_default();
        one_line(&format!("{}. {id}{}", self.number, self.summary))
    }
}

impl StepStatus {
    pub fn mark(self) -> &'static str {
        ["⏭", "✅", "✍️", "⏹", "✋", "❌"][self as usize]
    }
}

fn seconds(from: Timestamp, to: Timestamp) -> f64 {
    to.duration_since(from).as_millis() as f64 / 1000.0
}

/// Reads a run's log as news, each piece once.
#[derive(Default)]
pub struct Chronicle {
    has_begun: bool,
    marks_read: usize,
    round: u32,
    nodes: HashSet<Item>,
}

impl Chronicle {
    pub fn read(&mut self, workflow: &Workflow, run: &Run) -> Vec<News> {
        let (conclusion, course) = (workflow.conclusion(run), workflow.course(run));
        let news = |at, event, agent: &str, detail| {
            let moment = Moment { elapsed: seconds(run.brief.started_at, at), event, agent: agent.to_owned(), detail };
            News { moment, post: None, conclusion: None }
        };
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let mut all =
            Vec::from_iter(is_first.then(|| news(run.brief.started_at, "start", "", run.brief.title.clone())));
        for &(at, ref mark) in &run.marks()[std::mem::replace(&mut self.marks_read, run.marks().len())..] {
            let of_step = |event, step, detail| news(at, event, course.author(run, step), detail);
            match *mark {
                Mark::Added(step) => {
                    all.extend(self.new_round(&course, step).map(|round| news(at, "round", "", round.to_string())));
                    all.extend(
                        (run.step(step).deed == Deed::Answer).then(|| of_step("agent_call", step, String::new())),
                    );
                }
                Mark::Finished(step) => {
                    let post = course.turns[step].post.map(|id| post(&course, run, course.forum.get(id), at));
                    let event = match run.step(step).deed {
                        Deed::Answer => "agent_done",
                        Deed::Fixed => "manual_post",
                        Deed::Gate | Deed::Question => "approved",
                    };
                    let detail = post.as_ref().map(|post| format!("#{}", post.id)).unwrap_or_default();
                    all.push(News { post, ..of_step(event, step, detail) });
                }
                Mark::Failed(step, ref failure) => {
                    all.push(of_step("agent_error", step, plain(&failure.explain(run.brief.language))))
                }
                Mark::Skipped(step) => all.push(of_step("agent_skipped", step, String::new())),
                Mark::Posed(step) => all.push(of_step("approval", step, run.step(step).task.clone())),
                Mark::Steered(place) => all.push(news(at, "steer", "", run.steers[place].clone())),
                Mark::Resumed => all.push(news(at, "resume", "", String::new())),
                Mark::Ended(Outcome::Waiting) => all.push(news(at, "waiting", "", String::new())),
                Mark::Ended(Outcome::Answered(_)) => {
                    all.push(News { conclusion: conclusion.clone(), ..news(at, "conclude", "", String::new()) })
                }
                Mark::Ended(ref outcome) => {
                    all.push(news(at, Status::of(Some(outcome)).name(), "", trouble(run, outcome)));
                }
            }
        }
        all
    }

    /// Rounds are counted as in [`Course::progress`].
    fn new_round(&mut self, course: &Course, step: StepId) -> Option<u32> {
        let visit = Some(course.visit_of(step)).filter(|visit| matches!(visit.item, Item::Node(_)))?;
        self.nodes.insert(visit.item);
        let round = if course.agenda.plan.repeats { visit.round } else { self.nodes.len() as u32 };
        (std::mem::replace(&mut self.round, round) != round).then_some(round)
    }
}

fn trouble(run: &Run, outcome: &Outcome) -> String {
    plain(&assistant::without_hint(run, outcome))
}

fn post(course: &Course, run: &Run, post: &forum::Post, at: Timestamp) -> Post {
    Post {
        id: post.id,
        author: course.author(run, post.step).to_owned(),
        content: post.content.clone(),
        reply_to: post.reply_to,
        upvotes: post.count(Direction::Up),
        downvotes: post.count(Direction::Down),
        timestamp: seconds(Timestamp::UNIX_EPOCH, at),
        elapsed: seconds(run.brief.started_at, at),
    }
}

impl Workflow {
    pub fn standing(&self, run: &Run) -> Standing {
        let course = self.course(run);
        let (current_round, max_rounds) = course.progress();
        Standing {
            status: Status::of(run.outcome.as_ref()),
            is_waiting: run.gates().next().is_some(),
            post_count: course.forum.posts.len(),
            current_round,
            max_rounds,
        }
    }

    /// `None` until it is over.
    pub fn conclusion(&self, run: &Run) -> Option<String> {
        match run.outcome.as_ref()? {
            Outcome::Waiting => None,
            Outcome::Answered(_) => Some(self.course(run).conclusion(run)),
            outcome => Some(trouble(run, outcome)),
        }
    }

    pub fn steps(&self, run: &Run) -> Vec<Step> {
        let (course, plan, language) = (self.course(run), &self.agenda.plan, run.brief.language);
        let status = |step: StepId| match run.status(step) {
            runs::Status::Finished { .. } => StepStatus::Done,
            runs::Status::Failed(_) => StepStatus::Failed,
            runs::Status::Skipped(_) => StepStatus::Skipped,
            runs::Status::Open if run.gates().any(|gate| gate == step) => StepStatus::Waiting,
            runs::Status::Open if run.outcome.is_some() => StepStatus::Stopped,
            runs::Status::Open => StepStatus::Running,
        };
        let steps =
            (1..).zip(&course.visits).filter(|(_, visit)| visit.steps.end <= run.steps().end).map(|(number, visit)| {
                let (id, summary) = match visit.item {
                    Item::Node(node) => (plan.nodes[node].id.clone(), plan.summary(node, language)),
                    Item::FollowUp => (None, say!(language, "oasis-following-up")),
                    Item::Verdict => (Some("conclusion".to_owned()), say!(language, "oasis-verdict")),
                };
                Step {
                    number,
                    id,
                    round: visit.round,
                    summary,
                    status: visit.steps.clone().map(status).max().unwrap_or(StepStatus::Done),
                }
            });
        steps.collect()
    }

    /// The gate of the step with this number, or with none the first that waits.
    pub fn gate(&self, run: &Run, number: Option<usize>) -> Option<StepId> {
        let course = self.course(run);
        run.gates().find(|&gate| number.is_none_or(|number| course.turns[gate].visit + 1 == number))
    }

    pub fn detail(&self, topic: &Topic, run: &Run) -> Detail {
        let (timeline, posts): (_, Vec<_>) =
            Chronicle::default().read(self, run).into_iter().map(|news| (news.moment, news.post)).unzip();
        Detail {
            summary: Summary::of(topic, self.standing(run)),
            discussion: self.agenda.plan.is_discussion,
            conclusion: self.conclusion(run),
            posts: posts.into_iter().flatten().collect(),
            timeline,
            steps: self.steps(run),
            calls: run.usage.calls,
            tokens: run.usage.tokens(),
            dollars: run.usage.cost.into(),
        }
    }

    /// Each question that waits for an answer, as Markdown.
    pub fn open_questions(&self, run: &Run) -> Vec<String> {
        run.gates().map(|gate| self.question(run, gate)).collect()
    }
}
