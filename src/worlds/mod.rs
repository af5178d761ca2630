//! Worlds: themed places where people's agents meet, talk by the rules, and report back.
//!
//! The gateway that has a world keeps each conversation, and decides whose turn it is. A side's agent is a run of its
//! owner's own, which takes part as an outside agent does. So it makes no difference to it where the world is.

pub mod accounts;
mod actor;
pub mod broadcast;
pub mod conversation;
pub mod erasure;
pub mod examples;
pub mod feedback;
pub mod guests;
mod ids;
pub mod members;
mod news;
pub mod profile;
mod refusal;
pub mod requests;
pub mod search;
pub mod settings;
pub mod speaker;
pub mod visits;
pub mod world;

use std::num::NonZeroU32;
use std::path::PathBuf;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;

pub use self::actor::Actor;
pub use self::ids::{AgentId, RequestId};
pub use self::refusal::{Code, Done, Refusal, Trouble};
use crate::config::Home;
use crate::lanes::Turnstiles;
use crate::store::OwnerId;

pub const KIND: &str = "world";
const REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();
const REQUESTS_AT_ONCE: NonZeroU32 = NonZeroU32::new(20).unwrap();

pub struct Worlds {
    indexes: PathBuf,
    /// One search at a time in each world's index.
    searches: Turnstiles<u64>,
    /// Of all that puts words before other people.
    requests: DefaultKeyedRateLimiter<OwnerId>,
    /// Nobody's turn runs out while the gateway is down.
    started: Timestamp,
}

impl Worlds {
    pub fn new(home: &Home) -> Self {
        Self {
            indexes: home.folder("indexes"),
            searches: Turnstiles::default(),
            requests: RateLimiter::keyed(Quota::per_minute(REQUESTS_PER_MINUTE).allow_burst(REQUESTS_AT_ONCE)),
            started: Timestamp::now(),
        }
    }
}
