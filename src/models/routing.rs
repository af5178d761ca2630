//! Sorts a message into a class by its words and its shape. No model is asked.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde::{Deserialize, Serialize};

use crate::config::Class;
use crate::text::half_width;

/// People say what they want at the start or the end, and paste the rest in between.
const BYTES_READ_AT_EACH_END: usize = 1024;
/// What lies further than this from both ends is more likely the material than the request.
const REQUEST_BYTES: usize = 160;
/// The score that a class needs, and below which a message is chat.
const LEAST_SCORE: u32 = 6;
const LONGEST_FOLLOW_UP: usize = 160;
const MOST_SIGNS_NAMED: usize = 3;

/// Why a message got its class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub class: Class,
    /// The strongest words or shapes that decided it.
    pub signs: Vec<String>,
    pub is_follow_up: bool,
}

/// `data/routing.yaml`. Phrases are separated by `|`.
#[derive(Deserialize)]
struct Lexicon {
    /// By weight.
    classes: BTreeMap<Class, BTreeMap<u32, String>>,
    follow_up: String,
}

struct Sign {
    phrase: String,
    /// `None` for a sign of a follow-up.
    class: Option<Class>,
    weight: u32,
}

struct Matcher {
    automaton: AhoCorasick,
    signs: Vec<Sign>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/routing.yaml")));
static CLASSES: LazyLock<Option<Matcher>> = LazyLock::new(|| {
    let lists = LEXICON
        .classes
        .iter()
        .flat_map(|(class, lists)| lists.iter().map(|(weight, list)| (Some(*class), *weight, list)));
    Matcher::new(lists)
});
static FOLLOW_UPS: LazyLock<Option<Matcher>> =
    LazyLock::new(|| Matcher::new([(None, 1, &LEXICON.follow_up)].into_iter()));

impl Matcher {
    fn new<'a>(lists: impl Iterator<Item = (Option<Class>, u32, &'a String)>) -> Option<Self> {
        let signs = lists.flat_map(|(class, weight, list)| {
            list.split('|').map(move |phrase| Sign { phrase: phrase.trim().to_owned(), class, weight })
        });
        let signs: Vec<Sign> = signs.filter(|sign| !sign.phrase.is_empty()).collect();
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .dense_depth(1);
        Some(Self { automaton: builder.build(signs.iter().map(|sign| pattern(&sign.phrase))).ok()?, signs })
    }

    /// The longest sign at each place, with where it starts.
    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a Sign)> {
        self.automaton.find_iter(text).map(|found| (found.start(), &self.signs[found.pattern()]))
    }
}

/// `^` in front holds only at the start of the message, and `*` behind lets the word go on.
fn pattern(phrase: &str) -> String {
    let marked = mark_words(phrase.trim_start_matches('^').trim_end_matches('*'));
    let marked = if phrase.ends_with('*') { marked.trim_end_matches(WORD_END) } else { &marked };
    if phrase.starts_with('^') { format!("{TEXT_START}{marked}") } else { marked.to_owned() }
}

const TEXT_START: char = '\u{1}';
const WORD_START: char = '\u{2}';
const WORD_END: char = '\u{3}';

/// Lower case with no spaces, and each Latin word between marks, so that `art` is not found in `start`. Every number
/// becomes `0`.
fn mark_words(text: &str) -> String {
    let (mut marked, mut previous) = (String::with_capacity(text.len() * 3 / 2), ' ');
    for character in text.chars().filter(|each| !matches!(each, '\'' | '’')).chain([' ']) {
        match (previous.is_ascii_alphabetic(), character.is_ascii_alphabetic()) {
            (false, true) => marked.push(WORD_START),
            (true, false) => marked.push(WORD_END),
            _ => {}
        }
        match character {
            '0'..='9' if previous.is_ascii_digit() => {}
            '0'..='9' => marked.push('0'),
            space if space.is_whitespace() => {}
            other => marked.push(other.to_ascii_lowercase()),
        }
        previous = character;
    }
    marked
}

fn ends(text: &str) -> String {
    let text = text.trim();
    let (head, rest) = text.split_at(text.floor_char_boundary(BYTES_READ_AT_EACH_END));
    let tail = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(BYTES_READ_AT_EACH_END))..];
    half_width(&format!("{head}{tail}"))
}

/// Builds the matchers, which takes some milliseconds, ahead of the first message.
pub fn prepare() {
    LazyLock::force(&CLASSES);
    LazyLock::force(&FOLLOW_UPS);
}

pub fn classify(text: &str) -> Verdict {
    let text = ends(text);
    let marked = format!("{TEXT_START}{}", mark_words(&text));
    let mut found: Vec<(Class, u32, &str)> = shapes(&text).collect();
    for (at, Sign { phrase, class, weight }) in CLASSES.iter().flat_map(|matcher| matcher.find(&marked)) {
        let is_in_request = at < REQUEST_BYTES || marked.len() - at < REQUEST_BYTES;
        if found.iter().all(|(.., known)| known != phrase) {
            found.extend(class.map(|class| (class, weight * if is_in_request { 2 } else { 1 }, phrase.as_str())));
        }
    }
    let score = |class: Class| found.iter().filter(|sign| sign.0 == class).map(|sign| sign.1).sum::<u32>();
    let best = Class::ALL.into_iter().max_by_key(|&class| score(class)).filter(|&best| score(best) >= LEAST_SCORE);
    let class = best.unwrap_or_default();
    found.retain(|sign| sign.0 == class);
    found.sort_by_key(|sign| std::cmp::Reverse(sign.1));
    let signs = found.iter().take(MOST_SIGNS_NAMED).map(|(.., phrase)| phrase.trim_matches(['^', '*']).to_owned());
    Verdict { class, signs: signs.collect(), is_follow_up: false }
}

