//! A backup: the store as it stood at one commit, and all else in the home that cannot be made again.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::archive::{self, Written};
use crate::config::Home;
use crate::disk::make_private_folder;
use crate::services::Services;
use crate::text::tell;

pub(super) const MANIFEST: &str = "caravan-backup.json";
pub(super) const STORE: &str = "caravan.redb";
/// In the home, for archives.
const FOLDER: &str = "backups";
/// Starts the name of a folder with what a restore has replaced.
pub(super) const SET_ASIDE: &str = "before-restore-";
/// Where a restore unpacks.
pub(super) const STAGING: &str = ".restoring";
/// What belongs to this place, whichever data is in it. All that is not named here or below is backed up.
const OF_THE_PLACE: [&str; 7] = ["lock", "control", "caravan.log", "caravan.log.1", "lost+found", FOLDER, STAGING];
const MADE_AGAIN: [&str; 5] = ["indexes", "health-state.json", super::TIDIED, "teams/bundles", "teams/windows"];

fn is_archive(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".zip") || name.ends_with(&format!(".zip.{}", archive::DRAFT_EXTENSION))
}

/// For a name in the home: whether a restore leaves it where it is.
pub(super) fn is_of_the_place(name: &str) -> bool {
    OF_THE_PLACE.contains(&name) || name.starts_with(SET_ASIDE) || is_archive(name)
}

/// For a name in the home. The store is copied another way.
pub(super) fn is_backed_up(name: &str) -> bool {
    !is_of_the_place(name) && !MADE_AGAIN.contains(&name) && !name.starts_with(STORE) && name != MANIFEST
}

/// An archive elsewhere in the home would end up in itself, or where someone's assistant can read it.
pub fn check_place(home: &Home, path: &Path) -> Result<()> {
    let unwritable = || tell!("home-unwritable", path = path.display().to_string());
    let (folder, name) = path.parent().zip(path.file_name()).with_context(unwritable)?;
    if folder == home.folder(FOLDER) {
        make_private_folder(folder).with_context(unwritable)?;
    }
    let (folder, top) = (folder.canonicalize().with_context(unwritable)?, home.folder("").canonicalize()?);
    let is_fit = match folder.strip_prefix(top) {
        Ok(inside) => {
            inside.starts_with(FOLDER) || inside.as_os_str().is_empty() && is_archive(&name.to_string_lossy())
        }
        Err(_) => true,
    };
    ensure!(is_fit, tell!("archive-in-home", folder = home.folder(FOLDER).display().to_string()));
    Ok(())
}

/// Everything else goes on meanwhile.
pub async fn make(services: &Services, path: PathBuf) -> Result<Written> {
    let home = services.home.clone();
    check_place(&home, &path)?;
    let write = move |store: &Path| {
        archive::write(&path, MANIFEST, |archive| {
            archive.file(STORE, File::open(store)?)?;
            for entry in home.folder("").read_dir()? {
                let entry = entry?;
                let name = entry.file_name().display().to_string();
                if is_backed_up(&name) {
                    archive.path(&name, &entry.path(), &MADE_AGAIN)?;
                }
            }
            Ok(())
        })
    };
    services.store.copy(write).await
}
