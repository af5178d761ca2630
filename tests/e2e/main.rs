//! Drives the real binary from outside, against stand-in servers that refuse what the real ones refuse.
#![cfg(test)]

mod chat;
mod crashes;
mod first_run;
mod groups;
mod models;
mod panel;
mod people;
mod rules;
mod settings;
mod support;
mod team;
mod telegram_errors;
mod telegram_faults;
mod troubles;
