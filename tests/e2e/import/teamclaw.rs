use sha2::{Digest, Sha256};

use super::*;

const WORKFLOW: &str = "# Tastes a recipe\nversion: 1\nplan:\n  - expert: \"taster#temp#1\"\n";

fn home(stage: &Stage, whitelist: Value) -> Source {
    let (source, hash) = (Source::of("teamclaw"), |password: &str| hex::encode(Sha256::digest(password)));
    let variables = format!(
        "LLM_API_KEY={}\nLLM_BASE_URL={}\nLLM_MODEL={}\nEXEC_TIMEOUT=30 # short\nMAX_OUTPUT_LENGTH=1\nALLOWED_COMMANDS=ls\n\
         TELEGRAM_BOT_TOKEN={}\nQQ_APP_ID=your_qq_app_id\nQQ_BOT_SECRET=your_qq_bot_secret\n",
        model::KEY,
        stage.model.url,
        model::NAME,
        telegram::TOKEN,
    );
    source
        .write("config/.env", variables)
        .write("config/users.json", json!({"host": hash("first"), "guest": hash("second"), "odd": "plain"}))
        .write("data/telegram_whitelist.json", json!({"allowed": whitelist}))
        .write(
            "data/oasis_user_experts/host.json",
            json!([{"tag": "taster", "name": "Taster", "persona": "You taste salt."}]),
        )
        .write("data/user_files/host/oasis/yaml/recipe.yaml", WORKFLOW)
        .write("data/user_files/host/oasis/yaml/broken.yaml", "plan: [{exprt: a}]")
        .write("data/user_files/host/teams/shop/oasis/yaml/menu.yaml", WORKFLOW)
        .write("data/user_files/host/user_profile.txt", "Runs a bakery")
        .write("data/user_files/guest/user_profile.txt", "Rides a bicycle")
        .write("data/user_files/qquser/notes.txt", "of many people");
    source
}

#[tokio::test]
async fn each_user_keeps_their_password_chat_profile_experts_and_workflows() {
    let mut stage = Stage::bare().await;
    let source = home(&stage, json!([{"username": "guest", "chat_id": 200}, {"username": "host", "chat_id": "100"}]));
    let rehearsal = source.import(&stage, &["--operator", "host", "--dry-run"]).await;
    let report = source.import(&stage, &["--operator", "host"]).await;
    assert_eq!(report, rehearsal);
    report.assert_left("users/host/workflows/broken", "exprt");
    report.assert_left("users/odd", "SHA-256");
    report.assert_left("users/qquser", "no such user");
    report.assert_left("tools.output_characters", "200");
    report.assert_left("config/.env", "take these: ALLOWED_COMMANDS.");
    assert_eq!(settings(&stage)["tools"], json!({"timeout_seconds": "30"}));
    stage.cli(&["oasis", "run", "recipe", "Is it good?"]).await;
    assert_holds(&stage.model.asked()[0].all(), &["You taste salt."]);

    let api = stage.start_api().await;
    for (id, own, other) in [(OPERATOR, "bakery", "bicycle"), (FRIEND, "bicycle", "bakery")] {
        stage.telegram.private(id).ask("hi", "re: hi").await;
        assert!(stage.model.last_asked().system().contains(own) && !stage.model.last_asked().all().contains(other));
    }
    let workflows = async |bearer: &str| api.bearing(bearer).get("/workflows").await;
    assert_eq!(column(&workflows("host:first").await.json["workflows"], "file"), ["recipe.yaml", "shop-menu.yaml"]);
    assert_eq!(workflows("guest:second").await.json["workflows"], json!([]));
    assert_eq!(workflows(&format!("guest:{}", hex::encode(Sha256::digest("second")))).await.status, 401);

    stage.cli(&["add-user", "guest", "third"]).await;
    source.write("data/user_files/guest/oasis/yaml/late.yaml", WORKFLOW);
    assert_eq!(source.import(&stage, &[]).await.items("brought"), ["users/guest/workflows/late"]);
    assert_eq!(column(&workflows("guest:third").await.json["workflows"], "file"), ["late.yaml"]);
}

#[tokio::test]
async fn a_user_who_claims_the_operators_chat_does_not_become_them() {
    let mut stage = Stage::new().await;
    let source = home(&stage, json!([{"username": "guest", "chat_id": "100"}]));
    let report = source.import(&stage, &[]).await;
    assert_eq!(report.items("kept"), ["model", "bots.telegram"]);
    stage.start();
    stage.telegram.private(OPERATOR).ask("hi", "re: hi").await;
    assert!(!stage.model.last_asked().all().contains("bicycle"));
}

#[tokio::test]
async fn a_shared_chat_names_no_operator_a_link_is_not_followed_and_erasing_takes_the_names_of_files() {
    let stage = Stage::bare().await;
    let source = home(&stage, json!([{"username": "guest", "chat_id": 100}, {"username": "host", "chat_id": 100}]));
    source.write("data/user_files/guest/diagnosis.txt", "private");
    let profile = source.path("data/user_files/host/user_profile.txt");
    std::fs::remove_file(&profile).unwrap();
    std::os::unix::fs::symlink("../../../config/.env", profile).unwrap();
    source.import(&stage, &["--operator", "100"]).await.assert_left("users/host/user_profile.txt", "link");
    let ledger = || std::fs::read_to_string(stage.path("imported.json")).unwrap();
    assert_holds(&ledger(), &["diagnosis"]);
    // An operator could not be erased.
    stage.cli(&["erase", "guest", "--yes"]).await;
    assert!(!ledger().contains("diagnosis"));
}

#[tokio::test]
async fn a_claim_to_a_chat_waits_for_the_operator_and_never_makes_one() {
    let mut stage = Stage::bare().await;
    let source = home(&stage, json!([{"username": "guest", "chat_id": 100}, {"username": "host", "chat_id": 200}]));
    source.import(&stage, &[]).await.assert_left("users/guest/chat", "--operator");
    assert_eq!(source.import(&stage, &["--operator", "100"]).await.items("brought").last().unwrap(), "users/host/chat");
    let api = stage.start_api().await;
    assert_eq!(api.bearing("guest:second").get("/api/operator/people").await.status, 403);
    stage.telegram.private(OPERATOR).ask("hi", "re: hi").await;
    assert!(!stage.model.last_asked().all().contains("bicycle"));
    stage.telegram.private(FRIEND).ask("hi", "re: hi").await;
    assert_holds(stage.model.last_asked().system(), &["bakery"]);
    stage.cli(&["erase", "host", "--yes"]).await;
    assert!(!std::fs::read_to_string(stage.path("imported.json")).unwrap().contains("recipe"));
}

#[tokio::test]
async fn with_no_bot_a_claim_waits_too() {
    let stage = Stage::bare().await;
    let source = home(&stage, json!([{"username": "guest", "chat_id": 100}]));
    source.write("config/.env", "").import(&stage, &[]).await.assert_left("users/guest/chat", "--operator");
}
