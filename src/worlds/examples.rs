//! The worlds that are shipped, to be made as they are.

use std::collections::HashMap;

use super::settings::Draft;
use crate::text::Language;

const FILES: [(&str, &str); 3] = [
    ("debate-club", include_str!("../../data/worlds/debate-club.yaml")),
    ("study-partners", include_str!("../../data/worlds/study-partners.yaml")),
    ("marketplace", include_str!("../../data/worlds/marketplace.yaml")),
];

/// Each with its name.
pub fn all(language: Language) -> Vec<(&'static str, Draft)> {
    let read = |yaml| crate::catalogue::parse::<HashMap<Language, Draft>>(yaml).remove(&language);
    FILES.into_iter().filter_map(|(name, yaml)| Some((name, read(yaml)?))).collect()
}
