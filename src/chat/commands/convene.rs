//! `/oasis` and `/team`: starts the run, or asks what it should be about.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Command;
use crate::agent::Agent;
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::chat::{card, context};
use crate::inbox::Entry;
use crate::runs::Journal;
use crate::store::{self, Reader, Records, Tx};
use crate::text::say;
use crate::{oasis, teams};

/// By conversation and sender.
const AWAITED: Records<Awaited> = Records::new("awaited text");
const PATIENCE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Serialize, Deserialize)]
struct Awaited {
    command: Command,
    /// The press that asked for it. Messages from before it are no answer.
    after: u64,
    until: Timestamp,
}

fn asker(entry: &Entry) -> String {
    format!("{}/{}", entry.route.conversation(), entry.sender.id)
}

pub fn stop_awaiting(tx: &mut Tx, entry: &Entry) -> store::Result<()> {
    AWAITED.remove(tx, entry.route.owner, &asker(entry))
}

/// The command whose text this sender was asked for.
pub fn awaited(reader: &impl Reader, entry: &Entry) -> store::Result<Option<Command>> {
    let awaited = AWAITED.get(reader, entry.route.owner, &asker(entry))?;
    Ok(awaited
        .filter(|awaited| awaited.after < entry.id && awaited.until > Timestamp::now())
        .map(|awaited| awaited.command))
}

pub async fn start(call: &Call, command: Command, text: &str) -> store::Result<()> {
    let (kind, cast) = match command {
        Command::Oasis => (oasis::KIND, oasis::cast(call.language())),
        _ => (teams::KIND, teams::cast(call.language())),
    };
    // A bare command in reply to someone's message is about that message.
    let quoted = call.message().and_then(|message| message.quote.as_ref()).filter(|quote| quote.author.is_some());
    let title = if text.is_empty() { quoted.map_or("", |quote| quote.text.trim()) } else { text };
    let Some(message) = call.message().filter(|_| !title.is_empty()) else {
        return introduce(call, command, &cast).await;
    };
    let brief = call.chats.store.read(|reader| call.brief(reader)).await?;
    let brief = brief.convening(kind, cast, title, context::describe(call, message, text));
    let entry = Arc::clone(&call.entry);
    card::open(call, Journal::begin(call.owner(), entry.id, brief), Some(Arc::new(move |tx| stop_awaiting(tx, &entry))))
        .await
}

async fn introduce(call: &Call, command: Command, cast: &[Agent]) -> store::Result<()> {
    let language = call.language();
    let names = |agents: &[Agent]| agents.iter().map(|agent| agent.name.as_str()).collect::<Vec<_>>().join(", ");
    let (text, label) = match command {
        Command::Oasis => {
            (say!(language, "oasis-intro", names = names(&cast[..cast.len() - 1])), say!(language, "button-ask"))
        }
        _ => (say!(language, "team-intro", names = names(&cast[1..])), say!(language, "button-goal")),
    };
    call.send(call.letter(text).with_buttons(vec![vec![Action::Ask(command).button(&label)]])).await
}

pub async fn ask(call: &Call, command: Command) -> store::Result<()> {
    let (language, name) = (call.language(), &call.entry.sender.name);
    let text = match command {
        Command::Oasis => say!(language, "oasis-awaiting", name = name),
        Command::Team => say!(language, "team-awaiting", name = name),
        _ => return call.dismiss().await,
    };
    let letter = call.letter(text).with_buttons(vec![vec![Action::Cancel.button(&say!(language, "button-cancel"))]]);
    call.commit(move |tx, call| {
        AWAITED.put(
            tx,
            call.owner(),
            &asker(&call.entry),
            &Awaited { command, after: call.entry.id, until: Timestamp::now() + PATIENCE },
        )?;
        Ok(letter.clone())
    })
    .await
}

pub async fn cancel(call: &Call) -> store::Result<()> {
    if call.chats.store.read(|reader| awaited(reader, &call.entry)).await?.is_none() {
        return call.reply(say!(call.language(), "nothing-to-cancel")).await;
    }
    call.commit(|tx, call| {
        stop_awaiting(tx, &call.entry)?;
        Ok(call.letter(say!(call.language(), "cancelled")).at(call.in_place()))
    })
    .await
}
