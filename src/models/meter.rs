//! Counts what each owner's calls use, by day.

use std::ops::AddAssign;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::{self, OwnerId, Reader, Records, Store, Tx};

/// By date in UTC.
const SPEND: Records<Day> = Records::new("spend");
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub calls: u64,
    pub input: u64,
    /// The part of `input` that the vendor's cache served.
    pub cached: u64,
    pub output: u64,
}

impl Usage {
    pub fn tokens(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
    }
}

#[derive(Serialize, Deserialize)]
struct Day {
    date: String,
    usage: Usage,
}

pub fn spent_today(reader: &impl Reader, payer: OwnerId) -> store::Result<Usage> {
    Ok(SPEND.get(reader, payer, &today())?.map(|day| day.usage).unwrap_or_default())
}

/// Counts all that `other` has used as `payer`'s too.
pub fn add_to(tx: &mut Tx, payer: OwnerId, other: OwnerId) -> store::Result<()> {
    SPEND.values(tx, other)?.into_iter().try_for_each(|day| charge(tx, payer, day))
}

fn charge(tx: &mut Tx, payer: OwnerId, mut day: Day) -> store::Result<()> {
    day.usage += SPEND.get(tx, payer, &day.date)?.map(|day| day.usage).unwrap_or_default();
    SPEND.put(tx, payer, &day.date, &day)
}

fn today() -> String {
    Timestamp::now().strftime("%F").to_string()
}

/// What is known of one attempt's use.
#[derive(Default)]
pub struct Reading {
    pub reported: Option<Usage>,
    pub bytes_sent: usize,
    pub bytes_written: usize,
}

impl Reading {
    /// The vendor's own count, or an estimate where it gave none.
    pub fn usage(&self) -> Usage {
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let estimate =
            Usage { calls: 1, input: tokens(self.bytes_sent), cached: 0, output: tokens(self.bytes_written) };
        self.reported.unwrap_or(estimate)
    }
}

/// Charges its reading when dropped, so that an attempt that broke off or was stopped counts too.
pub(super) struct Meter<'a> {
    store: &'a Store,
    payer: OwnerId,
    pub reading: Reading,
}

impl<'a> Meter<'a> {
    pub fn new(store: &'a Store, payer: OwnerId) -> Self {
        Self { store, payer, reading: Reading::default() }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if self.reading.reported.is_none() && self.reading.bytes_written == 0 {
            return;
        }
        let (payer, usage) = (self.payer, self.reading.usage());
        self.store.write_with_next(move |tx| charge(tx, payer, Day { date: today(), usage }));
    }
}
