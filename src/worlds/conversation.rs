//! The rules of one conversation: whose turn it is, and when it ends. It does no I/O.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::settings::{ReplyPolicy, SessionTemplate};

pub const MOST_TURNS: usize = 200;
pub const LONGEST_MESSAGE: usize = 4000;
pub const RATINGS: std::ops::RangeInclusive<u8> = 1..=10;
pub const NO_REPLY: &str = "NO_REPLY";
pub const END: &str = "[[request_conversation_end]]";
const LIKE: &str = "[[like]]";
const DISLIKE: &str = "[[dislike]]";

/// 0 for the side that opens, and 1 for the other.
pub type Side = usize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    MaxTurns,
    MutualEnd,
    NoReply,
    Timeout,
    Closed,
    ReplyPolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reaction {
    Like,
    Dislike,
}

/// One message, without its tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub asks_to_end: bool,
    pub reaction: Option<Reaction>,
}

/// One side's last word on the other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ConversationRating)]
pub struct Rating {
    /// None where no rating could be read.
    #[schema(required)]
    pub rating: Option<u8>,
    #[schema(required)]
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub max_turns: usize,
    timeout: SignedDuration,
    /// It answers a broadcast, so nobody is rated.
    is_broadcast: bool,
    pub turns: Vec<Said>,
    /// When its last turn was taken.
    pub since: Timestamp,
    pub end: Option<EndReason>,
    /// By the side that gives it.
    pub ratings: [Option<Rating>; 2],
}

impl Said {
    pub fn read(message: &str) -> Self {
        let first = [(LIKE, Reaction::Like), (DISLIKE, Reaction::Dislike)]
            .into_iter()
            .filter_map(|(token, reaction)| Some((message.find(token)?, reaction)))
            .min_by_key(|(place, _)| *place);
        let text = [END, LIKE, DISLIKE].into_iter().fold(message.to_owned(), |text, token| text.replace(token, ""));
        Self {
            text: text.trim().to_owned(),
            asks_to_end: message.contains(END),
            reaction: first.map(|(_, reaction)| reaction),
        }
    }
}

impl Conversation {
    /// The opening message is the first turn.
    pub fn open(opening: &str, template: SessionTemplate, broadcast: Option<ReplyPolicy>, now: Timestamp) -> Self {
        let max_turns = match broadcast {
            None => template.max_turns,
            Some(ReplyPolicy::Zero) => 1,
            Some(ReplyPolicy::AtMostOne) => 2,
        };
        let timeout = SignedDuration::from_millis(template.turn_timeout_ms.into());
        let (is_broadcast, turns, ratings) = (broadcast.is_some(), Vec::new(), Default::default());
        let mut conversation = Self { max_turns, timeout, is_broadcast, turns, since: now, end: None, ratings };
        conversation.add(Said::read(opening));
        conversation
    }

    /// `None` once it has ended.
    pub fn speaker(&self) -> Option<Side> {
        self.end.is_none().then_some(self.turns.len() % 2)
    }

    pub fn turns_of(&self, side: Side) -> impl Iterator<Item = &Said> {
        self.turns.iter().skip(side).step_by(2)
    }

    pub fn is_ending(&self) -> bool {
        self.turns.iter().any(|said| said.asks_to_end)
    }

    /// Only the first counts.
    pub fn reaction_of(&self, side: Side) -> Option<Reaction> {
        self.turns_of(side).find_map(|said| said.reaction)
    }

    /// Time before `awake` is not counted.
    pub fn deadline(&self, awake: Timestamp) -> Option<Timestamp> {
        self.end.is_none().then(|| self.since.max(awake) + self.timeout)
    }

    /// Says whether that has ended it.
    pub fn age(&mut self, now: Timestamp, awake: Timestamp) -> bool {
        let is_late = self.deadline(awake).is_some_and(|deadline| deadline <= now);
        self.end = self.end.or(is_late.then_some(EndReason::Timeout));
        is_late
    }

    /// For whichever side is the speaker.
    pub fn take_turn(&mut self, message: &str, now: Timestamp) {
        if self.end.is_none() {
            self.since = now;
            match message.trim() {
                NO_REPLY => self.end = Some(EndReason::NoReply),
                message => self.add(Said::read(message)),
            }
        }
    }

    fn add(&mut self, said: Said) {
        self.turns.push(said);
        if [0, 1].into_iter().all(|side| self.turns_of(side).any(|said| said.asks_to_end)) {
            self.end = Some(EndReason::MutualEnd);
        } else if self.turns.len() >= self.max_turns {
            self.end = Some(if self.is_broadcast { EndReason::ReplyPolicy } else { EndReason::MaxTurns });
        }
    }

    pub fn close(&mut self) {
        self.end.get_or_insert(EndReason::Closed);
    }

    /// Once, after the end, and only if the other has said anything.
    pub fn may_rate(&self, side: Side) -> bool {
        self.end.is_some()
            && !self.is_broadcast
            && self.ratings[side].is_none()
            && self.turns_of(1 - side).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn message() -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(vec!["hi ", "好", END, LIKE, DISLIKE, NO_REPLY]), 1..3)
            .prop_map(|parts| parts.concat())
    }

    #[test]
    fn time_for_which_the_gateway_was_down_costs_nobody_their_turn() {
        let at = |minutes: i64| Timestamp::from_second(minutes * 60).unwrap();
        let mut conversation = Conversation::open("hi", SessionTemplate::default(), None, at(0));
        assert!(!conversation.age(at(69), at(60)) && conversation.age(at(70), at(60)));
        assert_eq!(conversation.end, Some(EndReason::Timeout));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_ends_at_the_first_cause_and_stays_ended(max_turns in 1..8_usize, messages in prop::collection::vec(message(), 9)) {
            let template = SessionTemplate { max_turns, ..SessionTemplate::default() };
            let mut conversation = Conversation::open(&messages[0], template, None, Timestamp::UNIX_EPOCH);
            messages[1..].iter().for_each(|message| conversation.take_turn(message, Timestamp::UNIX_EPOCH));
            conversation.close();

            let has_asked = |side: usize, count: usize| messages[..count].iter().skip(side).step_by(2).any(|message| message.contains(END));
            let expected = (1..).find_map(|count| match () {
                () if has_asked(0, count) && has_asked(1, count) => Some((count, EndReason::MutualEnd)),
                () if count == max_turns => Some((count, EndReason::MaxTurns)),
                () => (messages[count] == NO_REPLY).then_some((count, EndReason::NoReply)),
            });
            prop_assert_eq!(conversation.end.map(|end| (conversation.turns.len(), end)), expected);
            prop_assert!(conversation.speaker().is_none() && conversation.turns.iter().all(|said| !said.text.contains("[[")));
        }
    }
}
