//! What a run is likely to cost, before it starts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::graph::Graph;
use super::plan::{Agenda, Kind, Part, Plan};
use crate::config::Chains;
use crate::models::{BYTES_PER_TOKEN, Usage, Wish};
use crate::text::{Language, say};

/// In tokens.
const USUAL_POST: u64 = 120;
const USUAL_WORK: u64 = 500;
const USUAL_PROMPT: u64 = 200;
const USUAL_SESSION: u64 = 1500;
/// About as many posts as an expert is shown in a long run.
const MOST_POSTS_READ: u64 = 150;
/// A run of more is asked about first.
const USUAL_CALLS: u64 = 30;
const USUAL_DOLLARS: f64 = 1.0;

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Estimate {
    /// With each step run once a pass.
    pub calls: u64,
    pub tokens: u64,
    /// Of the calls whose models have a known price.
    pub dollars: f64,
    pub unpriced_tokens: u64,
    /// Loops, tools and retries can add to it.
    pub may_grow: bool,
}

#[derive(Default)]
struct Extent {
    passes: u32,
    follow_ups: usize,
    /// In bytes.
    question: usize,
    paid: usize,
}

impl Estimate {
    /// The first `paid` calls cost nothing.
    pub fn of(agenda: &Agenda, chains: &Chains, wish: &Wish, paid: usize) -> Self {
        let extent = Extent {
            passes: agenda.passes(),
            follow_ups: agenda.follow_ups.len(),
            question: agenda.question.len(),
            paid,
        };
        Self::sum(&agenda.plan, &extent, chains, wish)
    }

    /// For a short question.
    pub fn of_plan(plan: &Plan, chains: &Chains) -> Self {
        Self::sum(
            plan,
            &Extent { passes: plan.passes(Agenda::USUAL_ROUNDS), ..Extent::default() },
            chains,
            &Wish::default(),
        )
    }

    fn sum(plan: &Plan, extent: &Extent, chains: &Chains, wish: &Wish) -> Self {
        let verdict = [Part { member: usize::MAX, ..Part::default() }];
        let has_verdict = plan.is_discussion && !plan.pool.is_empty();
        let everyone = Vec::from_iter(
            (0..plan.pool.len()).filter(|_| has_verdict).map(|member| Part { member, ..Part::default() }),
        );
        let parts = (0..extent.passes).flat_map(|_| plan.nodes.iter().flat_map(|node| node.parts()));
        let parts = parts.chain(verdict.iter().filter(|_| has_verdict));
        let parts = parts.chain((0..extent.follow_ups).flat_map(|_| everyone.iter().chain(&verdict)));
        let (usual, output) =
            (wish.models(chains, None).first().copied(), if plan.is_discussion { USUAL_POST } else { USUAL_WORK });
        let may_grow = Graph::new(&plan.nodes).has_loop || plan.pool.iter().any(|member| member.session().is_some());
        let mut sum = Self { calls: 0, tokens: 0, dollars: 0.0, unpriced_tokens: 0, may_grow };
        for (before, part) in (0..).zip(parts).skip(extent.paid) {
            let member = plan.pool.get(part.member);
            let text = (extent.question + part.instruction.len()) as u64 / BYTES_PER_TOKEN;
            let session = if member.is_some_and(|member| member.session().is_some()) { USUAL_SESSION } else { 0 };
            let input = USUAL_PROMPT + session + text + output * MOST_POSTS_READ.min(before);
            let model = match (member.map(|member| &member.kind), &part.model) {
                (Some(Kind::External { .. }), _) => None,
                (_, Some(model)) | (Some(Kind::Provider { model, .. }), None) => chains.model(model),
                _ => usual,
            };
            match model.and_then(|id| chains.models[id].facts.price(input)) {
                Some(price) => sum.dollars += (input as f64 * price.input + output as f64 * price.output) / 1e6,
                None => sum.unpriced_tokens += input + output,
            }
            (sum.calls, sum.tokens) = (sum.calls + 1, sum.tokens + input + output);
        }
        sum
    }

    pub fn is_large(&self) -> bool {
        self.calls > USUAL_CALLS || self.dollars >= USUAL_DOLLARS
    }

    /// As Markdown.
    pub fn describe(&self, language: Language) -> String {
        let usage = Usage { cost: self.dollars.into(), unpriced: self.unpriced_tokens, ..Usage::default() };
        let (calls, cost) = (self.calls, crate::text::plain(&usage.describe(language)));
        match self.may_grow {
            true => say!(language, "oasis-estimate-open", calls = calls, cost = cost),
            false => say!(language, "oasis-estimate", calls = calls, cost = cost),
        }
    }
}
