//! One job, as the gateway sees it: queued or found again, held by one worker at a time, and reported once.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::mpsc;

use super::Workers;
use super::hub::Remains;
use super::link::{Link, encode, object_in};
use super::wire::{
    Call, Heard, JOBS, Job, JobId, Matter, Object, RESULTS, Report, Site, Task, Verdict, job_subject, result_subject,
};
use crate::models::{Failure, Listener, Question, Remote, Reply, Usage};
use crate::services::Services;
use crate::teams::runtimes::Pass;
use crate::text::tell;

const MOST_CALLS_WAITING: usize = 64;
/// A worker says when its report is there, but that word can be lost.
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

/// A job that may have had effects, and that will never be reported.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Lost(pub String);

pub struct Posting {
    pub(super) workers: Arc<Workers>,
    pub(super) label: String,
    pub(super) id: JobId,
}

#[async_trait]
impl Remote for Posting {
    fn label(&self) -> &str {
        &self.label
    }

    async fn ask(&self, question: Question, listener: &dyn Listener) -> Result<(Result<Reply, Failure>, Usage)> {
        let report = self.carry_out(Task::Model(Box::new(question)), false, listener, None).await?;
        Ok((report.result, report.usage))
    }
}

/// Dropping it is what cancels a job: the worker's next call is told that it is over.
struct Opened<'a> {
    posting: &'a Posting,
    objects: Vec<Object>,
}

impl Drop for Opened<'_> {
    fn drop(&mut self) {
        let (Posting { workers, label, id }, objects) = (self.posting, std::mem::take(&mut self.objects));
        let mut jobs = workers.jobs.lock();
        jobs.open.remove(id);
        jobs.closed.insert(*id, Remains { label: label.clone(), objects, at: Instant::now() });
    }
}

/// Says which delivery of a job may run. NATS alone would give it to a second worker after any outage of its own.
struct Lease {
    length: Duration,
    holder: Option<u64>,
    renewed: Instant,
    /// An earlier gateway queued it, and may have let a worker start.
    is_inherited: bool,
    may_repeat: bool,
}

impl Lease {
    /// Time in which no worker could reach us does not count.
    fn has_lapsed(&self, link: &Link) -> bool {
        link.is_up() && self.renewed.max(link.made_at()).elapsed() > self.length
    }

    /// Whether this delivery holds it from now on.
    fn grant(&mut self, link: &Link, Call { holder, matter, .. }: &Call) -> Result<bool> {
        let is_granted = match (self.holder, matter) {
            (Some(own), _) if own == *holder => true,
            (own, Matter::Progress(_) | Matter::Verb(_)) => own.is_none(),
            (None, Matter::Claim { was_delivered_before }) if !(self.is_inherited && *was_delivered_before) => true,
            _ if !self.has_lapsed(link) => false,
            _ if self.may_repeat => true,
            _ => bail!(Lost(tell!("worker-lost"))),
        };
        if is_granted {
            (self.holder, self.renewed) = (Some(*holder), Instant::now());
        }
        Ok(is_granted)
    }
}

