//! Drives the real binary from outside, against stand-in servers that refuse what the real ones refuse.
#![cfg(test)]

mod chat;
mod conformance;
mod crashes;
mod endpoint;
mod endpoint_access;
mod failover;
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
mod routing;
mod rules;
mod settings;
mod several_bots;
mod spending;
mod support;
mod team;
mod telegram_errors;
mod telegram_faults;
mod troubles;
mod vendor_errors;
mod vendor_faults;
mod vendors;
