//! The hand-over of a goal's files and branches.

use anyhow::Result;
use caravan_bots::Media;

use super::ending::Handover;
use crate::agent::workspace::Workspace;
use crate::route::Origin;
use crate::services::Services;
use crate::teams::git::{Merge, Worktree};
use crate::teams::runtimes::MOST_FILES_SENT;
use crate::text::say;
use crate::{documents, people};

/// Returns a note that says where those are that could not be sent.
pub async fn send_files(
    services: &Services,
    origin: &Origin,
    folder: &Workspace,
    names: &[String],
) -> Result<Option<String>> {
    let route =
        origin.route.as_ref().filter(|route| services.bots.abilities(route).is_some_and(|abilities| abilities.files));
    let mut left = Vec::from_iter(names.iter().skip(MOST_FILES_SENT).map(String::as_str));
    for name in names.iter().take(MOST_FILES_SENT) {
        match (route, folder.read(name)) {
            (_, Err(error)) if error.kind() == std::io::ErrorKind::NotFound => {}
            (Some(route), Ok(bytes)) if !bytes.is_empty() => {
                let name = name.rsplit('/').next().unwrap_or(name).to_owned();
                services.outbox.send_file(route, Media { kind: documents::kind_of(&bytes), name, bytes }).await?;
            }
            _ => left.push(name),
        }
    }
    let names = crate::text::shorten(&left.join(", "), 1000);
    Ok((!left.is_empty())
        .then(|| say!(origin.language, "team-files-left", path = folder.path().display().to_string(), names = names)))
}

pub async fn collect(
    services: &Services,
    origin: &Origin,
    worktrees: &[Worktree],
    files: &[String],
) -> Result<Handover> {
    let mut handover = Handover::default();
    if !files.is_empty() {
        let workspace = services
            .memory
            .workspaces
            .open(&services.store.read(|reader| people::known(reader, origin.owner)).await?)?;
        handover.notes.extend(send_files(services, origin, &workspace, files).await?);
    }
    for worktree in worktrees.iter().filter(|worktree| worktree.exists()) {
        let _alone = services.teams.worktrees.enter(worktree.path.clone()).await;
        match worktree.checkpoint("Work that was left").await {
            Ok(_) if worktree.merged_into().await?.is_some() => {}
            Ok(_) => {
                let shown = (Worktree { commit: worktree.tip().await?, ..worktree.clone() }, worktree.summary().await?);
                handover.unmerged.extend(Some(shown).filter(|(_, summary)| !summary.is_empty()));
            }
            Err(error) => handover.notes.push(say!(
                origin.language,
                "team-git-trouble",
                branch = worktree.branch,
                cause = format!("{error:#}")
            )),
        }
    }
    Ok(handover)
}

/// One conflict at a time, since its agent must merge in all that came before.
pub async fn merge(origin: &Origin, worktrees: &[Worktree]) -> Handover {
    let mut handover = Handover::default();
    for worktree in worktrees {
        match worktree.merge(None).await {
            Ok(merge) => handover.merges.push((worktree.branch.clone(), merge)),
            Err(error) => handover.notes.push(say!(
                origin.language,
                "team-git-trouble",
                branch = worktree.branch,
                cause = format!("{error:#}")
            )),
        }
        if matches!(handover.merges.last(), Some((_, Merge::Conflict(_)))) {
            break;
        }
    }
    handover
}
