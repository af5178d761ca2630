//! Backups, one person's data, and tidying the store.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use crate::config::{Claim, Home};
use crate::services::Services;
use crate::text::tell;
use crate::upkeep::{Written, backup, erasure, export, restore, retention};

const MOST_NAMED: usize = 20;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Verb {
    #[command(about = tell!("cli-backup"))]
    Backup {
        #[arg(value_parser = whole_path())]
        file: PathBuf,
    },
    #[command(about = tell!("cli-export"))]
    Export {
        #[arg(help = tell!("cli-person"), allow_negative_numbers = true)]
        person: String,
        #[arg(value_parser = whole_path())]
        file: PathBuf,
    },
    #[command(about = tell!("cli-erase"))]
    Erase {
        #[arg(help = tell!("cli-person"), allow_negative_numbers = true)]
        person: String,
        #[arg(long, help = tell!("cli-erase-yes"))]
        yes: bool,
    },
    #[command(about = tell!("cli-tidy"))]
    Tidy,
}

/// No gateway can do this one.
#[derive(Args)]
pub struct Restore {
    file: PathBuf,
    #[arg(long, help = tell!("cli-restore-resume"))]
    resume: bool,
}

/// The gateway has another working folder.
fn whole_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(std::path::absolute)
}

pub async fn perform(services: &Arc<Services>, verb: Verb) -> Result<String> {
    match verb {
        Verb::Backup { file } => {
            let written = backup::make(services, file.clone()).await?;
            Ok(format!("{}\n{}", describe(&file, &written), tell!("backup-secret", home = services.home.name())))
        }
        Verb::Export { person, file } => {
            let party = super::find_person(services, &person).await?;
            backup::check_place(&services.home, &file)?;
            Ok(describe(&file, &export::make(services, party, file.clone()).await?))
        }
        Verb::Erase { person, yes } => erase(services, &person, yes).await,
        Verb::Tidy => {
            let (before, removed) = (services.store.bytes()?, retention::apply(services).await?);
            services.store.compact().await?;
            let sizes = tell!("tidy-sizes", before = megabytes(before), after = megabytes(services.store.bytes()?));
            Ok(format!("{}\n{sizes}", removed.describe()))
        }
    }
}

async fn erase(services: &Arc<Services>, person: &str, is_sure: bool) -> Result<String> {
    let party = super::find_person(services, person).await?;
    erasure::check(services, &party)?;
    let (name, accounts) = (party.name.clone(), Vec::from_iter(party.aliases.iter().map(ToString::to_string)));
    ensure!(is_sure, tell!("erase-sure", name = name, accounts = accounts.join(", ")));
    let is_listed = services.bots.0.iter().any(|bot| bot.gate.lists(&party));
    let erased = erasure::erase(services, party).await?;
    let mut lines = vec![tell!("erase-done", name = name)];
    lines.extend(erased.handed_over.iter().map(|world| tell!("erase-world", world = world)));
    lines.extend(is_listed.then(|| tell!("erase-listed")));
    Ok(lines.join("\n"))
}

impl Restore {
    pub async fn perform(&self, home: &Home, claim: Claim) -> Result<String> {
        let restored = restore::restore(home, &claim, &self.file, self.resume).await?;
        let time = restored.made_at.strftime("%F %T UTC").to_string();
        let mut lines = vec![tell!("restore-done", home = home.name(), time = time)];
        lines.extend(restored.set_aside.map(|folder| tell!("restore-aside", folder = folder.display().to_string())));
        lines.extend((restored.parked > 0).then(|| tell!("restore-parked", count = restored.parked)));
        Ok(lines.join("\n"))
    }
}

fn describe(file: &Path, Written { files, bytes, left_out }: &Written) -> String {
    let path = file.display().to_string();
    let mut lines = vec![tell!("archive-written", path = path, files = files, size = megabytes(*bytes))];
    lines.extend((!left_out.is_empty()).then(|| tell!("archive-left-out", count = left_out.len())));
    lines.extend(left_out.iter().take(MOST_NAMED).map(|line| format!("  {line}")));
    lines.join("\n")
}

fn megabytes(bytes: u64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}
