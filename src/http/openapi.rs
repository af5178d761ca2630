//! The OpenAPI document of every route. The canvas's types are generated from it.

use axum::Json;
use axum::http::StatusCode;
use axum::routing::MethodFilter;
use utoipa::openapi::path::{HttpMethod, Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{OpenApi as _, PartialSchema};

use super::acting::Problem;
use super::teams::Refusal;
use super::{ApiError, app, canvas, completions, metrics, oasis, routes as small, tasks, teams, worlds};

/// Defines `router()` and `documents()` from one list of handlers, so that each is served where it is described.
macro_rules! routes {
    ($($module:ident: $($handler:ident),+;)+) => {
        fn router() -> axum::Router<std::sync::Arc<$crate::http::Api>> {
            pastey::paste! {
                axum::Router::new()$($(.route(
                    &<$module::[<__path_ $handler>] as utoipa::Path>::path(),
                    axum::routing::on($crate::http::openapi::method::<$module::[<__path_ $handler>]>(), $module::$handler),
                ))+)+
            }
        }

        pub fn documents() -> Vec<utoipa::openapi::OpenApi> {
            $crate::http::openapi::described![$($($module::$handler),+),+]
        }
    };
}
pub(super) use routes;

/// One document for each handler, so that two schemas of one name can be noticed.
macro_rules! described {
    ($($handler:path),+ $(,)?) => {
        vec![$({
            #[derive(utoipa::OpenApi)]
            #[openapi(paths($handler))]
            struct One;
            <One as utoipa::OpenApi>::openapi()
        }),+]
    };
}
pub(super) use described;

pub fn method<Route: utoipa::Path>() -> MethodFilter {
    match Route::methods().first() {
        Some(HttpMethod::Post) => MethodFilter::POST,
        Some(HttpMethod::Put) => MethodFilter::PUT,
        Some(HttpMethod::Patch) => MethodFilter::PATCH,
        Some(HttpMethod::Delete) => MethodFilter::DELETE,
        _ => MethodFilter::GET,
    }
}

/// Each family of routes, with the schema of its errors.
fn families() -> Vec<(Vec<OpenApi>, &'static str)> {
    let in_openai_style = described![
        completions::create,
        small::models,
        small::model,
        small::trigger,
        small::cancel,
        small::health,
        tasks::list,
        tasks::create,
        tasks::remove,
        metrics::show,
        show,
    ];
    vec![
        (in_openai_style, "ApiError"),
        (teams::documents(), "Refusal"),
        (worlds::documents(), "WorldError"),
        (oasis::documents(), "Problem"),
        (app::documents(), "Problem"),
        (canvas::documents(), "Problem"),
    ]
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", security(()), responses((status = OK, body = Object)))]
pub async fn show() -> Json<OpenApi> {
    #[derive(utoipa::OpenApi)]
    #[openapi(security(("bearer" = [])), components(schemas(ApiError, Problem, Refusal, crate::worlds::Refusal)))]
    struct Common;
    let mut document = Common::openapi();
    (document.info.title, document.info.license) = ("Caravan".to_owned(), None);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    for (parts, error) in families() {
        for mut part in parts {
            for (path, item) in &mut part.paths.paths {
                let operations = [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
                for (method, operation) in ["get", "post", "put", "patch", "delete"].into_iter().zip(operations) {
                    operation.iter_mut().for_each(|operation| complete(operation, method, path, error));
                }
            }
            document.merge(part);
        }
    }
    Json(document)
}

/// Adds what follows from where an operation is served.
fn complete(operation: &mut Operation, method: &str, path: &str, error: &str) {
    let words = path.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    operation.operation_id = Some(Vec::from_iter([method].into_iter().chain(words)).join("_"));
    operation.tags = None;

    for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
        let known = operation.parameters.get_or_insert_default();
        if !known.iter().any(|parameter| matches!(parameter, RefOr::T(own) if own.name == name)) {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
            known.push(parameter.schema(Some(String::schema())).build().into());
        }
    }

    for (status, response) in &mut operation.responses.responses {
        let reason = status.parse().ok().and_then(|status: StatusCode| status.canonical_reason());
        if let (RefOr::T(response), Some(reason)) = (response, reason) {
            reason.clone_into(&mut response.description);
        }
    }
    let content = Content::new(Some(Ref::from_schema_name(error)));
    let response = ResponseBuilder::new().description("What went wrong").content("application/json", content);
    operation.responses.responses.insert("default".to_owned(), response.build().into());
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[test]
    fn no_two_schemas_have_one_name() {
        let parts = super::families().into_iter().flat_map(|(parts, _)| parts);
        let mut known = BTreeMap::new();
        for (name, schema) in parts.filter_map(|part| part.components).flat_map(|components| components.schemas) {
            let first = known.entry(name.clone()).or_insert_with(|| schema.clone());
            assert!(*first == schema, "two types are called {name}: give one another name with #[schema(as = …)]");
        }
    }
}
