//! The policy that writes a workflow, a team or a world from a description: one model call, and a second if the first cannot be run.

use std::sync::Arc;

use serde::Deserialize;

use crate::agent::prompt;
use crate::denial::Denial;
use crate::models::{Message, Request};
use crate::oasis::experts::Expert;
use crate::oasis::language::{self, Setting};
use crate::runs::{Next, Outcome, Policy, Run, Status, Step, StepId};
use crate::services::Services;
use crate::teams::templates::Template;
use crate::text::{plain, say, shorten};
use crate::worlds::settings::Draft;

const MOST_ATTEMPTS: usize = 2;
const LONGEST_PERSONA: usize = 120;

pub struct Drafting {
    pub services: Arc<Services>,
    pub subject: Subject,
}

pub enum Subject {
    /// Of these experts.
    Workflow(Vec<Expert>),
    Team,
    World,
}

/// What a draft says of itself.
#[derive(Default, Deserialize)]
pub struct Heading {
    pub name: Option<String>,
    pub description: Option<String>,
}

impl Heading {
    pub fn of(yaml: &str) -> Self {
        serde_yaml::from_str(yaml).unwrap_or_default()
    }
}

fn file_in(answer: &str) -> &str {
    let fenced = answer.split_once("```").and_then(|(_, rest)| rest.split_once('\n'));
    fenced.map_or(answer, |(_, rest)| rest.rsplit_once("```").map_or(rest, |(file, _)| file))
}

impl Drafting {
    fn problem(&self, run: &Run, answer: &str) -> Option<String> {
        let (Services { models, openclaw, .. }, language) = (&*self.services, run.brief.language);
        match &self.subject {
            Subject::Workflow(experts) => {
                language::compile(file_in(answer), &Setting { experts, chains: &models.chains, openclaw, language })
                    .err()
            }
            Subject::Team => Template::parse(file_in(answer), crate::teams::KIND, language).err(),
            Subject::World => {
                let checked = Draft::read(file_in(answer), language).and_then(|draft| draft.check(language));
                checked.err().map(|trouble| Denial::from(trouble).explain(language))
            }
        }
    }
}

impl Policy for Drafting {
    /// The answer is the file.
    fn next(&self, run: &Run) -> Option<Next> {
        let again = Next::Steps(vec![Step::default()]);
        let Some(last) = run.steps().last() else { return Some(again) };
        Some(Next::End(match run.status(last) {
            Status::Open => return None,
            Status::Failed(failure) | Status::Skipped(failure) => Outcome::Failed(failure.clone()),
            Status::Finished { reply, .. } => match self.problem(run, &reply.text) {
                None => Outcome::Answered(file_in(&reply.text).to_owned()),
                Some(_) if run.steps().len() < MOST_ATTEMPTS => return Some(again),
                Some(problem) => {
                    Outcome::Abandoned(format!("{} {problem}", say!(run.brief.language, "workflow-not-drafted")))
                }
            },
        }))
    }

    fn request(&self, run: &Run, _: StepId) -> Request {
        let prompts = &self.services.prompts;
        let line = |expert: &Expert| format!("- {}: {}", expert.tag, shorten(&expert.persona, LONGEST_PERSONA));
        let system = match &self.subject {
            Subject::Workflow(experts) => {
                prompt!(prompts, "oasis/make", experts = Vec::from_iter(experts.iter().map(line)).join("\n"))
            }
            Subject::Team => prompt!(prompts, "team/make"),
            Subject::World => prompt!(prompts, "world/make"),
        };
        let mut messages = vec![Message::User(run.brief.goal.clone())];
        for (_, reply) in run.replies() {
            let problem = plain(&self.problem(run, &reply.text).unwrap_or_default());
            messages.extend([
                Message::assistant(&reply.text),
                Message::User(prompt!(prompts, "agent/draft-again", problem = problem)),
            ]);
        }
        Request { system, messages, ..Request::default() }
    }
}
