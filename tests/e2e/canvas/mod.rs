//! The way into the canvas: its page, signing in, and the tunnel.

mod bark;
mod exposure;
mod shell;
mod sign_in;
mod tunnel;
mod webhook;

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use crate::support::api::Got;
use crate::support::telegram::{Seat, Shown};
use crate::support::*;

const PAGE: &str = "<!doctype html><title>Canvas</title>";
const DOMAIN: &str = "caravan.example";

/// With a canvas of one page, and the stand-in as cloudflared.
async fn stage() -> Stage {
    let mut stage = Stage::new().await;
    stage.write("canvas/index.html", PAGE);
    let (folder, program) = (stage.path("canvas"), install(&stage, "cloudflared"));
    stage.set("CARAVAN_CANVAS_DIR", folder.to_str().unwrap()).set("CLOUDFLARED", program.to_str().unwrap());
    // The path holds the stand-ins and Node, and so no real program of their names.
    symlink(which::which("node").unwrap(), program.with_file_name("node")).unwrap();
    stage.set("PORT_TUNNEL", "0").set("PATH", program.parent().unwrap().to_str().unwrap());
    stage
}

fn install(stage: &Stage, stand_in: &str) -> PathBuf {
    let link = stage.path("bin").join(stand_in);
    std::fs::create_dir_all(stage.path("bin")).unwrap();
    symlink(format!("{}/tests/stand-ins/{stand_in}.mjs", env!("CARGO_MANIFEST_DIR")), &link).unwrap();
    link
}

/// One life of the stand-in for cloudflared.
#[derive(Clone, Deserialize)]
struct Start {
    pid: i32,
    args: Vec<String>,
    hostname: String,
    edge: String,
}

impl Start {
    /// A client on the internet, with no key.
    fn visitor(&self) -> Api {
        Api::new(self.edge.clone()).bearing("")
    }
}

fn starts(stage: &Stage) -> Vec<Start> {
    let log = std::fs::read_to_string(stage.path("bin/starts")).unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

async fn open_tunnel(stage: &Stage) -> Start {
    let (printed, start) = (stage.cli(&["tunnel", "start"]).await, starts(stage).pop().unwrap());
    assert_eq!(printed, format!("The tunnel is open at https://{}/", start.hostname));
    start
}

/// A port that was free a moment ago, for a setting that cannot be 0.
fn free_port() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

fn with_named_tunnel(stage: &mut Stage) -> &mut Stage {
    let port = free_port();
    let dashboard = json!({"token": "eyJhIjoi", "hostname": DOMAIN, "origin": format!("http://127.0.0.1:{port}")});
    stage.write("bin/dashboard", dashboard.to_string());
    stage.set("PUBLIC_DOMAIN", DOMAIN).set("CLOUDFLARED_TOKEN", "eyJhIjoi").set("PORT_TUNNEL", &port)
}

async fn ask_for_link(seat: &Seat) -> Shown {
    seat.ask("/canvas", "/#/sign-in?code=").await
}

async fn redeem(api: &Api, link: &str) -> Got {
    let code = link.split_once("code=").unwrap().1.split(['&', '\n']).next().unwrap();
    api.bearing("").post("/api/sign-in", json!({"code": code})).await
}

#[track_caller]
fn token(got: &Got) -> &str {
    got.json["token"].as_str().unwrap_or_else(|| panic!("{got:?}"))
}

async fn signed_in(api: &Api, seat: &Seat) -> Api {
    api.bearing(token(&redeem(api, &ask_for_link(seat).await.text).await))
}
