//! Random plans, with steps that end in any order, fail, and lose their fold as a crash would.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::models::Failure;
use crate::oasis::carry;
use crate::oasis::plan::{Condition, Fork, Kind, Member, Node, Plan, Test};
use crate::runs::{Command, Event, Journal};

/// For each node: its kind, and the earlier nodes that it follows.
type Sketch = Vec<(u8, Vec<Index>)>;

fn sketches() -> impl Strategy<Value = Sketch> {
    prop::collection::vec((0..8u8, prop::collection::vec(any::<Index>(), 0..3)), 1..14)
}

fn moves() -> impl Strategy<Value = Vec<(u8, Index)>> {
    prop::collection::vec((0..10u8, any::<Index>()), 0..60)
}

fn plan(sketch: &Sketch, is_discussion: bool) -> Plan {
    let member = |instance| Member {
        tag: String::new(),
        name: String::new(),
        author: String::new(),
        temperature: None,
        kind: Kind::Temp { instance },
    };
    let mut plan = Plan { pool: (0..3).map(member).collect(), shape: Shape::Dag, is_discussion, ..Plan::default() };
    for (node, (kind, sources)) in sketch.iter().enumerate() {
        let part = |member| Part { member, retries: u32::from(*kind == 3), ..Part::default() };
        let act = match kind {
            0 => Act::Manual { author: String::new(), content: "note".into(), reply_to: None },
            1 => Act::Approve(String::new()),
            2 => Act::Parallel((0..3).map(part).collect()),
            _ => Act::Expert(part(node % 3)),
        };
        plan.nodes.push(Node::new(Some(node.to_string()), act));
        let sources = BTreeSet::from_iter(sources.iter().filter(|_| node > 0).map(|source| source.index(node)));
        sources.into_iter().for_each(|source| plan.nodes[source].next.push(node));
    }
    plan
}

struct Game {
    journal: Journal,
    course: Course,
    /// Each step that was given a result, in order.
    paid: Vec<StepId>,
}

impl Game {
    fn new(plan: Plan) -> Self {
        let origin =
            r#"{"owner": 1, "actor": 1, "sender": {"id": "", "name": ""}, "conversation": "", "language": "en"}"#;
        let brief = r#"{"kind": "", "title": "", "goal": "", "rules": [], "cast": [], "wish": {}, "actor": 1, "conversation": "",
            "language": "en", "started_at": "2027-01-01T00:00:00Z"}"#;
        let agenda = Agenda::new(plan, serde_json::from_str(origin).unwrap(), String::new());
        let journal = Journal::begin(agenda.origin.owner, 1, serde_json::from_str(brief).unwrap());
        Self { journal, course: Course::new(Arc::new(agenda)), paid: Vec::new() }
    }

    /// Whatever the moves leave undone is then done well. `check` sees each state in which it waits.
    fn play(&mut self, moves: &[(u8, Index)], check: impl Fn(&Course, &Run)) {
        for turn in 0.. {
            assert!(turn < 5000, "it does not end");
            let (kind, pick) = moves.get(turn).map_or((9, None), |(kind, pick)| (*kind, Some(pick)));
            if kind < 2 {
                self.course = Course::new(Arc::clone(&self.course.agenda));
            }
            self.journal.follow(|run| self.course.next(run));
            let run = self.journal.run();
            self.course.read(run);
            check(&self.course, run);
            let open = Vec::from_iter(run.ready().iter().copied().chain(run.gates()));
            match (&run.outcome, open.get(pick.map_or(0, |pick| pick.index(open.len().max(1))))) {
                (Some(Outcome::Failed(_)), _) => {
                    self.journal.obey(if kind < 5 { &Command::Skip } else { &Command::Retry }).unwrap()
                }
                (Some(Outcome::Abandoned(_)), _) | (None, None) => return,
                (_, Some(&gate)) if run.step(gate).deed == Deed::Gate => {
                    self.journal.obey(&Command::Decide { gate, is_approved: true }).unwrap()
                }
                (None, Some(&step)) if kind == 2 => {
                    self.journal.record(Event::Failed { step, failure: Failure(Vec::new()) })
                }
                (None, Some(&step)) => {
                    self.paid.push(step);
                    self.journal.finish(step, if kind < 7 { "again" } else { "enough" }.to_owned());
                }
                (outcome, _) => panic!("{outcome:?} with nothing to do"),
            }
        }
    }
}

