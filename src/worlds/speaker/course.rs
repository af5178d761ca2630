//! What an agent knows of its conversation, and what it does next. Both follow from its run's log alone.

use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};

use crate::models::Failure;
use crate::runs::{Next, Outcome, Run, Status, Step, StepId};
use crate::text::say;
use crate::worlds::conversation::MOST_TURNS;
use crate::worlds::requests::view::{ConversationView, Turn};

/// Places in the cast.
pub const OWN: usize = 0;
pub const PEER: usize = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Exchange,
    Speak,
    /// Rates the peer, and writes the report.
    Review,
}

/// The result of an exchange: the conversation, with only the turns that are new.
#[derive(Serialize, Deserialize)]
pub struct Cue(ConversationView);

pub struct Course {
    pub turns: Vec<Turn>,
    /// As it was last heard of, without its turns.
    pub state: Option<ConversationView>,
}

impl Move {
    pub fn of(step: &Step) -> Self {
        [Self::Speak, Self::Review].into_iter().find(|each| each.name() == step.orders).unwrap_or(Self::Exchange)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Exchange => "",
            Self::Speak => "speak",
            Self::Review => "review",
        }
    }

    /// An exchange shares a round with the word that it hands in, so a card shows the two together.
    fn follows(self, run: &Run) -> Next {
        let (is_exchange, last) = (self == Self::Exchange, run.steps().last().map_or(0, |last| run.step(last).round));
        let (agent, round) = if is_exchange { (PEER, last) } else { (OWN, last + 1) };
        Next::Steps(vec![Step { agent, round, orders: self.name().to_owned(), ..Step::default() }])
    }

    /// Those of its steps that have finished.
    pub fn replies(self, run: &Run) -> impl Iterator<Item = (StepId, &str)> {
        let replies = run.replies().filter(move |(step, _)| Self::of(run.step(*step)) == self);
        replies.map(|(step, reply)| (step, reply.text.as_str()))
    }
}

impl Cue {
    pub fn after(known: usize, mut conversation: ConversationView) -> Self {
        conversation.turns.truncate(MOST_TURNS);
        conversation.turns.drain(..known.min(conversation.turns.len()));
        Self(conversation)
    }

    pub fn encode(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Course {
    pub fn of(run: &Run) -> Self {
        let mut course = Self { turns: Vec::new(), state: None };
        for Cue(mut state) in Move::Exchange.replies(run).filter_map(|(_, json)| serde_json::from_str(json).ok()) {
            course.turns.append(&mut state.turns);
            course.state = Some(state);
        }
        course
    }
}

pub fn next(run: &Run, conclude: impl Fn(&Course) -> Outcome) -> Option<Next> {
    let Some(last) = run.steps().last() else { return Some(Move::Exchange.follows(run)) };
    Some(match (run.status(last), Move::of(run.step(last))) {
        (Status::Open, _) => return None,
        // The transcript is still worth sending.
        (Status::Failed(_), Move::Review) => Next::Skip(last),
        // No model was at fault, and by now the turn's time has run out.
        (Status::Failed(Failure(faults)), Move::Exchange) => {
            Next::End(Outcome::Abandoned(faults.iter().map(|fault| escape(&fault.detail)).collect()))
        }
        (Status::Failed(failure), _) => Next::End(Outcome::Failed(failure.clone())),
        (Status::Skipped(_), _) | (_, Move::Speak | Move::Review) => Move::Exchange.follows(run),
        (Status::Finished { .. }, Move::Exchange) => {
            let (course, count) =
                (Course::of(run), |kind| run.steps().filter(|&step| Move::of(run.step(step)) == kind).count());
            match &course.state {
                Some(state) if state.end_reason.is_some() && state.you_may_rate && count(Move::Review) == 0 => {
                    Move::Review.follows(run)
                }
                Some(state) if state.end_reason.is_some() => Next::End(conclude(&course)),
                Some(state) if !state.is_your_turn => Move::Exchange.follows(run),
                // Another gateway is not trusted to keep its own limit.
                Some(state) if count(Move::Speak) < state.max_turns.min(MOST_TURNS).div_ceil(2) => {
                    Move::Speak.follows(run)
                }
                _ => Next::End(Outcome::Abandoned(say!(run.brief.language, "world-out-of-turn"))),
            }
        }
    })
}
