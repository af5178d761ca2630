//! Adds settings to `caravan.yaml`. Each is tried with those before it, and one that would not load stays behind.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Error, Result};

pub use super::yaml::Value;
use super::yaml::{self, Key};
use super::{Ledger, Report, Taken, reading};
use crate::config::{self, Config, Home, Scratch, VARIABLES};
use crate::text::tell;

/// Values that come together or not at all, as a key does with its address.
pub struct Setting {
    key: Key,
    /// Each under the rest of its key.
    values: Vec<(Key, Value)>,
    /// It is added to what Caravan has under this key, and does not give way to it.
    pub fills_gaps: bool,
    pub note: String,
}

fn key_of(names: &[&str]) -> Key {
    names.iter().map(|&name| name.to_owned()).collect()
}

impl Setting {
    pub fn at(key: &[&str]) -> Self {
        Self { key: key_of(key), values: Vec::new(), fills_gaps: false, note: String::new() }
    }

    pub fn with(mut self, key: &[&str], value: Option<Value>) -> Self {
        self.values.extend(value.map(|value| (key_of(key), value)));
        self
    }

    pub fn text(self, key: &[&str], text: Option<impl Into<String>>) -> Self {
        self.with(key, text.map(|text| Value::Text(text.into())))
    }

    pub fn list(self, key: &[&str], items: Vec<String>) -> Self {
        self.with(key, (!items.is_empty()).then_some(Value::List(items)))
    }
}

/// The nearest thing to `name` that a bot, a provider, an agent or a server may be called.
pub fn fit_name(name: &str) -> String {
    let fit = |each: char| if each.is_ascii_alphanumeric() || each == '_' { each.to_ascii_lowercase() } else { '-' };
    name.trim().chars().map(fit).take(32).collect()
}

/// The settings with all that could be added. They load.
pub struct Draft {
    /// A home that has them and nothing else, in which they are tried.
    pub trial: Home,
    _folder: Scratch,
    text: String,
    is_changed: bool,
    env_file: BTreeMap<String, String>,
    pub config: Config,
}

impl Draft {
    pub fn of(home: &Home) -> Result<Self> {
        let (config, folder) = (Config::load(home)?, Scratch::temporary()?);
        let trial = Home::at(folder.path().to_owned());
        let copy = |from: PathBuf, to: PathBuf| -> Result<String> {
            let text = config::read_text(&from)?.unwrap_or_default();
            write(&to, &text).map(|()| text)
        };
        copy(home.env_file(), trial.env_file())?;
        Ok(Self {
            text: copy(home.settings_file(), trial.settings_file())?,
            env_file: reading::env_file(&trial.env_file()).map_err(Error::msg)?,
            is_changed: false,
            config,
            trial,
            _folder: folder,
        })
    }

    pub fn add(&mut self, settings: Vec<Setting>, ledger: &Ledger) -> Result<Report> {
        let mut report = Report::default();
        for Setting { key, values, fills_gaps, note } in settings.into_iter().filter(|each| !each.values.is_empty()) {
            let item = key.join(".");
            let mut values = Vec::from_iter(values.into_iter().map(|(rest, value)| ([&*key, &rest].concat(), value)));
            values.retain(|(whole, _)| !self.has(if fills_gaps { whole } else { &key }));
            if values.is_empty() || ledger.has(&item) {
                report.keep(&item);
            } else if report.attempt(&item, self.insert(&values)).is_some() {
                report.bring(&item, note);
            }
        }
        write(&self.trial.settings_file(), &self.text).map(|()| report)
    }

    /// In the file, or by a variable that stands for it.
    fn has(&self, key: &Key) -> bool {
        let is_set = |name: &str| self.env_file.contains_key(name) || reading::variable(name).is_some();
        yaml::has(&self.text, key) || VARIABLES.iter().any(|(name, path)| key_of(path).starts_with(key) && is_set(name))
    }

    fn insert(&mut self, values: &[(Key, Value)]) -> Taken<()> {
        let edited = values.iter().try_fold(self.text.clone(), |text, (key, value)| yaml::insert(&text, key, value));
        let text = edited.ok_or_else(|| tell!("import-layout"))?;
        let tried = write(&self.trial.settings_file(), &text).and_then(|()| Config::load(&self.trial));
        let shown = |fault: Error| format!("{fault:#}").replace(&format!("{}{MAIN_SEPARATOR}", self.trial.name()), "");
        self.config = tried.map_err(|fault| tell!("import-refused", cause = shown(fault)))?;
        (self.text, self.is_changed) = (text, true);
        Ok(())
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        if self.is_changed { write(&home.settings_file(), &self.text) } else { Ok(()) }
    }
}

/// Only its owner may read it.
fn write(file: &Path, text: &str) -> Result<()> {
    config::replace_file(file, text.as_bytes())
        .with_context(|| tell!("home-unwritable", path = file.display().to_string()))
}
