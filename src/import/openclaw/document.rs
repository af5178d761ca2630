//! JSON5, in which `$include` stands for other files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::import::{Taken, reading};
use crate::text::tell;

const INCLUDE: &str = "$include";
const MOST_NESTED_FILES: usize = 10;
/// The parser has no limit of its own, and would run out of stack.
const MOST_NESTED_BRACKETS: usize = 100;

/// A document before its shape is known.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Node {
    Null,
    Switch(bool),
    Whole(i64),
    Fraction(f64),
    Text(String),
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Taken<T> {
    let whole = serde_json::to_string(&load(path, 0)?).map_err(|error| reading::unreadable(path, error))?;
    reading::parse_json(&whole, path)
}

fn load(path: &Path, depth: usize) -> Taken<Node> {
    if depth > MOST_NESTED_FILES {
        return Err(tell!("import-too-deep", path = path.display().to_string(), limit = MOST_NESTED_FILES));
    }
    parse(&reading::required_text(path)?, path)?.with_includes(path, depth)
}

pub fn parse(text: &str, path: &Path) -> Taken<Node> {
    let mut depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        Some(*depth)
    });
    if depths.any(|depth| depth > MOST_NESTED_BRACKETS) {
        return Err(tell!("import-too-deep", path = path.display().to_string(), limit = MOST_NESTED_BRACKETS));
    }
    let last_line = || text.lines().count().max(1);
    json5::from_str(text)
        .map_err(|error| reading::bad_line(path, error.position().map_or_else(last_line, |place| place.line + 1)))
}

impl Node {
    /// The text at a JSON pointer.
    pub fn text_at(&self, pointer: &str) -> Option<&str> {
        let mut steps = pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
        let found = steps.try_fold(self, |node, step| match node {
            Self::Map(entries) => entries.get(&step),
            Self::List(items) => items.get(step.parse::<usize>().ok()?),
            _ => None,
        });
        if let Self::Text(text) = found? { Some(text) } else { None }
    }

    /// `path` is the file that it is in.
    fn with_includes(self, path: &Path, depth: usize) -> Taken<Self> {
        let mut entries = match self {
            Self::Map(entries) => entries,
            Self::List(items) => {
                return items
                    .into_iter()
                    .map(|item| item.with_includes(path, depth))
                    .collect::<Taken<_>>()
                    .map(Self::List);
            }
            plain => return Ok(plain),
        };
        let names = match entries.remove(INCLUDE) {
            Some(Self::List(names)) => names,
            name => Vec::from_iter(name),
        };
        let included = names.into_iter().map(|name| match name {
            Self::Text(name) => load(&path.parent().unwrap_or(path).join(name), depth + 1),
            _ => Err(tell!("import-bad-key", path = path.display().to_string(), key = INCLUDE)),
        });
        let mut layers = included.collect::<Taken<Vec<_>>>()?;
        // A null is as good as no key.
        entries.retain(|_, value| !matches!(value, Self::Null));
        let own = entries.into_iter().map(|(key, value)| Ok((key, value.with_includes(path, depth)?)));
        let own: BTreeMap<_, _> = own.collect::<Taken<_>>()?;
        layers.extend((layers.is_empty() || !own.is_empty()).then_some(Self::Map(own)));
        Ok(layers.into_iter().fold(Self::Null, Self::under))
    }

    fn under(self, upper: Self) -> Self {
        match (self, upper) {
            (Self::List(lower), Self::List(upper)) => Self::List(lower.into_iter().chain(upper).collect()),
            (Self::Map(mut merged), Self::Map(upper)) => {
                for (key, value) in upper {
                    let lower = merged.remove(&key).unwrap_or(Self::Null);
                    merged.insert(key, lower.under(value));
                }
                Self::Map(merged)
            }
            (_, upper) => upper,
        }
    }
}
