//! Tries a parser on mutations of some good inputs. Both crates' tests use it: `cargo test --workspace fuzz_`.
//!
//! Every run tries the same few cases. `FUZZ_SECONDS` gives each parser that long instead, with a fresh seed unless
//! `FUZZ_SEED` has one. `--show-output` shows the counts.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const USUAL_CASES: usize = 400;
const LONGEST_INPUT: usize = 16 << 10;
const NUMBERS: &str =
    "0 1 -1 13 24 31 60 256 9999 0.5 1e999 2147483648 4294967296 9223372036854775807 18446744073709551615";
/// Among them are letters that change their length with their case, and spaces of several bytes.
const ODDITIES: &str = "\0\t\n\r \"'`\\/<>[]{}()&*#!|:;,.-_=@%$?~+\u{1b}\u{85}\u{a0}\u{301}\u{200b}\u{2028}\u{3000}\u{feff}İẞ\u{212a}½٣：，、。“”９Ａ骆半🐪";

/// SplitMix64, so that a seed means the same cases whatever the libraries' versions.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % limit.max(1)
    }

    fn pick<'a>(&mut self, from: &[&'a str]) -> &'a str {
        from.get(self.below(from.len())).copied().unwrap_or_default()
    }
}

/// Each number, each word in ASCII, and each other character.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let after = match first {
            '0'..='9' => rest.trim_start_matches(|each: char| each.is_ascii_digit()),
            _ if first.is_ascii_alphabetic() => {
                rest.trim_start_matches(|each: char| each.is_ascii_alphabetic() || each == '_')
            }
            _ => &rest[first.len_utf8()..],
        };
        tokens.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    tokens
}

struct Mutator<'a> {
    dice: Dice,
    samples: Vec<Vec<&'a str>>,
    numbers: Vec<&'a str>,
    oddities: Vec<&'a str>,
}

impl Mutator<'_> {
    /// Half of the changes keep the input's shape, so that they get past a reader of JSON or YAML.
    fn next(&mut self) -> String {
        let Self { dice, samples, numbers, oddities } = self;
        let mut input = samples[dice.below(samples.len())].clone();
        for _ in 0..1 << dice.below(4) {
            let (other, at) = (&samples[dice.below(samples.len())], dice.below(input.len() + 1));
            let (from, length) = (dice.below(other.len()), 1 << dice.below(5));
            let (end, borrowed) = (input.len().min(at + length), &other[from..other.len().min(from + length)]);
            let next_of = |tokens: &[&str], from: usize, is_kind: fn(char) -> bool| {
                (from..tokens.len()).find(|&at| tokens[at].starts_with(is_kind))
            };
            let (word, number) = (next_of(&input, at, char::is_alphabetic), next_of(&input, at, char::is_numeric));
            let line_at = |tokens: &[&str], from| next_of(tokens, from, |each| each == '\n').unwrap_or(tokens.len());
            match (dice.below(12), word, number) {
                (0 | 1, _, Some(at)) => input[at] = dice.pick(numbers),
                (2 | 3, Some(at), _) => {
                    input[at] = next_of(other, from, char::is_alphabetic).map_or("", |at| other[at])
                }
                (4, Some(at), _) => input.insert(at + dice.below(2), dice.pick(oddities)),
                (5, ..) => {
                    let (at, start) = (line_at(&input, at), line_at(other, from));
                    input.splice(at..at, other[start..line_at(other, start + 1)].iter().copied());
                }
                (6, ..) => drop(input.drain(at..end)),
                (7, ..) => drop(input.splice(at..end, borrowed.iter().copied())),
                (8, ..) => drop(input.splice(at..at, borrowed.repeat(1 << dice.below(8)))),
                (9, ..) => input.truncate(at),
                _ => input.insert(at, dice.pick(oddities)),
            }
        }
        let mut text = input.concat();
        text.truncate(text.floor_char_boundary(LONGEST_INPUT));
        text
    }
}

fn shrink(input: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut kept = Vec::from_iter(input.chars());
    for length in (0..14).rev().map(|power| 1 << power) {
        let mut at = 0;
        while at + length <= kept.len() {
            match fails(&String::from_iter(kept[..at].iter().chain(&kept[at + length..]))) {
                true => drop(kept.drain(at..at + length)),
                false => at += length,
            }
        }
    }
    String::from_iter(kept)
}

/// `check` panics if a property does not hold, and says whether the parser took the input. It must take every sample.
pub fn fuzz(samples: &[&str], check: impl Fn(&str) -> bool) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect(name));
    let time = setting("FUZZ_SECONDS").map(Duration::from_secs);
    let seed = setting("FUZZ_SEED").unwrap_or_else(|| time.map_or(1, |_| RandomState::new().hash_one(())));
    samples.iter().for_each(|sample| assert!(check(sample), "the sample {sample:?} is not taken"));
    let mut mutator = Mutator {
        dice: Dice(seed),
        samples: samples.iter().map(|sample| tokens(sample)).collect(),
        numbers: NUMBERS.split(' ').collect(),
        oddities: tokens(ODDITIES),
    };
    let attempt = |input: &str| catch_unwind(AssertUnwindSafe(|| check(input))).ok();
    let (started, mut cases, mut taken, mut slowest) = (Instant::now(), 0, 0, (Duration::ZERO, String::new()));
    while time.map_or(cases < USUAL_CASES, |time| started.elapsed() < time) {
        let (input, begun) = (mutator.next(), Instant::now());
        let Some(is_taken) = attempt(&input) else {
            let least = shrink(&input, |input| attempt(input).is_none());
            attempt(&least);
            panic!("case {cases} of FUZZ_SEED={seed} fails. The least of it that does: {least:?}");
        };
        (cases, taken, slowest) = (cases + 1, taken + usize::from(is_taken), slowest.max((begun.elapsed(), input)));
    }
    let (time, start) = (slowest.0, &slowest.1[..slowest.1.floor_char_boundary(200)]);
    println!("FUZZ_SEED={seed}: {cases} cases, {taken} taken. The slowest took {time:?}, and starts {start:?}");
}
