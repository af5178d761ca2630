//! Moving in from another program. A reader turns its home into a [`Haul`], and changes nothing; each part of the haul
//! is then put in place, unless Caravan has it already or the [`Ledger`] says that it came before.

mod bot;
mod clawteam;
pub mod files;
mod ledger;
mod openclaw;
mod reading;
pub mod records;
mod report;
pub mod settings;
mod teamclaw;
mod teams;
mod users;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use clap::ValueEnum;

use self::files::Folder;
pub use self::ledger::Ledger;
pub use self::report::Report;
use self::settings::Setting;
use crate::config::Config;
use crate::teams::templates::Template;

/// The error is why something stays behind, and what to do about it. It holds no secret.
type Taken<T> = Result<T, String>;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
pub enum Source {
    OpenClaw,
    TeamClaw,
    ClawTeam,
}

/// What a reader has to go by.
pub struct Move<'a> {
    pub from: &'a Path,
    /// Caravan's settings before the move.
    pub current: &'a Config,
    /// The ids and user names that the operator has said are theirs.
    pub operator: &'a [String],
}

#[derive(Default)]
pub struct Haul {
    /// Each may rest on those before it.
    pub settings: Vec<Setting>,
    pub folders: Vec<Folder>,
    pub users: Vec<users::User>,
    pub teams: Vec<teams::Team>,
    pub templates: Vec<Template>,
    /// For `caravan config`.
    pub team_defaults: Vec<(&'static str, String)>,
    /// If so, the operator is someone in a chat, even if no bot could be brought.
    pub has_bots: bool,
    /// What the reader could not take.
    pub report: Report,
}

impl Source {
    /// Where the program keeps its state unless it is told otherwise. TeamClaw does so in its checkout.
    pub fn usual_home(self) -> PathBuf {
        match self {
            Self::OpenClaw => reading::variable("OPENCLAW_STATE_DIR")
                .map_or_else(|| reading::expand_home("~/.openclaw"), |path| reading::expand_home(&path)),
            Self::TeamClaw => PathBuf::from("."),
            Self::ClawTeam => reading::expand_home(clawteam::USUAL_HOME),
        }
    }

    pub fn read(self, moving: &Move<'_>) -> Result<Haul> {
        match self {
            Self::OpenClaw => openclaw::read(moving),
            Self::TeamClaw => teamclaw::read(moving),
            Self::ClawTeam => clawteam::read(moving.from),
        }
        .map_err(Error::msg)
    }
}
