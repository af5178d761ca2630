//! The gateway's end: it sets up the streams, knows which workers are there, and takes each call to its job.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use async_nats::Message;
use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::stream::RetentionPolicy;
use async_nats::jetstream::{object_store, stream};
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{SetOnce, mpsc, watch};

use super::link::{Link, encode};
use super::wire::{
    BUCKET, CALLS, Call, HELLO, Hello, JOBS, JobId, Matter, Object, PROTOCOL, Presence, RESULTS, Verdict, job_subject,
    result_subject,
};
use crate::config::NatsSettings;
use crate::runs::Engine;
use crate::services::Services;
use crate::teams::runtimes::Pass;
use crate::teams::verbs::Request;
use crate::text::{Language, one_line, say, shorten, tell};

/// For what a crash has left behind.
const LONGEST_KEPT: Duration = Duration::from_hours(30 * 24);
const TICK: Duration = Duration::from_secs(1);
/// A worker that has not said hello for so long is no longer listed.
const ABSENCE: Duration = Duration::from_secs(5);
const MOST_WORKERS: usize = 1000;
const LONGEST_NAME: usize = 64;

/// Does a verb for a program, under its pass.
pub type Desk = fn(Arc<Services>, Arc<Pass>, Request) -> BoxFuture<'static, Result<String>>;

#[derive(Default)]
pub struct Workers {
    pub settings: Option<NatsSettings>,
    link: SetOnce<Link>,
    /// Set by the start.
    pub(super) desk: OnceLock<Desk>,
    /// Why there is no link yet.
    fault: Mutex<Option<String>>,
    /// By name.
    present: Mutex<BTreeMap<String, (Presence, Instant)>>,
    /// The labels that are on offer.
    offered: Mutex<BTreeSet<String>>,
    changes: watch::Sender<()>,
    /// The labels whose consumers have been made over this connection.
    queues: Mutex<BTreeSet<String>>,
    pub(super) jobs: Mutex<Jobs>,
}

#[derive(Default)]
pub(super) struct Jobs {
    pub open: HashMap<JobId, mpsc::Sender<(Call, Message)>>,
    /// What they have at NATS stays until their run's end is on disk.
    pub closed: HashMap<JobId, Remains>,
}

pub(super) struct Remains {
    pub label: String,
    pub objects: Vec<Object>,
    pub at: Instant,
}

/// A command that stands in for the gateway has not resumed its runs, so it must not call their jobs over.
pub fn start(services: &Services, desk: Desk, is_gateway: bool) {
    let workers = &services.workers;
    if let Some(settings) = workers.settings.clone().filter(|_| workers.desk.set(desk).is_ok()) {
        tokio::spawn(Arc::clone(workers).serve(settings, Arc::clone(&services.engine), is_gateway));
    }
}

async fn make_streams(link: &Link) -> Result<()> {
    let streams = [
        (JOBS, job_subject("*", "*"), RetentionPolicy::WorkQueue),
        (RESULTS, result_subject("*"), RetentionPolicy::Limits),
    ];
    for (name, subject, retention) in streams {
        let (name, subjects) = (name.to_owned(), vec![subject]);
        let config = stream::Config { name, subjects, retention, max_age: LONGEST_KEPT, ..Default::default() };
        link.jetstream.get_or_create_stream(config).await?;
    }
    if link.jetstream.get_object_store(BUCKET).await.is_err() {
        let config = object_store::Config { bucket: BUCKET.to_owned(), max_age: LONGEST_KEPT, ..Default::default() };
        link.jetstream.create_object_store(config).await?;
    }
    Ok(())
}

async fn clear_away(link: &Link, id: JobId, remains: Remains) -> Result<()> {
    for (stream, subject) in [(JOBS, job_subject(&remains.label, id)), (RESULTS, result_subject(id))] {
        link.jetstream.get_stream_no_info(stream).await?.purge().filter(subject).await?;
    }
    for Object(name) in remains.objects {
        link.jetstream.get_object_store(BUCKET).await?.delete(name).await?;
    }
    Ok(())
}

