//! TeamClaw's OASIS routes, with a bearer, and the OpenAPI document that describes them.

mod catalogue;
mod progress;
mod topics;

use std::sync::Arc;

use axum::routing::{get, post, put};
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use super::Api;
use super::acting::{Acting, Answer, Body, Parameters, Problem, User};
use crate::topics::Watch;

pub fn routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/topics", post(topics::create).get(topics::list).delete(topics::purge_all))
        .route("/topics/estimate", post(topics::estimate))
        .route("/topics/{id}", get(progress::detail).delete(topics::cancel))
        .route("/topics/{id}/conclusion", get(progress::conclusion))
        .route("/topics/{id}/stream", get(progress::stream))
        .route("/topics/{id}/transcript", get(progress::transcript))
        .route("/topics/{id}/purge", post(topics::purge))
        .route("/topics/{id}/steer", post(topics::steer))
        .route("/topics/{id}/approve", post(topics::approve))
        .route("/topics/{id}/retry", post(topics::retry))
        .route("/topics/{id}/skip", post(topics::skip))
        .route("/topics/{id}/rerun", post(topics::rerun))
        .route("/topics/{id}/followup", post(topics::follow_up))
        .route("/experts", get(catalogue::experts))
        .route("/experts/user", post(catalogue::add_expert))
        .route("/experts/user/{tag}", put(catalogue::update_expert).delete(catalogue::remove_expert))
        .route("/workflows", post(catalogue::save_workflow).get(catalogue::workflows))
        .route("/workflows/{name}", get(catalogue::workflow).delete(catalogue::remove_workflow))
        .route("/layouts/from-yaml", post(catalogue::layout))
        .route("/sessions/oasis", get(catalogue::expert_sessions))
        .route("/sessions/openclaw", get(catalogue::openclaw_sessions))
        .route("/openapi.json", get(async || Json(document())))
}

fn document() -> utoipa::openapi::OpenApi {
    #[derive(OpenApi)]
    #[openapi(
        info(title = "Caravan OASIS", description = "Expert panels and workflows."),
        security(("bearer" = [])),
        components(schemas(Problem)),
        paths(
            topics::create, topics::estimate, topics::list, topics::purge_all, topics::cancel, topics::purge,
            topics::steer, topics::approve, topics::retry, topics::skip, topics::rerun, topics::follow_up,
            progress::detail, progress::conclusion, progress::stream, progress::transcript,
            catalogue::experts, catalogue::add_expert, catalogue::update_expert, catalogue::remove_expert,
            catalogue::save_workflow, catalogue::workflows, catalogue::workflow, catalogue::remove_workflow,
            catalogue::layout, catalogue::expert_sessions, catalogue::openclaw_sessions,
        )
    )]
    struct Routes;
    let mut document = Routes::openapi();
    document.info.license = None;
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("bearer", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ResponseBuilder::new()
        .description("What went wrong")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for item in document.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    document
}

impl Acting {
    async fn watch(&self, id: &str) -> Result<Watch, Problem> {
        Ok(Watch::open(self.services(), &self.origin, id).await?)
    }
}
