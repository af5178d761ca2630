//! The workflow language, versions 1 and 2. A file is read and checked whole, and a fault comes with its line.

mod edges;
mod pool;
pub mod secrets;
mod steps;
mod tree;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::pool::completions_url;
use self::tree::{Flaw, Reading, Yaml};
use super::experts::Expert;
use super::plan::{Plan, Shape};
use crate::config::{Chains, OpenClawSettings};
use crate::text::{Language, say};

pub const LARGEST_FILE: usize = 4 << 20;
const MOST_REPEATS: u64 = 1000;
const SETTINGS: [&str; 4] = ["version", "repeat", "discussion", "max_repeat"];

/// What the names in a workflow can stand for.
pub struct Setting<'a> {
    pub experts: &'a [Expert],
    pub chains: &'a Chains,
    pub openclaw: &'a OpenClawSettings,
    pub language: Language,
}

#[derive(Serialize, ToSchema)]
#[schema(as = WorkflowFault)]
pub struct Fault {
    /// From 1.
    pub line: usize,
    /// A place in `plan`, from 0. An edge's fault is its source's.
    #[schema(required)]
    pub step: Option<usize>,
    #[schema(required)]
    pub step_id: Option<String>,
    pub message: String,
}

impl Fault {
    fn unreadable((line, message): (usize, String)) -> Self {
        Self { line, step: None, step_id: None, message }
    }

    fn of(text: &str, root: &Yaml, flaw: Flaw) -> Self {
        let items = |key| root.get(key).and_then(Yaml::as_list).unwrap_or_default();
        let id_of = |step: &Yaml| Some(step.get("id")?.as_text()?.trim().to_owned());
        let source = || {
            let edge = edges::KEYS.into_iter().flat_map(items).find(|edge| edge.holds(&flaw))?;
            let source = edge.get("source").or_else(|| edge.as_list()?.first())?.as_text()?.trim();
            items("plan").iter().position(|step| id_of(step).is_some_and(|id| id == source))
        };
        let step = items("plan").iter().position(|step| step.holds(&flaw)).or_else(source);
        let step_id = step.and_then(|step| id_of(&items("plan")[step]));
        Self { line: tree::line_of(text, flaw.at), step, step_id, message: flaw.problem }
    }

    /// As Markdown.
    pub fn explain(&self, language: Language) -> String {
        format!("{} {}", say!(language, "workflow-line", line = self.line), self.message)
    }
}

/// The error is Markdown.
pub fn compile(text: &str, setting: &Setting<'_>) -> Result<Plan, String> {
    examine(text, setting).map_err(|fault| fault.explain(setting.language))
}

pub fn examine(text: &str, setting: &Setting<'_>) -> Result<Plan, Fault> {
    if text.len() > LARGEST_FILE {
        return Err(Fault::unreadable((1, say!(setting.language, "workflow-too-large", limit = LARGEST_FILE >> 20))));
    }
    let text = tidy(text);
    let root = tree::parse(&text, setting.language).map_err(Fault::unreadable)?;
    read(&root, setting).map_err(|flaw| Fault::of(&text, &root, flaw))
}

/// Whether a file is meant as a workflow, though it may be a faulty one.
pub fn resembles_workflow(text: &str) -> bool {
    let text = text.to_lowercase();
    text.lines().any(|line| line.starts_with("plan:"))
        || ["#temp#", "#oasis#", "#ext#"].iter().any(|sign| text.contains(sign))
}

/// TeamClaw's own examples write `version:1`, which YAML takes for one word, and a copied example may still have its
/// code fence. Each line keeps its number.
fn tidy(text: &str) -> String {
    let text = crate::text::unfenced(text);
    let spaced = text.split_inclusive('\n').map(|line| match line.split_once(':') {
        Some((key, value)) if SETTINGS.iter().any(|known| known.eq_ignore_ascii_case(key)) => {
            format!("{key}: {value}").into()
        }
        _ => std::borrow::Cow::from(line),
    });
    spaced.collect()
}