impl Workers {
    pub fn new(settings: Option<NatsSettings>) -> Arc<Self> {
        Arc::new(Self { settings, ..Self::default() })
    }

    /// It waits for as long as the server cannot be reached.
    pub(super) async fn link(&self) -> Result<(&Link, Duration)> {
        let lease = self.settings.as_ref().with_context(|| tell!("workers-unset"))?.lease;
        Ok((self.link.wait().await, lease))
    }

    pub fn list(&self) -> Vec<Presence> {
        self.present.lock().values().map(|(worker, _)| worker.clone()).collect()
    }

    /// Marked when [`Self::waiting_for`] may have another answer.
    pub fn changes(&self) -> Option<watch::Receiver<()>> {
        self.settings.as_ref().map(|_| self.changes.subscribe())
    }

    /// For a card: those of these labels that no worker offers, as Markdown.
    pub fn waiting_for(&self, labels: impl Iterator<Item = String>, language: Language) -> Option<String> {
        self.settings.as_ref()?;
        let mut missing = BTreeSet::from_iter(labels);
        missing.retain(|label| !self.offered.lock().contains(label));
        (!missing.is_empty()).then(|| say!(language, "worker-awaited", labels = Vec::from_iter(missing).join(", ")))
    }

    /// What keeps every worker away, as Markdown.
    pub fn trouble(&self, language: Language) -> Option<String> {
        let place = self.settings.as_ref()?.place();
        match self.link.get() {
            Some(link) if link.is_up() => None,
            _ if self.desk.get().is_none() => Some(say!(language, "workers-no-gateway")),
            None if let Some(fault) = self.fault.lock().as_ref() => Some(caravan_bots::markdown::escape(fault)),
            _ => Some(say!(language, "nats-connecting", place = place)),
        }
    }

    /// Lines of Markdown, and none where workers are not set up.
    pub fn describe(&self, language: Language) -> Vec<String> {
        let line = |Presence { name, labels, busy, jobs }| {
            say!(language, "status-worker", name = name, labels = labels.join(", "), busy = busy, jobs = jobs)
        };
        let lines = Vec::from_iter(self.trouble(language).into_iter().chain(self.list().into_iter().map(line)));
        if lines.is_empty() && self.settings.is_some() { vec![say!(language, "status-no-workers")] } else { lines }
    }

    async fn connect(&self, settings: &NatsSettings) -> Link {
        loop {
            let attempt = async {
                let link = Link::open(settings, "gateway").await?;
                make_streams(&link).await.with_context(|| tell!("nats-no-jetstream", place = settings.place()))?;
                anyhow::Ok(link)
            };
            match attempt.await.map_err(|error| format!("{error:#}")) {
                Ok(link) => return link,
                Err(fault) if self.fault.lock().replace(fault.clone()).as_ref() != Some(&fault) => {
                    tracing::error!("{fault}")
                }
                Err(_) => {}
            }
            tokio::time::sleep(TICK).await;
        }
    }

