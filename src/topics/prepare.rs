//! Works out all that a topic needs and checks its rights, before anything is stored or paid for.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::denial::{Denial, Granted};
use crate::oasis::{self, Agenda, Estimate, Kind, MOST_FIXED_BYTES, MOST_STEPS_RUN, Plan, experts, library, panel};
use crate::people::{self, Party};
use crate::route::Origin;
use crate::runs::{Brief, Outcome, RunId, Voice};
use crate::services::Services;
use crate::store::Reader;
use crate::text::{Language, first_word, say};
use crate::{addresses, assistant};

pub const MOST_ROUNDS: u32 = 20;
const LONGEST_QUESTION: usize = 200_000;
const MOST_FOLLOW_UPS: usize = 20;
/// A shorter word is near a workflow's name by chance.
const SHORTEST_SLIP: usize = 5;

#[derive(Clone)]
pub enum Source {
    /// Experts are picked for the question.
    Picked,
    Text {
        yaml: String,
        is_by_model: bool,
    },
    Saved(String),
}

impl Source {
    /// Reads `run <workflow> <question>`. Words that only start like that are a question.
    pub fn in_words<'a>(reader: &impl Reader, origin: &Origin, text: &'a str) -> Granted<(Self, &'a str)> {
        let (verb, words) = first_word(text);
        if verb != "run" {
            return Ok((Self::Picked, text));
        }
        if let Some((saved, question)) = library::split(reader, origin.owner, words)? {
            return Ok((Self::Saved(saved.file()), question));
        }
        let name = words.split_whitespace().next().unwrap_or_default();
        let is_slip =
            name.chars().count() >= SHORTEST_SLIP && library::likely_meant(reader, origin.owner, name)?.is_some();
        if is_slip || library::stem(name).is_some() {
            library::find(reader, origin.owner, origin.language, name)?;
        }
        Ok((Self::Picked, text))
    }
}

#[derive(Clone)]
pub struct Convening {
    pub origin: Origin,
    pub source: Source,
    /// As the person put it.
    pub title: String,
    /// As the experts read it.
    pub question: String,
    pub max_rounds: Option<u32>,
    pub discussion: Option<bool>,
    pub early_stop: bool,
    pub enabled_tools: Option<Vec<String>>,
    pub bot_timeout: Option<Duration>,
    /// It comes with the operator's key, whoever it is for.
    pub is_trusted: bool,
}

