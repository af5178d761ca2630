//! Delivers one conversation's letters, and records each part before the next leaves.

use std::sync::Arc;

use caravan_bots::{Media, MessageId, Parcel, Undelivered, markdown, qr};

use super::budget::Claim;
use super::{LETTERS, Letter, Outbox, Place, Queued, choices, notices, shown, window};
use crate::bots::Bot;
use crate::lanes::Lane;
use crate::people;
use crate::store::{self, OwnerId, Tx};
use crate::text::say;

const MOST_PICTURES: usize = 3;

pub async fn serve(outbox: Arc<Outbox>, mut lane: Lane<(OwnerId, String), Queued>) {
    while let Some(mut queued) = lane.next_or_close() {
        let mut failed = None;
        while let Some(bot) = outbox.carrier(&queued, failed.as_deref()) {
            match deliver(&outbox, &bot, queued).await {
                Ok(Some(rest)) => (queued, failed) = (rest, Some(bot)),
                Ok(None) => break,
                Err(error) => {
                    tracing::error!("A message waits for the next start, because the store failed: {error}.");
                    break;
                }
            }
        }
    }
}

/// What an attempt changes in the store, besides how far the letter has got.
#[derive(Default)]
struct Progress {
    message: Option<MessageId>,
    follow_ups: Vec<Letter>,
    spent_ticket: Option<String>,
    buttons_refused: bool,
    /// It cannot go without a stamp.
    must_wait: bool,
}

/// Returns the letter if this bot can take it no further.
async fn deliver(outbox: &Arc<Outbox>, bot: &Arc<Bot>, mut queued: Queued) -> store::Result<Option<Queued>> {
    let route = queued.letter.route.clone();
    let mut parcel = pack(outbox, bot, &queued).await?;
    if parcel.is_done() || parcel.stamp.is_none() && outbox.needs_stamps(&route) {
        queued = record(outbox, bot, queued, &mut parcel, Progress::default()).await?;
    }
    while !parcel.is_done() && !queued.is_held {
        let attempt = bot.courier.send_part(&mut parcel, &notices::wording(route.language)).await;
        let mut progress = Progress::default();
        match &attempt {
            Ok(handover) => {
                let picture = |link: &String| Letter::new(&route, String::new()).at(Place::Picture(link.clone()));
                progress.message.clone_from(&handover.message);
                progress.follow_ups.extend(handover.removed_links.iter().take(MOST_PICTURES).map(picture));
            }
            Err(Undelivered::Part(why)) => {
                tracing::warn!("{} refused a message to the chat {}: {why}", bot.name(), route.chat.id);
                progress
                    .follow_ups
                    .push(Letter::new(&route, say!(route.language, "message-refused", why = why)).at(Place::Excuse));
            }
            Err(Undelivered::Chat(why)) => {
                tracing::warn!(
                    "{} cannot write to the chat {}, so a message is dropped: {why}",
                    bot.name(),
                    route.chat.id
                );
                parcel.abandon();
            }
            Err(Undelivered::Buttons(why)) => {
                tracing::warn!("{} refused buttons, so they are numbered instead: {why}", bot.name());
                progress.buttons_refused = true;
            }
            Err(Undelivered::Stamp { spent }) => progress.spent_ticket.clone_from(spent),
            Err(Undelivered::Reshaped) => {}
            Err(Undelivered::Hold) => progress.must_wait = true,
            // The bot's listener reports this. The letter stays stored until the settings are mended.
            Err(Undelivered::Bot) => {
                let (may_repeat, is_recovered) = (parcel.may_repeat, parcel.is_stamp_in_doubt);
                return Ok(Some(Queued { may_repeat, is_recovered, ..queued }));
            }
        }
        queued = record(outbox, bot, queued, &mut parcel, progress).await?;
    }
    if let Place::File { copy, .. } = &queued.letter.place
        && parcel.is_done()
    {
        let _ = std::fs::remove_file(outbox.copies.join(copy));
    }
    Ok(None)
}

