//! Delivers one conversation's letters, and records each part before the next leaves.

use std::sync::Arc;

use caravan_bots::{MessageId, Parcel, Undelivered, markdown};

use super::{LETTERS, Letter, Outbox, Place, Queued, shown};
use crate::bots::Bot;
use crate::lanes::Lane;
use crate::people;
use crate::store::{self, OwnerId};
use crate::text::{plain, say};

pub async fn serve(outbox: Arc<Outbox>, bot: Arc<Bot>, mut lane: Lane<(OwnerId, String), Queued>) {
    while let Some(queued) = lane.next_or_close() {
        if let Err(error) = deliver(&outbox, &bot, queued).await {
            tracing::error!("A message waits for the next start, because the store failed: {error}.");
        }
    }
}

async fn deliver(outbox: &Arc<Outbox>, bot: &Arc<Bot>, queued: Queued) -> store::Result<()> {
    let queued = Arc::new(queued);
    let Letter { route, markdown, buttons, place } = &queued.letter;
    let replace = match place {
        Place::Over(message) => Some(message.clone()),
        Place::Closing(run) => {
            outbox.wait_for_progress(*run).await;
            outbox.store.read(|reader| shown::message_of(reader, route, *run)).await?
        }
        Place::New | Place::Card(_) => None,
    };
    let mut parcel = Parcel {
        chat: route.chat.clone(),
        text: markdown::render(markdown),
        sent: queued.sent,
        buttons: buttons.clone(),
        reply_to: route.reply_to.clone(),
        replace: replace.filter(|_| queued.sent == 0 && bot.courier.abilities().edits),
        repeat_notice: plain(&say!(route.language, "possible-repeat")),
    };
    loop {
        let handover = if parcel.is_done() { None } else { Some(bot.courier.send_part(&mut parcel).await) };
        let (mut message, mut explanation) = (None, None);
        match &handover {
            Some(Ok(handover)) => {
                message = handover.message.clone();
                explanation =
                    handover.buttons_refused.as_ref().map(|why| say!(route.language, "buttons-refused", why = why));
            }
            Some(Err(Undelivered::Part(why))) => {
                tracing::warn!("{} refused a message to the chat {}: {why}", bot.name(), route.chat.id);
                explanation = Some(say!(route.language, "message-refused", why = why));
            }
            Some(Err(Undelivered::Chat(why))) => {
                tracing::warn!(
                    "{} cannot write to the chat {}, so a message is dropped: {why}",
                    bot.name(),
                    route.chat.id
                );
                parcel.sent = usize::MAX;
            }
            // The bot's listener reports this. The letter stays stored for a start with good credentials.
            Some(Err(Undelivered::Bot)) => return Ok(()),
            None => {}
        }
        record(outbox, bot, &queued, &parcel, message).await?;
        if let Some(explanation) = explanation {
            outbox.notify(Arc::clone(bot), parcel.chat.clone(), route.reply_to.clone(), &explanation);
        }
        if parcel.is_done() {
            return Ok(());
        }
    }
}

async fn record(
    outbox: &Outbox,
    bot: &Bot,
    queued: &Arc<Queued>,
    parcel: &Parcel,
    message: Option<MessageId>,
) -> store::Result<()> {
    let (queued, sent, is_done) = (Arc::clone(queued), parcel.sent, parcel.is_done());
    let old_id = &queued.letter.route.chat.id;
    let moved = (parcel.chat.id != *old_id).then(|| (bot.gate.group(old_id), bot.gate.group(&parcel.chat.id)));
    let change = move |tx: &mut store::Tx| {
        let Letter { route, place, .. } = &queued.letter;
        if let Some((from, to)) = &moved {
            people::move_group(tx, from, to)?;
        }
        match place {
            Place::Card(run) => shown::set(tx, route, *run, message.clone())?,
            Place::Closing(run) => shown::set(tx, route, *run, None)?,
            Place::New | Place::Over(_) => {}
        }
        if is_done {
            return LETTERS.remove(tx, route.owner, queued.id);
        }
        LETTERS.put(tx, route.owner, queued.id, &Queued { sent, ..Queued::clone(&queued) })
    };
    outbox.store.write(change).await
}
