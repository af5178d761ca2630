//! The step that hands an agent's word to the world, and waits for its next cue.

use std::time::Duration;

use caravan_bots::net::Backoff;
use tokio::time::Instant;

use super::LONGEST_OUTAGE;
use super::course::{Course, Cue, Move};
use super::report::Review;
use crate::denial::Denial;
use crate::given::Given;
use crate::models::{Failure, FaultKind, Reply};
use crate::runs::{Run, StepId};
use crate::text::{Language, plain, say, shorten};
use crate::worlds::conversation::{EndReason, LONGEST_MESSAGE, NO_REPLY};
use crate::worlds::refusal::{Code, Done};
use crate::worlds::requests::turns::{Judging, Saying};
use crate::worlds::requests::view::RequestView;
use crate::worlds::visits::{LONG_POLL, LONGEST_PAUSE};
use crate::worlds::{Actor, RequestId};

/// For how long a report waits for the peer's rating.
const WAIT_FOR_RATING: Duration = Duration::from_secs(20);
/// Between two polls that have brought nothing.
const LEAST_PAUSE: Duration = Duration::from_millis(200);

enum Word {
    None,
    Turn(Saying),
    Rating(Judging),
}

pub struct Errand {
    request: RequestId,
    word: Word,
    /// How many turns the agent has heard.
    known: usize,
}

/// Tries again for as long as the world cannot be reached.
async fn patiently<F: Future<Output = Done<RequestView>>>(attempt: impl Fn() -> F) -> Done<RequestView> {
    let (mut backoff, end) = (Backoff::up_to(LONGEST_PAUSE), Instant::now() + LONGEST_OUTAGE);
    loop {
        match attempt().await {
            Err(trouble) if trouble.code() == Code::Unreachable && Instant::now() < end => backoff.wait().await,
            done => return done,
        }
    }
}

impl Errand {
    pub fn of(run: &Run, step: StepId, request: RequestId) -> Self {
        let (known, before) = (Course::of(run).turns.len(), step.saturating_sub(1));
        let word = match (Move::of(run.step(before)), run.reply(before).map(|reply| reply.text.trim())) {
            (Move::Speak, Some(text)) => {
                let text = if text.is_empty() { NO_REPLY.to_owned() } else { shorten(text, LONGEST_MESSAGE - 1) };
                Word::Turn(Saying { text: Given::Is(text), turn: Some(known + 1) })
            }
            (Move::Review, text) => Word::Rating(Review::read(text.unwrap_or_default()).judging()),
            _ => Word::None,
        };
        Self { request, word, known }
    }

    async fn hand_in(&self, actor: &Actor) -> Done<RequestView> {
        let look = || actor.watch(self.request, 0, Duration::ZERO);
        let handed = match &self.word {
            Word::None => return look().await,
            Word::Turn(saying) => actor.speak(self.request, saying.clone()).await,
            Word::Rating(judging) => actor.rate(self.request, judging.clone()).await,
        };
        match handed {
            Err(trouble) if matches!(trouble.code(), Code::ConversationEnded | Code::NotYourTurn) => look().await,
            handed => handed,
        }
    }

    pub async fn perform(self, actor: &Actor) -> Done<Cue> {
        let mut view = patiently(|| self.hand_in(actor)).await?;
        let last_call = Instant::now() + WAIT_FOR_RATING;
        loop {
            let none = || Code::Failed.because(say!(actor.language, "world-no-conversation"));
            let (conversation, asked_at) = (view.conversation.ok_or_else(none)?, Instant::now());
            let patience = match conversation.end_reason {
                None if !conversation.is_your_turn => LONG_POLL,
                // A peer that has walked away will not rate.
                Some(reason)
                    if !matches!(reason, EndReason::Closed | EndReason::Timeout)
                        && matches!(self.word, Word::Rating(_))
                        && conversation.peer_may_rate
                        && asked_at < last_call =>
                {
                    last_call - asked_at
                }
                _ => return Ok(Cue::after(self.known, conversation)),
            };
            let seen = view.revision;
            view = patiently(|| actor.watch(self.request, seen, patience)).await?;
            if view.revision <= seen {
                tokio::time::sleep_until(asked_at + LEAST_PAUSE).await;
            }
        }
    }
}

pub fn as_reply(cue: Done<Cue>, language: Language) -> Result<Reply, Failure> {
    cue.map(|cue| Reply { text: cue.encode(), ..Reply::default() })
        .map_err(|trouble| Failure::of_no_model(FaultKind::Program, plain(&Denial::from(trouble).explain(language))))
}
