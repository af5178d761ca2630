//! The routes that show how a topic is going.

use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Acting, Answer, Parameters, Problem, User};
use crate::oasis::view::{Chronicle, Detail, News, Status};
use crate::text::tell;

const USUAL_SECONDS: f64 = 300.0;

/// Shows a topic, with its posts, timeline and steps.
#[utoipa::path(get, path = "/topics/{id}", params(User), responses((status = OK, body = Detail)))]
pub async fn detail(acting: Acting, Path(id): Path<String>) -> Answer<Detail> {
    Ok(Json(acting.watch(&id).await?.detail()))
}

/// Gives the whole discussion as a Markdown file.
#[utoipa::path(get, path = "/topics/{id}/transcript", params(User), responses((status = OK, body = String, content_type = "text/markdown")))]
pub async fn transcript(acting: Acting, Path(id): Path<String>) -> Result<impl IntoResponse, Problem> {
    Ok((
        [(CONTENT_TYPE, "text/markdown; charset=utf-8"), (X_CONTENT_TYPE_OPTIONS, "nosniff")],
        acting.watch(&id).await?.transcript(),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Patience {
    /// Seconds, by default 300.
    timeout: Option<f64>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Conclusion {
    Reached {
        topic_id: String,
        question: String,
        conclusion: String,
        rounds: u32,
        total_posts: usize,
    },
    /// Of an execution, once the time is up. `status` is `running`.
    Awaited {
        topic_id: String,
        question: String,
        status: String,
        current_round: u32,
        total_posts: usize,
        message: String,
    },
}

/// Waits for the conclusion. A topic that fails or is cancelled gives 500, and a discussion that takes too long 504.
#[utoipa::path(get, path = "/topics/{id}/conclusion", params(User, Patience), responses((status = OK, body = Conclusion)))]
pub async fn conclusion(
    acting: Acting,
    Path(id): Path<String>,
    Parameters(Patience { timeout }): Parameters<Patience>,
) -> Answer<Conclusion> {
    let patience = Duration::try_from_secs_f64(timeout.unwrap_or(USUAL_SECONDS))
        .map_err(|_| Problem::malformed(tell!("api-seconds", key = "timeout")))?;
    let mut watch = acting.watch(&id).await?;
    tokio::time::timeout(patience, watch.ends()).await.unwrap_or(Ok(()))?;
    let (standing, topic_id, question) = (watch.standing(), watch.topic.id.clone(), watch.topic.question.clone());
    let (rounds, total_posts) = (standing.current_round, standing.post_count);
    let message =
        || if watch.run().gates().next().is_some() { tell!("awaits-approval") } else { tell!("topic-not-yet") };
    Ok(Json(match watch.conclusion() {
        Some(conclusion) if standing.status == Status::Concluded => {
            Conclusion::Reached { topic_id, question, conclusion, rounds, total_posts }
        }
        Some(detail) => return Err(Problem { status: StatusCode::INTERNAL_SERVER_ERROR, detail }),
        None if watch.workflow.agenda.plan.is_discussion => {
            return Err(Problem { status: StatusCode::GATEWAY_TIMEOUT, detail: message() });
        }
        None => Conclusion::Awaited {
            topic_id,
            question,
            status: "running".to_owned(),
            current_round: rounds,
            total_posts,
            message: message(),
        },
    }))
}

/// Streams the topic from its start, or from after `Last-Event-ID`. The last frame is `[DONE]`.
#[utoipa::path(get, path = "/topics/{id}/stream", params(User, ("Last-Event-ID" = Option<u64>, Header)), responses((status = OK, body = News, content_type = "text/event-stream")))]
pub async fn stream(acting: Acting, Path(id): Path<String>, headers: HeaderMap) -> Result<impl IntoResponse, Problem> {
    let known = crate::http::acting::last_event_id(&headers).unwrap_or(0);
    let batches = stream::unfold(Some((acting.watch(&id).await?, Chronicle::default(), true)), async |state| {
        let (mut watch, mut chronicle, is_first) = state?;
        if !is_first {
            watch.changed().await.ok()?;
        }
        let news = stream::iter(chronicle.read(&watch.workflow, watch.run()));
        Some((news, (!watch.standing().status.is_over()).then_some((watch, chronicle, false))))
    });
    let events = batches
        .flatten()
        .enumerate()
        .skip(known)
        .map(|(place, news)| Event::default().id((place + 1).to_string()).json_data(news));
    Ok(Sse::new(events.chain(stream::iter([Ok(Event::default().data("[DONE]"))]))).keep_alive(KeepAlive::default()))
}
