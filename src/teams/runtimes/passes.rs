//! A child's credential. It is good for its own team alone, and only while the child runs.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::SetOnce;

use crate::approvals::{self, Wanted};
use crate::people::credentials;
use crate::route::Origin;
use crate::runs::{RunId, StepId};
use crate::services::Services;

pub const TOKEN_VARIABLE: &str = "CARAVAN_TEAM_TOKEN";
pub const ADDRESS_VARIABLE: &str = "CARAVAN_CONTROL";
/// Runs are resumed a moment before the gateway listens.
const WAIT_FOR_LISTENER: Duration = Duration::from_secs(5);
/// A program's questions are numbered apart from the run's tool calls, and from other steps' questions.
const QUESTIONS_PER_STEP: usize = 1 << 20;

pub struct Pass {
    pub origin: Origin,
    pub team: u64,
    pub agent: String,
    pub leads: bool,
    pub run: RunId,
    pub step: StepId,
    asked: AtomicUsize,
    answered: AtomicUsize,
}

impl Pass {
    pub fn new(origin: Origin, team: u64, agent: String, leads: bool, (run, step): (RunId, StepId)) -> Arc<Self> {
        Arc::new(Self { origin, team, agent, leads, run, step, asked: 0.into(), answered: 0.into() })
    }

    /// Puts a program's question to the operator. Anything but their yes is a no.
    pub async fn is_allowed(&self, services: &Arc<Services>, action: String) -> bool {
        struct Answered<'a>(&'a AtomicUsize);
        impl Drop for Answered<'_> {
            fn drop(&mut self) {
                self.0.fetch_add(1, Ordering::Relaxed);
            }
        }
        let (number, _answered) = (self.asked.fetch_add(1, Ordering::Relaxed), Answered(&self.answered));
        let (call, wanted) = (
            (self.run, (self.step + 1) * QUESTIONS_PER_STEP + number),
            Wanted::Permission { agent: self.agent.clone(), action },
        );
        approvals::ask(services, &self.origin, call, wanted).await.unwrap_or(false)
    }

    /// Changes with each question and each answer, and says whether one is open.
    pub(super) fn questions(&self) -> (usize, bool) {
        let (asked, answered) = (self.asked.load(Ordering::Relaxed), self.answered.load(Ordering::Relaxed));
        (asked + answered, asked > answered)
    }
}

#[derive(Default)]
pub struct Passes {
    /// By the fingerprint of their tokens.
    held: Mutex<HashMap<String, Arc<Pass>>>,
    pub address: SetOnce<SocketAddr>,
}

impl Passes {
    pub fn find(&self, token: &str) -> Option<Arc<Pass>> {
        self.held.lock().get(&credentials::fingerprint(token)).cloned()
    }

    /// The variables that carry it, and a guard that takes it back.
    pub(super) async fn issue(&self, pass: &Arc<Pass>) -> Result<([(&'static str, String); 2], impl Drop + use<'_>)> {
        struct Guard<'a>(&'a Passes, String);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.held.lock().remove(&self.1);
            }
        }
        let address = tokio::time::timeout(WAIT_FOR_LISTENER, self.address.wait())
            .await
            .map(ToString::to_string)
            .unwrap_or_default();
        let token = credentials::random_secret("")?;
        let guard = Guard(self, credentials::fingerprint(&token));
        self.held.lock().insert(guard.1.clone(), Arc::clone(pass));
        Ok(([(TOKEN_VARIABLE, token), (ADDRESS_VARIABLE, address)], guard))
    }
}
