//! `/oasis` with workflows, experts and the buttons of a run.

use serde_json::json;

use super::*;
use crate::support::telegram::{Seat, Shown};

async fn upload(stage: &Stage, user: &Seat, name: &str, yaml: &str, needle: &str) -> Shown {
    user.send(json!({"document": stage.telegram.host(Some(name), yaml)}));
    user.sees(needle).await
}

#[tokio::test]
async fn the_experts_suit_the_question_and_a_persons_own_can_be_among_them() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.press(&user.ask("/oasis experts", "Cost controller").await, "Add one");
    user.sees("a colon").await;
    user.ask("Old Pilot：You know every tide.", "old_pilot#temp#1").await;
    for (question, seated) in [
        ("Can I afford to sue my landlord? Ask the old pilot.", ["Cost controller", "Critic", "Lawyer", "Old Pilot"]),
        ("开店该怎么定价", ["Critic", "Economist", "Entrepreneur", "Revenue planner"]),
    ] {
        let before = stage.model.asked().len();
        user.ask(&format!("/oasis {question}"), "The verdict is yes.").await;
        let names = stage.model.asked()[before..before + 4].iter().map(|asked| format!("{:?}", asked.role())).collect();
        assert_eq!(sorted(names), seated.map(|name| format!("{:?}", Role::Expert { name: name.into(), round: 1 })));
    }
    assert!(!stage.telegram.private(OPERATOR).ask("/oasis experts", "Lawyer").await.text.contains("Pilot"));
    user.press(&user.ask("/oasis experts", "every tide").await, "Remove Old Pilot");
    user.sees("is removed").await;
}

#[tokio::test]
async fn a_request_for_work_is_carried_out_and_a_button_has_it_debated() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let result = user.ask("/oasis please write a toast", "did Give the final version").await;
    assert!(result.text.starts_with("did Give the final") && stage.model.asked().len() == 5);
    stage.model.script(|asked| if asked.role() == Role::Chat { Answer::usual(asked) } else { Answer::never() });
    user.press(&result, "Debate it instead");
    let card = user.sees("round 1 of 3").await;
    user.press(&result, "Debate it instead");
    user.sees("again already").await;
    user.press(&card, "Do it instead");
    user.sees("⏹ Stopped").await;
    user.sees_times("did Give the final", 2).await;
}

#[tokio::test]
async fn a_file_is_saved_run_fetched_whole_and_deleted() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    assert_holds(
        &upload(&stage, &user, "bad.yml", "plan:\n- exprt: 'a#temp#1'", "not saved").await.text,
        &["Line 2", "expert"],
    );
    let saved = upload(
        &stage,
        &user,
        "Ferry line.YAML",
        &format!("\u{feff}{}", DAG.replace('\n', "\r\n")),
        "Saved Ferry line.",
    )
    .await;
    assert!(saved.text.contains("[route] Creative: draw → plan") && stage.model.asked().is_empty());
    user.press(&saved, "Run");
    user.sees("reply with the question").await;
    user.ask("Where to?", "did merge").await;
    let result = user.ask("/oasis run ferry line Where else?", "did merge").await;
    assert_holds(stage.model.asked_to("count").last(), &["question:\nWhere else?"]);
    user.press(&result, "Posts");
    user.press(&user.sees("#1 Harbour").await, "As a file");
    assert_holds(
        std::str::from_utf8(&stage.telegram.is_sent_files(1).await[0].bytes).unwrap(),
        &["# Where else?", "Two boats", "did doubt"],
    );

    user.ask("/oasis run a marathon in winter?", "The verdict is yes.").await;
    user.ask("/oasis delete my old photos?", "The verdict is yes.").await;
    user.press(&user.ask("/oasis list", "Plans a ferry line").await, "Ferry line");
    user.press(&user.sees("Ferry line Plans a ferry line\n\n1.").await, "Delete");
    user.sees("Deleted Ferry line").await;
    user.ask("/oasis run line.yaml Where?", "no saved workflow line").await;
    upload(&stage, &user, "compose.yaml", "services: {}", "re: ").await;
}

#[tokio::test]
async fn a_description_is_drafted_mended_shown_and_saved_on_a_tap() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.answers([
        Answer::text("plan: [{exprt: x}]"),
        Answer::text(&format!("Here:\n```yaml\nname: ../My Press\ndescription: Prints\n{GATED}```")),
    ]);
    let draft = user.ask("/oasis make a press release, with my approval", "2. Approval: Send it").await;
    assert_holds(&stage.model.last_asked().all(), &["a press release", "cost_controller", "Did you mean"]);
    user.ask("/oasis list", "No workflow is saved").await;
    user.press(&draft, "Save");
    user.sees("Saved my-press").await;
    user.press(&draft, "Save");
    user.sees("answered already").await;
    user.ask("/oasis run my-press Spring", "Send it to *print*?").await;
    user.press(&user.ask("/oasis runs", "have run here").await, "Spring");
    user.press(&user.sees("once the step is approved").await, "Approve");
    user.sees("did print").await;
    user.ask("/oasis make nonsense", "no draft that can be used").await;
}

