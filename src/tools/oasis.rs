//! The OASIS tools, on the same topics, experts and workflows as `/oasis`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::kit::{Kit, lines};
use crate::agent::prompt;
use crate::denial::{Denial, Granted};
use crate::oasis::callback::Callback;
use crate::oasis::experts::{self, Expert};
use crate::oasis::layout::Layout;
use crate::oasis::library::{self, Submission};
use crate::oasis::sessions::{of_experts, of_openclaw};
use crate::offers::offer_run;
use crate::route::Origin;
use crate::sessions;
use crate::store::{OwnerId, Tx};
use crate::text::{Language, one_line, plain, shorten};
use crate::topics::{self, Convening, Prepared, Reporting, Source, Watch};

const LONGEST_WAIT: Duration = Duration::from_secs(280);
const MOST_LISTED: usize = 30;
const LATEST_POSTS: usize = 5;
const LONGEST_LINE: usize = 200;

#[derive(Deserialize)]
pub struct Posting {
    question: String,
    schedule_yaml: Option<String>,
    schedule_file: Option<String>,
    max_rounds: Option<u32>,
    discussion: Option<bool>,
    detach: Option<bool>,
    notify_session: Option<String>,
}

pub async fn post(kit: &Kit, posting: Posting) -> Result<String> {
    ensure!(!kit.scope.is_background, "work in the background cannot start more of it");
    let (services, origin, given) =
        (&kit.services, &kit.origin, |text: Option<String>| text.filter(|text| !text.trim().is_empty()));
    let written = given(posting.schedule_yaml).map(|yaml| Source::Text { yaml, is_by_model: true });
    let convening = Convening {
        max_rounds: posting.max_rounds,
        discussion: posting.discussion,
        enabled_tools: kit.scope.enabled.clone(),
        ..Convening::new(
            origin.clone(),
            given(posting.schedule_file).map(Source::Saved).or(written).unwrap_or(Source::Picked),
            &posting.question,
        )
    };
    let prepared = services.store.try_read(|reader| topics::prepare(reader, services, &convening)).await?;
    let (estimate, own_session) =
        (plain(&prepared.estimate.describe(Language::English)), sessions::name_in(&origin.conversation));
    if let Some(route) = origin.route.clone().filter(|_| prepared.estimate.is_large()) {
        let shared = Arc::clone(services);
        services
            .store
            .write(move |tx| offer_run(tx, &route, &prepared).and_then(|letter| shared.outbox.put(tx, letter)))
            .await?;
        return Ok(prompt!(services.prompts, "tools/oasis-offered", estimate = estimate));
    }
    // This turn holds its session, so an expert that needs it could never speak.
    let needs_us =
        own_session.is_some() && prepared.agenda.plan.pool.iter().any(|member| member.session() == own_session);
    if posting.detach == Some(false) && !needs_us {
        return attend(kit, prepared).await;
    }
    let session = given(posting.notify_session).filter(|name| sessions::is_name(name) && !origin.is_group());
    let callback = session.or(own_session.filter(|_| origin.route.is_none()).map(str::to_owned)).map(Callback::Session);
    let topic =
        topics::start(services, prepared, Reporting { is_shown: origin.route.is_some(), ..Reporting::by(callback) })
            .await?;
    Ok(prompt!(services.prompts, "tools/oasis-started", id = topic.id, estimate = estimate))
}

/// If this turn stops waiting, for whatever reason, the result still reaches its conversation.
async fn attend(kit: &Kit, prepared: Prepared) -> Result<String> {
    let (services, reporting) = (&kit.services, Reporting::by(Some(Callback::Conversation(kit.origin.unprompted()))));
    topics::check_reach(services, &prepared).await?;
    let (run, shared) = (services.store.write(|tx| Ok(tx.next_id())).await?, Arc::clone(services));
    let waiting = services.awaited.enter(run);
    let topic = services.store.try_write(move |tx| topics::open(tx, &shared, run, &prepared, &reporting)).await?;
    let mut watch = Watch::open(services, &kit.origin, &topic.id).await?;
    tokio::time::timeout(LONGEST_WAIT, watch.comes_to_rest()).await.unwrap_or(Ok(()))?;
    // A run that ends at its start is stored as ended before it is closed.
    while watch.run().outcome.is_some() && services.engine.find(run).is_some() {
        watch.changed().await?;
    }
    drop(waiting);
    // An end that is being committed has counted on us, so it is waited for.
    services.store.write(|_| Ok(())).await?;
    watch.refresh().await?;
    Ok(match watch.conclusion() {
        Some(conclusion) => format!("topic_id {}, {}:\n{conclusion}", topic.id, watch.standing().status.name()),
        None => prompt!(services.prompts, "tools/oasis-going", id = topic.id),
    })
}

