//! Changes `.env` for `caravan configure`: whole or not at all, with its other lines as they were.

use anyhow::{Error, Result, anyhow};

use super::layer::VARIABLES;
use super::{Config, Home, env_file, read_files, vendors};
use crate::text::tell;

const TEMPLATE: &str = include_str!("../../data/template.env");

/// A change that has been saved.
pub struct Edit {
    home: Home,
    before: String,
    /// Names as `.env` has them, and values.
    assignments: Vec<(String, String)>,
    /// What is wrong with the settings, which were bad before too.
    fault: Option<String>,
}

/// In any letter case, or by its place in `caravan.yaml`.
fn variable(key: &str) -> Result<String, String> {
    let key = key.trim();
    let by_path = VARIABLES.iter().find(|(_, path)| path.join(".").eq_ignore_ascii_case(key));
    let is_name = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let name = by_path.map(|(name, _)| *name).or(is_name.then_some(key));
    name.map(str::to_ascii_uppercase).ok_or_else(|| tell!("configure-name"))
}

fn refusal(fault: &str) -> Error {
    anyhow!("{fault}\n{}", tell!("configure-unchanged"))
}

impl Edit {
    /// Writes a `.env` that lists the usual settings, unless there is one. Says whether it did.
    pub fn init(home: &Home) -> Result<bool> {
        let is_new = !home.env_file().exists();
        if is_new {
            home.replace_env_file(TEMPLATE)?;
        }
        Ok(is_new)
    }

    /// Settings that are bad already can be mended one value at a time. Good ones cannot be made bad.
    pub fn save(home: &Home, given: &[(String, String)]) -> Result<Self> {
        let [yaml, before] = read_files(home)?;
        let (mut after, mut assignments) = (before.clone(), Vec::new());
        for (key, value) in given {
            let assigned = variable(key).and_then(|name| Ok((env_file::assign(&after, &name, value.trim())?, name)));
            let (text, name) = assigned.map_err(|problem| refusal(&format!("{problem}.")))?;
            after = text;
            assignments.push((name, value.trim().to_owned()));
        }
        let fault = Config::from_texts(home, &yaml, &after, &[]).err().map(|error| format!("{error:#}"));
        if let Some(fault) = fault.as_ref().filter(|_| Config::load(home).is_ok()) {
            return Err(anyhow!("{} {}", refusal(fault), tell!("configure-together")));
        }
        home.replace_env_file(&after)?;
        Ok(Self { home: home.clone(), before, assignments, fault })
    }

    /// Whether the settings are good now.
    pub fn is_whole(&self) -> bool {
        self.fault.is_none()
    }

    /// One that only a gateway can find.
    pub fn note_fault(&mut self, fault: String) {
        self.fault = Some(fault);
    }

    pub fn take_back(self, fault: &Error) -> Error {
        self.home.replace_env_file(&self.before).err().unwrap_or_else(|| refusal(&format!("{fault:#}")))
    }

    /// What was saved, and why any of it may not do what was meant. It holds no value.
    pub fn report(&self) -> Vec<String> {
        let names = Vec::from_iter(self.assignments.iter().map(|(name, _)| name.as_str())).join(", ");
        let mut lines =
            vec![tell!("configure-saved", names = names, path = self.home.env_file().display().to_string())];
        for (name, value) in &self.assignments {
            let is_known = VARIABLES.iter().any(|(known, _)| known == name)
                || vendors::all().iter().any(|vendor| vendor.key_variables.contains(name));
            lines.extend((!is_known).then(|| tell!("configure-unknown", name = name)));
            let is_outranked = std::env::var(name).is_ok_and(|set| !["", value].contains(&set.trim()));
            lines.extend(is_outranked.then(|| tell!("configure-outranked", name = name)));
        }
        lines.extend(self.fault.as_ref().map(|fault| tell!("configure-still-bad", fault = fault)));
        lines
    }
}
