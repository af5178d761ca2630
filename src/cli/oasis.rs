//! `caravan oasis`. The verbs that start work wait for its end.

use anyhow::{Context, Error, Result, ensure};

use super::Performer;
use crate::config::{Config, Home};
use crate::gateway;
use crate::oasis::language::{self, Setting};
use crate::oasis::{Estimate, experts};
use crate::operations::Operation;
use crate::operations::oasis::Verb;
use crate::text::{Language, plain, tell};

fn read(file: &str) -> Result<String> {
    super::read_bounded(file.as_ref(), language::LARGEST_FILE)
}

/// It needs neither the store nor a model.
fn check(home: &Home, file: &str) -> Result<String> {
    let (Config { chains, openclaw, .. }, language) = (Config::load(home)?, Language::of_system());
    let setting = Setting { experts: &experts::presets(language), chains: &chains, openclaw: &openclaw, language };
    let plan =
        language::compile(&read(file)?, &setting).map_err(|fault| Error::msg(format!("{file}: {}", plain(&fault))))?;
    let estimate = Estimate::of_plan(&plan, &chains);
    let heading = tell!("workflow-valid", steps = plan.nodes.len(), experts = plan.pool.len());
    Ok(format!("{heading}\n{}\n{}", plain(&plan.outline(language)), plain(&estimate.describe(language))))
}

pub async fn perform(home: &Home, mut verb: Verb) -> Result<String> {
    match &mut verb {
        Verb::Check { file } => return check(home, file),
        // Anything else may be the name of a saved workflow.
        Verb::Run { file, yaml, .. } if std::path::Path::new(file).exists() || file.contains(['/', '\\']) => {
            *yaml = Some(read(file)?)
        }
        _ => {}
    }
    let absent = if let Verb::Run { file, yaml: None, .. } = &verb {
        Some(tell!("workflow-unreadable", path = file))
    } else {
        None
    };
    let (starts_work, stop) = (verb.starts_work(), gateway::stop_signal()?);
    let performer = Performer::find(home).await?;
    if let Performer::Us { services, .. } = &performer
        && starts_work
    {
        ensure!(
            !services.models.chains.models.is_empty(),
            tell!("serve-no-model", path = home.env_file().display().to_string())
        );
        performer.let_others_in(home).await?;
    }
    let work = async {
        let output = performer.perform(Operation::Oasis(verb)).await;
        let output = absent.into_iter().fold(output, Context::context)?;
        let Some((id, note)) = output.split_once('\n').filter(|_| starts_work) else { return Ok(output) };
        eprintln!("{note}");
        tokio::select! {
            result = performer.perform(Operation::Oasis(Verb::Wait { id: id.to_owned() })) => result,
            () = stop => Err(Error::msg(performer.perform(Operation::Oasis(Verb::Cancel { id: id.to_owned() })).await?)),
        }
    };
    let output = work.await;
    performer.outlast_guests().await?;
    performer.leave(home).await;
    output
}
