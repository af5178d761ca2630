//! A new table fails here until someone has said how long it is kept and, if it is shared, who erases it.

use std::collections::BTreeSet;
use std::path::Path;

use super::{erasure, export};

/// The names of the tables of these kinds that are declared in and below a folder, outside tests.
fn declared(folder: &Path, kinds: &[&str]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            names.extend(declared(&path, kinds));
            continue;
        }
        let source = std::fs::read_to_string(path).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for kind in kinds {
            let declarations = source.split(&format!(" {kind}::new(\"")).skip(1).collect::<Vec<_>>();
            names.extend(declarations.iter().map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
    }
    names
}

#[test]
fn every_table_has_a_rule_in_the_manual_and_every_shared_one_is_known_to_erasure() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let known = BTreeSet::from_iter(erasure::DIRECTORIES.concat().into_iter().map(str::to_owned));
    assert_eq!(declared(&source, &["Directory"]), known, "see DIRECTORIES in src/upkeep/erasure.rs");

    let all = declared(&source, &["Directory", "Log", "Queue", "Records"]);
    for table in &all {
        assert!(include_str!("../../docs/data.md").contains(&format!("`{table}`")), "docs/data.md lacks `{table}`");
    }
    assert!(export::TABLES.iter().all(|table| all.contains(*table)));
}
