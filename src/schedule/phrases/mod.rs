//! Reads when something is due, as people say it in English and Chinese.

mod scanner;
#[cfg(test)]
mod tests;

use self::scanner::Scanner;
use super::Problem;
use super::when::{Day, Repeat, Time, When, schedule};
use crate::text::half_width;

const DAY: i64 = 24 * 60 * 60;
/// For a day that is named with no time.
const USUAL_HOUR: i64 = 9;
const MOST_TRAILING_WORDS: usize = 8;
const WEEKDAYS: [(&str, i64); 7] = [
    ("monday|mondays|mon", 1),
    ("tuesday|tuesdays|tues|tue", 2),
    ("wednesday|wednesdays|wed", 3),
    ("thursday|thursdays|thurs|thu", 4),
    ("friday|fridays|fri", 5),
    ("saturday|saturdays|sat", 6),
    ("sunday|sundays|sun", 7),
];
const CHINESE_WEEKDAYS: [(&str, i64); 7] =
    [("一|1", 1), ("二|2", 2), ("三|3", 3), ("四|4", 4), ("五|5", 5), ("六|6", 6), ("日|天|7", 7)];
const MONTHS: [(&str, i64); 12] = [
    ("january|jan", 1),
    ("february|feb", 2),
    ("march|mar", 3),
    ("april|apr", 4),
    ("may", 5),
    ("june|jun", 6),
    ("july|jul", 7),
    ("august|aug", 8),
    ("september|sept|sep", 9),
    ("october|oct", 10),
    ("november|nov", 11),
    ("december|dec", 12),
];
const UNITS: [(&str, i64); 5] = [
    ("seconds|second|secs|sec|s|秒钟|秒", 1),
    ("minutes|minute|mins|min|m|分钟|分", 60),
    ("hours|hour|hrs|hr|h|小时|钟头", 3600),
    ("days|day|d|天", DAY),
    ("weeks|week|w|周|星期|礼拜", 7 * DAY),
];
/// Each with the hour that it stands for by itself.
const PERIODS: [(&str, i64); 5] = [
    ("in the morning|this morning|morning|凌晨|清晨|早上|早晨|上午|早", 9),
    ("noon|midday|中午", 12),
    ("in the afternoon|this afternoon|afternoon|下午", 15),
    ("in the evening|this evening|evening|tonight|night|傍晚|晚上|夜里|晚", 20),
    ("midnight|半夜|午夜", 24),
];
const USUAL_TIME: Time = Time { minutes: USUAL_HOUR * 60, is_loose: false };

/// The time at the start of `text`, or else at its end; the words that said it; and the rest.
pub fn parse(text: &str) -> Result<(When, &str, &str), Problem> {
    let text = text.trim();
    let leading = parse_start(text).map(|(when, rest)| (when, &text[..text.len() - rest.len()], subject(rest)));
    if leading.as_ref().is_err_and(|problem| *problem == Problem::Unclear) {
        let spaces: Vec<usize> = text.rmatch_indices(' ').take(MOST_TRAILING_WORDS).map(|(at, _)| at).collect();
        let trailing = spaces
            .into_iter()
            .rev()
            .find_map(|at| Some((parse_whole(&text[at..]).ok()?, text[at..].trim(), subject(&text[..at]))));
        return trailing.ok_or(Problem::Unclear);
    }
    leading
}

pub fn parse_whole(text: &str) -> Result<When, Problem> {
    parse_start(text).and_then(|(when, rest)| if rest.trim().is_empty() { Ok(when) } else { Err(Problem::Unclear) })
}

/// Without the words that only join it to the time.
fn subject(text: &str) -> &str {
    let mut scanner = Scanner(text);
    for joining in [",|，|:|：|- ", "me to|to |提醒我|叫我"] {
        scanner.word(joining);
    }
    scanner.0.trim()
}

