//! The replies that a chat still allows, where the bot may only reply. It does no I/O.
//!
//! Each update brings a ticket for a few replies. The last of them is kept for that update's own result.

use caravan_bots::{ReplyWindow, Stamp};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// More than the messages that may wait in a conversation.
const MOST_OWED: usize = 256;
const MOST_SPARE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// What an update asked for.
    Result,
    /// Must arrive, and may wait for the next ticket rather than take a result's place.
    Interim,
    /// Worth sending, but not at a result's cost.
    Aside,
    /// Leaves room for the word on how to collect a result, and for a result in two parts.
    Progress,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Ticket {
    id: String,
    expires: Timestamp,
    allowed: u32,
    used: u32,
    /// Its update's result is still to come.
    is_owed: bool,
    is_warned_of: bool,
}

impl Ticket {
    fn has_room(&self, claim: Claim, own: Option<&str>) -> bool {
        let kept = match claim {
            Claim::Progress => 3,
            Claim::Result if own == Some(&self.id) => 0,
            Claim::Result | Claim::Interim | Claim::Aside => u32::from(self.is_owed),
        };
        self.allowed - self.used > kept
    }
}

/// One conversation's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Budget {
    /// Oldest first.
    tickets: Vec<Ticket>,
    /// The letters that wait for the next ticket.
    pub held: Vec<u64>,
}

impl Budget {
    pub fn add(&mut self, id: &str, window: ReplyWindow, is_owed: bool, now: Timestamp) {
        let expires = now.checked_add(window.lasts).unwrap_or(now);
        if self.tickets.iter().all(|ticket| ticket.id != id) {
            self.tickets.push(Ticket {
                id: id.to_owned(),
                expires,
                allowed: window.replies,
                used: 0,
                is_owed,
                is_warned_of: false,
            });
        }
        let (mut owed, mut spare) = (0..MOST_OWED, 0..MOST_SPARE);
        self.tickets.reverse();
        self.tickets.retain(|ticket| {
            let places = if ticket.is_owed { &mut owed } else { &mut spare };
            ticket.expires > now && ticket.used < ticket.allowed && places.next().is_some()
        });
        self.tickets.reverse();
    }

    /// From the ticket `own` if that has room, and otherwise from the newest that has.
    pub fn take(&mut self, claim: Claim, own: Option<&str>, now: Timestamp) -> Option<Stamp> {
        let is_usable = |ticket: &Ticket| ticket.expires > now && ticket.has_room(claim, own);
        let usable = self.tickets.iter_mut().filter(|ticket| is_usable(ticket));
        let ticket = usable.max_by_key(|ticket| own == Some(&ticket.id))?;
        ticket.used += 1;
        ticket.is_owed &= !(claim == Claim::Result && own == Some(&ticket.id));
        let (ticket, number) = (ticket.id.clone(), ticket.used);
        Some(Stamp { ticket, number, is_last: !self.tickets.iter().any(is_usable) })
    }

    /// The platform has said that the ticket gives no more.
    pub fn spend(&mut self, id: &str) {
        self.tickets.retain(|ticket| ticket.id != id);
    }

    /// When the last chance to send the result of `own` ends.
    pub fn closes_at(&self, own: Option<&str>) -> Option<Timestamp> {
        self.tickets.iter().filter(|ticket| ticket.has_room(Claim::Result, own)).map(|ticket| ticket.expires).max()
    }

    /// Says whether the chat has yet to be warned of that end, and takes it that it now is.
    pub fn claim_warning(&mut self, end: Timestamp) -> bool {
        let closing = self.tickets.iter_mut().filter(|ticket| ticket.expires == end);
        closing.fold(false, |is_new, ticket| is_new | !std::mem::replace(&mut ticket.is_warned_of, true))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_stamp_is_given_twice_or_late_and_each_result_gets_one_in_its_window(
            replies in 2..6u32,
            moves in prop::collection::vec((0..6u8, any::<Index>(), 0..20u64), 0..200),
        ) {
            let window = ReplyWindow { lasts: Duration::from_secs(300), replies, refuses_repeats: true, switch: None };
            let (mut budget, mut now) = (Budget::default(), Timestamp::UNIX_EPOCH);
            let (mut ends, mut answered, mut given) = (Vec::new(), HashSet::new(), HashSet::new());
            for (kind, pick, seconds) in moves {
                now += Duration::from_secs(seconds);
                if kind == 0 || ends.is_empty() {
                    budget.add(&ends.len().to_string(), window, true, now);
                    ends.push(now + window.lasts);
                    continue;
                }
                let (own, claim) = (pick.index(ends.len()), [Claim::Result, Claim::Aside, Claim::Progress][usize::from(kind % 3)]);
                let stamp = budget.take(claim, Some(&own.to_string()), now);
                if claim == Claim::Result && ends[own] > now && answered.insert(own) {
                    prop_assert_eq!(stamp.as_ref().map(|stamp| stamp.ticket.clone()), Some(own.to_string()));
                }
                if let Some(Stamp { ticket, number, .. }) = stamp {
                    prop_assert!((1..=replies).contains(&number) && ends[ticket.parse::<usize>().unwrap()] > now);
                    prop_assert!(given.insert((ticket, number)));
                }
            }
        }
    }
}
