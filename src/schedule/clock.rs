//! Wakes each job when it is due. The scheduler freezes a zone's offset, so it is only ever given the next instant.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell};
use tokio_cron_scheduler::JobScheduler;

use super::{JOBS, Job};
use crate::services::Services;
use crate::store::{self, OwnerId};

/// The scheduler counts in whole seconds, so the last of a wait is slept.
const LAST_STRETCH: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Due {
    pub at: Timestamp,
    pub id: u64,
    pub owner: OwnerId,
    /// Its time had passed when the gateway started.
    pub was_missed: bool,
}

impl Due {
    pub fn of(job: &Job) -> Self {
        Self { at: job.next, id: job.id, owner: job.origin.owner, was_missed: false }
    }
}

#[derive(Default)]
pub struct Clock {
    due: Mutex<BTreeSet<Due>>,
    changed: Notify,
    /// It ticks twice a second, so it is not started until there is a job.
    scheduler: OnceCell<JobScheduler>,
}

pub async fn start(services: &Arc<Services>) -> store::Result<()> {
    for job in services.store.read(|reader| JOBS.recover(reader)).await? {
        services.clock.set(Due { was_missed: job.next < Timestamp::now(), ..Due::of(&job) });
    }
    tokio::spawn(keep_time(Arc::clone(services)));
    Ok(())
}

/// For when the bots have changed, since a job whose bot was missing has stayed due.
pub async fn set_overdue(services: Arc<Services>) -> store::Result<()> {
    let jobs = services.store.read(|reader| JOBS.recover(reader)).await?;
    jobs.iter().filter(|job| job.next < Timestamp::now()).for_each(|job| services.clock.set(Due::of(job)));
    Ok(())
}

async fn keep_time(services: Arc<Services>) {
    let clock = &services.clock;
    loop {
        let first = clock.due.lock().first().copied();
        match first.map(|first| Duration::try_from(Timestamp::now().duration_until(first.at))) {
            None => clock.changed.notified().await,
            Some(Ok(wait)) if wait <= LAST_STRETCH => drop(tokio::time::timeout(wait, clock.changed.notified()).await),
            Some(Ok(wait)) => {
                if let Err(error) = clock.wait(wait - LAST_STRETCH / 2).await {
                    tracing::error!("The scheduler failed: {error}.");
                    tokio::time::sleep(LAST_STRETCH).await;
                }
            }
            Some(Err(_)) => {
                let (now, shared) = (Timestamp::now(), services.latest());
                let all: Vec<Due> = clock.due.lock().extract_if(.., |due| due.at <= now).collect();
                let fired =
                    services.store.write(move |tx| all.iter().try_for_each(|&due| super::fire(tx, &shared, due)));
                let _ = fired.await.inspect_err(|error| tracing::error!("Jobs wait for the next start: {error}."));
            }
        }
    }
}

impl Clock {
    pub(super) fn set(&self, due: Due) {
        self.due.lock().insert(due);
        self.changed.notify_one();
    }

    pub(super) fn unset(&self, due: Due) {
        self.due.lock().remove(&due);
    }

    /// By the wall clock, which goes on while the machine sleeps. It ends early if the jobs change.
    async fn wait(self: &Arc<Self>, wait: Duration) -> Result<()> {
        let begin = async || {
            let scheduler = JobScheduler::new().await?;
            scheduler.start().await.map(|()| scheduler)
        };
        let (scheduler, clock) = (self.scheduler.get_or_try_init(begin).await?, Arc::clone(self));
        let alarm = scheduler
            .add(tokio_cron_scheduler::Job::new_one_shot(wait, move |_, _| clock.changed.notify_one())?)
            .await?;
        self.changed.notified().await;
        Ok(scheduler.remove(&alarm).await?)
    }
}
