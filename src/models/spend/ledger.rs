//! Reserves each call's greatest cost before it is made, so that calls side by side cannot pass a cap together.
//!
//! The sums are kept in memory, and no call waits for the disk. The store holds what has been spent and, ahead of
//! that, a block that covers the reservations, so a crash forgets no spending.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use jiff::civil::Date;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::day::{CallUse, Day, RunUse, today};
use super::usage::{Amount, Money, Reading, Usage};
use crate::config::facts::Price;
use crate::config::{Caps, ModelSettings};
use crate::models::Order;
use crate::store::{self, OwnerId, Store, Tx};
use crate::text::{Language, say};

const BLOCKS_PER_CAP: u64 = 200;
/// About where an answer is cut off in any case.
const LONGEST_UNKNOWN_ANSWER: u64 = 128_000;
/// A limit that a model we do not know is sure to accept.
const SAFE_ALLOWANCE: u64 = 8192;
/// With less room than this, an answer would be paid for and cut short.
const LEAST_ALLOWANCE: u64 = 4096;
/// A call that could use up all the room takes this share of it, and leaves the rest to others.
const SHARES: u64 = 3;
const UNSEEN_TOKENS_PER_SECOND: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Run,
    Day,
}

/// The cap that a call would have passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cap {
    pub scope: Scope,
    /// Money for a priced model, otherwise tokens.
    limit: u64,
    is_money: bool,
}

impl Cap {
    pub fn explain(self, language: Language) -> String {
        let limit = match self.is_money {
            true => Money(self.limit).to_string(),
            false => say!(language, "tokens", count = self.limit),
        };
        match self.scope {
            Scope::Run => say!(language, "cap-run", limit = limit),
            Scope::Day => say!(language, "cap-day", limit = limit),
        }
    }
}

/// What one run, or one request to the endpoint, has spent and reserved.
#[derive(Default)]
pub struct Tab {
    /// The id and title under which it is listed.
    listed: Option<(u64, String)>,
    /// How often the operator has added another run's cap.
    raises: u64,
    used: Mutex<Used>,
}

impl Tab {
    pub fn new(listed: Option<(u64, String)>, so_far: Usage, raises: u64) -> Self {
        Self { listed, raises, used: Mutex::new(Used { spent: so_far.amount(), reserved: Amount::default() }) }
    }
}

#[derive(Clone, Copy, Default)]
struct Used {
    spent: Amount,
    reserved: Amount,
}

/// The most that a call can take.
pub struct Demand<'a> {
    pub model: &'a ModelSettings,
    /// An estimate.
    pub input: u64,
    /// The caller's own limit.
    pub output: Option<u64>,
    pub copies: u64,
    /// The vendor says what each call cost.
    pub reports_cost: bool,
}

impl Demand<'_> {
    /// What its input comes to at worst, and what each token of output does.
    fn rates(&self) -> (Amount, Amount) {
        let input = self.input + self.input / 3;
        let listed = self.model.facts.price(input);
        let price = listed.or(self.reports_cost.then_some(Price::ASSUMED)).unwrap_or_default();
        let amount = |tokens: u64, rate: f64| Amount {
            money: (tokens as f64 * rate * 1000.0).ceil() as u64,
            tokens: if listed.is_some() { 0 } else { tokens },
        };
        (amount(input, price.input.max(price.cache_write.unwrap_or(0.0))), amount(self.copies, price.output))
    }

    fn wanted(&self) -> u64 {
        let longest = self.model.facts.longest_answer;
        self.output.map_or(longest.unwrap_or(LONGEST_UNKNOWN_ANSWER), |asked| asked.min(longest.unwrap_or(asked)))
    }

    /// The tokens of output that it may have within `room`. The error says whether money is what runs out.
    fn allowance(&self, room: Amount) -> Result<u64, bool> {
        let ((input, each), wanted) = (self.rates(), self.wanted());
        let affords = |room: u64, input, each| {
            room.checked_sub(input).map_or(0, |left| left.checked_div(each).unwrap_or(u64::MAX))
        };
        let (by_money, by_tokens) =
            (affords(room.money, input.money, each.money), affords(room.tokens, input.tokens, each.tokens));
        let affordable = by_money.min(by_tokens);
        let share = if self.output.is_some() { affordable } else { (affordable / SHARES).max(LEAST_ALLOWANCE) };
        match self.model.facts.longest_answer.or(self.output) {
            _ if affordable < wanted.min(LEAST_ALLOWANCE) => Err(by_money < by_tokens),
            _ if share >= wanted => Ok(wanted),
            Some(_) => Ok(share),
            None => Ok(share.min(SAFE_ALLOWANCE)),
        }
    }
}

