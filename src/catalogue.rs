//! Reads the YAML files of `data/`, which are built into the binary.

use serde::de::DeserializeOwned;

#[expect(clippy::expect_used, reason = "the files are fixed at build time, and the tests read each of them")]
pub fn parse<T: DeserializeOwned>(yaml: &'static str) -> T {
    serde_yaml::from_str(yaml).expect("a file in data/ is well formed")
}