fn has_ended(course: &Course, run: &Run, node: NodeId) -> bool {
    let is_over = |step| matches!(run.status(step), Status::Finished { .. } | Status::Skipped(_));
    course.visits_of.get(&Item::Node(node)).is_some_and(|visits| course.visits[visits[0]].steps.clone().all(is_over))
}

fn sources(plan: &Plan, node: NodeId) -> impl Iterator<Item = NodeId> {
    (0..plan.nodes.len()).filter(move |&source| plan.nodes[source].next.contains(&node))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_step_runs_once_and_starts_the_moment_its_dependencies_end(sketch in sketches(), moves in moves(), is_discussion: bool) {
        let mut game = Game::new(plan(&sketch, is_discussion));
        game.play(&moves, |course, run| {
            for node in 0..sketch.len() {
                let is_due = sources(&course.agenda.plan, node).all(|source| has_ended(course, run, source));
                assert_eq!(course.visits_of.get(&Item::Node(node)).map_or(0, Vec::len), usize::from(is_due));
            }
        });
        prop_assert!((0..sketch.len()).all(|node| has_ended(&game.course, game.journal.run(), node)));
        prop_assert_eq!(BTreeSet::from_iter(&game.paid).len(), game.paid.len());
    }

    #[test]
    fn any_loops_end_and_no_node_runs_beside_itself(sketch in sketches(), jumps in prop::collection::vec(any::<(Index, Index, Index, bool)>(), 1..4), moves in moves()) {
        let mut plan = Plan { shape: Shape::Graph, ..plan(&sketch, false) };
        for (source, then, otherwise, is_negated) in jumps {
            let target = |pick: Index| Some(pick.index(sketch.len())).filter(|&node| node > 0);
            let condition = Condition { written: String::new(), test: Test::LastPostContains("again".into()), is_negated };
            plan.nodes[source.index(sketch.len())].forks.push(Fork { condition, then: target(then), otherwise: target(otherwise) });
        }
        let mut game = Game::new(plan);
        game.play(&moves, |course, _| {
            let going = Vec::from_iter(course.visits.iter().filter(|visit| visit.open > 0).map(|visit| visit.item));
            assert!(going.iter().enumerate().all(|(place, item)| !going[..place].contains(item)));
        });
        prop_assert!(game.course.visits.len() <= MOST_VISITS);
    }

    #[test]
    fn a_rerun_pays_for_its_step_and_what_follows_and_for_nothing_else(sketch in sketches(), moves in moves(), from: Index, is_discussion: bool) {
        let (plan, from) = (plan(&sketch, is_discussion), from.index(sketch.len()));
        let (mut old, mut new) = (Game::new(plan.clone()), Game::new(plan.clone()));
        old.play(&moves, |_, _| {});
        let redone = old.course.visits_of[&Item::Node(from)][0];
        carry::replay(&old.course, old.journal.run(), Some(redone), &mut new.course, &mut new.journal);
        new.play(&[], |_, _| {});
        let mut follows = BTreeSet::from([from]);
        for node in from..sketch.len() {
            follows.extend(sources(&plan, node).any(|source| follows.contains(&source)).then_some(node));
        }
        let mut paid = Vec::from_iter(new.paid.iter().filter_map(|&step| if let Item::Node(node) = new.course.visit_of(step).item { Some(node) } else { None }));
        paid.sort_unstable();
        prop_assert_eq!(paid, Vec::from_iter(follows.into_iter().flat_map(|node| plan.nodes[node].parts().iter().map(move |_| node))));
    }
}
