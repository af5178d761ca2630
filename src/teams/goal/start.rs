//! Gives a team a goal.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Goal, LEAD, Player, Thread, set_open};
use crate::agent::Agent;
use crate::cards::{self, Stage};
use crate::denial::{Denial, Granted};
use crate::route::Origin;
use crate::runs::{Brief, Journal, MOST_RUNS_AT_ONCE, RunId, Voice};
use crate::services::Services;
use crate::store::{self, Reader, Tx};
use crate::teams::board::{Board, Change, Hand, Task};
use crate::teams::mail::{self, Kind, Message};
use crate::teams::runtimes::{Runtime, Search};
use crate::teams::templates::{Seed, Template};
use crate::teams::{KIND, Member, Team, costs, deploy, is_same, roster};
use crate::text::{Language, say};
use crate::{assistant, people, topics};

const MOST_SEARCHED_FOR_KEY: usize = 200;

#[derive(Clone)]
pub struct Aim {
    /// A goal that comes again under the same one starts nothing.
    pub key: Option<String>,
    pub origin: Origin,
    /// As the person put it.
    pub title: String,
    /// As the members read it.
    pub text: String,
    /// The member who is given it. By default it is the one whose `@Name` starts the title, or else the leader.
    pub target: Option<String>,
    /// Its tasks go on the board at once, and the leader is called only when they are over.
    pub seeds: Option<Template>,
    /// It has a card in the chat that it comes from.
    pub is_shown: bool,
    pub folder: Option<PathBuf>,
    pub uses_worktrees: bool,
    pub most_at_once: usize,
    /// The only tools that native members may use, if the caller has named any.
    pub enabled_tools: Option<Vec<String>>,
}

impl Aim {
    pub fn new(origin: Origin, text: &str) -> Self {
        let (title, text, is_shown) = (text.trim().to_owned(), text.trim().to_owned(), origin.route.is_some());
        Self {
            origin,
            title,
            text,
            target: None,
            seeds: None,
            is_shown,
            folder: None,
            uses_worktrees: true,
            most_at_once: MOST_RUNS_AT_ONCE,
            enabled_tools: None,
            key: None,
        }
    }
}

pub fn check_fit(reader: &impl Reader, team: &Team, language: Language) -> Granted<()> {
    Err(Denial::Conflict(match costs::cents_left(reader, team)? {
        _ if team.is_archived => say!(language, "team-cannot-work", name = team.name),
        Some(left) if left <= 0.0 => say!(language, "team-budget-spent", name = team.name),
        _ => return Ok(()),
    }))
}

/// It starts once `tx` is committed.
pub fn open(tx: &mut Tx, services: &Arc<Services>, run: RunId, team: &Team, aim: &Aim) -> Granted<()> {
    let (origin, language, lineup) = (&aim.origin, aim.origin.language, team.lineup(tx)?);
    topics::check_question(&aim.text, origin)?;
    cards::check_room(services, team.owner, language, aim.most_at_once)?;
    check_fit(tx, team, language)?;
    if lineup.is_empty() {
        return Err(Denial::Conflict(say!(language, "team-cannot-work", name = team.name)));
    }
    if aim.key.is_some() && mail::latest(tx, team, MOST_SEARCHED_FOR_KEY)?.iter().any(|said| said.key == aim.key) {
        return Ok(());
    }
    let target = aim.target.as_deref().map(|name| team.member(tx, language, name)).transpose()?;
    let target = target.or_else(|| roster::addressed(&lineup, &aim.title).map(|(member, _)| member.clone()));
    let lead = target.and_then(|target| lineup.iter().position(|member| member.id == target.id)).unwrap_or(0);
    let (actor, mut notes) = (people::known(tx, origin.actor)?, Vec::new());
    let is_operator = services.bots.is_operator(&actor);
    let mut player = |member: &Member| {
        let runtime = member
            .runtime
            .clone()
            .available_on(member.on.as_deref(), services, &actor, &Search::default(), language)
            .unwrap_or_else(|denial| {
                notes.push(format!("{} {}", denial.explain(language), say!(language, "team-native-instead")));
                Runtime::Native
            });
        let (id, name, handle) = (member.id.clone(), member.name.clone(), member.handle().to_owned());
        Player { id, name, handle, is_process: matches!(runtime, Runtime::Process(_)), billed: Default::default() }
    };
    let cast = Vec::from_iter(lineup.iter().map(&mut player));
    notes.dedup();
    let mut goal = Goal {
        run,
        team: team.key,
        origin: origin.clone(),
        is_shown: aim.is_shown,
        cast,
        threads: vec![Thread { agent: Some(lead), ..Thread::default() }],
        own_tasks: Vec::new(),
        claimed: Vec::new(),
        plan_gates: Vec::new(),
        folder: aim.folder.clone(),
        uses_worktrees: aim.uses_worktrees,
        enabled_tools: aim.enabled_tools.clone(),
        worktrees: Vec::new(),
        files: Vec::new(),
        report: String::new(),
        notes,
        phase: Default::default(),
        merges: 0,
    };
    if let Some(template) = &aim.seeds {
        goal.take_on(sow(tx, Board(team, language), template)?);
    }
    // An id picks the operator's models and keys for that agent, so a name that someone else chose must not pass for one.
    let id = |member: &Member| {
        if member.alias.is_some() || is_operator {
            member.handle().to_owned()
        } else {
            format!("{KIND}/{}", member.name)
        }
    };
    let agent = |id, name| Agent { id, name, persona: String::new() };
    let cast = lineup.iter().map(|member| agent(id(member), member.name.clone()));
    let cast = cast.chain(
        [say!(language, "oasis-approval"), say!(language, "team-handover")].map(|name| agent(KIND.to_owned(), name)),
    );
    let has_more_rights =
        is_operator || lineup.iter().any(|member| member.runtime != Runtime::Native || member.on.is_some());
    let brief = assistant::brief(tx, services, origin)?.convening(KIND, cast.collect(), &aim.title, aim.text.clone());
    let journal = Journal::begin(
        team.owner,
        run,
        Brief { voice: if has_more_rights { Voice::Starter } else { Voice::Anyone }, ..brief },
    );
    mail::note(
        tx,
        team,
        &Message { key: aim.key.clone(), ..Message::new(Kind::Message, mail::USER, &goal.cast[lead].name, &aim.text) },
    )?;
    goal.save(tx)?;
    set_open(tx, team, run, true)?;
    let (stage, crew) = (
        Stage::of(team.owner, origin.route.clone().filter(|_| aim.is_shown)),
        super::Crew::load(tx, services, &journal)?,
    );
    Ok(cards::open(tx, services, stage, journal, crew)?)
}

