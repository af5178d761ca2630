//! Puts a backup in the place of what is in the home. That is set aside, and only once the backup has proved whole.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use jiff::Timestamp;
use serde::Deserialize;
use zip::ZipArchive;

use super::archive::{FORMAT, Manifest};
use super::backup::{self, MANIFEST, STAGING, STORE};
use crate::config::{Claim, Home};
use crate::disk::{self, Scratch, make_private_folder};
use crate::people;
use crate::runs::Journal;
use crate::store::{self, Store, Tx};
use crate::text::tell;

/// More ids than the store, or an earlier restore of it, can have given out since the backup.
const SKIPPED_IDS: u64 = 10_000_000;
const SKIPPED_IDS_A_SECOND: u64 = 100;
/// Of the manifest, or of a link's target.
const LONGEST_NOTE: u64 = 1 << 16;
const ZIP_START: [u8; 4] = *b"PK\x03\x04";

type Zip = ZipArchive<BufReader<File>>;

pub struct Restored {
    pub made_at: Timestamp,
    /// Where all that was in the home is now, if there was anything.
    pub set_aside: Option<PathBuf>,
    /// Runs that were under way, and now wait for a retry.
    pub parked: usize,
}

/// Work that was under way has most likely been finished since, so it goes on by itself only with `resumes`.
pub async fn restore(home: &Home, _claim: &Claim, path: &Path, resumes: bool) -> Result<Restored> {
    let name = path.display().to_string();
    let (mut zip, made_at) = open(path, &name)?;
    let unwritable = || tell!("home-unwritable", path = home.name());
    let staging = Scratch::new(home.folder(STAGING)).with_context(unwritable)?;
    unpack(&mut zip, staging.path()).with_context(unwritable)?;

    let unfit = |error: store::Error| anyhow!(tell!("restore-bad-store", path = name, cause = error.to_string()));
    store::check(&staging.path().join(STORE)).map_err(unfit)?;
    let store = Store::visit(&staging.path().join(STORE)).map_err(unfit)?;
    let seconds = Timestamp::now().duration_since(made_at).as_secs().unsigned_abs();
    let prepare = move |tx: &mut Tx| {
        tx.skip_ids(SKIPPED_IDS + SKIPPED_IDS_A_SECOND * seconds);
        if resumes { Ok(0) } else { park_runs(tx) }
    };
    let parked = store.write(prepare).await;
    store.close().await;
    let parked = parked.map_err(unfit)?;
    Ok(Restored { made_at, parked, set_aside: swap(home, staging.path()).with_context(unwritable)? })
}

/// Reads every entry to its end, which verifies its checksum.
fn open(path: &Path, name: &str) -> Result<(Zip, Timestamp)> {
    #[derive(Deserialize)]
    struct OfAnyVersion {
        format: u64,
    }
    let (foreign, damaged) = (|| tell!("restore-foreign", path = name), || tell!("restore-damaged", path = name));
    let (mut file, mut start) = (File::open(path).with_context(|| tell!("workflow-unreadable", path = name))?, [0; 4]);
    ensure!(file.read_exact(&mut start).is_ok() && start == ZIP_START, foreign());
    // With its end cut off, an archive can pass for one that is stored inside it.
    let mut zip = ZipArchive::new(BufReader::new(file)).ok().filter(|zip| zip.offset() == 0).with_context(damaged)?;
    ensure!(zip.validate_header_consistency().is_ok(), damaged());
    let (place, mut manifest) = (zip.index_for_name(MANIFEST).with_context(foreign)?, Vec::new());
    let read = zip.by_index(place).map(|entry| entry.take(LONGEST_NOTE).read_to_end(&mut manifest));
    ensure!(matches!(read, Ok(Ok(_))), damaged());
    let OfAnyVersion { format } = serde_json::from_slice(&manifest).ok().with_context(foreign)?;
    ensure!(format <= FORMAT, tell!("restore-newer", path = name, found = format, known = FORMAT));
    let Manifest { made_at, .. } = serde_json::from_slice(&manifest).ok().with_context(foreign)?;
    ensure!(zip.index_for_name(STORE).is_some(), damaged());
    for place in 0..zip.len() {
        let Ok(mut entry) = zip.by_index(place) else { bail!(damaged()) };
        let inner = entry.name().ok().with_context(damaged)?.into_owned();
        let is_inside = Path::new(&inner).components().all(|part| matches!(part, Component::Normal(_)));
        let is_top_link = entry.is_symlink() && Path::new(&inner).components().count() < 2;
        ensure!(is_inside && !is_top_link, tell!("restore-outside", path = name, entry = inner));
        ensure!(io::copy(&mut entry, &mut io::sink()).is_ok(), damaged());
    }
    Ok((zip, made_at))
}

/// Through a handle that no link among the entries can lead out of.
fn unpack(zip: &mut Zip, staging: &Path) -> Result<()> {
    let folder = Dir::open_ambient_dir(staging, ambient_authority())?;
    for place in 0..zip.len() {
        let mut entry = zip.by_index(place)?;
        let name = entry.name()?.into_owned();
        if name != STORE && !name.split('/').next().is_some_and(backup::is_backed_up) {
            continue;
        }
        let (path, mut builder, mut options) = (Path::new(&name), cap_std::fs::DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            cap_std::fs::DirBuilderExt::mode(&mut builder, 0o700);
            cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600 | entry.unix_mode().unwrap_or_default() & 0o100);
        }
        let parent =
            if entry.is_dir() { Some(path) } else { path.parent().filter(|parent| !parent.as_os_str().is_empty()) };
        parent.map_or(Ok(()), |parent| folder.create_dir_with(parent, builder.recursive(true)))?;
        #[cfg(unix)]
        if entry.is_symlink() {
            folder.symlink_contents(io::read_to_string(entry.take(LONGEST_NOTE))?, path)?;
            continue;
        }
        if !entry.is_dir() {
            let mut file = folder.open_with(path, options.write(true).create_new(true))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    Ok(())
}

fn park_runs(tx: &mut Tx) -> store::Result<usize> {
    let mut count = 0;
    for owner in people::everyone(tx)? {
        for id in Journal::ids(tx, owner.id)? {
            if let Some(mut journal) = Journal::load(tx, owner.id, id)?.filter(|it| it.run().outcome.is_none()) {
                journal.park();
                journal.save()(tx)?;
                count += 1;
            }
        }
    }
    Ok(count)
}

/// Only renames, which are undone if one fails.
fn swap(home: &Home, staging: &Path) -> io::Result<Option<PathBuf>> {
    let names = |folder: &Path| -> io::Result<Vec<_>> { folder.read_dir()?.map(|it| Ok(it?.file_name())).collect() };
    let top = home.folder("");
    // Not in the folder of backups, which may be on another disk.
    let aside = top.join(format!("{}{}", backup::SET_ASIDE, Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f")));
    let mut old = names(&top)?;
    old.retain(|name| !backup::is_of_the_place(&name.to_string_lossy()));
    if !old.is_empty() {
        make_private_folder(&aside)?;
    }
    let leaving = old.iter().map(|name| (top.join(name), aside.join(name)));
    let coming = names(staging)?.into_iter().map(|name| (staging.join(&name), top.join(name)));
    let moves = Vec::from_iter(leaving.chain(coming));
    for (count, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = disk::put_in_place(from, to) {
            moves[..count].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
            return Err(error);
        }
    }
    Ok((!old.is_empty()).then_some(aside))
}
