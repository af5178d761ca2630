//! The assistant's turn, whichever door it comes through: which model it goes to, what that is told, and how it ends.

use jiff::Timestamp;

use crate::agent::history::History;
use crate::agent::{self, prompt, rules};
use crate::models::routing::{self, Verdict};
use crate::models::{Message, Request, Wish};
use crate::people;
use crate::runs::{Brief, Next, Outcome, Policy, Run, Status, Step, StepId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader};
use crate::text::{Language, say, shorten};

pub const KIND: &str = "chat";
const LONGEST_TITLE: usize = 80;

/// A follow-up stays with the model that answered last, and a pin outranks all.
pub fn choose(reader: &impl Reader, history: &History, text: &str) -> store::Result<(Verdict, Wish)> {
    let last = history.latest(reader)?.map(|(_, exchange)| exchange);
    let verdict = routing::classify_after(last.as_ref().and_then(|last| Some(last.verdict.as_ref()?.class)), text);
    let same = last.as_ref().filter(|_| verdict.is_follow_up).and_then(|last| last.model()).map(str::to_owned);
    let wish = Wish { class: verdict.class, model: history.pin(reader)?.or(same), agent: None };
    Ok((verdict, wish))
}

/// The brief of a run that `actor` starts in a conversation, so far without a cast.
pub fn brief(
    reader: &impl Reader,
    services: &Services,
    history: &History,
    actor: OwnerId,
    language: Language,
) -> store::Result<Brief> {
    let chosen = people::get(reader, history.owner)?.and_then(|party| party.language);
    let language_rule =
        chosen.map(|language| prompt!(services.prompts, "agent/language", language = language.english_name()));
    Ok(Brief {
        kind: KIND.to_owned(),
        title: String::new(),
        goal: String::new(),
        rules: language_rule.into_iter().chain(rules::texts(reader, history.owner)?).collect(),
        cast: Vec::new(),
        wish: Wish { model: history.pin(reader)?, ..Wish::default() },
        actor,
        conversation: history.conversation.clone(),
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

/// `person` is whom it talks to, unless that is a group.
pub fn system_prompt(services: &Services, brief: &Brief, person: Option<&str>) -> String {
    let (prompts, chains) = (&services.prompts, &services.models.chains);
    let mut system =
        person.map_or_else(|| prompt!(prompts, "chat/group"), |name| prompt!(prompts, "chat/private", name = name));
    let agent = brief
        .wish
        .agent
        .as_deref()
        .or(chains.of_class(brief.wish.class).first().map(|member| &*member.name))
        .unwrap_or_default();
    let shipped = agent::catalogue().find(|(id, _)| *id == agent).map(|(_, persona)| persona);
    if let Some(persona) = chains.agent(agent).and_then(|agent| agent.persona.as_deref()).or(shipped) {
        system += &format!("\n\n{}", prompt!(prompts, "chat/persona", persona = persona.trim()));
    }
    prompts.with_rules(system, &brief.rules)
}

/// The Markdown that ends a run, whatever became of it.
pub fn conclusion(run: &Run, outcome: &Outcome) -> String {
    let language = run.brief.language;
    match outcome {
        Outcome::Answered(text) if run.replies().last().is_some_and(|(_, reply)| reply.is_cut_off) => {
            format!("{text}\n\n{}", say!(language, "cut-off"))
        }
        Outcome::Answered(text) => text.clone(),
        Outcome::Failed(failure) => format!("⚠️ {}\n\n{}", failure.explain(language), say!(language, "retry-hint")),
        Outcome::Stopped => say!(language, "stopped"),
        Outcome::Paused(cap) => format!("⏸ {}", cap.explain(language)),
        Outcome::Parked => say!(language, "parked"),
    }
}

/// A run of one step.
pub struct OneAnswer(pub Request);

impl Policy for OneAnswer {
    fn next(&self, run: &Run) -> Option<Next> {
        match run.steps().next().map(|step| run.status(step)) {
            None => Some(Next::Steps(vec![Step::default()])),
            Some(Status::Open) => None,
            Some(Status::Finished { reply, .. }) => Some(Next::End(Outcome::Answered(reply.text.clone()))),
            Some(Status::Failed(failure)) => Some(Next::End(Outcome::Failed(failure.clone()))),
        }
    }

    fn request(&self, _: &Run, _: StepId) -> Request {
        self.0.clone()
    }
}

/// What a turn adds to the history after its question, and whether the exchange must be hidden from models.
/// `written` is what had been streamed.
pub fn remembered(run: &Run, outcome: &Outcome, written: &str) -> (Option<Message>, bool) {
    match outcome {
        Outcome::Answered(_) => (run.replies().last().map(|(_, reply)| Message::Assistant(reply.clone())), false),
        Outcome::Stopped if !written.is_empty() => (Some(Message::assistant(written)), false),
        Outcome::Failed(failure) => (None, failure.blames_the_message()),
        Outcome::Stopped | Outcome::Paused(_) | Outcome::Parked => (None, true),
    }
}
