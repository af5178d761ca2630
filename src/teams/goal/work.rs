//! A turn of a member that is a program, here or on a worker.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::OptionFuture;

use super::handover::send_files;
use super::orders::Turn;
use crate::agent::prompt;
use crate::agent::workspace::{LARGEST_FILE, Workspace};
use crate::config::facts::{Facts, Price};
use crate::disk;
use crate::disk::Scratch;
use crate::models::{Failure, Listener, Reply, Usage};
use crate::runs::Cut;
use crate::services::Services;
use crate::teams::runtimes::{AtHome, Errand, MOST_FILES_SENT, Pass, Program, Trouble, Work, files_in};
use crate::teams::slug;
use crate::text::{plain, say};
use crate::workers::wire::{Assignment, Site, Task};
use crate::workers::{Lost, Posting};

pub struct Shift {
    pub services: Arc<Services>,
    pub pass: Arc<Pass>,
    pub turn: Turn,
    pub program: Program,
    pub prompt: String,
    pub subject: String,
    pub cut: Option<Cut>,
    /// With one, a worker runs the program.
    pub posting: Option<Arc<Posting>>,
    pub listener: Arc<dyn Listener>,
}

impl Shift {
    pub async fn work(self) -> (Result<Reply, Failure>, Usage) {
        let mut work = Work::default();
        let result = match self.attempt(&mut work).await {
            Ok(()) => Ok(Reply { text: work.text.trim().to_owned(), ..Reply::default() }),
            Err(trouble) => Err(trouble.failure(&self.services.teams.settings)),
        };
        // A budget must also stop a program that counts its tokens and names no price.
        let listed = self.turn.model.as_deref().and_then(|model| Facts::of(model).price(0));
        let usage =
            listed.or(self.turn.dollars_left.map(|_| Price::ASSUMED)).map_or(work.usage, |price| work.usage.at(price));
        (result.map(|reply| Reply { text: self.services.teams.settings.masked(reply.text), ..reply }), usage)
    }

    async fn attempt(&self, work: &mut Work) -> Result<(), Trouble> {
        let Self { services, pass, turn, program, .. } = self;
        let (prompts, language, mut parts) = (&services.prompts, pass.origin.language, vec![self.prompt.clone()]);
        let own_folder = || services.teams.folder.join(turn.team.0.to_string()).join("folders").join(slug(&pass.agent));
        let folder: PathBuf = turn
            .worktree
            .as_ref()
            .map(|worktree| worktree.path.clone())
            .or(turn.folder.clone())
            .unwrap_or_else(own_folder);
        // In a worktree, what it did is there to be seen. A worker may still be at it.
        if self.cut == Some(Cut::Restart) && turn.worktree.is_none() && self.posting.is_none() {
            return Err(Trouble::Failed(plain(&say!(language, "runtime-cut-off"))));
        }
        let _alone =
            OptionFuture::from(turn.worktree.as_ref().map(|_| services.teams.worktrees.enter(folder.clone()))).await;
        parts.extend(self.cut.map(|_| prompt!(prompts, "team/again")));
        if let Some(worktree) = &turn.worktree {
            let conflicts = worktree.open(&turn.bases).await?;
            parts.push(prompt!(prompts, "team/worktree"));
            parts.extend(
                (!conflicts.is_empty()).then(|| prompt!(prompts, "team/conflict", files = conflicts.join(", "))),
            );
        } else if turn.folder.is_none() {
            disk::make_private_folder(&folder)?;
        }
        let errand = Errand {
            host: &AtHome(services, pass),
            prompt: parts.join("\n\n").replace('\0', ""),
            folder: &folder,
            team: &turn.team.1,
            name: &pass.agent,
            agent: (&turn.agent.0, &turn.agent.1),
            leads: turn.leads,
            model: turn.model.as_deref(),
            dollars_left: turn.dollars_left,
            listener: &*self.listener,
        };
        let is_own = turn.worktree.is_none() && turn.folder.is_none();
        let before = if is_own { files_in(&folder) } else { Vec::new() };
        match &self.posting {
            Some(posting) => Box::pin(self.send_away(posting, errand.prompt, &folder, work)).await?,
            None => program.run(&errand, work).await?,
        }
        if let Some(worktree) = &turn.worktree {
            worktree.checkpoint(&self.subject).await?;
            let summary =
                Some(worktree.summary().await?).filter(|summary| !summary.is_empty() && turn.thread != super::LEAD);
            work.text.extend(summary.map(|summary| format!("\n\n{}", crate::approvals::verbatim(&summary))));
        } else if is_own {
            let made = Vec::from_iter(
                files_in(&folder).into_iter().filter(|file| !before.contains(file)).map(|(path, _)| path),
            );
            work.text.extend(
                send_files(services, &pass.origin, &Workspace::at(&folder)?, &made)
                    .await?
                    .map(|note| format!("\n\n{note}")),
            );
        }
        if work.text.trim().is_empty() {
            work.text = say!(language, "runtime-said-nothing");
        }
        Ok(())
    }

    /// Leaves in `folder` the commits or files that the program would have left, had it run here.
    async fn send_away(
        &self,
        posting: &Posting,
        prompt: String,
        folder: &Path,
        work: &mut Work,
    ) -> Result<(), Trouble> {
        let Self { services, pass, turn, .. } = self;
        let scratch = Scratch::new(services.teams.folder.join("bundles").join(format!("{}-{}", pass.run, pass.step)))?;
        let file = scratch.path().join("bundle");
        let site = match &turn.worktree {
            Some(worktree) => {
                Site::Clone { outset: worktree.pack(&file).await?, bundle: posting.send_bundle(&file).await? }
            }
            None if turn.folder.is_some() => Site::Top,
            None => Site::Own,
        };
        let (is_own, assignment) = (
            matches!(site, Site::Own),
            Assignment {
                program: self.program.clone(),
                prompt,
                subject: self.subject.clone(),
                site,
                team: turn.team.clone(),
                name: pass.agent.clone(),
                agent: turn.agent.clone(),
                leads: turn.leads,
                model: turn.model.clone(),
                dollars_left: turn.dollars_left,
                language: pass.origin.language,
            },
        );
        let (task, was_cut) = (Task::Program(Box::new(assignment)), self.cut == Some(Cut::Restart));
        let report = posting.carry_out(task, was_cut, &*self.listener, Some((services, pass))).await;
        let report =
            report.map_err(|error| error.downcast().map_or_else(Trouble::from, |Lost(why)| Trouble::Lost(why)))?;
        work.usage = report.usage;
        if let Some((worktree, (bundle, tip))) = turn.worktree.as_ref().zip(report.commits) {
            posting.fetch_bundle(&bundle, &file).await?;
            worktree.take_in(&file, &tip).await?;
        }
        for (name, object) in report.files.into_iter().filter(|_| is_own).take(MOST_FILES_SENT).collect::<Vec<_>>() {
            let content = posting.fetch(&object, LARGEST_FILE).await?;
            Workspace::at(folder)?.write(&name, &content)?;
        }
        work.text = report.result.map_err(Trouble::of)?.text;
        Ok(())
    }
}
