//! Files and folders that only this account can read, and that are whole after a crash.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// An empty private folder, which goes when this does.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(path: PathBuf) -> io::Result<Self> {
        let _ = fs::remove_dir_all(&path);
        make_private_folder(&path).map(|()| Self(path))
    }

    /// Among the system's temporary files.
    pub fn temporary() -> io::Result<Self> {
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

/// Appends, to a file that only we can read.
pub fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// It fails if there is one.
pub fn create_private(path: &Path) -> io::Result<File> {
    private_file().append(false).write(true).create_new(true).open(path)
}

/// Readers find the old content or the new, and never a part.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::rename(write_draft(path, content)?.0, path)
}

/// For a file that people edit: it also outlasts a loss of power, and a link stays a link.
pub fn replace_edited_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (draft, file) = write_draft(&path, content)?;
    file.sync_all()?;
    put_in_place(&draft, &path)
}

fn write_draft(path: &Path, content: &[u8]) -> io::Result<(PathBuf, File)> {
    let draft = path.with_extension("new");
    let mut file = private_file().append(false).write(true).truncate(true).open(&draft)?;
    file.write_all(content).map(|()| (draft, file))
}

/// Gives a finished file its name, for good.
pub fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    fs::rename(draft, path)?;
    // Not every system can sync a folder, and the new name stands either way.
    let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}
