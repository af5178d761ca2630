//! A worktree's way to a worker and back. A bundle only ever adds objects, and moves no branch.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Repo, Worktree, attempt, git};
use crate::text::tell;

/// Where a worktree stood when it was sent to a worker.
#[derive(Serialize, Deserialize)]
pub struct Outset {
    branch: String,
    tip: String,
    /// The commit whose merge has stopped at a conflict.
    merging: Option<String>,
}

/// What another machine calls a commit must not pass for a flag, or a branch.
fn commit_id(text: &str) -> Result<&str> {
    ensure!(text.len() >= 40 && text.chars().all(|each| each.is_ascii_hexdigit()), tell!("worker-garbled"));
    Ok(text)
}

impl Worktree {
    /// Bundles its whole history.
    pub async fn pack(&self, bundle: &Path) -> Result<Outset> {
        let (is_merging, theirs) = attempt(&self.path, &["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]).await?;
        let heads = if is_merging { &["HEAD", "MERGE_HEAD"][..] } else { &["HEAD"] };
        git(&self.path, &[&["bundle", "create", "--quiet", &bundle.display().to_string()], heads].concat()).await?;
        let tip = git(&self.path, &["rev-parse", "HEAD"]).await?;
        Ok(Outset { branch: self.branch.clone(), tip, merging: is_merging.then_some(theirs) })
    }

    /// Makes a repository at `path` that stands as the packed one did, with any conflict.
    pub async fn unpack(
        path: PathBuf,
        agent: &str,
        bundle: &Path,
        Outset { branch, tip, merging }: &Outset,
    ) -> Result<Self> {
        std::fs::create_dir_all(&path)?;
        git(&path, &["init", "--quiet"]).await?;
        git(&path, &["bundle", "unbundle", &bundle.display().to_string()]).await?;
        git(&path, &["checkout", "--quiet", "-b", branch, commit_id(tip)?]).await?;
        if let Some(theirs) = merging {
            attempt(&path, &["merge", "--no-commit", "--no-ff", commit_id(theirs)?]).await?;
        }
        let repo = Repo { path: path.clone(), base: branch.clone(), label: String::new() };
        Ok(Self { agent: agent.to_owned(), path, branch: branch.clone(), repo, commit: None })
    }

    /// Bundles the commits that are new, and returns the last, if there are any.
    pub async fn pack_since(&self, outset: &Outset, bundle: &Path) -> Result<Option<String>> {
        let (tip, known) = (git(&self.path, &["rev-parse", "HEAD"]).await?, format!("^{}", commit_id(&outset.tip)?));
        if tip == outset.tip {
            return Ok(None);
        }
        git(&self.path, &["bundle", "create", "--quiet", &bundle.display().to_string(), "HEAD", &known]).await?;
        Ok(Some(tip))
    }

    /// A merge, since a restart may have moved the branch meanwhile. Doing it twice changes nothing.
    pub async fn take_in(&self, bundle: &Path, tip: &str) -> Result<()> {
        git(&self.path, &["bundle", "unbundle", &bundle.display().to_string()]).await?;
        attempt(&self.path, &["merge", "--abort"]).await?;
        git(&self.path, &["merge", "--no-edit", "--ff", "-m", "Merge a worker's commits", commit_id(tip)?])
            .await
            .map(drop)
    }
}
