//! A workflow once it has been read and checked. A run keeps its own copy, which later edits do not reach.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::graph::Graph;
use crate::agent::Agent;
use crate::route::Origin;
use crate::text::{Language, say, shorten};

pub const MOST_STEPS_RUN: usize = 50_000;
/// Manual posts cost nothing, so no cap holds them back.
pub const MOST_FIXED_BYTES: usize = 8 << 20;
const MOST_LINKS_BETWEEN_PASSES: usize = 1_000_000;
pub const SESSION_HEADER: &str = "x-openclaw-session-key";
const LONGEST_SUMMARY: usize = 100;

/// A place in [`Plan::nodes`].
pub type NodeId = usize;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub pool: Vec<Member>,
    /// By tag.
    pub personas: BTreeMap<String, String>,
    pub shape: Shape,
    pub repeats: bool,
    pub max_repeat: Option<u32>,
    pub is_discussion: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    #[default]
    Linear,
    Dag,
    /// Version 2.
    Graph,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub id: Option<String>,
    pub act: Act,
    /// They all follow it.
    pub next: Vec<NodeId>,
    pub forks: Vec<Fork>,
    /// What its expert chooses from, by number. `None` ends the branch.
    pub choices: BTreeMap<u64, Option<NodeId>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Expert(Part),
    Parallel(Vec<Part>),
    AllExperts(Vec<Part>),
    Manual { author: String, content: String, reply_to: Option<usize> },
    Approve(String),
}

/// One expert's turn in a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    /// A place in the pool.
    pub member: usize,
    pub instruction: String,
    pub model: Option<String>,
    pub retries: u32,
    /// The label of the workers that take it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fork {
    pub condition: Condition,
    pub then: Option<NodeId>,
    pub otherwise: Option<NodeId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Condition {
    pub written: String,
    pub test: Test,
    pub is_negated: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Always,
    LastPostContains(String),
    PostsAtLeast(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub tag: String,
    /// The expert's own, which may be empty or shared.
    pub name: String,
    /// Signs its posts.
    pub author: String,
    pub temperature: Option<f64>,
    pub kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Temp {
        instance: u64,
    },
    /// A session that is kept for this expert.
    Oasis {
        session: String,
    },
    /// A session of the user's own.
    Own {
        session: String,
    },
    /// An `ext` whose tag is one of our providers.
    Provider {
        id: String,
        model: String,
    },
    External {
        id: String,
        endpoint: Endpoint,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Endpoint {
    /// Ends in `/v1/chat/completions`.
    pub url: Url,
    pub key: Option<String>,
    pub model: Option<String>,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
}

/// A plan, and all else that one run of it was asked for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agenda {
    pub plan: Plan,
    pub origin: Origin,
    pub question: String,
    /// Each is taken up after the result before it.
    pub follow_ups: Vec<String>,
    pub max_rounds: u32,
    pub stops_early: bool,
    /// The plan was picked for the question.
    pub is_picked: bool,
    pub is_rerun: bool,
    pub enabled_tools: Option<Vec<String>>,
    pub bot_timeout: Option<Duration>,
    pub may_be_private: bool,
}

impl Agenda {
    pub const USUAL_ROUNDS: u32 = 5;

    pub fn new(plan: Plan, origin: Origin, question: String) -> Self {
        Self {
            plan,
            origin,
            question,
            follow_ups: Vec::new(),
            max_rounds: Self::USUAL_ROUNDS,
            stops_early: false,
            is_picked: false,
            is_rerun: false,
            enabled_tools: None,
            bot_timeout: None,
            may_be_private: false,
        }
    }

    pub fn passes(&self) -> u32 {
        self.plan.passes(self.max_rounds)
    }

    /// Whether all its passes are within the limits, loops aside.
    pub fn fits(&self) -> bool {
        let (nodes, passes) = (&self.plan.nodes, self.passes() as usize);
        let steps = |node: &Node| node.parts().len().max(1);
        // Each first step of a pass follows each last step of the one before.
        let firsts: usize = Graph::new(nodes).starts.iter().map(|&node| steps(&nodes[node])).sum();
        let lasts: usize = nodes.iter().filter(|node| node.next.is_empty()).map(steps).sum();
        nodes.iter().map(steps).sum::<usize>() * passes <= MOST_STEPS_RUN
            && nodes.iter().map(Node::fixed_bytes).sum::<usize>() * passes <= MOST_FIXED_BYTES
            && firsts * lasts * (passes - 1) <= MOST_LINKS_BETWEEN_PASSES
    }
}

impl Plan {
    pub fn passes(&self, max_rounds: u32) -> u32 {
        if self.repeats { self.max_repeat.unwrap_or(max_rounds) } else { 1 }
    }

    /// Has each node follow the one before it.
    pub fn chain(&mut self) {
        let count = self.nodes.len();
        (1..count).for_each(|node| self.nodes[node - 1].next.push(node));
    }

    /// The pool, and then who stands for the conclusion, for manual posts and for approvals.
    pub fn cast(&self, language: Language) -> Vec<Agent> {
        let mut uses = BTreeMap::<&str, usize>::new();
        self.pool.iter().for_each(|member| *uses.entry(&member.name).or_default() += 1);
        let agent = |id: &str, name: String| Agent { id: id.to_owned(), name, persona: String::new() };
        let experts = self.pool.iter().map(|member| {
            let is_clear = !member.name.is_empty() && uses[member.name.as_str()] == 1;
            // An id picks the operator's models for that agent, so only a preset's is passed on.
            let id = if super::experts::is_preset(&member.tag) { &member.tag } else { super::KIND };
            agent(id, if is_clear { &member.name } else { &member.author }.clone())
        });
        let roles = [say!(language, "oasis-verdict"), say!(language, "oasis-note"), say!(language, "oasis-approval")];
        experts.chain(roles.map(|name| agent("moderator", name))).collect()
    }

    pub fn moderator(&self) -> usize {
        self.pool.len()
    }

    /// Its id, or else its number.
    pub fn name_of(&self, node: NodeId) -> String {
        self.nodes[node].id.clone().unwrap_or_else(|| (node + 1).to_string())
    }

    /// Who does a step and what, in one line of plain text.
    pub fn summary(&self, node: NodeId, language: Language) -> String {
        let name = |part: &Part| {
            let Member { name, author, kind, .. } = &self.pool[part.member];
            if name.is_empty() || !matches!(kind, Kind::Temp { .. }) { author } else { name }.as_str()
        };
        let (who, what) = match &self.nodes[node].act {
            Act::Expert(part) => (name(part).to_owned(), part.instruction.as_str()),
            Act::Parallel(parts) | Act::AllExperts(parts) => (Vec::from_iter(parts.iter().map(name)).join(" + "), ""),
            Act::Manual { author, content, .. } => (author.clone(), content.as_str()),
            Act::Approve(question) => (say!(language, "oasis-approval"), question.as_str()),
        };
        shorten(&if what.is_empty() { who } else { format!("{who}: {what}") }, LONGEST_SUMMARY)
    }

    pub fn endpoints(&self) -> impl Iterator<Item = (&Member, &Endpoint)> {
        self.pool.iter().filter_map(|member| match &member.kind {
            Kind::External { endpoint, .. } => Some((member, endpoint)),
            _ => None,
        })
    }

    pub fn has_gate(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.act, Act::Approve(_)))
    }
}

