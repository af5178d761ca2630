//! The policy of a turn: a summary of the history if it is time for one, and then one answer, with tools.

use std::sync::Arc;

use jiff::Timestamp;

use super::compaction::{self, Room};
use crate::agent::history::{Exchange, Window};
use crate::agent::memory::notes;
use crate::agent::{self, prompt};
use crate::models::routing::Verdict;
use crate::models::{AT_WORK, Message, Options, Request, ToolChoice};
use crate::people;
use crate::route::Origin;
use crate::runs::{Brief, Next, Outcome, Policy, Round, Run, RunId, Status, Step, StepId, Toolbox, must_conclude};
use crate::schedule::zones;
use crate::services::Services;
use crate::store::{self, Reader, Rider};
use crate::text::say;
use crate::tools::{Kit, Scope};

/// What a door asks of the assistant.
pub struct Asking {
    pub origin: Origin,
    pub scope: Scope,
    /// The question, and any prompt, tools and options of the caller's own.
    pub request: Request,
    /// Whether the conversation's history is read.
    pub remembers: bool,
    /// The position of an exchange that this one takes the place of.
    pub replaces: Option<u64>,
    pub verdict: Option<Verdict>,
}

pub struct Answering {
    pub(super) kit: Arc<Kit>,
    /// So far without history or rounds.
    request: Request,
    window: Window,
    room: Room,
    replaces: Option<u64>,
    /// The exchange that it replaces has an answer, which only another may displace.
    had_answer: bool,
    verdict: Option<Verdict>,
}

impl Answering {
    pub fn new(
        reader: &impl Reader,
        services: &Arc<Services>,
        brief: &Brief,
        asking: &Asking,
    ) -> store::Result<Arc<Self>> {
        // The caller's own prompt follows ours, which so stays a stable prefix.
        let system = |kit: &Kit| format!("{}\n\n{}", system_prompt(kit, brief), asking.request.system);
        Self::with_prompt(reader, services, brief, asking, system).map(Arc::new)
    }

    /// The caller's prompt takes the place of the assistant's, and its tools come first. It can do without them all.
    pub(super) fn in_role(
        reader: &impl Reader,
        services: &Arc<Services>,
        brief: &Brief,
        asking: &Asking,
    ) -> store::Result<Self> {
        let system = |kit: &Kit| {
            let guide = kit.guide(services.memory.workspaces.find(&kit.owner).as_ref());
            let parts = [asking.request.system.clone()].into_iter().chain(guide).chain([today(kit, brief)]);
            services.prompts.with_rules(Vec::from_iter(parts).join("\n\n"), &brief.rules)
        };
        let mut answering = Self::with_prompt(reader, services, brief, asking, system)?;
        answering.request.tools.rotate_right(asking.request.tools.len());
        answering.request.tools_are_optional = true;
        Ok(answering)
    }

    fn with_prompt(
        reader: &impl Reader,
        services: &Arc<Services>,
        brief: &Brief,
        asking: &Asking,
        system: impl Fn(&Kit) -> String,
    ) -> store::Result<Self> {
        let Asking { origin, scope, request, remembers, replaces, verdict } = asking;
        let (owner, actor) = (people::known(reader, origin.owner)?, people::known(reader, origin.actor)?);
        let foreign = request.tools.iter().map(|tool| tool.name.clone()).collect();
        let kit = Kit {
            services: Arc::clone(services),
            origin: origin.clone(),
            owner,
            actor,
            scope: scope.clone(),
            foreign,
            allowance: Default::default(),
        };
        let mut window = if *remembers { origin.history().window(reader)? } else { Window::default() };
        let had_answer =
            window.exchanges.iter().any(|(position, exchange)| Some(*position) == *replaces && exchange.is_answered());
        window.exchanges.retain(|(position, _)| replaces.is_none_or(|replaced| *position < replaced));
        let tools = [kit.offered(), request.tools.clone()].concat();
        let system = system(&kit).trim_end().to_owned();
        let request = Request { system, tools, tools_are_optional: request.tools.is_empty(), ..request.clone() };
        let room = Room::of(&services.models.chains, &brief.wish);
        Ok(Self {
            kit: Arc::new(kit),
            request,
            window,
            room,
            replaces: *replaces,
            had_answer,
            verdict: verdict.clone(),
        })
    }

