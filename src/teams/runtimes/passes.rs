//! A child's credential. It is good for its own team alone, and only while the child runs.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::SetOnce;

use super::Host;
use crate::approvals::{self, Wanted};
use crate::config::TeamSettings;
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
    questions: Questions,
}

/// The variables that carry a credential, and a guard that takes it back.
pub type Admission<'a> = ([(&'static str, String); 2], Box<dyn Send + Sync + 'a>);

/// Counts the times that a program waits for someone else.
#[derive(Default)]
pub struct Questions {
    asked: AtomicUsize,
    answered: AtomicUsize,
}

impl Questions {
    /// Its number, and a guard that closes it.
    pub fn open(&self) -> (usize, impl Drop + use<'_>) {
        struct Answered<'a>(&'a AtomicUsize);
        impl Drop for Answered<'_> {
            fn drop(&mut self) {
                self.0.fetch_add(1, Ordering::Relaxed);
            }
        }
        (self.asked.fetch_add(1, Ordering::Relaxed), Answered(&self.answered))
    }

    /// Changes with each question and each answer, and says whether one is open.
    pub(super) fn state(&self) -> (usize, bool) {
        let (asked, answered) = (self.asked.load(Ordering::Relaxed), self.answered.load(Ordering::Relaxed));
        (asked + answered, asked > answered)
    }
}

impl Pass {
    pub fn new(origin: Origin, team: u64, agent: String, leads: bool, (run, step): (RunId, StepId)) -> Arc<Self> {
        Arc::new(Self { origin, team, agent, leads, run, step, questions: Questions::default() })
    }

    /// Puts a program's question to the operator. Anything but their yes is a no.
    pub async fn is_allowed(&self, services: &Arc<Services>, action: String) -> bool {
        let (number, _open) = self.questions.open();
        let (call, wanted) = (
            (self.run, (self.step + 1) * QUESTIONS_PER_STEP + number),
            Wanted::Permission { agent: self.agent.clone(), action },
        );
        approvals::ask(services, &self.origin, call, wanted).await.unwrap_or(false)
    }
}

/// The gateway, as the host of one program.
pub struct AtHome<'a>(pub &'a Arc<Services>, pub &'a Arc<Pass>);

#[async_trait]
impl Host for AtHome<'_> {
    fn settings(&self) -> &TeamSettings {
        &self.0.teams.settings
    }

    #[cfg(unix)]
    fn window_folder(&self) -> std::path::PathBuf {
        self.0.teams.folder.join("windows").join(format!("{}-{}", self.1.run, self.1.step))
    }

    fn questions(&self) -> &Questions {
        &self.1.questions
    }

    async fn admit<'a>(&'a self) -> Result<Admission<'a>> {
        self.0.teams.passes.issue(self.1).await
    }

    async fn is_allowed(&self, action: String) -> bool {
        self.1.is_allowed(self.0, action).await
    }
}

/// On a worker, a token stands for the hold on a job, and the pass stays at the gateway.
pub struct Passes<P = Pass> {
    /// By the fingerprint of their tokens.
    held: Mutex<HashMap<String, Arc<P>>>,
    pub address: SetOnce<SocketAddr>,
}

impl<P> Default for Passes<P> {
    fn default() -> Self {
        Self { held: Mutex::default(), address: SetOnce::new() }
    }
}

impl<P: Send + Sync> Passes<P> {
    pub fn find(&self, token: &str) -> Option<Arc<P>> {
        self.held.lock().get(&credentials::fingerprint(token)).cloned()
    }

    pub async fn issue<'a>(&'a self, pass: &Arc<P>) -> Result<Admission<'a>> {
        struct Guard<'a, P>(&'a Passes<P>, String);
        impl<P> Drop for Guard<'_, P> {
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
        Ok(([(TOKEN_VARIABLE, token), (ADDRESS_VARIABLE, address)], Box::new(guard)))
    }
}