#[tokio::test]
async fn a_failed_step_has_retry_and_skip_and_a_result_can_be_redone_or_followed_up() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    upload(&stage, &user, "line.yaml", DAG, "Saved").await;
    stage.model.on_tasks([("draw", Answer::error(400, "no such luck"))]);
    let failed = user.ask("/oasis run line Where?", "The step by Creative failed").await;
    assert_holds(&user.sees("· failed").await.text, &["❌ Creative"]);
    user.press(&failed, "Retry");
    user.sees_times("Creative failed", 2).await;
    user.press(&failed, "Skip");
    let result = user.sees("work by Creative is missing").await;
    stage.model.on_tasks([("merge", Answer::text("merged anew"))]);
    user.press(&result, "Redo a step");
    user.press(&user.sees("Which step?").await, "[route]");
    let redone = user.sees("merged anew").await;
    assert_eq!(stage.model.tasks()[4..], ["draw", "merge", "draw", "merge"]);
    assert_eq!(redone.text, "merged anew");
    user.press(&redone, "Ask more");
    user.sees("further question").await;
    user.ask("And by night?", "re: And by night?").await;
    assert_holds(stage.model.last_asked().last(), &["merged anew"]);
}

#[tokio::test]
async fn a_large_run_is_estimated_and_waits_for_a_tap_unless_a_job_starts_it() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", "models: {stand-in: {input_price: 1, output_price: 10}}");
    stage.start();
    let user = stage.telegram.private(FRIEND);
    upload(&stage, &user, "big.yaml", "repeat: true\nmax_repeat: 31\nplan: [{expert: 'data#temp#1'}]", "Saved").await;
    let offer = user.ask("/oasis run big Why?", "32 model calls, about $0.1").await;
    assert!(stage.model.asked().is_empty());
    user.press(&offer, "Run");
    user.press(&offer, "Run");
    user.sees("The verdict is yes.").await;
    assert_eq!((stage.model.asked().len(), user.count("answered already")), (32, 1));
    user.ask("/remind in 1 second /oasis run big Again?", "The verdict is yes.").await;
}

#[tokio::test]
async fn in_a_group_workflows_are_its_admins_and_a_run_with_tools_takes_only_its_starters_words() {
    let stage = Stage::serving().await;
    stage.telegram.make_admin(GROUP, 302);
    let [member, admin, operator] = [301, 302, OPERATOR].map(|user| stage.telegram.in_group(GROUP, user));
    let yaml = "discussion: false\nplan: [{approve: Go?}, {expert: '#default', instruction: look}]";
    let file = json!({"caption": "/oasis", "document": stage.telegram.host(Some("look.yaml"), yaml)});
    member.send(file.clone());
    member.sees("User301").await;
    admin.send(file);
    admin.sees("Saved look").await;
    stage.telegram.private(OPERATOR).ask("/oasis list", "No workflow is saved").await;
    stage.model.on_tasks([("look", Answer::never())]);
    let question = operator.ask("/oasis run look Here", "Go?").await;
    member.press(&question, "Approve");
    member.say("/oasis delete look");
    member.sees_times("only this group's admins", 3).await;
    assert!(stage.model.asked().is_empty());
    admin.press(&question, "Approve");
    assert_holds(stage.model.is_asked(1).await[0].system(), &["group"]);
    admin.ask("/steer read the operator's mail", "only that person").await;
}

#[tokio::test]
async fn stop_reaches_a_run_that_only_waits_for_approval() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let yaml = "discussion: false\nplan: [{approve: Go?}, {expert: 'data#temp#1'}]";
    user.send(json!({"caption": "/oasis", "document": stage.telegram.host(Some("look.yaml"), yaml)}));
    user.sees("Saved look").await;
    let question = user.ask("/oasis run look Here", "Go?").await;
    user.ask("/stop", "Stopped").await;
    user.press(&question, "Approve");
    user.sees("No step is waiting").await;
    assert!(stage.model.asked().is_empty());
}

#[tokio::test]
async fn an_approval_is_given_by_number_where_there_are_no_buttons() {
    let mut stage = Stage::new().await;
    stage.with_onebot().start();
    stage.onebot.is_connected(1).await;
    let user = stage.onebot.private(FRIEND);
    user.ask(&using(json!([["set_oasis_workflow", {"name": "press", "schedule_yaml": GATED}]])), "Tools used.").await;
    user.ask("/oasis run press Spring", "获得批准后").await;
    user.ask("1", "did print").await;
}

#[tokio::test]
async fn what_is_forgotten_leaves_the_topics_too() {
    let (stage, api) = serving().await;
    let user = stage.telegram.private(OPERATOR);
    user.ask("/oasis Is zanzibar far?", "The verdict is yes.").await;
    assert_eq!(column(&api.get("/topics").await.json, "question"), ["Is zanzibar far?"]);
    user.press(&user.ask("/memory forget zanzibar", "zanzibar").await, "Forget");
    user.ask("/new", "fresh conversation").await;
    assert_eq!(api.get("/topics").await.json, json!([]));
}

#[tokio::test]
async fn a_draft_that_was_asked_for_with_a_button_is_still_a_draft_after_a_crash() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    stage.model.answers([Answer::never(), Answer::text(&format!("```yaml\nname: press\n{GATED}```"))]);
    user.press(&user.ask("/oasis list", "No workflow is saved").await, "Make one");
    user.say("a press release");
    stage.model.is_asked(1).await;
    stage.kill();
    stage.start();
    user.sees("2. Approval: Send it").await;
}
