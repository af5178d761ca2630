//! The settings as they were written, for showing.

use std::collections::BTreeMap;

use super::layer::VARIABLES;
use super::values::ITEM_END;

const MASK: &str = "****";
/// The end of a shorter secret would give too much of it away.
const SHORTEST_WITH_END_SHOWN: usize = 20;

/// By variable, or by place in `caravan.yaml` for a setting that has none.
#[derive(Clone, Default)]
pub struct Given(pub(super) BTreeMap<String, String>);

impl Given {
    pub fn raw(&self) -> BTreeMap<&str, String> {
        let joined = |value: &str| value.trim_end_matches(ITEM_END).replace(ITEM_END, ",");
        self.0.iter().map(|(name, value)| (name.as_str(), joined(value))).collect()
    }

    pub fn masked(&self) -> BTreeMap<&str, String> {
        let mask = |name, value: String| if is_secret(name) { mask(&value) } else { without_login(value) };
        self.raw().into_iter().map(|(name, value)| (name, mask(name, value))).collect()
    }
}

pub(super) fn is_secret(name: &str) -> bool {
    let known = VARIABLES.iter().find(|(known, _)| *known == name);
    match known.map_or_else(|| name.split('.').collect(), |(_, path)| path.to_vec())[..] {
        // A variable of the operator's own may hold anything.
        [_] => known.is_none() && name != "preset",
        ["mcp", _, key, ..] => !matches!(key, "users" | "timeout_seconds"),
        ["agents", _, "keys", _] | ["tools", "bark_url"] => true,
        [.., key] => ["key", "token", "secret", "password"].iter().any(|word| key.ends_with(word)),
        [] => false,
    }
}

fn mask(secret: &str) -> String {
    let end = secret.get(secret.len().saturating_sub(4)..).filter(|_| secret.len() >= SHORTEST_WITH_END_SHOWN);
    format!("{MASK}{}", end.unwrap_or_default())
}

/// An address may have a key in its login or its query.
fn without_login(value: String) -> String {
    let Some((scheme, rest)) = value.split_once("://") else { return value };
    let rest = rest.split_once('?').map_or_else(|| rest.to_owned(), |(place, _)| format!("{place}?{MASK}"));
    format!("{scheme}://{}", rest.rsplit_once('@').map_or_else(|| rest.clone(), |(_, place)| format!("{MASK}@{place}")))
}
