//! The folder that holds all of a gateway's state.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::text::tell;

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
        let lock = private_file().open(self.path.join("lock")).with_context(unusable)?;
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

pub fn make_private_folder(path: &Path) -> std::io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// An empty private folder, which goes when this does.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(path: PathBuf) -> std::io::Result<Self> {
        let _ = fs::remove_dir_all(&path);
        make_private_folder(&path).map(|()| Self(path))
    }

    /// Among the system's temporary files.
    pub fn temporary() -> std::io::Result<Self> {
        Self::new(std::env::temp_dir().join(format!("caravan-{}", uuid::Uuid::new_v4())))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Readers find the old content or the new, and never a part.
pub fn replace_file(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let draft = path.with_extension("new");
    private_file().append(false).write(true).truncate(true).open(&draft)?.write_all(content)?;
    fs::rename(draft, path)
}

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
