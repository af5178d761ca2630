//! Stopping, answering and resuming a team's goals, from outside their cards.

use std::sync::Arc;

use super::{GOALS, Goal, open_goals};
use crate::cards::{self, Stage};
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::runs::{Command, Journal, Run, RunId, StepId};
use crate::services::Services;
use crate::teams::Team;

/// Says whether the goal was in a state that the command fits.
async fn command(services: &Arc<Services>, goal: &Goal, command: impl Fn(&Run) -> Option<Command>) -> Granted<bool> {
    let (Origin { owner, language, .. }, run) = (goal.origin.clone(), goal.run);
    let journal = services.store.read(|reader| Journal::load(reader, owner, run)).await?;
    let Some((command, journal)) = journal.as_ref().and_then(|journal| command(journal.run()).zip(Some(journal)))
    else {
        return Ok(false);
    };
    let stage = Stage::of(journal.owner, goal.route());
    match cards::command(services, journal, language, command, stage, Arc::new(|_| Ok(()))).await {
        Err(Denial::Conflict(_)) => Ok(false),
        given => given.map(|()| true),
    }
}

/// Says whether any was going.
pub async fn stop_all(services: &Arc<Services>, team: &Team) -> Granted<bool> {
    let goals = services.store.read(|reader| open_goals(reader, team)).await?;
    for goal in &goals {
        command(services, goal, |_| Some(Command::Stop)).await?;
        cards::rest(services, team.owner, goal.run).await?;
    }
    Ok(!goals.is_empty())
}

/// Answers the question about this plan, or with none, the team's oldest. Returns the goal that it was of.
pub async fn answer(
    services: &Arc<Services>,
    team: &Team,
    plan: Option<&str>,
    is_approved: bool,
) -> Granted<Option<RunId>> {
    for goal in services.store.read(|reader| open_goals(reader, team)).await? {
        let is_meant = |gate: &StepId| plan.is_none_or(|plan| goal.plan_gates.contains(&(plan.to_owned(), *gate)));
        let decide = |run: &Run| run.gates().find(is_meant).map(|gate| Command::Decide { gate, is_approved });
        if command(services, &goal, decide).await? {
            return Ok(Some(goal.run));
        }
    }
    Ok(None)
}

/// Goes on with a goal that a command line left when it was killed, or that has broken off.
pub async fn resume(services: &Arc<Services>, team: &Team) -> Granted<Option<RunId>> {
    let goals = services.store.read(|reader| GOALS.values(reader, team.owner)).await?;
    let Some(goal) = goals.into_iter().rfind(|goal| goal.team == team.key) else { return Ok(None) };
    Ok(command(services, &goal, |_| Some(Command::Retry)).await?.then_some(goal.run))
}