impl Posting {
    /// `was_cut` says that a restart has cut the step off, so that its job may have run. A program's verbs are
    /// done under `pass`.
    pub async fn carry_out(
        &self,
        task: Task,
        was_cut: bool,
        listener: &dyn Listener,
        pass: Option<(&Arc<Services>, &Arc<Pass>)>,
    ) -> Result<Report> {
        let ((link, length), subject) = (self.workers.link().await?, job_subject(&self.label, self.id));
        let mut opened = Opened { posting: self, objects: Vec::new() };
        if let Task::Program(assignment) = &task
            && let Site::Clone { bundle, .. } = &assignment.site
        {
            opened.objects.push(bundle.clone());
        }
        // In this order, since a job leaves its queue only once its report is stored.
        let is_inherited = link.stored(JOBS, &subject).await?.is_some();
        if let Some(report) = opened.report(link).await? {
            return Ok(report);
        }
        let mut lease =
            Lease { length, holder: None, renewed: Instant::now(), is_inherited, may_repeat: task.may_repeat() };
        if was_cut && !is_inherited && !lease.may_repeat {
            bail!(Lost(tell!("runtime-cut-off")));
        }
        let ((line, mut calls), job) = (mpsc::channel(MOST_CALLS_WAITING), encode(&Job { id: self.id, task }));
        self.workers.jobs.lock().open.insert(self.id, line);
        let (mut queued_over, mut line, mut verbs) = (None, 0, FuturesUnordered::new());
        let mut looks = tokio::time::interval_at(tokio::time::Instant::now() + LOOK_INTERVAL, LOOK_INTERVAL);
        looks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            // Once for each connection, since the server may have come back empty.
            if queued_over.replace(link.made_at()) != queued_over {
                opened.objects.extend(link.store_once(&subject, job.clone()).await?);
                line = fastrand::u64(..);
            }
            let called = tokio::select! {
                biased;
                called = calls.recv() => called,
                Some(()) = verbs.next() => continue,
                _ = looks.tick() => None,
            };
            let Some((call, message)) = called.filter(|(call, _)| !matches!(call.matter, Matter::Done)) else {
                match opened.report(link).await? {
                    Some(report) => return Ok(report),
                    None if calls.is_empty()
                        && lease.holder.is_some()
                        && !lease.may_repeat
                        && lease.has_lapsed(link) =>
                    {
                        bail!(Lost(tell!("worker-lost")))
                    }
                    None => continue,
                }
            };
            let verdict = match (lease.grant(link, &call)?, call.matter) {
                (is_holder, Matter::Verb(request)) => {
                    let doing = (pass.zip(self.workers.desk.get()).filter(|_| is_holder))
                        .map(|((services, pass), desk)| desk(Arc::clone(services), Arc::clone(pass), *request));
                    verbs.push(async move {
                        let output = match doing {
                            Some(doing) => doing.await.map_err(|error| format!("{error:#}")),
                            None => Err(tell!("runtime-own-team")),
                        };
                        let too_large = || encode(&Err::<String, _>(tell!("worker-output-too-large")));
                        let answer = Some(encode(&output)).filter(|answer| answer.len() <= link.client.max_payload());
                        link.answer(&message, answer.unwrap_or_else(too_large)).await;
                    });
                    continue;
                }
                (true, Matter::Progress(Heard { starts_afresh, text })) => {
                    let _ = starts_afresh && listener.take_back();
                    if !text.is_empty() {
                        listener.hear(&text);
                    }
                    Verdict::Go { line }
                }
                (true, _) => {
                    listener.take_back();
                    Verdict::Go { line }
                }
                (false, Matter::Progress(_)) => Verdict::Taken,
                (false, _) => Verdict::Wait,
            };
            link.answer(&message, encode(&verdict)).await;
        }
    }

    pub async fn send_bundle(&self, path: &Path) -> Result<Object> {
        self.workers.link().await?.0.put_bundle(path).await
    }

    pub async fn fetch_bundle(&self, bundle: &Object, path: &Path) -> Result<()> {
        self.workers.link().await?.0.get_bundle(bundle, path).await
    }

    pub async fn fetch(&self, file: &Object, most: u64) -> Result<Vec<u8>> {
        self.workers.link().await?.0.get(file, most).await
    }
}

impl Opened<'_> {
    async fn report(&mut self, link: &Link) -> Result<Option<Report>> {
        let Some((headers, payload)) = link.stored(RESULTS, &result_subject(self.posting.id)).await? else {
            return Ok(None);
        };
        self.objects.extend(object_in(Some(&headers)));
        let mut report: Report = link.read(Some(&headers), &payload).await?;
        self.objects.extend(report.files.iter().map(|(_, file)| file.clone()));
        self.objects.extend(report.commits.iter().map(|(bundle, _)| bundle.clone()));
        // Sums of it must not overflow.
        report.usage.calls = report.usage.calls.min(u32::MAX.into());
        Ok(Some(report))
    }
}
