//! Files that are refused, and files that only look odd.

use serde_json::json;

use super::*;

/// Each with what its message must name.
const FAULTY: [(&str, &[&str]); 24] = [
    ("version: 1\nsteps: []", &["Line 1:", "\"plan\" is missing"]),
    ("pln:\n- expert: 'a#temp#1'", &["Line 1:", "\"pln\"", "Did you mean \"plan\""]),
    ("\nplan: text", &["Line 2:", "must be a list"]),
    ("plan: []", &["Line 1:", "no steps"]),
    (
        "plan:\n- expert: 'a#temp#1'\n- exper: 'b#temp#1'",
        &["Line 3:", "step 2", "\"exper\"", "Did you mean \"expert\""],
    ),
    ("plan:\n- expert: 'a#temp#1'\n  instructions: hi", &["Line 3:", "Did you mean \"instruction\""]),
    ("plan:\n- expert: 'a#temp#1'\n  expert: 'b#temp#1'", &["Line 3:", "twice"]),
    ("plan:\n- just words", &["Line 2:", "no known kind", "just words"]),
    ("plan:\n- expert: #ext#a", &["Line 2:", "needs quotes"]),
    ("plan:\n- expert: 'a#temp#1'\n- expert: critic", &["Line 3:", "\"critic#temp#1\""]),
    ("plan:\n- parallel: []", &["Line 2:", "empty"]),
    ("plan:\n- all_experts: true", &["Line 2:", "calls nobody"]),
    ("plan:\n- manual:\n    author: Chair", &["Line 3:", "\"manual\" lacks the key \"content\""]),
    ("plan:\n- expert: 'far#ext#1'", &["Line 2:", "far#ext#1", "api_url"]),
    ("plan:\n- expert: 'a#ext#1'\n  api_url: 'http://a.invalid'\n  headers: {x: \"a\\nb\"}", &["Line 2:", "headers"]),
    ("plan:\n- expert: 'a#temp#1'\n  model: gpt-0", &["Line 3:", "gpt-0", "stand-in"]),
    ("plan:\n- {id: a, expert: 'a#temp#1'}\n- {id: a, expert: 'b#temp#1'}", &["Line 3:", "\"a\" is a duplicate"]),
    ("plan:\n- {id: a, expert: 'a#temp#1'}\n- {expert: 'b#temp#1'}", &["Line 3:", "step 2 has no \"id\""]),
    (
        "plan:\n- {id: moor, expert: 'a#temp#1'}\n- id: b\n  approve: true\n  depends_on:\n  - mor",
        &["Line 6:", "\"b\"", "\"mor\"", "\"moor\""],
    ),
    (
        "plan:\n- {id: a, depends_on: b, approve: x}\n- {id: b, depends_on: a, approve: x}",
        &["Line 2:", "cycle: a → b → a"],
    ),
    ("plan: [{id: a, approve: x}]\nedges:\n- [a, z]", &["Line 3:", "target \"z\""]),
    (
        "plan: [{id: a, approve: x}]\nconditional_edges:\n- {source: a, condition: always, then: a}",
        &["Line 1:", "can never start"],
    ),
    (
        "plan: [{id: a, approve: x}]\nconditional_edges:\n- {source: a, condition: 'last_post_contain:x', then: __end__}",
        &["Line 3:", "last_post_contains"],
    ),
    ("plan:\n\t- expert: 'a#temp#1'", &["Line 2:", "indent with spaces"]),
];

#[tokio::test]
async fn a_faulty_workflow_is_refused_with_its_line_before_anything_is_stored() {
    let (stage, api) = serving().await;
    let bomb = format!("a: &a {}\nplan: [{}]", "x".repeat(1 << 20), "{approve: *a},".repeat(100));
    let (large, deep) = ("#".repeat(5 << 20), format!("plan: {}", "[".repeat(1 << 20)));
    let limits: [(&str, &[&str]); 3] = [(&bomb, &["aliases"]), (&large, &["4 MB"]), (&deep, &["brackets"])];
    for (yaml, words) in FAULTY.into_iter().chain(limits) {
        let body = json!({"question": "q", "name": "n", "schedule_yaml": yaml, "yaml_source": format!("{yaml}\n")});
        for path in ["/topics", "/workflows", "/layouts/from-yaml"] {
            api.post(path, &body).await.assert_detail(400, words);
        }
    }
    assert_eq!(
        (api.get("/topics").await.json, api.get("/workflows").await.json),
        (json!([]), json!({"workflows": []}))
    );
    assert!(stage.model.asked().is_empty());
}

#[tokio::test]
async fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let stage = Stage::bare().await;
    let utf16 = Vec::from_iter(format!("\u{feff}{DAG}").encode_utf16().flat_map(u16::to_le_bytes));
    let merged = DAG
        .replace("{id: route, expert: \"creative#temp#1\",", "{<<: *maker, id: route,")
        .replace("plan:\n", "maker: &maker {expert: 'creative#temp#1'}\nplan:\n");
    let variants = [
        format!("\u{feff}{}", DAG.replace('\n', "  \r\n\r\n")).into_bytes(),
        DAG.replace("discussion: false", "---\nDiscussion: No")
            .replace("expert:", "Expert:")
            .replace("data#temp", " Data#TEMP")
            .into_bytes(),
        merged.into_bytes(),
        format!("```yaml\n{DAG}```").into_bytes(),
        utf16,
    ];
    let check = async |content: Vec<u8>| {
        stage.write("flow.yaml", content);
        stage.cli(&["oasis", "check", stage.path("flow.yaml").to_str().unwrap()]).await
    };
    let clean = check(DAG.into()).await;
    assert_holds(&clean, &["Steps: 5. Experts: 5.", "[route] Creative: draw → plan", "5 model calls"]);
    for variant in variants {
        assert_eq!(check(variant).await, clean);
    }
}

#[tokio::test]
async fn free_steps_cannot_fill_the_store() {
    let (_stage, api) = serving().await;
    let note = |id: usize, bytes: usize| format!("{{id: {id}, manual: {{content: {}}}}},", "x".repeat(bytes));
    for plan in [note(0, 1 << 20), String::from_iter((0..1500).map(|id| note(id, 1)))] {
        let yaml = format!("version: 2\nrepeat: true\nmax_repeat: 9\nplan: [{plan}]");
        api.post("/topics", json!({"question": "q", "schedule_yaml": yaml}))
            .await
            .assert_detail(400, &["fewer rounds"]);
    }
    let edges = "edges: [[0, 1]]\nconditional_edges: [{source: 1, condition: always, then: 1}]";
    let topic = api.run(&format!("plan: [{}{}]\n{edges}", note(0, 1), note(1, 1 << 20)), json!({})).await;
    assert_eq!((&topic["status"], &topic["post_count"]), (&json!("error"), &json!(8)));
}
