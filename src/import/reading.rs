//! Reads another program's files. A fault names a place, and never a value, which may be a secret.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::Taken;
use crate::agent::workspace::decode;
use crate::config;
use crate::text::tell;

const LARGEST_DOCUMENT_MB: u64 = 4;

pub fn unreadable(path: &Path, cause: impl ToString) -> String {
    tell!("import-unreadable", path = path.display().to_string(), cause = cause.to_string())
}

/// `None` if there is no such file.
pub fn bytes(path: &Path, largest_mb: u64) -> Taken<Option<Vec<u8>>> {
    // Opening a pipe would wait for ever.
    match path.metadata() {
        Ok(found) if found.is_file() && found.len() <= largest_mb << 20 => {
            std::fs::read(path).map(Some).map_err(|error| unreadable(path, error))
        }
        Ok(_) => Err(tell!("import-too-large", path = path.display().to_string(), limit = largest_mb)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(unreadable(path, error)),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub fn text(path: &Path) -> Taken<Option<String>> {
    Ok(bytes(path, LARGEST_DOCUMENT_MB)?.as_deref().map(decode))
}

pub fn required_text(path: &Path) -> Taken<String> {
    text(path)?.ok_or_else(|| tell!("import-missing", path = path.display().to_string()))
}

/// A file that is not there is as one that sets nothing.
pub fn json<T: DeserializeOwned + Default>(path: &Path) -> Taken<T> {
    text(path)?.map_or_else(|| Ok(T::default()), |text| parse_json(&text, path))
}

pub fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Taken<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        match error.inner().is_data() {
            true => tell!("import-bad-key", path = path.display().to_string(), key = error.path().to_string()),
            false => bad_line(path, error.inner().line()),
        }
    })
}

pub fn bad_line(path: &Path, line: usize) -> String {
    tell!("import-bad-line", path = path.display().to_string(), line = line)
}

/// The variables that a `.env` file sets. As for the program that wrote it, other lines mean nothing.
pub fn env_file(path: &Path) -> Taken<BTreeMap<String, String>> {
    Ok(variables_in(&text(path)?.unwrap_or_default()))
}

/// Those that a `.env` sets to something.
pub fn variables_in(text: &str) -> BTreeMap<String, String> {
    let pairs = text.lines().filter_map(|line| config::assignment(line).ok().flatten());
    let mut variables = BTreeMap::from_iter(pairs.map(|(name, value)| (name, value.trim().to_owned())));
    variables.retain(|_, value| !value.is_empty());
    variables
}

/// One of this process's own.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// What a folder holds, by name, less what is hidden.
pub fn entries(folder: &Path) -> Taken<Vec<(String, PathBuf)>> {
    let listed = match folder.read_dir() {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        listed => listed.and_then(Iterator::collect::<io::Result<Vec<_>>>),
    };
    let listed = listed.map_err(|error| unreadable(folder, error))?;
    let mut entries =
        Vec::from_iter(listed.iter().map(|entry| (entry.file_name().display().to_string(), entry.path())));
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort();
    Ok(entries)
}

pub fn expand_home(path: &str) -> PathBuf {
    let below_home = Path::new(path).strip_prefix("~").ok().zip(dirs::home_dir());
    below_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
