//! Asks the operator before anything that the sandbox does not cover. Only their press answers, so no text can.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use caravan_bots::Button;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::outbox::{Letter, Place};
use crate::people::credentials::fingerprint;
use crate::route::{Origin, Route};
use crate::runs::{CallId, Journal};
use crate::services::Services;
use crate::store::{self, Directory, OwnerId, Reader, Tx};
use crate::text::{plain, say, typed_number};
use crate::{operator, people};

/// They are the operator's business, whoever's work waits on them. By call.
const QUESTIONS: Directory<Question> = Directory::new("approval questions");
/// By the fingerprint of an owner and what they wanted.
const STANDING: Directory<()> = Directory::new("standing approvals");
const PATIENCE: SignedDuration = SignedDuration::from_hours(24);
/// All of a group's other messages wait behind the turn that asks.
const PATIENCE_IN_GROUP: SignedDuration = SignedDuration::from_mins(10);
const ANSWERS: [Answer; 3] = [Answer::Once, Answer::Always, Answer::Deny];
/// The operator must be able to read all that they allow.
const LONGEST_SCRIPT: usize = 8000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Command(String),
    Python(String),
    Skill {
        name: String,
        instructions: String,
    },
    /// What a team member's program asks before it acts.
    Permission {
        agent: String,
        action: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Once,
    Always,
    Deny,
}

/// A button of a question.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Press {
    question: u64,
    answer: Answer,
}

#[derive(Clone, Serialize, Deserialize)]
struct Question {
    id: u64,
    call: CallId,
    owner: OwnerId,
    /// Who wants it, and where.
    asker: String,
    /// Its run is taken up again after a restart, which one that a caller of the API waited for is not.
    is_from_chat: bool,
    wanted: Wanted,
    /// Where there are no buttons, this number and the next two are its answers, and no other question's.
    code: usize,
    until: Timestamp,
    answer: Option<Answer>,
}

#[derive(Default)]
pub struct Approvals {
    answered: watch::Sender<()>,
    hopeless: CancellationToken,
}

impl Approvals {
    /// For when nobody is left who could answer.
    pub fn give_up(&self) {
        self.hopeless.cancel();
    }
}

fn key((run, call): CallId) -> String {
    format!("{run}/{call}")
}

fn grant(owner: OwnerId, wanted: &Wanted) -> String {
    fingerprint(&serde_json::to_string(&(owner, wanted)).unwrap_or_default())
}

/// Says whether it is allowed. After a restart, the same call finds its question again.
pub async fn ask(services: &Arc<Services>, origin: &Origin, call: CallId, wanted: Wanted) -> Result<bool> {
    if let Wanted::Command(script) | Wanted::Python(script) | Wanted::Permission { action: script, .. } = &wanted {
        ensure!(
            script.chars().count() <= LONGEST_SCRIPT,
            "the operator is asked about at most {LONGEST_SCRIPT} characters"
        );
    }
    if services.store.read(|reader| STANDING.get(reader, &grant(origin.owner, &wanted))).await?.is_some() {
        return Ok(true);
    }
    let (mut answered, _withdrawal) = (services.approvals.answered.subscribe(), Withdrawal(services, call));
    let (shared, asker) = (Arc::clone(services), origin.clone());
    let has_operator = services.store.write(move |tx| pose(tx, &shared, &asker, call, &wanted)).await?;
    ensure!(has_operator, "this needs the operator's yes, and no bot can reach an operator");
    loop {
        let Some(question) = services.store.read(|reader| QUESTIONS.get(reader, &key(call))).await? else {
            return Ok(false);
        };
        if let Some(answer) = question.answer {
            return Ok(answer != Answer::Deny);
        }
        let left = Timestamp::now().duration_until(question.until).try_into().unwrap_or_default();
        let wait = services.approvals.hopeless.run_until_cancelled(tokio::time::timeout(left, answered.changed()));
        if wait.await.is_none_or(|waited| waited.is_err()) {
            bail!("the operator did not answer in time");
        }
    }
}

/// Ends a question when its call stops waiting. A process that exits has closed the store first, so it stays then.
struct Withdrawal<'a>(&'a Services, CallId);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        let key = key(self.1);
        self.0.store.write_with_next(move |tx| QUESTIONS.remove(tx, &key));
    }
}

/// Says whether there is anyone to ask.
fn pose(tx: &mut Tx, services: &Services, origin: &Origin, call: CallId, wanted: &Wanted) -> store::Result<bool> {
    if QUESTIONS.get(tx, &key(call))?.is_some_and(|known| known.wanted == *wanted) {
        return Ok(true);
    }
    let Some(owner) = people::get(tx, origin.owner)? else { return Ok(false) };
    let asker = if origin.is_group() { format!("{} ({})", origin.sender.name, owner.name) } else { owner.name.clone() };
    let (id, until) = (tx.next_id(), Timestamp::now() + if origin.is_group() { PATIENCE_IN_GROUP } else { PATIENCE });
    let taken: Vec<usize> = QUESTIONS.values(tx)?.iter().map(|other| other.code).collect();
    let code =
        (fastrand::usize(100..990)..).map(|tens| tens * 10 + 1).find(|code| !taken.contains(code)).unwrap_or_default();
    let question = Question {
        id,
        code,
        is_from_chat: origin.route.is_some(),
        call,
        owner: origin.owner,
        asker,
        wanted: wanted.clone(),
        until,
        answer: None,
    };
    let own_chat = origin.route.clone().filter(|_| services.bots.is_operator(&owner));
    let routes = own_chat.clone().map_or_else(|| operator::routes(tx, &services.bots), |route| Ok(vec![route]))?;
    if routes.is_empty() {
        return Ok(false);
    }
    QUESTIONS.retain(tx, |known| known.until > Timestamp::now())?;
    QUESTIONS.put(tx, &key(call), &question)?;
    let waiting = origin
        .route
        .iter()
        .filter(|_| own_chat.is_none())
        .map(|route| Letter::new(route, say!(route.language, "approval-waiting")).at(Place::Aside));
    routes
        .iter()
        .map(|route| question.letter(services, route))
        .chain(waiting)
        .try_for_each(|letter| services.outbox.put(tx, letter))?;
    Ok(true)
}

