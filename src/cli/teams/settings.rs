//! `caravan config`: ClawTeam's defaults for `launch` and `spawn`. The environment outranks the file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Serialize;

use crate::cli::Holder;
use crate::config::{self, Home};
use crate::disk;
use crate::teams::runtimes::Backend;
use crate::teams::verbs::{ConfigVerb, Placing};
use crate::text::tell;

/// Each with the values that it takes, the usual one first. With none, it takes any.
const KEYS: [(&str, &[&str]); 5] = [
    ("default_backend", &["auto", "tmux", "subprocess"]),
    ("skip_permissions", &["false", "true", "0", "1", "no", "yes"]),
    ("workspace", &["auto", "always", "never"]),
    ("transport", &[]),
    ("user", &[]),
];

#[derive(Serialize)]
struct Setting {
    value: String,
    source: &'static str,
}

#[derive(Serialize)]
pub struct Settings(BTreeMap<&'static str, Setting>);

fn stored(home: &Home) -> Result<BTreeMap<String, String>> {
    let path = home.team_defaults_file();
    let text = config::read_text(&path)?.unwrap_or_else(|| "{}".to_owned());
    serde_json::from_str(&text).with_context(|| tell!("config-unreadable", path = path.display().to_string()))
}

fn checked(key: &str, choices: &[&str], value: &str) -> Result<String> {
    let lower = value.trim().to_lowercase();
    ensure!(
        choices.is_empty() || choices.contains(&lower.as_str()),
        "{key}: {}",
        tell!("team-one-of", name = value, known = choices.join(", "))
    );
    Ok(if choices.is_empty() { value.trim().to_owned() } else { lower })
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let (stored, mut settings) =
            (stored(home)?, BTreeMap::from([("data_dir", Setting { value: home.name(), source: "CARAVAN_HOME" })]));
        for (key, choices) in KEYS {
            let variable = |key: &str| {
                std::env::var(format!("CLAWTEAM_{}", key.to_uppercase())).ok().filter(|value| !value.trim().is_empty())
            };
            let in_environment =
                variable(key).or_else(|| variable(key.trim_start_matches("default_"))).map(|value| (value, "env"));
            let usual = (choices.first().copied().unwrap_or_default().to_owned(), "default");
            let (value, source) = in_environment.or_else(|| Some((stored.get(key)?.clone(), "file"))).unwrap_or(usual);
            settings.insert(key, Setting { value: checked(key, choices, &value)?, source });
        }
        Ok(Self(settings))
    }

    /// Fills in what the flags have left open. Says whether the command waits for its goal.
    pub fn fill(&self, placing: &mut Placing, backend: &mut Option<Backend>) -> bool {
        let value = |key: &str| self.0.get(key).map_or("", |setting| &setting.value);
        *backend = backend.or_else(|| Backend::from_str(value("default_backend"), true).ok());
        placing.skip_permissions |=
            !placing.no_skip_permissions && ["true", "1", "yes"].contains(&value("skip_permissions"));
        if !placing.workspace && !placing.no_workspace {
            (placing.workspace, placing.no_workspace) = (value("workspace") == "always", value("workspace") == "never");
        }
        placing.wait
    }
}

fn unknown(key: &str) -> String {
    tell!("team-one-of", name = key, known = KEYS.map(|(key, _)| key).join(", "))
}

fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

/// The file's content with this value in it.
fn stored_with(home: &Home, key: &str, value: &str) -> Result<Vec<u8>> {
    let (key, choices) = KEYS.into_iter().find(|(known, _)| *known == normal(key)).with_context(|| unknown(key))?;
    let mut stored = stored(home)?;
    stored.insert(key.to_owned(), checked(key, choices, value)?);
    Ok(serde_json::to_vec_pretty(&stored)?)
}

/// Sets it unless it is set, and says whether it was not.
pub fn adopt_default(home: &Home, key: &str, value: &str, is_dry_run: bool) -> Result<bool> {
    let (is_new, content) = (!stored(home)?.contains_key(key), stored_with(home, key, value)?);
    if is_new && !is_dry_run {
        disk::replace_file(&home.team_defaults_file(), &content)?;
    }
    Ok(is_new)
}

pub async fn perform(home: &Home, verb: &ConfigVerb, json: bool) -> Result<String> {
    if let ConfigVerb::Set { key, value } = verb {
        disk::replace_file(&home.team_defaults_file(), &stored_with(home, key, value)?)?;
    }
    let Settings(mut settings) = Settings::load(home)?;
    match verb {
        ConfigVerb::Show => {}
        ConfigVerb::Get { key } | ConfigVerb::Set { key, .. } => {
            let (key, setting) = settings.remove_entry(normal(key).as_str()).with_context(|| unknown(key))?;
            return Ok(if json {
                serde_json::to_string(&BTreeMap::from([
                    ("key", key),
                    ("value", &setting.value),
                    ("source", setting.source),
                ]))?
            } else {
                setting.value
            });
        }
        ConfigVerb::Health => {
            let has_gateway = matches!(crate::cli::holder(home).await?, Holder::Gateway(_));
            let found = |program| {
                which::which(program).map_or_else(|_| "missing".to_owned(), |path| path.display().to_string())
            };
            let facts = [
                ("gateway", if has_gateway { "running" } else { "none" }.to_owned()),
                ("git", found("git")),
                ("tmux", found("tmux")),
            ];
            settings.retain(|key, _| *key == "data_dir");
            settings.extend(facts.map(|(key, value)| (key, Setting { value, source: "checked" })));
        }
    }
    let lines = settings.iter().map(|(key, Setting { value, source })| format!("{key:17} {value}  ({source})"));
    Ok(if json { serde_json::to_string(&settings)? } else { Vec::from_iter(lines).join("\n") })
}
