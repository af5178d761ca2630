//! The routes that the canvas needs, and that none of the peers' APIs has.

mod chat;
mod files;
mod live;
mod me;
mod memory;
mod models;
mod people;
mod receipts;
mod report;
mod runs;
mod workflows;

use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::{Extension, Router};

use super::Api;
use super::acting::{Acting, Answer, Body, Parameters, Problem};
use crate::denial::Denial;
use crate::text::say;

super::openapi::routes! {
    me: me, choices;
    live: socket, poll;
    chat: sessions, turns, send, stop, remove;
    files: list, read, write, remove;
    memory: search, forget, rules, add_rules, remove_rule;
    runs: list, show, step, command;
    workflows: check;
    people: bots, list, remove, invite, keys, add_key, revoke_key;
    models: providers, replace_key, restore_key, routing, reroute, force, health, spend;
}

pub fn routes() -> Router<Arc<Api>> {
    router().layer(Extension(Arc::new(live::Seats::default())))
}

type Done = Result<StatusCode, Problem>;

const DONE: Done = Ok(StatusCode::NO_CONTENT);

/// Anyone else is refused, and so is the operator's own personal key, which is handed to other programs.
pub struct Operator(Acting);

impl FromRequestParts<Arc<Api>> for Operator {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self, Problem> {
        let acting = Acting::from_request_parts(parts, api).await?;
        match acting.caller.is_operator {
            true => Ok(Self(acting)),
            false => Err(Denial::Forbidden(say!(acting.origin.language, "operator-only")).into()),
        }
    }
}

impl Deref for Operator {
    type Target = Acting;

    fn deref(&self) -> &Acting {
        &self.0
    }
}
