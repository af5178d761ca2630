//! Teams. One model of team, task and message serves the chat, Clawboo's routes and ClawTeam's verbs.
//!
//! The [`board`] is the truth about tasks. A [`goal`] is a run that takes its next steps from there.

pub mod board;
pub mod colours;
pub mod costs;
pub mod deploy;
pub mod git;
pub mod goal;
pub mod mail;
pub mod overview;
pub mod plans;
pub mod roster;
pub mod runtimes;
pub mod snapshots;
pub mod templates;
pub mod verbs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::watch;

pub use self::roster::{Member, Team};
use self::runtimes::Passes;
use crate::config::{Config, Home, TeamSettings};
use crate::runs::RunId;
use crate::services::Services;
use crate::store::Tx;

pub const KIND: &str = "team";

/// What members are writing now, by team and agent.
pub type Speech = BTreeMap<(u64, String), (RunId, String)>;

/// What all teams share.
#[derive(Clone)]
pub struct Teams {
    pub settings: TeamSettings,
    pub passes: Arc<Passes>,
    pub catalogue: Arc<templates::Catalogue>,
    pub speech: watch::Sender<Speech>,
    /// By team: ends the live card of its board.
    pub live_boards: Arc<parking_lot::Mutex<BTreeMap<u64, tokio_util::sync::DropGuard>>>,
    /// One program or hand-over at a time in each.
    worktrees: Arc<crate::lanes::Turnstiles<PathBuf>>,
    /// Holds each team's worktrees and working folders.
    folder: PathBuf,
}

impl Teams {
    pub fn new(home: &Home, config: &Config) -> Self {
        Self {
            settings: config.teams.clone(),
            passes: Arc::default(),
            catalogue: Arc::new(templates::Catalogue::of(home)),
            speech: watch::Sender::default(),
            live_boards: Default::default(),
            worktrees: Default::default(),
            folder: home.folder("teams"),
        }
    }

    pub fn renewed(&self, config: &Config) -> Self {
        Self { settings: config.teams.clone(), ..self.clone() }
    }
}

impl Team {
    /// Holds its worktrees, and the folders in which its programs work.
    pub fn folder(&self, services: &Services) -> PathBuf {
        services.teams.folder.join(self.rows())
    }

    /// Marked by [`Self::announce`].
    pub fn watch(&self, services: &Services) -> watch::Receiver<()> {
        services.engine.watch(self.key)
    }

    /// Once `tx` is committed, its goals and whoever watches it look at its board again.
    pub fn announce(&self, tx: &mut Tx, services: &Services) {
        services.engine.announce_after(tx, self.key);
    }
}

/// Fit for a folder, a branch or a window.
pub fn slug(name: &str) -> String {
    let words = name.split(|each: char| !each.is_alphanumeric() && each != '_').filter(|word| !word.is_empty());
    Some(Vec::from_iter(words).join("-")).filter(|slug| !slug.is_empty()).unwrap_or_else(|| hex::encode(name))
}

pub fn tmux_session(team: &str) -> String {
    format!("clawteam-{}", slug(team))
}

/// Whether two names are one to a person, who may also put `@` before either.
pub fn is_same(one: &str, other: &str) -> bool {
    let normal = |name: &str| name.trim().trim_start_matches('@').to_lowercase();
    normal(one) == normal(other)
}
