//! Statements of what people and groups have used, for `/cost` and `caravan cost`.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Serialize;

use crate::models::Usage;
use crate::models::spend::{self, CallUse, Day, Ledger, RunUse};
use crate::people;
use crate::store::{self, OwnerId, Reader};
use crate::text::{Language, plain, say};

pub const USUAL_DAYS: usize = 7;
const MOST_LINES: usize = 5;
const MOST_PAYERS: usize = 20;

#[derive(Serialize)]
pub struct Statement {
    pub name: String,
    /// Newest first.
    days: Vec<DayShown>,
}

#[derive(Serialize)]
struct DayShown {
    date: Date,
    total: Usage,
    by_agent: BTreeMap<String, Usage>,
    by_model: BTreeMap<String, Usage>,
    runs: Vec<RunUse>,
    calls: Vec<CallUse>,
    raises: u64,
}

/// Of all who have used anything in so many days.
pub fn everyone(reader: &impl Reader, days: usize) -> store::Result<Vec<Statement>> {
    let payers = people::everyone(reader)?.into_iter().map(|party| party.id).chain([OwnerId::GATEWAY]);
    let mut statements = payers.map(|payer| Statement::of(reader, payer, days)).collect::<store::Result<Vec<_>>>()?;
    statements.retain(|statement| !statement.days.is_empty());
    statements.sort_by_key(|statement| statement.today().map(|day| (day.total.cost, day.total.tokens())));
    statements.reverse();
    Ok(statements)
}

/// Today's, as Markdown.
pub fn totals(statements: &[Statement], language: Language) -> String {
    let used = || statements.iter().filter_map(|statement| Some((&statement.name, statement.today()?.total)));
    let mut sum = Usage::default();
    used().for_each(|(_, usage)| sum += usage);
    let heading = format!("{} {}", say!(language, "cost-everyone"), sum.describe(language));
    [heading]
        .into_iter()
        .chain(used().take(MOST_PAYERS).map(|(name, usage)| line(name, usage, language)))
        .collect::<Vec<_>>()
        .join("\n")
}

fn line(name: &str, usage: Usage, language: Language) -> String {
    let Usage { input, cached, output, .. } = usage;
    let cost = plain(&usage.describe(language));
    say!(language, "cost-line", name = name, cost = cost, input = input, cached = cached, output = output)
}

impl Statement {
    pub fn of(reader: &impl Reader, payer: OwnerId, days: usize) -> store::Result<Self> {
        let show = |Day { date, total, by_agent, by_model, runs, calls, raises, .. }| DayShown {
            date,
            total,
            by_agent,
            by_model,
            runs: runs.into_iter().rev().collect(),
            calls: calls.into_iter().rev().collect(),
            raises,
        };
        let name = people::get(reader, payer)?.map_or_else(|| "Caravan".to_owned(), |party| party.name);
        Ok(Self { name, days: spend::days(reader, payer, days)?.into_iter().map(show).collect() })
    }

    fn today(&self) -> Option<&DayShown> {
        self.days.first().filter(|day| day.date == spend::today())
    }

    /// As Markdown.
    pub fn describe(&self, ledger: &Ledger, language: Language) -> String {
        let (total, raises) = self.today().map(|day| (day.total, day.raises)).unwrap_or_default();
        let (money, tokens) = ledger.day_cap(raises);
        let mut lines = vec![say!(
            language,
            "cost-today",
            cost = total.cost.to_string(),
            cap = money.to_string(),
            calls = total.calls
        )];
        lines.extend(
            (total.unpriced > 0).then(|| say!(language, "cost-unpriced", count = total.unpriced, cap = tokens)),
        );
        let mut section = |heading: String, rows: Vec<(String, Usage)>, most: usize| {
            lines.extend((!rows.is_empty()).then(|| format!("\n{heading}")));
            lines.extend(rows.iter().take(most).map(|(name, usage)| line(name, *usage, language)));
        };
        if let Some(day) = self.today() {
            let calls = day.calls.iter().map(|call| (format!("{} {}", call.at.strftime("%R"), call.model), call.usage));
            section(say!(language, "cost-by-agent"), dearest_first(&day.by_agent), MOST_PAYERS);
            section(say!(language, "cost-by-model"), dearest_first(&day.by_model), MOST_PAYERS);
            section(
                say!(language, "cost-runs"),
                day.runs.iter().map(|run| (run.title.clone(), run.usage)).collect(),
                MOST_LINES,
            );
            section(say!(language, "cost-calls"), calls.collect(), MOST_LINES);
        }
        section(
            say!(language, "cost-days"),
            self.days.iter().map(|day| (day.date.to_string(), day.total)).collect(),
            usize::MAX,
        );
        lines.join("\n")
    }
}

fn dearest_first(sums: &BTreeMap<String, Usage>) -> Vec<(String, Usage)> {
    let mut rows: Vec<_> = sums.clone().into_iter().collect();
    rows.sort_by_key(|(_, usage)| std::cmp::Reverse((usage.cost, usage.tokens())));
    rows
}
