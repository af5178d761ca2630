//! A zip file that is private, and appears whole or not at all. Its first entry says what it is.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirEntry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::disk;
use crate::text::tell;

/// Of the archive's layout. The store inside has a number of its own.
pub const FORMAT: u64 = 1;
pub const DRAFT_EXTENSION: &str = "part";
/// Each folder on the way down holds files open.
const DEEPEST: usize = 100;
/// Whatever may grow past zip's 4 GB needs wider fields.
const LARGE: u64 = 1 << 31;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    pub version: String,
    pub made_at: Timestamp,
}

#[derive(Default)]
pub struct Written {
    pub files: usize,
    pub bytes: u64,
    /// What could not be read, each with the reason.
    pub left_out: Vec<String>,
}

pub struct Archive {
    zip: ZipWriter<BufWriter<File>>,
    written: Written,
    /// How many more bytes of files it takes, before they are packed.
    pub room: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("the files are too large")]
pub struct NoRoom;

enum Found {
    File(File),
    Folder(Dir),
    Link(String),
    /// A pipe or a socket, which holds nothing.
    Other,
}

/// It takes the place of a file only if that is empty, or an archive with a manifest of the same name.
pub fn write(path: &Path, manifest: &str, fill: impl FnOnce(&mut Archive) -> Result<()>) -> Result<Written> {
    let name = || path.display().to_string();
    let is_ours = |file| ZipArchive::new(file).is_ok_and(|zip| zip.index_for_name(manifest).is_some());
    let may_replace =
        |found: std::fs::Metadata| found.is_file() && (found.len() == 0 || File::open(path).is_ok_and(is_ours));
    ensure!(path.metadata().map_or(true, may_replace), tell!("archive-in-the-way", path = name()));
    let draft = path.with_added_extension(DRAFT_EXTENSION);
    ensure!(is_absent_or_unfinished(&draft), tell!("archive-in-the-way", path = draft.display().to_string()));
    let attempt = || -> Result<Written> {
        super::remove(&draft)?;
        let zip = ZipWriter::new(BufWriter::new(disk::create_private(&draft)?));
        let mut archive = Archive { zip, written: Written::default(), room: u64::MAX };
        let version = env!("CARGO_PKG_VERSION").to_owned();
        archive.json(manifest, &Manifest { format: FORMAT, version, made_at: Timestamp::now() })?;
        fill(&mut archive)?;
        let file = archive.zip.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.sync_all()?;
        disk::put_in_place(&draft, path)?;
        Ok(Written { bytes: file.metadata()?.len(), ..archive.written })
    };
    attempt()
        .inspect_err(|_| drop(std::fs::remove_file(&draft)))
        .with_context(|| tell!("home-unwritable", path = name()))
}

/// What a killed backup leaves is the start of a zip file.
fn is_absent_or_unfinished(draft: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(draft).and_then(|file| io::Read::read_to_end(&mut io::Read::take(file, 4), &mut start));
    !draft.exists() || read.is_ok() && b"PK\x03\x04".starts_with(&start)
}

impl Archive {
    fn start(&mut self, name: &str, mode: u32, is_large: bool) -> Result<&mut dyn Write> {
        self.zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode).large_file(is_large))?;
        self.written.files += 1;
        Ok(&mut self.zip)
    }

    /// An entry to write into.
    pub fn entry(&mut self, name: &str) -> Result<&mut dyn Write> {
        self.start(name, 0o600, true)
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        Ok(self.entry(name)?.write_all(&serde_json::to_vec_pretty(value)?)?)
    }

    /// As far as it has been written by now.
    pub fn file(&mut self, name: &str, file: File) -> Result<()> {
        let found = file.metadata()?;
        self.room = self.room.checked_sub(found.len()).ok_or(NoRoom)?;
        #[cfg(unix)]
        let mode = 0o600 | std::os::unix::fs::MetadataExt::mode(&found) & 0o100;
        #[cfg(not(unix))]
        let mode = 0o600;
        io::copy(&mut file.take(found.len()), self.start(name, mode, found.len() > LARGE)?)?;
        Ok(())
    }

    /// A file, or a folder with all in it but `skipped`. Only `path` itself is followed if it is a link.
    pub fn path(&mut self, name: &str, path: &Path, skipped: &[&str]) -> Result<()> {
        let found = path.metadata().and_then(|found| match () {
            () if found.is_dir() => Dir::open_ambient_dir(path, ambient_authority()).map(Found::Folder),
            () if found.is_file() => File::open(path).map(Found::File),
            () => Ok(Found::Other),
        });
        self.add(name, found, skipped)
    }

    /// One file that cannot be read, which anyone with a workspace can make, must not cost the whole archive.
    fn add(&mut self, name: &str, found: io::Result<Found>, skipped: &[&str]) -> Result<()> {
        match found {
            Ok(Found::File(file)) => self.file(name, file)?,
            Ok(Found::Link(target)) => self.zip.add_symlink(name, target, SimpleFileOptions::default())?,
            Ok(Found::Folder(_)) if name.matches('/').count() >= DEEPEST => {
                self.leave_out(name, &tell!("archive-too-deep", limit = DEEPEST));
            }
            Ok(Found::Folder(folder)) => match folder.entries().and_then(Iterator::collect::<io::Result<Vec<_>>>) {
                Ok(entries) => {
                    self.zip.add_directory(format!("{name}/"), SimpleFileOptions::default().unix_permissions(0o700))?;
                    for entry in entries {
                        let name = format!("{name}/{}", entry.file_name().display());
                        if !skipped.contains(&name.as_str()) {
                            self.add(&name, look_at(&folder, &entry), skipped)?;
                        }
                    }
                }
                Err(error) => self.leave_out(name, &error.to_string()),
            },
            Ok(Found::Other) => {}
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.leave_out(name, &error.to_string()),
        }
        Ok(())
    }

    pub fn leave_out(&mut self, name: &str, why: &str) {
        self.written.left_out.push(format!("{}: {why}", name.escape_debug()));
    }
}

fn look_at(folder: &Dir, entry: &DirEntry) -> io::Result<Found> {
    let unfit = || io::Error::other(tell!("archive-unfit-name"));
    // Zip takes a backslash at the end of a name for the mark of a folder.
    let name = entry.file_name().into_string().ok().filter(|name| !name.ends_with('\\')).ok_or_else(unfit)?;
    Ok(match entry.file_type()? {
        kind if kind.is_dir() => Found::Folder(entry.open_dir()?),
        kind if kind.is_file() => Found::File(entry.open()?.into_std()),
        kind if kind.is_symlink() => {
            Found::Link(folder.read_link_contents(name)?.to_str().ok_or_else(unfit)?.to_owned())
        }
        _ => Found::Other,
    })
}
