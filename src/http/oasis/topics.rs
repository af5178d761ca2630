//! The routes that start, list, command and erase topics.

use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{Acting, Answer, Body, Problem, User};
use crate::denial::Denial;
use crate::http::auth;
use crate::oasis::callback::Callback;
use crate::oasis::view::{Status, Summary};
use crate::oasis::{Estimate, topic};
use crate::runs::Command;
use crate::sessions::USUAL_SESSION;
use crate::text::{say, tell};
use crate::topics::{self, Convening, Prepared, Reporting, Sequel, Source, Watch};
use crate::{addresses, people};

const MOST_AT_ONCE: usize = 20;
const MOST_AT_ONCE_FOR_OPERATOR: usize = 1000;

#[derive(Deserialize, ToSchema)]
pub struct NewTopic {
    question: String,
    user_id: Option<String>,
    #[schema(minimum = 1, maximum = 20, default = 5)]
    max_rounds: Option<u32>,
    schedule_yaml: Option<String>,
    /// The name of a saved workflow. It outranks `schedule_yaml`.
    schedule_file: Option<String>,
    /// With no workflow, experts are picked for the question, as `/oasis` does in a chat.
    #[serde(default)]
    panel: bool,
    /// By default as the workflow says, or else true.
    discussion: Option<bool>,
    early_stop: Option<bool>,
    /// The only tools that experts with a session may use.
    bot_enabled_tools: Option<Vec<String>>,
    /// Seconds, for each model call of a session's or an external expert in a discussion.
    bot_timeout: Option<f64>,
    callback_url: Option<String>,
    callback_session_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TopicReceipt)]
pub struct Receipt {
    topic_id: String,
    status: Status,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    estimate: Option<Estimate>,
}

impl Receipt {
    fn of(watch: &Watch, message: String) -> Json<Self> {
        Json(Self { topic_id: watch.topic.id.clone(), status: watch.standing().status, message, estimate: None })
    }
}

impl Acting {
    async fn prepare(&self, new: &NewTopic) -> Result<Prepared, Problem> {
        if new.max_rounds.is_some_and(|rounds| !(1..=topics::MOST_ROUNDS).contains(&rounds)) {
            return Err(Problem::malformed(tell!(
                "workflow-wants-number",
                key = "max_rounds",
                least = 1_u64,
                most = u64::from(topics::MOST_ROUNDS)
            )));
        }
        let timeout = |seconds| {
            Duration::try_from_secs_f64(seconds)
                .ok()
                .filter(|time| !time.is_zero())
                .ok_or_else(|| Problem::malformed(tell!("api-seconds", key = "bot_timeout")))
        };
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let source = given(&new.schedule_file)
            .map(Source::Saved)
            .or_else(|| given(&new.schedule_yaml).map(|yaml| Source::Text { yaml, is_by_model: false }));
        let source = source.or(new.panel.then_some(Source::Picked));
        let source = source.ok_or_else(|| Denial::Invalid(say!(self.origin.language, "api-no-workflow")))?;
        let usual = Convening::in_words(self.origin.clone(), source, &new.question);
        let convening = Convening {
            max_rounds: new.max_rounds,
            discussion: new.discussion.or(usual.discussion),
            early_stop: new.early_stop.unwrap_or(usual.early_stop),
            enabled_tools: new.bot_enabled_tools.clone(),
            bot_timeout: new.bot_timeout.map(timeout).transpose()?,
            is_trusted: self.caller.is_operator,
            ..usual
        };
        match self.services().store.try_read(|reader| topics::prepare(reader, self.services(), &convening)).await {
            Err(Denial::Missing(why)) => Err(Denial::Invalid(why).into()),
            prepared => Ok(prepared?),
        }
    }

