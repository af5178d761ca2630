//! Times of day: "9:30pm", "half past 3", "下午三点半".

use super::scanner::Scanner;
use crate::schedule::when::Time;

/// A part of the day, by the hour that it stands for by itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Period(i64);

const DAWN: Period = Period(5);
const MORNING: Period = Period(9);
const NOON: Period = Period(12);
const EVENING: Period = Period(20);
const MIDNIGHT: Period = Period(24);
/// Some name their day too.
const PERIODS: [(&str, (Period, Option<i64>)); 13] = [
    ("凌晨", (DAWN, None)),
    ("in the morning|morning|清晨|早上|早晨|上午", (MORNING, None)),
    ("this morning|今早", (MORNING, Some(0))),
    ("明早", (MORNING, Some(1))),
    ("at noon|noon|midday|中午", (NOON, None)),
    ("in the afternoon|afternoon|下午", (Period(15), None)),
    ("this afternoon", (Period(15), Some(0))),
    ("傍晚", (Period(18), None)),
    ("in the evening|evening|at night|night|晚上|夜里", (EVENING, None)),
    ("this evening|tonight|今晚|今夜", (EVENING, Some(0))),
    ("明晚", (EVENING, Some(1))),
    ("at midnight|midnight", (MIDNIGHT, None)),
    ("半夜|午夜", (MIDNIGHT, None)),
];

#[derive(Clone, Copy)]
pub struct Clock {
    hour: i64,
    minute: i64,
    /// The hours that am or pm adds.
    pub half: Option<i64>,
    /// As in 09:00.
    has_leading_zero: bool,
    period: Option<Period>,
}

pub fn period(scanner: &mut Scanner<'_>) -> Option<(Period, Option<i64>)> {
    // Alone, these begin many words: 早饭, 晚点.
    let short = |scanner: &mut Scanner<'_>| {
        scanner
            .among(&[("早", MORNING), ("晚", EVENING)])
            .filter(|_| !scanner.0.starts_with("一点") && clock(&mut scanner.clone(), false).is_some())
    };
    scanner.among(&PERIODS).or_else(|| Some((scanner.attempt(short)?, None)))
}

/// After a part of the day, a bare number is an hour.
pub fn list(scanner: &mut Scanner<'_>, has_period: bool) -> Option<Vec<Clock>> {
    let mut is_first = true;
    scanner.list(|scanner| {
        let is_first = std::mem::take(&mut is_first);
        let own = if is_first { None } else { period(scanner).map(|(period, _)| period) };
        Some(Clock { period: own, ..clock(scanner, has_period && is_first)? })
    })
}

pub fn begins(text: &str) -> bool {
    period(&mut Scanner(text)).is_some() || clock(&mut Scanner(text), false).is_some()
}

/// Whether the first word is a number that would do as a time after "at".
pub fn begins_with_bare_hour(text: &str) -> bool {
    let mut scanner = Scanner(text);
    clock(&mut scanner, true).is_some() && scanner.0.starts_with([' ', ','])
}

/// 一点 is mostly "a little".
pub fn is_anywhere_in(text: &str) -> bool {
    let starts = text.char_indices().filter(|&(at, _)| {
        !text[..at].ends_with(|last: char| last.is_ascii_alphanumeric()) && !text[at..].starts_with("一点")
    });
    starts.into_iter().any(|(at, _)| clock(&mut Scanner(&text[at..]), false).is_some())
}

