//! The log: on standard error and, for a gateway, in two private files of bounded size.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::Home;
use crate::disk::private_file;
use crate::text::tell;

const LARGEST_FILE: u64 = 4 << 20;

static KEPT: OnceLock<parking_lot::Mutex<PathBuf>> = OnceLock::new();

/// Libraries stay silent at every level: their logs hold URLs, and a bot's URL holds its token.
pub fn start() -> Result<()> {
    let level = match std::env::var("CARAVAN_LOG").ok().filter(|level| !level.is_empty()) {
        Some(level) => level.trim().parse().map_err(|_| {
            let cure = tell!("config-one-of", choices = "error, warn, info, debug");
            anyhow!(tell!("config-in-environment", name = "CARAVAN_LOG", cure = cure))
        })?,
        None => Level::INFO,
    };
    let shown = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let shown = if io::stderr().is_terminal() { shown.without_time().boxed() } else { shown.boxed() };
    let kept = tracing_subscriber::fmt::layer().with_writer(|| Kept).with_target(false);
    let filter = Targets::new().with_target("caravan", level);
    tracing_subscriber::registry().with(shown.and_then(kept).with_filter(filter)).init();
    Ok(())
}

/// From now on lines go to the home's file too. Only the process that has claimed the home may ask.
pub fn keep(home: &Home) {
    let _ = KEPT.set(home.log_file().into());
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        record(&panic.to_string());
        usual(panic);
    }));
}

/// For last words, which reach standard error another way.
pub fn record(words: &str) {
    let _ = Kept.write_all(format!("{:.6} ERROR {words}\n", jiff::Timestamp::now()).as_bytes());
}

struct Kept;

impl Write for Kept {
    /// A full disk loses the line, and nothing more.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = KEPT.get().map(|path| append(&path.lock(), line, LARGEST_FILE));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn earlier(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

/// It is opened for each line, since lines are few, and so the file can be removed at any time.
fn append(path: &Path, line: &[u8], largest: u64) -> io::Result<()> {
    if size(path) + line.len() as u64 > largest {
        fs::rename(path, earlier(path))?;
    }
    private_file().open(path)?.write_all(line)
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

fn read_from(path: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Ok(mut file) => file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut bytes)).map(|_| bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(bytes),
        Err(error) => Err(error),
    }
}

/// A place in the log, which holds when the file is moved aside.
pub struct Reader {
    path: PathBuf,
    offset: u64,
}

impl Reader {
    pub fn at_end(path: PathBuf) -> Self {
        Self { offset: size(&path), path }
    }

    /// Starts after the last `count` lines, and returns those too.
    pub fn tail(path: PathBuf, count: usize) -> io::Result<(Self, String)> {
        let (older, newer) = (read_from(&earlier(&path), 0)?, read_from(&path, 0)?);
        let reader = Self { path, offset: newer.len() as u64 };
        let text = String::from_utf8_lossy_owned([older, newer].concat());
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        Ok((reader, lines[lines.len().saturating_sub(count)..].concat()))
    }

    /// What has been written since the last call.
    pub fn news(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        if size(&self.path) < self.offset {
            bytes = read_from(&earlier(&self.path), std::mem::take(&mut self.offset))?;
        }
        let more = read_from(&self.path, self.offset)?;
        self.offset += more.len() as u64;
        Ok(String::from_utf8_lossy_owned([bytes, more].concat()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_stay_bounded_and_a_reader_misses_no_line() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("caravan.log");
        let (mut reader, mut written, mut read) = (Reader::at_end(path.clone()), String::new(), String::new());
        for number in 1..=300 {
            let line = format!("line {number}\n");
            append(&path, line.as_bytes(), 200).unwrap();
            written += &line;
            read.extend((number % 3 == 0).then(|| reader.news().unwrap()));
            assert!(size(&path) <= 200 && size(&earlier(&path)) <= 200);
        }
        assert_eq!(read, written);
        let (_, tail) = Reader::tail(path, 22).unwrap();
        assert!(tail.starts_with("line 279\n") && written.ends_with(&tail), "{tail}");
    }
}
