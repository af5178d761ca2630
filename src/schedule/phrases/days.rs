//! Days: one of them, or those on which something repeats.

use super::clocks;
use super::scanner::Scanner;
use crate::schedule::when::Day;

const WEEKDAYS: [(&str, i64); 7] = [
    ("monday|mondays|mon", 1),
    ("tuesday|tuesdays|tues|tue", 2),
    ("wednesday|wednesdays|wed", 3),
    ("thursday|thursdays|thurs|thur|thu", 4),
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
const NEAR: [(&str, i64); 4] = [
    ("today|今天|今日|今儿", 0),
    ("tomorrow|tmrw|tmr|明天|明日|明儿", 1),
    ("day after tomorrow|后天", 2),
    ("大后天", 3),
];
const LAST_DAY: &str = "最后一天|月底|底|末|last day";

pub enum Date {
    Clear(Day),
    /// Such as 3/4.
    Ambiguous,
}

/// `after_time`, a number with 号 is more likely a room or a line.
pub fn date(scanner: &mut Scanner<'_>, after_time: bool) -> Option<Date> {
    let named = |scanner: &mut Scanner<'_>| {
        let week = scanner.among(&[("next|this|这个|这|本", None), ("下个|下", Some(1)), ("下下", Some(2))]).flatten();
        let day = scanner.among(&[("weekend|周末", 6)]).or_else(|| weekday(scanner))?;
        scanner.word("之前|以前");
        Some(Day::Weekday(day, week))
    };
    let in_month = |scanner: &mut Scanner<'_>| {
        if let Some(day) =
            scanner.among(&[("next month", Day::InMonth(1, Some(1))), ("end of the month", Day::InMonth(0, None))])
        {
            return Some(day);
        }
        let months = scanner.among(&[("本月|这个月|月", 0), ("下个月|下月", 1)])?;
        Some(Day::InMonth(months, if scanner.word(LAST_DAY).is_some() { None } else { Some(day_of_month(scanner)?) }))
    };
    let bare = |scanner: &mut Scanner<'_>| {
        let day = day_of_month(scanner).filter(|_| !after_time || scanner.0.trim().is_empty())?;
        Some(Day::Date { year: None, month: None, day })
    };
    let day = scanner
        .among(&NEAR)
        .map(Day::FromToday)
        .or_else(|| scanner.attempt(named))
        .or_else(|| scanner.attempt(in_month));
    let day = day
        .or_else(|| scanner.attempt(numeric_date))
        .or_else(|| scanner.attempt(english_date))
        .or_else(|| scanner.attempt(bare));
    day.map(Date::Clear).or_else(|| slashed_date(scanner))
}

/// From this one.
pub fn week(scanner: &mut Scanner<'_>) -> Option<i64> {
    scanner
        .among(&[("this week", 0), ("next week|下周|下星期|下个星期", 1)])
        .filter(|_| {
            scanner.clone().among(&CHINESE_WEEKDAYS).is_none() || scanner.is_at_ascii() && scanner.0.starts_with(' ')
        })
        .filter(|_| !scanner.0.starts_with('末'))
}

pub fn weekday(scanner: &mut Scanner<'_>) -> Option<i64> {
    scanner.attempt(|scanner| {
        let day = scanner
            .among(&WEEKDAYS)
            .or_else(|| scanner.word("周|星期|礼拜").and_then(|()| scanner.among(&CHINESE_WEEKDAYS)))?;
        (!scanner.0.starts_with('次')).then_some(day)
    })
}

fn day_of_month(scanner: &mut Scanner<'_>) -> Option<i64> {
    scanner.attempt(|scanner| scanner.number().filter(|_| scanner.word("st|nd|rd|th|号|日").is_some()))
}

