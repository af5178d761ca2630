//! `/new`, `/stop`, `/steer` and `/retry`, and the buttons of a run.

use jiff::Timestamp;

use crate::approvals::{self, Answer, Press};
use crate::assistant;
use crate::chat::call::Call;
use crate::chat::conversation::Turn;
use crate::chat::{awaiting, card, context, turn};
use crate::runs::{Brief, Event, Journal, MOST_STEERS, Outcome, Refusal, RunId};
use crate::store;
use crate::text::say;

pub async fn new_session(call: &Call) -> store::Result<()> {
    call.commit(|tx, call| {
        call.history().start_session(tx)?;
        awaiting::stop(tx, &call.entry)?;
        context::forget_talk(tx, call.route(), u64::MAX)?;
        Ok(call.letter(say!(call.language(), "new-session")))
    })
    .await
}

/// Stops one run, or all in the conversation that the caller may stop. Each reports its end in its own chat.
pub async fn stop(call: &Call, only: Option<RunId>) -> store::Result<()> {
    let (mut refusal, mut stopped) = (say!(call.language(), "nothing-to-stop"), false);
    for run in call.live_runs().into_iter().filter(|run| only.is_none_or(|id| id == run.id)) {
        match call.may_control(run.brief.actor).await {
            Ok(()) => {
                let is_elsewhere = run.brief.conversation != call.route().conversation();
                let reply = is_elsewhere.then(|| call.letter(say!(call.language(), "stopped")));
                stopped |= run.stop(call.rider(reply)).await.is_ok();
            }
            Err(why) => refusal = why,
        }
    }
    if only.is_none() && call.chats.store.read(|reader| awaiting::get(reader, &call.entry)).await?.is_some() {
        return awaiting::cancel(call).await;
    }
    if stopped { Ok(()) } else { call.reply(refusal).await }
}

/// Steers one run, or the conversation's newest.
pub async fn steer(call: &Call, only: Option<RunId>, text: &str) -> store::Result<()> {
    let language = call.language();
    let mut runs = call.live_runs().into_iter();
    let Some(run) = runs.rfind(|run| run.brief.kind != assistant::KIND && only.is_none_or(|id| id == run.id)) else {
        return call.reply(say!(language, "nothing-to-steer")).await;
    };
    if text.is_empty() {
        return call.reply(say!(language, "steer-how")).await;
    }
    if let Err(refusal) = call.may_control(run.brief.actor).await {
        return call.reply(refusal).await;
    }
    match run.steer(text.to_owned(), call.rider(Some(call.letter(say!(language, "steered"))))).await {
        Ok(()) => Ok(()),
        Err(Refusal::Ended) => call.reply(say!(language, "nothing-to-steer")).await,
        Err(Refusal::TooManySteers) => call.reply(say!(language, "too-many-steers", limit = MOST_STEERS)).await,
    }
}

/// Does one run again, or the conversation's latest. A run that broke off keeps the steps that it has paid for.
pub async fn retry(call: &Call, only: Option<RunId>) -> store::Result<Turn> {
    let read = call.chats.store.read(|reader| {
        let exchange = only.map_or_else(|| call.history().latest(reader), |run| call.history().of_run(reader, run))?;
        let run = only.or(exchange.as_ref().map(|(_, exchange)| exchange.run));
        Ok((exchange, run.map_or(Ok(None), |id| Journal::load(reader, call.owner(), id))?))
    });
    let refusal = match read.await? {
        (_, Some(journal)) if journal.run().brief.kind != assistant::KIND => {
            match call.may_control(journal.run().brief.actor).await {
                Ok(()) => return retry_run(call, journal, only.is_none()).await.map(|()| None),
                Err(refusal) => refusal,
            }
        }
        (Some((position, exchange)), kept) => match call.may_control(exchange.actor).await {
            Ok(()) => return turn::again(call, position, exchange, kept).await,
            Err(refusal) => refusal,
        },
        (None, _) => say!(call.language(), "nothing-to-retry"),
    };
    call.reply(refusal).await.map(|()| None)
}

/// Only a typed `/retry` pays for a finished run again: an old button, or a second tap, must not.
async fn retry_run(call: &Call, mut journal: Journal, is_typed: bool) -> store::Result<()> {
    let (now, has_successor) = (Timestamp::now(), call.live_runs().iter().any(|live| live.id > journal.id));
    match &journal.run().outcome {
        Some(Outcome::Answered(_)) if is_typed && !has_successor => {
            let brief = Brief { actor: call.entry.actor, started_at: now, ..journal.run().brief.clone() };
            journal = Journal::begin(call.owner(), call.entry.id, brief);
        }
        Some(Outcome::Answered(_)) | None => return call.reply(say!(call.language(), "nothing-to-retry")).await,
        Some(_) => journal.record(Event::Reopened { at: now }),
    }
    card::open(call, journal, None).await
}

pub async fn approve(call: &Call, press: Press) -> store::Result<()> {
    if !call.is_operator {
        return call.reply(say!(call.language(), "operator-only")).await;
    }
    call.commit(move |tx, call| {
        let language = call.language();
        let text = match approvals::answer(tx, &call.chats, press)? {
            Some(Answer::Once) => say!(language, "approval-once"),
            Some(Answer::Always) => say!(language, "approval-always"),
            Some(Answer::Deny) => say!(language, "approval-denied"),
            None => say!(language, "approval-closed"),
        };
        // The question stays as it was, as a record.
        Ok(call.letter(text))
    })
    .await
}

pub async fn posts(call: &Call, run: RunId) -> store::Result<()> {
    let journal = call.chats.store.read(|reader| Journal::load(reader, call.owner(), run)).await?;
    let run = journal.as_ref().map(Journal::run).filter(|run| run.brief.kind != assistant::KIND);
    let posts = run.map(|run| card::playbook(&call.chats, run).posts(run)).unwrap_or_default();
    call.reply(if posts.is_empty() { say!(call.language(), "no-posts") } else { posts.join("\n\n") }).await
}
