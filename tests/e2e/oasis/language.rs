//! What each form of plan runs, in what order, and what each expert is shown.

use serde_json::json;

use super::*;
use crate::support::model::Piece;

#[tokio::test]
async fn a_linear_plan_runs_in_order_and_ends_in_all_its_posts_uncut() {
    let (stage, api) = serving().await;
    let long = "word ".repeat(1000) + "end";
    stage.model.on_tasks([("name", Answer::text(&long))]);
    let yaml = "version:1\ndiscussion: no\ncolour: ignored\nplan:\n- {expert: 'creative#temp#1', instruction: name}\n- manual: {content: 3.10}\n- {expert: 'nobody#temp#x', instruction: rank}";
    let topic = api.run(yaml, json!({})).await;
    assert_eq!(
        topic["conclusion"],
        format!("【Creative#temp#1】\n{long}\n\n【moderator】\n3.10\n\n【nobody#temp#2】\ndid rank")
    );
    assert_eq!([&topic["current_round"], &topic["max_rounds"], &topic["calls"]], [3, 3, 2]);
    let [first, second] = stage.model.asked().try_into().unwrap();
    assert_holds(&first.all(), &["nobody has put on the table", "The ferry question"]);
    assert_holds(second.last(), &["The ferry question", &long, "#2 moderator: 3.10"]);
    assert_eq!(
        (&first.0["temperature"], &second.0["temperature"], &first.0["tools"]),
        (&json!(0.9), &json!(null), &json!(null))
    );
}

#[tokio::test]
async fn a_step_starts_the_moment_its_own_dependencies_end() {
    let (stage, api) = serving().await;
    let latch = Latch::default();
    stage.model.on_tasks([("license", Answer::held("", &latch, "a licence"))]);
    let topic = api.convene(DAG, json!({})).await;
    stage.model.is_asked(4).await;
    assert_eq!(sorted(stage.model.tasks()), ["count", "doubt", "draw", "license"]);
    assert_holds(stage.model.asked_to("draw").last(), &["Harbour: Two boats", "did count"]);
    latch.open();
    let topic = api.outcome(&topic).await;
    assert_holds(
        stage.model.asked_to("merge").last(),
        &["Two boats", "did count", "a licence", "did doubt", "did draw"],
    );
    assert_eq!(
        (&topic["status"], &topic["current_round"], stage.model.asked().len()),
        (&json!("concluded"), &json!(5), 5)
    );
}

#[tokio::test]
async fn a_discussion_is_the_default_and_takes_groups_the_whole_pool_and_short_names() {
    let (stage, api) = serving().await;
    let yaml = r#"
plan:
  - manual: {author: Chair, content: "One boat or two?"}
  - parallel: [{expert: "economist#temp#1", instruction: price}, "common_person#temp#1", "common_person#temp#2"]
  - manual: {content: "Fuel is dear.", reply_to: 1}
  - all_experts: false
  - {expert: Economist, instruction: revise}
"#;
    let topic = api.run(yaml, json!({})).await;
    let (posts, asked) = (&topic["posts"], stage.model.asked());
    assert_eq!((&topic["conclusion"], asked.len()), (&json!("The verdict is yes."), 8));
    let everyone = ["Economist#temp#1", "Everyday person#temp#1", "Everyday person#temp#2"];
    assert_eq!(sorted(column(posts, "author")[5..8].to_vec()), everyone);
    assert_eq!(column(posts, "reply_to")[..6], ["null", "1", "1", "1", "1", "5"]);
    assert_eq!((&posts[0]["upvotes"], &posts[8]["author"]), (&json!(3), &json!(everyone[0])));
    assert_eq!(asked[..3].iter().filter(|asked| asked.task().is_some()).count(), 1);
    let shown = stage.model.asked_to("revise").contents("user").concat();
    assert_holds(&shown, &["Fuel is dear.", "Everyday person#temp#2 in round 2", "Votes on #1"]);
    assert!(!shown.contains("Economist in round"));
    assert_holds(asked[7].last(), &["9 posts", "One boat or two?"]);
}

