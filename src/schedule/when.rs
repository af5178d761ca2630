//! When something is due, and the instants that this comes to. It does no I/O.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds};
use jiff::civil::Date;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Clone, Debug, PartialEq)]
pub enum When {
    /// In seconds.
    After(i64),
    At(Day, Time),
    Repeat(Repeat),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    Seconds(i64),
    Cron(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// The first on which the time is still to come.
    Next,
    FromToday(i64),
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
        !matches!(self, Self::After(_) | Self::Repeat(Repeat::Seconds(_)))
    }

    /// When it first fires, and how it goes on.
    pub fn first(&self, now: &ZonedDateTime) -> Result<(Timestamp, Option<Repeat>), Problem> {
        match self {
            Self::After(seconds) => now
                .timestamp()
                .checked_add(SignedDuration::from_secs(*seconds))
                .map(|at| (at, None))
                .or(Err(Problem::Never)),
            Self::Repeat(Repeat::Seconds(..60)) => Err(Problem::TooOften),
            Self::Repeat(repeat) => {
                repeat.after(now, now.timestamp()).map(|at| (at, Some(repeat.clone()))).ok_or(Problem::Never)
            }
            Self::At(day, Time { minutes, is_loose }) => {
                let times = [Some(*minutes), is_loose.then_some(minutes + 12 * 60)];
                let at = |date: Date, minutes| {
                    date.at(0, 0, 0, 0)
                        .checked_add(SignedDuration::from_mins(minutes))
                        .ok()?
                        .to_zoned_datetime(now.time_zone().clone())
                        .ok()
                };
                let dates = day.candidates(now.date());
                let mut instants =
                    dates.iter().flat_map(|&date| times.into_iter().filter_map(move |minutes| at(date, minutes?)));
                let otherwise = if dates.is_empty() { Problem::Never } else { Problem::Past };
                instants.find(|at| at > now).map(|at| (at.timestamp(), None)).ok_or(otherwise)
            }
        }
    }
}

impl Day {
    /// The dates that it may mean, earliest first.
    fn candidates(self, today: Date) -> Vec<Date> {
        let (this_year, weekday) = (i64::from(today.year()), i64::from(today.weekday().to_monday_one_offset()));
        let days = match self {
            Self::Next => vec![0, 1],
            Self::FromToday(days) => vec![days],
            Self::Weekday(day, Some(weeks)) => vec![day - weekday + 7 * weeks],
            Self::Weekday(day, None) => vec![(day - weekday).rem_euclid(7), (day - weekday).rem_euclid(7) + 7],
            Self::Date { year, month, day } => {
                let (years, months) = (
                    year.map_or(this_year..=this_year + 4, |year| year..=year),
                    month.map_or(1..=12, |month| month..=month),
                );
                let date = |year: i64, month: i64| {
                    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
                };
                return years.flat_map(|year| months.clone().filter_map(move |month| date(year, month))).collect();
            }
        };
        days.into_iter().filter_map(|days| today.checked_add(Span::new().try_days(days).ok()?).ok()).collect()
    }
}

impl Repeat {
    /// Its first time after `now`, given that `last` was one.
    pub fn after(&self, last: &ZonedDateTime, now: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Seconds(seconds) => {
                let missed = now.duration_since(last.timestamp()).as_secs().checked_div(*seconds)?;
                last.timestamp().checked_add(SignedDuration::from_secs(seconds.checked_mul(missed + 1)?)).ok()
            }
            Self::Cron(pattern) => {
                let now = Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(last.time_zone().clone());
                schedule(pattern)?.find_next_occurrence(&now, false).ok().map(|next| next.timestamp())
            }
        }
    }
}
