//! Picks the experts and the way of working for a question that comes with no workflow. No model is called.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::experts::{self, Expert};
use super::plan::{Act, Kind, Member, Node, Part, Plan};
use crate::agent::memory::words_of;
use crate::agent::{Prompts, prompt};
use crate::text::{half_width, shorten};

pub const ROUNDS: u32 = 3;
const SEATS: usize = 4;
const LONGEST_READ: usize = 2000;
/// A person's own expert is picked when it is named, or when its persona has this many words of the question's.
const WORDS_IN_COMMON: usize = 2;
const NAMED: usize = 100;

static CUES: LazyLock<Cues> = LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/panel.yaml")));

#[derive(Deserialize)]
struct Cues {
    usual: Vec<String>,
    cues: HashMap<String, String>,
    courtesies: String,
    asks: String,
    doubts: String,
}

fn normal(text: &str) -> String {
    half_width(&shorten(text, LONGEST_READ)).to_lowercase()
}

/// What follows the cue, if `text` starts with it.
fn after<'a>(text: &'a str, cue: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(cue.trim_end_matches('*'))?;
    let goes_on = cue.ends_with(|each: char| each.is_ascii_alphabetic())
        && rest.starts_with(|each: char| each.is_ascii_alphabetic());
    (!goes_on).then_some(rest)
}

fn holds(text: &str, cue: &str) -> bool {
    text.match_indices(cue.trim_end_matches('*')).any(|(at, _)| {
        !(cue.is_ascii() && text[..at].ends_with(|each: char| each.is_ascii_alphabetic()))
            && after(&text[at..], cue).is_some()
    })
}

pub fn asks_for_work(question: &str) -> bool {
    let text = normal(question);
    let mut rest = text.trim_start();
    while let Some(shorter) =
        CUES.courtesies.split(' ').filter_map(|cue| after(rest, cue)).min_by_key(|rest| rest.len())
    {
        rest = shorter.trim_start_matches([' ', ',']);
    }
    let is_doubt = |cue: &str| holds(rest, cue) && (!cue.is_ascii() || rest.trim_end().ends_with('?'));
    CUES.asks.split(' ').any(|cue| after(rest, cue).is_some()) && !CUES.doubts.split(' ').any(is_doubt)
}

fn fitness(expert: &Expert, text: &str, words: &HashSet<String>) -> usize {
    if experts::is_preset(&expert.tag) {
        return CUES.cues.get(&expert.tag).map_or(0, |cues| cues.split(' ').filter(|cue| holds(text, cue)).count());
    }
    let is_telling = |word: &String| word.len() >= 5 && words.contains(word);
    match words_of(&expert.persona).into_iter().filter(is_telling).count() {
        _ if holds(text, &normal(&expert.name)) || holds(text, &normal(&expert.tag)) => NAMED,
        common if common >= WORDS_IN_COMMON => common,
        _ => 0,
    }
}

/// Those who suit the question, best first.
fn suited<'a>(question: &str, experts: &'a [Expert]) -> impl Iterator<Item = &'a Expert> {
    let text = normal(question);
    let words = HashSet::from_iter(words_of(&text));
    let mut scored = Vec::from_iter(
        experts.iter().map(|expert| (fitness(expert, &text, &words), expert)).filter(|(score, _)| *score > 0),
    );
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, expert)| expert)
}

fn tagged<'a>(experts: &'a [Expert], tag: &str) -> Option<&'a Expert> {
    experts.iter().find(|expert| expert.tag == tag)
}

fn first_of<'a>(candidates: impl Iterator<Item = &'a Expert>, count: usize) -> Vec<&'a Expert> {
    let mut seated = HashSet::new();
    candidates.filter(|expert| seated.insert(&expert.tag)).take(count).collect()
}

fn plan_of(seated: &[&Expert], acts: Vec<Act>, is_discussion: bool) -> Plan {
    let member = |expert: &&Expert| Member {
        tag: expert.tag.clone(),
        name: expert.name.clone(),
        author: format!("{}#temp#1", expert.name),
        temperature: Some(expert.temperature),
        kind: Kind::Temp { instance: 1 },
    };
    let mut plan = Plan {
        nodes: acts.into_iter().map(|act| Node::new(None, act)).collect(),
        pool: seated.iter().map(member).collect(),
        personas: seated.iter().map(|expert| (expert.tag.clone(), expert.persona.clone())).collect(),
        repeats: is_discussion,
        is_discussion,
        ..Plan::default()
    };
    plan.chain();
    plan
}

/// All of them speak in each round.
pub fn of(seated: &[&Expert]) -> Plan {
    plan_of(
        seated,
        vec![Act::AllExperts((0..seated.len()).map(|member| Part { member, ..Part::default() }).collect())],
        true,
    )
}

pub fn for_discussion(question: &str, experts: &[Expert]) -> Plan {
    let mut usual = CUES.usual.iter().filter_map(|tag| tagged(experts, tag));
    let mut seated = first_of(usual.next().into_iter().chain(suited(question, experts)).chain(usual), SEATS);
    seated.sort_by_key(|seated| experts.iter().position(|expert| expert.tag == seated.tag));
    of(&seated)
}

/// Two advise, one writes, one reviews, and the writer finishes.
pub fn for_work(question: &str, experts: &[Expert], prompts: &Prompts) -> Plan {
    let mut usual = CUES.usual.iter().filter_map(|tag| tagged(experts, tag));
    let seated = first_of(
        [usual.next(), usual.next()].into_iter().flatten().chain(suited(question, experts)).chain(usual),
        SEATS,
    );
    let (reviewer, writer, part) = (0, 1, |member, instruction| Part { member, instruction, ..Part::default() });
    let acts = vec![
        Act::Parallel((2..seated.len()).map(|adviser| part(adviser, prompt!(prompts, "oasis/advise"))).collect()),
        Act::Expert(part(writer, prompt!(prompts, "oasis/write"))),
        Act::Expert(part(reviewer, prompt!(prompts, "oasis/review"))),
        Act::Expert(part(writer, prompt!(prompts, "oasis/finish"))),
    ];
    plan_of(&seated, acts, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_request_for_a_piece_of_work_is_executed() {
        let work = [
            "Write a toast",
            "please, could you draft our lease?",
            "Translate this: tea or coffee",
            "帮我写一封辞职信",
            "请起草合同",
        ];
        let debate = [
            "Writers need agents?",
            "Build or buy?",
            "Should I write a book",
            "写书还是拍视频",
            "Planets are nice",
            "I want a dog",
            "",
        ];
        work.iter().for_each(|question| assert!(asks_for_work(question), "{question}"));
        debate.iter().for_each(|question| assert!(!asks_for_work(question), "{question}"));
    }
}
