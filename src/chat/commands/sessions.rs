//! `/sessions`: lists this chat's conversations, and goes back to one.

use super::Command;
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::people;
use crate::schedule::zones;
use crate::store;
use crate::text::{one_line, say, shorten};

const MOST_LISTED: usize = 20;
const LONGEST_LABEL: usize = 40;

pub async fn list(call: &Call) -> store::Result<()> {
    let read = call
        .chats
        .store
        .read(|reader| Ok((call.history().sessions(reader)?, people::known(reader, call.owner())?.zone)));
    let (language, (sessions, zone)) = (call.language(), read.await?);
    let (mut text, mut buttons) = (
        if sessions.is_empty() { say!(language, "sessions-none") } else { say!(language, "sessions-heading") },
        Vec::new(),
    );
    for session in sessions.iter().take(MOST_LISTED) {
        let (opening, date) = (
            shorten(&one_line(&session.opening), LONGEST_LABEL),
            session.last_at.to_zoned_datetime(zones::get(zone.as_deref())).date(),
        );
        let line = say!(language, "session-line", date = date.to_string(), opening = opening);
        text += &format!("\n{} {line}", if session.is_current { "▶" } else { "·" });
        buttons.extend((!session.is_current).then(|| vec![Action::Session(session.number).button(&line)]));
    }
    buttons.push(vec![Action::Do(Command::New).button(&say!(language, "button-new"))]);
    call.send(call.letter(text).with_buttons(buttons)).await
}

pub async fn switch(call: &Call, number: u64) -> store::Result<()> {
    call.commit(move |tx, call| {
        let Some(session) = call.history().sessions(tx)?.into_iter().find(|session| session.number == number) else {
            return Ok(call.letter(say!(call.language(), "session-gone")));
        };
        call.history().switch_to(tx, number)?;
        Ok(call.letter(say!(call.language(), "session-resumed", opening = shorten(&session.opening, LONGEST_LABEL))))
    })
    .await
}