pub struct Ledger {
    store: Store,
    caps: Mutex<Caps>,
    /// Tells this process's blocks from an earlier one's.
    life: u64,
    accounts: Mutex<HashMap<OwnerId, Arc<Account>>>,
}

/// One payer's day.
struct Account {
    payer: OwnerId,
    date: Date,
    books: Mutex<Books>,
    settled: Notify,
}

#[derive(Default)]
struct Books {
    used: Used,
    raises: u64,
    /// As it was last sent to the store.
    block: Amount,
    unsaved: Day,
    /// A change that will take `unsaved` is waiting for a commit.
    is_saving: bool,
    is_closing: bool,
}

impl Ledger {
    pub fn new(store: Store, caps: Caps) -> Self {
        Self { store, caps: Mutex::new(caps), life: fastrand::u64(1..), accounts: Mutex::default() }
    }

    pub fn set_caps(&self, caps: Caps) {
        *self.caps.lock() = caps;
    }

    fn cap(&self, scope: Scope) -> Amount {
        let caps = *self.caps.lock();
        let (dollars, tokens) = match scope {
            Scope::Run => (caps.run_dollars, caps.run_tokens),
            Scope::Day => (caps.day_dollars, caps.day_tokens),
        };
        Amount { money: Money::from(dollars).0, tokens: tokens as u64 }
    }

    /// The day's caps in money and in tokens, for someone whose day was raised so often.
    pub fn day_cap(&self, raises: u64) -> (Money, u64) {
        let Amount { money, tokens } = raised(self.cap(Scope::Day), raises);
        (Money(money), tokens)
    }

    /// Waits only where other calls hold the room that this one needs.
    pub async fn reserve<'a>(&'a self, order: &'a Order, demand: Demand<'a>) -> Result<Meter<'a>, Cap> {
        let account = self.account(order.payer).await;
        let (allowance, reserved) = loop {
            let settled = account.settled.notified();
            match self.try_reserve(&account, order, &demand)? {
                Some(granted) => break granted,
                None => settled.await,
            }
        };
        let allowance = (allowance < demand.wanted()).then_some(allowance);
        Ok(Meter {
            ledger: self,
            account,
            order,
            demand,
            reserved,
            allowance,
            reading: Reading::default(),
            bill: Bill::Nothing,
        })
    }

    fn try_reserve(
        &self,
        account: &Arc<Account>,
        order: &Order,
        demand: &Demand<'_>,
    ) -> Result<Option<(u64, Amount)>, Cap> {
        let (mut books, mut tab) = (account.books.lock(), order.tab.used.lock());
        let scopes = [
            (Scope::Day, raised(self.cap(Scope::Day), books.raises), books.used),
            (Scope::Run, raised(self.cap(Scope::Run), order.tab.raises), *tab),
        ];
        let mut allowance = Some(demand.wanted());
        for (scope, cap, used) in scopes.into_iter().filter(|_| order.payer != OwnerId::GATEWAY) {
            let passed = |is_money| Cap { scope, limit: if is_money { cap.money } else { cap.tokens }, is_money };
            demand.allowance(cap - used.spent).map_err(passed)?;
            allowance = allowance.min(demand.allowance(cap - used.spent - used.reserved).ok());
        }
        let Some(allowance) = allowance else { return Ok(None) };
        let (input, each) = demand.rates();
        let reserved = input + each.map(|rate| rate.saturating_mul(allowance));
        (books.used.reserved, tab.reserved) = (books.used.reserved + reserved, tab.reserved + reserved);
        if books.used.reserved - books.block != Amount::default() {
            self.save(account, &mut books);
        }
        Ok(Some((allowance, reserved)))
    }

    async fn account(&self, payer: OwnerId) -> Arc<Account> {
        let date = today();
        if let Some(account) = self.accounts.lock().get(&payer).filter(|account| account.date == date) {
            return Arc::clone(account);
        }
        let stored = self.store.read(|reader| Day::of(reader, payer, date)).await;
        let mut day = stored
            .inspect_err(|error| tracing::error!("Today's spending cannot be read: {error}."))
            .unwrap_or_default();
        day.claim(self.life);
        let mut books = Books::default();
        books.follow(&day);
        let mut accounts = self.accounts.lock();
        if accounts.values().next().is_some_and(|account| account.date < date) {
            accounts.clear();
        }
        let fresh = || Arc::new(Account { payer, date, books: Mutex::new(books), settled: Notify::new() });
        Arc::clone(accounts.entry(payer).or_insert_with(fresh))
    }

    /// However many calls end before the next commit, it writes the day once.
    fn save(&self, account: &Arc<Account>, books: &mut Books) {
        if std::mem::replace(&mut books.is_saving, true) {
            return;
        }
        let (account, life, unit) =
            (Arc::clone(account), self.life, self.cap(Scope::Day).map(|cap| (cap / BLOCKS_PER_CAP).max(1)));
        // A commit that fails runs its changes again.
        let taken = OnceLock::new();
        self.store.write_with_next(move |tx| {
            let (unsaved, block) = taken.get_or_init(|| account.books.lock().take_unsaved(unit));
            account.update(tx, life, |day| {
                day.absorb(Day::clone(unsaved));
                day.block = *block;
            })
        });
    }

    /// Adds another day's cap to today's, once `tx` is committed.
    pub fn raise(&self, tx: &mut Tx, payer: OwnerId) -> store::Result<()> {
        let known = self.accounts.lock().get(&payer).filter(|account| account.date == today()).cloned();
        let unknown = || Arc::new(Account { payer, date: today(), books: Mutex::default(), settled: Notify::new() });
        known.unwrap_or_else(unknown).update(tx, self.life, |day| day.raises += 1)
    }

    /// Gives back the blocks, but for what calls in flight may have used.
    pub fn close(&self) {
        for account in self.accounts.lock().values() {
            let mut books = account.books.lock();
            books.is_closing = true;
            self.save(account, &mut books);
        }
    }
}

