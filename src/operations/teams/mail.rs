//! `caravan inbox`, `plan` and `lifecycle`: what members say to each other.

use caravan_bots::markdown::escape;

use super::Desk;
use crate::denial::Granted;
use crate::outbox::{Letter, Place};
use crate::store::{Reader, Tx};
use crate::teams::board::{Board, Status};
use crate::teams::mail::{self, Kind, Message, leader};
use crate::teams::verbs::{InboxVerb, LifecycleVerb, Note, PlanVerb, Ruling, Whose};
use crate::teams::{Team, goal, is_same, plans, roster};
use crate::text::{plain, say, shorten};

const MOST_SEARCHED: usize = 10_000;
const LONGEST_REMARK: usize = 3000;

impl Desk {
    /// Whose inbox is meant. The operator's is by default the leader's.
    fn reader_of(&self, reader: &impl Reader, team: &Team, named: Option<&str>) -> Granted<String> {
        if named.is_none() && self.agent.is_none() { Ok(leader(reader, team)?) } else { self.speaker(named) }
    }

    /// What a program tells the user also reaches their chat.
    pub(super) fn post(&self, tx: &mut Tx, team: &Team, message: Message) -> Granted<Message> {
        roster::check_name(&message.to, self.language())?;
        let known = team.lineup(tx)?.into_iter().find(|member| member.goes_by(&message.to));
        let message = Message { to: known.map_or(message.to, |member| member.name), ..message };
        mail::send(tx, team, self.language(), std::slice::from_ref(&message))?;
        if let Some(route) = self.origin.route.as_ref().filter(|_| is_same(&message.to, mail::USER)) {
            let text = format!("**{}**\n{}", escape(&message.from), shorten(&message.content, LONGEST_REMARK));
            self.services.outbox.put(tx, Letter::new(route, text).at(Place::Aside))?;
        }
        Ok(message)
    }

