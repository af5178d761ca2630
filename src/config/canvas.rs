//! Where the canvas is served from, and how it is reached from outside.

use std::collections::HashMap;
use std::path::PathBuf;

use super::values::{self, Parsed};

#[derive(Clone, Default)]
pub struct CanvasSettings {
    /// A built canvas, to serve in place of the one in the binary.
    pub folder: Option<PathBuf>,
    /// Further names that a browser may know this machine by.
    pub hosts: Vec<String>,
}

impl CanvasSettings {
    pub(super) const KEYS: &[&str] = &["folder", "hosts"];

    pub(super) fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "folder" => self.folder = Some(value.into()),
            _ => self.hosts = values::list(&value.to_lowercase()),
        }
        Ok(())
    }

    pub(super) fn resolve(given: &HashMap<String, String>) -> Parsed<Self> {
        let mut settings = Self::default();
        given.iter().try_for_each(|(key, value)| settings.set(key, value)).map(|()| settings)
    }
}
