//! Backups, export and erasure, retention, and stores that must be refused or must still open.

mod backups;
mod damage;
mod fixtures;
mod persons;
mod retention;

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::oasis::GATED;
use crate::support::*;

const STORE: &str = "caravan.redb";
fn seat(stage: &Stage, id: i64, word: &str) -> telegram::Seat {
    stage.telegram.private(id).with_profile("first_name", &format!("Mx {word}"))
}

async fn door_of(stage: &Stage, api: &Api, id: i64, label: &str) -> Api {
    api.bearing(&stage.cli(&["key", "new", &id.to_string(), "--label", label]).await)
}

/// Gives a person some of everything, each thing with `word` in it. Returns their door to the API.
async fn live(stage: &Stage, api: &Api, id: i64, word: &str) -> Api {
    let user = seat(stage, id, word);
    user.ask(&format!("Talk of {word}"), "re: Talk").await;
    user.ask(&format!("/rule Rule of {word}"), "added").await;
    user.ask(&format!("/memory save Note of {word}"), "Noted").await;
    user.ask(&format!("/memory {word}"), "MEMORY.md").await;
    user.ask("/settings timezone utc+8", "Etc/GMT-8").await;
    user.ask(&format!("/remind 2099-07-01 9:30pm Job of {word}"), "2099-07-01 21:30").await;
    user.ask(&format!("/oasis Question of {word}"), "The verdict is yes.").await;
    user.ask(&format!("/team Goal of {word}"), "The report is ready.").await;
    let own = door_of(stage, api, id, &format!("Key of {word}")).await;
    let workflow = json!({"name": "press", "schedule_yaml": format!("# Workflow of {word}\n{GATED}")});
    let world = with(crate::worlds::club(), json!({"displayName": format!("World {word}")}));
    let joining = json!({"profile": {"topics": [format!("Hobby of {word}")]}});
    for (path, body) in [
        ("/workflows", workflow),
        ("/v1/worlds", world),
        (&format!("/v1/worlds/ugc-world-{word}/join"), joining),
        (&format!("/v1/worlds/ugc-world-{word}/search"), json!({"query": "hobby"})),
    ] {
        let got = own.post(path, body).await;
        assert_eq!(got.status, 200, "{path}: {}", got.raw);
    }
    own.convene(GATED, json!({"question": format!("Draft of {word}")})).await;
    user.sees("Send it to").await;
    user.settles().await;
    own
}

/// Finds all that [`live`] has given them, each thing by the way that its user would.
async fn assert_whole(stage: &Stage, api: &Api, id: i64, word: &str) {
    let (user, own) = (seat(stage, id, word), door_of(stage, api, id, "").await);
    let of = |thing: &str| format!("{thing} of {word}");
    let mark = format!("Still there {}?", fastrand::u32(..));
    user.ask(&mark, &format!("re: {mark}")).await;
    let asked = stage.model.asked().into_iter().rfind(|asked| asked.last().contains(&mark)).unwrap();
    assert_holds(&asked.all(), &[&of("Talk"), &of("Rule"), &of("Note"), &of("Question"), &of("Goal")]);
    user.ask("/jobs", &of("Job")).await;
    user.ask("/memory talk", &of("Talk")).await;
    assert_holds(&stage.cli(&["key", "list"]).await, &[&of("Key")]);
    assert_holds(&own.get("/workflows/press").await.raw, &[&of("Workflow")]);
    assert_holds(&own.get(&format!("/v1/worlds/ugc-world-{word}")).await.raw, &[&of("Hobby")]);
    assert_holds(&own.get(&topic_about(&own, &of("Question")).await).await.raw, &["The verdict is yes."]);
    let board = format!("/api/teams/{}/tasks", column(&own.get("/api/teams").await.json["teams"], "id")[0]);
    assert_holds(&own.get(&board).await.raw, &["find facts", "draft it"]);

    let (gated, drafts) = (topic_about(&own, &of("Draft")).await, stage.model.tasks().len());
    assert_eq!(own.post(&format!("{gated}/approve"), json!({"approved": true})).await.status, 200);
    assert_eq!(own.outcome(&gated).await["status"], "concluded");
    assert_eq!(stage.model.tasks()[drafts..], ["print"]);
}

async fn topic_about(api: &Api, question: &str) -> String {
    let topics = api.get("/topics").await.json;
    let place = column(&topics, "question").iter().position(|found| found == question);
    format!("/topics/{}", column(&topics, "topic_id")[place.unwrap_or_else(|| panic!("no {question} in {topics}"))])
}

/// Every file in and below a folder. One that goes meanwhile is left out.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap().flatten() {
        match entry.file_type().unwrap().is_dir() {
            true => files.extend(files_in(&entry.path())),
            false => files.extend(std::fs::read(entry.path()).map(|bytes| (entry.path(), bytes))),
        }
    }
    files
}

/// Where the word stands in the home, each time with what is around it.
fn traces(stage: &Stage, word: &str) -> Vec<String> {
    let in_file = |(path, bytes): (PathBuf, Vec<u8>)| {
        let at = memchr::memmem::find(&bytes, word.as_bytes())?;
        let around = &bytes[at.saturating_sub(300)..bytes.len().min(at + 100)];
        Some(format!("{}: {}", path.display(), String::from_utf8_lossy(around)))
    };
    files_in(&stage.path("")).into_iter().filter_map(in_file).collect()
}

fn unzip(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |place| {
        let (mut entry, mut bytes) = (zip.by_index(place).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}

/// Has the format of a store that is not open be one of the future.
fn make_newer(path: &Path) {
    let database = redb::Database::create(path).unwrap();
    let tx = database.begin_write().unwrap();
    tx.open_table(redb::TableDefinition::<&str, u64>::new("meta")).unwrap().insert("format", 99).unwrap();
    tx.commit().unwrap();
}

/// A place for archives, outside every home.
struct Shelf(tempfile::TempDir);

impl Shelf {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }
}
