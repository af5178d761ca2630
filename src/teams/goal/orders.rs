//! All that a step is told. It is written into the log as the step is added, so later edits do not reach it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::delegation::MOST_ANCESTORS;
use super::dispatch::{Dispatcher, MOST_TURNS};
use super::{Fill, LEAD, Slot, State, ThreadId};
use crate::agent::{prompt, rules};
use crate::denial::Granted;
use crate::models::{Message, Options};
use crate::runs::{Run, StepId};
use crate::teams::git::Worktree;
use crate::teams::roster::FILE_NAMES;
use crate::teams::runtimes::{Runtime, Search};
use crate::teams::{Member, costs, mail, plans, templates};
use crate::text::shorten;
use crate::{people, store};

/// In characters, of each result that a member is shown without having asked for it.
const LONGEST_EARLIER_WORK: usize = 30_000;
const MOST_EARLIER_WORKS: usize = 16;
const MOST_MESSAGES_READ: usize = 50;
const MOST_REMARKS: usize = 6;
const LONGEST_REMARK: usize = 3000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Orders {
    Turn(Box<Turn>),
    /// Sends the files, and says what there is to merge.
    Collect {
        worktrees: Vec<Worktree>,
        files: Vec<String>,
    },
    Merge(Vec<Worktree>),
}

#[derive(Serialize, Deserialize)]
pub struct Turn {
    pub thread: ThreadId,
    /// The same thread's turn before it.
    pub previous: Option<StepId>,
    pub system: String,
    /// They follow the system prompt, and whatever a seat adds to it.
    pub rules: Vec<String>,
    /// What is new since that.
    pub messages: Vec<Message>,
    pub runtime: Runtime,
    /// The label of the workers that take it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
    pub model: Option<String>,
    pub temperature: Option<f64>,
    /// Whom it may delegate to.
    pub others: Vec<String>,
    pub team: (u64, String),
    /// Its id and type.
    pub agent: (String, String),
    pub leads: bool,
    pub worktree: Option<Worktree>,
    /// Branches whose work it builds on.
    pub bases: Vec<String>,
    pub folder: Option<PathBuf>,
    pub dollars_left: Option<f64>,
}

impl Orders {
    pub fn of(run: &Run, step: StepId) -> Option<Self> {
        serde_json::from_str(&run.step(step).orders).ok()
    }
}

impl Turn {
    pub fn options(&self) -> Options {
        Options { temperature: self.temperature, ..Options::default() }
    }

    pub fn of(run: &Run, step: StepId) -> Option<Self> {
        if let Orders::Turn(turn) = Orders::of(run, step)? { Some(*turn) } else { None }
    }
}

