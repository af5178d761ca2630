//! The routes that the canvas is built on, and the document that describes every route.

mod document;

use serde_json::{Value, json};

use crate::support::*;

async fn serving() -> (Stage, Api) {
    let mut stage = Stage::new().await;
    let api = stage.start_api().await;
    (stage, api)
}
