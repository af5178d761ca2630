//! What calls use and cost, and the caps on that.

mod day;
mod ledger;
mod usage;

pub use day::{CallUse, Day, RunUse, add_to, days, expire, today, unlist};
pub use ledger::{Bill, Cap, Demand, Ledger, Scope, Tab};
pub use usage::{Input, Reading, Usage};
