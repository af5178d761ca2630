//! A plan as text.

use caravan_bots::markdown::escape;

use super::plan::{Node, NodeId, Plan};
use crate::text::{Language, one_line};

pub(super) fn labelled_targets(node: &Node) -> impl Iterator<Item = (NodeId, Option<String>)> {
    let forks = node
        .forks
        .iter()
        .flat_map(|fork| [(fork.then, fork.condition.written.clone()), (fork.otherwise, "else".to_owned())]);
    let chosen = forks.chain(node.choices.iter().map(|(number, target)| (*target, number.to_string())));
    node.next
        .iter()
        .map(|&target| (target, None))
        .chain(chosen.filter_map(|(target, label)| Some((target?, Some(label)))))
}

impl Plan {
    /// Its steps as a numbered list in Markdown, each with what follows it where that is not simply the next.
    pub fn outline(&self, language: Language) -> String {
        const MOST_LINES: usize = 40;
        let line = |(place, node): (NodeId, &Node)| {
            let id = node.id.as_ref().map(|id| format!("[{id}] ")).unwrap_or_default();
            let targets =
                labelled_targets(node).filter(|_| node.id.is_some()).take(MOST_LINES).map(|(target, label)| {
                    self.name_of(target) + &label.map(|label| format!(" ({label})")).unwrap_or_default()
                });
            let targets = Some(Vec::from_iter(targets).join(", ")).filter(|targets| !targets.is_empty());
            let text = format!(
                "{id}{}{}",
                self.summary(place, language),
                targets.map(|targets| format!(" → {targets}")).unwrap_or_default()
            );
            format!("{}. {}", place + 1, escape(&one_line(&text)))
        };
        let more = (self.nodes.len() > MOST_LINES).then(|| format!("\n… {}", self.nodes.len()));
        Vec::from_iter(self.nodes.iter().enumerate().take(MOST_LINES).map(line).chain(more)).join("\n")
    }
}
