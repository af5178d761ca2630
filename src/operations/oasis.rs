//! The verbs of `caravan oasis`, which act as the operator.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Subcommand;
use serde::{Deserialize, Serialize};

use crate::oasis::topic;
use crate::oasis::view::Status;
use crate::route::Origin;
use crate::runs::Command;
use crate::services::Services;
use crate::text::{Language, plain, tell};
use crate::topics::{self, Convening, Prepared, Reporting, Sequel, Source, Watch};
use crate::{operator, sessions};

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Verb {
    #[command(about = tell!("cli-oasis-check"))]
    Check { file: String },
    #[command(about = tell!("cli-oasis-run"))]
    Run {
        file: String,
        #[arg(allow_hyphen_values = true)]
        question: String,
        #[arg(long, help = tell!("cli-oasis-rounds"))]
        max_rounds: Option<u32>,
        #[arg(long, help = tell!("cli-oasis-early"))]
        early_stop: bool,
        /// The file's text, which the gateway may not be able to read itself.
        #[arg(skip)]
        yaml: Option<String>,
    },
    #[command(about = tell!("cli-oasis-list"))]
    List {
        #[arg(long, help = tell!("cli-json"))]
        json: bool,
    },
    #[command(about = tell!("cli-oasis-show"))]
    Show {
        id: String,
        #[arg(long, help = tell!("cli-json"))]
        json: bool,
    },
    #[command(about = tell!("cli-oasis-cancel"))]
    Cancel { id: String },
    #[command(about = tell!("cli-oasis-approve"))]
    Approve { id: String, step: Option<String> },
    #[command(about = tell!("cli-oasis-retry"))]
    Retry { id: String },
    #[command(about = tell!("cli-oasis-skip"))]
    Skip { id: String },
    #[command(about = tell!("cli-oasis-rerun"))]
    Rerun { id: String, step: String },
    #[command(about = tell!("cli-oasis-followup"))]
    Followup { id: String, question: String },
    #[command(skip)]
    Wait { id: String },
}

impl Verb {
    /// Such a verb gives the topic's id on one line, and a note on the next.
    pub fn starts_work(&self) -> bool {
        !matches!(
            self,
            Self::Check { .. } | Self::List { .. } | Self::Show { .. } | Self::Cancel { .. } | Self::Wait { .. }
        )
    }
}

pub async fn perform(services: &Arc<Services>, verb: Verb) -> Result<String> {
    let (store, operator) = (&services.store, operator::identity(services).await?);
    let origin = Origin {
        language: Language::of_system(),
        ..store.read(|reader| sessions::origin(reader, operator, None)).await?
    };
    let watch = async |id: &str| Watch::open(services, &origin, id).await;
    let goes_on = |id: &str| Ok(format!("{id}\n{}", tell!("topic-goes-on")));
    let sequel = async |id: &str, sequel| {
        let earlier = |reader: &_| topic::find(reader, operator, origin.language, id);
        start(
            services,
            store
                .try_read(|reader| topics::sequel(reader, services, &origin, earlier(reader)?.run, &sequel, true))
                .await?,
        )
        .await
    };
    match verb {
        Verb::Check { .. } => bail!("a file is checked where it is"),
        Verb::Run { file, question, max_rounds, early_stop, yaml } => {
            let source = yaml.map_or(Source::Saved(file), |yaml| Source::Text { yaml, is_by_model: false });
            let convening = Convening { max_rounds, early_stop, ..Convening::new(origin.clone(), source, &question) };
            start(services, store.try_read(|reader| topics::prepare(reader, services, &convening)).await?).await
        }
        Verb::List { json } => {
            let listed = store.try_read(|reader| topics::list(reader, services, &origin, usize::MAX)).await?;
            let summaries = Vec::from_iter(listed.into_iter().map(|(_, summary)| summary));
            Ok(match json {
                true => serde_json::to_string_pretty(&summaries)?,
                false if summaries.is_empty() => tell!("topics-none"),
                false => Vec::from_iter(summaries.iter().map(|summary| summary.line())).join("\n"),
            })
        }
        Verb::Show { id, json: true } => Ok(serde_json::to_string_pretty(&watch(&id).await?.detail())?),
        Verb::Show { id, json: false } => watch(&id).await.map(|watch| show(&watch)).map_err(Into::into),
        Verb::Cancel { id } => {
            Ok(if watch(&id).await?.cancel().await? { tell!("stopped") } else { tell!("nothing-to-stop") })
        }
        Verb::Approve { id, step } => watch(&id).await?.decide(step.as_deref(), true).await.map(|()| goes_on(&id))?,
        Verb::Retry { id } => watch(&id).await?.command(Command::Retry).await.map(|()| goes_on(&id))?,
        Verb::Skip { id } => watch(&id).await?.command(Command::Skip).await.map(|()| goes_on(&id))?,
        Verb::Rerun { id, step } => sequel(&id, Sequel::Rerun(Some(step))).await,
        Verb::Followup { id, question } => sequel(&id, Sequel::FollowUp(question)).await,
        Verb::Wait { id } => wait(watch(&id).await?).await,
    }
}

async fn start(services: &Arc<Services>, prepared: Prepared) -> Result<String> {
    let estimate = plain(&prepared.estimate.describe(Language::of_system()));
    let topic =
        topics::start(services, prepared, Reporting { most_at_once: usize::MAX, ..Reporting::by(None) }).await?;
    Ok(format!("{}\n{} {estimate}", topic.id, tell!("topic-started", id = topic.id)))
}

/// Anything but a conclusion is an error.
async fn wait(mut watch: Watch) -> Result<String> {
    watch.comes_to_rest().await?;
    let id = &watch.topic.id;
    match watch.conclusion() {
        Some(conclusion) if watch.standing().status == Status::Concluded => Ok(conclusion),
        Some(trouble) => bail!("{trouble}\n{}", tell!("cli-oasis-mend", id = id)),
        None => bail!(
            "{}\n{}",
            plain(&watch.workflow.open_questions(watch.run()).join("\n\n")),
            tell!("cli-oasis-decide", id = id)
        ),
    }
}

fn show(watch: &Watch) -> String {
    let detail = watch.detail();
    let steps = detail.steps.iter().map(|step| format!("{} {}", step.status.mark(), step.label()));
    let has_all_posts = !detail.discussion && detail.summary.standing.status == Status::Concluded;
    let posts = detail
        .posts
        .iter()
        .filter(|_| !has_all_posts)
        .map(|post| format!("#{} {}\n{}", post.id, post.author, post.content));
    let heading = Vec::from_iter([detail.summary.line()].into_iter().chain(steps)).join("\n");
    Vec::from_iter([heading].into_iter().chain(posts).chain(detail.conclusion.clone())).join("\n\n")
}
