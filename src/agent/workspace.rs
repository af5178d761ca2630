//! An owner's folder of files. Every access goes through a handle that no path or link can lead out of.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use crate::disk::make_private_folder;
use crate::people::Party;

pub const LARGEST_FILE: u64 = 50 << 20;
/// The only folder in which a group's ordinary members may change files. Its memory is outside it.
pub const SHARED: &str = "shared";
const MOST_LISTED: usize = 20_000;

pub struct Workspaces(pub PathBuf);

pub struct Workspace {
    dir: Dir,
    path: PathBuf,
}

pub struct Entry {
    /// From the top of the workspace.
    pub path: String,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

impl Workspaces {
    /// `None` until something has been written there.
    pub fn find(&self, party: &Party) -> Option<Workspace> {
        let exists = [party.id].iter().chain(&party.former_ids).any(|id| self.0.join(id.to_string()).is_dir());
        exists.then(|| self.open(party).ok()).flatten()
    }

    /// The files of accounts that have been joined to this one move in, and their memory is added to its own.
    pub fn open(&self, party: &Party) -> io::Result<Workspace> {
        let path = self.0.join(party.id.to_string());
        make_private_folder(&path)?;
        let workspace = Workspace { dir: Dir::open_ambient_dir(&path, ambient_authority())?, path };
        for former in party.former_ids.iter().map(ToString::to_string).filter(|former| self.0.join(former).is_dir()) {
            let folder = format!("linked-{former}");
            Dir::open_ambient_dir(&self.0, ambient_authority())?.rename(&former, &workspace.dir, &folder)?;
            for name in ["MEMORY.md", "USER.md"] {
                if let Ok(notes) = workspace.read_text(&format!("{folder}/{name}")) {
                    workspace.append(name, format!("\n{notes}").as_bytes())?;
                    workspace.remove(&format!("{folder}/{name}"))?;
                }
            }
        }
        Ok(workspace)
    }
}

impl Workspace {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A handle that is confined to one folder.
    pub fn folder(&self, name: &str) -> io::Result<Self> {
        self.dir.create_dir_all(name)?;
        if !self.dir.symlink_metadata(name)?.is_dir() {
            return Err(io::Error::other(format!("{name} is not a folder")));
        }
        Ok(Self { dir: self.dir.open_dir(name)?, path: self.path.join(name) })
    }

    /// For a folder that is the operator's, and is only read.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self { dir: Dir::open_ambient_dir(path, ambient_authority())?, path: path.to_owned() })
    }

    /// Commands print whole paths, so one that leads inside is taken too.
    pub fn relative<'a>(&self, name: &'a str) -> &'a Path {
        let name = Path::new(name.trim());
        name.strip_prefix(&self.path).unwrap_or(name)
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.read_part(name, |length| (length <= LARGEST_FILE).then_some(0..LARGEST_FILE))
    }

    /// About the first `most` bytes of a text, or the last.
    pub fn read_end(&self, name: &str, most: u64, is_last: bool) -> io::Result<String> {
        let part = |length: u64| Some(if is_last { length.saturating_sub(most)..length } else { 0..most });
        Ok(decode(&self.read_part(name, part)?))
    }

    /// `choose` is given the file's length.
    fn read_part(&self, name: &str, choose: impl FnOnce(u64) -> Option<Range<u64>>) -> io::Result<Vec<u8>> {
        let (name, mut bytes) = (self.relative(name), Vec::new());
        // Opening a pipe would wait for ever.
        let found = Some(self.dir.metadata(name)?)
            .filter(|found| found.is_file())
            .ok_or_else(|| io::Error::other("it is not a file"))?;
        let (part, mut file) = (choose(found.len()).ok_or_else(too_large)?, self.dir.open(name)?);
        file.seek(SeekFrom::Start(part.start))?;
        file.take(part.end - part.start).read_to_end(&mut bytes).map(|_| bytes)
    }

    pub fn read_text(&self, name: &str) -> io::Result<String> {
        Ok(decode(&self.read(name)?))
    }

    /// A crash leaves the old content or the new.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let name = self.relative(name);
        if content.len() as u64 > LARGEST_FILE {
            return Err(too_large());
        }
        self.make_parent(name)?;
        let draft = format!(".{:016x}.new", fastrand::u64(..));
        let written =
            self.dir.create(&draft).and_then(|mut file| file.write_all(content).and_then(|()| file.sync_all()));
        written
            .and_then(|()| self.dir.rename(&draft, &self.dir, name))
            .inspect_err(|_| drop(self.dir.remove_file(&draft)))
    }

    #[cfg(unix)]
    pub fn set_mode(&self, name: &str, mode: u32) -> io::Result<()> {
        self.dir.set_permissions(self.relative(name), cap_std::fs::PermissionsExt::from_mode(mode))
    }

    pub fn append(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let name = self.relative(name);
        if self.dir.metadata(name).map_or(0, |found| found.len()) + content.len() as u64 > LARGEST_FILE {
            return Err(too_large());
        }
        self.make_parent(name)?;
        let mut file = self.dir.open_with(name, cap_std::fs::OpenOptions::new().create(true).append(true))?;
        file.write_all(content).and_then(|()| file.sync_all())
    }

    /// A file, or a folder that is empty.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        let name = self.relative(name);
        if self.dir.symlink_metadata(name)?.is_dir() { self.dir.remove_dir(name) } else { self.dir.remove_file(name) }
    }

    /// The names in a folder, sorted, with a slash behind those of folders.
    pub fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        let entries = self.dir.read_dir(Path::new(".").join(self.relative(folder)))?.flatten().take(MOST_LISTED);
        let slash =
            |entry: &cap_std::fs::DirEntry| if entry.file_type().is_ok_and(|kind| kind.is_dir()) { "/" } else { "" };
        let mut names: Vec<String> =
            entries.map(|entry| format!("{}{}", entry.file_name().display(), slash(&entry))).collect();
        names.sort();
        Ok(names)
    }

    /// The files in and below a folder, down to `depth` folders. Links and hidden folders are not followed.
    pub fn files(&self, folder: &str, depth: usize) -> Vec<Entry> {
        let mut files = Vec::new();
        for name in self.names(folder).unwrap_or_default() {
            let path = format!("{folder}{name}");
            match self.dir.symlink_metadata(&path) {
                Ok(found) if found.is_file() => {
                    files.push(Entry {
                        path,
                        bytes: found.len(),
                        modified: found.modified().ok().map(|time| time.into_std()),
                    });
                }
                Ok(found) if found.is_dir() && depth > 0 && !name.starts_with('.') && files.len() < MOST_LISTED => {
                    files.extend(self.files(&path, depth - 1));
                }
                _ => {}
            }
        }
        files
    }

    fn make_parent(&self, name: &Path) -> io::Result<()> {
        name.parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .map_or(Ok(()), |parent| self.dir.create_dir_all(parent))
    }
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

fn too_large() -> io::Error {
    io::Error::other(format!("a file may have at most {} MB", LARGEST_FILE >> 20))
}
