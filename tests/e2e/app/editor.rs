//! What the editor of workflows relies on: faults that name their step, and keys that it never sees.

use super::*;
use crate::oasis::experts::Outside;

async fn check(api: &Api, yaml: &str) -> Value {
    api.ok("POST", "/api/workflows/check", json!({"yaml": yaml})).await
}

#[tokio::test]
async fn a_fault_has_its_line_and_its_step() {
    let (_stage, api) = serving().await;
    let sound = check(&api, FAN_IN).await;
    assert_eq!([&sound["fault"], &sound["estimate"]["calls"]], [&Value::Null, &json!(3)]);
    let graph = "plan:\n  - {id: a, approve: x}\n  - {id: b, approve: y}\nedges:\n  - [a, b]\n  - [b, nowhere]\n";
    for (yaml, place, word) in [
        (FAN_IN.replace("[count, doubt]", "[count, dobt]"), json!([5, 2, "merge"]), "dobt"),
        (FAN_IN.replace("instruction: doubt", "model: unheard"), json!([4, 1, "doubt"]), "unheard"),
        (graph.to_owned(), json!([6, 1, "b"]), "nowhere"),
        ("plan:\n  - approve: x\n  - {exprt: x}".to_owned(), json!([3, 1, null]), "exprt"),
        ("repeat: often\nplan: [{approve: x}]".to_owned(), json!([1, null, null]), "repeat"),
        ("plan:\n  - a: b: c".to_owned(), json!([2, null, null]), "indent"),
    ] {
        let fault = check(&api, &yaml).await["fault"].take();
        assert_eq!(json!([fault["line"], fault["step"], fault["step_id"]]), place, "{yaml}");
        assert_holds(text(&fault["message"]), &[word]);
    }
    assert_eq!(api.read("/workflows").await["workflows"], json!([]));
    let chinese =
        api.request(reqwest::Method::GET, "/api/runs/1").header("accept-language", "zh").send().await.unwrap();
    assert!(!chinese.text().await.unwrap().is_ascii());
}

#[tokio::test]
async fn keys_are_masked_when_read_and_go_only_where_they_were_saved_for() {
    let (stage, api) = serving().await;
    let (outside, other) = (Outside::start(|_| None).await, Outside::start(|_| None).await);
    let yaml = format!(
        r#"# 渡轮, with sk-a-long-enough-secret
discussion: false
layout: {{a: {{x: 10.50, y: -3}}}}
plan:
  - id: a
    expert: "helper#ext#1"
    api_url: {url}
    api_key: &key sk-a-long-enough-secret  # shared
    headers: {{X-Token: 'it''s: "odd"', X-Trace: plain}}
  - {{id: b, expert: "helper#ext#2", api_url: "{url}", api_key: *key}}
  - {{id: c, expert: "helper#ext#3", api_url: "{url}", model: local, api_key: "local"}}
"#,
        url = outside.url
    );
    api.ok("POST", "/workflows", json!({"name": "flow", "schedule_yaml": yaml})).await;
    let shown = text(&api.read("/workflows/flow").await["schedule_yaml"]).to_owned();
    assert!(["enough", "odd", "\"local\""].iter().all(|secret| !shown.contains(secret)), "{shown}");
    assert_holds(&shown, &["# 渡轮", "{x: 10.50, y: -3}", "  # shared", "X-Trace: plain", "model: local"]);

    // An editor may write a mask without the quotes that its key needs.
    let edited = shown.replace('\'', "").replace("X-Trace: plain", "X-Trace: new");
    api.ok("POST", "/workflows", json!({"name": "copy", "schedule_yaml": edited})).await;
    api.ok("DELETE", "/workflows/flow", Value::Null).await;
    assert_eq!(api.run(&edited, json!({})).await["status"], "concluded");
    let mut sent = Vec::from_iter(outside.seen().iter().map(|request| {
        ["authorization", "x-token", "x-trace"].map(|name| request["headers"][name].as_str().unwrap_or("-")).join(" | ")
    }));
    sent.sort();
    assert_eq!(
        sent,
        [
            "Bearer local | - | -",
            "Bearer sk-a-long-enough-secret | - | -",
            r#"Bearer sk-a-long-enough-secret | it's: "odd" | new"#
        ]
    );

    let moved =
        shown.replace(&format!("\"{}\", api_key: *key", outside.url), &format!("\"{}\", api_key: *key", other.url));
    let quoted = shown.replace("id: b,", "id: b, instruction: *key,");
    let ana = person(&stage, &api, "ana").await;
    for (who, yaml) in [(&api, &moved), (&api, &quoted), (&ana, &shown)] {
        assert_holds(text(&check(who, yaml).await["fault"]["message"]), &["Type the key again"]);
        who.post("/workflows", json!({"name": "x", "schedule_yaml": yaml})).await.assert_detail(400, &["masked key"]);
        who.post("/topics", json!({"question": "q", "schedule_yaml": yaml})).await.assert_detail(400, &["masked key"]);
    }
    assert_eq!(check(&api, &moved).await["fault"]["step_id"], "b");
}
