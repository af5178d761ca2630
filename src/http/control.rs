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
use tokio::sync::{mpsc, oneshot};
use url::Url;

use crate::config::Home;
use crate::disk;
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
    #[serde(default)]
    pub pid: u32,
    /// False for a command that only has the store for a while, and takes no orders.
    #[serde(default)]
    pub is_serving: bool,
}

/// What only a gateway can do. Each is answered with text.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Status {
        json: bool,
    },
    Route {
        text: String,
        json: bool,
    },
    Configure(Vec<(String, String)>),
    /// Gives the checks as JSON.
    Doctor,
    /// Gives the seconds that it may take to drain.
    Stop,
}

pub struct Ordered {
    pub order: Order,
    pub reply: oneshot::Sender<Result<String>>,
}

fn is_bearer(headers: &HeaderMap, token: &str) -> bool {
    super::auth::bearer(headers).unwrap_or_default().as_bytes().ct_eq(token.as_bytes()).into()
}

fn failed(error: Error) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))
}

/// `main` is where the endpoint listens, and `helm` where a gateway takes its orders.
pub async fn open(services: &Arc<Services>, main: SocketAddr, helm: Option<mpsc::Sender<Ordered>>) -> Result<Control> {
    let (passes, services, token) = (&services.teams.passes, Arc::clone(services), credentials::random_secret("")?);
    let (expected, is_serving) = (token.clone(), helm.is_some());
    let pass_on = async move |headers: HeaderMap, Json(order): Json<Order>| {
        let Some(helm) = helm.as_ref().filter(|_| is_bearer(&headers, &expected)) else {
            return Err((StatusCode::UNAUTHORIZED, tell!("runtime-own-team")));
        };
        let (reply, answer) = oneshot::channel();
        let _ = helm.send(Ordered { order, reply }).await;
        answer.await.unwrap_or_else(|_| Err(Error::msg(tell!("gateway-stopping")))).map_err(failed)
    };
    let expected = token.clone();
    let perform = async move |headers: HeaderMap, Json(operation): Json<Operation>| {
        let services = services.latest();
        let (bearer, _busy) = (super::auth::bearer(&headers).unwrap_or_default(), services.work.token());
        let output = match (operation, services.teams.passes.find(bearer)) {
            (operation, _) if is_bearer(&headers, &expected) => {
                operations::perform(&services, services.canvas.local.get().unwrap_or(main), operation).await
            }
            (Operation::Team(request), pass @ Some(_)) => {
                Box::pin(operations::teams::perform(&services, *request, pass)).await
            }
            _ => return Err((StatusCode::UNAUTHORIZED, tell!("runtime-own-team"))),
        };
        output.map_err(failed)
    };
    let routes = Router::new().route("/", post(perform)).route("/orders", post(pass_on));
    let routes = routes.layer(DefaultBodyLimit::max(super::LARGEST_BODY_MB << 20));
    let address = super::serve((Ipv4Addr::LOCALHOST, 0).into(), routes).await?;
    let _ = passes.address.set(address);
    Ok(Control { address, token, main, pid: std::process::id(), is_serving })
}

impl Control {
    pub fn publish(&self, home: &Home) -> Result<()> {
        Ok(disk::replace_file(&home.control_file(), &serde_json::to_vec(self)?)?)
    }

    /// `None` while no gateway has said where it is.
    pub fn find(home: &Home) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(home.control_file()).ok()?).ok()
    }

    /// For the program of a team's member, which has been given a token of its own.
    pub fn of_child() -> Option<Self> {
        let address = std::env::var(ADDRESS_VARIABLE).ok()?.parse().ok()?;
        Some(Self { address, token: std::env::var(TOKEN_VARIABLE).ok()?, main: address, pid: 0, is_serving: false })
    }

    pub async fn perform(&self, operation: &Operation) -> Result<String> {
        self.post("", operation).await
    }

    pub async fn order(&self, order: &Order) -> Result<String> {
        self.post("orders", order).await
    }

    async fn post(&self, path: &str, body: &impl Serialize) -> Result<String> {
        let url = Url::parse(&format!("http://{}/{path}", self.address))?;
        let request = net::client(&url, &Proxy::Direct)?.build()?.post(url).bearer_auth(&self.token).json(body);
        let response = request.send().await.map_err(|_| Error::msg(tell!("gateway-lost")))?;
        let (is_done, text) = (response.status().is_success(), String::from_utf8(response.bytes().await?.into())?);
        if is_done { Ok(text) } else { Err(Error::msg(text)) }
    }
}
