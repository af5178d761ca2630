//! A team on a goal: the leader delegates, members work in parallel, and the leader delegates more or reports.

mod delegate;

use std::sync::Arc;

use self::delegate::Declined;
use crate::agent::{Agent, GENERAL_TEAM, Prompts, prompt};
use crate::models::{Message, Request, Wish, routing};
use crate::runs::{Next, Outcome, Playbook, Policy, Run, Status, Step, StepId};
use crate::text::{Language, say, shorten};

pub const KIND: &str = "team";
/// The leader's place in the cast.
const LEADER: usize = 0;
const MOST_ROUNDS: u32 = 4;

pub fn cast(language: Language) -> Vec<Agent> {
    GENERAL_TEAM.cast(language)
}

pub struct Team(pub Arc<Prompts>);

impl Policy for Team {
    fn next(&self, run: &Run) -> Option<Next> {
        // Each round ends in a step of the leader's, so that is always the last.
        let Some(last) = run.steps().next_back() else { return Some(Next::Steps(vec![Step::default()])) };
        let round = run.step(last).round + 1;
        let (heard, reply) = match run.status(last) {
            Status::Open => return None,
            Status::Failed(failure) | Status::Skipped(failure) => {
                return Some(Next::End(Outcome::Failed(failure.clone())));
            }
            Status::Finished { heard, reply } => (*heard, reply),
        };
        let delegates = !reply.calls.is_empty() && round <= MOST_ROUNDS;
        if !delegates && heard == run.steers.len() {
            return Some(Next::End(Outcome::Answered(self.report(run, last))));
        }
        let assign = |(agent, task)| Step { agent, round, task, after: vec![last], ..Step::default() };
        let mut steps: Vec<Step> = delegate::assignments(run, last).into_iter().flatten().map(assign).collect();
        steps.push(Step { agent: LEADER, round, after: (last..=last + steps.len()).collect(), ..Step::default() });
        Some(Next::Steps(steps))
    }

    /// A member's task may call for another model than the goal does.
    fn wish(&self, run: &Run, step: StepId) -> Wish {
        let (wish, Step { agent, task, .. }) = (run.wish_of(step), run.step(step));
        if *agent == LEADER { wish } else { Wish { class: routing::classify(task).class, ..wish } }
    }

    fn request(&self, run: &Run, step: StepId) -> Request {
        let (prompts, agent) = (&self.0, run.agent(step));
        if run.step(step).agent != LEADER {
            let system = prompt!(prompts, "team/member", name = agent.name, persona = agent.persona);
            let messages = self.task(run, step);
            return Request { system: prompts.with_rules(system, &run.brief.rules), messages, ..Request::default() };
        }
        let members = &run.brief.cast[LEADER + 1..];
        let roster = members.iter().map(|member| format!("- {}: {}", member.id, member.persona));
        let system =
            prompt!(prompts, "team/leader", persona = agent.persona, roster = roster.collect::<Vec<_>>().join("\n"));
        Request {
            system: prompts.with_rules(system, &run.brief.rules),
            messages: self.leading(run, step),
            tools: vec![delegate::tool(prompts, members)],
            ..Request::default()
        }
    }
}

impl Team {
    /// The leader's side of the run, with each member's work as the result of the call that asked for it.
    fn leading(&self, run: &Run, step: StepId) -> Vec<Message> {
        let (mut messages, mut heard) = (vec![Message::User(run.brief.goal.clone())], 0);
        for turn in (0..=step).filter(|&turn| run.step(turn).agent == LEADER) {
            messages.extend(self.0.steers(&run.steers[std::mem::replace(&mut heard, run.heard_by(turn))..heard]));
            if run.step(turn).round == MOST_ROUNDS {
                messages.push(Message::User(prompt!(self.0, "team/report-now")));
            }
            let Some(reply) = run.reply(turn) else { continue };
            messages.push(Message::Assistant(reply.clone()));
            // The accepted calls became the steps right after this one, in order.
            let mut member_step = turn;
            for (call, assignment) in reply.calls.iter().zip(delegate::assignments(run, turn)) {
                member_step += usize::from(assignment.is_ok());
                let text = match assignment.map(|_| run.reply(member_step)) {
                    Ok(Some(work)) => work.text.clone(),
                    Ok(None) => prompt!(self.0, "team/member-failed"),
                    Err(Declined::Malformed) => prompt!(self.0, "team/bad-call"),
                    Err(Declined::AlreadyAsked) => prompt!(self.0, "team/already-asked"),
                    Err(Declined::TooMany) => prompt!(self.0, "team/too-many"),
                };
                messages.push(Message::ToolResult { call: call.id.clone(), text });
            }
        }
        messages
    }

    /// A member gets the goal, the work of earlier rounds, and its task.
    fn task(&self, run: &Run, step: StepId) -> Vec<Message> {
        let Step { round, task, .. } = run.step(step);
        let earlier =
            run.replies().filter(|&(done, _)| run.step(done).agent != LEADER && run.step(done).round < *round);
        let earlier = earlier
            .map(|(done, work)| prompt!(self.0, "team/earlier-work", name = run.agent(done).id, work = work.text));
        let goal = prompt!(self.0, "team/goal", goal = run.brief.goal);
        let texts = [goal].into_iter().chain(earlier).chain([prompt!(self.0, "team/task", task = task)]);
        texts.map(Message::User).chain(self.0.steers(&run.steers)).collect()
    }

    /// A leader that will not stop delegating leaves no report, and the members' work stands in for it.
    fn report(&self, run: &Run, last: StepId) -> String {
        match run.reply(last) {
            Some(reply) if reply.calls.is_empty() => reply.text.clone(),
            _ => [say!(run.brief.language, "team-no-report")]
                .into_iter()
                .chain(self.posts(run))
                .collect::<Vec<_>>()
                .join("\n\n"),
        }
    }
}

impl Playbook for Team {
    fn emblem(&self) -> &'static str {
        "🐪"
    }

    fn phase(&self, run: &Run) -> String {
        let (language, round) = (run.brief.language, run.current_round(usize::MAX));
        match run.ready().first() {
            Some(&step) if run.step(step).agent != LEADER => say!(language, "team-working", tasks = round.len() - 1),
            _ if round.start == 0 => say!(language, "team-planning"),
            _ => say!(language, "team-reviewing"),
        }
    }

    fn posts(&self, run: &Run) -> Vec<String> {
        let work = run.replies().filter(|&(step, _)| run.step(step).agent != LEADER);
        let show = |(step, work): (StepId, &crate::models::Reply)| {
            let task = shorten(&run.step(step).task, 200);
            format!(
                "{}\n{}",
                say!(run.brief.language, "team-post", name = run.agent(step).name, task = task),
                work.text
            )
        };
        work.map(show).collect()
    }
}
