//! Reads the order of a plan whose steps have ids: `depends_on`, or version 2's three kinds of edge.

use std::collections::{HashMap, HashSet};

use super::tree::{Flaw, Reading, Yaml, slip_for};
use crate::oasis::graph::{self, Graph};
use crate::oasis::plan::{Act, Condition, Fork, NodeId, Plan, Shape, Test};
use crate::text::{half_width, say};

pub const KEYS: [&str; 3] = ["edges", "conditional_edges", "selector_edges"];
const END: &str = "__end__";
const TESTS: [&str; 5] = ["always", "last_post_contains", "last_post_not_contains", "post_count_gte", "post_count_lt"];
const MOST_NAMED: usize = 10;

struct Ids {
    places: HashMap<String, NodeId>,
    reading: Reading,
}

pub fn connect(plan: &mut Plan, root: &Yaml, steps: &[Yaml], reading: Reading) -> Result<(), Flaw> {
    let (language, mut places) = (reading.0, HashMap::new());
    for (place, (node, step)) in plan.nodes.iter().zip(steps).enumerate() {
        let id = node
            .id
            .clone()
            .filter(|id| id != END)
            .ok_or_else(|| step.flaw(say!(language, "workflow-no-id", number = place + 1)))?;
        if let Some(first) = places.insert(id.clone(), place) {
            return Err(step.get("id").unwrap_or(step).flaw(say!(
                language,
                "workflow-id-twice",
                id = id,
                first = first + 1
            )));
        }
    }
    let ids = Ids { places, reading };
    if plan.shape == Shape::Dag {
        dependencies(plan, steps, &ids)?
    } else {
        edges(plan, root, &ids)?
    }
    for node in &mut plan.nodes {
        node.next.sort_unstable();
        node.next.dedup();
    }
    if let Some(cycle) = graph::cycle(&plan.nodes) {
        let names = Vec::from_iter(cycle.iter().take(MOST_NAMED).chain(cycle.first()).map(|&node| plan.name_of(node)));
        return Err(steps[cycle[0]].flaw(say!(language, "workflow-cycle", names = names.join(" → "))));
    }
    let reached = HashSet::<NodeId>::from_iter(Graph::new(&plan.nodes).order);
    let unreached = (0..plan.nodes.len()).find(|node| !reached.contains(node));
    unreached.map_or(Ok(()), |node| Err(steps[node].flaw(say!(language, "workflow-no-start", id = plan.name_of(node)))))
}

impl Ids {
    /// `unknown` is given the id as it was written.
    fn find(&self, written: &Yaml, unknown: impl FnOnce(String) -> String) -> Result<NodeId, Flaw> {
        let id = self.reading.value(written, "id")?;
        self.places.get(id).copied().ok_or_else(|| {
            let in_other_case = self.places.keys().map(String::as_str).find(|known| known.eq_ignore_ascii_case(id));
            let meant = in_other_case.or_else(|| slip_for(id, self.places.keys().map(String::as_str)));
            let hint = meant.map(|meant| format!(" {}", say!(self.reading.0, "workflow-meant", meant = meant)));
            written.flaw(unknown(written.quote()) + &hint.unwrap_or_default())
        })
    }

    fn source(&self, written: &Yaml) -> Result<NodeId, Flaw> {
        self.find(written, |id| say!(self.reading.0, "workflow-unknown-source", id = id))
    }

    fn target(&self, written: &Yaml) -> Result<Option<NodeId>, Flaw> {
        if written.name() == END {
            Ok(None)
        } else {
            self.find(written, |id| say!(self.reading.0, "workflow-unknown-target", id = id)).map(Some)
        }
    }
}

fn dependencies(plan: &mut Plan, steps: &[Yaml], ids: &Ids) -> Result<(), Flaw> {
    for (node, step) in steps.iter().enumerate() {
        let written = step.get("depends_on").map(|written| written.as_list().unwrap_or(std::slice::from_ref(written)));
        for written in written.unwrap_or_default().iter().filter(|written| written.as_text() != Some("")) {
            let source = ids.find(written, |id| {
                say!(ids.reading.0, "workflow-unknown-dependency", step = plan.name_of(node), id = id)
            })?;
            plan.nodes[source].next.push(node);
        }
    }
    Ok(())
}

fn edges(plan: &mut Plan, root: &Yaml, ids: &Ids) -> Result<(), Flaw> {
    let reading = ids.reading;
    let [fixed, conditional, selector] =
        KEYS.map(|key| root.entry(key).map_or(Ok(&[][..]), |edges| reading.list(edges, key)));
    for edge in fixed? {
        reading.check_spelling(edge, &["source", "target"])?;
        let (source, target) = match edge.as_list() {
            Some([source, target]) => (source, target),
            _ if edge.is_map() => {
                (reading.required(edge, "source", "edges")?, reading.required(edge, "target", "edges")?)
            }
            _ => return Err(edge.flaw(say!(reading.0, "workflow-edge"))),
        };
        plan.nodes[ids.source(source)?].next.extend(ids.target(target)?);
    }
    for edge in conditional? {
        reading.check_spelling(edge, &["source", "condition", "then", "else"])?;
        let field = |key| reading.required(edge, key, "conditional_edges");
        plan.nodes[ids.source(field("source")?)?].forks.push(Fork {
            condition: condition(field("condition")?, reading)?,
            then: ids.target(field("then")?)?,
            otherwise: edge.get("else").map_or(Ok(None), |written| ids.target(written))?,
        });
    }
    for edge in selector? {
        reading.check_spelling(edge, &["source", "choices"])?;
        let field = |key| reading.required(edge, key, "selector_edges");
        let (source, choices) = (field("source")?, field("choices")?);
        let node = &mut plan.nodes[ids.source(source)?];
        if !matches!(node.act, Act::Expert(_)) || choices.entries().is_empty() {
            return Err(edge.flaw(say!(reading.0, "workflow-selector", id = source.quote())));
        }
        for (number, target) in choices.entries() {
            if node
                .choices
                .insert(reading.whole(number, "choices", 0..=u32::MAX.into())?, ids.target(target)?)
                .is_some()
            {
                return Err(number.flaw(say!(reading.0, "workflow-key-twice", key = number.quote())));
            }
        }
    }
    Ok(())
}

fn condition(value: &Yaml, reading: Reading) -> Result<Condition, Flaw> {
    let written = reading.value(value, "condition")?;
    let rest = written.trim_start_matches(['!', ' ']);
    let is_negated = written[..written.len() - rest.len()].matches('!').count() % 2 == 1;
    let (name, argument) = rest.split_once([':', '：']).unwrap_or((rest, ""));
    let (name, argument) = (name.trim().to_lowercase(), argument.trim());
    let count = || {
        half_width(argument)
            .parse()
            .map_err(|_| value.flaw(say!(reading.0, "workflow-count", condition = value.quote())))
    };
    let (test, is_opposite) = match name.as_str() {
        "always" => (Test::Always, false),
        "last_post_contains" => (Test::LastPostContains(argument.to_owned()), false),
        "last_post_not_contains" => (Test::LastPostContains(argument.to_owned()), true),
        "post_count_gte" => (Test::PostsAtLeast(count()?), false),
        "post_count_lt" => (Test::PostsAtLeast(count()?), true),
        other if let Some(meant) = slip_for(other, TESTS) => {
            return Err(value.flaw(say!(reading.0, "workflow-misspelt-key", key = other, meant = meant)));
        }
        _ => (Test::Always, true),
    };
    Ok(Condition { written: written.to_owned(), test, is_negated: is_negated != is_opposite })
}
