//! `/new`, `/stop`, `/steer` and `/retry`, and the buttons of a run.

use caravan_bots::{Media, MediaKind};

use super::{oasis, team};
use crate::approvals::{self, Answer, Press};
use crate::buttons::Action;
use crate::cards::{self, Stage};
use crate::chat::call::Call;
use crate::chat::conversation::Turn;
use crate::chat::{awaiting, context, turn};
use crate::denial::{Denial, Granted};
use crate::runs::{Command, Journal, Outcome, RunId};
use crate::store::{OwnerId, Reader};
use crate::text::say;
use crate::topics::Sequel;
use crate::{assistant, pauses, store, teams};

/// More than this would flood the chat, so it goes as a file.
const LONGEST_POSTS: usize = 16_000;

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
                stopped |= run.obey(Command::Stop, call.rider(reply)).await.is_ok();
            }
            Err(why) => refusal = why,
        }
    }
    if only.is_none() && call.chats.store.read(|reader| awaiting::get(reader, &call.entry)).await?.is_some() {
        return awaiting::cancel(call).await;
    }
    if stopped {
        return Ok(());
    }
    match call.chats.store.read(|reader| waiting(reader, call, only)).await? {
        Some(run) => call.conclude(command(call, run, Command::Stop).await).await,
        None => call.reply(refusal).await,
    }
}

/// That run, or else the conversation's latest, if it only waits for someone's approval.
fn waiting(reader: &impl Reader, call: &Call, only: Option<RunId>) -> store::Result<Option<RunId>> {
    let run = only.or(call.history().latest(reader)?.map(|(_, exchange)| exchange.run));
    let journal = run.map_or(Ok(None), |run| Journal::load(reader, call.owner(), run))?;
    Ok(journal.filter(|journal| journal.run().outcome == Some(Outcome::Waiting)).map(|journal| journal.id))
}

/// Steers one run, or the conversation's newest.
pub async fn steer(call: &Call, only: Option<RunId>, text: &str) -> Granted<()> {
    let language = call.language();
    let run = call
        .live_runs()
        .into_iter()
        .rfind(|run| run.brief.kind != assistant::KIND && only.is_none_or(|id| id == run.id));
    let run = run.ok_or_else(|| Denial::Conflict(say!(language, "nothing-to-steer")))?;
    if text.is_empty() {
        return Err(Denial::Invalid(say!(language, "steer-how")));
    }
    command(call, run.id, Command::Steer(text.to_owned())).await
}

/// For a panel or a team. One that it takes up again gets a card here.
pub async fn command(call: &Call, run: RunId, command: Command) -> Granted<()> {
    let (services, language) = (&call.chats.services, call.language());
    let journal = services.store.read(|reader| Journal::load(reader, call.owner(), run)).await?;
    let journal = journal.filter(|journal| journal.run().brief.kind != assistant::KIND);
    let journal = journal.ok_or_else(|| Denial::Missing(say!(language, "topic-gone")))?;
    let (brief, is_going) = (&journal.run().brief, journal.run().outcome.is_none());
    call.may_control(brief.actor).await.map_err(Denial::Forbidden)?;
    let reply = match command {
        Command::Steer(_) => {
            services.store.try_read(|reader| brief.check_voice(reader, services, &call.origin())).await?;
            Some(say!(language, "steered"))
        }
        // Otherwise a new card, or the run's end, is the reply.
        Command::Decide { is_approved: false, .. } if brief.kind != teams::KIND => None,
        _ => is_going.then(|| say!(language, "topic-goes-on")),
    };
    let rider = call.rider(reply.map(|reply| call.letter(reply)));
    cards::command(services, &journal, language, command, Stage::Chat { route: call.route().clone() }, rider).await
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
            return call.conclude(retry_run(call, &journal, only.is_none()).await).await.map(|()| None);
        }
        // An earlier tap has seen it through.
        (Some((_, exchange)), None) if only.is_some() && exchange.is_answered() => {
            say!(call.language(), "nothing-to-retry")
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
async fn retry_run(call: &Call, journal: &Journal, is_typed: bool) -> Granted<()> {
    let (run, has_successor) = (journal.run(), call.live_runs().iter().any(|live| live.id > journal.id));
    if !is_typed || has_successor || !matches!(run.outcome, Some(Outcome::Answered(_))) {
        return command(call, journal.id, Command::Retry).await;
    }
    call.may_control(run.brief.actor).await.map_err(Denial::Forbidden)?;
    match run.brief.kind == teams::KIND {
        true => team::again(call, journal).await,
        false => oasis::start_sequel(call, journal.id, Sequel::Rerun(None)).await,
    }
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

pub async fn posts(call: &Call, id: RunId, as_file: bool) -> store::Result<()> {
    let (services, language) = (&call.chats.services, call.language());
    let read = services.store.read(|reader| {
        let journal =
            Journal::load(reader, call.owner(), id)?.filter(|journal| journal.run().brief.kind != assistant::KIND);
        journal.map(|journal| Ok((cards::playbook(reader, services, &journal)?, journal))).transpose()
    });
    let found = read.await?.map(|(playbook, journal)| (playbook.posts(journal.run()).join("\n\n"), playbook, journal));
    let Some((posts, playbook, journal)) = found.filter(|(posts, ..)| !posts.is_empty()) else {
        return call.reply(say!(language, "no-posts")).await;
    };
    let takes_files = services.bots.abilities(call.route()).is_some_and(|abilities| abilities.files);
    if !takes_files || !as_file && posts.len() <= LONGEST_POSTS {
        let file = takes_files.then(|| vec![Action::File(id).button(&say!(language, "button-file"))]);
        return call.send(call.letter(posts).with_buttons(Vec::from_iter(file))).await;
    }
    let (name, bytes) =
        (format!("{}-{id}.md", journal.run().brief.kind), cards::transcript(&*playbook, journal.run()).into_bytes());
    match services.outbox.send_file(call.route(), Media { kind: MediaKind::File, name: name.clone(), bytes }).await {
        Ok(()) => call.dismiss().await,
        Err(error) => call.reply(say!(language, "media-failed", name = name, cause = format!("{error:#}"))).await,
    }
}

/// The operator lets work go on that a cap has paused.
pub async fn go_on(call: &Call, owner: OwnerId, run: Option<RunId>) -> store::Result<()> {
    if !call.is_operator {
        return call.reply(say!(call.language(), "operator-only")).await;
    }
    call.commit(move |tx, call| {
        Ok(match pauses::go_on(tx, &call.chats.services, owner, run)? {
            true => call.letter(say!(call.language(), "cap-raised")).at(call.in_place()),
            false => call.letter(say!(call.language(), "cap-raised-already")),
        })
    })
    .await
}
