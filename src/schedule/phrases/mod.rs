//! Reads when something is due, as people say it in English and Chinese.
//!
//! A time is a row of clauses, at the start of the text, at its end, or both. What is only half understood is refused.

mod clocks;
mod days;
mod scanner;
mod spans;
#[cfg(test)]
mod tests;

use self::clocks::{Clock, Period};
use self::days::Date;
use self::scanner::Scanner;
use super::Problem;
use super::when::{Day, Gap, Repeat, When, schedule};
use crate::text::half_width;

const LONGEST_TRAILING_PHRASE: usize = 60;
const OPENINGS: &str = "me|please|麻烦|请|帮我|记得|提醒我|在";
const FILLERS: &str = ",|(|)|的|在|提醒我|叫我|左右|前后|on|the|by";

#[derive(Clone, Default)]
struct Said {
    gap: Option<Gap>,
    interval: Option<Gap>,
    /// The last three fields of cron.
    cycle: Option<String>,
    day: Option<Day>,
    /// From this week.
    weeks: Option<i64>,
    period: Option<Period>,
    clocks: Vec<Clock>,
    has_ambiguous_date: bool,
}

/// When it is due, the words that said so, and the rest.
pub fn parse(text: &str) -> Result<(When, String, &str), Problem> {
    let (text, narrow) = (text.trim(), half_width(text.trim()));
    // The two have the same number of characters.
    let place = |rest: &str| {
        text.char_indices().nth(narrow.chars().count() - rest.chars().count()).map_or(text.len(), |(at, _)| at)
    };
    let (mut scanner, mut said) = (Scanner(&narrow), Said::default());
    while scanner.word(OPENINGS).is_some() {}
    let start = place(scanner.0);
    if let Some(pattern) = scanner.attempt(cron) {
        return Ok((
            When::Repeat(Repeat::Cron(pattern)),
            text[start..place(scanner.0)].trim().to_owned(),
            subject(&text[place(scanner.0)..]),
        ));
    }
    let has_leading = said.read(&mut scanner);
    let (rest, mut ending) = (scanner.0, "");
    if let Some((whole, tail)) = said.with_trailing(rest) {
        (said, ending) = (whole, tail);
    }
    let middle = &rest[..rest.len() - ending.len()];
    if said.has_ambiguous_date {
        return Err(Problem::AmbiguousDate);
    }
    if has_leading && said.is_cut_short(middle) || said.lacks_clock() && clocks::is_anywhere_in(middle) {
        return Err(Problem::Unclear);
    }
    if has_leading && said.lacks_clock() && clocks::begins_with_bare_hour(middle) {
        return Err(Problem::AmbiguousHour);
    }
    let phrase = format!("{} {}", &text[start..place(rest)], &text[place(ending)..]);
    Ok((said.when().ok_or(Problem::Unclear)?, phrase.trim().to_owned(), subject(&text[place(rest)..place(ending)])))
}

pub fn parse_whole(text: &str) -> Result<When, Problem> {
    parse(text).and_then(|(when, _, rest)| if rest.is_empty() { Ok(when) } else { Err(Problem::Unclear) })
}

/// Without the words that only join it to the time.
fn subject(text: &str) -> &str {
    let mut scanner = Scanner(text);
    for joining in [",|，|:|：|- |)|）|左右|'s", "me to|to |提醒我一下|提醒我|叫我"] {
        scanner.word(joining);
    }
    scanner.0.trim().trim_end_matches([',', '，'])
}

