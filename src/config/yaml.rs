//! Reads `caravan.yaml`. Each key and value is checked while the parser stands on it, so a fault has its line.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::layer::Layer;
use super::values::{ITEM_END, Parsed};
use super::{BadKey, BadLine, given};
use crate::text::tell;

const LONGEST_KEY_SHOWN: usize = 24;

pub fn parse(text: &str) -> Result<Layer, BadLine> {
    walk(text, None)
}

/// The line of a key whose fault showed only beside other settings.
pub fn locate(text: &str, fault: BadKey) -> Option<BadLine> {
    walk(text, Some(fault)).err()
}

fn walk(text: &str, sought: Option<BadKey>) -> Result<Layer, BadLine> {
    // A bot's keys depend on its kind, which may be written after them.
    let mut kinds = Walk { only_kinds: true, ..Walk::default() };
    let first_pass = (&mut kinds).deserialize(serde_yaml::Deserializer::from_str(text));
    let mut walk = Walk { layer: kinds.layer, problem: kinds.problem, sought, ..Walk::default() };
    match first_pass.and_then(|()| (&mut walk).deserialize(serde_yaml::Deserializer::from_str(text))) {
        Ok(()) => Ok(walk.layer),
        Err(error) => Err(BadLine {
            line: error.location().map_or(1, |place| place.line()),
            problem: walk.problem.unwrap_or_else(|| tell!("config-yaml", cause = error.to_string())),
        }),
    }
}

#[derive(Default)]
struct Walk {
    layer: Layer,
    path: Vec<String>,
    problem: Option<String>,
    only_kinds: bool,
    sought: Option<BadKey>,
}

impl Walk {
    fn check<E: de::Error>(&mut self, step: impl FnOnce(&mut Layer, &[&str]) -> Parsed<()>) -> Result<(), E> {
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        if self.only_kinds && !matches!(path[..], ["bots", _, "kind"]) {
            return Ok(());
        }
        let found = self.sought.take_if(|fault| fault.path == self.path);
        found
            .map_or_else(|| step(&mut self.layer, &path), |fault| Err(fault.cure))
            .map_err(|cure| E::custom(self.problem.insert(format!("{}: {cure}", shown(&path)))))
    }
}

/// A slip in the punctuation makes a key of a secret.
fn shown(path: &[&str]) -> String {
    let Some((key, parent)) = path.split_last() else { return "caravan.yaml".to_owned() };
    let is_below_secret = parent.len() > 1 && given::is_secret(&parent.join("."));
    let may_be_secret = is_below_secret || key.len() > LONGEST_KEY_SHOWN || key.contains(':');
    [parent, &[if may_be_secret { "…" } else { key }]].concat().join(".")
}

/// Where `3.10` or `0x1f` is text.
fn is_verbatim(path: &[String]) -> bool {
    match Vec::from_iter(path.iter().map(String::as_str))[..] {
        ["mcp", _, "env" | "headers", _] | ["model" | "fallback", "name"] => true,
        ["bots", _, key] | ["nats" | "http" | "openclaw", key] => {
            ["token", "secret", "password"].iter().any(|word| key.ends_with(word))
        }
        _ => false,
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if is_verbatim(&self.path) { deserializer.deserialize_option(self) } else { deserializer.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for &mut Walk {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text, in quotes if it looks like something else")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = Vec::new();
        while map.next_key_seed(Key { walk: self, seen: &mut seen })?.is_some() {
            map.next_value_seed(&mut *self)?;
            self.path.pop();
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<String>().transpose()).collect::<Result<Vec<_>, _>>()?;
        self.visit_str(&items.iter().map(|item| format!("{item}{ITEM_END}")).collect::<String>())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.check(|layer, path| layer.set(path, value))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }
}

/// Steps into a key.
struct Key<'a> {
    walk: &'a mut Walk,
    seen: &'a mut Vec<String>,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the name of a setting")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        let is_variable = matches!(&self.walk.path[..], [section, _, key] if section == "mcp" && key == "env");
        let key = if is_variable { key.trim().to_owned() } else { key.trim().to_lowercase() };
        let is_repeat = self.seen.contains(&key);
        self.seen.push(key.clone());
        self.walk.path.push(key);
        self.walk.check(|layer, path| match path.split_last() {
            Some((key, parent)) if !is_repeat => layer.check_key(parent, key),
            _ => Err(tell!("config-twice")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_settings() {
        crate::fuzz::fuzz(
            &[
                "providers:\n  a: &a {api_key: [b, 'c'], base_url: \"http://a\"}\n  d: *a\nbots:\n  qq:\n    allowed_users:\n      - everyone # e\n",
            ],
            |text| parse(text).inspect_err(|bad| assert!(bad.line >= 1 && !bad.problem.is_empty())).is_ok(),
        );
    }
}