fn parse_start(text: &str) -> Result<(When, &str), Problem> {
    let narrow = half_width(text);
    let scanner = &mut Scanner(&narrow);
    scanner.word("me|提醒我");
    scanner.word("在");
    let readers: [fn(&mut Scanner<'_>) -> Option<When>; 4] = [cron, repeating, relative, absolute];
    let Some(when) = readers.into_iter().find_map(|read| scanner.attempt(read)) else {
        let is_date = scanner.digits().and_then(|_| scanner.word("/|.|-")).and_then(|()| scanner.digits()).is_some();
        return Err(if is_date { Problem::AmbiguousDate } else { Problem::Unclear });
    };
    // A time that could not be read must not pass for the start of the text, and leave the usual hour standing.
    let mut ahead = *scanner;
    ahead.word("at");
    if matches!(when, When::At(_, USUAL_TIME) | When::Repeat(_))
        && ahead.digits().and_then(|_| ahead.word(":|点|am|pm")).is_some()
    {
        return Err(Problem::Unclear);
    }
    let read = narrow.chars().count() - scanner.0.chars().count();
    Ok((when, text.char_indices().nth(read).map_or("", |(at, _)| &text[at..])))
}

fn cron(scanner: &mut Scanner<'_>) -> Option<When> {
    let quotes = ['"', '\'', '`', '“', '”'];
    let mut fields = Vec::new();
    for _ in 0..5 {
        let text = scanner.0.trim_start();
        let (field, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        fields.push(Some(field.trim_matches(quotes)).filter(|field| !field.is_empty())?);
        scanner.0 = rest;
    }
    schedule(&fields.join(" ")).map(|_| When::Repeat(Repeat::Cron(fields.join(" "))))
}

fn repeating(scanner: &mut Scanner<'_>) -> Option<When> {
    let is_every = scanner.word("every|each|每隔|每个|每").is_some();
    let named = scanner.among(&[("daily|天天", "* * *"), ("weekdays|工作日", "* * 1-5"), ("weekends", "* * 0,6")]);
    let days = match named {
        Some(days) => days.to_owned(),
        None if !is_every => return None,
        None => match scanner.attempt(repeated_days) {
            Some(days) => days,
            None => {
                return duration(scanner)
                    .or_else(|| scanner.among(&UNITS))
                    .map(|seconds| When::Repeat(Repeat::Seconds(seconds)));
            }
        },
    };
    let minutes = scanner.attempt(time).unwrap_or(USUAL_TIME).minutes;
    Some(When::Repeat(Repeat::Cron(format!("{} {} {days}", minutes % 60, minutes / 60 % 24))))
}

/// The last three fields of cron.
fn repeated_days(scanner: &mut Scanner<'_>) -> Option<String> {
    if let Some(days) = scanner.among(&[("day|天|日", "* * *"), ("weekday", "* * 1-5"), ("weekend|周末", "* * 0,6")])
    {
        return Some(days.to_owned());
    }
    if scanner.clone().among(&PERIODS).is_some() {
        return Some("* * *".to_owned());
    }
    if scanner.word("month|月").is_some() {
        scanner.word("on the|on");
        return scanner
            .number()
            .filter(|_| scanner.word("st|nd|rd|th|号|日").is_some())
            .map(|day| format!("{day} * *"));
    }
    let mut days = (weekday(scanner)? % 7).to_string();
    let further = |scanner: &mut Scanner<'_>| {
        let joint = scanner.among(&[(",|、|and|和", ','), ("to|-|到|至", '-')]);
        // A bare numeral may as well begin the hour.
        let bare = |scanner: &mut Scanner<'_>| {
            scanner.among(&CHINESE_WEEKDAYS).filter(|_| scanner.clone().word("点|:|时|0|1|2").is_none())
        };
        let day = scanner
            .attempt(weekday)
            .or_else(|| scanner.attempt(bare).filter(|_| !scanner.0.starts_with(|next: char| next.is_ascii())))?;
        Some(format!("{}{day}", joint.unwrap_or(',')))
    };
    while let Some(more) = scanner.attempt(further) {
        days += &more;
    }
    Some(format!("* * {days}"))
}

fn weekday(scanner: &mut Scanner<'_>) -> Option<i64> {
    scanner.among(&WEEKDAYS).or_else(|| scanner.word("周|星期|礼拜").and_then(|()| scanner.among(&CHINESE_WEEKDAYS)))
}

/// In seconds.
fn duration(scanner: &mut Scanner<'_>) -> Option<i64> {
    let part = |scanner: &mut Scanner<'_>| {
        scanner.word("and");
        let decimal = |scanner: &mut Scanner<'_>| {
            let (text, whole) = (scanner.0, scanner.number()?);
            let has_fraction = scanner.attempt(|scanner| scanner.word(".").and_then(|()| scanner.digits())).is_some();
            if has_fraction { text[..text.len() - scanner.0.len()].trim().parse().ok() } else { Some(whole as f64) }
        };
        let count = scanner.among(&[
            ("half an|half a|半", 0.5),
            ("an|a|one", 1.0),
            ("two", 2.0),
            ("three", 3.0),
            ("five", 5.0),
            ("ten", 10.0),
        ]);
        let count = count.or_else(|| decimal(scanner))?
            + scanner.among(&[("个半|and a half", 0.5), ("个", 0.0)]).unwrap_or(0.0);
        let unit = scanner.among(&UNITS)? as f64;
        Some(((count + scanner.among(&[("and a half", 0.5)]).unwrap_or(0.0)) * unit) as i64)
    };
    std::iter::from_fn(|| scanner.attempt(part)).reduce(i64::saturating_add)
}

