//! Keeps sends inside a platform's flood limits. Answers wait their turn; progress only uses room to spare.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use governor::clock::DefaultClock;
use governor::middleware::{StateInformationMiddleware, StateSnapshot};
use governor::state::{InMemoryState, NotKeyed};
use governor::{Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::Chat;

/// `burst` messages at once, then one each `every`. The two add up within a platform's window.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub every: Duration,
    pub burst: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub bot: Rate,
    pub private: Rate,
    pub group: Rate,
}

impl Pace {
    pub const UNLIMITED: Self = {
        let rate = Rate { every: Duration::from_micros(1), burst: 1_000_000 };
        Self { bot: rate, private: rate, group: rate }
    };
}

struct Bucket {
    rate: Rate,
    limiter: RateLimiter<NotKeyed, InMemoryState, DefaultClock, StateInformationMiddleware>,
    /// Tokio's lock is fair, so waiting answers leave in the order that they came.
    queue: tokio::sync::Mutex<()>,
    /// When more than half the burst will be free again. That half is kept for answers.
    spare_at: Mutex<Instant>,
}

impl Bucket {
    fn new(rate: Rate) -> Self {
        let quota = Quota::with_period(rate.every)
            .unwrap_or(Quota::per_second(NonZeroU32::MAX))
            .allow_burst(NonZeroU32::new(rate.burst).unwrap_or(NonZeroU32::MIN));
        let limiter = RateLimiter::direct(quota).with_middleware();
        Self { rate, limiter, queue: tokio::sync::Mutex::default(), spare_at: Mutex::new(Instant::now()) }
    }

    async fn take(&self) {
        let _place = self.queue.lock().await;
        loop {
            match self.limiter.check() {
                Ok(state) => return self.note(&state),
                Err(denied) => {
                    let now = governor::clock::Clock::now(self.limiter.clock());
                    tokio::time::sleep(denied.wait_time_from(now)).await;
                }
            }
        }
    }

    fn has_spare(&self) -> bool {
        *self.spare_at.lock() <= Instant::now()
    }

    fn try_take(&self) -> bool {
        self.limiter.check().map(|state| self.note(&state)).is_ok()
    }

    fn note(&self, state: &StateSnapshot) {
        let missing = (self.rate.burst / 2 + 1).saturating_sub(state.remaining_burst_capacity());
        *self.spare_at.lock() = Instant::now() + self.rate.every * missing;
    }
}

struct ChatState {
    bucket: Bucket,
    paused_until: Mutex<Instant>,
}

impl ChatState {
    fn is_paused(&self) -> bool {
        *self.paused_until.lock() > Instant::now()
    }

    /// Whether a fresh state would behave the same.
    fn is_rested(&self) -> bool {
        let Bucket { rate, spare_at, .. } = &self.bucket;
        !self.is_paused() && spare_at.lock().elapsed() > rate.every * rate.burst
    }
}

pub(crate) struct Pacer {
    pace: Pace,
    bot: Bucket,
    /// Drafts and typing are not messages and have an allowance of their own.
    hints: Bucket,
    chats: Mutex<HashMap<String, Arc<ChatState>>>,
}

impl Pacer {
    pub fn new(pace: Pace) -> Self {
        let hints = Bucket::new(Rate { burst: 30, ..pace.bot });
        Self { pace, bot: Bucket::new(pace.bot), hints, chats: Mutex::default() }
    }

    /// Waits until an answer may go.
    pub async fn answer(&self, chat: &Chat) {
        let state = self.state(chat);
        while state.is_paused() {
            let until = *state.paused_until.lock();
            sleep_until(until).await;
        }
        state.bucket.take().await;
        self.bot.take().await;
    }

    /// Whether a progress message or edit may go now.
    pub fn progress(&self, chat: &Chat) -> bool {
        let state = self.state(chat);
        let spare = !state.is_paused() && state.bucket.has_spare() && self.bot.has_spare();
        spare && state.bucket.try_take() && self.bot.try_take()
    }

    /// Whether a draft or a typing sign may go now.
    pub fn hint(&self, chat: &Chat) -> bool {
        !self.state(chat).is_paused() && self.hints.try_take()
    }

    pub fn pause(&self, chat: &Chat, wait: Duration) {
        let state = self.state(chat);
        let mut until = state.paused_until.lock();
        *until = (*until).max(Instant::now() + wait);
    }

    fn state(&self, chat: &Chat) -> Arc<ChatState> {
        let mut chats = self.chats.lock();
        if let Some(state) = chats.get(&chat.id) {
            return Arc::clone(state);
        }
        // Sweeping only when the map would otherwise grow keeps the cost per send constant.
        if chats.len() == chats.capacity() {
            chats.retain(|_, state| Arc::strong_count(state) > 1 || !state.is_rested());
        }
        let rate = if chat.is_group { self.pace.group } else { self.pace.private };
        let state = Arc::new(ChatState { bucket: Bucket::new(rate), paused_until: Mutex::new(Instant::now()) });
        chats.insert(chat.id.clone(), Arc::clone(&state));
        state
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pacer() -> Pacer {
        Pacer::new(Pace { private: Rate { every: Duration::from_secs(3600), burst: 8 }, ..Pace::UNLIMITED })
    }

    #[test]
    fn progress_leaves_half_of_the_burst_to_answers() {
        let (pacer, chat) = (pacer(), Chat::private("1"));
        assert_eq!((0..20).filter(|_| pacer.progress(&chat)).count(), 4);
        assert_eq!((0..20).filter(|_| pacer.state(&chat).bucket.try_take()).count(), 4);
    }

    #[test]
    fn a_pause_holds_one_chat_and_survives_sweeps() {
        let (pacer, chat) = (pacer(), Chat::private("paused"));
        pacer.pause(&chat, Duration::from_secs(240));
        assert!((0..100).all(|other| pacer.progress(&Chat::private(&other.to_string()))));
        assert!(!pacer.progress(&chat) && !pacer.hint(&chat));
    }
}
