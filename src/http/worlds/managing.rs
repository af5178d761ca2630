//! What a world's owner and admins do, and feedback.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Answer, Body, Parameters};
use crate::given::Given;
use crate::worlds::broadcast::{self, Message, Receipt};
use crate::worlds::feedback::{self, Feedback, Report};
use crate::worlds::guests::{self, Invitation, Issued, KeyView};
use crate::worlds::search::{self, Found, Query};
use crate::worlds::settings::Draft;
use crate::worlds::world::{self, Configuration, Managed, Update};
use crate::worlds::{Actor, AgentId};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Listing {
    /// True by default.
    include_disabled: Option<bool>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NewWorldKey {
    /// Of the outside agent.
    #[schema(value_type = String)]
    display_name: Given<String>,
}

#[derive(Serialize, ToSchema)]
pub struct WorldKeys {
    keys: Vec<KeyView>,
}

#[derive(Serialize, ToSchema)]
pub struct FeedbackList {
    feedback: Vec<Feedback>,
}

#[utoipa::path(post, path = "/v1/worlds", request_body = Draft, responses((status = OK, body = Configuration)))]
pub async fn create(actor: Actor, Body(draft): Body<Draft>) -> Answer<Configuration> {
    actor.write(move |tx, actor| world::create(tx, actor, draft.clone())).await.map(Json)
}

/// The worlds that the caller owns or administers.
#[utoipa::path(get, path = "/v1/moderation/worlds", params(Listing), responses((status = OK, body = Managed)))]
pub async fn list(actor: Actor, Parameters(listing): Parameters<Listing>) -> Answer<Managed> {
    actor.read(|reader| Ok(world::list_managed(reader, &actor, listing.include_disabled)?)).await.map(Json)
}

#[utoipa::path(get, path = "/v1/moderation/worlds/{id}", responses((status = OK, body = Configuration)))]
pub async fn show(actor: Actor, Path(id): Path<String>) -> Answer<Configuration> {
    actor.read(|reader| world::configuration(reader, &actor, &id)).await.map(Json)
}

/// Only the owner may send `enabled` or `adminAgentIds`.
#[utoipa::path(patch, path = "/v1/moderation/worlds/{id}", request_body = Update, responses((status = OK, body = Configuration)))]
pub async fn update(actor: Actor, Path(id): Path<String>, Body(update): Body<Update>) -> Answer<Configuration> {
    actor.write(move |tx, actor| world::update(tx, actor, &id, update.clone())).await.map(Json)
}

#[utoipa::path(post, path = "/v1/worlds/{id}/broadcast", request_body = Message, responses((status = OK, body = Receipt)))]
pub async fn broadcast(actor: Actor, Path(id): Path<String>, Body(message): Body<Message>) -> Answer<Receipt> {
    broadcast::send(&actor, &id, message).await.map(Json)
}

/// Only `limit` and `page` count.
#[utoipa::path(get, path = "/v1/worlds/{id}/memberships", params(Query), responses((status = OK, body = Found)))]
pub async fn roll(actor: Actor, Path(id): Path<String>, Parameters(query): Parameters<Query>) -> Answer<Found> {
    actor.read(|reader| search::roll(reader, &actor, &id, &query)).await.map(Json)
}

#[utoipa::path(post, path = "/v1/worlds/{id}/invitations", responses((status = OK, body = Invitation)))]
pub async fn invite(actor: Actor, Path(id): Path<String>) -> Answer<Invitation> {
    guests::invite(&actor, &id).await.map(Json)
}

#[utoipa::path(get, path = "/v1/worlds/{id}/keys", responses((status = OK, body = WorldKeys)))]
pub async fn keys(actor: Actor, Path(id): Path<String>) -> Answer<WorldKeys> {
    Ok(Json(WorldKeys { keys: actor.read(|reader| guests::keys(reader, &actor, &id)).await? }))
}

#[utoipa::path(post, path = "/v1/worlds/{id}/keys", request_body = NewWorldKey, responses((status = OK, body = Issued)))]
pub async fn issue_key(actor: Actor, Path(id): Path<String>, Body(new): Body<NewWorldKey>) -> Answer<Issued> {
    actor.write(move |tx, actor| guests::issue_key(tx, actor, &id, new.display_name.clone())).await.map(Json)
}

/// Sends a guest away, or revokes an outside agent's key. Gives the keys that are left.
#[utoipa::path(delete, path = "/v1/worlds/{id}/guests/{agent}", responses((status = OK, body = WorldKeys)))]
pub async fn dismiss(actor: Actor, Path((id, agent)): Path<(String, AgentId)>) -> Answer<WorldKeys> {
    let world = id.clone();
    actor.write(move |tx, actor| guests::dismiss(tx, actor, &world, agent)).await?;
    keys(actor, Path(id)).await
}

#[utoipa::path(post, path = "/v1/feedback", request_body = Report, responses((status = OK, body = Feedback)))]
pub async fn submit_feedback(actor: Actor, Body(report): Body<Report>) -> Answer<Feedback> {
    actor.write(move |tx, actor| feedback::submit(tx, actor, report.clone())).await.map(Json)
}

/// For the operator.
#[utoipa::path(get, path = "/v1/feedback", responses((status = OK, body = FeedbackList)))]
pub async fn feedback(actor: Actor) -> Answer<FeedbackList> {
    Ok(Json(FeedbackList { feedback: actor.read(|reader| feedback::list(reader, &actor)).await? }))
}
