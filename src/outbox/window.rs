//! Keeps each conversation's [`Budget`], and wakes the letters that wait for one.

use std::sync::Arc;
use std::time::Duration;

use caravan_bots::{ReplyWindow, Stamp};
use jiff::Timestamp;

use super::budget::{Budget, Claim};
use super::{LETTERS, Outbox, Queued};
use crate::route::Route;
use crate::store::{self, Reader, Records, Tx};

/// By conversation.
const BUDGETS: Records<Budget> = Records::new("reply budgets");

pub fn budget(reader: &impl Reader, route: &Route) -> store::Result<Budget> {
    Ok(BUDGETS.get(reader, route.owner, &route.conversation())?.unwrap_or_default())
}

pub fn change<T>(tx: &mut Tx, route: &Route, change: impl FnOnce(&mut Budget) -> T) -> store::Result<T> {
    let mut budget = budget(tx, route)?;
    let result = change(&mut budget);
    BUDGETS.put(tx, route.owner, &route.conversation(), &budget).map(|()| result)
}

impl Outbox {
    /// Takes in the route's ticket. Letters that were held leave now, ahead of whatever answers its update.
    pub fn open_window(
        self: &Arc<Self>,
        tx: &mut Tx,
        route: &Route,
        sent_at: Option<Timestamp>,
        is_owed_answer: bool,
    ) -> store::Result<()> {
        let window = self.bots.get().abilities(route).and_then(|abilities| abilities.window);
        let Some((ticket, window)) = route.ticket.as_deref().zip(window) else { return Ok(()) };
        // A lag longer than the window may be a wrong clock, so the ticket is tried all the same.
        let now = Timestamp::now();
        let lag = sent_at.and_then(|sent_at| Duration::try_from(now.duration_since(sent_at)).ok());
        let lasts = lag.and_then(|lag| window.lasts.checked_sub(lag)).unwrap_or(window.lasts);
        let held = change(tx, route, |budget| {
            budget.add(ticket, ReplyWindow { lasts, ..window }, is_owed_answer, now);
            std::mem::take(&mut budget.held)
        })?;
        for id in held {
            if let Some(queued) = LETTERS.get(tx, route.owner, id)? {
                self.enqueue(tx, Queued { is_held: false, ..queued })?;
            }
        }
        Ok(())
    }

    /// `None` where the chat needs no stamp, or has none to give. It is on disk before it is used, so a crash can
    /// neither lose count nor send the same message under two.
    pub(super) fn stamp(&self, tx: &mut Tx, route: &Route, claim: Claim) -> store::Result<Option<Stamp>> {
        if !self.needs_stamps(route) {
            return Ok(None);
        }
        change(tx, route, |budget| budget.take(claim, route.ticket.as_deref(), Timestamp::now()))
    }

    pub(super) fn needs_stamps(&self, route: &Route) -> bool {
        self.bots.get().abilities(route).is_some_and(|abilities| abilities.window.is_some())
    }
}
