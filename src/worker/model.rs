//! A model call, on the worker's own models and keys. The gateway caps and meters it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::hold::Hold;
use crate::config::Config;
use crate::disk::make_private_folder;
use crate::models::{Answer, Job, Models, Order, Question, Reply, Setback, Wish};
use crate::store::{OwnerId, Store};
use crate::text::{Language, plain, tell};
use crate::workers::wire::Report;

pub async fn prepare(config: &Config, folder: &Path) -> Result<Arc<Models>> {
    ensure!(!config.chains.models.is_empty(), tell!("worker-no-model"));
    make_private_folder(folder)?;
    // What the models note there is of no use to a later process, so the file loses its name at once.
    let path = folder.join(format!("{}.redb", uuid::Uuid::new_v4()));
    let store = Store::visit(&path)?;
    let _ = std::fs::remove_file(path);
    Models::new(config, store).await
}

pub async fn ask(hold: &Hold, Question { request, class, model }: Question) -> Result<Report> {
    let Some(models) = &hold.worker.models else { return Err(hold.worker.refusal("--allow native")) };
    if let Some(name) = model.as_ref().filter(|name| models.chains.model(name).is_none()) {
        bail!(tell!("model-not-here", name = name, known = models.chains.shared_labels().join(", ")));
    }
    let (order, wish) = (Order::alone(OwnerId::GATEWAY, "worker"), Wish { class, model, ..Wish::default() });
    let (answer, usage) = models.complete(&order, Job::Ask(&request), &wish, hold).await;
    let result = match answer {
        Ok(Answer::Read(reply)) => Ok(reply),
        Ok(_) => Ok(Reply::default()),
        Err(Setback::Failure(failure)) => Err(failure),
        Err(Setback::Cap(cap)) => bail!(plain(&cap.explain(Language::of_system()))),
    };
    Ok(Report::of(result, usage))
}
