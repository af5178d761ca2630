//! `caravan team`.

use super::Desk;
use crate::denial::{Denial, Granted};
use crate::store::Tx;
use crate::teams::mail::{self, Kind, Message, leader};
use crate::teams::snapshots::{self, Heading};
use crate::teams::verbs::TeamVerb;
use crate::teams::{Member, Team, deploy, goal, overview};
use crate::text::{plain, say};

fn snapshot_line(heading: &Heading) -> String {
    format!("{}  👥 {}  📋 {}  ✉️ {}", heading.id, heading.member_count, heading.task_count, heading.event_count)
}

impl Desk {
    pub(super) async fn team_verb(&self, verb: TeamVerb) -> Granted<String> {
        let (services, language) = (&self.services, self.language());
        if !matches!(verb, TeamVerb::Status { .. } | TeamVerb::Discover) {
            self.as_operator()?;
        }
        match verb {
            TeamVerb::SpawnTeam { name, description, agent_name, agent_type } => {
                let owner = self.origin.owner;
                let make = services.store.try_write(move |tx| {
                    let mut team = Team { description: description.clone(), ..Team::new(tx, owner, &name) };
                    let lead =
                        Member { kind: agent_type.clone(), team: Some(team.key), ..Member::new(tx, &agent_name) };
                    team.check(tx, language).and_then(|()| lead.check(tx, owner, language))?;
                    team.lead = Some(lead.id.clone());
                    Ok(lead.save(tx, owner).and_then(|()| team.save(tx)).map(|()| (team, lead))?)
                });
                let (team, lead) = make.await?;
                self.done("created", &[("team", &team.name), ("leaderName", &lead.name), ("leadAgentId", &lead.id)])
            }
            TeamVerb::Discover => self.discover().await,
            TeamVerb::Status { team } => {
                self.show(&self.read(&team, |reader, team| Ok(overview::heading(reader, team)?)).await?, |team| {
                    let seats = team.members.iter().map(|seat| {
                        format!("\n{}  {}  {}  ✉️ {}", seat.name, seat.agent_type, seat.runtime, seat.inbox_count)
                    });
                    format!("{}  {}{}", team.name, team.description, String::from_iter(seats))
                })
            }
            TeamVerb::Cleanup { team, force } => {
                let team = self.team(&team).await?;
                if !force {
                    return Err(Denial::Conflict(say!(language, "cli-needs-force", name = team.name)));
                }
                let report = deploy::remove(services, team.clone(), true, language).await?;
                self.done("cleaned", &[("team", &team.name), ("note", &plain(&report))])
            }
            TeamVerb::RequestJoin { team, name, capabilities, .. } => {
                let ask = self.write(team, move |tx, desk, team| {
                    let message =
                        Message::new(Kind::JoinRequest, &desk.speaker(Some(&name))?, &leader(tx, team)?, &capabilities);
                    desk.post(tx, team, message)
                });
                self.done("pending", &[("requestId", &ask.await?.request_id)])
            }
            TeamVerb::ApproveJoin { team, request_id, assigned_name } => {
                let admit =
                    self.write(team, move |tx, desk, team| desk.admit(tx, team, &request_id, assigned_name.as_deref()));
                admit.await.and_then(|member| {
                    self.done("approved", &[("assignedName", &member.name), ("agentId", &member.id)])
                })
            }
            TeamVerb::RejectJoin { team, request_id, reason } => {
                let reject = self.write(team, move |tx, desk, team| {
                    let Message { from, to, request_id, .. } =
                        mail::request(tx, team, language, Kind::JoinRequest, &request_id)?;
                    desk.post(tx, team, Message { request_id, ..Message::new(Kind::JoinRejected, &to, &from, &reason) })
                });
                self.done("rejected", &[("requestId", &reject.await?.request_id)])
            }
            TeamVerb::Snapshot { team, tag } => self.show(
                &self.write(team, move |tx, _, team| snapshots::take(tx, team, language, &tag)).await?,
                snapshot_line,
            ),
            TeamVerb::Snapshots { team } => {
                let taken = self.read(&team, |reader, team| Ok(snapshots::list(reader, team)?)).await?;
                self.list(taken.into_iter().rev().map(|(_, heading)| heading).collect(), snapshot_line)
            }
            TeamVerb::Restore { team, snapshot_id, dry_run: true, .. } => self.show(
                &self.read(&team, |reader, team| snapshots::find(reader, team, language, &snapshot_id)).await?.1,
                snapshot_line,
            ),
            TeamVerb::Restore { team, snapshot_id, .. } => self.show(
                &self.write(team, move |tx, _, team| snapshots::restore(tx, team, language, &snapshot_id)).await?,
                snapshot_line,
            ),
            TeamVerb::SnapshotDelete { team, snapshot_id } => {
                let delete = self.write(team, move |tx, _, team| {
                    let (position, heading) = snapshots::find(tx, team, language, &snapshot_id)?;
                    Ok(snapshots::remove(tx, team, position..=position).map(|()| heading.id)?)
                });
                self.done("deleted", &[("id", &delete.await?)])
            }
            TeamVerb::Stop { team } => self
                .done(if goal::stop_all(services, &self.team(&team).await?).await? { "stopped" } else { "idle" }, &[]),
            TeamVerb::Run { team, goal } => self.run(team, &goal).await,
            TeamVerb::Answer { team, is_yes } => {
                let team = self.team(&team).await?;
                let run = goal::answer(services, &team, None, is_yes).await?;
                self.goes_on(&team, run.ok_or_else(|| Denial::Conflict(say!(language, "nothing-to-approve")))?)
            }
            TeamVerb::Resume { team } => {
                let team = self.team(&team).await?;
                self.goes_on(
                    &team,
                    goal::resume(services, &team)
                        .await?
                        .ok_or_else(|| Denial::Conflict(say!(language, "nothing-to-retry")))?,
                )
            }
        }
    }

    fn admit(&self, tx: &mut Tx, team: &Team, request: &str, name: Option<&str>) -> Granted<Member> {
        let Message { from, to, request_id, content, .. } =
            mail::request(tx, team, self.language(), Kind::JoinRequest, request)?;
        let member = Member {
            team: Some(team.key),
            role: crate::text::one_line(&content),
            ..Member::new(tx, name.unwrap_or(&from))
        };
        member.check(tx, team.owner, self.language())?;
        self.post(tx, team, Message { request_id, ..Message::new(Kind::JoinApproved, &to, &from, &member.name) })?;
        Ok(member.save(tx, team.owner).map(|()| member)?)
    }

    pub(super) async fn discover(&self) -> Granted<String> {
        self.as_operator()?;
        let teams = self.services.store.read(|reader| overview::list(reader, self.origin.owner)).await?;
        self.list(teams, |team| {
            format!("{}  👑 {}  👥 {}  📋 {}  {}", team.name, team.leader, team.members, team.tasks, team.description)
        })
    }
}
