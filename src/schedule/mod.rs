//! Jobs: a text to send, or work to start, at a time. Firing one and moving it on are one commit, so it fires once.

mod clock;
pub mod phrases;
mod when;
pub mod zones;

use std::sync::Arc;

use caravan_bots::markdown::escape;
use caravan_bots::{Event, Message};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::clock::{Clock, set_overdue, start};
pub use self::when::{Repeat, When};
use crate::denial::Denial;
use crate::outbox::{Letter, Place};
use crate::route::{Origin, Work};
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Reader, Tx};
use crate::text::{Language, one_line, say};
use crate::topics::{self, Source};
use crate::{people, sessions, triggers};

const JOBS: Queue<Job> = Queue::new("jobs");
const MOST_JOBS: usize = 100;
const LONGEST_TEXT: usize = 4000;
const LATE_AFTER: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    pub origin: Origin,
    pub work: Work,
    pub text: String,
    /// When it is due, as that was put.
    pub phrase: String,
    pub next: Timestamp,
    pub repeat: Option<Repeat>,
    zone: Option<String>,
}

pub struct Wanted<'a> {
    pub when: &'a When,
    pub phrase: &'a str,
    /// By default the actor's own.
    pub zone: Option<String>,
    pub work: Work,
    pub text: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Unclear,
    /// Such as 3/4.
    AmbiguousDate,
    /// "tomorrow 7 gym" has the shape of "tomorrow 3 eggs".
    AmbiguousHour,
    Past,
    Never,
    TooOften,
    NoZone,
    UnknownZone(String),
    NoText,
    TooLong,
    TooMany,
    NoChat,
    /// Markdown.
    Workflow(String),
}

impl Problem {
    pub fn explain(&self, language: Language) -> String {
        match self {
            Self::Unclear => say!(language, "remind-how"),
            Self::AmbiguousDate => say!(language, "remind-ambiguous-date"),
            Self::AmbiguousHour => say!(language, "remind-ambiguous-hour"),
            Self::Past => say!(language, "remind-past"),
            Self::Never => say!(language, "remind-never"),
            Self::TooOften => say!(language, "remind-too-often"),
            Self::NoZone => say!(language, "zone-ask"),
            Self::UnknownZone(name) => say!(language, "zone-unknown", name = name),
            Self::NoText => say!(language, "remind-no-text"),
            Self::TooLong => say!(language, "remind-too-long", limit = LONGEST_TEXT),
            Self::TooMany => say!(language, "remind-too-many", limit = MOST_JOBS),
            Self::Workflow(why) => why.clone(),
            Self::NoChat => say!(language, "remind-no-chat"),
        }
    }
}

impl Job {
    pub fn next_shown(&self) -> String {
        zones::show(self.next, self.zone.as_deref())
    }

    pub fn next_in_zone(&self) -> jiff::ZonedDateTime {
        self.next.to_zoned_datetime(zones::get(self.zone.as_deref()))
    }
}

pub fn add(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    wanted: Wanted<'_>,
) -> store::Result<Result<Job, Problem>> {
    let (Wanted { when, phrase, zone, work, text }, actor) = (wanted, people::get(tx, origin.actor)?);
    let has_chat = actor.as_ref().is_some_and(|actor| actor.own_chat.is_some());
    let zone = zone.or(actor.and_then(|actor| actor.zone));
    let text = match (work == Work::Oasis).then(|| Source::in_words(tx, origin, text.trim())).transpose() {
        // With the file's whole name, it can never be taken for a question once that workflow is deleted.
        Ok(Some((Source::Saved(file), question))) if !question.is_empty() => format!("run {file} {question}"),
        Ok(Some((Source::Saved(_), _))) => {
            return Ok(Err(Problem::Workflow(say!(origin.language, "remind-no-question"))));
        }
        Ok(_) => text.trim().to_owned(),
        Err(Denial::Store(error)) => return Err(error),
        Err(denial) => return Ok(Err(Problem::Workflow(denial.explain(origin.language)))),
    };
    let timing = match () {
        () if text.is_empty() => Err(Problem::NoText),
        () if text.chars().count() > LONGEST_TEXT => Err(Problem::TooLong),
        () if JOBS.values(tx, origin.owner)?.len() >= MOST_JOBS => Err(Problem::TooMany),
        () if origin.route.is_none() && work == Work::Text && !has_chat => Err(Problem::NoChat),
        () if zone.is_none() && when.needs_zone() => Err(Problem::NoZone),
        () => when.first(&Timestamp::now().to_zoned_datetime(zones::get(zone.as_deref()))),
    };
    let (next, repeat) = match timing {
        Ok(timing) => timing,
        Err(problem) => return Ok(Err(problem)),
    };
    let job =
        Job { id: tx.next_id(), origin: origin.unprompted(), work, text, phrase: one_line(phrase), next, repeat, zone };
    keep(tx, services, &job).map(|()| Ok(job))
}

