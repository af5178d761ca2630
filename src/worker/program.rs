//! A program's turn on a worker, and the port on which that program reaches its team.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use async_trait::async_trait;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};

use super::Worker;
use super::hold::Hold;
use crate::agent::workspace::Workspace;
use crate::config::TeamSettings;
use crate::disk::{Scratch, make_private_folder};
use crate::http;
use crate::models::Reply;
use crate::operations::Operation;
use crate::teams::git::Worktree;
use crate::teams::runtimes::{
    Admission, Errand, Host, MOST_FILES_SENT, Program, Questions, Runtime, Work, files_in, is_model_name,
};
use crate::teams::slug;
use crate::teams::verbs::Request;
use crate::text::{say, shorten, tell};
use crate::workers::wire::{Assignment, Report, Site};

const LONGEST_LISTING: usize = 1000;

pub(super) async fn open_control_port(worker: &Arc<Worker>) -> Result<()> {
    let shared = Arc::clone(worker);
    let perform = async move |headers: HeaderMap, Json(operation): Json<Operation>| {
        let (Operation::Team(request), Some(hold)) =
            (operation, shared.passes.find(http::bearer(&headers).unwrap_or_default()))
        else {
            return Err((StatusCode::UNAUTHORIZED, tell!("runtime-own-team")));
        };
        hold.forward(*request).await.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
    };
    let address = http::serve((Ipv4Addr::LOCALHOST, 0).into(), Router::new().route("/", post(perform))).await?;
    let _ = worker.passes.address.set(address);
    Ok(())
}

struct Abroad<'a>(&'a Arc<Hold>);

#[async_trait]
impl Host for Abroad<'_> {
    fn settings(&self) -> &TeamSettings {
        &self.0.worker.settings
    }

    #[cfg(unix)]
    fn window_folder(&self) -> std::path::PathBuf {
        self.0.worker.own_folder.join("windows").join(self.0.holder.to_string())
    }

    fn questions(&self) -> &Questions {
        &self.0.questions
    }

    async fn admit<'a>(&'a self) -> Result<Admission<'a>> {
        self.0.worker.passes.issue(self.0).await
    }

    async fn is_allowed(&self, action: String) -> bool {
        self.0.forward(Request::permission(action)).await.is_ok_and(|answer| answer == "true")
    }
}

/// With its program's name in place of any path, which differs from machine to machine.
fn words(program: &Program) -> Option<Vec<String>> {
    let (first, rest) = program.command.split_first()?;
    Some([&[Path::new(first).file_name()?.display().to_string()], rest].concat())
}

/// The worker's own entry for what the job asks, which must match word for word.
fn allowed(worker: &Worker, Assignment { program: asked, model, prompt, .. }: &Assignment) -> Result<Program> {
    let is_flag = prompt.starts_with('-') || model.as_deref().is_some_and(|name| !is_model_name(name));
    let Some(command) = words(asked).filter(|_| !is_flag) else { anyhow::bail!(tell!("worker-garbled")) };
    let is_same = |own: &&Program| own.dialect == asked.dialect && words(own).as_ref() == Some(&command);
    let Some(own) = worker.programs.iter().find(is_same) else {
        let name = Runtime::Process(Program { command, ..asked.clone() }).name();
        return Err(worker.refusal(&format!("--allow {}", shlex::try_quote(&name)?)));
    };
    ensure!(worker.may_skip_permissions || !asked.skips_permissions, worker.refusal("--allow-skip-permissions"));
    Ok(Program { backend: asked.backend.or_available(), skips_permissions: asked.skips_permissions, ..own.clone() })
}

pub async fn carry_out(hold: &Arc<Hold>, assignment: Assignment) -> Result<Report> {
    let (worker, Assignment { site, team, name, agent, .. }) = (&*hold.worker, &assignment);
    let program = allowed(worker, &assignment)?;
    let (folder, clone) = match site {
        Site::Top => (worker.dir.clone(), None),
        Site::Own => (worker.own_folder.join(team.0.to_string()).join(slug(name)), None),
        Site::Clone { bundle, outset } => {
            let scratch = Scratch::new(worker.own_folder.join("clones").join(hold.holder.to_string()))?;
            let (path, file) = (scratch.path().join("work"), scratch.path().join("bundle"));
            worker.link.get_bundle(bundle, &file).await?;
            let worktree = Worktree::unpack(path.clone(), name, &file, outset).await?;
            (path, Some((worktree, outset, file, scratch)))
        }
    };
    make_private_folder(&folder)?;
    let errand = Errand {
        host: &Abroad(hold),
        prompt: assignment.prompt.clone(),
        folder: &folder,
        team: &team.1,
        name,
        agent: (&agent.0, &agent.1),
        leads: assignment.leads,
        model: assignment.model.as_deref(),
        dollars_left: assignment.dollars_left,
        listener: &**hold,
    };
    let (before, mut work) = (matches!(site, Site::Own).then(|| files_in(&folder)), Work::default());
    let ended = program.run(&errand, &mut work).await;
    let reply = Reply { text: worker.settings.masked(work.text), ..Reply::default() };
    let mut report = Report::of(ended.map(|()| reply).map_err(|trouble| trouble.failure(&worker.settings)), work.usage);
    let sending = async {
        // What a program did before it failed is kept, as it is on one machine.
        if let Some((worktree, outset, file, _)) = &clone {
            worktree.checkpoint(&assignment.subject).await?;
            if let Some(tip) = worktree.pack_since(outset, file).await? {
                report.commits = Some((worker.link.put_bundle(file).await?, tip));
            }
        } else if let Some(before) = before {
            let made = Vec::from_iter(files_in(&folder).into_iter().filter(|file| !before.contains(file)));
            let (workspace, mut left) = (Workspace::at(&folder)?, Vec::new());
            for (name, _) in made {
                match (report.files.len() < MOST_FILES_SENT).then(|| workspace.read(&name)) {
                    Some(Ok(content)) => report.files.push((name, worker.link.put(&content).await?)),
                    _ => left.push(name),
                }
            }
            if let Some(reply) = report.result.as_mut().ok().filter(|_| !left.is_empty()) {
                let (path, names) =
                    (format!("{}:{}", worker.name, folder.display()), shorten(&left.join(", "), LONGEST_LISTING));
                reply.text +=
                    &format!("\n\n{}", say!(assignment.language, "team-files-left", path = path, names = names));
            }
        }
        anyhow::Ok(())
    };
    Ok(match sending.await {
        Err(error) if report.result.is_ok() => worker.failure(&error, report.usage),
        _ => report,
    })
}
