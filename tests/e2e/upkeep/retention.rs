//! What goes with age, and what never does.

use std::fs;
use std::time::SystemTime;

use redb::{ReadableTable, TableDefinition, TableHandle};

use super::*;

/// Has all in a store that is not open be from years ago, and each team's history be `copies` long rows longer.
fn age(stage: &Stage, copies: u64) {
    let year = jiff::Timestamp::now().in_tz("UTC").unwrap().year();
    let older = |text: &str| {
        (year - 1..=year + 1).fold(text.to_owned(), |text, year| text.replace(&format!("\"{year}-"), "\"2000-"))
    };
    let database = redb::Database::open(stage.path(STORE)).unwrap();
    let tx = database.begin_write().unwrap();
    let names = Vec::from_iter(tx.list_tables().unwrap().map(|table| table.name().to_owned()));
    for name in names.iter().filter(|name| *name != "meta") {
        let mut table = tx.open_table(TableDefinition::<(u64, &str, u64), &[u8]>::new(name)).unwrap();
        let rows = Vec::from_iter(table.iter().unwrap().map(Result::unwrap).map(|(key, value)| {
            let (owner, name, position) = key.value();
            (owner, name.to_owned(), position, older(str::from_utf8(value.value()).unwrap()))
        }));
        table.retain(|_, _| false).unwrap();
        for (owner, key, position, value) in &rows {
            let key = if name == "spend" { older(&format!("\"{key}"))[1..].to_owned() } else { key.clone() };
            table.insert((*owner, key.as_str(), *position), value.as_bytes()).unwrap();
        }
        for (owner, key, position, value) in rows.last().into_iter().filter(|_| name == "team history") {
            let long = value.clone() + &" ".repeat(4000);
            for more in 1..=copies {
                table.insert((*owner, key.as_str(), position + more), long.as_bytes()).unwrap();
            }
        }
    }
    tx.commit().unwrap();
}

fn backdate(stage: &Stage, name: &str) {
    stage.write(name, "");
    fs::File::options().write(true).open(stage.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[tokio::test]
async fn by_default_old_logs_go_by_themselves_the_file_shrinks_and_what_a_person_has_made_stays() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let (own, user) = (live(&stage, &api, FRIEND, "quokka").await, seat(&stage, FRIEND, "quokka"));
    let agent = api.get("/v1/world-account").await.json["agentId"].take();
    own.post("/v1/chat-requests", json!({"agentCode": agent, "openingMessage": "stale opening"})).await;
    let diary = stage.path("workspaces").read_dir().unwrap().next().unwrap().unwrap().path().join("long.txt");
    fs::write(&diary, "line\n".repeat(100) + "its-far-end").unwrap();
    stage.use_tool(&user, "read_file", json!({"filename": "long.txt"})).await;
    stage.stop().await;
    assert_holds(&stage.cli(&["tidy"]).await, &["runs 0, exchanges 0", "reports 0", "requests 0", "shortened: 0"]);

    age(&stage, 3000);
    ["tidied", "outgoing/stray"].iter().for_each(|name| backdate(&stage, name));
    let size = |stage: &Stage| fs::metadata(stage.path(STORE)).unwrap().len();
    let (before, api) = (size(&stage), stage.start_api().await);
    let told = stage.process().prints("Removed for their age").await;
    assert_holds(&told, &["runs 2, exchanges 0", "reports 30", "requests 1", "stray files 1", "shortened: 1"]);
    assert!(!told.contains("spending 0"));
    until(|| (size(&stage) < before / 4).then_some(()).ok_or(format!("{} of {before}", size(&stage)))).await;

    user.ask("and now?", "re: and now?").await;
    let shown = stage.model.last_asked().all();
    assert_holds(&shown, &["Talk of", "Rule of", "Note of", "The verdict is yes.", "The report is ready.", "line"]);
    assert!(!shown.contains("its-far-end") && diary.exists());
    user.ask("/jobs", "Job of").await;
    let own = door_of(&stage, &api, FRIEND, "").await;
    assert_eq!(column(&own.get("/topics").await.json, "question"), ["Draft of quokka"]);
    assert_eq!(own.get("/v1/chat-requests").await.json["chatRequests"], json!([]));
}

#[tokio::test]
async fn the_settings_say_what_is_kept_and_zero_is_refused() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("my quokka", "re: my").await;
    user.ask("/oasis Ferries?", "The verdict is yes.").await;
    user.ask("/memory quokka", "re: my quokka").await;
    user.settles().await;
    stage.stop().await;
    age(&stage, 0);
    stage.write("caravan.yaml", "keep:\n  history_days: 0\n");
    assert_holds(&stage.run(&["tidy"]).fails().await, &["keep.history_days", "or forever"]);
    stage.write("caravan.yaml", "keep:\n  history_days: 30\n  runs_days: Forever\n");
    assert_holds(&stage.cli(&["tidy"]).await, &["runs 0, exchanges 2"]);
    assert_eq!(traces(&stage, "quokka"), Vec::<String>::new());
}

#[tokio::test]
async fn past_an_owners_share_their_oldest_exchanges_go_and_the_operator_is_told() {
    let mut stage = Stage::new().await;
    let api = stage.set("CARAVAN_KEEP_HISTORY_MEGABYTES", "1").start_api().await;
    let (operator, user) = (stage.telegram.private(OPERATOR), seat(&stage, FRIEND, "Wordy"));
    operator.ask("my wombat", "re: my").await;
    user.ask("my quokka", "re: my").await;
    let own = door_of(&stage, &api, FRIEND, "").await;
    stage.model.script(|_| Answer::text("Noted."));
    for number in 0..21 {
        let long = question("caravan", &format!("ferry{number}x {}", "-".repeat(50_000)));
        assert_eq!(own.complete(with(long, json!({"session_id": format!("s{number}")}))).await.status, 200);
    }
    assert_holds(&stage.cli(&["tidy"]).await, &["exchanges 4,"]);
    operator.sees("Mx Wordy had passed 1 MB, so their oldest 4 exchanges").await;
    let is_kept = |word: &str| !traces(&stage, word).is_empty();
    assert_eq!(["quokka", "ferry2x", "ferry3x", "wombat"].map(is_kept), [false, false, true, true]);
    assert_holds(&stage.cli(&["tidy"]).await, &["exchanges 0,"]);
}
