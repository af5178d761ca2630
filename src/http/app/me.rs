//! Who is calling, and what they may choose from.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Acting, Answer};
use crate::models::Usage;
use crate::models::spend::{Day, today};
use crate::people;
use crate::teams::colours;
use crate::teams::runtimes::{Runtime, Search};
use crate::text::plain;

#[derive(Serialize, ToSchema)]
pub struct Me {
    id: String,
    name: String,
    is_operator: bool,
    /// `en` or `zh`.
    language: &'static str,
    /// An IANA name.
    #[schema(required)]
    zone: Option<String>,
    /// The gateway's.
    version: &'static str,
    today: Usage,
    /// In dollars.
    day_cap: f64,
}

/// Says who the bearer is, and what they have used today.
#[utoipa::path(get, path = "/api/me", responses((status = OK, body = Me)))]
pub async fn me(acting: Acting) -> Answer<Me> {
    let (services, owner) = (acting.services(), acting.origin.owner);
    let (person, day) =
        services.store.read(|reader| Ok((people::known(reader, owner)?, Day::of(reader, owner, today())?))).await?;
    Ok(Json(Me {
        id: person.id.to_string(),
        name: person.name,
        is_operator: acting.caller.is_operator,
        language: acting.origin.language.code(),
        zone: person.zone,
        version: env!("CARGO_PKG_VERSION"),
        today: day.total,
        day_cap: services.models.ledger.day_cap(day.raises).0.into(),
    }))
}

#[derive(Serialize, ToSchema)]
pub struct Choices {
    models: Vec<String>,
    runtimes: Vec<RuntimeChoice>,
    /// Those that a native agent can load.
    skills: Vec<SkillChoice>,
    /// The collections that a team's members can be tinted from.
    colours: Vec<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct RuntimeChoice {
    name: &'static str,
    /// Why the caller cannot use it now.
    #[schema(required)]
    refusal: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SkillChoice {
    name: String,
    description: String,
}

/// Lists what a picker offers.
#[utoipa::path(get, path = "/api/choices", responses((status = OK, body = Choices)))]
pub async fn choices(acting: Acting) -> Answer<Choices> {
    let (services, language) = (acting.services(), acting.origin.language);
    let actor = services.store.read(|reader| people::known(reader, acting.origin.actor)).await?;
    let runtime = |name| {
        let refusal = Runtime::named(name)?.available(services, &actor, &Search::default(), language).err();
        Some(RuntimeChoice { name, refusal: refusal.map(|denial| plain(&denial.explain(language))) })
    };
    let skills = services.skills.all(services.memory.workspaces.find(&actor).as_ref()).into_iter();
    Ok(Json(Choices {
        models: services.models.chains.shared_labels().into_iter().map(str::to_owned).collect(),
        runtimes: Runtime::names().filter_map(runtime).collect(),
        skills: skills.map(|skill| SkillChoice { name: skill.name, description: skill.description }).collect(),
        colours: colours::collections().collect(),
    }))
}
