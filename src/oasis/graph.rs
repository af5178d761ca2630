//! Which step of a plan may start when. It knows nothing of experts or posts.

use std::collections::{BTreeSet, HashSet};

use super::plan::{Node, NodeId};

pub struct Graph {
    /// Those that no edge leads to.
    pub starts: Vec<NodeId>,
    /// Each node's targets, less those that close a loop.
    pub forward: Vec<Vec<NodeId>>,
    /// The nodes that must have run before each can.
    pub sources: Vec<Vec<NodeId>>,
    /// Every node that can be reached, each before its forward targets.
    pub order: Vec<NodeId>,
    pub has_loop: bool,
    rank: Vec<usize>,
    /// Whether more than one branch can lead to it, in a graph where it is not known beforehand which will.
    is_meeting: Vec<bool>,
}

/// A search in depth that needs no stack of ours, since a chain may be long.
struct Search {
    /// Each node after those that it leads to.
    finished: Vec<NodeId>,
    /// The first loop that was found.
    cycle: Option<Vec<NodeId>>,
}

fn search<T: Iterator<Item = NodeId>>(
    count: usize,
    roots: impl Iterator<Item = NodeId>,
    targets: impl Fn(NodeId) -> T,
) -> Search {
    let (mut is_seen, mut is_on_path) = (vec![false; count], vec![false; count]);
    let mut found = Search { finished: Vec::new(), cycle: None };
    for root in roots {
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next {
                Some(node) if !is_seen[node] => {
                    (is_seen[node], is_on_path[node]) = (true, true);
                    path.push((node, targets(node)));
                }
                Some(node) if is_on_path[node] && found.cycle.is_none() => {
                    found.cycle = Some(path.iter().map(|(each, _)| *each).skip_while(|each| *each != node).collect());
                }
                Some(_) => {}
                None => {
                    found.finished.extend(path.pop().map(|(node, _)| node).inspect(|&node| is_on_path[node] = false))
                }
            }
            let Some((_, left)) = path.last_mut() else { break };
            next = left.next();
        }
    }
    found
}

/// Nodes that wait for each other, whatever any condition says.
pub fn cycle(nodes: &[Node]) -> Option<Vec<NodeId>> {
    search(nodes.len(), 0..nodes.len(), |node| nodes[node].next.iter().copied()).cycle
}

impl Graph {
    pub fn new(nodes: &[Node]) -> Self {
        let (count, targeted) = (nodes.len(), HashSet::<NodeId>::from_iter(nodes.iter().flat_map(Node::targets)));
        let starts: Vec<NodeId> = (0..count).filter(|node| !targeted.contains(node)).collect();
        let Search { finished: mut order, cycle } = search(count, starts.iter().copied(), |node| nodes[node].targets());
        order.reverse();
        let mut rank = vec![0; count];
        order.iter().enumerate().for_each(|(place, &node)| rank[node] = place + 1);
        let (mut forward, mut sources, mut ways_in) =
            (vec![Vec::new(); count], vec![Vec::new(); count], vec![0; count]);
        for (node, written) in nodes.iter().enumerate() {
            for target in BTreeSet::from_iter(written.targets()) {
                ways_in[target] += 1;
                forward[node].extend((rank[node] < rank[target]).then_some(target));
            }
            written
                .next
                .iter()
                .filter(|&&target| rank[node] < rank[target])
                .for_each(|&target| sources[target].push(node));
        }
        let branches = nodes.iter().any(|node| !node.forks.is_empty() || !node.choices.is_empty());
        let is_meeting = ways_in.into_iter().map(|ways| branches && ways > 1).collect();
        Self { starts, forward, sources, order, has_loop: cycle.is_some(), rank, is_meeting }
    }

    fn leads_to(&self, from: &BTreeSet<NodeId>, goal: NodeId) -> bool {
        let (mut left, mut seen) = (Vec::from_iter(from.iter().copied()), HashSet::new());
        while let Some(node) = left.pop() {
            if node == goal {
                return true;
            }
            if self.rank[node] < self.rank[goal] && seen.insert(node) {
                left.extend(&self.forward[node]);
            }
        }
        false
    }
}

/// One pass through a graph. `T` stands for one run of a node.
pub struct Walk<T> {
    nodes: Vec<State<T>>,
    running: BTreeSet<NodeId>,
    /// Called, with all their sources done. By rank.
    due: BTreeSet<(usize, NodeId)>,
}

#[derive(Clone)]
struct State<T> {
    /// How many of its sources have never ended.
    missing: usize,
    callers: Vec<T>,
    latest: Option<T>,
}

impl<T: Copy + Ord> Walk<T> {
    pub fn new(graph: &Graph) -> Self {
        let state = |sources: &Vec<NodeId>| State { missing: sources.len(), callers: Vec::new(), latest: None };
        let due = graph.starts.iter().map(|&node| (graph.rank[node], node)).collect();
        Self { nodes: graph.sources.iter().map(state).collect(), running: BTreeSet::new(), due }
    }

    pub fn has_run(&self, node: NodeId) -> bool {
        self.nodes[node].latest.is_some()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// `next` always follow the node, and `chosen` do this time.
    pub fn end(&mut self, graph: &Graph, node: NodeId, run: T, next: &[NodeId], chosen: &[NodeId]) {
        self.running.remove(&node);
        if self.nodes[node].latest.replace(run).is_none() {
            next.iter().filter(|&&to| graph.rank[node] < graph.rank[to]).for_each(|&to| self.nodes[to].missing -= 1);
        }
        for &target in next.iter().chain(chosen) {
            self.nodes[target].callers.push(run);
            self.due.extend((self.nodes[target].missing == 0).then_some((graph.rank[target], target)));
        }
    }

    /// The nodes that start now, each with the runs that it follows. Where branches meet, it waits for any that is
    /// still on its way, so that it runs once for them all.
    pub fn start(&mut self, graph: &Graph) -> Vec<(NodeId, Vec<T>)> {
        let mut started = Vec::new();
        for entry @ (_, node) in self.due.clone() {
            if self.running.contains(&node) || graph.is_meeting[node] && graph.leads_to(&self.running, node) {
                continue;
            }
            self.due.remove(&entry);
            self.running.insert(node);
            let mut after = BTreeSet::from_iter(std::mem::take(&mut self.nodes[node].callers));
            after.extend(graph.sources[node].iter().filter_map(|&source| self.nodes[source].latest));
            started.push((node, Vec::from_iter(after)));
        }
        started.sort_unstable();
        started
    }

    /// Nodes that were called, and still wait for a source on a branch that was not taken.
    pub fn stranded(&self) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].missing > 0 && !self.nodes[node].callers.is_empty())
    }
}
