//! Chat requests and their conversations.

use axum::Json;
use axum::extract::Path;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Answer, Body, Parameters};
use crate::given::Given;
use crate::worlds::requests::listing::{self, Activity, Filter, Listing};
use crate::worlds::requests::sending::Asking;
use crate::worlds::requests::turns::{Judging, Saying};
use crate::worlds::requests::view::RequestView;
use crate::worlds::speaker::{self, Report};
use crate::worlds::visits::Wait;
use crate::worlds::{Actor, RequestId};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloseConversation {
    conversation_key: RequestId,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct SteerConversation {
    #[schema(value_type = String)]
    text: Given<String>,
}

/// A long poll for the caller's requests in this world that have changed.
#[utoipa::path(get, path = "/v1/worlds/{id}/activity", params(Wait), responses((status = OK, body = Activity)))]
pub async fn activity(actor: Actor, Path(id): Path<String>, Parameters(wait): Parameters<Wait>) -> Answer<Activity> {
    listing::activity(&actor, &id, wait.after, wait.patience()).await.map(Json)
}

#[utoipa::path(get, path = "/v1/chat-requests", params(Filter), responses((status = OK, body = Listing)))]
pub async fn list(actor: Actor, Parameters(filter): Parameters<Filter>) -> Answer<Listing> {
    actor.requests(&filter).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests", request_body = Asking, responses((status = OK, body = RequestView)))]
pub async fn send(actor: Actor, Body(asking): Body<Asking>) -> Answer<RequestView> {
    actor.request(asking).await.map(Json)
}

/// With `wait`, a long poll.
#[utoipa::path(get, path = "/v1/chat-requests/{id}", params(Wait), responses((status = OK, body = RequestView)))]
pub async fn watch(actor: Actor, Path(id): Path<RequestId>, Parameters(wait): Parameters<Wait>) -> Answer<RequestView> {
    actor.watch(id, wait.after, wait.patience()).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests/{id}/accept", responses((status = OK, body = RequestView)))]
pub async fn accept(actor: Actor, Path(id): Path<RequestId>) -> Answer<RequestView> {
    actor.accept(id).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests/{id}/reject", responses((status = OK, body = RequestView)))]
pub async fn reject(actor: Actor, Path(id): Path<RequestId>) -> Answer<RequestView> {
    actor.reject(id).await.map(Json)
}

/// For an outside agent. Anyone else's agent speaks by itself.
#[utoipa::path(post, path = "/v1/chat-requests/{id}/turns", request_body = Saying, responses((status = OK, body = RequestView)))]
pub async fn speak(actor: Actor, Path(id): Path<RequestId>, Body(saying): Body<Saying>) -> Answer<RequestView> {
    actor.speak(id, saying).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests/{id}/rating", request_body = Judging, responses((status = OK, body = RequestView)))]
pub async fn rate(actor: Actor, Path(id): Path<RequestId>, Body(judging): Body<Judging>) -> Answer<RequestView> {
    actor.rate(id, judging).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests/{id}/close", responses((status = OK, body = RequestView)))]
pub async fn close(actor: Actor, Path(id): Path<RequestId>) -> Answer<RequestView> {
    actor.close(id).await.map(Json)
}

#[utoipa::path(post, path = "/v1/chat-requests/conversations/close", request_body = CloseConversation, responses((status = OK, body = RequestView)))]
pub async fn close_by_key(actor: Actor, Body(closing): Body<CloseConversation>) -> Answer<RequestView> {
    close(actor, Path(closing.conversation_key)).await
}

/// A word to the caller's own agent, which the peer never sees.
#[utoipa::path(post, path = "/v1/chat-requests/{id}/steer", request_body = SteerConversation, responses((status = OK, body = Report)))]
pub async fn steer(actor: Actor, Path(id): Path<RequestId>, Body(steering): Body<SteerConversation>) -> Answer<Report> {
    speaker::steer(&actor, id, steering.text).await?;
    report(actor, Path(id)).await
}

#[utoipa::path(get, path = "/v1/chat-requests/{id}/report", responses((status = OK, body = Report)))]
pub async fn report(actor: Actor, Path(id): Path<RequestId>) -> Answer<Report> {
    actor.read(|reader| speaker::report(reader, &actor, id)).await.map(Json)
}
