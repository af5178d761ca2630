//! The policy that writes a workflow from a description: one model call, and a second if the first cannot be run.

use std::sync::Arc;

use serde::Deserialize;

use super::experts::Expert;
use super::language::{self, Setting};
use crate::agent::prompt;
use crate::models::{Message, Request};
use crate::runs::{Next, Outcome, Policy, Run, Status, Step, StepId};
use crate::services::Services;
use crate::text::{plain, say, shorten};

const MOST_ATTEMPTS: usize = 2;
const LONGEST_PERSONA: usize = 120;

pub struct Drafting {
    pub services: Arc<Services>,
    pub experts: Vec<Expert>,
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

fn yaml_in(answer: &str) -> &str {
    let fenced = answer.split_once("```").and_then(|(_, rest)| rest.split_once('\n'));
    fenced.map_or(answer, |(_, rest)| rest.rsplit_once("```").map_or(rest, |(yaml, _)| yaml))
}

impl Drafting {
    fn problem(&self, run: &Run, answer: &str) -> Option<String> {
        let (Services { models, openclaw, .. }, language) = (&*self.services, run.brief.language);
        language::compile(
            yaml_in(answer),
            &Setting { experts: &self.experts, chains: &models.chains, openclaw, language },
        )
        .err()
    }
}

impl Policy for Drafting {
    /// The answer is the YAML.
    fn next(&self, run: &Run) -> Option<Next> {
        let again = Next::Steps(vec![Step::default()]);
        let Some(last) = run.steps().last() else { return Some(again) };
        Some(Next::End(match run.status(last) {
            Status::Open => return None,
            Status::Failed(failure) | Status::Skipped(failure) => Outcome::Failed(failure.clone()),
            Status::Finished { reply, .. } => match self.problem(run, &reply.text) {
                None => Outcome::Answered(yaml_in(&reply.text).to_owned()),
                Some(_) if run.steps().len() < MOST_ATTEMPTS => return Some(again),
                Some(problem) => {
                    Outcome::Abandoned(format!("{} {problem}", say!(run.brief.language, "workflow-not-drafted")))
                }
            },
        }))
    }

    fn request(&self, run: &Run, _: StepId) -> Request {
        let prompts = &self.services.prompts;
        let experts = self
            .experts
            .iter()
            .map(|expert| format!("- {}: {}", expert.tag, shorten(&expert.persona, LONGEST_PERSONA)));
        let mut messages = vec![Message::User(run.brief.goal.clone())];
        for (_, reply) in run.replies() {
            let problem = plain(&self.problem(run, &reply.text).unwrap_or_default());
            messages.extend([
                Message::assistant(&reply.text),
                Message::User(prompt!(prompts, "oasis/make-again", problem = problem)),
            ]);
        }
        Request {
            system: prompt!(prompts, "oasis/make", experts = Vec::from_iter(experts).join("\n")),
            messages,
            ..Request::default()
        }
    }
}
