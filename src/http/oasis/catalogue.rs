//! The routes of what a topic is made from: experts, saved workflows, their layouts, and sessions.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Acting, Answer, Body, Parameters, User};
use crate::denial::Denial;
use crate::oasis::experts::{self, Expert, Traits};
use crate::oasis::layout::Layout;
use crate::oasis::library::{self, Saved, Submission};
use crate::oasis::sessions::{self, ExpertSession, OpenClawSession};
use crate::route::Origin;
use crate::text::say;
use crate::{people, topics};

/// `{"status": "ok", …}`.
#[derive(Serialize, ToSchema)]
pub struct Done<T> {
    status: &'static str,
    #[serde(flatten)]
    what: T,
}

fn done<T>(what: T) -> Answer<Done<T>> {
    Ok(Json(Done { status: "ok", what }))
}

#[derive(Serialize, ToSchema)]
pub struct Experts {
    experts: Vec<ListedExpert>,
}

#[derive(Serialize, ToSchema)]
struct ListedExpert {
    #[serde(flatten)]
    expert: Expert,
    /// `public` or `custom`.
    source: &'static str,
}

/// Lists the preset experts, and then the user's own.
#[utoipa::path(get, path = "/experts", params(User), responses((status = OK, body = Experts)))]
pub async fn experts(acting: Acting) -> Answer<Experts> {
    let all = acting
        .services()
        .store
        .read(|reader| experts::all(reader, acting.origin.owner, acting.origin.language))
        .await?;
    let listed = |expert: Expert| ListedExpert {
        source: if experts::is_preset(&expert.tag) { "public" } else { "custom" },
        expert,
    };
    Ok(Json(Experts { experts: all.into_iter().map(listed).collect() }))
}

#[derive(Deserialize, ToSchema)]
pub struct NewExpert {
    user_id: Option<String>,
    name: String,
    tag: String,
    persona: String,
    #[schema(minimum = 0, maximum = 2, default = 0.7)]
    temperature: Option<f64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = KeptExpert)]
pub struct Kept {
    expert: Expert,
}

/// Adds an expert.
#[utoipa::path(post, path = "/experts/user", request_body = NewExpert, responses((status = OK, body = Done<Kept>)))]
pub async fn add_expert(acting: Acting, Body(new): Body<NewExpert>) -> Answer<Done<Kept>> {
    let (acting, traits) = (
        acting.naming(new.user_id).await?,
        Traits { name: Some(new.name), persona: Some(new.persona), temperature: new.temperature },
    );
    let Origin { owner, language, .. } = acting.origin;
    done(Kept {
        expert: acting
            .services()
            .store
            .try_write(move |tx| experts::add(tx, owner, language, &new.tag, &traits))
            .await?,
    })
}

#[derive(Deserialize, ToSchema)]
pub struct ChangedExpert {
    user_id: Option<String>,
    #[serde(flatten)]
    traits: Traits,
}

/// Changes the fields that are given.
#[utoipa::path(put, path = "/experts/user/{tag}", request_body = ChangedExpert, responses((status = OK, body = Done<Kept>)))]
pub async fn update_expert(
    acting: Acting,
    Path(tag): Path<String>,
    Body(changed): Body<ChangedExpert>,
) -> Answer<Done<Kept>> {
    let acting = acting.naming(changed.user_id).await?;
    let Origin { owner, language, .. } = acting.origin;
    done(Kept {
        expert: acting
            .services()
            .store
            .try_write(move |tx| experts::update(tx, owner, language, &tag, &changed.traits))
            .await?,
    })
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeletedExpert)]
pub struct Deleted {
    deleted: Expert,
}

/// Removes an expert.
#[utoipa::path(delete, path = "/experts/user/{tag}", params(User), responses((status = OK, body = Done<Deleted>)))]
pub async fn remove_expert(acting: Acting, Path(tag): Path<String>) -> Answer<Done<Deleted>> {
    let Origin { owner, language, .. } = acting.origin;
    done(Deleted {
        deleted: acting.services().store.try_write(move |tx| experts::remove(tx, owner, language, &tag)).await?,
    })
}

