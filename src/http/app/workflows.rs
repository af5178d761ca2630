//! What the editor of workflows needs besides the routes of OASIS.

use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Acting, Answer, Body};
use crate::oasis::language::Fault;
use crate::oasis::{Estimate, library};
use crate::text::plain;

#[derive(Deserialize, ToSchema)]
pub struct WorkflowText {
    yaml: String,
}

/// One of the two is there.
#[derive(Serialize, ToSchema)]
pub struct WorkflowCheck {
    /// The first that was found.
    #[schema(required)]
    fault: Option<Fault>,
    /// For a short question.
    #[schema(required)]
    estimate: Option<Estimate>,
}

/// Checks a workflow, and saves nothing.
#[utoipa::path(post, path = "/api/workflows/check", request_body = WorkflowText, responses((status = OK, body = WorkflowCheck)))]
pub async fn check(acting: Acting, Body(WorkflowText { yaml }): Body<WorkflowText>) -> Answer<WorkflowCheck> {
    let (services, origin) = (acting.services(), &acting.origin);
    let read = services.store.read(|reader| library::examine(reader, services, origin.owner, origin.language, &yaml));
    Ok(Json(match read.await? {
        Ok((plan, _)) => {
            WorkflowCheck { fault: None, estimate: Some(Estimate::of_plan(&plan, &services.models.chains)) }
        }
        Err(fault) => WorkflowCheck { fault: Some(Fault { message: plain(&fault.message), ..fault }), estimate: None },
    }))
}
