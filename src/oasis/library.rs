//! An owner's saved workflows. They are in the store and not the workspace, since one may hold a key that no model
//! should read.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Plan;
use super::language::secrets::{self, Keyring};
use super::language::{self, Fault, Setting};
use crate::config;
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Records, Tx};
use crate::text::{Language, one_line, say, shorten};

/// Both by name, in lower case.
const LISTED: Records<Saved> = Records::new("workflows");
const TEXTS: Records<String> = Records::new("workflow texts");
const FOLDER: &str = "workflows/";
const NAMELESS: &str = "workflow";
const MOST_WORKFLOWS: usize = 200;
const LONGEST_NAME: usize = 100;
const LONGEST_DESCRIPTION: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub name: String,
    pub description: String,
    /// A model wrote it, so it reaches no private address whoever runs it.
    pub is_by_model: bool,
}

impl Saved {
    pub fn file(&self) -> String {
        format!("{}.yaml", self.name)
    }

    pub fn path(&self) -> String {
        format!("{FOLDER}{}", self.file())
    }
}

/// A file's name without its extension, if it is YAML.
pub fn stem(file: &str) -> Option<&str> {
    let (stem, extension) = file.trim().rsplit_once('.')?;
    ["yaml", "yml"].iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

fn name_in(given: &str, language: Language) -> Granted<String> {
    let given = given.trim().strip_prefix(FOLDER).unwrap_or(given.trim());
    let name = one_line(stem(given).unwrap_or(given));
    let is_path = name.starts_with('.') || name.contains(|each: char| matches!(each, '/' | '\\') || each.is_control());
    match is_path || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
        true => Err(Denial::Invalid(say!(language, "workflow-name", limit = LONGEST_NAME))),
        false => Ok(name),
    }
}

/// By name.
pub fn list(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Saved>> {
    LISTED.values(reader, owner)
}

pub fn find(reader: &impl Reader, owner: OwnerId, language: Language, given: &str) -> Granted<Saved> {
    let name = name_in(given, language)?.to_lowercase();
    if let Some(saved) = LISTED.get(reader, owner, &name)? {
        return Ok(saved);
    }
    Err(Denial::Missing(match likely_meant(reader, owner, &name)? {
        Some(meant) => say!(language, "workflow-misspelt", name = name, meant = meant),
        None => say!(language, "workflow-unknown", name = name),
    }))
}

/// The name of the workflow that `name` is probably a slip for.
pub fn likely_meant(reader: &impl Reader, owner: OwnerId, name: &str) -> store::Result<Option<String>> {
    let names = Vec::from_iter(list(reader, owner)?.into_iter().map(|saved| saved.name.to_lowercase()));
    Ok(config::likely_meant(&shorten(name, LONGEST_NAME).to_lowercase(), names.iter().map(String::as_str))
        .map(str::to_owned))
}

/// As near to `wanted` as can be, and in no other workflow's place.
pub fn unused_name(reader: &impl Reader, owner: OwnerId, wanted: &str) -> store::Result<String> {
    let words =
        stem(wanted).unwrap_or(wanted).split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty());
    let base: String = Vec::from_iter(words).join("-").to_lowercase().chars().take(LONGEST_NAME / 2).collect();
    let (base, taken) = (if base.is_empty() { NAMELESS } else { &base }, list(reader, owner)?);
    Ok(super::first_free(base, taken.iter().map(|saved| &saved.name)))
}

pub(super) fn rename_clashes(tx: &mut Tx, kept: OwnerId, joining: OwnerId) -> store::Result<()> {
    for saved in list(tx, joining)? {
        let (key, own) = (saved.name.to_lowercase(), text(tx, joining, &saved)?);
        if TEXTS.get(tx, kept, &key)?.is_some_and(|other| other != own) {
            let taken = [list(tx, kept)?, list(tx, joining)?].concat();
            let name = super::first_free(&saved.name, taken.iter().map(|each| &each.name));
            LISTED.remove(tx, joining, &key)?;
            TEXTS.remove(tx, joining, &key)?;
            TEXTS.put(tx, joining, &name.to_lowercase(), &own)?;
            LISTED.put(tx, joining, &name.to_lowercase(), &Saved { name, ..saved })?;
        }
    }
    Ok(())
}

/// `source` is YAML, or the name of a saved workflow. Returns a name for it, and its plan.
pub fn read(reader: &impl Reader, services: &Services, origin: &Origin, source: &str) -> Granted<(String, Plan)> {
    let Origin { owner, language, .. } = *origin;
    if source.contains(['\n', ':']) && stem(source).is_none_or(|stem| stem.contains('\n')) {
        return Ok((NAMELESS.to_owned(), compile(reader, services, owner, language, source)?));
    }
    let saved = find(reader, owner, language, source)?;
    compile(reader, services, owner, language, &text(reader, owner, &saved)?).map(|plan| (saved.name, plan))
}

pub fn text(reader: &impl Reader, owner: OwnerId, saved: &Saved) -> store::Result<String> {
    Ok(TEXTS.get(reader, owner, &saved.name.to_lowercase())?.unwrap_or_default())
}

/// As [`text`], for a person to read: each key is a mask, which stands for it when the text comes back.
pub fn masked(reader: &impl Reader, owner: OwnerId, language: Language, saved: &Saved) -> Granted<String> {
    secrets::mask(&text(reader, owner, saved)?, language).map_err(|fault| Denial::Conflict(fault.explain(language)))
}

