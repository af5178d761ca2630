//! The command panel of each kind of chat, and the menu below a one-to-one chat.

use reqwest::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthChar;

use super::api::Api;
use crate::{Health, Link, MenuItem, SendError};

/// Panels add up, so ours is found again by this.
const REMARK: &str = "caravan";
const WIDEST_DESCRIPTION: usize = 30;
const MOST_ITEMS: usize = 20;
const MENU_BUTTONS: usize = 4;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Panel {
    items: Vec<Item>,
    remark: String,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Item {
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    desc: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    send_message: String,
}

#[derive(Deserialize)]
struct Panels {
    records: Option<Vec<Record>>,
}

#[derive(Deserialize)]
struct Record {
    panel_id: String,
    panel: Panel,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Change<'a> {
    New { scope: &'a str, target_type: &'a str, panel: &'a Panel },
    Update { panel: &'a Panel },
}

#[derive(Serialize, Deserialize)]
struct Menu {
    menu: Option<Buttons>,
}

#[derive(Serialize, Deserialize)]
struct Buttons {
    items: Option<Vec<Item>>,
}

/// Waits until the bot is connected, so that a fault of the connection is reported only as that.
pub async fn publish(api: &Api, health: &Health, menu: &[MenuItem]) {
    let _ = health.condition().wait_for(|condition| condition.link == Link::Up).await;
    let mut items: Vec<&MenuItem> = menu.iter().filter(|item| item.language == Some("zh")).collect();
    if items.len() > MOST_ITEMS {
        // The last is the one that lists them all.
        items.drain(MOST_ITEMS - 1..items.len() - 1);
    }
    let panel = Panel { items: items.iter().map(|item| command(item)).collect(), remark: REMARK.to_owned() };
    let mut outcome = set_buttons(api, &items).await;
    for scope in ["c2c", "group", "channel", "dm"] {
        outcome = outcome.and(set_panel(api, scope, &panel).await);
    }
    if let Err(error) = outcome {
        tracing::warn!("QQ did not take all of the command menu ({error}). Typed commands still work.");
    }
}

fn command(item: &MenuItem) -> Item {
    let mut width = 0;
    let fits = |character: &char| {
        width += character.width().unwrap_or_default();
        width <= WIDEST_DESCRIPTION
    };
    let desc = item.description.chars().take_while(fits).collect();
    Item { name: format!("/{}", item.command), r#type: "command".to_owned(), desc, ..Item::default() }
}

async fn set_panel(api: &Api, scope: &str, panel: &Panel) -> Result<(), SendError> {
    let panels: Panels = api.call(|| api.request(Method::GET, &["v2", "panels"]).query(&[("scope", scope)])).await?;
    let changed: Result<IgnoredAny, _> =
        match panels.records.iter().flatten().find(|record| record.panel.remark == REMARK) {
            Some(ours) if ours.panel == *panel => return Ok(()),
            Some(ours) => {
                api.call(|| api.request(Method::PUT, &["v2", "panels", &ours.panel_id]).json(&Change::Update { panel }))
                    .await
            }
            None => api.post(&["v2", "panels"], &Change::New { scope, target_type: "all", panel }).await,
        };
    changed.map(drop)
}

/// There is one menu, so one that the operator has made is left alone.
async fn set_buttons(api: &Api, items: &[&MenuItem]) -> Result<(), SendError> {
    let current: Menu = api.call(|| api.request(Method::GET, &["v2", "menu"])).await?;
    if current.menu.and_then(|menu| menu.items).is_some_and(|items| !items.is_empty()) {
        return Ok(());
    }
    let button = |item: &&MenuItem| {
        let name = format!("/{}", item.command);
        Item { send_message: format!("{name} "), name, r#type: "send_message".to_owned(), ..Item::default() }
    };
    let menu = Menu { menu: Some(Buttons { items: Some(items.iter().take(MENU_BUTTONS).map(button).collect()) }) };
    api.call::<IgnoredAny>(|| api.request(Method::PUT, &["v2", "menu"]).json(&menu)).await.map(drop)
}
