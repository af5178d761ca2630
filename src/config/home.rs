//! The folder that holds all of a gateway's state.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::text::tell;

pub struct Home {
    path: PathBuf,
    /// Held for the life of the process. The store's own lock lapses whenever the store is reopened.
    _lock: File,
}

impl Home {
    /// Makes the folder if need be, and keeps other copies of Caravan out of it.
    pub fn claim() -> Result<Self> {
        let path = (std::env::var_os("CARAVAN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from))
            .or_else(|| Some(dirs::data_dir()?.join("caravan")))
            .with_context(|| tell!("home-none"))?;
        let unusable = || tell!("home-unusable", path = path.display().to_string());
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&path).with_context(unusable)?;
        let lock = private_file().open(path.join("lock")).with_context(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(tell!("home-taken", path = path.display().to_string())),
            Err(TryLockError::Error(error)) => return Err(error).with_context(unusable),
        }
        let home = Self { path: path.clone(), _lock: lock };
        // Made here so that it is private even in a folder that others may read.
        private_file().open(home.store_file()).with_context(unusable)?;
        Ok(home)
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

    pub fn prompts_folder(&self) -> PathBuf {
        self.path.join("prompts")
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

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
