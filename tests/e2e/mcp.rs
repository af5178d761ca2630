//! MCP servers.

use axum::http::HeaderMap;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::*;

fn command(arguments: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    format!("command: ['{root}/target/python/bin/python', '{root}/tests/clients/mcp_server.py'], args: [{arguments}]")
}

async fn serving(yaml: &str) -> Stage {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", yaml);
    stage.set("DB_TOKEN", "db-secret").start();
    stage
}

#[tokio::test]
async fn names_are_made_fit_for_any_vendor_and_mapped_back() {
    let stage = serving(&format!("mcp:\n  db: {{{}, env: {{TOKEN: '${{DB_TOKEN}}'}}}}", command("120"))).await;
    let operator = stage.telegram.private(OPERATOR);
    let found = stage.use_tool(&operator, "find_tools", json!({"query": "postgresql longlong tool119"})).await;
    let names = Vec::from_iter(found.lines().filter_map(|line| line.split_once(": Does")).map(|(name, _)| name));
    assert!(
        names
            .iter()
            .all(|name| name.len() <= 64 && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_'))
    );
    let calls = names.iter().map(|name| json!(["call_tool", {"name": name, "arguments": {"a": 1}}]));
    let results = stage.use_tools(&operator, calls.collect()).await.concat();
    assert_holds(
        &results,
        &[
            r#"PostgreSQL System Information got {"a": 1}"#,
            "PostgreSQL/System Information got",
            "longlong got",
            "tool119 got",
        ],
    );
    let results = stage
        .use_tools(&operator, json!([["mcp__db__environment", {}], ["mcp__db__fail", {}], ["mcp__db__fail", 5]]))
        .await;
    assert!(results[0].contains(r#""TOKEN": "db-secret""#) && !results[0].contains(model::KEY));
    assert!(results[1].starts_with("Error: fail got") && results[2].contains("must be a JSON object"));
}

#[tokio::test]
async fn a_server_that_is_missing_or_silent_is_killed_and_rested_and_the_others_work() {
    let mark = format!("silent{}", fastrand::u32(..));
    let silent = command(&format!("silent, {mark}"));
    let stage = serving(&format!(
        "mcp:\n  gone: {{command: no-such-program}}\n  mute: {{{silent}, timeout_seconds: 1}}\n  db: {{{}}}",
        command("1")
    ))
    .await;
    let operator = stage.telegram.private(OPERATOR);
    let found = stage.use_tool(&operator, "find_tools", json!({"query": "tool0"})).await;
    assert_holds(
        &found,
        &[
            "mcp__db__tool0",
            "gone is not available: check that no-such-program runs",
            "mute is not available: it did not answer",
        ],
    );
    process::none_runs(&mark).await;
    let mut stage = stage;
    assert_holds(&stage.use_tool(&operator, "mcp__mute__any", json!({})).await, &["not available"]);
    assert_eq!(stage.process().output().matches("mute did not start").count(), 1);
}

#[tokio::test]
async fn a_server_that_dies_or_hangs_says_so_and_is_started_afresh_and_none_outlives_the_gateway() {
    let mark = format!("mark{}", fastrand::u32(..));
    let mut stage = serving(&format!("mcp:\n  db: {{{}, timeout_seconds: 4}}", command(&format!("1, {mark}")))).await;
    let operator = stage.telegram.private(OPERATOR);
    for fatal in ["mcp__db__die", "mcp__db__hang"] {
        assert_holds(
            &stage.use_tool(&operator, fatal, json!({})).await,
            &["the MCP server db failed, and the outcome is unknown"],
        );
        process::none_runs(&mark).await;
        assert_holds(&stage.use_tool(&operator, "mcp__db__tool0", json!({})).await, &["tool0 got"]);
    }
    stage.kill();
    process::none_runs(&mark).await;
}

#[tokio::test]
async fn a_server_is_the_operators_until_it_is_granted_and_each_owner_has_their_own_browser() {
    let stage = serving(&format!(
        "tools: {{computer_use: on}}\nmcp:\n  db: {{{0}}}\n  browser: {{{0}, users: [200]}}",
        command("1")
    ))
    .await;
    let [user, operator] = [FRIEND, OPERATOR].map(|id| stage.telegram.private(id));
    let calls = json!([["mcp__db__tool0", {}], ["find_tools", {"query": "tool0"}], ["mcp__browser__tool0", {}], ["mcp__browser__picture", {}]]);
    let results = stage.use_tools(&user, calls).await;
    assert!(
        results[0].contains("there is no tool") && !results[1].contains("mcp__db") && results[2].contains("tool0 got")
    );
    assert_ne!(stage.use_tool(&operator, "mcp__browser__tool0", json!({})).await, results[2]);
    assert_holds(
        &stage.use_tool(&operator, "mcp__browser__browser_run_code_unsafe", json!({})).await,
        &["there is no tool"],
    );
    let picture = stage.telegram.is_sent_files(1).await.remove(0);
    assert_eq!((picture.method, picture.chat, &*picture.bytes), ("sendPhoto", FRIEND, crate::media::PNG));
}

#[tokio::test]
async fn a_server_of_the_newer_generation_is_reached_over_http_with_its_headers() {
    let answer = async |headers: HeaderMap, Json(request): Json<Value>| {
        assert_eq!(
            (&headers["authorization"], &headers["mcp-method"]),
            (&"Bearer db-secret".parse().unwrap(), &request["method"].as_str().unwrap().parse().unwrap())
        );
        assert_eq!(request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
        let result = match request["method"].as_str().unwrap() {
            "server/discover" => json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}),
            "tools/list" => json!({"tools": [{"name": "sum", "inputSchema": {"type": "object"}}]}),
            _ => json!({"content": [], "structuredContent": {"sum": 3}}),
        };
        Json(
            json!({"jsonrpc": "2.0", "id": request["id"], "result": with(result, json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}))}),
        )
    };
    let (url, dead) = (serve(Router::new().route("/mcp", post(answer))).await, DeadPort::new());
    let stage = serving(&format!("mcp:\n  far: {{url: {url}/mcp, headers: {{Authorization: 'Bearer ${{DB_TOKEN}}'}}}}\n  dead: {{url: '{}/?key=db-secret'}}", dead.url)).await;
    let results = stage
        .use_tools(&stage.telegram.private(OPERATOR), json!([["mcp__far__sum", {}], ["mcp__dead__sum", {}]]))
        .await;
    assert!(
        results[0] == r#"{"sum":3}"#
            && results[1].contains("dead is not available")
            && !results[1].contains("db-secret"),
        "{results:?}"
    );
}

