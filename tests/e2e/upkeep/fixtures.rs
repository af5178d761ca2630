//! Homes as earlier releases stored them. One that has been committed is never changed or removed.

use super::*;

const WORD: &str = "fixture";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/homes")
}

#[tokio::test]
async fn every_stored_home_opens_whole() {
    let homes = files_in(&folder());
    assert!(!homes.is_empty());
    for archive in homes.values() {
        // Unpacked by hand, so that this release is the first to touch the store since it was made.
        let mut stage = Stage::new().await;
        let files = unzip(archive).into_iter().filter(|(name, _)| !name.ends_with('/'));
        files.for_each(|(name, bytes)| stage.write(&name, bytes));
        stage.telegram.become_bot(telegram::TOKEN, 10_000);
        let user = seat(&stage, FRIEND, WORD);
        let api = stage.start_api().await;
        let own = door_of(&stage, &api, FRIEND, "").await;
        assert_eq!(own.outcome(&topic_about(&own, "Unfinished").await).await["status"], "concluded");
        assert_eq!(stage.model.tasks(), ["second"]);
        assert_whole(&stage, &api, FRIEND, WORD).await;
        assert_eq!(api.bearing("ann:password").get("/topics").await.status, 200);

        user.say("/memory export");
        let export = unzip(&stage.telegram.is_sent_files(1).await[0].bytes);
        assert_holds(str::from_utf8(&export["records/spend.jsonl"]).unwrap(), &["Goal of fixture"]);
        stage.stop().await;
        assert!(!stage.cli(&["tidy"]).await.contains("failed"));
    }
    for path in homes.keys() {
        Stage::bare().await.cli(&["restore", &path.display().to_string()]).await;
    }
}

/// `cargo test --test e2e make_a_stored_home -- --ignored`
#[tokio::test]
#[ignore = "it adds a file to tests/data/homes"]
async fn make_a_stored_home() {
    let path = folder().join(format!("{}.zip", env!("CARGO_PKG_VERSION")));
    assert!(!path.exists(), "this release has its home already");
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let own = live(&stage, &api, FRIEND, WORD).await;
    stage.cli(&["add-user", "ann", "password"]).await;
    stage.model.on_tasks([("second", Answer::never())]);
    let steps = ["first", "second"].map(|task| json!({"expert": "data#temp#1", "instruction": task}));
    own.convene(&json!({"discussion": false, "plan": steps}).to_string(), json!({"question": "Unfinished"})).await;
    until(|| stage.model.tasks().contains(&"second".to_owned()).then_some(()).ok_or(String::new())).await;
    stage.cli(&["backup", &path.display().to_string()]).await;
}
