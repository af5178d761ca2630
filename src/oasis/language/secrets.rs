//! Takes the keys out of a workflow that is to be shown, and puts them back into one that returns. The rest of its text
//! stays as it was written.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};
use url::Url;

use super::tree::{self, Yaml};
use super::{Fault, completions_url, tidy};
use crate::people::credentials::fingerprint;
use crate::text::{Language, say};

const MASK_START: &str = "masked-";
const MASK_DIGITS: usize = 12;
/// A shorter key may be a word, such as `ollama`, so it is masked only beside its own name.
const SHORTEST_UNMISTAKABLE: usize = 16;
/// What a slot within an address has for a name.
const USER_INFO: &str = "@";
const QUERY: &str = "?";

/// Whether a key or a header of this name, in lower case, holds a secret.
pub fn is_secret(name: &str) -> bool {
    let signs = ["auth", "api-key", "api_key", "apikey", "subscription-key", "token", "secret", "passw", "cookie"];
    signs.iter().any(|sign| name.contains(sign))
}

/// What stands before an address's host, and its query if that names a secret. Each is as it was written.
fn parts_of(address: &str) -> impl Iterator<Item = (&'static str, &str)> {
    let rest = address.split_once("://").and_then(|(_, rest)| rest.split('#').next()).unwrap_or_default();
    let user_info = rest.split(['/', '?']).next().and_then(|authority| Some(authority.rsplit_once('@')?.0));
    let names_secret = |query: &&str| {
        let mut names = url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name.to_lowercase());
        is_mask(query)
            || names.any(|name| is_secret(&name) || name == "code" || name.contains("key") || name.contains("sig"))
    };
    let query = rest.split_once('?').map(|(_, query)| query).filter(names_secret);
    [(USER_INFO, user_info), (QUERY, query)]
        .into_iter()
        .filter_map(|(name, part)| Some((name, part.filter(|part| !part.is_empty())?)))
}

/// As it is shown where it will not come back.
pub fn starred(url: &Url) -> String {
    let mut shown = url.clone();
    for (name, _) in parts_of(url.as_str()) {
        match name {
            QUERY => shown.set_query(Some("****")),
            _ => shown.set_password(None).and_then(|()| shown.set_username("****")).unwrap_or_default(),
        }
    }
    shown.into()
}

struct Slot<'a> {
    name: String,
    value: &'a Yaml,
    text: &'a str,
    /// Where it is sent, and in which part of the address, if in any. Empty for OpenClaw's own address.
    origin: String,
}

/// Wherever they stand, since a step may take them from an anchor.
fn slots(root: &Yaml) -> Vec<Slot<'_>> {
    let slots = root.all().into_iter().flat_map(|map| {
        let address = map.get("api_url").and_then(|value| Some((value, value.as_text()?.trim())));
        let url = address.and_then(|(_, address)| completions_url(address));
        let origin = url.map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let within = Vec::from_iter(address.into_iter().flat_map(|(value, address)| {
            let origin = &origin;
            parts_of(address).map(move |(name, text)| Slot {
                name: name.to_owned(),
                value,
                text,
                origin: format!("{origin}{name}"),
            })
        }));
        let key = map.entries().iter().filter(|(name, _)| name.name() == "api_key");
        let headers =
            map.get("headers").into_iter().flat_map(Yaml::entries).filter(|(name, _)| is_secret(&name.name()));
        let whole = key.chain(headers).filter_map(move |(name, value)| {
            let text = value.as_text().map(str::trim).filter(|text| !text.trim_matches('*').is_empty())?;
            Some(Slot { name: name.name(), value, text, origin: origin.clone() })
        });
        whole.chain(within)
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
        // Within an address, which may be quoted in any way.
        Some('/' | '?') => String::from_iter(secret.chars().map(|each| match "\"'\\ ,[]{}".contains(each) {
            true => format!("%{:02X}", u32::from(each)),
            false => each.to_string(),
        })),
        _ if is_plain => secret.to_owned(),
        _ => quoted,
    }
}

/// Whether a secret, or its mask, is to be replaced between these texts.
fn is_due(secret: &str, names: &HashSet<String>, before: &str, after: &str) -> bool {
    let mut words = before.rsplit(|each: char| each.is_whitespace() || "{,:'\"".contains(each));
    let name = words.find(|word| !word.is_empty() && !word.starts_with('&'));
    secret.len() >= SHORTEST_UNMISTAKABLE
        || names.contains(USER_INFO) && before.ends_with("//") && after.starts_with('@')
        || names.contains(QUERY) && before.ends_with('?')
        || name.is_some_and(|name| names.contains(&name.to_lowercase()))
}

