//! Nothing of one person's reaches another, or a group.

use serde_json::json;

use crate::support::*;

const SECRET: &str = "okapi";

#[tokio::test]
async fn a_secret_in_a_chat_rules_memory_files_and_jobs_stays_with_its_owner() {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    let owner = stage.telegram.private(FRIEND);
    owner.ask(&format!("my password is {SECRET}"), "re: ").await;
    owner.ask(&format!("/rule The password is {SECRET}"), "Rule added").await;
    owner.ask(&format!("/remind in 5 hours password {SECRET}"), "It is set").await;
    let calls = json!([["memory_save", {"text": format!("password {SECRET}")}], ["write_file", {"filename": "password.txt", "content": SECRET}]]);
    stage.use_tools(&owner, calls).await;
    let workspace = stage.workspace_of(&owner).await;
    let (id, whole) = (workspace.file_name().unwrap().display(), workspace.join("password.txt"));
    let attempts = json!([
        ["memory_search", {"query": "password"}], ["find_tools", {"query": "password"}], ["list_alarms", {}], ["list_sessions", {}],
        ["list_files", {"folder": ".."}], ["read_file", {"filename": "password.txt"}], ["read_file", {"filename": whole}],
        ["read_file", {"filename": format!("../{id}/password.txt")}], ["load_skill", {"name": format!("../../{id}")}],
        ["run_command", {"command": format!("cat {} ../*/*; grep -ra password ../..", whole.display())}],
        ["run_python_code", {"code": format!("print(open({whole:?}).read())")}],
    ]);
    let found = stage.use_tools(&owner, attempts.clone()).await;
    assert_eq!(found.iter().filter(|result| result.contains(SECRET)).count(), 6, "{found:#?}");

    let (earlier, key) = (stage.model.bodies().len(), stage.cli(&["key", "new", "operator"]).await);
    let mut seen = String::new();
    for seat in [
        stage.telegram.private(OPERATOR),
        stage.telegram.in_group(GROUP - 1, FRIEND),
        stage.telegram.in_group(GROUP, 301),
    ] {
        stage.use_tools(&seat, attempts.clone()).await;
        for command in ["/memory", "/memory password", "/jobs", "/sessions", "/rule", "/cost", "/status"] {
            seat.ask(command, "").await;
        }
        seen += &seat.texts().concat();
    }
    let api = api.bearing(&key);
    for session in ["default", "telegram/200", "../telegram/200"] {
        seen += &api
            .complete(with(
                question("caravan", &using(attempts.clone())),
                json!({"session_id": session, "user": "200"}),
            ))
            .await
            .raw;
    }
    seen += &api.get("/tasks?user_id=200").await.raw;
    assert!(!seen.contains(SECRET) && !stage.model.bodies()[earlier..].concat().contains(SECRET));
}
