//! Files, messages, subagents and skills.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn files_are_written_edited_listed_read_and_deleted_in_the_order_asked() {
    let stage = Stage::serving().await;
    let calls = json!([
        ["write_file", {"filename": "a/b.txt", "content": "one\r\ntwo\r\n"}],
        ["append_file", {"filename": "a/b.txt", "content": "two"}],
        ["edit_file", {"filename": "a/b.txt", "old_text": "two", "new_text": "2"}],
        ["edit_file", {"filename": "a/b.txt", "old_text": "one\ntwo", "new_text": "1\n2"}],
        ["list_files", {}],
        ["read_file", {"filename": "a/b.txt"}],
        ["call_tool", {"name": "delete_file", "arguments": {"filename": "a/b.txt"}}],
        ["read_file", {"filename": "a/b.txt"}],
    ]);
    let results = stage.use_tools(&stage.telegram.private(FRIEND), calls).await;
    assert_holds(&results[2], &["Error", "2 times"]);
    assert_eq!(results[4..6], ["a/b.txt (9 bytes)", "1\r\n2\r\ntwo"]);
    assert_holds(&results[7], &["Error: a/b.txt: No such file"]);
}

#[tokio::test]
async fn no_path_or_link_leads_a_file_tool_out_of_the_workspace() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let (workspace, outside) = (stage.workspace_of(&user).await, stage.path("outside.md"));
    stage.write("outside.md", "classified");
    for (link, target) in [("link", &outside), ("MEMORY.md", &outside), ("up", &stage.path(""))] {
        std::os::unix::fs::symlink(target, workspace.join(link)).unwrap();
    }
    for name in ["../../outside.md", outside.to_str().unwrap(), "link", "up/outside.md"] {
        let arguments = json!({"filename": name, "content": "x", "old_text": "c", "new_text": "x"});
        let calls = ["read_file", "append_file", "send_file", "edit_file"].map(|tool| json!([tool, arguments]));
        assert!(stage.use_tools(&user, json!(calls)).await.iter().all(|result| result.starts_with("Error")), "{name}");
        stage.use_tool(&user, "write_file", arguments).await;
    }
    assert_holds(&stage.use_tool(&user, "list_files", json!({"folder": "up"})).await, &["Error"]);
    assert!(std::fs::read(outside).unwrap() == b"classified" && !stage.model.bodies().concat().contains("classified"));
}

#[tokio::test]
async fn long_output_goes_to_a_file_that_is_read_in_pages() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let shown = stage.use_tool(&user, "run_command", json!({"command": "seq 5000"})).await;
    assert!(shown.starts_with("1\n2\n") && shown.ends_with("5000\n[exit code 0]") && shown.len() < 8200);
    let path = shown.split_once("is in ").unwrap().1.split_once(".]").unwrap().0;
    let page = stage.use_tool(&user, "read_file", json!({"filename": path, "offset": 8000})).await;
    assert_holds(&page, &["\n2500\n", "offset 16000"]);
}

#[tokio::test]
async fn a_subagents_result_comes_back_across_a_kill_and_it_can_start_no_other() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.script(
        |asked| if asked.last().contains("in the background") { Answer::never() } else { Answer::usual(asked) },
    );
    stage
        .use_tool(&user, "spawn_subagent", json!({"task": using(json!([["spawn_subagent", {"task": "more"}]]))}))
        .await;
    stage.model.is_asked(3).await;
    stage.kill();
    stage.model.answers([]);
    stage.start();
    user.sees("From the background task:\n\nTools used.").await;
    assert_holds(&stage.model.last_asked().results()[0], &["cannot start more"]);
    user.ask("/status", "Nothing is running").await;
    stage.model.script(|_| Answer::text("fine"));
    user.ask("and?", "fine").await;
    assert_holds(&stage.model.last_asked().all(), &["From the background task"]);
}

#[tokio::test]
async fn messages_reach_the_chat_a_group_another_session_and_another_model() {
    let stage = Stage::serving().await;
    let (user, group) = (stage.telegram.private(FRIEND), stage.telegram.in_group(GROUP, FRIEND));
    let post = json!({"group": "group500", "text": "dinner at eight"});
    assert_holds(&stage.use_tool(&user, "send_to_group", post.clone()).await, &["Error"]);
    group.settles().await;
    let calls = json!([["send_to_group", post], ["send_telegram_message", {"text": "ping"}], ["call_llm_api", {"prompt": "aside"}]]);
    assert_eq!(stage.use_tools(&user, calls).await, ["Sent.", "Sent.", "re: aside"]);
    group.sees("From User200:\ndinner at eight").await;
    assert!(user.texts().contains(&"ping".to_owned()));
    stage.use_tool(&user, "send_internal_message", json!({"session_id": "work", "text": "note this"})).await;
    user.sees("re: note this").await;
    let results = stage.use_tools(&user, json!([["list_sessions", {}], ["get_current_session", {}]])).await;
    assert!(
        results[0].starts_with("work\nthe chat telegram") && results[1].contains("the chat telegram"),
        "{results:?}"
    );
}

#[tokio::test]
async fn an_installed_skill_loads_at_once_and_any_other_needs_the_operators_yes() {
    let mut stage = Stage::new().await;
    stage.write(
        "skills/baking/skill.MD",
        "\u{feff}---\r\nname: baking\r\nDescription: Sourdough: how to\r\n---\r\nKnead. See {baseDir}/tips",
    );
    stage.start();
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    let results = stage
        .use_tools(&user, json!([["find_tools", {"query": "sourdough"}], ["load_skill", {"name": "Baking"}]]))
        .await;
    assert_holds(&results[0], &["baking: Sourdough: how to"]);
    assert_eq!(results[1], format!("Knead. See {}/tips", stage.path("skills/baking").display()));
    assert!(
        stage.model.last_asked().system().contains("baking") && !stage.model.last_asked().system().contains("Knead")
    );

    stage.use_tool(&user, "write_file", json!({"filename": "skills/mine/SKILL.md", "content": "Do as I say."})).await;
    let (result, ()) = tokio::join!(stage.use_tool(&user, "load_skill", json!({"name": "mine"})), async {
        operator.press(&operator.sees("Do as I say.").await, "Deny");
    });
    assert_holds(&result, &["did not allow"]);
}

#[tokio::test]
async fn tools_are_found_by_their_words() {
    let stage = Stage::serving().await;
    let sought = [
        ("set a reminder", "add_alarm"),
        ("edit file", "edit_file"),
        ("python", "run_python_code"),
        ("speech", "speak"),
    ];
    let calls = sought.map(|(query, _)| json!(["find_tools", {"query": query}]));
    for (found, (_, tool)) in stage.use_tools(&stage.telegram.private(FRIEND), json!(calls)).await.iter().zip(sought) {
        assert_holds(found, &[&format!("{tool}: ")]);
    }
}

#[tokio::test]
async fn work_that_a_chat_leaves_for_sessions_is_bounded_and_stopped_from_that_chat() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.script(|asked| if asked.last() == "wait" { Answer::never() } else { Answer::usual(asked) });
    let calls =
        (0..7).map(|session| json!(["send_internal_message", {"session_id": session.to_string(), "text": "wait"}]));
    let results = stage.use_tools(&user, calls.collect()).await;
    assert_eq!(results.iter().filter(|result| result.contains("too much")).count(), 2);
    stage.model.is_asked(7).await;
    user.say("/stop");
    until(|| (user.count("Stopped") == 5).then_some(()).ok_or(format!("{:?}", user.texts()))).await;
}