fn cron(scanner: &mut Scanner<'_>) -> Option<String> {
    let mut fields = Vec::new();
    for _ in 0..5 {
        let text = scanner.0.trim_start();
        let (field, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        fields.push(Some(field.trim_matches(['"', '\'', '`', '“', '”'])).filter(|field| !field.is_empty())?);
        scanner.0 = rest;
    }
    // A sixth field would shift them all.
    let has_sixth = scanner.0.split_whitespace().next().is_some_and(|next| matches!(next, "*" | "?"));
    Some(fields.join(" ")).filter(|pattern| !has_sixth && schedule(pattern).is_some())
}

impl Said {
    /// Says whether there was any clause.
    fn read(&mut self, scanner: &mut Scanner<'_>) -> bool {
        let next = |said: &mut Self, scanner: &mut Scanner<'_>| {
            while said.clause(scanner).is_none() {
                scanner.word(FILLERS)?;
            }
            Some(())
        };
        std::iter::from_fn(|| scanner.attempt(|scanner| next(self, scanner))).count() > 0
    }

    /// Reads one that does not clash with those before it.
    fn clause(&mut self, scanner: &mut Scanner<'_>) -> Option<()> {
        let (repeats, has_time) =
            (self.cycle.is_some() || self.interval.is_some(), self.period.is_some() || !self.clocks.is_empty());
        let (is_english, is_undated) = (scanner.is_at_ascii(), self.day.is_none() && self.cycle.is_none());
        let is_weekly = self.interval == Some(Gap::days(7));
        if is_undated
            && self.gap.is_none()
            && let Some(cycle) = scanner.attempt(|scanner| days::cycle(scanner, is_weekly))
        {
            self.interval.take_if(|_| is_weekly);
            self.cycle = Some(cycle);
        } else if !repeats
            && self.gap.is_none()
            && let Some(interval) = scanner.attempt(spans::interval)
        {
            self.interval = Some(interval);
        } else if !repeats
            && is_undated
            && self.gap.is_none()
            && let Some(gap) = scanner.attempt(|scanner| spans::gap(scanner, has_time))
        {
            self.gap = Some(gap);
        } else if self.gap.is_some_and(|gap| gap.seconds > 0) {
            return None;
        } else if self.clocks.is_empty()
            && let Some(clocks) = scanner.attempt(|scanner| clocks::list(scanner, self.period.is_some()))
        {
            self.clocks = clocks;
        } else if has_time && !is_english {
            // In Chinese the day and then the part of it come before the time, so what follows is the text.
            return None;
        } else if self.period.is_none()
            && self.clocks.iter().all(|clock| clock.half.is_none())
            && let Some((period, days)) = scanner.attempt(clocks::period)
        {
            (self.period, self.day) = (Some(period), self.day.or(days.map(Day::FromToday)));
        } else if self.weeks.is_none()
            && !repeats
            && let Some(weeks) = scanner.attempt(days::week)
        {
            self.weeks = Some(weeks);
        } else {
            match (self.day, scanner.attempt(|scanner| days::date(scanner, has_time).filter(|date| self.takes(date)))?)
            {
                (_, Date::Ambiguous) => self.has_ambiguous_date = true,
                (Some(Day::Date { .. }), _) => {}
                (_, Date::Clear(day)) => self.day = Some(day),
            }
        }
        Some(())
    }

    /// A date may have its weekday beside it.
    fn takes(&self, date: &Date) -> bool {
        let pairs = matches!(
            (self.day, date),
            (None, _)
                | (Some(Day::Weekday(..)), Date::Clear(Day::Date { .. }))
                | (Some(Day::Date { .. }), Date::Clear(Day::Weekday(..)))
        );
        pairs && self.cycle.is_none()
    }

    /// The longest end of `text` that adds to what is said. After a whole time, only a repeat may.
    fn with_trailing<'a>(&self, text: &'a str) -> Option<(Self, &'a str)> {
        let starts =
            text.char_indices().map(|(at, _)| at).skip(text.chars().count().saturating_sub(LONGEST_TRAILING_PHRASE));
        let is_inside_word = |at: usize| {
            text[..at].ends_with(|last: char| last.is_ascii_graphic() && last != ',')
                && text[at..].starts_with(|next: char| next.is_ascii())
        };
        let is_open = self.clocks.is_empty() && self.gap.is_none_or(|gap| gap.seconds == 0);
        // As in "book a table for 7pm", where the time belongs to the text.
        let is_object = |at: usize| {
            let last_word = text[..at].split_whitespace().next_back().unwrap_or_default();
            ["for", "to", "of", "the", "until", "from", "at"].contains(&last_word)
                || last_word.ends_with(['到', '成', '为'])
                || text[at..].trim_start().starts_with("the ")
        };
        let mut starts = starts.filter(|&at| !is_inside_word(at) && !text[at..].starts_with("一点"));
        let (at, whole, tail) = starts.find_map(|at| {
            let (mut whole, mut scanner) = (self.clone(), Scanner(&text[at..]));
            let is_read =
                whole.read(&mut scanner) && matches!(scanner.0.trim_matches(['.', '。', '!', ' ', ',']), "" | "please");
            let adds_repeat = whole.cycle != self.cycle || whole.interval != self.interval;
            let is_first = self.when().is_none();
            (is_read && (is_first || adds_repeat || is_open && !whole.clocks.is_empty())).then_some((
                at,
                whole,
                &text[at..],
            ))
        })?;
        (!is_object(at)).then_some((whole, tail))
    }

    fn lacks_clock(&self) -> bool {
        self.clocks.is_empty() && self.gap.or(self.interval).is_none_or(|gap| gap.seconds == 0)
    }

    /// Whether `rest` begins with more about the time, which would otherwise pass for the text.
    fn is_cut_short(&self, rest: &str) -> bool {
        const ZONES: &str = "et|pt|ct|est|edt|pst|pdt|cst|cet|cest|bst|ist|jst|utc|gmt|北京时间";
        const LIMITS: &str = "from|starting|until|till|between|except|on weekdays|on weekends|weekdays|a day|a week|times|twice|直到|除了";
        let (mut scanner, repeats) = (Scanner(rest), self.cycle.is_some() || self.interval.is_some());
        let is_joined = scanner.word("and|or|to|-|~|,|、|和|到|至|差|的|at").is_some();
        let has_end = format!(" {rest}")
            .split(" for ")
            .skip(1)
            .any(|after| spans::gap(&mut Scanner(after), false).is_some_and(|gap| gap.seconds == 0));
        let is_counted = scanner.clone().number().is_some();
        let mut counted = scanner;
        counted.number();
        Scanner(rest).word(ZONES).is_some()
            || repeats
                && (Scanner(rest).word(LIMITS).is_some()
                    || counted.word("次|times").is_some()
                    || rest.contains(" until ")
                    || rest.contains("连续")
                    || has_end)
            || is_counted
                && counted.word(":|点|am|pm|h|min|mins|minutes|分|/").is_some()
                && (is_joined || self.lacks_clock() || !rest.starts_with(' '))
            || is_joined && repeats && Self::default().read(&mut scanner)
    }

    fn when(&self) -> Option<When> {
        let has_time = self.period.is_some() || !self.clocks.is_empty();
        let times = clocks::times(&self.clocks, self.period);
        if let Some(days) = &self.cycle {
            let minute = times[0].minutes % 60;
            let fits =
                times.iter().all(|time| time.minutes % 60 == minute && (time.minutes < 24 * 60 || days == "* * *"));
            let hours = times.iter().map(|time| (time.minutes / 60 % 24).to_string()).collect::<Vec<_>>().join(",");
            return (fits && self.interval.is_none())
                .then(|| When::Repeat(Repeat::Cron(format!("{minute} {hours} {days}"))));
        }
        let day = match (self.day, self.weeks, self.gap) {
            (Some(Day::Weekday(day, None)), None, Some(Gap { months: 0, days, .. })) if days % 7 == 0 => {
                Some(Day::Weekday(day, Some(days / 7)))
            }
            (Some(Day::Weekday(day, None)), weeks @ Some(_), None) => Some(Day::Weekday(day, weeks)),
            (None, weeks @ Some(_), None) => Some(Day::Weekday(1, weeks)),
            (None, None, Some(gap)) if !has_time => return Some(When::After(gap)),
            (None, None, Some(gap)) if gap.seconds == 0 => Some(Day::After(gap)),
            (day, None, None) => day,
            _ => return None,
        };
        match (self.interval, &times[..]) {
            (Some(gap), _) if day.is_none() && !has_time => Some(When::Repeat(Repeat::Every(gap))),
            (Some(gap), _) if gap.seconds > 0 => None,
            (interval, [time]) if day.is_some() || has_time => {
                Some(When::At(day.unwrap_or(Day::Next), *time, interval.map(Repeat::Every)))
            }
            _ => None,
        }
    }
}
