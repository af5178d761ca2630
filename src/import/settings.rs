//! Adds settings to `caravan.yaml`. Each is tried with those before it, and one that would not load stays behind.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

pub use super::yaml::Value;
use super::yaml::{self, Key};
use super::{Ledger, Report, Taken, reading};
use crate::config::{self, Config, Home, VARIABLES};
use crate::disk;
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
    home: Home,
    text: String,
    is_changed: bool,
    env_text: String,
    variables: BTreeMap<String, String>,
    pub config: Config,
}

impl Draft {
    pub fn of(home: &Home) -> Result<Self> {
        let [text, env_text] = config::read_files(home)?;
        Ok(Self {
            config: Config::from_texts(home, &text, &env_text, &[])?,
            variables: reading::variables_in(&env_text),
            home: home.clone(),
            is_changed: false,
            text,
            env_text,
        })
    }

    pub fn add(&mut self, settings: Vec<Setting>, ledger: &Ledger) -> Report {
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
        report
    }

    /// In the file, or by a variable that stands for it.
    fn has(&self, key: &Key) -> bool {
        let is_set = |name: &str| self.variables.contains_key(name) || reading::variable(name).is_some();
        yaml::has(&self.text, key) || VARIABLES.iter().any(|(name, path)| key_of(path).starts_with(key) && is_set(name))
    }

    fn insert(&mut self, values: &[(Key, Value)]) -> Taken<()> {
        let edited = values.iter().try_fold(self.text.clone(), |text, (key, value)| yaml::insert(&text, key, value));
        let text = edited.ok_or_else(|| tell!("import-layout"))?;
        let tried = Config::from_texts(&self.home, &text, &self.env_text, &[]);
        self.config = tried.map_err(|fault| tell!("import-refused", cause = format!("{fault:#}")))?;
        (self.text, self.is_changed) = (text, true);
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        if !self.is_changed {
            return Ok(());
        }
        let file = self.home.settings_file();
        disk::replace_edited_file(&file, self.text.as_bytes())
            .with_context(|| tell!("home-unwritable", path = file.display().to_string()))
    }
}
