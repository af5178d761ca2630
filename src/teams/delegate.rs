//! The leader's tool, `delegate(assignee, task)`. Each call that is accepted becomes a step.

use serde::Deserialize;
use serde_json::json;

use super::{LEADER, MOST_ROUNDS};
use crate::agent::{Agent, Prompts, prompt};
use crate::models::{Tool, ToolCall, raw};
use crate::runs::{Run, StepId};

const NAME: &str = "delegate";
const MOST_TASKS_AT_ONCE: usize = 8;

/// A member's place in the cast, and the task.
type Assignment = (usize, String);

#[derive(Clone, Copy)]
pub enum Declined {
    Malformed,
    AlreadyAsked,
    TooMany,
}

#[derive(Deserialize)]
struct Arguments {
    assignee: String,
    task: String,
}

pub fn tool(prompts: &Prompts, members: &[Agent]) -> Tool {
    let ids: Vec<&str> = members.iter().map(|member| member.id.as_str()).collect();
    let parameters = json!({
        "type": "object",
        "properties": {"assignee": {"type": "string", "enum": ids}, "task": {"type": "string"}},
        "required": ["assignee", "task"],
    });
    Tool { name: NAME.to_owned(), description: prompt!(prompts, "team/delegate"), parameters: raw(&parameters) }
}

/// What becomes of each call that the leader made in `step`.
pub fn assignments(run: &Run, step: StepId) -> Vec<Result<Assignment, Declined>> {
    let room = if run.step(step).round < MOST_ROUNDS { MOST_TASKS_AT_ONCE } else { 0 };
    let mut accepted: Vec<Assignment> = Vec::new();
    let judge = |call: &ToolCall| {
        let assignment = read(call, &run.brief.cast).ok_or(Declined::Malformed)?;
        let was_done = |done| (run.step(done).agent, &run.step(done).task) == (assignment.0, &assignment.1);
        if accepted.contains(&assignment) || (0..step).filter(|&done| run.reply(done).is_some()).any(was_done) {
            return Err(Declined::AlreadyAsked);
        }
        if accepted.len() >= room {
            return Err(Declined::TooMany);
        }
        accepted.push(assignment.clone());
        Ok(assignment)
    };
    run.reply(step).into_iter().flat_map(|reply| &reply.calls).map(judge).collect()
}

fn read(call: &ToolCall, cast: &[Agent]) -> Option<Assignment> {
    let Arguments { assignee, task } = serde_json::from_str(&call.arguments).ok().filter(|_| call.name == NAME)?;
    let assignee = assignee.trim().trim_start_matches('@');
    let member = cast.iter().position(|agent| agent.id.eq_ignore_ascii_case(assignee) || agent.name == assignee)?;
    (member != LEADER && !task.trim().is_empty()).then(|| (member, task.trim().to_owned()))
}