/// Reads a workflow with the owner's experts. Also returns its text, with the owner's keys in the place of their masks.
pub fn examine(
    reader: &impl Reader,
    services: &Services,
    owner: OwnerId,
    language: Language,
    text: &str,
) -> store::Result<Result<(Plan, String), Fault>> {
    let text = match Keyring::is_needed_for(text) {
        true => Keyring::of(&TEXTS.values(reader, owner)?).unmask(text, language),
        false => Ok(text.to_owned()),
    };
    let experts = super::experts::all(reader, owner, language)?;
    let setting =
        Setting { experts: &experts, chains: &services.models.chains, openclaw: &services.openclaw, language };
    Ok(text.and_then(|text| Ok((language::examine(&text, &setting)?, text))))
}

pub fn compile(
    reader: &impl Reader,
    services: &Services,
    owner: OwnerId,
    language: Language,
    text: &str,
) -> Granted<Plan> {
    let (plan, _) =
        examine(reader, services, owner, language, text)?.map_err(|fault| Denial::Invalid(fault.explain(language)))?;
    Ok(plan)
}

/// A workflow that has been checked, and can be saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checked {
    pub saved: Saved,
    pub plan: Plan,
    text: String,
}

pub struct Submission<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// By default the comment that the text starts with.
    pub description: Option<&'a str>,
    pub is_by_model: bool,
}

pub fn check(
    reader: &impl Reader,
    services: &Services,
    owner: OwnerId,
    language: Language,
    submission: &Submission<'_>,
) -> Granted<Checked> {
    let &Submission { name, text, description, is_by_model } = submission;
    let name = name_in(name, language)?;
    let (plan, whole) =
        examine(reader, services, owner, language, text)?.map_err(|fault| Denial::Invalid(fault.explain(language)))?;
    let comment =
        text.trim_start_matches('\u{feff}').trim_start().lines().next().and_then(|line| line.strip_prefix('#'));
    let description = description.filter(|given| !given.trim().is_empty()).or(comment).unwrap_or_default();
    let description = shorten(&one_line(description), LONGEST_DESCRIPTION);
    // An edit of a model's workflow does not vouch for the addresses that the model chose.
    let earlier = LISTED.get(reader, owner, &name.to_lowercase())?.filter(|saved| saved.is_by_model);
    let earlier = earlier.map(|saved| self::text(reader, owner, &saved)).transpose()?;
    let earlier = earlier.and_then(|text| compile(reader, services, owner, language, &text).ok());
    let is_kept = |url: &Url| earlier.iter().flat_map(Plan::endpoints).any(|(_, endpoint)| endpoint.url == *url);
    let is_by_model = is_by_model || plan.endpoints().any(|(_, endpoint)| is_kept(&endpoint.url));
    Ok(Checked { saved: Saved { name, description, is_by_model }, plan, text: whole })
}

/// Says whether it took the place of another.
pub fn save(tx: &mut Tx, owner: OwnerId, language: Language, Checked { saved, text, .. }: &Checked) -> Granted<bool> {
    let key = saved.name.to_lowercase();
    let replaces = LISTED.get(tx, owner, &key)?.is_some();
    if !replaces && list(tx, owner)?.len() >= MOST_WORKFLOWS {
        return Err(Denial::Invalid(say!(language, "workflow-too-many", limit = MOST_WORKFLOWS)));
    }
    LISTED.put(tx, owner, &key, saved)?;
    TEXTS.put(tx, owner, &key, text)?;
    Ok(replaces)
}

/// Checks and saves it. Also says whether it took the place of another.
pub async fn submit(services: &Services, origin: &Origin, submission: &Submission<'_>) -> Granted<(Checked, bool)> {
    let Origin { owner, language, .. } = *origin;
    let checked = services.store.try_read(|reader| check(reader, services, owner, language, submission)).await?;
    let kept = checked.clone();
    Ok((checked, services.store.try_write(move |tx| save(tx, owner, language, &kept)).await?))
}

pub fn remove(tx: &mut Tx, owner: OwnerId, language: Language, given: &str) -> Granted<Saved> {
    let saved = find(tx, owner, language, given)?;
    LISTED.remove(tx, owner, &saved.name.to_lowercase())?;
    TEXTS.remove(tx, owner, &saved.name.to_lowercase())?;
    Ok(saved)
}

/// The saved workflow whose name `words` start with, and the rest of them. A name may have spaces.
pub fn split<'a>(reader: &impl Reader, owner: OwnerId, words: &'a str) -> store::Result<Option<(Saved, &'a str)>> {
    let rest_after = |name: &str| {
        let (start, rest) = words.split_at_checked(name.len())?;
        let is_whole = !rest.starts_with(|each: char| each.is_ascii_alphanumeric() || "-_.".contains(each));
        (is_whole && start.to_lowercase() == name.to_lowercase()).then(|| rest.trim())
    };
    let named = list(reader, owner)?.into_iter().filter_map(|saved| {
        let rest = [saved.file(), format!("{}.yml", saved.name), saved.name.clone()]
            .iter()
            .find_map(|name| rest_after(name))?;
        Some((saved, rest))
    });
    Ok(named.min_by_key(|(_, rest)| rest.len()))
}
