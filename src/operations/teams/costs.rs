//! A team's `caravan cost`.

use jiff::Timestamp;
use serde::Serialize;

use super::Desk;
use crate::denial::{Denial, Granted};
use crate::store::Reader;
use crate::teams::costs::{self, Report, Summary};
use crate::teams::verbs::{CostVerb, Whose};
use crate::teams::{Team, is_same};
use crate::text::{one_line, say, shorten};

const MOST_REPORTS_SHOWN: usize = 200;
const LONGEST_NAME: usize = 200;

#[derive(Serialize)]
struct Statement {
    /// The one that has just been made.
    #[serde(flatten)]
    report: Option<Report>,
    #[serde(flatten)]
    summary: Summary,
    reports: Vec<Report>,
}

impl Statement {
    fn of(reader: &impl Reader, team: &Team, only: Option<&str>) -> Granted<Self> {
        let mut reports = costs::reports(reader, team, MOST_REPORTS_SHOWN)?;
        reports.retain(|report| only.is_none_or(|only| is_same(&report.agent_name, only)));
        Ok(Self { report: None, summary: costs::summary(reader, team, only)?, reports })
    }

    fn text(&self) -> String {
        let Summary { total_cost_cents: cents, total_input_tokens: input, total_output_tokens: output, .. } =
            self.summary;
        let budget = Some(self.summary.budget_cents)
            .filter(|cents| *cents > 0.0)
            .map(|cents| format!(" / ${:.2}", cents / 100.0));
        let agents = self.summary.by_agent.iter().map(|(agent, cents)| format!("\n{agent}  ${:.4}", cents / 100.0));
        format!(
            "${:.4}{}  ↑ {input}  ↓ {output}{}",
            cents / 100.0,
            budget.unwrap_or_default(),
            String::from_iter(agents)
        )
    }
}

impl Desk {
    pub(super) async fn cost(&self, verb: CostVerb) -> Granted<String> {
        let language = self.language();
        let statement = match verb {
            CostVerb::Show(Whose { team, agent }) => {
                self.read(&team, |reader, team| Statement::of(reader, team, agent.as_deref())).await?
            }
            CostVerb::Report { cost_cents, .. } if !(0.0..1e12).contains(&cost_cents) => {
                return Err(Denial::Invalid(say!(language, "team-amount")));
            }
            CostVerb::Report {
                whose: Whose { team, agent },
                input_tokens,
                output_tokens,
                cost_cents,
                provider,
                model,
            } => {
                let [provider, model] = [provider, model].map(|name| shorten(&one_line(&name), LONGEST_NAME));
                let (agent_name, reported_at) = (self.speaker(agent.as_deref())?, Timestamp::now());
                let report =
                    Report { agent_name, provider, model, input_tokens, output_tokens, cost_cents, reported_at };
                let add = self.write(team, move |tx, _, team| {
                    costs::report(tx, team, &report)?;
                    Ok(Statement { report: Some(report.clone()), ..Statement::of(tx, team, None)? })
                });
                add.await?
            }
            CostVerb::Budget { team, dollars, cents } => {
                self.as_operator()?;
                let budget_cents = cents.or(dollars.map(|dollars| dollars * 100.0)).filter(|cents| *cents != 0.0);
                let set = self.write(team, move |tx, _, team| {
                    let mut team = Team { budget_cents, ..team.clone() };
                    team.check(tx, language)?;
                    team.save(tx)?;
                    Statement::of(tx, &team, None)
                });
                set.await?
            }
        };
        self.show(&statement, Statement::text)
    }
}
