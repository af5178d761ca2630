//! A worktree and a branch for each agent. Merges are made with plumbing, and no branch that somebody has checked
//! out is ever moved, so the user's own checkout stays as they left it.

mod bundles;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

pub use self::bundles::Outset;
use super::{Team, slug};
use crate::process;
use crate::services::Services;
use crate::text::{shorten, tell};

const LONGEST_SUBJECT: usize = 72;
const MOST_FILES_SHOWN: &str = "--stat=80,60,25";

/// Git takes locks, and fails rather than waits for them.
static SHARED_STATE: Mutex<()> = Mutex::const_new(());

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Repo {
    pub path: PathBuf,
    pub base: String,
    /// The team's name in its branches, which a later change of name leaves alone.
    label: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub agent: String,
    pub path: PathBuf,
    pub branch: String,
    pub repo: Repo,
    /// The one that a person has been shown. A merge then takes no later one.
    pub commit: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Overlap {
    file: String,
    agents: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Merge {
    /// Into this branch.
    Made(String),
    /// In these files. Nothing has changed.
    Conflict(Vec<String>),
}

/// Whether it succeeded, and what it printed; or its complaint, if that is all.
async fn attempt(folder: &Path, arguments: &[&str]) -> Result<(bool, String)> {
    const SETTINGS: [&str; 4] =
        ["core.hooksPath=/dev/null", "commit.gpgSign=false", "core.quotePath=false", "gc.auto=0"];
    let mut command = tokio::process::Command::new("git");
    command.arg("-C").arg(folder).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
    command.env_clear().envs(process::plain_variables());
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Caravan").env(format!("GIT_{role}_EMAIL"), "caravan@localhost");
    }
    let output = process::output_of(command).await?;
    let text = if output.stdout.is_empty() && !output.status.success() { &output.stderr } else { &output.stdout };
    Ok((output.status.success(), String::from_utf8_lossy(text).trim_end().to_owned()))
}

async fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let (is_done, text) = attempt(folder, arguments).await?;
    ensure!(is_done, "git {}: {text}", arguments[0]);
    Ok(text)
}

impl Repo {
    /// The repository that `folder` is in, with the branch that is checked out there.
    pub async fn at(folder: &Path, team: &str) -> Result<Self> {
        let unfit = || tell!("git-no-repo", path = folder.display().to_string());
        ensure!(folder.is_absolute(), unfit());
        let found =
            git(folder, &["rev-parse", "--show-toplevel", "--symbolic-full-name", "HEAD"]).await.with_context(unfit)?;
        let (path, base) = found.split_once("\nrefs/heads/").with_context(unfit)?;
        Ok(Self { path: path.into(), base: base.to_owned(), label: slug(team) })
    }

    pub async fn is_around(folder: &Path) -> bool {
        git(folder, &["rev-parse", "--git-dir"]).await.is_ok()
    }

    /// Takes what cannot go to a branch that is checked out.
    fn side_branch(&self) -> String {
        format!("caravan/{}", self.label)
    }

