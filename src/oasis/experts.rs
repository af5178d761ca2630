//! The preset experts, and each owner's own.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::agent::EXPERTS;
use crate::denial::{Denial, Granted};
use crate::store::{self, OwnerId, Reader, Records, Tx};
use crate::text::{Language, one_line, say};

/// By tag.
const OWN: Records<Expert> = Records::new("experts");
const MOST_EXPERTS: usize = 200;
const LONGEST_NAME: usize = 64;
const LONGEST_PERSONA: usize = 20_000;
const USUAL_TEMPERATURE: f64 = 0.7;

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Expert {
    pub name: String,
    pub tag: String,
    pub persona: String,
    pub temperature: f64,
}

/// What is left out stays as it was.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[schema(as = ExpertTraits)]
pub struct Traits {
    pub name: Option<String>,
    pub persona: Option<String>,
    pub temperature: Option<f64>,
}

pub fn is_preset(tag: &str) -> bool {
    EXPERTS.0.iter().any(|listed| listed.id == tag)
}

pub fn emoji(tag: &str) -> Option<&'static str> {
    EXPERTS.0.iter().find(|listed| listed.id == tag)?.emoji.as_deref()
}

pub fn presets(language: Language) -> Vec<Expert> {
    let temperatures = EXPERTS.0.iter().map(|listed| listed.temperature.unwrap_or(USUAL_TEMPERATURE));
    let agents = EXPERTS.cast(language).into_iter().zip(temperatures);
    agents
        .map(|(agent, temperature)| Expert { name: agent.name, tag: agent.id, persona: agent.persona, temperature })
        .collect()
}

pub fn own(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Expert>> {
    OWN.values(reader, owner)
}

/// The presets first.
pub fn all(reader: &impl Reader, owner: OwnerId, language: Language) -> store::Result<Vec<Expert>> {
    Ok([presets(language), own(reader, owner)?].concat())
}

fn key(tag: &str) -> String {
    tag.trim().to_lowercase()
}

pub fn add(tx: &mut Tx, owner: OwnerId, language: Language, tag: &str, traits: &Traits) -> Granted<Expert> {
    let tag = tag.trim().to_owned();
    if is_preset(&key(&tag)) || OWN.get(tx, owner, &key(&tag))?.is_some() {
        return Err(Denial::Invalid(say!(language, "expert-taken", tag = tag)));
    }
    if own(tx, owner)?.len() >= MOST_EXPERTS {
        return Err(Denial::Invalid(say!(language, "expert-too-many", limit = MOST_EXPERTS)));
    }
    let blank = Expert { name: String::new(), tag, persona: String::new(), temperature: USUAL_TEMPERATURE };
    keep(tx, owner, language, blank, traits)
}

pub fn update(tx: &mut Tx, owner: OwnerId, language: Language, tag: &str, traits: &Traits) -> Granted<Expert> {
    let expert = find(tx, owner, language, tag)?;
    keep(tx, owner, language, expert, traits)
}

pub fn remove(tx: &mut Tx, owner: OwnerId, language: Language, tag: &str) -> Granted<Expert> {
    let expert = find(tx, owner, language, tag)?;
    OWN.remove(tx, owner, &key(tag))?;
    Ok(expert)
}

pub(super) fn rename_clashes(tx: &mut Tx, kept: OwnerId, joining: OwnerId) -> store::Result<()> {
    for expert in own(tx, joining)? {
        if OWN.get(tx, kept, &key(&expert.tag))?.is_some_and(|other| other != expert) {
            let taken = [own(tx, kept)?, own(tx, joining)?].concat();
            let tag = super::first_free(&expert.tag, taken.iter().map(|each| &each.tag));
            OWN.remove(tx, joining, &key(&expert.tag))?;
            OWN.put(tx, joining, &key(&tag), &Expert { tag, ..expert })?;
        }
    }
    Ok(())
}

fn find(reader: &impl Reader, owner: OwnerId, language: Language, tag: &str) -> Granted<Expert> {
    OWN.get(reader, owner, &key(tag))?.ok_or_else(|| Denial::Invalid(say!(language, "expert-unknown", tag = tag)))
}

fn keep(tx: &mut Tx, owner: OwnerId, language: Language, old: Expert, traits: &Traits) -> Granted<Expert> {
    let expert = Expert {
        name: traits.name.as_deref().map_or(old.name, one_line),
        persona: traits.persona.as_deref().map_or(old.persona, |persona| persona.trim().to_owned()),
        temperature: traits.temperature.unwrap_or(old.temperature),
        tag: old.tag,
    };
    let fits = |text: &str, most| (1..=most).contains(&text.chars().count());
    let fault = match () {
        () if !fits(&expert.name, LONGEST_NAME) => say!(language, "expert-field", field = "name", limit = LONGEST_NAME),
        () if !fits(&expert.tag, LONGEST_NAME) => say!(language, "expert-field", field = "tag", limit = LONGEST_NAME),
        () if !fits(&expert.persona, LONGEST_PERSONA) => {
            say!(language, "expert-field", field = "persona", limit = LONGEST_PERSONA)
        }
        () if expert.tag.contains(|each: char| each == '#' || each.is_control()) => say!(language, "expert-tag"),
        () if !(0.0..=2.0).contains(&expert.temperature) => say!(language, "expert-temperature"),
        () => return Ok(OWN.put(tx, owner, &key(&expert.tag), &expert).map(|()| expert)?),
    };
    Err(Denial::Invalid(fault))
}
