//! The part of a move that is for the store, which the running gateway may have. It is one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Report;
use super::teams::Team;
use super::users::User;
use crate::denial::{Denial, Granted};
use crate::operator;
use crate::people::{self, Alias, Party};
use crate::services::Services;
use crate::store::{self, Tx};

#[derive(Clone, Serialize, Deserialize)]
pub struct Consignment {
    pub users: Vec<User>,
    pub teams: Vec<Team>,
    /// By the new settings, which a running gateway may not have yet.
    pub listed_operators: Vec<Alias>,
    /// With no bot in sight, the operator is whoever sits at the terminal.
    pub has_bots: bool,
    /// The items that earlier moves have brought.
    pub earlier: BTreeSet<String>,
    pub is_dry_run: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    pub report: Report,
    /// `None` while they have yet to pair with a bot.
    pub operator: Option<Party>,
    pub users: BTreeMap<String, Party>,
}

/// One commit's worth of storing.
pub(super) struct Intake<'a> {
    pub tx: &'a mut Tx,
    pub services: &'a Services,
    pub earlier: &'a BTreeSet<String>,
    pub report: Report,
}

impl Intake<'_> {
    /// A denial leaves one item behind, and only the store's own failure ends the move.
    pub fn attempt<T>(&mut self, item: &str, change: impl FnOnce(&mut Tx) -> Granted<T>) -> store::Result<Option<T>> {
        match change(self.tx) {
            Err(Denial::Store(error)) => Err(error),
            outcome => Ok(self.report.attempt(item, outcome.map_err(|denial| denial.to_string()))),
        }
    }

    /// Makes it, unless Caravan has it or had it.
    pub fn bring<T>(
        &mut self,
        item: &str,
        exists: bool,
        make: impl FnOnce(&mut Tx) -> Granted<T>,
    ) -> store::Result<Option<T>> {
        if exists || self.earlier.contains(item) {
            self.report.keep(item);
            return Ok(None);
        }
        Ok(self.attempt(item, make)?.inspect(|_| self.report.bring(item, String::new())))
    }
}

impl Consignment {
    pub async fn store(self, services: &Arc<Services>) -> store::Result<Receipt> {
        let (is_dry_run, shared) = (self.is_dry_run, Arc::clone(services));
        let change = move |tx: &mut Tx| self.apply(tx, &shared);
        if is_dry_run { services.store.rehearse(change).await } else { services.store.write(change).await }
    }

    fn apply(&self, tx: &mut Tx, services: &Services) -> store::Result<Receipt> {
        // Each is met, so that no user's claim to a chat can be to an operator's.
        let listed = self.listed_operators.iter().map(|alias| people::meet(tx, alias, "").map(|person| person.id));
        let listed = listed.collect::<store::Result<Vec<_>>>()?;
        let known = operator::routes(tx, &services.bots)?.first().map(|route| route.owner);
        let in_chat = known.or(listed.first().copied());
        let at_terminal = |tx: &mut Tx| operator::settle_identity(tx, &services.bots);
        let operator = match in_chat {
            None if !self.has_bots => Some(at_terminal(tx)?),
            in_chat => in_chat,
        };
        let mut intake = Intake { tx, services, earlier: &self.earlier, report: Report::default() };
        let mut receipt = Receipt::default();
        for user in &self.users {
            receipt.users.extend(user.store(&mut intake, operator)?.map(|person| (user.name.clone(), person)));
        }
        for team in &self.teams {
            // The verbs of teams act as this one.
            let owner = at_terminal(intake.tx)?;
            team.store(&mut intake, owner)?;
        }
        receipt.operator = operator.map(|id| people::known(intake.tx, id)).transpose()?;
        Ok(Receipt { report: intake.report, ..receipt })
    }
}
