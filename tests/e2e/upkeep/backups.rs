//! `caravan backup` and `caravan restore`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn zipped(entries: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_backup_that_is_taken_while_chat_goes_on_gives_another_home_all_that_there_was() {
    let (mut stage, shelf) = (Stage::new().await, Shelf::new());
    let (api, file) = (stage.start_api().await, shelf.path("home.zip"));
    live(&stage, &api, FRIEND, "quokka").await;
    stage.write("skills/bake/run.sh", "echo bread");
    fs::set_permissions(stage.path("skills/bake/run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    stage.write("teams/7/worktrees/dev/半成品.rs", "unmerged");
    fs::write(shelf.path("outside"), "not ours").unwrap();
    symlink(shelf.path("outside"), stage.path("skills/bake/link")).unwrap();

    let (mut backup, operator) = (stage.run(&["backup", &file]), stage.telegram.private(OPERATOR));
    for count in 0..3 {
        operator.ask(&format!("meanwhile {count}"), &format!("re: meanwhile {count}")).await;
    }
    assert_holds(&backup.finishes().await, &[&file, "Keep it private"]);
    let entries = unzip(&fs::read(&file).unwrap());
    assert!(entries.keys().all(|name| !["indexes", "control", "lock"].iter().any(|other| name.starts_with(other))));
    assert_eq!((mode(&file), shelf.0.path().read_dir().unwrap().count()), (0o600, 2));
    std::fs::write(shelf.path("mine.part"), "my own").unwrap();
    assert_holds(&stage.run(&["backup", &shelf.path("mine")]).fails().await, &["mine.part"]);
    assert_holds(&stage.run(&["restore", &file]).fails().await, &["is running", "caravan stop"]);

    let mut other = Stage::new().await;
    other.telegram.become_bot(telegram::TOKEN, 10_000);
    // The backup may hold a letter whose delivery was not yet recorded.
    other.telegram.private(FRIEND);
    other.write("indexes/world-1.sqlite", "stale");
    other.write("skills/old/SKILL.md", "precious");
    let told = other.cli(&["restore", &file]).await;
    let mut all = other.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let aside = all.find(|path| path.to_str().unwrap().contains("before-restore-")).unwrap();
    assert_holds(&told, &[&aside.display().to_string()]);
    assert_eq!(fs::read_to_string(aside.join("skills/old/SKILL.md")).unwrap(), "precious");
    assert!(!other.path("indexes").exists() && !other.path("skills/old").exists());
    assert_eq!(fs::read_to_string(other.path("teams/7/worktrees/dev/半成品.rs")).unwrap(), "unmerged");
    assert_eq!(fs::read_link(other.path("skills/bake/link")).unwrap(), Path::new(&shelf.path("outside")));
    assert_eq!([STORE, "skills/bake/run.sh"].map(|name| mode(other.path(name))), [0o600, 0o700]);
    let api = other.start_api().await;
    assert_whole(&other, &api, FRIEND, "quokka").await;
}

#[tokio::test]
async fn a_run_that_was_under_way_waits_for_a_retry_unless_it_is_to_resume() {
    let (mut stage, shelf) = (Stage::new().await, Shelf::new());
    let (user, file) = (stage.telegram.private(FRIEND), shelf.path("home.zip"));
    stage.model.script(|_| Answer::never());
    stage.start();
    user.ask("/team Slow work", "Slow work").await;
    stage.model.is_asked(1).await;
    stage.stop().await;
    stage.cli(&["backup", &file]).await;
    stage.model.script(Answer::usual);

    assert_holds(&stage.cli(&["restore", &file]).await, &["Runs that were under way: 1"]);
    stage.start();
    user.sees("restored from a backup").await;
    assert_eq!(stage.model.asked().len(), 1);
    stage.stop().await;
    assert!(!stage.cli(&["restore", &file, "--resume"]).await.contains("under way"));
    stage.start();
    user.sees("The report is ready.").await;
}

#[tokio::test]
async fn an_archive_that_is_unfit_is_refused_by_name_and_nothing_changes() {
    let (stage, shelf) = (Stage::bare().await, Shelf::new());
    let (good, bad) = (shelf.path("good.zip"), shelf.path("bad.zip"));
    stage.cli(&["add-user", "ann", "password"]).await;
    stage.cli(&["backup", &good]).await;
    let (whole, before) = (fs::read(&good).unwrap(), files_in(&stage.path("")));
    let having = |name: &str, bytes: &[u8]| {
        zipped(&unzip(&whole).into_iter().chain([(name.to_owned(), bytes.to_vec())]).collect())
    };
    let mut flipped = whole.clone();
    flipped[whole.len() / 2..][..16].iter_mut().for_each(|byte| *byte ^= 0xff);
    make_newer(Path::new(&shelf.path("newer")));
    for (bytes, words) in [
        (Vec::new(), "not a Caravan backup"),
        (b"plain words".to_vec(), "not a Caravan backup"),
        (zipped(&[("photo.jpg".to_owned(), vec![1])].into()), "not a Caravan backup"),
        (whole[..whole.len() / 2].to_vec(), "cut off or damaged"),
        (whole[..whole.len() - 1].to_vec(), "cut off or damaged"),
        (flipped, "cut off or damaged"),
        (having("caravan-backup.json", br#"{"format": 7}"#), "format 7"),
        (having(STORE, &fs::read(shelf.path("newer")).unwrap()), "format 99"),
        (having(STORE, b""), "emptied"),
        (having("skills/../../escaped", b"x"), "outside the home"),
        (having(&shelf.path("escaped"), b"x"), "outside the home"),
    ] {
        fs::write(&bad, bytes).unwrap();
        assert_holds(&stage.run(&["restore", &bad]).fails().await, &[&bad, words, "Nothing has changed"]);
        assert!(files_in(&stage.path("")) == before, "{words}");
    }
}

#[tokio::test]
async fn a_backup_takes_the_place_of_another_backup_and_of_nothing_else() {
    let (stage, shelf) = (Stage::bare().await, Shelf::new());
    let in_home = |name| stage.path(name).display().to_string();
    fs::write(shelf.path("thesis"), "years of work").unwrap();
    assert_holds(&stage.run(&["backup", &shelf.path("thesis")]).fails().await, &["is something else"]);
    assert_eq!(fs::read_to_string(shelf.path("thesis")).unwrap(), "years of work");
    assert_holds(&stage.run(&["backup", &in_home(STORE)]).fails().await, &["Caravan's own files"]);
    assert_holds(&stage.run(&["backup", &shelf.path("no/folder.zip")]).fails().await, &["cannot be written"]);
    for _ in 0..2 {
        stage.cli(&["backup", &in_home("backups/daily.zip")]).await;
    }
    let entries = unzip(&fs::read(stage.path("backups/daily.zip")).unwrap());
    assert_eq!(Vec::from_iter(entries.keys()), ["caravan-backup.json", STORE]);
}