    /// TeamClaw's clients name its own `/system_trigger`, which here needs neither a request nor a token.
    async fn callback(&self, url: &str, session: Option<String>) -> Result<Callback, Problem> {
        let (services, session) = (self.services(), session.unwrap_or_else(|| USUAL_SESSION.to_owned()));
        auth::check_session(&session)?;
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Problem::malformed(tell!("api-callback-url")))?;
        if self.api.is_at(&url) && url.path() == "/system_trigger" {
            return Ok(Callback::Session(session));
        }
        let actor = services.store.read(|reader| people::known(reader, self.origin.actor)).await?;
        let may_be_private = self.caller.is_operator || services.bots.is_operator(&actor);
        let reached = addresses::client_within(&services.tools.settings, &url, may_be_private).await;
        reached.map_err(|error| {
            Denial::Forbidden(say!(
                self.origin.language,
                "topic-unreachable",
                cause = format!("callback_url: {error:#}")
            ))
        })?;
        Ok(Callback::Post { url, session, may_be_private })
    }

    async fn start(&self, prepared: Prepared, callback: Option<Callback>) -> Answer<Receipt> {
        let most_at_once = if self.caller.is_operator { MOST_AT_ONCE_FOR_OPERATOR } else { MOST_AT_ONCE };
        let (estimate, reporting) =
            (Some(prepared.estimate), Reporting { user: Some(self.user()), most_at_once, ..Reporting::by(callback) });
        let topic = topics::start(self.services(), prepared, reporting).await?;
        Ok(Json(Receipt {
            message: tell!("topic-started", id = topic.id),
            topic_id: topic.id,
            status: Status::Pending,
            estimate,
        }))
    }

    async fn start_sequel(&self, id: &str, sequel: Sequel) -> Answer<Receipt> {
        let (services, origin) = (self.services(), &self.origin);
        let read = services.store.try_read(|reader| {
            let earlier = topic::find(reader, origin.owner, origin.language, id)?;
            Ok((
                topics::sequel(reader, services, origin, earlier.run, &sequel, self.caller.is_operator)?,
                earlier.callback,
            ))
        });
        let (prepared, callback) = read.await?;
        self.start(prepared, callback).await
    }

    async fn command(&self, id: &str, command: Command) -> Answer<Receipt> {
        let mut watch = self.watch(id).await?;
        watch.command(command).await?;
        Ok(Receipt::of(&watch, tell!("topic-goes-on")))
    }
}

/// Starts a topic, and answers at once.
#[utoipa::path(post, path = "/topics", request_body = NewTopic, responses((status = OK, body = Receipt)))]
pub async fn create(acting: Acting, Body(new): Body<NewTopic>) -> Answer<Receipt> {
    let acting = acting.naming(new.user_id.clone()).await?;
    let prepared = acting.prepare(&new).await?;
    let callback = match new.callback_url.filter(|url| !url.is_empty()) {
        Some(url) => Some(acting.callback(&url, new.callback_session_id).await?),
        None => None,
    };
    acting.start(prepared, callback).await
}

/// Says what a topic would cost, and starts nothing.
#[utoipa::path(post, path = "/topics/estimate", request_body = NewTopic, responses((status = OK, body = Estimate)))]
pub async fn estimate(acting: Acting, Body(new): Body<NewTopic>) -> Answer<Estimate> {
    Ok(Json(acting.naming(new.user_id.clone()).await?.prepare(&new).await?.estimate))
}

/// Lists topics, newest first.
#[utoipa::path(get, path = "/topics", params(User), responses((status = OK, body = [Summary])))]
pub async fn list(acting: Acting) -> Answer<Vec<Summary>> {
    let listed = acting
        .services()
        .store
        .try_read(|reader| topics::list(reader, acting.services(), &acting.origin, usize::MAX))
        .await?;
    Ok(Json(listed.into_iter().map(|(_, summary)| summary).collect()))
}

/// Stops a topic. One that is not going keeps its status.
#[utoipa::path(delete, path = "/topics/{id}", params(User), responses((status = OK, body = Receipt)))]
pub async fn cancel(acting: Acting, Path(id): Path<String>) -> Answer<Receipt> {
    let mut watch = acting.watch(&id).await?;
    let message = if watch.cancel().await? { tell!("stopped") } else { tell!("nothing-to-stop") };
    Ok(Receipt::of(&watch, message))
}

#[derive(Serialize, ToSchema)]
pub struct Purged {
    topic_id: String,
    message: String,
}

/// Stops a topic, and erases it.
#[utoipa::path(post, path = "/topics/{id}/purge", params(User), responses((status = OK, body = Purged)))]
pub async fn purge(acting: Acting, Path(id): Path<String>) -> Answer<Purged> {
    let (services, origin) = (acting.services(), &acting.origin);
    let topic = services.store.try_read(|reader| topic::find(reader, origin.owner, origin.language, &id)).await?;
    let count = topics::purge(services, origin.owner, vec![topic.run]).await?;
    Ok(Json(Purged { topic_id: topic.id, message: tell!("topics-erased", count = count) }))
}