const REPEATED: &str = "repeat: true\nplan:\n- expert: 'entrepreneur#temp#1'\n- parallel: ['economist#temp#1', 'critical#temp#1', 'data#temp#1']";

#[tokio::test]
async fn a_repeated_plan_runs_its_rounds_or_stops_early_and_keeps_each_prompts_start() {
    let (stage, api) = serving().await;
    let early = api.run(REPEATED, json!({"early_stop": true})).await;
    assert_eq!([&early["current_round"], &early["max_rounds"], &early["calls"]], [2, 5, 9]);
    let whole = api.run(REPEATED, json!({"max_rounds": 3})).await;
    assert_eq!([&whole["current_round"], &whole["max_rounds"], &whole["calls"]], [3, 3, 13]);
    for name in ["Entrepreneur", "Economist", "Critic", "Analyst"] {
        let bodies = Vec::from_iter(
            stage.model.bodies().into_iter().skip(9).filter(|body| body.contains(&format!("You are {name},"))),
        );
        assert!(
            bodies.len() == 3 && bodies.windows(2).all(|pair| pair[1].starts_with(pair[0].strip_suffix("]}").unwrap())),
            "{bodies:#?}"
        );
    }
    let executed = api.run(REPEATED, json!({"max_rounds": 2, "discussion": false, "early_stop": true})).await;
    assert_eq!((&executed["calls"], &executed["discussion"]), (&json!(8), &json!(false)));
}

#[tokio::test]
async fn conditions_choose_the_way_in_each_pass() {
    let (stage, api) = serving().await;
    let steps =
        ["gate", "few", "many", "sum", "bye"].map(|id| format!("{{id: {id}, manual: {{content: {id}}}}}")).join(",");
    let edges = r#"
conditional_edges:
  - {source: gate, condition: "post_count_gte:4", then: many, else: few}
  - {source: few, condition: always, then: sum}
  - {source: many, condition: "last_post_not_contains:MANY", then: sum}
  - {source: many, condition: "something else", then: bye}
  - {source: sum, condition: "!post_count_lt:4", then: __end__, else: bye}
"#;
    let topic =
        api.run(&format!("repeat: true\nmax_repeat: 2\nplan: [{steps}]{edges}"), json!({"max_rounds": 9})).await;
    assert_eq!(column(&topic["posts"], "content"), ["gate", "few", "sum", "bye", "gate", "many", "sum"]);
    assert!(stage.model.asked().is_empty() && topic["status"] == "concluded");
}

const LOOP: &str = r#"
version: 2
discussion: false
plan:
  - {id: note, manual: {content: "Keep it short"}}
  - {id: brief, expert: "data#temp#1", instruction: brief}
  - {id: draft, expert: "creative#temp#1", instruction: draft}
  - {id: check, expert: "critical#temp#1", instruction: check}
  - {id: pick, expert: "common_person#temp#1", selector: true, instruction: pick}
  - {id: sign, expert: "creative#temp#2", instruction: sign}
  - {id: mail, expert: "creative#temp#3", instruction: mail}
edges: [[note, brief], {source: brief, target: draft}, [draft, check], [sign, __end__]]
conditional_edges: [{source: check, condition: "last_post_contains:FINE", then: pick, else: draft}]
selector_edges: [{source: pick, choices: {2: mail, 1: sign, 3: __end__}}]
"#;