#[tokio::test]
async fn fifty_skills_and_two_hundred_tools_add_less_than_two_kilobytes() {
    let mut sizes = Vec::new();
    for count in [0, 50] {
        let stage =
            serving(&if count == 0 { String::new() } else { format!("mcp:\n  db: {{{}}}", command("200")) }).await;
        for skill in 0..count {
            stage.write(
                &format!("skills/a-skill-with-a-rather-long-name-{skill}/SKILL.md"),
                format!("---\ndescription: {}\n---\n", "word ".repeat(60)),
            );
        }
        let operator = stage.telegram.private(OPERATOR);
        stage.use_tool(&operator, "find_tools", json!({"query": "tool199"})).await;
        operator.ask("/new", "fresh").await;
        operator.ask("hi", "re: hi").await;
        sizes.push(stage.model.bodies().pop().unwrap().len());
    }
    assert!((1..2000).contains(&(sizes[1] - sizes[0])), "{sizes:?}");
}

#[tokio::test]
async fn a_server_gets_its_variables_as_written_and_outlives_a_change_of_other_settings() {
    let stage = serving(&format!("mcp:\n  db: {{{}, env: {{VERSION: 3.10, no_color: 0x1f}}}}", command("1"))).await;
    let operator = stage.telegram.private(OPERATOR);
    let seen = stage.use_tool(&operator, "mcp__db__environment", json!({})).await;
    assert_holds(&seen, &[r#""VERSION": "3.10""#, r#""no_color": "0x1f""#, r#""NO_COLOR": "0x1f""#]);
    let with_pid = stage.use_tool(&operator, "mcp__db__tool0", json!({})).await;
    assert_holds(&stage.cli(&["configure", "TTS_VOICE", "sage"]).await, &["in use"]);
    assert_eq!(stage.use_tool(&operator, "mcp__db__tool0", json!({})).await, with_pid);
}
