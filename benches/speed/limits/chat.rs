//! The limits on messages, runs, answers and tools.

use serde_json::json;

use super::{MB, Trials, check};
use crate::support::{self, Answer, Api, OPERATOR, Stage};

async fn messages(trials: &mut Trials) {
    for (name, text, count, refusal) in [
        ("Messages that wait: 200 of 900", "hello", 900, "200 messages are waiting"),
        ("Runs at once: 5 of 50", "/oasis Open?", 50, "5 runs are going"),
    ] {
        let flood = async |stage: &Stage, _: &Api| {
            stage.model.script(|_| Answer::never());
            let user = stage.telegram.private(OPERATOR);
            (0..count).for_each(|number| _ = user.say(&format!("{text} {number}")));
            user.sees(refusal).await;
            check(stage.model.asked().len() <= 5 * 4, stage.model.asked().len())
        };
        trials.run(name, flood).await;
    }
    let flood = async |stage: &Stage, _: &Api| {
        let member = stage.telegram.in_group(support::GROUP, OPERATOR);
        (0..10_000).for_each(|number| _ = member.say(&format!("In passing {number}")));
        (0..10).for_each(|_| _ = member.say("@caravan_bot hello"));
        member.sees("more than 120 messages a minute").await;
        Ok(())
    };
    trials.run("Messages from one person: 1000 of 10000", flood).await;
    let steers = async |stage: &Stage, _: &Api| {
        stage.model.script(|_| Answer::never());
        let user = stage.telegram.private(OPERATOR);
        user.say("/oasis Open?");
        stage.model.is_asked(1).await;
        (0..21).for_each(|number| _ = user.say(&format!("/steer {number}")));
        user.sees("steered 20 times").await;
        check(user.count("Noted") == 20, user.count("Noted"))
    };
    trials.run("Steers: 20, and one more", steers).await;
}

async fn answers_and_tools(trials: &mut Trials) {
    let long_answer = async |stage: &Stage, api: &Api| {
        stage.model.answers([Answer::text(&format!("{} ", "x".repeat(1000)).repeat(5000))]);
        let length = api.ask("caravan", "hello").await.text().len();
        check(length < MB, length)
    };
    trials.run("A model's answer of 5 MB", long_answer).await;
    for (name, command, count) in [
        ("A command that prints without end", "yes", 1),
        ("Commands that print without end: 16 in a turn", "yes", 16),
        ("A command that writes without end", "yes > a", 1),
    ] {
        let run = async |stage: &Stage, _: &Api| {
            let calls = (0..count).map(|number| json!(["run_command", {"command": format!("{command} # {number}")}]));
            let results = stage.use_tools(&stage.telegram.private(OPERATOR), calls.collect()).await;
            check(results.len() == count && results.iter().all(|result| result.len() < MB), results.len())
        };
        trials.run(name, run).await;
    }
}

async fn verbs(trials: &mut Trials) {
    for (name, limit, verb, refusal) in [
        ("Snapshots", 100, ["team", "snapshot", "t"].as_slice(), "at most 100 snapshots"),
        ("Unread messages", 1000, &["inbox", "send", "t", "ann", "Hello"], "holds 1000 unread"),
    ] {
        let fill = async |stage: &Stage, api: &Api| {
            api.post("/api/teams/t/agents", json!({"agentId": "ann", "agentName": "ann"})).await;
            for number in 0..1000 {
                api.post("/api/team/t/task", json!({"subject": format!("Task {number}")})).await;
            }
            for _ in 0..limit {
                stage.cli(verb).await;
            }
            let told = stage.run(verb).fails().await;
            check(told.replace(',', "").contains(refusal), told)
        };
        trials.run(&format!("{name}: {limit}, and one more"), fill).await;
    }
}

pub async fn run(trials: &mut Trials) {
    messages(trials).await;
    answers_and_tools(trials).await;
    verbs(trials).await;
}
