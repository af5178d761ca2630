//! `caravan workspace`. A program may look at its team's worktrees and checkpoint its own, and no more.

use serde::Serialize;

use super::Desk;
use crate::denial::{Denial, Granted};
use crate::teams::git::{self, Merge, Worktree};
use crate::teams::verbs::{WorkspaceVerb, Worktrees};
use crate::teams::{Team, goal, is_same};
use crate::text::say;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown {
    agent_name: String,
    branch_name: String,
    base_branch: String,
    worktree_path: String,
    /// What the verb has found or done.
    status: String,
}

impl Desk {
    pub(super) async fn workspace(&self, verb: WorkspaceVerb) -> Granted<String> {
        let (WorkspaceVerb::List(of)
        | WorkspaceVerb::Status(of)
        | WorkspaceVerb::Checkpoint { of, .. }
        | WorkspaceVerb::Merge { of, .. }
        | WorkspaceVerb::Cleanup(of)) = &verb;
        let Worktrees { team, name, agent, .. } = of;
        let (team, mut agent) = (self.team(team).await?, name.clone().or(agent.clone()));
        match verb {
            WorkspaceVerb::List(_) | WorkspaceVerb::Status(_) => {}
            WorkspaceVerb::Checkpoint { .. } if self.pass.is_some() => agent = Some(self.speaker(agent.as_deref())?),
            _ => self.as_operator()?,
        }
        let (mut worktrees, mut shown) = (git::worktrees(&self.services, &team).await, Vec::new());
        if let Some(agent) = &agent {
            worktrees.retain(|worktree| is_same(&worktree.agent, agent));
            // Its branch outlives its folder.
            worktrees.extend(
                Worktree::of(&self.services, &team, agent)
                    .filter(|_| worktrees.is_empty() && matches!(verb, WorkspaceVerb::Merge { .. })),
            );
            worktrees.first().ok_or_else(|| Denial::Missing(say!(self.language(), "git-no-worktree", name = agent)))?;
        }
        for worktree in worktrees {
            let status = self.work_on(&team, &worktree, &verb).await?;
            let Worktree { agent: agent_name, path, branch: branch_name, repo, .. } = worktree;
            shown.push(Shown {
                agent_name,
                branch_name,
                base_branch: repo.base,
                worktree_path: path.display().to_string(),
                status,
            });
        }
        self.list(shown, |shown| {
            format!("{}  {}  {}\n{}", shown.agent_name, shown.branch_name, shown.worktree_path, shown.status)
                .trim()
                .to_owned()
        })
    }

    async fn work_on(&self, team: &Team, worktree: &Worktree, verb: &WorkspaceVerb) -> Granted<String> {
        let (language, kept) = (self.language(), |is_kept| if is_kept { "removed, branch kept" } else { "removed" });
        if matches!(verb, WorkspaceVerb::Merge { .. } | WorkspaceVerb::Cleanup(_)) {
            let is_busy = |reader: &_| {
                Ok(team
                    .lineup(reader)?
                    .iter()
                    .filter(|member| member.name == worktree.agent)
                    .any(|member| goal::at_work(reader, team).is_ok_and(|ids| ids.contains(&member.id))))
            };
            if self.services.store.read(is_busy).await? {
                return Err(Denial::Conflict(say!(language, "team-at-work", name = worktree.agent)));
            }
        }
        let done = match verb {
            WorkspaceVerb::List(_) => Ok(String::new()),
            WorkspaceVerb::Status(_) => worktree.summary().await,
            WorkspaceVerb::Checkpoint { message, .. } => worktree
                .checkpoint(message)
                .await
                .map(|is_new| if is_new { "committed" } else { "no_changes" }.to_owned()),
            WorkspaceVerb::Cleanup(_) => worktree.clean_up(None).await.map(|is_kept| kept(is_kept).to_owned()),
            WorkspaceVerb::Merge { target, no_cleanup, .. } => {
                match worktree.merge(target.as_deref()).await.map_err(Denial::of_error)? {
                    Merge::Made(into) if *no_cleanup => Ok(format!("merged into {into}")),
                    Merge::Made(into) => worktree
                        .clean_up(Some(&into))
                        .await
                        .map(|is_kept| format!("merged into {into}, {}", kept(is_kept))),
                    Merge::Conflict(files) => {
                        return Err(Denial::Conflict(say!(
                            language,
                            "git-conflict",
                            branch = worktree.branch,
                            files = files.join(", ")
                        )));
                    }
                }
            }
        };
        done.map_err(Denial::of_error)
    }
}
