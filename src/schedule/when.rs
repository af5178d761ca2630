//! When something is due, and the instants that this comes to. It does no I/O.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds};
use jiff::civil::Date;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Clone, Debug, PartialEq)]
pub enum When {
    After(Gap),
    /// With how it goes on from there.
    At(Day, Time, Option<Repeat>),
    Repeat(Repeat),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    Every(Gap),
    Cron(String),
}

/// Months and days are the calendar's, so they keep the time of day when the clocks change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub months: i64,
    pub days: i64,
    pub seconds: i64,
}

impl Gap {
    pub const fn days(days: i64) -> Self {
        Self { months: 0, days, seconds: 0 }
    }

    fn span(self) -> Option<Span> {
        Span::new().try_months(self.months).ok()?.try_days(self.days).ok()?.try_seconds(self.seconds).ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// The first on which the time is still to come.
    Next,
    FromToday(i64),
    After(Gap),
    /// So many months from this one: that day of it, or else its last.
    InMonth(i64, Option<i64>),
    /// So many years from this one.
    InYear {
        years: i64,
        month: i64,
        day: i64,
    },
    /// From 1 for Monday, in the week so many from this one, or else the next such day.
    Weekday(i64, Option<i64>),
    Date {
        year: Option<i64>,
        month: Option<i64>,
        day: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// From midnight. It may reach into the next day.
    pub minutes: i64,
    /// It may mean twelve hours later.
    pub is_loose: bool,
}

/// A job at a fixed time fires once when the clocks go back, and just after the gap when they go forward.
pub fn schedule(pattern: &str) -> Option<Cron> {
    CronParser::builder()
        .seconds(Seconds::Disallowed)
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build()
        .parse(pattern)
        .ok()
}

impl When {
    pub fn needs_zone(&self) -> bool {
        !matches!(self, Self::After(_) | Self::Repeat(Repeat::Every(_)))
    }

    /// When it first fires, and how it goes on.
    pub fn first(&self, now: &ZonedDateTime) -> Result<(Timestamp, Option<Repeat>), Problem> {
        match self {
            Self::After(gap) => gap
                .span()
                .and_then(|span| now.checked_add(span).ok())
                .map(|at| (at.timestamp(), None))
                .ok_or(Problem::Never),
            Self::Repeat(Repeat::Every(Gap { months: 0, days: 0, seconds: ..60 })) => Err(Problem::TooOften),
            Self::Repeat(repeat) => {
                repeat.after(now, now.timestamp()).map(|at| (at, Some(repeat.clone()))).ok_or(Problem::Never)
            }
            Self::At(day, Time { minutes, is_loose }, repeat) => {
                let times = [Some(*minutes), is_loose.then_some(minutes + 12 * 60)];
                let at = |date: Date, minutes| {
                    date.at(0, 0, 0, 0)
                        .checked_add(SignedDuration::from_mins(minutes))
                        .ok()?
                        .to_zoned_datetime(now.time_zone().clone())
                        .ok()
                };
                let dates = day.candidates(now.date()).unwrap_or_default();
                let mut instants =
                    dates.iter().flat_map(|&date| times.into_iter().filter_map(move |minutes| at(date, minutes?)));
                let otherwise = if dates.is_empty() { Problem::Never } else { Problem::Past };
                instants.find(|at| at > now).map(|at| (at.timestamp(), repeat.clone())).ok_or(otherwise)
            }
        }
    }
}

impl Day {
    /// The dates that it may mean, earliest first.
    fn candidates(self, today: Date) -> Option<Vec<Date>> {
        let (this_year, weekday) = (i64::from(today.year()), i64::from(today.weekday().to_monday_one_offset()));
        let date = |year: i64, month: i64, day: i64| {
            Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        let later = |gap: Gap| today.checked_add(gap.span()?).ok();
        let in_days = |days: &[i64]| days.iter().map(|&days| later(Gap::days(days))).collect();
        match self {
            Self::Next => in_days(&[0, 1]),
            Self::FromToday(days) => in_days(&[days]),
            Self::After(gap) => Some(vec![later(gap)?]),
            Self::Weekday(day, Some(weeks)) => in_days(&[weeks.checked_mul(7)?.checked_add(day - weekday)?]),
            Self::Weekday(day, None) => in_days(&[(day - weekday).rem_euclid(7), (day - weekday).rem_euclid(7) + 7]),
            Self::InMonth(months, day) => {
                let month = later(Gap { months, ..Gap::days(0) })?;
                Some(vec![
                    day.map_or(Some(month.last_of_month()), |day| {
                        date(month.year().into(), month.month().into(), day)
                    })?,
                ])
            }
            Self::InYear { years, month, day } => Some(vec![date(this_year + years, month, day)?]),
            Self::Date { year, month, day } => {
                let (years, months) = (
                    year.map_or(this_year..=this_year + 4, |year| year..=year),
                    month.map_or(1..=12, |month| month..=month),
                );
                Some(years.flat_map(|year| months.clone().filter_map(move |month| date(year, month, day))).collect())
            }
        }
    }
}

impl Repeat {
    /// Its first time after `now`, given that `last` was one.
    pub fn after(&self, last: &ZonedDateTime, now: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Every(gap) => {
                let span = gap.span().filter(|span| span.is_positive())?;
                (1..)
                    .map_while(|count| last.checked_add(span.checked_mul(count).ok()?).ok())
                    .map(|at| at.timestamp())
                    .find(|at| *at > now)
            }
            Self::Cron(pattern) => {
                let now = Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(last.time_zone().clone());
                schedule(pattern)?.find_next_occurrence(&now, false).ok().map(|next| next.timestamp())
            }
        }
    }
}
