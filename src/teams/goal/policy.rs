//! The policy of a goal. Its steps come from [`dispatch`], each with its orders, and this carries those out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::dispatch::{self, Ended, News};
use super::handover;
use super::orders::{Orders, Turn};
use super::work::Shift;
use super::{Goal, LEAD, ending};
use crate::agent::prompt;
use crate::assistant::{self, Asking};
use crate::config::OPENCLAW;
use crate::models::{
    Failure, FaultKind, Listener, Message, Outsider, Reply, Request, ToolCall, Usage, Wish, raw, routing,
};
use crate::oasis::language::completions_url;
use crate::route::Origin;
use crate::runs::{
    Brief, Deed, Feed, Journal, Mark, Next, Outcome, Playbook, Policy, Round, Run, RunId, Seat, Status, StepId,
};
use crate::services::Services;
use crate::store::{self, Reader, Rider};
use crate::teams::runtimes::{Pass, Runtime};
use crate::text::{say, shorten};
use crate::tools::{self, Scope};
use crate::workers::Posting;
use crate::workers::wire::JobId;
use crate::{oasis, sessions};

const UNREAD: usize = usize::MAX;
const LONGEST_SPEECH: usize = 64 << 10;

pub struct Crew {
    services: Arc<Services>,
    run: RunId,
    origin: Origin,
    team: u64,
    enabled_tools: Option<Vec<String>>,
    /// How many of the run's marks the board has been told of. Telling it again does no harm.
    marks_fed: AtomicUsize,
    unread: dispatch::Unread,
}

impl Crew {
    pub fn load(reader: &impl Reader, services: &Arc<Services>, journal: &Journal) -> store::Result<Arc<Self>> {
        let (origin, team, enabled_tools) = match Goal::load(reader, journal.owner, journal.id)? {
            Some(goal) => (goal.origin, goal.team, goal.enabled_tools),
            None => (sessions::origin(reader, journal.owner, None)?, 0, None),
        };
        Ok(Arc::new(Self {
            services: Arc::clone(services),
            run: journal.id,
            origin,
            team,
            enabled_tools,
            marks_fed: UNREAD.into(),
            unread: Arc::new(services.engine.watch(team).into()),
        }))
    }

    fn posting(&self, run: &Run, step: StepId, turn: &Turn) -> Option<Arc<Posting>> {
        turn.on.as_ref().map(|label| self.services.workers.posting(label, JobId::of(self.run, run, step)))
    }
}

/// The thread's turns up to this one, oldest first.
fn thread(run: &Run, step: StepId) -> Vec<(StepId, Turn)> {
    let turn = |step| Some((step, Turn::of(run, step)?));
    let mut turns = Vec::from_iter(std::iter::successors(turn(step), |(_, later)| turn(later.previous?)));
    turns.reverse();
    turns
}

/// The files that a step's tools have written, and not sent.
fn files_written(run: &Run, step: StepId) -> Vec<String> {
    let mut files = Vec::new();
    for (name, file) in run.rounds(step).iter().flat_map(Round::succeeded).filter_map(ToolCall::file) {
        files.retain(|known| *known != file);
        files.extend(["write_file", "append_file", "edit_file"].contains(&&*name).then_some(file));
    }
    files
}

impl Policy for Crew {
    fn next(&self, _: &Run) -> Option<Next> {
        None
    }

    fn feed(&self, run: &Run) -> Option<Feed> {
        let fed = self.marks_fed.swap(run.marks().len(), Ordering::Relaxed);
        let ended = run.marks()[if fed == UNREAD { 0 } else { fed }..].iter().filter_map(|(_, mark)| {
            let (Mark::Finished(step) | Mark::Failed(step, _)) = *mark else { return None };
            let result = match run.status(step) {
                Status::Finished { reply, .. } => Ok(reply.clone()),
                Status::Failed(failure) => Err(failure.clone()),
                Status::Open | Status::Skipped(_) => return None,
            };
            Some(Ended { step, result, files: files_written(run, step) })
        });
        let mut usage = vec![Usage::default(); run.brief.cast.len()];
        run.steps().for_each(|step| usage[run.step(step).agent] += run.usage_of(step));
        let news = News {
            goal: run.brief.goal.clone(),
            rules: run.brief.rules.clone(),
            steers: run.steers.clone(),
            language: run.brief.language,
            ended: ended.collect(),
            usage,
            next_step: run.steps().end,
            is_first: fed == UNREAD,
            unread: Arc::clone(&self.unread),
        };
        let (services, owner, id) = (Arc::clone(&self.services), self.origin.owner, self.run);
        Some(Arc::new(move |tx| dispatch::feed(tx, &services, owner, id, &news)))
    }

