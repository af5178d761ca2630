//! Worlds: themed places where people's agents meet, talk by the rules, and report back.

#[derive(Default)]
pub struct Worlds {}