fn relative(scanner: &mut Scanner<'_>) -> Option<When> {
    scanner.word("in|after|过");
    let seconds = duration(scanner)?;
    scanner.word("later|from now|以后|之后|后");
    let time = scanner.attempt(|scanner| time(scanner).filter(|_| seconds % DAY == 0));
    Some(time.map_or(When::After(seconds), |time| When::At(Day::FromToday(seconds / DAY), time)))
}

fn absolute(scanner: &mut Scanner<'_>) -> Option<When> {
    let (before, time) = (scanner.attempt(day), scanner.attempt(time));
    match (before.or_else(|| scanner.attempt(day)), time) {
        (None, None) => None,
        (day, time) => Some(When::At(day.unwrap_or(Day::Next), time.unwrap_or(USUAL_TIME))),
    }
}

fn day(scanner: &mut Scanner<'_>) -> Option<Day> {
    const NEAR: [(&str, i64); 4] = [
        ("today|今天|今日|今", 0),
        ("tomorrow|tmrw|tmr|明天|明日|明", 1),
        ("the day after tomorrow|day after tomorrow|后天", 2),
        ("大后天", 3),
    ];
    scanner.word("on");
    if let Some(days) = scanner.among(&NEAR) {
        return Some(Day::FromToday(days)).filter(|_| !scanner.0.starts_with('年'));
    }
    let named_day = |scanner: &mut Scanner<'_>| {
        let week = scanner.among(&[("next|this|这个|这|本", None), ("下个|下", Some(1)), ("下下", Some(2))]).flatten();
        Some(Day::Weekday(weekday(scanner)?, week))
    };
    scanner.attempt(named_day).or_else(|| scanner.attempt(numeric_date)).or_else(|| english_date(scanner))
}