impl Node {
    pub fn new(id: Option<String>, act: Act) -> Self {
        Self { id, act, next: Vec::new(), forks: Vec::new(), choices: BTreeMap::new() }
    }

    pub fn parts(&self) -> &[Part] {
        match &self.act {
            Act::Expert(part) => std::slice::from_ref(part),
            Act::Parallel(parts) | Act::AllExperts(parts) => parts,
            Act::Manual { .. } | Act::Approve(_) => &[],
        }
    }

    pub fn fixed_bytes(&self) -> usize {
        if let Act::Manual { content: text, .. } | Act::Approve(text) = &self.act { text.len() } else { 0 }
    }

    /// Every node that can follow it, those that always do first.
    pub fn targets(&self) -> impl Iterator<Item = NodeId> {
        let forks = self.forks.iter().flat_map(|fork| [fork.then, fork.otherwise]);
        self.next.iter().copied().chain(forks.chain(self.choices.values().copied()).flatten())
    }
}

impl Condition {
    pub fn holds(&self, posts: usize, last_post: &str) -> bool {
        self.is_negated
            != match &self.test {
                Test::Always => true,
                Test::LastPostContains(text) => last_post.contains(text),
                Test::PostsAtLeast(count) => posts >= *count,
            }
    }
}

impl Member {
    pub fn session(&self) -> Option<&str> {
        if let Kind::Oasis { session } | Kind::Own { session } = &self.kind { Some(session) } else { None }
    }

    /// Whether it keeps its own earlier turns, and so is sent only what is new.
    pub fn remembers(&self) -> bool {
        self.session().is_some()
            || matches!(&self.kind, Kind::External { endpoint, .. } if endpoint.headers.contains_key(SESSION_HEADER))
    }
}