async fn pack(outbox: &Outbox, bot: &Bot, queued: &Queued) -> store::Result<Parcel> {
    let Letter { route, markdown, buttons, place } = &queued.letter;
    let mut parcel = Parcel::new(route.chat.clone(), markdown::render(markdown));
    match place {
        _ if queued.sent > 0 => {}
        Place::Over(message) => parcel.replace = Some(message.clone()),
        Place::Closing(run) => {
            outbox.wait_for_progress(*run).await;
            parcel.replace = outbox.store.read(|reader| shown::message_of(reader, route, *run)).await?;
            parcel.draft = Some(*run);
        }
        Place::Picture(link) => parcel.media = qr::picture(link),
        Place::File { kind, name, copy } => {
            let bytes = std::fs::read(outbox.copies.join(copy))
                .inspect_err(|error| tracing::error!("{name} is not sent: {error}"));
            parcel.media = bytes.ok().map(|bytes| Media { kind: *kind, name: name.clone(), bytes });
        }
        Place::New | Place::Interim | Place::Card(_) | Place::Aside | Place::Excuse => {}
    }
    parcel.replace.take_if(|_| !bot.courier.abilities(&route.chat).edits);
    (parcel.sent, parcel.buttons, parcel.reply_to) = (queued.sent, buttons.clone(), route.reply_to.clone());
    (parcel.stamp, parcel.shape, parcel.may_repeat) = (queued.stamp.clone(), queued.shape, queued.may_repeat);
    // In an outage, this is all that tells the chat of the letter before it.
    parcel.insists = *place == Place::Excuse;
    parcel.is_stamp_in_doubt = queued.is_recovered && queued.stamp.is_some();
    Ok(parcel)
}

/// Commits how far the parcel has got, and gives it what the next part needs.
async fn record(
    outbox: &Arc<Outbox>,
    bot: &Bot,
    queued: Queued,
    parcel: &mut Parcel,
    progress: Progress,
) -> store::Result<Queued> {
    let old_id = &queued.letter.route.chat.id;
    let moved = (parcel.chat.id != *old_id).then(|| (bot.gate.group(old_id), bot.gate.group(&parcel.chat.id)));
    let Parcel { sent, shape, may_repeat, .. } = *parcel;
    let queued = Queued { sent, stamp: parcel.stamp.clone(), shape, may_repeat, ..queued };
    let (writer, is_done, is_renumbered) = (Arc::clone(outbox), parcel.is_done(), progress.buttons_refused);
    let change = move |tx: &mut Tx| {
        moved.iter().try_for_each(|(from, to)| people::move_group(tx, from, to))?;
        writer.note(tx, &queued.letter, &progress)?;
        if is_done {
            return LETTERS.remove(tx, queued.letter.route.owner, queued.id).map(|()| queued.clone());
        }
        writer.carry_on(tx, queued.clone(), &progress)
    };
    let queued = outbox.store.write(change).await?;
    parcel.stamp.clone_from(&queued.stamp);
    if is_renumbered {
        (parcel.text, parcel.buttons) = (markdown::render(&queued.letter.markdown), Vec::new());
    }
    Ok(queued)
}

impl Outbox {
    fn note(
        self: &Arc<Self>,
        tx: &mut Tx,
        Letter { route, place, .. }: &Letter,
        progress: &Progress,
    ) -> store::Result<()> {
        match (place, &progress.message) {
            (Place::Card(run), Some(message)) => shown::add(tx, route, *run, message)?,
            (Place::Closing(run), _) => shown::clear(tx, route, *run)?,
            _ => {}
        }
        // They get their stamps only when their turn comes, after the rest of this letter.
        for letter in progress.follow_ups.iter().filter(|_| place.is_followed_up()) {
            let queued = Queued::new(tx, letter.clone());
            self.enqueue(tx, queued)?;
        }
        Ok(())
    }

    fn carry_on(&self, tx: &mut Tx, mut queued: Queued, progress: &Progress) -> store::Result<Queued> {
        if progress.buttons_refused {
            choices::number(tx, &mut queued.letter)?;
        }
        let (route, claim) = (&queued.letter.route, queued.letter.place.claim());
        if let Some(ticket) = &progress.spent_ticket {
            window::change(tx, route, |budget| budget.spend(ticket))?;
        }
        if queued.stamp.is_none() {
            queued.stamp = self.stamp(tx, route, claim)?;
        }
        queued.is_held = progress.must_wait && queued.stamp.is_none();
        if queued.is_held && matches!(claim, Claim::Aside | Claim::Progress) {
            return LETTERS.remove(tx, route.owner, queued.id).map(|()| queued.clone());
        }
        if queued.is_held {
            window::change(tx, route, |budget| {
                budget.held.insert(budget.held.partition_point(|&id| id < queued.id), queued.id)
            })?;
        }
        LETTERS.put(tx, route.owner, queued.id, &queued).map(|()| queued.clone())
    }
}
