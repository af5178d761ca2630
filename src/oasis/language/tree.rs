//! YAML as a tree of texts. Each value knows its place, from which a second reading finds its line.

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::text::{Language, half_width, say, shorten};

/// An alias repeats what it stands for, so a small file can be a large tree.
const LARGEST_TREE: usize = 32 << 20;
const BYTES_PER_VALUE: usize = 48;
/// The parser slows down with the square of it.
const MOST_BRACKETS_OPEN: usize = 1000;
const LONGEST_QUOTE: usize = 60;

#[derive(Clone)]
pub struct Yaml {
    /// How many values were read before it.
    at: usize,
    value: Value,
}

#[derive(Clone)]
enum Value {
    Null,
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<(Yaml, Yaml)>),
}

pub struct Flaw {
    pub at: usize,
    /// Markdown.
    pub problem: String,
}

/// The error has the line.
pub fn parse(text: &str, language: Language) -> Result<Yaml, (usize, String)> {
    let mut open = 0_usize;
    for (number, line) in (1..).zip(text.lines()) {
        for byte in line.bytes() {
            open = (open + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
            if open > MOST_BRACKETS_OPEN {
                return Err((number, say!(language, "workflow-too-deep")));
            }
        }
    }
    let read = |reader: &mut Reader| {
        reader.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
            let problem =
                reader.problem.take().unwrap_or_else(|| say!(language, "workflow-yaml", cause = error.to_string()));
            (error.location().map_or(1, |place| place.line()), problem)
        })
    };
    let mut first = Reader::new(language);
    let root = read(&mut first)?;
    if first.respelt.is_empty() {
        Ok(root)
    } else {
        read(&mut Reader { respelt: first.respelt, ..Reader::new(language) })
    }
}

pub fn line_of(text: &str, at: usize) -> usize {
    let mut reader = Reader { sought: Some(at), ..Reader::new(Language::default()) };
    let error = (&mut reader).deserialize(serde_yaml::Deserializer::from_str(text)).err();
    error.and_then(|error| error.location()).map_or(1, |place| place.line())
}

struct Reader {
    language: Language,
    count: usize,
    bytes: usize,
    /// It fails at this value, and the parser then tells the line.
    sought: Option<usize>,
    /// Values such as `3.10`, which YAML takes for numbers. They are read again as they were written.
    respelt: HashSet<usize>,
    problem: Option<String>,
}

impl Reader {
    fn new(language: Language) -> Self {
        Self { language, count: 0, bytes: 0, sought: None, respelt: HashSet::new(), problem: None }
    }

    fn fail<E: de::Error>(&mut self, problem: String) -> E {
        E::custom(self.problem.insert(problem))
    }

    fn enter<E: de::Error>(&mut self, bytes: usize) -> Result<usize, E> {
        (self.count, self.bytes) = (self.count + 1, self.bytes + bytes + BYTES_PER_VALUE);
        match self.count - 1 {
            at if self.sought == Some(at) => Err(E::custom("")),
            _ if self.bytes > LARGEST_TREE => {
                Err(self.fail(say!(self.language, "workflow-too-large", limit = super::LARGEST_FILE >> 20)))
            }
            at => Ok(at),
        }
    }