pub async fn check(kit: &Kit, id: &str) -> Result<String> {
    let watch = Watch::open(&kit.services, &kit.origin, id).await?;
    let (detail, standing) = (watch.detail(), watch.standing());
    let heading = format!(
        "{}, round {} of {}, {} posts",
        standing.status.name(),
        standing.current_round,
        standing.max_rounds,
        standing.post_count
    );
    let questions = watch
        .workflow
        .open_questions(watch.run())
        .into_iter()
        .map(|question| format!("It waits for a person's approval: {question}"));
    let latest = detail
        .posts
        .iter()
        .skip(detail.posts.len().saturating_sub(LATEST_POSTS))
        .map(|post| format!("#{} {}: {}", post.id, post.author, post.content));
    let latest = latest.filter(|_| detail.discussion || standing.status != crate::oasis::view::Status::Concluded);
    Ok(lines([heading].into_iter().chain(questions).chain(detail.conclusion.clone()).chain(latest)))
}

pub async fn cancel(kit: &Kit, id: &str) -> Result<String> {
    let mut watch = Watch::open(&kit.services, &kit.origin, id).await?;
    kit.origin.may_control(&kit.services, watch.run().brief.actor).await.map_err(Denial::Forbidden)?;
    watch.cancel().await?;
    Ok(format!("Its status is {}.", watch.standing().status.name()))
}

pub async fn list_topics(kit: &Kit) -> Result<String> {
    let listed =
        kit.services.store.try_read(|reader| topics::list(reader, &kit.services, &kit.origin, MOST_LISTED)).await?;
    Ok(lines(listed.iter().map(|(_, summary)| summary.line())))
}

fn describe(Expert { name, tag, persona, .. }: &Expert) -> String {
    format!("{tag} ({name}): {}", shorten(&one_line(persona), LONGEST_LINE))
}

pub async fn list_experts(kit: &Kit) -> Result<String> {
    Ok(lines(
        kit.services
            .store
            .read(|reader| experts::all(reader, kit.owner.id, kit.origin.language))
            .await?
            .iter()
            .map(describe),
    ))
}

pub async fn change_expert(
    kit: &Kit,
    change: impl Fn(&mut Tx, OwnerId, Language) -> Granted<Expert> + Send + 'static,
) -> Result<String> {
    kit.may_manage().await?;
    let Origin { owner, language, .. } = kit.origin;
    Ok(format!("Done. {}", describe(&kit.services.store.try_write(move |tx| change(tx, owner, language)).await?)))
}

pub async fn list_sessions(kit: &Kit) -> Result<String> {
    let (services, own) =
        (&kit.services, kit.services.store.read(|reader| of_experts(reader, kit.owner.id, "")).await?);
    let mut listed =
        Vec::from_iter(own.iter().map(|session| format!("{}: {} messages", session.session_id, session.message_count)));
    if services.openclaw.url.is_some() && !kit.origin.is_group() && topics::may_use_openclaw(services, &kit.actor) {
        match of_openclaw(&services.openclaw, "").await {
            Ok(found) => {
                listed.extend(
                    found.iter().take(MOST_LISTED).zip(1..).map(|(session, number)| {
                        format!("expert: \"openclaw#ext#{number}\", model: \"{}\"", session.key)
                    }),
                )
            }
            Err(error) => listed.push(format!("{error:#}")),
        }
    }
    Ok(lines(listed))
}

pub async fn set_workflow(kit: &Kit, name: &str, text: &str, description: Option<&str>) -> Result<String> {
    kit.may_manage().await?;
    let (checked, _) =
        library::submit(&kit.services, &kit.origin, &Submission { name, text, description, is_by_model: true }).await?;
    Ok(format!("Saved as {}.", checked.saved.file()))
}

pub async fn list_workflows(kit: &Kit) -> Result<String> {
    let saved = kit.services.store.read(|reader| library::list(reader, kit.owner.id)).await?;
    Ok(lines(saved.iter().map(|saved| format!("{}: {}", saved.file(), saved.description))))
}

pub async fn lay_out(kit: &Kit, source: &str, name: Option<String>) -> Result<String> {
    let (own_name, plan) =
        kit.services.store.try_read(|reader| library::read(reader, &kit.services, &kit.origin, source)).await?;
    Ok(serde_json::to_string(&Layout::of(&plan, name.unwrap_or(own_name)).without_endpoints())?)
}
