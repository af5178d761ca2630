//! Takes the keys out of a workflow that is to be shown, and puts them back into one that returns. The rest of its text
//! stays as it was written.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};

use super::tree::{self, Yaml};
use super::{Fault, completions_url, tidy};
use crate::people::credentials::fingerprint;
use crate::text::{Language, say};

const MASK_START: &str = "masked-";
const MASK_DIGITS: usize = 12;
/// A shorter key may be a word, such as `ollama`, so it is masked only beside its own name.
const SHORTEST_UNMISTAKABLE: usize = 16;

/// Whether a key or a header of this name, in lower case, holds a secret.
pub fn is_secret(name: &str) -> bool {
    let signs = ["auth", "api-key", "api_key", "apikey", "subscription-key", "token", "secret", "passw", "cookie"];
    signs.iter().any(|sign| name.contains(sign))
}

struct Slot<'a> {
    name: String,
    value: &'a Yaml,
    text: &'a str,
    /// Where it is sent. Empty for OpenClaw's own address.
    origin: String,
}

/// Wherever they stand, since a step may take them from an anchor.
fn slots(root: &Yaml) -> Vec<Slot<'_>> {
    let slots = root.all().into_iter().flat_map(|map| {
        let url = map.get("api_url").and_then(Yaml::as_text).and_then(|url| completions_url(url.trim()));
        let origin = url.map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let key = map.entries().iter().filter(|(name, _)| name.name() == "api_key");
        let headers =
            map.get("headers").into_iter().flat_map(Yaml::entries).filter(|(name, _)| is_secret(&name.name()));
        key.chain(headers).filter_map(move |(name, value)| {
            let text = value.as_text().map(str::trim).filter(|text| !text.trim_matches('*').is_empty())?;
            Some(Slot { name: name.name(), value, text, origin: origin.clone() })
        })
    });
    slots.collect()
}

fn mask_of(secret: &str) -> String {
    format!("{MASK_START}{}", &fingerprint(secret)[..MASK_DIGITS])
}

fn is_mask(text: &str) -> bool {
    text.strip_prefix(MASK_START).is_some_and(|digits| digits.len() == MASK_DIGITS)
}

/// As it is written after this character.
fn spelt(secret: &str, after: Option<char>) -> String {
    let quoted = crate::models::raw(secret).to_string();
    let is_plain = secret.starts_with(char::is_alphanumeric)
        && secret.chars().all(|each| each.is_alphanumeric() || " -_.=+/".contains(each));
    match after {
        Some('"') => quoted[1..quoted.len() - 1].to_owned(),
        Some('\'') => secret.replace('\'', "''"),
        _ if is_plain => secret.to_owned(),
        _ => quoted,
    }
}

/// Whether a secret, or its mask, is to be replaced where this text stands before it.
fn is_due(secret: &str, names: &HashSet<String>, before: &str) -> bool {
    let mut words = before.rsplit(|each: char| each.is_whitespace() || "{,:'\"".contains(each));
    let name = words.find(|word| !word.is_empty() && !word.starts_with('&'));
    secret.len() >= SHORTEST_UNMISTAKABLE || name.is_some_and(|name| names.contains(&name.to_lowercase()))
}

/// By how it is written: a secret, and the names that it stands under.
type Sought<'a> = BTreeMap<String, (&'a str, HashSet<String>)>;

/// `replacement` is given a secret, and the character before it.
fn replace(text: &str, sought: &Sought<'_>, replacement: impl Fn(&str, Option<char>) -> String) -> String {
    let Ok(finder) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(sought.keys()) else {
        return text.to_owned();
    };
    let mut replaced = String::new();
    finder.replace_all_with(text, &mut replaced, |found, written, replaced| {
        let ((secret, names), before) = (&sought[written], &text[..found.start()]);
        let new = is_due(secret, names, before).then(|| replacement(secret, before.chars().next_back()));
        replaced.push_str(new.as_deref().unwrap_or(written));
        true
    });
    replaced
}