impl Dispatcher<'_> {
    pub fn turn(&mut self, id: ThreadId, member: &Member) -> Granted<Turn> {
        let (team, services, language) = (self.team, self.services, self.goal.origin.language);
        let actor = people::known(self.tx, self.goal.origin.actor)?;
        let available =
            member.runtime.clone().available_on(member.on.as_deref(), services, &actor, &Search::default(), language);
        let (is_available, runtime) = (available.is_ok(), available.unwrap_or_default());
        let is_process = matches!(runtime, Runtime::Process(_));
        let worktree_of =
            |name: &str| Worktree::of(services, team, name).filter(|_| is_process && self.goal.uses_worktrees);
        let (thread, worktree) = (&self.goal.threads[id], worktree_of(&member.name));
        let sources = thread.awaited().map(|other| &self.goal.threads[other]);
        let sources = sources
            .filter(|other| other.state == State::Done)
            .filter_map(|other| worktree_of(&self.goal.cast[other.agent?].name));
        let bases = std::collections::BTreeSet::from_iter(sources.map(|source| source.branch)).into_iter().collect();
        let may_delegate = id == LEAD || self.goal.ancestors(id) < MOST_ANCESTORS;
        let is_below = |other: &&Member| self.goal.assignee(id, &other.name).is_some();
        let others = Vec::from_iter(self.lineup.iter().filter(|_| may_delegate).filter(is_below));
        let leads = self.lineup.first().is_some_and(|leader| leader.id == member.id);
        Ok(Turn {
            thread: id,
            previous: thread.last,
            system: self.system(id, member, leads, &others, &runtime)?,
            rules: [self.news.rules.clone(), rules::texts(self.tx, &team.book())?].concat(),
            others: others.iter().map(|other| other.handle().to_owned()).collect(),
            on: member.on.clone().filter(|_| is_available),
            model: member.model.clone().filter(|_| is_available),
            temperature: member.temperature,
            runtime,
            team: (team.key, team.name.clone()),
            agent: (member.id.clone(), member.kind.clone()),
            leads,
            worktree,
            bases,
            folder: self.goal.folder.clone(),
            dollars_left: costs::cents_left(self.tx, team)?.map(|cents| cents / 100.0),
            messages: self.news_for(id, member)?,
        })
    }

    /// What changes least comes first.
    fn system(
        &self,
        id: ThreadId,
        member: &Member,
        leads: bool,
        others: &[&Member],
        runtime: &Runtime,
    ) -> store::Result<String> {
        let (prompts, team, name) = (&self.services.prompts, self.team, &member.name);
        let files = FILE_NAMES[..4]
            .iter()
            .map(|file| member.file(self.tx, team.owner, file))
            .collect::<store::Result<Vec<_>>>()?;
        let soul = templates::expand(&files[0], [&self.news.goal, &team.name, name]);
        let persona = format!("{} {soul}", member.role).trim().to_owned();
        let mut parts = vec![match leads && id == LEAD {
            true => prompt!(prompts, "team/leader", team = team.name, name = name, persona = persona),
            false => prompt!(prompts, "team/member", name = name, persona = persona),
        }];
        // As they were generated, these three say nothing that is not said here.
        parts.extend(
            FILE_NAMES[1..]
                .iter()
                .zip(&files[1..])
                .filter(|(file, _)| member.edited.iter().any(|edited| edited == *file))
                .map(|(_, text)| text.clone()),
        );
        let roster = Vec::from_iter(others.iter().map(|other| {
            format!("- {}: {}", other.handle(), if other.role.is_empty() { &other.kind } else { &other.role })
        }));
        parts.extend((!roster.is_empty()).then(|| prompt!(prompts, "team/roster", roster = roster.join("\n"))));
        parts.extend((!roster.is_empty() && *runtime != Runtime::Native).then(|| prompt!(prompts, "team/tags")));
        if runtime.reaches_board() {
            let [team, name] = [&team.name, name].map(|word| shlex::try_quote(word).unwrap_or_default());
            parts.push(prompt!(prompts, "team/cli", team = team, name = name));
        }
        parts.extend(team.brief(self.tx)?.filter(|_| leads || team.lead.as_ref() == Some(&member.id)));
        let intro = Some(&team.onboarding.user_intro_text).filter(|intro| id == LEAD && !intro.is_empty());
        parts.extend(intro.map(|intro| prompt!(prompts, "team/user", text = intro)));
        Ok(parts.join("\n\n"))
    }

    fn result(&self, id: ThreadId) -> store::Result<(String, &str, String)> {
        let thread = &self.goal.threads[id];
        let (task, name) =
            (thread.task.clone().unwrap_or_default(), thread.agent.map_or("", |agent| &self.goal.cast[agent].name));
        let text = self.board.result(self.tx, &task)?.unwrap_or_default();
        let text = if thread.state == State::Done {
            text
        } else {
            prompt!(self.services.prompts, "team/member-failed", why = text)
        };
        Ok((task, name, text))
    }

    /// The goal, whatever the thread builds on, and its task.
    fn opening(&self, id: ThreadId) -> store::Result<Vec<String>> {
        let (prompts, thread, mut texts) = (&self.services.prompts, &self.goal.threads[id], Vec::new());
        if id == LEAD && !self.team.is_general() {
            let history = mail::latest(self.tx, self.team, super::MOST_TASKS)?;
            let talk = history
                .iter()
                .rev()
                .skip_while(|said| said.from != mail::USER)
                .skip(1)
                .filter(|said| [&said.from, &said.to].contains(&&mail::USER.to_owned()));
            let mut talk = Vec::from_iter(
                talk.take(MOST_REMARKS)
                    .map(|said| format!("{}: {}", said.from, shorten(&said.content, LONGEST_REMARK))),
            );
            talk.reverse();
            texts.extend((!talk.is_empty()).then(|| prompt!(prompts, "team/before", text = talk.join("\n\n"))));
        }
        texts.push(if id == LEAD && texts.is_empty() {
            self.news.goal.clone()
        } else {
            prompt!(prompts, "team/goal", goal = self.news.goal)
        });
        let recent =
            thread.reads.iter().rev().take(MOST_EARLIER_WORKS).rev().filter(|other| !thread.needs.contains(other));
        for &other in recent.chain(&thread.needs).filter(|&&other| self.goal.threads[other].state == State::Done) {
            let (_, name, work) = self.result(other)?;
            let work = if thread.needs.contains(&other) { work } else { shorten(&work, LONGEST_EARLIER_WORK) };
            texts.push(prompt!(prompts, "team/earlier-work", name = name, work = work));
        }
        for task in if id == LEAD { &self.goal.own_tasks[..] } else { thread.task.as_slice() } {
            texts.extend(self.board.get(self.tx, task)?.map(|task| prompt!(prompts, "team/task", task = task.text())));
        }
        Ok(texts)
    }

    /// Empties the thread's slots and the member's inbox.
    fn news_for(&mut self, id: ThreadId, member: &Member) -> store::Result<Vec<Message>> {
        let (prompts, mut results) = (&self.services.prompts, Vec::new());
        let mut texts = if self.goal.threads[id].last.is_none() { self.opening(id)? } else { Vec::new() };
        for Slot { call, fill } in std::mem::take(&mut self.goal.threads[id].slots) {
            let text = match fill {
                Fill::Text(text) => text,
                Fill::Child(child) => self
                    .result(child)
                    .map(|(task, name, text)| prompt!(prompts, "team/result", id = task, name = name, text = text))?,
                Fill::Plan => match plans::latest(self.tx, self.team, &member.name)? {
                    Some(plan) if plan.is_approved == Some(false) => {
                        self.goal.threads[id].knows_of_rejection = true;
                        prompt!(prompts, "team/plan-rejected", feedback = plan.feedback)
                    }
                    plan => prompt!(
                        prompts,
                        "team/plan-approved",
                        feedback = plan.map(|plan| plan.feedback).unwrap_or_default()
                    ),
                },
            };
            match call {
                Some(call) => results.push(Message::ToolResult { call, text }),
                None => texts.push(text),
            }
        }
        let inbox = mail::receive(self.tx, self.team, &member.name, MOST_MESSAGES_READ)?;
        let is_news = |said: &&mail::Message| {
            !matches!(
                said.r#type,
                mail::Kind::PlanApprovalRequest | mail::Kind::PlanApproved | mail::Kind::PlanRejected
            )
        };
        texts.extend(
            inbox
                .iter()
                .filter(is_news)
                .map(|said| prompt!(prompts, "team/message", name = said.from, text = said.content)),
        );
        let thread = &mut self.goal.threads[id];
        let steers = prompts.steers(&self.news.steers[std::mem::replace(&mut thread.steers, self.news.steers.len())..]);
        let last_call = (thread.turns == MOST_TURNS).then(|| Message::User(prompt!(prompts, "team/report-now")));
        Ok(results.into_iter().chain(texts.into_iter().map(Message::User)).chain(steers).chain(last_call).collect())
    }
}