fn read(root: &Yaml, setting: &Setting<'_>) -> Result<Plan, Flaw> {
    let (reading, language) = (Reading(setting.language), setting.language);
    reading.check_spelling(root, &[&SETTINGS[..], &["plan"], &edges::KEYS].concat())?;
    let written = root.entry("plan").ok_or_else(|| root.flaw(say!(language, "workflow-no-plan")))?;
    let written = reading.list(written, "plan")?;
    if written.is_empty() {
        return Err(root.entry("plan").unwrap_or(root).flaw(say!(language, "workflow-empty")));
    }
    let version = root.get("version").and_then(Yaml::as_text).and_then(|text| text.trim().parse::<f64>().ok());
    let shape = match () {
        () if version >= Some(2.0) || edges::KEYS.iter().any(|key| root.entry(key).is_some()) => Shape::Graph,
        () if written.iter().any(|step| step.get("id").or(step.get("depends_on")).is_some()) => Shape::Dag,
        () => Shape::Linear,
    };
    let mut plan = Plan {
        shape,
        repeats: reading.switch(root, "repeat")?.unwrap_or(false) && shape != Shape::Dag,
        max_repeat: reading.number(root, "max_repeat", 1..=MOST_REPEATS)?.map(|count| count as u32),
        is_discussion: reading.switch(root, "discussion")?.unwrap_or(true),
        ..steps::read(written, setting)?
    };
    match shape {
        Shape::Linear => plan.chain(),
        Shape::Dag | Shape::Graph => edges::connect(&mut plan, root, written, reading)?,
    }
    Ok(plan)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WORDS: &str = "plan: |\n|\n  - |\n    |id: |a|b|expert: |'data#temp#1'|'x#ext#y'|#new|parallel: |[|]|{|}|, |manual: |content: |approve: \
        |depends_on: |all_experts: |edges: |selector_edges: |conditional_edges: |source: |choices: |1: |then: |condition: |&x |*x|<<: |version:2|!|你";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_a_plan_or_a_fault_on_one_of_its_lines(words in prop::collection::vec(prop::sample::select(Vec::from_iter(WORDS.split('|'))), 0..30)) {
            let text = format!("plan:\n  - {}", words.concat());
            let setting = Setting { experts: &[], chains: &Chains::default(), openclaw: &OpenClawSettings::default(), language: Language::English };
            if let Err(fault) = compile(&text, &setting) {
                let line: usize = fault.trim_start_matches("Line ").split(':').next().unwrap().parse().unwrap();
                prop_assert!((1..=text.split('\n').count() + 1).contains(&line), "{fault}");
            }
        }
    }

    /// As YAML counts them.
    const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    const SAMPLES: [&str; 3] = [
        "version:1\nrepeat: true\nmax_repeat: 3\nplan:\n  - manual: {author: A, content: \"Two boats\"}\n  - expert: 'data#temp#1'\n    retries: 2\n    instruction: |\n      count\n  - parallel: ['critical#temp#2', {expert: 'creative#oasis#x#new'}]\n  - approve: Go?\n  - all_experts: true\n",
        "discussion: false\nplan:\n  - &a {id: a, expert: 'x#ext#1', api_url: 'http://me:pw@a.example/v1?key=k', api_key: \"sk-0123456789abcdef\"}\n  - <<: *a\n    id: b\n    depends_on: [a]\n    headers:\n      Authorization: Bearer t\n",
        "version: 2\nplan:\n  - {id: s, manual: {content: go}}\n  - {id: d, approve: Go}\n  - {id: a, expert: 'data#temp#1'}\n  - {id: b, expert: 'critical#temp#1', selector: true}\n  - {id: c, manual: {content: done}}\nedges:\n  - [s, a]\n  - [a, b]\nselector_edges:\n  - {source: b, choices: {1: a, 2: c}}\nconditional_edges:\n  - {source: c, condition: '!last_post_contains:OK', then: d, else: __end__}\n  - {source: d, condition: 'post_count_gte:5', then: c}\n",
    ];

    #[test]
    fn fuzz_workflows() {
        let (chains, openclaw, language) = (&Chains::default(), &OpenClawSettings::default(), Language::English);
        crate::fuzz::fuzz(&SAMPLES, |text| {
            let read = examine(text, &Setting { experts: &[], chains, openclaw, language });
            match &read {
                Ok(plan) => {
                    assert!(plan.nodes.iter().flat_map(|node| node.targets()).all(|target| target < plan.nodes.len()));
                    assert!(plan.nodes.iter().flat_map(|node| node.parts()).all(|part| part.member < plan.pool.len()));
                    assert!(!plan.outline(language).is_empty());
                    crate::oasis::layout::Layout::of(plan, String::new());
                }
                Err(fault) => {
                    assert!((1..=text.split(LINE_ENDS).count() + 1).contains(&fault.line), "{}", fault.line)
                }
            }
            read.is_ok()
        });
    }

    #[test]
    fn fuzz_masks() {
        let (chains, openclaw, language) = (&Chains::default(), &OpenClawSettings::default(), Language::English);
        let keys = |text: &str| {
            let plan = compile(text, &Setting { experts: &[], chains, openclaw, language }).ok()?;
            Some(Vec::from_iter(plan.endpoints().map(|(_, at)| (at.key.clone(), at.url.origin()))))
        };
        crate::fuzz::fuzz(&SAMPLES[1..2], |text| {
            let Ok(masked) = secrets::mask(text, language) else { return false };
            assert!(
                keys(&masked).into_iter().flatten().filter_map(|(key, _)| key).all(|key| key.starts_with("masked-"))
            );
            let Ok(restored) = secrets::Keyring::of(&[text.to_owned()]).unmask(&masked, language) else { return false };
            assert!(keys(text).is_none_or(|saved| keys(&restored) == Some(saved)), "{restored}");
            true
        });
    }
}
