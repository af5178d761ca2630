//! One model at one provider, and all that has been learnt of it.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::health::{Health, Status};
use super::wire::{Provider, Quirks};
use super::{Fault, FaultKind, ModelFault, Needs, Usage};
use crate::config::ModelSettings;

/// For an overload or a rate limit that comes with no time of its own.
const SHORT_REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_hours(24);
const REFUSED_KEY_REST: Duration = Duration::from_mins(10);
const UNPAID_KEY_REST: Duration = Duration::from_hours(1);

/// Until when each key rests.
type Rests = Vec<Option<Instant>>;

/// What the models of one provider share.
pub struct Source {
    pub provider: Provider,
    barred: Mutex<Rests>,
}

impl Source {
    pub fn new(provider: Provider) -> Self {
        Self { barred: Mutex::new(vec![None; provider.settings.keys.len().max(1)]), provider }
    }
}

pub struct Target {
    pub model: ModelSettings,
    pub source: Arc<Source>,
    pub state: Mutex<State>,
}

#[derive(Clone, Default)]
pub struct State {
    pub health: Health,
    pub quirks: Quirks,
    throttled: Rests,
    /// Its fault will not pass by itself, so one failure is enough to pass it over.
    is_sidelined: bool,
    pub fault: Option<ModelFault>,
    /// The operator has been told of this outage.
    pub is_announced: bool,
    pub is_probed: bool,
    pub last_ok: Option<Timestamp>,
    pub last_check: Option<Timestamp>,
    pub totals: Totals,
}

/// Since the process started.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub answers: u64,
    pub faults: u64,
    pub usage: Usage,
    pub time: Duration,
}

impl State {
    /// Whether it is tried only when nothing else is left, and probed meanwhile.
    pub fn is_out(&self) -> bool {
        self.health.status == Status::Failed || self.is_sidelined
    }
}

impl Target {
    pub fn new(model: ModelSettings, source: Arc<Source>) -> Self {
        let state = State { throttled: vec![None; source.barred.lock().len()], ..State::default() };
        Self { model, source, state: Mutex::new(state) }
    }

    /// `None` if that is not known.
    pub fn takes(&self, needs: &Needs) -> Option<bool> {
        let known =
            self.model.facts.takes.as_ref().map(|takes| needs.media.iter().all(|medium| takes.contains(medium)));
        known.or(needs.media.is_empty().then_some(true))
    }

    pub fn has_room_for(&self, needs: &Needs) -> bool {
        self.model.facts.window.is_none_or(|window| needs.tokens <= window)
    }

    /// Whether traffic has left it for more than a moment.
    pub fn is_away(&self) -> bool {
        self.throttled_for() > SHORT_REST || self.state.lock().is_out()
    }

    pub fn is_ready(&self) -> bool {
        let is_out = self.state.lock().is_out();
        !is_out && self.best_key().1
    }

    /// The first key that is not resting, or else the one that will be free soonest; and whether it is free.
    pub fn best_key(&self) -> (usize, bool) {
        let (state, barred) = (self.state.lock(), self.source.barred.lock());
        let rests = state.throttled.iter().zip(&*barred).map(|(throttled, barred)| *throttled.max(barred));
        let pending = rests.map(|until| until.filter(|until| *until > Instant::now()));
        pending.enumerate().min_by_key(|(_, until)| *until).map_or((0, true), |(key, until)| (key, until.is_none()))
    }

    /// How long until the vendor has said that some key may ask again.
    pub fn throttled_for(&self) -> Duration {
        let soonest = self.state.lock().throttled.iter().min().copied().flatten();
        soonest.map(|until| until.saturating_duration_since(Instant::now())).unwrap_or_default()
    }

    /// Rests what the fault blames. Says whether that is the key, so that another may do better.
    pub fn rest(&self, key: usize, fault: &Fault) -> bool {
        let after = |rest: Duration| Some(Instant::now() + rest.min(LONGEST_REST));
        let short_rest = after(fault.retry_after.unwrap_or(SHORT_REST));
        match fault.kind {
            FaultKind::Overloaded => self.state.lock().throttled.fill(short_rest),
            FaultKind::Throttled => self.state.lock().throttled[key] = short_rest,
            FaultKind::Key if fault.is_forbidden => self.state.lock().throttled[key] = after(REFUSED_KEY_REST),
            FaultKind::Key => self.source.barred.lock()[key] = after(REFUSED_KEY_REST),
            FaultKind::Billing => self.source.barred.lock()[key] = after(UNPAID_KEY_REST),
            _ => {}
        }
        matches!(fault.kind, FaultKind::Throttled | FaultKind::Key | FaultKind::Billing)
    }

    pub fn succeed(&self, key: usize, quirks: Quirks) {
        let (mut state, now) = (self.state.lock(), Some(Timestamp::now()));
        state.health.succeed();
        (state.throttled[key], self.source.barred.lock()[key]) = (None, None);
        state.quirks.learn(quirks);
        (state.is_sidelined, state.last_ok, state.last_check) = (false, now, now);
        if state.health.status == Status::Healthy {
            state.fault = None;
        }
    }

    pub fn fail(&self, fault: ModelFault) {
        let mut state = self.state.lock();
        state.health.fail();
        state.is_sidelined |=
            matches!(fault.kind, FaultKind::Key | FaultKind::Billing | FaultKind::NoSuchModel | FaultKind::Region);
        (state.fault, state.last_check) = (Some(fault), Some(Timestamp::now()));
    }

    /// Forgets every fault and rest.
    pub fn reset(&self) {
        let mut state = self.state.lock();
        state.throttled.fill(None);
        state.quirks = Quirks::default();
        self.source.barred.lock().fill(None);
        (state.health, state.is_sidelined, state.fault, state.is_announced) = (Health::default(), false, None, false);
    }
}