fn clock(scanner: &mut Scanner<'_>, has_period: bool) -> Option<Clock> {
    let is_announced =
        scanner.word("at around|at about|at|@|around|about").is_some() || has_period && scanner.is_at_ascii();
    let offset = scanner.among(&[("half past", 30), ("quarter past", 15), ("quarter to", -15)]);
    let (has_leading_zero, written) = (
        scanner.0.trim_start().starts_with('0'),
        scanner.number().or_else(|| scanner.in_words().filter(|hour| *hour <= 12))?,
    );
    let two_digits = |scanner: &mut Scanner<'_>| scanner.0.get(..2)?.parse::<u8>().ok().and_then(|_| scanner.digits());
    let after = |mark| {
        move |scanner: &mut Scanner<'_>| {
            scanner.0.starts_with(mark).then(|| scanner.0 = &scanner.0[1..]).and_then(|()| two_digits(scanner))
        }
    };
    let (after_colon, _seconds, after_dot) =
        (scanner.attempt(after(':')), scanner.attempt(after(':')), scanner.attempt(after('.')));
    let has_mark = scanner.word("点钟|点整|点|时|o'clock").is_some();
    let in_words = has_mark.then(|| scanner.attempt(minutes_in_chinese)).flatten();
    let half = scanner.among(&[("am|a.m.", 0), ("pm|p.m.", 12)]);
    // As in 930am.
    let (hour, packed) = if written >= 100 && (half.is_some() || is_announced) {
        (written / 100, Some(written % 100))
    } else {
        (written, None)
    };
    let minute = after_colon.or(after_dot).or(in_words).or(packed).or(offset).unwrap_or(0);
    let is_time = is_announced
        || has_mark
        || after_colon.or(half).or(offset).is_some()
        || after_dot.is_some() && scanner.0.starts_with(' ');
    let fits = minute < 60 && if half.is_some() { (1..=12).contains(&hour) } else { hour <= 24 };
    (is_time && fits && !scanner.0.starts_with(['-', '/', '%'])).then_some(Clock {
        hour,
        minute,
        half,
        has_leading_zero,
        period: None,
    })
}

/// In 九点一起吃饭, 三点10号楼 and 八点半价 the numeral begins the text.
fn minutes_in_chinese(scanner: &mut Scanner<'_>) -> Option<i64> {
    // After a space, only a number that stands alone is minutes.
    let is_apart = scanner.0.starts_with(' ');
    let sign = scanner.among(&[("差", -1), ("过", 1)]).unwrap_or(1);
    let counted = |scanner: &mut Scanner<'_>| {
        let is_padded = scanner.0.starts_with(['0', '零']);
        scanner.number().filter(|minute| scanner.word("分").is_some() || is_padded || *minute >= 10)
    };
    let minute = scanner.among(&[("半", 30), ("一刻", 15), ("三刻", 45)]).or_else(|| counted(scanner))?;
    let begins_text = scanner.0.starts_with(['钟', '马', '号', '个', '字', '价', '楼', '层', '人', '路']);
    let stands_alone = scanner.0.is_empty() || scanner.0.starts_with(' ');
    (!begins_text && (stands_alone || !is_apart)).then_some(sign * minute)
}

/// With no clock, the period's own hour, or else nine in the morning.
pub fn times(clocks: &[Clock], period: Option<Period>) -> Vec<Time> {
    let time = |clock: &Clock| {
        let period = clock.period.or(period);
        let is_loose =
            clock.half.is_none() && period.is_none() && !clock.has_leading_zero && (1..12).contains(&clock.hour);
        let hour = match (clock.half, period, clock.hour) {
            (Some(half), _, hour) => hour % 12 + half,
            (_, Some(DAWN), 12) => 0,
            (_, Some(EVENING | MIDNIGHT), 0 | 12) => 24,
            (_, Some(EVENING | MIDNIGHT), hour @ 1..5) => hour + 24,
            (_, Some(Period(15..)), hour @ ..12) | (_, Some(NOON), hour @ ..5) => hour + 12,
            // Few want to be reminded at three in the night.
            (_, None, hour @ 1..6) if is_loose => hour + 12,
            (.., hour) => hour,
        };
        Time { minutes: (hour * 60 + clock.minute).max(0), is_loose: is_loose && hour < 12 }
    };
    match clocks {
        [] => vec![Time { minutes: period.unwrap_or(MORNING).0 * 60, is_loose: false }],
        clocks => clocks.iter().map(time).collect(),
    }
}
