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
use crate::teams::runtimes::{ADDRESS_VARIABLE, TOKEN_VARIABLE};
use crate::text::tell;

#[derive(Serialize, Deserialize)]
pub struct Control {
    address: SocketAddr,
    token: String,
    /// Where the endpoint listens.
    pub main: SocketAddr,
}

/// `main` is where the endpoint listens.
pub async fn start(home: &Home, services: &Arc<Services>, main: SocketAddr) -> Result<()> {
    let (passes, services, token) = (&services.teams.passes, Arc::clone(services), credentials::random_secret("")?);
    let expected = token.clone();
    let perform = async move |headers: HeaderMap, Json(operation): Json<Operation>| {
        let (bearer, _busy) = (super::auth::bearer(&headers).unwrap_or_default(), services.work.token());
        let output = match (operation, services.teams.passes.find(bearer)) {
            (operation, _) if bearer.as_bytes().ct_eq(expected.as_bytes()).into() => {
                operations::perform(&services, main, operation).await
            }
            (Operation::Team(request), pass @ Some(_)) => {
                Box::pin(operations::teams::perform(&services, *request, pass)).await
            }
            _ => return Err((StatusCode::UNAUTHORIZED, tell!("runtime-own-team"))),
        };
        output.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
    };
    let address = super::serve(
        (Ipv4Addr::LOCALHOST, 0).into(),
        Router::new().route("/", post(perform)).layer(DefaultBodyLimit::max(super::LARGEST_BODY_MB << 20)),
    )
    .await?;
    let _ = passes.address.set(address);
    Ok(config::replace_file(&home.control_file(), &serde_json::to_vec(&Control { address, token, main })?)?)
}

impl Control {
    /// `None` while no gateway has said where it is.
    pub fn find(home: &Home) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(home.control_file()).ok()?).ok()
    }

    /// For the program of a team's member, which has been given a token of its own.
    pub fn of_child() -> Option<Self> {
        let address = std::env::var(ADDRESS_VARIABLE).ok()?.parse().ok()?;
        Some(Self { address, token: std::env::var(TOKEN_VARIABLE).ok()?, main: address })
    }

    pub async fn perform(&self, operation: &Operation) -> Result<String> {
        let url = Url::parse(&format!("http://{}", self.address))?;
        let request = net::client(&url, &Proxy::Direct)?.build()?.post(url).bearer_auth(&self.token).json(operation);
        let response = request.send().await.map_err(|_| Error::msg(tell!("gateway-lost")))?;
        let (is_done, text) = (response.status().is_success(), String::from_utf8(response.bytes().await?.into())?);
        if is_done { Ok(text) } else { Err(Error::msg(text)) }
    }
}
