//! The routes of runs, whatever their kind.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::report::{self, RunDetail, RunSummary, StepPrompt};
use super::{Acting, Answer, Body, DONE, Done, Parameters};
use crate::denial::{Denial, Granted};
use crate::oasis::topic::{self, Topic};
use crate::route::Origin;
use crate::runs::{Command, Journal};
use crate::store::Reader;
use crate::teams::goal;
use crate::text::{say, shorten};
use crate::{assistant, cards, topics};

const PAGE: usize = 30;
/// For one page, however few are of the kind that is sought.
const MOST_READ: usize = 300;
const LONGEST_QUOTE: usize = 40;

/// By its own id, or its topic's.
fn find(reader: &impl Reader, origin: &Origin, id: &str) -> Granted<(Journal, Option<Topic>)> {
    let run = match topic::find(reader, origin.owner, origin.language, id) {
        Ok(topic) => Some(topic.run),
        Err(Denial::Store(error)) => return Err(error.into()),
        Err(_) => id.parse().ok(),
    };
    let journal = run.map_or(Ok(None), |run| Journal::load(reader, origin.owner, run))?.filter(is_listed);
    let journal = journal.ok_or_else(|| Denial::Missing(say!(origin.language, "topic-gone")))?;
    let topic = topic::of_run(reader, origin.owner, journal.id)?;
    Ok((journal, topic))
}

/// A turn in a chat keeps its log only until it has been answered.
fn is_listed(journal: &Journal) -> bool {
    journal.run().brief.kind != assistant::KIND
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    #[param(value_type = Option<String>)]
    before: Option<u64>,
    kind: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Runs {
    runs: Vec<RunSummary>,
    /// The `before` that gives more.
    #[schema(required)]
    earlier: Option<String>,
}

/// Lists up to 30 runs, newest first.
#[utoipa::path(get, path = "/api/runs", params(Wanted), responses((status = OK, body = Runs)))]
pub async fn list(acting: Acting, Parameters(Wanted { before, kind }): Parameters<Wanted>) -> Answer<Runs> {
    let owner = acting.origin.owner;
    let is_wanted = |journal: &Journal| kind.as_ref().is_none_or(|kind| *kind == journal.run().brief.kind);
    let read = acting.services().store.read(|reader| {
        let (ids, mut runs) = (Journal::ids(reader, owner)?, Vec::new());
        for (read, id) in ids.into_iter().rev().filter(|id| before.is_none_or(|before| *id < before)).enumerate() {
            if runs.len() == PAGE || read == MOST_READ {
                return Ok(Runs { runs, earlier: Some((id + 1).to_string()) });
            }
            if let Some(journal) = Journal::load(reader, owner, id)?.filter(is_listed).filter(is_wanted) {
                runs.push(RunSummary::of(id, topic::of_run(reader, owner, id)?.map(|topic| topic.id), journal.run()));
            }
        }
        Ok(Runs { runs, earlier: None })
    });
    Ok(Json(read.await?))
}

/// Shows a run, with its posts, steps and timeline. `id` may be its topic's.
#[utoipa::path(get, path = "/api/runs/{id}", responses((status = OK, body = RunDetail)))]
pub async fn show(acting: Acting, Path(id): Path<String>) -> Answer<RunDetail> {
    let services = acting.services();
    let read = services.store.try_read(|reader| {
        let (journal, topic) = find(reader, &acting.origin, &id)?;
        let workflow = topic.as_ref().map(|_| topic::workflow(reader, services, &journal)).transpose()?;
        let (run, summary) = (journal.run(), RunSummary::of(journal.id, topic.map(|topic| topic.id), journal.run()));
        Ok(match workflow {
            Some(workflow) => RunDetail::of(summary, run, &*workflow, Some(&workflow)),
            None => RunDetail::of(summary, run, &*cards::playbook(reader, services, &journal)?, None),
        })
    });
    Ok(Json(read.await?))
}

/// Shows what a step of a workflow or of a team's goal was told, and what it did.
#[utoipa::path(get, path = "/api/runs/{id}/steps/{step}", params(("step" = usize, Path)), responses((status = OK, body = StepPrompt)))]
pub async fn step(acting: Acting, Path((id, step)): Path<(String, String)>) -> Answer<StepPrompt> {
    let services = acting.services();
    let read = services.store.try_read(|reader| {
        let (journal, _) = find(reader, &acting.origin, &id)?;
        let found = step.parse().ok().filter(|step| journal.run().steps().contains(step));
        let unknown =
            || Denial::Missing(say!(acting.origin.language, "run-no-step", id = shorten(&step, LONGEST_QUOTE)));
        let step = found.filter(|_| report::is_open_book(journal.run())).ok_or_else(unknown)?;
        Ok(StepPrompt::of(journal.run(), &*cards::playbook(reader, services, &journal)?, step))
    });
    Ok(Json(read.await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum RunCommand {
    Stop,
    Retry,
    Skip,
    Steer { text: String },
    Decide { step: usize, approved: bool },
}

/// Gives a run a command. One that does not fit its state gives 409.
#[utoipa::path(post, path = "/api/runs/{id}/commands", request_body = RunCommand, responses((status = NO_CONTENT)))]
pub async fn command(acting: Acting, Path(id): Path<String>, Body(command): Body<RunCommand>) -> Done {
    let (services, origin) = (acting.services(), &acting.origin);
    let (journal, topic) = services.store.try_read(|reader| find(reader, origin, &id)).await?;
    let command = match command {
        RunCommand::Stop => Command::Stop,
        _ if !report::is_open_book(journal.run()) => {
            return Err(Denial::Conflict(say!(origin.language, "run-only-stop")).into());
        }
        RunCommand::Retry => Command::Retry,
        RunCommand::Skip => Command::Skip,
        RunCommand::Decide { step, approved } => Command::Decide { gate: step, is_approved: approved },
        RunCommand::Steer { text } => acting.steering(journal.run(), text).await?,
    };
    if let Some(topic) = topic {
        topics::Watch::open(services, origin, &topic.id).await?.command(command).await?;
    } else {
        let stage = services.store.read(|reader| goal::stage(reader, &journal)).await?;
        cards::command(services, &journal, origin.language, command, stage, Arc::new(|_| Ok(()))).await?;
    }
    DONE
}
