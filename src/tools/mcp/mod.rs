//! The tools of MCP servers.

mod server;

use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::*;
use caravan_bots::MediaKind;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

pub use self::server::Server;
use super::kit::Kit;
use crate::config::facts::Medium;
use crate::documents::LARGEST_IMAGE;
use crate::models::Media;
use crate::runs::Output;

const MOST_PICTURES: usize = 4;

/// `None` if no server that the turn may use has such a tool.
pub async fn prepare(
    kit: &Arc<Kit>,
    name: &str,
    arguments: &str,
) -> Result<Option<BoxFuture<'static, Result<CallToolResult>>>> {
    let Some((place, server)) = kit.servers().enumerate().find(|(_, server)| server.owns(name)) else {
        return Ok(None);
    };
    let (kit, connection) = (Arc::clone(kit), server.connect(kit.owner.id).await?);
    let Some(tool) = connection.own_name(name) else { return Ok(None) };
    let arguments = serde_json::from_str(arguments).context("the arguments must be a JSON object")?;
    Ok(Some(
        async move {
            let server = kit.servers().nth(place).context("the server has gone")?;
            server.call(&connection, tool, arguments).await
        }
        .boxed(),
    ))
}

/// Pictures go to the chat, and to the model too if it is known to take them.
pub async fn present(kit: &Kit, result: CallToolResult) -> Result<Output> {
    let (mut texts, mut output, mut pictures) = (Vec::new(), Output::default(), 0);
    for block in result.content {
        texts.push(match block {
            ContentBlock::Text(content) => content.text,
            ContentBlock::Image(picture) if pictures < MOST_PICTURES => {
                pictures += 1;
                let bytes = BASE64_STANDARD.decode(picture.data)?;
                let kind = infer::get(&bytes)
                    .filter(|_| crate::documents::kind_of(&bytes) == MediaKind::Image)
                    .context("its picture is damaged")?;
                if bytes.len() <= LARGEST_IMAGE
                    && kit.services.models.chains.takes(Medium::Image) == Some(true)
                    && kit.allowance.take_picture()
                {
                    output.media.push(Media::new(Medium::Image, kind.mime_type(), &bytes));
                }
                show(kit, format!("picture.{}", kind.extension()), bytes).await?
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => text,
                _ => "[A binary resource is left out.]".to_owned(),
            },
            ContentBlock::ResourceLink(link) => link.uri,
            _ => "[Some media are left out.]".to_owned(),
        });
    }
    texts.extend(result.structured_content.filter(|_| texts.is_empty()).map(|content| content.to_string()));
    let mark = if result.is_error == Some(true) { "Error: " } else { "" };
    Ok(Output { text: format!("{mark}{}", texts.join("\n")), ..output })
}

async fn show(kit: &Kit, name: String, bytes: Vec<u8>) -> Result<String> {
    let services = &kit.services;
    match kit
        .origin
        .route
        .as_ref()
        .filter(|route| services.bots.abilities(route).is_some_and(|abilities| abilities.files))
    {
        Some(route) => {
            services.outbox.send_file(route, caravan_bots::Media { kind: MediaKind::Image, name, bytes }).await?;
            Ok("[The picture has been sent to the chat.]".to_owned())
        }
        None => {
            let (workspace, path) =
                (kit.workspace()?, format!("{}{:x}-{name}", crate::agent::memory::OUTPUTS, fastrand::u32(..)));
            workspace.write(&path, &bytes)?;
            Ok(format!("[The picture is at {}]", workspace.path().join(path).display()))
        }
    }
}
