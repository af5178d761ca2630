//! `/team`: starts the run, or asks what it should be about.

use std::sync::Arc;

use super::Command;
use crate::cards::{self, Stage};
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::chat::context;
use crate::denial::Granted;
use crate::runs::{Brief, Journal, MOST_RUNS_AT_ONCE};
use crate::teams;
use crate::text::say;

pub async fn start(call: &Call, text: &str) -> Granted<()> {
    let (language, cast) = (call.language(), teams::cast(call.language()));
    let Some((title, goal)) = context::subject(call, text) else {
        let names = Vec::from_iter(cast[1..].iter().map(|agent| agent.name.as_str())).join(", ");
        let buttons = vec![vec![Action::Ask(Command::Team).button(&say!(language, "button-goal"))]];
        return Ok(call.send(call.letter(say!(language, "team-intro", names = names)).with_buttons(buttons)).await?);
    };
    let brief = call.chats.store.read(|reader| call.brief(reader)).await?;
    open(call, brief.convening(teams::KIND, cast, title, goal)).await
}

/// The run, its card and the end of the entry are one commit.
pub async fn open(call: &Call, brief: Brief) -> Granted<()> {
    call.attempt(move |tx, call| {
        let (services, journal) = (&call.chats.services, Journal::begin(call.owner(), call.entry.id, brief.clone()));
        cards::check_room(services, call.owner(), call.language(), MOST_RUNS_AT_ONCE)?;
        let team = Arc::new(teams::Team(Arc::clone(&services.prompts)));
        cards::open(tx, services, Stage::Chat { route: call.route().clone() }, journal, team)?;
        Ok(None)
    })
    .await
}
