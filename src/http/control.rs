//! How the CLI reaches a running gateway: a loopback port of its own, and a token in a private file.
//!
//! It is apart from the main listener, so that it works when that port is taken, and no tunnel ever leads to it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Error, Result};
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use caravan_bots::net::{self, Proxy};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use url::Url;

use crate::config::{self, Home};
use crate::operations::{self, Operation};
use crate::people::credentials;
use crate::services::Services;
use crate::text::tell;

#[derive(Serialize, Deserialize)]
pub struct Control {
    address: SocketAddr,
    token: String,
}

/// `main` is where the endpoint listens.
pub async fn start(home: &Home, services: &Arc<Services>, main: SocketAddr) -> Result<()> {
    let (services, token) = (Arc::clone(services), credentials::random_secret("")?);
    let expected = token.clone();
    let perform = async move |headers: HeaderMap, Json(operation): Json<Operation>| {
        if !bool::from(super::auth::bearer(&headers).unwrap_or_default().as_bytes().ct_eq(expected.as_bytes())) {
            return Err(StatusCode::UNAUTHORIZED);
        }
        let _busy = services.work.token();
        Ok(Json(operations::perform(&services, main, operation).await.map_err(|error| format!("{error:#}"))))
    };
    let address = super::serve(
        (Ipv4Addr::LOCALHOST, 0).into(),
        Router::new().route("/", post(perform)).layer(DefaultBodyLimit::max(super::LARGEST_BODY_MB << 20)),
    )
    .await?;
    Ok(config::replace_file(&home.control_file(), &serde_json::to_vec(&Control { address, token })?)?)
}

impl Control {
    /// `None` while no gateway has said where it is.
    pub fn find(home: &Home) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(home.control_file()).ok()?).ok()
    }

    pub async fn perform(&self, operation: &Operation) -> Result<String> {
        let url = Url::parse(&format!("http://{}", self.address))?;
        let request = net::client(&url, &Proxy::Direct)?.build()?.post(url).bearer_auth(&self.token).json(operation);
        request
            .send()
            .await
            .map_err(|_| Error::msg(tell!("gateway-lost")))?
            .error_for_status()?
            .json::<Result<String, String>>()
            .await?
            .map_err(Error::msg)
    }
}
