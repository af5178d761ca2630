//! A plan as a picture: boxes from left to right, in TeamClaw's form.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::experts;
use super::graph::Graph;
use super::language::secrets::{is_secret, starred};
use super::outline::labelled_targets;
use super::plan::{Act, Agenda, Kind, NodeId, Part, Plan};

const MARGIN: usize = 60;
const COLUMN: usize = 260;
const ROW: usize = 110;
const PADDING: usize = 20;
/// Two groups in a row have an edge for each pair of their members, up to this many.
const MOST_EDGES_BETWEEN: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct Layout {
    name: String,
    nodes: Vec<LayoutNode>,
    edges: Vec<LayoutEdge>,
    groups: Vec<LayoutGroup>,
    settings: LayoutSettings,
}

#[derive(Default, Serialize, ToSchema)]
struct LayoutNode {
    id: String,
    x: usize,
    y: usize,
    /// `expert`, `external`, `session_agent`, `manual` or `approve`.
    r#type: &'static str,
    tag: String,
    name: String,
    emoji: &'static str,
    #[schema(required)]
    temperature: Option<f64>,
    instance: u64,
    session_id: String,
    author: String,
    /// The instruction, or the fixed text.
    content: String,
    #[schema(required)]
    step_id: Option<String>,
    #[serde(flatten)]
    #[schema(value_type = LayoutEndpoint)]
    endpoint: Option<LayoutEndpoint>,
}

/// Only an `external` node has these.
#[derive(Serialize, ToSchema)]
struct LayoutEndpoint {
    #[schema(required = false)]
    ext_id: String,
    #[schema(required = false)]
    api_url: String,
    /// Masked.
    #[schema(required = false)]
    api_key: &'static str,
    #[schema(required = false)]
    model: String,
    #[schema(required = false)]
    headers: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
struct LayoutEdge {
    id: String,
    source: String,
    target: String,
    /// When it is followed, unless always: a condition, `else`, or a selector's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    label: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LayoutGroup {
    id: String,
    name: String,
    /// `parallel` or `all`.
    r#type: &'static str,
    x: usize,
    y: usize,
    w: usize,
    h: usize,
    node_ids: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct LayoutSettings {
    repeat: bool,
    max_rounds: u32,
    discussion: bool,
}

impl Layout {
    pub fn of(plan: &Plan, name: String) -> Self {
        let (graph, mut columns) = (Graph::new(&plan.nodes), vec![0; plan.nodes.len()]);
        for &node in &graph.order {
            graph.forward[node].iter().for_each(|&target| columns[target] = columns[target].max(columns[node] + 1));
        }
        let settings = LayoutSettings {
            repeat: plan.repeats,
            max_rounds: plan.max_repeat.unwrap_or(Agenda::USUAL_ROUNDS),
            discussion: plan.is_discussion,
        };
        let mut layout = Self { name, nodes: Vec::new(), edges: Vec::new(), groups: Vec::new(), settings };
        let (mut heights, mut ids) = (vec![MARGIN; plan.nodes.len()], Vec::new());
        for (node, column) in columns.into_iter().enumerate() {
            ids.push(layout.place(plan, node, MARGIN + column * COLUMN, &mut heights[column]));
        }
        for (node, sources) in plan.nodes.iter().zip(&ids) {
            for (target, label) in labelled_targets(node) {
                let pairs = sources
                    .iter()
                    .flat_map(|source| ids[target].iter().map(move |target| (source.clone(), target.clone())));
                for (source, target) in pairs.take(MOST_EDGES_BETWEEN) {
                    layout.edges.push(LayoutEdge {
                        id: format!("oe{}", layout.edges.len() + 1),
                        source,
                        target,
                        label: label.clone(),
                    });
                }
            }
        }
        layout
    }

    /// For a model to read. An address or a header may hold a secret.
    pub fn without_endpoints(mut self) -> Self {
        self.nodes.iter_mut().for_each(|node| node.endpoint = None);
        self
    }

    /// Returns the ids of the step's boxes, which start at `y` and move it down.
    fn place(&mut self, plan: &Plan, node: NodeId, x: usize, y: &mut usize) -> Vec<String> {
        let (step, top, mut node_ids) = (&plan.nodes[node], *y, Vec::new());
        let fixed = |r#type, emoji, author: &str, content: &str| {
            let (name, author, content) = (author.to_owned(), author.to_owned(), content.to_owned());
            vec![LayoutNode { r#type, emoji, name, author, content, instance: 1, ..LayoutNode::default() }]
        };
        let boxes = match &step.act {
            Act::Manual { author, content, .. } => fixed("manual", "📝", author, content),
            Act::Approve(question) => fixed("approve", "✋", "", question),
            _ => step.parts().iter().map(|part| expert(plan, part)).collect(),
        };
        for unplaced in boxes {
            let id = format!("on{}", self.nodes.len() + 1);
            node_ids.push(id.clone());
            self.nodes.push(LayoutNode { id, x, y: *y, step_id: step.id.clone(), ..unplaced });
            *y += ROW;
        }
        if let Act::Parallel(_) | Act::AllExperts(_) = step.act {
            self.groups.push(LayoutGroup {
                id: format!("og{}", self.groups.len() + 1),
                name: plan.name_of(node),
                r#type: if matches!(step.act, Act::Parallel(_)) { "parallel" } else { "all" },
                x: x - PADDING,
                y: top - PADDING,
                w: COLUMN - PADDING,
                h: *y - top,
                node_ids: node_ids.clone(),
            });
        }
        node_ids
    }
}

fn expert(plan: &Plan, part: &Part) -> LayoutNode {
    let member = &plan.pool[part.member];
    let endpoint = |ext_id: &String, api_url, api_key, model: Option<&String>, headers| {
        let model = part.model.as_ref().or(model).cloned().unwrap_or_default();
        Some(LayoutEndpoint { ext_id: ext_id.clone(), api_url, api_key, model, headers })
    };
    let (r#type, instance, endpoint) = match &member.kind {
        Kind::Temp { instance } => ("expert", *instance, None),
        Kind::Oasis { .. } => ("expert", 1, None),
        Kind::Own { .. } => ("session_agent", 1, None),
        Kind::Provider { id, model } => ("external", 1, endpoint(id, String::new(), "", Some(model), BTreeMap::new())),
        Kind::External { id, endpoint: at } => {
            let headers = at
                .headers
                .iter()
                .map(|(name, value)| (name.clone(), if is_secret(name) { "****" } else { value }.to_owned()));
            let key = if at.key.is_some() { "****" } else { "" };
            ("external", 1, endpoint(id, starred(&at.url), key, at.model.as_ref(), headers.collect()))
        }
    };
    LayoutNode {
        r#type,
        tag: member.tag.clone(),
        name: member.name.clone(),
        emoji: experts::emoji(&member.tag).unwrap_or(if endpoint.is_some() { "🌐" } else { "🤖" }),
        temperature: member.temperature,
        instance,
        session_id: member.session().unwrap_or_default().to_owned(),
        author: member.author.clone(),
        content: part.instruction.clone(),
        endpoint,
        ..LayoutNode::default()
    }
}
