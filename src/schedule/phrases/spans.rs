//! Lengths of time: "in an hour and a half", "every other day", "20分钟后".

use super::scanner::Scanner;
use crate::schedule::when::Gap;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// Each in months, days and seconds.
const UNITS: [(&str, [f64; 3]); 8] = [
    ("seconds|second|secs|sec|s|秒钟|秒", [0.0, 0.0, 1.0]),
    ("minutes|minute|mins|min|m|分钟|分", [0.0, 0.0, 60.0]),
    ("刻钟", [0.0, 0.0, 900.0]),
    ("hours|hour|hrs|hr|h|小时|钟头", [0.0, 0.0, 3600.0]),
    ("days|day|d|天", [0.0, 1.0, 0.0]),
    ("weeks|week|w|周|星期|礼拜", [0.0, 7.0, 0.0]),
    ("months|month|个月", [1.0, 0.0, 0.0]),
    ("years|year|年", [12.0, 0.0, 0.0]),
];
const COUNTS: [(&str, f64); 3] = [("half an|half a|半", 0.5), ("an|a", 1.0), ("other|a couple of|俩", 2.0)];

/// From now. A Chinese one needs its 后, or 2027年 would be one. So does any `after_time`, since "9am 5 min plank" is not.
pub fn gap(scanner: &mut Scanner<'_>, after_time: bool) -> Option<Gap> {
    let (is_announced, start) = (scanner.word("in|after|再过|过").is_some(), scanner.0);
    let gap = length(scanner)?;
    let is_bare_english =
        !after_time && start[..start.len() - scanner.0.len()].is_ascii() && scanner.clone().word("before").is_none();
    let is_short_chinese = !after_time && gap.seconds > 0;
    (scanner.word("later|from now|以后|之后|之内|后").is_some()
        || is_announced
        || is_bare_english
        || is_short_chinese && !scanner.is_at_ascii())
    .then_some(gap)
}

pub fn interval(scanner: &mut Scanner<'_>) -> Option<Gap> {
    // 每隔一天 leaves a day out, though 每隔一小时 is hourly.
    if let Some(gap) = scanner.among(&[
        ("hourly", Gap { seconds: 3600, ..Gap::days(0) }),
        ("weekly", Gap::days(7)),
        ("每隔一天|隔天", Gap::days(2)),
    ]) {
        return Some(gap);
    }
    scanner.word("every|each|每隔|每个|每")?;
    if scanner
        .attempt(|scanner| scanner.word("other").filter(|()| super::days::weekday(&mut scanner.clone()).is_some()))
        .is_some()
    {
        return Some(Gap::days(14));
    }
    scanner.attempt(length).or_else(|| scanner.among(&UNITS).map(whole))
}

fn length(scanner: &mut Scanner<'_>) -> Option<Gap> {
    let part = |scanner: &mut Scanner<'_>| {
        scanner.word("and");
        let count = scanner
            .among(&COUNTS)
            .or_else(|| scanner.in_words().map(|count| count as f64))
            .or_else(|| decimal(scanner))?;
        let half = scanner.word("个半|and a half").map_or(0.0, |()| 0.5);
        let unit = scanner.among(&UNITS).or_else(|| {
            scanner
                .word(if half > 0.0 { "月" } else { "个" })
                .and_then(|()| if half > 0.0 { Some(UNITS[6].1) } else { scanner.among(&UNITS) })
        })?;
        let count = count + half + scanner.word("and a half|半").map_or(0.0, |()| 0.5);
        // In "1 hour 30" the minutes go without saying.
        let minutes = |scanner: &mut Scanner<'_>| {
            scanner.digits().filter(|minutes| {
                unit == UNITS[3].1 && [15, 30, 45].contains(minutes) && scanner.clone().among(&UNITS).is_none()
            })
        };
        let [months, days, seconds] = unit.map(|each| each * count);
        Some([months, days, seconds + 60.0 * scanner.attempt(minutes).unwrap_or(0) as f64])
    };
    std::iter::from_fn(|| scanner.attempt(part))
        .reduce(|sum, part| [0, 1, 2].map(|place| sum[place] + part[place]))
        .map(whole)
}

fn whole([months, days, seconds]: [f64; 3]) -> Gap {
    let days = days + months.fract() * 30.0;
    Gap { months: months as i64, days: days as i64, seconds: (seconds + days.fract() * SECONDS_PER_DAY) as i64 }
}

fn decimal(scanner: &mut Scanner<'_>) -> Option<f64> {
    let (text, whole) = (scanner.0, scanner.number()?);
    let has_fraction = scanner.attempt(|scanner| scanner.word(".").and_then(|()| scanner.digits())).is_some();
    if has_fraction { text[..text.len() - scanner.0.len()].trim().parse().ok() } else { Some(whole as f64) }
}
