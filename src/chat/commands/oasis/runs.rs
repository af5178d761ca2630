//! The chat's topics, and what starts a new one from an old: a rerun, a follow-up, or the other way of working.

use std::sync::Arc;

use caravan_bots::markdown::escape;

use super::Press;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::oasis::view::Status;
use crate::oasis::{Workflow, topic};
use crate::runs::{Journal, Outcome, Playbook, RunId};
use crate::text::{first_word, one_line, say, shorten};
use crate::topics::{self, Convening, Sequel, Source};
use crate::{assistant, cards};

const MOST_LISTED: usize = 10;
const MOST_STEPS: usize = 40;
const LONGEST_LABEL: usize = 48;

async fn load(call: &Call, run: RunId) -> Granted<(Journal, Arc<Workflow>)> {
    call.chats
        .store
        .try_read(|reader| topics::load(reader, &call.chats.services, call.owner(), call.language(), run))
        .await
}

pub async fn list(call: &Call) -> Granted<()> {
    let listed = call
        .chats
        .store
        .try_read(|reader| topics::list(reader, &call.chats.services, &call.origin(), usize::MAX))
        .await?;
    // Those that are open come first, however old they are.
    let (open, over): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|(_, summary)| !summary.standing.status.is_over());
    let buttons =
        Vec::from_iter(open.iter().take(MOST_STEPS).chain(over.iter().take(MOST_LISTED)).map(|(run, summary)| {
            let label =
                format!("{} {}", summary.standing.status.mark(), shorten(&one_line(&summary.question), LONGEST_LABEL));
            vec![Press::Show(*run).button(&escape(&label))]
        }));
    let text =
        if buttons.is_empty() { say!(call.language(), "topics-none") } else { say!(call.language(), "topics-heading") };
    Ok(call.send(call.letter(text).with_buttons(buttons)).await?)
}

pub async fn show(call: &Call, id: RunId) -> Granted<()> {
    let (journal, workflow) = load(call, id).await?;
    let (run, mut buttons) = (journal.run(), cards::buttons(&*workflow, journal.run(), id));
    let mut parts = vec![format!("{} **{}**", workflow.emblem(), escape(&one_line(&run.brief.title)))];
    parts.push(run.outcome.as_ref().map_or_else(|| workflow.phase(run), |outcome| assistant::conclusion(run, outcome)));
    if let Some(gate) = run.gates().next() {
        parts.push(workflow.question(run, gate));
        buttons.extend((run.outcome != Some(Outcome::Waiting)).then(|| cards::gate_buttons(id, gate, call.language())));
    }
    Ok(call.send(call.letter(parts.join("\n\n")).with_buttons(buttons)).await?)
}

pub async fn steps(call: &Call, id: RunId) -> Granted<()> {
    let (journal, workflow) = load(call, id).await?;
    let steps = workflow.steps(journal.run());
    let buttons = steps.iter().skip(steps.len().saturating_sub(MOST_STEPS)).map(|step| {
        vec![Press::Rerun(id, step.number).button(&escape(&format!(
            "{} {}",
            step.status.mark(),
            shorten(&step.label(), LONGEST_LABEL)
        )))]
    });
    Ok(call.send(call.letter(say!(call.language(), "oasis-pick-step")).with_buttons(buttons.collect())).await?)
}

pub async fn ask_follow_up(call: &Call, run: RunId) -> Granted<()> {
    let found = call.chats.store.read(|reader| topic::of_run(reader, call.owner(), run)).await?;
    let id = found.ok_or_else(|| Denial::Missing(say!(call.language(), "topic-gone")))?.id;
    super::ask_for(
        call,
        &format!("followup {id}"),
        say!(call.language(), "oasis-awaiting-follow-up", name = call.entry.sender.name),
    )
    .await
}

/// To the topic whose id the words start with, or else to the latest that has concluded.
pub async fn follow_up(call: &Call, words: &str) -> Granted<()> {
    let (id, rest) = first_word(words);
    let all = call.chats.store.read(|reader| topic::list(reader, call.owner())).await?;
    let latest = all.iter().find(|topic| topic.standing.is_some_and(|standing| standing.status == Status::Concluded));
    let meant = all
        .iter()
        .find(|topic| topic.id == id)
        .map(|topic| (topic.run, rest))
        .or(latest.map(|topic| (topic.run, words)));
    match meant.ok_or_else(|| Denial::Missing(say!(call.language(), "topics-none")))? {
        (run, "") => ask_follow_up(call, run).await,
        (run, question) => start_sequel(call, run, Sequel::FollowUp(question.to_owned())).await,
    }
}

/// A second tap must not pay for the same again.
fn check_no_successor(call: &Call, journal: &Journal) -> Granted<()> {
    match call.live_runs().iter().any(|live| live.id > journal.id && live.brief.goal == journal.run().brief.goal) {
        true => Err(Denial::Conflict(say!(call.language(), "oasis-going-again"))),
        false => Ok(()),
    }
}

pub async fn start_sequel(call: &Call, run: RunId, sequel: Sequel) -> Granted<()> {
    if matches!(sequel, Sequel::Rerun(_)) {
        check_no_successor(call, &load(call, run).await?.0)?;
    }
    let prepared = call
        .chats
        .store
        .try_read(|reader| topics::sequel(reader, &call.chats.services, &call.origin(), run, &sequel, false))
        .await?;
    super::start(call, prepared).await
}

pub async fn switch(call: &Call, run: RunId) -> Granted<()> {
    let (journal, workflow) = load(call, run).await?;
    check_no_successor(call, &journal)?;
    let (agenda, brief) = (&workflow.agenda, &journal.run().brief);
    let convening = Convening {
        title: brief.title.clone(),
        discussion: Some(!agenda.plan.is_discussion),
        ..Convening::new(call.origin(), Source::Picked, &agenda.question)
    };
    let prepared = call.chats.store.try_read(|reader| topics::prepare(reader, &call.chats, &convening)).await?;
    if let Some(live) = call.chats.engine.find(run) {
        call.may_control(brief.actor).await.map_err(Denial::Forbidden)?;
        live.cancel().await;
    }
    super::start(call, prepared).await
}
