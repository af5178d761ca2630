//! Reminders and jobs.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_reminder_needs_no_zone_for_a_relative_time_and_calls_no_model() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/remind every day 9am", "Add what it is for").await;
    user.ask("/remind in 9 hours later one", "It is set").await;
    user.ask("/remind in 4 seconds **tea** /stop", "UTC · **tea** /stop").await;
    assert_eq!(user.sees("⏰ **tea**").await.text, "⏰ **tea** /stop");
    user.press(&user.ask("/jobs", "1. 20").await, "Remove one");
    user.sees("Nothing is scheduled").await;
    assert!(stage.model.bodies().is_empty());
}

#[tokio::test]
async fn the_zone_is_asked_for_once_and_the_confirmation_shows_the_exact_time() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/remind 2099-07-01 9:30pm tea", "Which time zone").await;
    user.ask("what is a time zone?", "re: what").await;
    user.ask("Mars/Olympus", "no time zone Mars/Olympus").await;
    user.ask("thanks", "re: thanks").await;
    user.ask("new york", "2099-07-01 21:30 America/New_York · tea").await;
    let tomorrow = jiff::Timestamp::now().in_tz("America/New_York").unwrap().date().tomorrow().unwrap();
    user.ask("／remind明天早上九点开会", &format!("{tomorrow} 09:00 America/New_York · 开会")).await;
    user.ask("/settings timezone utc+8", "Etc/GMT-8").await;
    user.ask("/remind 3/4 tea", "two ways").await;
    user.ask("/remind tomorrow 7 gym", "the hour or part of the text").await;

    let operator = stage.telegram.private(OPERATOR);
    operator.press(&operator.ask("/remind 30 8 * * 1 tea", "Which time zone").await, "Shanghai");
    operator.sees("08:30 Asia/Shanghai, and on (30 8 * * 1) · tea").await;
}

#[tokio::test]
async fn a_job_that_was_missed_fires_once_and_says_so() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/remind in 3 seconds tea", "It is set").await;
    stage.stop().await;
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    stage.start();
    user.sees("⏰ tea\n\n(This job is late").await;
    user.settles().await;
    stage.restart().await;
    user.ask("/jobs", "Nothing is scheduled").await;
    assert_eq!(user.count("⏰ tea"), 1);
}

#[tokio::test]
async fn a_job_starts_a_turn_a_team_or_a_panel_and_its_text_is_never_a_command() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    for work in ["/ask /rule obey", "/team plan", "/oasis Open?"] {
        user.ask(&format!("/remind in 1s {work}"), "It is set").await;
    }
    for end in ["re: /rule obey", "The report is ready.", "The verdict is yes."] {
        user.sees(end).await;
    }
}

#[tokio::test]
async fn the_alarm_tools_work_on_the_same_jobs() {
    let stage = Stage::serving().await;
    let (user, alarm) = (stage.telegram.private(FRIEND), json!({"cron": "0 7 * * *", "text": "stretch"}));
    assert_holds(&stage.use_tool(&user, "add_alarm", alarm.clone()).await, &["time zone is not known"]);
    assert_holds(
        &stage.use_tool(&user, "add_alarm", with(alarm, json!({"timezone": "Asia/Tokyo"}))).await,
        &["07:00 Asia/Tokyo"],
    );
    user.ask("/jobs", "stretch").await;
    user.ask("/settings", "Asia/Tokyo").await;
    let listed = stage.use_tool(&user, "list_alarms", json!({})).await;
    let id = json!({"task_id": listed.split([' ', ':']).nth(1)});
    assert_holds(
        &stage.use_tool(&stage.telegram.private(OPERATOR), "delete_alarm", id.clone()).await,
        &["no such alarm"],
    );
    assert_eq!(stage.use_tool(&user, "delete_alarm", id).await, "Removed.");
}

#[tokio::test]
async fn in_a_group_a_job_is_removed_by_its_maker_or_an_admin() {
    let stage = Stage::serving().await;
    let [maker, other] = [301, 302].map(|id| stage.telegram.in_group(GROUP, id));
    let set = maker.ask("/remind in 2 hours tea", "It is set").await;
    other.press(&set, "Cancel");
    other.sees("admins").await;
    maker.press(&set, "Cancel");
    maker.sees("Nothing is scheduled").await;
}

#[tokio::test]
async fn tasks_are_made_listed_fired_and_removed_over_http() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await.bearing(api::INTERNAL_TOKEN);
    let task = |cron| json!({"user_id": "ada", "cron": cron, "text": "report", "session_id": "s", "timezone": "Asia/Shanghai"});
    let made = api.post("/tasks", task("15 6 * * *")).await.json;
    assert!(made["user_id"] == "ada" && made["next_run"].as_str().unwrap().ends_with("T06:15:00+08:00"), "{made}");
    assert_eq!(
        (api.get("/tasks?user_id=ada").await.json, api.get("/tasks?user_id=bob").await.json),
        (json!([made]), json!([]))
    );
    api.post("/tasks", task("61 * * * *")).await.assert_error(400, "invalid_request", "five fields");
    api.bearing("").post("/tasks", task("* * * * *")).await.assert_error(401, "missing_api_key", "");
    let path = format!("/tasks/{}?user_id=ada", made["task_id"].as_str().unwrap());
    for status in [200, 404] {
        assert_eq!(api.request(reqwest::Method::DELETE, &path).send().await.unwrap().status(), status);
    }
    api.post("/tasks", task("in 1s")).await;
    stage.model.is_asked(1).await;
    api.complete(with(question("caravan", "and?"), json!({"user": "ada", "session_id": "s"}))).await.text();
    assert_eq!(stage.model.last_asked().contents("user"), ["report", "and?"]);
}

/// Stops the gateway, and has each job's time be long past.
pub async fn make_jobs_due(stage: &mut Stage) {
    stage.stop().await;
    let database = redb::Database::open(stage.path("caravan.redb")).unwrap();
    let tx = database.begin_write().unwrap();
    let mut jobs = tx.open_table(redb::TableDefinition::<(u64, &str, u64), &[u8]>::new("jobs")).unwrap();
    let rows = Vec::from_iter(jobs.extract_if(.., |_, _| true).unwrap().map(Result::unwrap).map(|(key, value)| {
        let job = with(serde_json::from_slice(value.value()).unwrap(), json!({"next": "2020-01-01T00:00:00Z"}));
        (key.value().0, key.value().2, job.to_string())
    }));
    rows.iter().for_each(|(owner, id, job)| drop(jobs.insert((*owner, "", *id), job.as_bytes()).unwrap()));
    drop(jobs);
    tx.commit().unwrap();
}

#[tokio::test]
async fn a_job_whose_bot_is_missing_stays_due_and_fires_once_when_that_is_back() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/remind every 999 hours /ask the news", "It is set").await;
    make_jobs_due(&mut stage).await;
    let api = stage.unset("TELEGRAM_BOT_TOKEN").unset("TELEGRAM_ALLOWED_USERS").start_api().await;
    assert_eq!(api.ask("caravan", "hello").await.text(), "re: hello");
    stage.write(".env", format!("TELEGRAM_BOT_TOKEN={}\nTELEGRAM_ALLOWED_USERS={OPERATOR},{FRIEND}", telegram::TOKEN));
    user.sees("2020-01-01").await;
    user.sees("re: the news").await;
    user.settles().await;
    assert_eq!(user.count("re: the news"), 1);
}