pub async fn start(services: &Arc<Services>, team: Team, aim: Aim) -> Granted<RunId> {
    let shared = Arc::clone(services);
    let start = move |tx: &mut Tx| {
        let run = tx.next_id();
        open(tx, &shared, run, &team, &aim).map(|()| run)
    };
    services.store.try_write(start).await
}

/// For a job whose owner has no chat. What comes of it is in the team's history.
pub fn open_for_job(tx: &mut Tx, services: &Arc<Services>, origin: &Origin, text: &str) -> store::Result<()> {
    let run = tx.next_id();
    let aimed = deploy::in_words(tx, services, origin, roster::GENERAL, text);
    match aimed.and_then(|(team, text)| open(tx, services, run, &team, &Aim::new(origin.clone(), text))) {
        Ok(()) => Ok(()),
        Err(Denial::Store(error)) => Err(error),
        Err(denial) => crate::oasis::callback::note(tx, services, origin, run, text, &denial.explain(origin.language)),
    }
}

/// Puts a template's tasks on the board. A member that has instructions and no task is given those as one.
/// Each comes with whether another waits for it.
pub fn sow(tx: &mut Tx, board: Board<'_>, template: &Template) -> Granted<Vec<(Task, bool)>> {
    let idle = template.agents.iter().filter(|role| {
        !role.task.trim().is_empty() && template.tasks.iter().all(|task| !is_same(&task.owner, &role.name))
    });
    let (subject, lineup) = (say!(board.1, "team-own-part"), board.0.lineup(tx)?);
    let parts = idle.map(|role| Seed {
        subject: subject.clone(),
        description: String::new(),
        owner: role.name.clone(),
        after: Vec::new(),
    });
    let (seeds, mut made) = (Vec::from_iter(parts.chain(template.tasks.iter().cloned())), Vec::<(Task, bool)>::new());
    for Seed { subject, description, owner, after } in seeds.iter().cloned() {
        let blockers =
            seeds.iter().zip(&made).filter(|(earlier, _)| after.iter().any(|name| is_same(name, &earlier.owner)));
        let change = Change {
            subject: Some(subject),
            description: Some(description),
            owner: lineup.iter().find(|member| member.goes_by(&owner)).map(|member| member.name.clone()),
            blocked_by: blockers.map(|(_, (task, _))| task.id.clone()).collect(),
            ..Change::default()
        };
        let is_needed = seeds.iter().flat_map(|other| &other.after).any(|name| is_same(name, &owner));
        made.push((board.create(tx, &change, &Hand::OURS)?, is_needed));
    }
    Ok(made)
}

impl Goal {
    /// What is nobody's comes after what is somebody's.
    fn take_on(&mut self, sown: Vec<(Task, bool)>) {
        for (task, is_needed) in sown {
            if self.player(&task.owner) == self.threads[LEAD].agent && !is_needed {
                self.own_tasks.push(task.id);
            } else {
                self.add_thread(&task, Some(LEAD), None);
            }
        }
        let owned = Vec::from_iter((1..self.threads.len()).filter(|&thread| self.threads[thread].agent.is_some()));
        self.threads
            .iter_mut()
            .filter(|thread| thread.agent.is_none())
            .for_each(|thread| thread.reads.clone_from(&owned));
    }
}
