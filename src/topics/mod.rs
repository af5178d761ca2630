//! What can be done with a topic, whichever door asks: chat, a tool, a route, a job or the command line.

mod prepare;
mod watch;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::prepare::{
    Convening, MOST_ROUNDS, Prepared, Sequel, Source, check_question, check_reach, may_use_openclaw, prepare, sequel,
};
pub use self::watch::Watch;
use crate::cards::{self, Stage};
use crate::denial::{Denial, Granted};
use crate::oasis::callback::{self, Callback};
use crate::oasis::carry::Earlier;
use crate::oasis::topic::{self, Topic};
use crate::oasis::view::Summary;
use crate::oasis::{Workflow, panel};
use crate::people;
use crate::route::Origin;
use crate::runs::{Brief, Journal, MOST_RUNS_AT_ONCE, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Tx};
use crate::text::{Language, say};

/// Who hears of a topic, and how many its owner may have going.
#[derive(Clone)]
pub struct Reporting {
    /// It has a card in the chat that it comes from.
    pub is_shown: bool,
    /// What the caller calls its owner.
    pub user: Option<String>,
    pub callback: Option<Callback>,
    pub most_at_once: usize,
}

impl Reporting {
    pub const ON_CARD: Self = Self { is_shown: true, user: None, callback: None, most_at_once: MOST_RUNS_AT_ONCE };

    pub fn by(callback: Option<Callback>) -> Self {
        Self { is_shown: false, callback, ..Self::ON_CARD }
    }
}

/// It starts once `tx` is committed.
pub fn open(
    tx: &mut Tx,
    services: &Arc<Services>,
    run: RunId,
    prepared: &Prepared,
    reporting: &Reporting,
) -> Granted<Topic> {
    let (Prepared { brief, agenda, earlier, .. }, Reporting { is_shown, user, callback, most_at_once }) =
        (prepared, reporting.clone());
    let (owner, language, now) = (tx.heir(agenda.origin.owner)?, brief.language, Timestamp::now());
    cards::check_room(services, owner, language, most_at_once)?;
    let mut journal = Journal::begin(owner, run, Brief { started_at: now, ..brief.clone() });
    let workflow = Workflow::new(services, run, Arc::clone(agenda));
    if let Some((earlier, redone)) = *earlier {
        let (old, old_workflow) = load(tx, services, owner, language, earlier)?;
        workflow.carry_over(&mut journal, &Earlier { workflow: &old_workflow, run: old.run(), redone });
    }
    let user = user.map_or_else(|| people::known(tx, owner).map(|owner| owner.name), Ok)?;
    let (id, question) = (topic::unused_id(tx)?, brief.goal.clone());
    let topic = Topic { id, run, owner, user, question, created_at: now, is_shown, callback, standing: None };
    topic::add(tx, &topic, agenda)?;
    cards::open(tx, services, Stage::of(owner, agenda.origin.route.clone().filter(|_| is_shown)), journal, workflow)?;
    Ok(topic)
}

pub async fn start(services: &Arc<Services>, prepared: Prepared, reporting: Reporting) -> Granted<Topic> {
    check_reach(services, &prepared).await?;
    let shared = Arc::clone(services);
    let start = move |tx: &mut Tx| {
        let run = tx.next_id();
        open(tx, &shared, run, &prepared, &reporting)
    };
    services.store.try_write(start).await
}

/// For a job whose owner has no chat. What comes of it joins the job's session.
pub fn open_for_job(tx: &mut Tx, services: &Arc<Services>, origin: &Origin, text: &str) -> store::Result<()> {
    let (run, reporting) = (tx.next_id(), Reporting::by(Some(Callback::Conversation(origin.clone()))));
    let opened = Source::in_words(tx, origin, text).and_then(|(source, question)| {
        let prepared = prepare(tx, services, &Convening::in_words(origin.clone(), source, question))?;
        open(tx, services, run, &prepared, &reporting)
    });
    match opened {
        Ok(_) => Ok(()),
        Err(Denial::Store(error)) => Err(error),
        Err(denial) => callback::note(tx, services, origin, run, text, &denial.explain(origin.language)),
    }
}

impl Convening {
    /// As `/oasis` takes a question: with no workflow, its words say whether it is debated or carried out.
    pub fn in_words(origin: Origin, source: Source, question: &str) -> Self {
        let discussion = matches!(source, Source::Picked).then(|| !panel::asks_for_work(question));
        Self { discussion, ..Self::new(origin, source, question) }
    }
}

pub fn load(
    reader: &impl Reader,
    services: &Arc<Services>,
    owner: OwnerId,
    language: Language,
    run: RunId,
) -> Granted<(Journal, Arc<Workflow>)> {
    let journal = Journal::load(reader, owner, run)?.filter(|journal| journal.run().brief.kind == crate::oasis::KIND);
    let journal = journal.ok_or_else(|| Denial::Missing(say!(language, "topic-gone")))?;
    let workflow = topic::workflow(reader, services, &journal)?;
    Ok((journal, workflow))
}

/// Newest first.
pub fn list(
    reader: &impl Reader,
    services: &Arc<Services>,
    origin: &Origin,
    most: usize,
) -> Granted<Vec<(RunId, Summary)>> {
    let summary = |topic: Topic| {
        let standing = match topic.standing {
            Some(standing) if !cards::is_open(reader, topic.owner, topic.run)? => standing,
            _ => load(reader, services, topic.owner, origin.language, topic.run)
                .map(|(journal, workflow)| workflow.standing(journal.run()))?,
        };
        Ok((topic.run, Summary::of(&topic, standing)))
    };
    topic::list(reader, origin.owner)?.into_iter().take(most).map(summary).collect()
}

/// Stops those that are going, and erases them all. Returns how many there were.
pub async fn purge(services: &Arc<Services>, owner: OwnerId, runs: Vec<RunId>) -> store::Result<usize> {
    for &run in &runs {
        let _alone = services.commands.enter(run).await;
        if let Some(live) = services.engine.find(run) {
            live.cancel().await;
        }
        services
            .store
            .write(move |tx| cards::forget(tx, owner, run).and_then(|()| topic::erase(tx, owner, run)))
            .await?;
        services.engine.announce(run);
    }
    Ok(runs.len())
}
