//! `/rule`.

use crate::support::*;

#[tokio::test]
async fn a_rule_costs_no_call_outlives_a_restart_and_reaches_every_agent() {
    let mut stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/RULE  - Use *metric* units", "Rule added: Use *metric* units").await;
    user.ask("/rule use *METRIC* units", "already a rule").await;
    assert!(stage.model.asked().is_empty());
    stage.restart().await;
    user.ask("/new", "rules still hold").await;
    user.ask("hello", "re: hello").await;
    user.ask("/oasis why?", "verdict is").await;
    user.ask("/team do it", "report is ready").await;
    assert!(stage.model.asked().iter().all(|asked| asked.system().ends_with(":\n- Use *metric* units")));
}

#[tokio::test]
async fn the_bare_command_lists_rules_with_buttons_that_remove_them() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    user.ask("/rule", "no rules yet").await;
    user.ask("/rule • Be brief\n\n* Be kind", "2 rules added").await;
    let list = user.ask("/rule", "1. Be brief\n2. Be kind").await;
    user.press(&list, "Be brief");
    assert_eq!(user.sees("1. Be kind").await.id, list.id);
    user.press(&list, "Be brief");
    user.ask("hello", "re: hello").await;
    assert!(stage.model.last_asked().system().ends_with(":\n- Be kind"));
}

#[tokio::test]
async fn lookalikes_are_ordinary_messages() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    for text in ["/rules", "/rule: be brief", "/usr/bin is a folder"] {
        user.ask(text, &format!("re: {text}")).await;
    }
}

#[tokio::test]
async fn rules_past_the_limit_are_refused_whole() {
    let stage = Stage::serving().await;
    let user = stage.telegram.private(FRIEND);
    let lines = |count: usize| (0..count).map(|number| format!("\nrule {number}")).collect::<String>();
    user.ask(&format!("/rule{}", lines(101)), "Not added: a chat can have 100 rules").await;
    user.ask(&format!("/rule{}", lines(100)), "100 rules added").await;
    assert_eq!(user.ask("/rule", "100. rule 99").await.buttons.len(), 100);
}
