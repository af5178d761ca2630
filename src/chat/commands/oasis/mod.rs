//! `/oasis`: its subcommands and its buttons. A subcommand matches only if its arguments fit.

mod experts;
mod runs;
pub mod upload;
pub(super) mod workflows;

pub use self::runs::start_sequel;
use super::{Command, make};
use crate::buttons::{Action, OasisPress as Press};
use crate::chat::call::Call;
use crate::chat::{awaiting, context};
use crate::denial::Granted;
use crate::oasis::library;
use crate::offers::offer_run;
use crate::text::{first_word, say};
use crate::topics::{self, Convening, Prepared, Reporting, Sequel, Source};

pub async fn press(call: &Call, press: Press) -> Granted<()> {
    let (language, name) = (call.language(), &call.entry.sender.name);
    match press {
        Press::Workflows => workflows::list(call).await,
        Press::Workflow(hash) => workflows::show(call, &workflows::file(call, hash).await?).await,
        Press::Run(hash) => workflows::ask_question(call, &workflows::file(call, hash).await?).await,
        Press::Delete(hash) => workflows::delete(call, workflows::file(call, hash).await?).await,
        Press::Make => ask_for(call, "make", say!(language, "oasis-awaiting-description", name = name)).await,
        Press::Experts => experts::list(call).await,
        Press::AddExpert => ask_for(call, "expert add", say!(language, "oasis-awaiting-expert", name = name)).await,
        Press::RemoveExpert(hash) => {
            experts::remove(call, move |expert| crate::text::digest(&expert.tag) == hash).await
        }
        Press::Runs => runs::list(call).await,
        Press::Show(run) => runs::show(call, run).await,
        Press::FollowUp(run) => runs::ask_follow_up(call, run).await,
        Press::Steps(run) => runs::steps(call, run).await,
        Press::Rerun(run, step) => start_sequel(call, run, Sequel::Rerun(Some(step.to_string()))).await,
        Press::Switch(run) => runs::switch(call, run).await,
    }
}

/// The sender's next message is then read as if it followed `/oasis` and `words`.
async fn ask_for(call: &Call, words: &str, question: String) -> Granted<()> {
    Ok(awaiting::ask_after(call, Command::Oasis, format!("{words} "), question).await?)
}

pub async fn perform(call: &Call, text: &str) -> Granted<()> {
    let (verb, rest) = first_word(text);
    let (action, words) = first_word(rest);
    let is_saved = async || {
        call.chats
            .store
            .read(|reader| library::split(reader, call.owner(), rest))
            .await
            .map(|found| found.is_some_and(|(_, more)| more.is_empty()))
    };
    match (verb.as_str(), rest) {
        _ if call.entry.job.is_some() => convene(call, text).await,
        ("list" | "workflows" | "run" | "delete" | "show", "") => workflows::list(call).await,
        ("experts" | "expert", "") => experts::list(call).await,
        ("runs", "") => runs::list(call).await,
        ("make", "") => press(call, Press::Make).await,
        ("make", description) => make::start(call, Command::Oasis, description).await,
        ("show", name) if library::stem(name).is_some() || is_saved().await? => workflows::show(call, name).await,
        ("delete" | "remove", name) if library::stem(name).is_some() || is_saved().await? => {
            workflows::delete(call, name.to_owned()).await
        }
        ("expert" | "experts", _) if action == "add" => experts::add(call, words).await,
        ("expert" | "experts", _) if action == "remove" || action == "delete" => {
            let name = words.to_lowercase();
            experts::remove(call, move |expert| {
                [&expert.tag, &expert.name].iter().any(|own| own.to_lowercase() == name)
            })
            .await
        }
        ("followup", _) => runs::follow_up(call, rest).await,
        _ => convene(call, text).await,
    }
}

async fn convene(call: &Call, text: &str) -> Granted<()> {
    let (source, question) = call.chats.store.try_read(|reader| Source::in_words(reader, &call.origin(), text)).await?;
    run(call, source, question).await
}

async fn run(call: &Call, source: Source, question: &str) -> Granted<()> {
    match (context::subject(call, question), source) {
        (None, Source::Saved(file)) => workflows::ask_question(call, &file).await,
        (None, _) => introduce(call).await,
        (Some((title, question)), source) => {
            let convening = Convening { question, ..Convening::in_words(call.origin(), source, title) };
            start(call, call.chats.store.try_read(|reader| topics::prepare(reader, &call.chats, &convening)).await?)
                .await
        }
    }
}

/// A large run is only offered, unless a job starts it: its maker may be asleep.
async fn start(call: &Call, prepared: Prepared) -> Granted<()> {
    topics::check_reach(&call.chats, &prepared).await?;
    call.attempt(move |tx, call| match prepared.estimate.is_large() && call.entry.job.is_none() {
        true => Ok(Some(offer_run(tx, call.route(), &prepared)?)),
        false => topics::open(tx, &call.chats.services, call.entry.id, &prepared, &Reporting::ON_CARD).map(|_| None),
    })
    .await
}

async fn introduce(call: &Call) -> Granted<()> {
    let language = call.language();
    let buttons = vec![
        vec![Action::Ask(Command::Oasis).button(&say!(language, "button-ask"))],
        vec![
            Press::Workflows.button(&say!(language, "button-workflows")),
            Press::Experts.button(&say!(language, "button-experts")),
            Press::Runs.button(&say!(language, "button-runs")),
        ],
    ];
    Ok(call.send(call.letter(say!(language, "oasis-intro")).with_buttons(buttons)).await?)
}
