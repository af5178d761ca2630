//! A store that cannot be trusted is refused, and stays as it was.

use std::fs;

use super::*;

async fn assert_refused(stage: &mut Stage, bytes: &[u8], words: &[&str]) {
    stage.write(STORE, bytes);
    assert_holds(&stage.start().fails().await, &[&[STORE], words].concat());
    assert_holds(&stage.run(&["key", "list"]).fails().await, words);
    assert!(fs::read(stage.path(STORE)).unwrap() == bytes, "{words:?}");
}

#[tokio::test]
async fn whatever_has_befallen_it_not_a_byte_is_changed_and_the_cure_is_named() {
    let mut stage = Stage::serving().await;
    stage.telegram.private(FRIEND).ask("of quokkas", "re: ").await;
    stage.stop().await;
    let (whole, mut random) = (fs::read(stage.path(STORE)).unwrap(), fastrand::Rng::with_seed(1));
    let mut scratched = whole.clone();
    memchr::memmem::find_iter(&whole, b"quokkas").for_each(|at| scratched[at] = b'Q');
    let noise = Vec::from_iter(whole.iter().map(|_| random.u8(..)));
    let with_noise = [&whole[..4096], &noise[4096..]].concat();
    for bytes in [&[][..], &whole[..100], &whole[..4096], &whole[..whole.len() / 2], &noise, &with_noise, &scratched] {
        assert_refused(&mut stage, bytes, &["caravan restore"]).await;
    }
    stage.write(STORE, &whole);
    make_newer(&stage.path(STORE));
    let newer = fs::read(stage.path(STORE)).unwrap();
    assert_refused(&mut stage, &newer, &["format 99", "Upgrade Caravan"]).await;

    fs::remove_file(stage.path(STORE)).unwrap();
    stage.cli(&["key", "list"]).await;
}

#[tokio::test]
async fn a_newer_store_that_a_crash_has_left_is_not_even_repaired() {
    let (mut stage, shelf) = (Stage::new().await, Shelf::new());
    make_newer(Path::new(&shelf.path("open")));
    let database = redb::Database::open(shelf.path("open")).unwrap();
    database.begin_write().unwrap().commit().unwrap();
    assert_refused(&mut stage, &fs::read(shelf.path("open")).unwrap(), &["format 99"]).await;
}

#[tokio::test]
async fn a_kill_at_any_moment_of_the_first_start_leaves_a_home_that_starts() {
    for moment in 0..8 {
        let mut stage = Stage::new().await;
        stage.start();
        while !stage.path(STORE).exists() && !stage.path("caravan.redb.new").exists() {
            assert!(!stage.process().output().contains("cannot"));
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_micros(300 * moment));
        stage.kill();
        stage.cli(&["key", "list"]).await;
    }
}

#[tokio::test]
async fn a_store_that_starts_afresh_gives_nobody_an_earlier_owners_workspace() {
    let mut stage = Stage::serving().await;
    let notes = json!({"filename": "MEMORY.md", "content": "- Keeps quokkas"});
    stage.use_tool(&stage.telegram.private(FRIEND), "write_file", notes).await;
    stage.stop().await;
    let theirs = stage.path("workspaces").read_dir().unwrap().next().unwrap().unwrap().path();
    // Whichever id the next person draws.
    for id in 1..100 {
        stage.write(&format!("workspaces/{id}/MEMORY.md"), fs::read(theirs.join("MEMORY.md")).unwrap());
    }
    fs::remove_file(stage.path(STORE)).unwrap();
    stage.start();
    stage.telegram.private(OPERATOR).ask("hello", "re: hello").await;
    assert!(!stage.model.last_asked().all().contains("quokkas"));
}
