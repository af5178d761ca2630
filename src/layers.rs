//! Keeps imports pointing down the picture in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top. A module that is not named is a feature.
const LAYERS: [&[&str]; 6] = [
    &["main", "cli", "doctor", "gateway", "layers", "worker"],
    &["chat", "http", "operations", "upkeep"],
    &[],
    &["inbox", "outbox", "runs"],
    &["addresses", "agent", "bots", "config", "denial", "documents", "lanes", "models", "people", "process", "route"],
    &["catalogue", "current", "disk", "fuzz", "given", "seeded", "store", "text"],
];
const FEATURES: usize = 2;

fn depth(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or(FEATURES)
}

fn first_name(text: &str) -> &str {
    text.trim_start().split(|each: char| !each.is_alphanumeric() && each != '_').next().unwrap()
}

/// The modules that paths from the crate's root begin with.
fn imports(source: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for path in source.split("crate::").skip(1) {
        let mut nesting = 0;
        for (at, each) in path.char_indices().take_while(|_| path.starts_with('{')) {
            nesting += i32::from(each == '{') - i32::from(each == '}');
            match (each, nesting) {
                (_, 0) => break,
                ('{' | ',', 1) => found.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
        found.push(first_name(path));
    }
    found.retain(|name| !name.is_empty());
    found
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn no_module_imports_from_a_layer_above_it() {
    assert_eq!(imports("use crate::{a::{x, y}, b,\n}; crate::c::f(d, e)"), ["a", "b", "c"]);
    let (root, mut upward) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for file in files(&root).into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs")) {
        let path = file.strip_prefix(&root).unwrap().display().to_string().replace('\\', "/");
        let source = fs::read_to_string(&file).unwrap();
        let above = imports(&source).into_iter().filter(|module| depth(module) < depth(first_name(&path)));
        upward.extend(above.map(|module| format!("{path} imports {module}")));
    }
    assert!(upward.is_empty(), "move what is shared down, or give a new module its layer: {upward:#?}");
}
