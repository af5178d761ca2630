//! Files in both directions. teloxide's uploads read a whole `Message` back, and would fail on a newer one.

use reqwest::multipart::{Form, Part};
use serde::Deserialize;
use teloxide_core::Bot;
use teloxide_core::payloads::GetFile;
use teloxide_core::types::FileId;
use url::Url;

use super::{api, errors, wire};
use crate::{Attachment, Chat, Media, MediaKind, MessageId, SendError, net};

const LARGEST_PHOTO: usize = 10 << 20;

fn url(bot: &Bot, path: &[&str]) -> Url {
    let mut url = bot.api_url();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path.iter().flat_map(|part| part.split('/')));
    }
    url
}

pub async fn download(bot: &Bot, attachment: &Attachment) -> Result<Vec<u8>, SendError> {
    #[derive(Deserialize)]
    struct File {
        file_path: String,
    }
    let file: File = api::call(bot, GetFile::new(FileId(attachment.handle.clone()))).await?;
    net::download(bot.client().get(url(bot, &["file", &format!("bot{}", bot.token()), &file.file_path]))).await
}

/// What Telegram refuses as a photo or a voice note, for its shape or its format, it takes as a document.
pub async fn upload(bot: &Bot, chat: &Chat, media: &Media) -> Result<Option<MessageId>, SendError> {
    let special = match media.kind {
        MediaKind::Image if media.bytes.len() <= LARGEST_PHOTO => post(bot, chat, media, "sendPhoto", "photo").await,
        MediaKind::Audio if media.name.ends_with(".ogg") => post(bot, chat, media, "sendVoice", "voice").await,
        _ => Err(SendError::Unsupported),
    };
    match special {
        Err(SendError::Unsupported | SendError::Refused(_)) => post(bot, chat, media, "sendDocument", "document").await,
        result => result,
    }
}

async fn post(
    bot: &Bot,
    chat: &Chat,
    media: &Media,
    method: &str,
    field: &'static str,
) -> Result<Option<MessageId>, SendError> {
    #[derive(Deserialize)]
    struct Outcome {
        result: Option<wire::Sent>,
        #[serde(default)]
        description: String,
        parameters: Option<Parameters>,
    }
    #[derive(Deserialize)]
    struct Parameters {
        retry_after: Option<u64>,
        migrate_to_chat_id: Option<i64>,
    }
    let form = chat.topic.iter().fold(Form::new(), |form, topic| form.text("message_thread_id", topic.clone()));
    let form = form
        .text("chat_id", chat.id.clone())
        .part(field, Part::bytes(media.bytes.clone()).file_name(media.name.clone()));
    let response = bot.client().post(url(bot, &[&format!("bot{}", bot.token()), method])).multipart(form).send().await;
    let response = response.map_err(net::send_error)?;
    if response.status() == reqwest::StatusCode::PAYLOAD_TOO_LARGE {
        return Err(SendError::Refused(response.status().to_string()));
    }
    match response.json().await.map_err(net::send_error)? {
        Outcome { result: Some(sent), .. } => Ok(Some(sent.message_id.to_string())),
        Outcome { parameters: Some(Parameters { retry_after: Some(seconds), .. }), .. } => {
            Err(SendError::Wait(std::time::Duration::from_secs(seconds)))
        }
        Outcome { parameters: Some(Parameters { migrate_to_chat_id: Some(id), .. }), .. } => {
            Err(SendError::Moved(id.to_string()))
        }
        Outcome { description, .. } => Err(errors::by_description(description)),
    }
}
