//! Chat channels: what they carry, how text is rendered and paced for them, and the adapters.
//!
//! This crate knows nothing of agents or storage. An adapter implements [`Channel`] and makes single attempts;
//! splitting, pacing and retrying are written once, in [`Courier`].

mod channel;
mod courier;
pub mod markdown;
mod message;
pub mod net;
mod pace;
pub mod telegram;
pub mod terminal;

pub use channel::{Abilities, Channel, ChannelError, Content, Inbox, Invitation, MenuItem, Op, SendError};
pub use courier::{Courier, Handover, Parcel, Undelivered};
pub use message::{
    Addressee, Attachment, Button, Chat, Event, Keyboard, MediaKind, Message, MessageId, Quote, Sender, Sequel, Update,
};
pub use pace::{Pace, Rate};