/// The fault is of a key that is written in a way in which it cannot be found.
pub fn mask(text: &str, language: Language) -> Result<String, Fault> {
    let parse = |text: &str| tree::parse(&tidy(text), language).map_err(Fault::unreadable);
    let (root, mut sought) = (parse(text)?, Sought::new());
    for Slot { name, text, .. } in slots(&root) {
        for written in [text.to_owned(), spelt(text, Some('"')), spelt(text, Some('\''))] {
            sought.entry(written).or_insert((text, HashSet::new())).1.insert(name.clone());
        }
    }
    let masked = replace(text, &sought, |secret, _| mask_of(secret));
    let checked = parse(&masked)?;
    match slots(&checked).iter().find(|slot| !is_mask(slot.text)) {
        Some(slot) => {
            Err(Fault::of(&tidy(&masked), &checked, slot.value.flaw(say!(language, "workflow-key-unmaskable"))))
        }
        None => Ok(masked),
    }
}

/// The keys of some workflows, by their masks and the origins that they are for.
pub struct Keyring(HashMap<(String, String), String>);

impl Keyring {
    pub fn is_needed_for(text: &str) -> bool {
        text.contains(MASK_START) && text.len() <= super::LARGEST_FILE
    }

    pub fn of(texts: &[String]) -> Self {
        let mut keys = HashMap::new();
        for root in texts.iter().filter_map(|text| tree::parse(&tidy(text), Language::default()).ok()) {
            keys.extend(slots(&root).into_iter().map(|slot| ((mask_of(slot.text), slot.origin), slot.text.to_owned())));
        }
        Self(keys)
    }

    /// A mask is good only in the place of a key, and beside the origin that it was saved for. So whoever has been
    /// shown one cannot have its key sent elsewhere, or quoted in a prompt.
    pub fn unmask(&self, text: &str, language: Language) -> Result<String, Fault> {
        let tidied = tidy(text);
        let root = tree::parse(&tidied, language).map_err(Fault::unreadable)?;
        let refuse = |value: &Yaml| Fault::of(&tidied, &root, value.flaw(say!(language, "workflow-key-moved")));
        let (mut sought, mut places) = (Sought::new(), HashSet::new());
        for Slot { name, value, text, origin } in slots(&root).into_iter().filter(|slot| is_mask(slot.text)) {
            let secret = self.0.get(&(text.to_owned(), origin)).ok_or_else(|| refuse(value))?;
            sought.entry(text.to_owned()).or_insert((secret, HashSet::new())).1.insert(name);
            places.insert(std::ptr::from_ref(value));
        }
        let holds_mask = |text: &str| {
            let mut found = text.match_indices(MASK_START);
            found.any(|(at, _)| {
                text.get(at..at + MASK_START.len() + MASK_DIGITS).is_some_and(|mask| sought.contains_key(mask))
            })
        };
        let read = root.get("plan").into_iter().chain(super::edges::KEYS.iter().filter_map(|key| root.get(key)));
        let mut others = read.flat_map(Yaml::all).filter(|value| !places.contains(&std::ptr::from_ref(*value)));
        match others.find(|value| value.as_text().is_some_and(holds_mask)) {
            Some(stray) => Err(refuse(stray)),
            None => Ok(replace(text, &sought, spelt)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn keys_in(text: &str) -> Vec<String> {
        let root = tree::parse(text, Language::English).ok();
        root.iter().flat_map(slots).map(|slot| slot.text.to_owned()).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_key_is_hidden_and_comes_back_however_either_is_quoted(
            key in "[a-z0-9][ -~é]{0,24}[!-~]",
            quote in prop::sample::select(vec!["\"", "'"]),
            returned_in in prop::sample::select(vec!["", "\"", "'"]),
        ) {
            let workflow = |key: &str| format!("plan: [{{expert: a#ext#1, api_url: 'http://a', api_key: {key}}}]");
            let saved = workflow(&format!("{quote}{}{quote}", spelt(&key, quote.chars().next())));
            prop_assert_eq!(mask(&saved, Language::English).ok(), Some(workflow(&format!("{quote}{}{quote}", mask_of(&key)))));
            let returned = workflow(&format!("{returned_in}{}{returned_in}", mask_of(&key)));
            let restored = Keyring::of(&[saved]).unmask(&returned, Language::English).ok();
            prop_assert_eq!(restored.as_deref().map(keys_in), Some(vec![key]));
        }
    }
}