    /// The cut and the summary that this run has made, if it has.
    fn summary(&self, run: &Run) -> Option<(u64, String)> {
        let (cut, reply) = run.replies().find_map(|(step, reply)| Some((cut_of(run, step)?, reply)))?;
        (!reply.text.trim().is_empty()).then(|| (cut, self.window.with_open_tasks(&reply.text, cut)))
    }

    fn history(&self, summary: Option<&String>, positions: impl std::ops::RangeBounds<u64>) -> Vec<Vec<Message>> {
        let summary = summary
            .map(|summary| vec![Message::User(prompt!(self.kit.services.prompts, "agent/summary", summary = summary))]);
        let shown = self
            .window
            .exchanges
            .iter()
            .filter(|(position, exchange)| positions.contains(position) && !exchange.is_hidden);
        summary.into_iter().chain(shown.map(|(_, exchange)| exchange.messages.clone())).collect()
    }

    /// `more` follows the question.
    pub(super) fn answer(&self, summary: Option<(u64, String)>, more: Vec<Message>, rounds: &[Round]) -> Request {
        let (prompts, mut request) = (&self.kit.services.prompts, self.request.clone());
        request.history = match summary {
            Some((cut, summary)) => self.history(Some(&summary), cut..),
            None => self.history(self.window.summary.as_ref(), ..),
        };
        request.messages.extend(more.into_iter().chain(self.room.fit(prompts, rounds)));
        if must_conclude(rounds) {
            request.messages.push(Message::User(prompt!(prompts, "tools/conclude")));
            request.options.choice = Some(ToolChoice::NoTool);
        } else if !rounds.is_empty() {
            request.options.choice = None;
        }
        request
    }

    /// The change that adds the turn to the history. `written` is what had been streamed.
    /// With `will_be_resent`, a question that came to nothing is shown to no model.
    pub fn remember(&self, run: &Run, id: RunId, outcome: &Outcome, written: &str, will_be_resent: bool) -> Rider {
        let (answer, is_hidden) = match outcome {
            Outcome::Answered(_) => (run.replies().last().map(|(_, reply)| Message::Assistant(reply.clone())), false),
            Outcome::Stopped if !written.is_empty() => (Some(Message::assistant(written)), false),
            Outcome::Failed(failure) => (None, failure.blames_the_message()),
            // What its tools have done stays true.
            Outcome::Stopped => (None, run.calls_made == 0),
            Outcome::Paused(_) | Outcome::Parked | Outcome::Waiting | Outcome::Abandoned(_) => (None, true),
        };
        let is_hidden =
            is_hidden || self.spares_replaced(run) || will_be_resent && answer.is_none() && run.calls_made == 0;
        let rounds = run.steps().flat_map(|step| run.rounds(step)).flat_map(Round::messages);
        let mut messages: Vec<Message> = self.request.messages.iter().cloned().chain(rounds).chain(answer).collect();
        // One that waits for the caller's own tools will be carried on, whole.
        if run.replies().last().is_none_or(|(_, reply)| reply.calls.is_empty()) {
            messages.retain(|message| !matches!(message, Message::Media(_)));
            compaction::shorten_results(&self.kit.services.prompts, &mut messages);
        }
        self.append(run, id, messages, is_hidden, self.summary(run))
    }

    /// As [`Self::remember`], for a subagent, whose steps would only crowd the conversation that sent it.
    pub fn remember_result(&self, run: &Run, id: RunId, result: &str) -> Rider {
        let messages = self.request.messages.iter().cloned().chain([Message::assistant(result)]).collect();
        self.append(run, id, messages, false, None)
    }

    fn spares_replaced(&self, run: &Run) -> bool {
        self.had_answer && !matches!(run.outcome, Some(Outcome::Answered(_)))
    }

