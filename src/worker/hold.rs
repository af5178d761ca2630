//! A worker's hold on one delivery of a job: its lease, and its line to the gateway.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, bail};
use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::Worker;
use crate::models::Listener;
use crate::teams::runtimes::{Questions, Search};
use crate::teams::verbs::Request;
use crate::text::tell;
use crate::workers::link::encode;
use crate::workers::wire::{BEAT, CALLS, Call, Heard, JobId, Matter, Report, Verdict, result_subject};

const WAIT_FOR_VERDICT: Duration = Duration::from_secs(1);
/// A verb may wait for a person.
const WAIT_FOR_VERB: Duration = Duration::from_hours(1);
/// In bytes. It is only for show: the report has the whole text.
const MOST_HEARD_IN_A_BEAT: usize = 32 << 10;

pub struct Hold {
    pub(super) worker: Arc<Worker>,
    pub job: JobId,
    pub holder: u64,
    pub questions: Questions,
    message: Message,
    heard: Mutex<Heard>,
    line: watch::Sender<u64>,
}

impl Listener for Hold {
    fn hear(&self, more: &str) {
        let text = &mut self.heard.lock().text;
        text.push_str(&more[..more.floor_char_boundary(MOST_HEARD_IN_A_BEAT.saturating_sub(text.len()))]);
    }

    fn take_back(&self) -> bool {
        *self.heard.lock() = Heard { starts_afresh: true, text: String::new() };
        true
    }
}

impl Hold {
    pub(super) fn new(worker: Arc<Worker>, job: JobId, message: Message) -> Self {
        let (questions, heard, line) = Default::default();
        Self { worker, job, holder: fastrand::u64(..), questions, message, heard, line }
    }

    fn call(&self, matter: Matter) -> Bytes {
        encode(&Call { job: self.job, holder: self.holder, matter })
    }

    async fn ask(&self, matter: Matter) -> Verdict {
        let verdict = self.worker.link.ask(CALLS, self.call(matter), WAIT_FOR_VERDICT).await.unwrap_or(Verdict::Wait);
        if let Verdict::Go { line } = verdict {
            self.line.send_if_modified(|known| std::mem::replace(known, line) != line);
        }
        verdict
    }

    async fn rest_and_renew(&self) {
        tokio::time::sleep(BEAT).await;
        if self.worker.link.is_up() {
            let _ = self.message.ack_with(AckKind::Progress).await;
        }
    }

    /// Starts `work` once the gateway agrees, and drops it if the gateway no longer does. While that is away, it goes on.
    pub async fn keep_during(&self, work: BoxFuture<'_, Report>) -> Result<()> {
        let was_delivered_before = !self.message.info().is_ok_and(|info| info.delivered == 1);
        let mut verdict = self.ask(Matter::Claim { was_delivered_before }).await;
        while verdict == Verdict::Wait {
            self.rest_and_renew().await;
            verdict = self.ask(Matter::Claim { was_delivered_before }).await;
        }
        let beating = async {
            loop {
                self.rest_and_renew().await;
                let heard = std::mem::take(&mut *self.heard.lock());
                if let verdict @ (Verdict::Taken | Verdict::Over) = self.ask(Matter::Progress(heard)).await {
                    return verdict;
                }
            }
        };
        if let Verdict::Go { .. } = verdict {
            verdict = tokio::select! {
                reported = async { self.report(work.await).await } => reported.map(|()| Verdict::Over)?,
                verdict = beating => verdict,
            };
        }
        if verdict == Verdict::Over {
            // One that is lost only brings the job back, to be called over again.
            let _ = self.message.ack().await;
        }
        Ok(())
    }

    async fn report(&self, report: Report) -> Result<()> {
        let (link, subject) = (&self.worker.link, result_subject(self.job));
        if let Err(error) = link.store_once(&subject, encode(&report)).await {
            link.store_once(&subject, encode(&self.worker.failure(&error, report.usage))).await?;
        }
        Ok(link.client.publish(CALLS, self.call(Matter::Done)).await?)
    }

    /// Has the gateway do one of the program's verbs.
    pub async fn forward(&self, request: Request) -> Result<String> {
        let (_open, mut line) = (self.questions.open(), self.line.subscribe());
        let call = self.call(Matter::Verb(Box::new(Request { search: Search::default(), ..request })));
        tokio::select! {
            answer = self.worker.link.ask::<Result<String, String>>(CALLS, call, WAIT_FOR_VERB) => {
                answer.map_err(|error| error.context(tell!("gateway-lost")))?.map_err(Error::msg)
            }
            _ = line.changed() => bail!(tell!("gateway-lost")),
        }
    }
}