fn raised(cap: Amount, raises: u64) -> Amount {
    cap.map(|limit| limit.saturating_mul(raises + 1))
}

impl Account {
    fn update(self: &Arc<Self>, tx: &mut Tx, life: u64, change: impl FnOnce(&mut Day)) -> store::Result<()> {
        let mut day = Day::of(tx, self.payer, self.date)?;
        day.claim(life);
        change(&mut day);
        day.save(tx, self.payer)?;
        let account = Arc::clone(self);
        tx.after_commit(move || account.books.lock().follow(&day));
        Ok(())
    }
}

impl Books {
    /// The stored day may hold more than was counted here, since accounts can be linked.
    fn follow(&mut self, stored: &Day) {
        let known = stored.total.amount() + stored.forfeited + self.unsaved.total.amount();
        (self.used.spent, self.raises) = (self.used.spent.each(known, u64::max), stored.raises);
    }

    fn take_unsaved(&mut self, unit: Amount) -> (Day, Amount) {
        let next_block = |reserved: u64, unit: u64| (reserved / unit + 1).saturating_mul(unit);
        self.block = if self.is_closing { self.used.reserved } else { self.used.reserved.each(unit, next_block) };
        self.is_saving = false;
        (std::mem::take(&mut self.unsaved), self.block)
    }
}

/// A reservation. It is settled when dropped, so an attempt that broke off or was stopped counts too.
pub struct Meter<'a> {
    ledger: &'a Ledger,
    account: Arc<Account>,
    order: &'a Order,
    demand: Demand<'a>,
    reserved: Amount,
    /// The limit that the call must be given, if the caps leave it less than it might write.
    pub allowance: Option<u64>,
    pub reading: Reading,
    pub bill: Bill,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bill {
    /// The call was not sent, or was refused.
    Nothing,
    /// It was sent at this time and has not ended well, so the model may have reasoned out of our sight.
    Open(Instant),
    Whole,
}

impl Meter<'_> {
    pub fn usage(&self) -> Usage {
        let Demand { model, input, reports_cost, .. } = self.demand;
        let unseen = match self.bill {
            Bill::Nothing => return Usage::default(),
            Bill::Open(sent) => sent.elapsed().as_secs() * UNSEEN_TOKENS_PER_SECOND,
            Bill::Whole => 0,
        };
        self.reading.usage(
            input,
            unseen.min(self.allowance.unwrap_or(self.demand.wanted())),
            &model.facts,
            reports_cost,
        )
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        let (usage, Order { tab, agent, .. }) = (self.usage(), self.order);
        let mut books = self.account.books.lock();
        for used in [&mut books.used, &mut tab.used.lock()] {
            *used = Used { spent: used.spent + usage.amount(), reserved: used.reserved - self.reserved };
        }
        if self.bill != Bill::Nothing {
            let call =
                CallUse { at: Timestamp::now(), agent: agent.clone(), model: self.demand.model.label.clone(), usage };
            books.unsaved.note(call, tab.listed.clone().map(|(id, title)| RunUse { id, title, usage }));
        }
        self.ledger.save(&self.account, &mut books);
        self.account.settled.notify_waiters();
    }
}
