//! A command that has asked for more, and takes its sender's next message for it.

use caravan_bots::{Addressee, Event, Message};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::commands::Command;
use crate::buttons::Action;
use crate::inbox::Entry;
use crate::store::{self, Reader, Records, Tx};
use crate::text::say;

/// By conversation and sender.
const AWAITED: Records<Awaited> = Records::new("awaited text");
const PATIENCE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Serialize, Deserialize)]
pub struct Awaited {
    pub command: Command,
    /// The command's text, where it has that and waits for something else.
    pub held: Option<String>,
    /// The words of the command that come before what is awaited.
    #[serde(default)]
    pub prefix: String,
    /// The entry that asked. Messages from before it are no answer.
    pub after: u64,
    /// One reply has not been what was asked for.
    pub was_missed: bool,
    until: Timestamp,
}

fn asker(entry: &Entry) -> String {
    format!("{}/{}", entry.route.conversation(), entry.sender.id)
}

pub fn start(tx: &mut Tx, entry: &Entry, command: Command, held: Option<String>) -> store::Result<()> {
    keep(tx, entry, command, held, String::new())
}

/// The sender's next message is taken for what follows `prefix` in the command.
pub fn expect(tx: &mut Tx, entry: &Entry, command: Command, prefix: String) -> store::Result<()> {
    keep(tx, entry, command, None, prefix)
}

fn keep(tx: &mut Tx, entry: &Entry, command: Command, held: Option<String>, prefix: String) -> store::Result<()> {
    let awaited =
        Awaited { command, held, prefix, after: entry.id, was_missed: false, until: Timestamp::now() + PATIENCE };
    AWAITED.put(tx, entry.route.owner, &asker(entry), &awaited)
}

pub fn note_miss(tx: &mut Tx, entry: &Entry) -> store::Result<()> {
    get(tx, entry)?.map_or(Ok(()), |awaited| {
        AWAITED.put(tx, entry.route.owner, &asker(entry), &Awaited { was_missed: true, ..awaited })
    })
}

/// A job is not its maker's answer.
pub fn stop(tx: &mut Tx, entry: &Entry) -> store::Result<()> {
    if entry.job.is_some() { Ok(()) } else { AWAITED.remove(tx, entry.route.owner, &asker(entry)) }
}

/// As [`stop`], for an entry that stays in the inbox. It is stored as the whole command, so a restart reads it alike.
pub fn stop_and_restate(tx: &mut Tx, entry: &Entry) -> store::Result<()> {
    if let (Some(Awaited { command, prefix, held: None, .. }), Event::Message(message)) =
        (get(tx, entry)?, &entry.event)
        && entry.job.is_none()
        && super::commands::parse(&message.text).filter(|_| message.forwarded_from.is_none()).is_none()
    {
        let text = format!("/{} {prefix}{}", command.name(), message.text);
        let command = Message { text, addressee: Addressee::Us, forwarded_from: None, ..(**message).clone() };
        entry.replace(tx, Event::Message(Box::new(command)))?;
    }
    stop(tx, entry)
}

pub fn get(reader: &impl Reader, entry: &Entry) -> store::Result<Option<Awaited>> {
    let awaited = AWAITED.get(reader, entry.route.owner, &asker(entry))?;
    Ok(awaited.filter(|awaited| awaited.after < entry.id && awaited.until > Timestamp::now()))
}

pub async fn ask(call: &Call, command: Command) -> store::Result<()> {
    let (language, name) = (call.language(), &call.entry.sender.name);
    let text = match command {
        Command::Oasis => say!(language, "oasis-awaiting", name = name),
        Command::Team => say!(language, "team-awaiting", name = name),
        Command::Remind => say!(language, "remind-awaiting", name = name),
        Command::Memory => say!(language, "memory-awaiting", name = name),
        _ => return call.dismiss().await,
    };
    ask_after(call, command, String::new(), text).await
}

pub async fn ask_after(call: &Call, command: Command, prefix: String, question: String) -> store::Result<()> {
    let letter =
        call.letter(question).with_buttons(vec![vec![Action::Cancel.button(&say!(call.language(), "button-cancel"))]]);
    call.commit(move |tx, call| expect(tx, &call.entry, command, prefix.clone()).map(|()| letter.clone())).await
}

pub async fn cancel(call: &Call) -> store::Result<()> {
    call.commit(|tx, call| {
        if get(tx, &call.entry)?.is_none() {
            return Ok(call.letter(say!(call.language(), "nothing-to-cancel")));
        }
        stop(tx, &call.entry)?;
        Ok(call.letter(say!(call.language(), "cancelled")).at(call.in_place()))
    })
    .await
}

/// For someone who is being erased.
pub fn forget_member(tx: &mut Tx, group: store::OwnerId, member: &crate::people::Party) -> store::Result<()> {
    AWAITED.retain(tx, group, |asker, _| !asker.rsplit_once('/').is_some_and(|(_, id)| member.goes_by(id)))
}