    fn is_behind(&self) -> bool {
        self.unread.lock().has_changed().unwrap_or(true)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.services.engine.watch(self.team))
    }

    fn outlook(&self) -> Option<watch::Receiver<()>> {
        self.services.workers.changes()
    }

    /// A native member's seat adds to the system prompt, and brings the tools. OpenClaw keeps the earlier turns itself.
    fn request(&self, run: &Run, step: StepId) -> Request {
        let (mut turns, mut messages) = (thread(run, step), Vec::new());
        if let Some((_, turn)) = turns.pop_if(|(_, turn)| turn.runtime == Runtime::OpenClaw) {
            let again = run.cut(step).map(|_| Message::User(prompt!(self.services.prompts, "team/again")));
            return Request {
                options: turn.options(),
                system: self.services.prompts.with_rules(turn.system, &turn.rules),
                messages: turn.messages.into_iter().chain(again).collect(),
                ..Request::default()
            };
        }
        let system = turns.last().map(|(_, turn)| self.services.prompts.with_rules(turn.system.clone(), &turn.rules));
        for (earlier, turn) in turns {
            messages.extend(turn.messages);
            if earlier != step {
                messages.extend(
                    run.rounds(earlier)
                        .iter()
                        .flat_map(Round::messages)
                        .chain(run.reply(earlier).cloned().map(Message::Assistant)),
                );
            }
        }
        Request { system: system.unwrap_or_default(), messages, ..Request::default() }
    }

    fn wish(&self, run: &Run, step: StepId) -> Wish {
        let (wish, task, Some(turn)) = (run.wish_of(step), &run.step(step).task, Turn::of(run, step)) else {
            return run.wish_of(step);
        };
        let openclaw = &self.services.openclaw;
        let url = openclaw
            .url
            .as_ref()
            .filter(|_| turn.runtime == Runtime::OpenClaw)
            .and_then(|url| completions_url(url.as_str()));
        let outsider = url.map(|url| {
            let session = (oasis::SESSION_HEADER.to_owned(), format!("caravan-{}-{}", self.run, turn.thread));
            let headers = [session]
                .into_iter()
                .chain(turn.model.clone().map(|model| ("x-openclaw-model".to_owned(), model)))
                .collect();
            Arc::new(Outsider {
                name: OPENCLAW,
                url,
                key: openclaw.key.clone(),
                headers,
                model: Some("openclaw/default".to_owned()),
                may_be_private: true,
            })
        });
        // A member's task may call for another model than the goal does.
        let class = if turn.thread == LEAD { wish.class } else { routing::classify(task).class };
        let posting = self.posting(run, step, &turn);
        // The chat's choice of model means nothing to a worker.
        Wish {
            class,
            model: turn.model.or(wish.model.filter(|_| posting.is_none())),
            agent: wish.agent,
            outsider,
            remote: posting.map(|posting| posting as _),
        }
    }

    fn seat(&self, run: &Run, step: StepId) -> Option<BoxFuture<'static, store::Result<Arc<dyn Seat>>>> {
        let turn = Turn::of(run, step).filter(|turn| turn.runtime == Runtime::Native)?;
        let mut tools = tools::described(&prompt!(self.services.prompts, "team/tools"));
        tools.retain(|tool| if tool.name == "submit_plan" { turn.thread != LEAD } else { !turn.others.is_empty() });
        let asking = Asking {
            origin: self.origin.clone(),
            scope: Scope { enabled: self.enabled_tools.clone(), is_background: true },
            request: Request { options: turn.options(), system: turn.system, tools, ..Request::default() },
            remembers: false,
            replaces: None,
            verdict: None,
        };
        let brief = Brief { rules: turn.rules, ..run.brief.of_turn(self.wish(run, step)) };
        Some(assistant::take_role(Arc::clone(&self.services), brief, asking).boxed())
    }

    fn work(&self, run: &Run, step: StepId) -> Option<BoxFuture<'static, (Result<Reply, Failure>, Usage)>> {
        let (services, origin) = (Arc::clone(&self.services), self.origin.clone());
        let report = |handover: anyhow::Result<_>| {
            let reply = handover
                .map(|handover: ending::Handover| Reply { text: raw(&handover).get().to_owned(), ..Reply::default() });
            (reply.map_err(|error| Failure::of_no_model(FaultKind::Program, format!("{error:#}"))), Usage::default())
        };
        let turn = match Orders::of(run, step)? {
            Orders::Collect { worktrees, files } => {
                return Some(
                    async move { report(handover::collect(&services, &origin, &worktrees, &files).await) }.boxed(),
                );
            }
            Orders::Merge(worktrees) => {
                return Some(async move { report(Ok(handover::merge(&origin, &worktrees).await)) }.boxed());
            }
            Orders::Turn(turn) => *turn,
        };
        let Runtime::Process(program) = turn.runtime.clone() else { return None };
        // A program is started afresh for each turn, so it is told the whole thread.
        let said = self.request(run, step).messages.into_iter().map(|message| match message {
            Message::Assistant(reply) => prompt!(services.prompts, "team/said", text = reply.text),
            message => message.text().to_owned(),
        });
        let shift = Shift {
            prompt: Vec::from_iter(
                [services.prompts.with_rules(turn.system.clone(), &turn.rules)].into_iter().chain(said),
            )
            .join("\n\n"),
            pass: Pass::new(origin, turn.team.0, run.agent(step).name.clone(), turn.leads, (self.run, step)),
            subject: if turn.thread == LEAD { &run.brief.title } else { &run.step(step).task }.clone(),
            cut: run.cut(step),
            posting: self.posting(run, step, &turn),
            listener: self.listener(run, step)?,
            services,
            turn,
            program,
        };
        Some(shift.work().boxed())
    }

    fn patience(&self, run: &Run, step: StepId) -> Option<Duration> {
        // Its answer comes whole, after whatever tools it uses.
        Turn::of(run, step)
            .filter(|turn| turn.runtime == Runtime::OpenClaw)
            .map(|_| self.services.teams.settings.silence * 3)
    }

    fn listener(&self, run: &Run, step: StepId) -> Option<Arc<dyn Listener>> {
        Some(Arc::new(Speaker {
            services: Arc::clone(&self.services),
            key: (self.team, Turn::of(run, step)?.agent.0),
            run: self.run,
        }))
    }
}

