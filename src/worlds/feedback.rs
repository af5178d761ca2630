//! Reports of what is missing or wrong. They go to the operator, and nowhere else.

use caravan_bots::markdown::escape;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Actor;
use super::refusal::{Code, Done, Faults};
use crate::given::Given;
use crate::operator;
use crate::outbox::Letter;
use crate::people::Party;
use crate::store::{self, Log, OwnerId, Reader, Tx};
use crate::text::{say, shorten};

const REPORTS: Log<Signed> = Log::new("world feedback");
const MOST_KEPT: usize = 200;
const LONGEST: usize = 4000;
const LONGEST_SHOWN: usize = 500;

/// At least one of its texts must be given.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = NewFeedback)]
pub struct Report {
    pub title: Option<String>,
    #[serde(alias = "details", alias = "text")]
    pub message: Option<String>,
    pub category: Option<String>,
    pub world_id: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Feedback {
    feedback_id: String,
    from: String,
    text: String,
    created_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Signed {
    #[serde(flatten)]
    feedback: Feedback,
    person: Option<OwnerId>,
}

pub fn submit(tx: &mut Tx, actor: &Actor, Report { title, message, category, world_id }: Report) -> Done<Feedback> {
    let (mut faults, join) = (Faults::new(actor.language), |parts: [Option<String>; 2], with| {
        Vec::from_iter(parts.into_iter().flatten()).join(with)
    });
    let said = faults.text("message", Given::Is(join([title, message], "\n")), None, LONGEST);
    let about = shorten(&join([category, world_id], " · "), LONGEST_SHOWN);
    faults.finish(Code::InvalidWorldRequest)?;
    actor.check_pace()?;
    let (text, from) = (format!("{about}\n{said}").trim().to_owned(), actor.person.name.clone());
    let feedback = Feedback { feedback_id: format!("fbk_{}", tx.next_id()), from, text, created_at: Timestamp::now() };
    if let Some((oldest, _)) = REPORTS.last(tx, OwnerId::GATEWAY, "", MOST_KEPT)?.iter().nth_back(MOST_KEPT - 1) {
        REPORTS.remove(tx, OwnerId::GATEWAY, "", 0..=*oldest)?;
    }
    REPORTS.append(tx, OwnerId::GATEWAY, "", &Signed { feedback: feedback.clone(), person: Some(actor.id()) })?;
    for route in operator::routes(tx, &actor.services.bots)? {
        let heading = say!(route.language, "world-feedback-from", name = feedback.from);
        let text = format!("{heading}\n{}", escape(&shorten(&feedback.text, LONGEST_SHOWN)));
        actor.services.outbox.put(tx, Letter::new(&route, text))?;
    }
    Ok(feedback)
}

/// The latest first.
pub fn list(reader: &impl Reader, actor: &Actor) -> Done<Vec<Feedback>> {
    if !actor.services.bots.is_operator(&actor.person) {
        return Err(Code::Forbidden.because(say!(actor.language, "operator-only")));
    }
    Ok(REPORTS.since(reader, OwnerId::GATEWAY, "", 0)?.into_iter().rev().map(|(_, signed)| signed.feedback).collect())
}

/// A report that was stored without an id goes by its name.
pub(super) fn forget(tx: &mut Tx, author: &Party) -> store::Result<()> {
    let is_theirs = |signed: &Signed| signed.person.map_or(signed.feedback.from == author.name, |id| author.has_id(id));
    REPORTS.retain(tx, OwnerId::GATEWAY, |signed| !is_theirs(signed))
}
