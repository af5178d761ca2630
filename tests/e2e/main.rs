//! Drives the real binary from outside, against stand-in servers that refuse what the real ones refuse.
#![cfg(test)]

mod chat;
mod conformance;
mod crashes;
mod first_run;
mod groups;
mod languages;
mod linking;
mod models;
mod onebot;
mod panel;
mod people;
mod qq_budget;
mod qq_chat;
mod qq_errors;
mod qq_gateway;
mod rules;
mod settings;
mod several_bots;
mod support;
mod team;
mod telegram_errors;
mod telegram_faults;
mod troubles;