    pub(super) fn append(
        &self,
        run: &Run,
        id: RunId,
        messages: Vec<Message>,
        is_hidden: bool,
        summary: Option<(u64, String)>,
    ) -> Rider {
        let (services, history) = (&self.kit.services, self.kit.origin.history());
        let exchange = Exchange {
            run: id,
            actor: run.brief.actor,
            at: Timestamp::now(),
            messages,
            is_hidden,
            verdict: self.verdict.clone(),
        };
        let replaces = self.replaces.filter(|_| !self.spares_replaced(run));
        let memory = Arc::clone(&services.memory);
        Arc::new(move |tx| {
            replaces.map_or(Ok(()), |position| history.remove(tx, position))?;
            summary.clone().map_or(Ok(()), |(cut, summary)| history.compact(tx, cut, Some(summary)))?;
            let (memory, owner) = (Arc::clone(&memory), history.owner);
            tx.after_commit(move || memory.note_exchange(owner));
            history.append(tx, &exchange)
        })
    }
}

/// What a turn had written of its answer when it ended.
pub fn written(live: &str) -> &str {
    if live.starts_with(AT_WORK) { "" } else { live.trim() }
}

/// A step that summarises has for its task the position that it summarises up to.
fn cut_of(run: &Run, step: StepId) -> Option<u64> {
    run.step(step).task.parse().ok()
}

impl Policy for Answering {
    fn next(&self, run: &Run) -> Option<Next> {
        let Some(last) = run.steps().last() else {
            let summarising = self.room.cut(&self.window).map(|cut| Step { task: cut.to_string(), ..Step::default() });
            let answering = Step { after: Vec::from_iter(summarising.as_ref().map(|_| 0)), ..Step::default() };
            return Some(Next::Steps(summarising.into_iter().chain([answering]).collect()));
        };
        Some(Next::End(match run.status(last) {
            Status::Open => return None,
            Status::Finished { reply, .. } if reply.text.trim().is_empty() && must_conclude(run.rounds(last)) => {
                Outcome::Answered(say!(run.brief.language, "tools-looped"))
            }
            Status::Finished { reply, .. } => Outcome::Answered(reply.text.clone()),
            Status::Failed(failure) | Status::Skipped(failure) => Outcome::Failed(failure.clone()),
        }))
    }

    fn request(&self, run: &Run, step: StepId) -> Request {
        // With the same start as the turns before it, so that the vendor's cache serves it.
        if let Some(cut) = cut_of(run, step) {
            return Request {
                history: self.history(self.window.summary.as_ref(), ..cut),
                messages: vec![Message::User(prompt!(self.kit.services.prompts, "agent/compact"))],
                options: Options { choice: Some(ToolChoice::NoTool), ..Options::default() },
                ..self.request.clone()
            };
        }
        self.answer(self.summary(run), Vec::new(), run.rounds(step))
    }

    fn toolbox(&self, run: &Run, step: StepId) -> Option<Arc<dyn Toolbox>> {
        self.is_heard(run, step).then(|| Arc::clone(&self.kit) as _)
    }

    fn is_heard(&self, run: &Run, step: StepId) -> bool {
        cut_of(run, step).is_none()
    }
}

/// What changes least comes first.
fn system_prompt(kit: &Kit, brief: &Brief) -> String {
    let Services { prompts, models, memory, .. } = &*kit.services;
    let (chains, workspace) = (&models.chains, memory.workspaces.find(&kit.owner));
    let mut parts = vec![if kit.origin.is_group() {
        prompt!(prompts, "chat/group")
    } else {
        prompt!(prompts, "chat/private", name = kit.owner.name)
    }];
    parts.extend(kit.guide(workspace.as_ref()));
    let chain = chains.of_class(brief.wish.class);
    let agent = brief.wish.agent.as_deref().or(chain.first().map(|member| &*member.name)).unwrap_or_default();
    let shipped = agent::catalogue().find(|(id, _)| *id == agent).map(|(_, persona)| persona);
    let persona = chains.agent(agent).and_then(|agent| agent.persona.as_deref()).or(shipped);
    parts.extend(persona.map(|persona| prompt!(prompts, "chat/persona", persona = persona.trim())));
    parts.extend(workspace.iter().flat_map(|workspace| notes::for_prompt(prompts, workspace, agent)));
    parts.push(today(kit, brief));
    prompts.with_rules(parts.join("\n\n"), &brief.rules)
}

fn today(kit: &Kit, brief: &Brief) -> String {
    let today = brief.started_at.to_zoned_datetime(zones::get(kit.owner.zone.as_deref()));
    prompt!(kit.services.prompts, "agent/today", date = today.strftime("%A %F"))
}
