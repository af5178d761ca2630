//! Serves the canvas's page and its files, which hold nothing of anyone's.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, VARY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::canvas::Files;
use crate::http::Api;
use crate::text::{Language, plain};

/// No outside host and no inline code. Telegram's web client shows a Mini App in a frame.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; \
    media-src 'self' blob:; font-src 'self'; connect-src 'self'; worker-src 'self'; manifest-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors https://web.telegram.org";
/// The build compresses each file beforehand. The best comes first, with the ending of its file.
const ENCODINGS: [(&str, &str); 2] = [("br", ".br"), ("gzip", ".gz")];

pub fn routes() -> Router<Arc<Api>> {
    Router::new().route("/", get(page)).route("/assets/{*path}", get(asset))
}

pub fn serves(path: &str) -> bool {
    path == "/" || path.starts_with("/assets/")
}

async fn page(State(api): State<Arc<Api>>, headers: HeaderMap) -> Response {
    let files = &api.services.canvas.files;
    // A proxy that may not transform the page adds no script of its own to it.
    file(files, Files::INDEX, "no-cache, no-transform", &headers).unwrap_or_else(|| {
        (StatusCode::SERVICE_UNAVAILABLE, plain(&files.lack(Language::of_system()).unwrap_or_default())).into_response()
    })
}

/// Its name has a hash of its content.
async fn asset(State(api): State<Arc<Api>>, Path(path): Path<String>, headers: HeaderMap) -> Response {
    file(&api.services.canvas.files, &format!("assets/{path}"), "public, max-age=31536000, immutable", &headers)
        .unwrap_or_else(|| (StatusCode::NOT_FOUND, [(CACHE_CONTROL, "no-store")]).into_response())
}

fn file(files: &Files, path: &str, caching: &str, request: &HeaderMap) -> Option<Response> {
    let mut accepted = ENCODINGS.into_iter().filter(|(encoding, _)| accepts(request, encoding));
    let compressed = accepted.find_map(|(encoding, ending)| Some((encoding, files.get(&format!("{path}{ending}"))?)));
    let (encoding, bytes) = compressed.unzip();
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    let headers = [
        (CONTENT_TYPE, &*format!("{kind}{charset}")),
        (CACHE_CONTROL, caching),
        (VARY, "accept-encoding"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    let encoding = encoding.map(|encoding| [(CONTENT_ENCODING, encoding)]);
    Some((headers, encoding, bytes.or_else(|| files.get(path))?).into_response())
}

fn accepts(request: &HeaderMap, encoding: &str) -> bool {
    let listed = request.get(ACCEPT_ENCODING).and_then(|listed| listed.to_str().ok()).unwrap_or_default();
    listed.split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        name.trim().eq_ignore_ascii_case(encoding) && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