#[tokio::test]
async fn a_loop_hands_its_feedback_back_and_a_selector_picks_the_branch() {
    let (stage, api) = serving().await;
    for (choice, last) in [
        ("[oasis reply choose 1] no, [OASIS reply choose 2]", "mail"),
        ("hm", "sign"),
        ("[oasis reply choose 7]", "pick"),
    ] {
        let (before, mut verdicts) = (stage.model.asked().len(), ["too long, not fine", "FINE as it is"].into_iter());
        stage.model.script(move |asked| match asked.task() {
            Some("check") => Answer::text(verdicts.next().unwrap()),
            Some("pick") => Answer::text(choice),
            _ => Answer::usual(asked),
        });
        assert_eq!(api.run(LOOP, json!({})).await["status"], "concluded");
        let mut order = vec!["brief", "draft", "check", "draft", "check", "pick", last];
        order.dedup();
        assert_eq!(stage.model.tasks()[before..], order);
    }
    assert_holds(&stage.model.asked_to("draft").all(), &["Keep it short", "did brief", "too long"]);
    assert_holds(
        stage.model.asked_to("pick").last(),
        &["1. sign", "2. mail", "3. nothing more", "[oasis reply choose N]"],
    );
    assert_holds(stage.model.asked_to("mail").last(), &["FINE as it is"]);
    assert!(!stage.model.asked_to("check").all().contains("did brief"));
}

#[tokio::test]
async fn a_join_in_a_loop_runs_once_for_both_its_branches() {
    let (stage, api) = serving().await;
    let steps = ["start", "fan", "slow", "fast", "join"]
        .map(|id| format!("{{id: {id}, expert: '{id}#temp#1', instruction: {id}}}"))
        .join(",");
    let edges = "edges: [[start, fan], [fan, slow], [fan, fast], [slow, join], [fast, join]]";
    stage.model.on_tasks([("slow", Answer::text("late").after(Piece::Sleep(std::time::Duration::from_millis(100))))]);
    let yaml = format!(
        "discussion: false\nplan: [{steps}]\n{edges}\nconditional_edges: [{{source: join, condition: 'post_count_lt:6', then: fan}}]"
    );
    let topic = api.run(&yaml, json!({})).await;
    assert_eq!(column(&topic["steps"], "id"), ["start", "fan", "slow", "fast", "join", "fan", "slow", "fast", "join"]);
}

#[tokio::test]
async fn an_endless_loop_and_a_step_that_never_ran_are_reported() {
    let (_stage, api) = serving().await;
    let plan = format!(
        "plan: [{}]",
        ["a", "b", "c", "d", "e"].map(|id| format!("{{id: {id}, manual: {{content: {id}}}}}")).join(",")
    );
    let jump = |from, to| format!("conditional_edges: [{{source: {from}, condition: always, then: {to}}}]");
    let narrow =
        api.run(&format!("{plan}\nedges: [[a, b], [b, c], [c, d], [d, e]]\n{}", jump("e", "b")), json!({})).await;
    assert_eq!((&narrow["status"], &narrow["post_count"]), (&json!("concluded"), &json!(200)));
    assert_holds(narrow["conclusion"].as_str().unwrap(), &["A loop was left after 200"]);
    let wide =
        api.run(&format!("{plan}\nedges: [[a, b], [b, c], [b, d], [b, e]]\n{}", jump("b", "b")), json!({})).await;
    assert_eq!((&wide["status"], &wide["post_count"]), (&json!("error"), &json!(500)));
    let edges =
        "edges: [[b, d], [c, d], [d, e]]\nconditional_edges: [{source: a, condition: always, then: b, else: c}]";
    assert_holds(
        api.run(&format!("{plan}\n{edges}"), json!({})).await["conclusion"].as_str().unwrap(),
        &["never ran", ": d."],
    );
}

#[tokio::test]
async fn a_long_run_shows_each_expert_the_latest_posts_and_what_it_depends_on() {
    let (stage, api) = serving().await;
    let notes = (1..=300).map(|number| {
        format!("- {{id: n{number}, depends_on: n{}, manual: {{content: note{number}.}}}}\n", number - 1)
    });
    let last = "- {id: z, depends_on: [n300, n0], expert: 'data#temp#1', instruction: sum}";
    api.run(
        &format!(
            "discussion: false\nplan:\n- {{id: n0, manual: {{content: origin}}}}\n{}{last}",
            String::from_iter(notes)
        ),
        json!({}),
    )
    .await;
    let asked = stage.model.asked_to("sum");
    assert_holds(asked.last(), &["origin", "101 earlier posts are left out", "note101.", "note300."]);
    assert!(!asked.last().contains("note100."));
}