fn keep(tx: &mut Tx, services: &Services, job: &Job) -> store::Result<()> {
    JOBS.put(tx, job.origin.owner, job.id, job)?;
    let (clock, due) = (Arc::clone(&services.clock), clock::Due::of(job));
    tx.after_commit(move || clock.set(due));
    Ok(())
}

/// Soonest first.
pub fn list(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Job>> {
    let mut jobs = JOBS.values(reader, owner)?;
    jobs.sort_by_key(|job| job.next);
    Ok(jobs)
}

/// Says whether the owner had such a job.
pub fn remove(tx: &mut Tx, services: &Services, owner: OwnerId, id: u64) -> store::Result<bool> {
    let Some(job) = JOBS.get(tx, owner, id)? else { return Ok(false) };
    let clock = Arc::clone(&services.clock);
    tx.after_commit(move || clock.unset(clock::Due::of(&job)));
    JOBS.remove(tx, owner, id).map(|()| true)
}

/// When the account `id` is unlinked: what it has scheduled goes to this chat, and no longer to its own.
pub fn redirect(tx: &mut Tx, services: &Services, id: &str, to: &Origin) -> store::Result<()> {
    let jobs =
        JOBS.values(tx, to.owner)?.into_iter().filter(|job| job.origin.route.is_some() && job.origin.sender.id == id);
    jobs.into_iter().try_for_each(|job| keep(tx, services, &Job { origin: to.unprompted(), ..job }))
}

/// However many of its times were missed, it fires once. The job of someone who has been removed only moves on.
fn fire(tx: &mut Tx, services: &Arc<Services>, due: clock::Due) -> store::Result<()> {
    let Some(job) = JOBS.get(tx, due.owner, due.id)?.filter(|job| job.next == due.at) else { return Ok(()) };
    let (now, parties) = (Timestamp::now(), people::get(tx, due.owner)?.zip(people::get(tx, job.origin.actor)?));
    let own_chat = parties.as_ref().and_then(|(owner, _)| owner.route());
    let needs_chat = job.origin.route.is_some() || job.work == Work::Text && own_chat.is_some();
    let route =
        job.origin.route.clone().into_iter().chain(own_chat).find(|route| services.bots.named(&route.bot).is_some());
    // Such as one from the terminal, in a gateway that has none. It stays due until its bot is back.
    if needs_chat && route.is_none() {
        return Ok(());
    }
    match job.repeat.as_ref().and_then(|repeat| repeat.after(&job.next_in_zone(), now)) {
        Some(next) => keep(tx, services, &Job { next, ..job.clone() })?,
        None => JOBS.remove(tx, due.owner, due.id)?,
    }
    if !parties.is_some_and(|(owner, actor)| services.bots.serves(&owner) || services.bots.serves(&actor)) {
        return Ok(());
    }
    let is_late = due.was_missed || now.duration_since(job.next) > LATE_AFTER;
    let late = is_late.then(|| say!(job.origin.language, "job-late", time = job.next_shown()));
    let reminder = (job.work == Work::Text).then(|| format!("⏰ {}", escape(&job.text)));
    let notice = reminder.into_iter().chain(late).collect::<Vec<_>>().join("\n\n");
    if let Some(route) = route.as_ref().filter(|_| !notice.is_empty()) {
        services.outbox.put(tx, Letter::new(route, notice).at(Place::Interim))?;
    }
    match (job.work, &job.origin.route) {
        (Work::Text, _) => Ok(()),
        (Work::Turn, None) => {
            let session = sessions::name_in(&job.origin.conversation).map(str::to_owned);
            let is_taken = triggers::leave(tx, services, &job.origin, session, job.text.clone(), None)?;
            if is_taken { Ok(()) } else { triggers::note_refusal(tx, &job.origin, job.text) }
        }
        (Work::Oasis, _) if route.is_none() => topics::open_for_job(tx, services, &job.origin, &job.text),
        (Work::Team, _) if route.is_none() => crate::teams::goal::open_for_job(tx, services, &job.origin, &job.text),
        (work, _) => {
            let message = Message { text: job.text, sent_at: now.as_second(), ..Message::default() };
            services.inbox.inject(tx, &Origin { route, ..job.origin }, Event::Message(Box::new(message)), Some(work))
        }
    }
}