    fn message(&self, usual: Kind, to: &str, Note { content, key, r#type, from }: &Note) -> Granted<Message> {
        Ok(Message {
            key: key.clone(),
            ..Message::new(r#type.unwrap_or(usual), &self.speaker(from.as_deref())?, to.trim(), content)
        })
    }

    pub(super) async fn inbox(&self, verb: InboxVerb) -> Granted<String> {
        let messages = match verb {
            InboxVerb::Send { team, to, note } => {
                let message = self.message(Kind::Message, &to, &note)?;
                return self.show(
                    &self.write(team, move |tx, desk, team| desk.post(tx, team, message.clone())).await?,
                    Message::line,
                );
            }
            InboxVerb::Broadcast { team, note } => {
                let broadcast = self.write(team, move |tx, desk, team| {
                    let mut messages = team
                        .lineup(tx)?
                        .iter()
                        .map(|member| desk.message(Kind::Broadcast, &member.name, &note))
                        .collect::<Granted<Vec<_>>>()?;
                    messages.retain(|message| !is_same(&message.from, &message.to));
                    mail::send(tx, team, desk.language(), &messages).map(|()| messages)
                });
                broadcast.await?
            }
            InboxVerb::Peek(Whose { team, agent }) => {
                self.read(&team, |reader, team| {
                    Ok(mail::peek(reader, team, &self.reader_of(reader, team, agent.as_deref())?)?)
                })
                .await?
            }
            InboxVerb::Receive { whose, limit } => self.receive(whose, limit).await?,
            InboxVerb::Watch { whose, .. } => self.receive(whose, 1).await?,
            InboxVerb::Log { whose: Whose { team, agent }, limit } => {
                let most = if agent.is_some() { limit.max(MOST_SEARCHED) } else { limit };
                let mut messages = self.read(&team, |reader, team| Ok(mail::latest(reader, team, most)?)).await?;
                messages.retain(|message| {
                    agent.as_ref().is_none_or(|agent| is_same(agent, &message.from) || is_same(agent, &message.to))
                });
                messages.split_off(messages.len().saturating_sub(limit))
            }
        };
        self.list(messages, Message::line)
    }

    pub(super) async fn receive(&self, Whose { team, agent }: Whose, most: usize) -> Granted<Vec<Message>> {
        let waiting = |reader: &_, team: &Team| {
            self.reader_of(reader, team, agent.as_deref())
                .and_then(|name| Ok((mail::unread(reader, team, &name)?, name)))
        };
        match self.read(&team, waiting).await? {
            (0, _) => Ok(Vec::new()),
            (_, name) => self.write(team, move |tx, _, team| Ok(mail::receive(tx, team, &name, most)?)).await,
        }
    }

    pub(super) async fn plan(&self, verb: PlanVerb) -> Granted<String> {
        let (is_approved, Ruling { team, id, feedback, .. }) = match verb {
            PlanVerb::Submit { team, agent, plan, summary } => {
                let (agent, text) = (self.speaker(Some(&agent))?, format!("{summary}\n\n{plan}").trim().to_owned());
                let plan = self
                    .write(team, move |tx, desk, team| {
                        let plan = plans::submit(tx, team, desk.language(), &agent, &text)?;
                        Ok(desk.pass.iter().try_for_each(|pass| goal::note_plan(tx, pass)).map(|()| plan)?)
                    })
                    .await?;
                return self.done("submitted", &[("planId", &plan.id), ("agent", &plan.agent)]);
            }
            PlanVerb::Approve(ruling) => (true, ruling),
            PlanVerb::Reject(ruling) => (false, ruling),
        };
        self.as_leader()?;
        let decide = self.write(team, move |tx, desk, team| {
            let by = desk.speaker(None)?;
            // Not even a leader's program may approve a plan of its own.
            if desk.pass.is_some() && plans::gate(tx, team, &by)?.is_some_and(|own| own.id == id.trim()) {
                return Err(desk.refusal());
            }
            Ok((plans::decide(tx, team, desk.language(), &by, &id, is_approved, &feedback)?, team.clone()))
        });
        let (plan, team) = decide.await?;
        goal::answer(&self.services, &team, Some(&plan.id), is_approved).await?;
        self.done(if is_approved { "approved" } else { "rejected" }, &[("planId", &plan.id)])
    }

    pub(super) async fn lifecycle(&self, verb: LifecycleVerb) -> Granted<String> {
        let (status, kind) = match verb {
            LifecycleVerb::RequestShutdown { .. } => ("requested", Kind::ShutdownRequest),
            LifecycleVerb::ApproveShutdown(_) => ("approved", Kind::ShutdownApproved),
            LifecycleVerb::RejectShutdown(_) => ("rejected", Kind::ShutdownRejected),
            LifecycleVerb::Idle { .. } => ("idle_sent", Kind::Idle),
            LifecycleVerb::OnExit { .. } => ("agent_exited", Kind::Message),
        };
        let (LifecycleVerb::RequestShutdown { team, .. }
        | LifecycleVerb::ApproveShutdown(Ruling { team, .. })
        | LifecycleVerb::RejectShutdown(Ruling { team, .. })
        | LifecycleVerb::Idle { team, .. }
        | LifecycleVerb::OnExit { team, .. }) = &verb;
        let tell = self.write(team.clone(), move |tx, desk, team| {
            let message = match &verb {
                LifecycleVerb::RequestShutdown { from_agent, to_agent, reason, .. } => {
                    Message::new(kind, &desk.speaker(Some(from_agent))?, to_agent, reason)
                }
                LifecycleVerb::ApproveShutdown(ruling) | LifecycleVerb::RejectShutdown(ruling) => {
                    let Message { from, to, request_id, .. } =
                        mail::request(tx, team, desk.language(), Kind::ShutdownRequest, &ruling.id)?;
                    Message { request_id, ..Message::new(kind, &desk.speaker(Some(&to))?, &from, &ruling.feedback) }
                }
                LifecycleVerb::Idle { last_task, task_status, .. } => Message::new(
                    kind,
                    &desk.speaker(None)?,
                    &leader(tx, team)?,
                    format!("{last_task} {task_status}").trim(),
                ),
                LifecycleVerb::OnExit { agent, .. } => desk.take_back(tx, team, &desk.speaker(Some(agent))?)?,
            };
            desk.post(tx, team, message)
        });
        let message = tell.await?;
        self.done(status, &[("requestId", &message.request_id), ("from", &message.from), ("to", &message.to)])
    }

    /// Returns what the leader is to be told.
    fn take_back(&self, tx: &mut Tx, team: &Team, agent: &str) -> Granted<Message> {
        let board = Board(team, self.language());
        let mut held = board.all(tx)?;
        held.retain(|task| task.status == Status::InProgress && is_same(&task.locked_by, agent));
        held.iter().try_for_each(|task| board.release(tx, &task.id, agent).map(drop))?;
        let ids = Vec::from_iter(held.iter().map(|task| task.id.as_str())).join(", ");
        let text = say!(
            self.language(),
            "task-given-back",
            id = shorten(if ids.is_empty() { "-" } else { &ids }, LONGEST_REMARK),
            name = agent
        );
        Ok(Message::new(Kind::Message, agent, &leader(tx, team)?, &plain(&text)))
    }
}