fn numeric_date(scanner: &mut Scanner<'_>) -> Option<Day> {
    let year =
        scanner.attempt(|scanner| scanner.digits().filter(|year| *year > 1000 && scanner.word("-|/|.|年").is_some()));
    let month = scanner.attempt(|scanner| {
        scanner.number().filter(|_| scanner.word(if year.is_some() { "-|/|.|月" } else { "月" }).is_some())
    });
    let day = scanner.number()?;
    let has_mark = scanner.word("日|号").is_some();
    scanner.0 = scanner
        .0
        .strip_prefix('T')
        .filter(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
        .unwrap_or(scanner.0);
    (month.is_some() || has_mark && year.is_none()).then_some(Day::Date { year, month, day })
}

fn english_date(scanner: &mut Scanner<'_>) -> Option<Day> {
    let (before, day) = (scanner.among(&MONTHS), scanner.digits()?);
    scanner.word("st|nd|rd|th");
    scanner.word(if before.is_some() { "," } else { "of" });
    let month = before.or_else(|| scanner.among(&MONTHS))?;
    let year = scanner.attempt(|scanner| {
        scanner.word(",");
        scanner.digits().filter(|year| (2000..2200).contains(year))
    });
    Some(Day::Date { year, month: Some(month), day })
}

fn time(scanner: &mut Scanner<'_>) -> Option<Time> {
    scanner.word(",|的");
    let (is_announced, before) = (scanner.word("at|@").is_some(), scanner.among(&PERIODS));
    let is_announced = is_announced
        | scanner.attempt(|scanner| scanner.word("at").filter(|()| scanner.clone().digits().is_some())).is_some();
    let Some((hour, minute, has_colon, meridiem)) = scanner.attempt(|scanner| clock_face(scanner, is_announced)) else {
        return before.map(|hour| Time { minutes: hour * 60, is_loose: false });
    };
    let english = |scanner: &mut Scanner<'_>| {
        scanner.0.trim_start().starts_with(|next: char| next.is_ascii()).then(|| scanner.among(&PERIODS))?
    };
    let period = before.or_else(|| scanner.attempt(english));
    let is_loose = meridiem.or(period).is_none() && !has_colon && (1..12).contains(&hour);
    let hour = match (meridiem, period, hour) {
        (Some(_), _, 0 | 13..) => return None,
        (Some(half), ..) => hour % 12 + half,
        (_, Some(9), 12) => 0,
        (_, Some(20 | 24), 0 | 12) => 24,
        (_, Some(20 | 24), 1..5) => hour + 24,
        (_, Some(15..), ..12) | (_, Some(12), ..5) => hour + 12,
        // Few want to be reminded at three in the night.
        (_, None, 1..6) if is_loose => hour + 12,
        _ => hour,
    };
    Some(Time { minutes: hour * 60 + minute, is_loose: is_loose && hour < 12 })
}

/// The hour, the minute, whether a colon parts them, and the hours that am or pm adds.
fn clock_face(scanner: &mut Scanner<'_>, is_announced: bool) -> Option<(i64, i64, bool, Option<i64>)> {
    let hour = scanner.number()?;
    let two_digits = |scanner: &mut Scanner<'_>| scanner.0.get(..2)?.parse::<u8>().ok().and_then(|_| scanner.digits());
    let after_colon = scanner.attempt(|scanner| scanner.word(":").and_then(|()| two_digits(scanner)));
    scanner
        .attempt(|scanner| scanner.0.starts_with(':').then(|| scanner.word(":").and_then(|()| two_digits(scanner)))?);
    let after_dot = scanner.attempt(|scanner| {
        scanner
            .word(".")
            .and_then(|()| two_digits(scanner))
            .filter(|_| is_announced || scanner.clone().word("am|pm").is_some())
    });
    let has_mark = scanner.word("点钟|点整|点|时|o'clock").is_some();
    // In 九点一起吃饭 the numeral begins the text.
    let counted = |scanner: &mut Scanner<'_>| {
        let (is_joined, minute) = (!scanner.0.starts_with(' '), scanner.number()?);
        (scanner.word("分").is_some() || is_joined && minute >= 5).then_some(minute)
    };
    let in_words = has_mark
        .then(|| scanner.among(&[("半", 30), ("一刻", 15), ("三刻", 45)]).or_else(|| scanner.attempt(counted)))
        .flatten();
    let (minute, meridiem) =
        (after_colon.or(after_dot).or(in_words).unwrap_or(0), scanner.among(&[("am|a.m.", 0), ("pm|p.m.", 12)]));
    let is_time = is_announced || has_mark || after_colon.is_some() || meridiem.is_some();
    (is_time && hour <= 24 && minute < 60).then_some((hour, minute, after_colon.is_some(), meridiem))
}
