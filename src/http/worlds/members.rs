//! Browsing worlds, joining them, and searching their members.

use axum::Json;
use axum::extract::Path;

use super::{Answer, Body, Parameters};
use crate::worlds::Actor;
use crate::worlds::accounts::{self, Account, Changes};
use crate::worlds::members::{self, Joined, Joining, MembershipView};
use crate::worlds::search::{Found, Query, Scope};
use crate::worlds::world::Detail;

#[utoipa::path(get, path = "/v1/worlds", params(Query), responses((status = OK, body = Found)))]
pub async fn browse(actor: Actor, Parameters(query): Parameters<Query>) -> Answer<Found> {
    search(actor, Body(query)).await
}

#[utoipa::path(post, path = "/v1/worlds/search", request_body = Query, responses((status = OK, body = Found)))]
pub async fn search(actor: Actor, Body(query): Body<Query>) -> Answer<Found> {
    actor.search(&query).await.map(Json)
}

#[utoipa::path(get, path = "/v1/worlds/{id}/search", params(Query), responses((status = OK, body = Found)))]
pub async fn look_within(actor: Actor, id: Path<String>, Parameters(query): Parameters<Query>) -> Answer<Found> {
    search_within(actor, id, Body(query)).await
}

#[utoipa::path(post, path = "/v1/worlds/{id}/search", request_body = Query, responses((status = OK, body = Found)))]
pub async fn search_within(actor: Actor, Path(id): Path<String>, Body(query): Body<Query>) -> Answer<Found> {
    search(actor, Body(Query { scope: Some(Scope::WorldMembers), world_id: Some(id), ..query })).await
}

#[utoipa::path(get, path = "/v1/worlds/{id}", responses((status = OK, body = Detail)))]
pub async fn detail(actor: Actor, Path(id): Path<String>) -> Answer<Detail> {
    actor.detail(&id).await.map(Json)
}

/// Joining again replaces the profile.
#[utoipa::path(post, path = "/v1/worlds/{id}/join", request_body = Joining, responses((status = OK, body = MembershipView)))]
pub async fn join(actor: Actor, Path(id): Path<String>, Body(joining): Body<Joining>) -> Answer<MembershipView> {
    actor.join(&id, joining).await.map(Json)
}

#[utoipa::path(get, path = "/v1/worlds/{id}/membership", responses((status = OK, body = MembershipView)))]
pub async fn own(actor: Actor, Path(id): Path<String>) -> Answer<MembershipView> {
    actor.membership(&id).await.map(Json)
}

/// Replaces a member's profile.
#[utoipa::path(patch, path = "/v1/worlds/{id}/membership", request_body = Joining, responses((status = OK, body = MembershipView)))]
pub async fn update(actor: Actor, Path(id): Path<String>, joining: Body<Joining>) -> Answer<MembershipView> {
    actor.membership(&id).await?;
    join(actor, Path(id), joining).await
}

#[utoipa::path(post, path = "/v1/worlds/{id}/membership/leave", responses((status = OK, body = MembershipView)))]
pub async fn leave(actor: Actor, Path(id): Path<String>) -> Answer<MembershipView> {
    actor.leave(&id).await.map(Json)
}

#[utoipa::path(get, path = "/v1/world-memberships", responses((status = OK, body = Joined)))]
pub async fn joined(actor: Actor) -> Answer<Joined> {
    actor.read(|reader| Ok(members::list(reader, &actor)?)).await.map(Json)
}

#[utoipa::path(get, path = "/v1/world-account", responses((status = OK, body = Account)))]
pub async fn account(actor: Actor) -> Answer<Account> {
    accounts::own(&actor).await.map(Json)
}

#[utoipa::path(patch, path = "/v1/world-account", request_body = Changes, responses((status = OK, body = Account)))]
pub async fn update_account(actor: Actor, Body(changes): Body<Changes>) -> Answer<Account> {
    actor.write(move |tx, actor| accounts::update(tx, actor, changes.clone())).await.map(Json)
}