#[derive(Deserialize, ToSchema)]
pub struct NewWorkflow {
    user_id: Option<String>,
    name: String,
    schedule_yaml: String,
    description: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Workflow {
    file: String,
    /// It is no place on disk. `schedule_file` takes it, or `file`.
    path: String,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    schedule_yaml: Option<String>,
}

impl From<Saved> for Workflow {
    fn from(saved: Saved) -> Self {
        Self { file: saved.file(), path: saved.path(), description: saved.description, schedule_yaml: None }
    }
}

/// Checks a workflow, and saves it over any of that name.
#[utoipa::path(post, path = "/workflows", request_body = NewWorkflow, responses((status = OK, body = Done<Workflow>)))]
pub async fn save_workflow(acting: Acting, Body(new): Body<NewWorkflow>) -> Answer<Done<Workflow>> {
    let acting = acting.naming(new.user_id).await?;
    let submission = Submission {
        name: &new.name,
        text: &new.schedule_yaml,
        description: new.description.as_deref(),
        is_by_model: false,
    };
    done(library::submit(acting.services(), &acting.origin, &submission).await?.0.saved.into())
}

#[derive(Serialize, ToSchema)]
pub struct Workflows {
    workflows: Vec<Workflow>,
}

/// Lists the saved workflows, by name.
#[utoipa::path(get, path = "/workflows", params(User), responses((status = OK, body = Workflows)))]
pub async fn workflows(acting: Acting) -> Answer<Workflows> {
    let saved = acting.services().store.read(|reader| library::list(reader, acting.origin.owner)).await?;
    Ok(Json(Workflows { workflows: saved.into_iter().map(Workflow::from).collect() }))
}

/// Gives a workflow's YAML, as it was saved but for its keys, which are masked.
#[utoipa::path(get, path = "/workflows/{name}", params(User), responses((status = OK, body = Workflow)))]
pub async fn workflow(acting: Acting, Path(name): Path<String>) -> Answer<Workflow> {
    let Origin { owner, language, .. } = acting.origin;
    let read = acting.services().store.try_read(|reader| {
        let saved = library::find(reader, owner, language, &name)?;
        Ok(Workflow { schedule_yaml: Some(library::masked(reader, owner, language, &saved)?), ..saved.into() })
    });
    Ok(Json(read.await?))
}

/// Removes a workflow.
#[utoipa::path(delete, path = "/workflows/{name}", params(User), responses((status = OK, body = Done<Workflow>)))]
pub async fn remove_workflow(acting: Acting, Path(name): Path<String>) -> Answer<Done<Workflow>> {
    let Origin { owner, language, .. } = acting.origin;
    done(acting.services().store.try_write(move |tx| library::remove(tx, owner, language, &name)).await?.into())
}

#[derive(Deserialize, ToSchema)]
pub struct LayoutSource {
    user_id: Option<String>,
    /// YAML, or the name of a saved workflow.
    yaml_source: String,
    layout_name: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct LaidOut {
    layout: String,
    data: Layout,
}

/// Lays a workflow out for a canvas, and saves nothing.
#[utoipa::path(post, path = "/layouts/from-yaml", request_body = LayoutSource, responses((status = OK, body = Done<LaidOut>)))]
pub async fn layout(acting: Acting, Body(source): Body<LayoutSource>) -> Answer<Done<LaidOut>> {
    let acting = acting.naming(source.user_id).await?;
    let read = acting
        .services()
        .store
        .try_read(|reader| library::read(reader, acting.services(), &acting.origin, &source.yaml_source));
    let (name, plan) = read.await?;
    let name = source.layout_name.filter(|name| !name.is_empty()).unwrap_or(name);
    done(LaidOut { data: Layout::of(&plan, name.clone()), layout: name })
}

#[derive(Serialize, ToSchema)]
pub struct ExpertSessions {
    sessions: Vec<ExpertSession>,
}

/// Lists the sessions of `#oasis#` experts. The operator's key, with no `user_id`, lists everyone's.
#[utoipa::path(get, path = "/sessions/oasis", params(User), responses((status = OK, body = ExpertSessions)))]
pub async fn expert_sessions(acting: Acting) -> Answer<ExpertSessions> {
    let read = acting.services().store.read(|reader| {
        let owners = match acting.caller.is_operator && acting.user.is_none() {
            true => people::everyone(reader)?.into_iter().map(|party| (party.id, party.name)).collect(),
            false => vec![(acting.origin.owner, acting.user())],
        };
        owners.iter().map(|(owner, user)| sessions::of_experts(reader, *owner, user)).collect::<Result<Vec<_>, _>>()
    });
    Ok(Json(ExpertSessions { sessions: read.await?.into_iter().flatten().collect() }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Only sessions whose key holds this.
    filter: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct OpenClawSessions {
    available: bool,
    sessions: Vec<OpenClawSession>,
    openclaw_api_url: String,
    /// Masked.
    openclaw_api_key: &'static str,
    /// Why they are not available.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    message: Option<String>,
}

/// Lists OpenClaw's sessions, newest first, for the operator and whom they have granted it.
#[utoipa::path(get, path = "/sessions/openclaw", params(Filter), responses((status = OK, body = OpenClawSessions)))]
pub async fn openclaw_sessions(
    acting: Acting,
    Parameters(Filter { filter }): Parameters<Filter>,
) -> Answer<OpenClawSessions> {
    let (services, openclaw) = (acting.services(), &acting.services().openclaw);
    let actor = services.store.read(|reader| people::known(reader, acting.origin.actor)).await?;
    if !acting.caller.is_operator && !topics::may_use_openclaw(services, &actor) {
        return Err(Denial::Forbidden(say!(acting.origin.language, "openclaw-not-granted")).into());
    }
    let listed = sessions::of_openclaw(openclaw, &filter.unwrap_or_default()).await;
    Ok(Json(OpenClawSessions {
        available: listed.is_ok(),
        message: listed.as_ref().err().map(|error| format!("{error:#}")),
        sessions: listed.unwrap_or_default(),
        openclaw_api_url: openclaw.url.as_ref().map(ToString::to_string).unwrap_or_default(),
        openclaw_api_key: if openclaw.key.is_some() { "****" } else { "" },
    }))
}
