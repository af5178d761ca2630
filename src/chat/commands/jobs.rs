//! `/remind` and `/jobs`, and the one question for a time zone. No model is called.

use super::{Command, slashed};
use crate::buttons::Action;
use crate::chat::awaiting::{self, Awaited};
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::route::Work;
use crate::schedule::{self, Job, Problem, Wanted, phrases, zones};
use crate::store::{self, Reader, Tx};
use crate::text::{Language, say, shorten};

const LONGEST_LABEL: usize = 32;
const LONGEST_LINE: usize = 200;
const WORKS: [(&str, Work); 3] = [("ask", Work::Turn), ("team", Work::Team), ("oasis", Work::Oasis)];

pub async fn add(call: &Call, text: String) -> store::Result<()> {
    call.commit(move |tx, call| schedule_it(tx, call, &text)).await
}

fn schedule_it(tx: &mut Tx, call: &Call, request: &str) -> store::Result<Letter> {
    let language = call.language();
    awaiting::stop(tx, &call.entry)?;
    let added = match phrases::parse(request) {
        Ok((when, phrase, text)) => {
            let named = slashed(text)
                .and_then(|(word, rest)| WORKS.iter().find(|(name, _)| *name == word).map(|(_, work)| (*work, rest)));
            let (work, text) = named.unwrap_or((Work::Text, text));
            schedule::add(
                tx,
                &call.chats,
                &call.origin(),
                Wanted { when: &when, phrase: &phrase, zone: None, work, text },
            )?
        }
        Err(problem) => Err(problem),
    };
    Ok(match added {
        Ok(job) => call
            .letter(format!("{}\n{}", say!(language, "remind-set"), describe(&job, language)))
            .with_buttons(vec![vec![Action::RemoveJob(job.id).button(&say!(language, "button-cancel"))]]),
        Err(problem @ Problem::NoZone) => {
            awaiting::start(tx, &call.entry, Command::Remind, Some(request.to_owned()))?;
            ask_for_zone(call, &problem)
        }
        Err(problem) => call.letter(problem.explain(language)),
    })
}

fn ask_for_zone(call: &Call, problem: &Problem) -> Letter {
    let buttons: Vec<_> = zones::COMMON
        .iter()
        .enumerate()
        .map(|(place, name)| Action::Zone(place).button(&name.replace('_', " ")))
        .chain([Action::Cancel.button(&say!(call.language(), "button-cancel"))])
        .collect();
    call.letter(problem.explain(call.language())).with_buttons(buttons.chunks(2).map(<[_]>::to_vec).collect())
}

/// A zone's name, or a short first try at one. Anything else that follows the question is an ordinary message.
pub fn may_be_zone(text: &str, awaited: &Awaited) -> bool {
    let is_short = if text.is_ascii() { text.split_whitespace().count() <= 4 } else { text.chars().count() <= 6 };
    is_short && (!awaited.was_missed && !text.is_empty() && !text.contains(['?', '？']) || zones::find(text).is_some())
}

pub async fn pick_zone(call: &Call, place: usize) -> store::Result<()> {
    set_zone(call, zones::COMMON.get(place).unwrap_or(&"")).await
}

/// It is the sender's own, in a group too. A reminder that waited for it is then set.
pub async fn set_zone(call: &Call, name: &str) -> store::Result<()> {
    let Some(zone) = zones::find(name) else {
        let letter =
            ask_for_zone(call, &if name.is_empty() { Problem::NoZone } else { Problem::UnknownZone(name.to_owned()) });
        return call.commit(move |tx, call| awaiting::note_miss(tx, &call.entry).map(|()| letter.clone())).await;
    };
    call.commit(move |tx, call| {
        zones::set(tx, call.entry.actor, &zone)?;
        match awaiting::get(tx, &call.entry)?
            .filter(|awaited| awaited.command == Command::Remind)
            .and_then(|awaited| awaited.held)
        {
            Some(request) => schedule_it(tx, call, &request),
            None => Ok(call.letter(say!(call.language(), "settings-zone", zone = zone))),
        }
    })
    .await
}

fn describe(job: &Job, language: Language) -> String {
    let command =
        WORKS.iter().find(|(_, work)| *work == job.work).map(|(name, _)| format!("/{name} ")).unwrap_or_default();
    let (time, text) = (job.next_shown(), command + &shorten(&job.text, LONGEST_LINE));
    match job.repeat {
        Some(_) => say!(language, "job-repeating", time = time, phrase = job.phrase, text = text),
        None => say!(language, "job-once", time = time, text = text),
    }
}

pub async fn list(call: &Call) -> store::Result<()> {
    call.commit(|tx, call| listing(tx, call)).await
}

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let (language, jobs) = (call.language(), schedule::list(reader, call.owner())?);
    let heading = if jobs.is_empty() {
        format!("{} {}", say!(language, "jobs-none"), say!(language, "remind-how"))
    } else {
        say!(language, "jobs-heading")
    };
    let lines: String =
        (1..).zip(&jobs).map(|(number, job)| format!("\n{number}. {}", describe(job, language))).collect();
    let remove = |job: &Job| {
        Action::RemoveJob(job.id).button(&say!(language, "button-remove", name = shorten(&job.text, LONGEST_LABEL)))
    };
    let buttons =
        jobs.iter().map(remove).chain([Action::Ask(Command::Remind).button(&say!(language, "button-remind"))]);
    Ok(call.letter(heading + &lines).with_buttons(buttons.map(|button| vec![button]).collect()))
}

pub async fn remove(call: &Call, id: u64) -> store::Result<()> {
    let jobs = call.chats.store.read(|reader| schedule::list(reader, call.owner())).await?;
    if let Some(job) = jobs.iter().find(|job| job.id == id)
        && let Err(refusal) = call.may_control(job.origin.actor).await
    {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| {
        schedule::remove(tx, &call.chats, call.owner(), id)?;
        Ok(listing(tx, call)?.at(call.in_place()))
    })
    .await
}
