//! Writes a message out for a model: who said it, what it quotes or forwards, and what the group said before it.

use caravan_bots::Message;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::call::Call;
use crate::agent::prompt;
use crate::route::Route;
use crate::store::{self, Log, OwnerId, Reader, Tx};
use crate::text::{one_line, shorten};

/// By conversation: what was said since the bot last spoke.
const TALK: Log<Remark> = Log::new("group talk");
const MOST_REMARKS: usize = 30;
const LONGEST_REMARK: usize = 500;
const OLDEST_REMARK: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_QUOTE: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Remark {
    entry: u64,
    at: Timestamp,
    line: String,
}

/// What a command with this `text` is about: as the person put it, and as a model reads it. A bare one in reply to
/// someone's message is about that message.
pub fn subject<'a>(call: &'a Call, text: &'a str) -> Option<(&'a str, String)> {
    let message = call.message()?;
    let quoted = message.quote.as_ref().filter(|quote| quote.author.is_some()).map(|quote| quote.text.trim());
    let title = Some(if text.is_empty() { quoted? } else { text }).filter(|title| !title.is_empty())?;
    // A workflow's own file is no part of its question.
    let is_workflow = super::commands::oasis::upload::may_be_workflows(message);
    Some((title, if is_workflow { with_sources(call, message, text) } else { describe(call, message, text) }))
}

/// `text` is the part of the message that counts: all of it, or what follows its command.
fn describe(call: &Call, message: &Message, text: &str) -> String {
    match message.attachments.len() {
        0 => with_sources(call, message, text),
        count => {
            with_sources(call, message, &prompt!(call.chats.prompts, "chat/attachments", text = text, count = count))
        }
    }
}

fn with_sources(call: &Call, message: &Message, text: &str) -> String {
    let (prompts, mut text) = (&call.chats.prompts, text.to_owned());
    if let Some(name) = &message.forwarded_from {
        text = prompt!(prompts, "chat/forwarded", name = one_line(name), text = text);
    }
    if let Some(quoted) = message.quote.as_ref().filter(|quote| !quote.text.is_empty()) {
        let quote = shorten(&quoted.text, LONGEST_QUOTE);
        text = match &quoted.author {
            Some(name) => prompt!(prompts, "chat/quote", name = one_line(name), quote = quote, text = text),
            None => prompt!(prompts, "chat/quote-of-ours", quote = quote, text = text),
        };
    }
    text
}

fn with_speaker(call: &Call, text: &str) -> String {
    prompt!(call.chats.prompts, "chat/speaker", name = call.entry.sender.name, text = text)
}

/// Keeps a remark for the next turn. It costs no model call.
pub async fn overhear(call: &Call) -> store::Result<()> {
    let Some(message) = call.message() else { return call.dismiss().await };
    let unquoted = Message { quote: None, ..message.clone() };
    let line = with_speaker(call, &shorten(&one_line(&describe(call, &unquoted, &message.text)), LONGEST_REMARK));
    let (call, remark) = (call.clone(), Remark { entry: call.entry.id, at: Timestamp::now(), line });
    let store = call.chats.store.clone();
    let keep = move |tx: &mut Tx| {
        let conversation = call.route().conversation();
        TALK.append(tx, call.owner(), &conversation, &remark)?;
        if let Some((position, _)) = TALK.since(tx, call.owner(), &conversation, 0)?.iter().nth_back(MOST_REMARKS) {
            forget_talk(tx, call.route(), *position)?;
        }
        call.entry.consume(tx)
    };
    store.write(keep).await
}

/// The message as a turn's model reads it, and the position of the last remark that this includes.
pub fn for_turn(reader: &impl Reader, call: &Call, text: &str) -> store::Result<(String, Option<u64>)> {
    let text = call.message().map_or_else(|| text.to_owned(), |message| with_sources(call, message, text));
    if !call.route().chat.is_group {
        return Ok((text, None));
    }
    let mut remarks = TALK.since(reader, call.owner(), &call.route().conversation(), 0)?;
    let oldest = Timestamp::now() - OLDEST_REMARK;
    remarks.retain(|(_, remark)| remark.entry < call.entry.id && remark.at > oldest);
    let Some(&(last, _)) = remarks.last() else { return Ok((with_speaker(call, &text), None)) };
    let talk = remarks.into_iter().map(|(_, remark)| remark.line).collect::<Vec<_>>().join("\n");
    Ok((
        format!("{}\n{}", prompt!(call.chats.prompts, "chat/talk", talk = talk), with_speaker(call, &text)),
        Some(last),
    ))
}

/// In every topic.
pub fn forget_all_talk(tx: &mut Tx, group: OwnerId) -> store::Result<()> {
    TALK.names(tx, group, "")?.iter().try_for_each(|conversation| TALK.remove(tx, group, conversation, 0..=u64::MAX))
}

pub fn forget_talk(tx: &mut Tx, route: &Route, through: u64) -> store::Result<()> {
    TALK.remove(tx, route.owner, &route.conversation(), 0..=through)
}