/// As [`classify`], for a message that came after one of the class `previous`.
pub fn classify_after(previous: Option<Class>, text: &str) -> Verdict {
    let own = classify(text);
    let Some(class) = previous.filter(|_| text.trim().len() <= LONGEST_FOLLOW_UP) else { return own };
    let marked = format!("{TEXT_START}{}", mark_words(&half_width(text)));
    // "Shorter" alone is writing, but "and now in Rust" says by itself what it needs.
    let may_stay = own.class == class || matches!(own.class, Class::Chat | Class::Writing);
    match FOLLOW_UPS.iter().flat_map(|matcher| matcher.find(&marked)).next().filter(|_| may_stay) {
        Some((_, sign)) => {
            Verdict { class, signs: vec![sign.phrase.trim_matches(['^', '*']).to_owned()], is_follow_up: true }
        }
        None => own,
    }
}

/// For a whole conversation, of which the last few messages decide.
pub fn classify_all<'a>(said: impl DoubleEndedIterator<Item = &'a str>) -> Verdict {
    let latest: Vec<&str> = said.rev().take(6).collect();
    let verdict = latest
        .into_iter()
        .rfold(None, |earlier: Option<Verdict>, text| Some(classify_after(earlier.map(|it| it.class), text)));
    verdict.unwrap_or_default()
}

/// What shows in the punctuation and the numbers, whatever the language.
fn shapes(text: &str) -> impl Iterator<Item = (Class, u32, &'static str)> {
    const CODE: [&str; 16] =
        ["```", "();", ");", "){", ") {", "};", "=>", "->", "::", "==", "!=", "&&", "</", "/>", " --", "()"];
    const MATHS: [&str; 14] = ["^", "²", "³", "√", "∑", "∫", "≤", "≥", "≠", "×", "÷", "π", "∞", "∈"];
    let kinds = |marks: &[&str]| marks.iter().filter(|mark| text.contains(**mark)).count() as u32;
    let is_identifier = |word: &str| {
        let pairs = || word.as_bytes().windows(2);
        word.len() > 6
            && pairs().any(|pair| pair[0].is_ascii_lowercase() && (pair[1] == b'_' || pair[1].is_ascii_uppercase()))
    };
    let words = text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_');
    let identifiers = words.filter(|word| is_identifier(word)).count() as u32;
    let numbers = text.split(|each: char| !each.is_ascii_digit() && !matches!(each, '.' | ',' | ':'));
    let numbers = numbers.filter(|number| number.starts_with(|first: char| first.is_ascii_digit())).count() as u32;
    let is_chinese = |each: char| matches!(each, '一'..='鿿');
    let latin_words = text.split(|each: char| !each.is_ascii_alphabetic()).filter(|word| word.len() > 1).count();
    // A few Latin words in a Chinese sentence are mostly the names of tools.
    let has_terms = (1..=6).contains(&latin_words) && text.contains(is_chinese);
    let has_material = [": ", ":\n", "\n\n", "\"", "“"].iter().any(|mark| text.contains(mark));
    let shapes = [
        (Class::Coding, u32::from(has_terms) * 3, "abc"),
        (Class::Writing, u32::from(has_material) * 2, "“ ”"),
        (Class::Coding, (kinds(&CODE) * 4).min(12), "{ }"),
        (Class::Coding, (identifiers * 3).min(6), "a_b"),
        (Class::Reasoning, (kinds(&MATHS) * 4).min(8), "x²"),
        (Class::Reasoning, (numbers.saturating_sub(1) * 2).min(6), "123"),
    ];
    shapes.into_iter().filter(|(_, score, _)| *score > 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn no_phrase_is_listed_twice() {
        let mut known = std::collections::HashSet::new();
        let signs = CLASSES.as_ref().unwrap().signs.iter();
        assert_eq!(
            Vec::from_iter(signs.filter(|sign| !known.insert(pattern(&sign.phrase))).map(|sign| &sign.phrase)),
            [""; 0]
        );
    }

    /// The prompts are model-written and model-labelled. They must never be tuned on.
    #[test]
    fn prompts_that_were_written_apart_from_the_lexicon_are_mostly_sorted_right() {
        let rows = include_str!("../../tests/data/routing.tsv").lines().filter_map(|row| row.split_once('\t'));
        let right = rows.filter(|(class, text)| classify(&text.replace("\\n", "\n")).class.name() == *class).count();
        assert!(right >= 170, "{right} of 200");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spaces_letter_case_and_width_change_nothing(pad in "[ \n\u{3000}]{1,3}", pasted in "\\PC{0,3000}") {
            let plain = classify(&format!("please translate this {pasted}"));
            prop_assert_eq!(classify(&format!("{pad}Ｐlease TRANSLATE this {pasted}{pad}")).class, plain.class);
        }
    }
}