fn numeric_date(scanner: &mut Scanner<'_>) -> Option<Day> {
    let years = scanner.among(&[("今年", 0), ("明年", 1)]);
    let year =
        scanner.attempt(|scanner| scanner.digits().filter(|year| *year > 1000 && scanner.word("-|/|.|年").is_some()));
    let month = scanner.number().filter(|_| scanner.word(if year.is_some() { "-|/|.|月" } else { "月" }).is_some())?;
    let day = scanner.number()?;
    scanner.word("日|号");
    scanner.0 = scanner
        .0
        .strip_prefix('T')
        .filter(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
        .unwrap_or(scanner.0);
    Some(years.map_or(Day::Date { year, month: Some(month), day }, |years| Day::InYear { years, month, day }))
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

fn slashed_date(scanner: &mut Scanner<'_>) -> Option<Date> {
    let (first, second) = (scanner.digits().filter(|_| scanner.word("/").is_some())?, scanner.digits()?);
    let year =
        scanner.attempt(|scanner| scanner.word("/").and_then(|()| scanner.digits())).map(|year| year % 2000 + 2000);
    let (month, day) = (Some(first.min(second)), first.max(second));
    Some(if day > 12 || first == second { Date::Clear(Day::Date { year, month, day }) } else { Date::Ambiguous })
}

/// The last three fields of cron. `is_weekly`, it has been said to repeat, and one weekday is enough.
pub fn cycle(scanner: &mut Scanner<'_>, is_weekly: bool) -> Option<String> {
    let is_every = scanner.word("every|each|每个|每").is_some();
    if let Some(days) =
        scanner.among(&[("daily|everyday|天天", "* * *"), ("weekdays|工作日", "* * 1-5"), ("weekends", "* * 0,6")])
    {
        return Some(days.to_owned());
    }
    let is_plural = WEEKDAYS
        .iter()
        .any(|(names, _)| names.split('|').nth(1).is_some_and(|plural| scanner.clone().word(plural).is_some()));
    if let Some(days) = scanner.attempt(weekdays) {
        return (is_every || is_weekly || is_plural || days.len() > 1).then(|| format!("* * {}", joined(&days)));
    }
    let of_each_month = |scanner: &mut Scanner<'_>| {
        let is_monthly = scanner.word("monthly on the").is_some();
        scanner.list(day_of_month).filter(|_| scanner.word("of every month|of each month").is_some() || is_monthly)
    };
    if !is_every {
        return of_each_month(scanner).map(|days| format!("{} * *", joined(&days)));
    }
    if let Some(days) = scanner.among(&[("day|天|日", "* * *"), ("weekday", "* * 1-5"), ("weekend|周末", "* * 0,6")])
    {
        return Some(days.to_owned());
    }
    if scanner.clone().attempt(clocks::period).is_some() || scanner.0.starts_with('晚') {
        return Some("* * *".to_owned());
    }
    if scanner.word("year on|year|年").is_some() {
        let Day::Date { month: Some(month), day, .. } =
            scanner.attempt(numeric_date).or_else(|| english_date(scanner))?
        else {
            return None;
        };
        return Some(format!("{day} {month} *"));
    }
    let is_monthly = scanner.word("month on the|month on|month|月").is_some();
    if is_monthly && scanner.word(LAST_DAY).is_some() {
        return Some("L * *".to_owned());
    }
    let days = scanner.list(day_of_month)?;
    (scanner.word("of the month").is_some() || is_monthly).then(|| format!("{} * *", joined(&days)))
}

fn joined(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
}

/// From 0 for Sunday, with ranges spelt out.
fn weekdays(scanner: &mut Scanner<'_>) -> Option<Vec<i64>> {
    let mut days = vec![weekday(scanner)? % 7];
    let further = |scanner: &mut Scanner<'_>| {
        let joint = scanner.among(&[(", and|,|、|/|and|和", false), ("to|through|-|到|至", true)]);
        // A bare numeral may as well begin the hour or the text, as in 周五五道口: only a time or another day may follow.
        let bare = |scanner: &mut Scanner<'_>| {
            let is_joined = joint == Some(true) || !scanner.is_at_ascii() && !scanner.0.starts_with(' ');
            let day = scanner.among(&CHINESE_WEEKDAYS).filter(|_| is_joined)?;
            let rest = scanner.0.trim_start_matches(['一', '二', '三', '四', '五', '六', '日', '、']);
            let goes_on = [rest, scanner.0]
                .into_iter()
                .any(|rest| clocks::begins(rest) || rest.is_empty() || rest.starts_with([' ', '的']));
            (goes_on || joint == Some(true)).then_some(day)
        };
        Some((joint == Some(true), weekday(scanner).or_else(|| scanner.attempt(bare))? % 7))
    };
    while let Some((is_range, day)) = scanner.attempt(further) {
        while is_range && let Some(next) = days.last().map(|last| (last + 1) % 7).filter(|next| *next != day) {
            days.push(next);
        }
        days.push(day);
    }
    Some(days)
}
