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

    /// It is whole after a crash, and a link stays a link.
    pub(super) fn replace_env_file(&self, text: &str) -> Result<()> {
        let path = fs::canonicalize(self.env_file()).unwrap_or_else(|_| self.env_file());
        replace(&path, text.as_bytes(), File::sync_all)
            .with_context(|| tell!("home-unwritable", path = path.display().to_string()))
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
    replace(path, content, |_| Ok(()))
}

fn replace(path: &Path, content: &[u8], finish: fn(&File) -> std::io::Result<()>) -> std::io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = private_file().append(false).write(true).truncate(true).open(&draft)?;
    file.write_all(content).and_then(|()| finish(&file))?;
    fs::rename(draft, path)
}

/// Appends, to a file that only we can read.
pub fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