/// Shows a member's text, as it is written, to whoever follows the team's stream.
struct Speaker {
    services: Arc<Services>,
    key: (u64, String),
    run: RunId,
}

impl Listener for Speaker {
    fn hear(&self, more: &str) {
        let speech = &self.services.teams.speech;
        if !speech.is_closed() {
            speech.send_modify(|speech| {
                let (_, text) = speech.entry(self.key.clone()).or_insert((self.run, String::new()));
                text.extend((text.len() < LONGEST_SPEECH).then_some(more));
            });
        }
    }

    fn take_back(&self) -> bool {
        self.services.teams.speech.send_if_modified(|speech| speech.remove(&self.key).is_some());
        true
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.take_back();
    }
}

impl Playbook for Crew {
    fn emblem(&self) -> &'static str {
        "🐪"
    }

    fn phase(&self, run: &Run) -> String {
        let language = run.brief.language;
        let labels = run.ready().iter().filter_map(|&step| Turn::of(run, step)?.on);
        if let Some(waiting) = self.services.workers.waiting_for(labels, language) {
            return waiting;
        }
        match run.ready().iter().filter(|&&step| !run.step(step).task.is_empty()).count() {
            0 if run.gates().next().is_some() => say!(language, "card-waiting"),
            0 if run.steps().len() <= 1 => say!(language, "team-planning"),
            0 => say!(language, "team-reviewing"),
            tasks => say!(language, "team-working", tasks = tasks),
        }
    }

    fn posts(&self, run: &Run) -> Vec<String> {
        let is_work = |&(step, work): &(StepId, &Reply)| {
            run.step(step).deed == Deed::Answer && !run.step(step).task.is_empty() && !work.text.is_empty()
        };
        let show = |(step, work): (StepId, &Reply)| {
            let heading = say!(
                run.brief.language,
                "team-post",
                name = run.agent(step).name,
                task = shorten(&run.step(step).task, 200)
            );
            format!("{heading}\n{}", work.text)
        };
        run.replies().filter(is_work).map(show).collect()
    }

    fn closing(&self, run: &Run) -> Option<Rider> {
        let result =
            assistant::without_hint(run, run.outcome.as_ref().filter(|outcome| **outcome != Outcome::Waiting)?);
        let (services, owner, id) = (Arc::clone(&self.services), self.origin.owner, self.run);
        Some(Arc::new(move |tx| ending::close(tx, &services, owner, id, &result)))
    }
}
