//! Short messages that are not stored: to someone who has no place in the store, or when that is failing.

use std::sync::Arc;

use caravan_bots::{Chat, Content, Notice, Op, Parcel, Stamp, Undelivered, Update, markdown};

use super::Outbox;
use super::progress::DELAY;
use crate::bots::Bot;
use crate::text::{Language, plain, say};

const ATTEMPTS: u32 = 5;

/// What the courier adds to a message, in its reader's language.
pub fn wording(language: Language) -> impl Fn(Notice) -> String + Sync {
    move |notice| {
        plain(&match notice {
            Notice::MayRepeat => say!(language, "possible-repeat"),
            Notice::MoreFollows => say!(language, "more-follows"),
            Notice::LinksRemoved => say!(language, "links-removed"),
            Notice::Link(number) => say!(language, "link-mark", number = number),
        })
    }
}

impl Outbox {
    /// It takes its turn among the answers.
    pub fn notify(&self, bot: Arc<Bot>, chat: Chat, language: Language, markdown: &str) {
        let mut parcel = Parcel::new(chat, markdown::render(markdown));
        self.work.spawn(async move {
            while !parcel.is_done()
                && matches!(
                    bot.courier.send_part(&mut parcel, &wording(language)).await,
                    Ok(_) | Err(Undelivered::Reshaped)
                )
            {}
        });
    }

    /// It goes only if no answer waits, so that strangers cannot crowd out the people who are served.
    pub fn rebuff(&self, bot: Arc<Bot>, update: &Update, reply_to: &str, markdown: &str) {
        let (chat, reply_to, text) = (update.chat.clone(), reply_to.to_owned(), markdown::render(markdown));
        let stamp = update.ticket.clone().map(|ticket| Stamp { ticket, number: 1, is_last: true });
        self.work.spawn(async move {
            let op = Op::Post { content: Content { text: &text, buttons: &[] }, reply_to: Some(&reply_to) };
            for attempt in 1..=ATTEMPTS {
                if bot.courier.show(&chat, op, stamp.as_ref()).await.is_some() {
                    break;
                }
                tokio::time::sleep(DELAY * attempt).await;
            }
        });
    }
}
