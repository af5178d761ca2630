//! The OpenAPI document: that it is whole and true, and that no route in it serves the wrong person.

use super::*;

const COPY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/openapi.json");

#[tokio::test]
async fn the_copy_that_the_canvas_is_typed_from_is_current() {
    let (_stage, api) = serving().await;
    let served = api.get("/openapi.json").await.json;
    if std::env::var_os("RENEW").is_some() {
        std::fs::write(COPY, format!("{served:#}\n")).unwrap();
    }
    let copy: Value = serde_json::from_slice(&std::fs::read(COPY).unwrap()).unwrap();
    assert!(copy == served, "web/openapi.json is stale. Renew it with: RENEW=1 cargo test --test e2e app::document");
}
