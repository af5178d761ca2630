//! Push notifications to an iPhone, through Bark.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::kit::Kit;
use super::{bark, fetch};
use crate::addresses;
use crate::store::Records;

const DEVICES: Records<Device> = Records::new("push devices");
const PUBLIC_SERVER: &str = "https://api.day.app";
/// Apple takes 4,096 bytes, with Bark's own fields.
const LARGEST_PUSH: usize = 3500;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Device {
    key: Option<String>,
    /// The person's own, which is then the only one that is given the key.
    server: Option<Url>,
    /// What a tap opens, if not the canvas.
    link: Option<String>,
}

#[derive(Serialize)]
struct Push<'a> {
    device_key: &'a str,
    title: &'a str,
    body: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
}

async fn device(kit: &Kit) -> Result<Device> {
    ensure!(!kit.origin.is_group(), "push notifications work only in a private chat");
    let device = kit.services.store.read(|reader| DEVICES.get(reader, kit.owner.id, "")).await?.unwrap_or_default();
    Ok(Device { link: device.link.or_else(|| kit.services.canvas.public_url().map(String::from)), ..device })
}

async fn change(kit: &Kit, change: impl Fn(&mut Device) + Send + 'static) -> Result<String> {
    device(kit).await?;
    let owner = kit.owner.id;
    let save = move |tx: &mut _| {
        let mut device = DEVICES.get(tx, owner, "")?.unwrap_or_default();
        change(&mut device);
        DEVICES.put(tx, owner, "", &device)
    };
    Ok(kit.services.store.write(save).await.map(|()| "Saved.".to_owned())?)
}

/// The app shows the key inside an address, which is what people paste.
pub async fn set_key(kit: &Kit, pasted: &str) -> Result<String> {
    let address = Url::parse(pasted.trim()).ok().filter(Url::has_host);
    let key = address.as_ref().and_then(|url| url.path_segments()?.next()).unwrap_or(pasted.trim()).to_owned();
    ensure!(
        !key.is_empty() && key.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each)),
        "that is not a Bark key"
    );
    let server = address.and_then(|url| url.join("/").ok());
    change(kit, move |device| (device.key, device.server) = (Some(key.clone()), server.clone())).await
}

pub async fn set_link(kit: &Kit, link: Option<String>) -> Result<String> {
    link.as_deref().map(Url::parse).transpose()?;
    change(kit, move |device| device.link.clone_from(&link)).await
}

pub async fn status(kit: &Kit) -> Result<String> {
    let Device { key, link, .. } = device(kit).await?;
    Ok(format!("Key: {}. Link: {}", if key.is_some() { "set" } else { "not set" }, link.as_deref().unwrap_or("none")))
}

pub async fn send(kit: &Kit, title: &str, body: &str, group: Option<&str>) -> Result<String> {
    let (settings, Device { key, server, link }) = (&kit.services.tools.settings, device(kit).await?);
    let key = key.context("there is no key yet: ask for the address that the Bark app shows, and call set_push_key")?;
    let push = Push { device_key: &key, title, body, group, url: link.as_deref() };
    ensure!(serde_json::to_vec(&push)?.len() <= LARGEST_PUSH, "a notification may have {LARGEST_PUSH} bytes in all");
    let ours = settings.bark_address.filter(|_| bark::program().is_some()).map(addresses::own);
    let usual = settings.bark_url.clone().map_or_else(|| Url::parse(ours.as_deref().unwrap_or(PUBLIC_SERVER)), Ok)?;
    let (client, server) = match server.filter(|own| own.origin() != usual.origin()) {
        Some(own) => (addresses::guarded_client(settings, &own).await?, own),
        None => (addresses::client(&settings.proxy, &usual)?, usual),
    };
    let response =
        fetch::send(client.post(format!("{}/push", server.as_str().trim_end_matches('/'))).json(&push)).await?;
    ensure!(response.status() != reqwest::StatusCode::BAD_REQUEST, "Bark does not know this key");
    fetch::body(response).await.map(|_| "Sent.".to_owned())
}
