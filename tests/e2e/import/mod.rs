//! `caravan import`, from homes that are made here in the other programs' formats.

mod clawteam;
mod openclaw;
mod teamclaw;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

struct Source {
    program: &'static str,
    folder: TempDir,
}

impl Source {
    fn of(program: &'static str) -> Self {
        Self { program, folder: TempDir::new().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl ToString) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content.to_string()).unwrap();
        self
    }

    fn run(&self, stage: &Stage, flags: &[&str]) -> Process {
        stage.run(&[&["import", self.program, self.folder.path().to_str().unwrap()], flags].concat())
    }

    /// Also checks that the source is as it was, and that the report shows no secret.
    async fn import(&self, stage: &Stage, flags: &[&str]) -> Report {
        let before = contents(self.folder.path());
        let printed = self.run(stage, &[flags, &["--json"]].concat()).finishes().await;
        assert!(contents(self.folder.path()) == before, "the source was changed");
        assert!(!printed.contains("SECRET-") && !printed.contains(model::KEY), "{printed}");
        Report(serde_json::from_str(&printed).unwrap())
    }
}

#[derive(Debug, PartialEq)]
struct Report(Value);

impl Report {
    fn items(&self, part: &str) -> Vec<String> {
        column(&self.0[part], "item")
    }

    #[track_caller]
    fn assert_left(&self, item: &str, why: &str) {
        let is_it = |line: &Value| line["item"] == item && line["note"].as_str().unwrap().contains(why);
        assert!(self.0["left"].as_array().unwrap().iter().any(is_it), "no {item}: {why} in {:#}", self.0);
    }
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap_or_default())).collect()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn settings(stage: &Stage) -> Value {
    serde_yaml::from_str(&std::fs::read_to_string(stage.path("caravan.yaml")).unwrap()).unwrap()
}

#[tokio::test]
async fn a_folder_that_is_not_the_programs_is_refused_and_nothing_is_made() {
    let stage = Stage::bare().await;
    for program in ["openclaw", "teamclaw", "clawteam"] {
        assert_holds(&Source::of(program).run(&stage, &[]).fails().await, &["'s folder, since it has no"]);
    }
    assert_holds(&stage.run(&["import", "openclaw", "absent"]).fails().await, &["absent cannot be opened"]);
    assert!(contents(&stage.path("")).is_empty());
}
