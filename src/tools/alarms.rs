//! The alarm tools, on the same jobs as `/remind`.

use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};

use super::catalogue::Alarm;
use super::kit::{Kit, lines};
use crate::route::{Origin, Work};
use crate::schedule::{self, Job, Problem, phrases, zones};
use crate::sessions;
use crate::text::plain;

fn describe(job: &Job) -> String {
    format!("task_id {}: {} ({}), {:?}: {}", job.id, job.next_shown(), job.phrase, job.work, job.text)
}

pub async fn add(kit: &Kit, Alarm { cron, text, mode, timezone, session_id }: Alarm) -> Result<String> {
    let (services, work) = (Arc::clone(&kit.services), mode.unwrap_or_default());
    ensure!(work == Work::Text || !kit.scope.is_background, "work in the background can only schedule a text");
    let explain = |problem: Problem| Error::msg(plain(&problem.explain(kit.origin.language)));
    let zone = timezone
        .filter(|name| !name.is_empty())
        .map(|name| zones::find(&name).ok_or(Problem::UnknownZone(name)))
        .transpose();
    let (zone, when) = (zone.map_err(explain)?, phrases::parse_whole(&cron).map_err(explain)?);
    let origin = match session_id.filter(|name| work == Work::Turn && sessions::is_name(name) && !kit.origin.is_group())
    {
        Some(session) => Origin { route: None, conversation: sessions::conversation(&session), ..kit.origin.clone() },
        None => kit.origin.clone(),
    };
    let add = move |tx: &mut _| {
        zone.as_ref().map_or(Ok(()), |zone| zones::adopt(tx, origin.actor, zone))?;
        schedule::add(
            tx,
            &services,
            &origin,
            schedule::Wanted { when: &when, phrase: &cron, zone: zone.clone(), work, text: &text },
        )
    };
    match kit.services.store.write(add).await? {
        Ok(job) => Ok(format!("Scheduled. Tell them the exact time.\n{}", describe(&job))),
        Err(Problem::NoZone) => bail!("their time zone is not known: ask them for it, and give it as timezone"),
        Err(problem) => Err(explain(problem)),
    }
}

pub async fn list(kit: &Kit) -> Result<String> {
    Ok(lines(kit.services.store.read(|reader| schedule::list(reader, kit.owner.id)).await?.iter().map(describe)))
}

pub async fn delete(kit: &Kit, id: Option<u64>) -> Result<String> {
    let (services, owner) = (Arc::clone(&kit.services), kit.owner.id);
    let jobs = services.store.read(|reader| schedule::list(reader, owner)).await?;
    let job =
        jobs.into_iter().find(|job| Some(job.id) == id).context("there is no such alarm; list_alarms gives the ids")?;
    kit.origin.may_control(&services, job.origin.actor).await.map_err(|refusal| Error::msg(plain(&refusal)))?;
    kit.services.store.write(move |tx| schedule::remove(tx, &services, owner, job.id)).await?;
    Ok("Removed.".to_owned())
}
