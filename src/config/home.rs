//! The folder that holds all of a gateway's state.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::disk::{self, make_private_folder, private_file};
use crate::text::tell;

/// A name with a higher number is not one of ours.
const MOST_IDS: u64 = 1 << 48;

#[derive(Clone)]
pub struct Home {
    path: PathBuf,
}

/// Keeps other processes out of the store. The store's own lock lapses whenever it is reopened.
pub struct Claim {
    _lock: File,
}

impl Home {
    pub fn find() -> Result<Self> {
        let path = (std::env::var_os("CARAVAN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from))
            .or_else(|| Some(dirs::data_dir()?.join("caravan")));
        Ok(Self { path: std::path::absolute(path.with_context(|| tell!("home-none"))?)? })
    }

    /// Makes the folder if need be. `None` if another process has it.
    pub fn claim(&self) -> Result<Option<Claim>> {
        let unusable = || tell!("home-unusable", path = self.name());
        make_private_folder(&self.path).with_context(unusable)?;
        // Windows locks no file that is only appended to.
        let lock = private_file().read(true).open(self.path.join("lock")).with_context(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).with_context(unusable),
        }
        // A crash leaves it behind, and its port may be another program's by now.
        let _ = fs::remove_file(self.control_file());
        Ok(Some(Claim { _lock: lock }))
    }

    pub fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Says how to reach the gateway that runs here.
    pub fn control_file(&self) -> PathBuf {
        self.path.join("control")
    }

    pub fn log_file(&self) -> PathBuf {
        self.path.join("caravan.log")
    }

    pub fn health_file(&self) -> PathBuf {
        self.path.join("health-state.json")
    }

    pub fn team_defaults_file(&self) -> PathBuf {
        self.folder("clawteam.json")
    }

    pub fn settings_file(&self) -> PathBuf {
        self.path.join("caravan.yaml")
    }

    pub fn env_file(&self) -> PathBuf {
        self.path.join(".env")
    }

    pub fn store_file(&self) -> PathBuf {
        self.path.join("caravan.redb")
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Those of the home and its files of secrets that others may use, each with the mode that it should have.
    #[cfg(unix)]
    pub fn exposed(&self) -> impl Iterator<Item = (PathBuf, u32)> {
        use std::os::unix::fs::MetadataExt;
        let files = [self.env_file(), self.settings_file(), self.store_file(), self.control_file(), self.log_file()];
        let all = [(self.path.clone(), 0o700)].into_iter().chain(files.map(|file| (file, 0o600)));
        all.filter(|(path, _)| fs::metadata(path).is_ok_and(|found| found.mode() & 0o077 != 0))
    }

    /// What is shared on purpose, through a link or a sticky folder, is left for `caravan doctor` to point out.
    pub fn make_private(&self) {
        #[cfg(unix)]
        for (path, mode) in self.exposed() {
            use std::os::unix::fs::PermissionsExt;
            if fs::symlink_metadata(&path)
                .is_ok_and(|found| !found.is_symlink() && found.permissions().mode() & 0o1000 == 0)
            {
                let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode));
            }
        }
    }

    pub(super) fn replace_env_file(&self, text: &str) -> Result<()> {
        disk::replace_edited_file(&self.env_file(), text.as_bytes())
            .with_context(|| tell!("home-unwritable", path = self.env_file().display().to_string()))
    }

    /// Workspaces, indexes, and teams' folders are named by ids from the store.
    pub fn highest_id(&self) -> u64 {
        let entries = ["workspaces", "indexes", "teams"].into_iter().flat_map(|name| self.folder(name).read_dir());
        let id = |entry: fs::DirEntry| entry.path().file_stem()?.to_str()?.trim_start_matches("world-").parse().ok();
        entries.flatten().flatten().filter_map(id).filter(|id| *id < MOST_IDS).max().unwrap_or_default()
    }

    /// Adds variables to the end of `.env`, where they outrank earlier lines.
    pub fn save_variables(&self, variables: &[(&str, String)]) -> Result<()> {
        let lines: String = variables.iter().map(|(name, value)| format!("\n{name}={value}")).collect();
        let save = || {
            let mut file = private_file().open(self.env_file())?;
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            writeln!(file, "{lines}")?;
            file.sync_all()
        };
        save().with_context(|| tell!("home-unwritable", path = self.env_file().display().to_string()))
    }
}