impl Convening {
    pub fn new(origin: Origin, source: Source, question: &str) -> Self {
        Self {
            early_stop: matches!(source, Source::Picked),
            origin,
            source,
            title: question.trim().to_owned(),
            question: question.trim().to_owned(),
            max_rounds: None,
            discussion: None,
            enabled_tools: None,
            bot_timeout: None,
            is_trusted: false,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Prepared {
    pub brief: Brief,
    pub agenda: Arc<Agenda>,
    pub estimate: Estimate,
    /// A run whose results it starts with, and the step of that which is done again.
    pub(super) earlier: Option<(RunId, Option<usize>)>,
}

pub fn may_use_openclaw(services: &Services, actor: &Party) -> bool {
    services.bots.is_operator(actor) || actor.is_among(&services.openclaw.users)
}

fn check_grant(services: &Services, plan: &Plan, actor: &Party, language: Language, is_trusted: bool) -> Granted<()> {
    match plan.endpoints().find(|(_, endpoint)| services.openclaw.is_at(&endpoint.url)) {
        Some((member, _)) if !is_trusted && !may_use_openclaw(services, actor) => {
            let expert = say!(language, "topic-of-expert", name = member.author);
            Err(Denial::Forbidden(format!("{expert} {}", say!(language, "openclaw-not-granted"))))
        }
        _ => Ok(()),
    }
}

pub fn check_question(question: &str, origin: &Origin) -> Granted<()> {
    match (1..=LONGEST_QUESTION).contains(&question.trim().chars().count()) {
        true => Ok(()),
        false => Err(Denial::Invalid(say!(origin.language, "topic-question", limit = LONGEST_QUESTION))),
    }
}

pub fn prepare(reader: &impl Reader, services: &Services, convening: &Convening) -> Granted<Prepared> {
    let Convening { origin, source, title, question, discussion, is_trusted, .. } = convening;
    let (owner, language, is_picked) = (origin.owner, origin.language, matches!(source, Source::Picked));
    check_question(question, origin)?;
    let max_rounds = convening.max_rounds.unwrap_or(if is_picked { panel::ROUNDS } else { Agenda::USUAL_ROUNDS });
    if !(1..=MOST_ROUNDS).contains(&max_rounds) {
        return Err(Denial::Invalid(say!(
            language,
            "workflow-wants-number",
            key = "max_rounds",
            least = 1_u64,
            most = u64::from(MOST_ROUNDS)
        )));
    }
    let compile = |yaml: &str| library::compile(reader, services, owner, language, yaml);
    let (mut plan, is_by_model) = match source {
        Source::Picked if *discussion == Some(false) => {
            (panel::for_work(title, &experts::all(reader, owner, language)?, &services.prompts), false)
        }
        Source::Picked => (panel::for_discussion(title, &experts::all(reader, owner, language)?), false),
        Source::Text { yaml, is_by_model } => (compile(yaml)?, *is_by_model),
        Source::Saved(name) => {
            let saved = library::find(reader, owner, language, name)?;
            (compile(&library::text(reader, owner, &saved)?)?, saved.is_by_model)
        }
    };
    plan.is_discussion = discussion.unwrap_or(plan.is_discussion);
    let actor = people::known(reader, origin.actor)?;
    let is_operator = services.bots.is_operator(&actor);
    check_grant(services, &plan, &actor, language, *is_trusted)?;
    let voice = match plan.pool.iter().any(|member| !matches!(member.kind, Kind::Temp { .. } | Kind::Provider { .. })) {
        true if *is_trusted && !is_operator && plan.endpoints().next().is_some() => Voice::Operator,
        true => Voice::Starter,
        false => Voice::Anyone,
    };
    let brief = assistant::brief(reader, services, origin)?.convening(
        oasis::KIND,
        plan.cast(language),
        title,
        question.clone(),
    );
    let agenda = Agenda {
        max_rounds,
        stops_early: convening.early_stop,
        is_picked,
        enabled_tools: convening.enabled_tools.clone(),
        bot_timeout: convening.bot_timeout,
        may_be_private: !is_by_model && (*is_trusted || is_operator),
        ..Agenda::new(plan, origin.clone(), question.clone())
    };
    if agenda.plan.nodes.iter().flat_map(|node| node.parts()).any(|part| part.on.is_some()) {
        crate::workers::check_grant(services, &actor, language)?;
    }
    if !agenda.fits() {
        return Err(Denial::Invalid(say!(
            language,
            "topic-too-long",
            limit = MOST_STEPS_RUN,
            size = MOST_FIXED_BYTES >> 20
        )));
    }
    let estimate = Estimate::of(&agenda, &services.models.chains, &brief.wish, 0);
    Ok(Prepared { brief: Brief { voice, ..brief }, agenda: Arc::new(agenda), estimate, earlier: None })
}

/// Each call checks its address again. This only refuses at once what would fail later.
pub async fn check_reach(services: &Services, Prepared { agenda, brief, .. }: &Prepared) -> Granted<()> {
    let mut checked = std::collections::HashSet::new();
    for (member, endpoint) in agenda.plan.endpoints().filter(|_| !agenda.may_be_private) {
        if !services.openclaw.is_at(&endpoint.url)
            && checked.insert(endpoint.url.origin())
            && let Err(error) = addresses::guarded_client(&services.tools.settings, &endpoint.url).await
        {
            let (expert, cause) = (say!(brief.language, "topic-of-expert", name = member.author), format!("{error:#}"));
            return Err(Denial::Forbidden(format!(
                "{expert} {}",
                say!(brief.language, "topic-unreachable", cause = cause)
            )));
        }
    }
    Ok(())
}

/// A new topic that builds on one that has ended.
#[derive(Clone)]
pub enum Sequel {
    /// From this step on, or else from the start.
    Rerun(Option<String>),
    FollowUp(String),
}

pub fn sequel(
    reader: &impl Reader,
    services: &Arc<Services>,
    origin: &Origin,
    earlier: RunId,
    sequel: &Sequel,
    is_trusted: bool,
) -> Granted<Prepared> {
    let language = origin.language;
    let (journal, workflow) = super::load(reader, services, origin.owner, language, earlier)?;
    let (run, old) = (journal.run(), &journal.run().brief);
    if !is_trusted {
        old.check_voice(reader, services, origin)?;
    }
    check_grant(services, &workflow.agenda.plan, &people::known(reader, origin.actor)?, language, is_trusted)?;
    let mut agenda =
        Agenda { origin: origin.clone(), is_rerun: matches!(sequel, Sequel::Rerun(_)), ..(*workflow.agenda).clone() };
    let mut brief = Brief { actor: origin.actor, conversation: origin.conversation.clone(), ..old.clone() };
    let earlier = match (sequel, &run.outcome) {
        (Sequel::Rerun(None), Some(_)) => None,
        (Sequel::Rerun(Some(name)), Some(_)) => {
            let unknown =
                || Denial::Invalid(say!(language, "topic-no-step", name = name, count = workflow.steps(run).len()));
            Some((earlier, Some(workflow.step_named(run, name).ok_or_else(unknown)?)))
        }
        (Sequel::Rerun(_), None) => return Err(Denial::Conflict(say!(language, "topic-still-going"))),
        (Sequel::FollowUp(_), _) if agenda.follow_ups.len() >= MOST_FOLLOW_UPS => {
            return Err(Denial::Invalid(say!(language, "topic-too-many-follow-ups", limit = MOST_FOLLOW_UPS)));
        }
        (Sequel::FollowUp(question), Some(Outcome::Answered(_))) => {
            check_question(question, origin)?;
            agenda.follow_ups.push(question.trim().to_owned());
            // With the same models, whose caches hold the discussion.
            brief = Brief {
                wish: old.wish.clone(),
                ..brief.convening(oasis::KIND, old.cast.clone(), question.trim(), question.trim().to_owned())
            };
            Some((earlier, None))
        }
        (Sequel::FollowUp(_), _) => return Err(Denial::Conflict(say!(language, "topic-not-concluded"))),
    };
    let paid = earlier.map_or(0, |(_, redone)| workflow.calls_kept(run, redone));
    let estimate = Estimate::of(&agenda, &services.models.chains, &brief.wish, paid);
    Ok(Prepared { brief, agenda: Arc::new(agenda), estimate, earlier })
}