    async fn tip(&self, branch: &str) -> Result<Option<String>> {
        let (exists, commit) =
            attempt(&self.path, &["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]).await?;
        Ok(exists.then_some(commit))
    }

    async fn holds(&self, branch: &str, commit: &str) -> Result<bool> {
        Ok(attempt(&self.path, &["merge-base", "--is-ancestor", commit, &format!("refs/heads/{branch}")]).await?.0)
    }

    async fn is_checked_out(&self, branch: &str) -> Result<bool> {
        let listing = git(&self.path, &["worktree", "list", "--porcelain"]).await?;
        Ok(listing.lines().any(|line| line.strip_prefix("branch refs/heads/") == Some(branch)))
    }
}

impl Worktree {
    /// Where the agent's is or would be, if its team has a repository.
    pub fn of(services: &Services, team: &Team, agent: &str) -> Option<Self> {
        let repo = team.repo.clone()?;
        let (path, branch) = (
            services.teams.folder.join(team.rows()).join("worktrees").join(slug(agent)),
            format!("clawteam/{}/{}", repo.label, slug(agent)),
        );
        Some(Self { agent: agent.to_owned(), path, branch, repo, commit: None })
    }

    pub async fn tip(&self) -> Result<Option<String>> {
        self.repo.tip(&self.branch).await
    }

    pub fn exists(&self) -> bool {
        self.path.join(".git").exists()
    }

    /// Makes it if need be, and merges in what is new on the base and on `others`. Returns any files in conflict.
    pub async fn open(&self, others: &[String]) -> Result<Vec<String>> {
        let (repo, path) = (&self.repo, self.path.display().to_string());
        if !self.exists() {
            let _alone = SHARED_STATE.lock().await;
            // Git may still remember one whose folder has gone.
            attempt(&repo.path, &["worktree", "remove", &path]).await?;
            match repo.tip(&self.branch).await? {
                Some(_) => git(&repo.path, &["worktree", "add", &path, &self.branch]).await?,
                None => {
                    git(
                        &repo.path,
                        &[
                            "worktree",
                            "add",
                            "--no-track",
                            "-b",
                            &self.branch,
                            &path,
                            &format!("refs/heads/{}", repo.base),
                        ],
                    )
                    .await?
                }
            };
        }
        if self.is_merging().await? {
            return self.conflicts().await;
        }
        self.checkpoint("Work that was cut off").await?;
        for branch in [&repo.base, &repo.side_branch()].into_iter().chain(others) {
            if let Some(commit) = repo.tip(branch).await?
                && let (false, complaint) =
                    attempt(&self.path, &["merge", "--no-edit", "--ff", "-m", &format!("Merge {branch}"), &commit])
                        .await?
            {
                ensure!(self.is_merging().await?, "git merge: {complaint}");
                return self.conflicts().await;
            }
        }
        Ok(Vec::new())
    }

    async fn is_merging(&self) -> Result<bool> {
        Ok(attempt(&self.path, &["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]).await?.0)
    }

    async fn conflicts(&self) -> Result<Vec<String>> {
        Ok(git(&self.path, &["diff", "--name-only", "--diff-filter=U"]).await?.lines().map(str::to_owned).collect())
    }

    /// Commits all that has changed. Says whether anything had.
    pub async fn checkpoint(&self, message: &str) -> Result<bool> {
        let (_, head) = attempt(&self.path, &["symbolic-ref", "--quiet", "--short", "HEAD"]).await?;
        ensure!(
            head == self.branch,
            tell!("git-off-branch", path = self.path.display().to_string(), branch = self.branch)
        );
        let is_merging = self.is_merging().await?;
        for file in if is_merging { self.conflicts().await? } else { Vec::new() } {
            let text = std::fs::read(self.path.join(&file)).unwrap_or_default();
            ensure!(
                !text.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< ")),
                tell!("git-unresolved", file = file)
            );
        }
        git(&self.path, &["add", "--all"]).await?;
        let has_changed = is_merging || !attempt(&self.path, &["diff", "--cached", "--quiet"]).await?.0;
        if has_changed {
            let subject = shorten(message.lines().next().unwrap_or_default(), LONGEST_SUBJECT);
            git(&self.path, &["commit", "--quiet", "--message", &format!("{}: {subject}", self.agent)]).await?;
        }
        Ok(has_changed)
    }

    /// The branch that has all of this one's commits, if the base or the side branch has.
    pub async fn merged_into(&self) -> Result<Option<String>> {
        let Some(tip) = self.repo.tip(&self.branch).await? else { return Ok(Some(self.repo.base.clone())) };
        for branch in [self.repo.base.clone(), self.repo.side_branch()] {
            if self.repo.holds(&branch, &tip).await? {
                return Ok(Some(branch));
            }
        }
        Ok(None)
    }

    /// Against what has been merged so far.
    async fn diff(&self, form: &str) -> Result<String> {
        let side = self.repo.side_branch();
        let is_ahead = match self.repo.tip(&side).await? {
            Some(tip) => !self.repo.holds(&self.repo.base, &tip).await?,
            None => false,
        };
        let range =
            format!("refs/heads/{}...refs/heads/{}", if is_ahead { &side } else { &self.repo.base }, self.branch);
        git(&self.repo.path, &["diff", "--no-ext-diff", "--no-color", form, &range, "--"]).await
    }

    pub async fn summary(&self) -> Result<String> {
        self.diff(MOST_FILES_SHOWN).await
    }

    /// Into `target`, by default the base; or if that is checked out, into the team's side branch.
    pub async fn merge(&self, target: Option<&str>) -> Result<Merge> {
        let (repo, target) = (&self.repo, target.unwrap_or(&self.repo.base));
        if self.exists() && self.commit.is_none() {
            self.checkpoint("Work before the merge").await?;
        }
        let _alone = SHARED_STATE.lock().await;
        let unknown = |branch: &str| tell!("git-no-branch", branch = branch);
        let (theirs, start) = (
            self.commit.clone().or(self.tip().await?).with_context(|| unknown(&self.branch))?,
            repo.tip(target).await?.with_context(|| unknown(target))?,
        );
        let into = if repo.is_checked_out(target).await? { repo.side_branch() } else { target.to_owned() };
        ensure!(!repo.is_checked_out(&into).await?, tell!("git-checked-out", branch = into));
        let old = repo.tip(&into).await?;
        let ours = match &old {
            Some(old) if !repo.holds(target, old).await? => old,
            _ => &start,
        };
        let merged = match attempt(&repo.path, &["merge-base", "--is-ancestor", &theirs, ours]).await?.0 {
            true => ours.clone(),
            false => match attempt(
                &repo.path,
                &["merge-tree", "--write-tree", "--name-only", "--no-messages", ours, &theirs],
            )
            .await?
            {
                (true, tree) => {
                    git(
                        &repo.path,
                        &["commit-tree", &tree, "-p", ours, "-p", &theirs, "-m", &format!("Merge {}", self.branch)],
                    )
                    .await?
                }
                (false, listing)
                    if listing.starts_with(|each: char| each.is_ascii_hexdigit()) && !listing.contains(": ") =>
                {
                    return Ok(Merge::Conflict(listing.lines().skip(1).map(str::to_owned).collect()));
                }
                (false, complaint) => bail!("git merge-tree, which needs git 2.38: {complaint}"),
            },
        };
        git(&repo.path, &["update-ref", &format!("refs/heads/{into}"), &merged, old.as_deref().unwrap_or_default()])
            .await?;
        Ok(Merge::Made(into))
    }

    /// Removes the folder, and the branch if all its work is merged. Says whether the branch is kept.
    pub async fn clean_up(&self, also_merged_into: Option<&str>) -> Result<bool> {
        if self.exists() {
            self.checkpoint("Work before the cleanup").await?;
        }
        let _alone = SHARED_STATE.lock().await;
        if self.exists() {
            git(&self.repo.path, &["worktree", "remove", &self.path.display().to_string()]).await?;
        }
        let Some(tip) = self.repo.tip(&self.branch).await? else { return Ok(false) };
        let is_merged = match also_merged_into {
            Some(branch) if branch != self.branch && self.repo.holds(branch, &tip).await? => true,
            _ => self.merged_into().await?.is_some(),
        };
        Ok(!is_merged || !attempt(&self.repo.path, &["branch", "-D", &self.branch]).await?.0)
    }
}

/// Those of the team that exist, former members' too.
pub async fn worktrees(services: &Services, team: &Team) -> Vec<Worktree> {
    let members = services.store.read(|reader| team.lineup(reader)).await.unwrap_or_default();
    let folders = services.teams.folder.join(team.rows()).join("worktrees").read_dir().into_iter().flatten().flatten();
    let name = |folder: String| {
        members.iter().find(|member| slug(&member.name) == folder).map_or(folder, |member| member.name.clone())
    };
    let mut found = Vec::from_iter(
        folders.filter_map(|folder| Worktree::of(services, team, &name(folder.file_name().display().to_string()))),
    );
    found.retain(Worktree::exists);
    found.sort_by(|one, other| one.agent.cmp(&other.agent));
    found
}

/// The files that several agents have changed.
pub async fn overlaps(worktrees: &[Worktree]) -> Vec<Overlap> {
    let mut agents = BTreeMap::<String, Vec<String>>::new();
    for worktree in worktrees.iter().filter(|_| worktrees.len() > 1) {
        let files = worktree.diff("--name-only").await.unwrap_or_default();
        files.lines().for_each(|file| agents.entry(file.to_owned()).or_default().push(worktree.agent.clone()));
    }
    agents.into_iter().filter(|(_, agents)| agents.len() > 1).map(|(file, agents)| Overlap { file, agents }).collect()
}
