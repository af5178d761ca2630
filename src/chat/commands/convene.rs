//! `/oasis` and `/team`: starts the run, or asks what it should be about.

use std::sync::Arc;

use super::Command;
use crate::agent::Agent;
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::chat::{awaiting, card, context};
use crate::runs::Journal;
use crate::store;
use crate::text::say;
use crate::{oasis, teams};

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
    card::open(
        call,
        Journal::begin(call.owner(), entry.id, brief),
        Some(Arc::new(move |tx| awaiting::stop(tx, &entry))),
    )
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
