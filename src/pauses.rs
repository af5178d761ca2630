//! Work that a cap has paused. The operator is asked, and their button lets it go on.

use std::sync::Arc;

use caravan_bots::Keyboard;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::buttons::Action;
use crate::cards::{self, Stage};
use crate::models::spend::{self, Cap, Scope};
use crate::outbox::Letter;
use crate::route::{Origin, Route};
use crate::runs::{Command, Event, Journal, Outcome, RunId};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Records, Tx};
use crate::text::{Language, say};
use crate::{operator, people};

const WAITING: Records<Waiting> = Records::new("paused work");
const MOST_PAUSES: usize = 20;

/// One owner's.
#[derive(Default, Serialize, Deserialize)]
struct Waiting {
    pauses: Vec<Pause>,
    /// The day whose cap the operator has been asked to raise.
    asked_on: Option<Date>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pause {
    run: RunId,
    origin: Origin,
    cap: Cap,
}

impl Pause {
    pub fn of(run: RunId, origin: Origin, outcome: &Outcome) -> Option<Self> {
        let Outcome::Paused(cap) = *outcome else { return None };
        Some(Self { run, origin, cap })
    }

    /// A day's cap is raised for all of its owner's runs at once.
    fn raised_for(&self) -> Option<RunId> {
        (self.cap.scope == Scope::Run).then_some(self.run)
    }
}

fn waiting(reader: &impl Reader, owner: OwnerId) -> store::Result<Waiting> {
    Ok(WAITING.get(reader, owner, "")?.unwrap_or_default())
}

/// For someone who is being erased.
pub fn forget_member(tx: &mut Tx, group: OwnerId, member: &people::Party) -> store::Result<()> {
    let mut waiting = waiting(tx, group)?;
    waiting.pauses.retain(|pause| !member.has_id(pause.origin.actor));
    WAITING.put(tx, group, "", &waiting)
}

fn button(owner: OwnerId, run: Option<RunId>, language: Language) -> Keyboard {
    vec![vec![Action::GoOn(owner, run).button(&say!(language, "button-go-on"))]]
}

/// Says whether the operator has yet to hear of it.
fn keep(tx: &mut Tx, pause: &Pause) -> store::Result<bool> {
    let owner = &pause.origin.owner;
    let mut waiting = waiting(tx, *owner)?;
    let is_known = waiting.pauses.iter().any(|known| known.run == pause.run && known.cap == pause.cap);
    waiting.pauses.retain(|known| known.run != pause.run);
    waiting.pauses.push(pause.clone());
    waiting.pauses.drain(..waiting.pauses.len().saturating_sub(MOST_PAUSES));
    let today = spend::today();
    let is_new = if pause.cap.scope == Scope::Day { waiting.asked_on.replace(today) != Some(today) } else { !is_known };
    WAITING.put(tx, *owner, "", &waiting)?;
    Ok(is_new)
}

/// For a run that no chat shows.
pub fn note_unseen(tx: &mut Tx, services: &Services, pause: &Pause) -> store::Result<()> {
    if keep(tx, pause)? {
        ask_operators(tx, services, pause.origin.owner, pause.cap, pause.raised_for())
    } else {
        Ok(())
    }
}

/// Keeps the pause, if there is one, and completes the letter that reports it.
pub fn note(tx: &mut Tx, services: &Services, pause: Option<&Pause>, mut letter: Letter) -> store::Result<Letter> {
    let Some(pause @ Pause { origin: Origin { owner, language, .. }, .. }) = pause else { return Ok(letter) };
    let is_new = keep(tx, pause)?;
    if people::get(tx, *owner)?.is_some_and(|party| services.bots.is_operator(&party)) {
        return Ok(letter.with_buttons(button(*owner, pause.raised_for(), *language)));
    }
    if is_new {
        ask_operators(tx, services, *owner, pause.cap, pause.raised_for())?;
    }
    letter.markdown += &format!(" {}", say!(language, "cap-asked"));
    Ok(letter)
}

/// For a request that a day's cap has refused, and that its client will have to make again.
pub async fn note_refusal(services: &Arc<Services>, owner: OwnerId, cap: Cap) -> store::Result<()> {
    let today = Some(spend::today());
    if cap.scope == Scope::Run || services.store.read(|reader| waiting(reader, owner)).await?.asked_on == today {
        return Ok(());
    }
    let shared = Arc::clone(services);
    services.store.write(move |tx| ask_for_refused(tx, &shared, owner, cap)).await
}

/// Asks the operator about a day's cap, once a day.
pub fn ask_for_refused(tx: &mut Tx, services: &Services, owner: OwnerId, cap: Cap) -> store::Result<()> {
    let (mut waiting, today) = (waiting(tx, owner)?, spend::today());
    if cap.scope == Scope::Day && waiting.asked_on.replace(today) != Some(today) {
        ask_operators(tx, services, owner, cap, None)?;
    }
    WAITING.put(tx, owner, "", &waiting)
}

fn ask_operators(tx: &mut Tx, services: &Services, owner: OwnerId, cap: Cap, run: Option<RunId>) -> store::Result<()> {
    let name = people::get(tx, owner)?.map(|party| party.name).unwrap_or_default();
    operator::routes(tx, &services.bots)?.into_iter().try_for_each(|route @ Route { language, .. }| {
        let text = format!("⏸ {} {}", say!(language, "cap-of", name = name), cap.explain(language));
        services.outbox.put(tx, Letter::new(&route, text).with_buttons(button(owner, run, language)))
    })
}

/// As [`raise`] for a day, whether or not its cap has been met.
pub fn raise_today(tx: &mut Tx, services: &Arc<Services>, owner: OwnerId) -> store::Result<()> {
    let waiting = Waiting { asked_on: Some(spend::today()), ..waiting(tx, owner)? };
    WAITING.put(tx, owner, "", &waiting).and_then(|()| raise(tx, services, owner, None))
}

/// Adds another cap's worth to a run, or else to the owner's day, and takes up what was paused for it.
fn raise(tx: &mut Tx, services: &Arc<Services>, owner: OwnerId, run: Option<RunId>) -> store::Result<()> {
    let mut waiting = waiting(tx, owner)?;
    if run.is_none() && waiting.asked_on.take() == Some(spend::today()) {
        services.models.ledger.raise(tx, owner)?;
    }
    for pause in waiting.pauses.extract_if(.., |pause| pause.raised_for() == run) {
        let Some(mut journal) = Journal::load(tx, owner, pause.run)? else { continue };
        if matches!(journal.run().outcome, Some(Outcome::Paused(_))) {
            run.inspect(|_| journal.record(Event::Raised));
            journal.save()(tx)?;
            match pause.origin.route {
                Some(_) => services.inbox.inject(tx, &pause.origin, Action::Retry(pause.run).press(), None)?,
                None => take_up_unseen(tx, Arc::clone(services), journal),
            }
        }
    }
    WAITING.put(tx, owner, "", &waiting)
}

fn take_up_unseen(tx: &mut Tx, services: Arc<Services>, journal: Journal) {
    let (work, stage, language) =
        (services.work.clone(), Stage::Nowhere { owner: journal.owner }, journal.run().brief.language);
    let retry =
        async move { cards::command(&services, &journal, language, Command::Retry, stage, Arc::new(|_| Ok(()))).await };
    tx.after_commit(move || drop(work.spawn(retry)));
}

/// As [`raise`], if something waits for it, so that a second tap does not raise it twice. Says whether anything did.
pub fn go_on(tx: &mut Tx, services: &Arc<Services>, owner: OwnerId, run: Option<RunId>) -> store::Result<bool> {
    let Waiting { pauses, asked_on } = waiting(tx, owner)?;
    let is_awaited = run.map_or(asked_on.is_some(), |_| pauses.iter().any(|pause| pause.raised_for() == run));
    if is_awaited {
        raise(tx, services, owner, run)?;
    }
    Ok(is_awaited)
}
