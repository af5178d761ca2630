//! Teams in a chat: templates, binding, rules, members and the board.

use crate::support::*;

const DRAFT: &str = "```toml\n[template]\nname = \"bakers\"\ncommand = [\"sh\"]\n[template.leader]\nname = \"chef\"\n\
    [[template.agents]]\nname = \"taster\"\nrole = \"Tastes **all**.\"\n```";

#[tokio::test]
async fn a_template_is_deployed_by_taps_and_its_members_speak_under_their_own_names() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.press(&user.ask("/team new", "Pick a kind").await, "Engineering");
    user.press(&user.sees("Software team").await, "Software team");
    user.press(&user.sees("It delivers").await, "Deploy");
    assert_holds(&user.sees("now goes to software-dev").await.text, &["🧭 tech-lead 👑", "own agents stand in"]);
    user.ask("/rule Use tabs", "Rule added for software-dev").await;
    user.ask("/team set intro: I run a bakery", "Changed.").await;
    assert!(stage.model.asked().is_empty());
    stage.model.answers([Answer::delegate(&[("@Backend-Dev", "Write the API")])]);
    assert_holds(&user.ask("/team Build a shop", "The report is ready.").await.text, &["🧭 tech-lead"]);
    user.sees("⚙️ backend-dev · Write the API\nwork of backend-dev").await;
    let asked = stage.model.asked();
    assert_holds(asked[0].system(), &["Use tabs", "I run a bakery", "Deliverable: Working code", "- devops: "]);
    assert_holds(asked[1].system(), &["Use tabs", "validate input at the boundary"]);
    assert!(!asked[1].system().contains("bakery"));

    user.ask("@devops: how is it run?", "work of devops").await;
    user.ask("hello", "re: hello").await;
    assert!(!stage.model.last_asked().system().contains("Use tabs"));
    assert_holds(
        &user.ask("/team new software-dev", "goes to software-dev 2").await.text,
        &["tech-lead 2", "devops 2"],
    );
    user.ask("@devops 2 and you?", "work of devops 2").await;
    stage.telegram.private(OPERATOR).ask("/team show software-dev", "There is no team").await;
}

#[tokio::test]
async fn a_drafted_team_is_deployed_on_a_tap_and_runs_no_program() {
    let mut stage = super::stage().await;
    stage.start();
    stage.model.answers([Answer::text("[template]\nname = \"bakers\""), Answer::text(DRAFT)]);
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team new softwar-dev", "Did you mean \"software-dev\"?").await;
    let draft = user.ask("/team new people who bake bread", "Tastes **all**.").await;
    assert_holds(stage.model.last_asked().last(), &["template.leader"]);
    assert_eq!(stage.cli(&["team", "discover", "--json"]).await, "[]");
    user.press(&draft, "Deploy");
    user.sees("now goes to bakers").await;
    assert_eq!(
        column(&stage.cli_json(&["team", "status", "bakers"]).await["members"], "runtime"),
        ["native", "native"]
    );
}

#[tokio::test]
async fn a_topic_binds_to_a_team_that_only_admins_change() {
    let stage = Stage::serving().await;
    let [admin, member] = [OPERATOR, FRIEND].map(|id| stage.telegram.in_group(GROUP, id).in_topic(7));
    member.ask("/team new strategy-room", "admin").await;
    admin.press(&admin.ask("/team new strategy-room", "now goes to").await, "Let it take all messages");
    admin.sees("Every message here").await;
    stage.model.answers([Answer::text("We go north.")]);
    member.ask("@caravan_bot list", "We go north.").await;
    assert_holds(stage.model.last_asked().system(), &["strategy-lead"]);
    stage.telegram.in_group(GROUP, FRIEND).in_topic(8).ask("@caravan_bot hello", "re: ").await;
}

#[tokio::test]
async fn members_are_hired_changed_and_let_go_and_a_team_is_put_away() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/team new blank", "New Team").await;
    user.ask("/team Anything", "has no members").await;
    user.ask("/team hire risk-mapper", "risk-mapper 👑").await;
    user.ask("/team hire devops", "devops").await;
    user.ask("/team set @devops universal yes", "devops 👑").await;
    user.ask("/team set @risk-mapper runtime sh", "the operator's").await;
    user.ask("/team set repo /tmp", "CARAVAN_RUNTIME_USERS").await;
    user.ask("/team set @nobody emoji x", "has no member").await;
    user.ask("/team set budget lots", "must be a number").await;
    assert_holds(&user.ask("/team new code-review", "goes to code-review").await.text, &["devops 👑"]);
    user.ask("/team fire devops", "lead-reviewer 👑").await;
    user.ask("/team archive New Team", "is archived").await;
    user.ask("/team run new team Go", "is archived or").await;
    user.press(&user.ask("/team delete", "Delete code-review").await, "Delete with its agents");
    user.sees("code-review is deleted").await;
    user.ask("/team list", "Teams here: 1").await;
    user.ask("/team help", "takes a goal, or").await;
    user.ask("/team set name = My crew", "Changed.").await;
    assert!(stage.model.asked().is_empty());
    user.ask("/team set name ideas for my bakery", "The report is ready.").await;
    user.ask("/team show", "My crew").await;
}

#[tokio::test]
async fn the_board_is_one_card_that_follows_the_tasks() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(OPERATOR);
    user.ask("/team board", "⏳ 0").await;
    stage.cli(&["task", "create", "general", "**Paint** it"]).await;
    user.sees("**Paint** it").await;
    assert_eq!(user.count("general"), 1);
}

#[tokio::test]
async fn a_bots_own_team_is_made_for_each_person() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", "bots:\n  telegram:\n    team: strategy-room\n");
    stage.start();
    stage.model.script(|asked| Answer::text(&format!("seen {}", asked.all().matches("secret of").count())));
    stage.telegram.private(FRIEND).ask("The secret of a friend", "seen 1").await;
    stage.telegram.private(OPERATOR).ask("Hello", "seen 0").await;
    assert_holds(stage.model.last_asked().system(), &["strategy-lead"]);
}
