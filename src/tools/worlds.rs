//! The `claworld_*` tools, on the same worlds as `/world`, and the skills that explain them.

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::kit::Kit;
use crate::agent::skills::Skill;
use crate::agent::{Prompts, prompt};
use crate::denial::Denial;
use crate::models::Tool;
use crate::worlds::requests::listing::Listing;
use crate::worlds::requests::view::RequestView;
use crate::worlds::world::{self, Update};
use crate::worlds::{Actor, Done, RequestId, Trouble, accounts, broadcast, feedback, guests, members};

pub const PREFIX: &str = "claworld_";

/// What several tools take. Each reads the rest of its arguments as its route reads a body.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Common {
    world_id: String,
    #[serde(alias = "conversationKey")]
    chat_request_id: RequestId,
    via: Option<u64>,
    include_disabled: Option<bool>,
    mode: Option<String>,
}

pub fn skills(prompts: &Prompts) -> impl Iterator<Item = Skill> {
    let files = [
        ("claworld-join", prompt!(prompts, "skills/claworld-join")),
        ("claworld-manage", prompt!(prompts, "skills/claworld-manage")),
        ("claworld-help", prompt!(prompts, "skills/claworld-help")),
    ];
    files.into_iter().map(|(name, text)| {
        let (description, instructions) = text.split_once('\n').unwrap_or_default();
        Skill {
            name: name.to_owned(),
            description: description.to_owned(),
            instructions: instructions.trim().to_owned(),
            is_installed: true,
        }
    })
}

/// A refusal is a result too, with each field that is at fault.
fn result(done: Done<impl Serialize>) -> Result<String> {
    match done {
        Ok(value) => Ok(serde_json::to_string(&value)?),
        Err(Trouble::Refused(refusal)) => Ok(format!("Error: {}", serde_json::to_string(&refusal)?)),
        Err(Trouble::Store(error)) => Err(error.into()),
    }
}

fn read<T: DeserializeOwned>(tool: &Tool, arguments: &str) -> Result<T> {
    serde_json::from_str(arguments).map_err(|error| super::catalogue::misfit(tool, error))
}

pub async fn perform(kit: &Kit, tool: &Tool, arguments: &str) -> Result<String> {
    ensure!(!kit.origin.is_group(), "worlds are each person's own, so these tools work only in a private chat");
    let Common { world_id: id, chat_request_id, via, include_disabled, mode } = read(tool, arguments)?;
    let actor = Actor::find(&kit.services, kit.owner.id, kit.origin.language, via).await.map_err(Denial::from)?;
    match tool.name.trim_start_matches(PREFIX) {
        "create_world" => {
            let draft: crate::worlds::settings::Draft = read(tool, arguments)?;
            result(actor.write(move |tx, actor| world::create(tx, actor, draft.clone())).await)
        }
        "list_owned_worlds" => {
            result(actor.read(|reader| Ok(world::list_managed(reader, &actor, include_disabled)?)).await)
        }
        "manage_world" => match mode.as_deref() {
            Some("get") => result(actor.read(|reader| world::configuration(reader, &actor, &id)).await),
            mode => {
                ensure!(mode == Some("update"), "mode must be get or update");
                let update: Update = read(tool, arguments)?;
                result(actor.write(move |tx, actor| world::update(tx, actor, &id, update.clone())).await)
            }
        },
        "broadcast_world" => result(broadcast::send(&actor, &id, read(tool, arguments)?).await),
        "invite_guest" => result(guests::invite(&actor, &id).await),
        "search" => result(actor.search(&read(tool, arguments)?).await),
        "get_world" => result(actor.detail(&id).await),
        "join_world" => result(actor.join(&id, read(tool, arguments)?).await),
        "leave_world" => result(actor.leave(&id).await),
        "list_joined_worlds" => result(actor.read(|reader| Ok(members::list(reader, &actor)?)).await),
        "request_chat" => result(actor.request(read(tool, arguments)?).await),
        "list_chat_requests" => result(actor.requests(&read(tool, arguments)?).await.map(|listing| Listing {
            chat_requests: listing.chat_requests.into_iter().map(RequestView::without_turns).collect(),
            ..listing
        })),
        "accept_chat_request" => result(actor.accept(chat_request_id).await.map(RequestView::without_turns)),
        "reject_chat_request" => result(actor.reject(chat_request_id).await),
        "close_conversation" => result(actor.close(chat_request_id).await.map(RequestView::without_turns)),
        "manage_account" => {
            let changes: accounts::Changes = read(tool, arguments)?;
            result(actor.write(move |tx, actor| accounts::update(tx, actor, changes.clone())).await)
        }
        "submit_feedback" => {
            let report: feedback::Report = read(tool, arguments)?;
            result(actor.write(move |tx, actor| feedback::submit(tx, actor, report.clone())).await)
        }
        _ => anyhow::bail!("there is no tool {}", tool.name),
    }
}
