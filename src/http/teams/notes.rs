//! The routes of what a team is told: its rules, its brief, and who the user is.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Acting, Answer, Body, DONE, Done};
use crate::agent::rules;
use crate::denial::Denial;
use crate::store::{self, Reader};
use crate::teams::Team;
use crate::teams::roster::{self, LONGEST_NOTE, Onboarding};
use crate::text::say;

/// Says how far the team and its user have been introduced.
#[utoipa::path(get, path = "/api/teams/{id}/onboarding", responses((status = OK, body = Onboarding)))]
pub async fn onboarding(acting: Acting, Path(id): Path<String>) -> Answer<Onboarding> {
    Ok(Json(acting.team(&id).await?.onboarding))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = OnboardingChange)]
pub struct Progress {
    agents_introduced: Option<bool>,
    user_introduced: Option<bool>,
    user_intro_text: Option<String>,
}

/// Changes the fields that are given.
#[utoipa::path(patch, path = "/api/teams/{id}/onboarding", request_body = Progress, responses((status = OK, body = Onboarding)))]
pub async fn set_onboarding(acting: Acting, Path(id): Path<String>, Body(new): Body<Progress>) -> Answer<Onboarding> {
    let set = acting.change(id, move |tx, _, _, mut team| {
        let old = team.onboarding;
        team.onboarding = Onboarding {
            agents_introduced: new.agents_introduced.unwrap_or(old.agents_introduced),
            user_introduced: new.user_introduced.unwrap_or(old.user_introduced),
            user_intro_text: new
                .user_intro_text
                .as_ref()
                .map_or(old.user_intro_text, |text| text.chars().take(LONGEST_NOTE).collect()),
        };
        Ok(team.save(tx).map(|()| Json(team.onboarding))?)
    });
    Ok(set.await?)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = TeamText)]
pub struct Content {
    content: String,
}

fn rules_of(reader: &impl Reader, team: &Team) -> store::Result<Json<Content>> {
    let lines = rules::texts(reader, &team.book())?.into_iter().map(|rule| format!("- {rule}"));
    Ok(Json(Content { content: Vec::from_iter(lines).join("\n") }))
}

/// Gives a team's rules, one a line.
#[utoipa::path(get, path = "/api/team-rules/{id}", responses((status = OK, body = Content)))]
pub async fn rules(acting: Acting, Path(id): Path<String>) -> Answer<Content> {
    let team = acting.team(&id).await?;
    Ok(acting.services().store.read(|reader| rules_of(reader, &team)).await?)
}

/// Replaces a team's rules.
#[utoipa::path(put, path = "/api/team-rules/{id}", request_body = Content, responses((status = OK, body = Content)))]
pub async fn set_rules(
    acting: Acting,
    Path(id): Path<String>,
    Body(Content { content }): Body<Content>,
) -> Answer<Content> {
    let (wanted, language) = (rules::split(&content), acting.origin.language);
    if wanted.iter().map(|rule| rule.chars().count()).sum::<usize>() > rules::MOST_CHARACTERS
        || wanted.len() > rules::MOST_RULES
    {
        return Err(Denial::Invalid(say!(
            language,
            "rule-no-room",
            characters = rules::MOST_CHARACTERS,
            rules = rules::MOST_RULES
        ))
        .into());
    }
    let set = acting.change(id, move |tx, _, _, team| {
        rules::clear(tx, &team.book())?;
        rules::add(tx, &team.book(), &wanted)?;
        Ok(rules_of(tx, &team)?)
    });
    Ok(set.await?)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TeamBrief)]
pub struct Brief {
    #[schema(required)]
    content: Option<String>,
    #[schema(required)]
    updated_at: Option<i64>,
}

fn brief_of(reader: &impl Reader, team: &Team) -> store::Result<Json<Brief>> {
    let content = team.brief(reader)?;
    Ok(Json(Brief { updated_at: content.as_ref().map(|_| team.updated_at.as_millisecond()), content }))
}

/// Gives what a team's leader is told of it.
#[utoipa::path(get, path = "/api/boo-zero/team-briefs/{id}", responses((status = OK, body = Brief)))]
pub async fn brief(acting: Acting, Path(id): Path<String>) -> Answer<Brief> {
    let team = acting.team(&id).await?;
    Ok(acting.services().store.read(|reader| brief_of(reader, &team)).await?)
}

/// Replaces a team's brief.
#[utoipa::path(put, path = "/api/boo-zero/team-briefs/{id}", request_body = Content, responses((status = OK, body = Brief)))]
pub async fn set_brief(
    acting: Acting,
    Path(id): Path<String>,
    Body(Content { content }): Body<Content>,
) -> Answer<Brief> {
    roster::check_file("content", &content, acting.origin.language)?;
    Ok(acting
        .change(id, move |tx, _, _, mut team| {
            Ok(team.set_brief(tx, Some(&content)).and_then(|()| brief_of(tx, &team))?)
        })
        .await?)
}

/// Removes a team's brief.
#[utoipa::path(delete, path = "/api/boo-zero/team-briefs/{id}", responses((status = OK, body = Done)))]
pub async fn remove_brief(acting: Acting, Path(id): Path<String>) -> Answer<Done> {
    acting.change(id, |tx, _, _, mut team| Ok(team.set_brief(tx, None)?)).await?;
    Ok(DONE)
}
