//! Reads what an agent asks of others: from its tool calls, or from tags in its answer. Prose never delegates.

use serde::Deserialize;

use crate::models::{Reply, ToolCall};

/// A task with so many above it cannot delegate.
pub const MOST_ANCESTORS: usize = 2;
const RISKY_WORDS: &str = "delete deletes deleting deploy deploys deploying publish publishes publishing secret secrets password passwords credential credentials payment wipe";
const RISKY_PHRASES: [&str; 13] = [
    "rm -rf",
    "drop table",
    "force push",
    "force-push",
    "api key",
    "删除",
    "部署",
    "发布到",
    "对外发布",
    "密钥",
    "密码",
    "转账",
    "付款",
];

#[derive(Debug, PartialEq)]
pub enum Ask {
    /// `after` names members whose tasks in the same turn come first.
    Delegate {
        assignee: String,
        task: String,
        after: Vec<String>,
    },
    /// As `Delegate`, after the step of a plan before it.
    Step {
        assignee: String,
        task: String,
    },
    SendBack {
        task: String,
        feedback: String,
    },
    Plan(String),
    Malformed,
}

pub fn is_risky(task: &str) -> bool {
    let task = task.to_lowercase();
    let mut words = task.split(|each: char| !each.is_ascii_alphabetic());
    words.any(|word| RISKY_WORDS.split(' ').any(|risky| risky == word))
        || RISKY_PHRASES.iter().any(|phrase| task.contains(phrase))
}

/// Each with the call that it was made in.
pub fn read(reply: &Reply) -> Vec<(Option<String>, Ask)> {
    match reply.calls.is_empty() {
        true => in_tags(&reply.text).into_iter().map(|ask| (None, ask)).collect(),
        false => {
            reply.calls.iter().map(|call| (Some(call.id.clone()), in_call(call).unwrap_or(Ask::Malformed))).collect()
        }
    }
}

fn in_call(call: &ToolCall) -> Option<Ask> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Names {
        Line(String),
        List(Vec<String>),
    }
    #[derive(Deserialize)]
    struct Arguments {
        assignee: Option<String>,
        task: Option<String>,
        after: Option<Names>,
        task_id: Option<String>,
        feedback: Option<String>,
        plan: Option<String>,
    }
    let Arguments { assignee, task, after, task_id, feedback, plan } = serde_json::from_str(&call.arguments).ok()?;
    let after = match after {
        Some(Names::Line(line)) => line.split([',', '，']).map(str::to_owned).collect(),
        Some(Names::List(names)) => names,
        None => Vec::new(),
    };
    Some(match call.name.as_str() {
        "delegate" => Ask::Delegate { assignee: assignee?, task: task?, after },
        "send_back" => Ask::SendBack { task: task_id?, feedback: feedback? },
        _ => Ask::Plan(plan?),
    })
}

/// In lower case, and with its code blocks blanked out, since a tag there is only quoted. No byte changes its place.
fn unquoted(text: &str) -> String {
    let piece = |(place, piece): (usize, &str)| {
        if place % 2 == 0 { piece.to_ascii_lowercase() } else { " ".repeat(piece.len()) }
    };
    Vec::from_iter(text.split("```").enumerate().map(piece)).join("   ")
}

/// The attribute and the content of each such element. It is found by its closing tag, since models damage the opening one.
fn elements<'a>(text: &'a str, tag: &str, attribute: &str) -> Vec<(&'a str, &'a str)> {
    let (lower, closing, mut start) = (unquoted(text), format!("</{tag}>"), 0);
    let element = |(end, _): (usize, &str)| {
        let from = std::mem::replace(&mut start, end + closing.len());
        let is_opening = |at: &usize| {
            lower[from + at + attribute.len()..end].trim_start().starts_with('=')
                && !lower[..from + at].ends_with(char::is_alphanumeric)
        };
        let after_tag = lower[from..end].rfind(&format!("<{tag}")).unwrap_or(0);
        let at = lower[from..end]
            .match_indices(attribute)
            .map(|(at, _)| at)
            .filter(|at| *at >= after_tag)
            .find(is_opening)?;
        let (value, content) = text[from + at..end].split_once('=')?.1.split_once('>')?;
        Some((value.trim_matches(|each: char| each.is_whitespace() || "\"'“”‘’@".contains(each)), content.trim()))
    };
    lower.match_indices(&closing).filter_map(element).collect()
}

/// A plan wins over single tags.
fn in_tags(text: &str) -> Vec<Ask> {
    let steps = elements(text, "step", "to")
        .into_iter()
        .map(|(assignee, task)| Ask::Step { assignee: assignee.to_owned(), task: task.to_owned() });
    let mut asks = Vec::from_iter(steps.filter(|_| unquoted(text).contains("plan>")));
    if asks.is_empty() {
        let delegate = |(assignee, task): (&str, &str)| Ask::Delegate {
            assignee: assignee.to_owned(),
            task: task.to_owned(),
            after: Vec::new(),
        };
        asks.extend(elements(text, "delegate", "to").into_iter().map(delegate));
    }
    asks.extend(
        elements(text, "redo", "task")
            .into_iter()
            .map(|(task, feedback)| Ask::SendBack { task: task.to_owned(), feedback: feedback.to_owned() }),
    );
    asks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_tag_is_read_through_the_damage_that_models_do(
            tasks in prop::collection::vec(("[A-Z][a-z]{1,5}( 2)?", "[a-z你](```</delegate>你```)?[a-z =>\"\n]{0,20}[a-z]"), 1..4),
            opening in "(<delegate |delegate |<DELEGATE  |<deleg | )",
            quote in "[\"'“]?",
            prose in "[a-z.\n]{0,20}",
        ) {
            let tags = tasks.iter().map(|(name, task)| format!("{prose} {opening}to={quote}@{name}{quote}>{task}</delegate>"));
            let expected = tasks.iter().cloned().map(|(assignee, task)| Ask::Delegate { assignee, task, after: Vec::new() });
            prop_assert_eq!(in_tags(&String::from_iter(tags)), Vec::from_iter(expected));
        }

        #[test]
        fn text_with_no_closing_tag_delegates_nothing_and_none_panics(text in "(<delegate|</redo>|</step>|to|task|=|>|İ|\"| |@a){0,16}") {
            let is_delegation = |ask: &Ask| matches!(ask, Ask::Delegate { .. } | Ask::Step { .. });
            prop_assert!(!in_tags(&text).iter().any(is_delegation));
        }
    }

    #[test]
    fn fuzz_delegation() {
        let samples = [
            "好。<delegate to=\"@Ada\">Write it</delegate> ```<delegate to='b'>no</delegate>``` <DELEGATE TO = “乙”>查</DELEGATE>",
            "<plan><step to=\"a\">one > two</step>\n<step to=b>three</step></plan>",
        ];
        crate::fuzz::fuzz(&samples, |text| {
            let asks = in_tags(text);
            for ask in &asks {
                if let Ask::Delegate { assignee, task, .. } | Ask::Step { assignee, task } = ask {
                    assert!(text.contains(assignee) && text.contains(task));
                }
            }
            assert!(in_tags(&format!("```{}```", text.replace('`', ""))).is_empty());
            !asks.is_empty()
        });
    }
}
