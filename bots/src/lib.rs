//! Chat channels: what they carry, how text is rendered and paced for them, and the adapters.
//!
//! This crate knows nothing of agents or storage. An adapter implements [`Channel`] and makes single attempts;
//! splitting, pacing and retrying are written once, in [`Courier`].

mod abilities;
mod channel;
mod courier;
mod deliveries;
#[cfg(test)]
mod fuzz;
mod health;
pub mod markdown;
mod message;
pub mod net;
pub mod onebot;
mod pace;
mod parcel;
pub mod qq;
pub mod qr;
mod socket;
pub mod telegram;
pub mod terminal;

pub use abilities::{Abilities, Drafts, ReplyWindow};
pub use channel::{Channel, Content, Inbox, Invitation, Launch, MenuItem, Op, SendError, Stamp};
pub use courier::{Courier, Handover, Undelivered};
pub use health::{Condition, Health, Link, Trouble};
pub use message::{
    Addressee, Attachment, Button, Chat, Event, Keyboard, Media, MediaKind, Message, MessageId, Quote, Sender, Sequel,
    Update,
};
pub use pace::{Pace, Rate};
pub use parcel::{Notice, Parcel, Shape};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Config::default() }
}
