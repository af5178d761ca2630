//! What a written value stands for: `${NAME}` in a text, or a reference to a secret.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::document;
use super::schema::{SecretSource, Settings, Written};
use crate::import::{Taken, reading};
use crate::text::tell;

pub struct Values<'a> {
    pub home: &'a Path,
    settings: &'a Settings,
    stored: &'a BTreeMap<String, String>,
    variables: BTreeMap<String, String>,
}

pub fn is_variable(name: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.bytes().all(is_part)
}

impl<'a> Values<'a> {
    pub fn new(
        home: &'a Path,
        settings: &'a Settings,
        stored: &'a BTreeMap<String, String>,
        env_file: BTreeMap<String, String>,
    ) -> Self {
        let inline = settings.env.beside.iter().chain(&settings.env.vars);
        let inline = inline.filter_map(|(name, value)| Some((name.clone(), value.text_at("")?.to_owned())));
        // One that only passes a variable on says nothing itself.
        let inline = inline.filter(|(_, value)| !value.is_empty() && !value.contains("${"));
        Self { home, settings, stored, variables: inline.chain(env_file).collect() }
    }

    pub fn own_variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    /// Its own files come first, since our environment may be meant for Caravan.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.own_variable(name).or_else(|| reading::variable(name))
    }

    pub fn required(&self, name: &str) -> Taken<String> {
        self.variable(name).ok_or_else(|| tell!("import-unset", name = name))
    }

    pub fn text(&self, written: &Written) -> Taken<String> {
        match written {
            Written::Text(text) => substitute(text, |name| self.required(name)),
            Written::Number(number) => Ok(number.to_string()),
            Written::Switch(switch) => Ok(switch.to_string()),
            Written::Reference { source, provider, id } => match source {
                SecretSource::Env => self.required(id),
                SecretSource::File => self.in_file(provider.as_deref().unwrap_or("default"), id),
                SecretSource::Store => self.stored.get(id).cloned().ok_or_else(|| tell!("import-no-secret", id = id)),
                SecretSource::Exec => Err(tell!("import-exec")),
            },
        }
    }

    pub fn optional(&self, written: Option<&Written>) -> Taken<Option<String>> {
        Ok(written.map(|written| self.text(written)).transpose()?.filter(|text| !text.trim().is_empty()))
    }

    pub fn list(&self, written: &[Written]) -> Taken<Vec<String>> {
        written.iter().map(|each| self.text(each)).collect()
    }

    /// A secret may also be `$NAME`.
    pub fn secret(&self, written: &Written) -> Taken<String> {
        let shorthand = if let Written::Text(text) = written { text.trim().strip_prefix('$') } else { None };
        let secret =
            shorthand.filter(|name| is_variable(name)).map_or_else(|| self.text(written), |name| self.required(name));
        Ok(secret?.trim().to_owned())
    }

    /// A home that was copied from another machine still names the folders that it had there.
    pub fn path(&self, written: &Written) -> Taken<PathBuf> {
        let path = self.home.join(reading::expand_home(self.text(written)?.trim()));
        let mut below_home = path.iter().skip_while(|name| *name != ".openclaw");
        let moved = below_home.next().map(|_| self.home.join(PathBuf::from_iter(below_home)));
        Ok(moved.filter(|moved| moved.exists()).unwrap_or(path))
    }

    pub fn file(&self, written: &Written) -> Taken<String> {
        Ok(reading::required_text(&self.path(written)?)?.trim().to_owned())
    }

    fn in_file(&self, provider: &str, id: &str) -> Taken<String> {
        let missing = || tell!("import-no-secret", id = id);
        let provider = self.settings.secrets.providers.get(provider).ok_or_else(missing)?;
        let path = provider.path.as_ref().filter(|path| matches!(path, Written::Text(_))).ok_or_else(missing)?;
        match provider.mode.as_deref() {
            Some("singleValue") => self.file(path),
            _ => document::parse(&self.file(path)?, &self.path(path)?)?
                .text_at(id)
                .map(str::to_owned)
                .ok_or_else(missing),
        }
    }
}

/// `$${NAME}` is the text `${NAME}`.
fn substitute(mut text: &str, value_of: impl Fn(&str) -> Taken<String>) -> Taken<String> {
    let mut done = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        let name =
            rest.split(['}', '$']).next().filter(|name| is_variable(name) && rest[name.len()..].starts_with('}'));
        text = name.map_or(rest, |name| &rest[name.len() + 1..]);
        done += &match (name, before.strip_suffix('$')) {
            (Some(name), Some(before)) => format!("{before}${{{name}}}"),
            (Some(name), None) => format!("{before}{}", value_of(name)?),
            (None, _) => format!("{before}${{"),
        };
    }
    Ok(done + text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_a_whole_name_that_is_not_escaped_is_replaced(around in "[a-z${}é ]{0,8} ", name in "[A-Z_][A-Z0-9_]{0,5}") {
            let read = |text: String| substitute(&text, |name| Ok(format!("<${{{name}}}>"))).unwrap();
            prop_assert_eq!(read(format!("{around}${{{name}}}{around}")), format!("{around}<${{{name}}}>{around}"));
            prop_assert_eq!(read(format!("{around}$${{{name}}}{around}")), format!("{around}${{{name}}}{around}"));
        }
    }
}