#[derive(Serialize, ToSchema)]
pub struct AllPurged {
    deleted_count: usize,
    message: String,
}

/// Stops and erases all of a user's topics.
#[utoipa::path(delete, path = "/topics", params(User), responses((status = OK, body = AllPurged)))]
pub async fn purge_all(acting: Acting) -> Answer<AllPurged> {
    let (services, owner) = (acting.services(), acting.origin.owner);
    let all = services.store.read(|reader| topic::list(reader, owner)).await?;
    let deleted_count = topics::purge(services, owner, all.into_iter().map(|topic| topic.run).collect()).await?;
    Ok(Json(AllPurged { deleted_count, message: tell!("topics-erased", count = deleted_count) }))
}

#[derive(Deserialize, ToSchema)]
pub struct Steer {
    text: String,
}

/// Adds a word, which every step that starts from now on is given.
#[utoipa::path(post, path = "/topics/{id}/steer", params(User), request_body = Steer, responses((status = OK, body = Receipt)))]
pub async fn steer(acting: Acting, Path(id): Path<String>, Body(Steer { text }): Body<Steer>) -> Answer<Receipt> {
    let command = acting.steering(acting.watch(&id).await?.run(), text).await?;
    acting.command(&id, command).await
}

#[derive(Deserialize, ToSchema)]
#[schema(as = TopicDecision)]
pub struct Decision {
    /// A no cancels the topic.
    approved: bool,
    /// By default the first that waits.
    step: Option<StepName>,
}

/// A step's `id`, or its `number`.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
enum StepName {
    Number(usize),
    Id(String),
}

impl From<StepName> for String {
    fn from(name: StepName) -> Self {
        match name {
            StepName::Number(number) => number.to_string(),
            StepName::Id(id) => id,
        }
    }
}

/// Answers an `approve` step.
#[utoipa::path(post, path = "/topics/{id}/approve", params(User), request_body = Decision, responses((status = OK, body = Receipt)))]
pub async fn approve(acting: Acting, Path(id): Path<String>, Body(decision): Body<Decision>) -> Answer<Receipt> {
    let mut watch = acting.watch(&id).await?;
    watch.decide(decision.step.map(String::from).as_deref(), decision.approved).await?;
    Ok(Receipt::of(&watch, if decision.approved { tell!("topic-goes-on") } else { tell!("stopped") }))
}

/// Goes on from where the topic broke off, and tries its failed steps again.
#[utoipa::path(post, path = "/topics/{id}/retry", params(User), responses((status = OK, body = Receipt)))]
pub async fn retry(acting: Acting, Path(id): Path<String>) -> Answer<Receipt> {
    acting.command(&id, Command::Retry).await
}

/// Goes on without the steps that have failed.
#[utoipa::path(post, path = "/topics/{id}/skip", params(User), responses((status = OK, body = Receipt)))]
pub async fn skip(acting: Acting, Path(id): Path<String>) -> Answer<Receipt> {
    acting.command(&id, Command::Skip).await
}

#[derive(Deserialize, ToSchema)]
pub struct Rerun {
    step: StepName,
}

/// Starts a new topic that keeps this one's results, but for a step and all that follows from it.
#[utoipa::path(post, path = "/topics/{id}/rerun", params(User), request_body = Rerun, responses((status = OK, body = Receipt)))]
pub async fn rerun(acting: Acting, Path(id): Path<String>, Body(Rerun { step }): Body<Rerun>) -> Answer<Receipt> {
    acting.start_sequel(&id, Sequel::Rerun(Some(step.into()))).await
}

#[derive(Deserialize, ToSchema)]
pub struct FollowUp {
    question: String,
}

/// Starts a new topic that puts a further question to a concluded one.
#[utoipa::path(post, path = "/topics/{id}/followup", params(User), request_body = FollowUp, responses((status = OK, body = Receipt)))]
pub async fn follow_up(
    acting: Acting,
    Path(id): Path<String>,
    Body(FollowUp { question }): Body<FollowUp>,
) -> Answer<Receipt> {
    acting.start_sequel(&id, Sequel::FollowUp(question)).await
}