    fn scalar<E: de::Error>(&mut self) -> Result<Yaml, E> {
        self.respelt.insert(self.count);
        Ok(Yaml { at: self.enter(0)?, value: Value::Text(self.count.to_string()) })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = Yaml;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Yaml, D::Error> {
        if self.respelt.contains(&self.count) {
            deserializer.deserialize_str(self)
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E: de::Error>(self, _: $type) -> Result<Yaml, E> {
            self.scalar()
        })*
    };
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = Yaml;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text, in quotes if it starts with !")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Yaml, E> {
        Ok(Yaml { at: self.enter(text.len())?, value: Value::Text(text.to_owned()) })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Yaml, E> {
        Ok(Yaml { at: self.enter(0)?, value: Value::Null })
    }

    fn visit_none<E: de::Error>(self) -> Result<Yaml, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        let at = self.enter(0)?;
        let items = std::iter::from_fn(|| items.next_element_seed(&mut *self).transpose()).collect::<Result<_, _>>()?;
        Ok(Yaml { at, value: Value::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Yaml, A::Error> {
        let (at, mut entries, mut merged) = (self.enter(0)?, Vec::new(), Vec::new());
        while let Some(key) = map.next_key_seed(&mut *self)? {
            match (key.as_text(), map.next_value_seed(&mut *self)?) {
                (Some("<<"), Yaml { value: Value::List(maps), .. }) => merged.extend(maps),
                (Some("<<"), one) => merged.push(one),
                (_, value) => entries.push((key, value)),
            }
        }
        let own: HashSet<String> = entries.iter().map(|(key, _)| key.name()).collect();
        let mut taken = HashSet::new();
        let inherited = merged
            .iter()
            .flat_map(Yaml::entries)
            .filter(|(key, _)| !own.contains(&key.name()) && taken.insert(key.name()));
        entries.extend(inherited.cloned());
        Ok(Yaml { at, value: Value::Map(entries) })
    }
}

impl Yaml {
    pub fn flaw(&self, problem: String) -> Flaw {
        Flaw { at: self.at, problem }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn entries(&self) -> &[(Self, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// Itself, and every key and value within it.
    pub fn all(&self) -> Vec<&Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&outer) = all.get(next) {
            all.extend(outer.as_list().unwrap_or_default());
            all.extend(outer.entries().iter().flat_map(|(key, value)| [key, value]));
            next += 1;
        }
        all
    }

    pub fn holds(&self, flaw: &Flaw) -> bool {
        self.all().iter().any(|value| value.at == flaw.at)
    }

    /// Of a key, which may be written in any case.
    pub fn name(&self) -> String {
        self.as_text().unwrap_or_default().trim().to_lowercase()
    }

    /// For a message.
    pub fn quote(&self) -> String {
        shorten(self.as_text().unwrap_or_default().trim(), LONGEST_QUOTE)
    }

    /// The value of a key, even an empty one.
    pub fn entry(&self, name: &str) -> Option<&Self> {
        let is_named = |key: &Self| key.as_text().is_some_and(|key| key.trim().eq_ignore_ascii_case(name));
        self.entries().iter().find(|(key, _)| is_named(key)).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entry(name).filter(|found| !matches!(found.value, Value::Null))
    }
}

/// Reads values, and says in this language what is wrong with one.
#[derive(Clone, Copy)]
pub struct Reading(pub Language);

impl Reading {
    /// An empty value is an empty list.
    pub fn list<'a>(self, value: &'a Yaml, key: &str) -> Result<&'a [Yaml], Flaw> {
        match &value.value {
            Value::List(items) => Ok(items),
            Value::Null => Ok(&[]),
            _ => Err(value.flaw(say!(self.0, "workflow-wants-list", key = key))),
        }
    }

    pub fn value<'a>(self, value: &'a Yaml, key: &str) -> Result<&'a str, Flaw> {
        value.as_text().map(str::trim).ok_or_else(|| value.flaw(say!(self.0, "workflow-wants-text", key = key)))
    }

    /// A blank one is none.
    pub fn text<'a>(self, map: &'a Yaml, key: &str) -> Result<Option<&'a str>, Flaw> {
        Ok(map.get(key).map(|value| self.value(value, key)).transpose()?.filter(|text| !text.is_empty()))
    }

    pub fn required<'a>(self, map: &'a Yaml, key: &str, parent: &str) -> Result<&'a Yaml, Flaw> {
        let is_given = |value: &&Yaml| value.as_text().is_none_or(|text| !text.trim().is_empty());
        map.get(key)
            .filter(is_given)
            .ok_or_else(|| map.flaw(say!(self.0, "workflow-lacks", parent = parent, key = key)))
    }

    pub fn switch(self, map: &Yaml, key: &str) -> Result<Option<bool>, Flaw> {
        let Some(value) = map.get(key) else { return Ok(None) };
        match value.name().as_str() {
            "true" | "yes" | "on" | "1" => Ok(Some(true)),
            "false" | "no" | "off" | "0" => Ok(Some(false)),
            _ => Err(value.flaw(say!(self.0, "workflow-wants-switch", key = key))),
        }
    }

    pub fn number(self, map: &Yaml, key: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Flaw> {
        map.get(key).map(|value| self.whole(value, key, range)).transpose()
    }

    pub fn whole(self, value: &Yaml, key: &str, range: RangeInclusive<u64>) -> Result<u64, Flaw> {
        let number =
            half_width(&value.name()).trim_end_matches(".0").parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            value.flaw(say!(self.0, "workflow-wants-number", key = key, least = *range.start(), most = *range.end()))
        })
    }

    /// Other keys are ignored, as TeamClaw ignores them, unless one is a slip for a known key that is not there.
    pub fn check_spelling(self, map: &Yaml, known: &[&str]) -> Result<(), Flaw> {
        let mut seen = HashSet::new();
        for (key, _) in map.entries() {
            let name = key.name();
            if !known.contains(&name.as_str()) {
                if let Some(meant) = slip_for(&name, known.iter().copied().filter(|known| map.entry(known).is_none())) {
                    return Err(key.flaw(say!(self.0, "workflow-misspelt-key", key = key.quote(), meant = meant)));
                }
            } else if !seen.insert(name) {
                return Err(key.flaw(say!(self.0, "workflow-key-twice", key = key.quote())));
            }
        }
        Ok(())
    }
}

/// Short words are near each other by chance, so they must be nearer.
pub fn slip_for<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most_edits = |known: &str| usize::from(known.len() >= 4) + usize::from(known.len() >= 7);
    let word = Some(word).filter(|word| word.len() <= LONGEST_QUOTE && *word != "mode")?;
    crate::config::likely_meant_within(word, known, most_edits)
}