    async fn serve(self: Arc<Self>, settings: NatsSettings, engine: Arc<Engine>, is_gateway: bool) -> Result<()> {
        let link = self.connect(&settings).await;
        let (mut hellos, mut calls) = (link.client.subscribe(HELLO).await?, link.client.subscribe(CALLS).await?);
        let (mut remade, _) = (link.made.clone(), self.link.set(link));
        let (link, mut ticks) = (self.link.wait().await, tokio::time::interval(TICK));
        let (greeting, calling) = (
            async {
                while let Some(message) = hellos.next().await {
                    self.greet(link, &message, settings.lease).await;
                }
            },
            async {
                while let Some(message) = calls.next().await {
                    self.put_through(link, message, is_gateway.then_some(&*engine)).await;
                }
            },
        );
        // The server may have come back empty.
        let mending = async {
            while remade.changed().await.is_ok() {
                self.queues.lock().clear();
                let _ = make_streams(link).await;
            }
        };
        let tidying = async {
            loop {
                ticks.tick().await;
                self.take_attendance();
                let is_past =
                    |id: &JobId, remains: &mut Remains| remains.at.elapsed() > ABSENCE && engine.find(id.run).is_none();
                let past =
                    if link.is_up() { Vec::from_iter(self.jobs.lock().closed.extract_if(is_past)) } else { Vec::new() };
                for (id, remains) in past {
                    if let Err(error) = clear_away(link, id, remains).await {
                        tracing::debug!("What job {id} has at NATS is left to expire: {error}");
                    }
                }
            }
        };
        tokio::select! {
            _ = async { tokio::join!(greeting, calling, mending) } => Ok(()),
            () = tidying => Ok(()),
        }
    }

    fn take_attendance(&self) {
        let mut present = self.present.lock();
        present.retain(|_, (_, seen)| seen.elapsed() < ABSENCE);
        let labels = BTreeSet::from_iter(present.values().flat_map(|(worker, _)| worker.labels.clone()));
        let mut offered = self.offered.lock();
        self.changes.send_if_modified(|()| std::mem::replace(&mut *offered, labels) != *offered);
    }

    async fn greet(&self, link: &Link, message: &Message, lease: Duration) {
        if let Ok(Hello { protocol: PROTOCOL, mut worker }) = serde_json::from_slice(&message.payload) {
            worker.name = shorten(&one_line(&worker.name), LONGEST_NAME);
            worker.labels.retain(|label| super::label(label, Language::English).as_ref() == Ok(label));
            for label in &worker.labels {
                if let Err(error) = self.make_queue(link, label, lease).await {
                    tracing::warn!("{}", tell!("nats-failed", cause = error.to_string()));
                }
            }
            let mut present = self.present.lock();
            if present.len() < MOST_WORKERS || present.contains_key(&worker.name) {
                present.insert(worker.name.clone(), (worker, Instant::now()));
            }
        }
        self.take_attendance();
        link.answer(message, encode(&PROTOCOL)).await;
    }

    /// It is made here so that a worker needs no right to make one.
    async fn make_queue(&self, link: &Link, label: &str, lease: Duration) -> Result<()> {
        if !self.queues.lock().contains(label) {
            let config = pull::Config {
                durable_name: Some(label.to_owned()),
                filter_subject: job_subject(label, "*"),
                ack_policy: AckPolicy::Explicit,
                ack_wait: lease,
                ..Default::default()
            };
            link.jetstream.create_consumer_on_stream(config, JOBS).await?;
            self.queues.lock().insert(label.to_owned());
        }
        Ok(())
    }

    /// `engine` is given if it has every run that is going.
    async fn put_through(&self, link: &Link, message: Message, engine: Option<&Engine>) {
        let Ok(call) = serde_json::from_slice::<Call>(&message.payload) else { return };
        let (id, is_verb) = (call.job, matches!(call.matter, Matter::Verb(_)));
        let is_over = {
            let jobs = self.jobs.lock();
            if let Some(job) = jobs.open.get(&id) {
                // A job that is this far behind is waiting for the server, and its worker will call again.
                let _ = job.try_send((call, message));
                return;
            }
            jobs.closed.contains_key(&id) || jobs.open.keys().any(|open| open.run == id.run && open.since > id.since)
        };
        let answer = match is_over || engine.is_some_and(|engine| engine.find(id.run).is_none()) {
            _ if is_verb => encode(&Err::<String, _>(tell!("gateway-lost"))),
            true => encode(&Verdict::Over),
            // Its step is still being resumed.
            false => encode(&Verdict::Wait),
        };
        link.answer(&message, answer).await;
    }
}
