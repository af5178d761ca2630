//! The stored record of what one payer used in one day.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::usage::{Amount, Usage};
use crate::store::{self, OwnerId, Reader, Records, Tx};

/// By date in UTC.
const DAYS: Records<Day> = Records::new("spend");
const MOST_LISTED: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    pub date: Date,
    pub total: Usage,
    pub by_agent: BTreeMap<String, Usage>,
    pub by_model: BTreeMap<String, Usage>,
    /// The latest, oldest first.
    pub runs: VecDeque<RunUse>,
    pub calls: VecDeque<CallUse>,
    /// How often the operator has added another day's cap.
    pub raises: u64,
    /// Set aside by the process `holder` for calls that it has yet to record.
    pub(super) block: Amount,
    pub(super) holder: u64,
    /// The blocks of processes that crashed. They count against the cap, since they may have been spent.
    pub(super) forfeited: Amount,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RunUse {
    pub id: u64,
    pub title: String,
    pub usage: Usage,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CallUse {
    pub at: Timestamp,
    pub agent: String,
    pub model: String,
    pub usage: Usage,
}

pub fn today() -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date()
}

impl Day {
    pub fn of(reader: &impl Reader, payer: OwnerId, date: Date) -> store::Result<Self> {
        Ok(DAYS.get(reader, payer, &date.to_string())?.unwrap_or(Self { date, ..Self::default() }))
    }

    pub(super) fn save(&self, tx: &mut Tx, payer: OwnerId) -> store::Result<()> {
        DAYS.put(tx, payer, &self.date.to_string(), self)
    }

    pub(super) fn note(&mut self, call: CallUse, run: Option<RunUse>) {
        self.total += call.usage;
        for (sums, name) in [(&mut self.by_agent, &call.agent), (&mut self.by_model, &call.model)] {
            *sums.entry(name.clone()).or_default() += call.usage;
        }
        self.list([call], run);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.total += other.total;
        for (sums, more) in [(&mut self.by_agent, other.by_agent), (&mut self.by_model, other.by_model)] {
            more.into_iter().for_each(|(name, usage)| *sums.entry(name).or_default() += usage);
        }
        self.list(other.calls, other.runs);
        self.raises += other.raises;
    }

    fn list(&mut self, calls: impl IntoIterator<Item = CallUse>, runs: impl IntoIterator<Item = RunUse>) {
        self.calls.extend(calls);
        self.calls.drain(..self.calls.len().saturating_sub(MOST_LISTED));
        for run in runs {
            match self.runs.iter_mut().find(|known| known.id == run.id) {
                Some(known) => known.usage += run.usage,
                None => self.runs.push_back(run),
            }
        }
        self.runs.drain(..self.runs.len().saturating_sub(MOST_LISTED));
    }

    /// Takes the block over for the process `life`.
    pub(super) fn claim(&mut self, life: u64) {
        if std::mem::replace(&mut self.holder, life) != life {
            self.forfeited = self.forfeited + std::mem::take(&mut self.block);
        }
    }
}

/// The latest `count` days up to today on which the payer used anything, newest first.
pub fn days(reader: &impl Reader, payer: OwnerId, count: usize) -> store::Result<Vec<Day>> {
    let dates = today().series(jiff::Span::new().days(-1)).take(count);
    let days = dates.map(|date| Day::of(reader, payer, date));
    days.filter(|day| day.as_ref().map_or(true, |day| day.total.calls > 0)).collect()
}

/// Counts all that `other` has used as `payer`'s too.
pub fn add_to(tx: &mut Tx, payer: OwnerId, other: OwnerId) -> store::Result<()> {
    DAYS.values(tx, other)?.into_iter().try_for_each(|theirs| {
        let mut day = Day::of(tx, payer, theirs.date)?;
        day.absorb(theirs);
        day.save(tx, payer)
    })
}

/// Takes runs off the lists of the latest, which hold their titles. The sums stay.
pub fn unlist(tx: &mut Tx, payer: OwnerId, goes: impl Fn(&RunUse) -> bool) -> store::Result<()> {
    for mut day in DAYS.values(tx, payer)?.into_iter().filter(|day| day.runs.iter().any(&goes)) {
        day.runs.retain(|run| !goes(run));
        day.save(tx, payer)?;
    }
    Ok(())
}

/// Days before `kept` go, and those before `detailed` keep only their sums. Returns how many went.
pub fn expire(tx: &mut Tx, payer: OwnerId, kept: Timestamp, detailed: Timestamp) -> store::Result<usize> {
    let ([kept, detailed], mut count) = ([kept, detailed].map(|time| Offset::UTC.to_datetime(time).date()), 0);
    for day in DAYS.values(tx, payer)? {
        if day.date < kept {
            DAYS.remove(tx, payer, &day.date.to_string())?;
            count += 1;
        } else if day.date < detailed && !(day.runs.is_empty() && day.calls.is_empty()) {
            Day { runs: VecDeque::new(), calls: VecDeque::new(), ..day }.save(tx, payer)?;
        }
    }
    Ok(count)
}