impl Question {
    fn letter(&self, services: &Services, route: &Route) -> Letter {
        let (language, asker) = (route.language, &self.asker);
        let (heading, text) = match &self.wanted {
            Wanted::Command(command) => (say!(language, "approval-command", name = asker), command),
            Wanted::Python(code) => (say!(language, "approval-python", name = asker), code),
            Wanted::Permission { agent, action } => {
                (say!(language, "approval-permission", name = asker, agent = agent), action)
            }
            Wanted::Skill { name, instructions } => {
                (say!(language, "approval-skill", name = asker, skill = name), instructions)
            }
        };
        let labels = [say!(language, "button-once"), say!(language, "button-always"), say!(language, "button-deny")];
        let letter = |choices: String| {
            Letter::new(route, format!("{heading}\n\n{}{choices}", verbatim(text))).at(Place::Interim)
        };
        if services.bots.abilities(route).is_none_or(|abilities| abilities.buttons < ANSWERS.len()) {
            let choices: String =
                (self.code..).zip(labels).map(|(code, label)| format!("  \\[{code}\\] {label}")).collect();
            return letter(format!("\n\n{}{choices}", say!(language, "choose-by-number")));
        }
        let button = |(answer, label): (Answer, String)| Button {
            label: plain(&label),
            action: serde_json::to_string(&Press { question: self.id, answer }).unwrap_or_default(),
            app: None,
        };
        letter(String::new()).with_buttons(vec![ANSWERS.into_iter().zip(labels).map(button).collect()])
    }
}

/// A code block that nothing in `text` can close, and in which no character can hide or reorder others.
pub fn verbatim(text: &str) -> String {
    let hides = |each: char| {
        each.is_control()
            || matches!(each, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let show = |each: char| {
        if hides(each) && !matches!(each, '\n' | '\t') { each.escape_unicode().to_string() } else { each.to_string() }
    };
    let fence = "`".repeat(3 + text.split(|each| each != '`').map(str::len).max().unwrap_or_default());
    format!("{fence}\n{}\n{fence}", text.chars().map(show).collect::<String>())
}

/// Oldest first.
fn open(reader: &impl Reader, services: &Services) -> store::Result<Vec<Question>> {
    let mut open = Vec::new();
    for question in QUESTIONS.values(reader)?.into_iter().filter(|question| question.answer.is_none()) {
        let (run, _) = question.call;
        if services.engine.find(run).is_some()
            || question.is_from_chat
                && Journal::load(reader, question.owner, run)?.is_some_and(|journal| journal.run().outcome.is_none())
        {
            open.push(question);
        }
    }
    open.sort_by_key(|question| question.id);
    Ok(open)
}

/// The oldest question that is open, once more.
pub fn reminder(reader: &impl Reader, services: &Services, route: &Route) -> store::Result<Option<Letter>> {
    Ok(open(reader, services)?.first().map(|question| question.letter(services, route)))
}

/// The press that a typed number stands for.
pub fn typed(reader: &impl Reader, text: &str) -> store::Result<Option<Press>> {
    let Some(code) = typed_number(text) else {
        return Ok(None);
    };
    let press = |question: Question| {
        Some(Press { question: question.id, answer: *ANSWERS.get(code.checked_sub(question.code)?)? })
    };
    Ok(QUESTIONS.values(reader)?.into_iter().find_map(press))
}

/// For the operator alone. Returns the answer, unless the question is no longer open.
pub fn answer(tx: &mut Tx, services: &Services, Press { question, answer }: Press) -> store::Result<Option<Answer>> {
    let Some(question) = open(tx, services)?.into_iter().find(|open| open.id == question) else { return Ok(None) };
    if answer == Answer::Always {
        STANDING.put(tx, &grant(question.owner, &question.wanted), &())?;
    }
    QUESTIONS.put(tx, &key(question.call), &Question { answer: Some(answer), ..question })?;
    let answered = services.approvals.answered.clone();
    tx.after_commit(move || answered.send_replace(()));
    Ok(Some(answer))
}

pub fn standing(reader: &impl Reader) -> store::Result<usize> {
    Ok(STANDING.values(reader)?.len())
}

pub fn revoke_all(tx: &mut Tx) -> store::Result<()> {
    STANDING.retain(tx, |()| false)
}

pub fn withdraw_all(tx: &mut Tx, party: &people::Party) -> store::Result<()> {
    QUESTIONS.retain(tx, |question| !party.has_id(question.owner))
}