/// By how it is written: a secret, and the names that it stands under.
type Sought<'a> = BTreeMap<String, (&'a str, HashSet<String>)>;

/// `replacement` is given a secret, and the last character before it that is no space.
fn replace(text: &str, sought: &Sought<'_>, replacement: impl Fn(&str, Option<char>) -> String) -> String {
    let Ok(finder) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(sought.keys()) else {
        return text.to_owned();
    };
    let mut replaced = String::new();
    finder.replace_all_with(text, &mut replaced, |found, written, replaced| {
        let ((secret, names), before) = (&sought[written], &text[..found.start()]);
        let new = is_due(secret, names, before, &text[found.end()..])
            .then(|| replacement(secret, before.trim_end().chars().next_back()));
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
        let (mut sought, mut places) = (Sought::new(), HashMap::<_, usize>::new());
        for Slot { name, value, text, origin } in slots(&root).into_iter().filter(|slot| is_mask(slot.text)) {
            let secret = self.0.get(&(text.to_owned(), origin)).ok_or_else(|| refuse(value))?;
            sought.entry(text.to_owned()).or_insert((secret, HashSet::new())).1.insert(name);
            *places.entry(std::ptr::from_ref(value)).or_default() += 1;
        }
        let masks_in = |text: &str| {
            let found =
                text.match_indices(MASK_START).filter_map(|(at, _)| text.get(at..at + MASK_START.len() + MASK_DIGITS));
            found.filter(|mask| sought.contains_key(*mask)).count()
        };
        let holds_stray = |value: &&Yaml| {
            value.as_text().map_or(0, masks_in) > places.get(&std::ptr::from_ref(*value)).copied().unwrap_or(0)
        };
        let read = root.get("plan").into_iter().chain(super::edges::KEYS.iter().filter_map(|key| root.get(key)));
        match read.flat_map(Yaml::all).find(holds_stray) {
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

    fn served_at(addresses: &[&str]) -> String {
        let steps = addresses.iter().map(|address| format!("- {{expert: a#ext#1, api_url: '{address}'}}\n"));
        format!("plan:\n{}", String::from_iter(steps))
    }

    #[test]
    fn secrets_within_an_address_are_hidden_and_come_back() {
        let saved = served_at(&["http://me:pw@a/v1?key=k1&x=1", "http://me@me.example?api-version=2"]);
        let [both, query, user] = ["me:pw", "key=k1&x=1", "me"].map(mask_of);
        let masked =
            served_at(&[&format!("http://{both}@a/v1?{query}"), &format!("http://{user}@me.example?api-version=2")]);
        assert_eq!(mask(&saved, Language::English).ok().as_ref(), Some(&masked));
        assert_eq!(Keyring::of(std::slice::from_ref(&saved)).unmask(&masked, Language::English).ok(), Some(saved));
        assert_eq!(starred(&"http://me:pw@a/v1?key=k1".parse().unwrap()), "http://****@a/v1?****");
    }

    #[test]
    fn a_key_comes_back_behind_a_space_within_its_quotes() {
        let saved = "plan: [{expert: a#ext#1, api_key: ' a:b'}]".to_owned();
        let masked = mask(&saved, Language::English).ok().unwrap();
        assert_eq!(Keyring::of(std::slice::from_ref(&saved)).unmask(&masked, Language::English).ok(), Some(saved));
    }

    #[test]
    fn a_mask_within_an_address_is_good_in_no_other_place() {
        let (secret, own) = ("key=0123456789abcdef", "key=mine");
        let keyring = Keyring::of(&[served_at(&[&format!("http://a?{secret}"), &format!("http://b?{own}")])]);
        let [secret, own] = [secret, own].map(mask_of);
        let is_taken = |second: &str| {
            keyring.unmask(&served_at(&[&format!("http://a?{secret}"), second]), Language::English).is_ok()
        };
        assert!(is_taken(&format!("http://b?{own}")));
        for moved in [format!("http://b?{secret}"), format!("http://{secret}@a"), format!("http://b/{secret}?{own}")] {
            assert!(!is_taken(&moved), "{moved}");
        }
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
