//! Tokens, and the money that they come to.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use caravan_bots::markdown::escape;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::config::facts::{Facts, Price};
use crate::models::transcript::tokens_in;
use crate::text::{Language, say};

/// Billionths of a dollar, so that sums are exact. As a number it is dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Money(pub(super) u64);

impl From<f64> for Money {
    fn from(dollars: f64) -> Self {
        Self((dollars * 1e9).round() as u64)
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> Self {
        money.0 as f64 / 1e9
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = if self.0 == 0 || self.0 >= 100_000_000 { 2 } else { 4 };
        write!(formatter, "${:.places$}", f64::from(*self))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Usage {
    #[schema(required)]
    pub calls: u64,
    #[schema(required)]
    pub input: u64,
    /// The part of `input` that the vendor's cache served.
    #[schema(required)]
    pub cached: u64,
    #[schema(required)]
    pub output: u64,
    /// In dollars.
    #[schema(required, value_type = f64)]
    pub cost: Money,
    /// The tokens that `cost` leaves out, since their model has no known price.
    #[schema(required)]
    pub unpriced: u64,
}

impl Usage {
    pub fn tokens(self) -> u64 {
        self.input.saturating_add(self.output)
    }

    /// Its cost, and the tokens that have no price, as Markdown.
    pub fn describe(self, language: Language) -> String {
        match (self.cost, self.unpriced) {
            (Money(0), count) => say!(language, "tokens", count = count.max(self.tokens())),
            (cost, 0) => escape(&cost.to_string()),
            (cost, count) => say!(language, "cost-and-tokens", cost = cost.to_string(), count = count),
        }
    }

    /// For tokens that someone else has counted, and given no price.
    pub fn at(self, price: Price) -> Self {
        let dollars = Input { total: self.input, cached: self.cached, cache_written: 0 }.dollars(self.output, price);
        if self.cost.0 == 0 { Self { cost: dollars.into(), unpriced: 0, ..self } } else { self }
    }

    pub(super) fn amount(self) -> Amount {
        Amount { money: self.cost.0, tokens: self.unpriced }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
        self.cost.0 = self.cost.0.saturating_add(other.cost.0);
        self.unpriced = self.unpriced.saturating_add(other.unpriced);
    }
}

/// What the caps count: money, and apart from it the tokens of models with no price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount {
    pub money: u64,
    pub tokens: u64,
}

impl Amount {
    pub fn each(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self { money: combine(self.money, other.money), tokens: combine(self.tokens, other.tokens) }
    }

    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        self.each(self, |part, _| change(part))
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.each(other, u64::saturating_add)
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.each(other, u64::saturating_sub)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Input {
    pub total: u64,
    /// These two are parts of the total.
    pub cached: u64,
    pub cache_written: u64,
}

/// What is known of one attempt's use. The options are what the vendor has reported.
#[derive(Default)]
pub struct Reading {
    pub input: Option<Input>,
    pub output: Option<u64>,
    pub dollars: Option<f64>,
    pub bytes_written: usize,
}

impl Input {
    fn dollars(self, output: u64, price: Price) -> f64 {
        let parts = [
            (self.total.saturating_sub(self.cached).saturating_sub(self.cache_written), price.input),
            (self.cached, price.cached.unwrap_or(price.input)),
            (self.cache_written, price.cache_write.unwrap_or(price.input)),
            (output, price.output),
        ];
        parts.into_iter().map(|(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6
    }
}

impl Reading {
    pub(super) fn usage(&self, estimated_input: u64, least_output: u64, facts: &Facts, trusts_dollars: bool) -> Usage {
        let input @ Input { total, cached, .. } =
            self.input.unwrap_or(Input { total: estimated_input, ..Input::default() });
        let output = self.output.unwrap_or(tokens_in(self.bytes_written).max(least_output));
        let listed = facts.price(total).map(|price| input.dollars(output, price));
        let dollars = self.dollars.filter(|_| trusts_dollars).or(listed);
        let unpriced = if dollars.is_none() { total.saturating_add(output) } else { 0 };
        Usage { calls: 1, input: total, cached, output, cost: Money::from(dollars.unwrap_or(0.0)), unpriced }
    }
}
