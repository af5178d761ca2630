//! Adds keys to a YAML text, and leaves its comments and its layout alone.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_yaml::Value as Parsed;
use yaml_edit::path::YamlPath;
use yaml_edit::{Document, YamlFile};

pub type Key = Vec<String>;

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Number(f64),
    Count(u64),
    List(Vec<String>),
}

/// Each value that is not a mapping, under its keys as they are written.
fn leaves(text: &str) -> Option<BTreeMap<Key, Parsed>> {
    let (mut left, mut leaves) = (vec![(Key::new(), serde_yaml::from_str(text).ok()?)], BTreeMap::new());
    while let Some((key, value)) = left.pop() {
        let Parsed::Mapping(entries) = value else {
            leaves.insert(key, value);
            continue;
        };
        for (name, value) in entries {
            let name = name.as_str().map(str::to_owned).or_else(|| serde_yaml::to_string(&name).ok())?;
            left.push(([key.clone(), vec![name.trim().to_owned()]].concat(), value));
        }
    }
    Some(leaves)
}

/// How many of the first names are the same in both, in any letter case.
fn shared(one: &Key, other: &Key) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one.eq_ignore_ascii_case(other)).count()
}

pub fn has(text: &str, key: &Key) -> bool {
    leaves(text).unwrap_or_default().keys().any(|known| shared(known, key) == key.len())
}

/// `None` unless the result means what `text` did, and the new key. A name of digits alone cannot be added.
pub fn insert(text: &str, key: &Key, value: &Value) -> Option<String> {
    let mut expected = leaves(text)?;
    let nearest = expected.keys().map(|known| &known[..shared(known, key)]).max_by_key(|start| start.len());
    let key = nearest.map_or_else(|| key.clone(), |start| [start, &key[start.len()..]].concat());
    let escaped = |name: &String| name.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\[").replace(']', r"\]");
    let path = Vec::from_iter(key.iter().map(escaped)).join(".");

    // A list in JSON is one in YAML too, and fits wherever it is put.
    let holder: Document = format!("value: {}", serde_json::to_string(value).ok()?).parse().ok()?;
    let file: YamlFile = text.parse().ok()?;
    file.ensure_document().try_set_path(&path, holder.get("value")?).ok()?;
    let edited = file.to_string();

    expected.retain(|known, value| !(value.is_null() && key.starts_with(known)));
    expected.insert(key, serde_yaml::to_value(value).ok()?);
    (leaves(&edited)? == expected).then_some(edited)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LAYOUTS: [&str; 9] = [
        "",
        "# only a comment\n",
        "# top\nmodel:\n    name: x # beside\n# end\n",
        "bots:\n    qq:\n        secret: a # beside\n\n# between\nmodel: {name: x}",
        "Bots:\n  Telegram:\n    proxy: none # beside\n",
        "bots: {qq: {secret: a}} # beside\n",
        "bots: # none yet\nmodel: {name: x}\n",
        "---\nbots:\n  telegram:\n  # gone\n",
        "{model: {name: x}} # beside",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_goes_into_any_layout_and_no_comment_is_lost(
            layout in prop::sample::select(&LAYOUTS[..]),
            name in "[0-9]?[a-z][a-z0-9./:@_-]{0,8}",
            words in prop::collection::vec("[ -~é中\n]{0,12}", 1..3),
        ) {
            let key = |last: &str| ["bots", "telegram", last].map(str::to_owned).to_vec();
            let once = insert(layout, &key(&name), &Value::Text(words[0].clone())).unwrap();
            let twice = insert(&once, &key("a list"), &Value::List(words)).unwrap();
            prop_assert!(has(&twice, &key(&name)) && !has(layout, &key(&name)));
            for (_, comment) in layout.lines().filter_map(|line| line.split_once('#')) {
                prop_assert!(twice.contains(comment), "{twice}");
            }
        }
    }
}
