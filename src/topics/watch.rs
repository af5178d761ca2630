//! One topic as its owner sees it: its stored log, which can be followed as it grows, and given commands.

use std::sync::Arc;

use tokio::sync::watch;

use crate::cards::{self, Stage};
use crate::denial::{Denial, Granted};
use crate::oasis::Workflow;
use crate::oasis::topic::{self, Topic};
use crate::oasis::view::{Detail, Standing};
use crate::route::Origin;
use crate::runs::{Command, Journal, Outcome, Run};
use crate::services::Services;
use crate::text::{Language, say};

pub struct Watch {
    pub topic: Topic,
    pub workflow: Arc<Workflow>,
    services: Arc<Services>,
    language: Language,
    journal: Journal,
    changes: watch::Receiver<()>,
}

impl Watch {
    pub async fn open(services: &Arc<Services>, origin: &Origin, id: &str) -> Granted<Self> {
        let (store, owner, language) = (&services.store, origin.owner, origin.language);
        let topic = store.try_read(|reader| topic::find(reader, owner, language, id)).await?;
        // Before the log is read, so that no change falls between the two.
        let changes = services.engine.watch(topic.run);
        let (journal, workflow) =
            store.try_read(|reader| super::load(reader, services, owner, language, topic.run)).await?;
        Ok(Self { topic, workflow, services: Arc::clone(services), language, journal, changes })
    }

    pub fn run(&self) -> &Run {
        self.journal.run()
    }

    pub fn standing(&self) -> Standing {
        self.workflow.standing(self.run())
    }

    pub fn detail(&self) -> Detail {
        self.workflow.detail(&self.topic, self.run())
    }

    pub fn conclusion(&self) -> Option<String> {
        self.workflow.conclusion(self.run())
    }

    pub fn transcript(&self) -> String {
        cards::transcript(&*self.workflow, self.run())
    }

    /// It may be dropped at any point.
    pub async fn changed(&mut self) -> Granted<()> {
        let _ = self.changes.changed().await;
        self.refresh().await
    }

    pub async fn refresh(&mut self) -> Granted<()> {
        let read =
            self.services.store.try_read(|reader| match topic::of_run(reader, self.topic.owner, self.topic.run)? {
                Some(_) => Ok(self.journal.unread(reader)?),
                None => Err(Denial::Missing(say!(self.language, "topic-gone"))),
            });
        let events = read.await?;
        self.journal.catch_up(events);
        Ok(())
    }

    /// Until it is over, or can only go on once someone has approved a step.
    pub async fn comes_to_rest(&mut self) -> Granted<()> {
        while self.run().outcome.is_none() {
            self.changed().await?;
        }
        Ok(())
    }

    pub async fn ends(&mut self) -> Granted<()> {
        while matches!(self.run().outcome, None | Some(Outcome::Waiting)) {
            self.changed().await?;
        }
        Ok(())
    }

    /// `step` is a step's id or number. With none, it is the first that waits.
    pub async fn decide(&mut self, step: Option<&str>, is_approved: bool) -> Granted<()> {
        let number = step.map(|name| self.workflow.step_named(self.run(), name).unwrap_or_default());
        let gate = self
            .workflow
            .gate(self.run(), number)
            .ok_or_else(|| Denial::Conflict(say!(self.language, "nothing-to-approve")))?;
        self.command(Command::Decide { gate, is_approved }).await
    }

    /// Says whether it was still going.
    pub async fn cancel(&mut self) -> Granted<bool> {
        match self.command(Command::Stop).await {
            Err(Denial::Conflict(_)) => self.refresh().await.map(|()| false),
            stopped => stopped.map(|()| true),
        }
    }

    /// A run that is taken up again is shown where it was before.
    pub async fn command(&mut self, command: Command) -> Granted<()> {
        let stage =
            Stage::of(self.topic.owner, self.workflow.agenda.origin.unprompted().route.filter(|_| self.topic.is_shown));
        cards::command(&self.services, &self.journal, self.language, command, stage, Arc::new(|_| Ok(()))).await?;
        self.refresh().await
    }
}
