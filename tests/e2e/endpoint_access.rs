//! Who may use the endpoint, and as whom.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::api::{INTERNAL_TOKEN, OPERATOR_KEY};
use crate::support::*;

/// The name that the assistant is given for the caller, and all that they have said in the session.
async fn seen_as(stage: &Stage, api: &Api, fields: Value, text: &str) -> (String, String) {
    api.complete(with(question("caravan", text), fields)).await.text();
    let asked = stage.model.last_asked();
    let name = asked.system().split_once("talking with ").unwrap().1.split('.').next().unwrap();
    (name.to_owned(), asked.contents("user").join(" "))
}

#[tokio::test]
async fn every_form_of_bearer_finds_its_person_and_session() {
    let mut stage = Stage::new().await;
    stage.cli(&["add-user", "Ada", "pass:word"]).await;
    let api = stage.start_api().await;
    stage.telegram.private(OPERATOR).ask("hi", "re: hi").await;
    let key = stage.cli(&["key", "new", "ada"]).await;
    let in_body = json!({"user": "ada", "password": "pass:word", "session_id": "s"});
    for (bearer, fields, text, expected) in [
        ("ada:pass:word:s", json!({"session_id": "outranked"}), "1", ("Ada", "1")),
        ("ADA:pass:word", json!({"session_id": "s"}), "2", ("Ada", "1 2")),
        ("", in_body, "3", ("Ada", "1 2 3")),
        (&format!("{INTERNAL_TOKEN}:ada:s"), json!({}), "4", ("Ada", "1 2 3 4")),
        (INTERNAL_TOKEN, json!({"user": "ada", "session_id": "s"}), "5", ("Ada", "1 2 3 4 5")),
        (&format!("{key}:s"), json!({"user": "someone-else"}), "6", ("Ada", "1 2 3 4 5 6")),
        (&format!("{INTERNAL_TOKEN}:bo"), json!({"session_id": "s"}), "7", ("bo", "7")),
        (INTERNAL_TOKEN, json!({"session_id": "s"}), "8", ("system", "8")),
        (OPERATOR_KEY, json!({"user": "ada", "session_id": "s"}), "9", ("User100", "9")),
    ] {
        let (name, said) = seen_as(&stage, &api.bearing(bearer), fields, text).await;
        assert_eq!((&*name, &*said), expected, "for {bearer:?}");
    }
    for wrong in ["ada:pass", "bo:", "nobody:x", &format!("{INTERNAL_TOKEN}x"), &key[..key.len() - 1]] {
        api.bearing(wrong).ask("caravan", "hi").await.assert_error(401, "invalid_api_key", "wrong");
    }
    api.bearing(&key).post("/system_trigger", json!({"user_id": "100"})).await.assert_error(403, "invalid_token", "");
    assert_eq!(
        api.bearing("").post("/cancel", json!({"user_id": "ada", "password": "pass:word"})).await.json["status"],
        "success"
    );
    assert!(!String::from_utf8_lossy(&std::fs::read(stage.path("caravan.redb")).unwrap()).contains(&key));
}

#[tokio::test]
async fn guesses_are_throttled_while_a_password_that_was_proven_goes_on_until_it_is_reset() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    assert_holds(&stage.run(&["add-user", "ada"]).type_lines(&["first"]).finishes().await, &["ada is added"]);
    let ada = api.bearing("ada:first");
    assert!(join_all((0..20).map(|_| ada.get("/v1/models"))).await.iter().all(|got| got.status == 200));
    assert_holds(&stage.cli(&["add-user", "ada", "second"]).await, &["has a new password"]);
    assert_eq!(
        (ada.get("/v1/models").await.status, api.bearing("ada:second").get("/v1/models").await.status),
        (401, 200)
    );
    let guesses =
        join_all((0..10).map(async |guess| api.bearing(&format!("ada:{guess}")).get("/v1/models").await)).await;
    guesses.iter().find(|got| got.status != 401).unwrap().assert_error(429, "too_many_attempts", "Wait a minute");
    assert_eq!(api.bearing("ada:second").get("/v1/models").await.status, 200);
    assert_holds(&stage.run(&["add-user", "a:b", "x"]).fails().await, &["no space or colon"]);
}

#[tokio::test]
async fn a_key_ends_when_it_is_revoked_or_its_person_is_removed() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    stage.cli(&["add-user", "ada", "secret"]).await;
    let (first, second) =
        (stage.cli(&["key", "new", "ada", "--label", "laptop"]).await, stage.cli(&["key", "new", "ada"]).await);
    let listed = stage.cli(&["key", "list"]).await;
    assert!(listed.lines().next().unwrap().ends_with("ada  laptop") && !listed.contains(&first), "{listed}");
    stage.cli(&["key", "revoke", &listed[..8]]).await;
    let status = async |bearer: &str| api.bearing(bearer).ask("auto", "hi").await.status;
    assert_eq!((status(&first).await, status(&second).await), (401, 200));
    let operator = stage.telegram.private(OPERATOR);
    operator.press(&operator.ask("/people", "ada").await, "Remove ada");
    operator.sees("People and groups (1)").await;
    assert_eq!((status(&second).await, status("ada:secret").await), (401, 401));
    assert_holds(&stage.run(&["key", "new", "nobody"]).fails().await, &["Nobody is called nobody"]);
}

#[tokio::test]
async fn secrets_that_are_not_set_are_made_once() {
    let mut stage = Stage::new().await;
    stage.unset("CARAVAN_API_KEY").unset("INTERNAL_TOKEN").start_api().await;
    stage.restart().await;
    let saved = std::fs::read_to_string(stage.path(".env")).unwrap();
    let keys: Vec<&str> = saved.lines().filter_map(|line| Some(line.split_once('=')?.1)).collect();
    assert!(keys.len() == 2 && !stage.process().output().contains(keys[0]));
    assert_eq!(stage.api().await.bearing(keys[0]).ask("auto", "hi").await.text(), "re: hi");
}

#[tokio::test]
async fn connect_prints_a_block_that_works() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let printed = stage.cli(&["connect", "openclaw"]).await;
    let block: Value = serde_json::from_str(&printed[printed.find('{').unwrap()..]).unwrap();
    assert_eq!((&block["baseUrl"], &block["api"]), (&json!(format!("{}/v1", api.url)), &json!("openai-completions")));
    for model in block["models"].as_array().unwrap() {
        api.bearing(block["apiKey"].as_str().unwrap()).stream(model["id"].as_str().unwrap(), "hi").await.text();
    }
}
