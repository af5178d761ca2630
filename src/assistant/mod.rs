//! The assistant's turn, whichever door it comes through: which model it goes to, what that is told, and how it ends.

mod answering;
mod compaction;
mod seat;

use std::collections::BTreeSet;

use jiff::Timestamp;

pub use self::answering::{Answering, Asking, written};
pub use self::seat::{take_role, take_seat};
use crate::agent::history::History;
use crate::agent::{self, prompt, rules};
use crate::models::Wish;
use crate::models::routing::{self, Verdict};
use crate::people;
use crate::route::Origin;
use crate::runs::{Brief, Outcome, Run, StepId, Voice};
use crate::services::Services;
use crate::store::{self, Reader};
use crate::text::{say, shorten};

pub const KIND: &str = "chat";
const LONGEST_TITLE: usize = 80;
const LONGEST_NAMES: usize = 300;

/// A follow-up stays with the model that answered last, and a pin outranks all.
pub fn choose(reader: &impl Reader, history: &History, text: &str) -> store::Result<(Verdict, Wish)> {
    let last = history.latest(reader)?.map(|(_, exchange)| exchange);
    let verdict = routing::classify_after(last.as_ref().and_then(|last| Some(last.verdict.as_ref()?.class)), text);
    let same = last.as_ref().filter(|_| verdict.is_follow_up).and_then(|last| last.model()).map(str::to_owned);
    let wish = Wish { class: verdict.class, model: history.pin(reader)?.or(same), ..Wish::default() };
    Ok((verdict, wish))
}

/// The brief of a run that starts at `origin`, so far without a cast.
pub fn brief(reader: &impl Reader, services: &Services, origin: &Origin) -> store::Result<Brief> {
    let (history, actor, language) = (origin.history(), origin.actor, origin.language);
    let chosen = people::get(reader, history.owner)?.and_then(|party| party.language);
    let language_rule =
        chosen.map(|language| prompt!(services.prompts, "agent/language", language = language.english_name()));
    Ok(Brief {
        kind: KIND.to_owned(),
        title: String::new(),
        goal: String::new(),
        rules: language_rule.into_iter().chain(rules::texts(reader, &rules::Book::of_chat(history.owner))?).collect(),
        cast: Vec::new(),
        media: Vec::new(),
        wish: Wish { model: history.pin(reader)?, ..Wish::default() },
        actor,
        voice: Voice::Anyone,
        conversation: history.conversation,
        language,
        started_at: Timestamp::now(),
    })
}

impl Brief {
    /// For a panel or a team.
    pub fn convening(self, kind: &str, cast: Vec<agent::Agent>, title: &str, goal: String) -> Self {
        let wish = Wish { class: routing::classify(title).class, ..self.wish };
        Self { kind: kind.to_owned(), title: shorten(title, LONGEST_TITLE), goal, cast, wish, ..self }
    }
}

/// The Markdown that ends a run, whatever became of it.
pub fn conclusion(run: &Run, outcome: &Outcome) -> String {
    let hint = matches!(outcome, Outcome::Failed(_)).then(|| format!("\n\n{}", say!(run.brief.language, "retry-hint")));
    without_hint(run, outcome) + &hint.unwrap_or_default()
}

/// As [`conclusion`], for where `/retry` does not reach.
pub fn without_hint(run: &Run, outcome: &Outcome) -> String {
    let language = run.brief.language;
    match outcome {
        Outcome::Answered(text) => [text.clone()].into_iter().chain(caveats(run)).collect::<Vec<_>>().join("\n\n"),
        Outcome::Failed(failure) => format!("⚠️ {}", what_failed(run).unwrap_or_else(|| failure.explain(language))),
        Outcome::Stopped => say!(language, "stopped"),
        Outcome::Paused(cap) => format!("⏸ {}", cap.explain(language)),
        Outcome::Parked => say!(language, "parked"),
        Outcome::Waiting => say!(language, "awaits-approval"),
        Outcome::Abandoned(why) => format!("⚠️ {why}"),
    }
}

/// What an answer lacks.
pub fn caveats(run: &Run) -> Vec<String> {
    let (language, is_convened) = (run.brief.language, !run.brief.cast.is_empty());
    let is_cut_off = match is_convened {
        true => run.replies().any(|(_, reply)| reply.is_cut_off),
        false => run.replies().last().is_some_and(|(_, reply)| reply.is_cut_off),
    };
    let work = |step: StepId| (run.step(step).agent, &run.step(step).task);
    let is_made_good =
        |step| !work(step).1.is_empty() && run.replies().any(|(later, _)| later > step && work(later) == work(step));
    let failures = Vec::from_iter(run.failures().filter(|&(step, _)| is_convened && !is_made_good(step)));
    let missing = failures.last().map(|(_, failure)| {
        let names = names(run, failures.iter().map(|&(step, _)| step));
        format!("{} {}", say!(language, "steps-failed", names = names), failure.explain(language))
    });
    is_cut_off.then(|| say!(language, "cut-off")).into_iter().chain(missing).collect()
}

/// Whose steps a panel or a team is held up by, and why.
fn what_failed(run: &Run) -> Option<String> {
    let (language, first) = (run.brief.language, run.obstacles().next().filter(|_| !run.brief.cast.is_empty())?);
    let (_, failure) = run.failures().find(|(step, _)| *step == first)?;
    Some(format!(
        "{} {}",
        say!(language, "step-failed", names = names(run, run.obstacles())),
        failure.explain(language)
    ))
}

fn names(run: &Run, steps: impl Iterator<Item = StepId>) -> String {
    let names = BTreeSet::from_iter(steps.map(|step| run.agent(step).name.as_str()));
    shorten(&Vec::from_iter(names).join(", "), LONGEST_NAMES)
}
